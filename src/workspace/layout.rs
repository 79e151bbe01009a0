//! Which files belong to which module.

use std::path::Path;
use std::sync::Arc;

use super::files::Files;
use super::listing::Listing;
use super::paths::{folder_of, name_of};
use super::read::start_of;
use crate::analysis::{ValueFile, ValueFileRole};
use crate::diagnostic::{Code, Diagnostic, FilePath, Severity};
use crate::module::Module;
use crate::syntax::{FileKind, SourceFile};

const TEST_FOLDER: &str = "tests";

/// Where a module's value files are kept by convention, directly or in a folder for each environment.
const VALUE_FOLDERS: [&str; 12] = [
    "config",
    "configs",
    "env",
    "env-vars",
    "env_vars",
    "environment",
    "environments",
    "envs",
    "tfvars",
    "variables",
    "vars",
    "workspaces",
];

/// Other files that end in `.hcl` may be templates, so they are only checked when opened or named.
const KNOWN_DIALECTS: [&str; 8] = [
    ".tfcomponent.hcl",
    ".tfdeploy.hcl",
    ".tfquery.hcl",
    ".tfstack.hcl",
    ".tfmock.hcl",
    ".pkr.hcl",
    ".nomad.hcl",
    "terragrunt.hcl",
];

/// Whether a file is checked without being asked for.
pub fn is_checked(path: &Path, kind: FileKind) -> bool {
    match kind {
        FileKind::Other => KNOWN_DIALECTS.iter().any(|ending| name_of(path).ends_with(ending)),
        // Emacs marks a file that is being edited with a dangling link of such a name.
        FileKind::Values => !name_of(path).starts_with(".#"),
        FileKind::Config | FileKind::Test => true,
    }
}

/// The folder that a file is checked with. It need not hold a module.
pub fn owner_of(files: &Files, path: &Path) -> FilePath {
    let dir = folder_of(path);
    let owner = match FileKind::of(path) {
        Some(FileKind::Test) => tested_module(files, dir),
        Some(FileKind::Values) => valued_module(files, dir).or_else(|| naming_module(files, path)),
        _ => None,
    };
    owner.unwrap_or(dir).into()
}

fn tested_module<'a>(files: &Files, dir: &'a Path) -> Option<&'a Path> {
    dir.parent().filter(|parent| name_of(dir) == TEST_FOLDER && files.is_module(parent))
}

fn valued_module<'a>(files: &Files, dir: &'a Path) -> Option<&'a Path> {
    let mut plain_folders = dir.ancestors().take(2).take_while(|dir| !files.is_module(dir));
    let conventional = plain_folders.find(|dir| VALUE_FOLDERS.contains(&name_of(dir)))?;
    conventional.parent().filter(|parent| files.is_module(parent))
}

/// The module whose `tfshape.toml` names a value file that lies in no module's folder.
fn naming_module<'a>(files: &Files, path: &'a Path) -> Option<&'a Path> {
    let config = files.disk.config(folder_of(path)).ok()?;
    let is_named = config.var_files.iter().any(|named| **named == *path) && !files.is_module(folder_of(path));
    path.ancestors().find(|dir| is_named && *dir == config.dir && files.is_module(dir))
}

fn is_auto_loaded(path: &Path) -> bool {
    let name = name_of(path);
    let name = name.strip_suffix(".json").unwrap_or(name);
    name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
}

/// The files that go with a module's configuration.
#[derive(Default)]
pub struct Companions {
    pub values: Vec<ValueFile>,
    pub tests: Vec<Arc<SourceFile>>,
    /// Files of which only the syntax is checked.
    pub others: Vec<Arc<SourceFile>>,
    pub failures: Vec<Diagnostic>,
}

impl Companions {
    /// `named` are the value files that the user named for this module.
    pub fn gather(files: &Files, module: &Module, named: &[FilePath]) -> Self {
        let mut found = Self::default();
        let listing = files.listing(&module.dir);
        let below = subfolders_with_companions(files, &module.dir, &listing);
        let nearby = below.iter().flat_map(|listing| &listing.files).chain(&listing.files);
        let nearby = nearby.filter(|(path, kind)| *kind != FileKind::Config && is_checked(path, *kind));
        for (path, kind) in nearby.filter(|(path, _)| !named.contains(path) && owner_of(files, path) == module.dir) {
            let is_beside = folder_of(path) == &*module.dir;
            let is_loaded = listing.is_module() && (*kind == FileKind::Test || is_beside && is_auto_loaded(path));
            let Some(file) = found.read(files, path, is_loaded) else { continue };
            match kind {
                _ if !listing.is_module() => found.others.push(file),
                FileKind::Test => found.tests.push(file),
                FileKind::Values if is_loaded => found.values.push(ValueFile { file, role: ValueFileRole::Loaded }),
                FileKind::Values if is_beside || mostly_declared(&file, module) => {
                    found.values.push(ValueFile { file, role: ValueFileRole::Stray })
                }
                _ => found.others.push(file),
            }
        }
        for path in named {
            let file = found.read(files, path, true).map(|file| files.disk.as_values(file));
            found.values.extend(file.map(|file| ValueFile { file, role: ValueFileRole::Loaded }));
        }
        for document in files.documents_in(&module.dir).filter(|document| document.is_hcl) {
            let path = &document.path;
            if !FileKind::of(path).is_some_and(|kind| is_checked(path, kind)) && !named.contains(path) {
                let file = found.read(files, path, false);
                found.others.extend(file);
            }
        }
        for name in
            listing.folders.iter().filter(|name| FileKind::of(Path::new(name.as_str())) == Some(FileKind::Config))
        {
            let summary = format!("`{name}` is a folder, so Terraform does not read it as part of this module");
            let location = start_of(&module.dir.join(name.as_str()).into());
            found.failures.push(Diagnostic::warning(Code::UnreadableFile, location, summary));
        }
        found
    }

    /// A file that cannot be read is no error unless Terraform loads it.
    fn read(&mut self, files: &Files, path: &FilePath, is_loaded: bool) -> Option<Arc<SourceFile>> {
        let note = |failure: Box<Diagnostic>| {
            let severity = if is_loaded { failure.severity } else { Severity::Warning };
            self.failures.push(Diagnostic { severity, ..*failure });
        };
        files.source(path).map_err(note).ok()
    }
}

fn subfolders_with_companions(files: &Files, dir: &Path, listing: &Listing) -> Vec<Arc<Listing>> {
    let mut found = Vec::new();
    for name in listing.folders.iter().map(|name| name.as_str()).filter(|_| listing.is_module()) {
        if name == TEST_FOLDER {
            found.push(files.listing(&dir.join(name)));
        } else if VALUE_FOLDERS.contains(&name) {
            let folder = dir.join(name);
            let listing = files.listing(&folder);
            found.extend(listing.folders.iter().map(|inner| files.listing(&folder.join(inner.as_str()))));
            found.push(listing);
        }
    }
    found
}

/// Tells the module's own value files from those for a backend or another module.
fn mostly_declared(file: &SourceFile, module: &Module) -> bool {
    let declared = file.body.attributes().filter(|value| module.variables.contains_key(&value.name.name)).count();
    2 * declared >= file.body.attributes().count()
}
