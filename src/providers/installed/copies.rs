//! The cache's copies of packages, and the hashes that were worked out before.
//!
//! `terraform init` writes over a binary in place, which the system refuses while that runs. So a copy is run.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::package::{Package, hex};
use crate::providers::{cache_dir, plain_file};

const COPIES: &str = "packages-1";
const HASHES: &str = "hashes-1";
/// An entry holds the copy, and an empty file that is written whenever that is used.
const PACKAGE: &str = "package";
const LAST_USED: &str = "used";

const MOST_BYTES: u64 = 4 << 30;
const LONGEST_UNUSED: Duration = Duration::from_secs(14 * 24 * 60 * 60);
/// A younger entry may be in the making, or about to be started.
const SHORTEST_UNUSED: Duration = Duration::from_secs(10 * 60);

/// Reads the package only if it has changed since the last time.
pub fn hash_of(package: &Package) -> io::Result<String> {
    let note = note_on(package).and_then(|note| plain_file::text(&note, 1 << 10).ok()).unwrap_or_default();
    if let Some((_, hash)) = note.split_once(' ').filter(|(seal, hash)| *seal == seal_of(package, hash)) {
        return Ok(hash.to_owned());
    }
    tracing::info!("hashing {}", package.folder.display());
    let hash = package.hash()?;
    remember(package, &hash);
    Ok(hash)
}

fn note_on(package: &Package) -> Option<PathBuf> {
    Some(cache_dir()?.join(HASHES).join(hex(&Sha256::digest(package.folder.as_os_str().as_encoded_bytes()))))
}

/// Fits neither a package that has changed nor a note that is damaged.
fn seal_of(package: &Package, hash: &str) -> String {
    hex(&Sha256::digest(package.stamp() + hash))
}

fn remember(package: &Package, hash: &str) {
    let Some(note) = note_on(package) else { return };
    _ = note.parent().map(fs::create_dir_all);
    _ = fs::write(note, format!("{} {hash}", seal_of(package, hash)));
}

/// The folder of a whole copy, which is made if there is none.
pub fn copy_of(package: &Package, hash: &str) -> io::Result<PathBuf> {
    let copies = cache_dir().ok_or_else(|| io::Error::other("there is no cache folder"))?.join(COPIES);
    let entry = std::path::absolute(copies.join(hex(&Sha256::digest(hash)[..16])))?;
    fs::create_dir_all(&entry)?;
    fs::write(entry.join(LAST_USED), "")?;
    let folder = entry.join(PACKAGE);
    let is_whole = || Package::list(&folder).and_then(|copy| hash_of(&copy)).is_ok_and(|found| found == hash);
    if folder.exists() {
        if is_whole() {
            return Ok(folder);
        }
        fs::remove_dir_all(&folder)?;
    }
    make_room(&copies, package.bytes());
    let draft = tempfile::tempdir_in(&entry)?;
    package.copy_to(draft.path())?;
    match fs::rename(draft.path(), &folder) {
        Ok(()) => remember(&Package::list(&folder)?, hash),
        // Another process was quicker.
        Err(_) if is_whole() => {}
        Err(error) => return Err(error),
    }
    Ok(folder)
}

/// Removes the copies that were used least recently.
fn make_room(copies: &Path, mut bytes: u64) {
    let unused_for = |entry: &Path| entry.join(LAST_USED).metadata().ok()?.modified().ok()?.elapsed().ok();
    let entries = fs::read_dir(copies).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut entries: Vec<_> = entries.map(|entry| (unused_for(&entry).unwrap_or_default(), entry)).collect();
    entries.sort();
    for (unused, entry) in entries {
        bytes += Package::list(&entry).map_or(0, |all| all.bytes());
        if unused > LONGEST_UNUSED || (bytes > MOST_BYTES && unused > SHORTEST_UNUSED) {
            _ = fs::remove_dir_all(entry);
        }
    }
}

/// False on a file system that is mounted `noexec`.
#[cfg(unix)]
pub fn can_run(program: &Path) -> bool {
    rustix::fs::access(program, rustix::fs::Access::EXEC_OK).is_ok()
}

#[cfg(not(unix))]
pub fn can_run(_: &Path) -> bool {
    true
}
