//! What a unit may read: the same files as a plan.

use std::path::Path;
use std::sync::Arc;

use super::Units;
use super::exported::exported_in;
use crate::analysis::Analysis;
use crate::diagnostic::FilePath;
use crate::functions::FileContents;
use crate::plan::{self, Host as _};
use crate::syntax::SourceFile;
use crate::terragrunt::{Host, Presence, STACK_FILE, STACK_FOLDER, UNIT_FILE, is_start};
use crate::workspace::fetched::{RemoteSource, is_fetched};
use crate::workspace::files::Files;
use crate::workspace::host::ProjectFiles;
use crate::workspace::memo::Memo;
use crate::workspace::paths::{folder_of, name_of};
use crate::workspace::snapshot::{Basis, Snapshot};
use crate::workspace::survey::{may_be_project, project_repository};

/// Many units read the same file, so even a batch parses it once. Nothing for one that may not be read.
pub type Trees = Memo<Option<Arc<SourceFile>>>;

pub struct UnitFiles<'a> {
    files: &'a Files,
    trees: &'a Trees,
    key: FilePath,
    project: FilePath,
    data: ProjectFiles<'a>,
    /// Nothing until the graph is there.
    snapshot: Option<&'a Snapshot>,
}

impl<'a> UnitFiles<'a> {
    pub fn new(basis: &'a Basis, trees: &'a Trees, key: &FilePath) -> Self {
        let project = project_of(basis, folder_of(key));
        let data = ProjectFiles::new(&basis.files, project.clone(), Vec::new(), &|| false);
        Self { files: &basis.files, trees, key: key.clone(), project, data, snapshot: None }
    }

    pub fn with_modules(snapshot: &'a Snapshot, key: &FilePath) -> Self {
        Self { snapshot: Some(snapshot), ..Self::new(snapshot, &snapshot.graph().units.trees, key) }
    }

    fn units(&self) -> Option<&Units> {
        self.snapshot.map(|snapshot| &snapshot.graph().units)
    }
}

/// The repository; or else all that was surveyed, up to the highest folder that has an `.hcl` file.
fn project_of(basis: &Basis, dir: &Path) -> FilePath {
    const FOLDERS_ABOVE: usize = 12;
    let disk = &basis.files.disk;
    project_repository(disk, dir).unwrap_or_else(|| {
        let has_hcl = |above: &Path| disk.listing(above).files.iter().any(|(path, _)| name_of(path).ends_with(".hcl"));
        let is_top = |above: &&Path| basis.survey.tops.iter().any(|top| **top == **above) || has_hcl(above);
        dir.ancestors()
            .take(FOLDERS_ABOVE)
            .filter(|above| may_be_project(above))
            .filter(is_top)
            .last()
            .unwrap_or(dir)
            .into()
    })
}

impl Host for UnitFiles<'_> {
    fn data(&self) -> &dyn plan::Host {
        &self.data
    }

    fn source(&self, path: &FilePath) -> Option<Arc<SourceFile>> {
        if self.files.document_for(path).is_some() {
            return self.files.source(path).ok();
        }
        self.trees.get_or(path, || {
            let is_own = *path == self.key && !path.is_symlink();
            let is_copied = is_start(path) && is_fetched(&self.files.disk.real_path(path));
            let may_read = is_own || is_copied || matches!(self.data.read(path), FileContents::Bytes(_));
            may_read.then(|| self.files.source(path).ok())?
        })
    }

    fn presence(&self, path: &Path) -> Presence {
        match path.metadata() {
            Ok(found) if found.is_dir() => Presence::Folder,
            Err(_) if !self.files.documents.contains_key(path) => Presence::Absent,
            _ => Presence::File,
        }
    }

    fn is_missing(&self, path: &Path) -> bool {
        if self.units().is_some_and(|units| units.may_generate(path)) {
            return false;
        }
        if let Some(generated) = path.ancestors().find(|above| above.ends_with(STACK_FOLDER)) {
            let stack = self.units().and_then(|units| units.get(&generated.with_file_name(STACK_FILE)));
            let is_member = path.ends_with(UNIT_FILE) || path.extension().is_none();
            return is_member && stack.is_some_and(|it| it.seat.is_placed);
        }
        // A git submodule is an empty folder until it is fetched.
        let is_empty =
            path.ancestors().find_map(|above| above.read_dir().ok()).is_some_and(|mut it| it.next().is_none());
        !is_empty && matches!(self.data.read(&path.into()), FileContents::Absent)
    }

    fn repository(&self, dir: &Path) -> Option<FilePath> {
        self.files.disk.repository(dir)
    }

    fn is_exported(&self, variable: &str) -> bool {
        let names = |units: &Units| units.exported.get_or(&self.project, || Arc::new(exported_in(&self.project)));
        self.units().is_some_and(|units| names(units).contains(variable))
    }

    fn fetched(&self, address: &str) -> Option<FilePath> {
        self.files.disk.fetched(&RemoteSource::of_unit(address))
    }

    fn module_of(&self, unit: &Path) -> Option<Arc<Analysis>> {
        self.units()?.get(unit)?.compared()?;
        Some(self.snapshot?.module_run_by(unit)?.analysis.clone())
    }
}
