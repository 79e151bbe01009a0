//! Definitions, references and links in a unit's files.

use std::path::Path;

use super::{Reading, origin, units_reading};
use crate::analysis::Target;
use crate::diagnostic::{FilePath, Location, Span};
use crate::ide::links::main_file;
use crate::ide::navigate::origin::key_at;
use crate::ide::navigate::subject::{self, Subject};
use crate::ide::navigate::uses::Uses;
use crate::ide::{Definition, Definitions, Document, Link, LinkTarget, Workspace, place, words};
use crate::syntax::{ExprKind, Node, Step};
use crate::terragrunt::{self, Meaning, is_generated};

/// The variable or the output at a cursor, as the module of each unit declares it.
fn subjects_at(document: Document<'_>, offset: u32) -> impl Iterator<Item = Subject> {
    let workspace = document.workspace;
    // Only a key or a step can be one, and asking each of many units is dear.
    let units =
        units_reading(workspace, &document.file.path).take_while(move |_| key_at(document.file, offset).is_some());
    units.filter_map(move |(unit, path)| {
        let link = Reading::of(&unit, &path)?.link_at(offset)?;
        let (module, target) = match &link.meaning {
            Meaning::Variable(name) => (unit.module.clone()?, Target::Variable(name.clone())),
            Meaning::Output { unit, name } => (workspace.unit_at(unit)?.module.clone()?, Target::Output(name.clone())),
            _ => return None,
        };
        Some(Subject { span: link.at.span, module: module.inputs.module.clone(), target })
    })
}

pub fn subject_at(document: Document<'_>, offset: u32) -> Option<Subject> {
    subjects_at(document, offset).next()
}

/// Where a target is declared, in a file that the user writes: for a generated one, that is in a `generate` block.
pub fn written_for(workspace: &dyn Workspace, subject: &Subject, definition: Definition) -> Option<Definition> {
    if !is_generated(&definition.name.path) {
        return Some(definition);
    }
    let (name, dir) = (subject::name_of(&subject.target)?, &subject.module.dir);
    let units = workspace.units_using(dir);
    let running = units.iter().filter(|unit| unit.module.as_ref().is_some_and(|it| it.inputs.module.dir == *dir));
    running.flat_map(|unit| Reading::merged(unit)).find_map(|Reading { file, .. }| {
        let mentions = || file.body.blocks_of("generate").flat_map(|it| words::mentions(file, it.body.span, name));
        let is_label = |span: &Span| file.text[..span.start as usize].ends_with('"');
        let span = mentions().find(is_label).or_else(|| mentions().next())?;
        Some(Definition { name: file.location(span), whole: span })
    })
}

fn declaration_of(workspace: &dyn Workspace, subject: &Subject) -> Option<Definition> {
    written_for(workspace, subject, subject::definition(&subject.module, &subject.target)?)
}

/// The name at a cursor, and the locals, keys or labels that it stands for.
fn declared_at(reading: Reading<'_>, offset: u32) -> Option<(Span, Vec<Location>)> {
    if let Some(link) = reading.link_at(offset)
        && let Meaning::Declared(declared) = &link.meaning
    {
        return Some((link.at.span, vec![declared.clone()]));
    }
    let nodes = place::nodes_at(reading.file, offset);
    let own = |span: Span| span.touches(offset).then(|| (span, vec![reading.file.location(span)]));
    match nodes.as_slice() {
        [Node::Block(block)] => return own(block.labels.first()?.span),
        [Node::Block(block), Node::Attribute(local)] if block.kind.name == "locals" => return own(local.name.span),
        _ => {}
    }
    let (_, key) = key_at(reading.file, offset)?;
    let reads_it = |steps: &[Step]| steps.iter().filter_map(place::step_key).any(|(_, it)| it == key);
    let traversal =
        place::expressions(&nodes).rfind(|it| matches!(&it.kind, ExprKind::Traversal(_, all) if reads_it(all)));
    let Some(traversal) = traversal else { return own(key) };
    let names: Vec<Location> =
        origin::origins(reading, traversal, key.end).into_iter().filter_map(|it| it.name()).collect();
    (!names.is_empty()).then_some((key, names))
}

/// The file to open for a path.
fn file_for(workspace: &dyn Workspace, reading: Reading<'_>, meaning: &Meaning) -> Option<FilePath> {
    let is_there = |path: &Path| {
        let (name, dir) = (path.file_name().unwrap_or_default(), path.parent().unwrap_or(path));
        workspace.files_in(dir).iter().any(|it| **it == *name)
    };
    match (meaning, &reading.unit.module) {
        (Meaning::Unit(key), _) => Some(workspace.unit_at(key)?.seat.original(key)),
        (Meaning::Path(dir), Some(module)) if module.inputs.module.dir == *dir => {
            main_file(&module.inputs.module).map(|file| file.path.clone())
        }
        (Meaning::Path(path), _) => is_there(path).then(|| path.clone()),
        _ => None,
    }
}

pub fn definitions(document: Document<'_>, reading: Reading<'_>, offset: u32) -> Option<Definitions> {
    let workspace = document.workspace;
    let mut subjects: Vec<Subject> = subjects_at(document, offset).collect();
    subjects.sort_by(|one, other| one.module.dir.cmp(&other.module.dir));
    subjects.dedup_by(|one, other| one.module.dir == other.module.dir);
    if let Some(first) = subjects.first() {
        let mut targets: Vec<_> = subjects.iter().filter_map(|subject| declaration_of(workspace, subject)).collect();
        targets.dedup_by(|one, other| one.name == other.name);
        return Some(Definitions { origin: first.span, targets });
    }
    let (origin, names) = declared_at(reading, offset).or_else(|| {
        let link = reading.link_at(offset)?;
        let start = Location { path: file_for(workspace, reading, &link.meaning)?, span: Span::default() };
        Some((link.at.span, vec![start]))
    })?;
    let targets = names.into_iter().map(|name| Definition { whole: name.span, name });
    Some(Definitions { origin, targets: targets.collect() })
}

/// The declarations and the uses of what a cursor is on. Unless `everywhere`, only uses in this file need be there.
pub fn occurrences(
    document: Document<'_>,
    reading: Reading<'_>,
    offset: u32,
    everywhere: bool,
) -> Option<(Vec<Location>, Vec<Location>)> {
    let workspace = document.workspace;
    if let Some(subject) = everywhere.then(|| subject_at(document, offset)).flatten() {
        let uses = Uses::of(workspace, &*workspace.analysis(&subject.module.dir)?, Some(&subject.target));
        let declaration = declaration_of(workspace, &subject).map(|definition| definition.name);
        return Some((Vec::from_iter(declaration), uses.found.into_iter().map(|(_, at)| at).collect()));
    }
    if let Some(link) = reading.link_at(offset).filter(|it| matches!(it.meaning, Meaning::Output { .. })) {
        let same = reading.links().iter().filter(|other| other.meaning == link.meaning);
        return Some((Vec::new(), same.map(|other| other.at.clone()).collect()));
    }
    let (span, declarations) = declared_at(reading, offset)?;
    let name = reading.file.slice(place::unquoted(reading.file, span));
    let mut uses = uses_in(reading, name, &declarations);
    for (unit, _) in units_reading(workspace, &declarations.first()?.path).take_while(|_| everywhere) {
        uses.extend(Reading::all(&unit).flat_map(|reading| uses_in(reading, name, &declarations)));
    }
    uses.sort();
    uses.dedup();
    Some((declarations, uses))
}

fn uses_in(reading: Reading<'_>, name: &str, declarations: &[Location]) -> Vec<Location> {
    let is_use = |meaning: &Meaning| matches!(meaning, Meaning::Declared(it) if declarations.contains(it));
    let mut uses: Vec<Location> =
        reading.links().iter().filter(|it| is_use(&it.meaning)).map(|it| it.at.clone()).collect();
    reading.file.body.walk(&mut |expr| {
        for (_, key) in place::flat_steps(expr).into_iter().filter_map(place::step_key).filter(|(it, _)| *it == name) {
            let mut names = origin::origins(reading, expr, key.end).into_iter().filter_map(|origin| origin.name());
            uses.extend(names.any(|it| declarations.contains(&it)).then(|| reading.file.location(key)));
        }
    });
    uses
}

/// Those of the paths that are written out.
pub fn links(workspace: &dyn Workspace, reading: Reading<'_>) -> Vec<Link> {
    let link = |link: &terragrunt::Link| {
        let span =
            Some(place::unquoted(reading.file, link.at.span)).filter(|it| *it != link.at.span && !it.is_empty())?;
        Some(Link { span, target: LinkTarget::File(file_for(workspace, reading, &link.meaning)?) })
    };
    reading.links().iter().filter_map(link).collect()
}
