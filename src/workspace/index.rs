//! What is known of the modules that are not open: enough to find callers and symbols.

use std::path::Path;
use std::sync::Arc;

use super::discovery::walk;
use super::installed::is_installed;
use super::listing::Listing;
use super::paths::folder_of;
use super::snapshot::{Basis, Snapshot};
use crate::analysis::{Analysis, Child};
use crate::diagnostic::{FilePath, normalise};
use crate::ide::{self, WorkspaceSymbol};
use crate::providers::Providers;
use crate::schema::Provider;
use crate::syntax::FileKind;

/// The folders below an editor's workspace folders. Both lists are sorted.
pub struct Index {
    pub modules: Arc<[FilePath]>,
    pub folders: Vec<FilePath>,
}

impl Snapshot {
    pub fn index(&self, tops: &[FilePath]) -> Index {
        let (mut modules, mut folders) = (Vec::new(), Vec::new());
        for found in tops.iter().map(|top| walk(&self.files.disk, top)) {
            let configuration = found.files.iter().filter(|(_, kind)| *kind == FileKind::Config);
            modules.extend(configuration.map(|(path, _)| FilePath::from(folder_of(path))));
            folders.extend(found.folders);
        }
        for list in [&mut modules, &mut folders] {
            list.sort();
            list.dedup();
        }
        Index { modules: modules.into(), folders }
    }

    /// Reads whom some modules call, so that no keystroke has to wait for that.
    pub fn read_ahead(&self, modules: &[FilePath]) {
        modules.iter().for_each(|dir| drop(self.files.disk.outline(dir)));
    }

    /// These documents, with the modules that a later snapshot has indexed.
    pub fn with_index_of(self: Arc<Self>, later: &Self) -> Arc<Self> {
        if Arc::ptr_eq(&self.seeds, &later.seeds) { self } else { self.with_modules(later.seeds.clone()) }
    }

    /// These documents, able to analyse one more folder.
    pub fn including(self: Arc<Self>, dir: &FilePath) -> Arc<Self> {
        if self.graph().find(dir).is_some() {
            return self;
        }
        self.with_modules(self.seeds.iter().chain([dir]).cloned().collect())
    }

    fn with_modules(&self, seeds: Arc<[FilePath]>) -> Arc<Self> {
        Arc::new(Self::new(Basis { seeds, last_graph: Arc::default(), ..Basis::clone(self) }))
    }

    /// The declarations of each configuration file of the user's own modules.
    pub fn symbols(&self) -> Vec<Arc<[WorkspaceSymbol]>> {
        let mut symbols = Vec::new();
        for node in self.graph().nodes.iter().filter(|node| !is_installed(&node.dir)) {
            for path in self.files.listing(&node.dir).of_kind(FileKind::Config) {
                symbols.extend(match self.document(path) {
                    Some(document) => document.source().ok().map(|file| ide::file_symbols(&file).into()),
                    None => Some(self.files.disk.symbols(path)),
                });
            }
        }
        symbols
    }
}

impl ide::Workspace for Snapshot {
    fn analysis(&self, dir: &Path) -> Option<Arc<Analysis>> {
        let installed = || self.used().into_iter().find(|used| *used.analysis.inputs.module.dir == *dir);
        Some(self.analysed(dir).or_else(installed)?.analysis.clone())
    }

    fn callers(&self, dir: &Path) -> Vec<Arc<Analysis>> {
        let graph = self.graph();
        let mut dirs: Vec<FilePath> = if is_installed(dir) {
            self.open_folders()
        } else {
            let callers = graph.find(dir).map_or(&[][..], |at| &graph.nodes[at].callers);
            callers.iter().map(|&caller| graph.nodes[caller].dir.clone()).collect()
        };
        dirs.dedup();
        let loads_it = |child: &Child| matches!(child, Child::Loaded(interface) if *interface.module.dir == *dir);
        let analyses = dirs.iter().filter_map(|caller| self.analysis(caller));
        analyses.filter(|analysis| analysis.inputs.children.values().any(loads_it)).collect()
    }

    fn subfolders(&self, dir: &Path) -> Vec<String> {
        // Not from the cache: the folder may be one that nothing watches.
        Listing::read(&normalise(dir)).folders.iter().map(ToString::to_string).collect()
    }

    fn bundled_providers(&self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Arc<Provider>> {
        Providers::bundled_addresses().filter(|it| is_wanted(&it.name)).filter_map(Providers::bundled).collect()
    }

    fn is_installed(&self, dir: &Path) -> bool {
        is_installed(dir)
    }
}
