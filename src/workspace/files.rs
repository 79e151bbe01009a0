//! The files as the user sees them: documents over the disk.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::Path;
use std::sync::Arc;

use super::disk::Disk;
use super::document::{Document, Source};
use super::listing::Listing;
use super::read::read_text;
use crate::analysis::TemplateFile;
use crate::diagnostic::FilePath;
use crate::syntax::FileKind;

#[derive(Clone, Default)]
pub struct Files {
    pub disk: Arc<Disk>,
    pub documents: Arc<BTreeMap<FilePath, Arc<Document>>>,
    /// The paths of the documents that were opened through links, by their real paths.
    pub linked: Arc<BTreeMap<FilePath, FilePath>>,
}

impl Files {
    pub fn put(&mut self, document: Document) {
        if !self.documents.contains_key(&document.path) && document.path.is_symlink() {
            Arc::make_mut(&mut self.linked).insert(self.disk.real_path(&document.path), document.path.clone());
        }
        Arc::make_mut(&mut self.documents).insert(document.path.clone(), Arc::new(document));
    }

    /// The document that stands in for a file, under any path that links give it.
    pub fn document_for(&self, path: &FilePath) -> Option<&Arc<Document>> {
        let of_alias = || {
            let real = (!self.documents.is_empty()).then(|| self.disk.real_path(path))?;
            self.documents.get(&real).or_else(|| self.documents.get(self.linked.get(&real)?))
        };
        self.documents.get(path).or_else(of_alias)
    }

    /// The paths whose documents differ from those of another moment.
    pub fn unlike<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a FilePath> {
        let [ours, theirs] = [&self.documents, &other.documents];
        let differs = |path: &&FilePath| ours.get(*path).map(Arc::as_ptr) != theirs.get(*path).map(Arc::as_ptr);
        ours.keys().chain(theirs.keys()).take_while(|_| !Arc::ptr_eq(ours, theirs)).filter(differs)
    }

    pub fn documents_in<'a>(&'a self, dir: &'a Path) -> impl Iterator<Item = &'a Arc<Document>> {
        let below = self.documents.range::<Path, _>((Bound::Excluded(dir), Bound::Unbounded));
        let below = below.take_while(move |(path, _)| path.starts_with(dir));
        below.filter(move |(path, _)| path.parent() == Some(dir)).map(|(_, document)| document)
    }

    /// With the documents that have not been saved yet.
    pub fn listing(&self, dir: &Path) -> Arc<Listing> {
        let mut listing = self.disk.listing(dir);
        for document in self.documents_in(dir) {
            if let Err(at) = listing.files.binary_search_by(|(path, _)| path.cmp(&document.path))
                && let Some(kind) = FileKind::of(&document.path)
            {
                Arc::make_mut(&mut listing).files.insert(at, (document.path.clone(), kind));
            }
        }
        listing
    }

    pub fn is_module(&self, dir: &Path) -> bool {
        self.listing(dir).is_module()
    }

    pub fn text(&self, path: &Path) -> Option<Arc<str>> {
        let path = path.into();
        self.document_for(&path).map_or_else(|| read_text(&path), |document| document.text()).ok()
    }

    pub fn source(&self, path: &FilePath) -> Source {
        self.document_for(path).map_or_else(|| self.disk.source(path), |document| document.source_at(path))
    }

    pub fn template(&self, path: &FilePath) -> Option<Arc<TemplateFile>> {
        self.document_for(path).map_or_else(|| self.disk.template(path), |document| document.template())
    }
}
