//! What one unit keeps secret in a file is secret for all that read the file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, FilePath, Severity};
use crate::secrets::{Mask, Secrets};
use crate::terragrunt::{STACK_FILE, Unit};
use crate::workspace::loaded::LoadedModule;
use crate::workspace::snapshot::Snapshot;

impl Snapshot {
    /// The secrets of one of Terragrunt's files, in all units. Nothing if `own` knows them all.
    pub(in crate::workspace) fn shared_mask(&self, path: &FilePath, own: Option<&FilePath>) -> Option<Arc<Mask>> {
        let real = self.files.disk.real_path(path);
        let readers = self.graph().units.readers.get(&real)?;
        readers.iter().find(|(key, _)| Some(key) != own || key.ends_with(STACK_FILE))?;
        self.masks.get_or(&real, || {
            let masks = readers.iter().filter_map(|(key, path)| {
                let unit = self.unit(key).filter(|unit| unit.analysis.file(path).is_some())?;
                Some(self.secrets_of(&unit).mask(path))
            });
            Mask::joined(masks).map(Arc::new)
        })
    }

    /// A stack's are also the values that its members give to theirs.
    fn secrets_of<'u>(&self, unit: &'u Unit) -> Secrets<'u> {
        let seats = self.graph().units.get(&unit.seat.key).into_iter().flat_map(|it| &it.outline.members.seats);
        let mut taken = BTreeSet::new();
        for member in seats.filter_map(|seat| self.unit(&seat.key)).filter(|it| it.seat.depth() > unit.seat.depth()) {
            taken.extend(self.secrets_of(&member).taken_values().cloned());
        }
        Secrets::with_inputs(&unit.analysis, &Vec::from_iter(&taken))
    }

    /// The masks of each file that some diagnostics of `loaded` point into.
    pub(in crate::workspace) fn shared_masks(
        &self,
        loaded: &LoadedModule,
        diagnostics: &[Diagnostic],
    ) -> BTreeMap<FilePath, Option<Arc<Mask>>> {
        let (mut masks, own) = (BTreeMap::new(), loaded.unit.as_ref().map(|unit| &unit.seat.key));
        for shown in diagnostics.iter().filter(|it| it.severity != Severity::Hint) {
            for at in shown.related.iter().map(|it| &it.location).chain([&shown.location]) {
                masks.entry(at.path.clone()).or_insert_with_key(|path| self.shared_mask(path, own));
            }
        }
        masks
    }

    /// Takes the secrets of other units out of what one unit says of a shared file.
    pub(in crate::workspace) fn conceal_shared(&self, loaded: &LoadedModule, diagnostic: &mut Diagnostic) {
        let quotes = diagnostic.summary.contains('"') || diagnostic.detail.contains('"');
        let Some(unit) = loaded.unit.as_ref().filter(|_| quotes && diagnostic.severity != Severity::Hint) else {
            return;
        };
        if self.shared_mask(&diagnostic.location.path, Some(&unit.seat.key)).is_none() {
            return;
        }
        let secrets = Secrets::of(&unit.analysis);
        for file in unit.analysis.files() {
            secrets.adopt(&file.path, self.shared_mask(&file.path, Some(&unit.seat.key)));
        }
        secrets.conceal(diagnostic);
    }
}
