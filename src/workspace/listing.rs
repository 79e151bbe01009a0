//! What matters of one folder's entries.

use std::fs;
use std::path::Path;

use super::installed::data_dir;
use super::paths::name_of;
use crate::diagnostic::FilePath;
use crate::providers::LOCK_FILE;
use crate::syntax::{FileKind, Name};

/// How far `terraform init` has been run in a folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Setup {
    Installed,
    Locked,
    #[default]
    Bare,
}

/// Both lists are sorted.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub files: Vec<(FilePath, FileKind)>,
    pub folders: Vec<Name>,
    pub setup: Setup,
    pub is_repository: bool,
}

impl Listing {
    /// A folder that cannot be read is empty.
    pub fn read(dir: &Path) -> Self {
        let mut listing = Self::default();
        for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
            let path = entry.path();
            let name = name_of(&path);
            if name == LOCK_FILE {
                listing.setup = Setup::Locked;
            }
            listing.is_repository |= name == ".git";
            if entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && path.is_dir()) {
                listing.folders.push(name.into());
            } else if let Some(kind) = FileKind::of(&path) {
                listing.files.push((path.into(), kind));
            }
        }
        if listing.has_own_data_dir(dir) {
            listing.setup = Setup::Installed;
        }
        listing.files.sort_by(|a, b| a.0.cmp(&b.0));
        listing.folders.sort();
        listing
    }

    fn has_own_data_dir(&self, dir: &Path) -> bool {
        let data = data_dir(dir);
        let first_step = data.strip_prefix(dir).ok().and_then(|below| below.iter().next());
        first_step.is_some_and(|step| self.folders.iter().any(|name| step == name.as_str())) && data.is_dir()
    }

    pub fn of_kind(&self, wanted: FileKind) -> impl Iterator<Item = &FilePath> {
        self.files.iter().filter(move |(_, kind)| *kind == wanted).map(|(path, _)| path)
    }

    pub fn is_module(&self) -> bool {
        self.of_kind(FileKind::Config).next().is_some()
    }
}
