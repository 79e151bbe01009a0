//! Merges what the contexts of a file say of it into one list of diagnostics.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::contexts::Context;
use super::loaded::{LoadedModule, pairwise};
use super::matching::is_common;
use super::snapshot::Snapshot;
use super::usage::Reading;
use crate::analysis::Child;
use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Asked, Code, Diagnostic, Edit, FilePath, Fix, Location, Remedy, Safety, Span};
use crate::schema::Provider;
use crate::terragrunt::is_start;

/// What makes two diagnostics of one file the same finding.
type Key = (Span, Code, String, Option<Span>);

fn key(diagnostic: &Diagnostic) -> Key {
    (
        diagnostic.location.span,
        diagnostic.code,
        diagnostic.summary.clone(),
        diagnostic.place_in_template().map(|it| it.span),
    )
}

pub(super) struct Inquiry<'a> {
    /// The diagnostics of one analysis.
    pub said: &'a dyn Fn(&LoadedModule) -> Vec<Diagnostic>,
    /// Whether the other contexts are asked about one. If not, it is passed on as it is.
    pub is_weighed: &'a dyn Fn(&Diagnostic) -> bool,
    /// Whether a reading reports on a file. Of those that have a finding, only the first does.
    pub may_report: &'a dyn Fn(&Reading, &FilePath) -> bool,
}

/// All analyses that read one file, and who has each of its findings.
pub struct Tally {
    /// Each with the path that it knows the file by.
    readers: Vec<(Reading, FilePath)>,
    findings: FxHashMap<Key, Vec<(usize, Diagnostic)>>,
}

impl Tally {
    fn new(snapshot: &Snapshot, mut readers: Vec<(Reading, FilePath)>) -> Self {
        let reads = |(reading, path): &(Reading, FilePath)| reading.loaded.file(path).is_some();
        if readers.iter().any(reads) {
            readers.retain(reads);
        }
        let mut findings: FxHashMap<Key, Vec<_>> = FxHashMap::default();
        for (index, (reading, path)) in readers.iter().enumerate() {
            let mut said = reading.loaded.diagnostics_in(path).to_vec();
            snapshot.conceal_shared(&reading.loaded, &mut said);
            for diagnostic in said {
                let holders = findings.entry(key(&diagnostic)).or_default();
                if holders.last().is_none_or(|(last, _)| *last != index) {
                    holders.push((index, diagnostic));
                }
            }
        }
        Self { readers, findings }
    }
}

/// What is known of a module, and what it was worked out from.
pub struct Verdict {
    pub diagnostics: Vec<Diagnostic>,
    /// The first is that of the first context.
    pub readings: Vec<Arc<LoadedModule>>,
}

impl Verdict {
    /// The files of which another verdict says something else.
    pub fn files_unlike(&self, other: &Self) -> BTreeSet<FilePath> {
        let (ours, theirs) = (self.by_file(), other.by_file());
        ours.keys()
            .chain(theirs.keys())
            .filter(|path| ours.get(*path) != theirs.get(*path))
            .map(|it| (*it).clone())
            .collect()
    }

    fn by_file(&self) -> FxHashMap<&FilePath, &[Diagnostic]> {
        let runs = self.diagnostics.chunk_by(|one, next| one.location.path == next.location.path);
        runs.map(|run| (&run[0].location.path, run)).collect()
    }
}

impl Snapshot {
    /// The diagnostics of a folder in all its contexts. `said` gives those of one analysis.
    pub fn verdict(&self, dir: &Path, said: &dyn Fn(&LoadedModule) -> Vec<Diagnostic>) -> Option<Verdict> {
        let at = self.graph().find(dir)?;
        let mut readings = self.readings_in(at, self.contexts().of(at));
        let (own, (shown, others)) = (readings.len(), self.fellow_readers(at));
        let is_foreign = |loaded: &LoadedModule| !others.is_empty() && *loaded.analysis.inputs.module.dir != *dir;
        let said = |loaded: &LoadedModule| match is_foreign(loaded) {
            true => shown.iter().flat_map(|path| loaded.diagnostics_in(path)).cloned().collect(),
            false => said(loaded),
        };
        readings.extend(others.iter().flat_map(|&other| self.readings_in(other, self.contexts().of(other))));
        let mut verdict = self.verdict_of(at, readings, &said, true);
        verdict.readings.truncate(own);
        Some(verdict)
    }

    /// The same in as few contexts as read its files, which takes no longer for a module that many roots use.
    pub fn first_verdict(&self, dir: &Path, said: &dyn Fn(&LoadedModule) -> Vec<Diagnostic>) -> Option<Verdict> {
        let at = self.graph().find(dir)?;
        Some(self.verdict_of(at, self.first_readings(at), said, false))
    }

    fn verdict_of(
        &self,
        at: usize,
        readings: Vec<Reading>,
        said: &dyn Fn(&LoadedModule) -> Vec<Diagnostic>,
        is_weighed: bool,
    ) -> Verdict {
        let inquiry = Inquiry { said, is_weighed: &|_| is_weighed, may_report: &|_, _| false };
        let diagnostics = self.judge(at, &readings, &inquiry);
        Verdict { diagnostics, readings: readings.into_iter().map(|reading| reading.loaded).collect() }
    }

    /// Whether a folder has several contexts, or files that another reads too.
    pub fn is_shared(&self, dir: &Path) -> bool {
        self.graph().find(dir).is_some_and(|at| !self.is_alone(at))
    }

    fn is_alone(&self, at: usize) -> bool {
        self.contexts().of(at).len() == 1 && !self.shares_files(at)
    }

    fn shares_files(&self, at: usize) -> bool {
        self.graph().nodes[at].shares_files || !self.placements().of_module[at].shared.is_empty()
    }

    /// The diagnostics of some readings of a folder, each once and in order of place.
    pub(super) fn judge(&self, at: usize, readings: &[Reading], inquiry: &Inquiry) -> Vec<Diagnostic> {
        if self.is_alone(at) {
            return (inquiry.said)(&readings[0].loaded);
        }
        let mut found: IndexMap<(FilePath, Key), Vec<(&Reading, Diagnostic)>> = IndexMap::new();
        for reading in readings {
            let mut said = (inquiry.said)(&reading.loaded);
            self.conceal_shared(&reading.loaded, said.iter_mut().filter(|it| (inquiry.is_weighed)(it)));
            for diagnostic in said {
                found
                    .entry((diagnostic.location.path.clone(), key(&diagnostic)))
                    .or_default()
                    .push((reading, diagnostic));
            }
        }
        let mut tallies: FxHashMap<FilePath, Arc<Tally>> = FxHashMap::default();
        let (mut all_readings, shared) = (None, Arc::new(self.shared_files(at)));
        let mut judged = Vec::new();
        for ((path, key), own) in found {
            let Some((_, gravest)) = own.iter().min_by_key(|(_, diagnostic)| diagnostic.severity) else { continue };
            // An error that a fetched unit shows in its stack is that unit's alone.
            let brought_by = self.graph().unit(at).and_then(|unit| unit.seat.brought_by.as_ref());
            if !(inquiry.is_weighed)(gravest) || brought_by == Some(&gravest.location) {
                judged.push(gravest.clone());
                continue;
            }
            let tally = tallies.entry(path).or_insert_with_key(|path| {
                self.shared_tally(at, path).unwrap_or_else(|| {
                    let all = all_readings.get_or_insert_with(|| self.readings_in(at, self.contexts().of(at)));
                    Arc::new(Tally::new(self, all.iter().map(|reading| (reading.clone(), path.clone())).collect()))
                })
            });
            // The tally lacks what only a provider says.
            let asked = || {
                let position = |own: &Reading| tally.readers.iter().position(|(it, _)| it.is_same(own));
                own.iter().filter_map(|(reading, it)| Some((position(reading)?, it.clone()))).collect::<Vec<_>>()
            };
            let answers = (!tally.findings.contains_key(&key)).then(asked).unwrap_or_default();
            let holders = tally.findings.get(&key).unwrap_or(&answers);
            let mut spellings = holders.iter().map(|(index, _)| &tally.readers[*index]);
            let reporter = spellings.find(|(reading, path)| (inquiry.may_report)(reading, path));
            if reporter.is_none_or(|(reading, path)| reading.at == at && *path == gravest.location.path) {
                judged.extend(self.merged(at, gravest, tally, holders, &shared));
            }
        }
        judged.sort_by(|a, b| a.location.cmp(&b.location));
        judged
    }

    /// All analyses that read one of a folder's files, each with the path that it knows the file by.
    pub(super) fn readings_of(&self, at: usize, path: &FilePath) -> Vec<(Reading, FilePath)> {
        let own = || self.readings_in(at, self.contexts().of(at)).into_iter().map(|it| (it, path.clone())).collect();
        self.shared_tally(at, path).map_or_else(own, |tally| tally.readers.clone())
    }

    /// Nothing if no other folder reads the file.
    fn shared_tally(&self, at: usize, path: &FilePath) -> Option<Arc<Tally>> {
        let real = self.shares_files(at).then(|| self.files.disk.real_path(path))?;
        self.tallies.get(&real).or_else(|| {
            let readers = Some(self.readers_of(path)).filter(|all| all.iter().any(|(reader, _)| *reader != at))?;
            let readings = |(at, path): (usize, FilePath)| {
                self.readings_in(at, self.contexts().of(at)).into_iter().map(move |reading| (reading, path.clone()))
            };
            Some(
                self.tallies
                    .get_or(&real, || Arc::new(Tally::new(self, readers.into_iter().flat_map(readings).collect()))),
            )
        })
    }

    /// `own` as all readers of its file together have it. Nothing if it does not stand.
    fn merged(
        &self,
        at: usize,
        own: &Diagnostic,
        tally: &Tally,
        holders: &[(usize, Diagnostic)],
        shared: &Arc<FxHashSet<FilePath>>,
    ) -> Option<Diagnostic> {
        let is_own = |index: usize| tally.readers[index].0.at == at;
        let (surest, gravest) = holders.iter().min_by_key(|(index, it)| (it.severity, !is_own(*index)))?;
        let surest = &tally.readers[*surest].0;
        let has_say = |index: &usize| !self.only_knows_less(&tally.readers[*index].0, surest);
        let holding: FxHashSet<usize> = holders.iter().map(|(index, _)| *index).collect();
        let is_unanimous = (0..tally.readers.len()).filter(|index| !holding.contains(index)).all(|it| !has_say(&it));
        // Where one module reads or takes a name, it is not idle.
        if !is_unanimous && matches!(own.code, Code::Unused | Code::UndeclaredVariable) {
            return None;
        }
        let mut dissent = tally.readers.iter().enumerate().filter(|(index, _)| !holding.contains(index));
        if !is_unanimous && dissent.any(|(_, (reading, path))| may_be_meant_for(reading, path, own.location.span)) {
            return None;
        }
        let mut merged = own.clone();
        if surest.at != at {
            merged.severity = gravest.severity;
        }
        if !is_unanimous {
            let contexts =
                |index: usize| tally.readers[index].0.trees.iter().map(|&it| &self.contexts().trees[it].context);
            let held: IndexSet<&Context> = holders.iter().flat_map(|(index, _)| contexts(*index)).collect();
            let all: Vec<&Context> = (0..tally.readers.len()).flat_map(contexts).collect();
            return Some(Diagnostic { remedy: Remedy::default(), ..merged }.with_detail(where_it_holds(&held, &all)));
        }
        let others = holders.iter().filter(|(index, _)| has_say(index));
        let others: Vec<_> = others.map(|(_, it)| (it.location.path.clone(), it.remedy.clone())).collect();
        let (path, shared) = (own.location.path.clone(), shared.clone());
        let (own, is_sole) = (own.remedy.clone(), tally.readers.len() == 1);
        merged.remedy = Remedy::new(move |asked| {
            let mut fixes = own.unchecked_fixes(asked);
            // The others that read a second file were not asked.
            fixes.retain(|fix| {
                fix.edits.iter().all(|it| it.location.path == path || !shared.contains(&it.location.path))
            });
            for other in others.iter().filter(|_| !is_sole) {
                keep_common(&mut fixes, &path, other, asked);
            }
            fixes
        });
        Some(merged)
    }

    /// Those of a folder's files that another reads too.
    fn shared_files(&self, at: usize) -> FxHashSet<FilePath> {
        let values = &self.placements().of_module[at];
        let mut shared: FxHashSet<FilePath> = values.shared.iter().cloned().collect();
        let (graph, node) = (self.graph(), &self.graph().nodes[at]);
        let of_unit = graph.unit(at).into_iter().flat_map(|unit| &unit.outline.files);
        shared.extend(
            of_unit.filter(|it| graph.units.readers_of(&self.files.disk.real_path(it)).nth(1).is_some()).cloned(),
        );
        if node.shares_files {
            let listing = self.files.listing(&node.dir);
            let is_linked = |path: &&FilePath| listing.target_of(path).is_some() || !graph.links_to(path).is_empty();
            shared.extend(listing.files.iter().map(|(path, _)| path).filter(is_linked).cloned());
        }
        shared
    }

    /// Whether a reading differs from another only in what `terraform init` has not told it, as that of a module's
    /// example does beside the module's own. It would say the same if it knew as much.
    fn only_knows_less(&self, reading: &Reading, other: &Reading) -> bool {
        let (one, two) = (&reading.loaded.analysis.inputs, &other.loaded.analysis.inputs);
        let dialect = |reading: &Reading| self.contexts().trees[reading.trees[0]].context.dialect;
        let may_be_same = |one: &Arc<Provider>, two: &Arc<Provider>| {
            let may_get_it =
                |version| one.version.as_ref().map_or_else(|| one.constraints.allows(version), |it| it == version);
            Arc::ptr_eq(one, two) || !one.runnable && two.version.as_ref().is_some_and(may_get_it)
        };
        let is_no_other_child = |one: &Child, two: &Child| match (one, two) {
            (Child::Loaded(one), Child::Loaded(two)) => one.module.dir == two.module.dir,
            _ => one == two || *one == Child::NotInstalled,
        };
        reading.at == other.at
            && !reading.is_same(other)
            && Arc::ptr_eq(&one.module, &two.module)
            && (dialect(reading), one.is_root) == (dialect(other), two.is_root)
            && pairwise(one.providers.values(), two.providers.values(), may_be_same)
            && pairwise(one.children.values(), two.children.values(), is_no_other_child)
    }
}

/// Whether a module takes the value at a span, in a file that fits several and may be for just one of them.
fn may_be_meant_for(reading: &Reading, path: &FilePath, span: Span) -> bool {
    let inputs = &reading.loaded.analysis.inputs;
    let guessed =
        inputs.value_files.iter().find(|it| it.file.path == *path && !it.role.is_certain() && !is_common(path));
    let mut values = guessed.into_iter().flat_map(|values| values.file.body.attributes());
    values.any(|value| value.span.contains(span) && inputs.module.variables.contains_key(&value.name.name))
}

/// Keeps the fixes that another reader offers too, and no safer than it does. Each knows the file by its own path.
fn keep_common(fixes: &mut Vec<Fix>, path: &FilePath, (their_path, remedy): &(FilePath, Remedy), asked: Asked) {
    if fixes.is_empty() {
        return;
    }
    let theirs = remedy.unchecked_fixes(asked);
    let is_same_edit = |ours: &Edit, theirs: &Edit| {
        let path = if theirs.location.path == *their_path { path } else { &theirs.location.path };
        ours.text == theirs.text && ours.location == Location { path: path.clone(), span: theirs.location.span }
    };
    fixes.retain_mut(|fix| {
        let Some(same) = theirs.iter().find(|it| pairwise(&fix.edits, &it.edits, is_same_edit)) else { return false };
        fix.preferred &= same.preferred;
        if same.safety == Safety::Unsafe {
            fix.safety = Safety::Unsafe;
        }
        true
    });
}

/// A sentence that names some of all the contexts.
pub(super) fn where_it_holds(held: &IndexSet<&Context>, all: &[&Context]) -> String {
    let dialect = held[0].dialect;
    if all.iter().all(|context| held.contains(context) == (context.dialect == dialect)) {
        return format!("This holds where {} reads the code.", dialect.name());
    }
    let holds_all = |top: &&Path| all.iter().all(|context| context.root.starts_with(top));
    let top = all[0].root.ancestors().skip(1).filter(holds_all).find(|top| all.iter().all(|it| *it.root != **top));
    let name = |context: &&Context| {
        let below = top.and_then(|top| context.root.strip_prefix(top).ok()).unwrap_or(&context.root);
        let below = below.parent().filter(|dir| is_start(below) && dir.file_name().is_some()).unwrap_or(below);
        below.display().to_string().replace('\\', "/")
    };
    let mut names: Vec<String> = held.iter().map(name).collect();
    names.sort();
    names.dedup();
    let roots: FxHashSet<&FilePath> = held.iter().map(|context| &context.root).collect();
    let is_one_tool = held.iter().all(|context| context.dialect == dialect)
        && all.iter().any(|context| context.dialect != dialect && roots.contains(&context.root));
    let tool = if is_one_tool { format!(", where {} reads the code", dialect.name()) } else { String::new() };
    let noun = if held.iter().all(|context| context.root != context.workdir) { "unit" } else { "root" };
    format!(
        "This holds under the {noun}{} {}{tool}.",
        if names.len() > 1 { "s" } else { "" },
        quoted_list(names, "and")
    )
}
