//! The paths and globs in `tfshape.toml`.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use indexmap::IndexSet;

use super::installed::is_install_dir;
use super::paths::{name_of, real_file, real_folder};
use crate::diagnostic::FilePath;

#[derive(Debug)]
pub struct Pattern {
    /// All that comes before the first part with a wildcard.
    base: FilePath,
    rest: Option<(String, Gitignore)>,
}

impl Pattern {
    /// A path that exists is taken as it is, whatever characters it has.
    pub fn new(dir: &Path, written: &str) -> Result<Self, String> {
        let whole = dir.join(written);
        let Some(wildcard) = written.find(['*', '?', '[', '{']).filter(|_| !whole.exists()) else {
            let base = if whole.is_dir() { real_folder(&whole) } else { real_file(&whole) };
            return Ok(Self { base, rest: None });
        };
        let (base, rest) = written.split_at(written[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
        let mut glob = GitignoreBuilder::new(".");
        let glob = glob.add_line(None, &format!("/{}", rest.trim_end_matches('/'))).and_then(|glob| glob.build());
        let rest = Some((rest.to_owned(), glob.map_err(|error| error.to_string())?));
        Ok(Self { base: real_folder(&dir.join(base)), rest })
    }

    pub fn matches(&self, path: &Path) -> bool {
        match &self.rest {
            Some((_, glob)) => path.strip_prefix(&self.base).is_ok_and(|below| glob.matched(below, false).is_ignore()),
            None => *path == *self.base,
        }
    }

    /// In order of name. A plain path counts even if nothing is there, so that its absence is reported.
    fn files(&self) -> Vec<FilePath> {
        let Some((rest, _)) = &self.rest else { return vec![self.base.clone()] };
        let depth = (!rest.contains("**")).then(|| rest.split('/').count());
        let mut walker = ignore::WalkBuilder::new(&self.base);
        walker.standard_filters(false).max_depth(depth).sort_by_file_name(Ord::cmp);
        walker.filter_entry(|entry| !is_install_dir(entry.path()) && name_of(entry.path()) != ".git");
        let paths = walker.build().flatten().map(|entry| entry.into_path());
        let files: Vec<PathBuf> = paths.filter(|path| self.matches(path) && path.is_file()).collect();
        if files.is_empty() {
            tracing::warn!("no file of values matches {}", self.base.join(rest).display());
        }
        files.into_iter().map(FilePath::from).collect()
    }
}

pub fn files_matching(patterns: &[Pattern]) -> Vec<FilePath> {
    last_of_each(patterns.iter().flat_map(Pattern::files).collect())
}

/// A file that is named twice counts where it comes last, as its values do.
pub fn last_of_each(files: Vec<FilePath>) -> Vec<FilePath> {
    let last: IndexSet<FilePath> = files.into_iter().rev().collect();
    last.into_iter().rev().collect()
}
