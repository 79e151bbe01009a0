//! The state of an editing session. One writer changes it, in order; readers take snapshots.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Options;
use super::disk::Disk;
use super::document::Document;
use super::files::Files;
use super::snapshot::{Basis, Snapshot};
use super::survey::Survey;

pub struct Workspace {
    current: Arc<Snapshot>,
}

impl Default for Workspace {
    fn default() -> Self {
        let files = Files { disk: Arc::new(Disk::keeping_trees()), ..Files::default() };
        Self { current: Arc::new(Snapshot::new(Basis { files, memory: Some(Arc::default()), ..Basis::default() })) }
    }
}

impl Workspace {
    pub fn snapshot(&self) -> &Arc<Snapshot> {
        &self.current
    }

    /// Opens a document, or replaces it with its next version.
    pub fn put(&mut self, document: Document) {
        let is_new = self.current.document(&document.path).is_none();
        self.change(is_new, |basis| basis.files.put(document));
    }

    /// Hands a file back to the disk, where it may just have been saved.
    pub fn close(&mut self, path: &Path) {
        self.current.forget(&FxHashSet::from_iter([path.to_owned()]));
        self.change(true, |basis| drop(Arc::make_mut(&mut basis.files.documents).remove(path)));
    }

    pub fn set_options(&mut self, options: Options) {
        self.change(false, |basis| basis.options = Arc::new(options));
    }

    /// Names the user's modules and value files, open or not.
    pub fn set_survey(&mut self, survey: Arc<Survey>) {
        self.change(true, |basis| (basis.survey, basis.is_indexed) = (survey, true));
    }

    /// Takes note that the disk has changed, once [`Snapshot::forget`] has been told where.
    pub fn reload(&mut self) {
        self.change(true, |_| {});
    }

    /// Takes note that a provider may have another schema now.
    pub fn reselect_providers(&mut self) {
        self.change(false, |_| {});
    }

    fn change(&mut self, moves_modules: bool, change: impl FnOnce(&mut Basis)) {
        let mut basis = Basis::clone(&self.current);
        change(&mut basis);
        if moves_modules {
            basis.last_structure = Arc::default();
        }
        self.current = Arc::new(Snapshot::new(basis));
    }
}
