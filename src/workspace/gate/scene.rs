//! What one context makes of a snapshot: the findings of its modules, and a plan for each environment.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Code, Diagnostic, FilePath, Location, Severity};
use crate::plan::{self, Assumptions, Focus, Given, ModuleTree, Plan, Reason, Request, Symbols, is_failure};
use crate::schema::Constraints;
use crate::syntax::FileKind;
use crate::types::Value;
use crate::workspace::batch::threads;
use crate::workspace::contexts::Context;
use crate::workspace::environments::Environment;
use crate::workspace::host::Watched;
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
    rooted: Rooted,
    /// What its modules together allow of Terraform's version.
    pub required_version: Constraints,
    /// It is a unit that reads the outputs of one that cannot be applied.
    pub waits_for_failure: bool,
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

/// Does a job for each of some contexts, on several threads if that pays.
pub fn for_each<'c, T: Send>(
    contexts: impl IntoIterator<Item = &'c Context>,
    job: impl Fn(&'c Context) -> Option<T> + Sync,
) -> Vec<T> {
    let contexts = Vec::from_iter(contexts);
    let side_by_side = || contexts.par_iter().filter_map(|context| job(context)).collect();
    // In a batch, one module with many contexts is often the last at work.
    if rayon::current_thread_index().is_some() {
        return side_by_side();
    }
    match (contexts.len() > 1).then(|| threads(contexts.len())) {
        Some(Ok(pool)) => pool.install(side_by_side),
        _ => contexts.iter().copied().filter_map(&job).collect(),
    }
}

/// Side by side, where [`for_each`] has threads at work.
pub fn both<A: Send, B: Send>(one: impl FnOnce() -> A + Send, other: impl FnOnce() -> B + Send) -> (A, B) {
    if rayon::current_thread_index().is_some() { rayon::join(one, other) } else { (one(), other()) }
}

impl Scene {
    /// Nothing for a context that the snapshot lacks: a call that is mended may make a library of what was a root.
    pub fn of(snapshot: &Snapshot, context: &Context) -> Option<Self> {
        let rooted = Rooted::new(&snapshot.load(snapshot.graph().find(&context.root)?, snapshot.tree_of(context)?));
        let (mut findings, mut code, mut required_version) = (Vec::new(), FxHashSet::default(), Constraints::default());
        for module in &rooted.modules {
            required_version.extend(&module.analysis.inputs.module.required_version());
            if !module.is_installed() {
                let files = module.files().filter(|file| file.kind != FileKind::Values);
                let files = files.chain(module.analysis.templates().map(|template| &template.source));
                code.extend(files.map(|file| snapshot.files.disk.real_path(&file.path)));
                findings.extend(Seen::among(snapshot, module.said().iter(), Some(module)));
            }
        }
        Some(Self { findings, code, rooted, required_version, waits_for_failure: false })
    }

    /// One for each environment, or none if the plans would be too large.
    pub fn runs(&self, snapshot: &Snapshot, watched: &Watched, focus: Option<&Focus>) -> Vec<Run> {
        if call_paths(&self.rooted.tree, &mut FxHashMap::default()) > MOST_CALL_PATHS {
            return Vec::new();
        }
        let environments = snapshot.environments(&self.rooted.modules[0].analysis.inputs.module.dir);
        let environments = environments.iter().map(Some).chain(environments.is_empty().then_some(None));
        environments.map(|environment| Run::of(snapshot, &self.rooted, environment, watched, focus)).collect()
    }

    pub fn fails(&self) -> bool {
        self.waits_for_failure || self.findings.iter().any(Seen::is_failure)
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
    fn of(
        snapshot: &Snapshot,
        rooted: &Rooted,
        environment: Option<&Environment>,
        watched: &Watched,
        focus: Option<&Focus>,
    ) -> Self {
        let paths = || environment.into_iter().flat_map(|it| &it.files).map(|(path, _)| path);
        let mut given = rooted.unit().map(|unit| unit.given(Vec::new())).unwrap_or_default();
        given.extend(paths().filter_map(|path| snapshot.source(path)).map(Given::File));
        let value_files =
            given.iter().filter_map(|it| if let Given::File(file) = it { Some(&file.path) } else { None });
        let host = snapshot.project_files(rooted, &|| false).watching(watched);
        let workspace = environment.and_then(|it| it.workspace.as_deref());
        let (assumptions, symbols) = (Assumptions::Likely, Some(Symbols::ByPosition));
        let request = Request { root: &rooted.tree, given: &given, workspace, assumptions, host: &host, symbols };
        let plan = plan::plan_within(&request, focus);
        let named = environment.filter(|it| !it.is_default()).map(|it| format!(" in `{}`", it.name));
        let root = name_of(rooted.unit().map_or(&*rooted.tree.analysis.inputs.module.dir, |unit| unit.seat.dir()));
        Self {
            whereabouts: format!("under `{root}`{}", named.unwrap_or_default()),
            value_files: value_files.chain(paths()).map(|path| snapshot.files.disk.real_path(path)).collect(),
            findings: Seen::among(snapshot, plan.findings.iter().map(|it| &it.diagnostic), None),
            plan,
            values: host.into_asked().values,
        }
    }

    pub fn meets_limit(&self) -> bool {
        self.plan.unexpanded.iter().any(|it| it.reason == Reason::Limit)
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
