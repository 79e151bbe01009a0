//! The document store, loading, invalidation and snapshots.
//!
//! A [`Batch`] checks many modules once and keeps nothing. A [`Workspace`] follows an editor, and keeps what the open
//! files need. Both load through a [`Snapshot`], so they cannot disagree.

mod answers;
mod batch;
mod config;
mod contexts;
mod coverage;
mod dependencies;
mod dialect;
mod discovery;
mod disk;
mod document;
mod earlier;
mod environments;
mod fetched;
mod fetching;
mod files;
mod fixing;
mod formatting;
mod gate;
mod gitignore;
mod globs;
mod graph;
mod host;
mod ignores;
mod index;
mod installed;
mod layout;
mod listing;
mod load;
mod loaded;
mod matching;
mod memo;
mod migration;
mod outline;
mod paths;
mod placement;
mod planning;
mod preview;
mod reach;
mod read;
mod remote;
mod revision;
mod schemas;
mod selection;
mod since;
mod snapshot;
mod store;
mod survey;
mod templates;
mod units;
mod usage;
mod values;
mod verdict;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use batch::{Batch, Checked};
pub use contexts::Context;
pub use coverage::Coverage;
pub use dependencies::{Dependencies, shapes_the_index};
pub use discovery::{Exclusions, has_modules};
pub use document::Document;
pub use earlier::{Findings, MergeBase};
pub use fetching::{Fetch, FetchEvent};
pub use fixing::{Change, Fixed};
pub use formatting::Styles;
pub use gate::{Claim, Verified};
pub use index::Index;
pub use installed::is_installed;
pub use loaded::LoadedModule;
pub use paths::{folder_of, real_file, real_folder};
pub use planning::{Patience, PlanRound};
pub use preview::{Preview, PreviewInputs, Previews, Setting};
pub use read::{SavedOffsets, bytes_to_write, read_text};
pub use remote::Reached;
pub use snapshot::Snapshot;
pub use store::Workspace;
pub use survey::Survey;
pub use units::terragrunt_files;
pub use verdict::Verdict;

use crate::schema::Provider;

/// Why a job cannot be done, in one line that names the file at fault.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Error(pub String);

impl Error {
    fn at(path: &Path, why: impl Display) -> Self {
        Self(format!("{}: {why}", path.display()))
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub schema_files: Vec<PathBuf>,
    pub var_files: Vec<PathBuf>,
    /// The only environment that is checked.
    pub environment: Option<String>,
    pub run_providers: bool,
    /// Also runs providers that were not installed here, with no consent on record.
    pub trust_providers: bool,
    /// Each serves every requirement with its address, in place of the schema that would be found.
    pub substitutes: Vec<Arc<Provider>>,
    /// The same in every module: those of the present tree, for the plan of an earlier one.
    pub lent_providers: Vec<Arc<Provider>>,
}

pub fn is_module(dir: &Path) -> bool {
    listing::Listing::read(dir).is_module()
}

/// The schema files that the `tfshape.toml` of a folder names.
pub fn configured_schema_files(dir: &Path) -> Result<Vec<PathBuf>, Error> {
    Ok(disk::Disk::default().config(&real_folder(dir))?.schema_files.clone())
}
