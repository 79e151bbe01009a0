//! The one place where fixes are built, and the one where they are applied: in rounds, in memory, for `tfshape fix` and
//! for "fix all" in an editor. Each round passes the gate.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use rayon::prelude::*;
use ropey::Rope;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use similar::DiffTag;

use super::Error;
use super::batch::{Batch, Checked, threads};
use super::document::Document;
use super::gate::{Candidate, Grade, Verified};
use super::installed::is_installed;
use super::loaded::LoadedModule;
use super::migration::Migration;
use super::selection::Scope;
use super::snapshot::{Basis, Snapshot};
use crate::diagnostic::{Asked, Diagnostic, Edit, FilePath, Fix, Location, Safety, Severity, Span};
use crate::{ide, rewrite};

/// Fixes that touch each other take a round each.
const MOST_ROUNDS: usize = 200;

/// A file that fixes change.
pub struct Change {
    pub path: FilePath,
    pub before: Arc<str>,
    pub after: Arc<str>,
}

pub struct Fixed {
    /// Files that one fix edits together are in one group, to be written whole or not at all.
    pub groups: Vec<Vec<Change>>,
    /// How many fixes remain in the texts.
    pub applied: usize,
    /// Some of their blocks had a fix and others none, so all are left as they were.
    pub held_back: Vec<Migration>,
    /// The same job, over the changed texts.
    pub after: Batch,
}

impl LoadedModule {
    /// Builds fixes of one of its diagnostics, but for those that would edit an installed or excluded file.
    pub(super) fn unverified_fixes(&self, diagnostic: &Diagnostic, asked: Asked) -> Vec<Fix> {
        let may_edit = |path: &FilePath| {
            *path == diagnostic.location.path || !(is_installed(path) || self.config().excludes(path, false))
        };
        let mut fixes = diagnostic.remedy.unchecked_fixes(asked);
        fixes.retain(|fix| fix.edits.iter().all(|edit| may_edit(&edit.location.path)));
        fixes
    }

    /// Code with no more than a hint is valid, and is left as it is.
    pub(super) fn automatic_fix(&self, diagnostic: &Diagnostic, asked: Asked) -> Option<Fix> {
        (diagnostic.severity != Severity::Hint)
            .then(|| self.unverified_fixes(diagnostic, asked).into_iter().find(|fix| fix.preferred))?
    }
}

impl Checked {
    /// The fixes of each of some of its diagnostics.
    pub fn fixes(&self, diagnostics: &[Diagnostic]) -> Vec<Vec<Verified>> {
        self.branch.reported_fixes(&self.loaded, &Vec::from_iter(diagnostics))
    }
}

/// The fixes that one module offers, and the texts that they were written for.
struct Offer {
    dir: FilePath,
    candidates: Vec<Candidate>,
    texts: BTreeMap<FilePath, Option<Arc<str>>>,
    /// Those that some of the fixes are part of.
    migrations: FxHashSet<Migration>,
}

impl Offer {
    fn of(checked: &Checked, asked: Asked, accept: impl Fn(&Diagnostic) -> bool, barred: &[Migration]) -> Self {
        let dir = checked.analysis.inputs.module.dir.clone();
        let mut offer = Self { dir, candidates: Vec::new(), texts: BTreeMap::new(), migrations: FxHashSet::default() };
        for diagnostic in checked.diagnostics.iter().filter(|diagnostic| accept(diagnostic)) {
            let migration = checked.branch.migration_of(checked.analysis_of(&diagnostic.location.path), diagnostic);
            let is_barred = migration.as_ref().is_some_and(|it| barred.contains(it));
            let Some(fix) = checked.loaded.automatic_fix(diagnostic, asked).filter(|_| !is_barred) else { continue };
            let mut paths = fix.edits.iter().map(|edit| &edit.location.path);
            if paths.all(|path| offer.texts.entry(path.clone()).or_insert_with(|| checked.text(path)).is_some()) {
                offer.candidates.push(Candidate::new(fix, diagnostic));
                offer.migrations.extend(migration);
            }
        }
        offer
    }
}

#[derive(Default)]
struct Progress {
    changes: BTreeMap<FilePath, Change>,
    /// From a file to a lesser one that must be written with it.
    tied_to: BTreeMap<FilePath, FilePath>,
    /// How many fixes each file holds. One of several files counts for its first.
    applied: FxHashMap<FilePath, usize>,
    /// The same for each text that a file has had, by its hash.
    history: FxHashMap<(FilePath, u64), usize>,
    /// Their fixes have led back to a text that they had before.
    circling: FxHashSet<FilePath>,
    migrations: FxHashSet<Migration>,
}

impl Progress {
    /// Takes note of the texts that some fixes were written for.
    fn expect(&mut self, offers: &[Offer]) -> Result<(), Error> {
        for (path, text) in offers.iter().flat_map(|offer| &offer.texts) {
            let Some(text) = text else { continue };
            let unchanged = || Change { path: path.clone(), before: text.clone(), after: text.clone() };
            if self.changes.entry(path.clone()).or_insert_with(unchanged).after != *text {
                return Err(Error::at(path, "the file changed while it was being fixed"));
            }
            self.history.entry((path.clone(), FxBuildHasher.hash_one(&**text))).or_default();
        }
        self.migrations.extend(offers.iter().flat_map(|offer| &offer.migrations).cloned());
        Ok(())
    }

    fn may_apply(&self, fix: &Fix) -> bool {
        fix.edits.iter().all(|edit| !self.circling.contains(&edit.location.path))
    }

    /// Applies fixes that do not touch each other, and returns the files that changed.
    fn apply(&mut self, admitted: &[&Candidate]) -> Vec<FilePath> {
        let mut edits: BTreeMap<&FilePath, Vec<&Edit>> = BTreeMap::new();
        for Candidate { fix, .. } in admitted {
            for edit in &fix.edits {
                edits.entry(&edit.location.path).or_default().push(edit);
                self.tie(&fix.edits[0].location.path, &edit.location.path);
            }
            *self.applied.entry(fix.edits[0].location.path.clone()).or_default() += 1;
        }
        let mut changed = Vec::new();
        for (path, edits) in edits {
            let Some(change) = self.changes.get_mut(path) else { continue };
            let text = rewrite::apply(&change.after, edits);
            let (applied, key) = (self.applied.entry(path.clone()).or_default(), FxBuildHasher.hash_one(&*text));
            if let Some(then) = self.history.insert((path.clone(), key), *applied) {
                *applied = then;
                self.circling.insert(path.clone());
            }
            if *text != *change.after {
                change.after = text.into();
                changed.push(path.clone());
            }
        }
        changed
    }

    fn leader(&self, path: &FilePath) -> FilePath {
        std::iter::successors(Some(path), |path| self.tied_to.get(*path)).last().unwrap_or(path).clone()
    }

    fn tie(&mut self, one: &FilePath, other: &FilePath) {
        let (one, other) = (self.leader(one), self.leader(other));
        if one != other {
            self.tied_to.insert(one.clone().max(other.clone()), one.min(other));
        }
    }

    fn into_groups(mut self) -> Vec<Vec<Change>> {
        let mut groups: BTreeMap<FilePath, Vec<Change>> = BTreeMap::new();
        for change in std::mem::take(&mut self.changes).into_values().filter(|change| change.before != change.after) {
            groups.entry(self.leader(&change.path)).or_default().push(change);
        }
        groups.into_values().collect()
    }
}

impl Batch {
    /// Applies the preferred fixes of errors and warnings that `accept` allows, in memory, until none is left.
    pub fn fix(&self, asked: Asked, accept: impl Fn(&Diagnostic) -> bool + Sync) -> Result<Fixed, Error> {
        let mut barred = Vec::new();
        loop {
            let (mut progress, after) = self.rounds(asked, &accept, &barred)?;
            let earlier = barred.len();
            barred.extend(progress.migrations.drain().filter(|it| after.snapshot.is_unfinished(it)));
            if barred.len() == earlier {
                barred.sort();
                let applied = progress.applied.values().sum();
                return Ok(Fixed { applied, groups: progress.into_groups(), held_back: barred, after });
            }
        }
    }

    fn rounds(
        &self,
        asked: Asked,
        accept: &(impl Fn(&Diagnostic) -> bool + Sync),
        barred: &[Migration],
    ) -> Result<(Progress, Self), Error> {
        let floor = if asked == Asked::Safe { Grade::Sound } else { Grade::Doubted };
        let mut progress = Progress::default();
        let mut batch = self.over([]);
        let mut dirs: Vec<FilePath> = self.modules.keys().cloned().collect();
        for _ in 0..MOST_ROUNDS {
            let offers = batch.check_only(&dirs, false, |checked| Offer::of(checked, asked, accept, barred))?;
            progress.expect(&offers)?;
            let (snapshot, candidates) = (&batch.snapshot, offers.iter().flat_map(|offer| &offer.candidates));
            let groups = snapshot.independent(candidates.filter(|it| progress.may_apply(&it.fix)));
            let branch = || snapshot.branch(snapshot.files.clone(), &[]);
            let admitted: Vec<&Candidate> = threads(groups.len())?
                .install(|| groups.par_iter().flat_map_iter(|it| branch().admit(it, floor)).collect());
            let changed = progress.apply(&admitted);
            if changed.is_empty() {
                break;
            }
            let offering = offers.iter().filter(|offer| !offer.candidates.is_empty()).map(|offer| offer.dir.clone());
            dirs = batch.with_dependents(offering.chain(changed.iter().map(|path| snapshot.owner_of(path))));
            batch = batch.over(changed.iter().map(|path| &progress.changes[path]));
        }
        Ok((progress, batch))
    }

    /// The same job, with new texts for some files.
    fn over<'a>(&self, changes: impl IntoIterator<Item = &'a Change>) -> Self {
        let mut basis = Basis { last_structure: Arc::default(), ..Basis::clone(&self.snapshot) };
        for change in changes {
            basis.files.put(Document::new(change.path.clone(), Rope::from_str(&change.after), 0, true));
        }
        Self { snapshot: Snapshot::new(basis), modules: self.modules.clone() }
    }

    /// Those of the job's modules that are one of `dirs`, call one, or read its outputs.
    fn with_dependents(&self, dirs: impl Iterator<Item = FilePath>) -> Vec<FilePath> {
        let graph = self.snapshot.graph();
        let affected = graph.with_dependents(dirs.filter_map(|dir| graph.find(&dir)).collect());
        self.modules.keys().filter(|dir| graph.find(dir).is_some_and(|at| affected.contains(&at))).cloned().collect()
    }
}

impl Snapshot {
    /// The safe fixes of one file's diagnostics, as one. `diagnostics` are the present ones of `loaded`, its module.
    pub fn fix_file(
        &self,
        path: &FilePath,
        loaded: &LoadedModule,
        diagnostics: &[Diagnostic],
    ) -> Result<Option<Verified>, Error> {
        let mut own = diagnostics.iter().filter(|found| found.location.path == *path);
        if !own.any(|found| loaded.automatic_fix(found, Asked::Safe).is_some()) {
            return Ok(None);
        }
        let fixed = self.job(self.owner_of(path), Scope::Files([path.clone()].into())).fix(Asked::Safe, |_| true)?;
        Ok(fixed.as_one("Apply all safe fixes in this file".into(), Safety::Safe))
    }

    pub(super) fn job(&self, dir: FilePath, scope: Scope) -> Batch {
        let snapshot = Self::new(Basis { memory: None, ..Basis::clone(self) });
        Batch { snapshot, modules: Arc::new(BTreeMap::from([(dir, scope)])) }
    }
}

impl Fixed {
    pub(super) fn as_one(&self, title: String, safety: Safety) -> Option<Verified> {
        let edits: Vec<Edit> = self.groups.iter().flatten().flat_map(Change::lines).collect();
        (!edits.is_empty()).then_some(Verified(Fix { title, safety, preferred: true, edits }))
    }
}

impl Change {
    /// Replacing only the lines that differ keeps an editor's cursor, marks and folds.
    fn lines(&self) -> Vec<Edit> {
        // An editor hides a byte order mark, so no edit may write one.
        let [before, after] = [&self.before, &self.after].map(|text| text.strip_prefix('\u{feff}').unwrap_or(text));
        let mut offset = self.before.len() - before.len();
        let [before, after] = [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let mut edits = Vec::new();
        for step in ide::line_diff(&before, &after) {
            let length: usize = before[step.old_range()].iter().map(|line| line.len()).sum();
            if step.tag() != DiffTag::Equal {
                let location = Location { path: self.path.clone(), span: Span::new(offset, offset + length) };
                edits.push(Edit { location, text: after[step.new_range()].concat() });
            }
            offset += length;
        }
        edits
    }
}
