//! A deprecated type in whose place the provider names another.

use std::sync::Arc;

use crate::analysis::Analysis;
use crate::diagnostic::{Code, Diagnostic};
use crate::rewrite::{Confidence, Site};
use crate::rules::{names, remedy};
use crate::schema::{BlockSchema, ResourceKind};

/// No release in the bundle moves the state of a deprecated type to its replacement, so only a data source, which has
/// no state to keep, gets a fix.
pub fn advise(analysis: &Arc<Analysis>, site: Site<'_>, diagnostic: &mut Diagnostic) -> Option<()> {
    let span = Some(diagnostic.location.span).filter(|_| diagnostic.code == Code::Deprecated)?;
    let block =
        site.blocks_around(span).next().filter(|block| block.labels.first().is_some_and(|it| it.span == span))?;
    let bound = site.tables()?.body_at(block.body.span)?;
    let ((kind, ty), old, provider) = (bound.resource.as_ref()?, bound.schema.as_ref()?, bound.provider.as_ref()?);
    let replacements = old.replacements_of(BlockSchema::ITSELF);
    let new_name = replacements.first().filter(|it| *it != ty)?.clone();
    let new = provider.checkable()?.resource(*kind, &new_name)?.body;
    if *kind == ResourceKind::Managed {
        diagnostic.detail =
            "Changing the type alone destroys the object, and a `moved` block works only between types \
            that the provider can convert. Keep the object with `removed` and `import` blocks."
                .to_owned();
    } else if replacements.len() == 1 && new.implied_type() == old.implied_type() {
        // Tests mock a data source by its type, and an older version may lack the new one.
        diagnostic.remedy = remedy(analysis, &diagnostic.location, move |site| {
            let rewrite = names::with_references(site, span, &new_name);
            Some(vec![rewrite.propose(Confidence::Likely, format!("Change to `{new_name}`"))])
        });
    }
    Some(())
}
