//! The shape of `terraform show -json`, with the diagnostics of `check`.

use std::io::{self, Write};

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use serde_json::value::RawValue;

use super::outcome;
use crate::analysis::Target;
use crate::cli::report::{Report, json, write_json};
use crate::plan::{self, Action, Address, Key};
use crate::types::{Data, Value};
use crate::workspace::Previews;

#[derive(Default, Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    report: Option<json::Document<'a>>,
    resource_changes: Vec<ResourceChange<'a>>,
    output_changes: indexmap::IndexMap<String, Change<'a>>,
    unexpanded: Vec<Block<'a>>,
    may_change: Vec<Block<'a>>,
    likely_moves: Vec<Move<'a>>,
    removed_environments: &'a [String],
}

#[derive(Serialize)]
struct ResourceChange<'a> {
    address: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    environment: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    module_address: Option<String>,
    mode: &'static str,
    #[serde(rename = "type")]
    ty: &'a str,
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<serde_json::Value>,
    change: Change<'a>,
}

#[derive(Serialize)]
struct Change<'a> {
    actions: [&'static str; 1],
    /// The update may turn out to be none.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    uncertain: bool,
    before: Option<Shown<'a>>,
    after: Option<Shown<'a>>,
    after_unknown: Flags<'a>,
    /// Those of the unknowns that a real plan may know.
    after_unknown_offline: Flags<'a>,
    before_sensitive: Flags<'a>,
    after_sensitive: Flags<'a>,
}

#[derive(Serialize)]
struct Block<'a> {
    address: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    environment: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
}

#[derive(Serialize)]
struct Move<'a> {
    from: String,
    to: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    environment: Option<&'a str>,
}

/// What is unknown is left out of an object, and is null in an array. What is secret is null.
struct Shown<'a>(&'a Value);

impl Serialize for Shown<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0.data {
            _ if self.0.marks.is_secret() => serializer.serialize_none(),
            Data::Unknown(_) | Data::Null => serializer.serialize_none(),
            Data::Bool(value) => serializer.serialize_bool(*value),
            // Infinity is no JSON number.
            Data::Number(number) => RawValue::from_string(number.to_string()).ok().serialize(serializer),
            Data::String(text) => serializer.serialize_str(text),
            Data::Elements(elements) => serializer.collect_seq(elements.iter().map(Shown)),
            Data::Entries(entries) => {
                serializer.collect_map(entries.iter().filter(|(_, it)| it.is_known()).map(|(key, it)| (key, Shown(it))))
            }
        }
    }
}

/// The shape of a value, with `true` for each part that passes a test. A secret has no shape.
struct Flags<'a>(Option<&'a Value>, fn(&Value) -> bool);

impl Serialize for Flags<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let has_shape =
            |value: &Value| !value.marks.is_secret() && matches!(value.data, Data::Elements(_) | Data::Entries(_));
        let Some(value) = self.0.filter(|value| !self.1(value) && has_shape(value)) else {
            return serializer.serialize_bool(self.0.is_some_and(self.1));
        };
        let Some(entries) = value.entries() else {
            return serializer.collect_seq(value.elements().into_iter().flatten().map(|it| Flags(Some(it), self.1)));
        };
        let mut map = serializer.serialize_map(None)?;
        for (key, part) in entries.iter().filter(|(_, part)| self.1(part) || has_shape(part)) {
            map.serialize_entry(key, &Flags(Some(part), self.1))?;
        }
        map.end()
    }
}

pub fn write(out: &mut dyn Write, report: &Report, previews: &Previews) -> io::Result<()> {
    let mut document = Document {
        report: Some(json::document(report)),
        removed_environments: &previews.removed_environments,
        ..Document::default()
    };
    for preview in &previews.each {
        let (environment, changes) = (preview.environment.as_deref(), &preview.changes);
        document.resource_changes.extend(outcome(preview).known().map(|it| resource_change(it, environment)));
        let key =
            |name: &str| environment.map_or_else(|| name.to_owned(), |environment| format!("{environment}/{name}"));
        document.output_changes.extend(changes.outputs.iter().map(|(name, it)| (key(name), change(it))));
        let block = |address: &Address, reason| Block { address: address.to_string(), environment, reason };
        let unexpanded = outcome(preview).unexpanded();
        document.unexpanded.extend(unexpanded.map(|it| block(&it.address, Some(it.reason.sentence()))));
        document.may_change.extend(outcome(preview).unsure_blocks().map(|address| block(address, None)));
        let moves = changes.likely_moves.iter();
        document.likely_moves.extend(moves.map(|(from, to)| Move {
            from: from.to_string(),
            to: to.to_string(),
            environment,
        }));
    }
    write_json(out, &document)
}

fn resource_change<'a>(planned: &'a plan::ResourceChange, environment: Option<&'a str>) -> ResourceChange<'a> {
    let calls = planned.address.0.iter().filter(|(target, _)| matches!(target, Target::Call(_)));
    let module = Address(calls.cloned().collect());
    ResourceChange {
        address: planned.address.to_string(),
        previous_address: planned.previous.as_ref().map(Address::to_string),
        environment,
        module_address: (!module.is_root()).then(|| module.to_string()),
        mode: "managed",
        ty: &planned.resource.ty,
        name: &planned.resource.name,
        index: match planned.address.0.last() {
            Some((_, Key::Index(index))) => Some((*index).into()),
            Some((_, Key::Name(name))) => Some(name.as_str().into()),
            _ => None,
        },
        change: change(&planned.change),
    }
}

fn change(plan::Change { action, before, after }: &plan::Change) -> Change<'_> {
    let (before, after) = (before.as_ref(), after.as_ref());
    let is_secret = |value: &Value| value.marks.is_secret();
    Change {
        actions: [match action {
            Action::NoOp => "no-op",
            Action::Create => "create",
            Action::Update | Action::MayUpdate => "update",
            Action::Delete => "delete",
            Action::Forget => "forget",
        }],
        uncertain: *action == Action::MayUpdate,
        before: before.map(Shown),
        after: after.map(Shown),
        after_unknown: Flags(after, |value| !value.is_known()),
        after_unknown_offline: Flags(after, Value::is_unknown_offline),
        before_sensitive: Flags(before, is_secret),
        after_sensitive: Flags(after, is_secret),
    }
}
