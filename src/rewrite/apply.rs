//! Applying edits, and choosing fixes that can be applied together.

use std::collections::BTreeMap;
use std::ffi::OsStr;

use rustc_hash::FxHashSet;

use crate::diagnostic::{Edit, Fix, Location, Span};

/// `text` with edits applied. They must all be for this text and not overlap; those at one place keep their order.
pub fn apply<'a>(text: &str, edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let changes = edits.into_iter().map(|edit| (edit.location.span, edit.text.as_str()));
    splice(text, Span::new(0, text.len()), changes)
}

/// The part of `text` at `part`, with replacements inside it.
pub fn splice<S: AsRef<str>>(text: &str, part: Span, changes: impl IntoIterator<Item = (Span, S)>) -> String {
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
/// Fixes that each add a different block may add them at one place.
pub fn compatible<'a>(fixes: impl IntoIterator<Item = &'a Fix>) -> Vec<&'a Fix> {
    let mut ends: BTreeMap<(&OsStr, u32), u32> = BTreeMap::new();
    let (mut taken, mut shared_places, mut headers) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    for fix in fixes {
        let added = added_block(fix);
        let clashes = |Edit { location: Location { path, span }, .. }: &'a Edit| {
            let before = ends.range((path.as_os_str(), 0)..=(path.as_os_str(), span.end)).next_back();
            before.is_some_and(|(_, &end)| end >= span.start)
        };
        let fits = match added {
            Some((place, header)) if shared_places.contains(place) => !headers.contains(&(place, header)),
            _ => !fix.edits.iter().any(clashes),
        };
        if fits {
            for Edit { location, .. } in &fix.edits {
                let end = ends.entry((location.path.as_os_str(), location.span.start)).or_default();
                *end = location.span.end.max(*end);
            }
            shared_places.extend(added.map(|(place, _)| place));
            headers.extend(added);
            taken.push(fix);
        }
    }
    taken
}

/// The place and the header of the block that a fix adds, with a blank line beside it, if it does nothing else.
fn added_block(fix: &Fix) -> Option<(&Location, &str)> {
    let [Edit { location, text }] = fix.edits.as_slice() else { return None };
    let is_apart = ["\n\n", "\r\n\r\n"].iter().any(|blank| text.starts_with(blank) || text.ends_with(blank));
    let (header, _) = text.trim_start().split_once(" {").filter(|(header, _)| !header.contains(['=', '\n']))?;
    (location.span.is_empty() && is_apart && text.trim_end().ends_with('}')).then_some((location, header))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::diagnostic::Safety;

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
