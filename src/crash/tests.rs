//! Whole traces through the candidate tests and the collector. All are synthetic.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::{Level, Record};

const NIL: &str = "runtime error: invalid memory address or nil pointer dereference";
const CULPRIT: &str = "example.com/netlib/routes.(*Table).lookupGateway";

const STACK: &str = "\
goroutine 41 [running]:
encoding/json.(*encodeState).marshal.func1(0xc0001db540)
\t/usr/local/go/src/encoding/json/encode.go:301 +0xa1
panic(0x121d7c0, 0x157a2b0)
\t/usr/local/go/src/runtime/panic.go:513 +0x1c7
example.com/agent/vendor/example.com/netlib/routes.(*Table).lookupGateway(0x0, 0xc00032b3e0, 0x99, 0x1300100)
\t/build/src/example.com/agent/vendor/example.com/netlib/routes/table_windows.go:224 +0x1d1
example.com/agent/sync.Run(...)
\t/build/src/example.com/agent/sync/run.go:47
main.main()
\t/build/src/example.com/agent/main.go:28 +0x735
created by main.start in goroutine 1
\t/build/src/example.com/agent/main.go:12 +0x2c
";

const KLOG_STACK: &str = "\
goroutine 1 [running]:
k8s.io/klog/v2.stacks(0x1)
\t/mod/k8s.io/klog/v2@v2.30.0/klog.go:1038 +0x8a
k8s.io/klog/v2.Fatalf(...)
\t/mod/k8s.io/klog/v2@v2.30.0/klog.go:1532
main.serve()
\t/src/main.go:9 +0x11
";

fn panic_text() -> String {
    format!(
        "panic: {NIL} [recovered]\n\tpanic: {NIL}\n[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x67b2ef]\n\n{STACK}"
    )
}

fn waiting(id: u32, function: &str) -> String {
    format!(
        "\ngoroutine {id} [select, {id} minutes]:\n{function}({id:#x})\n\t/src/wait.go:5 +0x1\n"
    )
}

/// A small reader: `unit# ` is an envelope, klog's is the only header, and a line that starts
/// nothing is joined to the record before.
fn pieces(text: &str) -> Vec<Piece<String>> {
    let mut pieces: Vec<Piece<String>> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let (unit, body) =
            line.split_once("# ").map_or((None, line), |(unit, body)| (Some(unit), body));
        let message_at =
            body.find("] ").filter(|_| body.get(1..6) == Some("0102 ")).map(|at| at + 2);
        let starts = unit.is_some() || message_at.is_some() || starts_trace_line(body);
        match pieces.last_mut().filter(|_| !starts) {
            Some(last) => last.text.extend(["\n", body]),
            None => pieces.push(Piece {
                line: number,
                text: body.into(),
                message_at,
                level: (message_at.is_some() && body.starts_with('F')).then_some(Level::Fatal),
                component: unit.map(str::to_owned),
                ..Piece::default()
            }),
        }
    }
    pieces.retain(|piece| {
        may_belong(&Record { text: &piece.text, level: piece.level, ..Record::default() })
    });
    pieces
}

fn traces(text: &str) -> Vec<Trace> {
    let (mut collector, mut traces) = (Collector::default(), Vec::new());
    for piece in pieces(text) {
        collector.push(piece.map(|text| &*text.leak()), &mut |trace| traces.push(trace));
    }
    collector.finish(&mut |trace| traces.push(trace));
    traces
}

#[track_caller]
fn only(text: &str) -> Trace {
    let mut traces = traces(text);
    assert_eq!(traces.len(), 1, "{text}\n{traces:#?}");
    traces.remove(0)
}

#[track_caller]
fn assert_is_the_panic(text: &str) {
    let crash = only(text).crash;
    assert_eq!((&*crash.message, crash.culprit.as_deref()), (NIL, Some(CULPRIT)), "{text}");
    assert_eq!(crash.fingerprint, only(&panic_text()).crash.fingerprint, "{text}");
}

fn prefixed(text: &str, prefix: impl Fn(usize) -> String) -> String {
    text.lines().enumerate().map(|(at, line)| format!("{}{line}\n", prefix(at))).collect()
}

fn wrapped(text: &str, width: usize) -> String {
    let rows = text
        .lines()
        .flat_map(|line| line.as_bytes().chunks(width).chain(line.is_empty().then_some(&[][..])));
    rows.map(|row| format!("{}\n", str::from_utf8(row).unwrap())).collect()
}

#[test]
fn reads_a_panic() {
    let trace = only(&format!("starting\n{}", panic_text()));
    assert_eq!((trace.line, &trace.lines[..]), (2, &[2][..]));
    assert_eq!((&*trace.crash.message, trace.crash.culprit.as_deref()), (NIL, Some(CULPRIT)));
    let frames = trace.crash.frames.iter().map(|frame| (frame.line.unwrap(), frame.library));
    let expected = [(301, true), (513, true), (224, false), (47, false), (28, false)];
    assert_eq!(frames.collect::<Vec<_>>(), expected);
    assert!(trace.text.starts_with("panic: runtime") && trace.text.ends_with("main.go:28 +0x735"));
}

#[test]
fn unknown_prefixes_change_nothing() {
    let prefixes: [fn(usize) -> String; 6] = [
        |_| "[pod/agent-x7k2p/agent] ".into(),
        |at| format!("agent.log:{at}:"),
        |_| "agent-1   | ".into(),
        |at| format!("> 01.02.2024 10.00.{at}"),
        |at| format!("2024-01-02T10:00:00.{at}Z"),
        |at| format!("2024-01-02 10:00:{at} info agent[7]: "),
    ];
    for prefix in prefixes {
        assert_is_the_panic(&prefixed(&panic_text(), prefix));
    }
}

#[test]
fn wrapping_at_any_width_changes_nothing() {
    let frames = only(&panic_text()).crash.frames;
    for width in 30..130 {
        for text in [panic_text(), prefixed(&panic_text(), |_| "agent# ".into())] {
            let text = wrapped(&text, width);
            assert_is_the_panic(&text);
            assert_eq!(only(&text).crash.frames[2], frames[2], "{text}");
        }
    }
}

#[test]
fn a_trace_on_one_line_is_read() {
    let text = panic_text();
    let flattened = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_is_the_panic(&flattened);
    assert_is_the_panic(&text.replace('\n', "#012").replace('\t', "#011"));
    assert_is_the_panic(&format!(
        "E0102 10:00:00.000000 1 shim.go:1] \"shim died\" stderr={text:?}"
    ));
    assert_is_the_panic(&format!("{{\"log\":{:?}}}", format!("{text:?}")));
}

#[test]
fn a_trace_on_one_line_may_be_wrapped() {
    let text = panic_text();
    let flattened = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let quoted = format!("E0102 10:00:00.000000 1 shim.go:1] stderr={text:?}");
    for width in 70..130 {
        assert_is_the_panic(&wrapped(&flattened, width));
        assert_is_the_panic(&wrapped(&quoted, width));
    }
}

#[test]
fn a_journal_may_be_newest_first() {
    let dump = panic_text() + &waiting(2, "main.idle");
    let journal = prefixed(&dump.repeat(2), |_| "agent# ".into());
    let reversed: String = journal.lines().rev().map(|line| format!("{line}\n")).collect();
    let crashes =
        |text: &str| traces(text).into_iter().map(|trace| trace.crash).collect::<Vec<_>>();
    assert_eq!(crashes(&reversed).len(), 2);
    assert_eq!(crashes(&reversed), crashes(&journal));
}

#[test]
fn processes_may_interleave() {
    let other = format!("F0102 10:00:00.000000 1 main.go:9] no lease\n{KLOG_STACK}");
    let mut others = other.lines();
    let mixed = prefixed(&panic_text(), |_| "agent# ".into());
    let mixed: String = mixed
        .lines()
        .map(|line| format!("{line}\nproxy# {}\n", others.next().unwrap_or("ok")))
        .collect();
    let mut found: Vec<_> = traces(&mixed)
        .into_iter()
        .map(|trace| (trace.component.unwrap(), trace.crash.culprit.unwrap()))
        .collect();
    found.sort();
    assert_eq!(found, [("agent".into(), CULPRIT.into()), ("proxy".into(), "main.serve".into())]);
}

#[test]
fn a_trace_may_lack_its_start_or_its_end() {
    let text = panic_text();
    assert_is_the_panic(&text[text.find("[signal").unwrap()..]);
    assert_is_the_panic(&text[..text.find("0xc00032b3e0").unwrap()]);
    assert_eq!(only(STACK).crash.culprit.as_deref(), Some(CULPRIT));
    let bare = only("goroutine 1 [running]:\nmain.main()\n\t/src/main.go:3 +0x1\n");
    assert_eq!(bare.crash.culprit.as_deref(), Some("main.main"));
}

#[test]
fn a_lost_function_line_blames_nobody_else() {
    let text = panic_text();
    let lines: Vec<_> = text.lines().filter(|line| !line.contains("lookupGateway")).collect();
    assert_eq!(only(&lines.join("\n")).crash.culprit, None);
}

#[test]
fn an_observed_panic_and_its_return_are_one_crash() {
    let header = "E0102 10:00:00.000000 1 runtime.go:78]";
    for observed in [
        format!("{header} Observed a panic: \"nil pointer dereference\" ({NIL})\n{STACK}"),
        format!(
            "{header} \"Observed a panic\" panic={NIL:?} panicGoValue=\"x\" stacktrace=<\n{STACK} >\n"
        ),
        format!("{header} \"Observed a panic\"\n  panic={NIL:?}\n  stacktrace=<\n{STACK} >\n"),
    ] {
        assert_is_the_panic(&observed);
        let both = observed + &panic_text();
        assert_is_the_panic(&both);
        assert_eq!(only(&both).lines.len(), 2);
        assert_eq!(traces(&both.repeat(3)).len(), 3);
    }
    assert_is_the_panic(&format!(
        "{header} Observed a panic: {NIL}\n/src/runtime.go:76\n{}",
        panic_text()
    ));
}

#[test]
fn a_stack_of_source_lines_alone_blames_a_line() {
    let stack = "/b/pkg/util/util.go:70\n/go/src/runtime/panic.go:443\n/b/pkg/pool/range.go:31\n/b/main.go:9\n";
    let logged = format!(
        "E0102 10:00:00.000000 1 util.go:82] Recovered from panic: \"nil\" ({NIL})\n{stack}"
    );
    let crash = only(&logged).crash;
    assert_eq!((&*crash.message, crash.culprit.as_deref()), (NIL, Some("pool/range.go:31")));
    assert_is_the_panic(&(logged + &panic_text()));
}

#[test]
fn a_paste_may_start_after_the_first_envelope() {
    let text = format!("panic: {NIL}\n{}", prefixed(STACK, |_| "agent# ".into()));
    assert_is_the_panic(&text);
    assert_eq!(only(&text).component.as_deref(), Some("agent"));
}

#[test]
fn a_recovered_panic_is_found_by_its_stack() {
    assert_is_the_panic(&format!(
        "2024/01/02 10:00:00 http: panic serving 192.0.2.1:4431: {NIL}\n{STACK}"
    ));
    assert_is_the_panic(&format!("2024/01/02 10:00:00 plugin failed, err:{NIL}; {STACK}"));
}

#[test]
fn a_fatal_record_is_a_crash_only_with_its_dump() {
    let fatal = "F0102 10:00:00.000000 1 main.go:9] no lease\n";
    assert_eq!(traces(fatal), []);
    assert_eq!(
        only(&format!("{:120}{fatal}{KLOG_STACK}", "Log file created")).crash.message,
        "no lease"
    );
    let others = [waiting(2, "main.idle"), waiting(3, "main.work"), waiting(4, "main.work")];
    let crash = only(&[fatal, KLOG_STACK, &others.concat()].concat()).crash;
    assert_eq!((&*crash.message, crash.culprit.as_deref()), ("no lease", Some("main.serve")));
    let groups = crash
        .goroutines
        .iter()
        .map(|group| (group.count, &*group.state, &*group.frames[0].function));
    assert_eq!(
        groups.collect::<Vec<_>>(),
        [(2, "select", "main.work"), (1, "select", "main.idle")]
    );
}

#[test]
fn a_panic_through_logrus_has_the_logged_message() {
    let trace = only(&format!(
        "F0102 10:00:00.000000 1 a.go:9] no lease\npanic: (*logrus.Entry) 0xc000123\n\n{STACK}"
    ));
    assert_eq!((&*trace.crash.message, &trace.lines[..]), ("no lease", &[1, 2][..]));
}

#[test]
fn a_fault_in_the_runtime_blames_the_goroutine_that_it_served() {
    let runtime =
        "runtime stack:\nruntime.throw({0x77, 0x4})\n\t/go/src/runtime/panic.go:1229 +0x48\n";
    let crash = only(&format!("fatal error: stack overflow\n\n{runtime}\n{STACK}")).crash;
    assert_eq!((&*crash.message, crash.culprit.as_deref()), ("stack overflow", Some(CULPRIT)));
}

#[test]
fn a_windows_exception_has_no_goroutine_header() {
    let text = "Exception 0xc0000005 0x0 0x18 0x7ff812\nPC=0x7ff812\n\nsyscall.Syscall(0x7ff8, 0x2)\n\tC:/go/src/runtime/syscall_windows.go:163 +0x6b\nmain.open()\n\tC:/src/main.go:8 +0x6f\n";
    let crash = only(&[text, &waiting(2, "main.idle")].concat()).crash;
    assert_eq!(crash.message, "Exception 0xc0000005 0x0 0x18 0x7ff812");
    assert_eq!((crash.culprit.as_deref(), crash.goroutines.len()), (Some("main.open"), 1));
}

#[test]
fn a_panic_line_alone_is_a_crash_with_no_culprit() {
    let found = traces(&format!(
        "panic: no config\npanic: no config\n{}{KLOG_STACK}",
        "a# ok\n".repeat(300)
    ));
    assert_eq!((&*found[1].crash.message, &found[1].crash.culprit), ("no config", &None));
    assert_eq!(found[0].crash, found[1].crash);
}

#[test]
fn talk_of_panics_and_dumps_on_request_are_no_crashes() {
    let running =
        |function: &str| format!("goroutine 9 [running]:\n{function}(0x1)\n\t/src/a.go:1 +0x1\n");
    let others = waiting(2, "main.idle");
    for text in [
        "It shows a panic: runtime error: index out of range, I think".into(),
        "We Observed a panic last week in main.run()".into(),
        "Kernel panic: not syncing\n  panic: 10\nopen panic.log: Access is denied.".into(),
        "main.c:1:10: fatal error: a.h: No such file\nfatal error: an upload failed".into(),
        format!("SIGQUIT: quit\nPC=0x1 m=0 sigcode=0\n\n{}", running("main.spin")),
        format!("=== BEGIN goroutine stack dump ===\n{}{others}", running("main.onUsr1")),
        running("runtime/pprof.writeGoroutineStacks"),
        running("runtime/debug.Stack"),
        running("main.onUsr1") + &others,
        format!(
            "I0102 10:00:00.000000 1 a.go:1] resp=503 statusStack={:?}",
            running("main.record")
        ),
    ] {
        assert_eq!(traces(&text), [], "{text}");
    }
}

#[test]
fn an_endless_trace_is_bounded() {
    let deep = "main.recurse(0x1)\n\t/src/main.go:3 +0x1\n".repeat(1500);
    let distinct: String = (2..4000).map(|id| waiting(id, &format!("main.wait{id}"))).collect();
    let trace = only(&format!("panic: deep\n\ngoroutine 1 [running]:\n{deep}{distinct}"));
    assert!(trace.text.len() <= MAX_TEXT && trace.crash.frames.len() == 100);
    assert!(trace.crash.goroutines.len() < 3000);
    assert_eq!(trace.crash.goroutines.iter().map(|group| group.count).sum::<u64>(), 3998);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn damage_never_panics(edits in prop::collection::vec((0..900usize, 0..40usize, "[\né(\\[\\]:\"\\\\ ]{0,3}|F0102 1.go:1] "), 0..12)) {
        let mut text = panic_text();
        for (at, length, insert) in edits {
            text.replace_range(text.floor_char_boundary(at)..text.floor_char_boundary(at + length), &insert);
        }
        for trace in traces(&text) {
            prop_assert_eq!(trace.crash.fingerprint.len(), 16);
        }
    }
}
