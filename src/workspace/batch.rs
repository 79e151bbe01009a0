//! Checks many modules in parallel, and holds each only as long as a caller still needs its interface.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::analysed::Analysed;
use super::files::Files;
use super::paths::{real_file, real_folder};
use super::schemas::Schemas;
use super::selection::{Scope, Selection};
use super::snapshot::{Basis, Snapshot};
use super::{Error, Options};
use crate::analysis::{Analysis, Interface};
use crate::diagnostic::{Diagnostic, FilePath};
use crate::limits::STACK_BYTES;
use crate::providers::Providers;
use crate::schema::Provider;
use crate::syntax::Name;

/// One module, analysed.
pub struct Checked {
    pub analysis: Arc<Analysis>,
    /// In order of place, hints included, with `tfshape.toml` and `# tfshape-ignore` applied.
    pub diagnostics: Vec<Diagnostic>,
    pub(super) analysed: Arc<Analysed>,
    files: Files,
}

impl Checked {
    /// The text that was analysed, of any file that a diagnostic or a fix of this module can point into.
    pub fn text(&self, path: &Path) -> Option<Arc<str>> {
        self.analysed.text(path).or_else(|| self.files.text(path))
    }
}

/// The modules at or below some paths.
pub struct Batch {
    pub(super) snapshot: Snapshot,
    pub(super) modules: Arc<BTreeMap<FilePath, Scope>>,
}

impl Batch {
    pub fn new(paths: &[PathBuf], options: Options) -> Result<Self, Error> {
        let mut files = Files::default();
        let selection = Selection::of(&mut files, paths)?;
        Self::of_selection(files, selection, options)
    }

    /// The providers of the module in a folder, by local name. None is asked to validate.
    pub fn providers_of(path: &Path, options: Options) -> Result<BTreeMap<Name, Arc<Provider>>, Error> {
        std::fs::read_dir(path).map_err(|error| Error::at(path, error))?;
        let (files, dir) = (Files::default(), real_folder(path));
        let modules = BTreeMap::from_iter(files.is_module(&dir).then(|| (dir.clone(), Scope::Whole)));
        let batch = Self::of_selection(files, Selection { modules, named_folders: Vec::new() }, options)?;
        let analysed = batch.snapshot.analysed(&dir);
        let analysed = analysed.ok_or_else(|| Error::at(path, "there are no Terraform files in this folder"))?;
        analysed.problems().first().map_or_else(|| Ok(analysed.analysis.inputs.providers.clone()), |it| Err(it.clone()))
    }

    fn of_selection(files: Files, mut selection: Selection, mut options: Options) -> Result<Self, Error> {
        let schemas = Schemas::waiting();
        for path in &options.schema_files {
            schemas.file(path)?;
        }
        for path in &mut options.var_files {
            if !path.metadata().map_err(|error| Error::at(path, error))?.is_file() {
                return Err(Error::at(path, "a file of values must be a regular file"));
            }
            let file = real_file(path);
            selection.include(&file);
            *path = file.to_path_buf();
        }
        let basis = Basis {
            files,
            options: Arc::new(options),
            named_folders: selection.named_folders.into(),
            seeds: selection.modules.keys().cloned().collect(),
            schemas: Arc::new(schemas),
            ..Basis::default()
        };
        Ok(Self { snapshot: Snapshot::new(basis), modules: Arc::new(selection.modules) })
    }

    pub fn providers(&self) -> &Providers {
        self.snapshot.providers()
    }

    pub fn module_count(&self) -> usize {
        self.modules.len()
    }

    /// Checks the modules in parallel, and keeps of each only what `keep` returns, in order of path.
    pub fn check<T: Send>(&self, keep: impl Fn(&Checked) -> T + Sync) -> Result<Vec<T>, Error> {
        self.check_only(&self.modules.keys().cloned().collect::<Vec<_>>(), keep)
    }

    pub(super) fn check_only<T: Send>(
        &self,
        dirs: &[FilePath],
        keep: impl Fn(&Checked) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        threads(dirs.len())?.install(|| {
            dirs.par_iter().for_each(|dir| drop(self.snapshot.files.disk.outline(dir)));
            let graph = self.snapshot.graph();
            let wanted: Vec<usize> = dirs.iter().filter_map(|dir| graph.find(dir)).collect();
            let order = graph.children_first(wanted.iter().copied());

            let mut slots: Vec<Slot<T>> = graph.nodes.iter().map(|_| Slot::default()).collect();
            wanted.iter().for_each(|&at| slots[at].is_wanted = true);
            for user in order.iter().flat_map(|&at| graph.nodes[at].children().chain([at])) {
                slots[user].uses_left += 1;
            }
            let run = Run { batch: self, slots: slots.into_iter().map(Mutex::new).collect(), keep: &keep };
            // Taken in order, so that a caller soon follows its children and frees them.
            order.into_iter().par_bridge().for_each(|at| drop(run.interface(at)));
            run.slots
                .into_iter()
                .filter_map(|slot| slot.into_inner().unwrap_or_else(PoisonError::into_inner).kept)
                .collect()
        })
    }

    fn checked(&self, analysed: Arc<Analysed>) -> Result<Checked, Error> {
        if let Some(problem) = analysed.problems().first() {
            return Err(problem.clone());
        }
        let schemas = &self.snapshot.schemas;
        let mut diagnostics = match schemas.waits {
            true => analysed.validated_diagnostics(&schemas.providers, &|| true),
            false => analysed.diagnostics(&schemas.providers),
        };
        let scope = &self.modules[&analysed.analysis.inputs.module.dir];
        diagnostics.retain(|diagnostic| scope.covers(&diagnostic.location.path));
        Ok(Checked { analysis: analysed.analysis.clone(), diagnostics, analysed, files: self.snapshot.files.clone() })
    }
}

fn threads(modules: usize) -> Result<ThreadPool, Error> {
    let count = std::thread::available_parallelism().map_or(1, usize::from).min(modules).max(1);
    let pool = ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES).build();
    pool.map_err(|error| Error(format!("cannot start a thread: {error}")))
}

struct Slot<T> {
    is_wanted: bool,
    /// One for each call of the module, and one for its own turn.
    uses_left: usize,
    interface: Option<Arc<Interface>>,
    kept: Option<Result<T, Error>>,
}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self { is_wanted: false, uses_left: 0, interface: None, kept: None }
    }
}

struct Run<'a, T, F> {
    batch: &'a Batch,
    slots: Vec<Mutex<Slot<T>>>,
    keep: F,
}

impl<T, F: Fn(&Checked) -> T> Run<'_, T, F> {
    /// Whoever needs a module first checks it. Locks are taken from caller to callee, and the graph has no cycle.
    fn interface(&self, at: usize) -> Arc<Interface> {
        let mut slot = self.slots[at].lock().unwrap_or_else(PoisonError::into_inner);
        let interface = slot.interface.take().unwrap_or_else(|| {
            let analysed = self.batch.snapshot.load(at, &|child| self.interface(child));
            let interface = analysed.analysis.interface.clone();
            if slot.is_wanted {
                slot.kept = Some(self.batch.checked(analysed).map(|checked| (self.keep)(&checked)));
            }
            interface
        });
        slot.uses_left = slot.uses_left.saturating_sub(1);
        slot.interface = (slot.uses_left > 0).then(|| interface.clone());
        interface
    }
}
