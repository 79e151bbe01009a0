//! What git leaves out: all that an ignore rule matches, unless it is tracked.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::disk::Disk;
use super::listing::Listing;
use super::read::read_any_text;
use crate::providers::git;
use crate::syntax::FileKind;

/// The rules that hold in one folder.
#[derive(Clone, Default)]
pub struct GitRules {
    /// The nearest come last.
    files: Vec<Rc<Gitignore>>,
    repository: Option<Rc<Repository>>,
    /// The folder itself is ignored, and with it all that it holds.
    is_ignored: bool,
}

struct Repository {
    work_tree: PathBuf,
    /// Terraform's files only.
    tracked: OnceCell<BTreeSet<PathBuf>>,
}

impl GitRules {
    /// What the folders above one contribute. Outside a repository, as in an unpacked archive, that is nothing.
    pub fn above(disk: &Disk, dir: &Path) -> Self {
        let Some(work_tree) = disk.repository(dir) else { return Self::default() };
        let above: Vec<&Path> = dir.ancestors().skip(1).take_while(|above| above.starts_with(&work_tree)).collect();
        above.iter().rev().fold(Self::default(), |rules, above| rules.inside(above, &disk.listing(above)))
    }

    /// With those that a folder adds.
    pub fn inside(mut self, dir: &Path, listing: &Listing) -> Self {
        if listing.is_repository {
            let repository = Repository { work_tree: dir.to_owned(), tracked: OnceCell::new() };
            let global = Rc::new(GitignoreBuilder::new(dir).build_global().0);
            self = Self { files: vec![global], repository: Some(Rc::new(repository)), is_ignored: false };
            self.files.extend(read(dir, ".git/info/exclude"));
        }
        if listing.has_gitignore {
            self.files.extend(read(dir, ".gitignore"));
        }
        self
    }

    /// The rules to enter a subfolder with. Nothing if git leaves out all of it.
    pub fn entering(&self, dir: &Path) -> Option<Self> {
        let is_ignored = self.matches(dir, true);
        (!is_ignored || self.tracks(dir)).then(|| Self { is_ignored, ..self.clone() })
    }

    pub fn leaves_out(&self, file: &Path) -> bool {
        self.matches(file, false) && !self.tracks(file)
    }

    fn matches(&self, path: &Path, is_dir: bool) -> bool {
        let mut matches = self.files.iter().rev().map(|rules| rules.matched(path, is_dir));
        self.is_ignored || matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }

    /// Whether git tracks one of Terraform's files at or below a path.
    fn tracks(&self, path: &Path) -> bool {
        let Some(repository) = &self.repository else { return false };
        let tracked = repository.tracked.get_or_init(|| tracked_in(&repository.work_tree));
        let mut from_there = tracked.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        from_there.next().is_some_and(|file| file.starts_with(path))
    }
}

fn read(dir: &Path, name: &str) -> Option<Rc<Gitignore>> {
    let mut rules = GitignoreBuilder::new(dir);
    for line in read_any_text(&dir.join(name))?.lines() {
        // Git too passes over a pattern that it cannot read.
        _ = rules.add_line(None, line);
    }
    rules.build().ok().map(Rc::new)
}

fn tracked_in(work_tree: &Path) -> BTreeSet<PathBuf> {
    let warn = |why: String| {
        tracing::warn!("{}: all that `.gitignore` matches is skipped, as git gave no list ({why})", work_tree.display())
    };
    let listed = git::has_index(work_tree).then(|| git::tracked_files(work_tree).map_err(warn).ok()).flatten();
    let ours = listed.into_iter().flatten().filter(|path| FileKind::of(Path::new(path)).is_some());
    ours.map(|path| work_tree.join(path)).collect()
}
