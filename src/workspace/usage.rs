//! What a snapshot tells of how files are used: the roots, their inputs, and the contexts of each file and module.

use std::path::Path;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::contexts::Context;
use super::environments::Environment;
use super::graph::Purpose;
use super::layout::home_of;
use super::loaded::LoadedModule;
use super::paths::folder_of;
use super::snapshot::Snapshot;
use crate::diagnostic::FilePath;
use crate::syntax::FileKind;

/// One analysis of a folder, and the contexts that share it.
#[derive(Clone)]
pub struct Reading {
    pub at: usize,
    pub trees: Vec<usize>,
    pub loaded: Arc<LoadedModule>,
}

impl Reading {
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.loaded, &other.loaded)
    }
}

impl Snapshot {
    /// The sets of inputs of a root: at least one. A library has none, unless the user gave it value files.
    pub fn environments(&self, root: &Path) -> &[Environment] {
        self.graph().find(root).map_or(&[], |at| &self.placements().of_module[at].environments)
    }

    /// Every context that reads a file, under whatever path.
    pub fn contexts_of(&self, file: &FilePath) -> Vec<&Context> {
        let mut found = IndexSet::new();
        for (at, path) in self.readers_of(file) {
            let (listing, contexts) = (self.files.listing(folder_of(&path)), self.contexts());
            let around = contexts.of(at).iter().map(|&tree| &contexts.trees[tree].context);
            found.extend(around.filter(|context| context.dialect.reads(&path, |other| listing.has(other))));
        }
        found.into_iter().collect()
    }

    /// A module in its first context. Nothing for a folder that is not open, indexed or called from one that is.
    pub fn loaded(&self, dir: &Path) -> Option<Arc<LoadedModule>> {
        let (at, contexts) = (self.graph().find(dir)?, self.contexts());
        let preferred = self.dialect.and_then(|dialect| contexts.first_in(at, dialect));
        Some(self.load(at, preferred.unwrap_or(contexts.of(at)[0])))
    }

    /// A module in the first context that reads one of its files.
    pub fn loaded_with(&self, dir: &Path, file: &Path) -> Option<Arc<LoadedModule>> {
        let at = self.graph().find(dir)?;
        let readings = self.first_readings(at);
        // Only a file from another folder, which a unit adds, is worth a search of all contexts.
        let others = self.contexts().of(at).iter().filter(|_| folder_of(file) != dir).map(|&tree| self.load(at, tree));
        let with_file = readings.iter().map(|it| it.loaded.clone()).chain(others).find(|it| it.file(file).is_some());
        Some(with_file.unwrap_or_else(|| readings[0].loaded.clone()))
    }

    /// The folder that a file is shown with: the first of those that read it by that path.
    pub fn owner_of(&self, path: &Path) -> FilePath {
        let renderer = self.renderers_of(&path.into()).first().map(|&at| self.graph().nodes[at].dir.clone());
        renderer.unwrap_or_else(|| self.holder_of(path))
    }

    /// The same, for a file that no call renders.
    pub(super) fn holder_of(&self, path: &Path) -> FilePath {
        let real = self.files.disk.real_path(&path.into());
        if let Some((owner, _)) = self.graph().units.readers_of(&real).find(|(_, known_as)| ***known_as == *path) {
            return owner.clone();
        }
        let owners = self.placements().owners(&real).map_or(&[][..], |owners| &owners.modules);
        let owner = owners.iter().find(|(_, known_as)| **known_as == *path);
        owner.map_or_else(|| home_of(&self.files, path), |(at, _)| self.graph().nodes[*at].dir.clone())
    }

    /// The folders that read a file, each with the path that it knows the file by.
    pub(super) fn readers_of(&self, file: &FilePath) -> Vec<(usize, FilePath)> {
        let (graph, real) = (self.graph(), self.files.disk.real_path(file));
        let through_units =
            graph.units.readers_of(&real).filter_map(|(key, path)| Some((graph.find(key)?, path.clone())));
        let renderers = self.renderers_of(file).into_iter().map(|at| (at, file.clone()));
        let elsewhere: Vec<_> = through_units.chain(renderers).collect();
        if !elsewhere.is_empty() {
            return elsewhere;
        }
        if let Some(owners) = self.placements().owners(&real) {
            return owners.modules.clone();
        }
        let home = |path: &FilePath| Some((graph.find(&home_of(&self.files, path))?, path.clone()));
        let links: Vec<_> = graph.links_to(&real).iter().filter_map(|(_, link)| home(link)).collect();
        let is_used_there = |(at, _): &(usize, FilePath)| {
            FileKind::of(&real).is_some() && (links.is_empty() || graph.nodes[*at].purpose != Purpose::Storage)
        };
        let readers: Vec<_> = home(&real).filter(is_used_there).into_iter().chain(links).collect();
        if readers.is_empty() { Vec::from_iter(home(file)) } else { readers }
    }

    /// The distinct analyses that some contexts give a folder, in their order.
    pub(super) fn readings_in(&self, at: usize, trees: &[usize]) -> Vec<Reading> {
        let mut readings: IndexMap<*const LoadedModule, Reading> = IndexMap::new();
        for &tree in trees {
            let loaded = self.load(at, tree);
            readings.entry(Arc::as_ptr(&loaded)).or_insert(Reading { at, trees: Vec::new(), loaded }).trees.push(tree);
        }
        readings.into_values().collect()
    }

    /// The fewest that read every file of a folder.
    pub(super) fn first_readings(&self, at: usize) -> Vec<Reading> {
        let contexts = self.contexts();
        let (first, others) = (contexts.of(at)[0], contexts.of(at).iter().copied());
        let dialect = |tree: usize| contexts.trees[tree].context.dialect;
        let second = others.filter(|_| contexts.has_twins).find(|&tree| dialect(tree) != dialect(first));
        self.readings_in(at, &Vec::from_iter([first].into_iter().chain(second)))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::analysis::ValueFileRole::{Found, Loaded, Named};
    use crate::workspace::{Batch, Options, real_folder};

    const ROOT: &str = "variable \"a\" {}\nvariable \"b\" {}\nmodule \"m\" { source = \"../modules/m\" }\n";

    fn with_project(files: &[(&str, &str)], test: impl FnOnce(&Snapshot, &Path)) {
        let scratch = tempfile::tempdir().unwrap();
        let top = real_folder(scratch.path());
        let modules =
            [("app/main.tf", ROOT), ("db/main.tf", ROOT), ("modules/m/main.tf", ""), ("modules/n/main.tf", "")];
        for (path, text) in modules.iter().chain(files) {
            fs::create_dir_all(folder_of(&top.join(path))).unwrap();
            fs::write(top.join(path), text).unwrap();
        }
        test(&Batch::new(&[top.to_path_buf()], Options::default()).unwrap().snapshot, &top);
    }

    /// "NAME: FILE FILE"
    fn environments(snapshot: &Snapshot, top: &Path) -> Vec<String> {
        let describe = |environment: &Environment| {
            let files = environment.files.iter().map(|(path, _)| path.strip_prefix(top).unwrap().to_str().unwrap());
            format!("{}: {}", environment.name, files.collect::<Vec<_>>().join(" ").replace('\\', "/"))
        };
        snapshot.environments(&top.join("app")).iter().map(describe).collect()
    }

    #[test]
    fn roots_that_agree_share_one_analysis_of_a_child() {
        with_project(&[], |snapshot, top| {
            let contexts = snapshot.contexts_of(&top.join("modules/m/main.tf").into());
            assert_eq!(
                contexts.iter().map(|it| it.root.to_path_buf()).collect::<Vec<_>>(),
                [top.join("app"), top.join("db")]
            );
            let child = |it: &Context| snapshot.loaded(&it.root).unwrap().child(&"m".into()).cloned().unwrap();
            assert!(Arc::ptr_eq(&child(contexts[0]), &child(contexts[1])));
            assert_eq!(snapshot.environments(&top.join("modules/n")), []);
            assert_eq!(environments(snapshot, top), ["default: "]);
        });
    }

    #[test]
    fn each_set_of_found_files_is_an_environment() {
        let cases: [(&[&str], &[&str]); 6] = [
            (&["app/dev.tfvars", "app/live.tfvars"], &["dev: app/dev.tfvars", "live: app/live.tfvars"]),
            (
                &["v/common.tfvars", "v/live/app.tfvars", "v/live/common.tfvars", "v/live/db.tfvars"],
                &["live: v/common.tfvars v/live/common.tfvars v/live/app.tfvars"],
            ),
            (&["v/live/app.tfvars", "v/test/common.tfvars"], &["live: v/live/app.tfvars"]),
            (&["app/terraform.example.tfvars", "app/sample-live.tfvars"], &["default: "]),
            (&["app/envs/live/terraform.tfvars"], &["live: app/envs/live/terraform.tfvars"]),
            (&["app/eu/live.tfvars", "app/us/live.tfvars"], &["eu: app/eu/live.tfvars", "us: app/us/live.tfvars"]),
        ];
        for (paths, wanted) in cases {
            let files: Vec<_> = paths.iter().map(|path| (*path, "a = 1\n")).collect();
            with_project(&files, |snapshot, top| assert_eq!(environments(snapshot, top), wanted));
        }
    }

    #[test]
    fn files_come_in_terraforms_order_with_their_roles() {
        let mut files =
            ["app/a.auto.tfvars", "app/terraform.tfvars", "app/z.tfvars"].map(|it| (it, "a = 1\n")).to_vec();
        let roles = |snapshot: &Snapshot, top: &Path| {
            let [only] = snapshot.environments(&top.join("app")) else { panic!("not one environment") };
            (only.workspace.clone(), only.files.iter().map(|(_, role)| *role).collect::<Vec<_>>())
        };
        with_project(&files, |snapshot, top| {
            assert_eq!(environments(snapshot, top), ["z: app/terraform.tfvars app/a.auto.tfvars app/z.tfvars"]);
            assert_eq!(roles(snapshot, top), (None, vec![Loaded, Loaded, Found]));
        });
        files.push(("tfshape.toml", "[environments.live]\nvar-files = [\"app/z.tfvars\"]\nworkspace = \"w\"\n"));
        with_project(&files, |snapshot, top| {
            assert_eq!(roles(snapshot, top), (Some("w".into()), vec![Loaded, Loaded, Named]));
        });
    }
}
