//! Formatting, as the smallest edits that give the formatter's text.

use std::hash::Hash;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

use super::place;
use crate::diagnostic::{Edit, Span};
use crate::rewrite;
use crate::syntax::{self, SourceFile, Style};

struct Change<'a> {
    span: Span,
    text: &'a str,
    /// It alters only the spacing inside one line, so it is right with or without the other changes.
    stands_alone: bool,
}

/// Formats the lines that `within` touches, or the whole file. JSON and files with syntax errors are left alone.
pub fn format(file: &SourceFile, style: Style, within: Option<Span>) -> Vec<Edit> {
    let Some(formatted) = (!file.is_json).then(|| style.apply(&file.text)).flatten() else { return Vec::new() };
    let mut changes = changes(&file.text, &formatted);
    if let Some(within) = within {
        let mut lines = whole_lines(&file.text, within);
        let meets = |lines: Span, change: &Change<'_>| change.span.start <= lines.end && lines.start <= change.span.end;
        if changes.iter().any(|change| !change.stands_alone && meets(lines, change)) {
            // Unwrapping `"${ ... }"` changes two lines, and half of it would break the argument.
            let ends = [lines.start, lines.end].map(|at| file.body.ancestors(Span::empty(at)));
            let arguments = ends.iter().filter_map(|nodes| place::argument(nodes));
            lines = whole_lines(&file.text, arguments.fold(lines, |lines, argument| lines.cover(argument.span)));
        }
        changes.retain(|change| meets(lines, change));
    }
    as_edits(file, &changes)
}

/// `edits`, or larger ones if the file is laid out as the formatter would and they would spoil that.
/// A rewrite aligns only the lines near it, and a run of arguments can be longer.
pub fn keeping_layout(file: &SourceFile, edits: Vec<Edit>) -> Vec<Edit> {
    let edited = rewrite::apply(&file.text, &edits);
    let is_hcl = !file.is_json && file.kind != syntax::FileKind::Template;
    let tidied = is_hcl.then(|| syntax::format_layout(&edited)).flatten().filter(|tidied| *tidied != edited);
    match tidied.filter(|_| syntax::format_layout(&file.text).as_deref() == Some(&*file.text)) {
        Some(tidied) => as_edits(file, &changes(&file.text, &tidied)),
        None => edits,
    }
}

fn as_edits(file: &SourceFile, changes: &[Change<'_>]) -> Vec<Edit> {
    changes.iter().map(|change| Edit { location: file.location(change.span), text: change.text.to_owned() }).collect()
}

/// A selection that ends at the start of a line leaves that line out.
fn whole_lines(text: &str, span: Span) -> Span {
    let last = span.end as usize - usize::from(text[span.range()].ends_with('\n'));
    let start = text[..span.start as usize].rfind('\n').map_or(0, |at| at + 1);
    Span::new(start, text[last..].find('\n').map_or(text.len(), |at| last + at))
}

fn changes<'a>(old: &str, new: &'a str) -> Vec<Change<'a>> {
    let (old_lines, new_lines) = (line_starts(old), line_starts(new));
    let mut changes = Vec::new();
    let mut compare = |from: std::ops::Range<usize>, to: std::ops::Range<usize>| {
        let start = old_lines[from.start];
        compare(&old[start..old_lines[from.end]], &new[new_lines[to.start]..new_lines[to.end]], start, &mut changes);
    };
    if old_lines.len() == new_lines.len() {
        (1..old_lines.len()).for_each(|line| compare(line - 1..line, line - 1..line));
    } else {
        let unspaced = |text: &str| -> Vec<String> {
            text.split_inclusive('\n').map(|line| line.split_whitespace().collect()).collect()
        };
        for operation in line_diff(&unspaced(old), &unspaced(new)) {
            match operation.as_tag_tuple() {
                (DiffTag::Equal, from, to) => from.zip(to).for_each(|(from, to)| compare(from..from + 1, to..to + 1)),
                (_, from, to) => compare(from, to),
            }
        }
    }
    changes
}

/// A diff can take quadratic time, so one that takes long is made coarser. It is still right.
pub fn line_diff<T: Ord + Hash>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    const PATIENCE: Duration = Duration::from_millis(200);
    similar::capture_diff_slices_deadline(Algorithm::Patience, old, new, Some(Instant::now() + PATIENCE))
}

/// With the end of the text as the last.
fn line_starts(text: &str) -> Vec<usize> {
    let ends = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

fn compare<'a>(old: &str, new: &'a str, start: usize, changes: &mut Vec<Change<'a>>) {
    if old == new {
        return;
    }
    let is_space = |character: char| character == ' ' || character == '\t';
    if old.chars().filter(|&c| !is_space(c)).eq(new.chars().filter(|&c| !is_space(c))) {
        let mut at = start;
        let pieces = old.split_inclusive(|c| !is_space(c)).chain([""]);
        for (from, to) in pieces.zip(new.split_inclusive(|c| !is_space(c)).chain([""])) {
            if from != to {
                changes.push(change(from, to, at, true));
            }
            at += from.len();
        }
    } else {
        changes.push(change(old, new, start, false));
    }
}

fn change<'a>(old: &str, new: &'a str, start: usize, stands_alone: bool) -> Change<'a> {
    let (span, text) = difference(old, new);
    Change { span: span.shifted(start as i32), text, stands_alone }
}

/// The one stretch in which two texts differ, and what the new one has there. It never parts a CR from its LF: no
/// position lies between them.
pub fn difference<'a>(old: &str, new: &'a str) -> (Span, &'a str) {
    fn shared(old: impl Iterator<Item = char>, new: impl Iterator<Item = char>) -> usize {
        old.zip(new).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    }
    let mut head = shared(old.chars(), new.chars());
    head -= usize::from(old[..head].ends_with('\r'));
    let mut tail = shared(old[head..].chars().rev(), new[head..].chars().rev());
    tail -= usize::from(tail > 0 && old[..old.len() - tail].ends_with('\r'));
    (Span::new(head, old.len() - tail), &new[head..new.len() - tail])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edits<'a>(old: &str, new: &'a str) -> Vec<(std::ops::Range<usize>, &'a str)> {
        let found: Vec<_> = changes(old, new).iter().map(|change| (change.span.range(), change.text)).collect();
        let mut applied = old.to_owned();
        found.iter().rev().for_each(|(range, text)| applied.replace_range(range.clone(), text));
        assert_eq!(applied, new);
        found
    }

    #[test]
    fn only_the_spacing_that_differs_is_edited() {
        assert_eq!(edits("é=1\nb   = 2 ", "é = 1\nb = 2"), [(2..2, " "), (3..3, " "), (7..9, ""), (12..13, "")]);
    }

    #[test]
    fn lines_may_come_and_go() {
        assert_eq!(edits("a = \"${\nb}\"\nc=1\n", "a = b\nc = 1\n").len(), 3);
    }

    #[test]
    fn no_edit_ends_between_cr_and_lf() {
        assert_eq!(edits("a\r\n", "a\n"), [(1..3, "\n")]);
    }
}
