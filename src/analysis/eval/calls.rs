//! Function calls.

use std::borrow::Cow;

use super::{Decoder, Evaluator, Fault, PartOfModule, Scope, Voice};
use crate::analysis::words::{self, Subject, suggestions};
use crate::analysis::{Cause, Finding};
use crate::diagnostic::wording::{counted, nearest};
use crate::diagnostic::{Code, Diagnostic, Location, Span};
use crate::functions::{self, Availability, CallError, Form, Function, Signature};
use crate::schema::Trust;
use crate::syntax::{Call, Expr, ExprKind, Name};
use crate::types::{Marks, Refinement, Type, Value, Why};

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
        let function = match self.scope {
            Scope::Dialect(dialect) => match self.dialect_function(dialect, call) {
                None => return Value::FAILED,
                found => found,
            },
            _ => functions::lookup(&call.name.name).or_else(|| self.provided_function(&call.name.name)),
        };
        match (function, call.arguments.as_slice()) {
            (Some(function), _) if function.is_lazy() => return self.guarding_call(whole, call, function),
            (Some(function), [value, ty]) if function.form == Form::ValueAndType => return self.conversion(value, ty),
            _ => {}
        }
        let before = self.failures;
        let outer = std::mem::replace(&mut self.decoder, function.and_then(|function| Decoder::of(function, call)));
        let written = self.arguments(call, function);
        self.decoder = outer;
        let arguments = written.as_deref().and_then(|written| expanded(call, written));
        let Some(function) = function else { return self.provider_call(whole, call, arguments.as_deref()) };
        // `validate` calls no function whose arguments it cannot count.
        let is_called = arguments.is_some() || !call.expands_last || self.is_planning();
        if function.availability == Availability::Removed && is_called {
            return self.fail(Fault::Type, |this| removed(this, whole, function.name));
        }
        let Some(arguments) = arguments else {
            let Some(written) = written else {
                return if self.failures == before { Value::ANY } else { Value::FAILED };
            };
            let ty = function.uncounted_result(&written).filter(|_| self.speculates()).unwrap_or(Type::Any);
            let marks = written.iter().filter(|_| self.is_exact()).fold(Marks::NONE, |all, it| all.union(it.marks));
            return Value::unknown(ty).because(written.iter().map(Value::passed_why).collect()).marked(marks);
        };
        let result = function.call_reading(&arguments, self.phase, self.files());
        self.doubts += usize::from(result.as_ref().is_ok_and(|result| function.may_fail_unseen(&arguments, result)));
        match result {
            Ok(_) if function.form == Form::TemplatePath => self.template_file(call, &arguments),
            Ok(_) if function.form == Form::TemplateText && self.is_exact() => self.template_text(call, &arguments),
            Ok(result) => {
                let result = self.placed_result(call, &arguments, result);
                self.budget.charge(arguments.iter().filter(|argument| argument.ty == Type::String).chain([&result]));
                match arguments.first().and_then(Value::as_str).zip(self.env) {
                    Some((text, env)) if function.decodes => env.decoded_from(text, result),
                    _ => result,
                }
            }
            Err(error) => self.refuse_call(whole, call, &function.signature, &arguments, error),
        }
    }

    /// A function of the built-in provider, under any local name.
    fn provided_function(&self, name: &str) -> Option<&'static Function> {
        let (local_name, name) = name.strip_prefix("provider::")?.split_once("::")?;
        let Scope::Module(PartOfModule { inputs, .. }) = self.scope else { return None };
        let requirement = inputs.module.requirements.get(local_name).filter(|requirement| requirement.declared)?;
        functions::lookup_provided(name).filter(|_| requirement.address.as_ref().is_some_and(|it| it.is_built_in()))
    }

    /// The arguments as written. Nothing if one failed.
    fn arguments(&mut self, call: &Call, function: Option<&Function>) -> Option<Vec<Value>> {
        let before = self.failures;
        let values = match call.arguments.split_last() {
            Some((last, others)) if call.expands_last || function.is_some_and(|it| it.form == Form::TemplateText) => {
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
        if function.form == Form::Test && call.arguments.len() > 1 && !call.expands_last {
            return self.refuse_call(whole, call, &function.signature, &[], CallError::TooMany { most: 1 });
        }
        let mut succeeded = Vec::new();
        for argument in &call.arguments {
            let Some(value) = self.perhaps(Voice::Quiet, |this| this.attempt(argument)) else { continue };
            // A plan knows the inputs in it, and a reference that got this far cannot fail.
            let is_certain = value.is_wholly_known()
                || (value.is_known()
                    && value.why().reasons() == Why::INPUT
                    && argument.unwrapped().as_reference().is_some());
            let is_first = self.is_exact() && succeeded.is_empty() && !call.expands_last;
            if is_first && is_certain {
                return if function.form == Form::Test { Value::bool(true) } else { value };
            }
            if is_first && argument.unwrapped().as_reference().is_some() && has_part_after_apply(&value) {
                return Value::unknown(function.signature.result.clone()).because(Why::AFTER_APPLY).marked(value.marks);
            }
            succeeded.push(value);
        }
        match (succeeded.is_empty(), function.form) {
            _ if call.expands_last => Value::ANY,
            // A plan keeps not even the type of what it does not wholly know.
            (false, _) if self.is_exact() => {
                Value::unknown(function.signature.result.clone()).because(succeeded[0].why()).marked(succeeded[0].marks)
            }
            (false, _) => function.call(&succeeded, self.phase).unwrap_or(Value::ANY),
            (true, Form::Test) => Value::bool(false),
            (true, _) => {
                self.failures += 1;
                // Nothing guards the last argument, so it is evaluated again, aloud.
                if let Some(last) = call.arguments.last().filter(|_| self.voice != Voice::Quiet) {
                    let outer = self.tables.take();
                    self.expr(last);
                    self.tables = outer;
                }
                Value::FAILED
            }
        }
    }

    fn conversion(&mut self, expr: &Expr, ty: &Expr) -> Value {
        let (value, wanted) = (self.expr(expr), self.constraint(ty));
        self.doubts += usize::from(functions::is_unusual(&value));
        if self.is_planning() || value.is_known() {
            let converted = self.converted(Subject::Described("the value"), expr, &value, &wanted);
            converted.map_or(Value::FAILED, |converted| {
                converted.without_marks(value.deep_marks()).marked(value.deep_marks())
            })
        } else if value.refinement() == Some(Refinement::Bounded) || value.why().contains(Why::FAILED) {
            // Terraform may know enough of it to fail, or not get as far as the call.
            Value::ANY.because(value.passed_why()).marked(value.marks)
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
        self.doubts += 1;
        let Scope::Module(PartOfModule { inputs, .. }) = self.scope else { return Value::ANY };
        if !inputs.module.requirements.get(local_name).is_some_and(|requirement| requirement.declared) {
            if self.env.is_none_or(|env| env.whole_module().may_declare(local_name)) {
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
        let Some(schema) = provider.checkable() else { return Value::ANY };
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
                let finding = finding.if_lacked_by(Some(provider), short, near.iter(), &|_| false);
                self.findings.extend(finding.filter(|_| self.voice != Voice::Quiet && !self.is_exact()));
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
                    return Value::FAILED;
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
            CallError::NoFile => {
                return self.no_file(call.arguments.first().map_or(whole, |path| path.span), &arguments[0]);
            }
            CallError::Undecodable { at, message } => {
                let file = arguments[0].as_str().and_then(|text| Some((self.env?.file_with(text)?, text)));
                if let Some((path, text)) = file {
                    let location = Location { path, span: at.rest_of_line(text) };
                    return self.fail(Fault::Value, |this| {
                        Diagnostic::error(Code::FunctionArguments, location, format!("`{name}` {message}"))
                            .with_related(this.at(whole), "the file is read here")
                    });
                }
                (Fault::Value, Some(0), format!("`{name}` {message} ({at})"))
            }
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

fn has_part_after_apply(value: &Value) -> bool {
    let entries = value.entries().into_iter().flatten().map(|(_, part)| part);
    let mut parts = value.elements().into_iter().flatten().chain(entries);
    value.why().contains(Why::AFTER_APPLY) && (value.why() == Why::AFTER_APPLY || parts.any(has_part_after_apply))
}

fn removed(evaluator: &Evaluator, call: Span, name: &str) -> Finding {
    let form = if name == "list" { "`[a, b]`" } else { "`{ key = value }`" };
    let diagnostic =
        Diagnostic::error(Code::LegacySyntax, evaluator.at(call), format!("The function `{name}` no longer exists"))
            .with_detail(format!("Write {form} instead."));
    Finding::new(diagnostic, Cause::RemovedFunction { call })
}
