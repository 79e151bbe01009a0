//! Which modules render a file as a template.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::contexts::Contexts;
use super::discovery::{Extent, walk};
use super::disk::Disk;
use super::files::Files;
use super::graph::Graph;
use super::layout::is_checked;
use super::listing::Setup;
use super::outline::local_path;
use super::paths::folder_of;
use super::read::read_any_text;
use super::snapshot::Snapshot;
use super::survey::{FOLDERS_ABOVE, projects_of};
use crate::analysis::{Analysis, Inputs};
use crate::diagnostic::{Diagnostic, FilePath, Location, Severity};
use crate::ide::TemplateCall;
use crate::module::{FileRead, Module, PathPattern};
use crate::syntax::{ExprKind, FileKind, Name, SourceFile};
use crate::types::Why;

/// Of the units that share a template, so many are asked about it at each keystroke.
const MOST_UNITS: usize = 8;

/// What the text of one module says.
#[derive(Debug, Default, PartialEq)]
pub struct TemplatePaths {
    read: Vec<PathPattern>,
    /// The paths that it passes to local modules: the module's folder, the variable, and the path.
    passed: Vec<(PathBuf, Name, PathBuf)>,
}

impl TemplatePaths {
    pub fn of(module: &Module) -> Self {
        let mut read: Vec<_> =
            module.file_reads("templatefile").iter().flat_map(|it| module.paths_of(it.path)).collect();
        read.dedup();
        let mut passed = Vec::new();
        for call in module.calls.values() {
            let Some(callee) = call.source().and_then(|source| local_path(&module.dir, source)) else { continue };
            for argument in call.block.body.attributes().filter(|it| matches!(it.value.kind, ExprKind::Template(_))) {
                let path = call.file.slice(argument.value.span).starts_with("\"${path.");
                let path = path.then(|| module.constant_path(&argument.value, true)).flatten();
                passed.extend(path.map(|path| (callee.clone(), argument.name.name.clone(), path)));
            }
        }
        Self { read, passed }
    }
}

/// A node of the graph, and the path by which it may come to a template.
type Reader = (usize, PathPattern);

#[derive(Default)]
pub struct Templates {
    /// By real path.
    exact: FxHashMap<FilePath, Vec<Reader>>,
    /// Each with a root that it is run under.
    partly_known: Vec<(Reader, FilePath)>,
}

impl Templates {
    pub fn new(files: &Files, graph: &Graph, contexts: &Contexts) -> Self {
        let mut templates = Self::default();
        for (at, node) in graph.nodes.iter().enumerate() {
            for pattern in &node.outline.templates.read {
                let passed = node.callers.iter().flat_map(|&caller| &graph.nodes[caller].outline.templates.passed);
                let passed =
                    passed.filter(|(callee, name, _)| **callee == *node.dir && pattern.variable() == Some(name));
                let mut paths: Vec<PathBuf> = passed.map(|(_, _, path)| path.clone()).collect();
                for root in contexts.of(at).iter().map(|&tree| &contexts.trees[tree].context.root) {
                    match pattern.exact(&node.dir, Some(root)) {
                        Some(path) => paths.push(path),
                        None => templates.partly_known.push(((at, pattern.clone()), root.clone())),
                    }
                }
                paths.dedup();
                for path in paths {
                    templates.exact.entry(files.disk.real_path(&path.into())).or_default().push((at, pattern.clone()));
                }
            }
        }
        for (at, unit) in graph.units.all().filter_map(|(key, unit)| Some((graph.find(key)?, unit))) {
            for path in &unit.outline.templates {
                let readers = templates.exact.entry(files.disk.real_path(path)).or_default();
                let units = readers.iter().rev().take_while(|(other, _)| graph.unit(*other).is_some()).count();
                readers.extend((units < MOST_UNITS).then(|| (at, PathPattern::default())));
            }
        }
        templates
    }
}

impl Snapshot {
    /// Those that may render a file which lies outside the survey, as in an editor with no workspace folder.
    pub(super) fn modules_above(&self, path: &Path) -> Vec<FilePath> {
        if FileKind::of(path).is_some() || self.survey.tops.iter().any(|top| path.starts_with(top)) {
            return Vec::new();
        }
        let above = path.ancestors().skip(1).take(FOLDERS_ABOVE);
        above.filter(|dir| self.files.is_module(dir)).map(FilePath::from).collect()
    }

    /// [`Self::is_template`], for a file that need not be open.
    pub fn would_be_template(self: Arc<Self>, path: &FilePath) -> bool {
        self.modules_above(path).iter().fold(self, Self::including).is_template(path)
    }

    /// Nothing for a file that Terraform loads as well.
    fn readers_of_template(&self, path: &FilePath) -> Vec<&Reader> {
        let (graph, templates, kind) = (self.graph(), self.templates(), FileKind::of(path));
        let real = (!templates.exact.is_empty()).then(|| self.files.disk.real_path(path));
        let mut readers: Vec<&Reader> =
            real.and_then(|real| templates.exact.get(&real)).into_iter().flatten().collect();
        if kind.is_none_or(|kind| !is_checked(path, kind)) {
            let fits = |((at, pattern), root): &&(Reader, FilePath)| pattern.fits(&graph.nodes[*at].dir, root, path);
            readers.extend(templates.partly_known.iter().filter(fits).map(|(reader, _)| reader));
        } else if let Some(home) = graph.find(folder_of(path)) {
            let node = &graph.nodes[home];
            let is_in_use = !node.callers.is_empty() || node.outline.keeps_state || node.outline.setup != Setup::Bare;
            if is_in_use || readers.iter().any(|(at, _)| *at == home) {
                readers.clear();
            }
        }
        readers
    }

    /// The nodes that may render a file, in order.
    pub(super) fn renderers_of(&self, path: &FilePath) -> Vec<usize> {
        let mut nodes: Vec<usize> = self.readers_of_template(path).iter().map(|(at, _)| *at).collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    /// Whether a call may render a file, or its name says that one is meant to.
    pub fn is_template(&self, path: &FilePath) -> bool {
        is_named_as_template(path) || !self.readers_of_template(path).is_empty()
    }

    pub(super) fn calls_of_template(&self, path: &FilePath) -> Vec<TemplateCall> {
        let (readers, mut calls, mut seen) = (self.readers_of_template(path), Vec::new(), FxHashSet::default());
        for at in self.renderers_of(path) {
            let is_of_unit = self.graph().unit(at).is_some();
            for analysis in self.first_readings(at).into_iter().map(|reading| reading.loaded.analysis.clone()) {
                let is_known = |pattern: &PathPattern| readers.iter().any(|it| it.0 == at && it.1 == *pattern);
                let leads_there = |read: &FileRead<'_>| match is_of_unit {
                    true => has_ending_of(&analysis, *read, path),
                    false => analysis.inputs.module.paths_of(read.path).iter().any(is_known),
                };
                let code = analysis.files().filter(|file| is_of_unit || file.kind == FileKind::Config);
                for read in code.flat_map(|file| FileRead::all_in(file, "templatefile")).filter(leads_there) {
                    let (analysis, file, span) = (analysis.clone(), read.file.clone(), read.whole.span);
                    let is_new = seen.insert(file.location(span));
                    calls.extend(is_new.then_some(TemplateCall { analysis, file, span, is_of_unit }));
                }
            }
        }
        calls
    }

    pub fn open_templates(&self) -> BTreeSet<FilePath> {
        self.files.documents.keys().filter(|path| self.is_template(path)).cloned().collect()
    }

    /// The syntax errors of an open file that is sure to be a template. Only a call that renders it makes them errors.
    pub fn warnings_of_template(&self, path: &FilePath) -> Vec<Diagnostic> {
        let is_named_in_full = || self.templates().exact.contains_key(&self.files.disk.real_path(path));
        let is_sure = || is_named_as_template(path) || self.is_template(path) && is_named_in_full();
        let template = self.files.documents.get(path).filter(|_| is_sure()).and_then(|document| document.template());
        let errors = template.iter().flat_map(|template| &template.source.errors);
        let warnings: Vec<_> =
            errors.map(|error| Diagnostic { severity: Severity::Warning, ..error.clone() }).collect();
        let module = (!warnings.is_empty()).then(|| self.loaded(&self.owner_of(path))).flatten();
        match module {
            Some(module) => module.settle(warnings.iter()),
            None => warnings,
        }
    }

    /// The project's code and templates that hold a word, be they analysed or left out.
    pub(super) fn code_mentioning(&self, near: &FilePath, word: &str) -> Vec<SourceFile> {
        // Not from the cache: what is left out is not watched.
        let disk = Disk::default();
        let projects = projects_of(&disk, &[&self.survey.tops[..], &[folder_of(near).into()]].concat(), None);
        let code = projects.iter().flat_map(|project| walk(&disk, project, Extent::Everything).files);
        let paths = code.map(|(path, _)| path).chain(self.templates().exact.keys().cloned());
        let parse = |path: FilePath| {
            let open = self.files.document_for(&path).and_then(|document| document.text().ok());
            let text = open.or_else(|| read_any_text(&path)).filter(|text| text.contains(word))?;
            Some(if self.is_template(&path) {
                SourceFile::of_template(path, text)
            } else {
                SourceFile::parse(path, text)
            })
        };
        paths.filter_map(parse).collect()
    }
}

/// Where a module or a unit gives `templatefile` a path that its analysis does not know.
pub fn unknown_paths(analysis: &Analysis) -> Vec<Location> {
    let Inputs { module, is_root, .. } = &analysis.inputs;
    let is_unknown = |read: &FileRead<'_>| {
        let value = analysis.tables(&read.file.path).and_then(|tables| tables.value(read.path.span));
        let is_unit = analysis.ties.is_some();
        match value {
            Some(value) if value.why().contains(Why::FAILED) => false,
            Some(value) if is_unit => !value.is_known(),
            None if is_unit => false,
            Some(value) if value.is_known() && *is_root => false,
            _ => module.constant_path(read.path, *is_root).is_none(),
        }
    };
    let code = analysis.files().filter(|file| matches!(file.kind, FileKind::Config | FileKind::Other));
    let reads = code.flat_map(|file| FileRead::all_in(file, "templatefile"));
    reads.filter(is_unknown).map(|read| read.file.location(read.path.span)).collect()
}

/// Whether a path ends in the one that a unit's call is given. Where that starts depends on who reads the call's file.
fn has_ending_of(unit: &Analysis, read: FileRead<'_>, path: &Path) -> bool {
    let given = unit.tables(&read.file.path).and_then(|tables| tables.value(read.path.span)?.as_str());
    given.is_some_and(|given| {
        let ending = Path::new(given.as_str()).components().rev().take_while(|it| matches!(it, Component::Normal(_)));
        ending.zip(path.components().rev()).all(|(given, own)| given == own)
    })
}

/// Other tools' templates end in `.tpl` and `.tmpl` too.
fn is_named_as_template(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "tftpl")
}
