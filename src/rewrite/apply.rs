//! Applying edits, and choosing fixes that can be applied together.

use std::collections::BTreeMap;

use crate::diagnostic::{Edit, FilePath, Fix, Span};

/// `text` with edits applied. They must all be for this text and not overlap; those at one place keep their order.
pub fn apply<'a>(text: &str, edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let changes = edits.into_iter().map(|edit| (edit.location.span, edit.text.as_str()));
    splice(text, Span::new(0, text.len()), changes)
}

/// The part of `text` at `part`, with replacements inside it.
pub(super) fn splice<S: AsRef<str>>(text: &str, part: Span, changes: impl IntoIterator<Item = (Span, S)>) -> String {
    let mut changes: Vec<(Span, S)> = changes.into_iter().collect();
    changes.sort_by_key(|(span, _)| *span);
    let mut result = String::with_capacity(part.len());
    let mut copied = part.start as usize;
    for (span, replacement) in changes {
        result.push_str(&text[copied..span.start as usize]);
        result.push_str(replacement.as_ref());
        copied = span.end as usize;
    }
    result + &text[copied..part.end as usize]
}

/// The fixes for one round: each is taken whole, unless it overlaps or touches one that was taken before it.
pub fn compatible<'a>(fixes: impl IntoIterator<Item = &'a Fix>) -> Vec<&'a Fix> {
    let mut ends: BTreeMap<(&FilePath, u32), u32> = BTreeMap::new();
    let mut taken = Vec::new();
    for fix in fixes {
        let clashes = fix.edits.iter().any(|Edit { location, .. }| {
            let before = ends.range((&location.path, 0)..=(&location.path, location.span.end)).next_back();
            before.is_some_and(|(_, &end)| end >= location.span.start)
        });
        if !clashes {
            for Edit { location, .. } in &fix.edits {
                let end = ends.entry((&location.path, location.span.start)).or_default();
                *end = location.span.end.max(*end);
            }
            taken.push(fix);
        }
    }
    taken
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::diagnostic::{Location, Safety};

    fn fix(edits: &[(&str, usize, usize)]) -> Fix {
        let edit = |&(path, start, end): &(&str, usize, usize)| Edit {
            location: Location { path: Path::new(path).into(), span: Span::new(start, end) },
            text: "x".into(),
        };
        Fix { title: String::new(), safety: Safety::Safe, preferred: true, edits: edits.iter().map(edit).collect() }
    }

    #[test]
    fn edits_apply_in_order_of_place() {
        assert_eq!(apply("abcdef", &fix(&[("a", 4, 6), ("a", 0, 0), ("a", 1, 2)]).edits), "xaxcdx");
    }

    #[test]
    fn a_fix_waits_whole_if_any_of_its_edits_meets_another() {
        let fixes = [fix(&[("a", 5, 5)]), fix(&[("b", 0, 9), ("a", 5, 5)]), fix(&[("b", 2, 6)]), fix(&[("b", 0, 9)])];
        assert_eq!(compatible(&fixes), [&fixes[0], &fixes[2]]);
    }
}
