//! The declarations of a root and of all that it calls, in an order in which each comes after those that it reads.
//!
//! As in Terraform, a declaration is one vertex however many instances it and its module have. So two modules may feed
//! each other, and there is a cycle only where Terraform finds one.

use std::path::{Component, Path};
use std::sync::Arc;

use super::ModuleTree;
use crate::analysis::{Analysis, BoundArgument, Meaning, Node, PartOfModule, Resolution, components, cycle};
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::limits;
use crate::module::{Module, ProviderReference};
use crate::types::Name;

/// A module at one path of calls from the root.
pub struct Member {
    pub tree: Arc<ModuleTree>,
    /// The member that calls it, and the position of the call there.
    pub caller: Option<(usize, usize)>,
    /// By the position of the call. Nothing for one that is not loaded, or is past the limit.
    pub children: Vec<Option<usize>>,
    /// `path.module`
    pub path: Name,
    /// The vertex of its first node.
    first: usize,
}

impl Member {
    pub fn analysis(&self) -> &Analysis {
        &self.tree.analysis
    }

    pub fn module(&self) -> &Module {
        &self.tree.analysis.inputs.module
    }

    pub fn vertex(&self, node: Node) -> usize {
        self.first + node.number(self.module())
    }
}

pub struct Graph {
    /// The root comes first, and a caller before its children.
    pub members: Vec<Member>,
    /// Each is a member and a node of it.
    vertices: Vec<(usize, Node)>,
}

pub struct Step {
    pub member: usize,
    pub node: Node,
    pub is_in_cycle: bool,
    pub vertex: usize,
    /// Vertices.
    pub reads: Vec<usize>,
}

impl Graph {
    pub fn new(root: &Arc<ModuleTree>) -> Self {
        let mut graph = Self { members: Vec::new(), vertices: Vec::new() };
        graph.add(root, None);
        let mut next = 0;
        while let Some(tree) = graph.members.get(next).map(|member| member.tree.clone()) {
            for (position, name) in tree.analysis.inputs.module.calls.keys().enumerate() {
                let child = tree.children.get(name).filter(|_| graph.vertices.len() < limits::PLAN_DECLARATIONS);
                let child = child.map(|child| graph.add(child, Some((next, position))));
                graph.members[next].children.push(child);
            }
            next += 1;
        }
        graph
    }

    fn add(&mut self, tree: &Arc<ModuleTree>, caller: Option<(usize, usize)>) -> usize {
        let (module, number) = (&tree.analysis.inputs.module, self.members.len());
        let path = relative(self.members.first().map_or(&module.dir, |root| &root.module().dir), &module.dir);
        self.members.push(Member {
            tree: tree.clone(),
            caller,
            children: Vec::new(),
            path,
            first: self.vertices.len(),
        });
        self.vertices.extend(Node::all(module).map(|node| (number, node)));
        number
    }

    /// The call's part that sets a member's variables, and its argument for one of them.
    pub fn argument(&self, member: usize, name: &str) -> Option<(PartOfModule<'_>, &BoundArgument)> {
        let (caller, call) = self.members[member].caller?;
        let of = self.members[caller].analysis().part(Some(Node::Inputs(call)));
        let (_, arguments) = of.part.units.first()?.inputs()?;
        Some((of, arguments.iter().find(|argument| argument.attribute.name.name == name)?))
    }

    /// The steps in order, and the errors for cycles that no one module shows.
    pub fn order(&self) -> (Vec<Step>, Vec<Diagnostic>) {
        let mut edges: Vec<Vec<usize>> = self.vertices.iter().map(|&(member, node)| self.edges(member, node)).collect();
        let (mut steps, mut cycles) = (Vec::with_capacity(edges.len()), Vec::new());
        for component in components(&edges) {
            let is_in_cycle = component.len() > 1 || edges[component[0]].contains(&component[0]);
            let vertices = || component.iter().map(|&vertex| self.vertices[vertex]);
            // One that stays inside a module is that module's finding, unless its caller closes it.
            let first = self.vertices[component[0]].0;
            let is_said =
                || self.members[first].analysis().findings.iter().any(|it| it.diagnostic.code == Code::ReferenceCycle);
            if is_in_cycle && (vertices().any(|(member, _)| member != first) || !is_said()) {
                cycles.push(self.cycle(vertices().collect()));
            }
            for &vertex in &component {
                let (member, node) = self.vertices[vertex];
                steps.push(Step { member, node, is_in_cycle, vertex, reads: std::mem::take(&mut edges[vertex]) });
            }
        }
        (steps, cycles)
    }

    fn edges(&self, number: usize, node: Node) -> Vec<usize> {
        let member = &self.members[number];
        let of = member.analysis().part(Some(node));
        let mut edges =
            Vec::from_iter(member.caller.map(|(caller, call)| self.members[caller].vertex(Node::Expansion(call))));
        match node {
            // Each argument is evaluated with the variable that it sets.
            Node::Inputs(call) if member.children[call].is_some() => return edges,
            Node::Inputs(call) => edges.push(member.vertex(Node::Expansion(call))),
            Node::Variable(at) => {
                if let Some(((of, argument), (caller, _))) =
                    self.argument(number, &member.module().variables.keys()[at]).zip(member.caller)
                {
                    self.add_reads(caller, of, of.part.resolutions_in(argument), &mut edges);
                }
            }
            Node::Expansion(call) => {
                let of = member.analysis().part(Some(Node::Inputs(call)));
                let switch = of.part.units.first().and_then(|unit| unit.switch());
                self.add_reads(number, of, switch.map_or(&[], |switch| of.part.resolutions_in(switch)), &mut edges);
            }
            _ => {}
        }
        self.add_reads(number, of, &of.part.resolutions, &mut edges);
        edges
    }

    /// The vertices that a member's providers, checks and imports read.
    pub fn reads_of_rest(&self, member: usize) -> Vec<usize> {
        let (of, mut reads) = (self.members[member].analysis().part(None), Vec::new());
        self.add_reads(member, of, &of.part.resolutions, &mut reads);
        reads
    }

    fn add_reads(&self, member: usize, of: PartOfModule, resolutions: &[Resolution], edges: &mut Vec<usize>) {
        let member = &self.members[member];
        for resolution in resolutions {
            let Meaning::Dependency(position) = resolution.meaning else { continue };
            let vertex = member.first + of.reads[position];
            edges.push(vertex);
            let Node::Expansion(call) = self.vertices[vertex].1 else { continue };
            let Some(child) = member.children[call].map(|child| &self.members[child]) else { continue };
            let outputs = &child.module().outputs;
            let read = resolution.output.as_ref().and_then(|name| outputs.get_index_of(name));
            edges.extend(read.map_or(0..outputs.len(), |at| at..at + 1).map(|at| child.vertex(Node::Output(at))));
        }
    }

    /// The error stands in the outermost module, where the arguments close the cycle.
    fn cycle(&self, vertices: Vec<(usize, Node)>) -> Diagnostic {
        let describe = |(number, node): (usize, Node)| {
            let member = &self.members[number];
            let (name, declared) = node.describe(member.module());
            let given = match (node, member.caller) {
                (Node::Variable(at), Some((caller, _))) => {
                    let argument = self.argument(number, &member.module().variables.keys()[at]);
                    argument.map(|(of, it)| (caller, of.program.files[it.slot].location(it.attribute.value.span)))
                }
                _ => None,
            };
            let (holder, location): (usize, Location) = given.unwrap_or((number, declared));
            (holder, (format!("{}{name}", self.prefix(number)), location))
        };
        let mut described: Vec<_> = vertices.into_iter().map(describe).collect();
        described.sort_by_key(|(holder, _)| *holder);
        cycle(&described.into_iter().map(|(_, member)| member).collect::<Vec<_>>())
    }

    /// `module.a.module.b.`
    fn prefix(&self, member: usize) -> String {
        self.members[member].caller.map_or_else(String::new, |(caller, call)| {
            format!("{}module.{}.", self.prefix(caller), self.members[caller].module().calls.keys()[call])
        })
    }

    /// The configuration that a member's reference to a provider leads to, through the `providers` of the calls.
    pub fn configuration(&self, member: usize, reference: ProviderReference) -> ProviderReference {
        let Some((caller, call)) = self.members[member].caller else { return reference };
        let mut mappings = self.members[caller].module().calls[call].provider_mappings();
        let passed = mappings.find(|(name, _)| *name == reference).and_then(|(_, passed)| passed);
        self.configuration(caller, passed.unwrap_or(reference))
    }

    /// The user's call that leads to an installed member. Nothing for a member that is the user's own.
    pub fn users_call(&self, member: usize) -> Option<Location> {
        let (caller, call) = self.members[member].caller.filter(|_| self.members[member].tree.is_installed)?;
        self.users_call(caller).or_else(|| Some(self.members[caller].module().calls[call].header()))
    }
}

/// With forward slashes, as Terraform writes `path.module`.
fn relative(root: &Path, dir: &Path) -> Name {
    let shared = root.components().zip(dir.components()).take_while(|(one, other)| one == other).count();
    let up = root.components().skip(shared).map(|_| Component::ParentDir);
    let parts: Vec<_> =
        up.chain(dir.components().skip(shared)).map(|part| part.as_os_str().to_string_lossy()).collect();
    if parts.is_empty() { Name::new_static(".") } else { Name::new(parts.join("/")) }
}
