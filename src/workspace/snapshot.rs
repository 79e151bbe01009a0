//! The documents and settings of one moment, and the analyses that follow from them.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Options;
use super::contexts::{Context, Contexts};
use super::dialect::Dialect;
use super::document::{Document, Source};
use super::files::Files;
use super::graph::Graph;
use super::layout::home_of;
use super::load::{LoadedFolder, Surroundings};
use super::loaded::{LoadedModule, pairwise};
use super::memo::Memo;
use super::outline::Outline;
use super::paths::folder_of;
use super::placement::Placements;
use super::planning::Planned;
use super::schemas::Schemas;
use super::survey::Survey;
use super::templates::Templates;
use super::units::Units;
use super::values::Replays;
use super::verdict::Tally;
use crate::analysis::Inputs;
use crate::diagnostic::{Diagnostic, FilePath};
use crate::module::Module;
use crate::providers::Providers;
use crate::secrets::Mask;
use crate::syntax::SourceFile;

/// How many modules stay in memory beside those that the open files need.
const SPARE_MODULES: usize = 32;

/// The last result for each folder and context. It is never invalidated: it is reused only where its inputs are the same.
#[derive(Default)]
pub struct Memory {
    modules: Memo<Arc<Built>>,
    analyses: Memo<Arc<Mutex<ByContext>>>,
    /// Is read where this has nothing, and never written.
    trunk: Option<Arc<Memory>>,
}

impl Memory {
    fn find<T>(&self, get: impl Fn(&Self) -> Option<T>) -> Option<T> {
        std::iter::successors(Some(self), |memory| memory.trunk.as_deref()).find_map(get)
    }
}

type ByContext = FxHashMap<Context, Arc<LoadedModule>>;

struct Built {
    files: Vec<Arc<SourceFile>>,
    incomplete: bool,
    module: Arc<Module>,
}

type OpenOutlines = FxHashMap<FilePath, Arc<Outline>>;

/// How the files of a project hang together.
struct Structure {
    graph: Graph,
    contexts: Contexts,
    placements: Placements,
    templates: Templates,
}

/// The structure outlives an edit, unless that changes the outline of an open module or of a unit.
#[derive(Default)]
pub struct LastStructure(Mutex<Option<(OpenOutlines, Files, Arc<Structure>)>>);

#[derive(Clone, Default)]
pub struct Basis {
    pub(super) files: Files,
    pub(super) options: Arc<Options>,
    /// The folders that `options.var_files` were named for.
    pub(super) named_folders: Arc<[FilePath]>,
    /// The roots of the modules that were named. Only these get `options.substitutes`.
    pub(super) named_roots: Arc<FxHashSet<FilePath>>,
    /// What is known beside the documents.
    pub(super) survey: Arc<Survey>,
    /// An editor has been given the survey.
    pub(super) is_indexed: bool,
    pub(super) schemas: Arc<Schemas>,
    /// Nothing in a batch.
    pub(super) memory: Option<Arc<Memory>>,
    pub(super) last_structure: Arc<LastStructure>,
}

pub struct Snapshot {
    basis: Basis,
    structure: OnceLock<Arc<Structure>>,
    /// The one whose contexts come first, if not each module's own choice.
    pub(super) dialect: Option<Dialect>,
    pub(super) folders: Arc<Memo<Arc<LoadedFolder>>>,
    /// Of the files that several folders read, by real path.
    pub(super) tallies: Memo<Arc<Tally>>,
    /// Of Terragrunt's files, by real path.
    pub(super) masks: Memo<Option<Arc<Mask>>>,
    /// By dialect and root.
    pub(super) plans: [Memo<Arc<Planned>>; 2],
    pub(super) replays: Replays,
    used: Arc<Mutex<Used>>,
}

#[derive(Default)]
struct Used {
    modules: Vec<Arc<LoadedModule>>,
    roots: BTreeSet<FilePath>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl std::ops::Deref for Snapshot {
    type Target = Basis;

    fn deref(&self) -> &Basis {
        &self.basis
    }
}

impl Snapshot {
    pub(super) fn new(basis: Basis) -> Self {
        Self {
            basis,
            structure: OnceLock::new(),
            dialect: None,
            folders: Arc::default(),
            tallies: Memo::default(),
            masks: Memo::default(),
            plans: Default::default(),
            replays: Replays::default(),
            used: Arc::default(),
        }
    }

    /// The same moment, as one tool reads it.
    pub(super) fn in_dialect(&self, dialect: Dialect) -> Self {
        self.structure();
        let (structure, folders, used) = (self.structure.clone(), self.folders.clone(), self.used.clone());
        Self { structure, dialect: Some(dialect), folders, used, ..Self::new(self.basis.clone()) }
    }

    /// A moment that no later snapshot follows, with other texts in some nodes. Its analyses are freed with it.
    pub(super) fn branch(&self, files: Files, edited: &[usize]) -> Self {
        let memory = Some(Arc::new(Memory { trunk: self.memory.clone(), ..Memory::default() }));
        let branch = Self::new(Basis { files, memory, last_structure: Arc::default(), ..self.basis.clone() });
        let nodes = &self.graph().nodes;
        let outline = |dir: &FilePath| Outline::of(&branch.module(dir).0, &branch.files.listing(dir));
        let stands = |&at: &usize| self.graph().unit(at).is_some() || *nodes[at].outline == outline(&nodes[at].dir);
        if edited.iter().all(stands) && self.graph().units.stand(&branch, branch.files.unlike(&self.files)) {
            return Self { structure: self.structure.clone(), ..branch };
        }
        branch
    }

    pub fn providers(&self) -> &Providers {
        &self.schemas.providers
    }

    pub fn document(&self, path: &Path) -> Option<&Arc<Document>> {
        self.files.documents.get(path)
    }

    pub fn text(&self, path: &Path) -> Option<Arc<str>> {
        self.files.text(path)
    }

    /// A file's tree, with no analysis.
    pub fn source(&self, path: &FilePath) -> Option<Arc<SourceFile>> {
        self.tree(path).ok()
    }

    /// A batch keeps no tree of the disk, so its trials take those that they have made modules of.
    fn tree(&self, path: &FilePath) -> Source {
        let remembered = || {
            let built = self.memory.as_ref()?.find(|it| it.modules.get(folder_of(path)))?;
            let at = built.files.binary_search_by(|file| file.path.cmp(path)).ok()?;
            Some(built.files[at].clone()).filter(|_| self.files.document_for(path).is_none())
        };
        let remembered = (!self.files.disk.keeps_trees).then(remembered).flatten();
        remembered.map_or_else(|| self.files.source(path), Ok)
    }

    /// The folders that the documents are checked with, in order.
    pub fn open_folders(&self) -> Vec<FilePath> {
        let mut dirs = Vec::new();
        for path in self.files.documents.keys() {
            let renderers = self.renderers_of(path);
            dirs.extend(renderers.is_empty().then(|| self.holder_of(path)));
            dirs.extend(renderers.into_iter().map(|at| self.graph().nodes[at].dir.clone()));
        }
        dirs.sort();
        dirs.dedup();
        dirs
    }

    /// All modules that were needed so far, installed ones too.
    pub fn used(&self) -> Vec<Arc<LoadedModule>> {
        lock(&self.used).modules.clone()
    }

    pub(super) fn used_roots(&self) -> BTreeSet<FilePath> {
        lock(&self.used).roots.clone()
    }

    pub(super) fn graph(&self) -> &Graph {
        &self.structure().graph
    }

    pub(super) fn contexts(&self) -> &Contexts {
        &self.structure().contexts
    }

    pub(super) fn placements(&self) -> &Placements {
        &self.structure().placements
    }

    pub(super) fn templates(&self) -> &Templates {
        &self.structure().templates
    }

    fn structure(&self) -> &Structure {
        self.structure.get_or_init(|| {
            let mut open = OpenOutlines::default();
            for dir in self.files.documents.keys().map(|path| folder_of(path)) {
                let outline = |dir: &FilePath| Arc::new(Outline::of(&self.module(dir).0, &self.files.listing(dir)));
                open.entry(dir.into()).or_insert_with_key(outline);
            }
            let mut last = lock(&self.last_structure.0);
            if let Some((_, files, structure)) = last.as_mut().filter(|(outlines, ..)| *outlines == open)
                && structure.graph.units.stand(self, self.files.unlike(files))
            {
                files.clone_from(&self.files);
                return structure.clone();
            }
            let homes = self.files.documents.keys().map(|path| home_of(&self.files, path));
            let above = self.files.documents.keys().flat_map(|path| self.modules_above(path));
            let seeds: Vec<FilePath> = self.survey.folders.iter().cloned().chain(homes).chain(above).collect();
            let outline_of = |dir: &FilePath| open.get(dir).cloned().unwrap_or_else(|| self.files.disk.outline(dir));
            let graph = Graph::new(&self.files, &seeds, Units::new(self), outline_of);
            let (contexts, placements) = (Contexts::new(&self.files, &graph), Placements::new(self, &graph));
            let templates = Templates::new(&self.files, &graph, &contexts);
            let structure = Arc::new(Structure { graph, contexts, placements, templates });
            *last = Some((open, self.files.clone(), structure.clone()));
            structure
        })
    }

    /// What a folder declares, and why some of its files could not be read.
    pub(super) fn module(&self, dir: &FilePath) -> (Arc<Module>, Vec<Diagnostic>) {
        let mut unreadable = Vec::new();
        let listing = self.files.listing(dir);
        let read = |path| self.tree(path).map_err(|failure| unreadable.push(*failure)).ok();
        let files: Vec<_> = listing.code().filter_map(read).collect();
        (self.module_of_files(dir, dir, files, !unreadable.is_empty()), unreadable)
    }

    /// The last module that was made under `key`, if its files are the same.
    pub(super) fn module_of_files(
        &self,
        key: &FilePath,
        dir: &FilePath,
        files: Vec<Arc<SourceFile>>,
        incomplete: bool,
    ) -> Arc<Module> {
        let Some(memory) = &self.memory else { return Arc::new(Module::new(dir.clone(), files, incomplete)) };
        let is_current =
            |last: &Arc<Built>| last.incomplete == incomplete && pairwise(&last.files, &files, Arc::ptr_eq);
        if let Some(last) = memory.find(|it| it.modules.get(key)).filter(is_current) {
            return last.module.clone();
        }
        let module = Arc::new(Module::new(dir.clone(), files.clone(), incomplete));
        memory.modules.set(key.clone(), Arc::new(Built { files, incomplete, module: module.clone() }));
        module
    }

    pub(super) fn analyse(&self, inputs: Inputs, surroundings: Surroundings, context: &Context) -> Arc<LoadedModule> {
        let Some(memory) = &self.memory else {
            return Arc::new(LoadedModule::new(&self.files, inputs, surroundings, None));
        };
        let last = memory.find(|it| it.analyses.get(&inputs.module.dir)).and_then(|by_context| {
            let by_context = lock(&by_context);
            by_context.get(context).or_else(|| by_context.values().next()).cloned()
        });
        let loaded = match &last {
            Some(last) if last.is_made_of(&self.files, &inputs, &surroundings) => last.clone(),
            _ => {
                tracing::debug!("analysing {}", inputs.module.dir.display());
                Arc::new(LoadedModule::new(&self.files, inputs, surroundings, last.as_deref()))
            }
        };
        self.note_used(&loaded);
        loaded
    }

    pub(super) fn note_used(&self, loaded: &Arc<LoadedModule>) {
        if self.memory.is_some() {
            lock(&self.used).modules.push(loaded.clone());
        }
    }

    /// Keeps a result for later snapshots to start from.
    pub(super) fn remember(&self, context: &Context, loaded: &Arc<LoadedModule>) {
        let Some(memory) = &self.memory else { return };
        let by_context = memory.analyses.get_or(&loaded.analysis.inputs.module.dir, Arc::default);
        lock(&by_context).insert(context.clone(), loaded.clone());
        lock(&self.used).roots.insert(context.workdir.clone());
    }

    /// Frees the modules that this snapshot has not needed, once there are many.
    pub fn drop_unused(&self) {
        let used = self.used();
        let Some(memory) = self.memory.as_ref().filter(|memory| memory.modules.len() > used.len() + SPARE_MODULES)
        else {
            return;
        };
        let dirs: FxHashSet<&Path> = used.iter().map(|loaded| &*loaded.analysis.inputs.module.dir).collect();
        memory.modules.retain(|dir, _| dirs.contains(dir));
        memory.analyses.retain(|dir, _| dirs.contains(dir));
        self.files.disk.keep_only(&used.iter().flat_map(|loaded| loaded.paths()).cloned().collect());
    }
}
