//! Between the client's URIs and our paths. Neither survives a round trip, so the client's own spelling is remembered.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use rustc_hash::{FxBuildHasher, FxHashMap};
use tower_lsp::lsp_types::Url;

use crate::diagnostic::FilePath;
use crate::workspace::{real_file, real_folder};

#[derive(Clone, Default)]
pub struct Uris {
    paths: FxHashMap<Url, FilePath>,
    uris: FxHashMap<FilePath, Url>,
    /// By real path, the workspace folders and those of files that have been open. They may lie behind a link.
    folders: FxHashMap<FilePath, PathBuf>,
}

impl Uris {
    pub fn add_folder(&mut self, uri: &Url) -> Option<FilePath> {
        let written = file_path(uri)?;
        let real = real_folder(&written);
        self.folders.insert(real.clone(), written);
        Some(real)
    }

    /// A file that is open already under another spelling, as through a link, is a second buffer with a text of its own.
    pub fn open(&mut self, uri: Url, language: &str) -> FilePath {
        let is_free = |path: &FilePath| self.uris.get(path).is_none_or(|holder| *holder == uri);
        let path = self.path(&uri).filter(is_free).unwrap_or_else(|| stand_in(&uri, language));
        if let Some((real, written)) = path.parent().zip(file_path(&uri).as_deref().and_then(Path::parent)) {
            self.folders.insert(real.into(), written.into());
        }
        self.paths.insert(uri.clone(), path.clone());
        self.uris.insert(path.clone(), uri);
        path
    }

    /// The path that is no longer open.
    pub fn close(&mut self, uri: &Url) -> Option<FilePath> {
        let path = self.paths.remove(uri)?;
        self.uris.remove(&path);
        Some(path)
    }

    /// An open buffer that is of a file, and the path that stands in for it.
    pub fn second_buffer_of(&self, file: &FilePath) -> Option<(Url, FilePath)> {
        let mut stand_ins = self.paths.iter().filter(|(_, path)| path.file_name() != file.file_name());
        let is_of_file = |written: PathBuf| written.file_name() == file.file_name() && real_file(&written) == *file;
        let (uri, path) = stand_ins.find(|(uri, _)| file_path(uri).is_some_and(is_of_file))?;
        Some((uri.clone(), path.clone()))
    }

    pub fn path(&self, uri: &Url) -> Option<FilePath> {
        self.paths.get(uri).cloned().or_else(|| Some(real_file(&file_path(uri)?)))
    }

    pub fn uri(&self, path: &Path) -> Option<Url> {
        if let Some(uri) = self.uris.get(path) {
            return Some(uri.clone());
        }
        let written =
            path.ancestors().skip(1).find_map(|dir| Some(self.folders.get(dir)?.join(path.strip_prefix(dir).ok()?)));
        Url::from_file_path(written.as_deref().unwrap_or(path)).ok()
    }
}

fn file_path(uri: &Url) -> Option<PathBuf> {
    uri.to_file_path().ok().filter(|_| uri.scheme() == "file")
}

/// A path, alone in a folder that does not exist, for a buffer that is no file.
fn stand_in(uri: &Url, language: &str) -> FilePath {
    // Any other shows one file of some module, as in a diff, so only its syntax can be judged.
    let name = match (uri.scheme(), language) {
        ("untitled", "terraform" | "opentofu") => "untitled.tf",
        _ if uri.path().ends_with(".json") => "buffer.json",
        _ => "buffer.hcl",
    };
    real_file(Path::new(&format!("/tfshape-buffers/{:x}/{name}", FxBuildHasher.hash_one(uri))))
}
