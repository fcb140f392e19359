//! Builds the inputs from a few logs, by copies that differ in their days and ids.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::write::GzEncoder;

use crate::synthetic;

pub const PLANTED_ID: &str = "container-exits-at-start";

pub const PLANTED: &str = "E0305 10:00:01.000000    4120 remote_runtime.go:222] container 4f2a encountered an error during Start: \
    failure in a Windows system call: The virtual machine or container exited unexpectedly. (0xc0370106)\n";

const EVTX_HEADER: usize = 4096;

/// The logs that are copied.
pub struct Seeds {
    kubelet: String,
    /// Kubelet, journal and logrus logs.
    mixed: Vec<String>,
    /// A log in which nearly every line is an error.
    storm: String,
    evtx: Vec<u8>,
}

impl Seeds {
    pub fn generated() -> Result<Self> {
        let evtx = largest_evtx(&files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("samples"))?)?;
        Ok(Self {
            kubelet: synthetic::kubelet(),
            mixed: vec![synthetic::kubelet(), synthetic::journal(), synthetic::logrus()],
            storm: synthetic::failing_disk(3),
            evtx,
        })
    }

    /// Takes the files that hold klog or logrus records, behind a journal or not.
    pub fn real(folder: &Path) -> Result<Self> {
        let files = files(folder)?;
        let texts = files.iter().filter_map(|bytes| String::from_utf8(bytes.clone()).ok());
        let is_storm =
            |text: &String| text.matches(" error ").count() * 10 > text.lines().count() * 9;
        let storm = texts.clone().filter(is_storm).max_by_key(String::len);
        let storm = storm.unwrap_or_else(|| synthetic::failing_disk(3));
        let mixed: Vec<String> = texts
            .filter(|text| {
                text.len() > 50_000 && (text.contains(".go:") || text.contains(" level="))
            })
            .collect();
        let is_klog = |text: &&String| {
            text.lines().filter(|line| klog_day(line).is_some()).count() * 2 > text.lines().count()
        };
        let kubelet = mixed
            .iter()
            .filter(is_klog)
            .max_by_key(|text| text.len())
            .context("no klog file there")?
            .clone();
        Ok(Self { kubelet, mixed, storm, evtx: largest_evtx(&files)? })
    }
}

fn files(folder: &Path) -> Result<Vec<Vec<u8>>> {
    let entries =
        walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_map(Result::ok);
    Ok(entries
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| fs::read(entry.path()))
        .collect::<Result<_, _>>()?)
}

/// The one with the most records.
fn largest_evtx(files: &[Vec<u8>]) -> Result<Vec<u8>> {
    let logs = files.iter().filter(|bytes| bytes.starts_with(b"ElfFile\0"));
    logs.max_by_key(|bytes| memchr::memmem::find_iter(bytes, b"**\0\0").count())
        .cloned()
        .context("no .evtx there")
}

/// Where the day of the month stands in a klog line.
fn klog_day(line: &str) -> Option<usize> {
    matches!(line.as_bytes(), [b'I' | b'W' | b'E' | b'F', b'0' | b'1', _, _, _, b' ', ..])
        .then_some(3)
}

/// `text` with other days, and other digits in its long hex ids.
fn vary(text: &str, copy: usize) -> Vec<u8> {
    const HEX: &[u8; 16] = b"0123456789abcdef";
    let mut out = Vec::with_capacity(text.len());
    for line in text.lines() {
        let mut bytes = line.as_bytes().to_vec();
        let journal_day =
            matches!(bytes[..], [b'A'..=b'Z', _, _, b' ', _, _, b' ', _, _, b':', ..]).then_some(4);
        if let Some(at) = klog_day(line).or(journal_day) {
            let day =
                line.get(at..at + 2).and_then(|day| day.trim().parse::<usize>().ok()).unwrap_or(1);
            bytes[at..at + 2].copy_from_slice(format!("{:02}", 1 + (day + copy) % 28).as_bytes());
        }
        for id in bytes.split_mut(|byte| !HEX.contains(byte)).filter(|run| run.len() >= 12) {
            id.iter_mut().enumerate().for_each(|(at, byte)| {
                *byte = HEX[(usize::from(*byte) + (copy >> (4 * (at % 3)))) % 16]
            });
        }
        out.extend(bytes);
        out.push(b'\n');
    }
    out
}

pub struct Corpus {
    root: PathBuf,
    seeds: Seeds,
    size: usize,
}

impl Corpus {
    pub fn new(root: PathBuf, seeds: Seeds, size: usize) -> Result<Self> {
        fs::create_dir_all(&root)?;
        Ok(Self { root, seeds, size })
    }

    /// The input of this name, which `build` makes unless it is there.
    pub fn file(&self, name: &str, build: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let path = self.root.join(name);
        if !path.exists() {
            build(&path)?;
        }
        Ok(path)
    }

    fn repeated(&self, name: &str, seed: &str, size: usize) -> Result<PathBuf> {
        self.file(name, |path| {
            let mut file = File::create(path)?;
            (0..size.div_ceil(seed.len()))
                .try_for_each(|copy| file.write_all(&vary(seed, copy)))?;
            Ok(file.write_all(PLANTED.as_bytes())?)
        })
    }

    pub fn kubelet(&self) -> Result<PathBuf> {
        self.repeated("kubelet.log", &self.seeds.kubelet, self.size)
    }

    pub fn small(&self) -> Result<PathBuf> {
        self.repeated("small.log", &self.seeds.kubelet, self.size / 10)
    }

    pub fn errors(&self) -> Result<PathBuf> {
        let raise = |line: &str| {
            if klog_day(line).is_some() {
                format!("E{}\n", &line[1..])
            } else {
                format!("{line}\n")
            }
        };
        self.repeated(
            "errors.log",
            &self.seeds.kubelet.lines().map(raise).collect::<String>(),
            self.size,
        )
    }

    pub fn storm(&self) -> Result<PathBuf> {
        self.repeated("storm.log", &self.seeds.storm, self.size)
    }

    pub fn matches(&self) -> Result<PathBuf> {
        self.repeated("matches.log", &synthetic::failing_disk(60_000), self.size)
    }

    pub fn ticket(&self) -> Result<PathBuf> {
        let lines: Vec<&str> = self.seeds.kubelet.lines().take(60).collect();
        self.file("ticket.txt", |path| {
            Ok(fs::write(
                path,
                format!(
                    "Pods do not start. The log:\n\n{}\n{PLANTED}\nAny idea?\n",
                    lines.join("\n")
                ),
            )?)
        })
    }

    fn mixed(&self, name: &str, encode: fn(Vec<u8>) -> Vec<u8>) -> Result<PathBuf> {
        self.file(name, |path| {
            fs::create_dir(path)?;
            let mut written = 0;
            for (index, seed) in self.seeds.mixed.iter().cycle().enumerate() {
                let mut text = vary(seed, index / self.seeds.mixed.len());
                if index == 0 {
                    text.extend(PLANTED.bytes());
                }
                let bytes = encode(text);
                written += bytes.len();
                fs::write(path.join(format!("{index:04}.log")), bytes)?;
                if written >= self.size {
                    break;
                }
            }
            Ok(())
        })
    }

    pub fn folder(&self) -> Result<PathBuf> {
        self.mixed("folder", |text| text)
    }

    /// The folder without stack traces and the system's own lines.
    pub fn logged(&self) -> Result<PathBuf> {
        self.mixed("logged", |text| {
            let is_logged = |line: &&str| {
                let body = line
                    .split_once("]: ")
                    .filter(|_| klog_day(line).is_none())
                    .map_or(*line, |(_, body)| body);
                (klog_day(body).is_some() || body.starts_with("time="))
                    && !body.contains("goroutine ")
            };
            String::from_utf8_lossy(&text)
                .split_inclusive('\n')
                .filter(is_logged)
                .collect::<String>()
                .into()
        })
    }

    /// A text log and an event log.
    pub fn one_of_each(&self) -> (&[u8], &[u8]) {
        (self.seeds.kubelet.as_bytes(), &self.seeds.evtx)
    }

    pub fn utf16(&self) -> Result<PathBuf> {
        self.mixed("utf16", |text| {
            ["\u{feff}", &String::from_utf8_lossy(&text)]
                .concat()
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        })
    }

    pub fn tenfold(&self) -> Result<PathBuf> {
        let folder = self.folder()?;
        self.file("tenfold", |path| {
            fs::create_dir(path)?;
            for entry in fs::read_dir(&folder)? {
                let entry = entry?;
                let bytes = fs::read(entry.path())?;
                let mut file = File::create(path.join(entry.file_name()))?;
                (0..10).try_for_each(|_| file.write_all(&bytes))?;
            }
            Ok(())
        })
    }

    pub fn tar_gz(&self) -> Result<PathBuf> {
        let folder = self.folder()?;
        self.file("folder.tar.gz", |path| {
            let mut archive = tar::Builder::new(GzEncoder::new(
                BufWriter::new(File::create(path)?),
                flate2::Compression::default(),
            ));
            archive.append_dir_all("logs", folder)?;
            Ok(archive.into_inner()?.finish()?.flush()?)
        })
    }

    pub fn evtx(&self) -> Result<PathBuf> {
        let (header, rest) = self.seeds.evtx.split_at(EVTX_HEADER);
        let chunks = rest.chunks_exact(64 * 1024).filter(|chunk| chunk.starts_with(b"ElfChnk"));
        let parts: Vec<&[u8]> =
            [header].into_iter().chain(chunks.cycle().take(self.size / 5 / (64 * 1024))).collect();
        self.file("System.evtx", |path| Ok(fs::write(path, parts.concat())?))
    }

    /// More signatures, whose phrases are made of the words of the built-in ones.
    pub fn signatures(&self, phrases: &[String], count: usize) -> Result<PathBuf> {
        let words: Vec<&str> = phrases
            .iter()
            .flat_map(|phrase| phrase.split(' '))
            .filter(|word| word.len() > 2 && word.chars().all(char::is_alphabetic))
            .collect();
        let mut random = fastrand::Rng::with_seed(5);
        let mut phrase =
            || (0..5).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>().join(" ");
        let signature = |index| {
            let phrases = [phrase(), phrase()];
            format!(
                "[[signature]]\nid = \"generated-{index}\"\ntitle = \"Generated\"\nseverity = \"error\"\ncause = \"None.\"\nmatch.line.phrase = {phrases:?}\n"
            )
        };
        let text = format!("format = 1\n{}", (0..count).map(signature).collect::<String>());
        self.file("signatures.toml", |path| Ok(fs::write(path, text)?))
    }
}
