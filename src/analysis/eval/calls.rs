//! Function calls.

use std::borrow::Cow;

use super::{Evaluator, Fault, Scope, Voice};
use crate::analysis::uses::is_type_argument;
use crate::analysis::words::{self, Subject, suggestions};
use crate::analysis::{Cause, Finding};
use crate::diagnostic::wording::{counted, nearest};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::functions::{self, Availability, CallError, Function, Signature};
use crate::schema::Trust;
use crate::syntax::{Call, Expr, ExprKind, Name};
use crate::types::{Type, Value, common};

impl Evaluator<'_> {
    pub(super) fn call(&mut self, whole: Span, call: &Call) -> Value {
        if matches!(self.scope, Scope::Constant) {
            return self.fail(Fault::Type, |this| {
                let summary = "Only a constant is allowed here, not a function call";
                let is_removed =
                    functions::lookup(&call.name.name).is_some_and(|it| it.availability == Availability::Removed);
                let cause = if is_removed { Cause::RemovedFunction { call: whole } } else { Cause::Plain };
                Finding::new(Diagnostic::error(Code::ConstantRequired, this.at(whole), summary), cause)
            });
        }
        let function = functions::lookup(&call.name.name);
        match (function, call.arguments.as_slice()) {
            (Some(function), _) if matches!(function.name, "try" | "can") => {
                return self.guarding_call(whole, call, function);
            }
            (_, [value, ty]) if is_type_argument(&call.name.name, 1) => return self.conversion(value, ty),
            _ => {}
        }
        let written = self.arguments(call);
        let arguments = written.as_deref().and_then(|written| expanded(call, written));
        let Some(function) = function else { return self.provider_call(whole, call, arguments.as_deref()) };
        // `validate` calls no function whose arguments it cannot count.
        let is_called = arguments.is_some() || !call.expands_last || self.is_planning();
        if function.availability == Availability::Removed && is_called {
            return self.fail(Fault::Type, |this| removed(this, whole, function.name));
        }
        let Some(arguments) = arguments else {
            let planned = written.as_deref().filter(|_| self.is_planning());
            return planned.and_then(|written| uncounted_result(function, written)).map_or(Value::ANY, Value::unknown);
        };
        match function.call(&arguments, self.view) {
            Ok(_) if function.name == "templatefile" => self.template_file(call, &arguments),
            Ok(result) => {
                self.budget.charge(arguments.iter().filter(|argument| argument.ty == Type::String).chain([&result]));
                result
            }
            Err(error) => self.refuse_call(whole, call, &function.signature, &arguments, error),
        }
    }

    /// The arguments as written. Nothing if one failed.
    fn arguments(&mut self, call: &Call) -> Option<Vec<Value>> {
        let before = self.failures;
        let values = match call.arguments.split_last() {
            Some((last, others)) if call.expands_last || call.name.name.ends_with("templatestring") => {
                // While the last is unknown, `validate` does not evaluate the others.
                let last = self.expr(last);
                let evaluate = |this: &mut Self| others.iter().map(|argument| this.expr(argument)).collect::<Vec<_>>();
                let mut values = if last.is_wholly_known() || self.is_planning() {
                    evaluate(self)
                } else {
                    self.perhaps(Voice::Quiet, evaluate)
                };
                values.push(last);
                values
            }
            _ => call.arguments.iter().map(|argument| self.expr(argument)).collect(),
        };
        if self.failures != before || call.arguments.iter().any(|argument| matches!(argument.kind, ExprKind::Missing)) {
            return None;
        }
        if let Some(expr) = call.arguments.last().filter(|_| call.expands_last) {
            let last = values.last()?;
            if last.is_null() || !(last.ty.is_list_like() || last.ty == Type::Any) {
                let (fault, is) =
                    if last.is_null() { (Fault::Value, "null".to_owned()) } else { (Fault::Type, last.ty.describe()) };
                let summary = format!("`...` needs a list, a set or a tuple, but this is {is}");
                self.fail(fault, |this| Diagnostic::error(Code::FunctionArguments, this.at(expr.span), summary));
                return None;
            }
        }
        Some(values)
    }

    /// `try` and `can`, which take the failures of their arguments as data.
    fn guarding_call(&mut self, whole: Span, call: &Call, function: &Function) -> Value {
        if call.arguments.is_empty() {
            return self.refuse_call(whole, call, &function.signature, &[], CallError::TooFew { least: 1 });
        }
        if function.name == "can" && call.arguments.len() > 1 && !call.expands_last {
            return self.refuse_call(whole, call, &function.signature, &[], CallError::TooMany { most: 1 });
        }
        let attempts = call.arguments.iter().map(|argument| self.perhaps(Voice::Quiet, |this| this.attempt(argument)));
        let succeeded: Vec<Value> = attempts.flatten().collect();
        match (succeeded.is_empty(), function.name) {
            _ if call.expands_last => Value::ANY,
            (false, _) => function.call(&succeeded, self.view).unwrap_or(Value::ANY),
            (true, "can") => Value::bool(false),
            (true, _) => {
                self.failures += 1;
                // Nothing guards the last argument, so it is evaluated again, aloud.
                if let Some(last) = call.arguments.last().filter(|_| self.voice != Voice::Quiet) {
                    let outer = self.tables.take();
                    self.expr(last);
                    self.tables = outer;
                }
                Value::ANY
            }
        }
    }

    fn conversion(&mut self, expr: &Expr, ty: &Expr) -> Value {
        let (value, wanted) = (self.expr(expr), self.constraint(ty));
        if self.is_planning() || value.is_known() {
            self.converted(Subject::Described("the value"), expr, &value, &wanted).unwrap_or(Value::ANY)
        } else {
            Value::unknown(wanted.without_optional()).marked(value.marks)
        }
    }

    fn provider_call(&mut self, whole: Span, call: &Call, arguments: Option<&[Value]>) -> Value {
        let name = &call.name.name;
        let unknown = |this: &Self, nearest: Vec<Name>| {
            words::unknown_name(
                Code::UnknownFunction,
                this.at(call.name.span),
                format!("There is no function `{name}`"),
                nearest,
            )
        };
        let Some((local_name, rest)) = name.strip_prefix("provider::").and_then(|rest| rest.split_once("::")) else {
            let built_in =
                functions::all().iter().filter(|it| it.availability != Availability::Removed).map(|it| it.name);
            return self
                .fail(Fault::Type, |this| unknown(this, nearest(name, built_in).into_iter().map(Name::new).collect()));
        };
        let Scope::Module(inputs, _) = self.scope else { return Value::ANY };
        if !inputs.module.requirements.get(local_name).is_some_and(|requirement| requirement.declared) {
            self.is_reusable = false;
            if inputs.module.may_declare(local_name) {
                return Value::ANY;
            }
            return self.fail(Fault::Type, |this| {
                Diagnostic::error(
                    Code::UnknownFunction,
                    this.at(call.name.span),
                    format!("There is no function `{name}`"),
                )
                .with_detail(format!(
                    "A provider's functions need an entry for `{local_name}` in `required_providers`."
                ))
            });
        }
        let Some(provider) = inputs.providers.get(local_name) else { return Value::ANY };
        let Some(schema) = crate::analysis::bind::checkable(provider) else { return Value::ANY };
        // OpenTofu lets an alias stand before the function's name.
        let short = rest.rsplit("::").next().unwrap_or(rest);
        match (schema.functions().iter().find(|(known, _)| known == short), arguments) {
            (Some((_, signature)), Some(arguments)) => signature
                .call(arguments)
                .unwrap_or_else(|error| self.refuse_call(whole, call, signature, arguments, error)),
            (Some(_), None) => Value::ANY,
            (None, _) => {
                let near = suggestions(short, schema.functions().iter().map(|(name, _)| name));
                let finding = unknown(
                    self,
                    near.iter().map(|near| Name::new(format!("provider::{local_name}::{near}"))).collect(),
                );
                if provider.trust == Trust::Exact {
                    return self.fail(Fault::Type, |_| finding);
                }
                self.findings.extend(finding.if_lacked_by(Some(provider)).filter(|_| self.voice != Voice::Quiet));
                Value::ANY
            }
        }
    }

    fn refuse_call(
        &mut self,
        whole: Span,
        call: &Call,
        signature: &Signature,
        arguments: &[Value],
        error: CallError,
    ) -> Value {
        let name = &call.name.name;
        let written = call.arguments.len() - usize::from(call.expands_last);
        let expr_of = |argument: usize| call.arguments.get(argument).filter(|_| argument < written);
        let given = arguments.len().max(written);
        let on_values =
            |rests_on: &[Value]| if rests_on.iter().all(Value::is_known) { Fault::Value } else { Fault::Type };
        let (fault, argument, summary) = match error {
            CallError::TooFew { least } => {
                let at_least = if signature.variadic.is_some() { "at least " } else { "" };
                (
                    Fault::Type,
                    None,
                    format!("`{name}` takes {at_least}{}, but is given {given}", counted(least, "argument")),
                )
            }
            CallError::TooMany { most } => {
                let at_most = if signature.variadic.is_some() { "at most " } else { "" };
                (
                    Fault::Type,
                    None,
                    format!("`{name}` takes {at_most}{}, but is given {given}", counted(most, "argument")),
                )
            }
            CallError::Mismatch { argument, mismatch } => {
                let parameter = signature.parameters.get(argument).or(signature.variadic.as_ref());
                if let Some((expr, parameter)) = expr_of(argument).zip(parameter) {
                    let role = format!("argument {} of `{name}`", argument + 1);
                    self.mismatch(Subject::Described(&role), expr, &arguments[argument], &parameter.ty, mismatch);
                    return Value::ANY;
                }
                let (wanted, found) = (mismatch.wanted.describe(), mismatch.found.describe());
                (
                    Fault::Type,
                    Some(argument),
                    format!("`{name}` wants {wanted} in argument {}, but it has {found}", argument + 1),
                )
            }
            CallError::Argument { argument, message } => (
                on_values(arguments.get(argument..=argument).unwrap_or_default()),
                Some(argument),
                format!("`{name}` {message}"),
            ),
            CallError::Failed(message) => (on_values(arguments), None, format!("`{name}` {message}")),
        };
        self.fail(fault, |this| {
            let span = argument.and_then(expr_of).map_or(whole, |expr| expr.span);
            let argument = argument.filter(|&argument| argument < written);
            Finding::new(
                Diagnostic::error(Code::FunctionArguments, this.at(span), summary),
                Cause::Call { call: whole, argument },
            )
        })
    }
}

/// The arguments with `...` expanded. Nothing if their number is not known.
fn expanded<'v>(call: &Call, written: &'v [Value]) -> Option<Cow<'v, [Value]>> {
    let Some((last, others)) = written.split_last().filter(|_| call.expands_last) else {
        return Some(Cow::Borrowed(written));
    };
    let elements = last.elements()?.iter().map(|element| element.clone().marked(last.marks));
    Some(others.iter().cloned().chain(elements).collect())
}

/// The type of the result in a plan, where the last argument is expanded into an unknown number of them.
fn uncounted_result(function: &Function, written: &[Value]) -> Option<Type> {
    let (last, others) = written.split_last()?;
    let joined = |is_joinable: fn(&Type) -> bool| {
        let element = last.ty.iterated()?;
        let types = || others.iter().map(|other| &other.ty).chain([&element]);
        types().all(is_joinable).then(|| common(types().flat_map(|ty| ty.parts())))
    };
    match function.name {
        "merge" => joined(Type::is_map_like).map(Type::mapping),
        "concat" => joined(Type::is_list_like).map(Type::sequence),
        _ => Some(function.signature.result.clone()).filter(Type::is_primitive),
    }
}

fn removed(evaluator: &Evaluator, call: Span, name: &str) -> Finding {
    let form = if name == "list" { "`[a, b]`" } else { "`{ key = value }`" };
    let diagnostic =
        Diagnostic::error(Code::LegacySyntax, evaluator.at(call), format!("The function `{name}` no longer exists"))
            .with_detail(format!("Write {form} instead."));
    Finding::new(diagnostic, Cause::RemovedFunction { call })
}
