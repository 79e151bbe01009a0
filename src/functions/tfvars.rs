//! The functions of the built-in `terraform` provider, which write and read Terraform's own syntax.

use std::path::Path;

use super::call::{Call, Outcome, refuse};
use super::definition::{Function, define};
use super::signature::{CallError, TextPosition};
use crate::diagnostic::Severity;
use crate::limits;
use crate::syntax::{Expr, ExprKind, SourceFile, UnaryOperator, format_layout, is_identifier, quote};
use crate::types::{Data, Name, Number, Type, Value};

pub(super) fn functions() -> Vec<Function> {
    vec![
        define("decode_tfvars", Type::Any, "Reads the text of a `.tfvars` file into an object.")
            .takes("text", Type::String)
            .decoding()
            .folds(decode),
        define("encode_expr", Type::String, "Writes a value as an expression.").takes("value", Type::Any).folds(
            |call| {
                let mut text = String::new();
                let text = write(&call[0], &mut text).and_then(|()| format_layout(&format!("a = {text}\n")));
                call.folded(text.and_then(|text| Some(Value::string(text.strip_prefix("a = ")?.trim_end()))))
            },
        ),
        define("encode_tfvars", Type::String, "Writes an object as the text of a `.tfvars` file.")
            .takes("value", Type::Any)
            .folds(encode),
    ]
}

fn encode(call: &Call<'_>) -> Outcome {
    let entries = call[0].entries().ok_or_else(|| call.wants_type(0, "a map or an object"))?;
    if !entries.iter().all(|(name, _)| is_identifier(name)) {
        return Err(refuse(0, "wants keys that are valid names of variables"));
    }
    let mut text = String::new();
    call.folded(write_entries(entries, &mut text).and_then(|()| format_layout(&text)).map(Value::string))
}

fn write_entries(entries: &[(Name, Value)], text: &mut String) -> Option<()> {
    entries.iter().try_for_each(|(key, value)| {
        *text += &if is_identifier(key) { key.to_string() } else { quoted(key)? };
        *text += " = ";
        write(value, text).map(|()| text.push('\n'))
    })
}

fn write(value: &Value, text: &mut String) -> Option<()> {
    match &value.data {
        Data::Unknown(_) => return None,
        Data::Null => *text += "null",
        Data::Bool(value) => *text += &value.to_string(),
        Data::Number(number) => *text += &number.to_string(),
        Data::String(string) => *text += &quoted(string)?,
        Data::Elements(elements) => {
            text.push('[');
            for (position, element) in elements.iter().enumerate() {
                *text += if position > 0 { ", " } else { "" };
                write(element, text)?;
            }
            text.push(']');
        }
        // Terraform writes this key bare, and then cannot read its own text.
        Data::Entries(entries) if entries.first().is_some_and(|(key, _)| key == "for") => return None,
        Data::Entries(entries) => {
            *text += if entries.is_empty() { "{" } else { "{\n" };
            write_entries(entries, text)?;
            text.push('}');
        }
    }
    (text.len() <= limits::STRING_BYTES).then_some(())
}

/// Nothing if Go's tables would have to say whether a character is printable.
fn quoted(text: &str) -> Option<String> {
    text.chars().all(|character| character.is_ascii() || character.is_alphanumeric()).then(|| quote(text))
}

fn decode(call: &Call<'_>) -> Outcome {
    let text = call.text(0);
    let file = SourceFile::parse(Path::new("text.tfvars").into(), text.into());
    let invalid = |start: u32, problem| CallError::undecodable("text", TextPosition::of(text, start as usize), problem);
    match (file.errors.first(), file.body.blocks().next()) {
        (Some(error), _) if error.severity != Severity::Error => call.unknown(),
        (Some(error), _) => Err(invalid(error.location.span.start, "it has a syntax error")),
        (None, Some(block)) => Err(invalid(block.span.start, "a block is not allowed")),
        (None, None) => {
            let entries = file.body.attributes().map(|it| Some((it.name.name.clone(), literal(&it.value)?)));
            call.folded(entries.collect::<Option<_>>().map(Value::object))
        }
    }
}

/// Nothing for what has to be computed.
fn literal(expr: &Expr) -> Option<Value> {
    Some(match &expr.kind {
        ExprKind::Null => Value::null(Type::Any),
        ExprKind::Bool(value) => Value::bool(*value),
        ExprKind::Number(digits) => Value::number(Number::parse(digits)?),
        ExprKind::String(text) => Value::string(text.clone()),
        ExprKind::Unary(UnaryOperator::Negate, operand) => Value::number(literal(operand)?.as_number()?.negated()?),
        ExprKind::Tuple(elements) => Value::tuple(elements.iter().map(literal).collect::<Option<_>>()?),
        ExprKind::Object(entries) => {
            let entries = entries.iter().map(|entry| Some((entry.key.as_string()?.clone(), literal(&entry.value)?)));
            Value::object(entries.collect::<Option<_>>()?)
        }
        _ => return None,
    })
}
