//! A repository as it was at a revision, laid out in a scratch folder. The checkout is not touched.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashSet;
use tempfile::TempDir;

use super::Error;
use super::disk::Disk;
use super::paths::{folder_of, real_folder};
use crate::diagnostic::FilePath;
use crate::limits::FILE_BYTES;
use crate::providers::git::{self, Checkout, EntryKind, TreeEntry};

pub struct Revision {
    _scratch: TempDir,
    /// The real paths of the scratch folder and of the checkout.
    pub top: FilePath,
    pub work_tree: FilePath,
    tracked: FxHashSet<PathBuf>,
}

impl Revision {
    /// `dir` is any folder of the repository.
    pub fn read(dir: &Path, revision: &str) -> Result<Self, Error> {
        Self::of_entries(dir, revision, |work_tree| git::tree(work_tree, revision))
    }

    /// The tree at which `HEAD` parted from a revision. All its files were tracked, so it gets no `.gitignore`.
    pub fn at_merge_base(dir: &Path, revision: &str) -> Result<Self, Error> {
        Self::of_entries(dir, revision, |work_tree| {
            let mut entries = git::tree(work_tree, &git::merge_base(work_tree, revision)?)?;
            entries.retain(|entry| !Path::new(&entry.path).ends_with(".gitignore"));
            Ok(entries)
        })
    }

    fn of_entries(
        dir: &Path,
        revision: &str,
        entries: impl FnOnce(&Path) -> Result<Vec<TreeEntry>, String>,
    ) -> Result<Self, Error> {
        let work_tree = Disk::default().repository(dir);
        let work_tree =
            work_tree.ok_or_else(|| Error::at(dir, "`--since` needs a git repository; run it in a clone"))?;
        let entries = entries(&work_tree).map_err(|why| {
            Error(format!("git finds no revision `{revision}` ({why}); a shallow clone needs `git fetch --unshallow`, or a fetch of that revision"))
        })?;
        let failed = |error: &dyn std::fmt::Display| Error(format!("cannot read the revision `{revision}`: {error}"));
        let tracked =
            git::tracked_files(&work_tree).map_err(|why| failed(&why))?.into_iter().map(PathBuf::from).collect();
        let scratch = tempfile::Builder::new().prefix("tfshape-").tempdir().map_err(|error| failed(&error))?;
        let laid = Self { top: real_folder(scratch.path()), _scratch: scratch, work_tree, tracked };
        laid.lay(Path::new(""), &entries).map_err(|error| failed(&error))?;
        Ok(laid)
    }

    /// `place` is where the repository of the entries lies in the outermost one.
    fn lay(&self, place: &Path, entries: &[TreeEntry]) -> io::Result<()> {
        let (top, work_tree) = (self.top.join(place), self.work_tree.join(place));
        // It bounds the project, and so what a plan may read.
        fs::create_dir(top.join(".git"))?;
        let checkout = Checkout::of(&work_tree, entries);
        let is_plain = |part: Component| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
        let entries: Vec<_> =
            entries.iter().filter(|entry| Path::new(&entry.path).components().all(is_plain)).collect();
        entries.iter().try_for_each(|entry| fs::create_dir_all(folder_of(&top.join(&entry.path))))?;
        let (submodules, blobs): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| entry.kind == EntryKind::Submodule);
        // With every folder made, and no file written over another, nothing is written through a link.
        git::read_entries(&work_tree, &blobs, |entry, contents| {
            let path = top.join(&entry.path);
            if entry.kind == EntryKind::Link && checkout.has_links {
                return link(Path::new(&io::read_to_string(contents)?), &path);
            }
            // One byte past the limit makes it as unreadable as the whole file.
            let mut stored = Vec::new();
            contents.take(FILE_BYTES as u64 + 1).read_to_end(&mut stored)?;
            File::create_new(path)?.write_all(&checkout.written(&entry.path, stored))
        })?;
        submodules.iter().try_for_each(|entry| {
            // One that is not checked out is empty in both trees.
            let own = work_tree.join(&entry.path);
            if !own.join(".git").exists() {
                return Ok(());
            }
            let lacking = |why| io::Error::other(format!("{why}; fetch the history of the submodule `{}`", entry.path));
            fs::create_dir(top.join(&entry.path))?;
            self.lay(&place.join(&entry.path), &git::tree(&own, &entry.object).map_err(lacking)?)
        })
    }

    /// Where a path of the checkout is in the revision. One outside the repository is where it is.
    pub fn place_of(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.work_tree).map_or_else(|_| path.to_owned(), |inside| self.top.join(inside))
    }

    /// The reverse.
    pub fn origin_of(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.top).map_or_else(|_| path.to_owned(), |inside| self.work_tree.join(inside))
    }

    /// A message about the revision, with the paths of the checkout.
    pub fn in_checkout(&self, message: &str) -> String {
        message.replace(&*self.top.to_string_lossy(), &self.work_tree.to_string_lossy())
    }

    /// Lends the revision a file or a folder that git does not track, such as a developer's own values.
    pub fn lend(&self, path: &Path) {
        let Ok(inside) = path.strip_prefix(&self.work_tree) else { return };
        let place = self.top.join(inside);
        let there = folder_of(&place).ancestors().find_map(|above| dunce::canonicalize(above).ok());
        if !self.tracked.contains(inside) && path.exists() && there.is_some_and(|it| it.starts_with(&self.top)) {
            // It fails where the revision has its own.
            drop(fs::create_dir_all(folder_of(&place)).and_then(|()| copy_or_link(path, &place)));
        }
    }
}

/// A file is known by its real path, so a linked one would belong to the checkout's module.
fn copy_or_link(from: &Path, to: &Path) -> io::Result<()> {
    if !from.metadata().is_ok_and(|it| it.is_file() && it.len() <= FILE_BYTES as u64) {
        return link(from, to);
    }
    // It may hold secrets, and a temporary file is for its owner only.
    let mut copy = tempfile::NamedTempFile::new_in(folder_of(to))?;
    io::copy(&mut File::open(from)?, &mut copy)?;
    copy.persist_noclobber(to)?;
    Ok(())
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(windows)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    let reached = folder_of(path).join(target);
    if !reached.is_dir() {
        return symlink_file(target, path);
    }
    // A link takes a privilege that most users lack, and a junction takes none.
    symlink_dir(target, path).or_else(|_| junction::create(reached, path))
}
