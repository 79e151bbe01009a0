//! What one unit keeps secret in a file is secret for all that read the file.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, FilePath, Severity};
use crate::secrets::{Mask, Secrets};
use crate::syntax::Name;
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

    fn secrets_of<'u>(&self, unit: &'u Unit) -> Secrets<'u> {
        Secrets::with_inputs(&unit.analysis, &Vec::from_iter(&self.values_kept_secret(unit)))
    }

    /// The names of the values that a stack's members give to their secrets.
    pub(in crate::workspace) fn values_kept_secret(&self, unit: &Unit) -> BTreeSet<Name> {
        let seats = self.graph().units.get(&unit.seat.key).into_iter().flat_map(|it| &it.outline.members.seats);
        let mut taken = BTreeSet::new();
        for member in seats.filter_map(|seat| self.unit(&seat.key)).filter(|it| it.seat.depth() > unit.seat.depth()) {
            taken.extend(self.secrets_of(&member).taken_values().cloned());
        }
        taken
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

    /// Takes the secrets that other units have in shared files out of what one unit says.
    pub(in crate::workspace) fn conceal_shared<'d>(
        &self,
        loaded: &LoadedModule,
        diagnostics: impl IntoIterator<Item = &'d mut Diagnostic>,
    ) {
        let Some(unit) = &loaded.unit else { return };
        let secrets = LazyCell::new(|| {
            let secrets = Secrets::of(&unit.analysis);
            for file in unit.analysis.files() {
                secrets.adopt(&file.path, self.shared_mask(&file.path, Some(&unit.seat.key)));
            }
            secrets
        });
        let quotes =
            |it: &Diagnostic| it.severity != Severity::Hint && (it.summary.contains('"') || it.detail.contains('"'));
        diagnostics.into_iter().filter(|it| quotes(it)).for_each(|it| secrets.conceal(it));
    }
}
