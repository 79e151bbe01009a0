//! A provider that fails on a value that is not known yet.
//!
//! `terraform validate` treats every variable as unknown. A provider that reads such a value into a type that cannot be
//! unknown reports a "Value Conversion Error", although the configuration is right.

use std::collections::HashSet;

use super::{Answer, Place, title, value_at};
use crate::analysis::{Analysis, Configuration, Target};
use crate::diagnostic::{Code, Diagnostic, Location, wording};
use crate::rules::known;
use crate::syntax::Node;
use crate::types::Name;

pub fn is_about_an_unknown(answer: &Answer, configuration: &Configuration) -> bool {
    answer.is_error
        && answer.summary.contains("Value Conversion Error")
        && answer.detail.contains("unknown value")
        && !configuration.value.is_wholly_known()
}

pub fn explain(analysis: &Analysis, configuration: &Configuration, answer: &Answer, place: &Place<'_>) -> Diagnostic {
    let variables = variables_in(analysis, unknown_expressions(analysis, configuration, answer));
    let provider = title(&configuration.provider);
    let names = wording::quoted_list(variables.iter().map(|(name, _)| format!("var.{name}")), "or");
    let (cause, advice) = match variables[..] {
        [] => ("a value here".to_owned(), "Write the value out, or use a version of the provider that mends this."),
        _ => (
            names,
            "Terraform treats variables as unknown while it validates, but not constants: move the value to a local.",
        ),
    };
    let summary = format!("The provider {provider} fails because {cause} is not known during validation");
    let mut diagnostic = Diagnostic::error(Code::ProviderDefect, place.location(), summary)
        .with_detail(
            "It reports a \"Value Conversion Error\". That is a defect of the provider, not a mistake in this code.",
        )
        .with_detail(advice);
    let is_alone = variables.len() == 1;
    for (name, location) in variables {
        diagnostic = diagnostic.with_related(location, format!("`var.{name}` is used here"));
    }
    diagnostic
}

/// The arguments, and the `for_each` of the dynamic blocks, that give the unknown values at or around the answer's path.
fn unknown_expressions(analysis: &Analysis, configuration: &Configuration, answer: &Answer) -> Vec<Location> {
    let mut found = Vec::new();
    for (path, location) in &configuration.places {
        let is_related = path.starts_with(&answer.path) || answer.path.starts_with(path);
        let value = value_at(&configuration.value, path).filter(|value| is_related && !value.is_wholly_known());
        let (Some(value), Some(file)) = (value, analysis.file(&location.path)) else { continue };
        match file.body.ancestors(location.span)[..] {
            [.., Node::Block(parent), Node::Block(block)] if !value.is_known() => {
                let kind = &block.generated_kind().name;
                let dynamic = parent.body.blocks_of("dynamic").filter(|other| other.generated_kind().name == *kind);
                let collections = dynamic.filter_map(|dynamic| dynamic.body.attribute("for_each"));
                found.extend(collections.map(|for_each| (true, file.location(for_each.value.span))));
            }
            [.., Node::Block(_)] => {}
            _ => found.push((!value.ty.is_primitive(), location.clone())),
        }
    }
    // Providers nearly always allow for an unknown string or number, and overlook an unknown collection.
    let has_collection = found.iter().any(|(is_collection, _)| *is_collection);
    found.into_iter().filter(|(is_collection, _)| *is_collection == has_collection).map(|(_, place)| place).collect()
}

/// The variables that expressions read, directly or through locals, each with one of its uses.
fn variables_in(analysis: &Analysis, mut expressions: Vec<Location>) -> Vec<(Name, Location)> {
    let mut seen = HashSet::new();
    let mut variables = Vec::new();
    while let Some(Location { path, span }) = expressions.pop() {
        let references = analysis.tables(&path).into_iter().flat_map(|tables| &tables.references);
        for reference in references.filter(|reference| span.contains(reference.whole) && seen.insert(&reference.target))
        {
            match &reference.target {
                Target::Variable(name) => {
                    variables.push((name.clone(), Location { path: path.clone(), span: reference.whole }))
                }
                Target::Local(name) => {
                    let local = analysis.inputs.module.locals.get(name);
                    expressions.extend(local.map(|local| local.file.location(local.node.value.span)));
                }
                _ => {}
            }
        }
    }
    variables.sort();
    variables
}
