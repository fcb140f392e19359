//! A message pasted alone that goes on over several lines, as an error after its colon does.

use super::super::draft::Draft;
use super::super::{catalog, preamble};
use super::lines::{line_end, lines, message_len, whole_lines};

/// No template has more lines, even wrapped and double-spaced.
const MAX_LINES: usize = 40;

pub fn parse(text: &str) -> Option<(Draft, usize)> {
    let body = text.trim_start_matches([' ', '\t']);
    ["The ", "A ", "Fault", "Failed to start s", "Windows s"]
        .iter()
        .find(|it| body.starts_with(**it))?;
    let is_preamble = body.starts_with(preamble::OPENING);
    (is_preamble || catalog::may_hold_message(lines(text).next()?)).then_some(())?;
    let near = &text[..lines(text).take(MAX_LINES).map(str::len).sum()];
    let len = if is_preamble {
        preamble::end(near).map(|_| message_len(near))?
    } else {
        let span = catalog::recognise(near, None, None)?.1.span;
        (span.start == text.len() - body.len()).then(|| whole_lines(near, span.end))?
    };
    let draft = Draft { message: near[..len].to_owned(), ..Draft::default() };
    (is_preamble || near[..len].trim_end().len() > line_end(text)).then_some((draft, len))
}
