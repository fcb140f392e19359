//! Remembers how recent records were counted, since a log in trouble says the same things again
//! and again.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::model::Level;

const SLOTS: usize = 256;

/// All that decides how a record is counted, besides its text.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Traits {
    /// Whether the text is the whole body, and not only the message.
    pub is_body: bool,
    pub has_header: bool,
    pub level: Option<Level>,
    /// The places of its node and its component among the block's names.
    pub writer: (usize, usize),
}

/// The places of a record's kinds among a tally's hits and among its errors.
#[derive(Clone, Copy, Default)]
pub struct Counted {
    pub hits: Option<usize>,
    pub error: Option<usize>,
}

/// One text for each hash, which the next of that hash replaces.
#[derive(Default)]
pub struct Repeats {
    slots: Vec<(String, Traits, Option<Counted>)>,
}

impl Repeats {
    /// How this record was counted before, or the place to note it.
    #[inline]
    pub fn of(&mut self, text: &str, traits: Traits) -> &mut Option<Counted> {
        self.slots.resize_with(SLOTS, Default::default);
        let (known, its, counted) = &mut self.slots[FxBuildHasher.hash_one(text) as usize % SLOTS];
        if *its != traits || known != text {
            text.clone_into(known);
            (*its, *counted) = (traits, None);
        }
        counted
    }
}
