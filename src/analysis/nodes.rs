//! The declarations of a module as the nodes of a graph, numbered from 0.

use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::module::Module;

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

impl Node {
    /// Every node of a module, in the order of their numbers.
    pub fn all(module: &Module) -> impl Iterator<Item = Node> + use<> {
        let kinds = [Node::Local, Node::Resource, Node::Expansion, Node::Variable, Node::Inputs, Node::Output];
        kinds.into_iter().zip(counts(module)).flat_map(|(kind, count)| (0..count).map(kind))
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
        let call = |at| other.calls.get_index_of(module.calls.get_index(at)?.0);
        match self {
            Node::Local(at) => other.locals.get_index_of(module.locals.get_index(at)?.0).map(Node::Local),
            Node::Resource(at) => other.resources.get_index_of(module.resources.get_index(at)?.0).map(Node::Resource),
            Node::Expansion(at) => call(at).map(Node::Expansion),
            Node::Variable(at) => other.variables.get_index_of(module.variables.get_index(at)?.0).map(Node::Variable),
            Node::Inputs(at) => call(at).map(Node::Inputs),
            Node::Output(at) => other.outputs.get_index_of(module.outputs.get_index(at)?.0).map(Node::Output),
        }
    }

    /// How a reference spells it, and where it is declared.
    fn describe(self, module: &Module) -> (String, Location) {
        let (root, declaration) = match self {
            Node::Local(at) => {
                let (local, name) = (&module.locals[at], &module.locals[at].node.name);
                return (format!("local.{}", name.name), local.file.location(name.span));
            }
            Node::Resource(at) => return (module.resources.keys()[at].to_string(), module.resources[at].header()),
            Node::Expansion(at) | Node::Inputs(at) => ("module", &module.calls[at]),
            Node::Variable(at) => ("var", &module.variables[at]),
            Node::Output(at) => ("output", &module.outputs[at]),
        };
        (format!("{root}.{}", declaration.name().name), declaration.header())
    }
}

fn counts(Module { locals, resources, calls, variables, outputs, .. }: &Module) -> [usize; 6] {
    [locals.len(), resources.len(), calls.len(), variables.len(), calls.len(), outputs.len()]
}

/// The error for nodes that read one another, at the first of them.
pub fn cycle(module: &Module, members: &[Node]) -> Diagnostic {
    const MOST_RELATED: usize = 8;
    let (name, location) = members[0].describe(module);
    let summary = match members {
        [_] => format!("`{name}` depends on itself"),
        _ => format!("{} depend on each other", quoted_list(members.iter().map(|it| it.describe(module).0), "and")),
    };
    let others = members[1..].iter().take(MOST_RELATED).map(|it| it.describe(module).1);
    let diagnostic = Diagnostic::error(Code::ReferenceCycle, location, summary);
    others.fold(diagnostic, |diagnostic, other| diagnostic.with_related(other, "part of the cycle"))
}
