//! Expressions in a file that is no part of a module, and has names and functions of its own.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::evidence::Evidence;
use super::{Budget, Env, Evaluator, Fault, NodeValue, Scope};
use crate::analysis::notes::{FileNotes, Notes};
use crate::analysis::uses::BuiltIn;
use crate::analysis::words::{self, Subject};
use crate::analysis::{Finding, TemplateFile, Variable};
use crate::diagnostic::wording::nearest;
use crate::diagnostic::{Code, FilePath, Span};
use crate::functions::{FileContents, Files, Function};
use crate::module::{Declaration, Module};
use crate::schema::Provider;
use crate::syntax::{Call, Expr, Name, Step};
use crate::types::{ObjectType, Phase, Type, Value};

/// What a kind of file gives its expressions. They are evaluated with real values, as those of a plan are.
pub trait Dialect: Files {
    /// What a name that nothing binds yields, and how many of the steps after it that takes.
    fn read(&self, root: &Name, span: Span, steps: &[Step]) -> Result<(Value, usize), Box<Finding>>;

    /// Sorted by name.
    fn functions(&self) -> &'static [&'static Function];

    /// The result of a call that suits its signature, where that depends on the place. Otherwise it is `unplaced`.
    fn result(&self, call: &Call, arguments: &[Value], unplaced: Value) -> Result<Value, Box<Finding>>;

    fn template(&self, path: &Path) -> Option<Arc<TemplateFile>>;
}

pub struct Evaluated {
    pub value: Value,
    pub findings: Vec<Finding>,
    pub elements_left: usize,
}

/// `notes` gets the value of each part of the expression.
pub fn evaluate_in(
    dialect: &dyn Dialect,
    path: &FilePath,
    expr: &Expr,
    elements: usize,
    notes: Option<&mut FileNotes>,
) -> Evaluated {
    let (env, mut recorded) = (Outside(dialect), Notes::default());
    let mut evaluator = Evaluator {
        env: Some(&env),
        slot: Some(0),
        evidence: Some(Evidence::default()),
        ..Evaluator::new(Scope::Dialect(dialect), Phase::Plan, path.clone())
    }
    .spending(Budget::of_instance(elements))
    .recording(notes.is_some().then_some(&mut recorded));
    let value = evaluator.expr(expr);
    let findings = evaluator.take_failures().into_iter().map(|it| Finding::new(it.diagnostic, it.cause)).collect();
    let elements_left = evaluator.elements_left();
    if let Some(notes) = notes {
        notes.values.append(&mut recorded.of(0).values);
        notes.bindings.append(&mut recorded.of(0).bindings);
    }
    Evaluated { value, findings, elements_left }
}

/// Converts what `expr` has yielded for the argument `name`.
pub fn fit_argument(path: &FilePath, name: &str, expr: &Expr, value: &Value, wanted: &Type) -> (Value, Vec<Finding>) {
    let mut evaluator = Evaluator::of_constants(path, 0);
    let converted = evaluator.converted(Subject::Named(name), expr, value, wanted);
    (converted.unwrap_or(Value::FAILED), evaluator.findings)
}

/// The same for a root's variable, with a warning for what the conversion drops.
pub fn fit_root_variable(
    path: &FilePath,
    expr: &Expr,
    value: Value,
    (variable, declaration): (&Variable, &Declaration),
) -> (Value, Vec<Finding>) {
    let mut evaluator = Evaluator::of_constants(path, 0);
    let converted = evaluator.fit_variable(&declaration.name().name, expr, value, variable, declaration);
    (converted.map_or(Value::FAILED, |it| it.marked(variable.marks())), evaluator.findings)
}

impl Evaluator<'_> {
    pub(super) fn dialect_function(&mut self, dialect: &dyn Dialect, call: &Call) -> Option<&'static Function> {
        let (all, name) = (dialect.functions(), call.name.name.as_str());
        let found = all.binary_search_by_key(&name, |function| function.name).ok();
        if found.is_none() {
            self.fail(Fault::Value, |this| {
                let near = nearest(name, all.iter().map(|it| it.name)).into_iter().map(Name::new).collect();
                let summary = format!("There is no function `{name}` in this kind of file");
                words::unknown_name(Code::UnknownFunction, this.at(call.name.span), summary, near)
            });
        }
        found.map(|at| all[at])
    }

    pub(super) fn placed_result(&mut self, call: &Call, arguments: &[Value], unplaced: Value) -> Value {
        let Scope::Dialect(dialect) = self.scope else { return unplaced };
        dialect.result(call, arguments, unplaced).unwrap_or_else(|finding| self.fail(Fault::Value, |_| *finding))
    }
}

/// The environment where there is no module.
struct Outside<'a>(&'a dyn Dialect);

impl Files for Outside<'_> {
    fn read_file(&self, path: &str) -> FileContents {
        self.0.read_file(path)
    }

    fn list_files(&self, folder: &str) -> Option<Arc<[String]>> {
        self.0.list_files(folder)
    }

    fn absolute_path(&self, path: &str) -> Option<String> {
        self.0.absolute_path(path)
    }
}

impl Env for Outside<'_> {
    fn is_general(&self) -> bool {
        false
    }

    fn is_root(&self) -> bool {
        false
    }

    fn read(&self, _: usize, _: Option<&Name>) -> NodeValue {
        NodeValue::default()
    }

    fn built_in(&self, _: BuiltIn) -> Value {
        Value::ANY
    }

    fn template(&self, path: &Path) -> Option<Arc<TemplateFile>> {
        self.0.template(path)
    }

    fn uncertain_source(&self, _: &Arc<ObjectType>) -> Option<Arc<Provider>> {
        None
    }

    fn whole_module(&self) -> &Module {
        static EMPTY: LazyLock<Module> = LazyLock::new(|| Module::new(Path::new("").into(), Vec::new(), false));
        &EMPTY
    }

    fn wants_rendered(&self, _: &TemplateFile, _: &Type) -> bool {
        true
    }

    fn note_rendered(&self, _: &TemplateFile, _: &Type) {}
}
