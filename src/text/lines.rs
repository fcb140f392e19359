//! Splits text into lines with a vectorised search, which the standard library's lacks.

/// The parts of `text` between its line feeds, as `str::split` gives them.
#[inline]
pub fn rows(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = memchr::memchr(b'\n', text.as_bytes());
        rest = end.map(|end| &text[end + 1..]);
        Some(end.map_or(text, |end| &text[..end]))
    })
}

/// The lines of `text`, as `str::lines` gives them.
#[inline]
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut left = text.len();
    rows(text).map_while(move |row| {
        let (is_line, has_end) = (left > 0, row.len() < left);
        left = left.saturating_sub(row.len() + 1);
        is_line.then(|| row.strip_suffix('\r').filter(|_| has_end).unwrap_or(row))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_agree_with_the_standard_library() {
        for text in ["", "\n", "a", "a\n", "a\r\n\r\nb\r", "\n\na\r\r\n", "é\n\n"] {
            assert!(rows(text).eq(text.split('\n')), "{text:?}");
            assert!(lines(text).eq(text.lines()), "{text:?}");
        }
    }
}
