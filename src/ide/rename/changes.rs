//! The names that a rename changes, and the edits that write them.

use std::collections::BTreeMap;

use super::Files;
use crate::diagnostic::{Edit, FilePath, Location, Span};
use crate::ide::{Refusal, format, place};
use crate::rewrite::Rewrite;

/// Replacements, by file.
#[derive(Default)]
pub struct Changes(pub(super) BTreeMap<FilePath, BTreeMap<Span, String>>);

impl Changes {
    pub fn paths(&self) -> impl Iterator<Item = &FilePath> {
        self.0.keys()
    }

    pub fn rename(&mut self, at: Location, name: &str) {
        self.write(at, name.to_owned());
    }

    /// The text ends its lines with `\n`. Quotes round what it replaces stay.
    pub(super) fn write(&mut self, at: Location, text: String) {
        self.0.entry(at.path).or_default().insert(at.span, text);
    }

    /// `paths` are the files to edit, each with the path to edit it under.
    pub fn edits(mut self, files: &Files, paths: Vec<(FilePath, FilePath)>) -> Result<Vec<Edit>, Refusal> {
        let mut edits = Vec::new();
        for (path, edited_path) in paths {
            let changes = self.0.remove(&path).unwrap_or_default();
            let file = files.get(&path).ok_or_else(|| format!("{} cannot be read.", path.display()))?;
            let changes: Vec<_> = changes.into_iter().map(|(span, text)| (place::unquoted(file, span), text)).collect();
            let rewrite = changes.iter().fold(Rewrite::of(file), |it, (span, text)| it.replace_verbatim(*span, text));
            // Next to a syntax error the lines cannot be aligned, but the names must change all the same.
            let written = rewrite.edits().unwrap_or_else(|| {
                let ending = place::line_ending(&file.text);
                let plain = |(span, text): (Span, String)| Edit {
                    location: file.location(span),
                    text: text.replace('\n', ending),
                };
                changes.into_iter().map(plain).collect()
            });
            let moved = |edit: Edit| Edit { location: Location { path: edited_path.clone(), ..edit.location }, ..edit };
            edits.extend(format::keeping_layout(file, written).into_iter().map(moved));
        }
        Ok(edits)
    }
}
