//! Files that hold the logs of several nodes or containers.

use regex::bytes::Regex;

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
