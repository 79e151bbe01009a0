//! Pushes the diagnostics of every module with an open file. They go out under one lock, so never out of order.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use tower_lsp::lsp_types as lsp;

use super::fetch::Fetcher;
use super::pause::Work;
use super::planned::PlannedFindings;
use super::planner::{self, Job};
use super::session::{Session, surviving};
use super::view::View;
use super::{consent, diagnostics, frames, watch};
use crate::diagnostic::{Code, Diagnostic, FilePath};
use crate::plan;
use crate::workspace::{Dependencies, Error, LoadedModule, Verdict};

/// How long the first diagnostics wait for the client's settings, which may name a schema.
const SETTINGS_WAIT: Duration = Duration::from_millis(300);
/// More in one file would stall the editor at each keystroke. The gravest are kept.
const MOST_DIAGNOSTICS: usize = 2_000;

/// What was last worked out for one module.
struct Report {
    /// One for each set of its contexts that agree.
    readings: Vec<Arc<LoadedModule>>,
    /// It may rest on other contexts than the module's first.
    is_shared: bool,
    /// The files in which those made a difference.
    contested: BTreeSet<FilePath>,
    /// Nothing until all its contexts were asked.
    validations: Option<u64>,
    /// Some of its diagnostics are a provider's.
    has_answers: bool,
    /// The versions of the open files that it speaks of.
    versions: Vec<Option<i32>>,
    /// Without the findings of plans.
    found: Vec<Diagnostic>,
    by_file: ByFile,
}

type ByFile = BTreeMap<FilePath, Vec<lsp::Diagnostic>>;

/// What the client has of one file.
#[derive(PartialEq, Serialize)]
struct Shown {
    uri: lsp::Url,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<i32>,
    diagnostics: Vec<lsp::Diagnostic>,
}

impl Shown {
    /// tower-lsp would first build a tree of values, which for many diagnostics takes as long as the analysis.
    fn send(&self) {
        let Ok(params) = serde_json::to_string(self) else { return };
        let message = format!(r#"{{"jsonrpc":"2.0","method":"textDocument/publishDiagnostics","params":{params}}}"#);
        // The session ends when the input closes, or when the next answer cannot be written.
        drop(frames::write(&message));
    }
}

pub struct Publisher {
    session: Arc<Session>,
    fetcher: Fetcher,
    consents: consent::Asked,
    pause: Sender<Work>,
    watcher: Sender<watch::Notice>,
    reports: BTreeMap<FilePath, Report>,
    planned: PlannedFindings,
    /// Those of them that lie in modules with no open file.
    planned_elsewhere: ByFile,
    /// Those that were open at the last change. No analysis need have read them.
    templates: BTreeSet<FilePath>,
    shown: FxHashMap<FilePath, Shown>,
    problems: FxHashSet<Error>,
    dependencies: Dependencies,
    /// A module has changed through something other than its own open files.
    needs_refresh: bool,
}

impl Publisher {
    pub fn new(session: Arc<Session>, pause: Sender<Work>, watcher: Sender<watch::Notice>) -> Self {
        Self {
            fetcher: Fetcher::new(session.clone()),
            consents: consent::Asked::default(),
            session,
            pause,
            watcher,
            reports: BTreeMap::new(),
            planned: PlannedFindings::default(),
            planned_elsewhere: ByFile::new(),
            templates: BTreeSet::new(),
            shown: FxHashMap::default(),
            problems: FxHashSet::default(),
            dependencies: Dependencies::default(),
            needs_refresh: false,
        }
    }

    pub fn run(self) {
        let (session, publisher) = (self.session.clone(), Arc::new(Mutex::new(self)));
        let (planner, jobs) = mpsc::channel();
        let shared = (session.clone(), publisher.clone());
        session.spawn("plans", move || planner::run(&shared.0, &shared.1, &jobs));
        session.wait_for_settings(SETTINGS_WAIT);
        let mut seen = 0;
        loop {
            let mut state = session.wait_for_change(seen);
            let (view, edited, opened) = (state.view(), state.last_edited.clone(), std::mem::take(&mut state.opened));
            let (validations, may_run) = (state.validations, state.is_configured && state.settings.run_providers);
            seen = state.revision;
            drop(state);
            let mut this = publisher.lock().unwrap_or_else(PoisonError::into_inner);
            // An editor drops the diagnostics of a buffer that it closes, even if it opens the same text again at once.
            for path in opened {
                this.shown.entry(path).and_modify(|shown| shown.version = None);
            }
            let is_out = surviving(|| {
                this.planned.follow(&view.snapshot);
                this.publish_all(&view, edited, validations, seen)
            });
            if is_out == Some(true) {
                drop(planner.send(Job { view, revision: seen, may_run }));
            }
        }
    }

    /// Starts with the module being edited. False if a newer change cut it short.
    fn publish_all(&mut self, view: &View, edited: Option<FilePath>, validations: u64, revision: u64) -> bool {
        let mut dirs = view.snapshot.open_folders();
        let closed: Vec<_> = self.reports.extract_if(.., |dir, _| dirs.binary_search(dir).is_err()).collect();
        let first = edited.map(|path| view.snapshot.owner_of(&path));
        dirs.sort_by_key(|dir| Some(dir) != first.as_ref());
        for (dir, _) in &closed {
            // Its root may still be open.
            self.planned_elsewhere.extend(listed(view, &[], self.planned.by_folder.get(dir), BTreeSet::new()));
        }
        for path in closed.iter().flat_map(|(_, report)| report.by_file.keys()) {
            self.show(view, path);
        }
        // A keystroke waits for a module's other contexts only if they had something to add to an open file.
        let is_enough = |last: &Report| {
            last.validations == Some(validations) && last.contested.iter().all(|path| view.version(path).is_none())
        };
        let first_look =
            dirs.first().filter(|dir| view.snapshot.is_shared(dir) && self.reports.get(*dir).is_none_or(is_enough));
        let turns = first_look.map(|dir| (dir, false)).into_iter().chain(dirs.iter().map(|dir| (dir, true)));
        for (at, (dir, is_whole)) in turns.enumerate() {
            if at > 0 && self.session.state().revision != revision {
                return false;
            }
            let report = surviving(|| self.report(view, dir, validations, is_whole));
            // The old report is freed after the new one is out. After a panic, stale diagnostics are withdrawn.
            let old = match report {
                Some(None) => continue,
                Some(Some(report)) => self.reports.insert(dir.clone(), report),
                None => self.reports.remove(dir),
            };
            let reports = self.reports.get(dir).into_iter().chain(&old);
            let mut paths: Vec<FilePath> = reports.flat_map(|report| report.by_file.keys().cloned()).collect();
            paths.sort_by_key(|path| (view.version(path).is_none(), path.clone()));
            paths.dedup();
            paths.iter().for_each(|path| self.show(view, path));
        }
        let templates = view.snapshot.open_templates();
        let earlier = std::mem::replace(&mut self.templates, templates.clone());
        earlier.union(&templates).for_each(|path| self.show(view, path));
        true
    }

    /// Unless `is_whole`, roots that had findings are still to be planned, and what they found stays.
    pub fn show_planned(&mut self, view: &View, mut planned: PlannedFindings, is_whole: bool) {
        if !is_whole {
            planned.keep_others_of(&self.planned);
        }
        let old = std::mem::replace(&mut self.planned, planned);
        let mut paths: BTreeSet<FilePath> = self.planned_elsewhere.keys().cloned().collect();
        for (dir, report) in &mut self.reports {
            let findings = self.planned.by_folder.get(dir);
            if findings.is_some() || old.by_folder.contains_key(dir) {
                let open = report.by_file.keys().filter(|path| view.version(path).is_some()).cloned().collect();
                let by_file = listed(view, &report.found, findings, open);
                paths.extend(report.by_file.keys().chain(by_file.keys()).cloned());
                report.by_file = by_file;
            }
        }
        let closed = self.planned.by_folder.iter().filter(|(dir, _)| !self.reports.contains_key(*dir));
        let findings: Vec<Diagnostic> = closed.flat_map(|(_, findings)| findings).cloned().collect();
        self.planned_elsewhere = listed(view, &findings, None, BTreeSet::new());
        paths.extend(self.planned_elsewhere.keys().cloned());
        paths.iter().for_each(|path| self.show(view, path));
    }

    /// Nothing if the last report stands. Unless `is_whole`, only the module's first context is asked.
    fn report(&mut self, view: &View, dir: &FilePath, validations: u64, is_whole: bool) -> Option<Report> {
        let (snapshot, last) = (&view.snapshot, self.reports.get(dir));
        let (loaded, is_shared) = (snapshot.loaded(dir)?, snapshot.is_shared(dir));
        let open_files = |readings: &[Arc<LoadedModule>]| -> (BTreeSet<FilePath>, Vec<Option<i32>>) {
            let paths = readings.iter().flat_map(|loaded| loaded.paths());
            let open: BTreeSet<FilePath> = paths.filter(|path| view.version(path).is_some()).cloned().collect();
            let versions = open.iter().map(|path| view.version(path)).collect();
            (open, versions)
        };
        if let Some(last) = last.filter(|last| last.versions == open_files(&last.readings).1) {
            let is_same = Arc::ptr_eq(&last.readings[0], &loaded);
            if is_same && last.validations == Some(validations) && !is_shared && !last.is_shared {
                return None;
            }
            self.needs_refresh |= !is_same;
        }
        // Looking up answers evaluates every block again, which a keystroke does only to keep some on show.
        let is_quiet = last.is_some_and(|last| !last.has_answers && last.validations == Some(validations));
        let said = |loaded: &LoadedModule| match is_quiet {
            true => loaded.own_diagnostics(),
            false => loaded.diagnostics(snapshot.providers()),
        };
        let first = snapshot.first_verdict(dir, &said)?;
        let whole = if is_whole && is_shared { snapshot.verdict(dir, &said) } else { None };
        let mut contested = whole.as_ref().map(|whole| whole.files_unlike(&first)).unwrap_or_default();
        let Verdict { diagnostics: found, readings } = whole.unwrap_or(first);
        let (open, versions) = open_files(&readings);
        let answers = [Code::ProviderValidation, Code::ProviderDefect, Code::ProviderFailed];
        let has_answers = found.iter().any(|diagnostic| answers.contains(&diagnostic.code));
        let mut by_file = listed(view, &found, self.planned.by_folder.get(dir), open);
        if let Some(last) = last.filter(|_| !is_whole) {
            contested.clone_from(&last.contested);
            by_file.retain(|path, _| !contested.contains(path));
            by_file.extend(contested.iter().filter_map(|path| Some((path.clone(), last.by_file.get(path)?.clone()))));
        }
        let validations = (is_whole || last.is_some()).then_some(validations);
        Some(Report { readings, is_shared, contested, validations, has_answers, versions, found, by_file })
    }

    /// Sends what all modules say of a file, unless the client has that already.
    fn show(&mut self, view: &View, path: &FilePath) {
        let mut diagnostics: Vec<lsp::Diagnostic> = Vec::new();
        let mut lists: Vec<_> = self.reports.values().filter_map(|report| report.by_file.get(path)).collect();
        lists.extend(self.planned_elsewhere.get(path).filter(|_| lists.is_empty()));
        for listed in lists {
            let new: Vec<_> = listed.iter().filter(|diagnostic| !diagnostics.contains(diagnostic)).cloned().collect();
            diagnostics.extend(new);
        }
        for warning in view.snapshot.warnings_of_template(path).iter().take(MOST_DIAGNOSTICS) {
            let warning = diagnostics::convert(view, warning);
            diagnostics.extend(warning.filter(|new| diagnostics.iter().all(|said| said.range != new.range)));
        }
        diagnostics.sort_by_key(|diagnostic| diagnostic.range.start);
        let (old, version) = (self.shown.remove(path), view.version(path));
        let uri = view.uris.uri(path).filter(|_| version.is_some() || !diagnostics.is_empty());
        let new = uri.map(|uri| Shown { uri, version, diagnostics });
        if let Some(old) = old.as_ref().filter(|old| new.as_ref().is_none_or(|new| new.uri != old.uri)) {
            Shown { uri: old.uri.clone(), version: None, diagnostics: Vec::new() }.send();
        }
        if let Some(new) = new {
            if old.as_ref() != Some(&new) {
                new.send();
            }
            self.shown.insert(path.clone(), new);
        }
    }

    /// Starts all that may follow the diagnostics and must not delay them.
    pub fn follow_up(&mut self, view: &View, dependencies: Dependencies, may_run: bool) {
        let used = view.snapshot.used();
        let problems: FxHashSet<Error> = used.iter().flat_map(|loaded| loaded.problems()).cloned().collect();
        problems.difference(&self.problems).for_each(|problem| self.session.warn(problem.to_string()));
        self.problems = problems;

        if may_run {
            used.iter().flat_map(|loaded| loaded.pending()).for_each(|pending| self.fetcher.fetch(pending));
            self.consents.ask_about_new(&self.session, view.snapshot.providers());
        }
        let modules = self.reports.values().flat_map(|report| &report.readings).map(Arc::downgrade).collect();
        drop(self.pause.send(Work { modules, may_run, needs_refresh: std::mem::take(&mut self.needs_refresh) }));

        if dependencies != self.dependencies {
            self.dependencies = dependencies.clone();
            drop(self.watcher.send(watch::Notice::Needed(dependencies)));
        }
        view.snapshot.drop_unused();
    }
}

/// A module's diagnostics in the client's terms. Each open file has a list, if only an empty one.
fn listed(view: &View, own: &[Diagnostic], planned: Option<&Vec<Diagnostic>>, open: BTreeSet<FilePath>) -> ByFile {
    let merged = planned.map(|planned| {
        let mut merged = own.to_vec();
        plan::merge_into(&mut merged, planned.iter().cloned());
        merged
    });
    let mut found: Vec<&Diagnostic> = merged.as_deref().unwrap_or(own).iter().collect();
    found.sort_by_key(|diagnostic| diagnostic.severity);
    let mut by_file: ByFile = open.into_iter().map(|path| (path, Vec::new())).collect();
    let in_open_templates = |it: &Diagnostic| -> Vec<Diagnostic> {
        it.places_in_template().filter(|place| view.version(&place.path).is_some()).map(|at| it.moved_to(at)).collect()
    };
    let mut echoes: Vec<Diagnostic> = found.iter().flat_map(|it| in_open_templates(it)).collect();
    // Many calls may have the same to say of one line.
    let mut seen = FxHashSet::default();
    echoes.retain(|it| seen.insert((it.location.clone(), it.summary.clone())));
    for diagnostic in found.into_iter().chain(&echoes) {
        let listed = by_file.entry(diagnostic.location.path.clone()).or_default();
        if listed.len() < MOST_DIAGNOSTICS {
            listed.extend(diagnostics::convert(view, diagnostic));
        }
    }
    by_file
}
