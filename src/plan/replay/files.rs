//! What a plan's host said, so that a replay reads no file.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::TemplateFile;
use crate::diagnostic::FilePath;
use crate::functions::FileContents;
use crate::plan::Host;

/// All else is unknown.
#[derive(Default)]
pub struct Answers {
    contents: FxHashMap<FilePath, FileContents>,
    listings: FxHashMap<PathBuf, Option<Arc<[String]>>>,
    templates: FxHashMap<FilePath, Option<Arc<TemplateFile>>>,
}

impl Host for Answers {
    fn read(&self, path: &FilePath) -> FileContents {
        self.contents.get(path).cloned().unwrap_or(FileContents::Unknown)
    }

    fn list(&self, folder: &Path) -> Option<Arc<[String]>> {
        self.listings.get(folder)?.clone()
    }

    fn template(&self, path: &FilePath) -> Option<Arc<TemplateFile>> {
        self.templates.get(path)?.clone()
    }
}

pub struct Recording<'a> {
    pub host: &'a dyn Host,
    pub answers: RefCell<Answers>,
}

impl Host for Recording<'_> {
    fn read(&self, path: &FilePath) -> FileContents {
        self.answers.borrow_mut().contents.entry(path.clone()).or_insert_with(|| self.host.read(path)).clone()
    }

    fn list(&self, folder: &Path) -> Option<Arc<[String]>> {
        self.answers.borrow_mut().listings.entry(folder.to_owned()).or_insert_with(|| self.host.list(folder)).clone()
    }

    fn template(&self, path: &FilePath) -> Option<Arc<TemplateFile>> {
        self.answers.borrow_mut().templates.entry(path.clone()).or_insert_with(|| self.host.template(path)).clone()
    }
}
