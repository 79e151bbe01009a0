//! Definitions, references, highlights and reference counts.

pub mod address;
pub mod origin;
mod readers;
pub mod subject;
pub mod test_files;
pub mod uses;

use rustc_hash::FxHashMap;

use self::subject::Subject;
use self::uses::Uses;
use super::place::{self, Analysed};
use super::{Definition, Definitions, Document, Highlight, Lens, Opened, links, template, terragrunt};
use crate::analysis::Target;
use crate::diagnostic::{Location, Span};
use crate::syntax::{FileKind, Node};

/// What a cursor is on.
enum Named {
    Declared(Subject),
    /// An attribute of an object, and where it is defined.
    Key(Span, Vec<Definition>),
}

fn named_at(document: Document<'_>, analysed: Analysed<'_>, offset: u32) -> Option<Named> {
    let key = || {
        let (_, span) = origin::key_at(analysed.file, offset)?;
        let origins = origin::origins(document.workspace, analysed, span);
        let output = origins.first().and_then(|first| output_declared_at(document, &first.name, span));
        output.map(Named::Declared).or((!origins.is_empty()).then_some(Named::Key(span, origins)))
    };
    let declared = Subject::at(document, offset).map(Named::Declared);
    declared.or_else(key).or_else(|| Subject::led_to(analysed, offset).map(Named::Declared))
}

/// The declared thing at a cursor, an output that is read through a local or a `for` variable included.
pub fn subject_at(document: Document<'_>, offset: u32) -> Option<Subject> {
    match Opened::of(document)? {
        Opened::Module(analysed) => match named_at(document, analysed, offset)? {
            Named::Declared(subject) => Some(subject),
            Named::Key(..) => None,
        },
        Opened::Template(_) => None,
        Opened::Unit(_) => terragrunt::subject_at(document, offset),
    }
}

fn output_declared_at(document: Document<'_>, name: &Location, span: Span) -> Option<Subject> {
    let module = document.workspace.analysis(name.path.parent()?)?.inputs.module.clone();
    let output = module.outputs.iter().find(|(_, it)| it.file.location(it.name().span) == *name)?.0.clone();
    Some(Subject { span, module, target: Target::Output(output) })
}

pub fn definitions(document: Document<'_>, offset: u32) -> Option<Definitions> {
    match Opened::of(document)? {
        Opened::Module(analysed) => definitions_in_module(document, analysed, offset),
        Opened::Template(template) => template::definitions(&template, document, offset),
        Opened::Unit(reading) => terragrunt::definitions(document, reading, offset),
    }
}

fn definitions_in_module(document: Document<'_>, analysed: Analysed<'_>, offset: u32) -> Option<Definitions> {
    match named_at(document, analysed, offset) {
        Some(Named::Declared(it)) => {
            let target = terragrunt::written_for(document.workspace, &it, it.definition(analysed)?)?;
            Some(Definitions { origin: it.span, targets: vec![target] })
        }
        Some(Named::Key(origin, targets)) => Some(Definitions { origin, targets }),
        None => called_module(analysed, offset).or_else(|| rendered_templates(document, analysed, offset)),
    }
}

/// From the path in a call of `templatefile` to its files.
fn rendered_templates(document: Document<'_>, analysed: Analysed<'_>, offset: u32) -> Option<Definitions> {
    let calls = links::templates(document.workspace, analysed);
    let (origin, paths) = calls.into_iter().find(|(span, _)| span.touches(offset))?;
    let start = |path| Definition { name: Location { path, span: Span::default() }, whole: Span::default() };
    Some(Definitions { origin, targets: paths.into_iter().map(start).collect() })
}

/// From a call's `source` to the module's main file.
fn called_module(analysed: Analysed<'_>, offset: u32) -> Option<Definitions> {
    let nodes = place::nodes_at(analysed.file, offset);
    let [Node::Block(call), Node::Attribute(source), ..] = nodes.as_slice() else { return None };
    let name =
        call.label(0).filter(|_| matches!(&*call.kind.name, "module" | "component") && source.name.name == "source")?;
    let main = links::main_file(&place::child(analysed.analysis, name)?.module)?;
    let start = Definition { name: main.location(Span::default()), whole: Span::default() };
    Some(Definitions { origin: source.value.span, targets: vec![start] })
}

pub fn references(document: Document<'_>, offset: u32, with_declaration: bool) -> Vec<Location> {
    let (declarations, uses) = occurrences(document, offset, true).unwrap_or_default();
    declarations.into_iter().filter(|_| with_declaration).chain(uses).collect()
}

pub fn highlights(document: Document<'_>, offset: u32) -> Vec<Highlight> {
    let (declarations, uses) = occurrences(document, offset, false).unwrap_or_default();
    let all = declarations.iter().map(|at| (at, true)).chain(uses.iter().map(|at| (at, false)));
    let here = all.filter(|(at, _)| at.path == document.file.path);
    here.map(|(at, is_declaration)| Highlight { span: place::unquoted(document.file, at.span), is_declaration })
        .collect()
}

/// The declarations and the uses of what a cursor is on. Unless `everywhere`, only uses in this file need be there.
fn occurrences(document: Document<'_>, offset: u32, everywhere: bool) -> Option<(Vec<Location>, Vec<Location>)> {
    let analysed = match Opened::of(document)? {
        Opened::Module(analysed) => analysed,
        Opened::Template(template) => return template::occurrences(&template, document, offset),
        Opened::Unit(reading) => return terragrunt::occurrences(document, reading, offset, everywhere),
    };
    let (declarations, mut uses): (Vec<Location>, Vec<Location>) = match named_at(document, analysed, offset)? {
        Named::Declared(subject) => {
            // Highlights follow the cursor, so they must not load the whole workspace.
            let is_local =
                matches!(subject.target, Target::Binding(_)) || !everywhere && analysed.file.kind != FileKind::Test;
            let uses = if is_local {
                let references = analysed.tables.references().iter();
                let same = references.filter(|reference| subject.is_named_by(analysed.analysis, &reference.target));
                same.map(|reference| analysed.file.location(reference.span)).collect()
            } else {
                let owner = document.workspace.analysis(&subject.module.dir)?;
                let uses = Uses::of(document.workspace, &owner, Some(&subject.target));
                uses.found.into_iter().map(|(_, at)| at).collect()
            };
            let written =
                subject.definition(analysed).and_then(|it| terragrunt::written_for(document.workspace, &subject, it));
            (written.map(|definition| definition.name).into_iter().collect(), uses)
        }
        Named::Key(_, origins) => {
            let declarations: Vec<Location> = origins.into_iter().map(|origin| origin.name).collect();
            let name = origin::key_at(analysed.file, offset)?.0;
            let mut uses = Vec::new();
            if everywhere {
                uses.extend(
                    declarations
                        .iter()
                        .flat_map(|key| template::uses_of_key(document.workspace, analysed, (name, key))),
                );
                let dir = declarations.first()?.path.parent()?;
                let modules = document.workspace.analysis(dir).into_iter().chain(document.workspace.callers(dir));
                for analysis in modules {
                    for other in Analysed::all(&analysis).filter(|other| other.file.path != analysed.file.path) {
                        uses.extend(key_uses(document, other, name, &declarations));
                    }
                }
            }
            uses.extend(key_uses(document, analysed, name, &declarations));
            (declarations, uses)
        }
    };
    uses.retain(|at| declarations.binary_search(at).is_err());
    uses.sort();
    uses.dedup();
    Some((declarations, uses))
}

/// `declarations` are in order.
fn key_uses(document: Document<'_>, analysed: Analysed<'_>, name: &str, declarations: &[Location]) -> Vec<Location> {
    let mut uses = Vec::new();
    analysed.file.body.walk(&mut |expr| {
        for (_, span) in origin::keys_of(expr).into_iter().filter(|(key, _)| *key == name) {
            let origins = origin::origins(document.workspace, analysed, span);
            if origins.iter().any(|origin| declarations.binary_search(&origin.name).is_ok()) {
                uses.push(analysed.file.location(span));
            }
        }
    });
    uses
}

pub fn lenses(document: Document<'_>) -> Vec<Lens> {
    let Some(analysed) = document.analysed().filter(|it| it.file.kind.is_code()) else { return Vec::new() };
    let mut by_target: FxHashMap<Target, Vec<Location>> = FxHashMap::default();
    for (target, at) in Uses::of(document.workspace, analysed.analysis, None).found {
        by_target.entry(target).or_default().push(at);
    }
    // Resources use a default provider configuration without naming it, so a count would mislead.
    let counted = subject::declared_in(analysed).filter(|(_, it)| !matches!(it, Target::Provider { alias: None, .. }));
    let mut lenses: Vec<Lens> = counted
        .map(|(span, target)| Lens { span, references: by_target.remove(&target).unwrap_or_default() })
        .collect();
    lenses.sort_by_key(|lens| lens.span);
    lenses
}
