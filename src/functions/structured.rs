//! JSON, YAML and CSV.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle};
use serde_json::value::RawValue;

use super::call::{Call, Outcome, refuse};
use super::definition::{Function, define};
use crate::diagnostic::wording::counted;
use crate::limits;
use crate::types::{Data, Field, Name, Number, Type, Value};

/// Text that nests deeper is not folded. JSON is read once more for each level.
const DEEPEST: usize = 64;

pub(super) fn functions() -> Vec<Function> {
    let decoder = |name, summary| define(name, Type::Any, summary).takes("text", Type::String);
    let encoder = |name, summary| define(name, Type::String, summary).takes("value", Type::Any).or_null().sees_any();
    vec![
        decoder("csvdecode", "Reads CSV with a header line into a list of objects.").infers(decode_csv),
        decoder("jsondecode", "Reads JSON into a value.").folds(decode_json),
        decoder("yamldecode", "Reads YAML into a value.").folds(|call| call.folded(from_yaml(call.text(0)))),
        encoder("jsonencode", "Writes a value as JSON.")
            .folds(|call| call.folded(to_json(&call[0]).map(Value::string))),
        encoder("yamlencode", "Writes a value as YAML."),
    ]
}

fn number(text: &str) -> Value {
    Number::parse(text).map_or(Value::unknown(Type::Number), Value::number)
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

fn decode_json(call: &Call<'_>) -> Outcome {
    // Terraform reads one value, and overlooks some of what may follow it.
    match serde_json::Deserializer::from_str(call.text(0)).into_iter::<&RawValue>().next() {
        Some(Ok(raw)) => call.folded(from_json(raw, 0).filter(|_| raw.get().len() == call.text(0).trim().len())),
        Some(Err(error)) => Err(refuse(
            0,
            format!(
                "wants JSON, but this text breaks off or goes wrong at line {}, column {}",
                error.line(),
                error.column()
            ),
        )),
        None => Err(refuse(0, "wants JSON, but this text is empty")),
    }
}

/// Works on raw text, which keeps every digit of a number.
fn from_json(raw: &RawValue, depth: usize) -> Option<Value> {
    let text = raw.get();
    Some(match text.bytes().next().filter(|_| depth <= DEEPEST)? {
        b'{' => {
            let entries: BTreeMap<Name, &RawValue> = serde_json::from_str(text).ok()?;
            Value::object(
                entries.into_iter().map(|(key, raw)| Some((key, from_json(raw, depth + 1)?))).collect::<Option<_>>()?,
            )
        }
        b'[' => {
            let elements: Vec<&RawValue> = serde_json::from_str(text).ok()?;
            Value::tuple(elements.into_iter().map(|raw| from_json(raw, depth + 1)).collect::<Option<_>>()?)
        }
        b'"' => Value::string(serde_json::from_str::<Name>(text).ok()?),
        b'n' => Value::null(Type::Any),
        b't' | b'f' => Value::bool(text == "true"),
        _ => number(text),
    })
}

/// Nothing for what YAML readers disagree on: faulty text, tags, merges, odd keys and several documents.
fn from_yaml(text: &str) -> Option<Value> {
    let mut open: Vec<(usize, Vec<Value>)> = vec![(0, Vec::new())];
    let mut anchors: FxHashMap<usize, Value> = FxHashMap::default();
    for event in Parser::new_from_str(text) {
        let (anchor, value) = match event.ok()?.0 {
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) => (anchor, plain_scalar(&text)),
            // Readers differ on whether a block that ends the text ends with a line break.
            Event::Scalar(_, ScalarStyle::Literal | ScalarStyle::Folded, anchor, None) => {
                (anchor, Value::unknown(Type::String))
            }
            Event::Scalar(text, _, anchor, None) => (anchor, Value::string(text.as_ref())),
            Event::Alias(anchor) => (0, anchors.get(&anchor)?.clone()),
            Event::SequenceStart(anchor, None) | Event::MappingStart(anchor, None) if open.len() <= DEEPEST => {
                open.push((anchor, Vec::new()));
                continue;
            }
            Event::SequenceEnd => open.pop().map(|(anchor, elements)| (anchor, Value::tuple(elements)))?,
            Event::MappingEnd => {
                let (anchor, items) = open.pop()?;
                let entries =
                    items.as_chunks().0.iter().map(|[key, value]| Some((key.as_str()?.clone(), value.clone())));
                (anchor, Value::object(entries.collect::<Option<_>>()?))
            }
            Event::Scalar(..) | Event::SequenceStart(..) | Event::MappingStart(..) => return None,
            _ => continue,
        };
        anchors.insert(anchor, value.clone());
        open.last_mut()?.1.push(value);
    }
    let [document] = <[Value; 1]>::try_from(open.pop()?.1).ok()?;
    Some(document)
}

fn plain_scalar(text: &str) -> Value {
    let is_decimal = serde_json::from_str::<serde_json::Number>(text).is_ok() && !text.contains(['e', 'E']);
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::null(Type::Any),
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "y" | "Y" => Value::bool(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "n" | "N" => Value::bool(false),
        _ if is_decimal => number(text),
        // It may be a number in another notation, a date, or the merge key.
        _ if text.starts_with(|first: char| first.is_ascii_digit() || "+-.<".contains(first)) => Value::ANY,
        _ => Value::string(text),
    }
}

fn decode_csv(call: &Call<'_>) -> Outcome {
    // The reader here forgives stray quotes and bare carriage returns, which Terraform reads in its own way.
    let text =
        call[0].as_str().map(|text| text.replace("\r\n", "\n")).filter(|text| !text.contains(['\r', '\u{feff}']));
    let Some(text) = text else { return call.planned(|| Type::list(Type::mapping(Type::String))) };
    let mut lines = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes()).into_records();
    let Some(Ok(header)) = lines.next() else {
        return Err(refuse(0, "wants CSV with a header line, but this text is empty"));
    };
    let names: Vec<Name> = header.iter().map(Name::from).collect();
    let row_type = Type::object(names.iter().map(|name| Field::new(name.clone(), Type::String)).collect());
    if row_type != Type::Any && row_type.parts().count() < names.len() {
        return Err(refuse(0, "wants columns with different names, but this header repeats one"));
    }
    let ragged = || refuse(0, format!("wants {} on every line, as in the header", counted(names.len(), "field")));
    let (mut rows, mut size) = (Vec::new(), 0);
    for line in lines {
        let line = line.map_err(|_| ragged())?;
        let row = Value::object(names.iter().cloned().zip(line.iter().map(Value::string)).collect());
        size += row.size();
        if size > limits::VALUE_NODES {
            return Ok(Value::unknown(Type::list(row_type)));
        }
        rows.push(row);
    }
    Ok(Value::list(row_type, rows))
}
