//! Whether stored JSON can still be decoded as a schema's type.

use serde_json::Value as Json;

use super::{Attributes, State};
use crate::diagnostic::Location;
use crate::schema::BlockSchema;
use crate::types::{Number, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Terraform,
    /// Names are in camel case, a list of at most one block is an object, and secrets are wrapped.
    Pulumi,
}

/// The key that marks a Pulumi secret or asset, and the string that stands for a value not known yet.
const PULUMI_SIGNATURE: &str = "4dabf18193072939515e22adb298388d";
const PULUMI_UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

/// A stored attribute that does not fit. It holds names from the schema only, never the keys of a stored map.
pub struct Misfit {
    pub location: Location,
    pub path: String,
    pub found: &'static str,
    pub wanted: String,
}

impl Misfit {
    pub fn summary(&self, resource: &str) -> String {
        let Self { path, found, wanted, .. } = self;
        format!("`{path}` of `{resource}` is stored as {found}, but is now {wanted}")
    }
}

/// One for each top-level attribute at fault. Those that the schema no longer has are dropped by the provider.
pub fn misfits(state: &State, attributes: &Attributes<'_>, schema: &BlockSchema, dialect: Dialect) -> Vec<Misfit> {
    let Type::Object(object) = schema.implied_type() else { return Vec::new() };
    let misfit = |(key, raw): (&String, &&serde_json::value::RawValue)| {
        let field = object.field(&dialect.schema_name(key))?;
        let (path, stored, wanted) = dialect.difference(&serde_json::from_str(raw.get()).ok()?, &field.ty)?;
        let path = format!("{}{path}", field.name);
        Some(Misfit { location: state.location(raw), path, found: stored, wanted: wanted.describe() })
    };
    attributes.iter().filter_map(misfit).collect()
}

impl Dialect {
    fn schema_name(self, key: &str) -> String {
        if self == Self::Pulumi { snake_case(key) } else { key.into() }
    }

    /// The path to the first part that does not fit, what is stored there, and what is wanted.
    fn difference<'a>(self, stored: &Json, wanted: &'a Type) -> Option<(String, &'static str, &'a Type)> {
        let within = |step: &str, part: &Json, wanted: &'a Type| {
            self.difference(part, wanted).map(|(path, found, wanted)| (format!("{step}{path}"), found, wanted))
        };
        let is_pulumi = self == Self::Pulumi;
        let found = match (stored, wanted) {
            (Json::Null, _) | (_, Type::Any) => return None,
            (Json::Object(entries), _) if is_pulumi && entries.contains_key(PULUMI_SIGNATURE) => return None,
            (Json::String(text), _) if is_pulumi && text == PULUMI_UNKNOWN => return None,
            // Primitives are converted as they are read.
            (Json::String(_) | Json::Number(_) | Json::Bool(_), Type::String) => return None,
            (Json::Number(_), Type::Number) | (Json::Bool(_), Type::Bool) => return None,
            (Json::String(text), Type::Number) if Number::parse(text).is_some() => return None,
            (Json::String(text), Type::Bool) if matches!(text.as_str(), "true" | "false" | "1" | "0") => return None,
            (Json::Array(parts), Type::List(element) | Type::Set(element)) => {
                return parts.iter().find_map(|part| within("[*]", part, element));
            }
            (Json::Array(parts), Type::Tuple(tuple)) if parts.len() == tuple.elements.len() => {
                return parts.iter().zip(&tuple.elements).find_map(|(part, element)| within("[*]", part, element));
            }
            (Json::Object(entries), Type::Map(element)) => {
                return entries.values().find_map(|part| within("[*]", part, element));
            }
            (Json::Object(entries), Type::Object(object)) => {
                return entries.iter().find_map(|(key, part)| {
                    let field = object.field(&self.schema_name(key))?;
                    within(&format!(".{}", field.name), part, &field.ty)
                });
            }
            (Json::Object(_), Type::List(element) | Type::Set(element)) if is_pulumi && element.is_map_like() => {
                return self.difference(stored, element);
            }
            (Json::Bool(_), _) => "a bool",
            (Json::Number(_), _) => "a number",
            (Json::String(_), _) => "a string",
            (Json::Array(_), _) => "a list",
            (Json::Object(_), _) => "an object",
        };
        Some((String::new(), found, wanted))
    }
}

/// `publicClient` and `PublicClient` are `public_client`.
pub fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for character in name.chars() {
        if character.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(character.to_ascii_lowercase());
    }
    snake
}
