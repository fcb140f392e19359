//! Where a block's lines end, and which of them need a closer look, found in one vectorised pass.

use crate::text::vector::{Kernel, STEP, widest};

/// A bit for each byte of a step that is one of these.
#[derive(Clone, Copy, Default)]
struct Bits {
    ends: u64,
    backslashes: u64,
    /// The second colon of what may be a time.
    clocks: u64,
}

/// What lies between a place and the end of its line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    /// Of the line feed.
    pub end: usize,
    pub has_backslash: bool,
    /// The place after the last time's second colon, or 0. Any header glued onto the line has one.
    pub after_clock: usize,
}

pub struct Marks(Vec<Bits>);

impl Marks {
    pub fn new(text: &str) -> Self {
        Self(widest(Marker(text.as_bytes())))
    }

    /// `None` if no line feed follows `at`.
    #[inline(always)]
    pub fn line(&self, at: usize) -> Option<Stretch> {
        let (mut step, mut wanted) = (at / STEP, u64::MAX << (at % STEP));
        let (mut backslashes, mut last_clocks) = (0, (0, 0_u64));
        loop {
            let bits = self.0.get(step)?;
            let ends = bits.ends & wanted;
            wanted &= ends ^ ends.wrapping_sub(1);
            backslashes |= bits.backslashes & wanted;
            last_clocks = if bits.clocks & wanted == 0 {
                last_clocks
            } else {
                (step + 1, bits.clocks & wanted)
            };
            if ends != 0 {
                return Some(Stretch {
                    end: step * STEP + ends.trailing_zeros() as usize,
                    has_backslash: backslashes != 0,
                    after_clock: (last_clocks.0 * STEP)
                        .saturating_sub(last_clocks.1.leading_zeros() as usize),
                });
            }
            (step, wanted) = (step + 1, u64::MAX);
        }
    }
}

struct Marker<'a>(&'a [u8]);

impl Kernel for Marker<'_> {
    type Output = Vec<Bits>;

    #[inline(always)]
    fn run(self, equal: impl Fn(&[u8; STEP], u8) -> u64) -> Self::Output {
        let (whole, rest) = self.0.as_chunks::<STEP>();
        let mut last = [0; STEP];
        last[..rest.len()].copy_from_slice(rest);
        let (mut marks, mut earlier_colons) = (vec![Bits::default(); whole.len() + 1], 0);
        for (index, mark) in marks.iter_mut().enumerate() {
            let step = whole.get(index).unwrap_or(&last);
            let colons = equal(step, b':');
            let clocks = colons & (colons << 3 | earlier_colons >> (STEP - 3));
            *mark = Bits { ends: equal(step, b'\n'), backslashes: equal(step, b'\\'), clocks };
            earlier_colons = colons;
        }
        marks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ends_and_marks_are_found_across_steps() {
        let mut random = fastrand::Rng::with_seed(8);
        let parts = ["a", "0123456789", "0123456789", "0123456789", ":", ":00:", "\\", "\n"];
        let text: String = (0..2000).map(|_| random.choice(parts).unwrap()).collect();
        let (marks, bytes) = (Marks::new(&text), text.as_bytes());
        for at in 0..=text.len() {
            let end = text[at..].find('\n').map(|length| at + length);
            let is_clock = |at: &usize| matches!(bytes[..=*at], [.., b':', _, _, b':']);
            let expected = end.map(|end| Stretch {
                end,
                has_backslash: text[at..end].contains('\\'),
                after_clock: (at..end).rfind(is_clock).map_or(0, |colon| colon + 1),
            });
            assert_eq!(marks.line(at), expected, "at {at}");
        }
    }
}
