//! Writing a constant value as HCL or as JSON.

use crate::functions;
use crate::rewrite::object_key;
use crate::syntax;
use crate::types::{Data, Phase, Type, Value};

/// The result of a built-in function of one argument, if it is wholly known.
pub fn fold(function: &str, argument: Value) -> Option<Value> {
    functions::lookup(function)?.call(&[argument], Phase::Plan).ok().filter(Value::is_wholly_known)
}

/// The list or map that a text spells in JSON.
pub fn decode_collection(text: &str) -> Option<Value> {
    fold("jsondecode", Value::string(Some(text).filter(|text| text.trim_start().starts_with(['[', '{']))?))
}

/// With no indentation, as a rewrite takes it. A set is wrapped in `toset`.
pub fn hcl(value: &Value) -> String {
    if let Some(entries) = value.entries() {
        let lines: String =
            entries.iter().map(|(key, part)| format!("{} = {}\n", object_key(key), hcl(part))).collect();
        return if lines.is_empty() { "{}".into() } else { format!("{{\n{lines}}}") };
    }
    let Some(elements) = value.elements() else { return primitive(value, syntax::quote) };
    let parts: Vec<String> = elements.iter().map(hcl).collect();
    let list = match parts.iter().any(|part| part.contains('\n')) {
        true => format!("[\n{},\n]", parts.join(",\n")),
        false => format!("[{}]", parts.join(", ")),
    };
    if matches!(value.ty, Type::Set(_)) { format!("toset({list})") } else { list }
}

/// On one line.
pub fn json(value: &Value) -> String {
    let quote = |text: &str| serde_json::Value::from(text).to_string();
    if let Some(entries) = value.entries() {
        let parts: Vec<String> = entries.iter().map(|(key, part)| format!("{}: {}", quote(key), json(part))).collect();
        return format!("{{{}}}", parts.join(", "));
    }
    match value.elements() {
        Some(elements) => format!("[{}]", elements.iter().map(json).collect::<Vec<_>>().join(", ")),
        None => primitive(value, quote),
    }
}

fn primitive(value: &Value, quote: impl Fn(&str) -> String) -> String {
    match &value.data {
        Data::Bool(value) => value.to_string(),
        Data::Number(number) => number.to_string(),
        Data::String(text) => quote(text),
        _ => "null".into(),
    }
}
