//! The plans whose values an editor shows. Each is made when it is first asked for, and lasts as long as its snapshot.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::contexts::Context;
use super::installed::is_installed;
use super::memo::Memo;
use super::paths::name_of;
use super::planning::Rooted;
use super::snapshot::Snapshot;
use crate::diagnostic::FilePath;
use crate::ide::{Breadth, Scenario, Scenarios};
use crate::limits;
use crate::plan::{self, Assumptions, Given, Replay, Request};

#[derive(Default)]
pub struct Replays {
    /// By dialect and root.
    of_roots: [Memo<Arc<Runs>>; 2],
    /// Of the modules that no root has an instance of.
    alone: Memo<Option<Arc<Replay>>>,
}

/// A root, and its plan in each of its environments.
struct Runs {
    rooted: Rooted,
    each: Vec<(plan::Environment, OnceLock<Arc<Replay>>)>,
}

impl Snapshot {
    /// The names that can be chosen for the module in a folder: those of all its roots' environments.
    pub fn environment_names(&self, dir: &Path) -> BTreeSet<&str> {
        let of_roots = self.roots_using(dir).into_iter().map(|context| self.environments(&context.root));
        let named = of_roots.filter(|all| !matches!(all, [only] if only.is_default()));
        named.flatten().map(|environment| environment.name.as_str()).collect()
    }

    pub(super) fn plans_to_show(&self, dir: &FilePath, chosen: Option<&str>, breadth: Breadth) -> Scenarios {
        let mut roots = self.roots_using(dir);
        let has_chosen = |it: &Context| self.environments(&it.root).iter().any(|it| Some(it.name.as_str()) == chosen);
        roots.sort_by_key(|context| !has_chosen(context));
        let mut is_cut = roots.len() > limits::SHOWN_PLANS;
        let runs: Vec<_> = roots.iter().take(limits::SHOWN_PLANS).filter_map(|context| self.runs_of(context)).collect();

        let is_chosen = |environment: &plan::Environment| chosen.is_some() && environment.name.as_deref() == chosen;
        let mut wanted: Vec<_> = runs.iter().flat_map(|runs| runs.each.iter().map(move |run| (runs, run))).collect();
        wanted.sort_by_key(|(_, (environment, _))| !is_chosen(environment));
        if breadth != Breadth::All && roots.first().is_some_and(has_chosen) {
            // One with a file that cannot be read has no plan, and no other may pass for it.
            wanted.retain(|(_, (environment, _))| is_chosen(environment) || environment.name.is_none());
        }
        is_cut |= wanted.len() > limits::SHOWN_PLANS;
        wanted.truncate(if breadth == Breadth::First { 1 } else { limits::SHOWN_PLANS });

        let scenarios = wanted.into_iter().map(|(runs, (environment, replay))| {
            let root = &runs.rooted.tree.analysis.inputs.module.dir;
            let plan = || self.replay(&runs.rooted, Some(environment));
            Scenario {
                root: Some(self.name_of_root(runs.rooted.unit().map_or(root, |unit| unit.seat.dir()))),
                is_own: root == dir && runs.rooted.unit().is_none_or(|unit| *unit.seat.dir() == **dir),
                environment: environment.name.clone(),
                is_chosen: is_chosen(environment),
                replay: replay.get_or_init(plan).clone(),
            }
        });
        let mut each: Vec<_> = scenarios.filter(|it| breadth == Breadth::First || it.replay.reaches(dir)).collect();
        if each.is_empty() {
            let alone = self.replays.alone.get_or(dir, || Some(self.replay(&Rooted::new(&self.loaded(dir)?), None)));
            each.extend(alone.map(|replay| Scenario {
                root: None,
                is_own: true,
                environment: None,
                is_chosen: false,
                replay,
            }));
        }
        Scenarios { each, is_cut }
    }

    /// One context of each root that is the module in a folder, or calls it. Those with an open file come first.
    fn roots_using(&self, dir: &Path) -> Vec<Context> {
        let mut roots = if is_installed(dir) {
            self.open_roots()
        } else {
            let trees = self.graph().find(dir).map_or(&[][..], |at| self.contexts().of(at));
            let contexts = trees.iter().map(|&tree| &self.contexts().trees[tree].context);
            contexts.filter(|context| self.root_of(context).is_some()).cloned().collect()
        };
        let open = self.open_folders();
        roots.sort_by_cached_key(|it| (*it.root != *dir, open.binary_search(&it.root).is_err(), it.root.clone()));
        roots.dedup_by(|one, other| one.root == other.root);
        roots
    }

    fn runs_of(&self, context: &Context) -> Option<Arc<Runs>> {
        let (at, tree) = self.root_of(context).zip(self.tree_of(context))?;
        Some(self.replays.of_roots[context.dialect as usize].get_or(&context.root, || {
            let rooted = Rooted::new(&self.load(at, tree));
            let each = self.planned_environments(&rooted).into_iter().map(|it| (it, OnceLock::new())).collect();
            Arc::new(Runs { rooted, each })
        }))
    }

    /// With no environment, nothing is assumed: a library's defaults are nobody's inputs.
    fn replay(&self, rooted: &Rooted, environment: Option<&plan::Environment>) -> Arc<Replay> {
        let files = environment.iter().flat_map(|it| &it.files);
        let of_unit = environment.iter().flat_map(|it| &it.given).cloned();
        let given: Vec<Given> = of_unit.chain(files.map(|(file, _)| Given::File(file.clone()))).collect();
        Arc::new(Replay::of(&Request {
            root: &rooted.tree,
            given: &given,
            workspace: environment.and_then(|it| it.workspace.as_deref()),
            assumptions: if environment.is_some() { Assumptions::Likely } else { Assumptions::None },
            host: &self.project_files(rooted, &|| false),
            symbols: None,
        }))
    }

    /// Its path in the project, or else the name of its folder.
    fn name_of_root(&self, root: &Path) -> String {
        let inside = self.survey.tops.iter().find_map(|top| root.strip_prefix(top).ok());
        match inside.filter(|path| !path.as_os_str().is_empty()) {
            Some(path) => path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
            None => name_of(root).to_owned(),
        }
    }
}
