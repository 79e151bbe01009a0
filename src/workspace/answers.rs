//! What a snapshot answers when an editor's feature asks about the project.

use std::path::Path;
use std::sync::Arc;

use super::dialect::Dialect;
use super::document::template_of;
use super::installed::is_installed;
use super::listing::Listing;
use super::loaded::LoadedModule;
use super::paths::real_folder;
use super::snapshot::Snapshot;
use crate::analysis::{Analysis, Child, Target, TemplateFile};
use crate::diagnostic::{FilePath, Location, normalise};
use crate::ide::{self, Unreached};
use crate::providers::Providers;
use crate::schema::{Provider, ProviderBody};
use crate::syntax::{FileKind, Name, SourceFile};
use crate::terragrunt::Unit;

impl ide::Workspace for Snapshot {
    fn analysis(&self, dir: &Path) -> Option<Arc<Analysis>> {
        let is_it = |used: &Arc<LoadedModule>| *used.analysis.inputs.module.dir == *dir;
        let installed = || is_installed(dir).then(|| self.used().into_iter().find(is_it))?;
        Some(self.loaded(dir).or_else(installed)?.analysis.clone())
    }

    fn callers(&self, dir: &Path) -> Vec<Arc<Analysis>> {
        let graph = self.graph();
        let mut dirs: Vec<FilePath> = if is_installed(dir) {
            self.open_folders()
        } else {
            let callers = graph.find(dir).map_or(&[][..], |at| &graph.nodes[at].callers);
            let modules = callers.iter().filter(|&&caller| graph.unit(caller).is_none());
            modules.map(|&caller| graph.nodes[caller].dir.clone()).collect()
        };
        dirs.dedup();
        let loads_it = |child: &Child| matches!(child, Child::Loaded(interface) if *interface.module.dir == *dir);
        let analyses = dirs.iter().filter_map(|caller| self.analysis(caller));
        analyses.filter(|analysis| analysis.inputs.children.values().any(loads_it)).collect()
    }

    fn dialects(&self) -> Vec<Box<dyn ide::Workspace>> {
        let dialects = [Dialect::OpenTofu, Dialect::Terraform].into_iter().filter(|_| self.contexts().has_twins);
        dialects.map(|dialect| Box::new(self.in_dialect(dialect)) as _).collect()
    }

    fn readers(&self, file: &FilePath) -> Vec<(FilePath, FilePath)> {
        self.readers_of(file).into_iter().map(|(at, path)| (self.graph().nodes[at].dir.clone(), path)).collect()
    }

    fn path_to_edit(&self, file: &FilePath) -> Result<FilePath, &'static str> {
        let open = self.files.document_for(file).map(|document| document.path.clone());
        self.edit_obstacle(file).map_or_else(|| Ok(open.unwrap_or_else(|| self.files.disk.real_path(file))), Err)
    }

    fn unreached(&self, dirs: &[FilePath], target: &Target) -> Vec<Unreached> {
        self.unreached_files(dirs, target)
    }

    fn mock_files(&self, dir: &Path) -> Vec<Arc<SourceFile>> {
        let listing = Listing::read(&real_folder(dir));
        listing.of_kind(FileKind::Mock).filter_map(|path| self.source(path)).collect()
    }

    fn subfolders(&self, dir: &Path) -> Vec<String> {
        // Not from the cache: the folder may be one that nothing watches.
        Listing::read(&normalise(dir)).folders.iter().map(ToString::to_string).collect()
    }

    fn files_in(&self, dir: &Path) -> Vec<String> {
        let entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
        entries
            .filter(|entry| entry.path().is_file())
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect()
    }

    fn template(&self, path: &FilePath) -> Option<Arc<TemplateFile>> {
        // Not from the cache: only those that an analysis or a plan has read are watched.
        let read = || Some(template_of(path.clone(), &self.text(path)?));
        self.document(path).map_or_else(read, |document| document.template())
    }

    fn template_calls(&self, path: &FilePath) -> Vec<ide::TemplateCall> {
        self.calls_of_template(path)
    }

    fn files_mentioning(&self, near: &FilePath, word: &str) -> Vec<SourceFile> {
        self.code_mentioning(near, word)
    }

    fn bundled_providers(&self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Arc<Provider>> {
        Providers::bundled_addresses().filter(|it| is_wanted(&it.name)).filter_map(Providers::bundled).collect()
    }

    fn scenarios(&self, dir: &FilePath, chosen: Option<&str>, breadth: ide::Breadth) -> ide::Scenarios {
        self.plans_to_show(dir, chosen, breadth)
    }

    fn allowed_values(&self, argument: &ProviderBody) -> Vec<Name> {
        self.providers().allowed_values(argument)
    }

    fn unit_at(&self, key: &Path) -> Option<Arc<Unit>> {
        self.unit(key)
    }

    fn units_using(&self, dir: &Path) -> Vec<Arc<Unit>> {
        self.units_round(dir)
    }

    fn secret_values(&self, stack: &Unit) -> Vec<Name> {
        Vec::from_iter(self.values_kept_secret(stack))
    }

    fn is_installed(&self, dir: &Path) -> bool {
        is_installed(dir)
    }

    fn planned(&self, places: &[Location]) -> Result<Vec<ide::Planned>, ide::Refusal> {
        self.observed(places)
    }
}
