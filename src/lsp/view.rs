//! One moment of the session, and the conversion of its places into the client's terms.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tower_lsp::lsp_types as lsp;

use super::capabilities::Capabilities;
use super::positions::Lines;
use super::settings::Settings;
use super::uris::Uris;
use crate::diagnostic::{FilePath, Location};
use crate::terragrunt::is_generated;
use crate::workspace::Snapshot;

#[derive(Clone)]
pub struct View {
    pub snapshot: Arc<Snapshot>,
    pub uris: Arc<Uris>,
    pub settings: Arc<Settings>,
    pub capabilities: Capabilities,
    known: RefCell<Known>,
}

#[derive(Clone, Default)]
struct Known {
    files: FxHashMap<FilePath, Option<(lsp::Url, Lines)>>,
    /// The texts that spans were taken from: the disk may have moved on since.
    texts: FxHashMap<FilePath, Arc<str>>,
    analyses_seen: usize,
}

impl View {
    pub fn new(snapshot: Arc<Snapshot>, uris: Arc<Uris>, settings: Arc<Settings>, capabilities: Capabilities) -> Self {
        Self { snapshot, uris, settings, capabilities, known: RefCell::default() }
    }

    pub fn version(&self, path: &Path) -> Option<i32> {
        self.snapshot.document(path).map(|document| document.version)
    }

    /// The text that was analysed, of a file that is not open.
    pub fn analysed_text(&self, path: &Path) -> Option<Arc<str>> {
        let mut known = self.known.borrow_mut();
        if !known.texts.contains_key(path) {
            for analysed in self.snapshot.used().into_iter().skip(known.analyses_seen) {
                known.texts.extend(analysed.files().map(|file| (file.path.clone(), file.text.clone())));
                known.analyses_seen += 1;
            }
        }
        known.texts.get(path).cloned()
    }

    pub fn lines(&self, path: &Path) -> Lines {
        let encoding = self.capabilities.encoding;
        match self.snapshot.document(path) {
            Some(document) => Lines::of_buffer(document.rope.clone(), encoding),
            None => Lines::of_file(
                &self.analysed_text(path).or_else(|| self.snapshot.text(path)).unwrap_or_default(),
                encoding,
            ),
        }
    }

    pub fn location(&self, location: &Location) -> Option<lsp::Location> {
        let path = Some(&location.path).filter(|path| !is_generated(path))?;
        if !self.known.borrow().files.contains_key(path) {
            let file = self.uris.uri(path).map(|uri| (uri, self.lines(path)));
            self.known.borrow_mut().files.insert(path.clone(), file);
        }
        let known = self.known.borrow();
        let (uri, lines) = known.files[path].as_ref()?;
        Some(lsp::Location::new(uri.clone(), lines.range(location.span)))
    }

    pub fn locations(&self, locations: &[Location]) -> Vec<lsp::Location> {
        locations.iter().filter_map(|location| self.location(location)).collect()
    }
}
