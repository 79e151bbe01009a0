//! Values given to variables, by a default, a value file or a module call, and the rules that they must meet.

use rustc_hash::FxHashMap;

use super::{Evaluator, Fault, Scope, Voice};
use crate::analysis::words::Subject;
use crate::analysis::{Cause, Finding, Variable};
use crate::diagnostic::{Code, Diagnostic, FilePath, Location, Severity};
use crate::module::{Declaration, Module};
use crate::syntax::{Attribute, Expr, Name};
use crate::types::{Marks, Phase, Type, Value, convert};

/// A value for a variable that has the right type.
pub struct Given {
    pub name: Name,
    pub location: Location,
    pub value: Value,
}

/// What a constant makes of a root's variable. `trace` gives the value its origins.
pub fn given_value(
    path: &FilePath,
    expr: &Expr,
    variable: &Variable,
    declaration: &Declaration,
    trace: impl FnOnce(Value) -> Value,
) -> Result<Value, Vec<Diagnostic>> {
    let mut evaluator = Evaluator::of_constants(path, 0);
    let name = &declaration.name().name;
    let value =
        evaluator.attempt(expr).and_then(|it| evaluator.fit_variable(name, expr, trace(it), variable, declaration));
    let errors = evaluator.findings.into_iter().map(|it| it.diagnostic).filter(|it| it.severity == Severity::Error);
    value.map(|value| value.marked(variable.marks())).ok_or_else(|| errors.collect())
}

impl Evaluator<'_> {
    /// Evaluates and converts, with a warning for what the conversion drops.
    pub fn constant(&mut self, subject: Subject, expr: &Expr, wanted: &Type) -> Option<Value> {
        self.constant_with_marks(subject, expr, wanted, Marks::NONE)
    }

    pub fn constant_with_marks(&mut self, subject: Subject, expr: &Expr, wanted: &Type, marks: Marks) -> Option<Value> {
        self.want(expr, wanted);
        let value = self.attempt(expr)?.marked(marks);
        let converted = self.converted(subject, expr, &value, wanted)?;
        self.check_dropped(expr, Some(&value.ty), wanted);
        Some(converted)
    }

    /// Checks an argument that sets a variable.
    pub fn given(&mut self, argument: &Attribute, variable: &Variable, declaration: &Declaration) -> Option<Given> {
        let (name, expr) = (&argument.name.name, &argument.value);
        self.want(expr, &variable.ty);
        let value = self.attempt(expr)?;
        let since = self.findings.len();
        let value = self.fit_variable(name, expr, value, variable, declaration);
        let typed = || {
            declaration
                .attribute("type")
                .map_or_else(|| declaration.header(), |(file, ty)| file.location(ty.value.span))
        };
        self.relate(since, typed, "the variable is declared here");
        Some(Given { name: name.clone(), location: self.at(expr.span), value: value? })
    }

    pub(super) fn fit_variable(
        &mut self,
        name: &Name,
        expr: &Expr,
        value: Value,
        variable: &Variable,
        declaration: &Declaration,
    ) -> Option<Value> {
        let refuse = |this: &mut Self, code: Code, summary: String| {
            this.fail(Fault::Value, |this| Diagnostic::error(code, this.at(expr.span), summary));
            None
        };
        if value.is_null() && !variable.nullable {
            let summary = format!("`{name}` cannot be null: it is not nullable and has no default");
            return variable.default.clone().or_else(|| refuse(self, Code::TypeMismatch, summary));
        }
        if value.deep_marks().ephemeral && !variable.ephemeral {
            return refuse(
                self,
                Code::EphemeralValue,
                format!("This value is ephemeral, but the variable `{name}` is not"),
            );
        }
        let value = value.marked(variable.marks());
        // The converted value is needed only for the rules.
        let converted = if self.is_exact()
            || matches!(self.scope, Scope::Constant)
            || declaration.block.body.blocks_of("validation").next().is_some()
        {
            self.converted(Subject::Named(name), expr, &value, &variable.ty)?
        } else {
            let kept = if value.ty == variable.ty { value.clone() } else { Value::ANY };
            self.fits(Subject::Named(name), expr, &value, &variable.ty).then_some(kept)?
        };
        self.check_dropped(expr, Some(&value.ty), &variable.ty);
        Some(converted)
    }

    /// Runs the `validation` rules of `module` on the values that it is given, which may read one another.
    pub fn check_rules(&mut self, module: &Module, given: Vec<Given>) {
        let rules = |given: &Given| module.variables[&given.name].block.body.blocks_of("validation");
        if !given.iter().any(|given| given.value.is_known() && rules(given).next().is_some()) {
            return;
        }
        let values: FxHashMap<Name, Value> =
            given.iter().map(|given| (given.name.clone(), given.value.clone())).collect();
        for given in given.iter().filter(|given| given.value.is_known()) {
            let file = &module.variables[&given.name].file;
            let evaluate = |expr: &Expr, wanted: &Type, phase: Phase| {
                let mut inner =
                    Evaluator { voice: Voice::Quiet, ..Evaluator::new(Scope::Rule(&values), phase, file.path.clone()) };
                convert(&inner.attempt(expr)?, wanted).ok()
            };
            let broken = rules(given).find_map(|rule| {
                let condition = &rule.body.attribute("condition")?.value;
                (evaluate(condition, &Type::Bool, self.phase)?.as_bool() == Some(false)).then_some((rule, condition))
            });
            let Some((rule, condition)) = broken else { continue };
            let message = rule
                .body
                .attribute("error_message")
                .and_then(|message| evaluate(&message.value, &Type::String, self.phase));
            self.fail(Fault::Value, |_| {
                let diagnostic = invalid_value(&given.name, given.location.clone(), message.as_ref())
                    .with_related(file.location(condition.span), "the rule is here");
                Finding::new(diagnostic, Cause::Plain)
            });
        }
    }
}

/// The rule's own message follows `lead`. `plain` serves where there is none that may be shown.
pub fn broken_rule(code: Code, location: Location, message: Option<&Value>, lead: &str, plain: String) -> Diagnostic {
    let message = message.filter(|it| it.marks == Marks::NONE).and_then(Value::as_str).map(Name::as_str);
    let message = message.map(str::trim).filter(|message| !message.is_empty());
    let (first, rest) = message.map_or(("", ""), |message| message.split_once('\n').unwrap_or((message, "")));
    let summary = match message {
        Some(_) => format!("{lead}: {}", first.trim_end()),
        None => plain,
    };
    Diagnostic::error(code, location, summary).with_detail(rest.trim())
}

pub fn invalid_value(name: &Name, location: Location, message: Option<&Value>) -> Diagnostic {
    let plain = format!("This value fails a validation rule of `{name}`");
    broken_rule(Code::ValidationFailed, location, message, &format!("Invalid value for `{name}`"), plain)
}
