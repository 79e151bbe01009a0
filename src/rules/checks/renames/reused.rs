//! A name that lives on with another meaning, as azuread's `public_client` does. Reading it may raise no error.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Change, reads};
use crate::analysis::{Analysis, Finding, Reference, Target};
use crate::diagnostic::{Code, Diagnostic, Severity, Span};
use crate::module::ResourceAddress;
use crate::rewrite::{Confidence, Site};
use crate::rules::Review;
use crate::rules::checks::provider_of;
use crate::schema::Trust;
use crate::schema::changes::{self, Release, Rename};
use crate::syntax::{ExprKind, SourceFile};

/// A rename's old name where it ends a read of a resource, or is listed in its `ignore_changes`.
pub fn reads_of<'a>(analysis: &'a Analysis, address: ResourceAddress, rename: &Rename) -> Vec<(Site<'a>, Span)> {
    let mut found = Vec::new();
    for (file, item) in analysis.inputs.module.resources.get(&address).into_iter().flat_map(|it| it.items()) {
        let lifecycle = item.as_block().filter(|block| block.kind.name == "lifecycle");
        let ignored = lifecycle.and_then(|block| block.body.attribute("ignore_changes"));
        if let Some(ExprKind::Tuple(entries)) = ignored.map(|it| &it.value.kind) {
            let old = entries.iter().filter(|entry| entry.as_variable().is_some_and(|name| name == rename.old));
            found.extend(old.map(|entry| (Site { analysis, file }, entry.span)));
        }
    }
    let target = Target::Resource(address);
    let read = |(file, reference): &'a (Arc<SourceFile>, Reference)| {
        let site = Site { analysis, file };
        let name = reads::last_name(site.exprs_around(reference.whole).next()?)?;
        (name.name == rename.old).then_some((site, name.span))
    };
    found.extend(analysis.uses(&target).iter().filter_map(read));
    found
}

/// Warns of such reads in a module that was written for the old meaning and is checked against the new one,
/// as `tfshape upgrade` does.
pub fn check(review: &mut Review<'_>) {
    let (analysis, providers) = (review.analysis, &review.analysis.inputs.providers);
    let is_in_use =
        |release: &Release| providers.values().any(|it| changes::is_provider(&it.address, release.provider));
    let reused = changes::renames().filter(|(release, rename)| rename.is_reused && is_in_use(release));
    let mut warnings: Vec<Diagnostic> =
        reused.flat_map(|(release, rename)| old_reads(analysis, release, rename)).collect();
    // A read whose new type does not fit has its diagnostic already, which ends where the name does.
    let end = |diagnostic: &Diagnostic| (diagnostic.location.path.clone(), diagnostic.location.span.end);
    if !warnings.is_empty() {
        let reported: FxHashSet<_> = review
            .findings
            .iter()
            .map(|it| &it.diagnostic)
            .filter(|it| it.severity != Severity::Hint)
            .map(end)
            .collect();
        warnings.retain(|warning| !reported.contains(&end(warning)));
    }
    review.findings.extend(warnings.into_iter().map(Finding::from));
}

fn old_reads(analysis: &Arc<Analysis>, release: &'static Release, rename: &'static Rename) -> Vec<Diagnostic> {
    let module = &analysis.inputs.module;
    let mut warnings = Vec::new();
    for (address, resource) in module.resources.iter().filter(|(it, _)| rename.owner == Some((it.kind, &it.ty))) {
        let provider = provider_of(analysis, resource)
            .filter(|it| changes::is_provider(&it.address, release.provider) && it.trust != Trust::EditorOnly);
        let Some(provider) = provider else { continue };
        let change = Change { provider, release, rename };
        let schema = provider.schema.as_ref().and_then(|it| it.resource(address.kind, &address.ty));
        let is_made = schema.is_some_and(|it| it.body.block(rename.old).is_some() && change.is_made_in(&it.body));
        let requirement = module.requirements.get(&resource.provider().name);
        let is_pinned_before = requirement.is_some_and(|it| !it.constraints.allows_from(&release.version()));
        if !is_made || (!is_pinned_before && resource.attribute(rename.old).is_none()) {
            continue;
        }
        for (site, name) in reads_of(analysis, address.clone(), rename) {
            let mut warning = Diagnostic::warning(Code::ChangedArgument, site.file.location(name), "");
            change.reword(analysis, &mut warning, move |site| {
                let (rewrite, title) =
                    (site.rewrite().rename(name, rename.new), format!("Read `{}` instead", rename.new));
                Some(rewrite.propose(Confidence::certain_if(is_pinned_before), title))
            });
            warning.detail.insert_str(0, &format!("`{}` is now a list of blocks, with another meaning. ", rename.old));
            warnings.push(warning);
        }
    }
    warnings
}
