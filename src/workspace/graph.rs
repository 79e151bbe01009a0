//! The calls between the user's own modules, and the files that they share through links.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::dialect::Dialect;
use super::files::Files;
use super::installed::is_installed;
use super::listing::Setup;
use super::outline::Outline;
use super::paths::name_of;
use super::survey::FOLDERS_ABOVE;
use super::units::{Placed, Units};
use crate::diagnostic::FilePath;
use crate::limits::MODULE_DEPTH;
use crate::syntax::{FileKind, Name};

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

/// What a folder is there for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Terraform is run in it.
    Root,
    /// It is called, or is there to be.
    Library,
    /// It holds no configuration, or only files that other modules link to or copy. The node of a unit has none.
    Storage,
}

pub struct Node {
    /// For a Terragrunt unit or stack, its file.
    pub dir: FilePath,
    pub purpose: Purpose,
    /// Each once.
    pub callers: Vec<usize>,
    /// Each once, whichever dialect calls it.
    pub children: Vec<usize>,
    pub outline: Arc<Outline>,
    /// One of its files is a link, or is linked to, or may be read by another unit.
    pub shares_files: bool,
    callees: FxHashMap<PathBuf, Callee>,
}

impl Node {
    pub fn calls(&self, dialect: Dialect) -> impl Iterator<Item = (&Name, Callee)> {
        self.outline.needs(dialect).calls.iter().map(|(name, path)| (name, self.callees[path]))
    }
}

/// It has no cycle, and no chain of calls longer than [`MODULE_DEPTH`].
pub struct Graph {
    /// In order of path.
    pub nodes: Vec<Node>,
    pub units: Units,
    index: FxHashMap<FilePath, usize>,
    /// The links to each real file, with the nodes that they lie in.
    links: FxHashMap<FilePath, Vec<(usize, FilePath)>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Never,
    Under,
    Done { height: usize },
}

impl Graph {
    /// The graph of some folders, of the modules just above them, and of all that those call.
    pub fn new(
        files: &Files,
        seeds: &[FilePath],
        units: Units,
        outline_of: impl Fn(&FilePath) -> Arc<Outline>,
    ) -> Self {
        let mut pending: Vec<FilePath> = seeds.iter().flat_map(|dir| modules_above(files, dir)).collect();
        pending.extend_from_slice(seeds);
        pending.extend(units.all().map(|(key, _)| key.clone()));
        let module_at = |caller: &Path, path: &Path| {
            let absence = || {
                if units.get(caller).is_some() || files.disk.real_folder(caller).is_some() {
                    Callee::Missing
                } else {
                    Callee::Unknown
                }
            };
            let unsaved = || files.documents_in(path).next().map(|_| path.into());
            let dir = files.disk.real_folder(path).or_else(unsaved).ok_or_else(absence)?;
            // A unit may generate all of its module.
            if files.is_module(&dir) || units.get(caller).is_some() { Ok(dir) } else { Err(Callee::Unknown) }
        };
        let mut found = FxHashMap::default();
        while let Some(dir) = pending.pop() {
            found.entry(dir).or_insert_with_key(|dir| {
                let outline = units.get(dir).map_or_else(|| outline_of(dir), |unit| Arc::new(unit.as_caller(files)));
                let targets: Vec<_> = outline.called_paths().map(|path| (path.clone(), module_at(dir, path))).collect();
                pending.extend(targets.iter().filter_map(|(_, target)| target.clone().ok()));
                (outline, targets)
            });
        }
        let mut found: Vec<_> = found.into_iter().collect();
        found.sort_by(|a, b| a.0.cmp(&b.0));

        let index: FxHashMap<FilePath, usize> = found.iter().map(|(dir, _)| dir.clone()).zip(0..).collect();
        let callee =
            |target: Result<FilePath, Callee>| target.map_or_else(|other| other, |dir| Callee::Module(index[&dir]));
        let nodes = found.into_iter().map(|(dir, (outline, targets))| Node {
            dir,
            purpose: Purpose::Storage,
            callers: Vec::new(),
            children: Vec::new(),
            outline,
            shares_files: false,
            callees: targets.into_iter().map(|(path, target)| (path, callee(target))).collect(),
        });
        let mut graph = Self { nodes: nodes.collect(), units, index, links: FxHashMap::default() };
        let mut visits = vec![Visit::Never; graph.nodes.len()];
        for at in 0..graph.nodes.len() {
            graph.connect(at, &mut visits);
        }
        graph.note_links(files);
        for at in 0..graph.nodes.len() {
            graph.nodes[at].purpose = graph.purpose_of(files, at);
        }
        graph
    }

    /// Cuts the calls that close a cycle or go too deep, and records the others with their callees.
    fn connect(&mut self, at: usize, visits: &mut [Visit]) {
        if visits[at] != Visit::Never {
            return;
        }
        visits[at] = Visit::Under;
        let mut tallest = 0;
        for path in self.nodes[at].outline.clone().called_paths() {
            let Callee::Module(child) = self.nodes[at].callees[path] else { continue };
            self.connect(child, visits);
            let cut = match visits[child] {
                Visit::Done { height } if height < MODULE_DEPTH => {
                    tallest = tallest.max(height + 1);
                    self.nodes[at].children.push(child);
                    continue;
                }
                Visit::Done { .. } => Callee::TooDeep,
                Visit::Never | Visit::Under => Callee::Cycle,
            };
            self.nodes[at].callees.insert(path.clone(), cut);
        }
        self.nodes[at].children.sort_unstable();
        self.nodes[at].children.dedup();
        for child in self.nodes[at].children.clone() {
            self.nodes[child].callers.push(at);
        }
        visits[at] = Visit::Done { height: tallest };
    }

    fn note_links(&mut self, files: &Files) {
        for at in 0..self.nodes.len() {
            if self.unit(at).is_some() {
                self.nodes[at].shares_files = true;
                continue;
            }
            for (link, real) in &files.disk.listing(&self.nodes[at].dir).links {
                self.links.entry(real.clone()).or_default().push((at, link.clone()));
                for sharer in real.parent().and_then(|dir| self.find(dir)).into_iter().chain([at]) {
                    self.nodes[sharer].shares_files = true;
                }
            }
        }
    }

    fn purpose_of(&self, files: &Files, at: usize) -> Purpose {
        let node = &self.nodes[at];
        if self.unit(at).is_some() || !files.is_module(&node.dir) || self.only_lends_files(files, node) {
            return Purpose::Storage;
        }
        if node.callers.is_empty() && self.units.borrowers_of(&node.dir).next().is_some() {
            return Purpose::Storage;
        }
        if self.needs_unit(at) {
            return Purpose::Library;
        }
        let is_library =
            || !node.callers.is_empty() || is_kept_with_modules(files, &node.dir) || self.is_published(files, node);
        if (node.outline.keeps_state || !is_library()) && !is_installed(&node.dir) {
            Purpose::Root
        } else {
            Purpose::Library
        }
    }

    /// Whether all its files are parts of larger modules, and nothing shows that it is used by itself.
    fn only_lends_files(&self, files: &Files, node: &Node) -> bool {
        if !node.shares_files || !node.callers.is_empty() || node.outline.setup != Setup::Bare {
            return false;
        }
        let listing = files.listing(&node.dir);
        let adds_to_them = |(borrower, _): &(usize, FilePath)| {
            let theirs = files.listing(&self.nodes[*borrower].dir);
            let is_lent = |path: &FilePath| theirs.target_of(path).is_some_and(|real| listing.has(real));
            !theirs.of_kind(FileKind::Config).all(is_lent)
                || self.needs_unit(*borrower)
                || self.units.borrowers_of(&self.nodes[*borrower].dir).next().is_some()
        };
        listing.of_kind(FileKind::Values).all(|path| !self.links_to(path).is_empty())
            && listing.of_kind(FileKind::Config).all(|path| self.links_to(path).iter().any(adds_to_them))
    }

    /// The examples of a published module call it by its address, and not by its path. Some are only prose.
    fn is_published(&self, files: &Files, node: &Node) -> bool {
        let listing = files.disk.listing(&node.dir);
        let has_examples = || listing.folders.iter().any(|name| EXAMPLE_FOLDERS.contains(&name.as_str()));
        let is_run_here = || listing.setup != Setup::Bare || !listing.loaded_values().is_empty();
        let mut examples = EXAMPLE_FOLDERS.iter().flat_map(|name| &self.nodes[self.below(&node.dir.join(name))]);
        examples.any(|example| example.outline.calls_remote)
            || listing.is_repository && has_examples() && !is_run_here()
    }

    pub fn unit(&self, at: usize) -> Option<&Placed> {
        self.units.get(&self.nodes[at].dir)
    }

    /// Whether a module is not run without Terragrunt: a unit lies in it, or adds files to it.
    pub fn needs_unit(&self, at: usize) -> bool {
        let node = &self.nodes[at];
        node.callers.iter().filter_map(|&caller| self.unit(caller)).any(|unit| unit.completes(&node.dir))
    }

    pub fn find(&self, dir: &Path) -> Option<usize> {
        self.index.get(dir).copied()
    }

    /// The nodes at or below a folder.
    pub fn below(&self, dir: &Path) -> Range<usize> {
        let start = self.nodes.partition_point(|node| *node.dir < *dir);
        start..start + self.nodes[start..].partition_point(|node| node.dir.starts_with(dir))
    }

    pub fn links_to(&self, real: &Path) -> &[(usize, FilePath)] {
        self.links.get(real).map_or(&[], Vec::as_slice)
    }

    /// Some modules and all that they call, each after those that it calls.
    pub fn children_first(&self, tops: impl IntoIterator<Item = usize>) -> Vec<usize> {
        fn visit(graph: &Graph, at: usize, seen: &mut FxHashSet<usize>, order: &mut Vec<usize>) {
            if seen.insert(at) {
                graph.nodes[at].children.iter().for_each(|&child| visit(graph, child, seen, order));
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

    /// The same, with the units that read the outputs of any of those.
    pub fn with_dependents(&self, changed: Vec<usize>) -> FxHashSet<usize> {
        let mut all = self.with_callers(changed);
        let dependents = all.iter().flat_map(|&at| self.units.dependents_of(&self.nodes[at].dir));
        all.extend(Vec::from_iter(dependents.filter_map(|key| self.find(key))));
        all
    }
}

pub const EXAMPLE_FOLDERS: [&str; 2] = ["examples", "example"];

/// Whether a folder lies at any depth under `modules`, and is no example of a module there.
fn is_kept_with_modules(files: &Files, dir: &Path) -> bool {
    let repository = files.disk.repository(dir);
    let inside = dir.ancestors().take_while(|above| repository.as_ref().is_none_or(|top| above.starts_with(top)));
    let names = inside.map(name_of).take_while(|name| !EXAMPLE_FOLDERS.contains(name));
    names.skip(1).any(|name| name == "modules") || dir.parent().is_some_and(|parent| parent.ends_with("modules"))
}

fn modules_above(files: &Files, dir: &Path) -> Vec<FilePath> {
    let inside_repository =
        dir.ancestors().take(FOLDERS_ABOVE).take_while(|dir| !files.disk.listing(dir).is_repository);
    inside_repository.filter_map(Path::parent).filter(|above| files.is_module(above)).map(FilePath::from).collect()
}
