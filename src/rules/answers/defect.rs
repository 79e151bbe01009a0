//! A provider that fails on a value that is not known yet.
//!
//! `terraform validate` treats every variable as unknown. A provider that reads such a value into a type that cannot be
//! unknown reports a "Value Conversion Error", although the configuration is right.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Answer, Culprit, title, value_at};
use crate::analysis::{Analysis, Configuration, Reference, Target};
use crate::diagnostic::{Code, Diagnostic, Location, wording};
use crate::rewrite::{Confidence, Site};
use crate::rules::remedy;
use crate::rules::variables::move_to_local;
use crate::types::Name;

/// Nothing unless the answer is such a failure.
pub fn explain(
    analysis: &Arc<Analysis>,
    configuration: &Configuration,
    answer: &Answer,
    place: &Culprit<'_>,
) -> Option<Diagnostic> {
    if !answer.is_error || !answer.summary.contains("Value Conversion Error") {
        return None;
    }
    let (collections, primitives) = unknown_expressions(analysis, configuration, answer);
    // Providers mostly overlook an unknown collection, and may then complain of a null in its place.
    let expressions = match (collections.is_empty(), answer.detail.contains("unknown value")) {
        (false, _) => collections,
        (true, true) => primitives,
        (true, false) => return None,
    };
    let variables = variables_in(analysis, expressions);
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
    let movable: Vec<Name> = variables.iter().map(|(name, _)| name.clone()).collect();
    diagnostic.remedy = remedy(analysis, &diagnostic.location, move |site| {
        let moves = movable.iter().filter_map(|name| move_to_local(site.analysis, name));
        Some(moves.map(|it| it.at_most(Confidence::likely_if(movable.len() == 1))).collect())
    });
    for (name, location) in variables {
        if location != diagnostic.location {
            diagnostic = diagnostic.with_related(location, format!("`var.{name}` is used here"));
        }
    }
    Some(diagnostic)
}

/// The arguments that give the unknown values at or around the answer's path: first those of collections and objects,
/// the `for_each` of dynamic blocks among them, and then those of primitives.
fn unknown_expressions(
    analysis: &Analysis,
    configuration: &Configuration,
    answer: &Answer,
) -> (Vec<Location>, Vec<Location>) {
    let (mut collections, mut primitives) = (Vec::new(), Vec::new());
    for (path, location) in &configuration.places {
        let is_related = path.starts_with(&answer.path) || answer.path.starts_with(path);
        let value = value_at(&configuration.value, path).filter(|value| is_related && !value.is_wholly_known());
        let (Some(value), Some(file)) = (value, analysis.file(&location.path)) else { continue };
        if (Culprit { file, span: location.span, value: None }).expr().is_some() {
            if value.ty.is_primitive() { &mut primitives } else { &mut collections }.push(location.clone());
        }
    }
    (collections, primitives)
}

/// The variables that expressions read, directly or through locals, each with one of its uses.
fn variables_in(analysis: &Analysis, expressions: Vec<Location>) -> Vec<(Name, Location)> {
    let reads_at = |Location { path, span }: &Location| {
        let site = Site::of(analysis, path)?;
        Some(site.reads(site.expr(*span)?))
    };
    let (mut seen, mut variables) = (HashSet::new(), Vec::new());
    for read in expressions.iter().filter_map(reads_at).flatten() {
        if let Some(Reference { target: Target::Variable(name), whole, .. }) =
            read.site.tables().and_then(|tables| tables.reference_starting(read.expr))
            && seen.insert(name)
        {
            variables.push((name.clone(), read.site.file.location(*whole)));
        }
    }
    variables.sort();
    variables
}
