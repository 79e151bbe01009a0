//! Reads and writes the examples of a Markdown page.
//!
//! An example is a line that says how its fix is applied and what its title is, and then a `diff` block.
//! In the block, a line `@@ PATH` starts a file; without one the file is `main.tf`.

use std::collections::BTreeMap;
use std::ops::Range;

use similar::{ChangeTag, TextDiff};

pub type Files = BTreeMap<String, String>;

/// The manual's page, and pages of the same form that hold the corner cases.
pub const PAGES: [&str; 3] = ["docs/rewrites.md", "tests/fixes/fixtures/blocks.md", "tests/fixes/fixtures/values.md"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Safe,
    Unsafe,
    OnRequest,
    NoFix,
}

const PREFIXES: [(Kind, &str); 4] =
    [(Kind::Safe, "Safe: "), (Kind::Unsafe, "Unsafe: "), (Kind::OnRequest, "On request: "), (Kind::NoFix, "No fix.")];

#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    pub heading: String,
    pub kind: Kind,
    pub title: String,
    pub before: Files,
    pub after: Files,
    /// In the page, from the title's line to the end of the block.
    pub place: Range<usize>,
}

pub fn examples(page: &str) -> Vec<Example> {
    const OPENING: &str = "\n\n```diff\n";
    const CLOSING: &str = "```\n";
    let read = |(at, _): (usize, &str)| {
        let start = page[..at].rfind('\n').unwrap() + 1;
        let line = &page[start..at];
        let (kind, title) = PREFIXES.iter().find_map(|(kind, it)| Some((*kind, line.strip_prefix(it)?))).expect(line);
        let heading = page[..at].lines().rev().find_map(|line| line.strip_prefix("### ")).unwrap();
        let (diff, _) = page[at + OPENING.len()..].split_once(CLOSING).unwrap();
        let place = start..at + OPENING.len() + diff.len() + CLOSING.len();
        Example {
            heading: heading.into(),
            kind,
            title: title.into(),
            before: side(diff, '+'),
            after: side(diff, '-'),
            place,
        }
    };
    page.match_indices(OPENING).map(read).collect()
}

fn side(diff: &str, left_out: char) -> Files {
    let mut files = Files::new();
    let mut path = "main.tf";
    for line in diff.lines().filter(|line| !line.starts_with(left_out)) {
        match line.strip_prefix("@@ ") {
            Some(next) => path = next,
            None => files.entry(path.into()).or_default().extend([line.get(1..).unwrap_or(""), "\n"]),
        }
    }
    files
}

impl std::fmt::Display for Example {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (_, prefix) = PREFIXES.iter().find(|(kind, _)| *kind == self.kind).unwrap();
        writeln!(out, "{prefix}{}\n\n```diff", self.title)?;
        for (path, before) in &self.before {
            if self.before.len() > 1 || path != "main.tf" {
                writeln!(out, "@@ {path}")?;
            }
            for change in TextDiff::from_lines(before, &self.after[path]).iter_all_changes() {
                match (change.tag(), change.value()) {
                    (ChangeTag::Equal, "\n") => writeln!(out)?,
                    (tag, line) => write!(out, "{tag}{line}")?,
                }
            }
        }
        writeln!(out, "```")
    }
}
