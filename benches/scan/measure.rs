//! Wall time and peak memory of whole commands.

use std::env;
use std::ffi::{OsStr, OsString};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};

/// Set when this program runs as the parent of one measured command, so that the peak memory of
/// its children is that command's.
const WRAPPER: &str = "LOGTRIAGE_BENCH_WRAPPER";

/// The value of that variable that also caps the address space, where the system can.
const CAPPED: &str = "capped";

pub struct Run(Vec<OsString>);

#[derive(Clone, Copy)]
pub struct Timing {
    pub seconds: f64,
    pub peak_kilobytes: Option<u64>,
}

impl Timing {
    pub fn memory(self) -> String {
        self.peak_kilobytes.map_or("not measured".to_owned(), |peak| format!("{} MB", peak / 1024))
    }
}

impl Run {
    pub fn new<const N: usize>(program: &str, arguments: [&str; N]) -> Self {
        Self([program].into_iter().chain(arguments).map(OsString::from).collect())
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.0.push(argument.as_ref().to_owned());
        self
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.0[0]);
        command.args(&self.0[1..]);
        command
    }

    /// One run with 2 GiB of address space.
    pub fn capped(&self) -> Result<Timing> {
        self.once(CAPPED)?.context("logtriage did not run")
    }

    /// `None` if the program is not installed.
    fn once(&self, mode: &str) -> Result<Option<Timing>> {
        let output = Command::new(env::current_exe()?).env(WRAPPER, mode).args(&self.0).output()?;
        let text = String::from_utf8(output.stdout)?;
        let mut words = text.split_whitespace();
        let seconds = words.next().and_then(|word| word.parse().ok());
        Ok(seconds.map(|seconds| Timing {
            seconds,
            peak_kilobytes: words.next().and_then(|word| word.parse().ok()),
        }))
    }
}

/// If this process is a wrapper: runs its command, prints the figures and exits.
pub fn serve() -> Result<()> {
    if env::var_os(WRAPPER).is_none() {
        return Ok(());
    }
    #[cfg(target_os = "linux")]
    if env::var_os(WRAPPER).is_some_and(|mode| mode == CAPPED) {
        nix::sys::resource::setrlimit(nix::sys::resource::Resource::RLIMIT_AS, 2 << 30, 2 << 30)?;
    }
    let start = Instant::now();
    let mut command = Run(env::args_os().skip(1).collect()).command();
    // ripgrep stops at the first match when it writes to the null device, so a pipe is drained.
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    if let Some(mut output) = child.stdout.take() {
        std::io::copy(&mut output, &mut std::io::sink())?;
    }
    child.wait()?;
    println!("{} {}", start.elapsed().as_secs_f64(), peak_kilobytes());
    std::process::exit(0)
}

#[cfg(target_os = "linux")]
fn peak_kilobytes() -> String {
    use nix::sys::resource::{UsageWho, getrusage};
    getrusage(UsageWho::RUSAGE_CHILDREN)
        .map(|usage| usage.max_rss().to_string())
        .unwrap_or_default()
}

#[cfg(not(target_os = "linux"))]
fn peak_kilobytes() -> String {
    String::new()
}

/// Runs the two in turn, and gives each one's median time and highest peak.
pub fn compare(ours: &Run, peer: &Run, runs: usize) -> Result<(Timing, Option<Timing>)> {
    let mut timings = [Vec::new(), Vec::new()];
    for round in 0..=runs {
        for (run, timings) in [ours, peer].into_iter().zip(&mut timings) {
            timings.extend(run.once("free")?.filter(|_| round > 0));
        }
    }
    let [ours, peer] = timings.map(|mut timings| {
        timings.sort_by(|one, other| one.seconds.total_cmp(&other.seconds));
        let peak_kilobytes = timings.iter().filter_map(|timing| timing.peak_kilobytes).max();
        timings.get(timings.len() / 2).map(|median| Timing { peak_kilobytes, ..*median })
    });
    Ok((ours.context("logtriage did not run")?, peer))
}
