//! Gives each of a module's providers its schema.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::Error;
use super::load::{Surroundings, TreePosition};
use super::memo::Memo;
use super::snapshot::Basis;
use crate::module::Module;
use crate::providers::{Providers, Request, SchemaFile};
use crate::schema::Provider;
use crate::syntax::Name;

#[derive(Default)]
pub struct Schemas {
    pub providers: Providers,
    /// A batch waits for installed providers to answer. An editor does not, and asks them in the background.
    pub waits: bool,
    files: Memo<(Stamp, Result<Arc<SchemaFile>, Error>)>,
}

/// Schema files are large, so one is read again only if its time or size has changed.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Schemas {
    pub fn waiting() -> Self {
        Self { waits: true, ..Self::default() }
    }

    pub fn file(&self, path: &Path) -> Result<Arc<SchemaFile>, Error> {
        self.files.get_or(path, || (stamp(path), SchemaFile::read(path).map_err(Error))).1
    }

    pub fn forget_changed_files(&self) {
        self.files.retain(|path, read| read.is_some_and(|(then, _)| *then == stamp(path)));
    }

    /// By local name. Damaged schema files and providers still to be asked are noted in `surroundings`.
    pub fn select(
        &self,
        module: &Module,
        position: &TreePosition,
        basis: &Basis,
        surroundings: &mut Surroundings,
    ) -> BTreeMap<Name, Arc<Provider>> {
        let (options, root) = (&basis.options, &position.context.root);
        let named = options.schema_files.iter().chain(&surroundings.config.schema_files);
        let read = |path: &PathBuf| self.file(path).map_err(|error| surroundings.problems.push(error)).ok();
        let schema_files: Vec<_> = named.filter_map(read).collect();

        let mut selected = BTreeMap::new();
        for (name, requirement) in &module.requirements {
            let Some(address) = &requirement.address else { continue };
            let mut constraints = position.constraints.get(address).cloned().unwrap_or_default();
            if position.is_installed {
                constraints.extend(&requirement.constraints);
            }
            let request = Request {
                root: &position.context.workdir,
                address,
                constraints: &constraints,
                schema_files: &schema_files,
                run_providers: options.run_providers,
                trust_providers: options.trust_providers,
            };
            let provider = if self.waits {
                self.providers.select(request)
            } else {
                let (provider, pending) = self.providers.select_now(request);
                surroundings.pending.extend(pending);
                provider
            };
            // The two addresses differ where a bare name was taken for the provider of that name.
            let is_for_it = |it: &Arc<Provider>| [address, &provider.address].contains(&&it.address);
            let substitute = options.substitutes.iter().find(|it| is_for_it(it) && basis.named_roots.contains(root));
            let lent = options.lent_providers.iter().find(|it| is_for_it(it));
            selected.insert(name.clone(), substitute.or(lent).cloned().unwrap_or(provider));
        }
        selected
    }
}
