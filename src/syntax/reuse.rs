//! The top-level items of a parsed file that an edit leaves as they were.

use super::SourceFile;
use super::spans::Mover;
use super::tree::Item;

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
        // Whole chunks are compared, for speed; an item near the edit is then parsed again needlessly, at worst.
        const CHUNK: usize = 32;
        let shared = |(old, new): &(&[u8], &[u8])| old == new;
        let (before, after) = (old.text.as_bytes(), text.as_bytes());
        let prefix = before.chunks_exact(CHUNK).zip(after.chunks_exact(CHUNK)).take_while(shared).count() * CHUNK;
        let ends = before[prefix..].rchunks_exact(CHUNK).zip(after[prefix..].rchunks_exact(CHUNK));
        let suffix_start = after.len() - ends.take_while(shared).count() * CHUNK;
        Self {
            old,
            prefix: prefix as u32,
            suffix_start: suffix_start as u32,
            back: before.len() as i32 - after.len() as i32,
        }
    }

    /// The item that parsing the new text from `start` would give, if the old file has it.
    ///
    /// Only an item with no error in it or after it qualifies: how that one is read depends on its own lines alone.
    pub fn item_at(&self, start: u32) -> Option<Item> {
        let back = if start >= self.suffix_start { self.back } else { 0 };
        let (items, errors) = (&self.old.body.items, &self.old.errors);
        let old_start = start.wrapping_add_signed(back);
        let index = items.binary_search_by_key(&old_start, |item| item.span().start).ok()?;
        let next_start = items.get(index + 1).map_or(u32::MAX, |next| next.span().start);
        let first_error = errors.get(errors.partition_point(|error| error.location.span.start < old_start));
        let is_sound = first_error.is_none_or(|error| error.location.span.start >= next_start);
        let is_untouched = start >= self.suffix_start || next_start <= self.prefix;
        (is_sound && is_untouched).then(|| {
            let mut item = items[index].clone();
            if back != 0 {
                Mover(|offset: u32| offset.wrapping_add_signed(-back)).item(&mut item);
            }
            item
        })
    }
}
