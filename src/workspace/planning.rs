//! Plans the roots of a snapshot, and hands each module the findings that lie in it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::Error;
use super::contexts::Context;
use super::environments::Environment;
use super::graph::Purpose;
use super::host::ProjectFiles;
use super::installed::is_installed;
use super::loaded::LoadedModule;
use super::snapshot::Snapshot;
use super::usage::Reading;
use super::verdict::where_it_holds;
use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Code, Diagnostic, FilePath, Location};
use crate::plan::{self, ModuleTree, Question};

/// A root with all that it calls, ready to be planned.
pub struct Rooted {
    pub tree: Arc<ModuleTree>,
    /// The root comes first.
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
        Self { tree: tree(root, &mut met), modules: met.into_values().map(|(loaded, _)| loaded).collect() }
    }

    /// Sorts findings by the folder of the module whose file they lie in. The root has those in data files.
    pub fn by_module(&self, findings: Vec<Diagnostic>) -> BTreeMap<FilePath, Vec<Diagnostic>> {
        let mut sorted: BTreeMap<FilePath, Vec<Diagnostic>> = BTreeMap::new();
        for finding in findings {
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
    /// The files and folders that its functions asked for.
    pub read: BTreeSet<FilePath>,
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
        let dirs = || rooted.modules.iter().map(|loaded| &loaded.analysis.inputs.module.dir);
        let root = &rooted.tree.analysis.inputs.module.dir;
        let surveyed = || self.survey.tops.iter().find(|top| root.starts_with(top)).cloned();
        let is_home = |top: &FilePath| dirs::home_dir().is_some_and(|home| home.starts_with(top));
        let project =
            self.files.disk.repository(root).filter(|top| !is_home(top)).or_else(surveyed).unwrap_or(root.clone());
        // A module in a package may read the package's other files.
        let package = |dir: &FilePath| {
            let is_package = |above: &&Path| above.parent().is_some_and(|it| it.ends_with(".terraform/modules"));
            dir.ancestors().find(is_package).map_or(dir.clone(), FilePath::from)
        };
        ProjectFiles::new(
            &self.files,
            project,
            dirs().filter(|dir| is_installed(dir)).map(package).collect(),
            is_cancelled,
        )
    }

    pub(super) fn validate_instances(&self, questions: &[Question], patience: Patience) -> Vec<(usize, Diagnostic)> {
        let blocks: Vec<_> = questions.iter().map(|it| (&it.analysis, &it.configuration)).collect();
        self.providers().validate_each(&blocks, patience.asks_providers.then_some(patience.is_wanted))
    }

    /// Plans a context in each of its environments, once for each snapshot. A library's has no findings.
    fn planned(&self, tree: usize, patience: Patience) -> Arc<Planned> {
        let context = &self.contexts().trees[tree].context;
        let Some(at) = self.graph().find(&context.root).filter(|&at| self.graph().nodes[at].purpose == Purpose::Root)
        else {
            return Arc::default();
        };
        self.plans[context.dialect as usize].get_or(&context.root, || {
            let rooted = Rooted::new(&self.load(at, tree));
            let is_cancelled = || !(patience.is_wanted)();
            let host = self.project_files(&rooted, &is_cancelled);
            let validate = |questions: &[Question]| self.validate_instances(questions, patience);
            let findings = plan::judge(&rooted.tree, &self.planned_environments(&rooted), &host, &validate);
            Arc::new(Planned { findings: rooted.by_module(findings), read: host.into_asked() })
        })
    }

    fn planned_environments(&self, rooted: &Rooted) -> Vec<plan::Environment> {
        let inputs = &rooted.tree.analysis.inputs;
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

    /// Adds to a module's diagnostics what the plans of its readings find in it.
    pub(super) fn add_planned(&self, diagnostics: &mut Vec<Diagnostic>, readings: &[Reading], patience: Patience) {
        let contexts = self.contexts();
        let mut found: IndexMap<(Code, Location), (Diagnostic, IndexSet<&Context>)> = IndexMap::new();
        for reading in readings {
            for &tree in &reading.trees {
                let planned = self.planned(tree, patience);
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
