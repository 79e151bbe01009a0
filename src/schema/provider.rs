//! A provider's schema, where it came from, and how far it can be trusted.

use std::sync::Arc;

use super::{BlockSchema, Constraints, ProviderAddress, Standing, Version};
use crate::functions::Signature;
use crate::types::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ResourceKind {
    Managed,
    Data,
    Ephemeral,
    Action,
    /// Only a query file declares one.
    List,
}

impl ResourceKind {
    pub const ALL: [Self; 5] = [Self::Managed, Self::Data, Self::Ephemeral, Self::Action, Self::List];

    /// The block that declares one.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Managed => "resource",
            Self::Data => "data",
            Self::Ephemeral => "ephemeral",
            Self::Action => "action",
            Self::List => "list",
        }
    }

    /// Of a block in a configuration file.
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.keyword() == keyword && *kind != Self::List)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Managed => "resource",
            Self::Data => "data source",
            Self::Ephemeral => "ephemeral resource",
            Self::List => "list resource",
            Self::Action => "action",
        }
    }
}

#[derive(Clone, Debug)]
pub struct ResourceSchema {
    /// The `schema_version` that the provider writes to a state.
    pub version: u64,
    pub body: Arc<BlockSchema>,
    /// It is deprecated, and the provider takes a `moved` block from it to its one replacement.
    pub is_movable: bool,
}

/// Implementations decode a type on first use and keep it.
pub trait ProviderSchema: Send + Sync + std::fmt::Debug {
    fn configuration(&self) -> Arc<BlockSchema>;
    fn resource(&self, kind: ResourceKind, name: &str) -> Option<ResourceSchema>;
    /// Sorted.
    fn resource_names(&self, kind: ResourceKind) -> &[Name];
    /// Sorted by name, which has no namespace.
    fn functions(&self) -> &[(Name, Signature)];

    /// The body of a type or, with none, of the `provider` block.
    fn body_of(&self, resource: &Option<(ResourceKind, Name)>) -> Option<Arc<BlockSchema>> {
        match resource {
            Some((kind, ty)) => Some(self.resource(*kind, ty)?.body),
            None => Some(self.configuration()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// It is the schema that Terraform will use.
    Exact,
    /// The user's version may differ, so a name that it lacks is a warning.
    Approximate,
    /// It stands in for a larger provider, so what it lacks or requires is no finding.
    Partial,
    /// The user's major version is another, so it serves completion and hover only.
    EditorOnly,
    /// The installed schema is on its way. What there is serves completion and hover only, and nothing is reported.
    Pending,
}

/// The schema that a provider got in one module.
#[derive(Clone, Debug)]
pub struct Provider {
    pub address: ProviderAddress,
    pub schema: Option<Arc<dyn ProviderSchema>>,
    pub trust: Trust,
    /// Which schema it is, as a noun phrase: "the bundled schema of hashicorp/aws 6.46.0".
    pub origin: String,
    /// Why it got that schema or none, and how to get a better one, in sentences.
    pub reason: String,
    /// The version that Terraform will use, where the lock file or an exact constraint tells.
    pub version: Option<Version>,
    /// All constraints on it in the configuration.
    pub constraints: Constraints,
    pub standing: Standing,
    /// Its binary is installed and may be run.
    pub runnable: bool,
    /// What went wrong with a better source, in a sentence.
    pub failure: Option<String>,
}

/// Schemas are compared by identity. The standing follows from the rest.
impl PartialEq for Provider {
    fn eq(&self, other: &Self) -> bool {
        let Self { address, schema, trust, origin, reason, version, constraints, standing: _, runnable, failure } =
            self;
        let identity = |schema: &Arc<dyn ProviderSchema>| Arc::as_ptr(schema).cast::<()>();
        schema.as_ref().map(identity) == other.schema.as_ref().map(identity)
            && (address, trust, version, constraints)
                == (&other.address, &other.trust, &other.version, &other.constraints)
            && (origin, reason, runnable, failure) == (&other.origin, &other.reason, &other.runnable, &other.failure)
    }
}

impl Provider {
    /// Its schema, if code may be judged by it.
    pub fn checkable(&self) -> Option<&Arc<dyn ProviderSchema>> {
        self.schema.as_ref().filter(|_| matches!(self.trust, Trust::Exact | Trust::Approximate | Trust::Partial))
    }

    /// The registry's page on a type, or on the provider itself.
    pub fn documentation_url(&self, resource: Option<(ResourceKind, &str)>) -> Option<String> {
        let ProviderAddress { host, namespace, name } = &self.address;
        if self.address.is_built_in() {
            let page = match resource?.1 {
                "terraform_data" => "resources/terraform-data",
                "terraform_remote_state" => "state/remote-state-data",
                _ => return None,
            };
            return Some(format!("https://developer.hashicorp.com/terraform/language/{page}"));
        }
        if host.is_some() {
            return None;
        }
        let version = self.version.as_ref().map_or("latest".to_owned(), Version::to_string);
        let docs = format!("https://registry.terraform.io/providers/{namespace}/{name}/{version}/docs");
        let Some((kind, type_name)) = resource else { return Some(docs) };
        let section = match kind {
            ResourceKind::Managed => "resources",
            ResourceKind::Data => "data-sources",
            ResourceKind::Ephemeral => "ephemeral-resources",
            ResourceKind::Action => "actions",
            ResourceKind::List => "list-resources",
        };
        let page = type_name.split_once('_').map_or(type_name, |(_, page)| page);
        let is_plain = page.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        Some(if is_plain { format!("{docs}/{section}/{page}") } else { docs })
    }
}
