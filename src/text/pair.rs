//! A search for a byte by its neighbour, in a form that the compiler vectorises.

use super::vector::{Kernel, STEP, widest};

/// The first place at which `is_wanted` holds of a byte and the next, which is 0 after the last.
/// For speed the test should be plain comparisons joined by `|` and `&`, and rarely true.
#[inline]
pub fn find_pair(bytes: &[u8], is_wanted: impl Fn(u8, u8) -> bool) -> Option<usize> {
    widest(Pair { bytes, is_wanted })
}

#[derive(Clone, Copy)]
struct Pair<'a, F> {
    bytes: &'a [u8],
    is_wanted: F,
}

impl<F: Fn(u8, u8) -> bool> Kernel for Pair<'_, F> {
    type Output = Option<usize>;

    #[inline(always)]
    fn run(self, equal: impl Fn(&[u8; STEP], u8) -> u64) -> Option<usize> {
        let Self { bytes, is_wanted } = self;
        // The last step overlaps the one before.
        let (mut start, last) = (0, bytes.len().saturating_sub(STEP + 1));
        while let Some(step) = bytes[start..].first_chunk::<{ STEP + 1 }>() {
            let mut answers = [0; STEP];
            for at in 0..STEP {
                answers[at] = if is_wanted(step[at], step[at + 1]) { 0xff } else { 0 };
            }
            if let found @ 1.. = equal(&answers, 0xff) {
                return Some(start + found.trailing_zeros() as usize);
            }
            start = if start == last { last + STEP } else { last.min(start + STEP) };
        }
        (start..bytes.len())
            .find(|&at| is_wanted(bytes[at], bytes.get(at + 1).copied().unwrap_or(0)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::vector::each_width;
    use super::*;

    #[test]
    fn a_pair_is_found_wherever_it_stands() {
        for length in 0..200 {
            let is_lone = |this, next| (this == b'\r') & (next != b'\n');
            assert_eq!(find_pair(&b"\r\n".repeat(length), is_lone), None);
            for after in ["", "a", &"\r".repeat(100)] {
                let text = format!("{}\r\n\r{after}", "a".repeat(length));
                let found = each_width(Pair { bytes: text.as_bytes(), is_wanted: is_lone });
                assert!(found.iter().all(|at| *at == Some(length + 2)), "{text:?}");
            }
        }
    }
}
