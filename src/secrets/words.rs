//! The words that secrets are made of, by which they are known again in a message, a type or an edit.
//!
//! A value's marks keep it out of most messages. But keys live on in types, which have no marks, and a parser or a
//! provider quotes what it likes.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};
use rustc_hash::FxHashSet;

use super::Mask;
use crate::diagnostic::Span;
use crate::types::{Data, Field, Name, SENSITIVE, Type, Value};

/// A shorter word outside quotes is more likely to be part of the sentence, or an index.
const SHORTEST_BARE: usize = 4;
/// How many of the secrets at a diagnostic's own place are looked for in its prose.
const MOST_IN_PROSE: usize = 32;
const STRING: &str = r#""(?:[^"\\]|\\.)*(?:"|…)"#;
const LANGUAGE: [&str; 15] = [
    "any",
    "bool",
    "false",
    "list",
    "map",
    "null",
    "number",
    "object",
    "optional",
    "sensitive",
    "set",
    "string",
    "true",
    "tuple",
    "value",
];

pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !is_in_word(it)).filter(|word| !word.is_empty())
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

#[derive(Default)]
pub struct Words {
    secret: BTreeSet<Name>,
    /// Whole strings and keys.
    literals: FxHashSet<Name>,
    /// The names of variables and of the attributes that their types declare, which a secret object has too.
    declared: FxHashSet<Name>,
}

impl Words {
    pub(super) fn declare(&mut self, name: &Name, ty: &Type) {
        self.declared.insert(name.clone());
        match ty {
            Type::Object(object) => object.fields.iter().for_each(|field| self.declare(&field.name, &field.ty)),
            _ => ty.parts().for_each(|part| self.declare(name, part)),
        }
    }

    pub(super) fn add_written(&mut self, mask: &Mask) {
        self.secret.extend(mask.hidden_words().iter().cloned());
        self.literals.extend(mask.literals.iter().cloned());
    }

    /// Adds the strings and keys under each mark. Values share their parts, so `seen` holds those that are done.
    pub(super) fn add_marked(&mut self, value: &Value, is_marked: bool, seen: &mut FxHashSet<(*const (), bool)>) {
        if !is_marked && !value.deep_marks().is_secret() {
            return;
        }
        let is_marked = is_marked || value.marks.is_secret();
        match &value.data {
            Data::String(text) => self.add(text),
            Data::Elements(parts) if seen.insert((Arc::as_ptr(parts).cast(), is_marked)) => {
                parts.iter().for_each(|part| self.add_marked(part, is_marked, seen))
            }
            Data::Entries(entries) if seen.insert((Arc::as_ptr(entries).cast(), is_marked)) => {
                for (key, part) in entries.iter() {
                    if is_marked {
                        self.add(key);
                    }
                    self.add_marked(part, is_marked, seen);
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, text: &Name) {
        if self.literals.insert(text.clone()) {
            self.secret.extend(words_of(text).map(Name::new));
        }
    }

    /// `word` may end in `…`, where a message has cut it short.
    fn has(&self, word: &str, mask: &Mask) -> bool {
        [&self.secret, mask.hidden_words()].into_iter().any(|words| match word.strip_suffix('…') {
            Some(start) => {
                let mut later = words.range::<str, _>((Bound::Included(start), Bound::Unbounded));
                later.next().is_some_and(|whole| whole.starts_with(start))
            }
            None => words.contains(word),
        })
    }

    /// As a word of code, where it could also be a name that anyone can read.
    fn is_secret_code(&self, word: &str, mask: &Mask) -> bool {
        self.has(word, mask) && !LANGUAGE.contains(&word) && !self.declared.contains(word) && !mask.shows_word(word)
    }

    /// Whether new text for the file of `mask` has a word that is written nowhere in it but in secrets.
    pub fn occur_in(&self, text: &str, mask: &Mask) -> bool {
        words_of(text).any(|word| word.len() >= SHORTEST_BARE && self.is_secret_code(word, mask))
    }

    /// Whether a whole secret stands between quotes.
    pub(super) fn are_quoted_in(&self, text: &str) -> bool {
        text.split('"').skip(1).step_by(2).any(|quoted| !quoted.is_empty() && self.literals.contains(quoted))
    }

    /// A message about `span` of the file of `mask`, without the secrets that it quotes.
    pub(super) fn redact(&self, message: &str, mask: &Mask, span: Span) -> String {
        const WORD: &str = r"[\p{Alphabetic}\p{N}_-]+…?";
        static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            [format!("`[^`]*`|{STRING}"), format!("{STRING}|{WORD}"), WORD.to_owned()]
                .map(|pattern| Regex::new(&pattern).expect("it is valid"))
        });
        let [quotation, string_or_word, word] = &*PATTERNS;
        let here: Vec<&str> = mask.hidden_texts(span).take(MOST_IN_PROSE).collect();
        let is_whole = |text: &str| {
            let is_syntax = text.len() <= 2 && text.chars().all(|it| "{}[](),=:\"$%".contains(it));
            !is_syntax && (self.literals.contains(text) || here.contains(&text))
        };
        let code = |found: &Captures| {
            let text = &found[0];
            let is_secret = match text.strip_prefix('"') {
                Some(inside) => {
                    is_whole(inside.strip_suffix('"').unwrap_or(inside))
                        || word.find_iter(inside).any(|it| self.has(it.as_str(), mask))
                }
                None if text.len() < SHORTEST_BARE && text.bytes().all(|it| it.is_ascii_digit()) => false,
                None => self.is_secret_code(text, mask),
            };
            if is_secret { SENSITIVE } else { text }.to_owned()
        };
        let redacted = quotation.replace_all(message, |found: &Captures| match found[0].strip_prefix('`') {
            Some(inside) => {
                let inside = &inside[..inside.len() - 1];
                let is_name = words_of(inside).next() == Some(inside);
                if if is_name { self.is_secret_code(inside, mask) } else { is_whole(inside) } {
                    return SENSITIVE.to_owned();
                }
                format!("`{}`", string_or_word.replace_all(inside, code))
            }
            None => code(found),
        });
        // A word with a digit in it is no part of the sentence.
        let redacted = word.replace_all(&redacted, |found: &Captures| {
            let is_odd = found[0].len() >= SHORTEST_BARE && found[0].contains(|it: char| it.is_ascii_digit());
            if is_odd { code(found) } else { found[0].to_owned() }
        });
        let in_prose = here.iter().filter(|text| text.len() >= SHORTEST_BARE && !LANGUAGE.contains(text));
        in_prose
            .filter(|text| !self.declared.contains(**text))
            .fold(redacted.into_owned(), |it, text| without(&it, text))
    }

    pub(super) fn without_secret_keys(&self, ty: &Type) -> Type {
        let is_secret = |field: &Field| self.literals.contains(&field.name) && !self.declared.contains(&field.name);
        let mut parts = ty.parts().map(|part| self.without_secret_keys(part));
        match ty {
            Type::Object(object) if object.fields.iter().any(is_secret) => {
                let first = parts.next().unwrap_or(Type::Any);
                Type::map(if parts.all(|part| part == first) { first } else { Type::Any })
            }
            Type::Object(object) => {
                Type::object(object.fields.iter().zip(parts).map(|(it, ty)| Field::new(it.name.clone(), ty)).collect())
            }
            Type::Tuple(_) => Type::tuple(parts.collect()),
            _ => parts.next().map_or_else(|| ty.clone(), |element| ty.with_element(element)),
        }
    }
}

/// A message with none of the strings that it quotes.
pub(super) fn without_strings(message: &str) -> String {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(STRING).expect("it is valid"));
    PATTERN.replace_all(message, SENSITIVE).into_owned()
}

/// Replaces `secret` wherever it is not part of a longer word.
fn without(text: &str, secret: &str) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices(secret) {
        let end = at + secret.len();
        if !text[..at].ends_with(is_in_word) && !text[end..].starts_with(is_in_word) {
            result.extend([&text[copied..at], SENSITIVE]);
            copied = end;
        }
    }
    result + &text[copied..]
}
