//! Provider changes and defects that no schema can tell, each with its public source.

mod defects;
mod renames;
#[cfg(test)]
mod tests;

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
