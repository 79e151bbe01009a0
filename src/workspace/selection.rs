//! The modules and files that the paths on a command line stand for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use ropey::Rope;
use rustc_hash::FxHashSet;

use super::Error;
use super::discovery::{Extent, Found, walk};
use super::document::Document;
use super::files::Files;
use super::graph::Callee;
use super::installed::is_installed;
use super::layout::{home_of, is_checked};
use super::paths::{folder_of, real_file, real_folder};
use super::snapshot::Snapshot;
use super::survey::{Survey, projects_of};
use crate::diagnostic::FilePath;
use crate::syntax::FileKind;
use crate::terragrunt::STACK_FILE;

/// Which of a module's diagnostics are asked for.
#[derive(Clone)]
pub enum Scope {
    Whole,
    Files(BTreeSet<FilePath>),
    /// It was not named, but a module that was calls it: only its code counts, and only under these roots.
    Called(FxHashSet<FilePath>),
}

impl Scope {
    pub fn covers(&self, path: &FilePath) -> bool {
        match self {
            Self::Whole => true,
            Self::Files(files) => files.contains(path),
            Self::Called(_) => !matches!(
                FileKind::of(path),
                Some(FileKind::Values | FileKind::Test | FileKind::Mock | FileKind::Query)
            ),
        }
    }

    pub fn covers_root(&self, root: &FilePath) -> bool {
        match self {
            Self::Whole | Self::Files(_) => true,
            Self::Called(roots) => roots.contains(root),
        }
    }
}

#[derive(Default)]
pub struct Selection {
    /// Each with what is checked below it.
    folders: Vec<(FilePath, Found)>,
    files: Found,
    alone: Option<FilePath>,
}

impl Selection {
    pub fn of(files: &mut Files, paths: &[PathBuf]) -> Result<Self, Error> {
        let mut selection = Self::default();
        let mut installed = 0;
        for path in paths {
            let is_dir = path.metadata().map_err(|error| Error::at(path, error))?.is_dir();
            if is_installed(&if is_dir { real_folder(path) } else { real_file(path) }) {
                installed += 1;
            } else if is_dir {
                selection.add_folder(files, path)?;
            } else {
                selection.add_file(files, path)?;
            }
        }
        // Among others they need no word, since a list from `find` or a glob holds them by accident.
        if let Some(path) = paths.first().filter(|_| installed == paths.len()) {
            tracing::warn!(
                "{}: what `terraform init` installs is not checked; name its source instead",
                path.display()
            );
        }
        Ok(selection)
    }

    /// One folder, with nothing below it.
    pub fn of_folder(dir: FilePath) -> Self {
        Self { alone: Some(dir), ..Self::default() }
    }

    fn add_folder(&mut self, files: &Files, path: &Path) -> Result<(), Error> {
        let top = real_folder(path);
        let is_excluded = files.disk.config(&top)?.excludes(&top, true);
        let mut found = walk(&files.disk, &top, Extent::Named);
        if let Some(failure) = found.failures.first() {
            return Err(failure.clone());
        }
        found.files.retain(|(file, kind)| is_checked(file, *kind));
        if !found.any_excluded && !is_excluded && !found.files.iter().any(|(_, kind)| *kind == FileKind::Config) {
            // Git may ignore its files, but the user has named it.
            found.files.extend(files.listing(&top).of_kind(FileKind::Config).map(|it| (it.clone(), FileKind::Config)));
            if found.files.is_empty() && found.json_units.is_empty() {
                return Err(Error::at(path, "there are no Terraform files in this folder or below it"));
            }
        }
        self.folders.push((top, found));
        Ok(())
    }

    fn add_file(&mut self, files: &mut Files, path: &Path) -> Result<(), Error> {
        let file = real_file(path);
        let kind = FileKind::of(&file).ok_or_else(|| Error::at(path, "this is not a Terraform file"))?;
        if files.disk.config(folder_of(&file))?.excludes(&file, false) {
            return Ok(());
        }
        if !is_checked(&file, kind) {
            // Other HCL is checked where it is open, so a named file is opened.
            let text = super::read_text(&file).map_err(|failure| Error::at(path, failure.summary))?;
            files.put(Document::new(file.clone(), Rope::from_str(&text), 0, true));
        }
        self.files.files.push((file, kind));
        Ok(())
    }

    /// Where the projects begin, with no search of them.
    pub fn outline(&self, files: &Files) -> Survey {
        let working = std::env::current_dir().ok().map(|dir| real_folder(&dir));
        Survey { tops: projects_of(&files.disk, &self.named_folders(files), working.as_deref()), ..Survey::default() }
    }

    /// What was named, and the rest of the projects that it is in: callers and value files may be anywhere there.
    pub fn survey(&self, files: &Files) -> Survey {
        let mut survey = self.outline(files);
        for found in self.folders.iter().map(|(_, found)| found).chain([&self.files]) {
            survey.add(found);
            survey.json_units.extend(found.json_units.iter().cloned());
            let companions = found.files.iter().filter(|(_, kind)| *kind != FileKind::Config);
            survey.folders.extend(companions.map(|(path, _)| home_of(files, path)));
        }
        for project in survey.tops.clone().iter().filter(|top| !self.folders.iter().any(|(named, _)| named == *top)) {
            survey.add(&walk(&files.disk, project, Extent::Surroundings));
        }
        survey.sorted()
    }

    /// The folders that were named, and the modules of the files that were.
    pub fn named_folders(&self, files: &Files) -> Vec<FilePath> {
        let module_of = |(path, kind): &(FilePath, FileKind)| {
            let mut above = path.ancestors().skip(1).take(3).filter(|_| *kind == FileKind::Values);
            above.find(|dir| files.is_module(dir)).map_or_else(|| home_of(files, path), FilePath::from)
        };
        self.folders
            .iter()
            .map(|(top, _)| top.clone())
            .chain(self.alone.clone())
            .chain(self.files.files.iter().map(module_of))
            .collect()
    }

    /// What is reported of each folder, and the roots of the modules that were named.
    pub fn scopes(&self, snapshot: &Snapshot) -> (BTreeMap<FilePath, Scope>, FxHashSet<FilePath>) {
        let (graph, contexts) = (snapshot.graph(), snapshot.contexts());
        let mut scopes: BTreeMap<usize, Scope> = BTreeMap::new();
        let in_folders = self.folders.iter().map(|(top, found)| (Some(top), found));
        for (top, found) in in_folders.chain([(None, &self.files)]) {
            for (file, _) in &found.files {
                for (at, path) in snapshot.readers_of(file) {
                    if top.is_some_and(|top| graph.nodes[at].dir.starts_with(top)) {
                        scopes.insert(at, Scope::Whole);
                    // A link is asked about in the module that it lies in, and its target in all of them.
                    } else if (path == *file || snapshot.files.disk.real_path(file) == *file)
                        && let Scope::Files(files) = scopes.entry(at).or_insert(Scope::Files(BTreeSet::new()))
                    {
                        files.insert(path);
                    }
                }
            }
        }
        // A stack's members take its values, wherever they are copied from.
        let mut stacks = Vec::from_iter(scopes.keys().copied().filter(|&at| graph.nodes[at].dir.ends_with(STACK_FILE)));
        while let Some(stack) = stacks.pop() {
            let members = graph.unit(stack).into_iter().flat_map(|it| &it.outline.members.seats);
            for at in members.filter_map(|seat| graph.find(&seat.key)) {
                stacks.extend((!matches!(scopes.insert(at, Scope::Whole), Some(Scope::Whole))).then_some(at));
            }
        }
        for scope in scopes.values_mut() {
            if let Scope::Files(files) = scope {
                files.extend(snapshot.options.var_files.iter().map(|path| FilePath::from(path.as_path())));
            }
        }
        let root_of = |tree: usize| contexts.trees[tree].context.root.clone();
        let roots = scopes.keys().flat_map(|&at| contexts.of(at)).map(|&tree| root_of(tree)).collect();

        let whole = scopes.iter().filter(|(_, scope)| matches!(scope, Scope::Whole));
        let mut pending: Vec<(usize, usize)> =
            whole.flat_map(|(&at, _)| contexts.of(at).iter().map(move |&tree| (at, tree))).collect();
        let mut seen: FxHashSet<(usize, usize)> = pending.iter().copied().collect();
        while let Some((caller, tree)) = pending.pop() {
            for (_, callee) in graph.nodes[caller].calls(contexts.trees[tree].context.dialect) {
                let Callee::Module(at) = callee else { continue };
                if is_installed(&graph.nodes[at].dir) || !seen.insert((at, tree)) {
                    continue;
                }
                pending.push((at, tree));
                match scopes.entry(at).or_insert_with(|| Scope::Called(FxHashSet::default())) {
                    Scope::Called(roots) => _ = roots.insert(root_of(tree)),
                    named => *named = Scope::Whole,
                }
            }
        }
        (scopes.into_iter().map(|(at, scope)| (graph.nodes[at].dir.clone(), scope)).collect(), roots)
    }
}
