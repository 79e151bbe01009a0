//! A provider's schema whose types are decoded on first use.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::{Definition, KINDS};
use crate::functions::Signature;
use crate::schema::{BlockSchema, ProviderSchema, ResourceKind, ResourceSchema};
use crate::types::Name;

/// Where definitions are kept.
pub trait Store: Send + Sync {
    /// Where one is.
    type Locator: Send + Sync;

    fn read(&self, locator: &Self::Locator) -> Result<Definition, String>;
}

pub struct Catalog<S: Store> {
    store: S,
    configuration: Entry<S::Locator>,
    /// By kind, sorted.
    names: [Vec<Name>; KINDS],
    /// In step with `names`.
    resources: [Vec<Entry<S::Locator>>; KINDS],
}

/// Which of a catalog's definitions.
#[derive(Clone, Copy)]
pub enum Position {
    Configuration,
    Resource { kind: usize, index: usize },
}

type Decoded = (ResourceSchema, Vec<(Name, Signature)>);

struct Entry<Locator> {
    locator: Locator,
    decoded: OnceLock<Box<Decoded>>,
}

impl<S: Store> Catalog<S> {
    /// The resources of each kind are sorted by name.
    pub fn new(store: S, configuration: S::Locator, resources: [Vec<(Name, S::Locator)>; KINDS]) -> Self {
        let entry = |locator| Entry { locator, decoded: OnceLock::new() };
        Self {
            store,
            configuration: entry(configuration),
            names: resources.each_ref().map(|all| all.iter().map(|(name, _)| name.clone()).collect()),
            resources: resources.map(|all| all.into_iter().map(|(_, locator)| entry(locator)).collect()),
        }
    }

    /// `kind` is a place in `ResourceKind::ALL`.
    pub fn position(&self, kind: usize, name: &Name) -> Option<Position> {
        Some(Position::Resource { kind, index: self.names[kind].binary_search(name).ok()? })
    }

    pub fn read(&self, position: Position) -> Result<Definition, String> {
        self.store.read(match position {
            Position::Configuration => &self.configuration.locator,
            Position::Resource { kind, index } => &self.resources[kind][index].locator,
        })
    }

    /// Reads every definition. The error says which one is damaged.
    pub fn definitions(&self) -> Result<super::Definitions, String> {
        let read = |name: &str, entry: &Entry<S::Locator>| {
            self.store.read(&entry.locator).map_err(|why| format!("in `{}`, {why}", name.escape_debug()))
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

    fn decode<'a>(&self, name: &str, entry: &'a Entry<S::Locator>) -> &'a Decoded {
        entry.decoded.get_or_init(|| {
            Box::new(self.store.read(&entry.locator).map(|definition| definition.decode()).unwrap_or_else(|why| {
                tracing::warn!("the schema of `{name}` is damaged, so its blocks are not checked: {why}");
                let mut body = BlockSchema::default();
                body.open = true;
                (ResourceSchema { version: 0, body: Arc::new(body), is_movable: false }, Vec::new())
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
