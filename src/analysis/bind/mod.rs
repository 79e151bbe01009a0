//! The one walk that compares bodies with their schemas and resolves names. It needs no values.

mod addresses;
mod backends;
mod bodies;
mod calls;
mod dialects;
mod history;
mod item_findings;
mod items;
mod lifecycle;
mod lists;
mod providers;
mod provisioners;
mod references;
mod resources;
mod schema_path;
mod settings;
mod side_files;
mod stacks;
mod test_files;
mod tree;
mod value_files;
mod values;

use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use self::addresses::is_computed;
pub use self::dialects::Grammar;
use self::items::{Contents, Sorted};
pub use self::schema_path::constant_key;
use super::eval::Evaluator;
use super::nodes::Node;
use super::notes::FileNotes;
use super::program::{BoundArgument, Meaning, Part, Program, Repeat, Task, Unit, UnitKind, Wanted};
use super::words::{self, Subject};
use super::{BoundBody, Finding, Inputs};
use crate::diagnostic::{Code, Diagnostic, Location, Severity, Span};
use crate::limits;
use crate::module::{InFile, Module, Repetition, is_override};
use crate::schema::{BlockSchema, language};
use crate::syntax::{Attribute, Block, Body, Expr, Ident, Item, Name, SourceFile};
use crate::types::{Type, Value};

/// How many more unknown names in a module are compared with all that they may have meant.
pub struct Searches(Cell<usize>);

impl Default for Searches {
    fn default() -> Self {
        Self(Cell::new(limits::SEARCHED_NAMES))
    }
}

/// A part that has yet to be evaluated.
#[derive(Debug)]
pub struct Bound {
    pub part: Part,
    /// The numbers of the nodes that must be evaluated first.
    pub reads: Vec<usize>,
    pub findings: Vec<Finding>,
}

/// How much of what is found in a place stands.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Strictness {
    #[default]
    Full,
    /// `validate` does not look here, so errors are warnings.
    Lenient,
    /// The text is not in force. Its references are resolved for the editor alone.
    Muted,
}

/// What the place of an expression allows it to read.
#[derive(Clone, Default)]
struct Whereabouts {
    strictness: Strictness,
    repetition: Option<Repetition>,
    /// `validate` does not notice `each` and `count` in the inputs of a call that has none.
    in_inputs: bool,
    /// The resource that the expression belongs to.
    resource: Option<usize>,
    has_self: bool,
    /// The `check` block that the expression is in.
    check: Option<Name>,
    test: Option<Arc<test_files::TestScope>>,
    side: Option<Arc<side_files::SideScope>>,
}

/// Binds one part.
pub struct Binder<'a> {
    inputs: &'a Inputs,
    module: &'a Module,
    program: &'a Program,
    searches: &'a Searches,
    part: Part,
    reads: Vec<usize>,
    findings: Vec<Finding>,
    node: Option<Node>,
    /// It has asked something of the whole module, which no later analysis would compare.
    has_looked_further: Cell<bool>,
    place: Whereabouts,
    /// Iterators and `for` variables in scope.
    bound: Vec<Ident>,
    /// The first `backend` or `cloud` block.
    state_block: Option<Location>,
}

impl<'a> Binder<'a> {
    pub fn new(inputs: &'a Inputs, program: &'a Program, searches: &'a Searches) -> Self {
        Self {
            inputs,
            module: &inputs.module,
            program,
            searches,
            part: Part::default(),
            reads: Vec::new(),
            findings: Vec::new(),
            node: None,
            has_looked_further: Cell::new(false),
            place: Whereabouts::default(),
            bound: Vec::new(),
            state_block: None,
        }
    }

    pub fn declaration(mut self, node: Node) -> Bound {
        self.node = Some(node);
        let (repeat, tasks) = match node {
            Node::Local(index) => (None, self.local(index)),
            Node::Resource(index) => self.resource(index),
            Node::Expansion(index) => self.expansion(index),
            Node::Variable(index) => (None, self.variable(index)),
            Node::Inputs(index) => self.call_inputs(index),
            Node::Output(index) => (None, self.output(index)),
        };
        self.part.units = vec![Unit { kind: UnitKind::Plain, repeat, tasks }];
        self.finish()
    }

    /// All that is no node. `providers` are the configurations that the nodes use.
    pub fn rest<'p>(mut self, providers: impl Iterator<Item = &'p (Name, Option<Name>)>) -> Bound {
        if self.module.is_stack() {
            self.stack();
        } else {
            self.provider_blocks(&providers.collect());
            self.top_level();
        }
        self.value_files();
        self.test_files();
        self.side_files();
        self.report_requirements();
        self.check_tree();
        self.finish()
    }

    /// An expression that is no part of the module, as far as its names can be resolved.
    pub fn expression(mut self, file: &Arc<SourceFile>, expr: &Expr) -> Bound {
        self.at_most(Strictness::Muted, |this| this.resolve(file, expr));
        self.part.resolutions.iter_mut().for_each(|resolution| resolution.is_rejected = false);
        self.finish()
    }

    fn finish(mut self) -> Bound {
        let resolutions = &mut self.part.resolutions;
        resolutions.sort_by_key(|it| (it.at, !it.is_rejected));
        let is_settled = resolutions.iter().all(|it| !it.is_rejected && !matches!(it.meaning, Meaning::Unordered(_)));
        resolutions.dedup_by_key(|it| it.at);
        let is_reusable = is_settled && self.findings.is_empty() && !self.has_looked_further.get();
        let part = Part { is_reusable, ..self.part };
        Bound { part, reads: self.reads, findings: self.findings }
    }

    /// The top level of each file, and its blocks that declare no name.
    fn top_level(&mut self) {
        let module = self.module;
        let declarations = (module.variables.values().chain(module.outputs.values()).chain(module.resources.values()))
            .chain(module.calls.values().chain(module.configurations.values()));
        let bound_apart: FxHashSet<*const Block> =
            declarations.flat_map(|it| it.layers()).map(|(_, block)| Arc::as_ptr(block)).collect();
        let is_declared_check = |block: &Arc<Block>| {
            let declared = block.label(0).and_then(|name| module.checks.get(name));
            declared.is_some_and(|check| Arc::ptr_eq(&check.block, block))
        };
        for file in &module.files {
            self.place = Whereabouts::default();
            let mut contents = Contents::of_file(file);
            contents.items.retain(|(_, item)| item.as_block().is_none_or(|it| !bound_apart.contains(&Arc::as_ptr(it))));
            let sorted = self.language(&contents, language::configuration());
            for block in sorted.all_blocks() {
                self.place = Whereabouts::default();
                match block.node.kind.name.as_str() {
                    "terraform" => self.settings(block),
                    "language" => self.language_settings(block),
                    "locals" => self.locals_block(block),
                    "check" if is_declared_check(&block.node) => self.check(block),
                    _ if is_override(file) || !block.node.labels.is_empty() => {
                        self.resolve_muted(file, &block.node.body)
                    }
                    "moved" => self.moved(block),
                    "removed" => self.removed(block),
                    "import" => self.import(block),
                    _ => {}
                }
            }
        }
    }

    fn slot(&self, file: &Arc<SourceFile>) -> usize {
        self.program.slot_of(file)
    }

    fn table(&mut self, file: &Arc<SourceFile>) -> &mut FileNotes {
        let slot = self.slot(file);
        self.part.notes.of(slot)
    }

    fn report(&mut self, finding: impl Into<Finding>) {
        match self.place.strictness {
            Strictness::Full => self.findings.push(finding.into()),
            Strictness::Lenient => self.findings.push(finding.into().softened()),
            Strictness::Muted => {}
        }
    }

    /// The module, for questions that are not about the part in hand or the nodes that it reads.
    fn whole_module(&self) -> &'a Module {
        self.has_looked_further.set(true);
        self.module
    }

    fn may_declare(&self, name: &str) -> bool {
        self.whole_module().may_declare(name)
    }

    /// Takes one search for what a name may have meant, if any is left and its result would be shown.
    fn may_search(&self) -> bool {
        let Searches(left) = self.searches;
        self.has_looked_further.set(true);
        self.place.strictness != Strictness::Muted && left.replace(left.get().saturating_sub(1)) > 0
    }

    fn suggestions<'n>(&self, word: &str, candidates: impl IntoIterator<Item = &'n Name>) -> Vec<Name> {
        if self.may_search() { words::suggestions(word, candidates) } else { Vec::new() }
    }

    fn reject(&mut self, code: Code, file: &SourceFile, span: Span, summary: impl Into<String>) {
        self.report(Diagnostic::new(code, Severity::Error, file.location(span), summary));
    }

    /// Binds in a place that differs from this one as `change` says.
    fn within<T>(&mut self, change: impl FnOnce(&mut Whereabouts), bind: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.place.clone();
        change(&mut self.place);
        let result = bind(self);
        self.place = outer;
        result
    }

    fn at_most<T>(&mut self, strictness: Strictness, bind: impl FnOnce(&mut Self) -> T) -> T {
        self.within(|place| place.strictness = place.strictness.max(strictness), bind)
    }

    fn resolve_muted(&mut self, file: &Arc<SourceFile>, body: &Body) {
        body.items.iter().for_each(|item| self.resolve_item_muted(file, item));
    }

    fn resolve_item_muted(&mut self, file: &Arc<SourceFile>, item: &Item) {
        match item {
            Item::Attribute(attribute) => self.at_most(Strictness::Muted, |this| this.resolve(file, &attribute.value)),
            Item::Block(block) => self.resolve_muted(file, &block.body),
        }
    }

    /// Resolves the references in an argument, and leaves it to be evaluated.
    fn site(&mut self, argument: &InFile<Attribute>) -> BoundArgument {
        self.resolve(&argument.file, &argument.node.value);
        BoundArgument { slot: self.slot(&argument.file), attribute: argument.node.clone() }
    }

    fn task(&mut self, argument: &InFile<Attribute>, wanted: Wanted) -> Task {
        Task::Argument(self.site(argument), wanted)
    }

    fn add_unit(&mut self, kind: UnitKind, repeat: Option<Repeat>, tasks: Vec<Task>) {
        if !tasks.is_empty() {
            self.part.units.push(Unit { kind, repeat, tasks });
        }
    }

    /// Evaluates what may hold neither references nor function calls.
    fn with_constants<T>(&mut self, file: &Arc<SourceFile>, evaluate: impl FnOnce(&mut Evaluator) -> T) -> T {
        let slot = self.slot(file);
        let mut evaluator = Evaluator::of_constants(&file.path, slot).recording(Some(&mut self.part.notes));
        let result = evaluate(&mut evaluator);
        evaluator.into_findings().into_iter().for_each(|finding| self.report(finding));
        result
    }

    /// The value of an argument that must be a constant of a type, and not null.
    fn constant(&mut self, sorted: &Sorted, name: &str, ty: Type) -> Option<Value> {
        let InFile { file, node } = sorted.argument(name)?;
        let value =
            self.with_constants(file, |evaluator| evaluator.constant(Subject::Named(name), &node.value, &ty))?;
        if value.is_null() {
            self.reject(
                Code::TypeMismatch,
                file,
                node.value.span,
                format!("`{name}` must be {}, but this is null", ty.describe()),
            );
        }
        Some(value)
    }

    fn flag(&mut self, sorted: &Sorted, name: &str) -> Option<bool> {
        self.constant(sorted, name, Type::Bool)?.as_bool()
    }

    fn text(&mut self, sorted: &Sorted, name: &str) -> Option<Name> {
        self.constant(sorted, name, Type::String)?.as_str().cloned()
    }

    /// Checks a body that only the language has a say in.
    fn language<'f>(&mut self, contents: &Contents<'f>, schema: &Arc<BlockSchema>) -> Sorted<'f> {
        self.note_body(contents, BoundBody { language: Some(schema.clone()), ..BoundBody::default() });
        self.sort_items(contents, &items::Rules::of_language(schema))
    }

    /// The same for a nested block of a body whose schema is `parent`.
    fn nested<'f>(&mut self, block: &'f InFile<Block>, parent: &BlockSchema) -> Sorted<'f> {
        match parent.block(&block.node.kind.name) {
            Some(schema) => self.language(&Contents::of_block(block), &schema.body),
            None => Sorted::default(),
        }
    }

    /// Tells the editor that the keys of an argument's object are the names in a body's schema.
    fn note_object(&mut self, InFile { file, node }: &InFile<Attribute>, body: BoundBody) {
        let Some(schema) = &body.schema else { return };
        let (span, ty) = (node.value.span, schema.written_type());
        let table = self.table(file);
        table.wanted.push((span, ty));
        table.bodies.push(BoundBody { span, ..body });
    }

    fn note_body(&mut self, contents: &Contents, body: BoundBody) {
        for (file, span) in &contents.bodies {
            self.table(file).bodies.push(BoundBody { span: *span, ..body.clone() });
        }
    }
}

/// The body of a top-level block of the language.
fn schema_of(keyword: &str) -> &'static Arc<BlockSchema> {
    let top = language::configuration();
    top.block(keyword).map_or(top, |block| &block.body)
}
