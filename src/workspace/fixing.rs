//! The one place where fixes are built, and the one where they are applied: in rounds, in memory, for `tfshape fix` and
//! for "fix all" in an editor.

use std::collections::BTreeMap;
use std::sync::Arc;

use ropey::Rope;

use super::Error;
use super::batch::{Batch, Checked};
use super::document::Document;
use super::installed::is_installed;
use super::loaded::LoadedModule;
use super::selection::Scope;
use super::snapshot::{Basis, Snapshot};
use crate::diagnostic::{Asked, Diagnostic, Edit, FilePath, Fix, Severity};
use crate::rewrite;

/// Fixes that touch each other take a round each. This ends a run of them that would undo each other for ever.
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
    /// How many fixes were applied.
    pub applied: usize,
    /// The same job, over the changed texts.
    pub after: Batch,
}

impl LoadedModule {
    /// Builds fixes of one of its diagnostics, but for those that would edit an installed or excluded file.
    pub fn fixes(&self, diagnostic: &Diagnostic, asked: Asked) -> Vec<Fix> {
        let may_edit = |path: &FilePath| {
            *path == diagnostic.location.path || !(is_installed(path) || self.config().excludes(path, false))
        };
        let mut fixes = diagnostic.remedy.unchecked_fixes(asked);
        fixes.retain(|fix| fix.edits.iter().all(|edit| may_edit(&edit.location.path)));
        fixes
    }

    /// Code with no more than a hint is valid, and is left as it is.
    fn automatic_fix(&self, diagnostic: &Diagnostic, asked: Asked) -> Option<Fix> {
        (diagnostic.severity != Severity::Hint)
            .then(|| self.fixes(diagnostic, asked).into_iter().find(|fix| fix.preferred))?
    }
}

impl Checked {
    pub fn fixes(&self, diagnostic: &Diagnostic, asked: Asked) -> Vec<Fix> {
        self.loaded.fixes(diagnostic, asked)
    }
}

/// The fixes that one module offers, and the texts that they were written for.
struct Offer {
    dir: FilePath,
    fixes: Vec<Fix>,
    texts: BTreeMap<FilePath, Option<Arc<str>>>,
}

impl Offer {
    fn of(checked: &Checked, asked: Asked, accept: impl Fn(&Diagnostic) -> bool) -> Self {
        let accepted = checked.diagnostics.iter().filter(|diagnostic| accept(diagnostic));
        let mut fixes: Vec<Fix> = accepted.filter_map(|it| checked.loaded.automatic_fix(it, asked)).collect();
        let mut texts = BTreeMap::new();
        fixes.retain(|fix| {
            let mut paths = fix.edits.iter().map(|edit| &edit.location.path);
            paths.all(|path| texts.entry(path.clone()).or_insert_with(|| checked.text(path)).is_some())
        });
        Self { dir: checked.analysis.inputs.module.dir.clone(), fixes, texts }
    }
}

#[derive(Default)]
struct Progress {
    changes: BTreeMap<FilePath, Change>,
    /// From a file to a lesser one that must be written with it.
    tied_to: BTreeMap<FilePath, FilePath>,
    applied: usize,
}

impl Progress {
    /// Applies the fixes that do not touch each other, and returns the files that changed.
    fn apply(&mut self, offers: &[Offer]) -> Result<Vec<FilePath>, Error> {
        for (path, text) in offers.iter().flat_map(|offer| &offer.texts) {
            let Some(text) = text else { continue };
            let unchanged = || Change { path: path.clone(), before: text.clone(), after: text.clone() };
            if self.changes.entry(path.clone()).or_insert_with(unchanged).after != *text {
                return Err(Error::at(path, "the file changed while it was being fixed"));
            }
        }
        let mut edits: BTreeMap<&FilePath, Vec<&Edit>> = BTreeMap::new();
        for fix in rewrite::compatible(offers.iter().flat_map(|offer| &offer.fixes)) {
            for edit in &fix.edits {
                edits.entry(&edit.location.path).or_default().push(edit);
                self.tie(&fix.edits[0].location.path, &edit.location.path);
            }
            self.applied += 1;
        }
        let mut changed = Vec::new();
        for (path, edits) in edits {
            let Some(change) = self.changes.get_mut(path) else { continue };
            let text = rewrite::apply(&change.after, edits);
            if *text != *change.after {
                change.after = text.into();
                changed.push(path.clone());
            }
        }
        Ok(changed)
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
        let mut progress = Progress::default();
        let mut batch = self.over([]);
        let mut dirs: Vec<FilePath> = self.modules.keys().cloned().collect();
        for _ in 0..MOST_ROUNDS {
            let offers = batch.check_only(&dirs, false, |checked| Offer::of(checked, asked, &accept))?;
            let changed = progress.apply(&offers)?;
            if changed.is_empty() {
                break;
            }
            let offering = offers.into_iter().filter(|offer| !offer.fixes.is_empty()).map(|offer| offer.dir);
            dirs = batch.with_callers(offering.chain(changed.iter().map(|path| batch.snapshot.owner_of(path))));
            batch = batch.over(changed.iter().map(|path| &progress.changes[path]));
        }
        Ok(Fixed { applied: progress.applied, groups: progress.into_groups(), after: batch })
    }

    /// The same job, with new texts for some files.
    fn over<'a>(&self, changes: impl IntoIterator<Item = &'a Change>) -> Self {
        let mut basis = Basis { last_structure: Arc::default(), ..Basis::clone(&self.snapshot) };
        for change in changes {
            basis.files.put(Document::new(change.path.clone(), Rope::from_str(&change.after), 0, true));
        }
        Self { snapshot: Snapshot::new(basis), modules: self.modules.clone() }
    }

    /// Those of the job's modules that are, or call, one of `dirs`.
    fn with_callers(&self, dirs: impl Iterator<Item = FilePath>) -> Vec<FilePath> {
        let graph = self.snapshot.graph();
        let affected = graph.with_callers(dirs.filter_map(|dir| graph.find(&dir)).collect());
        self.modules.keys().filter(|dir| graph.find(dir).is_some_and(|at| affected.contains(&at))).cloned().collect()
    }
}

impl Snapshot {
    /// What the safe fixes of one file's diagnostics change. `diagnostics` are the present ones of `loaded`, its module.
    pub fn fix_file(
        &self,
        path: &FilePath,
        loaded: &LoadedModule,
        diagnostics: &[Diagnostic],
    ) -> Result<Vec<Change>, Error> {
        let mut own = diagnostics.iter().filter(|found| found.location.path == *path);
        if !own.any(|found| loaded.automatic_fix(found, Asked::Safe).is_some()) {
            return Ok(Vec::new());
        }
        let modules = BTreeMap::from([(self.owner_of(path), Scope::Files([path.clone()].into()))]);
        let batch =
            Batch { snapshot: Self::new(Basis { memory: None, ..Basis::clone(self) }), modules: Arc::new(modules) };
        Ok(batch.fix(Asked::Safe, |_| true)?.groups.into_iter().flatten().collect())
    }
}
