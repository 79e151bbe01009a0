//! From byte offsets to lines, columns and excerpts, in one pass over each file.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::cli::terminal;
use crate::diagnostic::Location;
use crate::secrets::Mask;
use crate::syntax::character_count;
use crate::workspace::SavedOffsets;

/// An excerpt is cut this many bytes before and after its span, and in a span this long.
/// Whole lines would make the report on a one-line JSON file quadratic.
const MARGIN_BYTES: usize = 200;
const HIGHLIGHT_BYTES: usize = 2_000;

/// Lines and columns count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Position {
    pub line: usize,
    /// In grapheme clusters, as Terraform counts.
    pub column: usize,
    /// In the file as it is saved, which differs from its text where that is not UTF-8.
    #[serde(rename = "byte")]
    saved_byte: usize,
    #[serde(skip)]
    pub byte: usize,
    #[serde(skip)]
    pub utf16_column: usize,
    #[serde(skip)]
    line_start: usize,
}

impl Position {
    const START: Self = Self { line: 1, column: 1, saved_byte: 0, byte: 0, utf16_column: 1, line_start: 0 };

    fn advance(mut self, text: &str, to: usize) -> Self {
        let to = text.floor_char_boundary(to);
        let mut passed = &text[self.byte..to];
        if let Some((before, last_line)) = passed.rsplit_once('\n') {
            let line = self.line + before.matches('\n').count() + 1;
            self = Self { line, line_start: to - last_line.len(), ..Self::START };
            passed = last_line;
        } else if let (0, Some(after_mark)) = (self.byte, passed.strip_prefix('\u{feff}')) {
            self.line_start = passed.len() - after_mark.len();
            passed = after_mark;
        }
        self.column += character_count(passed);
        self.utf16_column += passed.encode_utf16().count();
        Self { byte: to, ..self }
    }
}

#[derive(Clone, Serialize)]
pub struct FileRange {
    pub filename: Arc<str>,
    pub start: Position,
    pub end: Position,
}

/// The lines that a span touches.
pub struct Excerpt {
    pub text: String,
    pub highlight: Range<usize>,
    /// It starts in the middle of a long line.
    pub is_cut: bool,
}

struct File {
    name: Arc<str>,
    text: Option<Arc<str>>,
    positions: BTreeMap<u32, Position>,
}

/// Answers for the locations that it was made from.
pub struct FileRanges<'a>(FxHashMap<&'a Path, File>);

impl<'a> FileRanges<'a> {
    pub fn new(locations: impl Iterator<Item = &'a Location>, text_of: impl Fn(&Path) -> Option<Arc<str>>) -> Self {
        let mut files = FxHashMap::<&Path, File>::default();
        for Location { path, span } in locations {
            let file = files.entry(path).or_insert_with(|| File {
                name: terminal::file_name(path).into(),
                text: text_of(path),
                positions: BTreeMap::new(),
            });
            file.positions.extend([(span.start, Position::START), (span.end, Position::START)]);
        }
        for (path, file) in &mut files {
            let mut cursor = Position::START;
            let saved = SavedOffsets::of(path, file.text.as_deref().unwrap_or_default());
            for (&offset, position) in &mut file.positions {
                cursor = cursor.advance(file.text.as_deref().unwrap_or_default(), offset as usize);
                *position = Position { saved_byte: saved.at(cursor.byte), ..cursor };
            }
        }
        Self(files)
    }

    pub fn range(&self, Location { path, span }: &Location) -> FileRange {
        let file = &self.0[&**path];
        FileRange { filename: file.name.clone(), start: file.positions[&span.start], end: file.positions[&span.end] }
    }

    /// Nothing for a file that could not be read.
    pub fn excerpt(&self, location: &Location, mask: &Mask) -> Option<Excerpt> {
        let text = self.0[&*location.path].text.as_deref()?;
        let FileRange { start, end, .. } = self.range(location);
        let from = text.floor_char_boundary(start.byte.saturating_sub(MARGIN_BYTES)).max(start.line_start);
        let until = text.floor_char_boundary(end.byte.clamp(start.byte, start.byte + HIGHLIGHT_BYTES));
        let after = &text[until..text.floor_char_boundary(until + MARGIN_BYTES)];
        let to = until + after.find(['\r', '\n']).unwrap_or(after.len());
        let [before, inside, after] = [from..start.byte, start.byte..until, until..to].map(|part| mask.show(part));
        Some(Excerpt {
            highlight: before.len()..before.len() + inside.len(),
            text: [before, inside, after].concat(),
            is_cut: from > start.line_start,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Span;

    fn locate(text: &str, word: &str) -> (FileRange, Excerpt) {
        let start = text.find(word).unwrap();
        let location = Location { path: Path::new("main.tf").into(), span: Span::new(start, start + word.len()) };
        let ranges = FileRanges::new([&location].into_iter(), |_| Some(text.into()));
        (ranges.range(&location), ranges.excerpt(&location, &Mask::of_public(text.into())).unwrap())
    }

    #[test]
    fn columns_count_grapheme_clusters_as_terraform_does() {
        let (range, excerpt) = locate("a {\r\n  value = \"e\u{301}😀${var.b}\"\r\n}", "var.b");
        assert_eq!((range.start.line, range.start.column, range.end.column), (2, 16, 21));
        assert_eq!(range.start.utf16_column, 18);
        assert_eq!((excerpt.text.as_str(), excerpt.highlight), ("  value = \"e\u{301}😀${var.b}\"", 20..25));
    }

    #[test]
    fn a_byte_order_mark_takes_no_column() {
        let (range, excerpt) = locate("\u{feff}a = b", "b");
        assert_eq!((range.start.column, range.start.byte, excerpt.text.as_str()), (5, 7, "a = b"));
    }

    #[test]
    fn an_excerpt_of_a_long_line_is_cut() {
        let (range, excerpt) = locate(&format!("{0}here{0}", "é".repeat(10_000)), "here");
        assert_eq!(range.start.column, 10_001);
        assert_eq!((&excerpt.text[excerpt.highlight], excerpt.text.len()), ("here", 2 * MARGIN_BYTES + 4));
    }
}
