//! Finding schemas: files, installed binaries, the cache and the bundle.
//!
//! INTERFACE SKETCH.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::analysis::Analysis;
use crate::diagnostic::Diagnostic;
use crate::schema::{Constraints, Provider, ProviderAddress, Version};

/// The output of `terraform providers schema -json`, indexed by type and decoded on demand.
#[derive(Debug)]
pub struct SchemaFile;

impl SchemaFile {
    /// The error is one line that names the file.
    pub fn read(path: &Path) -> Result<Arc<Self>, String> {
        todo!()
    }

    pub fn addresses(&self) -> Vec<ProviderAddress> {
        todo!()
    }
}

/// A provider that a module needs.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The folder of the root module, where `terraform init` runs.
    pub root: &'a Path,
    pub address: &'a ProviderAddress,
    /// All constraints on it in the root and its children.
    pub constraints: &'a Constraints,
    /// The first that has the provider is taken.
    pub schema_files: &'a [Arc<SchemaFile>],
    pub run_providers: bool,
}

/// An installed binary whose schema is still to be asked for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pending {
    pub address: ProviderAddress,
    pub version: Version,
}

/// The schemas and the provider processes of a run. Every method may be called from any thread; those that block
/// must not be called from an async task. Dropping it stops every process.
#[derive(Debug, Default)]
pub struct Providers;

impl Providers {
    /// Blocks while an installed binary is asked. Equal answers are the same `Arc`, whatever the root.
    pub fn select(&self, request: Request<'_>) -> Arc<Provider> {
        todo!()
    }

    /// Never waits for a binary. While one is pending, the provider has [`crate::schema::Trust::Pending`]:
    /// pass the `Pending` to [`Self::fetch`] in the background, and select again when that returns.
    pub fn select_now(&self, request: Request<'_>) -> (Arc<Provider>, Option<Pending>) {
        todo!()
    }

    /// Blocks until the binary has answered or failed. Calls for the same binary share one process.
    pub fn fetch(&self, pending: &Pending) {
        todo!()
    }

    /// What `terraform init` changes for a root: files, and folders at or below which anything may change.
    /// They need not exist yet.
    pub fn watched_paths(root: &Path) -> Vec<PathBuf> {
        todo!()
    }

    /// Forgets what was read from the [`Self::watched_paths`] of a root.
    pub fn refresh(&self, root: &Path) {
        todo!()
    }

    /// The bundled schema of a provider, taken as exact, with its version.
    pub fn bundled(&self, address: &ProviderAddress) -> Option<Arc<Provider>> {
        todo!()
    }

    /// Asks the installed providers about a module's blocks, and returns what they add to `said`, the diagnostics
    /// that the module has already. Blocks; once `wanted` returns false it asks no more and returns early.
    pub fn validate(
        &self,
        analysis: &Analysis,
        said: &[Diagnostic],
        wanted: &(dyn Fn() -> bool + Sync),
    ) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// As [`Self::validate`], from the answers that are cached: it asks nothing and never waits.
    pub fn validate_cached(&self, analysis: &Analysis, said: &[Diagnostic]) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// Asks a runnable provider to upgrade the JSON `attributes` of one stored resource instance, in memory.
    /// Returns its errors as text, none if it can. Fails with a sentence if the provider cannot be asked.
    pub fn upgrade_state(
        &self,
        provider: &Provider,
        resource_type: &str,
        schema_version: u64,
        attributes: &str,
    ) -> Result<Vec<String>, String> {
        todo!()
    }
}
