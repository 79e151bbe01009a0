//! The files that a plan may read: those of the project that git does not ignore, and those of installed modules.
//!
//! A preview prints what it reads, and may be run on a stranger's change. So all else is unknown, there or not.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::Files;
use super::gitignore::GitRules;
use super::memo::Memo;
use super::paths::{folder_of, name_of};
use super::units::Placed;
use crate::analysis::TemplateFile;
use crate::diagnostic::{FilePath, Location, Span};
use crate::functions::FileContents;
use crate::limits;
use crate::plan::Host;
use crate::providers::plain_file;
use crate::types::Value;

pub struct ProjectFiles<'a> {
    files: &'a Files,
    project: FilePath,
    /// The folders of the installed modules that are planned.
    installed: Vec<FilePath>,
    is_cancelled: &'a dyn Fn() -> bool,
    /// The unit whose folder is copied over the root's.
    unit: Option<&'a Placed>,
    watched: Option<&'a Watched>,
    /// Nothing for a folder that git leaves out.
    rules: RefCell<FxHashMap<PathBuf, Option<GitRules>>>,
    asked: RefCell<DataRead>,
    /// Many instances render the same one.
    templates: Memo<Option<Arc<TemplateFile>>>,
}

/// All that plans have asked for, be it there or not.
#[derive(Clone, Default)]
pub struct DataRead {
    pub files: BTreeSet<FilePath>,
    /// Those whose entries were listed.
    pub folders: BTreeSet<FilePath>,
    /// What each watched expression yielded, each time that it was evaluated.
    pub values: FxHashMap<Location, Vec<Value>>,
}

/// The real paths of some expressions, by their spans.
pub struct Watched(FxHashMap<Span, FxHashSet<FilePath>>);

impl Watched {
    pub fn of(places: impl Iterator<Item = Location>) -> Self {
        let mut watched: FxHashMap<Span, FxHashSet<FilePath>> = FxHashMap::default();
        places.for_each(|place| _ = watched.entry(place.span).or_default().insert(place.path));
        Self(watched)
    }
}

impl<'a> ProjectFiles<'a> {
    pub fn new(
        files: &'a Files,
        project: FilePath,
        installed: Vec<FilePath>,
        is_cancelled: &'a dyn Fn() -> bool,
    ) -> Self {
        Self {
            files,
            project,
            installed,
            is_cancelled,
            unit: None,
            watched: None,
            rules: RefCell::default(),
            asked: RefCell::default(),
            templates: Memo::default(),
        }
    }

    pub fn run_by(self, unit: Option<&'a Placed>) -> Self {
        Self { unit, ..self }
    }

    pub fn watching(self, watched: &'a Watched) -> Self {
        Self { watched: Some(watched), ..self }
    }

    /// Nothing where it is not known what a unit puts at a path.
    fn as_copied(&self, path: &Path) -> Option<FilePath> {
        self.unit.map_or_else(|| Some(path.into()), |unit| unit.original_of(path))
    }

    pub fn into_asked(self) -> DataRead {
        self.asked.into_inner()
    }

    fn rules_in(&self, dir: &Path) -> Option<GitRules> {
        if let Some(known) = self.rules.borrow().get(dir) {
            return known.clone();
        }
        let above = match dir {
            _ if matches!(name_of(dir).to_ascii_lowercase().as_str(), ".git" | ".terraform") => None,
            _ if *dir == *self.project => Some(GitRules::default()),
            _ => dir.parent().and_then(|parent| self.rules_in(parent)?.entering(dir)),
        };
        let rules = above.map(|above| above.inside(dir, &self.files.disk.listing(dir)));
        self.rules.borrow_mut().insert(dir.to_owned(), rules.clone());
        rules
    }

    /// Where a path really leads, if that may be looked at.
    fn allowed(&self, path: &Path, is_dir: bool) -> Option<PathBuf> {
        let (there, real) = path.ancestors().find_map(|above| Some((above, dunce::canonicalize(above).ok()?)))?;
        let rest = path.strip_prefix(there).ok()?;
        // Whether the target of a link exists would tell of what lies outside.
        if rest.iter().next().is_some_and(|first| there.join(first).is_symlink()) {
            return None;
        }
        let real: PathBuf = real.components().chain(rest.components()).collect();
        let is_installed =
            |dir: &FilePath| real.strip_prefix(dir).is_ok_and(|below| below.iter().all(|part| part != ".git"));
        let is_kept = || match is_dir {
            true => self.rules_in(&real).is_some(),
            false => self.rules_in(folder_of(&real)).is_some_and(|rules| !rules.leaves_out(&real)),
        };
        (self.installed.iter().any(is_installed) || (real.starts_with(&self.project) && is_kept())).then_some(real)
    }

    /// False if the list cannot be whole.
    fn gather(&self, dir: &Path, prefix: &str, found: &mut Vec<String>) -> bool {
        self.asked.borrow_mut().folders.insert(dir.into());
        let entries = match std::fs::read_dir(dir) {
            Ok(entries) => entries,
            Err(error) => return error.kind() == ErrorKind::NotFound,
        };
        entries.into_iter().all(|entry| {
            let Some((path, name)) = entry.ok().and_then(|it| Some((it.path(), it.file_name().into_string().ok()?)))
            else {
                return false;
            };
            let (is_dir, name) = (path.is_dir(), format!("{prefix}{name}"));
            match self.allowed(&path, is_dir) {
                // What git ignores is not there in a fresh clone.
                None => !path.is_symlink(),
                Some(_) if found.len() >= limits::LISTED_FILES || name.matches('/').count() > limits::MODULE_DEPTH => {
                    false
                }
                Some(real) if is_dir => !dir.starts_with(&real) && self.gather(&real, &format!("{name}/"), found),
                Some(_) => {
                    found.push(name);
                    true
                }
            }
        })
    }
}

impl Host for ProjectFiles<'_> {
    fn read(&self, path: &FilePath) -> FileContents {
        let Some(path) = &self.as_copied(path) else { return FileContents::Unknown };
        let Some(real) = self.allowed(path, false) else { return FileContents::Unknown };
        self.asked.borrow_mut().files.insert(path.clone());
        if let Some(document) = self.files.documents.get(real.as_path()) {
            return document.text().map_or(FileContents::Unknown, |text| FileContents::Bytes(text.as_bytes().into()));
        }
        match plain_file::bytes(&real, limits::FILE_BYTES) {
            Ok(bytes) => FileContents::Bytes(bytes.into()),
            Err(_) if real.is_dir() => FileContents::Folder,
            Err(error) if error.kind() == ErrorKind::NotFound => FileContents::Absent,
            Err(_) => FileContents::Unknown,
        }
    }

    fn list(&self, folder: &Path) -> Option<Arc<[String]>> {
        let (real, mut found) =
            (self.allowed(&self.as_copied(folder).filter(|it| **it == *folder)?, true)?, Vec::new());
        self.gather(&real, "", &mut found).then(|| {
            found.sort();
            found.into()
        })
    }

    fn template(&self, path: &FilePath) -> Option<Arc<TemplateFile>> {
        let path = &self.as_copied(path)?;
        self.asked.borrow_mut().files.insert(path.clone());
        self.templates.get_or(path, || self.files.template(path))
    }

    fn observe(&self, path: &FilePath, span: Span, value: &Value) {
        let Some(paths) = self.watched.and_then(|watched| watched.0.get(&span)) else { return };
        let path = self.files.disk.real_path(path);
        if paths.contains(&path) {
            self.asked.borrow_mut().values.entry(Location { path, span }).or_default().push(value.clone());
        }
    }

    fn is_cancelled(&self) -> bool {
        (self.is_cancelled)()
    }
}
