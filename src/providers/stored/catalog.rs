//! A provider's schema whose types are decoded on first use.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use super::Definition;
use crate::functions::Signature;
use crate::schema::{BlockSchema, ProviderSchema, ResourceKind, ResourceSchema};
use crate::types::Name;

/// Where definitions are kept.
pub trait Store: Send + Sync {
    /// Where one is.
    type Place: Send + Sync;

    fn read(&self, place: &Self::Place) -> Result<Definition, String>;
}

pub struct Catalog<S: Store> {
    store: S,
    configuration: Entry<S::Place>,
    /// By kind, sorted.
    names: [Vec<Name>; 4],
    /// In step with `names`.
    resources: [Vec<Entry<S::Place>>; 4],
}

type Decoded = (ResourceSchema, Vec<(Name, Signature)>);

struct Entry<Place> {
    place: Place,
    decoded: OnceLock<Box<Decoded>>,
}

impl<S: Store> Catalog<S> {
    pub fn new(store: S, configuration: S::Place, resources: [BTreeMap<Name, S::Place>; 4]) -> Self {
        let entry = |place| Entry { place, decoded: OnceLock::new() };
        Self {
            store,
            configuration: entry(configuration),
            names: resources.each_ref().map(|places| places.keys().cloned().collect()),
            resources: resources.map(|places| places.into_values().map(entry).collect()),
        }
    }

    /// Reads every definition. The error says which one is damaged.
    pub fn definitions(&self) -> Result<super::Definitions, String> {
        let read = |name: &str, entry: &Entry<S::Place>| {
            self.store.read(&entry.place).map_err(|why| format!("in `{}`, {why}", name.escape_debug()))
        };
        let mut all =
            super::Definitions { configuration: read("provider", &self.configuration)?, ..Default::default() };
        for ((names, entries), definitions) in self.names.iter().zip(&self.resources).zip(&mut all.resources) {
            for (name, entry) in names.iter().zip(entries) {
                definitions.insert(name.clone(), read(name, entry)?);
            }
        }
        Ok(all)
    }

    fn decode<'a>(&self, name: &str, entry: &'a Entry<S::Place>) -> &'a Decoded {
        entry.decoded.get_or_init(|| {
            Box::new(self.store.read(&entry.place).map(|definition| definition.decode()).unwrap_or_else(|why| {
                tracing::warn!("the schema of `{name}` is damaged, so its blocks are not checked: {why}");
                let mut body = BlockSchema::default();
                body.open = true;
                (ResourceSchema { version: 0, body: Arc::new(body) }, Vec::new())
            }))
        })
    }
}

impl<S: Store> ProviderSchema for Catalog<S> {
    fn configuration(&self) -> Arc<BlockSchema> {
        self.decode("provider", &self.configuration).0.body.clone()
    }

    fn resource(&self, kind: ResourceKind, name: &str) -> Option<ResourceSchema> {
        let index = self.resource_names(kind).binary_search_by(|listed| listed.as_str().cmp(name)).ok()?;
        Some(self.decode(name, &self.resources[kind as usize][index]).0.clone())
    }

    fn resource_names(&self, kind: ResourceKind) -> &[Name] {
        &self.names[kind as usize]
    }

    fn functions(&self) -> &[(Name, Signature)] {
        &self.decode("provider", &self.configuration).1
    }
}

impl<S: Store> fmt::Debug for Catalog<S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Catalog").field("types", &self.names.each_ref().map(Vec::len)).finish_non_exhaustive()
    }
}
