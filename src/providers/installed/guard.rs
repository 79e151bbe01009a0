//! Opening a fresh clone must never run a program from it: no binary is run that git tracks, or that is reached
//! through a link that git tracks.

use std::fs;
use std::hash::BuildHasher;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use unicode_normalization::UnicodeNormalization;

use crate::limits;
use crate::providers::git::{has_index, tracked_files};
use crate::providers::plain_file;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The sorted [`key`]s of the paths that a repository tracks, or why they are not known.
type Tracked = Result<Vec<u64>, String>;

/// Asks git once for each work tree, however many roots it holds.
#[derive(Debug, Default)]
pub struct Guard {
    work_trees: DashMap<PathBuf, Arc<OnceLock<Tracked>>>,
}

impl Guard {
    /// `root` has no links in it. The error is a clause that says why the binary may not be run.
    pub fn check(&self, root: &Path, binary: &Path) -> Result<(), String> {
        if root.components().any(|part| part.as_os_str() == super::DATA_FOLDER) {
            return Err("it is part of a downloaded module".to_owned());
        }
        for step in way_to(binary).map_err(|error| format!("the way to it cannot be followed ({error})"))? {
            if let Some(lock) = step.ancestors().skip(1).find_map(|folder| checkout_lock(folder, &step)) {
                return Err(format!("git may be checking it out ({} exists)", lock.display()));
            }
            // The work trees are found here and not by git, which would take a committed bare repository for one.
            for work_tree in step.ancestors().skip(1).filter(|folder| has_index(folder)) {
                let tracked = self.work_trees.entry(work_tree.to_owned()).or_default().clone();
                let tracked = tracked.get_or_init(|| list_tracked(work_tree)).as_ref()?;
                let relative = step.strip_prefix(work_tree).unwrap_or(&step);
                if tracked.binary_search(&key(&relative.to_string_lossy())).is_ok() {
                    return Err(format!("git tracks {}", step.display()));
                }
            }
        }
        Ok(())
    }

    pub fn forget(&self) {
        self.work_trees.clear();
    }
}

/// The links that are followed to reach a file, and then the file. Each is in a folder whose path has no links.
pub(super) fn way_to(file: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut way = Vec::new();
    let mut reached = PathBuf::new();
    let mut rest = file.to_owned();
    loop {
        let mut parts = rest.components();
        let Some(part) = parts.next() else { break };
        let mut after = parts.as_path().to_owned();
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = reached.pop(),
            Component::Prefix(_) | Component::RootDir => reached.push(part),
            Component::Normal(name) if reached.join(name).is_symlink() => {
                if way.len() == MOST_LINKS {
                    return Err(std::io::Error::other("too many links"));
                }
                after = fs::read_link(reached.join(name))?.join(after);
                way.push(reached.join(name));
            }
            Component::Normal(name) => reached.push(name),
        }
        rest = after;
    }
    way.push(reached);
    Ok(way)
}

/// The lock of a checkout that may have written a file. Git lists the file in the index only when the checkout ends, and
/// holds an empty lock until then.
fn checkout_lock(work_tree: &Path, file: &Path) -> Option<PathBuf> {
    let mut git = work_tree.join(".git");
    if let Ok(pointer) = plain_file::text(&git, limits::FILE_BYTES) {
        git = work_tree.join(pointer.strip_prefix("gitdir:")?.trim());
    }
    let lock = git.join("index.lock");
    let taken = lock.metadata().ok().filter(|lock| lock.len() == 0)?.modified().ok()?;
    (taken <= file.symlink_metadata().ok()?.modified().ok()?).then_some(lock)
}

/// Spellings that a file system may take for one path have one key. A collision can only refuse a binary.
fn key(path: &str) -> u64 {
    let path = path.replace('\\', "/").to_lowercase();
    FxBuildHasher.hash_one(if path.is_ascii() { path } else { path.nfc().collect() })
}

fn list_tracked(work_tree: &Path) -> Tracked {
    let files = tracked_files(work_tree).map_err(|why| format!("git cannot tell whether it is tracked ({why})"))?;
    let mut keys: Vec<u64> = files.iter().map(|file| key(file)).collect();
    keys.sort_unstable();
    Ok(keys)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_downloaded_module_is_no_root_to_run_binaries_from() {
        let scratch = tempfile::tempdir().unwrap();
        let check = |root: PathBuf| Guard::default().check(&root, &root.join(".terraform/providers/binary"));
        assert_eq!(check(scratch.path().join("modules/a")), Ok(()));
        assert!(check(scratch.path().join(".terraform/modules/a/examples/b")).is_err());
    }

    #[test]
    fn spellings_that_a_file_system_may_confuse_have_one_key() {
        assert_eq!(key("Caf\u{e9}/.Terraform"), key("cafe\u{301}\\.terraform"));
        assert_ne!(key("a/.terraform"), key("b/.terraform"));
    }
}
