//! The calls between the user's own modules, and the root that each is analysed under.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::Files;
use super::listing::Setup;
use super::outline::Outline;
use crate::diagnostic::FilePath;
use crate::limits::MODULE_DEPTH;
use crate::schema::{Constraints, ProviderAddress};
use crate::syntax::Name;

/// How many folders above a module are searched for its root, when nothing else is known of them.
const FOLDERS_ABOVE: usize = 4;

pub type TreeConstraints = BTreeMap<ProviderAddress, Constraints>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    Module(usize),
    /// There is no folder at the path.
    Missing,
    /// The folder has no configuration, as a git submodule has none before it is fetched; or the caller is a buffer
    /// that has no place on disk yet.
    Unknown,
    /// The call leads back to the caller.
    Cycle,
    TooDeep,
}

pub struct Node {
    pub dir: FilePath,
    pub calls: BTreeMap<Name, Callee>,
    pub callers: Vec<usize>,
    /// The module whose lock file, providers and installed modules this one uses.
    pub root: usize,
    /// The caller on the way from the root, and the name of its call.
    via: Option<(usize, Name)>,
    outline: Arc<Outline>,
    constraints: OnceLock<Arc<TreeConstraints>>,
}

impl Node {
    pub fn children(&self) -> impl Iterator<Item = usize> {
        self.calls.values().filter_map(|callee| match callee {
            Callee::Module(child) => Some(*child),
            _ => None,
        })
    }
}

/// It has no cycle, and no chain of calls longer than [`MODULE_DEPTH`].
pub struct Graph {
    /// In order of path.
    pub nodes: Vec<Node>,
    index: FxHashMap<FilePath, usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Never,
    Under,
    Done { height: usize },
}

impl Graph {
    /// The graph of some folders, of the modules just above them, and of all that those call.
    pub fn new(files: &Files, seeds: &[FilePath], outline_of: impl Fn(&FilePath) -> Arc<Outline>) -> Self {
        let mut pending: Vec<FilePath> = seeds.iter().flat_map(|dir| modules_above(files, dir)).collect();
        pending.extend_from_slice(seeds);
        let module_at = |caller: &Path, path: &Path| {
            let absence = || if files.disk.real_folder(caller).is_some() { Callee::Missing } else { Callee::Unknown };
            let dir = files.disk.real_folder(path).ok_or_else(absence)?;
            if files.is_module(&dir) { Ok(dir) } else { Err(Callee::Unknown) }
        };
        let mut found = FxHashMap::default();
        while let Some(dir) = pending.pop() {
            found.entry(dir).or_insert_with_key(|dir| {
                let outline = outline_of(dir);
                let targets: Vec<_> =
                    outline.calls.iter().map(|(name, path)| (name.clone(), module_at(dir, path))).collect();
                pending.extend(targets.iter().filter_map(|(_, target)| target.clone().ok()));
                (outline, targets)
            });
        }
        let mut found: Vec<_> = found.into_iter().collect();
        found.sort_by(|a, b| a.0.cmp(&b.0));

        let index: FxHashMap<FilePath, usize> = found.iter().map(|(dir, _)| dir.clone()).zip(0..).collect();
        let callee =
            |target: Result<FilePath, Callee>| target.map_or_else(|other| other, |dir| Callee::Module(index[&dir]));
        let nodes = found.into_iter().enumerate().map(|(at, (dir, (outline, targets)))| {
            let calls = targets.into_iter().map(|(name, target)| (name, callee(target))).collect();
            Node { dir, calls, callers: Vec::new(), root: at, via: None, outline, constraints: OnceLock::new() }
        });
        let mut graph = Self { nodes: nodes.collect(), index };
        let mut visits = vec![Visit::Never; graph.nodes.len()];
        for at in 0..graph.nodes.len() {
            graph.link(at, &mut visits);
        }
        graph.assign_roots();
        graph
    }

    /// Cuts the calls that close a cycle or go too deep, and records the others with their callees.
    fn link(&mut self, at: usize, visits: &mut [Visit]) {
        if visits[at] != Visit::Never {
            return;
        }
        visits[at] = Visit::Under;
        let mut calls = std::mem::take(&mut self.nodes[at].calls);
        let mut tallest = 0;
        for callee in calls.values_mut() {
            let Callee::Module(child) = *callee else { continue };
            self.link(child, visits);
            match visits[child] {
                Visit::Done { height } if height < MODULE_DEPTH => {
                    tallest = tallest.max(height + 1);
                    self.nodes[child].callers.push(at);
                }
                Visit::Done { .. } => *callee = Callee::TooDeep,
                Visit::Never | Visit::Under => *callee = Callee::Cycle,
            }
        }
        self.nodes[at].calls = calls;
        visits[at] = Visit::Done { height: tallest };
    }

    /// A module with several roots is analysed once, under the one that tells most of its providers.
    fn assign_roots(&mut self) {
        let claims: [fn(&Node) -> bool; 4] = [
            |node| node.outline.setup == Setup::Installed,
            |node| node.outline.setup == Setup::Locked && node.callers.is_empty(),
            |node| node.outline.setup == Setup::Locked,
            |node| node.callers.is_empty(),
        ];
        let mut taken = vec![false; self.nodes.len()];
        for claim in claims {
            let mut queue: VecDeque<usize> =
                (0..taken.len()).filter(|&at| !taken[at] && claim(&self.nodes[at])).collect();
            queue.iter().for_each(|&at| taken[at] = true);
            while let Some(caller) = queue.pop_front() {
                for (name, callee) in self.nodes[caller].calls.clone() {
                    if let Callee::Module(child) = callee
                        && !std::mem::replace(&mut taken[child], true)
                    {
                        self.nodes[child].root = self.nodes[caller].root;
                        self.nodes[child].via = Some((caller, name));
                        queue.push_back(child);
                    }
                }
            }
        }
    }

    pub fn find(&self, dir: &Path) -> Option<usize> {
        self.index.get(dir).copied()
    }

    /// The names of the calls from a module's root down to it.
    pub fn call_path(&self, at: usize) -> Vec<Name> {
        let Some((caller, name)) = &self.nodes[at].via else { return Vec::new() };
        let mut path = self.call_path(*caller);
        path.push(name.clone());
        path
    }

    /// Some modules and all that they call, each after those that it calls.
    pub fn children_first(&self, tops: impl IntoIterator<Item = usize>) -> Vec<usize> {
        fn visit(graph: &Graph, at: usize, seen: &mut FxHashSet<usize>, order: &mut Vec<usize>) {
            if seen.insert(at) {
                graph.nodes[at].children().for_each(|child| visit(graph, child, seen, order));
                order.push(at);
            }
        }
        let (mut seen, mut order) = (FxHashSet::default(), Vec::new());
        tops.into_iter().for_each(|top| visit(self, top, &mut seen, &mut order));
        order
    }

    /// Some modules and all that call them, however indirectly.
    pub fn with_callers(&self, mut pending: Vec<usize>) -> FxHashSet<usize> {
        let mut seen = FxHashSet::default();
        while let Some(at) = pending.pop() {
            if seen.insert(at) {
                pending.extend(&self.nodes[at].callers);
            }
        }
        seen
    }

    /// What a root and all below it require of each provider: Terraform selects one version for them all.
    pub fn constraints(&self, root: usize) -> Arc<TreeConstraints> {
        let gather = || {
            let (mut all, mut seen) = (TreeConstraints::new(), FxHashSet::default());
            for at in self.children_first([root]).into_iter().rev() {
                for (address, constraints) in
                    self.nodes[at].outline.constraints.iter().filter(|pair| seen.insert(*pair))
                {
                    all.entry(address.clone()).or_default().extend(constraints);
                }
            }
            Arc::new(all)
        };
        self.nodes[root].constraints.get_or_init(gather).clone()
    }
}

fn modules_above(files: &Files, dir: &Path) -> Vec<FilePath> {
    let inside_repository =
        dir.ancestors().take(FOLDERS_ABOVE).take_while(|dir| !files.disk.listing(dir).is_repository);
    inside_repository.filter_map(Path::parent).filter(|above| files.is_module(above)).map(FilePath::from).collect()
}
