//! Variables, locals and data sources that nothing reads.

use rustc_hash::FxHashSet;

use crate::analysis::{Analysis, Target};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::module::Declaration;
use crate::rewrite::{Confidence, Rewrite, offer};
use crate::schema::ResourceKind;
use crate::syntax::{FileKind, SourceFile};

pub fn hints(analysis: &Analysis) -> Vec<Diagnostic> {
    let module = &analysis.inputs.module;
    // A use may hide in a line that could not be read.
    if module.files.iter().any(|file| !file.errors.is_empty()) {
        return Vec::new();
    }
    let mut used: FxHashSet<&Target> = FxHashSet::default();
    let mut mentioned: FxHashSet<&Target> = FxHashSet::default();
    for file in analysis.files() {
        for reference in analysis.tables(&file.path).into_iter().flat_map(|tables| tables.references()) {
            // Setting a variable is no use of it, and neither is its own `validation`.
            let is_use = match &reference.target {
                Target::Variable(name) => {
                    let own = module.variables.get(name).filter(|it| it.file.path == file.path);
                    file.kind == FileKind::Config
                        && reference.whole != reference.span
                        && !own.is_some_and(|it| it.block.span.contains(reference.span))
                }
                _ => true,
            };
            if is_use {
                used.insert(&reference.target)
            } else {
                mentioned.insert(&reference.target)
            };
        }
    }
    let mut hints = Vec::new();
    let mut report = |target: Target, noun: &str, name: &str, file: &SourceFile, (at, item): (Span, Span)| {
        if used.contains(&target) {
            return;
        }
        // A caller or a value file may still set a variable, and would break without it.
        let is_set_elsewhere =
            mentioned.contains(&target) || (matches!(target, Target::Variable(_)) && !analysis.inputs.is_root);
        let removal =
            Rewrite::of(file).remove_item(item).propose(Confidence::Possible, format!("Remove the {noun} `{name}`"));
        let fixes = offer((!is_set_elsewhere).then_some(removal));
        hints.push(Diagnostic {
            fixes,
            ..Diagnostic::hint(Code::Unused, file.location(at), format!("The {noun} `{name}` is never used"))
        });
    };
    let spans = |declaration: &Declaration| (declaration.name().span, declaration.block.span);
    for (name, variable) in &module.variables {
        report(Target::Variable(name.clone()), "variable", name, &variable.file, spans(variable));
    }
    for (name, local) in &module.locals {
        report(Target::Local(name.clone()), "local value", name, &local.file, (local.node.name.span, local.node.span));
    }
    // A data source with conditions is there to check them.
    let is_checked = |data: &Declaration| data.block.body.blocks_of("lifecycle").next().is_some();
    for (address, data) in
        module.resources.iter().filter(|(address, data)| address.kind == ResourceKind::Data && !is_checked(data))
    {
        report(Target::Resource(address.clone()), "data source", &address.to_string(), &data.file, spans(data));
    }
    hints
}
