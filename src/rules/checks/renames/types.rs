//! A deprecated type in whose place the provider names another.

use std::sync::Arc;

use crate::analysis::Analysis;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::module::{Module, is_override};
use crate::plan::moved_block;
use crate::rewrite::{Confidence, Proposal, Site};
use crate::rules::{names, remedy};
use crate::schema::{BlockSchema, Provider, ResourceKind, Version};

/// The first Terraform in which `moved` can change a type.
const FIRST_TO_MOVE: &str = "1.8";

pub fn advise(analysis: &Arc<Analysis>, site: Site<'_>, diagnostic: &mut Diagnostic) -> Option<()> {
    let span = Some(diagnostic.location.span).filter(|_| diagnostic.code == Code::Deprecated)?;
    let block =
        site.blocks_around(span).next().filter(|block| block.labels.first().is_some_and(|it| it.span == span))?;
    let bound = site.tables()?.body_at(block.body.span)?;
    let ((kind, ty), old, provider) = (bound.resource.as_ref()?, bound.schema.as_ref()?, bound.provider.as_ref()?);
    let replacements = old.replacements_of(BlockSchema::ITSELF);
    let new_name = replacements.first().filter(|it| *it != ty)?.clone();
    let new = provider.checkable()?.resource(*kind, &new_name)?.body;
    let is_alike = new.implied_type() == old.implied_type();
    let confidence = match kind {
        ResourceKind::Managed if provider.checkable()?.resource(*kind, ty)?.is_movable => {
            confidence_of_move(&analysis.inputs.module, provider, is_alike)?
        }
        ResourceKind::Managed => {
            diagnostic.detail = "Changing the type alone destroys the object, and the provider is not known to take a \
                `moved` block between the two. Keep the object with `removed` and `import` blocks."
                .to_owned();
            return Some(());
        }
        // Tests mock a data source by its type, and an older version may lack the new one.
        _ if replacements.len() == 1 && is_alike => Confidence::Likely,
        _ => return Some(()),
    };
    let is_stored = *kind == ResourceKind::Managed;
    diagnostic.remedy = remedy(analysis, &diagnostic.location, move |site| {
        Some(vec![change_type(site, span, &new_name, is_stored, confidence)?])
    });
    Some(())
}

/// Certain only if every Terraform and every release of the provider that the module allows can make the move.
fn confidence_of_move(module: &Module, provider: &Provider, is_alike: bool) -> Option<Confidence> {
    let (required, first) = (module.required_version(), Version::parse(FIRST_TO_MOVE)?);
    let mut own = module.requirements.values().filter(|it| it.address.as_ref() == Some(&provider.address));
    let has_no_older = own.any(|it| provider.version.as_ref().is_some_and(|used| !it.constraints.allows_before(used)));
    let is_certain = is_alike && has_no_older && !required.allows_before(&first);
    required.allows_from(&first).then(|| Confidence::certain_if(is_certain))
}

fn change_type<'a>(
    site: Site<'a>,
    label: Span,
    new: &str,
    is_stored: bool,
    confidence: Confidence,
) -> Option<Proposal<'a>> {
    let block = site.blocks_around(label).next()?;
    let (old, name) = (block.label(0)?, block.label(1)?);
    let module = &site.analysis.inputs.module;
    // An override would have to change with it, and an earlier move would have to lead on to the new one.
    let names_it = |text: &str| text.contains(old.as_str()) && text.contains(name.as_str());
    let has_ties = module.files.iter().any(|file| {
        (is_override(file) && names_it(&file.text))
            || file.body.blocks_of("moved").any(|it| file.slice(it.span).contains(&format!("{old}.{name}")))
    });
    if has_ties || module.resources.keys().any(|it| it.ty == new && it.name == *name) {
        return None;
    }
    let rewrite = names::with_references(site, label, new);
    if !is_stored {
        return Some(rewrite.propose(confidence, format!("Change to `{new}`")));
    }
    let moved = format!("\n{}", moved_block(&format!("{old}.{name}"), &format!("{new}.{name}")));
    let rewrite = rewrite.in_file(site.file).insert_after(&site.file.body, block.span, &moved);
    Some(rewrite.propose(confidence, format!("Change to `{new}`, with a `moved` block")))
}
