//! Functions on strings.

use super::CallError;
use super::call::{Call, Outcome, string, string_list};
use super::definition::{Function, define, define_text};
use crate::limits;
use crate::syntax::{character_count, characters};
use crate::types::{Type, Value};

pub(super) fn functions() -> Vec<Function> {
    let test = |name, part, summary| define(name, Type::Bool, summary).takes_strings(["text", part]);
    let trim = |name, part, summary| define(name, Type::String, summary).takes_strings(["text", part]);
    vec![
        define_text("chomp", "text", "Removes the line breaks at the end of a string.")
            .folds(|call| string(call.text(0).trim_end_matches(['\r', '\n']))),
        define_text("lower", "text", "Turns all letters into lower case.")
            .folds(|call| string(call.text(0).chars().map(lower_case).collect::<String>())),
        define_text("upper", "text", "Turns all letters into upper case.")
            .folds(|call| string(call.text(0).chars().map(upper_case).collect::<String>())),
        define_text("title", "text", "Turns the first letter of each word into upper case.").folds(title),
        define_text("strrev", "text", "Reverses the characters of a string.")
            .folds(|call| string(characters(call.text(0)).collect::<Vec<_>>().into_iter().rev().collect::<String>())),
        define_text("trimspace", "text", "Removes white space from both ends of a string.")
            .folds(|call| string(call.text(0).trim())),
        trim("trim", "characters", "Removes any of the given characters from both ends of a string.").folds(|call| {
            let trimmed: rustc_hash::FxHashSet<char> = call.text(1).chars().collect();
            string(call.text(0).trim_matches(|character| trimmed.contains(&character)))
        }),
        trim("trimprefix", "prefix", "Removes a prefix once, if the string has it.")
            .folds(|call| string(call.text(0).strip_prefix(call.text(1)).unwrap_or(call.text(0)))),
        trim("trimsuffix", "suffix", "Removes a suffix once, if the string has it.")
            .folds(|call| string(call.text(0).strip_suffix(call.text(1)).unwrap_or(call.text(0)))),
        test("startswith", "prefix", "Whether a string starts with a prefix.").infers(|call| {
            let is_decided = call[1].is_known() && (call[0].is_known() || call.text(1).is_empty());
            call.folded(is_decided.then(|| Value::bool(call.text(0).starts_with(call.text(1)))))
        }),
        test("endswith", "suffix", "Whether a string ends with a suffix.")
            .folds(|call| Ok(Value::bool(call.text(0).ends_with(call.text(1))))),
        test("strcontains", "part", "Whether one string occurs in another.")
            .folds(|call| Ok(Value::bool(call.text(0).contains(call.text(1))))),
        define("indent", Type::String, "Adds spaces to the start of every line but the first.")
            .takes("spaces", Type::Number)
            .takes("text", Type::String)
            .folds(indent),
        define_text("join", "separator", "Joins the strings of a list, with a separator between them.")
            .showing(1)
            .takes_many("lists", Type::list(Type::String))
            .infers(join),
        define("split", Type::list(Type::String), "Splits a string at each separator.")
            .takes_strings(["separator", "text"])
            .folds(|call| match (call.text(0), call.text(1)) {
                ("", text) => Ok(string_list(text.split_inclusive(|_| true))),
                (separator, text) => Ok(string_list(text.split(separator))),
            }),
        define_text("substr", "text", "The characters from an offset, up to a length; -1 takes the rest.")
            .takes("offset", Type::Number)
            .takes("length", Type::Number)
            .folds(substring),
    ]
}

/// Go maps each character to one other, also where Unicode has a mapping to several.
fn lower_case(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

fn upper_case(character: char) -> char {
    let shifted = |by: u32| char::from_u32(u32::from(character) + by);
    let upper = match character {
        'ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ' => shifted(8),
        'ᾳ' | 'ῃ' | 'ῳ' => shifted(9),
        _ => Some(character.to_uppercase()).filter(|all| all.len() == 1).and_then(|mut all| all.next()),
    };
    upper.unwrap_or(character)
}

fn title_case(character: char) -> char {
    match character {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        // Georgian has capitals, but starts no word with one.
        'ა'..='ჿ' => character,
        _ => upper_case(character),
    }
}

fn title(call: &Call<'_>) -> Outcome {
    let ends_word =
        |it: char| if it.is_ascii() { !it.is_ascii_alphanumeric() && it != '_' } else { it.is_whitespace() };
    let text = call.text(0);
    let pairs = std::iter::once(' ').chain(text.chars()).zip(text.chars());
    string(pairs.map(|(before, own)| if ends_word(before) { title_case(own) } else { own }).collect::<String>())
}

fn indent(call: &Call<'_>) -> Outcome {
    let (spaces, text) = (call.count(0)?, call.text(1));
    let is_small = spaces.saturating_mul(text.lines().count() + 1) <= limits::STRING_BYTES;
    call.folded(is_small.then(|| Value::string(text.replace('\n', &format!("\n{}", " ".repeat(spaces))))))
}

fn join(call: &Call<'_>) -> Outcome {
    if call.arguments.len() < 2 && call.is_computed() {
        return Err(CallError::TooFew { least: 2 });
    }
    if !call.is_wholly_known() {
        return call.unknown();
    }
    let (separator, mut joined, mut is_first) = (call.text(0), String::new(), true);
    for position in 1..call.arguments.len() {
        for text in call.texts(position)? {
            joined.extend([if std::mem::take(&mut is_first) { "" } else { separator }, text]);
            if joined.len() > limits::STRING_BYTES {
                return call.unknown();
            }
        }
    }
    string(joined)
}

fn substring(call: &Call<'_>) -> Outcome {
    let (offset, length) = (call.integer(1)?, call.integer(2)?);
    let text = call.text(0);
    let start = if offset < 0 { offset + character_count(text) as i64 } else { offset };
    // At odds with its documentation, Terraform takes the rest here.
    let length = if offset < 0 && length == 0 { -1 } else { length };
    let taken =
        characters(text).skip(usize::try_from(start).unwrap_or(0)).take(usize::try_from(length).unwrap_or(usize::MAX));
    string(taken.collect::<String>())
}
