//! Guesses which parts of a literal are rare in logs. A wrong guess costs speed only.
//!
//! The literals come from logs, so what many of them share is common there.

use super::super::common::COMMON;

const GRAM: usize = 4;
const TABLE_BITS: u32 = 16;

/// How many literals a word that is known to be common counts as.
const COMMON_WEIGHT: u8 = 40;

/// How often each run of four bytes occurs, by its hash.
pub struct Rarity(Vec<u8>);

impl Rarity {
    pub fn new<'a>(literals: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut counts = vec![0_u8; 1 << TABLE_BITS];
        let common = COMMON.iter().map(|word| (word.as_bytes(), COMMON_WEIGHT));
        for (bytes, weight) in literals.map(|bytes| (bytes, 1)).chain(common) {
            slots(bytes).for_each(|slot| counts[slot] = counts[slot].saturating_add(weight));
        }
        Self(counts)
    }

    /// Puts into `costs` how common each window of `size` bytes is likely to be: no more so than its
    /// rarest part.
    pub fn window_costs(&self, bytes: &[u8], size: usize, costs: &mut Vec<u32>) {
        costs.clear();
        costs.extend(slots(bytes).map(|slot| u32::from(self.0[slot])));
        let windows = bytes.len() + 1 - size;
        for at in 0..windows {
            let grams = &costs[at..=at + size - GRAM];
            costs[at] = 32 * grams.iter().min().unwrap_or(&0) + grams.iter().sum::<u32>();
        }
        costs.truncate(windows);
    }
}

fn slots(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let hash = |gram: &[u8; GRAM]| u32::from_le_bytes(*gram).wrapping_mul(0x9e37_79b1);
    bytes.array_windows().map(move |gram| (hash(gram) >> (32 - TABLE_BITS)) as usize)
}
