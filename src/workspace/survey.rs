//! Where a project's modules and value files are, also outside the paths that were named.

use std::path::Path;

use super::discovery::Found;
use super::disk::Disk;
use super::layout::is_checked;
use super::paths::{folder_of, name_of};
use crate::diagnostic::FilePath;
use crate::syntax::FileKind;
use crate::terragrunt::is_start;

/// How many folders above a path are looked at, when no repository says where its project begins.
pub const FOLDERS_ABOVE: usize = 4;

/// All lists are sorted.
#[derive(Clone, Default, PartialEq)]
pub struct Survey {
    /// Where the projects begin.
    pub tops: Vec<FilePath>,
    /// Otherwise it holds only what was named.
    pub is_searched: bool,
    /// The folders of modules, and of other files that are asked about.
    pub folders: Vec<FilePath>,
    pub value_files: Vec<FilePath>,
    /// The files of Terragrunt's units and stacks.
    pub units: Vec<FilePath>,
    /// Those in the named folders that are written in JSON, and so are not read.
    pub json_units: Vec<FilePath>,
}

impl Survey {
    pub(super) fn add(&mut self, found: &Found) {
        self.is_searched = true;
        for (path, kind) in found.files.iter().filter(|(path, kind)| is_checked(path, *kind)) {
            match kind {
                _ if is_start(path) => self.units.push(path.clone()),
                FileKind::Config | FileKind::Stack => self.folders.push(folder_of(path).into()),
                FileKind::Values => self.value_files.push(path.clone()),
                _ => {}
            }
        }
    }

    pub(super) fn sorted(mut self) -> Self {
        for list in [&mut self.tops, &mut self.folders, &mut self.value_files, &mut self.units, &mut self.json_units] {
            list.sort();
            list.dedup();
        }
        self
    }

    /// Whether it knows of a configuration file, a value file or a unit.
    pub fn covers(&self, file: &Path) -> bool {
        let has = |list: &[FilePath], path: &Path| list.binary_search_by(|listed| (**listed).cmp(path)).is_ok();
        match FileKind::of(file) {
            _ if is_start(file) => has(&self.units, file),
            Some(FileKind::Values) => has(&self.value_files, file),
            _ => has(&self.folders, folder_of(file)),
        }
    }
}

/// The projects that some folders are in, none inside another. `working` is where the user stands.
pub fn projects_of(disk: &Disk, dirs: &[FilePath], working: Option<&Path>) -> Vec<FilePath> {
    let mut tops: Vec<FilePath> = dirs.iter().map(|dir| project_of(disk, dir, working)).collect();
    tops.sort();
    tops.dedup_by(|inner, outer| inner.starts_with(outer));
    tops
}

/// Its repository; or else the highest folder that looks like part of the same project.
fn project_of(disk: &Disk, dir: &FilePath, working: Option<&Path>) -> FilePath {
    if let Some(repository) = project_repository(disk, dir) {
        return repository;
    }
    let config = disk.config(dir).ok();
    let near = dir.ancestors().take(FOLDERS_ABOVE).filter_map(|below| Some((below, below.parent()?)));
    let near = near.filter(|(below, above)| name_of(below) == "modules" || disk.listing(above).is_module());
    let tops = near.map(|(_, above)| above).chain(working).chain(config.as_ref().map(|config| &*config.dir));
    let highest = tops.filter(|top| dir.starts_with(top) && may_be_project(top)).min();
    highest.map_or_else(|| dir.clone(), FilePath::from)
}

/// The user's home folder is none, nor is any above it.
pub fn may_be_project(top: &Path) -> bool {
    top.parent().is_some() && dirs::home_dir().is_none_or(|home| !home.starts_with(top))
}

pub fn project_repository(disk: &Disk, dir: &Path) -> Option<FilePath> {
    disk.repository(dir).filter(|top| may_be_project(top))
}
