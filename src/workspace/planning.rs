//! Plans the roots of a snapshot, and hands each module the findings that lie in it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::Error;
use super::contexts::Context;
use super::dependencies::Dependencies;
use super::environments::Environment;
use super::graph::Purpose;
use super::host::{DataRead, ProjectFiles, Watched};
use super::installed::is_installed;
use super::loaded::LoadedModule;
use super::snapshot::Snapshot;
use super::survey::project_repository;
use super::templates::unknown_paths;
use super::units::{SOURCE, show_in_unit};
use super::usage::Reading;
use super::verdict::where_it_holds;
use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, Severity, normalise};
use crate::plan::{self, ModuleTree, Question};
use crate::secrets::Secrets;
use crate::syntax::FileKind;
use crate::terragrunt::Unit;

/// A root with all that it calls, ready to be planned.
pub struct Rooted {
    pub tree: Arc<ModuleTree>,
    /// The root comes first, or the unit that runs it.
    pub modules: Vec<Arc<LoadedModule>>,
}

impl Rooted {
    pub fn new(root: &Arc<LoadedModule>) -> Self {
        fn tree(
            loaded: &Arc<LoadedModule>,
            met: &mut IndexMap<usize, (Arc<LoadedModule>, Option<Arc<ModuleTree>>)>,
        ) -> Arc<ModuleTree> {
            let key = Arc::as_ptr(loaded).addr();
            if let Some(known) = &met.entry(key).or_insert_with(|| (loaded.clone(), None)).1 {
                return known.clone();
            }
            let module = &loaded.analysis.inputs.module;
            let children =
                module.calls.keys().filter_map(|call| Some((call.clone(), tree(loaded.child(call)?, met)))).collect();
            let built =
                ModuleTree { analysis: loaded.analysis.clone(), children, is_installed: is_installed(&module.dir) };
            met[&key].1.insert(Arc::new(built)).clone()
        }
        let mut met = IndexMap::new();
        let own = tree(root, &mut met);
        let run = root.child(&SOURCE).filter(|_| root.unit.as_ref().is_some_and(|unit| unit.module.is_some()));
        let tree = run.map_or(own, |module| tree(module, &mut met));
        // A module that a unit only may run is checked with it, but is not planned.
        if let Some(module) = root.child(&SOURCE).filter(|_| run.is_none()) {
            met.extend(Self::new(module).modules.into_iter().map(|it| (Arc::as_ptr(&it).addr(), (it, None))));
        }
        Self { tree, modules: met.into_values().map(|(loaded, _)| loaded).collect() }
    }

    pub fn unit(&self) -> Option<&Arc<Unit>> {
        self.modules[0].unit.as_ref()
    }

    /// Sorts findings by the folder of the module whose file they lie in. The root has those in data files.
    pub fn by_module(&self, findings: Vec<Diagnostic>) -> BTreeMap<FilePath, Vec<Diagnostic>> {
        let mut sorted: BTreeMap<FilePath, Vec<Diagnostic>> = BTreeMap::new();
        let unit = self.unit().map(|unit| (unit, Secrets::of(&unit.analysis)));
        for mut finding in findings {
            if let Some((unit, secrets)) = &unit {
                show_in_unit(unit, &mut finding);
                // The module does not know the words of the unit's secrets.
                secrets.conceal(&mut finding);
            }
            let owner =
                self.modules.iter().find(|it| it.file(&finding.location.path).is_some()).unwrap_or(&self.modules[0]);
            sorted.entry(owner.analysis.inputs.module.dir.clone()).or_default().push(finding);
        }
        sorted
    }
}

/// What the plans of one context have found.
#[derive(Default)]
pub struct Planned {
    /// By the folder of a module.
    findings: BTreeMap<FilePath, Vec<Diagnostic>>,
    /// How many have each finding.
    environments: FxHashMap<(Code, Location), usize>,
    read: DataRead,
}

impl Planned {
    pub fn findings_in(&self, dir: &Path) -> &[Diagnostic] {
        self.findings.get(dir).map_or(&[], Vec::as_slice)
    }

    pub fn environments_with(&self, finding: &Diagnostic) -> usize {
        self.environments.get(&(finding.code, finding.location.clone())).copied().unwrap_or(1)
    }

    /// Whether some instance has known the path of a template, which is given by its real place.
    pub fn has_known(&self, path: &Location) -> bool {
        self.read.values.get(path).is_some_and(|values| values.iter().any(|value| value.is_known()))
    }
}

/// How far the providers are asked, and how long the result is wanted.
#[derive(Clone, Copy)]
pub struct Patience<'a> {
    /// Otherwise only their cached answers count.
    pub asks_providers: bool,
    pub is_wanted: &'a (dyn Fn() -> bool + Sync),
}

impl Snapshot {
    pub(super) fn project_files<'a>(&'a self, rooted: &Rooted, is_cancelled: &'a dyn Fn() -> bool) -> ProjectFiles<'a> {
        let root = &rooted.modules[0].analysis.inputs.module.dir;
        let surveyed = || self.survey.tops.iter().find(|top| root.starts_with(top)).cloned();
        let project = project_repository(&self.files.disk, root).or_else(surveyed).unwrap_or(root.clone());
        // A module in a package may read the package's other files.
        let package = |dir: &FilePath| {
            let is_package = |above: &&Path| above.parent().is_some_and(|it| it.ends_with(".terraform/modules"));
            dir.ancestors().find(is_package).map_or(dir.clone(), FilePath::from)
        };
        let installed =
            rooted.modules.iter().filter(|it| it.is_installed()).map(|it| package(&it.analysis.inputs.module.dir));
        ProjectFiles::new(&self.files, project, installed.collect(), is_cancelled).run_by(self.graph().units.get(root))
    }

    pub(super) fn validate_instances(&self, questions: &[Question], patience: Patience) -> Vec<(usize, Diagnostic)> {
        let blocks: Vec<_> = questions.iter().map(|it| (&it.analysis, &it.configuration)).collect();
        self.providers().validate_each(&blocks, patience.asks_providers.then_some(patience.is_wanted))
    }

    /// Plans a context in each of its environments. A library's has no findings.
    fn plan(&self, tree: usize, patience: Patience) -> Planned {
        let Some(at) = self.root_of(&self.contexts().trees[tree].context) else { return Planned::default() };
        let rooted = Rooted::new(&self.load(at, tree));
        let is_cancelled = || !(patience.is_wanted)();
        let own = rooted.modules.iter().filter(|it| it.unit.is_none() && !it.is_installed());
        let watched = Watched::of(own.flat_map(|it| unknown_paths(&it.analysis)).map(|path| self.real(&path)));
        let host = self.project_files(&rooted, &is_cancelled).watching(&watched);
        let validate = |questions: &[Question]| self.validate_instances(questions, patience);
        let judged = plan::judge(&rooted.tree, &self.planned_environments(&rooted), &host, &validate);
        let environments = judged.iter().map(|(it, count)| ((it.code, it.location.clone()), *count)).collect();
        let mut findings: Vec<Diagnostic> = judged.into_iter().map(|(finding, _)| finding).collect();
        if self.graph().unit(at).is_some_and(|unit| !unit.is_sure()) {
            findings.iter_mut().for_each(|it| it.severity = it.severity.max(Severity::Warning));
        }
        Planned { findings: rooted.by_module(findings), environments, read: host.into_asked() }
    }

    pub(super) fn root_of(&self, context: &Context) -> Option<usize> {
        let is_stack = || self.files.listing(&context.root).is_stack();
        let graph = self.graph();
        let is_run = |at: usize| graph.unit(at).is_some_and(|unit| unit.compared().is_some());
        graph.find(&context.root).filter(|&at| graph.nodes[at].purpose == Purpose::Root || is_run(at) || is_stack())
    }

    pub(super) fn tree_of(&self, context: &Context) -> Option<usize> {
        let contexts = self.contexts();
        contexts.rooted_in(self.graph(), &context.root).find(|&tree| contexts.trees[tree].context == *context)
    }

    /// The roots whose plans an open file may bear on. None until the callers are known, since a library would pass for one.
    pub fn open_roots(&self) -> Vec<Context> {
        let mut found: IndexSet<&Context> = IndexSet::new();
        for path in self.files.documents.keys().filter(|path| self.is_indexed && !is_installed(path)) {
            found.extend(self.contexts_of(path));
            // A data file is most likely read by the module that it lies in.
            let is_module = |at: &usize| self.graph().nodes[*at].purpose != Purpose::Storage;
            let mut above = path.ancestors().filter(|_| FileKind::of(path).is_none());
            let reader = above.find_map(|dir| self.graph().find(dir).filter(is_module));
            found.extend(
                reader.iter().flat_map(|&at| self.contexts().of(at)).map(|&it| &self.contexts().trees[it].context),
            );
        }
        found.into_iter().filter(|context| self.root_of(context).is_some()).cloned().collect()
    }

    /// Has the installed providers validate the instances of some roots, so that a later plan finds their answers. False
    /// if there is none to ask.
    pub fn ask_about_instances(&self, roots: &[Context], is_wanted: &(dyn Fn() -> bool + Sync)) -> bool {
        let is_runnable =
            |it: &Arc<LoadedModule>| it.analysis.inputs.providers.values().any(|provider| provider.runnable);
        let mut has_asked = false;
        for (at, tree) in
            roots.iter().take_while(|_| is_wanted()).filter_map(|it| self.root_of(it).zip(self.tree_of(it)))
        {
            if Rooted::new(&self.load(at, tree)).modules.iter().any(is_runnable) {
                self.plan(tree, Patience { asks_providers: true, is_wanted });
                has_asked = true;
            }
        }
        has_asked
    }

    pub(super) fn planned_environments(&self, rooted: &Rooted) -> Vec<plan::Environment> {
        if let Some(unit) = rooted.unit() {
            return vec![plan::Environment {
                name: None,
                workspace: None,
                given: unit.given(Vec::new()),
                files: Vec::new(),
            }];
        }
        let inputs = &rooted.tree.analysis.inputs;
        if inputs.module.is_stack() {
            return plan::deployments(inputs);
        }
        let sources: FxHashMap<&FilePath, _> =
            inputs.value_files.iter().map(|values| (&values.file.path, &values.file)).collect();
        let all = self.environments(&inputs.module.dir);
        let planned = self.chosen_environments(&inputs.module.dir).filter_map(|environment| {
            // With a file that cannot be read, nothing is known of the variables.
            let files =
                environment.files.iter().map(|(path, role)| Some((Arc::clone(sources.get(path)?), role.is_certain())));
            let name = (all.len() > 1 || !environment.is_default()).then(|| environment.name.clone());
            Some(plan::Environment {
                name,
                workspace: environment.workspace.clone(),
                given: Vec::new(),
                files: files.collect::<Option<_>>()?,
            })
        });
        planned.collect()
    }

    /// Those of a root's environments that the user asked for.
    pub(super) fn chosen_environments(&self, root: &Path) -> impl Iterator<Item = &Environment> {
        let chosen = self.options.environment.as_ref();
        self.environments(root).iter().filter(move |it| chosen.is_none_or(|name| it.name == *name || it.is_default()))
    }

    /// Refuses an environment that none of the modules has.
    pub(super) fn check_environment<'d>(&self, dirs: impl Iterator<Item = &'d FilePath>) -> Result<(), Error> {
        let Some(name) = &self.options.environment else { return Ok(()) };
        let contexts = dirs.filter_map(|dir| self.graph().find(dir)).flat_map(|at| self.contexts().of(at));
        let environments = contexts.flat_map(|&tree| self.environments(&self.contexts().trees[tree].context.root));
        let names: BTreeSet<&String> = environments.map(|environment| &environment.name).collect();
        match quoted_list(&names, "and") {
            _ if names.contains(name) => Ok(()),
            others if others.is_empty() => Err(Error(format!("there is no environment `{name}`, nor any root module"))),
            others => Err(Error(format!("there is no environment `{name}`, only {others}"))),
        }
    }

    /// Whether a file holds values of a module for environments that the user did not ask for, and for no other.
    pub(super) fn is_of_other_environment(&self, at: usize, path: &FilePath) -> bool {
        let root = &self.graph().nodes[at].dir;
        let has = |environment: &Environment| environment.files.iter().any(|(file, _)| file == path);
        self.options.environment.is_some()
            && self.environments(root).iter().any(has)
            && !self.chosen_environments(root).any(has)
    }

    /// Adds to a module's diagnostics what the plans of its readings find in it. Each is made once for a snapshot.
    pub(super) fn add_planned(&self, diagnostics: &mut Vec<Diagnostic>, readings: &[Reading], patience: Patience) {
        let planned = |tree: usize| {
            let context = &self.contexts().trees[tree].context;
            self.plans[context.dialect as usize].get_or(&context.root, || Arc::new(self.plan(tree, patience)))
        };
        self.add_findings(diagnostics, readings, &planned);
    }

    /// The plans that have been made of a folder's contexts.
    pub(super) fn plans_of(&self, at: usize) -> impl Iterator<Item = (&Context, Arc<Planned>)> {
        let contexts = self.contexts().of(at).iter().map(|&tree| &self.contexts().trees[tree].context);
        contexts.filter_map(|it| Some((it, self.plans[it.dialect as usize].get(&it.root)?)))
    }

    fn add_findings(
        &self,
        diagnostics: &mut Vec<Diagnostic>,
        readings: &[Reading],
        planned: &dyn Fn(usize) -> Arc<Planned>,
    ) {
        let contexts = self.contexts();
        let mut found: IndexMap<(Code, Location), (Diagnostic, IndexSet<&Context>)> = IndexMap::new();
        for reading in readings {
            for &tree in &reading.trees {
                let planned = planned(tree);
                let Some(own) = planned.findings.get(&self.graph().nodes[reading.at].dir) else { continue };
                for finding in reading.loaded.settle(own.iter()) {
                    let key = (finding.code, finding.location.clone());
                    let (gravest, held) = found.entry(key).or_insert_with(|| (finding.clone(), IndexSet::new()));
                    held.insert(&contexts.trees[tree].context);
                    if finding.severity < gravest.severity {
                        *gravest = finding;
                    }
                }
            }
        }
        let Some(at) = readings.first().filter(|_| !found.is_empty()).map(|reading| reading.at) else { return };
        let all: Vec<&Context> = contexts.of(at).iter().map(|&tree| &contexts.trees[tree].context).collect();
        let named = |(finding, held): (Diagnostic, IndexSet<&Context>)| match held.len() < all.len() {
            true => finding.with_detail(where_it_holds(&held, &all)),
            false => finding,
        };
        plan::merge_into(diagnostics, found.into_values().map(named));
        diagnostics.sort_by(|a, b| a.location.cmp(&b.location));
    }
}

/// The plans that an editor has of one snapshot so far. None of them was cut short.
pub struct PlanRound<'a> {
    snapshot: &'a Snapshot,
    by_tree: BTreeMap<usize, Arc<Planned>>,
}

impl<'a> PlanRound<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, by_tree: BTreeMap::new() }
    }

    /// False if they are no longer wanted.
    pub fn add(&mut self, roots: &[Context], patience: Patience) -> bool {
        for tree in roots.iter().filter_map(|root| self.snapshot.tree_of(root)) {
            let planned = (patience.is_wanted)().then(|| self.snapshot.plan(tree, patience));
            let Some(planned) = planned.filter(|_| (patience.is_wanted)()) else { return false };
            self.by_tree.insert(tree, Arc::new(planned));
        }
        true
    }

    /// By the folder of the module that they lie in.
    pub fn findings(&self) -> BTreeMap<FilePath, Vec<Diagnostic>> {
        let mut trees: BTreeMap<&FilePath, Vec<usize>> = BTreeMap::new();
        for (&tree, planned) in &self.by_tree {
            planned.findings.keys().for_each(|dir| trees.entry(dir).or_default().push(tree));
        }
        let of_folder = |(dir, trees): (&FilePath, Vec<usize>)| {
            let (readings, mut found) =
                (self.snapshot.readings_in(self.snapshot.graph().find(dir)?, &trees), Vec::new());
            self.snapshot.add_findings(&mut found, &readings, &|tree| self.by_tree[&tree].clone());
            Some((dir.clone(), found))
        };
        trees.into_iter().filter_map(of_folder).collect()
    }

    pub fn roots_with_findings(&self) -> impl Iterator<Item = &Context> {
        let trees = self.by_tree.iter().filter(|(_, planned)| !planned.findings.is_empty());
        trees.map(|(&tree, _)| &self.snapshot.contexts().trees[tree].context)
    }

    /// All that the snapshot's analyses and these plans rest on.
    pub fn dependencies(&self) -> Dependencies {
        let mut dependencies = self.snapshot.dependencies();
        for DataRead { files, folders, .. } in self.by_tree.values().map(|planned| &planned.read) {
            dependencies.files.extend(files.iter().map(|file| normalise(file)));
            dependencies.folders.extend(folders.iter().map(|folder| folder.to_path_buf()));
        }
        dependencies
    }
}
