//! From a template's names to the keys of its calls, and back.

use std::sync::Arc;

use super::{OpenTemplate, is_given, templates_read};
use crate::analysis::{Binding, Target, TemplateFile, free_uses};
use crate::diagnostic::{Location, Span};
use crate::ide::navigate::origin;
use crate::ide::place::Analysed;
use crate::ide::{Definition, Definitions, Document, Workspace};
use crate::syntax::Name;

/// The name at a cursor, and what it stands for.
pub(super) fn binding_at(analysed: Analysed<'_>, offset: u32) -> Option<(Span, &Binding)> {
    let used = analysed.tables.references().iter().filter_map(|reference| match reference.target {
        Target::Binding(definition) => Some((reference.span, definition)),
        _ => None,
    });
    let defined = analysed.tables.bindings().iter().map(|binding| (binding.definition, binding.definition));
    let (span, definition) = used.chain(defined).find(|(span, _)| span.touches(offset) && !span.is_empty())?;
    Some((span, analysed.binding(definition)?))
}

/// The key in each call, or all its variables where no key is written.
fn declarations(
    template: &OpenTemplate,
    document: Document<'_>,
    analysed: Analysed<'_>,
    binding: &Binding,
) -> Vec<Definition> {
    let whole = |name: Location| Definition { whole: name.span, name };
    if !is_given(analysed, binding) {
        return vec![whole(analysed.file.location(binding.definition))];
    }
    let mut found = Vec::new();
    for (caller, names) in template.calls.iter().filter_map(|call| call.names()) {
        let keys = origin::of_key(document.workspace, caller, names, &binding.name);
        found.extend(keys.is_empty().then(|| whole(caller.file.location(names.span))).into_iter().chain(keys));
    }
    found.sort_by(|a, b| a.name.cmp(&b.name));
    found.dedup_by(|a, b| a.name == b.name);
    found
}

pub fn definitions(template: &OpenTemplate, document: Document<'_>, offset: u32) -> Option<Definitions> {
    let analysed = template.analysed(document)?;
    let (origin, targets) = match binding_at(analysed, offset) {
        Some((span, binding)) => (span, declarations(template, document, analysed, binding)),
        None => origin::key_at(analysed.file, offset)
            .map(|(_, key)| (key, origin::origins(document.workspace, analysed, key)))?,
    };
    (!targets.is_empty()).then_some(Definitions { origin, targets })
}

/// The declarations and the uses of the name at a cursor.
pub fn occurrences(
    template: &OpenTemplate,
    document: Document<'_>,
    offset: u32,
) -> Option<(Vec<Location>, Vec<Location>)> {
    let analysed = template.analysed(document)?;
    let (_, binding) = binding_at(analysed, offset)?;
    let declared = declarations(template, document, analysed, binding).into_iter().map(|it| it.name);
    Some((declared.collect(), analysed.uses_of(binding).map(|span| analysed.file.location(span)).collect()))
}

/// The templates that a module gives the key at a place to.
pub(super) fn templates_given(
    workspace: &dyn Workspace,
    analysed: Analysed<'_>,
    (name, key): (&Name, &Location),
) -> Vec<Arc<TemplateFile>> {
    let analysis = analysed.analysis;
    let mut reads = analysis.inputs.module.file_reads("templatefile");
    reads.retain(|read| {
        let names = Analysed::new(analysis, read.file).zip(read.names());
        names.is_some_and(|(caller, names)| {
            origin::of_key(workspace, caller, names, name).iter().any(|it| it.name == *key)
        })
    });
    reads.into_iter().flat_map(|read| templates_read(workspace, analysis, read)).collect()
}

pub fn uses_of_key(workspace: &dyn Workspace, analysed: Analysed<'_>, key: (&Name, &Location)) -> Vec<Location> {
    let in_template = |file: Arc<TemplateFile>| -> Vec<Location> {
        let uses = free_uses(file.template()).into_iter().filter(|found| found.root == key.0);
        uses.map(|found| file.source.location(found.root_span)).collect()
    };
    templates_given(workspace, analysed, key).into_iter().flat_map(in_template).collect()
}
