//! Infers the type, and the value where it is constant, of every expression, in one view.

mod arguments;
mod blocks;
mod budget;
mod calls;
mod choice;
mod configuration;
mod constraint;
mod dropped;
mod expr;
mod loops;
mod repetition;
mod template;
mod template_file;
mod traversal;
mod units;
mod variables;

use rustc_hash::FxHashMap;

use self::budget::Budget;
pub use self::configuration::Configuration;
use super::grading::Unreached;
use super::nodes::Node;
use super::program::{Program, Rejected};
use super::tables::{FileNotes, Notes};
use super::words::{self, Subject};
use super::{Binding, Finding, Inputs, TemplateReader};
use crate::diagnostic::{FilePath, Location, Related, Span};
use crate::limits;
use crate::module::Module;
use crate::syntax::{Expr, Name};
use crate::types::{Mismatch, MismatchReason, Type, Value, View, check, convert};

/// What a reference to a node yields. Only resources and module calls can have several instances.
#[derive(Clone, Debug)]
pub struct Instances {
    pub value: Value,
    /// The value of its `count` or `for_each`, if that is valid.
    pub repeated_by: Option<Value>,
}

/// The module's outputs by name, from what all its nodes yield.
pub fn outputs(module: &Module, values: &[Instances]) -> impl Iterator<Item = (Name, Value)> {
    let values = values[Node::Output(0).number(module)..].iter().map(|output| output.value.clone());
    module.outputs.keys().cloned().zip(values)
}

impl Default for Instances {
    fn default() -> Self {
        Self { value: Value::ANY, repeated_by: None }
    }
}

pub struct Outcome {
    pub yielded: Instances,
    pub findings: Vec<Finding>,
    pub unreached: Unreached,
    pub is_reusable: bool,
    pub elements_left: usize,
}

/// What a name that nothing binds refers to.
#[derive(Clone, Copy)]
enum Scope<'a> {
    Module(&'a Inputs, &'a Program),
    /// Neither references nor functions are allowed.
    Constant,
    /// A template file, or a validation rule of another module: only these variables are known.
    Isolated(&'a FxHashMap<Name, Value>),
}

/// Which failures are reported.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Voice {
    All,
    /// In code that today's constants keep from running, a failure that rests on those constants is expected.
    TypesOnly,
    Quiet,
}

/// What a failure rests on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fault {
    Type,
    Value,
}

pub struct Evaluator<'a> {
    scope: Scope<'a>,
    view: View,
    path: FilePath,
    slot: Option<usize>,
    /// What each node yields, by its number.
    values: &'a [Instances],
    /// The node in hand, and what it yields so far: it may read itself.
    node: Option<Node>,
    yielded: Instances,
    rejected: Option<&'a Rejected>,
    /// `each`, `count`, `self`, iterators and `for` variables, innermost last.
    bound: Vec<(Name, Value)>,
    templates: Option<TemplateReader<'a>>,
    tables: Option<&'a mut Notes>,
    /// Within one turn of an unrolled loop, whose values hold for that turn alone.
    in_turn: bool,
    budget: Budget,
    voice: Voice,
    /// Counts the failures that would stop Terraform, reported or not.
    failures: usize,
    findings: Vec<Finding>,
    unreached: Unreached,
    /// The collection that an output shows, which is sensitive if its elements are.
    exposed: Option<Span>,
    /// See [`super::program::Part::is_reusable`].
    is_reusable: bool,
}

impl<'a> Evaluator<'a> {
    fn new(scope: Scope<'a>, view: View, path: FilePath) -> Self {
        Self {
            scope,
            view,
            path,
            slot: None,
            values: &[],
            node: None,
            yielded: Instances::default(),
            rejected: None,
            bound: Vec::new(),
            templates: None,
            tables: None,
            in_turn: false,
            budget: Budget::of(limits::MODULE_ELEMENTS),
            voice: Voice::All,
            failures: 0,
            findings: Vec::new(),
            unreached: Unreached::default(),
            exposed: None,
            is_reusable: true,
        }
    }

    pub fn of_module(inputs: &'a Inputs, program: &'a Program, view: View, values: &'a [Instances]) -> Self {
        Self { values, ..Self::new(Scope::Module(inputs, program), view, inputs.module.dir.clone()) }
    }

    /// For the part of a node, or else of the rest of the module.
    pub fn within(self, node: Option<Node>, rejected: &'a Rejected) -> Self {
        let yielded = node.map(|node| self.yielded_by(node).clone()).unwrap_or_default();
        Self { node, yielded, rejected: Some(rejected), ..self }
    }

    /// For what Terraform reads before it evaluates anything: defaults, settings and value files.
    pub fn of_constants(path: &FilePath, slot: usize) -> Self {
        Self { slot: Some(slot), ..Self::new(Scope::Constant, View::Validate, path.clone()) }
    }

    pub fn reading(self, templates: TemplateReader<'a>) -> Self {
        Self { templates: Some(templates), ..self }
    }

    pub fn recording(self, tables: Option<&'a mut Notes>) -> Self {
        Self { tables, ..self }
    }

    /// With what earlier parts have left of [`limits::MODULE_ELEMENTS`].
    pub fn spending(self, elements: usize) -> Self {
        Self { budget: Budget::of(elements), ..self }
    }

    pub fn quietly(self) -> Self {
        Self { voice: Voice::Quiet, ..self }
    }

    pub fn evaluate_with(mut self, bindings: &[&Binding], expr: &Expr) -> Value {
        self.bound.extend(bindings.iter().map(|binding| (binding.name.clone(), binding.value.clone())));
        self.expr(expr)
    }

    pub fn into_findings(self) -> Vec<Finding> {
        self.findings
    }

    fn enter(&mut self, slot: usize) {
        if let Scope::Module(_, program) = self.scope
            && self.slot != Some(slot)
        {
            (self.slot, self.path) = (Some(slot), program.files[slot].path.clone());
        }
    }

    fn yielded_by(&self, node: Node) -> &Instances {
        match self.scope {
            Scope::Module(inputs, _) if self.node != Some(node) => &self.values[node.number(&inputs.module)],
            _ => &self.yielded,
        }
    }

    fn at(&self, span: Span) -> Location {
        Location { path: self.path.clone(), span }
    }

    fn is_planning(&self) -> bool {
        self.view == View::Plan
    }

    fn table(&mut self) -> Option<&mut FileNotes> {
        if self.in_turn { None } else { Some(self.tables.as_mut()?.of(self.slot?)) }
    }

    fn record(&mut self, span: Span, value: &Value) {
        if let Some(table) = self.table() {
            table.values.push((span, value.clone()));
        }
    }

    /// Brings a name into scope until the caller truncates `bound`.
    fn bind(&mut self, name: &Name, value: Value, definition: Span, scope: Span) {
        if let Some(table) = self.table() {
            table.bindings.push(Binding { name: name.clone(), value: value.clone(), definition, scope });
        }
        self.bound.push((name.clone(), value));
    }

    /// Notes a failure, and words it only if it will be reported. What fails has no type.
    fn fail<F: Into<Finding>>(&mut self, fault: Fault, word: impl FnOnce(&Self) -> F) -> Value {
        self.failures += 1;
        if self.voice == Voice::All || (self.voice == Voice::TypesOnly && fault == Fault::Type) {
            self.findings.push(word(self).into());
        }
        Value::ANY
    }

    /// Reports what is no failure of evaluation, though it is likely a mistake. Each is raised in one view only.
    fn remark<F: Into<Finding>>(&mut self, word: impl FnOnce(&Self) -> F) {
        if self.voice != Voice::Quiet && (self.is_planning() || matches!(self.scope, Scope::Constant)) {
            self.findings.push(word(self).into().softened());
        }
    }

    /// Evaluates what may never run. Its failures stop nothing, and `validate` does not report them.
    fn perhaps<T>(&mut self, voice: Voice, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.voice, self.failures);
        self.voice = self.voice.max(if self.is_planning() { voice } else { Voice::Quiet });
        let result = evaluate(self);
        (self.voice, self.failures) = outer;
        result
    }

    /// The value, unless evaluating it failed.
    pub fn attempt(&mut self, expr: &Expr) -> Option<Value> {
        let before = self.failures;
        let value = self.expr(expr);
        (self.failures == before).then_some(value)
    }

    /// Converts the value of `expr`, or reports why that fails.
    pub fn converted(&mut self, subject: Subject, expr: &Expr, value: &Value, wanted: &Type) -> Option<Value> {
        convert(value, wanted).map_err(|mismatch| self.mismatch(subject, expr, value, wanted, mismatch)).ok()
    }

    /// As [`Self::converted`], where only the verdict matters.
    fn fits(&mut self, subject: Subject, expr: &Expr, value: &Value, wanted: &Type) -> bool {
        check(value, wanted).map_err(|mismatch| self.mismatch(subject, expr, value, wanted, mismatch)).is_ok()
    }

    fn mismatch(&mut self, subject: Subject, expr: &Expr, value: &Value, wanted: &Type, mismatch: Box<Mismatch>) {
        let fault = if matches!(mismatch.reason, MismatchReason::Text(_)) { Fault::Value } else { Fault::Type };
        self.fail(fault, |this| words::mismatch(&this.path, subject, expr, &value.ty, wanted, mismatch));
    }

    /// Points the findings since `since` at the declaration that wants the value.
    pub fn relate(&mut self, since: usize, declaration: impl FnOnce() -> Location, message: &str) {
        if let [first, ..] = &mut self.findings[since..] {
            first.diagnostic.related.push(Related { location: declaration(), message: message.to_owned() });
        }
    }

    /// Records the type wanted of an argument's value.
    pub fn want(&mut self, expr: &Expr, wanted: &Type) {
        if let Some(table) = self.table() {
            table.wanted.push((expr.span, wanted.clone()));
        }
    }
}
