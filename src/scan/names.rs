//! Names of nodes and components, spelled one way and shared.

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub type Name = Arc<str>;

/// The distinct spellings met in one block, each with something that is counted for it.
pub struct Names<T> {
    normalise: fn(&str) -> Option<String>,
    indices: FxHashMap<Box<str>, usize>,
    /// The spelling, its normal form and the count, in order of first appearance.
    entries: Vec<(Box<str>, Option<Name>, T)>,
    /// Neighbouring records mostly agree, which saves the hash.
    latest: usize,
}

impl<T: Default> Names<T> {
    pub fn new(normalise: fn(&str) -> Option<String>) -> Self {
        Self { normalise, indices: FxHashMap::default(), entries: Vec::new(), latest: 0 }
    }

    #[inline]
    pub fn get(&mut self, spelling: Option<&str>) -> (&Option<Name>, &mut T) {
        let spelling = spelling.unwrap_or_default();
        let is_same = |(known, ..): &(Box<str>, _, _)| {
            known.len() == spelling.len() && (spelling.is_empty() || **known == *spelling)
        };
        if !self.entries.get(self.latest).is_some_and(is_same) {
            self.latest = self.indices.get(spelling).copied().unwrap_or_else(|| {
                let name =
                    Some(spelling).filter(|spelling| !spelling.is_empty()).and_then(self.normalise);
                self.indices.insert(spelling.into(), self.entries.len());
                self.entries.push((spelling.into(), name.map(Name::from), T::default()));
                self.entries.len() - 1
            });
        }
        let (_, name, count) = &mut self.entries[self.latest];
        (name, count)
    }

    /// The name that [`Self::get`] gave last, and the place of its spelling.
    #[inline]
    pub fn latest(&self) -> (&Option<Name>, usize) {
        (self.entries.get(self.latest).map_or(&None, |(_, name, _)| name), self.latest)
    }

    pub fn into_entries(self) -> impl Iterator<Item = (Option<Name>, T)> {
        self.entries.into_iter().map(|(_, name, count)| (name, count))
    }
}
