//! Finds terminal escape sequences, as bytes and as loggers spell them out.

use std::ops::Range;

use memchr::memchr2_iter;

const ESC: u8 = 0x1b;

/// How syslog, `cat -v`, the Windows console and editors show the escape character.
const SPELLINGS: [&str; 4] = ["#033", "^[", "←", "␛"];

/// How quoted strings show it, after a backslash.
const QUOTED: [&str; 6] = ["u001b", "u001B", "x1b", "x1B", "033", "e"];

/// Whether an escape sequence may start at `byte`, or have its bracket at `next`. Those spelled with
/// a character outside ASCII are not covered.
#[inline(always)]
pub fn may_start(byte: u8, next: u8) -> bool {
    let ends_spelling = (byte == b'3') | (byte == b'[') | (byte | 0x20 == b'b') | (byte == b'e');
    (byte == ESC) | (next == b'[') & ends_spelling
}

/// The first escape sequence in `bytes`. It never spans a line end or splits a character.
pub fn find(bytes: &[u8]) -> Option<Range<usize>> {
    memchr2_iter(ESC, b'[', bytes).find_map(|at| {
        let (before, after) = (&bytes[..at], &bytes[at + 1..]);
        if bytes[at] == ESC {
            return Some(at..at + 1 + sequence_length(after));
        }
        // Only colours and "erase line" are taken when spelled: `^[[:alpha:]]` is a pattern.
        let digits = count(after, |byte| byte.is_ascii_digit() || byte == b';');
        if !matches!(after.get(digits), Some(b'm' | b'K')) {
            return None;
        }
        Some(at - spelling_length(before)?..at + digits + 2)
    })
}

fn count(bytes: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&byte| wanted(byte)).count()
}

/// The length of the spelled escape character that `before` ends with.
fn spelling_length(before: &[u8]) -> Option<usize> {
    let ending = |spelling: &&&str| before.ends_with(spelling.as_bytes());
    if let Some(spelling) = SPELLINGS.iter().find(ending) {
        return Some(spelling.len());
    }
    let letters = QUOTED.iter().find(ending)?.len();
    let slashes = before.iter().rev().skip(letters).take_while(|&&byte| byte == b'\\').count();
    // Each level of quoting doubles the backslash. Any more belong to the text before it.
    (slashes > 0).then(|| letters + (1 << slashes.trailing_zeros()))
}

/// How many of the bytes after an escape character belong to it (ECMA-48).
fn sequence_length(after: &[u8]) -> usize {
    match after {
        [b'[', rest @ ..] => {
            let parameters = count(rest, |byte| matches!(byte, 0x30..=0x3f));
            1 + parameters + usize::from(matches!(rest.get(parameters), Some(0x40..=0x7e)))
        }
        // A window title or a link. Without its terminator the text is kept.
        [b']', rest @ ..] => {
            let text = count(rest, |byte| !matches!(byte, 7 | ESC | b'\n'));
            match rest[text..] {
                [7, ..] => text + 2,
                [ESC, b'\\', ..] => text + 3,
                _ => 1,
            }
        }
        [b'(' | b')', 0x30..=0x7e, ..] => 2,
        [b'7' | b'8' | b'=' | b'>' | b'M' | b'c', ..] => 1,
        _ => 0,
    }
}
