//! What a plan does to each resource and output.

use super::{Address, Plan};
use crate::module::ResourceAddress;
use crate::schema::ResourceKind;
use crate::types::{Name, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Create,
}

pub struct Change {
    pub action: Action,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

pub struct ResourceChange {
    pub address: Address,
    pub resource: ResourceAddress,
    pub change: Change,
}

pub struct Changes {
    /// In the order of their addresses.
    pub resources: Vec<ResourceChange>,
    pub outputs: Vec<(Name, Change)>,
}

impl Changes {
    /// With no state, all is created.
    pub fn creating(plan: &Plan) -> Self {
        let created = |after: Value| Change { action: Action::Create, before: None, after: Some(after) };
        let managed = plan.resources.iter().filter(|it| it.resource.kind == ResourceKind::Managed);
        let change = |it: &super::PlannedResource| ResourceChange {
            address: it.address.clone(),
            resource: it.resource.clone(),
            change: created(it.after()),
        };
        let mut resources: Vec<ResourceChange> = managed.map(change).collect();
        resources.sort_by(|a, b| a.address.order().cmp(b.address.order()));
        Self {
            resources,
            outputs: plan.outputs.iter().map(|(name, value)| (name.clone(), created(value.clone()))).collect(),
        }
    }
}
