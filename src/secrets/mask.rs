//! The secret spans of one file.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::words::words_of;
use crate::diagnostic::Span;
use crate::syntax::Name;

#[derive(Default)]
pub struct Mask {
    text: Arc<str>,
    /// Whole values that go to something secret. A reference in one is shown; its value is not.
    values: Vec<Span>,
    /// The text that is not shown.
    hidden: Vec<Span>,
    /// Hidden strings and keys, decoded.
    pub(super) literals: Vec<Name>,
    hidden_words: OnceLock<BTreeSet<Name>>,
    shown_words: OnceLock<FxHashSet<Name>>,
}

impl Mask {
    pub(super) fn new(text: Arc<str>, values: Vec<Span>, hidden: Vec<Span>, literals: Vec<Name>) -> Self {
        let on_boundaries =
            |it: Span| Span::new(text.floor_char_boundary(it.start as usize), text.ceil_char_boundary(it.end as usize));
        let hidden = hidden.into_iter().map(on_boundaries).collect();
        let [values, hidden] = [values, hidden]
            .map(|spans: Vec<Span>| Span::merged(spans.into_iter().filter(|it| !it.is_empty()).collect()));
        Self { text, values, hidden, literals, ..Self::default() }
    }

    /// Hides what any of some masks of one text does.
    pub fn joined(mut masks: impl Iterator<Item = Arc<Self>>) -> Option<Self> {
        let first = masks.next()?;
        let (mut values, mut hidden, mut literals) = (Vec::new(), Vec::new(), BTreeSet::new());
        for mask in [first.clone()].into_iter().chain(masks) {
            values.extend(&mask.values);
            hidden.extend(&mask.hidden);
            literals.extend(mask.literals.iter().cloned());
        }
        Some(Self::new(first.text.clone(), values, hidden, literals.into_iter().collect()))
    }

    /// Hides nothing.
    pub fn of_public(text: Arc<str>) -> Self {
        Self { text, ..Self::default() }
    }

    /// Whether a span overlaps hidden text, or is a point inside it.
    pub fn hides(&self, span: Span) -> bool {
        !overlapping(&self.hidden, span).is_empty()
    }

    pub(super) fn covers(&self, span: Span) -> bool {
        let next = self.values.partition_point(|value| value.end < span.start);
        self.values.get(next).is_some_and(|value| value.start <= span.end)
    }

    /// The text of a range, with a star for each hidden character. Lines and columns stay as they are.
    pub fn show(&self, range: Range<usize>) -> String {
        let (mut shown, mut at) = (String::with_capacity(range.len()), range.start);
        for hidden in self.hidden_in(range.clone()) {
            shown.push_str(&self.text[at..hidden.start]);
            shown.extend(self.text[hidden.clone()].chars().map(|it| if matches!(it, '\r' | '\n') { it } else { '*' }));
            at = hidden.end;
        }
        shown + &self.text[at..range.end]
    }

    fn hidden_in(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let spans = overlapping(&self.hidden, Span::new(range.start, range.end)).iter().map(|span| span.range());
        spans.map(move |span| span.start.max(range.start)..span.end.min(range.end))
    }

    pub(super) fn hidden_texts(&self, span: Span) -> impl Iterator<Item = &str> {
        self.hidden_in(span.range()).map(|range| &self.text[range])
    }

    pub(super) fn hidden_words(&self) -> &BTreeSet<Name> {
        self.hidden_words.get_or_init(|| {
            let written = self.hidden.iter().map(|span| &self.text[span.range()]);
            written.chain(self.literals.iter().map(Name::as_str)).flat_map(words_of).map(Name::new).collect()
        })
    }

    /// Whether a word stands in the file for all to see.
    pub(super) fn shows_word(&self, word: &str) -> bool {
        self.shown_words
            .get_or_init(|| words_of(&self.show(0..self.text.len())).map(Name::new).collect())
            .contains(word)
    }
}

fn overlapping(sorted: &[Span], span: Span) -> &[Span] {
    let later = &sorted[sorted.partition_point(|it| it.end <= span.start)..];
    &later[..later.partition_point(|it| it.start < span.end)]
}
