//! Infers the type, and the value where it is known, of every expression, in one view and one environment.

mod arguments;
mod blocks;
mod budget;
mod calls;
mod choice;
mod constraint;
mod declared;
pub mod dialect;
mod dropped;
mod env;
mod evidence;
mod expr;
mod instance;
mod loops;
mod naming;
mod rendering;
mod repetition;
mod template;
mod template_file;
mod traversal;
mod units;
mod variables;
mod watch;

use rustc_hash::FxHashMap;

pub use self::budget::Budget;
pub use self::declared::{Declared, Renderings};
pub use self::env::{Env, NodeValue};
use self::evidence::Evidence;
pub use self::instance::{Failure, InstanceKey, Repeats};
use self::naming::Naming;
pub use self::rendering::keys_of;
use self::rendering::{Decoder, Run};
pub use self::variables::given_value;
pub use self::watch::Watcher;
use super::grading::Unreached;
use super::nodes::Node;
use super::notes::{FileNotes, Notes};
use super::program::{Part, Program};
use super::words::{self, Subject};
use super::written::Written;
use super::{Binding, Finding, Inputs};
use crate::diagnostic::{FilePath, Location, Related, Span};
use crate::functions::{Files, NoFiles};
use crate::limits;
use crate::syntax::{Expr, Name};
use crate::types::{Mismatch, MismatchReason, Phase, Type, Value, check, convert};

pub struct Outcome {
    pub yielded: NodeValue,
    pub findings: Vec<Finding>,
    pub unreached: Unreached,
    pub elements_left: usize,
}

/// One part of a module.
#[derive(Clone, Copy)]
pub struct PartOfModule<'a> {
    pub inputs: &'a Inputs,
    pub program: &'a Program,
    /// Nothing for the rest of the module.
    pub node: Option<Node>,
    pub part: &'a Part,
    /// See [`super::program::Placed::reads`].
    pub reads: &'a [usize],
}

/// What a name that nothing binds refers to.
#[derive(Clone, Copy)]
enum Scope<'a> {
    Module(PartOfModule<'a>),
    /// Neither references nor functions are allowed.
    Constant,
    /// A validation rule of another module: only these variables are known.
    Rule(&'a FxHashMap<Name, Value>),
    Dialect(&'a dyn dialect::Dialect),
    Template,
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
    /// Nothing where only constants count.
    env: Option<&'a dyn Env>,
    phase: Phase,
    path: FilePath,
    slot: Option<usize>,
    /// What the node in hand yields so far: it may read itself.
    yielded: NodeValue,
    /// `each`, `count`, `self`, iterators and `for` variables, innermost last.
    bound: Vec<(Name, Value)>,
    /// The variables of a template, which `bound` hides.
    given: FxHashMap<Name, Value>,
    tables: Option<&'a mut Notes>,
    /// Within one turn of an unrolled loop, whose values hold for that turn alone.
    in_turn: bool,
    budget: Budget,
    voice: Voice,
    /// Counts the failures that would stop Terraform, reported or not.
    failures: usize,
    /// Counts the calls that may fail in Terraform, though they did not here.
    doubts: usize,
    findings: Vec<Finding>,
    unreached: Unreached,
    /// The collection that an output shows, which is sensitive if its elements are.
    exposed: Option<Span>,
    /// Set while the argument of a function that decodes a template's result is evaluated.
    decoder: Option<Decoder>,
    /// Where they are wanted, the stretches of the outermost template.
    runs: Option<Vec<Run>>,
    /// The items of the body in hand, where their values are wanted.
    written: Option<Vec<(Name, Written)>>,
    /// Kept only for an instance, whose failures are explained by its values.
    evidence: Option<Evidence>,
    naming: Option<Naming>,
}

impl<'a> Evaluator<'a> {
    fn new(scope: Scope<'a>, phase: Phase, path: FilePath) -> Self {
        Self {
            scope,
            env: None,
            phase,
            path,
            slot: None,
            yielded: NodeValue::default(),
            bound: Vec::new(),
            given: FxHashMap::default(),
            tables: None,
            in_turn: false,
            budget: Budget::of(limits::MODULE_ELEMENTS),
            voice: Voice::All,
            failures: 0,
            doubts: 0,
            findings: Vec::new(),
            unreached: Unreached::default(),
            exposed: None,
            decoder: None,
            runs: None,
            written: None,
            evidence: None,
            naming: None,
        }
    }

    pub fn of_part(of: PartOfModule<'a>, phase: Phase, env: &'a dyn Env) -> Self {
        let own = of.node.filter(|node| matches!(node, Node::Variable(_)));
        Self {
            env: Some(env),
            yielded: own.map(|node| env.read(node.number(&of.inputs.module), None)).unwrap_or_default(),
            evidence: (!env.is_general()).then(Evidence::default),
            naming: env.names_unknowns().then(Naming::default),
            ..Self::new(Scope::Module(of), phase, of.inputs.module.dir.clone())
        }
    }

    /// For what Terraform reads before it evaluates anything: defaults, settings and value files.
    pub fn of_constants(path: &FilePath, slot: usize) -> Self {
        Self { slot: Some(slot), ..Self::new(Scope::Constant, Phase::Validate, path.clone()) }
    }

    pub fn recording(self, tables: Option<&'a mut Notes>) -> Self {
        Self { tables, ..self }
    }

    pub fn spending(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    pub fn quietly(self) -> Self {
        Self { voice: Voice::Quiet, ..self }
    }

    pub fn evaluate_with(mut self, bindings: &[&Binding], slot: usize, expr: &Expr) -> Value {
        self.enter(slot);
        self.bound.extend(bindings.iter().map(|binding| (binding.name.clone(), binding.value.clone())));
        self.expr(expr)
    }

    pub fn into_findings(self) -> Vec<Finding> {
        self.findings
    }

    fn enter(&mut self, slot: usize) {
        if let Scope::Module(PartOfModule { program, .. }) = self.scope
            && self.slot != Some(slot)
        {
            (self.slot, self.path) = (Some(slot), program.files[slot].path.clone());
        }
    }

    fn read(&self, node: Node) -> NodeValue {
        match (self.scope, self.env) {
            (Scope::Module(of), Some(env)) => env.read(node.number(&of.inputs.module), None),
            _ => NodeValue::default(),
        }
    }

    fn files(&self) -> &'a dyn Files {
        self.env.map_or(&NoFiles, |env| env)
    }

    fn at(&self, span: Span) -> Location {
        Location { path: self.path.clone(), span }
    }

    fn is_planning(&self) -> bool {
        self.phase == Phase::Plan
    }

    /// Whether the values are those of one instance of the module.
    fn is_exact(&self) -> bool {
        self.evidence.is_some()
    }

    /// Whether code is judged that some inputs would run, though these values do not say so.
    fn speculates(&self) -> bool {
        self.is_planning() && !self.is_exact()
    }

    fn table(&mut self) -> Option<&mut FileNotes> {
        if self.in_turn { None } else { Some(self.tables.as_mut()?.of(self.slot?)) }
    }

    /// Notes a value on the way to that of the expression in hand.
    fn record(&mut self, span: Span, value: &Value) {
        self.tabulate(span, value);
        self.show_step(span, value);
    }

    fn tabulate(&mut self, span: Span, value: &Value) {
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
            let finding = word(self).into();
            match self.evidence {
                Some(_) => self.explain(fault, finding),
                None => self.findings.push(finding),
            }
        }
        Value::FAILED
    }

    /// Reports what is no failure of evaluation, though it is likely a mistake. Each is raised in one view only.
    fn remark<F: Into<Finding>>(&mut self, word: impl FnOnce(&Self) -> F) {
        if self.voice != Voice::Quiet && (self.speculates() || matches!(self.scope, Scope::Constant)) {
            self.findings.push(word(self).into().softened());
        }
    }

    /// Evaluates what may never run. Its failures stop nothing, and `validate` does not report them.
    fn perhaps<T>(&mut self, voice: Voice, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.voice, self.failures);
        self.voice = self.voice.max(if self.speculates() { voice } else { Voice::Quiet });
        let result = self.unwritten(evaluate);
        (self.voice, self.failures) = outer;
        result
    }

    /// Evaluates what is no part of the value of the body in hand.
    fn unwritten<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.written.take();
        let result = evaluate(self);
        self.written = outer;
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
