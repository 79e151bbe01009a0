//! The ways in which each module is really used.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::sync::OnceLock;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::dialect::{Dialect, TofuFiles};
use super::files::Files;
use super::graph::{Callee, Graph, Purpose};
use super::layout::TEST_FOLDER;
use super::listing::Setup;
use super::units::SOURCE;
use crate::diagnostic::FilePath;
use crate::schema::{Constraints, ProviderAddress};
use crate::syntax::Name;

/// One tool, run in one folder. The folder settles the provider versions, the installed modules and the inputs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Context {
    /// A root module or the file of a unit; or a library, where that is initialised by itself or nothing calls it.
    pub root: FilePath,
    /// Where `init` leaves its providers, modules and lock file. Only for a unit is it not the root.
    pub workdir: FilePath,
    pub dialect: Dialect,
}

pub type TreeConstraints = BTreeMap<ProviderAddress, Constraints>;

/// The modules of one context.
pub struct Tree {
    pub context: Context,
    /// The module that a unit runs.
    pub entry: Option<usize>,
    /// The root comes first. Each other has the caller on the way from the root, and the name of its call.
    members: IndexMap<usize, Option<(usize, Name)>, FxBuildHasher>,
    constraints: OnceLock<TreeConstraints>,
}

impl Tree {
    fn new(graph: &Graph, root: usize, dialect: Dialect) -> Self {
        let mut members = IndexMap::from_iter([(root, None)]);
        let mut pending = VecDeque::from([root]);
        while let Some(caller) = pending.pop_front() {
            for (name, callee) in graph.nodes[caller].calls(dialect) {
                if let Callee::Module(child) = callee
                    && !members.contains_key(&child)
                {
                    members.insert(child, Some((caller, name.clone())));
                    pending.push_back(child);
                }
            }
        }
        let (dir, entry) = (&graph.nodes[root].dir, graph.unit(root).and_then(|unit| unit.entry.as_ref()));
        let workdir = graph.unit(root).map_or(dir, |unit| &unit.workdir).clone();
        Self {
            context: Context { root: dir.clone(), workdir, dialect },
            entry: entry.and_then(|it| graph.find(&it.dir)).filter(|at| members.contains_key(at)),
            members,
            constraints: OnceLock::new(),
        }
    }

    /// The names of the calls from the root down to a module.
    pub fn call_path(&self, at: usize) -> Vec<Name> {
        let Some(Some((caller, name))) = self.members.get(&at) else { return Vec::new() };
        let mut path = self.call_path(*caller);
        path.extend((*name != SOURCE).then(|| name.clone()));
        path
    }

    /// What the root and all below it require of each provider: Terraform selects one version for them all.
    pub fn constraints(&self, graph: &Graph) -> &TreeConstraints {
        self.constraints.get_or_init(|| {
            let (mut all, mut seen) = (TreeConstraints::new(), FxHashSet::default());
            let of = |at: usize| graph.nodes[at].outline.needs(self.context.dialect).constraints.iter();
            // A unit can add a requirement only by replacing or overriding that of its module.
            let is_replaced = |at: usize, address: &ProviderAddress| {
                self.entry == Some(at)
                    && self.members.keys().take(1).flat_map(|&unit| of(unit)).any(|(own, _)| own == address)
            };
            let each = self.members.keys().flat_map(|&at| of(at).filter(move |(address, _)| !is_replaced(at, address)));
            for (address, constraints) in each.filter(|pair| seen.insert(*pair)) {
                all.entry(address.clone()).or_default().extend(constraints);
            }
            all
        })
    }
}

/// Every node of the graph has at least one.
pub struct Contexts {
    pub trees: Vec<Tree>,
    /// By node, the trees that it is in. The first tells most of its providers, and serves hover and completion.
    of_node: Vec<Vec<usize>>,
    /// Some module is read in two ways.
    pub has_twins: bool,
}

impl Contexts {
    pub fn new(files: &Files, graph: &Graph) -> Self {
        let tofu_files: Vec<TofuFiles> = graph
            .nodes
            .iter()
            .map(|node| {
                let has_tests = files.disk.listing(&node.dir).folders.iter().any(|name| name == TEST_FOLDER);
                let of_tests = has_tests.then(|| TofuFiles::of(&files.listing(&node.dir.join(TEST_FOLDER))));
                node.outline.tofu_files.and(TofuFiles { rule_out_terraform: false, ..of_tests.unwrap_or_default() })
            })
            .collect();
        let has_twins = tofu_files.iter().any(|files| files.has_twin);
        let mut contexts = Self { trees: Vec::new(), of_node: vec![Vec::new(); graph.nodes.len()], has_twins };

        let is_run = |at: &usize| {
            let node = &graph.nodes[*at];
            node.callers.is_empty()
                || node.purpose == Purpose::Root
                || node.outline.setup != Setup::Bare && !graph.needs_unit(*at)
        };
        let mut roots: Vec<usize> = (0..graph.nodes.len()).filter(is_run).collect();
        roots.sort_by_key(|&at| (graph.nodes[at].outline.setup, !graph.nodes[at].callers.is_empty()));
        for root in roots {
            let mut tree = Tree::new(graph, root, Dialect::OpenTofu);
            let found = tree.members.keys().fold(TofuFiles::default(), |all, &at| all.and(tofu_files[at]));
            if !found.any {
                tree.context.dialect = Dialect::Terraform;
            }
            contexts.add(tree);
            if found.has_twin && !found.rule_out_terraform {
                contexts.add(Tree::new(graph, root, Dialect::Terraform));
            }
        }
        // A file that no root reads is still checked, as the tool that it is meant for would read it.
        for at in graph.children_first(0..graph.nodes.len()).into_iter().rev() {
            let TofuFiles { any, has_twin, .. } = tofu_files[at];
            let is_unused = contexts.of_node[at].is_empty();
            for (dialect, is_needed) in [(Dialect::OpenTofu, any), (Dialect::Terraform, has_twin || is_unused && !any)]
            {
                if is_needed && contexts.first_in(at, dialect).is_none() {
                    contexts.add(Tree::new(graph, at, dialect));
                }
            }
        }
        for (at, trees) in contexts.of_node.iter_mut().enumerate() {
            let node = &graph.nodes[at];
            trees.sort_by_key(|&tree| {
                let Context { root, dialect, .. } = &contexts.trees[tree].context;
                let is_installed_here = node.outline.setup == Setup::Installed && *root == node.dir;
                (tofu_files[at].any && *dialect == Dialect::Terraform, !is_installed_here)
            });
        }
        contexts
    }

    fn add(&mut self, tree: Tree) {
        tree.members.keys().for_each(|&at| self.of_node[at].push(self.trees.len()));
        self.trees.push(tree);
    }

    pub fn of(&self, at: usize) -> &[usize] {
        &self.of_node[at]
    }

    pub fn first_in(&self, at: usize, dialect: Dialect) -> Option<usize> {
        self.of(at).iter().copied().find(|&tree| self.trees[tree].context.dialect == dialect)
    }

    /// The trees that start in a folder.
    pub fn rooted_in<'a>(&'a self, graph: &Graph, dir: &'a Path) -> impl Iterator<Item = usize> + use<'a> {
        let around = graph.find(dir).map_or(&[][..], |at| self.of(at));
        around.iter().copied().filter(move |&tree| *self.trees[tree].context.root == *dir)
    }
}
