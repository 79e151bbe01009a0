//! The files that go with a module's configuration.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::environments::Environment;
use super::files::Files;
use super::formatting::Styles;
use super::outline::Names;
use super::paths::{folder_of, name_of};
use super::placement::Placements;
use super::read::start_of;
use super::survey::FOLDERS_ABOVE;
use crate::analysis::{ValueFile, ValueFileRole};
use crate::diagnostic::{Code, Diagnostic, FilePath, Severity, normalise};
use crate::syntax::{FileKind, SourceFile, Style};
use crate::terragrunt::is_start;

pub const TEST_FOLDER: &str = "tests";

/// Other files that end in `.hcl` may be templates, so they are only checked when opened or named.
const KNOWN_DIALECTS: [&str; 3] = [".pkr.hcl", ".nomad.hcl", "terragrunt.hcl"];

/// Whether a file is checked without being asked for.
pub fn is_checked(path: &Path, kind: FileKind) -> bool {
    match kind {
        FileKind::Other if is_start(path) => true,
        FileKind::Other => KNOWN_DIALECTS.iter().any(|ending| name_of(path).ends_with(ending)),
        // Emacs marks a file that is being edited with a dangling link of such a name.
        FileKind::Values => !name_of(path).starts_with(".#"),
        _ => true,
    }
}

/// The folder that a file belongs to by its place alone. It need not hold a module.
pub fn home_of(files: &Files, path: &Path) -> FilePath {
    let dir = folder_of(path);
    let kind = FileKind::of(path);
    if kind == Some(FileKind::Mock)
        && let Some(module) = dir.ancestors().take(FOLDERS_ABOVE).find(|above| files.is_module(above))
    {
        let listings = [files.listing(module), files.listing(&module.join(TEST_FOLDER))];
        let tests = listings.iter().flat_map(|it| it.of_kind(FileKind::Test)).filter_map(|it| files.source(it).ok());
        if mock_folders(module, &tests.collect::<Vec<_>>()).contains(dir) {
            return module.into();
        }
    }
    let is_test = kind == Some(FileKind::Test) && name_of(dir) == TEST_FOLDER;
    dir.parent().filter(|parent| is_test && files.is_module(parent)).unwrap_or(dir).into()
}

/// The folders that the tests of a module take mocks from.
fn mock_folders(module: &Path, tests: &[Arc<SourceFile>]) -> BTreeSet<PathBuf> {
    let providers = tests.iter().flat_map(|file| file.body.blocks_of("mock_provider"));
    let sources = providers.filter_map(|block| block.body.attribute("source")?.value.as_string());
    sources.map(|source| normalise(&module.join(source.as_str()))).collect()
}

#[derive(Default)]
pub struct Companions {
    pub values: Vec<ValueFile>,
    /// Those of both dialects.
    pub tests: Vec<Arc<SourceFile>>,
    /// Mock, query and deployment files.
    pub side: Vec<Arc<SourceFile>>,
    /// Files of which only the syntax is checked.
    pub others: Vec<Arc<SourceFile>>,
    pub failures: Vec<Diagnostic>,
}

impl Companions {
    pub fn gather(files: &Files, placements: &Placements, at: usize, dir: &FilePath) -> Self {
        let mut found = Self::default();
        let (listing, values) = (files.listing(dir), &placements.of_module[at]);
        let owners = |path: &FilePath| placements.owners(&files.disk.real_path(path));
        let tests =
            listing.folders.iter().any(|name| name == TEST_FOLDER).then(|| files.listing(&dir.join(TEST_FOLDER)));
        let nearby = tests.iter().flat_map(|listing| &listing.files).chain(&listing.files);
        let (is_module, is_stack) = (listing.is_module(), listing.is_stack());
        let is_code = |kind: FileKind| kind == FileKind::Config || kind == FileKind::Stack && is_stack;
        for (path, kind) in nearby.filter(|(path, kind)| !is_code(*kind) && is_checked(path, *kind)) {
            let is_read = match kind {
                FileKind::Test | FileKind::Query => is_module,
                FileKind::Deploy => is_stack,
                _ => *kind == FileKind::Mock,
            };
            if home_of(files, path) == *dir && owners(path).is_none() {
                let file = found.read(files, path, is_read);
                match kind {
                    _ if !is_read => found.others.extend(file),
                    FileKind::Test => found.tests.extend(file),
                    _ => found.side.extend(file),
                }
            }
        }
        for folder in mock_folders(dir, &found.tests).iter().filter(|it| **it != **dir && **it != dir.join(TEST_FOLDER))
        {
            for path in files.listing(folder).of_kind(FileKind::Mock).filter(|path| home_of(files, path) == *dir) {
                let file = found.read(files, path, true);
                found.side.extend(file);
            }
        }
        for (path, &role) in &values.files {
            let Some(file) = found.read(files, path, role.is_certain()) else { continue };
            let declared_by_sharers = owners(path).map(|owners| owners.declared.clone()).unwrap_or_default();
            let file = files.disk.as_values(file);
            found.values.push(ValueFile { file, role, replaced: Names::default(), declared_by_sharers });
        }
        note_replaced(&mut found.values, &values.environments);
        for path in files.documents_in(dir).filter(|document| document.is_hcl).map(|document| &document.path) {
            if !FileKind::of(path).is_some_and(|kind| is_checked(path, kind)) && owners(path).is_none() {
                let file = found.read(files, path, false);
                found.others.extend(file);
            }
        }
        for name in
            listing.folders.iter().filter(|name| FileKind::of(Path::new(name.as_str())) == Some(FileKind::Config))
        {
            let summary = format!("`{name}` is a folder, so Terraform does not read it as part of this module");
            let location = start_of(&dir.join(name.as_str()).into());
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
        files.source(path).map_err(note).ok().filter(|file| is_loaded || !is_template(file))
    }
}

/// Whether a file's syntax errors only show that it is a template, which keeps the ending of the file that it makes.
fn is_template(file: &SourceFile) -> bool {
    let fails_at =
        |tag: &str| file.errors.iter().any(|it| file.text[it.location.span.start as usize..].starts_with(tag));
    match file.kind {
        _ if file.is_json || file.errors.is_empty() => false,
        // Jinja, Go and ERB.
        FileKind::Values => ["{%", "{{", "<%"].iter().any(|tag| file.text.contains(tag)),
        // Outside a string, `${` is also a common slip.
        FileKind::Other => fails_at("%{") || fails_at("${") && Styles::default().of(file) == Style::Template,
        _ => false,
    }
}

/// Finds the values that a later file replaces in every environment that reads them.
fn note_replaced(values: &mut [ValueFile], environments: &[Environment]) {
    let certain = values.iter().enumerate().filter(|(_, values)| values.role.is_certain());
    let positions: FxHashMap<FilePath, usize> = certain.map(|(at, values)| (values.file.path.clone(), at)).collect();
    if positions.len() < 2 {
        return;
    }
    let mut is_met = vec![false; values.len()];
    for environment in environments {
        let mut set_later = Names::default();
        let certain = environment.files.iter().rev().filter(|(_, role)| *role != ValueFileRole::Found);
        for &at in certain.filter_map(|(path, _)| positions.get(path)) {
            let names: Names = values[at].file.body.attributes().map(|it| it.name.name.clone()).collect();
            if !std::mem::replace(&mut is_met[at], true) {
                values[at].replaced = names.clone();
            }
            values[at].replaced.retain(|name| set_later.contains(name));
            set_later.extend(names);
        }
    }
}
