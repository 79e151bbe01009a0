//! Variables, locals and data sources that nothing reads.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::analysis::{Reference, Target};
use crate::diagnostic::{Code, Diagnostic};
use crate::module::{Declaration, Module};
use crate::rewrite::Confidence;
use crate::rules::Review;
use crate::schema::ResourceKind;
use crate::syntax::{FileKind, SourceFile};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    Absent,
    /// It is named, as where a value file sets it, but not read.
    Mentioned,
    Read,
}

pub fn check(review: &mut Review<'_>) {
    let analysis = review.analysis;
    let module = &analysis.inputs.module;
    // A use may hide in a line that could not be read.
    if module.files.iter().any(|file| !file.errors.is_empty()) {
        return;
    }
    let suspects = analysis.independent().filter(|target| is_there_to_be_read(module, target));
    let mut usages: IndexMap<Target, Usage, FxBuildHasher> = suspects.map(|target| (target, Usage::Absent)).collect();
    if usages.is_empty() {
        return;
    }
    for file in analysis.files() {
        for reference in analysis.tables(&file.path).into_iter().flat_map(|tables| tables.references()) {
            if let Some(known) = usages.get_mut(&reference.target) {
                *known = usage(module, file, reference).max(*known);
            }
        }
    }
    let unread = usages.iter().filter(|(_, usage)| **usage != Usage::Read);
    unread.for_each(|(target, usage)| report(review, target, *usage));
}

/// A data source with conditions is there to check them.
fn is_there_to_be_read(module: &Module, target: &Target) -> bool {
    let Target::Resource(address) = target else { return true };
    address.kind == ResourceKind::Data && module.resources[address].block.body.blocks_of("lifecycle").next().is_none()
}

/// Setting a variable is no use of it, and neither is its own `validation`.
fn usage(module: &Module, file: &SourceFile, reference: &Reference) -> Usage {
    let Target::Variable(name) = &reference.target else { return Usage::Read };
    let own = module.variables.get(name).filter(|it| it.file.path == file.path);
    let is_read = (file.kind.is_code() || file.kind == FileKind::Query)
        && reference.whole != reference.span
        && !own.is_some_and(|it| it.block.span.contains(reference.span));
    if is_read { Usage::Read } else { Usage::Mentioned }
}

fn report(review: &mut Review<'_>, target: &Target, usage: Usage) {
    let analysis = review.analysis;
    let module = &analysis.inputs.module;
    let place = |it: &Declaration| (it.file.clone(), it.name().span, it.block.span);
    let (noun, name, (file, at, item)) = match target {
        Target::Variable(name) => ("variable", name.to_string(), place(&module.variables[name])),
        Target::Resource(address) => ("data source", address.to_string(), place(&module.resources[address])),
        Target::Local(name) => {
            let local = &module.locals[name];
            ("local value", name.to_string(), (local.file.clone(), local.node.name.span, local.node.span))
        }
        _ => return,
    };
    // A caller or a value file may still set a variable, and would break without it.
    let is_set_elsewhere =
        usage == Usage::Mentioned || (matches!(target, Target::Variable(_)) && !analysis.inputs.is_root);
    let hint = Diagnostic::hint(Code::Unused, file.location(at), format!("The {noun} `{name}` is never used"));
    review.report(hint, move |site| {
        let title = format!("Remove the {noun} `{name}`");
        (!is_set_elsewhere).then(|| vec![site.rewrite().remove_item(item).propose(Confidence::Possible, title)])
    });
}
