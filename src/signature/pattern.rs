//! A signature's regex: checked when loaded, and compiled when first needed.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use regex::bytes::{CaptureLocations, Regex, RegexBuilder};
use regex_syntax::hir::{Hir, HirKind};

use super::literals;
use super::phrase::Phrase;

thread_local! {
    /// Room for the groups of the pattern that this thread captured with last. Making it anew counts
    /// a reference that all threads share, which is slow when every record matches.
    static GROUPS: RefCell<Option<(Arc<str>, CaptureLocations)>> = RefCell::default();
}

#[derive(Debug)]
pub struct Pattern {
    source: Arc<str>,
    unicode: bool,
    /// Folded literals, one of which is in every match.
    pub literals: Option<Vec<Phrase>>,
    /// The names of its groups.
    pub names: Vec<String>,
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self, String> {
        // ASCII classes compile many times as fast, so Unicode is only for a regex that needs it.
        let parse = |unicode| {
            let mut builder = regex_syntax::ParserBuilder::new();
            builder
                .utf8(false)
                .unicode(unicode)
                .case_insensitive(unicode)
                .dot_matches_new_line(true);
            builder.build().parse(source).map(|hir| (hir, unicode)).map_err(Box::new)
        };
        let (hir, unicode) =
            parse(false).or_else(|_| parse(true)).map_err(|error| match *error {
                regex_syntax::Error::Parse(error) => format!("bad regex: {}", error.kind()),
                regex_syntax::Error::Translate(error) => format!("bad regex: {}", error.kind()),
                error => error.to_string(),
            })?;
        let mut names = Vec::new();
        group_names(&hir, &mut names);
        let pattern = Self {
            source: source.into(),
            unicode,
            literals: literals::required(&hir)
                .map(|set| set.into_iter().map(Phrase::new).collect()),
            names,
            compiled: OnceLock::new(),
        };
        // Only counted repetition can make a regex too large, and that must not surface in a scan.
        if copies(&hir) > 1000 && pattern.regex().is_none() {
            return Err("bad regex: its repetitions make it too large".to_owned());
        }
        Ok(pattern)
    }

    /// The regex, in which a space matches any white space or none, as a wrap may swallow one.
    pub fn regex(&self) -> Option<&Regex> {
        let compile = || {
            let mut builder = RegexBuilder::new(&widen_spaces(&self.source));
            builder
                .unicode(self.unicode)
                .case_insensitive(true)
                .dot_matches_new_line(true)
                .build()
                .ok()
        };
        self.compiled.get_or_init(compile).as_ref()
    }

    /// If it matches `text`: where the group of this name did, if that took part.
    pub fn group(&self, text: &[u8], name: &str) -> Option<Option<Range<usize>>> {
        let regex = self.regex()?;
        let index = regex.capture_names().position(|known| known == Some(name))?;
        GROUPS.with_borrow_mut(|last| {
            last.take_if(|(source, _)| !Arc::ptr_eq(source, &self.source));
            let (_, groups) =
                last.get_or_insert_with(|| (Arc::clone(&self.source), regex.capture_locations()));
            regex.captures_read(groups, text)?;
            Some(groups.get(index).map(|(start, end)| start..end))
        })
    }
}

fn group_names(hir: &Hir, names: &mut Vec<String>) {
    if let HirKind::Capture(capture) = hir.kind() {
        names.extend(capture.name.as_deref().map(str::to_owned));
    }
    hir.kind().subs().iter().for_each(|sub| group_names(sub, names));
}

/// The most copies of one part that counted repetitions ask for. A Unicode class counts as many.
fn copies(hir: &Hir) -> u64 {
    let inner = hir.kind().subs().iter().map(copies).max().unwrap_or(1);
    match hir.kind() {
        HirKind::Repetition(repetition) => {
            inner.saturating_mul(repetition.max.unwrap_or(repetition.min).max(1).into())
        }
        HirKind::Class(regex_syntax::hir::Class::Unicode(class)) => class.ranges().len() as u64,
        _ => inner,
    }
}

/// Replaces each run of literal spaces outside a class.
fn widen_spaces(source: &str) -> String {
    if source.starts_with("(?x") {
        return source.to_owned();
    }
    let (mut out, mut depth, mut chars) = (String::new(), 0_u32, source.chars().peekable());
    while let Some(c) = chars.next() {
        match c {
            ' ' if depth == 0 => {
                while chars.next_if_eq(&' ').is_some() {}
                out.push_str(r"(?:\s*)");
            }
            '\\' => out.extend([c].into_iter().chain(chars.next())),
            '[' => {
                depth += 1;
                out.extend(
                    [c].into_iter().chain(chars.next_if_eq(&'^')).chain(chars.next_if_eq(&']')),
                );
            }
            '{' if depth == 0 => {
                out.push(c);
                out.extend(std::iter::from_fn(|| {
                    chars.next_if(|c| c.is_ascii_digit() || matches!(c, ',' | ' '))
                }));
            }
            _ => {
                depth = depth.saturating_sub(u32::from(c == ']'));
                out.push(c);
            }
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_space_matches_any_run_but_not_in_a_class() {
        let pattern = Pattern::new(r"not found (?<name>[^ ]{1,9}) é").unwrap();
        let found = pattern.regex().unwrap().captures("Not\n  found  a.b é".as_bytes()).unwrap();
        assert_eq!(&found["name"], b"a.b");
        assert!(pattern.regex().unwrap().is_match("notfound a é".as_bytes()));
    }

    #[test]
    fn bad_regexes_fail_when_loaded() {
        assert_eq!(Pattern::new("a(b").unwrap_err(), "bad regex: unclosed group");
        assert!(Pattern::new(r"((\w{100}){100}){100}").unwrap_err().contains("too large"));
    }
}
