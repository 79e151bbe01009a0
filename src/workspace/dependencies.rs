//! What on disk the analyses rest on, for a watcher to follow.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::config;
use super::installed::{Manifest, is_installed};
use super::outline::local_path;
use super::paths::name_of;
use super::snapshot::Snapshot;
use crate::diagnostic::FilePath;
use crate::providers::Providers;

#[derive(Clone, Default, PartialEq)]
pub struct Dependencies {
    /// Files that were read, or would be if they were there.
    pub files: BTreeSet<PathBuf>,
    /// Folders whose entries a function lists.
    pub folders: BTreeSet<PathBuf>,
    /// The root modules whose installed providers are used.
    pub roots: BTreeSet<FilePath>,
}

impl Dependencies {
    /// A change to a linked file is announced in the folder of its target alone.
    pub fn add_link_targets(&mut self) {
        let links = self.files.iter().filter(|file| file.is_symlink());
        let targets: Vec<PathBuf> = links.filter_map(|link| dunce::canonicalize(link).ok()).collect();
        self.files.extend(targets);
    }
}

/// Whether a change to a file can change which folders are walked.
pub fn shapes_the_index(path: &Path) -> bool {
    matches!(name_of(path), ".gitignore" | config::FILE_NAME) && !is_installed(path)
}

impl Snapshot {
    /// Those of the analyses that were needed so far.
    pub(super) fn dependencies(&self) -> Dependencies {
        let mut files = BTreeSet::from_iter(self.options.schema_files.iter().cloned());
        let roots = self.used_roots();
        files.extend(roots.iter().map(|root| Manifest::path(root)));
        for loaded in self.used() {
            let (module, config) = (&loaded.analysis.inputs.module, loaded.config());
            files.extend(loaded.paths().map(|path| path.to_path_buf()));
            files.extend(config.schema_files.iter().cloned());
            files.insert(self.files.disk.config_path(&module.dir));
            // Any name will do to have a called folder watched, even before it has a file.
            let called = module.calls.values().filter_map(|call| local_path(&module.dir, call.source()?));
            files.extend(called.map(|dir| dir.join(config::FILE_NAME)));
        }
        Dependencies { files, folders: BTreeSet::new(), roots }
    }

    /// Drops what was read at or below some paths. Snapshots that are made after this read them again.
    pub fn forget(&self, changed: &FxHashSet<PathBuf>) {
        self.files.disk.forget(changed);
        self.schemas.forget_changed_files();
    }

    /// Drops what was read of the cache that `tfshape fetch` fills.
    pub fn forget_fetched(&self) {
        self.files.disk.fetched.clear();
        self.providers().refresh_all();
    }

    /// Drops what was read of a root's providers, if the change bears on them.
    pub fn forget_providers(&self, root: &Path, changed: &FxHashSet<PathBuf>) {
        let watched = Providers::watched_paths(root);
        if changed
            .iter()
            .any(|path| watched.iter().any(|watched| path.starts_with(watched) || watched.starts_with(path)))
        {
            self.providers().refresh(root);
        }
    }
}
