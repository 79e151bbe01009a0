//! `jsonencode` and `jsondecode`.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::call::{Call, Outcome, string};
use super::definition::{Function, define};
use super::signature::{CallError, TextPosition};
use crate::limits;
use crate::types::{Data, Name, Number, Type, Value};

/// Text that nests deeper is not folded, since it is read once more for each level.
const DEEPEST: usize = 64;

pub(super) fn functions() -> Vec<Function> {
    vec![
        define("jsondecode", Type::Any, "Reads JSON into a value.")
            .takes("text", Type::String)
            .decoding()
            .folds(decode),
        define("jsonencode", Type::String, "Writes a value as JSON.")
            .takes("value", Type::Any)
            .or_null()
            .sees_any()
            .infers(|call| to_json(&call[0]).map_or_else(|| call.bounded(), string)),
    ]
}

/// As `jsonencode` writes it. Nothing if a part is unknown, or the text would be too long.
pub(super) fn to_json(value: &Value) -> Option<String> {
    let mut json = String::new();
    write_json(value, &mut json).map(|()| json)
}

fn write_json(value: &Value, json: &mut String) -> Option<()> {
    match &value.data {
        Data::Unknown(_) => return None,
        Data::Null => json.push_str("null"),
        Data::Bool(value) => json.push_str(&value.to_string()),
        Data::Number(number) => json.push_str(&number.to_string()),
        Data::String(text) => write_json_string(text, json)?,
        Data::Elements(elements) => {
            json.push('[');
            for (position, element) in elements.iter().enumerate() {
                json.push_str(if position > 0 { "," } else { "" });
                write_json(element, json)?;
            }
            json.push(']');
        }
        Data::Entries(entries) => {
            json.push('{');
            for (position, (key, entry)) in entries.iter().enumerate() {
                json.push_str(if position > 0 { "," } else { "" });
                write_json_string(key, json)?;
                json.push(':');
                write_json(entry, json)?;
            }
            json.push('}');
        }
    }
    (json.len() <= limits::STRING_BYTES).then_some(())
}

/// Terraform also escapes what is unsafe in HTML.
fn write_json_string(text: &str, json: &mut String) -> Option<()> {
    for character in serde_json::to_string(text).ok()?.chars() {
        match character {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => json.push_str(&format!("\\u{:04x}", u32::from(character))),
            _ => json.push(character),
        }
    }
    Some(())
}

fn decode(call: &Call<'_>) -> Outcome {
    let text = call.text(0);
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let raw = match values.next() {
        Some(Ok(raw)) => raw,
        Some(Err(error)) => return Err(syntax_error(text, &error)),
        None => return Err(invalid(text, 0, "there is no value")),
    };
    // Terraform overlooks all from a closing bracket on.
    let rest = text[values.byte_offset()..].trim_start_matches([' ', '\t', '\r', '\n']);
    if !rest.is_empty() && !rest.starts_with([']', '}']) {
        return Err(invalid(text, text.len() - rest.len(), "more follows the value"));
    }
    from_json(text, raw, 0)
}

fn invalid(text: &str, offset: usize, problem: &str) -> CallError {
    CallError::undecodable("JSON", TextPosition::of(text, offset), problem)
}

fn syntax_error(text: &str, error: &serde_json::Error) -> CallError {
    let line_start: usize = text.split_inclusive('\n').take(error.line() - 1).map(str::len).sum();
    let message = error.to_string();
    let problem = message.split(" at line ").next().unwrap_or_default();
    match problem {
        _ if text.starts_with('\u{feff}') => invalid(text, 0, "it starts with a byte order mark"),
        _ if error.is_eof() => invalid(text, text.trim_end().len(), "it breaks off"),
        _ => invalid(text, (line_start + error.column()).saturating_sub(1), problem),
    }
}

/// Works on raw text, which keeps every digit of a number. `raw` is a part of `whole`.
fn from_json(whole: &str, raw: &RawValue, depth: usize) -> Outcome {
    let text = raw.get();
    Ok(match text.bytes().next().filter(|_| depth <= DEEPEST) {
        Some(b'{') => {
            let Ok(members) = raw.deserialize_map(Members) else { return Ok(Value::ANY) };
            let mut entries: FxHashMap<Name, Value> = FxHashMap::default();
            for (key, raw) in members {
                let value = from_json(whole, raw, depth + 1)?;
                if entries.get(&key).is_some_and(|earlier| earlier.ty != value.ty) {
                    let offset = raw.get().as_ptr().addr() - whole.as_ptr().addr();
                    return Err(invalid(whole, offset, "this key was given before, with a value of another type"));
                }
                entries.insert(key, value);
            }
            Value::object(entries.into_iter().collect())
        }
        Some(b'[') => {
            let Ok(elements) = serde_json::from_str::<Vec<&RawValue>>(text) else { return Ok(Value::ANY) };
            Value::tuple(elements.into_iter().map(|raw| from_json(whole, raw, depth + 1)).collect::<Outcome<_>>()?)
        }
        Some(b'"') => serde_json::from_str::<Name>(text).map_or(Value::unknown(Type::String), Value::string),
        Some(b'n') => Value::null(Type::Any),
        Some(b't' | b'f') => Value::bool(text == "true"),
        Some(_) => Number::parse(text).map_or(Value::unknown(Type::Number), Value::number),
        None => Value::ANY,
    })
}

/// Reads an object's members in their order, repeated keys included.
struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(Name, &'a RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| members.next_entry().transpose()).collect()
    }
}
