//! Blocks that a newer provider takes as arguments. With only some of them rewritten, a module suits neither version.

use rustc_hash::FxHashMap;

use super::gate::Verified;
use super::loaded::LoadedModule;
use super::selection::Scope;
use super::snapshot::Snapshot;
use crate::analysis::Analysis;
use crate::diagnostic::{Asked, Diagnostic, FilePath, Fix, Safety};
use crate::rules;
use crate::schema::ProviderAddress;

/// All such blocks of one provider in one module.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Migration {
    pub dir: FilePath,
    pub provider: ProviderAddress,
}

impl Snapshot {
    /// Nothing where the older version is ruled out, so that the module has nothing to lose.
    pub(super) fn migration_of(&self, analysis: &Analysis, diagnostic: &Diagnostic) -> Option<Migration> {
        let provider = rules::provider_that_may_have_had_block(analysis, diagnostic)?;
        let is_any_version = provider.version.is_none() && provider.constraints.is_empty();
        (!self.options.substitutes.is_empty() || provider.admits_older_major() || is_any_version)
            .then(|| Migration { dir: analysis.inputs.module.dir.clone(), provider: provider.address.clone() })
    }

    fn blocks_left(&self, migration: &Migration) -> usize {
        let Some(loaded) = self.loaded(&migration.dir) else { return 0 };
        let is_part = |it: &&Diagnostic| self.migration_of(&loaded.analysis, it).as_ref() == Some(migration);
        loaded.said().iter().filter(is_part).count()
    }

    pub(super) fn is_unfinished(&self, migration: &Migration) -> bool {
        self.blocks_left(migration) > 0
    }

    /// Fixes that pass the gate one by one may be held back together, which only applying them shows.
    fn is_finished_safely(&self, migration: &Migration) -> bool {
        let fixed = self.job(migration.dir.clone(), Scope::Whole).fix(Asked::Safe, |_| true);
        fixed.is_ok_and(|fixed| !fixed.after.snapshot.is_unfinished(migration))
    }

    /// The fixes of some diagnostics in a report. That of one block of a migration is safe only if those of all are.
    pub(super) fn reported_fixes(&self, loaded: &LoadedModule, diagnostics: &[&Diagnostic]) -> Vec<Vec<Verified>> {
        let mut offered = self.fixes_of(loaded, diagnostics);
        let mut safe: FxHashMap<Migration, Vec<&mut Fix>> = FxHashMap::default();
        for (diagnostic, fixes) in diagnostics.iter().zip(&mut offered) {
            let first = fixes.first_mut().filter(|fix| fix.safety == Safety::Safe);
            if let Some((migration, Verified(fix))) = self.migration_of(&loaded.analysis, diagnostic).zip(first) {
                safe.entry(migration).or_default().push(fix);
            }
        }
        let is_partial = |(migration, fixes): &(Migration, Vec<&mut Fix>)| {
            fixes.len() < self.blocks_left(migration) || !self.is_finished_safely(migration)
        };
        for fix in safe.into_iter().filter(is_partial).flat_map(|(_, fixes)| fixes) {
            fix.safety = Safety::Unsafe;
            fix.title.push_str(", though other such blocks must change with it");
        }
        offered
    }

    /// What an editor offers for some diagnostics: their fixes, or for one block of a migration the whole of it.
    pub fn quick_fixes(&self, loaded: &LoadedModule, diagnostics: &[&Diagnostic]) -> Vec<Vec<Verified>> {
        let mut offered = self.fixes_of(loaded, diagnostics);
        let mut met = Vec::new();
        for (diagnostic, fixes) in diagnostics.iter().zip(&mut offered) {
            let migration = self.migration_of(&loaded.analysis, diagnostic).filter(|it| self.blocks_left(it) > 1);
            let Some(migration) = migration else { continue };
            fixes.clear();
            if !met.contains(&migration) {
                fixes.extend(self.migrated(loaded, &migration));
                met.push(migration);
            }
        }
        offered
    }

    fn migrated(&self, loaded: &LoadedModule, migration: &Migration) -> Option<Verified> {
        let is_part = |it: &&Diagnostic| self.migration_of(&loaded.analysis, it).as_ref() == Some(migration);
        let summaries: Vec<&String> = loaded.said().iter().filter(is_part).map(|it| &it.summary).collect();
        // Fixes move the findings, so they are known by their words.
        let job = self.job(migration.dir.clone(), Scope::Whole);
        let fixed = job.fix(Asked::Preferred, |it| summaries.contains(&&it.summary)).ok()?;
        let title = format!("Write all such blocks of `{}` in this module as arguments", migration.provider.name);
        fixed.as_one(title, Safety::Unsafe)
    }
}
