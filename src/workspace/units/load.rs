//! Checks a unit against the module that it runs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::files::UnitFiles;
use super::{Entry, Placed, SOURCE};
use crate::analysis::{Analysis, ValueFile, ValueFileRole};
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, Related};
use crate::limits::STACK_UNITS;
use crate::module::Module;
use crate::plan::Given;
use crate::syntax::{FileKind, Name};
use crate::terragrunt::{CACHE_FOLDER, Subject, UNIT_FILE, Unit, is_generated};
use crate::workspace::environments::load_order;
use crate::workspace::graph::Callee;
use crate::workspace::installed::is_installed;
use crate::workspace::loaded::LoadedModule;
use crate::workspace::outline::local_path;
use crate::workspace::paths::folder_of;
use crate::workspace::planning::Rooted;
use crate::workspace::read::start_of;
use crate::workspace::snapshot::Snapshot;
use crate::workspace::{Batch, Options};

impl Snapshot {
    /// A unit's module, with what the unit adds to it.
    pub(super) fn module_run_by(&self, key: &Path) -> Option<Arc<LoadedModule>> {
        let (graph, contexts) = (self.graph(), self.contexts());
        let tree = contexts.rooted_in(graph, key).next()?;
        Some(self.load(contexts.trees[tree].entry?, tree))
    }

    pub(in crate::workspace) fn load_unit(&self, placed: &Placed, tree: usize) -> Arc<LoadedModule> {
        let (key, mut surroundings) = (&placed.seat.key, self.surroundings(placed.seat.dir()));
        let host = UnitFiles::with_modules(self, key);
        let module = self.contexts().trees[tree].entry.map(|at| self.load(at, tree));
        let subject = module.as_ref().zip(placed.entry.as_ref()).map(|(module, entry)| Subject {
            analysis: &module.analysis,
            said: if entry.overlay.is_some() { module.said() } else { &[] },
            certainty: entry.certainty,
            calls: local_calls(module),
            loaded: self.loaded_values(&module.analysis, &placed.home),
        });
        let unit = Unit::check(&placed.seat, &host, subject, &placed.cycle);
        surroundings.children.extend(module.map(|module| (SOURCE, module)));
        if placed.is_cut {
            let summary =
                format!("This stack is not checked: the project's stacks generate more than {STACK_UNITS} units");
            surroundings.failures.push(Diagnostic::warning(
                Code::LimitExceeded,
                start_of(&placed.seat.original(key)),
                summary,
            ));
        }
        let stack = placed.seat.brought_by.as_ref().and_then(|block| self.source(&block.path));
        let loaded = Arc::new(LoadedModule::of_unit(unit, stack, surroundings));
        self.note_used(&loaded);
        loaded
    }

    /// Nothing unless a node is the module that the unit of a tree runs.
    pub(in crate::workspace) fn entry_of(&self, at: usize, tree: usize) -> Option<&Entry> {
        let tree = Some(&self.contexts().trees[tree]).filter(|tree| tree.entry == Some(at))?;
        self.graph().units.get(&tree.context.root)?.entry.as_ref()
    }

    /// The calls of local modules in the files that a unit adds to its module.
    pub(in crate::workspace) fn added_calls(&self, at: usize, tree: usize) -> impl Iterator<Item = (&Name, Callee)> {
        let (graph, context) = (self.graph(), &self.contexts().trees[tree].context);
        let unit = self.entry_of(at, tree).and_then(|_| graph.find(&context.root));
        let calls = unit.into_iter().flat_map(|unit| graph.nodes[unit].calls(context.dialect));
        calls.filter(|(name, _)| **name != SOURCE).map(move |(name, callee)| match callee {
            Callee::Module(child) if graph.children_first([child]).contains(&at) => (name, Callee::Cycle),
            _ => (name, callee),
        })
    }

    /// A module that no unit runs, with what units may add to it. Nothing if that is no concern of theirs.
    pub(in crate::workspace) fn as_left_by_units(&self, at: usize, module: &Module) -> Option<Arc<Module>> {
        let (graph, dir) = (self.graph(), &module.dir);
        let key: FilePath = dir.join(CACHE_FOLDER).into();
        if self.is_fragment(at) {
            return Some(self.module_of_files(&key, dir, module.files.clone(), true));
        }
        let customary = graph.units.generated_beside.get(folder_of(dir)).filter(|_| graph.nodes[at].callers.is_empty());
        let stand_in = customary?.lacked_by(module)?;
        Some(self.module_of_files(&key, dir, module.files.iter().cloned().chain([Arc::new(stand_in)]).collect(), false))
    }

    /// Whether a folder's code is only run with other code, which may declare anything.
    pub(in crate::workspace) fn is_fragment(&self, at: usize) -> bool {
        let (units, node) = (&self.graph().units, &self.graph().nodes[at]);
        let listing = self.files.disk.listing(&node.dir);
        // Units may take files for the text of those that they generate.
        let is_taken = || listing.of_kind(FileKind::Config).any(|path| units.askers.contains_key(path));
        units.written_into.contains(&node.dir) || node.callers.is_empty() && (listing.has_json_unit || is_taken())
    }

    /// The open files that are shown with a unit, and the other units that read them.
    pub(in crate::workspace) fn fellow_readers(&self, at: usize) -> (Vec<&FilePath>, BTreeSet<usize>) {
        let key = &self.graph().nodes[at].dir;
        let files = self.graph().unit(at).into_iter().flat_map(|unit| &unit.outline.files);
        let shown: Vec<_> = files.filter(|path| self.document(path).is_some() && self.owner_of(path) == *key).collect();
        let readers = shown.iter().flat_map(|path| self.readers_of(path)).map(|(reader, _)| reader);
        let others = readers.filter(|&reader| reader != at).collect();
        (shown, others)
    }

    /// The files of values that Terraform loads by name. One in the unit's folder is copied over the module's.
    fn loaded_values(&self, module: &Analysis, home: &FilePath) -> Vec<Given> {
        let listings = [&module.inputs.module.dir, home].map(|dir| self.files.listing(dir));
        let paths = listings.iter().flat_map(|listing| listing.of_kind(FileKind::Values));
        let ordered: BTreeMap<_, &FilePath> = paths.filter_map(|path| Some((load_order(path)?, path))).collect();
        let loaded = ordered.into_values().map(|path| self.source(path).map_or(Given::Unknown, Given::File));
        // The command line may pass any of the module's other files.
        let is_spare = |it: &&ValueFile| {
            load_order(&it.file.path).is_none() && !self.graph().units.askers.contains_key(&it.file.path)
        };
        let spare = module.inputs.value_files.iter().filter(|it| it.role != ValueFileRole::Doubtful).filter(is_spare);
        loaded.chain(spare.map(|it| Given::Doubted(it.file.clone()))).collect()
    }

    pub fn unit(&self, key: &Path) -> Option<Arc<Unit>> {
        self.graph().units.get(key)?;
        self.loaded(key)?.unit.clone()
    }

    /// Those that run the module in a folder, and those that read the outputs of one that does.
    pub(in crate::workspace) fn units_round(&self, dir: &Path) -> Vec<Arc<Unit>> {
        let units = &self.graph().units;
        let running = units.all().filter(|(_, unit)| unit.compared().is_some_and(|entry| *entry.dir == *dir));
        let keys: BTreeSet<_> = running.flat_map(|(key, _)| units.dependents_of(key).iter().chain([key])).collect();
        keys.into_iter().filter_map(|key| self.unit(key)).collect()
    }

    /// The node that is planned in a folder: its unit, or else its module.
    pub(in crate::workspace) fn run_in(&self, dir: &FilePath) -> FilePath {
        let key = dir.join(UNIT_FILE);
        if self.graph().units.get(&key).is_some() { key.into() } else { dir.clone() }
    }
}

/// Those that the module makes, and that its local children make in turn.
fn local_calls(module: &Arc<LoadedModule>) -> Vec<(FilePath, Location)> {
    let top = &module.analysis.inputs.module.dir;
    let is_copied = |dir: &Path| is_installed(dir) == is_installed(top);
    let mut calls = Vec::new();
    for loaded in Rooted::new(module).modules {
        let module = &loaded.analysis.inputs.module;
        for call in module.calls.values().filter(|call| is_copied(&module.dir) && !is_generated(&call.file.path)) {
            let called = call.source().and_then(|source| local_path(&module.dir, source));
            let written = call.attribute("source").filter(|_| loaded.child(&call.name().name).is_some());
            calls.extend(called.zip(written).map(|(dir, (file, it))| (dir.into(), file.location(it.value.span))));
        }
    }
    calls
}

/// Moves the failure of a unit's plan to its input, where the module is not the user's to change.
pub fn show_in_unit(unit: &Unit, failure: &mut Diagnostic) {
    unit.blame(failure);
    if !is_installed(&failure.location.path) {
        return;
    }
    let input = failure.related.iter().position(|it| !is_installed(&it.location.path));
    let input = input.map(|position| failure.related.remove(position).location);
    if let Some(place) = input.or_else(|| unit.source.clone().filter(|_| !is_generated(&failure.location.path))) {
        let location = std::mem::replace(&mut failure.location, place);
        failure.related.push(Related { location, message: "it fails here, in the unit's module".into() });
    }
}

/// The files of units and stacks in the project of a folder, and those that they include or read.
pub fn terragrunt_files(dir: &Path) -> BTreeSet<FilePath> {
    let Ok(batch) = Batch::new(&[dir.to_owned()], Options::default()) else { return BTreeSet::new() };
    batch.snapshot.graph().units.readers.values().flatten().map(|(_, path)| path.clone()).collect()
}
