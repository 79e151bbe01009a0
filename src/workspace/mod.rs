//! The document store, loading, invalidation and snapshots.
//!
//! INTERFACE SKETCH.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::analysis::Analysis;
use crate::diagnostic::{Diagnostic, FilePath, Fix};
use crate::schema::Provider;

/// Why a job cannot be done, in one line that names the file at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub String);

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub schema_files: Vec<PathBuf>,
    pub var_files: Vec<PathBuf>,
    pub run_providers: bool,
    /// Serves every requirement with its address, in place of the schema that would be found.
    pub substitute: Option<Arc<Provider>>,
}

/// One module, analysed.
pub struct Checked {
    pub analysis: Analysis,
    /// In order of place, hints included, with `tfshape.toml` and `# tfshape-ignore` applied.
    pub diagnostics: Vec<Diagnostic>,
}

impl Checked {
    /// The text that was analysed, of any file that a diagnostic or a fix of this module can point into.
    pub fn text(&self, path: &Path) -> Option<Arc<str>> {
        todo!()
    }
}

/// A file that fixes change.
pub struct Change {
    pub path: FilePath,
    pub before: Arc<str>,
    pub after: Arc<str>,
}

pub struct Fixed {
    /// Files that one fix edits together are in one group, to be written whole or not at all.
    pub groups: Vec<Vec<Change>>,
    /// How many fixes were applied.
    pub applied: usize,
    /// The same job, over the changed texts.
    pub after: Batch,
}

/// The modules at or below some paths.
pub struct Batch;

impl Batch {
    pub fn new(paths: &[PathBuf], options: Options) -> Result<Self, Error> {
        todo!()
    }

    /// The one module in a folder.
    pub fn of_module(dir: &Path, options: Options) -> Result<Self, Error> {
        todo!()
    }

    pub fn module_count(&self) -> usize {
        todo!()
    }

    /// Checks the modules in parallel, and keeps of each only what `keep` returns, in order of path.
    pub fn check<T: Send>(&self, keep: impl Fn(&Checked) -> T + Sync) -> Result<Vec<T>, Error> {
        todo!()
    }

    /// Applies the preferred fixes of errors and warnings that `accept` allows, in memory, until none is left.
    pub fn fix(&self, accept: impl Fn(&Diagnostic, &Fix) -> bool + Sync) -> Result<Fixed, Error> {
        todo!()
    }
}

/// The HCL files at or below a path, sorted, but for `.terraform`, what git ignores and what `tfshape.toml` excludes.
pub fn discover(path: &Path) -> Result<Vec<FilePath>, Error> {
    todo!()
}

/// Reads a plain UTF-8 file of a size within the limit. Never blocks on a FIFO or a device.
pub fn read_text(path: &FilePath) -> Result<Arc<str>, Box<Diagnostic>> {
    todo!()
}
