//! Binds blocks to schemas, resolves references and infers types, into tables and findings.
//!
//! Each part of a module is bound once and then evaluated twice: knowing only what `terraform validate` knows, where a
//! failure is an error, and knowing all that holds in any plan, where a further failure is a warning.

mod address;
mod bind;
mod configuration;
mod dialect;
mod eval;
mod finding;
mod grading;
mod inputs;
mod interface;
mod nodes;
mod notes;
mod order;
mod passes;
mod program;
mod reuse;
mod tables;
mod template;
mod uses;
mod words;
mod written;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use address::{Segment, segments};
pub use configuration::Configuration;
pub use finding::{Cause, Finding};
pub use inputs::{Child, Inputs, Lock, ValueFile, ValueFileRole};
pub use interface::{Interface, Variable};
pub use notes::{Binding, BoundBody, Reference, Target};
use rustc_hash::FxHashMap;
pub use tables::FileTables;
pub use template::{TemplateFile, TemplateReader};
pub use uses::{BuiltIn, Use, for_each_use, free_uses};

use self::bind::{Binder, Bound, Searches};
pub use self::bind::{Grammar, constant_key, is_computed};
pub use self::dialect::{Sheet, Ties};
use self::eval::Declared;
pub use self::eval::dialect::{Dialect, evaluate_in, fit_argument, fit_root_variable};
pub use self::eval::{
    Budget, Env, Evaluator, Failure, InstanceKey, NodeValue, PartOfModule, Repeats, Watcher, given_value, keys_of,
};
pub use self::grading::Stretches;
pub use self::nodes::{Node, cycle};
pub use self::notes::FileNotes;
pub use self::order::components;
use self::passes::Passed;
pub use self::program::{BoundArgument, Meaning, Resolution, Unit, UnitKind};
use self::program::{Placed, Program};
pub use self::words::{suggestions, unknown_name};
pub use self::written::{Assembly, Written, WrittenBody};
use crate::syntax::{Expr, SourceFile};
use crate::types::{Phase, Value};

type ReferenceInFile = (Arc<SourceFile>, Reference);

#[derive(Debug)]
pub struct Analysis {
    pub inputs: Inputs,
    pub interface: Arc<Interface>,
    /// All but the syntax errors, which stay with their files.
    pub findings: Vec<Finding>,
    /// Nothing for a module.
    pub ties: Option<Ties>,
    program: Program,
    /// By the number of their node, and then the rest of the module.
    parts: Vec<Placed>,
    /// What each node yields, by view and by its number.
    values: [Vec<NodeValue>; 2],
    /// Those that its calls render by a constant path.
    templates: FxHashMap<PathBuf, Arc<TemplateFile>>,
    /// By slot.
    tables: Vec<FileTables>,
    /// The parts whose text has moved, bound again, by the number of their node.
    moved: OnceLock<FxHashMap<usize, Bound>>,
    uses: OnceLock<FxHashMap<Target, Vec<ReferenceInFile>>>,
    errors: OnceLock<grading::Stretches>,
}

pub fn analyse(inputs: Inputs, templates: TemplateReader<'_>) -> Analysis {
    Analysis::new(inputs, templates, None)
}

impl Analysis {
    /// Equals [`analyse`], but does again only the parts that the differences from this analysis bear on.
    pub fn update(&self, inputs: Inputs, templates: TemplateReader<'_>) -> Self {
        Self::new(inputs, templates, Some(self))
    }

    fn new(inputs: Inputs, templates: TemplateReader<'_>, earlier: Option<&Self>) -> Self {
        let rendered = RefCell::new(FxHashMap::default());
        let read =
            |path: &Path| templates(path).inspect(|it| _ = rendered.borrow_mut().insert(path.into(), it.clone()));
        let Passed { program, parts, values, findings } = passes::run(&inputs, &read, earlier);
        let module = &inputs.module;
        let outputs = values[Phase::Plan as usize][Node::Output(0).number(module)..].iter().map(|it| it.value.clone());
        let outputs = module.outputs.keys().cloned().zip(outputs).collect();
        let mut interface = Interface::new(&inputs, program.variables.clone(), outputs, program.output_types.clone());
        if let Some(earlier) = earlier.filter(|_| inputs.is_called) {
            interface = interface.following(&earlier.interface);
        }
        let tables = FileTables::of_parts(&parts, program.files.len());
        let mut analysis = Self {
            inputs,
            interface: Arc::new(interface),
            findings,
            ties: None,
            program,
            parts,
            values,
            templates: rendered.into_inner(),
            tables,
            moved: OnceLock::new(),
            uses: OnceLock::new(),
            errors: OnceLock::new(),
        };
        analysis.findings.extend(template::unrendered(&analysis, templates));
        analysis
    }

    pub fn templates(&self) -> impl Iterator<Item = &Arc<TemplateFile>> {
        self.templates.values()
    }

    pub fn template(&self, path: &Path) -> Option<&Arc<TemplateFile>> {
        self.templates.get(path)
    }

    /// Configuration, value and test files.
    pub fn files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.program.files.iter()
    }

    pub fn file(&self, path: &Path) -> Option<&Arc<SourceFile>> {
        Some(&self.program.files[self.program.slot(path)?])
    }

    pub fn tables(&self, path: &Path) -> Option<&FileTables> {
        Some(&self.tables[self.program.slot(path)?])
    }

    /// What a reference to a variable, local, output, resource or module call yields, in the general view.
    pub fn value_of(&self, target: &Target) -> Option<Value> {
        match target {
            Target::ChildVariable { call, name } => Some(self.inputs.child(call)?.variables.get(name)?.value()),
            Target::ChildOutput { call, name } => self.inputs.child(call)?.outputs.get(name).cloned(),
            _ => Some(self.yielded(Node::of(target, &self.inputs.module)?, Phase::Plan)),
        }
    }

    /// Every reference to a target, in configuration, value and test files. The index is built on first use.
    pub fn uses(&self, target: &Target) -> &[ReferenceInFile] {
        let index = self.uses.get_or_init(|| {
            let mut index: FxHashMap<Target, Vec<_>> = FxHashMap::default();
            for file in self.files() {
                for reference in self.tables(&file.path).into_iter().flat_map(FileTables::references) {
                    index.entry(reference.target.clone()).or_default().push((file.clone(), reference.clone()));
                }
            }
            index
        });
        index.get(target).map_or(&[], Vec::as_slice)
    }

    /// The variables, locals and resources that no other declaration depends on. Something else may still name them.
    pub fn independent(&self) -> impl Iterator<Item = Target> {
        let module = &self.inputs.module;
        let mut is_read = vec![false; self.parts.len()];
        let declarations = &self.parts[..self.parts.len() - 1];
        declarations.iter().flat_map(|placed| &placed.reads).for_each(|&read| is_read[read] = true);
        Node::all(module).zip(is_read).filter(|(_, is_read)| !is_read).filter_map(|(node, _)| match node {
            Node::Variable(at) => Some(Target::Variable(module.variables.keys()[at].clone())),
            Node::Local(at) => Some(Target::Local(module.locals.keys()[at].clone())),
            Node::Resource(at) => Some(Target::Resource(module.resources.keys()[at].clone())),
            Node::Expansion(_) | Node::Inputs(_) | Node::Output(_) => None,
        })
    }

    /// The part of a node, or the rest of the module, with the spans of the present text.
    pub fn part(&self, node: Option<Node>) -> PartOfModule<'_> {
        let Self { inputs, program, parts, .. } = self;
        let moved = self.moved.get_or_init(|| {
            let shifted = Node::all(&inputs.module).enumerate().filter(|(number, _)| parts[*number].shift != 0);
            shifted
                .map(|(number, node)| (number, Binder::new(inputs, program, &Searches::default()).declaration(node)))
                .collect()
        });
        let number = node.map_or(parts.len() - 1, |node| node.number(&inputs.module));
        let (part, reads) =
            moved.get(&number).map_or((&*parts[number].part, &parts[number].reads), |it| (&it.part, &it.reads));
        PartOfModule { inputs, program, node, part, reads }
    }

    /// A local as `terraform validate` sees it.
    #[cfg(test)]
    pub fn validated_local(&self, name: &str) -> Option<Value> {
        Some(self.yielded(Node::Local(self.inputs.module.locals.get_index_of(name)?), Phase::Validate))
    }

    fn yielded(&self, node: Node, phase: Phase) -> Value {
        self.values[phase as usize][node.number(&self.inputs.module)].value.clone()
    }

    /// Evaluates any expression as if it stood at `offset` of a file, in the general view. Failures give unknowns.
    pub fn evaluate_at(&self, path: &Path, offset: u32, expr: &Expr) -> Value {
        let bindings = self.tables(path).into_iter().flat_map(|tables| tables.bindings());
        let mut bindings: Vec<&Binding> = bindings.filter(|binding| binding.scope.touches(offset)).collect();
        bindings.sort_by_key(|binding| std::cmp::Reverse(binding.scope.len()));
        let Self { inputs, program, values, .. } = self;
        let slot = program.slot(path).unwrap_or(0);
        let Some(file) = program.files.get(slot) else { return Value::ANY };
        let bound = Binder::new(inputs, program, &Searches::default()).expression(file, expr);
        let env = Declared::new(inputs, program, Phase::Plan, &values[Phase::Plan as usize]);
        let of = PartOfModule { inputs, program, node: None, part: &bound.part, reads: &bound.reads };
        Evaluator::of_part(of, Phase::Plan, &env).quietly().evaluate_with(&bindings, slot, expr)
    }
}
