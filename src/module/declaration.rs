//! A top-level block, seen through the blocks that override it.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::ProviderReference;
use crate::diagnostic::Location;
use crate::schema::ResourceKind;
use crate::syntax::{Attribute, Block, Expr, ExprKind, Ident, Item, Name, SourceFile};

/// A node and the file that holds it.
#[derive(Debug)]
pub struct InFile<T> {
    pub file: Arc<SourceFile>,
    pub node: Arc<T>,
}

impl<T> InFile<T> {
    pub fn new(file: &Arc<SourceFile>, node: &Arc<T>) -> Self {
        Self { file: file.clone(), node: node.clone() }
    }
}

impl<T> Clone for InFile<T> {
    fn clone(&self) -> Self {
        Self::new(&self.file, &self.node)
    }
}

/// A top-level block, with the blocks that override it.
#[derive(Debug)]
pub struct Declaration {
    pub file: Arc<SourceFile>,
    pub block: Arc<Block>,
    pub overrides: Vec<InFile<Block>>,
}

impl Declaration {
    pub fn new(file: &Arc<SourceFile>, block: &Arc<Block>) -> Self {
        Self { file: file.clone(), block: block.clone(), overrides: Vec::new() }
    }

    /// The last label.
    pub fn name(&self) -> &Ident {
        self.block.labels.last().unwrap_or(&self.block.kind)
    }

    pub fn header(&self) -> Location {
        self.file.location(self.block.header())
    }

    /// The block, then its overrides in the order that they apply.
    pub fn layers(&self) -> impl DoubleEndedIterator<Item = (&Arc<SourceFile>, &Arc<Block>)> {
        let overrides = self.overrides.iter().map(|layer| (&layer.file, &layer.node));
        std::iter::once((&self.file, &self.block)).chain(overrides)
    }

    /// The argument in force, overrides considered.
    pub fn attribute(&self, name: &str) -> Option<(&Arc<SourceFile>, &Arc<Attribute>)> {
        self.layers().rev().find_map(|(file, block)| Some((file, block.body.attribute(name)?)))
    }

    /// The value of that argument, for what it says alone: its spans may be stale. This is quicker after an edit.
    fn unplaced_value(&self, name: &str) -> Option<&Expr> {
        let items = self.layers().rev().flat_map(|(_, block)| block.body.items.unplaced());
        items.filter_map(Item::as_attribute).find(|attribute| attribute.name.name == name).map(|found| &found.value)
    }

    /// The items in force: an override replaces all that have the same name, but adds to `lifecycle` and `_`.
    pub fn items(&self) -> Vec<(&Arc<SourceFile>, &Item)> {
        fn name(item: &Item) -> &Name {
            &item.as_block().map_or(item.name(), |block| block.generated_kind()).name
        }
        let mut items: Vec<(&Arc<SourceFile>, &Item)> = Vec::new();
        for (file, block) in self.layers() {
            if !items.is_empty() {
                let replaced: FxHashSet<&Name> = block.body.items.iter().map(name).collect();
                items.retain(|(_, old)| {
                    matches!(name(old).as_str(), "lifecycle" | "_") || !replaced.contains(name(old))
                });
            }
            items.extend(block.body.items.iter().map(|item| (file, item)));
        }
        items
    }

    pub fn repetition(&self) -> Repetition {
        if self.unplaced_value("count").is_some() {
            Repetition::Count
        } else if self.unplaced_value("for_each").is_some() {
            Repetition::ForEach
        } else {
            Repetition::Single
        }
    }

    /// Whether a line of it could not be read, so that what seems absent may be there.
    pub fn is_damaged(&self) -> bool {
        self.layers().any(|(_, block)| block.body.damaged)
    }

    /// A module call's `source`, if it is a plain string.
    pub fn source(&self) -> Option<&Name> {
        self.unplaced_value("source")?.as_string()
    }

    /// Why a variable or an output is deprecated. Empty if that is no plain string.
    pub fn deprecation(&self) -> Option<&str> {
        Some(self.unplaced_value("deprecated")?.as_string().map_or("", Name::as_str))
    }

    /// The provider configuration that a resource names, or that its type implies.
    pub fn provider(&self) -> ProviderReference {
        self.unplaced_value("provider").and_then(ProviderReference::read).unwrap_or_else(|| {
            let ty = self.block.label(0).map_or("", Name::as_str);
            ProviderReference { name: Name::new(ty.split('_').next().unwrap_or(ty)), alias: None }
        })
    }

    /// The names under which a module call passes provider configurations.
    pub fn passed_providers(&self) -> impl Iterator<Item = ProviderReference> {
        self.provider_mappings().map(|(name, _)| name)
    }

    /// The same, each with the configuration that is passed.
    pub fn provider_mappings(&self) -> impl Iterator<Item = (ProviderReference, Option<ProviderReference>)> {
        let entries = match self.unplaced_value("providers").map(|it| &it.kind) {
            Some(ExprKind::Object(entries)) => &entries[..],
            _ => &[],
        };
        entries.iter().filter_map(|it| Some((ProviderReference::read(&it.key)?, ProviderReference::read(&it.value))))
    }

    /// Whether a `provider` block sets anything, and does not just stand for one that a caller passes in.
    /// Terraform takes one that it has merged with an override or a `_` block for empty.
    pub fn configures_provider(&self) -> bool {
        let names = || self.block.body.items.iter().map(|item| item.name().name.as_str());
        self.overrides.is_empty()
            && !self.is_damaged()
            && names().all(|name| name != "_")
            && names().any(|name| !matches!(name, "alias" | "for_each"))
    }

    /// Whether a resource has a `provider` argument that names none.
    pub fn has_malformed_provider(&self) -> bool {
        self.unplaced_value("provider").is_some_and(|provider| ProviderReference::read(provider).is_none())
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

impl fmt::Display for ResourceAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.kind != ResourceKind::Managed {
            write!(formatter, "{}.", self.kind.keyword())?;
        }
        write!(formatter, "{}.{}", self.ty, self.name)
    }
}
