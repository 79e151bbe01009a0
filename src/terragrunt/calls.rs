//! The functions whose results depend on where a file lies.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::crossing::as_json;
use super::frame::Frame;
use super::unit::Meaning;
use super::{JSON_UNIT_FILE, Presence, STACK_FILE, UNIT_FILE, VALUES_FILE, config};
use crate::analysis::{Evaluator, Finding};
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, normalise};
use crate::limits;
use crate::syntax::{Call, SourceFile};
use crate::types::Value;

/// Nothing if the result is not known.
type Outcome = Result<Option<Value>, Box<Finding>>;

impl Frame<'_> {
    pub fn placed_result(&self, call: &Call, arguments: &[Value]) -> Outcome {
        let (name, first) = (call.name.name.as_str(), arguments.first().map(|it| it.as_str().map(|it| it.as_str())));
        if !self.run.seat.is_placed || first == Some(None) {
            return Ok(None);
        }
        let first = first.flatten();
        let repository = || self.run.host.repository(&self.dir);
        let at = || self.file.location(call.name.span.cover(call.parentheses));
        let path = match (name, first) {
            ("find_in_parent_folders", _) => return self.find_above(at(), first, arguments.get(1)),
            ("read_terragrunt_config", Some(path)) => return self.read_config(at(), path, arguments.get(1)),
            ("read_tfvars_file", Some(path)) => {
                let file = self.existing(&at(), &self.resolved(path))?.and_then(|path| self.run.source(&path));
                return Ok(file.and_then(|file| constants(&file)).map(|values| as_json(&values)));
            }
            ("mark_as_read", Some(path)) if Path::new(path).is_absolute() => Some(PathBuf::from(path)),
            ("get_terragrunt_dir", _) => Some(self.dir.to_path_buf()),
            ("get_original_terragrunt_dir", _) => Some(self.run.seat.dir().to_owned()),
            ("get_repo_root", _) => repository().map(|top| top.to_path_buf()),
            ("get_path_from_repo_root", _) => repository().map(|top| way(&top, &self.dir)),
            ("get_path_to_repo_root", _) => repository().map(|top| way(&self.dir, &top)),
            ("get_parent_terragrunt_dir", _) => self.included_dir(at(), first)?.map(Path::to_owned),
            ("path_relative_to_include", _) => self.included_dir(at(), first)?.map(|dir| way(dir, &self.dir)),
            ("path_relative_from_include", _) => self.included_dir(at(), first)?.map(|dir| way(&self.dir, dir)),
            _ => None,
        };
        Ok(path.as_deref().and_then(as_value))
    }

    fn included_dir(&self, at: Location, label: Option<&str>) -> Result<Option<&Path>, Box<Finding>> {
        let include = match &self.includes[..] {
            _ if self.is_included => return Ok(Some(&self.home)),
            [] => return Ok(Some(&self.dir)),
            [only] => Some(only),
            all => all.iter().find(|it| label.is_some() && it.block.label(0).map(|it| it.as_str()) == label),
        };
        let summary = "This file has several `include` blocks, so the call must name one of them";
        let include = include.ok_or_else(|| Finding::from(Diagnostic::error(Code::FunctionArguments, at, summary)))?;
        Ok(include.dir.as_deref())
    }

    fn find_above(&self, at: Location, name: Option<&str>, fallback: Option<&Value>) -> Outcome {
        let given = name.filter(|name| !name.is_empty());
        let name = given.unwrap_or(UNIT_FILE);
        let below = |dir: &Path| match given {
            Some(name) => normalise(&dir.join(name.trim_start_matches('/'))),
            None => self.unit_in(dir),
        };
        let candidates = || self.dir.ancestors().skip(1).map(below);
        if let Some(found) = candidates().find(|path| self.run.presence(path) != Presence::Absent) {
            self.run.link(at, Meaning::Path(self.run.seat.original(&found)));
            return Ok(as_value(&found));
        }
        // A name that git ignores is missing nowhere, and neither is any file outside the project.
        match fallback {
            _ if !candidates().any(|path| self.run.lacks(&path)) => Ok(None),
            Some(fallback) => Ok(Some(fallback.clone())),
            None => {
                let mut diagnostic = Diagnostic::error(Code::MissingFile, at, format!("No folder above has `{name}`"));
                if self.run.presence(&below(&self.dir)) != Presence::Absent && name != UNIT_FILE {
                    diagnostic.detail = "The search starts above the unit's own folder, where there is one.".into();
                }
                Err(Box::new(diagnostic.into()))
            }
        }
    }

    /// The file that a path names, which in a folder is its unit. Nothing if it may yet appear.
    pub fn existing(&self, at: &Location, path: &Path) -> Result<Option<FilePath>, Box<Finding>> {
        let path = self.file_at(path);
        if self.run.presence(&path) == Presence::File {
            self.run.link(at.clone(), Meaning::Path(self.run.seat.original(&path)));
            return Ok(Some(path));
        }
        if !self.run.lacks(&path) {
            return Ok(None);
        }
        let summary = format!("There is no file `{}`", self.shown(&path));
        Err(Box::new(Diagnostic::error(Code::MissingFile, at.clone(), summary).into()))
    }

    fn file_at(&self, path: &Path) -> FilePath {
        if self.run.presence(path) == Presence::Folder { self.unit_in(path).into() } else { path.into() }
    }

    fn unit_in(&self, dir: &Path) -> PathBuf {
        let [native, json] = [UNIT_FILE, JSON_UNIT_FILE].map(|name| dir.join(name));
        let is_json = self.run.presence(&native) == Presence::Absent && self.run.presence(&json) == Presence::File;
        if is_json { json } else { native }
    }

    /// A path for a message.
    pub fn shown(&self, path: &Path) -> String {
        with_slashes(&way(&self.dir, path))
    }

    fn read_config(&self, at: Location, path: &str, default: Option<&Value>) -> Outcome {
        let path = match (self.existing(&at, &self.resolved(path)), default) {
            (Err(_), Some(default)) => return Ok(Some(default.clone())),
            (found, _) => found?,
        };
        let Some(path) = path.filter(|path| !path.ends_with(STACK_FILE)) else { return Ok(None) };
        if path.ends_with(VALUES_FILE) {
            return Ok(self.run.source(&path).and_then(|file| constants(&file)));
        }
        let known = self.run.configs.borrow().get(&path).cloned();
        if known.is_some() || self.run.configs.borrow().len() >= limits::TERRAGRUNT_FILES {
            return Ok(known);
        }
        self.run.configs.borrow_mut().insert(path.clone(), Value::ANY);
        let config = config::evaluate(self.run, &path);
        if config.is_none() {
            self.note_unread(at, &path);
        }
        let value = config.map_or(Value::ANY, |config| config.value());
        self.run.configs.borrow_mut().insert(path, value.clone());
        Ok(Some(value))
    }
}

/// The arguments of a file of values, as an object.
pub fn constants(file: &SourceFile) -> Option<Value> {
    let value = |expr| Evaluator::of_constants(&file.path, 0).quietly().expr(expr);
    let entries = file.body.attributes().map(|it| (it.name.name.clone(), value(&it.value)));
    (file.errors.is_empty() && file.body.blocks().next().is_none()).then(|| Value::object(entries.collect()))
}

/// The relative path from a folder to another path.
pub fn way(from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(to.components()).take_while(|(one, other)| one == other).count();
    let up = from.components().skip(shared).map(|_| std::path::Component::ParentDir);
    let way: PathBuf = up.chain(to.components().skip(shared)).collect();
    if way.as_os_str().is_empty() { ".".into() } else { way }
}

pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

fn as_value(path: &Path) -> Option<Value> {
    path.to_str().map(|_| Value::string(with_slashes(path)))
}
