//! What becomes of an input on its way to a variable.
//!
//! Terragrunt passes a string as it is, and all else as JSON. Terraform keeps that text for a variable of a primitive
//! type or of none, and reads it as an expression for any other.

use super::inputs::Input;
use crate::analysis::{Cause, Evaluator, Finding, Variable, fit_root_variable};
use crate::diagnostic::{Code, Diagnostic};
use crate::functions;
use crate::module::Declaration;
use crate::syntax::{Expr, ExprKind, parse_expression};
use crate::types::{Data, Marks, Phase, Type, Value, Why, convert};

/// A value with `unknown` for each part that is unknown or secret. `is_json` makes tuples and objects of collections.
pub fn rebuilt(value: &Value, is_json: bool, unknown: &dyn Fn(&Type) -> Value) -> Value {
    let part = |part: &Value| rebuilt(part, is_json, unknown);
    let is_plain = value.is_wholly_known() && value.deep_marks() == Marks::NONE;
    match &value.data {
        Data::Unknown(_) if value.why().contains(Why::FAILED) => Value::FAILED,
        _ if !value.is_known() || value.marks != Marks::NONE => unknown(&value.ty.without_sensitive()),
        _ if is_plain && !is_json => value.clone(),
        Data::Null if is_json => Value::null(Type::Any),
        Data::Elements(_) if !is_json && matches!(value.ty, Type::Set(_)) => unknown(&value.ty.without_sensitive()),
        Data::Elements(elements) => Value::tuple(elements.iter().map(part).collect()),
        Data::Entries(entries) => Value::object(entries.iter().map(|(key, it)| (key.clone(), part(it))).collect()),
        _ => value.clone(),
    }
}

/// A value after a trip through JSON. By the time of a plan, Terragrunt knows all of it.
pub fn plain(value: &Value) -> Value {
    fn untyped(ty: &Type) -> Type {
        match ty.element() {
            Some(element) if ty.is_list_like() => Type::sequence(untyped(element)),
            Some(element) => Type::mapping(untyped(element)),
            None => ty.clone(),
        }
    }
    rebuilt(value, true, &|ty| Value::unknown(untyped(ty)).because(Why::INPUT))
}

pub fn as_json(value: &Value) -> Value {
    let encoded = functions::lookup("jsonencode").and_then(|it| it.call(std::slice::from_ref(value), Phase::Plan).ok());
    encoded.filter(Value::is_known).unwrap_or(Value::unknown(Type::String).because(Why::INPUT))
}

/// Whether Terraform takes the text for a variable as it is.
pub fn keeps_text(variable: &Variable, declaration: &Declaration) -> bool {
    variable.ty.is_primitive() || declaration.attribute("type").is_none()
}

/// The value of the variable, and what is wrong with it.
pub fn cross(input: &Input, variable: &Variable, declaration: &Declaration) -> (Value, Vec<Finding>) {
    let (value, path) = (plain(&input.value), &input.file.path);
    let is_collection = value.ty.is_list_like() || value.ty.is_map_like();
    let (arriving, is_as_written) = match &value.data {
        // A null goes through a file of values.
        Data::Null => (value, true),
        _ if value.why().contains(Why::FAILED) && !value.is_known() => return (Value::FAILED, Vec::new()),
        _ if !keeps_text(variable, declaration) && value.ty != Type::String => (value, true),
        Data::String(text) if !keeps_text(variable, declaration) => match parsed(input, text) {
            Some(parsed) => (parsed, false),
            None if variable.ty == Type::Any => return (Value::FAILED, vec![not_an_expression(input, declaration)]),
            None => (value, true),
        },
        _ if !keeps_text(variable, declaration) => (Value::ANY.because(Why::INPUT), false),
        // No number or bool is spelt with brackets.
        _ if is_collection && matches!(variable.ty, Type::Number | Type::Bool) => (value, true),
        _ if is_collection => (as_json(&value), false),
        // An unknown may be null, and then stays so.
        Data::Unknown(_) => (Value::unknown(Type::String).because(Why::INPUT), false),
        _ => (convert(&value, &Type::String).unwrap_or(Value::ANY), true),
    };
    let whole = Expr { span: input.span, kind: ExprKind::Missing };
    let expr = input.expr().filter(|_| is_as_written);
    let (value, mut findings) = fit_root_variable(path, expr.unwrap_or(&whole), arriving, (variable, declaration));
    for finding in &mut findings {
        if expr.is_none() {
            finding.cause = Cause::Plain;
        }
        finding.diagnostic =
            finding.diagnostic.clone().with_related(declaration.header(), "the variable is declared here");
    }
    (value.or_because(|| Why::INPUT), findings)
}

fn parsed(input: &Input, text: &str) -> Option<Value> {
    let (expr, errors) = parse_expression(&input.file.path, text);
    errors.is_empty().then(|| Evaluator::of_constants(&input.file.path, 0).quietly().attempt(&expr))?
}

fn not_an_expression(input: &Input, declaration: &Declaration) -> Finding {
    let name = &declaration.name().name;
    let summary = format!("`{name}` has the type `any`, so Terraform reads this text as an expression, and it is none");
    Diagnostic::error(Code::TypeMismatch, input.location(), summary)
        .with_detail("Terragrunt passes a string without its quotes. Pass it through `jsonencode`.")
        .with_related(declaration.header(), "the variable is declared here")
        .into()
}
