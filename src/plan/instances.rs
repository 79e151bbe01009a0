//! The instances of modules and resources, their addresses, and what a reference to them yields.

use std::cell::{OnceCell, RefCell};
use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::{InstanceKey, Target};
use crate::diagnostic::Location;
use crate::module::{Repetition, ResourceAddress};
use crate::schema::ResourceKind;
use crate::syntax::quote;
use crate::types::{Marks, Name, Origin, SENSITIVE, Symbol, Value, Why};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    None,
    Index(usize),
    Name(Name),
    /// A name that is not shown. Only a plan for an editor has it.
    Concealed(Name),
    /// Any instance of an unknown `count` or `for_each`, with the symbol of that. Only compared plans have it.
    Any(Symbol),
}

impl From<&InstanceKey> for Key {
    fn from(key: &InstanceKey) -> Self {
        match key {
            InstanceKey::Single => Key::None,
            InstanceKey::Index(index) => Key::Index(*index),
            InstanceKey::Key(name, _) => Key::Name(name.clone()),
            InstanceKey::Concealed(name, _) => Key::Concealed(name.clone()),
            InstanceKey::Any(_, by) => Key::Any(by.symbol()),
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::None => Ok(()),
            Key::Any(_) => formatter.write_str("[*]"),
            Key::Index(index) => write!(formatter, "[{index}]"),
            Key::Name(name) => write!(formatter, "[{}]", quote(name)),
            Key::Concealed(_) => write!(formatter, "[{SENSITIVE}]"),
        }
    }
}

/// Module calls and then perhaps a resource, each with its key. `Display` writes it as Terraform does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Address(pub Arc<[(Target, Key)]>);

impl Address {
    pub fn with(&self, target: Target, key: Key) -> Self {
        Self(self.0.iter().cloned().chain([(target, key)]).collect())
    }

    /// The resource or call that some steps end in, without its key.
    pub fn of_block(steps: &[(Target, Key)]) -> Self {
        steps
            .split_last()
            .map_or_else(Self::default, |((target, _), outer)| Self(outer.into()).with(target.clone(), Key::None))
    }

    /// A module's own resources come before those of the modules that it calls.
    pub fn order(&self) -> impl Iterator<Item = (Option<&Name>, Option<&ResourceAddress>, &Key)> {
        self.0.iter().map(|(target, key)| match target {
            Target::Call(name) => (Some(name), None, key),
            Target::Resource(address) => (None, Some(address), key),
            _ => (None, None, key),
        })
    }

    /// Whether it stands for instances that are not known.
    pub fn is_of_any(&self) -> bool {
        self.0.iter().any(|(_, key)| matches!(key, Key::Any(_)))
    }

    /// Terraform moves a resource between no key and `[0]` by itself, as `count` comes and goes.
    pub fn without_implied_key(&self) -> Self {
        match self.0.split_last() {
            Some(((Target::Resource(_), Key::Index(0)), _)) => Self::of_block(&self.0),
            _ => self.clone(),
        }
    }

    pub fn is_data(&self) -> bool {
        matches!(self.0.last(), Some((Target::Resource(ResourceAddress { kind: ResourceKind::Data, .. }), _)))
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, (target, key)) in self.0.iter().enumerate() {
            formatter.write_str(if position > 0 { "." } else { "" })?;
            match target {
                Target::Resource(address) => write!(formatter, "{address}{key}")?,
                Target::Call(name) => write!(formatter, "module.{name}{key}")?,
                _ => {}
            }
        }
        Ok(())
    }
}

pub struct ModuleInstance {
    pub member: usize,
    pub address: Address,
    /// The instance that calls it, and its key there.
    pub caller: Option<(usize, InstanceKey)>,
    /// By the number of the node.
    pub slots: Vec<Slot>,
}

/// What a node has come to in one module instance.
pub enum Slot {
    Value(Value),
    /// A root's variable, with the place of its value.
    Given(Value, Box<Location>),
    Resource(Box<Expanded<Option<usize>>>, OnceCell<Value>),
    /// The readings are by the output that is read, or of them all.
    Call(Box<Expanded<(InstanceKey, Option<usize>)>>, Box<RefCell<FxHashMap<Option<Name>, Value>>>),
}

/// The instances of a resource, each with its position in the plan, or of a call, each with its module instance.
/// One that failed or is not loaded has none.
pub struct Expanded<T> {
    pub repetition: Repetition,
    /// In order of their keys.
    pub instances: Vec<(Key, T)>,
    /// That of the `count` or `for_each`.
    pub origin: Origin,
}

impl<T> Expanded<T> {
    /// A tuple or an object of the instances, or the only one. It is null where OpenTofu's `enabled` is false.
    pub fn value(&self, mut of_instance: impl FnMut(&T) -> Value) -> Value {
        if let [(Key::Any(by), any)] = &self.instances[..] {
            return Value::ANY.because(Why::UNSUPPORTED).named(by.and(of_instance(any).symbol()));
        }
        let mut instances = self.instances.iter().map(|(key, instance)| (key, of_instance(instance)));
        let value = match self.repetition {
            Repetition::Single => {
                return instances.next().map_or(Value::null(crate::types::Type::Any), |(_, only)| only);
            }
            Repetition::Count => Value::tuple(instances.map(|(_, value)| value).collect()),
            Repetition::ForEach => {
                let named = |(key, value): (&Key, Value)| {
                    if let Key::Name(name) | Key::Concealed(name) = key { Some((name.clone(), value)) } else { None }
                };
                let is_concealed = matches!(self.instances.first(), Some((Key::Concealed(_), _)));
                Value::object(instances.filter_map(named).collect())
                    .marked(Marks { concealed: is_concealed, ..Marks::NONE })
            }
        };
        value.or_from(self.origin)
    }

    pub fn are_known(&self) -> bool {
        !matches!(self.instances[..], [(Key::Any(_), _)])
    }

    pub fn get(&self, key: &Key) -> Option<&T> {
        self.instances.binary_search_by(|(other, _)| other.cmp(key)).ok().map(|at| &self.instances[at].1)
    }
}

impl Slot {
    /// What is read before it is evaluated, which only a reference that is no dependency can do.
    pub fn pending() -> Self {
        Slot::Value(Value::ANY.because(Why::UNSUPPORTED))
    }
}
