//! Writing keys, types and stand-in values as HCL.

use crate::syntax;
use crate::types::{self, Type};

/// A constant key of an object, in quotes where it must be.
pub fn object_key(key: &str) -> String {
    if syntax::is_identifier(key) && key != "for" { key.to_owned() } else { syntax::quote(key) }
}

/// An empty value of a type, for the user to fill in.
pub fn placeholder(ty: &Type) -> String {
    match ty {
        Type::Any => "null".into(),
        Type::String => "\"\"".into(),
        Type::Number => "0".into(),
        Type::Bool => "false".into(),
        Type::List(_) | Type::Set(_) | Type::Sequence(_) => "[]".into(),
        Type::Map(_) | Type::Mapping(_) => "{}".into(),
        Type::Tuple(tuple) => format!("[{}]", tuple.elements.iter().map(placeholder).collect::<Vec<_>>().join(", ")),
        Type::Object(object) => {
            let required = object.fields.iter().filter(|field| !field.optional);
            braces(
                required.map(|field| format!("{} = {}\n", object_key(&field.name), placeholder(&field.ty))).collect(),
            )
        }
    }
}

/// The type constraint that someone would write for values of a type: a tuple of strings is a `list(string)`.
pub fn constraint(ty: &Type) -> String {
    match ty {
        Type::Any | Type::String | Type::Number | Type::Bool => ty.to_string(),
        Type::List(element) | Type::Sequence(element) => format!("list({})", constraint(element)),
        Type::Set(element) => format!("set({})", constraint(element)),
        Type::Map(element) | Type::Mapping(element) => format!("map({})", constraint(element)),
        Type::Tuple(tuple) => match types::unify(&tuple.elements) {
            _ if tuple.elements.is_empty() => "list(any)".into(),
            Some(element) if !element.is_primitive() || tuple.elements.iter().all(|ty| *ty == element) => {
                format!("list({})", constraint(&element))
            }
            _ => format!("tuple([{}])", tuple.elements.iter().map(constraint).collect::<Vec<_>>().join(", ")),
        },
        Type::Object(object) if object.fields.is_empty() => "map(any)".into(),
        // An object type can name its attributes only with bare words.
        Type::Object(object) if object.fields.iter().any(|field| object_key(&field.name) != field.name) => "any".into(),
        Type::Object(object) => {
            let fields = object.fields.iter().map(|field| match field.optional {
                true => format!("{} = optional({})\n", field.name, constraint(&field.ty)),
                false => format!("{} = {}\n", field.name, constraint(&field.ty)),
            });
            format!("object({})", braces(fields.collect()))
        }
    }
}

/// Whole lines in braces.
pub(super) fn braces(lines: String) -> String {
    if lines.is_empty() { "{}".into() } else { format!("{{\n{lines}}}") }
}
