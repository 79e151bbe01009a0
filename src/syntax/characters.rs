//! Characters as Terraform counts them, in columns and in string functions.

use unicode_segmentation::UnicodeSegmentation;

/// The grapheme clusters of Unicode 15.0. Later versions join the consonants of an Indic conjunct, as in `क्षि`.
pub fn characters(text: &str) -> impl Iterator<Item = &str> {
    text.graphemes(true).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let character;
            (character, rest) = rest.split_at(joined_consonant(rest).unwrap_or(rest.len()));
            (!character.is_empty()).then_some(character)
        })
    })
}

pub fn character_count(text: &str) -> usize {
    if text.is_ascii() && !text.contains('\r') { text.len() } else { characters(text).count() }
}

/// Where a cluster goes on with a letter of its own after a combining mark.
fn joined_consonant(cluster: &str) -> Option<usize> {
    let is_mark = |code_point: char| String::from_iter(['a', code_point]).graphemes(true).count() == 1;
    let mut pairs = cluster.chars().zip(cluster.char_indices().skip(1));
    pairs.find(|&(before, (_, next))| next.is_alphabetic() && !is_mark(next) && is_mark(before)).map(|(_, (at, _))| at)
}
