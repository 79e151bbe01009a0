//! What a plan does to each resource and output.

use std::sync::Arc;

use super::{Address, Plan, PlannedResource};
use crate::module::ResourceAddress;
use crate::schema::BlockSchema;
use crate::types::{Name, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    NoOp,
    Create,
    /// Known values differ.
    Update,
    /// Only what is unknown differs, or it is not known whether the instance exists.
    MayUpdate,
    Delete,
    /// It leaves the state, but is not destroyed.
    Forget,
}

pub struct Change {
    pub action: Action,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

pub struct ResourceChange {
    /// It has [`super::Key::Any`] in it if the instances are not known.
    pub address: Address,
    pub previous: Option<Address>,
    pub resource: ResourceAddress,
    pub(super) schema: Option<Arc<BlockSchema>>,
    pub change: Change,
}

impl ResourceChange {
    pub(super) fn of(planned: &PlannedResource, previous: Option<Address>, change: Change) -> Self {
        let PlannedResource { address, resource, schema, .. } = planned;
        Self { address: address.clone(), previous, resource: resource.clone(), schema: schema.clone(), change }
    }
}

pub struct Changes {
    /// In the order of their addresses.
    pub resources: Vec<ResourceChange>,
    pub outputs: Vec<(Name, Change)>,
    /// The blocks that may change though nothing is known of their resources: modules that are not loaded, and what is
    /// past a limit or fails in only one plan.
    pub opaque: Vec<Address>,
    /// Each is the address of an instance that vanishes, and that of a like one that appears.
    pub likely_moves: Vec<(Address, Address)>,
}

impl Changes {
    /// With no state, all is created.
    pub fn creating(plan: &Plan) -> Self {
        let created = |after: Value| Change { action: Action::Create, before: None, after: Some(after) };
        let mut resources: Vec<ResourceChange> =
            plan.managed().map(|it| ResourceChange::of(it, None, created(it.after()))).collect();
        resources.sort_by(|a, b| a.address.order().cmp(b.address.order()));
        Self {
            resources,
            opaque: Vec::new(),
            likely_moves: Vec::new(),
            outputs: plan.outputs.iter().map(|(name, value)| (name.clone(), created(value.clone()))).collect(),
        }
    }
}
