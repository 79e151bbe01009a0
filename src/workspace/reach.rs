//! What an edit across modules cannot reach: the files that are not analysed, and those that must not be written.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::discovery::{Extent, walk};
use super::disk::Disk;
use super::graph::Purpose;
use super::installed::is_installed;
use super::layout::home_of;
use super::matching::Values;
use super::paths::{folder_of, name_of};
use super::read::{is_not_utf8, read_any_text};
use super::snapshot::Snapshot;
use super::survey::projects_of;
use crate::analysis::Target;
use crate::diagnostic::FilePath;
use crate::ide::Unreached;
use crate::syntax::{FileKind, SourceFile};

const LEFT_OUT: &str = "git ignores it or tfshape.toml excludes it";
const UNREADABLE: &str = "it cannot be read as UTF-8 code";

impl Snapshot {
    /// Why an editor must not be asked to change a file.
    pub fn edit_obstacle(&self, path: &FilePath) -> Option<&'static str> {
        let real = self.files.disk.real_path(path);
        let is_excluded =
            |path: &Path| self.files.disk.config(folder_of(path)).is_ok_and(|it| it.excludes(path, false));
        if is_installed(&real) {
            Some("it belongs to an installed module")
        } else if is_excluded(path) || is_excluded(&real) {
            Some("tfshape.toml excludes it")
        } else {
            self.would_be_reencoded(path).then_some("it is not UTF-8, and an editor would change its other bytes too")
        }
    }

    /// Whether a file is closed, and holds bytes that an editor would not write back as they are.
    pub fn would_be_reencoded(&self, path: &FilePath) -> bool {
        self.files.document_for(path).is_none() && is_not_utf8(path)
    }

    /// The files that no analysis holds and that may name what some modules declare.
    pub(super) fn unreached_files(&self, dirs: &[FilePath], target: &Target) -> Vec<Unreached> {
        let graph = self.graph();
        let declaring: Vec<usize> = dirs.iter().filter_map(|dir| graph.find(dir)).collect();
        let (is_variable, is_local) = (matches!(target, Target::Variable(_)), matches!(target, Target::Local(_)));
        let own: FxHashSet<&Path> = dirs.iter().map(|dir| &**dir).collect();
        let with_callers = graph.with_callers(declaring.clone());
        // An address reaches down through any number of calls, and an argument through one.
        let (callees, readers): (FxHashSet<usize>, FxHashSet<usize>) = match target {
            Target::Local(_) => (FxHashSet::default(), declaring.iter().copied().collect()),
            Target::Variable(_) => {
                let callers = declaring.iter().flat_map(|&at| &graph.nodes[at].callers);
                (declaring.iter().copied().collect(), callers.chain(&declaring).copied().collect())
            }
            _ => (with_callers.clone(), with_callers),
        };
        let is_root = declaring.iter().any(|&at| graph.nodes[at].purpose == Purpose::Root);

        // Not from the cache: what is left out is not watched.
        let disk = Disk::default();
        let calls_them = |dir: &Path| {
            let called = |path: &PathBuf| graph.find(&disk.real_folder(path)?);
            disk.outline(&dir.into()).called_paths().filter_map(called).any(|at| callees.contains(&at))
        };
        let reason = |path: &FilePath, kind: FileKind| match kind {
            FileKind::Stack | FileKind::Deploy if disk.listing(folder_of(path)).is_module() => {
                (!is_local).then_some("a stack is not read in a folder that also holds a module")
            }
            FileKind::Config | FileKind::Test | FileKind::Query | FileKind::Stack | FileKind::Deploy => {
                match graph.find(&home_of(&self.files, path)) {
                    Some(at) => (readers.contains(&at) && self.files.source(path).is_err()).then_some(UNREADABLE),
                    None => {
                        let is_link_to_them = own.contains(folder_of(&disk.real_path(path)));
                        (is_link_to_them || calls_them(folder_of(path))).then_some(LEFT_OUT)
                    }
                }
            }
            FileKind::Values if is_variable => self.unreached_values(&disk, path, &own, is_root),
            FileKind::Other if !is_local && name_of(path) == "terragrunt.hcl" => {
                let mut readers = graph.units.readers_of(path).filter_map(|(key, _)| graph.units.get(key));
                let is_followed = readers.any(|unit| unit.compared().is_some_and(|it| !is_installed(&it.dir)));
                (!is_followed && is_unit_of(path, &own)).then_some("it is not certain which module this unit runs")
            }
            FileKind::Values | FileKind::Mock | FileKind::Other | FileKind::Template => None,
        };
        let projects = projects_of(&disk, &[&self.survey.tops, dirs].concat(), None);
        let files = projects.iter().flat_map(|project| walk(&disk, project, Extent::Everything).files);
        let unreached = |(path, kind): (FilePath, FileKind)| {
            let why = reason(&path, kind)?;
            Some(Unreached {
                file: SourceFile::parse(path.clone(), read_any_text(&path)?),
                why,
                is_unit: kind == FileKind::Other,
            })
        };
        files.filter_map(unreached).collect()
    }

    fn unreached_values(
        &self,
        disk: &Disk,
        path: &FilePath,
        own: &FxHashSet<&Path>,
        is_root: bool,
    ) -> Option<&'static str> {
        if let Some(owners) = self.placements().owners(&disk.real_path(path)) {
            let (at, path) = owners.modules.iter().find(|(at, _)| own.contains(&*self.graph().nodes[*at].dir))?;
            return self.loaded(&self.graph().nodes[*at].dir)?.file(path).is_none().then_some(UNREADABLE);
        }
        let is_module = |dir: &&Path| match self.graph().find(dir) {
            Some(at) => self.graph().nodes[at].purpose != Purpose::Storage,
            None => disk.listing(dir).is_module(),
        };
        let may_be_theirs = path.ancestors().skip(1).find(is_module).map_or(is_root, |dir| own.contains(dir));
        let why = if self.survey.covers(path) { "it is not clear which module it is for" } else { LEFT_OUT };
        (may_be_theirs && !Values::read(disk, path).may_be_for_backend()).then_some(why)
    }
}

/// Whether a Terragrunt unit lies in one of some folders, or has a `source` that ends as one of them does.
fn is_unit_of(path: &FilePath, dirs: &FxHashSet<&Path>) -> bool {
    let unit = SourceFile::parse(path.clone(), read_any_text(path).unwrap_or_default());
    let mut sources = unit.body.blocks_of("terraform").filter_map(|block| block.body.attribute("source"));
    dirs.contains(folder_of(path))
        || sources.any(|source| {
            let address = unit.slice(source.value.span).split('?').next().unwrap_or_default();
            let last = address.trim_end_matches(['"', '/', '.']).rsplit('/').next();
            dirs.iter().any(|dir| Some(name_of(dir)) == last)
        })
}
