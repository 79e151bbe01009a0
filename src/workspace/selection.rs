//! The modules and files that the paths on a command line stand for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use ropey::Rope;

use super::Error;
use super::discovery::walk;
use super::document::Document;
use super::files::Files;
use super::installed::is_installed;
use super::layout::{is_checked, owner_of};
use super::paths::{folder_of, real_file, real_folder};
use crate::diagnostic::FilePath;
use crate::syntax::FileKind;

/// Which of a module's diagnostics are asked for.
#[derive(Clone)]
pub enum Scope {
    Whole,
    Files(BTreeSet<FilePath>),
}

impl Scope {
    pub fn covers(&self, path: &FilePath) -> bool {
        match self {
            Self::Whole => true,
            Self::Files(files) => files.contains(path),
        }
    }
}

#[derive(Default)]
pub struct Selection {
    pub modules: BTreeMap<FilePath, Scope>,
    /// The folders that were named, and the modules of the files that were.
    pub named_folders: Vec<FilePath>,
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

    /// Has a file reported on, whichever module reads it.
    pub fn include(&mut self, file: &FilePath) {
        for scope in self.modules.values_mut() {
            if let Scope::Files(files) = scope {
                files.insert(file.clone());
            }
        }
    }

    fn add_folder(&mut self, files: &Files, path: &Path) -> Result<(), Error> {
        let top = real_folder(path);
        let is_excluded = files.disk.config(&top)?.excludes(&top, true);
        let mut found = walk(&files.disk, &top);
        found.files.retain(|(file, kind)| is_checked(file, *kind));
        if found.files.is_empty() && !found.any_excluded && !is_excluded {
            if !files.is_module(&top) {
                let why = "there are no Terraform files in this folder or below it";
                return Err(found.failures.into_iter().next().unwrap_or_else(|| Error::at(path, why)));
            }
            // Git ignores its files, but the user has named it.
            self.modules.insert(top.clone(), Scope::Whole);
        }
        found.failures.iter().for_each(|failure| tracing::warn!("{failure}"));
        for (file, _) in found.files {
            let owner = owner_of(files, &file);
            if owner.starts_with(&top) {
                self.modules.insert(owner, Scope::Whole);
            } else {
                self.add_to(owner, file);
            }
        }
        self.named_folders.push(top);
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
        let owner = owner_of(files, &file);
        self.named_folders.push(owner.clone());
        self.add_to(owner, file);
        Ok(())
    }

    fn add_to(&mut self, owner: FilePath, file: FilePath) {
        if let Scope::Files(files) = self.modules.entry(owner).or_insert(Scope::Files(BTreeSet::new())) {
            files.insert(file);
        }
    }
}
