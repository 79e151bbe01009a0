//! Checks many modules in parallel, and holds each only as long as a caller may still need it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::files::Files;
use super::layout::is_checked;
use super::loaded::LoadedModule;
use super::memo::Memo;
use super::paths::{real_file, real_folder};
use super::planning::{Patience, Rooted};
use super::preview::PreviewInputs;
use super::schemas::Schemas;
use super::selection::{Scope, Selection};
use super::snapshot::{Basis, Snapshot};
use super::survey::Survey;
use super::units::starts_for;
use super::verdict::Inquiry;
use super::{Error, Options};
use crate::analysis::Analysis;
use crate::diagnostic::{Diagnostic, FilePath, Related, Severity};
use crate::functions::FileContents;
use crate::limits::STACK_BYTES;
use crate::plan::Host;
use crate::providers::Providers;
use crate::schema::Provider;
use crate::secrets::{Mask, Secrets};
use crate::syntax::{FileKind, Name};

/// One module, judged in its contexts.
pub struct Checked {
    /// In the first of them.
    pub analysis: Arc<Analysis>,
    /// In order of place, hints included, with `tfshape.toml` and `# tfshape-ignore` applied.
    pub diagnostics: Vec<Diagnostic>,
    pub(super) loaded: Arc<LoadedModule>,
    pub(super) readings: Vec<Arc<LoadedModule>>,
    /// Where its fixes are tried.
    pub(super) branch: Snapshot,
    /// Of the files that its diagnostics point into, where other units read them.
    pub(super) masks: BTreeMap<FilePath, Option<Arc<Mask>>>,
    shown_templates: Memo<bool>,
}

impl Checked {
    pub(super) fn new(snapshot: &Snapshot, readings: Vec<Arc<LoadedModule>>, diagnostics: Vec<Diagnostic>) -> Self {
        let (loaded, branch) = (readings[0].clone(), snapshot.branch(snapshot.files.clone(), &[]));
        let masks = snapshot.shared_masks(&loaded, &diagnostics);
        Self {
            analysis: loaded.analysis.clone(),
            diagnostics,
            loaded,
            readings,
            branch,
            masks,
            shown_templates: Memo::default(),
        }
    }

    /// Adds what other units keep secret in the files that its diagnostics point into.
    pub fn complete(&self, secrets: &Secrets) {
        self.masks.iter().for_each(|(path, mask)| secrets.adopt(path, mask.clone()));
    }

    /// The text that was analysed, of any file that a diagnostic or a fix of this module can point into.
    pub fn text(&self, path: &Path) -> Option<Arc<str>> {
        self.readings.iter().find_map(|loaded| loaded.text(path)).or_else(|| self.branch.text(path))
    }

    /// Whether a file is Terraform's or one of the module's templates, and not data that a plan has read. A call may
    /// take any file of the machine for a template, so it must be one that a plan may read.
    pub fn is_code(&self, path: &Path) -> bool {
        let may_be_read = || {
            let files = self.branch.project_files(&Rooted::new(&self.loaded), &|| false);
            matches!(files.read(&path.into()), FileContents::Bytes(_))
        };
        match self.analyses().any(|it| it.template(path).is_some()) {
            _ if self.analyses().any(|it| it.file(path).is_some()) => true,
            true => self.shown_templates.get_or(path, may_be_read),
            false => FileKind::of(path).is_some(),
        }
    }

    /// One for each set of its contexts that agree.
    pub fn analyses(&self) -> impl Iterator<Item = &Arc<Analysis>> {
        self.readings.iter().map(|loaded| &loaded.analysis)
    }

    /// The first analysis that reads a file. Terraform and OpenTofu may each have files of their own.
    pub fn analysis_of(&self, path: &Path) -> &Arc<Analysis> {
        self.readings.iter().find(|loaded| loaded.file(path).is_some()).map_or(&self.analysis, |it| &it.analysis)
    }
}

/// The modules at or below some paths, and the local modules that they call.
pub struct Batch {
    pub(super) snapshot: Snapshot,
    pub(super) modules: Arc<BTreeMap<FilePath, Scope>>,
}

impl Batch {
    pub fn new(paths: &[PathBuf], options: Options) -> Result<Self, Error> {
        Self::of_files(Files::default(), paths, options)
    }

    pub(super) fn of_files(mut files: Files, paths: &[PathBuf], mut options: Options) -> Result<Self, Error> {
        let selection = Selection::of(&mut files, paths)?;
        resolve_var_files(&mut options)?;
        let (survey, named_folders) = (selection.survey(&files), selection.named_folders(&files).into());
        let basis = Basis { files, named_folders, ..basis(survey, options)? };
        let folders = &basis.survey.folders;
        threads(folders.len())?.install(|| folders.par_iter().for_each(|dir| drop(basis.files.disk.outline(dir))));
        let (modules, named_roots) = selection.scopes(&Snapshot::new(basis.clone()));
        let snapshot = Snapshot::new(Basis { named_roots: Arc::new(named_roots), ..basis });
        snapshot.check_environment(modules.keys())?;
        Ok(Self { snapshot, modules: Arc::new(modules) })
    }

    /// For one module, which the user says is a root. It is not searched for others, and none is checked.
    pub(super) fn of_root(
        path: &Path,
        inputs: &PreviewInputs,
        mut options: Options,
        needs_environments: bool,
    ) -> Result<Self, Error> {
        std::fs::read_dir(path).map_err(|error| Error::at(path, error))?;
        options.var_files = inputs.files().cloned().collect();
        resolve_var_files(&mut options)?;
        let (dir, files) = (real_folder(path), Files::default());
        let units = starts_for(&files, &dir);
        if !files.is_module(&dir) && units.is_empty() {
            return Err(Error::at(path, "there are no Terraform files in this folder; name that of a root module"));
        }
        let selection = Selection::of_folder(dir.clone());
        // Only an environment's files need a search of the project.
        let mut survey = if needs_environments { selection.survey(&files) } else { selection.outline(&files) };
        survey.folders.push(dir.clone());
        survey.units.extend(units);
        let basis = Basis { files, named_folders: [dir].into(), ..basis(survey.sorted(), options)? };
        Ok(Self { snapshot: Snapshot::new(basis), modules: Arc::default() })
    }

    /// The providers of the module in a folder, by local name. None is asked to validate.
    pub fn providers_of(path: &Path, options: Options) -> Result<BTreeMap<Name, Arc<Provider>>, Error> {
        std::fs::read_dir(path).map_err(|error| Error::at(path, error))?;
        let dir = real_folder(path);
        let snapshot = Snapshot::new(basis(Survey { folders: vec![dir.clone()], ..Survey::default() }, options)?);
        let loaded = snapshot.files.is_module(&dir).then(|| snapshot.loaded(&dir)).flatten();
        let loaded = loaded.ok_or_else(|| Error::at(path, "there are no Terraform files in this folder"))?;
        loaded.problems().first().map_or_else(|| Ok(loaded.analysis.inputs.providers.clone()), |it| Err(it.clone()))
    }

    pub fn providers(&self) -> &Providers {
        self.snapshot.providers()
    }

    /// The secrets of one of Terragrunt's files in all units that read it, be they checked or not.
    pub fn shared_mask(&self, path: &FilePath) -> Option<Arc<Mask>> {
        self.snapshot.shared_mask(path, None)
    }

    /// How many folders are checked.
    pub fn folder_count(&self) -> usize {
        self.modules.len()
    }

    /// The same without those that hold only value files.
    pub fn module_count(&self) -> usize {
        let holds_only_values = |dir: &FilePath| {
            let listing = self.snapshot.files.listing(dir);
            listing.of_kind(FileKind::Values).next().is_some()
                && !listing.files.iter().any(|(path, kind)| *kind != FileKind::Values && is_checked(path, *kind))
        };
        self.modules.keys().filter(|dir| !holds_only_values(dir)).count()
    }

    /// Checks the modules in parallel, and keeps of each only what `keep` returns, in order of path.
    pub fn check<T: Send>(&self, keep: impl Fn(&Checked) -> T + Sync) -> Result<Vec<T>, Error> {
        self.check_only(&self.modules.keys().cloned().collect::<Vec<_>>(), true, keep)
    }

    pub(super) fn check_only<T: Send>(
        &self,
        dirs: &[FilePath],
        is_planned: bool,
        keep: impl Fn(&Checked) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let graph = self.snapshot.graph();
        let mut wanted: Vec<usize> = dirs.iter().filter_map(|dir| graph.find(dir)).collect();
        let mut is_wanted = vec![false; graph.nodes.len()];
        wanted.iter().for_each(|&at| is_wanted[at] = true);
        // From the top down, so that a caller soon follows its children and frees them.
        wanted.sort_by_key(|&at| !graph.nodes[at].callers.is_empty());
        let order = graph.children_first(wanted);
        let mut uses_left: Vec<AtomicUsize> = graph.nodes.iter().map(|_| AtomicUsize::new(0)).collect();
        for used in order.iter().flat_map(|at| graph.nodes[*at].children.iter().chain([at])) {
            *uses_left[*used].get_mut() += 1;
        }
        let turn = |at: usize| {
            let kept = is_wanted[at].then(|| (at, self.checked(at, is_planned).map(|checked| keep(&checked))));
            self.release(at, &uses_left);
            kept
        };
        let mut kept: Vec<_> =
            threads(dirs.len())?.install(|| order.into_iter().par_bridge().filter_map(turn).collect());
        kept.sort_by_key(|(at, _)| *at);
        kept.into_iter().map(|(_, kept)| kept).collect()
    }

    /// A module is used once in its own turn, and once by each caller until that is freed.
    fn release(&self, at: usize, uses_left: &[AtomicUsize]) {
        if uses_left[at].fetch_sub(1, Ordering::AcqRel) == 1 {
            let node = &self.snapshot.graph().nodes[at];
            drop(self.snapshot.folders.remove(&node.dir));
            let units = node.callers.iter().filter_map(|&caller| self.snapshot.graph().unit(caller)?.entry.as_ref());
            units
                .filter(|it| it.dir == node.dir)
                .filter_map(|it| it.overlay.as_ref())
                .for_each(|it| drop(self.snapshot.folders.remove(&it.key)));
            node.children.iter().for_each(|&child| self.release(child, uses_left));
        }
    }

    fn checked(&self, at: usize, is_planned: bool) -> Result<Checked, Error> {
        let (snapshot, schemas) = (&self.snapshot, &self.snapshot.schemas);
        let (nodes, contexts) = (&snapshot.graph().nodes, snapshot.contexts());
        let scope = &self.modules[&nodes[at].dir];
        let is_in = |scope: &Scope, tree: usize| scope.covers_root(&contexts.trees[tree].context.root);
        let trees: Vec<usize> = contexts.of(at).iter().copied().filter(|&tree| is_in(scope, tree)).collect();
        // A fix may have removed the call that led here.
        let readings = snapshot.readings_in(at, if trees.is_empty() { contexts.of(at) } else { &trees });
        if let Some(problem) = readings.iter().find_map(|reading| reading.loaded.problems().first()) {
            return Err(problem.clone());
        }
        let inquiry = Inquiry {
            said: &|loaded| match schemas.waits {
                true => loaded.validated_diagnostics(&schemas.providers, &|| true),
                false => loaded.diagnostics(&schemas.providers),
            },
            is_weighed: &|it| it.severity != Severity::Hint && scope.covers(&it.location.path),
            may_report: &|reading, path| {
                let is_asked = |scope: &Scope| reading.trees.iter().any(|&tree| is_in(scope, tree));
                self.modules.get(&nodes[reading.at].dir).is_some_and(|scope| scope.covers(path) && is_asked(scope))
            },
        };
        let mut diagnostics = snapshot.judge(at, &readings, &inquiry);
        if is_planned {
            snapshot.add_planned(
                &mut diagnostics,
                &readings,
                Patience { asks_providers: schemas.waits, is_wanted: &|| true },
            );
        }
        let is_asked = |path: &FilePath| scope.covers(path) && !snapshot.is_of_other_environment(at, path);
        // Who asks about a file of inputs asks about the failures that they cause.
        let is_cause = |related: &Related| {
            FileKind::of(&related.location.path) == Some(FileKind::Values) && is_asked(&related.location.path)
        };
        diagnostics.retain(|it| is_asked(&it.location.path) || it.related.iter().any(is_cause));
        Ok(Checked::new(snapshot, readings.into_iter().map(|reading| reading.loaded).collect(), diagnostics))
    }
}

fn resolve_var_files(options: &mut Options) -> Result<(), Error> {
    for path in &mut options.var_files {
        if !path.metadata().map_err(|error| Error::at(path, error))?.is_file() {
            return Err(Error::at(path, "a file of values must be a regular file"));
        }
        *path = real_file(path).to_path_buf();
    }
    Ok(())
}

fn basis(survey: Survey, options: Options) -> Result<Basis, Error> {
    let schemas = Schemas::waiting();
    for path in &options.schema_files {
        schemas.file(path)?;
    }
    Ok(Basis { options: Arc::new(options), survey: Arc::new(survey), schemas: Arc::new(schemas), ..Basis::default() })
}

pub(super) fn threads(modules: usize) -> Result<ThreadPool, Error> {
    let count = std::thread::available_parallelism().map_or(1, usize::from).min(modules).max(1);
    let pool = ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES).build();
    pool.map_err(|error| Error(format!("cannot start a thread: {error}")))
}
