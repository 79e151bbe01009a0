//! What has been read from disk. An entry stands until `forget` hears that its path changed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Error;
use super::config::{self, Config};
use super::document::{Source, template_of};
use super::installed::Manifest;
use super::listing::Listing;
use super::memo::Memo;
use super::outline::{Names, Outline, names_set_in, variables_of};
use super::paths::folder_of;
use super::read::read_text;
use crate::analysis::TemplateFile;
use crate::diagnostic::FilePath;
use crate::ide::{self, WorkspaceSymbol};
use crate::syntax::{FileKind, SourceFile};

type ConfigFile = (FilePath, Result<Arc<Config>, Error>);

#[derive(Default)]
pub struct Disk {
    /// A batch reads each tree once and drops it; an editor comes back to it at each keystroke.
    pub(super) keeps_trees: bool,
    sources: Memo<Source>,
    /// The trees of value files whose names do not say that they are.
    renamed_values: Memo<Arc<SourceFile>>,
    templates: Memo<Option<Arc<TemplateFile>>>,
    listings: Memo<Arc<Listing>>,
    real_folders: Memo<Option<FilePath>>,
    outlines: Memo<Arc<Outline>>,
    /// Of a module's folder, its variables; of a value file, those that it sets.
    names: Memo<Arc<Names>>,
    repositories: Memo<Option<FilePath>>,
    symbols: Memo<Arc<[WorkspaceSymbol]>>,
    configs: Memo<Option<ConfigFile>>,
    manifests: Memo<Arc<Manifest>>,
    /// Where each record of a fetched module leads.
    pub(super) fetched: Memo<Option<FilePath>>,
}

impl Disk {
    pub fn keeping_trees() -> Self {
        Self { keeps_trees: true, ..Self::default() }
    }

    pub fn source(&self, path: &FilePath) -> Source {
        let read = || Ok(Arc::new(SourceFile::parse(path.clone(), read_text(path)?)));
        if self.keeps_trees { self.sources.get_or(path, read) } else { read() }
    }

    /// `-var-file` takes a file of any name.
    pub fn as_values(&self, file: Arc<SourceFile>) -> Arc<SourceFile> {
        if file.kind == FileKind::Values {
            return file;
        }
        self.renamed_values.get(&file.path).filter(|last| last.text == file.text).unwrap_or_else(|| {
            let parsed = SourceFile::parse(file.path.clone(), file.text.clone());
            let values = Arc::new(SourceFile { kind: FileKind::Values, ..parsed });
            self.renamed_values.set(file.path.clone(), values.clone());
            values
        })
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

    /// A file's path with every link resolved: the one key of a file that several modules share.
    pub fn real_path(&self, path: &FilePath) -> FilePath {
        let dir = folder_of(path);
        let in_linked_folder = || {
            let real = self.real_folder(dir).filter(|real| **real != *dir)?;
            Some(real.join(path.file_name()?).into())
        };
        self.listing(dir).target_of(path).cloned().or_else(in_linked_folder).unwrap_or_else(|| path.clone())
    }

    /// The top of the git repository that a folder is in.
    pub fn repository(&self, dir: &Path) -> Option<FilePath> {
        let find = || if dir.join(".git").exists() { Some(dir.into()) } else { self.repository(dir.parent()?) };
        self.repositories.get_or(dir, find)
    }

    pub fn variables(&self, dir: &Path) -> Arc<Names> {
        self.names.get_or(dir, || Arc::new(variables_of(&self.listing(dir))))
    }

    pub fn names_set_in(&self, file: &FilePath) -> Arc<Names> {
        self.names.get_or(file, || Arc::new(names_set_in(file)))
    }

    pub fn outline(&self, dir: &FilePath) -> Arc<Outline> {
        self.outlines.get_or(dir, || Arc::new(Outline::read(dir, &self.listing(dir))))
    }

    pub fn symbols(&self, path: &FilePath) -> Arc<[WorkspaceSymbol]> {
        let read = || Some(ide::file_symbols(&SourceFile::parse(path.clone(), read_text(path).ok()?)));
        self.symbols.get_or(path, || read().unwrap_or_default().into())
    }

    /// The nearest `tfshape.toml` at or above a folder, or else the defaults.
    pub fn config(&self, dir: &Path) -> Result<Arc<Config>, Error> {
        self.nearest_config(dir).map_or_else(|| Ok(Arc::default()), |(_, config)| config)
    }

    /// Where that file is, or else where one could be put.
    pub fn config_path(&self, dir: &Path) -> PathBuf {
        self.nearest_config(dir).map_or_else(|| dir.join(config::FILE_NAME), |(path, _)| path.to_path_buf())
    }

    fn nearest_config(&self, dir: &Path) -> Option<ConfigFile> {
        self.configs.get_or(dir, || {
            let path: FilePath = dir.join(config::FILE_NAME).into();
            if path.symlink_metadata().is_err() {
                return self.nearest_config(dir.parent()?);
            }
            let config = Config::read(&path).map(Arc::new);
            Some((path, config))
        })
    }

    pub fn manifest(&self, root: &Path) -> Arc<Manifest> {
        self.manifests.get_or(root, || Arc::new(Manifest::read(root)))
    }

    /// Drops what was read at or below the changed paths, and what was read of the folders that hold them.
    pub fn forget(&self, changed: &FxHashSet<PathBuf>) {
        let holders: FxHashSet<&Path> = changed.iter().map(|path| folder_of(path)).collect();
        let stands = |path: &Path| !path.ancestors().any(|above| changed.contains(above));
        // A change may be to the target of a link, and name only that.
        let is_untouched = |path: &Path| stands(path) && !path.is_symlink();
        // A tree whose text is the same is kept, and with it every analysis that was made of it.
        let is_same = |file: &SourceFile| read_text(&file.path).is_ok_and(|text| text == file.text);
        self.sources.retain(|path, old| is_untouched(path) || old.is_some_and(|old| old.as_deref().is_ok_and(is_same)));
        self.templates.retain(|path, _| is_untouched(path));
        self.symbols.retain(|path, _| stands(path));
        let is_as_read = |dir: &Path| stands(dir) && !holders.contains(dir);
        self.real_folders
            .retain(|path, real| is_as_read(path) && real.and_then(Option::as_deref).is_some_and(is_as_read));
        self.listings.retain(|dir, _| is_as_read(dir));
        self.outlines.retain(|dir, _| is_as_read(dir) && !self.has_links(dir));
        self.names.retain(|path, _| is_as_read(path) && !self.has_links(path));
        self.repositories.clear();
        self.configs.clear();
        self.manifests.clear();
        self.fetched.clear();
    }

    /// Whether a file is a link, or a folder holds one.
    fn has_links(&self, path: &Path) -> bool {
        self.listings.get(path).is_some_and(|listing| !listing.links.is_empty())
            || self.listings.get(folder_of(path)).is_some_and(|listing| listing.target_of(path).is_some())
    }

    /// Drops the trees of all files but some.
    pub fn keep_only(&self, paths: &FxHashSet<FilePath>) {
        self.sources.retain(|path, _| paths.contains(path));
        self.renamed_values.retain(|path, _| paths.contains(path));
        self.templates.retain(|path, _| paths.contains(path));
    }
}
