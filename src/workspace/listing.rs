//! What matters of one folder's entries.

use std::fs;
use std::path::Path;

use super::environments::load_order;
use super::installed::data_dir;
use super::paths::name_of;
use crate::diagnostic::FilePath;
use crate::providers::LOCK_FILE;
use crate::syntax::{FileKind, Name};
use crate::terragrunt::JSON_UNIT_FILE;

/// How far `terraform init` has been run in a folder, furthest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setup {
    Installed,
    Locked,
    #[default]
    Bare,
}

/// All lists are sorted.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub files: Vec<(FilePath, FileKind)>,
    /// Those of the files that are links, each with its real path.
    pub links: Vec<(FilePath, FilePath)>,
    /// Links to folders too.
    pub folders: Vec<Name>,
    /// The folders that are no links.
    pub subfolders: Vec<FilePath>,
    pub setup: Setup,
    pub is_repository: bool,
    pub has_gitignore: bool,
    pub has_json_unit: bool,
    /// Why the folder cannot be read. It is then empty.
    pub failure: Option<String>,
}

impl Listing {
    pub fn read(dir: &Path) -> Self {
        let mut listing = Self::default();
        let entries = fs::read_dir(dir).map_err(|error| listing.failure = Some(error.to_string()));
        for entry in entries.into_iter().flatten().flatten() {
            let path = entry.path();
            let name = name_of(&path);
            if name == LOCK_FILE {
                listing.setup = Setup::Locked;
            }
            listing.is_repository |= name == ".git";
            listing.has_gitignore |= name == ".gitignore";
            listing.has_json_unit |= name == JSON_UNIT_FILE;
            let (is_dir, is_link) = entry.file_type().map_or((false, false), |kind| (kind.is_dir(), kind.is_symlink()));
            if is_dir || is_link && path.is_dir() {
                listing.folders.push(name.into());
                listing.subfolders.extend(is_dir.then(|| path.into()));
            } else if let Some(kind) = FileKind::of(&path) {
                listing.add_file(path.into(), kind, is_link);
            }
        }
        if listing.has_own_data_dir(dir) {
            listing.setup = Setup::Installed;
        }
        listing.files.sort_by(|a, b| a.0.cmp(&b.0));
        listing.links.sort();
        listing.folders.sort();
        listing.subfolders.sort();
        listing
    }

    /// The value files that Terraform loads by their names, in its order.
    pub fn loaded_values(&self) -> Vec<&FilePath> {
        let mut loaded: Vec<_> = self.of_kind(FileKind::Values).filter(|path| load_order(path).is_some()).collect();
        loaded.sort_by(|a, b| load_order(a).cmp(&load_order(b)));
        loaded
    }

    fn add_file(&mut self, path: FilePath, kind: FileKind, is_link: bool) {
        match is_link.then(|| dunce::canonicalize(&path)) {
            Some(Ok(real)) => self.links.push((path.clone(), real.into())),
            // Terraform opens every `*.auto.tfvars` that it lists, but looks for any other value file by its name.
            Some(Err(_)) if kind == FileKind::Values && !name_of(&path).contains(".auto.tfvars") => return,
            Some(Err(_)) | None => {}
        }
        self.files.push((path, kind));
    }

    fn has_own_data_dir(&self, dir: &Path) -> bool {
        let data = data_dir(dir);
        let first_step = data.strip_prefix(dir).ok().and_then(|below| below.iter().next());
        first_step.is_some_and(|step| self.folders.iter().any(|name| step == name.as_str())) && data.is_dir()
    }

    pub fn of_kind(&self, wanted: FileKind) -> impl Iterator<Item = &FilePath> {
        self.files.iter().filter(move |(_, kind)| *kind == wanted).map(|(path, _)| path)
    }

    /// The files of its module, or else of its stack.
    pub fn code(&self) -> impl Iterator<Item = &FilePath> {
        self.of_kind(if self.is_module() { FileKind::Config } else { FileKind::Stack })
    }

    pub fn has(&self, path: &Path) -> bool {
        self.files.binary_search_by(|(listed, _)| (**listed).cmp(path)).is_ok()
    }

    pub fn target_of(&self, link: &Path) -> Option<&FilePath> {
        Some(&self.links[self.links.binary_search_by(|(listed, _)| (**listed).cmp(link)).ok()?].1)
    }

    pub fn is_stack(&self) -> bool {
        !self.is_module() && self.of_kind(FileKind::Stack).next().is_some()
    }

    pub fn is_module(&self) -> bool {
        self.of_kind(FileKind::Config).next().is_some()
    }
}
