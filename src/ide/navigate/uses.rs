//! Every use of what a module declares: in its own files, in tests, and in the modules above it.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;

use super::address::{self, Address, Role};
use super::{readers, test_files};
use crate::analysis::{Analysis, Reference, Target};
use crate::diagnostic::{FilePath, Location};
use crate::ide::place::{self, Analysed};
use crate::ide::{Workspace, in_each_dialect, terragrunt};
use crate::module::written_inputs;
use crate::syntax::{Block, SourceFile};

#[derive(Default)]
pub struct Uses {
    /// As the module itself names them. In order of place, with no place twice for one target.
    pub found: Vec<(Target, Location)>,
    /// The addresses that reach into the module, each from the segment that the module declares.
    pub addresses: Vec<Address>,
    /// Where the module's outputs may be read in a way that cannot be followed.
    pub lost_outputs: Vec<Location>,
    /// The `inputs` of components, deployments and units whose keys are not written out.
    pub lost_inputs: Vec<Location>,
    /// Variables of a test file that other modules take too.
    pub shared_variables: Vec<(Target, Location)>,
}

impl Uses {
    /// The uses of one target, or of all. The module's `for` variables and iterators are left out.
    pub fn of(workspace: &dyn Workspace, analysis: &Analysis, only: Option<&Target>) -> Self {
        let mut uses = Self::default();
        in_each_dialect(workspace, analysis, |workspace, analysis| uses.add(workspace, analysis, only));
        uses.found.retain(|(target, _)| only.is_none_or(|only| target == only));
        uses.found.sort_by(|a, b| a.1.cmp(&b.1));
        uses.found.dedup();
        uses
    }

    fn add(&mut self, workspace: &dyn Workspace, analysis: &Analysis, only: Option<&Target>) {
        let dir = &analysis.inputs.module.dir;
        let own = |(file, reference): (&Arc<SourceFile>, &Reference)| {
            (!file.kind.is_of_tests()).then(|| (reference.target.clone(), file.location(reference.span)))
        };
        self.found.extend(references(analysis, only).into_iter().filter_map(own));
        self.add_tests(workspace, dir);
        terragrunt::add_uses(self, workspace, dir, only);
        if matches!(only, None | Some(Target::Variable(_))) {
            self.add_arguments(workspace, dir);
            for file in &analysis.inputs.side_files {
                file.body.blocks_of("deployment").for_each(|block| self.add_inputs(file, block));
            }
        }
        if matches!(only, None | Some(Target::Output(_))) {
            let readers = readers::readers(workspace, analysis);
            self.found.extend(readers.reads.into_iter().map(|(name, at)| (Target::Output(name), at)));
            self.lost_outputs.extend(readers.lost);
        }
        if matches!(only, None | Some(Target::Output(_) | Target::Resource(_) | Target::Call(_))) {
            self.add_addresses(workspace, analysis);
        }
    }

    fn add_tests(&mut self, workspace: &dyn Workspace, dir: &Path) {
        for owner in test_owners(workspace, dir) {
            for file in &owner.inputs.test_files {
                let mentions = test_files::mentions(workspace, &owner.inputs.module.dir, file);
                for mention in mentions.into_iter().filter(|mention| mention.dir == dir) {
                    let found = (mention.target, file.location(mention.span));
                    self.shared_variables.extend(mention.is_shared.then(|| found.clone()));
                    self.found.push(found);
                }
            }
        }
    }

    fn add_arguments(&mut self, workspace: &dyn Workspace, dir: &Path) {
        for caller in workspace.callers(dir) {
            for (_, call) in place::calls_of(&caller, dir) {
                if caller.inputs.module.is_stack() {
                    self.add_inputs(&call.file, &call.block);
                    continue;
                }
                for (file, block) in call.layers() {
                    let bodies = block.body.blocks_of("_").chain([block]).map(|block| &block.body);
                    let names = bodies.flat_map(|body| body.attributes()).map(|argument| &argument.name);
                    self.found.extend(names.map(|it| (Target::Variable(it.name.clone()), file.location(it.span))));
                }
            }
        }
    }

    fn add_inputs(&mut self, file: &SourceFile, block: &Block) {
        let Some(inputs) = written_inputs(block) else { return self.lost_inputs.push(file.location(block.header())) };
        let names = inputs.body.attributes().map(|input| &input.name);
        self.found.extend(names.map(|it| (Target::Variable(it.name.clone()), file.location(it.span))));
    }

    fn add_addresses(&mut self, workspace: &dyn Workspace, analysis: &Analysis) {
        let dir = &analysis.inputs.module.dir;
        let above = modules_above(workspace, dir);
        // How many calls an address goes through before it reaches the module.
        let depth = |start: &Analysis, address: &Address| {
            let (mut here, mut depth) = (start.inputs.module.dir.clone(), 0);
            while here != *dir {
                let Target::Call(call) = &address.segments.get(depth)?.target else { return None };
                (here, depth) = (place::child(above.get(&here)?, call)?.module.dir.clone(), depth + 1);
            }
            Some(depth)
        };
        for start in std::iter::once(analysis).chain(above.values().map(Arc::as_ref)) {
            for mut address in addresses_in(workspace, start) {
                let Some(depth) = depth(start, &address) else { continue };
                address.segments.drain(..depth);
                if let Some(own) = address.segments.first() {
                    self.found.push((own.target.clone(), address.file.location(own.span)));
                    self.addresses.push(address);
                } else {
                    let output = |(name, span)| (Target::Output(name), address.file.location(span));
                    self.found.extend(address.outputs.into_iter().map(output));
                }
            }
        }
    }

    /// The ends of `moved` blocks.
    pub fn moves(&self) -> impl Iterator<Item = &Address> {
        self.addresses.iter().filter(|address| matches!(address.role, Role::MovedFrom(_) | Role::MovedTo(_)))
    }
}

fn references<'a>(analysis: &'a Analysis, only: Option<&Target>) -> Vec<(&'a Arc<SourceFile>, &'a Reference)> {
    let in_file = |analysed: Analysed<'a>| analysed.tables.references().iter().map(move |it| (analysed.file, it));
    match only {
        Some(target) => analysis.uses(target).iter().map(|(file, reference)| (file, reference)).collect(),
        None => Analysed::all(analysis).flat_map(in_file).collect(),
    }
}

/// The modules that call the one in `dir`, directly or not, by folder.
pub fn modules_above(workspace: &dyn Workspace, dir: &Path) -> IndexMap<FilePath, Arc<Analysis>> {
    let mut above = IndexMap::new();
    let mut pending = workspace.callers(dir);
    while let Some(caller) = pending.pop() {
        let folder = caller.inputs.module.dir.clone();
        if *folder != *dir && above.insert(folder.clone(), caller).is_none() {
            pending.extend(workspace.callers(&folder));
        }
    }
    above
}

/// The addresses that start in a module: those of its own files, and those of the tests that run it.
fn addresses_in(workspace: &dyn Workspace, analysis: &Analysis) -> Vec<Address> {
    let module = &analysis.inputs.module;
    let mut found = Vec::new();
    for file in &module.files {
        file.body.blocks().for_each(|block| address::addresses(file, block, &mut found));
    }
    for owner in test_owners(workspace, &module.dir) {
        for file in &owner.inputs.test_files {
            let runs = test_files::runs(&owner.inputs.module.dir, file);
            let is_tested = runs.values().any(|dir| **dir == *module.dir);
            for block in file.body.blocks() {
                let run = block.label(0).filter(|_| block.kind.name == "run").and_then(|name| runs.get(name));
                if run.map_or(is_tested, |dir| **dir == *module.dir) {
                    address::addresses(file, block, &mut found);
                    for mock in mock_files(workspace, &owner.inputs.module.dir, block) {
                        mock.body.blocks().for_each(|block| address::addresses(&mock, block, &mut found));
                    }
                }
            }
        }
    }
    found
}

/// The files that a `mock_provider` block loads, in a test of the module in `dir`.
pub fn mock_files(workspace: &dyn Workspace, dir: &Path, block: &Block) -> Vec<Arc<SourceFile>> {
    let source = block.body.attribute("source").filter(|_| block.kind.name == "mock_provider");
    source.and_then(|it| it.value.as_string()).map_or_else(Vec::new, |it| workspace.mock_files(&dir.join(it.as_str())))
}

/// The modules whose tests may run the one in `dir`: itself, and those in the nearest folders above it.
pub fn test_owners(workspace: &dyn Workspace, dir: &Path) -> Vec<Arc<Analysis>> {
    const LEVELS: usize = 4;
    let modules = dir.ancestors().take(LEVELS).filter_map(|dir| workspace.analysis(dir));
    modules.filter(|analysis| !analysis.inputs.test_files.is_empty()).collect()
}
