//! One module's analysis, what it was made from, and the diagnostics that it has in the contexts that share it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Error;
use super::config::Config;
use super::files::Files;
use super::ignores::Ignores;
use super::installed::is_installed;
use super::load::{Surroundings, agree};
use crate::analysis::{self, Analysis, Child, Inputs, TemplateFile};
use crate::diagnostic::{Diagnostic, FilePath, Severity, normalise};
use crate::providers::{Pending, Providers};
use crate::rules;
use crate::secrets::Secrets;
use crate::syntax::{FileKind, Name, SourceFile};
use crate::terragrunt::{Unit, is_generated, lies_with_unit};

pub struct LoadedModule {
    pub analysis: Arc<Analysis>,
    /// Where it is a Terragrunt unit or stack. The analysis is then that of Terragrunt's files.
    pub unit: Option<Arc<Unit>>,
    surroundings: Surroundings,
    /// Configuration, value and test files, and those of which only the syntax is checked.
    files: BTreeMap<FilePath, Arc<SourceFile>>,
    /// Every template that was asked for, found or not.
    templates: BTreeMap<FilePath, Option<Arc<TemplateFile>>>,
    /// Our own diagnostics, before the user's settings. A module that is only called never needs them.
    said: OnceLock<Vec<Diagnostic>>,
    /// The same after the settings, in order of place. Only a file with several readers needs them.
    settled: OnceLock<Vec<Diagnostic>>,
}

impl LoadedModule {
    /// `last` is an earlier result for the same folder, which saves work and changes nothing.
    pub(super) fn new(files: &Files, inputs: Inputs, surroundings: Surroundings, last: Option<&Self>) -> Self {
        let templates = RefCell::new(BTreeMap::new());
        let read = |path: &Path| -> Option<Arc<TemplateFile>> {
            templates.borrow_mut().entry(normalise(path).into()).or_insert_with_key(|path| files.template(path)).clone()
        };
        let analysis = Arc::new(match last {
            Some(last) => last.analysis.update(inputs, &read),
            None => analysis::analyse(inputs, &read),
        });
        let files =
            analysis.files().chain(&surroundings.others).map(|file| (file.path.clone(), file.clone())).collect();
        Self {
            analysis,
            unit: None,
            surroundings,
            files,
            templates: templates.into_inner(),
            said: OnceLock::new(),
            settled: OnceLock::new(),
        }
    }

    /// `stack` is the file that the errors of a fetched unit are shown in.
    pub(super) fn of_unit(unit: Unit, stack: Option<Arc<SourceFile>>, surroundings: Surroundings) -> Self {
        let analysis = unit.analysis.clone();
        let files = analysis.files().chain(&stack).map(|file| (file.path.clone(), file.clone())).collect();
        let (unit, templates) = (Some(Arc::new(unit)), BTreeMap::new());
        Self { analysis, unit, surroundings, files, templates, said: OnceLock::new(), settled: OnceLock::new() }
    }

    /// Whether a tool has put it there. A unit that a stack generates is read from the user's files.
    pub(super) fn is_installed(&self) -> bool {
        self.unit.is_none() && is_installed(&self.analysis.inputs.module.dir)
    }

    /// Whether analysing these would give this very result. Trees, schemas and interfaces are compared by identity.
    pub(super) fn is_made_of(&self, files: &Files, new: &Inputs, surroundings: &Surroundings) -> bool {
        let (old, around) = (&self.analysis.inputs, &self.surroundings);
        agree(old, new)
            && old.value_files == new.value_files
            && pairwise(&around.others, &surroundings.others, Arc::ptr_eq)
            && (&around.config, &around.failures) == (&surroundings.config, &surroundings.failures)
            && around.templates == surroundings.templates
            && (&around.problems, &around.pending) == (&surroundings.problems, &surroundings.pending)
            && self.templates.iter().all(|(path, old)| pairwise(old, &files.template(path), Arc::ptr_eq))
    }

    /// The module that a call loads in the same context, be it local or installed.
    pub fn child(&self, call: &Name) -> Option<&Arc<Self>> {
        self.surroundings.children.get(call)
    }

    pub fn files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.files.values()
    }

    pub fn file(&self, path: &Path) -> Option<&Arc<SourceFile>> {
        self.files.get(path)
    }

    /// Every file that was read for it, or would have been if it were there.
    pub fn paths(&self) -> impl Iterator<Item = &FilePath> {
        let unreadable = self.surroundings.failures.iter().map(|failure| &failure.location.path);
        self.files()
            .map(|file| &file.path)
            .chain(self.templates.keys())
            .chain(unreadable)
            .chain(self.unit.iter().flat_map(|unit| &unit.asked))
    }

    pub(super) fn config(&self) -> &Config {
        &self.surroundings.config
    }

    /// The text that was analysed, of one of its own files or of a module that it calls.
    pub fn text(&self, path: &Path) -> Option<Arc<str>> {
        let mut called = self.analysis.inputs.children.values().flat_map(|child| match child {
            Child::Loaded(interface) => interface.module.files.as_slice(),
            Child::NotInstalled | Child::NotFound => &[],
        });
        let own = self.file(path).or_else(|| self.analysis.template(path).map(|template| &template.source));
        own.or_else(|| called.find(|file| *file.path == *path)).map(|file| file.text.clone())
    }

    pub fn problems(&self) -> &[Error] {
        &self.surroundings.problems
    }

    pub fn pending(&self) -> &[Pending] {
        &self.surroundings.pending
    }

    pub fn own_diagnostics(&self) -> Vec<Diagnostic> {
        self.settled(|_| Vec::new())
    }

    pub(super) fn diagnostics_in(&self, path: &FilePath) -> &[Diagnostic] {
        let all = self.settled.get_or_init(|| self.own_diagnostics());
        let start = all.partition_point(|it| it.location.path < *path);
        &all[start..all.partition_point(|it| it.location.path <= *path)]
    }

    /// Our own diagnostics, and what the providers have already said of the same blocks. It waits for nothing.
    pub fn diagnostics(&self, providers: &Providers) -> Vec<Diagnostic> {
        self.settled(|said| providers.validate_cached(&self.analysis, said))
    }

    /// The same, once the providers have been asked about the other blocks, for as long as that is `wanted`.
    pub fn validated_diagnostics(&self, providers: &Providers, wanted: &(dyn Fn() -> bool + Sync)) -> Vec<Diagnostic> {
        self.settled(|said| providers.validate(&self.analysis, said, wanted))
    }

    pub(super) fn said(&self) -> &[Diagnostic] {
        self.said.get_or_init(|| self.diagnose())
    }

    fn settled(&self, ask_providers: impl FnOnce(&[Diagnostic]) -> Vec<Diagnostic>) -> Vec<Diagnostic> {
        if self.is_installed() {
            return Vec::new();
        }
        let said = self.said();
        self.settle(said.iter().chain(&ask_providers(said)))
    }

    /// The one place where `tfshape.toml` and `# tfshape-ignore` apply, and where messages lose their secrets.
    pub(super) fn settle<'d>(&self, diagnostics: impl Iterator<Item = &'d Diagnostic>) -> Vec<Diagnostic> {
        let config = &self.surroundings.config;
        let is_template = |path: &Path| self.surroundings.templates.iter().any(|it| **it == *path);
        let is_off_limits = |path: &Path| is_installed(path) || config.excludes(path, false) || is_template(path);
        let mut ignores: FxHashMap<FilePath, Option<Ignores>> = FxHashMap::default();
        let mut settled = Vec::new();
        for diagnostic in diagnostics.filter(|it| !lies_with_unit(it)) {
            let moved = self.moved_to_stack(diagnostic);
            let diagnostic = moved.as_ref().unwrap_or(diagnostic);
            let path = &diagnostic.location.path;
            let read =
                || (!is_off_limits(path)).then(|| self.file(path).map(|file| Ignores::of(file)).unwrap_or_default());
            let is_heard = ignores
                .entry(path.clone())
                .or_insert_with(read)
                .as_ref()
                .is_some_and(|ignores| !ignores.silences(diagnostic));
            let severity = config.severities.get(&diagnostic.code).copied().unwrap_or(Some(diagnostic.severity));
            if let Some(severity) = severity.filter(|_| is_heard) {
                let related =
                    diagnostic.related.iter().filter(|it| !is_generated(&it.location.path)).cloned().collect();
                settled.push(Diagnostic { severity, related, ..diagnostic.clone() });
            }
        }
        let text_of = |path: &Path| self.text(path);
        let secrets = Secrets::new(Some(&self.analysis), &text_of);
        // A hint quotes no value, and most keystrokes leave no other diagnostic.
        settled.iter_mut().filter(|it| it.severity != Severity::Hint).for_each(|it| secrets.conceal(it));
        settled.sort_by(|a, b| a.location.cmp(&b.location));
        settled
    }

    /// The user cannot change a fetched unit, but can change the values that make it fail.
    fn moved_to_stack(&self, found: &Diagnostic) -> Option<Diagnostic> {
        let block = self.unit.as_ref()?.seat.brought_by.as_ref()?;
        (found.severity == Severity::Error && is_installed(&found.location.path)).then(|| {
            let mut moved = Diagnostic::error(found.code, block.clone(), found.summary.clone())
                .with_related(found.location.clone(), "it fails here, in the copied unit");
            moved.detail.clone_from(&found.detail);
            moved.related.extend(found.related.iter().cloned());
            moved
        })
    }

    fn diagnose(&self) -> Vec<Diagnostic> {
        let mut said = self.unit.as_ref().map_or_else(|| rules::diagnose(&self.analysis), |unit| unit.diagnostics());
        let others = self.surroundings.others.iter().filter(|file| !self.surroundings.templates.contains(&file.path));
        said.extend(others.flat_map(|file| &file.errors).cloned());
        said.extend(self.surroundings.failures.iter().cloned());
        // Terraform may never read such a file: it may be a sample with blanks to fill.
        let found = self.analysis.inputs.value_files.iter().filter(|values| !values.role.is_certain());
        let unplaced = self.surroundings.others.iter().filter(|file| file.kind == FileKind::Values);
        let unsure: FxHashSet<&FilePath> =
            found.map(|values| &values.file).chain(unplaced).map(|it| &it.path).collect();
        for diagnostic in said.iter_mut().filter(|diagnostic| unsure.contains(&diagnostic.location.path)) {
            diagnostic.severity = diagnostic.severity.max(Severity::Warning);
        }
        said
    }
}

pub fn pairwise<C: IntoIterator>(old: C, new: C, same: impl Fn(C::Item, C::Item) -> bool) -> bool {
    let mut new = new.into_iter();
    old.into_iter().all(|old| new.next().is_some_and(|new| same(old, new))) && new.next().is_none()
}
