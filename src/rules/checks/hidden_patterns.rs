//! A regular expression that Terraform rejects, where `can` or `try` hides that.

use memchr::memmem;

use crate::diagnostic::{Code, Diagnostic, Severity, Span};
use crate::functions::{self, CallError, Function};
use crate::rewrite::Site;
use crate::rules::Review;
use crate::syntax::{Expr, ExprKind};
use crate::types::{Phase, Value};

pub fn check(review: &mut Review<'_>) {
    let analysis = review.analysis;
    for file in &analysis.inputs.module.files {
        let site = Site { analysis, file };
        for at in ["regex", "replace("].into_iter().flat_map(|word| memmem::find_iter(file.text.as_bytes(), word)) {
            review.findings.extend(hidden_failure(site, Span::new(at, at + 1)).map(Into::into));
        }
    }
}

/// `name` is the start of a function's name.
fn hidden_failure(site: Site<'_>, name: Span) -> Option<Diagnostic> {
    let mut around = site.exprs_around(name);
    let ExprKind::Call(call) = &around.next()?.kind else { return None };
    let function = functions::lookup(&call.name.name).filter(|_| call.name.span.contains(name))?;
    let position = match function.name {
        "regex" | "regexall" => 0,
        "replace" => 1,
        _ => return None,
    };
    let guard = around.find_map(|outer| guard_round(outer, name))?;
    let pattern = call.arguments.get(position)?;
    let mut arguments = vec![Value::string(""); function.signature.parameters.len()];
    arguments[position] = Value::string(site.value(pattern).as_str()?.clone());
    let message = match function.call(&arguments, Phase::Plan) {
        Err(CallError::Argument { argument, message }) if argument == position => message,
        _ => return None,
    };
    let (severity, outcome) = match fails_every_value(site, name) {
        true => (Severity::Error, "no value passes this validation"),
        false => (Severity::Warning, "the call fails for every text"),
    };
    let summary = format!("`{}` {message}", function.name);
    let diagnostic = Diagnostic::new(Code::InvalidPattern, severity, site.file.location(pattern.span), summary);
    Some(diagnostic.with_detail(format!("`{}` hides that, so {outcome}.", guard.name)))
}

/// `can` or `try`, if `outer` is a call of it that catches a failure at `inner`.
fn guard_round(outer: &Expr, inner: Span) -> Option<&'static Function> {
    let ExprKind::Call(call) = &outer.kind else { return None };
    let function = functions::called_by(outer).filter(|function| function.is_lazy())?;
    (function.name == "can" || !call.arguments.last()?.span.contains(inner)).then_some(function)
}

fn fails_every_value(site: Site<'_>, span: Span) -> bool {
    site.blocks_around(span).next().is_some_and(|block| block.kind.name == "validation")
        && site
            .attribute_around(span)
            .is_some_and(|it| it.name.name == "condition" && site.value(&it.value).as_bool() == Some(false))
}
