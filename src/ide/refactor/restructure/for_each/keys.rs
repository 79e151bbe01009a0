//! The key that each position of a list gets, which must be the same wherever the module is used.

use rustc_hash::FxHashSet;

use super::Counted;
use crate::analysis::Target;
use crate::ide::Refusal;
use crate::ide::refactor::restructure::{Scope, inputs};
use crate::syntax::{Name, is_identifier};
use crate::types::{Type, Value};

/// What a key is made of.
#[derive(Clone, PartialEq)]
pub enum KeySource {
    Text,
    Number,
    Attribute(Name),
}

pub struct Keys {
    pub source: KeySource,
    /// By position.
    pub names: Vec<Name>,
    pub is_set: bool,
    /// No input bears on them.
    pub are_constant: bool,
}

const LIKELY_KEYS: [&str; 3] = ["name", "key", "id"];

impl Keys {
    /// `is_secret` tells whether what a key would be made of is given to something sensitive.
    pub fn of(
        scope: Scope<'_>,
        counted: &Counted<'_>,
        is_secret: &dyn Fn(&KeySource) -> bool,
    ) -> Result<Self, Refusal> {
        if let Some(Target::Resource(address)) = counted.home.reference_starting(counted.list).map(|it| &it.target) {
            return Err(format!("The list comes from `{address}`, whose real values are not known offline."));
        }
        let are_constant = inputs::is_constant(counted.home, counted.list);
        let lists = match counted.home.tables.value(counted.list.span).filter(|_| are_constant) {
            Some(list) => vec![("in every environment".to_owned(), list.clone())],
            None => planned_lists(scope, counted)?,
        };
        for (whereabouts, list) in &lists {
            let fault = match () {
                () if list.marks.is_secret() => "is sensitive, and keys are shown and stored",
                () if !list.is_known() => "is not known offline, so neither are the keys",
                () if list.elements().is_none() => "is not a list",
                () => continue,
            };
            return Err(format!("What `count` measures {fault} ({whereabouts})."));
        }
        let lists: Vec<_> = lists.iter().filter_map(|(at, list)| Some((at, list, list.elements()?.first()?))).collect();
        let (_, list, first) = lists.first().ok_or("The list is empty in every environment, so it shows no keys.")?;
        let mut objection = None;
        for source in sources(first) {
            let names = match is_secret(&source) {
                true => Err("The keys would be given to something sensitive, but keys are shown and stored.".into()),
                false => agreed(lists.iter().map(|(at, list, _)| (at.as_str(), *list)), &source),
            };
            match names {
                Ok(names) => return Ok(Self { source, names, is_set: matches!(list.ty, Type::Set(_)), are_constant }),
                Err(why) => objection = objection.or(Some(why)),
            }
        }
        Err(objection.unwrap_or("The list's elements have no text that could be their key.".into()))
    }
}

/// The list in each instance of the module, except where the condition switches the block off.
fn planned_lists(scope: Scope<'_>, counted: &Counted<'_>) -> Result<Vec<(String, Value)>, Refusal> {
    let mut lists = Vec::new();
    let places =
        [scope.analysed.file.location(counted.argument.value.span), counted.home.file.location(counted.list.span)];
    for planned in inputs::planned(scope, &places)? {
        let (counts, values) = (&planned.values[0], &planned.values[1]);
        let is_off = |at: usize| counts.len() == values.len() && counts[at].as_number().is_some_and(|it| it.is_zero());
        let used = values.iter().enumerate().filter(|(at, _)| !is_off(*at));
        lists.extend(used.map(|(_, list)| (planned.whereabouts.clone(), list.clone())));
    }
    Ok(lists)
}

/// Likeliest first.
fn sources(element: &Value) -> Vec<KeySource> {
    let Some(entries) = element.entries() else {
        return vec![if element.ty == Type::Number { KeySource::Number } else { KeySource::Text }];
    };
    let texts = entries.iter().filter(|(name, value)| value.ty == Type::String && is_identifier(name));
    let mut names: Vec<&Name> = texts.map(|(name, _)| name).collect();
    names.sort_by_key(|name| LIKELY_KEYS.iter().position(|it| it == name).unwrap_or(LIKELY_KEYS.len()));
    names.into_iter().cloned().map(KeySource::Attribute).collect()
}

fn agreed<'l>(lists: impl Iterator<Item = (&'l str, &'l Value)>, source: &KeySource) -> Result<Vec<Name>, Refusal> {
    let mut first: Option<(&str, Vec<Name>)> = None;
    for (whereabouts, list) in lists {
        let names = keys_in(list, source).map_err(|fault| match source {
            KeySource::Attribute(name) => format!("The `{name}` of an element {fault} ({whereabouts})."),
            _ => format!("An element of the list {fault} ({whereabouts})."),
        })?;
        let (there, others) = first.get_or_insert_with(|| (whereabouts, names.clone()));
        if *others != names {
            let places = match *there == whereabouts {
                true => format!("between the module's instances {there}"),
                false => format!("{there} and {whereabouts}"),
            };
            return Err(format!("The keys differ {places}, and one set of `moved` blocks must serve them all."));
        }
    }
    Ok(first.map(|(_, names)| names).unwrap_or_default())
}

/// An error quotes no value.
fn keys_in(list: &Value, source: &KeySource) -> Result<Vec<Name>, &'static str> {
    let mut seen = FxHashSet::default();
    let key = |element: &Value| {
        let part = match source {
            KeySource::Attribute(name) if element.is_known() => element.get(name).ok_or("is missing")?,
            _ => element,
        };
        let name = match source {
            _ if element.marks.is_secret() || part.marks.is_secret() => return Err("is sensitive, and keys are shown"),
            _ if !part.is_known() => return Err("is not known offline, so neither is its key"),
            KeySource::Number => part.as_number().map(|number| Name::from(number.to_string())),
            _ => part.as_str().cloned(),
        };
        let name = name.ok_or("cannot be a key, which must be a text")?;
        if seen.insert(name.clone()) { Ok(name) } else { Err("repeats, so two instances would have one key") }
    };
    list.elements().unwrap_or_default().iter().map(key).collect()
}
