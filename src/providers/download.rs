//! Gets the schema of a provider that is not installed.

use std::sync::Arc;

use super::cache::Shelf;
use super::installed::Order;
use super::release::Known;
use super::tool::Tool;
use super::{Providers, selection};
use crate::schema::{Provider, Version};

impl Providers {
    /// The exact schema of an order's version, which is then in the cache. A version that is there already is not
    /// downloaded again. Blocks, and stops every provider's process. The error may end in a full stop.
    pub fn download(&self, tool: &Tool, order: &Order) -> Result<Arc<Provider>, String> {
        let Order { address, constraints, .. } = order;
        let cached = |version: Version| match self.release_of(address, &version).known(&order.hashes(), None) {
            Known::Schema(entry) => Some((version, entry)),
            Known::Failure(_) | Known::Nothing => None,
        };
        let known = match constraints.exact() {
            Some(version) => cached(version.clone()),
            None => Shelf::releases(address).into_iter().rev().filter(|it| constraints.allows(it)).find_map(cached),
        };
        let installed = match &known {
            Some(_) if constraints.exact().is_some() => None,
            _ => order.install(tool, known.as_ref().map(|(version, _)| version))?,
        };
        let (version, entry) = match installed {
            Some((_scratch, selected)) => {
                let binary = selected.binary.as_ref().ok_or("`init` installed no binary of it")?;
                // The tool has just installed it, however long ago a mirror or the plugin cache got it.
                if let Some(why) = binary.refusal(&self.guard, true) {
                    return Err(format!("its binary is not run, because {why}"));
                }
                let release = self.release(&selected);
                release.offer(binary, true);
                let answer = release.fetch(&self.pool, binary);
                self.stop();
                (selected.version, answer?)
            }
            None => known.ok_or("no release of it was found")?,
        };
        Ok(Arc::new(Provider {
            schema: Some(entry.schema.clone()),
            origin: format!("the fetched schema of {address} {version}"),
            version: Some(version),
            ..selection::without_schema(address)
        }))
    }
}
