//! Finding the files and folders at or below a path.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ignore::WalkBuilder;

use super::Error;
use super::disk::Disk;
use super::installed::is_install_dir;
use super::paths::{folder_of, name_of, real_file, real_folder};
use crate::diagnostic::FilePath;
use crate::syntax::FileKind;

#[derive(Default)]
pub struct Found {
    /// Sorted.
    pub files: Vec<(FilePath, FileKind)>,
    pub folders: Vec<FilePath>,
    /// `tfshape.toml` left something out.
    pub any_excluded: bool,
    /// The folders that could not be read.
    pub failures: Vec<Error>,
}

/// Whether a folder holds what a tool copied or generated.
fn is_skipped(dir: &Path) -> bool {
    is_install_dir(dir) || matches!(name_of(dir), ".git" | ".terragrunt-cache")
}

/// For a walk of other files than those that are checked.
#[derive(Default)]
pub struct Exclusions(Disk);

impl Exclusions {
    /// Whether a `tfshape.toml` excludes a file.
    pub fn has_file(&self, path: &Path) -> Result<bool, Error> {
        let real = real_file(path);
        Ok(self.0.config(folder_of(&real))?.excludes(&real, false))
    }

    /// Whether a real folder is excluded, or filled by `terraform init`.
    pub fn has_folder(&self, dir: &Path) -> bool {
        is_install_dir(dir) || self.0.config(folder_of(dir)).is_ok_and(|config| config.excludes(dir, true))
    }
}

/// Whether `check` would find a module at or below a folder.
pub fn has_modules(dir: &Path) -> bool {
    let (disk, top) = (Arc::<Disk>::default(), real_folder(dir));
    disk.listing(&top).is_module() || walk(&disk, &top).files.iter().any(|(_, kind)| *kind == FileKind::Config)
}

/// Links to folders are not followed, so a loop of them costs nothing.
pub fn walk(disk: &Arc<Disk>, top: &Path) -> Found {
    let any_excluded = Arc::new(AtomicBool::new(false));
    let in_repository = top.ancestors().any(|dir| dir.join(".git").exists());
    let mut walker = WalkBuilder::new(top);
    // Outside a repository, as in an unpacked archive, the tree's own `.gitignore` files still count.
    walker.hidden(false).ignore(false).require_git(in_repository).parents(in_repository).git_global(in_repository);
    walker.filter_entry({
        let (disk, any_excluded) = (disk.clone(), any_excluded.clone());
        move |entry| {
            let (path, is_dir) = (entry.path(), entry.file_type().is_some_and(|kind| kind.is_dir()));
            let is_wanted = if is_dir { !is_skipped(path) } else { FileKind::of(path).is_some() };
            if !is_wanted {
                return false;
            }
            let excluded = disk.config(folder_of(path)).is_ok_and(|config| config.excludes(path, is_dir));
            any_excluded.fetch_or(excluded, Ordering::Relaxed);
            !excluded
        }
    });

    let mut found = Found::default();
    for entry in walker.build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => found.folders.push(entry.path().into()),
            Ok(entry) => found.files.extend(FileKind::of(entry.path()).map(|kind| (entry.path().into(), kind))),
            Err(error) if error.is_io() => found.failures.push(Error(error.to_string())),
            Err(error) => tracing::debug!("{error}"),
        }
    }
    found.files.sort_by(|a, b| a.0.cmp(&b.0));
    found.any_excluded = any_excluded.load(Ordering::Relaxed);
    found
}
