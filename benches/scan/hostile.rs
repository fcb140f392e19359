//! Scans input that is too large, too deep or damaged, beside a sound file and under a memory cap.

use std::fs::{self, File};
use std::io::{BufWriter, Cursor, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::write::GzEncoder;
use serde_json::Value;

use crate::LOGTRIAGE;
use crate::corpus::{Corpus, PLANTED, PLANTED_ID};
use crate::measure::Run;

/// A fault that lies within the troubled input.
const SWAP: &str = "E0305 10:00:01.500000 42 server.go:12] failed to run Kubelet: running with swap \
                    on is not supported, please disable swap!\n";
const SWAP_ID: &str = "kubelet-swap-enabled";

const MB: usize = 1_000_000;

/// What the report must say, besides the sound file's finding.
enum Outcome {
    FindsFault,
    Says(&'static str),
    FindsFaultAndSays(&'static str),
    Incomplete,
}

type Row<'a> = (&'a str, &'a dyn Fn(&Path) -> Result<()>, Outcome);

pub fn run(corpus: &Corpus, only: &str) -> Result<()> {
    use Outcome::{FindsFault, FindsFaultAndSays, Incomplete, Says};
    let stack = "panic: no\n\ngoroutine 1 [running]:\n";
    let frame = |at| format!("main.step{at}(0x1)\n\t/src/main.go:{at} +0x1d\n");
    let prose = |at| {
        format!("Since Tuesday the pods on node {at} start late, and some of them never do.\n")
    };
    let rows: [Row; 13] = [
        (
            "A 200 MB line",
            &|to| log(to, "", 200 * MB, |_| "word ".repeat(200)),
            FindsFaultAndSays("--max-record"),
        ),
        (
            "A 200 MB stack trace",
            &|to| log(to, stack, 200 * MB, frame),
            FindsFaultAndSays("frames"),
        ),
        (
            "200 MB of goroutines, all different",
            &|to| {
                log(to, stack, 200 * MB, |at| format!("\ngoroutine {at} [select]:\n{}", frame(at)))
            },
            FindsFault,
        ),
        ("50,000 files", &many_files, FindsFault),
        (
            "500,000 distinct errors",
            &|to| {
                fs::write(to.join("a.log"), (0..500_000).map(error).collect::<String>() + SWAP)
                    .map_err(Into::into)
            },
            FindsFaultAndSays("kinds of error"),
        ),
        ("JSON and XML nested a million deep", &deep_markup, Incomplete),
        ("Archives nested 60 deep", &deep_archives, Says("--max-depth")),
        (
            "200 GB of zeros, compressed twice",
            &|to| {
                Ok(fs::write(
                    to.join("zeros.gz.gz"),
                    gzip(&gzip(&vec![0; 100 * MB])?.repeat(2000))?,
                )?)
            },
            Says("--max-expansion"),
        ),
        ("`../` entries, a link loop, a FIFO, a device", &odd_entries, FindsFault),
        ("300 archives and event logs, cut or damaged", &|to| damaged(to, corpus), Incomplete),
        ("20 MB of prose", &|to| log(to, "", 20 * MB, prose), FindsFault),
        (
            "20 MB of one-letter lines",
            &|to| log(to, "", 20 * MB, |_| "a\n".repeat(500)),
            FindsFault,
        ),
        ("20 MB of empty lines", &|to| log(to, "", 20 * MB, |_| "\n".repeat(1000)), FindsFault),
    ];
    println!("| Input | Time | Peak memory | First reason in `sources` |\n|---|---|---|---|");
    for (name, build, outcome) in rows.into_iter().filter(|(name, ..)| name.contains(only)) {
        let scratch = tempfile::tempdir()?;
        let [trouble, sound, saved] =
            ["trouble", "sound.log", "report.json"].map(|it| scratch.path().join(it));
        fs::create_dir(&trouble)?;
        build(&trouble)?;
        fs::write(&sound, PLANTED)?;
        let scan = Run::new(LOGTRIAGE, ["scan", "--format", "json", "--output"])
            .arg(&saved)
            .arg(trouble)
            .arg(sound);
        let timing = scan.capped()?;
        let report = fs::read(saved).with_context(|| format!("{name}: no report"))?;
        let reason = check(&serde_json::from_slice(&report)?, &outcome).context(name.to_owned())?;
        println!("| {name} | {:.1} s | {} | {reason} |", timing.seconds, timing.memory());
    }
    Ok(())
}

/// Gives the first reason for a file that was not simply read.
fn check(report: &Value, outcome: &Outcome) -> Result<String> {
    let texts = |list: &str, key: &str| -> Vec<&str> {
        report[list]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|item| item[key].as_str())
            .collect()
    };
    let (ids, reasons) = (texts("findings", "id"), texts("sources", "reason"));
    let says = |words: &str| reasons.iter().any(|reason| reason.contains(words));
    ensure!(ids.contains(&PLANTED_ID), "the sound file's fault was lost");
    let holds = match outcome {
        Outcome::FindsFault => ids.contains(&SWAP_ID),
        Outcome::Says(words) => says(words),
        Outcome::FindsFaultAndSays(words) => ids.contains(&SWAP_ID) && says(words),
        Outcome::Incomplete => report["complete"] == false,
    };
    ensure!(holds, "it found {ids:?} and said {reasons:?}");
    Ok(reasons.first().copied().unwrap_or_default().to_owned())
}

/// `start`, then parts up to `size`, and the fault on a line of its own.
fn log(folder: &Path, start: &str, size: usize, part: impl Fn(usize) -> String) -> Result<()> {
    let mut file = BufWriter::new(File::create(folder.join("a.log"))?);
    let mut written = 0;
    for text in std::iter::once(start.to_owned()).chain((2..).map(part)) {
        file.write_all(text.as_bytes())?;
        written += text.len();
        if written >= size {
            break;
        }
    }
    write!(file, "\n{SWAP}")?;
    Ok(file.flush()?)
}

/// An error whose number is spelled as a word, which no mask takes for an id.
fn error(number: usize) -> String {
    let word: String =
        number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'k')).collect();
    format!("E0305 10:00:01.000000 7 widget.go:1] the {word} step went wrong\n")
}

fn many_files(folder: &Path) -> Result<()> {
    for number in 0..50_000 {
        let folder = folder.join(format!("pod-{}", number / 100));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("{number}.log")), error(number) + SWAP)?;
    }
    Ok(())
}

/// Event exports whose second event has no end, and a log line that is too deep for a JSON parser.
fn deep_markup(folder: &Path) -> Result<()> {
    let xml =
        "<Events><Event><System><Provider Name='a'/><EventID>1</EventID></System></Event><Event>";
    let json =
        r#"[{"Id":1,"ProviderName":"a","Message":"b","TimeCreated":"2024-03-05T10:00:01Z"},{"Id":"#;
    let line = format!("{{\"log\":{}{}}}\n{SWAP}", "[".repeat(MB / 2), "]".repeat(MB / 2));
    fs::write(folder.join("a.xml"), xml.to_owned() + &"<a>".repeat(MB))?;
    fs::write(folder.join("b.json"), json.to_owned() + &"[\n".repeat(MB))?;
    Ok(fs::write(folder.join("c.log"), line)?)
}

fn deep_archives(folder: &Path) -> Result<()> {
    let nested = (0..60).try_fold(SWAP.as_bytes().to_vec(), |inner, _| zip("a.zip", &inner))?;
    Ok(fs::write(folder.join("a.zip"), nested)?)
}

fn odd_entries(folder: &Path) -> Result<()> {
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(folder, folder.join("loop"))?;
        std::os::unix::fs::symlink("/dev/zero", folder.join("device.log"))?;
        std::process::Command::new("mkfifo").arg(folder.join("fifo.log")).status()?;
    }
    Ok(fs::write(folder.join("up.zip"), zip("../../a.log", SWAP.as_bytes())?)?)
}

fn damaged(folder: &Path, corpus: &Corpus) -> Result<()> {
    let (text, evtx) = corpus.one_of_each();
    let mut archive = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_size(text.len() as u64);
    archive.append_data(&mut header, "a.log", text)?;
    let sound = [
        ("zip", zip("a.log", text)?),
        ("tar.gz", gzip(&archive.into_inner()?)?),
        ("evtx", evtx.to_vec()),
    ];
    let mut random = fastrand::Rng::with_seed(6);
    for (number, (extension, bytes)) in sound.iter().cycle().take(300).enumerate() {
        let (mut bytes, at) = (bytes.clone(), random.usize(..bytes.len() - 16));
        if random.bool() {
            bytes.truncate(at);
        } else {
            random.fill(&mut bytes[at..at + 16]);
        }
        fs::write(folder.join(format!("{number}.{extension}")), bytes)?;
    }
    Ok(())
}

fn zip(name: &str, bytes: &[u8]) -> Result<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file(name, zip::write::SimpleFileOptions::default())?;
    archive.write_all(bytes)?;
    Ok(archive.finish()?.into_inner())
}

fn gzip(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}
