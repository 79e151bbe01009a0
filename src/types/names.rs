//! Attribute names and map keys, which are kept sorted and, as in Terraform, normalised to NFC.

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::Name;

pub(super) fn normalised(text: Name) -> Name {
    if text.is_ascii() || is_nfc(&text) { text } else { text.nfc().collect() }
}

/// Of two items with one name the last stays.
pub(super) fn sort_by_name<T>(items: &mut Vec<T>, name: impl Fn(&T) -> &Name) {
    if !items.is_sorted_by(|a, b| name(a) < name(b)) {
        items.reverse();
        items.sort_by(|a, b| name(a).cmp(name(b)));
        items.dedup_by(|a, b| name(a) == name(b));
    }
}

/// `wanted` may be spelt as in the source, with its accents composed or not.
pub(super) fn find_by_name<'a, T>(sorted: &'a [T], wanted: &str, name: impl Fn(&T) -> &Name) -> Option<&'a T> {
    let search = |wanted: &str| sorted.binary_search_by(|item| name(item).as_str().cmp(wanted)).ok();
    let position =
        search(wanted).or_else(|| if wanted.is_ascii() { None } else { search(&normalised(wanted.into())) })?;
    Some(&sorted[position])
}
