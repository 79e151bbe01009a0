//! The part of a plan that some edits can change: the edited declarations, their readers, and what those read.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::graph::{Graph, Step};
use crate::analysis::Node;
use crate::module::{Module, ResourceAddress};
use crate::schema::ResourceKind;
use crate::syntax::{FileKind, Item, Name, SourceFile};

/// A resource's type or another declaration's keyword, and a name. It stands for that in any module.
type Label<'a> = (&'a str, &'a str);

/// The declarations whose text differs between two versions.
pub struct Focus(FxHashSet<(Name, Name)>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Interest {
    None,
    /// It is evaluated for its readers, and is no part of the plan.
    Read,
    Planned,
}

impl Focus {
    /// From two versions of some files. Nothing if more than declarations differ, so that anything may change.
    pub fn between<'f>(versions: impl IntoIterator<Item = (&'f SourceFile, &'f SourceFile)>) -> Option<Self> {
        let mut edited = FxHashSet::default();
        for (old, new) in versions {
            let (old, new) = (texts(old)?, texts(new)?);
            for label in old.keys().chain(new.keys()).filter(|label| old.get(*label) != new.get(*label)) {
                edited.insert(label.map(|(kind, name)| (Name::new(kind), Name::new(name)))?);
            }
        }
        Some(Self(edited))
    }

    fn has(&self, module: &Module, node: Node) -> bool {
        let (kind, name) = match node {
            Node::Local(at) => (Name::new_static("locals"), &module.locals.keys()[at]),
            Node::Variable(at) => (Name::new_static("variable"), &module.variables.keys()[at]),
            Node::Output(at) => (Name::new_static("output"), &module.outputs.keys()[at]),
            Node::Expansion(at) | Node::Inputs(at) => (Name::new_static("module"), &module.calls.keys()[at]),
            Node::Resource(at) => (module.resources.keys()[at].ty.clone(), &module.resources.keys()[at].name),
        };
        self.0.contains(&(kind, name.clone()))
    }

    /// By vertex.
    pub(super) fn interests(&self, graph: &Graph, steps: &[Step]) -> Vec<Interest> {
        let module_of = |step: &Step| graph.members[step.member].module();
        let mut interests = vec![Interest::None; steps.len()];
        for step in steps {
            let is_reached = step.reads.iter().any(|&read| interests[read] == Interest::Planned);
            interests[step.vertex] = match step.node {
                node if is_reached || step.is_in_cycle || self.has(module_of(step), node) => Interest::Planned,
                // A module's provider blocks, and the files that a resource writes, matter with no reference to them.
                Node::Expansion(_) => Interest::Read,
                Node::Resource(at) if may_write_files(module_of(step), at) => Interest::Read,
                _ => Interest::None,
            };
        }
        for (number, member) in graph.members.iter().enumerate() {
            for read in graph.reads_of_rest(number) {
                if interests[read] == Interest::Planned && !member.module().configurations.is_empty() {
                    return vec![Interest::Planned; steps.len()];
                }
                interests[read] = interests[read].max(Interest::Read);
            }
        }
        for step in steps.iter().rev() {
            let least = interests[step.vertex].min(Interest::Read);
            step.reads.iter().for_each(|&read| interests[read] = interests[read].max(least));
        }
        interests
    }
}

/// The texts of a file's declarations, and under no label those of its other blocks.
fn texts(file: &SourceFile) -> Option<BTreeMap<Option<Label<'_>>, Vec<&str>>> {
    if file.is_json || !file.errors.is_empty() || !matches!(file.kind, FileKind::Config | FileKind::Values) {
        return None;
    }
    let mut texts: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    let mut add = |label, span| texts.entry(label).or_default().push(file.slice(span));
    for item in &file.body.items {
        let Item::Block(block) = item else {
            add(Some(("variable", item.name().name.as_str())), item.span());
            continue;
        };
        match (block.kind.name.as_str(), &block.labels[..]) {
            ("locals", []) => {
                block.body.items.iter().for_each(|it| add(Some(("locals", it.name().name.as_str())), it.span()))
            }
            (kind @ ("variable" | "output" | "module"), [name]) => add(Some((kind, name.name.as_str())), block.span),
            ("resource" | "data" | "ephemeral", [ty, name]) => {
                add(Some((ty.name.as_str(), name.name.as_str())), block.span)
            }
            _ => add(None, block.span),
        }
    }
    Some(texts)
}

/// Whether an argument of a resource names a file or a folder that it writes.
pub(super) fn is_written_path(resource: &ResourceAddress, argument: &str) -> bool {
    match argument {
        "filename" => resource.kind == ResourceKind::Managed && resource.ty.starts_with("local_"),
        name => matches!(name, "output_path" | "output_dir" | "destination_dir"),
    }
}

fn may_write_files(module: &Module, resource: usize) -> bool {
    let mut arguments = module.resources[resource].layers().flat_map(|(_, block)| block.body.attributes());
    arguments.any(|it| is_written_path(&module.resources.keys()[resource], &it.name.name))
}
