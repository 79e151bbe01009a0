//! The order in which Terraform lists the elements of a set.

use std::fmt::Write;

use super::{Data, Type, Value};

/// Primitives sort by value with null last; anything else by a text that spells out its contents.
pub(super) fn sort(elements: &mut [Value]) {
    if elements.iter().all(|element| element.ty.is_primitive()) {
        elements.sort_by(|a, b| {
            (a.is_null(), a.as_str(), a.as_number(), a.as_bool()).cmp(&(
                b.is_null(),
                b.as_str(),
                b.as_number(),
                b.as_bool(),
            ))
        });
    } else {
        elements.sort_by_cached_key(|element| {
            let mut key = String::new();
            spell(element, &mut key).ok();
            key
        });
    }
}

fn spell(value: &Value, key: &mut String) -> std::fmt::Result {
    let (open, close) = match value.ty {
        Type::Map(_) => ('{', '}'),
        Type::List(_) | Type::Set(_) => ('[', ']'),
        _ => ('<', '>'),
    };
    match &value.data {
        Data::Unknown(_) => key.write_char('?'),
        Data::Null => key.write_char('~'),
        Data::Bool(value) => key.write_char(if *value { 'T' } else { 'F' }),
        Data::Number(number) => {
            write!(key, "{}{}", if number.is_negative() { "-" } else { "" }, number.general(Some(10)))
        }
        Data::String(text) => write!(key, "{:?}", text.as_str()),
        Data::Elements(elements) => {
            key.push(open);
            for element in elements.iter() {
                spell(element, key)?;
                key.push(';');
            }
            key.write_char(close)
        }
        Data::Entries(entries) => {
            key.push(open);
            for (name, entry) in entries.iter() {
                if matches!(value.ty, Type::Map(_)) {
                    write!(key, "{:?}:", name.as_str())?;
                }
                spell(entry, key)?;
                key.push(';');
            }
            key.write_char(close)
        }
    }
}
