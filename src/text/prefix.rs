//! A test for several prefixes.

/// Whether `text` starts with any of `starts`. Most texts differ from each in the first byte.
#[inline(always)]
pub fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    let first = text.as_bytes().first();
    starts.iter().any(|start| start.as_bytes().first() == first && text.starts_with(start))
}
