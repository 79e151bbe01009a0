//! The values of a root's variables.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::env::State;
use super::instances::Slot;
use super::origins::Source;
use super::showing::Awaited;
use super::{Assumptions, Symbols};
use crate::analysis::{Variable, given_value, is_computed};
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::module::Declaration;
use crate::syntax::{Attribute, Expr, ExprKind, FileKind, SourceFile, parse_expression};
use crate::types::{Name, Symbol, Value, Why};

#[derive(Clone, Debug)]
pub enum Given {
    File(Arc<SourceFile>),
    /// The variables that the file sets are unknown.
    Doubted(Arc<SourceFile>),
    /// From `-var` or `TF_VAR_`, which `source` names in messages.
    Text {
        name: Name,
        text: String,
        source: String,
    },
    /// It suits its variable already. `at` is where it is written.
    Value {
        name: Name,
        value: Value,
        at: Option<Location>,
    },
    /// It may set any variable.
    Unknown,
}

impl Given {
    /// Whether it may set variables that it does not name.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Unknown)
            || matches!(self, Self::File(file) | Self::Doubted(file) if !file.errors.is_empty())
    }
}

enum Setting<'g> {
    Argument(&'g Arc<SourceFile>, &'g Attribute),
    Unknown,
    Value(&'g Value, Option<&'g Location>),
    Text { text: &'g str, source: &'g str },
}

/// A slot for each variable, in the order of their declarations, and what is wrong with the values.
pub fn root_variables(state: &State) -> (Vec<Slot>, Vec<Diagnostic>) {
    let mut settings: FxHashMap<&Name, Setting> = FxHashMap::default();
    let mut is_damaged = false;
    for given in state.request.given {
        match given {
            Given::File(file) => {
                settings.extend(file.body.attributes().map(|it| (&it.name.name, Setting::Argument(file, it))))
            }
            Given::Doubted(file) => settings.extend(file.body.attributes().map(|it| (&it.name.name, Setting::Unknown))),
            Given::Text { name, text, source } => drop(settings.insert(name, Setting::Text { text, source })),
            Given::Value { name, value, at } => drop(settings.insert(name, Setting::Value(value, at.as_ref()))),
            Given::Unknown => {}
        }

        if given.is_open() {
            is_damaged = true;
            settings.clear();
        }
    }
    let (root, mut problems) = (state.graph.members[0].analysis(), Vec::new());
    let assumptions = if is_damaged { Assumptions::None } else { state.request.assumptions };
    let mut unknown_so_far = 0_usize;
    let slots = root.inputs.module.variables.iter().map(|(name, declaration)| {
        let variable = &root.interface.variables[name];
        let (value, location) = match (settings.get(name), &variable.default) {
            // A deployment may read tokens and stores.
            (Some(Setting::Argument(file, it)), _) if file.kind == FileKind::Deploy && is_computed(&it.value) => {
                (Ok(variable.value()), file.location(it.value.span))
            }
            (Some(Setting::Argument(file, argument)), _) => {
                let trace =
                    |value| state.origins.borrow_mut().written(value, Source::File, &file.path, &argument.value);
                (
                    given_value(&file.path, &argument.value, variable, declaration, trace),
                    file.location(argument.value.span),
                )
            }
            (Some(Setting::Value(value, Some(at))), _) => {
                let value =
                    state.origins.borrow_mut().written_at(Value::clone(value), Source::File, || Location::clone(at));
                (Ok(value), Location::clone(at))
            }
            (Some(Setting::Value(_, None)), _) => (Ok(variable.value()), declaration.header()),
            (Some(Setting::Text { text, source }), _) => {
                (from_text(text, source, variable, declaration), declaration.header())
            }
            (None, Some(_)) if assumptions != Assumptions::None => {
                let (value, location) = default_of(state, Source::RootDefault, variable, declaration);
                (Ok(value), location)
            }
            (None, None) if assumptions == Assumptions::Complete => {
                (Err(vec![unset(declaration)]), declaration.header())
            }
            _ => {
                (Ok(variable.value().because(state.awaiting(|| Awaited::Variable(name.clone())))), declaration.header())
            }
        };
        let value = value.unwrap_or_else(|found| {
            problems.extend(found);
            Value::FAILED
        });
        let by_position = state.request.symbols == Some(Symbols::ByPosition);
        unknown_so_far += usize::from(!value.is_known());
        let value = state.named(value, || if by_position { Symbol::of(unknown_so_far) } else { Symbol::of(name) });
        Slot::Given(value, Box::new(location))
    });
    (slots.collect(), problems)
}

/// The default, and where it is written.
pub fn default_of(state: &State, source: Source, variable: &Variable, declaration: &Declaration) -> (Value, Location) {
    let written = declaration.attribute("default").map(|(file, default)| file.location(default.value.span));
    let location = written.unwrap_or_else(|| declaration.header());
    let value = variable.default.clone().unwrap_or(Value::FAILED).or_because(|| Why::FAILED).marked(variable.marks());
    (state.origins.borrow_mut().written_at(value, source, || location.clone()), location)
}

/// Text is taken as it is for a variable of a primitive type or of none, and else as an expression.
fn from_text(
    text: &str,
    source: &str,
    variable: &Variable,
    declaration: &Declaration,
) -> Result<Value, Vec<Diagnostic>> {
    let header = declaration.header();
    let (expr, errors) = if variable.ty.is_primitive() || declaration.attribute("type").is_none() {
        (Expr { span: Default::default(), kind: ExprKind::String(Name::new(text)) }, Vec::new())
    } else {
        parse_expression(&header.path, text)
    };
    let value = if errors.is_empty() {
        given_value(&header.path, &expr, variable, declaration, |value| value)
    } else {
        Err(errors)
    };
    let is_secret = variable.sensitive || variable.ephemeral;
    let relayed = |found: Diagnostic| {
        let reason = if is_secret { String::new() } else { format!(": {}", found.summary) };
        let summary = format!("The value from {source} does not suit `{}`{reason}", declaration.name().name);
        Diagnostic::error(Code::TypeMismatch, header.clone(), summary)
    };
    value.map_err(|found| found.into_iter().take(1).map(relayed).collect())
}

fn unset(declaration: &Declaration) -> Diagnostic {
    let summary = format!("The variable `{}` has no value and no default", declaration.name().name);
    Diagnostic::error(Code::MissingArgument, declaration.header(), summary)
        .with_detail("Set it with `--var`, `--var-file`, `--env` or `TF_VAR_`.")
}
