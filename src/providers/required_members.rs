//! Learning which members are required in an attribute that may be written as blocks.
//!
//! A schema gives such an attribute as a plain list of objects. Only the provider's validator knows more, so it is shown
//! one element with every member left out.

use std::sync::LazyLock;

use regex::Regex;

use super::plugin::{self, Fault, Question};
use super::stored::Definitions;
use crate::rules::answers::Answer;
use crate::schema::{BlockSchema, Nesting};
use crate::types::{Name, Value};

/// The SDK's words. Only it has attributes that are meant to be written as blocks.
static MISSING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"The argument "([\w.]+)" is required"#).expect("the pattern is valid"));

/// Stops at the first fault, and keeps what it has learnt until then.
pub fn learn(
    definitions: &mut Definitions,
    mut ask: impl FnMut(Question) -> Result<Vec<Answer>, Fault>,
) -> Result<(), Fault> {
    for (kind, name, definition) in definitions.managed_and_data().filter(|(.., it)| it.has_objects()) {
        let body = definition.decode().0.body;
        let Some(value) = probe(&body).and_then(|probe| plugin::encode(&probe, &body)) else { continue };
        let answers = ask(Question::Validate { resource: Some((kind, name.clone())), value: value.into() })?;
        let paths = answers.iter().filter_map(missing_path);
        definition.required_members = paths.filter(|path| is_member(&body, path)).collect();
        definition.required_members.sort();
    }
    Ok(())
}

/// A body with one empty element in each such attribute. Nothing if it has none.
fn probe(body: &BlockSchema) -> Option<Value> {
    let mut entries = Vec::new();
    for attribute in body.attributes().iter().filter(|attribute| !attribute.is_read_only()) {
        let Some(blocks) = attribute.as_blocks() else { continue };
        let element = probe(&blocks.body).unwrap_or_else(|| Value::object(Vec::new()));
        entries.push((attribute.name.clone(), Value::tuple(vec![element])));
    }
    for block in body.blocks().iter().filter(|it| matches!(it.nesting, Nesting::List | Nesting::Set)) {
        entries.extend(probe(&block.body).map(|element| (block.name.clone(), Value::tuple(vec![element]))));
    }
    (!entries.is_empty()).then(|| Value::object(entries))
}

/// `ingress.0.from_port` is `ingress.from_port`.
fn missing_path(answer: &Answer) -> Option<Name> {
    let found = MISSING.captures(&answer.detail).filter(|_| answer.is_error)?;
    let names: Vec<&str> = found[1].split('.').filter(|step| step.parse::<usize>().is_err()).collect();
    Some(names.join(".").into())
}

/// The other missing arguments are those that the schema tells of itself.
fn is_member(body: &BlockSchema, path: &str) -> bool {
    let Some((first, rest)) = path.split_once('.') else { return false };
    body.attribute(first).is_some() || body.block(first).is_some_and(|block| is_member(&block.body, rest))
}
