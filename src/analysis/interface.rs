//! What a caller sees of a module.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::Inputs;
use super::reuse::is_same_value;
use crate::module::Module;
use crate::schema::{AttributeSchema, BlockSchema};
use crate::types::{Field, Marks, Name, Phase, Type, Value, Why};

#[derive(Debug)]
pub struct Interface {
    pub module: Arc<Module>,
    pub variables: BTreeMap<Name, Arc<Variable>>,
    /// In the general view.
    pub outputs: BTreeMap<Name, Value>,
    /// The types that outputs declare, which is all that `validate` knows of them.
    declared_outputs: BTreeMap<Name, Type>,
    /// Those of its own calls that are loaded.
    children: Vec<(Name, Arc<Interface>)>,
    arguments: OnceLock<Arc<BlockSchema>>,
    /// Shared with earlier interfaces that yield the same.
    instances: Arc<[OnceLock<Value>; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// The constraint, with `optional` and its defaults.
    pub ty: Type,
    /// Converted to the type. Nothing for a required variable.
    pub default: Option<Value>,
    pub nullable: bool,
    pub sensitive: bool,
    pub ephemeral: bool,
    pub description: Name,
}

impl Variable {
    pub fn marks(&self) -> Marks {
        Marks { sensitive: self.sensitive, ephemeral: self.ephemeral, ..Marks::NONE }
    }

    /// What `var.name` yields. Its default is no part of it, since any other value may be given.
    pub fn value(&self) -> Value {
        Value::unknown(self.ty.without_optional()).because(Why::INPUT).marked(self.marks())
    }
}

/// The names of the calls that lead down to a module. `Display` writes its address.
#[derive(Clone, Default, PartialEq)]
pub(super) struct CallPath(Vec<Name>);

impl CallPath {
    pub fn with(&self, call: &Name) -> Self {
        Self(self.0.iter().chain([call]).cloned().collect())
    }

    pub fn first(&self) -> Option<&Name> {
        self.0.first()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for CallPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "module.{}", self.0.join(".module."))
    }
}

impl Interface {
    pub(super) fn new(
        inputs: &Inputs,
        variables: BTreeMap<Name, Arc<Variable>>,
        outputs: BTreeMap<Name, Value>,
        declared_outputs: BTreeMap<Name, Type>,
    ) -> Self {
        let module = inputs.module.clone();
        let children =
            module.calls.keys().filter_map(|call| Some((call.clone(), inputs.child(call)?.clone()))).collect();
        let (arguments, instances) = Default::default();
        Self { module, variables, outputs, declared_outputs, children, arguments, instances }
    }

    /// Visits the module at `path` and those below it, but none that is in `seen`. `visit` tells whether to go deeper.
    pub(super) fn walk<'a>(
        &'a self,
        path: &CallPath,
        seen: &mut FxHashSet<*const Module>,
        visit: &mut dyn FnMut(&'a Module, &CallPath) -> bool,
    ) {
        if seen.insert(Arc::as_ptr(&self.module)) && visit(&self.module, path) {
            self.children.iter().for_each(|(call, child)| child.walk(&path.with(call), seen, visit));
        }
    }

    /// Lets callers know by identity if the outputs are as they were in an earlier version of the module.
    pub(super) fn following(mut self, earlier: &Self) -> Self {
        let is_same = |((name, value), (old_name, old_value)): ((&Name, &Value), (&Name, &Value))| {
            name == old_name
                && is_same_value(value, old_value)
                && self.module.outputs[name].deprecation() == earlier.module.outputs[name].deprecation()
        };
        if self.module.is_whole() == earlier.module.is_whole()
            && self.declared_outputs == earlier.declared_outputs
            && self.outputs.len() == earlier.outputs.len()
            && self.outputs.iter().zip(&earlier.outputs).all(is_same)
        {
            self.instances = earlier.instances.clone();
        }
        self
    }

    /// Whether a reader of a call's outputs cannot tell the two apart.
    pub(super) fn yields_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.instances, &other.instances)
    }

    /// The variables, as the arguments of a call.
    pub fn arguments(&self) -> &Arc<BlockSchema> {
        self.arguments.get_or_init(|| arguments_for(&self.module, &self.variables))
    }

    /// What one instance of a call yields.
    pub(super) fn instance(&self, phase: Phase) -> &Value {
        self.instances[phase as usize].get_or_init(|| match phase {
            _ if !self.module.is_whole() => Value::ANY,
            Phase::Plan => Value::object(self.outputs.clone().into_iter().collect()),
            Phase::Validate => {
                let declared = |name: &Name| self.declared_outputs.get(name).map_or(Type::Any, Type::without_optional);
                Value::unknown(Type::object(
                    self.outputs.keys().map(|name| Field::new(name.clone(), declared(name))).collect(),
                ))
            }
        })
    }
}

pub(super) fn arguments_for(module: &Module, variables: &BTreeMap<Name, Arc<Variable>>) -> Arc<BlockSchema> {
    let arguments = variables.iter().map(|(name, variable)| AttributeSchema {
        required: variable.default.is_none(),
        optional: variable.default.is_some(),
        sensitive: variable.sensitive,
        write_only: variable.ephemeral,
        deprecated: module.variables[name].deprecation().is_some(),
        description: variable.description.clone(),
        ..AttributeSchema::new(name.clone(), variable.ty.clone())
    });
    Arc::new(BlockSchema::new(arguments.collect(), Vec::new()))
}
