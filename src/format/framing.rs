//! Files that hold the logs of several nodes or containers.

use regex::bytes::Regex;

use super::join;
use super::line::Line;

/// How a file marks whose lines are whose.
#[derive(Clone, Copy, Debug, Default)]
pub struct Framing {
    /// Each line starts with a node's name.
    pub node_prefix: bool,
    /// Matches the line that opens a section, capturing its `node`, its `component` or neither.
    pub section: Option<&'static Regex>,
}

/// Whose lines these are, until the next section.
#[derive(Clone, Debug, Default)]
pub struct Section {
    pub node: Option<String>,
    pub component: Option<String>,
}

impl Framing {
    /// Whether the file names nodes itself, so that its place in a bundle does not.
    pub fn is_multi_node(&self) -> bool {
        self.node_prefix || self.section.is_some()
    }

    /// Parses a line that may still have its end.
    pub(super) fn parse<'a>(&self, raw: &'a str) -> Line<'a> {
        Line::parse(raw.trim_end_matches(['\r', '\n']), self.node_prefix)
    }

    /// Whether `raw` starts a record by its looks alone, so that a block may be cut before it.
    pub(super) fn may_cut_between(&self, previous: &str, raw: &str) -> bool {
        if raw.starts_with([' ', '\t']) {
            return false;
        }
        let line = self.parse(raw);
        // A bare line never does, which saves parsing the one before it.
        (line.header.is_some() || line.envelope.is_some())
            && join::certainly_starts(&self.parse(previous), &line)
    }

    /// The sections that open in `text`, each with the offset of its first line.
    pub(super) fn sections<'a>(
        &self,
        text: &'a str,
    ) -> impl Iterator<Item = (usize, Section)> + use<'a> {
        let text = text.as_bytes();
        self.section.into_iter().flat_map(|regex| regex.captures_iter(text)).map(|found| {
            let name = |group| {
                found.name(group).map(|name| String::from_utf8_lossy(name.as_bytes()).into_owned())
            };
            let line =
                memchr::memrchr(b'\n', &text[..found.get_match().start()]).map_or(0, |at| at + 1);
            (line, Section { node: name("node"), component: name("component") })
        })
    }
}
