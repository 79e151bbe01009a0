//! Completion of the names that a file of Terragrunt's can read.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::reference::fit;
use super::{Completer, lazily, rank};
use crate::ide::terragrunt::Reading;
use crate::ide::{CompletionKind, Opened, describe, place};
use crate::syntax::{Block, Name, Node};
use crate::types::{Type, Value};

impl Completer<'_> {
    /// Every name in scope, in full.
    pub(super) fn unit_references(&mut self, reading: Reading<'_>, wanted: Option<&Type>) {
        self.bindings(wanted);
        self.unit_locals(reading, "local.", wanted);
        // Terragrunt evaluates locals and dependencies before it has any outputs.
        let block = place::blocks(&self.nodes).next().map(|block| block.kind.name.as_str());
        let has_outputs = !matches!(block, Some("locals" | "dependency" | "include" | "feature"));
        for (kind, end) in [("include", ""), ("feature", ".value"), ("dependency", ".outputs")] {
            for label in labels(reading, kind).into_iter().filter(|_| has_outputs || kind != "dependency") {
                self.add(format!("{kind}.{label}{end}"), CompletionKind::Module, rank::PLAIN);
            }
        }
        self.add("values", CompletionKind::Variable, rank::UNLIKELY);
    }

    /// The names after `typed`, which ends in a dot, where no value holds them.
    pub(super) fn unit_members(&mut self, reading: Reading<'_>, typed: &str, wanted: Option<&Type>) {
        match *typed.split_terminator('.').collect::<Vec<_>>() {
            ["local"] => self.unit_locals(reading, "", wanted),
            [kind @ ("include" | "feature" | "dependency")] => {
                labels(reading, kind).into_iter().for_each(|it| _ = self.add(it, CompletionKind::Module, rank::PLAIN));
            }
            ["dependency", _] => _ = self.add("outputs", CompletionKind::Attribute, rank::LIKELY),
            ["dependency", name, "outputs"] => self.dependency_outputs(reading, name, wanted),
            _ => {}
        }
    }

    /// The keys of `mock_outputs` that are not among `set`. Nothing in any other object; `depth` nodes lead to it.
    pub(super) fn mock_keys(&mut self, depth: usize, set: &dyn Fn(&Name) -> bool) -> Option<()> {
        let &Opened::Unit(reading) = self.opened else { return None };
        let [Node::Block(block), Node::Attribute(mocks), _] = self.nodes[..depth] else { return None };
        let name = block.label(0).filter(|_| block.kind.name == "dependency" && mocks.name.name == "mock_outputs")?;
        self.dependency_outputs(reading, name, None);
        self.found.items.retain(|item| !set(&item.label));
        Some(())
    }

    /// In the string of an argument that names a folder. Nothing in any other.
    pub(super) fn unit_paths(&mut self) -> Option<()> {
        let (Opened::Unit(reading), [Node::Block(_), Node::Attribute(path), ..]) = (self.opened, &self.nodes[..])
        else {
            return None;
        };
        matches!(&*path.name.name, "source" | "config_path" | "paths").then(|| self.folders(reading.unit.seat.dir()))
    }

    fn unit_locals(&mut self, reading: Reading<'_>, prefix: &str, wanted: Option<&Type>) {
        for local in reading.file.body.blocks_of("locals").flat_map(|block| block.body.attributes()) {
            if !local.span.contains(self.typed) {
                let ty = self.analysed.tables.value(local.value.span).map_or(Type::Any, |value| value.ty.clone());
                self.add_typed(format!("{prefix}{}", local.name.name).into(), CompletionKind::Variable, ty, wanted);
            }
        }
    }

    /// Those of its module, or else of its mocks.
    fn dependency_outputs(&mut self, reading: Reading<'_>, name: &str, wanted: Option<&Type>) {
        let Some(module) = reading.dependency(self.workspace, name) else {
            let named = reading.blocks("dependency").filter(|(_, it)| it.label(0).is_some_and(|label| label == name));
            let mocks = named.filter_map(|(it, block)| it.value(block.body.attribute("mock_outputs")?.value.span));
            for (key, mock) in mocks.filter_map(Value::entries).flatten() {
                self.add_typed(key.clone(), CompletionKind::Attribute, mock.ty.clone(), wanted);
            }
            return;
        };
        let interface = module.interface.clone();
        let documentation =
            lazily(move |page, name| _ = page.description(describe::output_description(&interface, name)));
        for (name, output) in &module.interface.outputs {
            // The type of a secret may hold its keys.
            let ty = if output.deep_marks().is_secret() { &Type::Any } else { &output.ty };
            let rank = fit(ty, wanted);
            self.add(name.clone(), CompletionKind::Attribute, rank).typed(ty).documented(&documentation);
        }
    }
}

/// Each once. An `include` is read only in its own file, and only if it is exposed.
fn labels(reading: Reading<'_>, kind: &str) -> BTreeSet<Name> {
    let is_readable = |(owner, block): &(Reading, &Arc<Block>)| {
        kind != "include" || owner.file.path == reading.file.path && block.body.attribute("expose").is_some()
    };
    reading.blocks(kind).filter(is_readable).filter_map(|(_, block)| block.label(0).cloned()).collect()
}
