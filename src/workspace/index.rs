//! What is known of the modules that are not open: enough to find callers and symbols.

use std::sync::Arc;

use super::discovery::{Extent, walk};
use super::disk::Disk;
use super::files::Files;
use super::installed::is_installed;
use super::snapshot::{Basis, Snapshot};
use super::survey::{Survey, projects_of};
use crate::diagnostic::FilePath;
use crate::ide::{self, WorkspaceSymbol};

pub struct Index {
    /// Of the projects that the editor's workspace folders are in.
    pub survey: Arc<Survey>,
    /// Those below the workspace folders, sorted.
    pub folders: Vec<FilePath>,
}

impl Snapshot {
    pub fn index(&self, tops: &[FilePath]) -> Index {
        // Not from the cache: some of the folders are not watched.
        let disk = Disk::default();
        let (mut survey, mut folders) =
            (Survey { tops: projects_of(&disk, tops, None), ..Survey::default() }, Vec::new());
        for found in tops.iter().map(|top| walk(&disk, top, Extent::Named)) {
            survey.add(&found);
            folders.extend(found.folders);
        }
        for project in survey.tops.clone().iter().filter(|project| !tops.contains(project)) {
            survey.add(&walk(&disk, project, Extent::Surroundings));
        }
        folders.sort();
        folders.dedup();
        Index { survey: Arc::new(survey.sorted()), folders }
    }

    /// Reads whom the modules call and whose the value files are, so that no keystroke has to wait for that.
    pub fn read_ahead(&self, survey: &Arc<Survey>) {
        let files = Files { disk: self.files.disk.clone(), ..Files::default() };
        Self::new(Basis { files, survey: survey.clone(), ..Basis::default() }).graph();
    }

    /// These documents, with what a later snapshot has indexed.
    pub fn with_index_of(self: Arc<Self>, later: &Self) -> Arc<Self> {
        if Arc::ptr_eq(&self.survey, &later.survey) { self } else { self.with_survey(later.survey.clone()) }
    }

    /// These documents, able to analyse one more folder.
    pub fn including(self: Arc<Self>, dir: &FilePath) -> Arc<Self> {
        if self.graph().find(dir).is_some() {
            return self;
        }
        let mut survey = Survey::clone(&self.survey);
        survey.folders.push(dir.clone());
        self.with_survey(Arc::new(survey.sorted()))
    }

    pub(super) fn with_survey(&self, survey: Arc<Survey>) -> Arc<Self> {
        Arc::new(Self::new(Basis { survey, last_structure: Arc::default(), ..Basis::clone(self) }))
    }

    /// The declarations of each configuration file of the user's own modules.
    pub fn symbols(&self) -> Vec<Arc<[WorkspaceSymbol]>> {
        let mut symbols = Vec::new();
        for node in self.graph().nodes.iter().filter(|node| !is_installed(&node.dir)) {
            for path in self.files.listing(&node.dir).code() {
                symbols.extend(match self.document(path) {
                    Some(document) => document.source().ok().map(|file| ide::file_symbols(&file).into()),
                    None => Some(self.files.disk.symbols(path)),
                });
            }
        }
        symbols
    }
}
