//! Turns findings into diagnostics with their fixes, and adds the checks that only read the tables.

mod access;
pub mod answers;
mod blocks;
mod calls;
mod conditionals;
mod defaults;
mod instances;
pub mod known;
mod language;
mod legacy;
mod mismatch;
mod names;
mod repetition;
mod shapes;
mod text;
mod unused;

use crate::analysis::{Analysis, Cause, Finding};
use crate::diagnostic::{Code, Diagnostic, Fix, Location};
use crate::rewrite::{Proposal, Site, offer};

/// Every diagnostic of a module's files, syntax errors and hints included, in order of place.
pub fn diagnose(analysis: &Analysis) -> Vec<Diagnostic> {
    let mut findings = analysis.findings.clone();
    for finding in &mut findings {
        if let Some(file) = analysis.file(&finding.diagnostic.location.path) {
            let site = Site { analysis, file };
            blocks::reword(site, finding);
            finding.diagnostic.fixes = offer(proposals(site, finding).unwrap_or_default());
        }
    }
    defaults::weigh_type_against_default(analysis, &mut findings);
    known::review(analysis, &mut findings);
    let mut diagnostics: Vec<Diagnostic> = findings.into_iter().map(|finding| finding.diagnostic).collect();
    let hints = legacy::hints(analysis, &diagnostics).into_iter().chain(unused::hints(analysis));
    diagnostics.extend(analysis.files().flat_map(|file| file.errors.iter().cloned()).chain(hints));
    diagnostics.sort_by(|a, b| a.location.cmp(&b.location));
    diagnostics
}

/// The rewrites on offer for valid code at a place, such as repeated blocks to `dynamic`.
pub fn refactorings(analysis: &Analysis, at: &Location) -> Vec<Fix> {
    let site = analysis.file(&at.path).map(|file| Site { analysis, file });
    offer(site.map(|site| blocks::refactorings(site, at.span)).unwrap_or_default())
}

fn proposals<'a>(site: Site<'a>, finding: &Finding) -> Option<Vec<Proposal<'a>>> {
    // A value that is still being typed gets no fix, unless its syntax errors come from the mistake itself.
    let argument = site.attribute_around(finding.diagnostic.location.span);
    if argument.is_some_and(|it| site.is_damaged(it.span)) && !matches!(finding.cause, Cause::BlockAsArgument { .. }) {
        return None;
    }
    Some(match &finding.cause {
        Cause::Plain
            if finding.diagnostic.code == Code::ConstantRequired
                && let Some(quoted) = text::quote_bare_word(site, finding.diagnostic.location.span) =>
        {
            quoted
        }
        Cause::Plain => vec![language::mend(site, &finding.diagnostic)?],
        Cause::UnknownItem { name, nearest } => names::respell_item(site, *name, nearest),
        Cause::UnknownName { name, nearest } => names::respell(site, *name, nearest),
        Cause::UndeclaredVariable { name, nearest } => names::undeclared_variable(site, *name, nearest),
        Cause::UndeclaredValue { attribute, nearest } => names::undeclared_value(site, *attribute, nearest)?,
        Cause::MissingArguments { body, missing } => names::add_missing(site, *body, missing),
        Cause::SensitiveOutput { body } => names::mark_sensitive(site, *body),
        Cause::BlockAsArgument { attribute, schema } => blocks::from_argument(site, *attribute, schema)?,
        Cause::ArgumentAsBlock { blocks, schema } => blocks::to_argument(site, blocks, schema)?,
        Cause::MapLikeBlock { block, schema } => blocks::from_map_like(site, *block, schema)?,
        Cause::Mismatch { expr, wanted, culprit, culprit_wanted, mismatch } => {
            mismatch::mend(site, (site.expr(*expr)?, wanted), (site.expr(*culprit)?, culprit_wanted), mismatch)
        }
        Cause::ForEach { expr } => repetition::for_each(site, site.expr(*expr)?),
        Cause::Count { expr } => repetition::count(site, site.expr(*expr)?),
        Cause::NoRepetition { root } => repetition::stray_reference(site, *root)?,
        Cause::Branches { conditional } => conditionals::branches(site, site.expr(*conditional)?)?,
        Cause::Comparison { expr } => conditionals::comparison(site, site.expr(*expr)?)?,
        Cause::Call { call, argument } => calls::refused(site, site.expr(*call)?, *argument)?,
        Cause::TemplateValue { expr } => text::interpolated(site, site.expr(*expr)?),
        Cause::BareWord { expr } => text::quote_bare_word(site, *expr)?,
        Cause::MissingInstanceKey { base, repetition } => instances::add_key(site, *base, *repetition)?,
        Cause::UnexpectedInstanceKey { key } => instances::remove_key(site, *key),
        Cause::Access { base, step, on } => access::mend(site, *base, *step, on)?,
        Cause::RemovedFunction { call } => legacy::removed_function(site, site.expr(*call)?)?,
        Cause::LegacyType { expr } => legacy::type_constraint(site, site.expr(*expr)?)?,
        Cause::QuotedReference { expr } => {
            vec![
                legacy::quoted_reference(site, site.expr(*expr)?)
                    .or_else(|| language::mend(site, &finding.diagnostic))?,
            ]
        }
    })
}
