//! The documents and settings of one moment, and the analyses that follow from them.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Options;
use super::analysed::{Analysed, pairwise};
use super::document::Document;
use super::files::Files;
use super::graph::Graph;
use super::layout::owner_of;
use super::load::Surroundings;
use super::memo::Memo;
use super::outline::Outline;
use super::paths::folder_of;
use super::schemas::Schemas;
use crate::analysis::Inputs;
use crate::diagnostic::{Diagnostic, FilePath};
use crate::module::Module;
use crate::providers::Providers;
use crate::syntax::{FileKind, SourceFile};

/// How many modules stay in memory beside those that the open files need.
const SPARE_MODULES: usize = 32;

/// The last result for each folder. It is never invalidated: it is reused only where its inputs are the same.
#[derive(Default)]
pub struct Memory {
    modules: Memo<Arc<Built>>,
    analyses: Memo<Arc<Analysed>>,
}

struct Built {
    files: Vec<Arc<SourceFile>>,
    incomplete: bool,
    module: Arc<Module>,
}

type OpenOutlines = FxHashMap<FilePath, Arc<Outline>>;

/// The graph, which outlives an edit unless that changes the outline of an open module.
#[derive(Default)]
pub struct LastGraph(Mutex<Option<(OpenOutlines, Arc<Graph>)>>);

#[derive(Clone, Default)]
pub struct Basis {
    pub(super) files: Files,
    pub(super) options: Arc<Options>,
    /// The folders that `options.var_files` were named for.
    pub(super) named_folders: Arc<[FilePath]>,
    /// The folders that are known to hold modules, beside those of the documents.
    pub(super) seeds: Arc<[FilePath]>,
    pub(super) schemas: Arc<Schemas>,
    /// Nothing in a batch.
    pub(super) memory: Option<Arc<Memory>>,
    pub(super) last_graph: Arc<LastGraph>,
}

pub struct Snapshot {
    basis: Basis,
    graph: OnceLock<Arc<Graph>>,
    analysed: Memo<Arc<Analysed>>,
    /// All analyses that were needed so far, installed modules' too.
    used: Mutex<Vec<Arc<Analysed>>>,
}

impl std::ops::Deref for Snapshot {
    type Target = Basis;

    fn deref(&self) -> &Basis {
        &self.basis
    }
}

impl Snapshot {
    pub(super) fn new(basis: Basis) -> Self {
        Self { basis, graph: OnceLock::new(), analysed: Memo::default(), used: Mutex::default() }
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
        self.files.source(path).ok()
    }

    /// The folder that a file is checked with.
    pub fn owner_of(&self, path: &Path) -> FilePath {
        owner_of(&self.files, path)
    }

    /// The folders that the documents are checked with, in order.
    pub fn open_folders(&self) -> Vec<FilePath> {
        let mut dirs: Vec<FilePath> = self.files.documents.keys().map(|path| self.owner_of(path)).collect();
        dirs.sort();
        dirs.dedup();
        dirs
    }

    /// Nothing for a folder that is not open, indexed or called from one that is.
    pub fn analysed(&self, dir: &Path) -> Option<Arc<Analysed>> {
        Some(self.analysed_at(self.graph().find(dir)?))
    }

    fn analysed_at(&self, at: usize) -> Arc<Analysed> {
        let interfaces = |child| self.analysed_at(child).analysis.interface.clone();
        self.analysed.get_or(&self.graph().nodes[at].dir, || self.load(at, &interfaces))
    }

    pub fn used(&self) -> Vec<Arc<Analysed>> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| {
            let mut open = OpenOutlines::default();
            for dir in self.files.documents.keys().map(|path| folder_of(path)) {
                let outline = |dir: &FilePath| Arc::new(Outline::of(&self.module(dir).0, &self.files.listing(dir)));
                open.entry(dir.into()).or_insert_with_key(outline);
            }
            let mut last = self.last_graph.0.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some((_, graph)) = last.as_ref().filter(|(outlines, _)| *outlines == open) {
                return graph.clone();
            }
            let seeds = [&self.seeds[..], &self.open_folders()].concat();
            let outline_of = |dir: &FilePath| open.get(dir).cloned().unwrap_or_else(|| self.files.disk.outline(dir));
            let graph = Arc::new(Graph::new(&self.files, &seeds, outline_of));
            *last = Some((open, graph.clone()));
            graph
        })
    }

    /// What a folder declares, and why some of its files could not be read.
    pub(super) fn module(&self, dir: &FilePath) -> (Arc<Module>, Vec<Diagnostic>) {
        let mut unreadable = Vec::new();
        let listing = self.files.listing(dir);
        let read = |path| self.files.source(path).map_err(|failure| unreadable.push(*failure)).ok();
        let files: Vec<_> = listing.of_kind(FileKind::Config).filter_map(read).collect();
        let incomplete = !unreadable.is_empty();
        let Some(memory) = &self.memory else {
            return (Arc::new(Module::new(dir.clone(), files, incomplete)), unreadable);
        };
        let is_current =
            |last: &Arc<Built>| last.incomplete == incomplete && pairwise(&last.files, &files, Arc::ptr_eq);
        if let Some(last) = memory.modules.get(dir).filter(is_current) {
            return (last.module.clone(), unreadable);
        }
        let module = Arc::new(Module::new(dir.clone(), files.clone(), incomplete));
        memory.modules.set(dir.clone(), Arc::new(Built { files, incomplete, module: module.clone() }));
        (module, unreadable)
    }

    pub(super) fn analyse(&self, inputs: Inputs, surroundings: Surroundings, root: FilePath) -> Arc<Analysed> {
        let Some(memory) = &self.memory else {
            return Arc::new(Analysed::new(&self.files, inputs, surroundings, root, None));
        };
        let dir = inputs.module.dir.clone();
        let last = memory.analyses.get(&dir);
        let analysed = match &last {
            Some(last) if last.is_made_of(&self.files, &inputs, &surroundings, &root) => last.clone(),
            _ => {
                tracing::debug!("analysing {}", dir.display());
                Arc::new(Analysed::new(&self.files, inputs, surroundings, root, last.as_deref()))
            }
        };
        memory.analyses.set(dir, analysed.clone());
        self.used.lock().unwrap_or_else(PoisonError::into_inner).push(analysed.clone());
        analysed
    }

    /// Frees the modules that this snapshot has not needed, once there are many.
    pub fn drop_unused(&self) {
        let used = self.used();
        let Some(memory) = self.memory.as_ref().filter(|memory| memory.modules.len() > used.len() + SPARE_MODULES)
        else {
            return;
        };
        let dirs: FxHashSet<&Path> = used.iter().map(|analysed| &*analysed.analysis.inputs.module.dir).collect();
        memory.modules.retain(|dir, _| dirs.contains(dir));
        memory.analyses.retain(|dir, _| dirs.contains(dir));
        self.files.disk.keep_only(&used.iter().flat_map(|analysed| analysed.paths()).cloned().collect());
    }
}
