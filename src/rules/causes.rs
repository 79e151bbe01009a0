//! From the cause that the analysis gives for a finding to the ways to mend it.

use super::{access, blocks, calls, conditionals, instances, language, legacy, mismatch, names, repetition, text};
use crate::analysis::Cause;
use crate::diagnostic::{Code, Span};
use crate::rewrite::{Proposal, Site};
use crate::types::Type;

pub fn proposals<'a>(site: Site<'a>, code: Code, span: Span, cause: &Cause) -> Option<Vec<Proposal<'a>>> {
    // A value that is still being typed gets no fix, unless its syntax errors come from the mistake itself.
    let argument = site.attribute_around(span);
    if argument.is_some_and(|it| site.is_damaged(it.span)) && !matches!(cause, Cause::BlockAsArgument { .. }) {
        return None;
    }
    Some(match cause {
        Cause::Plain
            if code == Code::ConstantRequired
                && let Some(quoted) = text::quote_bare_word(site, span) =>
        {
            quoted
        }
        Cause::Plain => vec![language::mend(site, code, span)?],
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
            // A parameter that takes any type may still need one that follows from the call.
            let needed =
                |declared| if declared == &Type::Any && mismatch.path.is_empty() { &mismatch.wanted } else { declared };
            let (wanted, culprit_wanted) = (needed(wanted), needed(culprit_wanted));
            mismatch::mend(site, (site.expr(*expr)?, wanted), (site.expr(*culprit)?, culprit_wanted), mismatch)
        }
        Cause::ForEach { expr } => repetition::for_each(site, site.expr(*expr)?),
        Cause::Count { expr } => repetition::count(site, site.expr(*expr)?),
        Cause::NoRepetition { root } => repetition::stray_reference(site, *root)?,
        Cause::Branches { conditional } => conditionals::branches(site, site.expr(*conditional)?)?,
        Cause::Comparison { expr } => conditionals::comparison(site, site.expr(*expr)?)?,
        Cause::Call { call, argument } => calls::refused(site, site.expr(*call)?, *argument)?,
        Cause::TemplateValue { expr } => text::interpolated(site, site.expr(*expr)?),
        Cause::Unescaped { template, openers } => vec![super::templates::escape(site, template, openers)?],
        Cause::BareWord { expr } => text::quote_bare_word(site, *expr)?,
        Cause::MissingInstanceKey { base, repetition } => instances::add_key(site, *base, *repetition)?,
        Cause::UnexpectedInstanceKey { key } => instances::remove_key(site, *key),
        Cause::Access { base, step, on } => access::mend(site, *base, *step, on)?,
        Cause::RemovedFunction { call } => legacy::removed_function(site, site.expr(*call)?)?,
        Cause::LegacyType { expr } => legacy::type_constraint(site, site.expr(*expr)?)?,
        Cause::QuotedReference { expr } => {
            vec![legacy::quoted_reference(site, site.expr(*expr)?).or_else(|| language::mend(site, code, span))?]
        }
    })
}
