//! The one walk that compares bodies with their schemas and resolves names. It needs no values.

mod addresses;
mod bodies;
mod calls;
mod history;
mod item_findings;
mod items;
mod lifecycle;
mod providers;
mod provisioners;
mod references;
mod resources;
mod schema_path;
mod settings;
mod test_files;
mod value_files;
mod values;

use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::items::{Contents, Sorted};
pub use self::providers::checkable;
use super::eval::Evaluator;
use super::program::{Program, Repeat, Site, Task, Unit, UnitKind, Wanted};
use super::words::{self, Subject};
use super::{BoundBody, FileTables, Finding, Inputs, order};
use crate::diagnostic::wording::quoted_list;
use crate::diagnostic::{Code, Diagnostic, Location, Severity, Span};
use crate::module::{InFile, Module, Repetition, is_override};
use crate::schema::{BlockSchema, language};
use crate::syntax::{Attribute, Block, Body, Ident, Item, Name, SourceFile};
use crate::types::{Type, Value};

/// How many unknown names in one module are compared with all that they may have meant.
const MOST_SEARCHES: usize = 200;

pub fn bind(inputs: &Inputs) -> (Program, Vec<FileTables>, Vec<Finding>) {
    let mut binder = Binder::new(inputs);
    binder.find_schemas();
    binder.declare_variables();
    binder.ordered_declarations();
    binder.call_inputs();
    binder.outputs();
    binder.provider_blocks();
    binder.top_level();
    binder.value_files();
    binder.test_files();
    binder.report_requirements();
    (binder.program, binder.tables, binder.findings)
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
struct Place {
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
}

struct Binder<'a> {
    inputs: &'a Inputs,
    module: &'a Module,
    program: Program,
    tables: Vec<FileTables>,
    findings: Vec<Finding>,
    slots: FxHashMap<*const SourceFile, usize>,
    place: Place,
    /// Iterators and `for` variables in scope.
    bound: Vec<Ident>,
    /// The locals, resources, calls and variables that the declaration in hand reads, numbered in that order.
    reads: Vec<usize>,
    /// The `check` block of each data source that is in one.
    scoped: FxHashMap<*const Block, Name>,
    /// The provider configurations, by local name and alias, that something uses.
    used_providers: FxHashSet<(Name, Option<Name>)>,
    /// The first `backend` or `cloud` block.
    state_block: Option<Location>,
    /// What is left of [`MOST_SEARCHES`].
    searches: Cell<usize>,
}

impl<'a> Binder<'a> {
    fn new(inputs: &'a Inputs) -> Self {
        let module = &*inputs.module;
        let value_files = inputs.value_files.iter().map(|values| &values.file);
        let files: Vec<_> = module.files.iter().chain(value_files).chain(&inputs.test_files).cloned().collect();
        let scoped = module.checks.iter().flat_map(|(name, check)| {
            check.block.body.blocks_of("data").map(move |data| (Arc::as_ptr(data), name.clone()))
        });
        Self {
            inputs,
            module,
            tables: files.iter().map(|_| FileTables::default()).collect(),
            slots: files.iter().map(Arc::as_ptr).zip(0..).collect(),
            program: Program { files, ..Program::default() },
            findings: module.problems.iter().cloned().map(Finding::from).collect(),
            place: Place::default(),
            bound: Vec::new(),
            reads: Vec::new(),
            scoped: scoped.collect(),
            used_providers: FxHashSet::default(),
            state_block: None,
            searches: Cell::new(MOST_SEARCHES),
        }
    }

    /// Binds the declarations that others can read, and puts them in the order of evaluation.
    fn ordered_declarations(&mut self) {
        let module = self.module;
        let (mut units, mut edges) = (Vec::new(), Vec::new());
        let mut add = |binder: &mut Self, bind: fn(&mut Self, usize) -> Unit, count: usize| {
            for index in 0..count {
                binder.place = Place::default();
                units.push(Some(bind(binder, index)));
                edges.push(std::mem::take(&mut binder.reads));
            }
        };
        add(self, Self::local, module.locals.len());
        add(self, Self::resource, module.resources.len());
        add(self, Self::expansion, module.calls.len());
        add(self, Self::variable_rules, module.variables.len());
        self.place = Place::default();
        for mut component in order::components(&edges) {
            component.sort_unstable();
            if component.len() > 1 || edges[component[0]].contains(&component[0]) {
                self.report_cycle(&component);
            }
            self.program.units.extend(component.iter().filter_map(|&node| units[node].take()));
        }
    }

    /// The name and the place of the declaration with this number.
    fn node(&self, node: usize) -> (String, Location) {
        let Module { locals, resources, calls, variables, .. } = self.module;
        if let Some((name, local)) = locals.get_index(node) {
            (format!("local.{name}"), local.file.location(local.node.name.span))
        } else if let Some((address, resource)) = resources.get_index(node - locals.len()) {
            (address.to_string(), resource.header())
        } else if let Some((name, call)) = calls.get_index(node - locals.len() - resources.len()) {
            (format!("module.{name}"), call.header())
        } else {
            let variable = &variables[node - self.variable_node(0)];
            (format!("var.{}", variable.name().name), variable.header())
        }
    }

    /// A variable is read only after its validation rules have run.
    fn variable_node(&self, index: usize) -> usize {
        self.module.locals.len() + self.module.resources.len() + self.module.calls.len() + index
    }

    fn report_cycle(&mut self, members: &[usize]) {
        const MOST_RELATED: usize = 8;
        let (name, location) = self.node(members[0]);
        let summary = match members {
            [_] => format!("`{name}` depends on itself"),
            _ => format!("{} depend on each other", quoted_list(members.iter().map(|&node| self.node(node).0), "and")),
        };
        let others = members[1..].iter().take(MOST_RELATED).map(|&node| self.node(node).1);
        let diagnostic = Diagnostic::error(Code::ReferenceCycle, location, summary);
        self.report(others.fold(diagnostic, |diagnostic, other| diagnostic.with_related(other, "part of the cycle")));
    }

    /// The top level of each file, and its blocks that declare no name.
    fn top_level(&mut self) {
        let module = self.module;
        let declarations = (module.variables.values().chain(module.outputs.values()).chain(module.resources.values()))
            .chain(module.calls.values().chain(module.checks.values()).chain(module.configurations.values()));
        let declared: FxHashSet<*const Block> =
            declarations.flat_map(|it| it.layers()).map(|(_, block)| Arc::as_ptr(block)).collect();
        for file in &module.files {
            self.place = Place::default();
            let sorted = self.language(&Contents::of_file(file), language::configuration());
            for block in sorted.all_blocks() {
                self.place = Place::default();
                match block.node.kind.name.as_str() {
                    "terraform" => self.settings(block),
                    "locals" => self.locals_block(block),
                    _ if !declared.contains(&Arc::as_ptr(&block.node))
                        && (is_override(file) || !block.node.labels.is_empty()) =>
                    {
                        self.resolve_muted(file, &block.node.body);
                    }
                    "check" => self.check(block),
                    "moved" => self.moved(block),
                    "removed" => self.removed(block),
                    "import" => self.import(block),
                    _ => {}
                }
            }
        }
    }

    fn slot(&self, file: &Arc<SourceFile>) -> usize {
        self.slots[&Arc::as_ptr(file)]
    }

    fn table(&mut self, file: &Arc<SourceFile>) -> &mut FileTables {
        let slot = self.slot(file);
        &mut self.tables[slot]
    }

    fn report(&mut self, finding: impl Into<Finding>) {
        match self.place.strictness {
            Strictness::Full => self.findings.push(finding.into()),
            Strictness::Lenient => self.findings.push(finding.into().softened()),
            Strictness::Muted => {}
        }
    }

    /// Takes one search for what a name may have meant, if any is left and its result would be shown.
    fn may_search(&self) -> bool {
        self.place.strictness != Strictness::Muted && self.searches.replace(self.searches.get().saturating_sub(1)) > 0
    }

    fn suggestions<'n>(&self, word: &str, candidates: impl IntoIterator<Item = &'n Name>) -> Vec<Name> {
        if self.may_search() { words::suggestions(word, candidates) } else { Vec::new() }
    }

    fn reject(&mut self, code: Code, file: &SourceFile, span: Span, summary: impl Into<String>) {
        self.report(Diagnostic::new(code, Severity::Error, file.location(span), summary));
    }

    /// Binds in a place that differs from this one as `change` says.
    fn within<T>(&mut self, change: impl FnOnce(&mut Place), bind: impl FnOnce(&mut Self) -> T) -> T {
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
    fn site(&mut self, argument: &InFile<Attribute>) -> Site {
        self.resolve(&argument.file, &argument.node.value);
        Site { slot: self.slot(&argument.file), attribute: argument.node.clone() }
    }

    fn task(&mut self, argument: &InFile<Attribute>, wanted: Wanted) -> Task {
        Task::Argument(self.site(argument), wanted)
    }

    fn add_unit(&mut self, kind: UnitKind, repeat: Option<Repeat>, tasks: Vec<Task>) {
        if !tasks.is_empty() {
            self.program.units.push(Unit { kind, repeat, tasks });
        }
    }

    /// Evaluates what may hold neither references nor function calls.
    fn with_constants<T>(&mut self, file: &Arc<SourceFile>, evaluate: impl FnOnce(&mut Evaluator) -> T) -> T {
        let slot = self.slot(file);
        let mut evaluator = Evaluator::of_constants(&file.path, slot).recording(&mut self.tables);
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
