//! Provider changes and defects that no schema can tell, each with its public source.

mod defects;
mod renames;

pub use defects::{DEFECTS, Defect, Fault};

use super::{ProviderAddress, ResourceKind, Version};
use renames::RELEASES;

/// The names that one version of a provider took away.
#[derive(Debug)]
pub struct Release {
    pub provider: &'static str,
    version: &'static str,
    pub source: &'static str,
    pub renames: &'static [Rename],
}

impl Release {
    pub fn version(&self) -> Version {
        version(self.version)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Rename {
    /// Nothing for the `provider` block.
    pub owner: Option<(ResourceKind, &'static str)>,
    /// With the blocks that lead to it: `default_node_pool.enable_auto_scaling`.
    pub old: &'static str,
    /// From the block that held the old name. A dot in it is a move into a nested block.
    pub new: &'static str,
    pub conversion: Conversion,
    /// The old name lives on, as a block with another meaning.
    pub is_reused: bool,
}

impl Rename {
    /// The blocks that lead to the old name, and that name.
    pub fn old_path(&self) -> (Vec<&'static str>, &'static str) {
        split_path(self.old)
    }

    /// The blocks that the value moves into, and its new name.
    pub fn new_path(&self) -> (Vec<&'static str>, &'static str) {
        split_path(self.new)
    }
}

/// How the old value becomes the new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    Same,
    /// One string became a list of them.
    Listed,
    /// A bool now says the opposite.
    Negated,
    /// A bool became one of two strings, or a string and null.
    Chosen {
        when_true: &'static str,
        when_false: Option<&'static str>,
    },
    /// No rewrite can keep the meaning. The sentence says what to do.
    Manual(&'static str),
}

/// The rename, if any, of the name at the end of `blocks` in a provider's resource or `provider` block.
pub fn rename_of(
    provider: &ProviderAddress,
    owner: Option<(ResourceKind, &str)>,
    blocks: &[impl AsRef<str>],
    name: &str,
) -> Option<(&'static Release, &'static Rename)> {
    let is_here =
        |rename: &Rename| rename.owner == owner && rename.old_path().0.into_iter().eq(blocks.iter().map(AsRef::as_ref));
    renames_from(provider, name).find(|(_, rename)| is_here(rename))
}

/// Every rename of a provider whose old name ends in `name`.
pub fn renames_from<'a>(
    provider: &'a ProviderAddress,
    name: &'a str,
) -> impl Iterator<Item = (&'static Release, &'static Rename)> + 'a {
    renames().filter(move |(release, rename)| {
        rename.old.rsplit('.').next() == Some(name) && is_provider(provider, release.provider)
    })
}

pub fn renames() -> impl Iterator<Item = (&'static Release, &'static Rename)> {
    RELEASES.iter().flat_map(|release| release.renames.iter().map(move |rename| (release, rename)))
}

pub fn defects_of(provider: &ProviderAddress) -> impl Iterator<Item = &'static Defect> {
    DEFECTS.iter().filter(|defect| is_provider(provider, defect.provider))
}

pub fn is_provider(address: &ProviderAddress, source: &str) -> bool {
    address.host.is_none() && source.split_once('/') == Some((&address.namespace, &address.name))
}

fn split_path(path: &'static str) -> (Vec<&'static str>, &'static str) {
    path.rsplit_once('.').map_or((Vec::new(), path), |(blocks, name)| (blocks.split('.').collect(), name))
}

fn version(text: &str) -> Version {
    Version::parse(text).expect("a test parses every version in the tables")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_has_a_valid_version_and_a_source() {
        for release in RELEASES {
            assert!(release.version().major() > 0 && release.source.starts_with("https://"), "{release:?}");
        }
        for defect in DEFECTS {
            assert!(defect.fixed_in().is_none_or(|fixed| defect.since() < fixed), "{defect:?}");
            assert!(defect.source.starts_with("https://"), "{defect:?}");
        }
    }

    #[test]
    fn a_rename_is_found_only_at_its_own_place() {
        let azurerm = ProviderAddress::implied("azurerm");
        let cluster = Some((ResourceKind::Managed, "azurerm_kubernetes_cluster"));
        let new = |provider, blocks: &[&str]| Some(rename_of(provider, cluster, blocks, "enable_auto_scaling")?.1.new);
        assert_eq!(new(&azurerm, &["default_node_pool"]), Some("auto_scaling_enabled"));
        assert_eq!(new(&azurerm, &[]), None);
        assert_eq!(new(&ProviderAddress::parse("fork/azurerm").unwrap(), &["default_node_pool"]), None);
    }
}
