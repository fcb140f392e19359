//! The fast way through a sound chunk: decode only the values that an event needs.
//!
//! The evtx crate hands out records only as XML or JSON text, and writing that text just to parse it
//! again is most of the cost. This gives up at anything damaged or rare, and the crate takes over.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::super::date::{self, Reading};
use super::super::draft::Draft;
use super::super::field::Field;
use super::super::normalise::normalise;
use super::super::xml::Section;
use super::bytes::Cursor;
use super::layout::{self, FRAGMENT_HEADER, Place, Slot, Source};
use super::value::{self, Value};
use crate::model::Event;

const RECORDS_AT: usize = 512;
const TEMPLATE_INSTANCE: u8 = 0x0c;
/// Templates can use a value many times. A real chunk expands to a small part of this.
const MAX_EXPANSION: usize = 4 << 20;
const MAX_NESTING: usize = 3;

/// All of a chunk's events, or `None`.
pub fn events(chunk: &[u8]) -> Option<Vec<Event>> {
    let mut header = Cursor { chunk, at: 0 };
    (header.take(8)? == b"ElfChnk\0").then_some(())?;
    let (first, last) = (header.u64()?, header.u64()?);
    let count = last.checked_sub(first)?.checked_add(1)?;
    header.at = 48;
    let chunk = chunk.get(..header.u32()?)?;

    let mut reader = Reader { layouts: FxHashMap::default(), budget: MAX_EXPANSION };
    let mut events = Vec::with_capacity(count.min(1024) as usize);
    let mut at = RECORDS_AT;
    while at < chunk.len() {
        let mut cursor = Cursor { chunk, at };
        (cursor.take(4)? == b"**\0\0").then_some(())?;
        let len = cursor.u32().filter(|len| *len >= 32)?;
        let (line, written) = (cursor.u64()?, date::from_filetime(cursor.u64()?));
        at = at.checked_add(len)?;
        (Cursor { chunk, at: at - 4 }.u32()? == len).then_some(())?;

        let mut draft = Draft { line, ..Draft::default() };
        let root = Place { section: Section::Other, depth: 0 };
        reader.fragment(Cursor { chunk: &chunk[..at], ..cursor }, root, 0, &mut draft)?;
        (draft.provider.is_some() || draft.id.is_some()).then_some(())?;
        draft.time = draft.time.or(written.map(Reading::exact));
        events.push(normalise(draft));
    }
    (events.len() as u64 == count).then_some(events)
}

struct Reader {
    layouts: FxHashMap<(usize, Place), Rc<[Slot]>>,
    budget: usize,
}

impl Reader {
    /// Reads a template's instance into `draft`.
    fn fragment(
        &mut self,
        mut cursor: Cursor,
        place: Place,
        nesting: usize,
        draft: &mut Draft,
    ) -> Option<()> {
        // A subtree may go without the header.
        if cursor.chunk.get(cursor.at) == Some(&FRAGMENT_HEADER) {
            cursor.take(4)?;
        }
        let [TEMPLATE_INSTANCE, ..] = cursor.array::<6>()? else { return None };
        let slots = self.layout(&mut cursor, place)?;
        let mut values = SmallVec::new();
        read_values(&mut cursor, &mut values)?;
        for slot in slots.iter() {
            let get = |index: &usize| values.get(*index).copied();
            let len = |source: &Source| match source {
                Source::Fixed(text) => text.len(),
                Source::Value(index) => get(index).map_or(0, |value| value.bytes.len()),
            };
            let text = |source: &Source| match source {
                Source::Fixed(text) => Some(text.clone()),
                Source::Value(index) => get(index)?.text(),
            };
            self.spend(match slot {
                Slot::Field(_, value) => len(value),
                Slot::Data { name, value } => len(name) + len(value),
                Slot::Binary(index) | Slot::Subtree(index, _) => get(index)?.bytes.len(),
            })?;
            match slot {
                Slot::Field(Field::Time, Source::Value(index))
                    if get(index)?.kind == value::FILETIME =>
                {
                    draft.time = date::from_filetime(get(index)?.number()?).map(Reading::exact);
                }
                Slot::Field(field, Source::Fixed(text)) => draft.set(*field, text),
                Slot::Field(field, value) => draft.set(*field, &text(value)?),
                Slot::Data { name, value: Source::Value(index) }
                    if get(index)?.kind == value::STRINGS =>
                {
                    for item in get(index)?.strings() {
                        self.spend(len(name))?;
                        draft.data.push((text(name)?, item));
                    }
                }
                Slot::Data { name, value } => draft.data.push((text(name)?, text(value)?)),
                Slot::Binary(index) => draft.set_binary(get(index)?.bytes.iter().copied()),
                Slot::Subtree(index, place) => match get(index)? {
                    Value { kind: value::NULL, .. } | Value { bytes: [], .. } => {}
                    Value { kind: value::FRAGMENT, bytes, at } if nesting < MAX_NESTING => {
                        let inner = Cursor { chunk: &cursor.chunk[..at + bytes.len()], at };
                        self.fragment(inner, *place, nesting + 1, draft)?;
                    }
                    _ => return None,
                },
            }
        }
        Some(())
    }

    /// The template that `cursor` refers to. Its first use in a chunk holds the definition too.
    fn layout(&mut self, cursor: &mut Cursor, place: Place) -> Option<Rc<[Slot]>> {
        let offset = cursor.u32()?;
        let mut definition = Cursor { at: offset, ..*cursor };
        // The link to the next template, and this one's GUID.
        definition.take(20)?;
        let len = definition.u32()?;
        let end = definition.at.checked_add(len)?;
        if offset == cursor.at {
            cursor.at = end;
        }
        if let Some(slots) = self.layouts.get(&(offset, place)) {
            return Some(Rc::clone(slots));
        }
        self.spend(len)?;
        definition.chunk = definition.chunk.get(..end)?;
        let slots: Rc<[Slot]> = layout::compile(definition, place)?.into();
        self.layouts.insert((offset, place), Rc::clone(&slots));
        Some(slots)
    }

    /// Counts one item of `len` bytes against the chunk's limit.
    fn spend(&mut self, len: usize) -> Option<()> {
        self.budget = self.budget.checked_sub(len + size_of::<(String, String)>())?;
        Some(())
    }
}

/// A count, then each value's length and type, then their bytes.
fn read_values<'a>(cursor: &mut Cursor<'a>, values: &mut SmallVec<[Value<'a>; 24]>) -> Option<()> {
    let count = cursor.u32()?;
    let (descriptors, _) = cursor.take(count.checked_mul(4)?)?.as_chunks::<4>();
    for &[low, high, kind, _] in descriptors {
        let at = cursor.at;
        values.push(Value {
            kind,
            at,
            bytes: cursor.take(u16::from_le_bytes([low, high]).into())?,
        });
    }
    Some(())
}
