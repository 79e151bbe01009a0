//! What one context makes of a snapshot: the findings of its modules, and a plan for each environment.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::TemplateFile;
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, Severity, Span};
use crate::functions::FileContents;
use crate::plan::{self, Assumptions, Given, Host, ModuleTree, Plan, Reason, Request, Symbols, is_failure};
use crate::schema::Constraints;
use crate::syntax::FileKind;
use crate::types::Value;
use crate::workspace::batch::threads;
use crate::workspace::contexts::Context;
use crate::workspace::environments::Environment;
use crate::workspace::installed::is_installed;
use crate::workspace::loaded::LoadedModule;
use crate::workspace::paths::name_of;
use crate::workspace::planning::Rooted;
use crate::workspace::snapshot::Snapshot;

/// Past this, calls fan out so far that a plan would only run into its limits, and slowly.
const MOST_CALL_PATHS: usize = 5_000;

/// All its paths are real ones.
pub struct Scene {
    /// Whatever the user's settings and comments silence.
    pub findings: Vec<Seen>,
    /// All that it reads but value files.
    pub code: FxHashSet<FilePath>,
    pub runs: Vec<Run>,
    /// It has its plans, and no limit has cut one short.
    pub is_planned: bool,
    /// What its modules together allow of Terraform's version.
    pub required_version: Constraints,
}

pub struct Run {
    /// Such as "under `app` in `prod`".
    pub whereabouts: String,
    pub value_files: Vec<FilePath>,
    pub plan: Plan,
    pub findings: Vec<Seen>,
    /// What each watched expression yielded, each time that it was evaluated.
    pub values: FxHashMap<Location, Vec<Value>>,
}

pub struct Seen {
    pub place: Location,
    pub diagnostic: Diagnostic,
    /// Nothing for a plan's.
    pub module: Option<Arc<LoadedModule>>,
}

/// The real paths of some expressions, by their spans.
pub struct Watched(FxHashMap<Span, FxHashSet<FilePath>>);

impl Watched {
    pub fn of(places: impl Iterator<Item = Location>) -> Self {
        let mut watched: FxHashMap<Span, FxHashSet<FilePath>> = FxHashMap::default();
        places.for_each(|place| _ = watched.entry(place.span).or_default().insert(place.path));
        Self(watched)
    }
}

/// Hints, advice on what the user wrote, and what tells of the machine are no edit's doing.
fn counts(diagnostic: &Diagnostic) -> bool {
    use Code::*;
    diagnostic.severity != Severity::Hint
        && !matches!(
            diagnostic.code,
            Deprecated
                | HelmComma
                | JsonByHand
                | ProviderDefect
                | SchemaUnavailable
                | ProviderFailed
                | ModuleNotInstalled
        )
}

impl Scene {
    /// A context that the snapshot lacks is left out: a call that is mended may make a library of what was a root.
    pub fn of_each<'c>(
        snapshot: &Snapshot,
        contexts: impl IntoIterator<Item = &'c Context>,
        watched: &Watched,
    ) -> Vec<(&'c Context, Self)> {
        let contexts = Vec::from_iter(contexts);
        let scene = |&context: &&'c Context| Some((context, Self::of(snapshot, context, watched)?));
        // A batch keeps every core busy already.
        let is_worthwhile = contexts.len() > 1 && rayon::current_thread_index().is_none();
        match is_worthwhile.then(|| threads(contexts.len())) {
            Some(Ok(pool)) => pool.install(|| contexts.par_iter().filter_map(scene).collect()),
            _ => contexts.iter().filter_map(scene).collect(),
        }
    }

    fn of(snapshot: &Snapshot, context: &Context, watched: &Watched) -> Option<Self> {
        let (graph, contexts) = (snapshot.graph(), snapshot.contexts());
        let tree = contexts.rooted_in(graph, &context.root).find(|&tree| contexts.trees[tree].context == *context)?;
        let rooted = Rooted::new(&snapshot.load(graph.find(&context.root)?, tree));
        let mut scene = Self {
            findings: Vec::new(),
            code: FxHashSet::default(),
            runs: Vec::new(),
            is_planned: false,
            required_version: Constraints::default(),
        };
        for module in &rooted.modules {
            scene.required_version.extend(&module.analysis.inputs.module.required_version());
            if !is_installed(&module.analysis.inputs.module.dir) {
                let code = module.files().filter(|file| file.kind != FileKind::Values);
                scene.code.extend(code.map(|file| snapshot.files.disk.real_path(&file.path)));
                scene.findings.extend(Seen::among(snapshot, module.said().iter(), Some(module)));
            }
        }
        if call_paths(&rooted.tree, &mut FxHashMap::default()) > MOST_CALL_PATHS {
            return Some(scene);
        }
        let environments = snapshot.environments(&context.root);
        let environments = environments.iter().map(Some).chain(environments.is_empty().then_some(None));
        scene.runs.extend(environments.map(|environment| Run::of(snapshot, &rooted, environment, watched)));
        scene.is_planned = scene.runs.iter().flat_map(|run| &run.plan.unexpanded).all(|it| it.reason != Reason::Limit);
        Some(scene)
    }

    pub fn fails(&self) -> bool {
        self.findings.iter().any(Seen::is_failure)
    }
}

fn call_paths(tree: &Arc<ModuleTree>, counted: &mut FxHashMap<*const ModuleTree, usize>) -> usize {
    if let Some(count) = counted.get(&Arc::as_ptr(tree)) {
        return *count;
    }
    let count = tree.children.values().map(|child| call_paths(child, counted)).fold(1, usize::saturating_add);
    counted.insert(Arc::as_ptr(tree), count);
    count
}

impl Run {
    fn of(snapshot: &Snapshot, rooted: &Rooted, environment: Option<&Environment>, watched: &Watched) -> Self {
        let paths = || environment.into_iter().flat_map(|it| &it.files).map(|(path, _)| path);
        let given: Vec<Given> = paths().filter_map(|path| snapshot.source(path)).map(Given::File).collect();
        let files = snapshot.project_files(rooted, &|| false);
        let host = Watching { files: &files, snapshot, watched, values: RefCell::default() };
        let workspace = environment.and_then(|it| it.workspace.as_deref());
        let (assumptions, symbols) = (Assumptions::Likely, Some(Symbols::ByPosition));
        let plan =
            plan::plan(&Request { root: &rooted.tree, given: &given, workspace, assumptions, host: &host, symbols });
        let named = environment.filter(|it| !it.is_default()).map(|it| format!(" in `{}`", it.name));
        let root = name_of(&rooted.tree.analysis.inputs.module.dir);
        Self {
            whereabouts: format!("under `{root}`{}", named.unwrap_or_default()),
            value_files: paths().map(|path| snapshot.files.disk.real_path(path)).collect(),
            findings: Seen::among(snapshot, plan.findings.iter().map(|it| &it.diagnostic), None),
            plan,
            values: host.values.into_inner(),
        }
    }

    pub fn fails(&self) -> bool {
        self.findings.iter().any(Seen::is_failure)
    }
}

impl Seen {
    fn among<'d>(
        snapshot: &Snapshot,
        diagnostics: impl Iterator<Item = &'d Diagnostic>,
        module: Option<&Arc<LoadedModule>>,
    ) -> Vec<Self> {
        let seen = |it: &Diagnostic| Self {
            place: snapshot.real(&it.location),
            diagnostic: it.clone(),
            module: module.cloned(),
        };
        diagnostics.filter(|it| counts(it)).map(seen).collect()
    }

    pub fn is_failure(&self) -> bool {
        is_failure(&self.diagnostic)
    }
}

struct Watching<'a> {
    files: &'a dyn Host,
    snapshot: &'a Snapshot,
    watched: &'a Watched,
    values: RefCell<FxHashMap<Location, Vec<Value>>>,
}

impl Host for Watching<'_> {
    fn read(&self, path: &FilePath) -> FileContents {
        self.files.read(path)
    }

    fn list(&self, folder: &Path) -> Option<Arc<[String]>> {
        self.files.list(folder)
    }

    fn template(&self, path: &FilePath) -> Option<Arc<TemplateFile>> {
        self.files.template(path)
    }

    fn observe(&self, path: &FilePath, span: Span, value: &Value) {
        let Some(paths) = self.watched.0.get(&span) else { return };
        let path = self.snapshot.files.disk.real_path(path);
        if paths.contains(&path) {
            self.values.borrow_mut().entry(Location { path, span }).or_default().push(value.clone());
        }
    }
}
