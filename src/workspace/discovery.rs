//! Finding the files and folders at or below a path.

use std::collections::VecDeque;
use std::path::Path;

use super::Error;
use super::disk::Disk;
use super::gitignore::GitRules;
use super::installed::is_install_dir;
use super::paths::{folder_of, name_of, real_file, real_folder};
use crate::diagnostic::FilePath;
use crate::syntax::FileKind;
use crate::terragrunt::{JSON_UNIT_FILE, is_start};

/// How many folders of a project are searched for callers and value files.
const SEARCHED_FOLDERS: usize = 50_000;

/// How far a walk goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// All that is checked in a folder that the user named.
    Named,
    /// The same, in a folder that nobody named and that may be of any size.
    Surroundings,
    /// Also what git ignores and what `tfshape.toml` excludes.
    Everything,
}

#[derive(Default)]
pub struct Found {
    pub json_units: Vec<FilePath>,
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
    is_install_dir(dir) || name_of(dir) == ".git"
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

/// Whether `check` would find a module, a unit or a stack at or below a folder.
pub fn has_modules(dir: &Path) -> bool {
    let (disk, top) = (Disk::default(), real_folder(dir));
    disk.listing(&top).is_module()
        || walk(&disk, &top, Extent::Named).files.iter().any(|(path, kind)| *kind == FileKind::Config || is_start(path))
}

/// Links to folders are not followed, so a loop of them costs nothing. Value files count even if git ignores them, as
/// it often does to keep secrets out.
pub fn walk(disk: &Disk, top: &FilePath, extent: Extent) -> Found {
    let is_choosy = extent != Extent::Everything;
    let mut found = Found::default();
    let mut pending = VecDeque::from([(top.clone(), GitRules::above(disk, top))]);
    while let Some((dir, rules)) = pending.pop_front() {
        if extent != Extent::Named && found.folders.len() == SEARCHED_FOLDERS {
            let top = top.display();
            tracing::warn!("{top}: only {SEARCHED_FOLDERS} folders were searched for callers and value files");
            break;
        }
        let listing = disk.listing(&dir);
        found.failures.extend(listing.failure.as_ref().map(|why| Error::at(&dir, why)));
        let rules = if is_choosy { rules.inside(&dir, &listing) } else { GitRules::default() };
        let config = disk.config(&dir).ok().filter(|_| is_choosy);
        let mut is_included = |path: &Path, is_dir: bool| {
            let is_excluded = config.as_ref().is_some_and(|config| config.excludes(path, is_dir));
            found.any_excluded |= is_excluded;
            !is_excluded
        };
        let kept = listing.files.iter().filter(|(path, kind)| *kind == FileKind::Values || !rules.leaves_out(path));
        found.files.extend(kept.filter(|(path, _)| is_included(path, false)).cloned());
        let json_unit = listing.has_json_unit.then(|| FilePath::from(dir.join(JSON_UNIT_FILE)));
        found.json_units.extend(json_unit.filter(|path| is_included(path, false)));
        let is_entered = |folder: &&FilePath| !is_skipped(folder) && (is_choosy || name_of(folder) != "node_modules");
        for folder in listing.subfolders.iter().filter(is_entered).filter(|folder| is_included(folder, true)) {
            pending.extend(rules.entering(folder).map(|rules| (folder.clone(), rules)));
        }
        found.folders.push(dir);
    }
    found.files.sort_by(|a, b| a.0.cmp(&b.0));
    found
}
