//! What an earlier analysis of the same module can lend to the next.
//!
//! A part is a function of its own text, of the heads and values of the nodes that it reads, and of a few facts of the
//! whole module. One that looked at anything else, or that has a finding, is marked as not reusable when it is made.

use std::mem::discriminant;
use std::sync::Arc;

use super::eval::NodeValue;
use super::nodes::Node;
use super::program::{Placed, Program};
use super::{Analysis, Inputs};
use crate::diagnostic::Span;
use crate::module::{Declaration, Module, Requirement};
use crate::syntax::SourceFile;
use crate::types::{Data, Type, Value};

pub struct Earlier<'a> {
    analysis: &'a Analysis,
    inputs: &'a Inputs,
    module: &'a Module,
    /// For each node now, the earlier one with the same name and head.
    old: Vec<Option<Node>>,
    /// The converse, from number to number.
    new: Vec<Option<usize>>,
}

impl<'a> Earlier<'a> {
    /// Nothing if the two differ in a way that may bear on any part.
    pub fn new(analysis: &'a Analysis, inputs: &'a Inputs, program: &Program, nodes: &[Node]) -> Option<Self> {
        if !have_same_setting(&analysis.inputs, inputs) {
            return None;
        }
        let (before, module) = (&*analysis.inputs.module, &*inputs.module);
        let has_same_head = |old: Node, new: Node| match (old, new) {
            (Node::Resource(old), Node::Resource(new)) => analysis.program.resources[old] == program.resources[new],
            (Node::Expansion(old), Node::Expansion(new)) | (Node::Inputs(old), Node::Inputs(new)) => {
                let (name, head) =
                    (&module.calls.keys()[new], |call: &Declaration| (call.repetition(), call.is_damaged()));
                head(&before.calls[old]) == head(&module.calls[new])
                    && match analysis.inputs.child(name).zip(inputs.child(name)) {
                        Some((old, new)) => new.yields_as(old),
                        None => analysis.inputs.children.get(name) == inputs.children.get(name),
                    }
            }
            _ => true,
        };
        let namesake = |&node: &Node| node.namesake(module, before).filter(|&old| has_same_head(old, node));
        let old: Vec<Option<Node>> = nodes.iter().map(namesake).collect();
        let mut new = vec![None; analysis.parts.len()];
        for (number, old) in old.iter().enumerate() {
            old.inspect(|old| new[old.number(before)] = Some(number));
        }
        Some(Self { analysis, inputs, module, old, new })
    }

    /// The earlier part, if binding the node again would give the same but for its place in the file.
    pub fn part(&self, node: Node) -> Option<Placed> {
        let (before, old) = (&self.analysis.inputs.module, self.old[node.number(self.module)]?);
        let placed = Some(&self.analysis.parts[old.number(before)]).filter(|placed| placed.part.is_reusable)?;
        if let Node::Expansion(at) | Node::Inputs(at) = node {
            // The call itself also reads the child's variables and providers.
            let name = &self.module.calls.keys()[at];
            if self.analysis.inputs.children.get(name) != self.inputs.children.get(name) {
                return None;
            }
        }
        let ((old_file, old_span), (file, span)) = (text_of(before, old)?, text_of(self.module, node)?);
        if !file.reads_as(span, old_file, old_span) {
            return None;
        }
        Some(Placed {
            part: placed.part.clone(),
            shift: placed.shift + span.start as i32 - old_span.start as i32,
            reads: placed.reads.iter().map(|&read| self.new[read]).collect::<Option<_>>()?,
        })
    }

    /// Gives a node its earlier values.
    pub fn restore(&self, number: usize, values: &mut [Vec<NodeValue>; 2]) {
        let Some(old) = self.old[number].map(|old| old.number(&self.analysis.inputs.module)) else { return };
        for (values, earlier) in values.iter_mut().zip(&self.analysis.values) {
            values[number] = earlier[old].clone();
        }
    }

    /// Whether a node that was evaluated again gives its readers what it gave before.
    pub fn yields_the_same(&self, node: Node, program: &Program, values: &[Vec<NodeValue>; 2]) -> bool {
        let number = node.number(self.module);
        let Some(old) = self.old[number].map(|old| old.number(&self.analysis.inputs.module)) else { return false };
        if let Node::Variable(at) = node {
            // A template that reads a variable also looks at the type of its default.
            let name = &self.module.variables.keys()[at];
            let default = |program: &Program| program.variables[name].default.as_ref().map(|it| discriminant(&it.ty));
            if default(program) != default(&self.analysis.program) {
                return false;
            }
        }
        values.iter().zip(&self.analysis.values).all(|(values, earlier)| {
            let (new, old) = (&values[number], &earlier[old]);
            is_same_value(&new.value, &old.value)
                && match (&new.repeated_by, &old.repeated_by) {
                    (Some(new), Some(old)) => is_same_value(new, old),
                    (new, old) => new.is_none() && old.is_none(),
                }
        })
    }
}

/// The facts of a whole module that any part may rest on.
fn have_same_setting(old: &Inputs, new: &Inputs) -> bool {
    fn requirement<'r, K>((name, it): (K, &'r Requirement)) -> impl PartialEq + use<'r, K>
    where
        K: PartialEq,
    {
        (name, &it.address, it.declared, &it.configuration_aliases)
    }
    let (before, module) = (&old.module, &new.module);
    (old.is_root, &old.providers) == (new.is_root, &new.providers)
        && before.files.iter().map(|file| &file.path).eq(module.files.iter().map(|file| &file.path))
        && before.configurations.keys().eq(module.configurations.keys())
        && before.requirements.iter().map(requirement).eq(module.requirements.iter().map(requirement))
}

/// Nothing where overrides spread it over several places.
fn text_of(module: &Module, node: Node) -> Option<(&SourceFile, Span)> {
    let declaration = match node {
        Node::Local(at) => return Some((&module.locals[at].file, module.locals[at].node.span)),
        Node::Resource(at) => &module.resources[at],
        Node::Expansion(at) | Node::Inputs(at) => &module.calls[at],
        Node::Variable(at) => &module.variables[at],
        Node::Output(at) => &module.outputs[at],
    };
    declaration.overrides.is_empty().then_some((&declaration.file, declaration.block.span))
}

/// Stricter than `==`, which overlooks sensitive fields and which schema an object is from. It also walks no structure.
pub(super) fn is_same_value(one: &Value, other: &Value) -> bool {
    let has_same_data = match (&one.data, &other.data) {
        (Data::Elements(one), Data::Elements(other)) => Arc::ptr_eq(one, other),
        (Data::Entries(one), Data::Entries(other)) => Arc::ptr_eq(one, other),
        (one, other) => one == other,
    };
    has_same_data && one.marks == other.marks && is_same_type(&one.ty, &other.ty)
}

fn is_same_type(one: &Type, other: &Type) -> bool {
    match (one, other) {
        (Type::Tuple(one), Type::Tuple(other)) => Arc::ptr_eq(one, other),
        (Type::Object(one), Type::Object(other)) => Arc::ptr_eq(one, other),
        _ => {
            discriminant(one) == discriminant(other)
                && one.element().zip(other.element()).is_none_or(|(one, other)| is_same_type(one, other))
        }
    }
}

#[cfg(test)]
mod tests;
