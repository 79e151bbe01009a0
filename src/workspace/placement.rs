//! Gives every value file of a project to its modules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::config::Config;
use super::environments::{Environment, environments_of, load_order};
use super::files::Files;
use super::globs::last_of_each;
use super::graph::{Graph, Purpose};
use super::installed::is_installed;
use super::layout::is_checked;
use super::matching::{Matcher, Values, stem_of};
use super::outline::Names;
use super::paths::{folder_of, name_of};
use super::snapshot::Basis;
use super::units::Passed;
use crate::analysis::ValueFileRole;
use crate::diagnostic::FilePath;
use crate::syntax::FileKind;
use crate::terragrunt::Certainty;

/// Folders of value files that are read even if git ignores them or they are links, with the folders in them.
const VALUE_FOLDERS: [&str; 12] = [
    "config",
    "configs",
    "env",
    "env-vars",
    "env_vars",
    "environment",
    "environments",
    "envs",
    "tfvars",
    "variables",
    "vars",
    "workspaces",
];

/// The inputs of one module.
#[derive(Default)]
pub struct ModuleValues {
    pub files: IndexMap<FilePath, ValueFileRole, FxBuildHasher>,
    /// Those that `tfshape.toml` gives it, with only the files that are named there.
    pub configured: Vec<Environment>,
    /// `--var-file`
    pub given: Vec<FilePath>,
    pub environments: Vec<Environment>,
    /// Those of the files that another module reads too.
    pub shared: Vec<FilePath>,
}

/// The modules that read one real file.
#[derive(Default)]
pub struct Owners {
    /// Each with the path that it knows the file by.
    pub modules: Vec<(usize, FilePath)>,
    /// If they are several: the names in the file that any of them declares.
    pub declared: Arc<Names>,
}

pub struct Placements {
    /// By node.
    pub of_module: Vec<ModuleValues>,
    /// By real path.
    owners: FxHashMap<FilePath, Owners>,
}

impl Placements {
    pub fn new(basis: &Basis, graph: &Graph) -> Self {
        let files = &basis.files;
        let of_module = graph.nodes.iter().map(|_| ModuleValues::default()).collect();
        let mut placer = Placer { files, graph, matcher: Matcher::new(&files.disk, graph), of_module };
        placer.place_named(basis);
        let passed = placer.place_passed(basis);
        placer.place_found(basis, &passed);

        let Placer { matcher, mut of_module, .. } = placer;
        let mut owners: FxHashMap<FilePath, Owners> = FxHashMap::default();
        for (at, values) in of_module.iter_mut().enumerate() {
            for path in values.files.keys() {
                owners.entry(files.disk.real_path(path)).or_default().modules.push((at, path.clone()));
            }
            if graph.nodes[at].purpose == Purpose::Root || !values.given.is_empty() {
                values.environments = environments_of(&files.disk, &graph.nodes[at].dir, values);
            }
        }
        for (path, shared) in owners.iter_mut().filter(|(_, owners)| owners.modules.len() > 1) {
            shared.modules.iter().for_each(|(at, path)| of_module[*at].shared.push(path.clone()));
            let modules: Vec<usize> = shared.modules.iter().map(|(at, _)| *at).collect();
            shared.declared = Arc::new(matcher.declared_by(&Values::read(&files.disk, path), &modules));
        }
        // A module that is not at hand may declare any name.
        for (path, _) in passed.iter().filter(|(_, takers)| takers.iter().any(Option::is_none)) {
            owners.entry(files.disk.real_path(path)).and_modify(|it| it.declared = files.disk.names_set_in(path));
        }
        Self { of_module, owners }
    }

    pub fn owners(&self, real: &Path) -> Option<&Owners> {
        self.owners.get(real)
    }
}

struct Placer<'a> {
    files: &'a Files,
    graph: &'a Graph,
    matcher: Matcher<'a>,
    of_module: Vec<ModuleValues>,
}

impl<'a> Placer<'a> {
    fn give(&mut self, path: &FilePath, owners: &[usize], role: ValueFileRole) {
        owners.iter().for_each(|&at| _ = self.of_module[at].files.entry(path.clone()).or_insert(role));
    }

    fn give_in_doubt(&mut self, path: &FilePath, at: usize) {
        if !Values::read(&self.files.disk, path).may_be_for_backend() {
            self.give(path, &[at], ValueFileRole::Doubtful);
        }
    }

    /// Files that are named for a folder go to its module or, if it has none, to the roots below it.
    fn reached_from(&self, top: &Path) -> Vec<usize> {
        self.matcher.module_in(top).map_or_else(|| self.matcher.roots_below(top).to_vec(), |at| vec![at])
    }

    fn place_named(&mut self, basis: &Basis) {
        let configs = self.graph.nodes.iter().filter_map(|node| self.files.disk.config(&node.dir).ok());
        let configs: BTreeMap<_, Arc<Config>> = configs.map(|config| (config.dir.clone(), config)).collect();
        for config in configs.values().filter(|it| !it.var_files.is_empty() || !it.environments.is_empty()) {
            let is_subject =
                |at: &usize| self.files.disk.config(&self.graph.nodes[*at].dir).is_ok_and(|it| it == *config);
            let reached: Vec<usize> = self.reached_from(&config.dir).into_iter().filter(is_subject).collect();
            let subjects: Vec<usize> = self.graph.below(&config.dir).filter(is_subject).collect();
            for path in &config.var_files {
                self.give(path, &self.meant_for(path, &reached), ValueFileRole::Named);
            }
            self.place_environments(config, &subjects, basis.survey.is_searched);
        }
        if !basis.options.var_files.is_empty() {
            let reached: BTreeSet<usize> = basis.named_folders.iter().flat_map(|top| self.reached_from(top)).collect();
            let reached = Vec::from_iter(reached);
            for path in last_of_each(basis.options.var_files.iter().map(|path| path.as_path().into()).collect()) {
                let owners = self.meant_for(&path, &reached);
                self.give(&path, &owners, ValueFileRole::Named);
                owners.iter().for_each(|&at| self.of_module[at].given.push(path.clone()));
            }
        }
    }

    /// A file that fits none of them goes to the first, so that this is said once.
    fn meant_for(&self, path: &FilePath, modules: &[usize]) -> Vec<usize> {
        if modules.len() <= 1 {
            return modules.to_vec();
        }
        let file = Values::read(&self.files.disk, path);
        let around = self.matcher.enclosing(path).filter(|at| modules.binary_search(at).is_ok());
        let by_place = around.filter(|&at| self.matcher.fits(at, &file));
        let mut owners = by_place.map_or_else(|| self.matcher.namesakes_among(&file, modules), |at| vec![at]);
        if owners.is_empty() {
            owners = self.matcher.declaring(&file, modules).0;
        }
        if owners.is_empty() { vec![around.unwrap_or(modules[0])] } else { owners }
    }

    fn place_environments(&mut self, config: &Config, subjects: &[usize], are_all: bool) {
        for environment in &config.environments {
            let is_member = |at: &usize| {
                let node = &self.graph.nodes[*at];
                let is_listed = environment.roots.as_ref().is_none_or(|all| all.iter().any(|it| it.matches(&node.dir)));
                is_listed && node.purpose == Purpose::Root
            };
            let roots: Vec<usize> = subjects.iter().copied().filter(is_member).collect();
            if roots.is_empty() {
                if are_all {
                    tracing::warn!(
                        "{}: the environment `{}` has no root module",
                        config.dir.display(),
                        environment.name
                    );
                }
                continue;
            }
            let is_for_all = environment.roots.is_some() || environment.var_files.is_empty();
            let mut members: BTreeMap<usize, Vec<_>> =
                roots.iter().filter(|_| is_for_all).map(|&at| (at, Vec::new())).collect();
            for path in &environment.var_files {
                let owners = self.run_with(path, &roots);
                self.give(path, &owners, ValueFileRole::Named);
                owners.iter().for_each(|&at| members.entry(at).or_default().push((path.clone(), ValueFileRole::Named)));
            }
            for (at, files) in members {
                let (name, workspace) = (environment.name.clone(), environment.workspace.clone());
                self.of_module[at].configured.push(Environment { name, workspace, files });
            }
        }
    }

    /// An environment's file is for every root that takes one of its names, unless its place makes it one root's own.
    fn run_with(&self, path: &FilePath, roots: &[usize]) -> Vec<usize> {
        let file = Values::read(&self.files.disk, path);
        let is_own = self.matcher.enclosing(path).is_some_and(|at| roots.binary_search(&at).is_ok())
            || !self.matcher.namesakes_among(&file, roots).is_empty();
        let takers: Vec<usize> =
            roots.iter().copied().filter(|&at| !is_own && self.matcher.known(at, &file) > 0).collect();
        if takers.is_empty() { self.meant_for(path, roots) } else { takers }
    }

    /// The files that Terragrunt's units give their modules.
    fn place_passed(&mut self, basis: &Basis) -> Passed<'a> {
        let passed = self.graph.units.value_files(basis);
        for (path, entry) in passed.iter().flat_map(|(path, takers)| takers.iter().flatten().map(move |it| (path, it)))
        {
            let role = if entry.certainty == Certainty::Sure { ValueFileRole::Named } else { ValueFileRole::Found };
            self.give(path, self.graph.find(&entry.dir).as_slice(), role);
        }
        passed
    }

    fn place_found(&mut self, basis: &Basis, passed: &Passed) {
        let named: BTreeSet<FilePath> = self.of_module.iter().flat_map(|values| values.files.keys().cloned()).collect();
        let mut apart: BTreeMap<&Path, Vec<&FilePath>> = BTreeMap::new();
        let mut found = self.value_files(basis);
        found.retain(|path| {
            !passed.contains_key(path) && (load_order(path).is_some() || !self.graph.units.may_read(path))
        });
        for path in &found {
            match self.matcher.module_in(folder_of(path)) {
                Some(at) if load_order(path).is_some() => {
                    let is_root = self.graph.nodes[at].purpose == Purpose::Root;
                    self.give(path, &[at], if is_root { ValueFileRole::Loaded } else { ValueFileRole::Found });
                }
                // The modules that link to it say whose it is.
                _ if named.contains(path) || !self.graph.links_to(path).is_empty() && !self.fits_beside(path) => {}
                Some(_) if self.fits_beside(path) => {
                    self.give(path, &self.matcher.owners(&Values::read(&self.files.disk, path)), ValueFileRole::Found)
                }
                Some(at) => self.give_in_doubt(path, at),
                None => apart.entry(folder_of(path)).or_default().push(path),
            }
        }
        apart.values().for_each(|siblings| self.place_folder(siblings));
    }

    fn fits_beside(&self, path: &FilePath) -> bool {
        let module = self.matcher.module_in(folder_of(path));
        module.is_some_and(|at| self.matcher.fits(at, &Values::read(&self.files.disk, path)))
    }

    /// The files of a folder that holds no module. Each tells something of the others.
    fn place_folder(&mut self, paths: &[&FilePath]) {
        let files: Vec<Values> = paths.iter().map(|path| Values::read(&self.files.disk, path)).collect();
        let mut owners: Vec<Vec<usize>> = files.iter().map(|file| self.matcher.owners(file)).collect();
        let is_namesake = |path: &Path, at: usize| stem_of(path) == name_of(&self.graph.nodes[at].dir);
        let (mut with_own_file, mut counts) = (BTreeSet::new(), BTreeMap::<usize, usize>::new());
        for (path, owners) in paths.iter().zip(&owners) {
            with_own_file.extend(owners.iter().filter(|&&at| is_namesake(path, at)));
            if let [only] = owners[..] {
                *counts.entry(only).or_default() += usize::from(!is_namesake(path, only));
            }
        }
        let usual = counts.into_iter().find(|(_, count)| 2 * count >= paths.len()).map(|(at, _)| at);
        for ((path, file), owners) in paths.iter().zip(&files).zip(&mut owners) {
            if !file.may_be_for_backend() && !owners.iter().any(|&at| is_namesake(path, at)) {
                // Beside `ROOT.tfvars`, a file that is named after no root holds what those roots share.
                owners.extend(with_own_file.iter().filter(|&&at| self.matcher.known(at, file) > 0));
                let is_stray =
                    |&at: &usize| owners.is_empty() && file.says_little() && !self.matcher.is_anothers(at, file);
                owners.extend(usual.filter(is_stray));
                owners.extend(self.matcher.enclosing(path).filter(|_| owners.is_empty() && file.is_empty()));
            }
        }
        for (path, owners) in paths.iter().zip(owners) {
            match self.matcher.enclosing(path).filter(|_| owners.is_empty()) {
                Some(at) => self.give_in_doubt(path, at),
                None => self.give(path, &owners, ValueFileRole::Found),
            }
        }
    }

    fn value_files(&self, basis: &Basis) -> BTreeSet<FilePath> {
        let files = self.files;
        let mut found = BTreeSet::new();
        let mut add = |dir: &Path| {
            let listing = files.listing(dir);
            found.extend(listing.of_kind(FileKind::Values).filter(|path| is_checked(path, FileKind::Values)).cloned());
            listing
        };
        for node in self.graph.nodes.iter().filter(|node| !is_installed(&node.dir)) {
            for name in add(&node.dir).folders.iter().filter(|name| VALUE_FOLDERS.contains(&name.as_str())) {
                let folder = node.dir.join(name.as_str());
                add(&folder).folders.iter().for_each(|inner| drop(add(&folder.join(inner.as_str()))));
            }
        }
        // One that is reached through a linked folder is not found a second time at its real path.
        let through_links: BTreeSet<FilePath> = found.iter().map(|path| files.disk.real_path(path)).collect();
        let is_new = |path: &&FilePath| !through_links.contains(*path) && files.disk.listing(folder_of(path)).has(path);
        found.extend(basis.survey.value_files.iter().filter(is_new).cloned());
        found
    }
}
