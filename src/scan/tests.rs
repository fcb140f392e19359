//! The report depends on the input alone: not on threads, block sizes or the prefilter.

use std::sync::LazyLock;

use fastrand::Rng;

use crate::signature::{Library, SignatureSet};
use crate::triage::Scanner;

static SET: LazyLock<SignatureSet> = LazyLock::new(|| SignatureSet::built_in().unwrap());

/// The text of every built-in example, which between them hit nearly every matcher.
static EXAMPLES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let files =
        Library::built_in().documents.into_iter().map(|document| document.parse_whole().unwrap());
    let examples = files.flat_map(|file| {
        let of_facts = file.fact.into_iter().flat_map(|fact| fact.examples);
        file.signature.into_iter().flat_map(|signature| signature.examples).chain(of_facts)
    });
    examples
        .flat_map(|example| example.text.into_iter().chain(example.files.into_values()))
        .collect()
});

/// Examples in random order, some wrapped, behind an envelope or with other line ends.
fn jumble(random: &mut Rng, count: usize, with_headers: bool) -> String {
    let is_usable = |text: &&String| with_headers || !text.contains(|c: char| c.is_ascii_digit());
    let usable: Vec<&String> = EXAMPLES.iter().filter(is_usable).collect();
    let mut text = String::new();
    for second in 0..count {
        let example = usable[random.usize(..usable.len())].trim_end();
        let behind = |prefix: String| {
            example.lines().map(|line| format!("{prefix}{line}")).collect::<Vec<_>>().join("\n")
        };
        let time = format!("10:{:02}:{:02}", second / 60 % 60, second % 60);
        text += &match random.u8(if with_headers { 0..8 } else { 3..8 }) {
            0 => behind(format!("Mar 05 {time} node-{} kubelet[7]: ", random.u8(..2))),
            1 => {
                behind(format!("2024-03-05T{time}Z stderr {} ", random.choice(['F', 'P']).unwrap()))
            }
            2 => format!("E0305 {time}.000000 7 widget.go:1] {example}"),
            3 => textwrap::fill(example, random.usize(40..120)),
            _ => example.to_owned(),
        };
        text += random.choice(["\n", "\n", "\r\n", "\n\n"]).unwrap();
    }
    text
}

#[test]
fn threads_and_block_sizes_change_nothing() {
    for seed in 0..4 {
        let mut random = Rng::with_seed(seed);
        // The last has no line that certainly starts a record, and is long enough to be cut anyway.
        let text = if seed < 3 {
            jumble(&mut random, 150, true)
        } else {
            jumble(&mut random, 2500, false)
        };
        let scan = |threads, block_size| {
            let mut scanner = Scanner::new(&SET).threads(threads);
            scanner.block_size = block_size;
            scanner.scan_bytes("node.log", text.as_bytes())
        };
        let whole = scan(1, usize::MAX);
        assert!(whole.findings.len() > 20);
        let sizes: &[usize] = if seed < 3 { &[61, 700, 9000] } else { &[30_000] };
        for &block_size in sizes {
            assert!(
                scan(random.usize(1..5), block_size) == whole,
                "seed {seed}, blocks of {block_size}"
            );
        }
    }
}

#[test]
fn a_repeated_record_counts_as_the_first_did() {
    let mut random = Rng::with_seed(11);
    let texts: Vec<&str> =
        (0..40).filter_map(|_| random.choice(EXAMPLES.iter())?.lines().next()).collect();
    let line = |second: usize| {
        let (time, text) = (
            format!("10:{:02}:{:02}", second / 60, second % 60),
            texts[random.usize(..texts.len())],
        );
        match random.u8(..3) {
            0 => format!("Mar 05 {time} node-{} agent{}: {text}\n", random.u8(..2), random.u8(..2)),
            level => format!(
                "{}0305 {time}.000000 7 widget.go:1] {text}\n",
                ["E", "F"][usize::from(level) - 1]
            ),
        }
    };
    let text: String = (0..1500).map(line).collect();
    // A block of a few lines has hardly a repeat.
    let [remembered, afresh] = [usize::MAX, 61].map(|block_size| {
        let mut scanner = Scanner::new(&SET);
        scanner.block_size = block_size;
        scanner.scan_bytes("node.log", text.as_bytes())
    });
    assert!(!remembered.findings.is_empty() && !remembered.unexplained.is_empty());
    assert!(remembered == afresh);
}

#[test]
fn the_prefilter_changes_nothing() {
    let plain = SignatureSet::built_in().unwrap().without_prefilter();
    let text = jumble(&mut Rng::with_seed(7), 250, true);
    let [filtered, unfiltered] =
        [&*SET, &plain].map(|set| Scanner::new(set).scan_bytes("node.log", text.as_bytes()));
    assert!(filtered.findings.len() > 50);
    assert!(filtered == unfiltered);
}

#[test]
fn an_overlong_line_is_cut_at_the_same_place_and_costs_no_other() {
    let text = format!("first\n{}\nfailed to open the widget store: locked\n", "x".repeat(9000));
    for block_size in [100, 5000, 1 << 20] {
        let mut scanner = Scanner::new(&SET);
        (scanner.block_size, scanner.settings.limits.record) = (block_size, 2000);
        let report = scanner.scan_bytes("a.log", text.as_bytes());
        assert!(!report.complete);
        assert!(
            report.sources[0].reason.as_ref().unwrap().starts_with("line 2 ran over 2000 bytes")
        );
        assert_eq!(report.unexplained[0].evidence[0].line, 3);
    }
}
