//! Provider source addresses.

use crate::syntax::Name;

/// In lower case. The Terraform and OpenTofu registries name the same provider, so neither has a `host`.
/// `Display` writes it as in `required_providers`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderAddress {
    pub host: Option<Name>,
    pub namespace: Name,
    pub name: Name,
}

impl ProviderAddress {
    /// Accepts what Terraform accepts as a `source`. The error is a sentence.
    pub fn parse(source: &str) -> Result<Self, String> {
        todo!()
    }

    /// The provider that a local name means when `required_providers` gives no source for it.
    pub fn implied(local_name: &str) -> Self {
        todo!()
    }
}

impl std::fmt::Display for ProviderAddress {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        todo!()
    }
}
