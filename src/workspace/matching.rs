//! Which modules a value file is meant for, by its place and by the names that it sets.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::disk::Disk;
use super::graph::{Graph, Purpose};
use super::outline::Names;
use super::paths::{folder_of, name_of};
use crate::diagnostic::FilePath;
use crate::diagnostic::wording::nearest;

/// The names of files that hold what several roots or environments have in common.
const COMMON_STEMS: [&str; 9] =
    ["all", "base", "common", "default", "defaults", "global", "globals", "secrets", "shared"];
/// How many of the folders above a file may be named after its root.
const NAMING_FOLDERS: usize = 3;
/// In a longer file a misspelling or two do not hide whose it is.
const FEW_NAMES: usize = 4;

/// `prod` of `prod.auto.tfvars.json`.
pub fn stem_of(path: &Path) -> &str {
    [".json", ".tfvars", ".auto"].iter().fold(name_of(path), |name, ending| name.strip_suffix(ending).unwrap_or(name))
}

pub fn is_common(path: &Path) -> bool {
    COMMON_STEMS.contains(&stem_of(path))
}

/// A value file as it is saved, so that it does not change hands while somebody types.
pub struct Values<'a> {
    path: &'a FilePath,
    names: Arc<Names>,
}

impl<'a> Values<'a> {
    pub fn read(disk: &Disk, path: &'a FilePath) -> Self {
        Self { path, names: disk.names_set_in(path) }
    }

    /// Files for `-backend-config` often share their ending, and a name such as `region`, with value files.
    pub fn may_be_for_backend(&self) -> bool {
        self.names_a_state() || [self.path, folder_of(self.path)].iter().any(|path| name_of(path).contains("backend"))
    }

    fn names_a_state(&self) -> bool {
        let has = |name: &str| self.names.contains(name);
        (has("bucket") || has("container_name")) && (has("key") || has("prefix"))
    }

    /// Whether it has too few names to speak against what its place says.
    pub fn says_little(&self) -> bool {
        self.names.len() <= 2 && !self.may_be_for_backend()
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Whether so many known names make it a module's own.
    fn is_explained_by(&self, known: usize) -> bool {
        2 * known > self.names.len() || 2 * known == self.names.len() && !self.may_be_for_backend()
    }
}

pub struct Matcher<'a> {
    disk: &'a Disk,
    graph: &'a Graph,
    /// The modules by the names of their folders, in order.
    by_name: FxHashMap<String, Vec<usize>>,
    roots: Vec<usize>,
}

impl<'a> Matcher<'a> {
    pub fn new(disk: &'a Disk, graph: &'a Graph) -> Self {
        let mut matcher = Self { disk, graph, by_name: FxHashMap::default(), roots: Vec::new() };
        for (at, node) in graph.nodes.iter().enumerate().filter(|(_, node)| node.purpose != Purpose::Storage) {
            matcher.by_name.entry(folded(name_of(&node.dir))).or_default().push(at);
            matcher.roots.extend((node.purpose == Purpose::Root).then_some(at));
        }
        matcher
    }

    pub fn module_in(&self, dir: &Path) -> Option<usize> {
        self.graph.find(dir).filter(|&at| self.graph.nodes[at].purpose != Purpose::Storage)
    }

    pub fn roots_below(&self, dir: &Path) -> &[usize] {
        within(&self.roots, self.graph.below(dir))
    }

    /// The nearest module that a file lies in or below.
    pub fn enclosing(&self, path: &Path) -> Option<usize> {
        self.folders_above(path).find_map(|dir| self.module_in(dir))
    }

    fn folders_above<'p>(&self, path: &'p Path) -> impl Iterator<Item = &'p Path> + use<'p> {
        let repository = self.disk.repository(folder_of(path));
        path.ancestors().skip(1).take_while(move |dir| repository.as_ref().is_none_or(|top| dir.starts_with(top)))
    }

    fn variables(&self, at: usize) -> Arc<Names> {
        self.disk.variables(&self.graph.nodes[at].dir)
    }

    /// How many of the file's names a module declares.
    pub fn known(&self, at: usize, file: &Values) -> usize {
        let variables = self.variables(at);
        file.names.iter().filter(|name| variables.contains(*name)).count()
    }

    /// Whether a module declares none of the file's names, and another one all.
    pub fn is_anothers(&self, at: usize, file: &Values) -> bool {
        let knows_all = |other: usize| self.known(other, file) == file.names.len();
        !file.is_empty() && self.known(at, file) == 0 && (0..self.graph.nodes.len()).any(knows_all)
    }

    pub fn fits(&self, at: usize, file: &Values) -> bool {
        let nearly_known = || {
            let variables = self.variables(at);
            let is_near = |name: &str| !nearest(name, variables.iter().map(|it| it.as_str())).is_empty();
            file.names.iter().filter(|name| variables.contains(*name) || is_near(name)).count()
        };
        file.is_explained_by(self.known(at, file))
            || file.names.len() <= FEW_NAMES && file.is_explained_by(nearly_known())
    }

    /// The modules of a file that nobody has named.
    pub fn owners(&self, file: &Values) -> Vec<usize> {
        let enclosing = self.enclosing(file.path);
        // What lies inside a module is not searched for outside it.
        let ceiling = enclosing.map(|at| &self.graph.nodes[at].dir);
        let scopes = || self.folders_above(file.path).take_while(|dir| ceiling.is_none_or(|top| dir.starts_with(top)));
        let is_apart = |at: usize| !file.path.starts_with(&self.graph.nodes[at].dir);
        let mut namesakes = scopes().map(|dir| self.namesakes(file, self.graph.below(dir), is_apart));
        let namesakes = namesakes.find(|found| !found.is_empty()).unwrap_or_default();

        let to_beat = enclosing.filter(|&at| self.fits(at, file)).map(|at| self.known(at, file));
        let is_rival = |&at: &usize| {
            let (known, is_root) = (self.known(at, file), self.graph.nodes[at].purpose == Purpose::Root);
            self.fits(at, file) && to_beat.is_none_or(|to_beat| is_root && known >= to_beat)
        };
        let mut by_name: Vec<usize> = namesakes.iter().copied().filter(is_rival).collect();
        if by_name.iter().any(|&at| Some(self.known(at, file)) == to_beat) {
            by_name.extend(enclosing);
        }
        let is_plainly_named = |&at: &usize| {
            let node = &self.graph.nodes[at];
            let is_stem = stem_of(file.path) == name_of(&node.dir);
            node.purpose == Purpose::Root && if is_stem { !file.names_a_state() } else { file.says_little() }
        };
        Some(by_name)
            .filter(|owners| !owners.is_empty())
            .or_else(|| to_beat.and(enclosing).map(|at| vec![at]))
            .or_else(|| scopes().find_map(|dir| self.explaining(file, dir)))
            .unwrap_or_else(|| namesakes.iter().copied().filter(is_plainly_named).collect())
    }

    /// The roots below a folder that a file is for, if nothing but its names tells. Many modules have a `name` and a
    /// `region`, so nearly all must be known, and no other module may know more of them.
    fn explaining(&self, file: &Values, dir: &Path) -> Option<Vec<usize>> {
        let (roots, known) = self.declaring(file, self.roots_below(dir));
        let unknown = file.names.len() - known;
        let is_likely = known > 0 && file.is_explained_by(known) && (unknown <= 1 || 4 * unknown <= known);
        let knows_more = |at: usize| self.known(at, file) > known;
        (is_likely && (unknown == 0 || !(0..self.graph.nodes.len()).any(knows_more))).then_some(roots)
    }

    /// Those of some roots, which are in order, that a file is named after.
    pub fn namesakes_among(&self, file: &Values, roots: &[usize]) -> Vec<usize> {
        let mut found = self.namesakes(file, 0..self.graph.nodes.len(), |at| roots.binary_search(&at).is_ok());
        found.retain(|&at| self.fits(at, file) || stem_of(file.path) == name_of(&self.graph.nodes[at].dir));
        found
    }

    /// The modules that a file or one of its folders is named after, and of those the ones whose paths are most like its own.
    fn namesakes(&self, file: &Values, scope: Range<usize>, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let folders = file.path.ancestors().skip(1).take(NAMING_FOLDERS).map(name_of);
        let named =
            std::iter::once(stem_of(file.path)).chain(folders).filter_map(|name| self.by_name.get(&folded(name)));
        let likeness = |at: usize| {
            let is_in_path =
                |part: &&std::ffi::OsStr| *part == stem_of(file.path) || file.path.iter().any(|it| it == *part);
            (self.graph.nodes[at].dir.iter().filter(is_in_path).count(), self.known(at, file))
        };
        let mut found = named.map(|all| within(all, scope.clone()).iter().copied().filter(|&at| is_wanted(at)));
        found
            .find_map(|all| Some(best(all.map(|at| (at, likeness(at))).collect())).filter(|it| !it.is_empty()))
            .unwrap_or_default()
    }

    /// The roots that a file's names point to, and how many of the names any of the roots declares.
    pub fn declaring(&self, file: &Values, roots: &[usize]) -> (Vec<usize>, usize) {
        let scores: Vec<_> =
            roots.iter().map(|&at| (at, self.known(at, file))).filter(|(_, known)| *known > 0).collect();
        let most = scores.iter().map(|(_, known)| *known).max().unwrap_or(0);
        let all: Vec<usize> = scores.iter().map(|(at, _)| *at).collect();
        let known = self.declared_by(file, &all).len();
        // No one root accounts for the file, so each takes its part.
        let is_shared = is_common(file.path) || 4 * most < 3 * known;
        (if is_shared { all } else { best(scores) }, known)
    }

    /// Those of a file's names that any of some modules declares.
    pub fn declared_by(&self, file: &Values, modules: &[usize]) -> Names {
        let variables: Vec<_> = modules.iter().map(|&at| self.variables(at)).collect();
        file.names.iter().filter(|name| variables.iter().any(|declared| declared.contains(*name))).cloned().collect()
    }
}

/// `cloud-run` and `cloud_run` are one name.
fn folded(name: &str) -> String {
    name.replace('_', "-")
}

fn within(sorted: &[usize], range: Range<usize>) -> &[usize] {
    &sorted[sorted.partition_point(|&at| at < range.start)..sorted.partition_point(|&at| at < range.end)]
}

/// All that have the highest score.
fn best<S: Copy + Ord>(scores: Vec<(usize, S)>) -> Vec<usize> {
    let highest = scores.iter().map(|(_, score)| *score).max();
    scores.into_iter().filter(|(_, score)| Some(*score) == highest).map(|(at, _)| at).collect()
}
