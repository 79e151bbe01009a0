//! What has been read from disk. An entry stands until `forget` hears that its path changed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Error;
use super::config::{self, Config};
use super::document::{Source, template_of};
use super::installed::Manifest;
use super::memo::Memo;
use super::outline::Outline;
use super::paths::folder_of;
use super::read::{Listing, read_text};
use crate::analysis::TemplateFile;
use crate::diagnostic::FilePath;
use crate::syntax::SourceFile;

#[derive(Default)]
pub struct Disk {
    /// A batch reads each tree once and drops it; an editor comes back to it at each keystroke.
    keeps_trees: bool,
    sources: Memo<Source>,
    templates: Memo<Option<Arc<TemplateFile>>>,
    listings: Memo<Arc<Listing>>,
    real_folders: Memo<Option<FilePath>>,
    outlines: Memo<Arc<Outline>>,
    configs: Memo<Result<Arc<Config>, Error>>,
    manifests: Memo<Arc<Manifest>>,
}

impl Disk {
    pub fn keeping_trees() -> Self {
        Self { keeps_trees: true, ..Self::default() }
    }

    pub fn source(&self, path: &FilePath) -> Source {
        let read = || Ok(Arc::new(SourceFile::parse(path.clone(), read_text(path)?)));
        if self.keeps_trees { self.sources.get_or(path, read) } else { read() }
    }

    pub fn template(&self, path: &FilePath) -> Option<Arc<TemplateFile>> {
        let read = || Some(template_of(path.clone(), &read_text(path).ok()?));
        if self.keeps_trees { self.templates.get_or(path, read) } else { read() }
    }

    pub fn listing(&self, dir: &Path) -> Arc<Listing> {
        self.listings.get_or(dir, || Arc::new(Listing::read(dir)))
    }

    /// A folder with its links resolved. Nothing if there is none at the path.
    pub fn real_folder(&self, dir: &Path) -> Option<FilePath> {
        self.real_folders.get_or(dir, || dunce::canonicalize(dir).ok().filter(|real| real.is_dir()).map(FilePath::from))
    }

    pub fn outline(&self, dir: &FilePath) -> Arc<Outline> {
        self.outlines.get_or(dir, || Arc::new(Outline::read(dir, &self.listing(dir))))
    }

    /// The nearest `tfshape.toml` at or above a folder, or else the defaults.
    pub fn config(&self, dir: &Path) -> Result<Arc<Config>, Error> {
        self.configs.get_or(dir, || {
            let path = dir.join(config::FILE_NAME);
            match dir.parent() {
                _ if path.symlink_metadata().is_ok() => Config::read(&path.into()).map(Arc::new),
                Some(parent) => self.config(parent),
                None => Ok(Arc::default()),
            }
        })
    }

    pub fn manifest(&self, root: &Path) -> Arc<Manifest> {
        self.manifests.get_or(root, || Arc::new(Manifest::read(root)))
    }

    /// Drops what was read at or below the changed paths, and what was read of the folders that hold them.
    pub fn forget(&self, changed: &FxHashSet<PathBuf>) {
        let holders: FxHashSet<&Path> = changed.iter().map(|path| folder_of(path)).collect();
        let stands = |path: &Path| !path.ancestors().any(|above| changed.contains(above));
        // The change may be to the target of a link, and name only that.
        self.sources.retain(|path, _| stands(path) && !path.is_symlink());
        self.templates.retain(|path, _| stands(path) && !path.is_symlink());
        self.real_folders.retain(|path, real| stands(path) && real.and_then(Option::as_deref).is_some_and(stands));
        self.listings.retain(|dir, _| stands(dir) && !holders.contains(dir));
        self.outlines.retain(|dir, _| stands(dir) && !holders.contains(dir));
        self.configs.clear();
        self.manifests.clear();
    }

    /// Drops the trees of all files but some.
    pub fn keep_only(&self, paths: &FxHashSet<FilePath>) {
        self.sources.retain(|path, _| paths.contains(path));
        self.templates.retain(|path, _| paths.contains(path));
    }
}
