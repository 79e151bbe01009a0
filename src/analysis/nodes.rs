//! The declarations of a module as the nodes of a graph, numbered from 0.

use std::hash::Hash;

use indexmap::IndexSet;

use super::notes::Target;
use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::module::{Declared, Module};

/// Each holds a position among the module's declarations of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    Local(usize),
    Resource(usize),
    /// A call's `count` or `for_each`, which its readers depend on.
    Expansion(usize),
    /// A variable is read only after its validation rules have run.
    Variable(usize),
    /// A call's inputs, which its readers need not wait for.
    Inputs(usize),
    Output(usize),
}

const KINDS: [fn(usize) -> Node; 6] =
    [Node::Local, Node::Resource, Node::Expansion, Node::Variable, Node::Inputs, Node::Output];

impl Node {
    /// Every node of a module, in the order of their numbers.
    pub fn all(module: &Module) -> impl Iterator<Item = Node> + use<> {
        KINDS.into_iter().zip(counts(module)).flat_map(|(kind, count)| (0..count).map(kind))
    }

    /// The node that a reference reads, if the module declares it.
    pub fn of(target: &Target, module: &Module) -> Option<Node> {
        match target {
            Target::Variable(name) => module.variables.get_index_of(name).map(Node::Variable),
            Target::Local(name) => module.locals.get_index_of(name).map(Node::Local),
            Target::Output(name) => module.outputs.get_index_of(name).map(Node::Output),
            Target::Resource(address) => module.resources.get_index_of(address).map(Node::Resource),
            Target::Call(name) => module.calls.get_index_of(name).map(Node::Expansion),
            _ => None,
        }
    }

    pub fn numbered(mut number: usize, module: &Module) -> Option<Node> {
        for (kind, count) in KINDS.into_iter().zip(counts(module)) {
            if number < count {
                return Some(kind(number));
            }
            number -= count;
        }
        None
    }

    pub fn number(self, module: &Module) -> usize {
        let (kinds_before, position) = match self {
            Node::Local(position) => (0, position),
            Node::Resource(position) => (1, position),
            Node::Expansion(position) => (2, position),
            Node::Variable(position) => (3, position),
            Node::Inputs(position) => (4, position),
            Node::Output(position) => (5, position),
        };
        counts(module)[..kinds_before].iter().sum::<usize>() + position
    }

    /// The node of the same name in another version of the module.
    pub fn namesake(self, module: &Module, other: &Module) -> Option<Node> {
        fn find<K: Hash + Eq, V>(at: usize, here: &Declared<K, V>, there: &Declared<K, V>) -> Option<usize> {
            let name = &here.keys()[at];
            // Most edits leave the order as it was.
            if there.get_index(at).is_some_and(|(other, _)| other == name) {
                Some(at)
            } else {
                there.get_index_of(name)
            }
        }
        match self {
            Node::Local(at) => find(at, &module.locals, &other.locals).map(Node::Local),
            Node::Resource(at) => find(at, &module.resources, &other.resources).map(Node::Resource),
            Node::Expansion(at) => find(at, &module.calls, &other.calls).map(Node::Expansion),
            Node::Variable(at) => find(at, &module.variables, &other.variables).map(Node::Variable),
            Node::Inputs(at) => find(at, &module.calls, &other.calls).map(Node::Inputs),
            Node::Output(at) => find(at, &module.outputs, &other.outputs).map(Node::Output),
        }
    }

    /// How a reference spells it, and where it is declared.
    pub fn describe(self, module: &Module) -> (String, Location) {
        let (root, declaration) = match self {
            Node::Local(at) => {
                let (local, name) = (&module.locals[at], &module.locals[at].node.name);
                return (format!("local.{}", name.name), local.file.location(name.span));
            }
            Node::Resource(at) => return (module.resources.keys()[at].to_string(), module.resources[at].header()),
            Node::Expansion(at) | Node::Inputs(at) => (&*module.calls[at].block.kind.name, &module.calls[at]),
            Node::Variable(at) => ("var", &module.variables[at]),
            Node::Output(at) => ("output", &module.outputs[at]),
        };
        (format!("{root}.{}", declaration.name().name), declaration.header())
    }
}

fn counts(Module { locals, resources, calls, variables, outputs, .. }: &Module) -> [usize; 6] {
    [locals.len(), resources.len(), calls.len(), variables.len(), calls.len(), outputs.len()]
}

/// The error for declarations that read one another, at the first of them.
pub fn cycle(members: &[(String, Location)]) -> Diagnostic {
    const MOST_RELATED: usize = 8;
    let (name, location) = members[0].clone();
    let summary = match members {
        [_] => format!("`{name}` depends on itself"),
        _ => format!("{} depend on each other", quoted_list(members.iter().map(|(name, _)| name), "and")),
    };
    let others: IndexSet<Location> =
        members[1..].iter().take(MOST_RELATED).map(|(_, location)| location.clone()).collect();
    let diagnostic = Diagnostic::error(Code::ReferenceCycle, location, summary);
    others.into_iter().fold(diagnostic, |diagnostic, other| diagnostic.with_related(other, "part of the cycle"))
}
