//! Keeps the formatter off files whose text a module takes for a value, where a moved space changes a plan.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::discovery::{Extent, walk};
use super::disk::Disk;
use super::listing::Listing;
use super::paths::folder_of;
use super::read_text;
use super::survey::projects_of;
use crate::diagnostic::FilePath;
use crate::functions;
use crate::module::{Module, PathPattern};
use crate::syntax::{FileKind, SourceFile, Style};

/// A file's own folder and so many above it are searched for a module that reads it.
const FOLDERS_ABOVE: usize = 3;

#[derive(Default)]
pub struct Styles {
    /// For each folder, the paths that its module reads, and whether as templates.
    read: FxHashMap<PathBuf, Vec<(PathPattern, bool)>>,
    /// For each project, its modules.
    modules: FxHashMap<FilePath, BTreeSet<PathBuf>>,
    disk: Disk,
}

impl Styles {
    pub fn of(&mut self, file: &SourceFile) -> Style {
        self.as_read_from(file, file.path.ancestors().skip(1).take(1 + FOLDERS_ABOVE))
    }

    /// The same, with a search of the whole project before a file is changed. An editor has made that search already.
    pub fn in_project(&mut self, file: &SourceFile) -> Style {
        let style = self.of(file);
        if !may_be_read(file, style) || style.apply(&file.text).is_some_and(|after| *after == *file.text) {
            return style;
        }
        let disk = &self.disk;
        let modules = |top: &FilePath| {
            let files = walk(disk, top, Extent::Surroundings).files.into_iter();
            files.filter(|(_, kind)| *kind == FileKind::Config).map(|(path, _)| folder_of(&path).into()).collect()
        };
        let working = std::env::current_dir().ok().map(|dir| super::real_folder(&dir));
        let top = projects_of(disk, &[folder_of(&file.path).into()], working.as_deref()).remove(0);
        let folders = self.modules.entry(top).or_insert_with_key(modules).clone();
        self.as_read_from(file, folders.iter().map(PathBuf::as_path))
    }

    fn as_read_from<'a>(&mut self, file: &SourceFile, mut folders: impl Iterator<Item = &'a Path>) -> Style {
        let style = Style::of(file);
        let is_read_from = |folder: &Path| {
            let read = self.read.entry(folder.to_owned()).or_insert_with(|| paths_read_by(folder));
            read.iter().any(|(pattern, is_template)| match pattern.exact(folder, Some(folder)) {
                Some(path) => *path == *file.path && (*is_template || style == Style::Layout),
                None => *is_template && style == Style::Layout && pattern.fits(folder, folder, &file.path),
            })
        };
        if may_be_read(file, style) && folders.any(is_read_from) { Style::Template } else { style }
    }
}

/// Terraform's own files are also read for what they declare, as by `decode_tfvars(file(...))`.
fn may_be_read(file: &SourceFile, style: Style) -> bool {
    style == Style::Layout || style == Style::Terraform && (file.text.contains("${") || file.text.contains("%{"))
}

fn paths_read_by(folder: &Path) -> Vec<(PathPattern, bool)> {
    let listing = Listing::read(folder);
    let texts: Vec<_> = listing.of_kind(FileKind::Config).filter_map(|it| Some((it, read_text(it).ok()?))).collect();
    if !texts.iter().any(|(_, text)| text.contains("file")) {
        return Vec::new();
    }
    let files = texts.into_iter().map(|(path, text)| Arc::new(SourceFile::parse(path.clone(), text)));
    let module = &Module::new(folder.into(), files.collect(), false);
    let names = functions::all().iter().map(|function| function.name);
    let reading = names.filter(|name| name.contains("file") && !matches!(*name, "fileexists" | "fileset"));
    let paths = |name| module.file_reads(name).into_iter().flat_map(|read| module.paths_of(read.path));
    reading.flat_map(|name| paths(name).map(move |path| (path, name == "templatefile"))).collect()
}
