//! What `terraform init` leaves in a root module: the lock file, and the binaries that it selects.

mod binary;
mod consent;
mod copies;
mod fetched;
mod guard;
mod lock;
mod origin;
mod package;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

pub use binary::{Binary, Refusal};
pub use consent::file as consent_file;
pub use fetched::Order;
pub use guard::Guard;
use lock::Locked;
pub use package::hex;
use serde::{Deserialize, Serialize};

use crate::schema::{ProviderAddress, Version};

pub const LOCK_FILE: &str = ".terraform.lock.hcl";
pub const DATA_FOLDER: &str = ".terraform";

/// Where `terraform init` installs: relative to a root, or absolute.
pub fn data_folder() -> PathBuf {
    std::env::var_os("TF_DATA_DIR").filter(|folder| !folder.is_empty()).unwrap_or(DATA_FOLDER.into()).into()
}

/// The lock file and the folder of installed providers.
pub fn paths(root: &Path) -> [PathBuf; 2] {
    [root.join(LOCK_FILE), root.join(data_folder()).join("providers")]
}

/// The providers in a root's lock file, the installed ones first, and then those that were fetched for it. `home` is
/// the folder that they were installed or fetched for. The error is a sentence.
pub fn read(root: &Path, home: &Path) -> Result<Vec<Selected>, String> {
    let locked = lock::read(&root.join(LOCK_FILE))?;
    // Links that lead to the root are the user's own way there, so the guard starts below them.
    let home = dunce::canonicalize(home).unwrap_or_else(|_| home.to_owned());
    let [_, providers] = paths(&home);
    let mut selected: Vec<Selected> = locked.into_iter().map(|it| Selected::find(&home, &providers, it)).collect();
    selected.sort_by_key(|selected| selected.binary.is_none());
    selected.extend(fetched::chosen_for(&home));
    Ok(selected)
}

/// A provider version that a root uses.
#[derive(Debug)]
pub struct Selected {
    pub address: ProviderAddress,
    pub version: Version,
    pub hashes: Hashes,
    pub binary: Option<Arc<Binary>>,
    /// No lock file has the provider, and `tfshape fetch` chose this version.
    pub is_fetched: bool,
    /// Where it is installed, below the folder of providers. That starts with its registry.
    pub folder: PathBuf,
}

impl Selected {
    fn find(root: &Path, providers: &Path, locked: Locked) -> Self {
        let binary = find_executable(&providers.join(&locked.folder), &locked.address.name).map(|(path, stamp)| {
            let fingerprint = Fingerprint { hashes: locked.hashes.clone(), stamp };
            Arc::new(Binary::new(path, root.to_owned(), &locked, fingerprint))
        });
        Self {
            address: locked.address,
            version: locked.version,
            hashes: locked.hashes,
            binary,
            is_fetched: false,
            folder: locked.folder,
        }
    }
}

/// Digests of the package hashes in a lock file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hashes(Vec<u64>);

impl Hashes {
    /// Lock files list the hashes of different sets of platforms, so one in common is enough.
    fn overlap(&self, other: &Self) -> bool {
        self.0.iter().any(|hash| other.0.binary_search(hash).is_ok())
    }

    /// One name for all of them.
    pub fn digest(&self) -> u64 {
        self.0.iter().fold(0, |digest, hash| digest ^ hash)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
}

/// Tells builds of one provider version apart without reading them: the aws binary is over a gigabyte.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub hashes: Hashes,
    stamp: Stamp,
}

impl Fingerprint {
    /// Whether a lock file with these hashes can mean this build.
    pub fn is_locked_by(&self, hashes: &Hashes) -> bool {
        self.hashes.0.is_empty() || hashes.0.is_empty() || self.hashes.overlap(hashes)
    }

    /// Each root may have its own copy of a build, made at another time.
    pub fn is_same_build(&self, other: &Self) -> bool {
        if self.hashes.overlap(&other.hashes) {
            self.stamp.length == other.stamp.length
        } else {
            self.is_locked_by(&other.hashes) && self.stamp == other.stamp
        }
    }
}

/// Looks in the folder of this platform, then in those of other processors, which the system may emulate.
fn find_executable(version_folder: &Path, name: &str) -> Option<(PathBuf, Stamp)> {
    let system = match std::env::consts::OS {
        "macos" => "darwin",
        other => other,
    };
    let processor = match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    };
    let mut platforms = entries_named(version_folder, system);
    platforms.sort_by_key(|folder| !folder.ends_with(format!("{system}_{processor}")));
    let prefix = format!("terraform-provider-{name}");
    platforms.iter().flat_map(|folder| entries_named(folder, &prefix)).find_map(|path| {
        let metadata = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
        Some((path, Stamp { length: metadata.len(), modified: metadata.modified().ok() }))
    })
}

/// The entries whose name is `word`, or starts with it and then `_` or `.`, sorted.
fn entries_named(folder: &Path, word: &str) -> Vec<PathBuf> {
    let is_named = |entry: &fs::DirEntry| {
        let name = entry.file_name();
        let rest = name.to_str().and_then(|name| name.strip_prefix(word));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['_', '.']))
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.filter(is_named).map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
