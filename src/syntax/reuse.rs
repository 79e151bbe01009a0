//! The top-level items of a parsed file that an edit leaves as they were.

use super::SourceFile;
use super::tree::Item;
use crate::diagnostic::Span;

impl SourceFile {
    /// Whether the item at `span` is the same tree, but for its place, as its namesake at `old_span` in a version of this file.
    pub fn reads_as(&self, span: Span, old: &SourceFile, old_span: Span) -> bool {
        if std::ptr::eq(self, old) {
            return span == old_span;
        }
        let is_sound_at = |file: &SourceFile, span: Span| {
            let around = || file.body.items.partition_point(|item| item.span().start <= span.start).checked_sub(1);
            file.errors.is_empty() || !file.is_json && around().is_some_and(|index| file.is_sound(index))
        };
        self.path == old.path
            && self.slice(span) == old.slice(old_span)
            && is_sound_at(self, span)
            && is_sound_at(old, old_span)
    }

    /// A top-level item with no error in it or after it: how that one is read depends on its own lines alone.
    fn is_sound(&self, index: usize) -> bool {
        let start = self.body.items[index].span().start;
        let first_error = self.errors.get(self.errors.partition_point(|error| error.location.span.start < start));
        // An item that is cut short has its error on the first word of the next.
        first_error.is_none_or(|error| error.location.span.start > self.start_after(index))
    }

    fn start_after(&self, index: usize) -> u32 {
        self.body.items.get(index + 1).map_or(u32::MAX, |next| next.span().start)
    }
}

pub(super) struct Unchanged<'a> {
    old: &'a SourceFile,
    /// How many bytes the two texts share at their start.
    prefix: u32,
    /// Where the bytes that they share at their end start, in the new text.
    suffix_start: u32,
    /// What to add to an offset there to get the old one.
    back: i32,
}

impl<'a> Unchanged<'a> {
    pub fn between(old: &'a SourceFile, text: &str) -> Self {
        let (before, after) = (old.text.as_bytes(), text.as_bytes());
        let prefix = shared_length(before, after, <[u8]>::chunks);
        let suffix_start = after.len() - shared_length(&before[prefix..], &after[prefix..], <[u8]>::rchunks);
        Self {
            old,
            prefix: prefix as u32,
            suffix_start: suffix_start as u32,
            back: before.len() as i32 - after.len() as i32,
        }
    }

    /// The part of the old text that differs, and by how much it has grown.
    pub fn edit(&self) -> (Span, i32) {
        (Span { start: self.prefix, end: self.suffix_start.wrapping_add_signed(self.back) }, -self.back)
    }

    /// The item that parsing the new text from `start` would give, if the old file has it.
    pub fn item_at(&self, start: u32) -> Option<Item> {
        let back = if start >= self.suffix_start { self.back } else { 0 };
        let items = &self.old.body.items;
        let old_start = start.wrapping_add_signed(back);
        let index = items.binary_search_by_key(&old_start, |item| item.span().start).ok()?;
        let is_untouched = start >= self.suffix_start || self.old.start_after(index) <= self.prefix;
        (is_untouched && self.old.is_sound(index)).then(|| items[index].moved(0, -back))
    }
}

/// How many bytes two texts share from the end at which `chunks` starts. Long chunks are compared first, for speed.
fn shared_length<'t, C: Iterator<Item = &'t [u8]>>(
    one: &'t [u8],
    other: &'t [u8],
    chunks: impl Fn(&'t [u8], usize) -> C,
) -> usize {
    [256, 1].into_iter().fold(0, |shared, size| {
        let pairs = chunks(one, size).skip(shared / size).zip(chunks(other, size).skip(shared / size));
        shared + pairs.take_while(|(one, other)| one == other).map(|(same, _)| same.len()).sum::<usize>()
    })
}
