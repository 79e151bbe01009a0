//! What one folder declares, with override files merged.
//!
//! INTERFACE SKETCH.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, FilePath, Location};
use crate::schema::{Constraints, ProviderAddress, ResourceKind};
use crate::syntax::{Attribute, Block, Ident, Item, Name, SourceFile};

/// A node and the file that holds it.
#[derive(Debug)]
pub struct InFile<T> {
    pub file: Arc<SourceFile>,
    pub node: Arc<T>,
}

/// A top-level block, with the blocks that override it.
#[derive(Debug)]
pub struct Declaration {
    pub file: Arc<SourceFile>,
    pub block: Arc<Block>,
    pub overrides: Vec<InFile<Block>>,
}

impl Declaration {
    /// The last label.
    pub fn name(&self) -> &Ident {
        todo!()
    }
    /// The argument in force, overrides considered.
    pub fn attribute(&self, name: &str) -> Option<(&Arc<SourceFile>, &Arc<Attribute>)> {
        todo!()
    }
    /// The items in force, overrides considered.
    pub fn items(&self) -> Vec<(&Arc<SourceFile>, &Item)> {
        todo!()
    }
    pub fn repetition(&self) -> Repetition {
        todo!()
    }
    /// A module call's `source`, if it is a plain string.
    pub fn source(&self) -> Option<&Name> {
        todo!()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    Single,
    Count,
    ForEach,
}

/// `Display` writes it as in a reference: `aws_vpc.main`, `data.aws_ami.base`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceAddress {
    pub kind: ResourceKind,
    pub ty: Name,
    pub name: Name,
}

/// A provider that the module uses, named in `required_providers` or not.
#[derive(Clone, Debug)]
pub struct Requirement {
    /// Nothing if its `source` is malformed.
    pub address: Option<ProviderAddress>,
    pub constraints: Constraints,
    /// Its entry in `required_providers`, or else its first use.
    pub location: Location,
    pub declared: bool,
    /// The string that holds its version constraint.
    pub version: Option<Location>,
    pub configuration_aliases: Vec<Name>,
}

#[derive(Debug)]
pub struct Module {
    pub dir: FilePath,
    /// The configuration files in force: a `.tofu` file hides the `.tf` file of the same name.
    pub files: Vec<Arc<SourceFile>>,
    pub variables: IndexMap<Name, Declaration>,
    pub locals: IndexMap<Name, InFile<Attribute>>,
    pub outputs: IndexMap<Name, Declaration>,
    pub resources: IndexMap<ResourceAddress, Declaration>,
    pub calls: IndexMap<Name, Declaration>,
    /// `provider` blocks, by local name and alias.
    pub configurations: IndexMap<(Name, Option<Name>), Declaration>,
    /// By local name.
    pub requirements: IndexMap<Name, Requirement>,
}

impl Module {
    /// `files` are all configuration files of the folder. `incomplete` says that some could not be read.
    pub fn new(dir: FilePath, files: Vec<Arc<SourceFile>>, incomplete: bool) -> Self {
        todo!()
    }

    /// The local name of the provider that serves a resource.
    pub fn provider_of(&self, resource: &Declaration) -> Name {
        todo!()
    }
}
