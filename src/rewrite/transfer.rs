//! Taking top-level blocks out of a file, with their comments and just as they are laid out.

use super::comments::attached;
use super::lines::{before, is_blank, line_start, next_line, with_line_endings};
use crate::diagnostic::{Edit, Span};
use crate::syntax::SourceFile;

/// The whole lines of each run of neighbours among the items at `positions`, with the comments between them.
fn runs(file: &SourceFile, positions: &[usize]) -> Vec<Span> {
    let extent = |at: usize| Some(attached(file, &file.body, file.body.items.get(at)?.span()).0);
    let lines = |run: &[usize]| {
        let (first, last) = (extent(*run.first()?)?, extent(*run.last()?)?);
        let starts_line = is_blank(before(&file.text, first.start));
        let start = if starts_line { line_start(&file.text, first.start) } else { first.start };
        Some(Span { start, end: next_line(&file.text, last.end) })
    };
    positions.chunk_by(|one, next| one + 1 == *next).filter_map(lines).collect()
}

/// The items at `positions`, as a file of their own.
pub fn text_of_items(file: &SourceFile, positions: &[usize]) -> String {
    let ending = with_line_endings(file, "\n".into());
    let paragraph = |run: Span| format!("{}{ending}", file.slice(run).trim_end());
    runs(file, positions).into_iter().map(paragraph).collect::<Vec<_>>().join(&ending)
}

/// Puts whole lines in place of the first of the items at `positions`, and removes the others.
pub fn replace_items(file: &SourceFile, positions: &[usize], lines: &str) -> Vec<Edit> {
    let edit = |(number, run): (usize, Span)| {
        if number == 0 {
            return Edit { location: file.location(run), text: lines.to_owned() };
        }
        let above = line_start(&file.text, run.start - 1);
        let start = if is_blank(file.slice(Span { start: above, end: run.start })) { above } else { run.start };
        Edit { location: file.location(Span { start, ..run }), text: String::new() }
    };
    runs(file, positions).into_iter().enumerate().map(edit).collect()
}
