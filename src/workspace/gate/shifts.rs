//! Where edits take the places of a text.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Edit, FilePath, Location, Span};

/// By file, the span of each edit before and after them all, in order.
pub struct Shifts(FxHashMap<FilePath, Vec<(Span, Span)>>);

impl Shifts {
    pub fn of(edits: &FxHashMap<FilePath, Vec<&Edit>>) -> Self {
        let of_file = |edits: &[&Edit]| {
            let mut sorted = edits.to_vec();
            sorted.sort_by_key(|edit| edit.location.span);
            let mut growth = 0;
            let shifted = |edit: &Edit| {
                let (old, length) = (edit.location.span, edit.text.len());
                let start = old.shifted(growth).start as usize;
                growth += length as i32 - old.len() as i32;
                (old, Span::new(start, start + length))
            };
            sorted.into_iter().map(shifted).collect()
        };
        Self(edits.iter().map(|(path, edits)| (path.clone(), of_file(edits))).collect())
    }

    /// How many are edited.
    pub fn files(&self) -> usize {
        self.0.len()
    }

    /// What a place becomes, with all that is written over it or put in at its ends.
    pub fn after(&self, Location { path, span }: &Location) -> Location {
        let edits = self.0.get(path).map_or(&[][..], Vec::as_slice);
        let past = |count: usize, offset: u32| match edits[..count].last() {
            Some((old, new)) => new.end + offset.saturating_sub(old.end),
            None => offset,
        };
        let earlier = edits.partition_point(|(old, _)| old.end <= span.start && old.start < span.start);
        let reached = edits.partition_point(|(old, _)| old.start < span.end || old.end <= span.end);
        let start = match edits.get(earlier) {
            Some((old, new)) if old.start <= span.start => new.start,
            _ => past(earlier, span.start),
        };
        Location { path: path.clone(), span: Span { start, end: past(reached, span.end).max(start) } }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::rewrite;

    #[test]
    fn a_place_keeps_its_text_and_gains_what_touches_it() {
        let path = FilePath::from(Path::new("/a"));
        let at = |start, end| Location { path: path.clone(), span: Span::new(start, end) };
        let edit = |start, end, text: &str| Edit { location: at(start, end), text: text.into() };
        let edits = [edit(0, 1, "AAA"), edit(2, 2, "["), edit(4, 4, "]"), edit(6, 8, "")];
        let text = rewrite::apply("abcdefghij", &edits);
        let shifts = Shifts::of(&FxHashMap::from_iter([(path.clone(), Vec::from_iter(&edits))]));
        let places = [(0, 1), (2, 4), (5, 6), (5, 7), (8, 10)];
        let found = places.map(|(start, end)| &text[shifts.after(&at(start, end)).span.range()]);
        assert_eq!(found, ["AAA", "[cd]", "f", "f", "ij"]);
    }
}
