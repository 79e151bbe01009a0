//! Versions, and Terraform's constraints on them.

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version;

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        todo!()
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        todo!()
    }
}

/// The default allows every version.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Constraints;

impl Constraints {
    /// Fails only on what `terraform validate` rejects in `required_version` or a module's `version`. The error is a sentence.
    pub fn parse(text: &str) -> Result<Self, String> {
        todo!()
    }
    /// The same for a provider's `version`, where Terraform is stricter.
    pub fn parse_for_provider(text: &str) -> Result<Self, String> {
        todo!()
    }
    /// Requires `other` as well.
    pub fn extend(&mut self, other: &Constraints) {
        todo!()
    }
    pub fn allows(&self, version: &Version) -> bool {
        todo!()
    }
    /// The one version that they select, if they do.
    pub fn exact(&self) -> Option<&Version> {
        todo!()
    }
}
