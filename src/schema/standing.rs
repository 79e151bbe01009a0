//! How a bundled schema stands to the versions that a module may use, and what the other major versions say.

use std::fmt::Debug;
use std::sync::Arc;

use super::{BlockSchema, Provider, ProviderSchema, ResourceKind, Version};
use crate::types::{Name, Type};

/// The default is that of a schema which is not bundled.
#[derive(Clone, Debug, Default)]
pub struct Standing {
    /// Nothing if the module may use the schema's own version.
    pub drift: Option<Drift>,
    /// The constraints name a major version before the schema's, and nothing tells which is used.
    pub may_be_older_major: bool,
    /// The next major version.
    pub later: Option<OtherMajor>,
    /// Newest first.
    pub earlier: Vec<OtherMajor>,
}

/// On which side of a schema's version the one in use lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drift {
    Older,
    Newer,
}

/// The bundled release of another major version. Its schema is opened only to judge a finding.
#[derive(Clone, Copy, Debug)]
pub struct OtherMajor {
    pub version: &'static Version,
    pub schema: &'static dyn LazySchema,
}

pub trait LazySchema: Sync + Debug {
    fn schema(&self) -> Option<Arc<dyn ProviderSchema>>;
}

/// A question about the schema of another version.
pub type Query<'q> = &'q dyn Fn(&dyn ProviderSchema) -> bool;

impl OtherMajor {
    pub fn holds(&self, query: Query<'_>) -> bool {
        self.schema.schema().is_some_and(|schema| query(&*schema))
    }
}

impl Provider {
    pub fn may_use_major(&self, major: u64) -> bool {
        self.version.as_ref().map_or_else(|| self.constraints.allows_major(major), |used| used.major() == major)
    }

    /// Whether a name that the schema has may have another shape in the version in use.
    pub fn may_differ_in_shape(&self) -> bool {
        self.standing.may_be_older_major || self.standing.drift.is_some()
    }

    /// A later release may have deprecated what the one in use has no replacement for.
    pub fn tells_deprecations(&self) -> bool {
        self.standing.drift != Some(Drift::Older)
    }

    /// The sentence for a finding that the version in use may not share.
    pub fn may_differ(&self) -> String {
        format!("This is by {}; the version that you use may differ.", self.origin)
    }

    /// The sentence for a finding that an older major version, which the constraints allow too, may not share.
    pub fn rejects_afresh(&self) -> String {
        let Self { constraints, origin, .. } = self;
        format!(
            "A fresh `terraform init` picks the newest version that `{constraints}` allows, and {origin} rejects this."
        )
    }

    /// The bundled releases of the older major versions that the constraints name, newest first.
    pub fn older_majors(&self) -> impl Iterator<Item = &OtherMajor> {
        let Standing { earlier, may_be_older_major, .. } = &self.standing;
        earlier.iter().filter(move |it| *may_be_older_major && self.may_use_major(it.version.major()))
    }

    /// Whether each older major version that the constraints name is bundled, and answers yes.
    pub fn all_older_majors(&self, query: Query<'_>) -> bool {
        let oldest = self.standing.earlier.last();
        oldest.is_some_and(|oldest| !self.constraints.admits_major_before(oldest.version))
            && self.older_majors().all(|older| older.holds(query))
    }
}

/// One body in a provider's schema, by the names that find it in any version.
#[derive(Debug)]
pub struct ProviderBody {
    pub provider: Arc<Provider>,
    /// Nothing for the `provider` block.
    pub resource: Option<(ResourceKind, Name)>,
    /// The blocks that lead to it.
    pub path: Vec<Name>,
}

impl ProviderBody {
    pub fn find_in(&self, schema: &dyn ProviderSchema) -> Option<Arc<BlockSchema>> {
        self.path.iter().try_fold(schema.body_of(&self.resource)?, |body, name| match body.block(name) {
            Some(block) => Some(block.body.clone()),
            None => Some(body.attribute(name)?.as_blocks()?.body),
        })
    }

    /// Whether a version has the name there, in any form.
    pub fn has_in(&self, schema: &dyn ProviderSchema, name: &Name) -> bool {
        schema.body_of(&self.resource).is_some_and(|top| top.leads_to(self.path.iter().chain([name])))
    }

    /// Whether another version surely rejects what the provider's schema does, of one item or else of any.
    pub fn is_as_strict_in(&self, other: &dyn ProviderSchema, item: Option<&Name>) -> bool {
        let own = self.provider.schema.as_ref().and_then(|schema| self.find_in(&**schema));
        let Some((own, other)) = own.zip(self.find_in(other)) else { return other.body_of(&self.resource).is_none() };
        let is_asked = |name: &Name| item.is_none_or(|item| item == name);
        let mut attributes = own.attributes().iter().filter(|it| is_asked(&it.name));
        let mut blocks = own.blocks().iter().filter(|it| is_asked(&it.name));
        attributes.all(|own| match other.attribute(&own.name) {
            Some(it) => (&it.ty, it.required, it.write_only) == (&own.ty, own.required, own.write_only),
            None => !own.required && other.block(&own.name).is_none(),
        }) && blocks.all(|own| match other.block(&own.name) {
            Some(it) => (it.nesting, it.min_items, it.most()) == (own.nesting, own.min_items, own.most()),
            None => own.min_items == 0 && other.attribute(&own.name).is_none(),
        })
    }
}

impl BlockSchema {
    /// Whether each name is a member of the one before it, or of its elements.
    pub fn leads_to<'n>(&self, mut names: impl Iterator<Item = &'n Name>) -> bool {
        let member = names.try_fold(self.implied_type(), |ty, name| match ty.element().unwrap_or(ty) {
            Type::Object(object) => Some(&object.field(name)?.ty),
            _ => None,
        });
        member.is_some()
    }
}
