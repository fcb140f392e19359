//! Compares skimming a block to decoding every record of it.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::format::{Contents, Run, Sink};
use crate::model::{Level, Record};
use crate::text::fold;

/// Takes as dull each line whose number is no multiple of `odd`.
struct Skimmer<'a> {
    text: &'a str,
    odd: u64,
    /// The level and folded body of each line that it took as dull.
    dull: BTreeMap<u64, (Level, Vec<u8>)>,
    /// Each with its number of records.
    given: Vec<(u64, Given)>,
}

enum Given {
    Record(String),
    Run(String),
}

impl Sink for Skimmer<'_> {
    fn record(&mut self, record: &Record) {
        self.given.push((1, Given::Record(format!("{record:?}"))));
    }

    fn is_dull(&mut self, line: u64, level: Level, body: Range<usize>) -> bool {
        self.dull.insert(line, (level, fold(&self.text[body])));
        !line.is_multiple_of(self.odd)
    }

    fn run(&mut self, run: &Run) {
        self.given.push((run.records, Given::Run(format!("{run:?}"))));
    }
}

/// Panics unless each run is the sum of the records that it stands for, and every other record is
/// the same. Gives the number of records in runs.
pub fn check(block: &Contents) -> u64 {
    let skimmed = [u64::MAX, 5].map(|odd| {
        let mut skimmer =
            Skimmer { text: block.text(), odd, dull: BTreeMap::new(), given: Vec::new() };
        block.read(&mut skimmer);
        let mut given = skimmer.given.iter();
        let (mut current, mut sum, mut skimmed) = (None, None::<Sum>, 0);
        block.records(|record| {
            let (count, expected) =
                *current.get_or_insert_with(|| given.next().expect("a record is missing"));
            let run = match expected {
                Given::Record(expected) => {
                    current = None;
                    return assert_eq!(*expected, format!("{record:?}"));
                }
                Given::Run(run) => run,
            };
            assert!(record.has_header && record.wrapped.is_none() && record.event.is_none());
            assert_eq!(
                record.level.map(|level| (level, fold(record.body()))).as_ref(),
                skimmer.dull.get(&record.line)
            );
            skimmed += 1;
            let whole = sum.take().map_or_else(|| Sum::of(record), |sum| sum.with(record));
            if whole.run.records == *count {
                assert_eq!(*run, format!("{:?}", whole.named()));
                current = None;
            } else {
                sum = Some(whole);
            }
        });
        assert!(current.is_none() && given.next().is_none(), "a record is too many");
        skimmed
    });
    skimmed[0]
}

/// A run, with its own copies of the names.
struct Sum {
    run: Run<'static>,
    writer: [Option<String>; 2],
}

impl Sum {
    fn of(record: &Record) -> Self {
        let Run { records, format, node, component, times, offset_hint } = Run::of(record);
        let run = Run { records, format, node: None, component: None, times, offset_hint };
        Self { run, writer: [node, component].map(|name| name.map(str::to_owned)) }
    }

    fn with(mut self, record: &Record) -> Self {
        let Self { run, writer } = Self::of(record);
        assert_eq!((&writer, run.format), (&self.writer, self.run.format));
        let ((first, last), (stamp, _)) = self.run.times.zip(run.times).expect("a run has times");
        assert_eq!(stamp.precision, first.precision);
        self.run.times = Some((first.min(stamp), last.max(stamp)));
        self.run.records += 1;
        self.run.offset_hint = self.run.offset_hint.or(run.offset_hint);
        self
    }

    fn named(&self) -> Run<'_> {
        Run { node: self.writer[0].as_deref(), component: self.writer[1].as_deref(), ..self.run }
    }
}
