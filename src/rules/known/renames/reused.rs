//! A name that lives on with another meaning, as azuread's `public_client` does. Reading it may raise no error.

use rustc_hash::FxHashSet;

use super::{Change, reads};
use crate::analysis::{Analysis, Finding, Reference, Target};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::module::ResourceAddress;
use crate::rewrite::{Confidence, Site};
use crate::rules::known::{provider_of, uses};
use crate::schema::Trust;
use crate::schema::changes::{self, Rename};
use crate::syntax::ExprKind;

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
    let read = |(site, reference): (Site<'a>, &Reference)| {
        let name = reads::last_name(site.exprs_around(reference.whole).next()?)?;
        (name.name == rename.old).then_some((site, name.span))
    };
    found.extend(uses(analysis, &target).filter_map(read));
    found
}

/// Warns of such reads in a module that was written for the old meaning and is checked against the new one,
/// as `tfshape upgrade` does.
pub fn check(analysis: &Analysis, findings: &[Finding]) -> Vec<Diagnostic> {
    let module = &analysis.inputs.module;
    let mut warnings = Vec::new();
    for (address, resource) in &module.resources {
        for (release, rename) in changes::renames_of_type(address.kind, &address.ty) {
            let provider =
                provider_of(analysis, resource).filter(|it| changes::is_provider(&it.address, release.provider));
            let Some(provider) = provider.filter(|provider| provider.trust != Trust::EditorOnly) else { continue };
            let Some(schema) = provider.schema.as_ref().and_then(|it| it.resource(address.kind, &address.ty)) else {
                continue;
            };
            let change = Change { provider, release, rename };
            if schema.body.block(rename.old).is_none() || !change.is_made_in(&schema.body) {
                continue;
            }
            let requirement = module.requirements.get(&module.provider_of(resource));
            let is_pinned_before = requirement.is_some_and(|it| !it.constraints.allows_from(&release.version()));
            if !is_pinned_before && resource.attribute(rename.old).is_none() {
                continue;
            }
            for (site, name) in reads_of(analysis, address.clone(), rename) {
                let mut warning = Diagnostic::warning(Code::ChangedArgument, site.file.location(name), "");
                let rewrite = site.rewrite().rename(name, rename.new);
                let confidence = Confidence::certain_if(is_pinned_before);
                change
                    .reword(&mut warning, Some(rewrite.propose(confidence, format!("Read `{}` instead", rename.new))));
                warning
                    .detail
                    .insert_str(0, &format!("`{}` is now a list of blocks, with another meaning. ", rename.old));
                warnings.push(warning);
            }
        }
    }
    // A read whose new type does not fit has its diagnostic already, which ends where the name does.
    let end = |diagnostic: &Diagnostic| (diagnostic.location.path.clone(), diagnostic.location.span.end);
    if !warnings.is_empty() {
        let reported: FxHashSet<_> = findings.iter().map(|finding| end(&finding.diagnostic)).collect();
        warnings.retain(|warning| !reported.contains(&end(warning)));
    }
    warnings
}
