//! What some expressions come to wherever their file is used, for an edit that rests on their values.

use std::path::Path;

use super::scene::{self, Run, Scene};
use crate::diagnostic::Location;
use crate::ide::{Planned, Refusal};
use crate::workspace::contexts::Context;
use crate::workspace::graph::{EXAMPLE_FOLDERS, Purpose};
use crate::workspace::host::Watched;
use crate::workspace::paths::folder_of;
use crate::workspace::snapshot::Snapshot;

impl Snapshot {
    /// The places lie in one module. It is an error if that may be used in ways that the project does not show.
    pub(in crate::workspace) fn observed(&self, places: &[Location]) -> Result<Vec<Planned>, Refusal> {
        let Some(Location { path, .. }) = places.first() else { return Ok(Vec::new()) };
        let graph = self.graph();
        let node = |context: &Context| graph.find(&context.root).map(|at| (&graph.nodes[at], graph.unit(at)));
        let mut contexts = self.contexts_of(path);
        // A library's defaults are nobody's inputs. If the project calls it, its callers stand for it.
        contexts
            .retain(|it| node(it).is_none_or(|(node, _)| node.purpose != Purpose::Library || node.callers.is_empty()));
        let is_run = |context: &&Context| match node(context) {
            Some((_, Some(_))) => !is_showcase(folder_of(&context.root), folder_of(path)),
            Some((node, None)) => node.purpose == Purpose::Root && !is_showcase(&context.root, folder_of(path)),
            None => false,
        };
        if contexts.is_empty() || !contexts.iter().all(is_run) {
            return Err("The instances depend on the module's inputs, and not all of its callers are known.".into());
        }
        let places: Vec<Location> = places.iter().map(|place| self.real(place)).collect();
        let (watched, mut all) = (Watched::of(places.iter().cloned()), Vec::new());
        for (root, runs) in
            scene::for_each(contexts, |it| Some((&it.root, Scene::of(self, it)?.runs(self, &watched, None))))
        {
            if runs.is_empty() || runs.iter().any(Run::meets_limit) {
                return Err("The plan is too large to tell the instances.".into());
            }
            for run in &runs {
                if run.fails() {
                    return Err(format!("The plan fails {}, so its instances are not known.", run.whereabouts));
                }
                let values = places.iter().map(|place| run.values.get(place).cloned().unwrap_or_default());
                all.push(Planned {
                    root: root.clone(),
                    whereabouts: run.whereabouts.clone(),
                    values: values.collect(),
                });
            }
        }
        Ok(all)
    }
}

/// Whether a root is there to show how a module is called, and so that others call it. `test` may be an environment.
fn is_showcase(root: &Path, module: &Path) -> bool {
    let shared = root.iter().zip(module).take_while(|(one, other)| one == other).count();
    let has = |path: &Path, names: &[&str]| path.iter().skip(shared).any(|part| names.iter().any(|name| part == *name));
    has(root, &EXAMPLE_FOLDERS) || has(root, &["fixtures", "tests"]) || has(folder_of(root), &["test"])
}
