//! Types and values written in HCL, for tests.
//!
//! Beside literals and type constraints there are `unknown(TYPE)`, `as(TYPE, VALUE)`, `sensitive(VALUE)`,
//! `sequence(TYPE)` and `mapping(TYPE)`.

use super::{Field, Marks, Name, Number, Type, Value, convert, unary};
use crate::syntax::{Expr, ExprKind, ObjectEntry, parse_expression};

pub fn parse(text: &str) -> Expr {
    let (expr, errors) = parse_expression(&std::path::Path::new("example.tf").into(), text);
    assert!(errors.is_empty(), "cannot read {text}");
    expr
}

pub fn ty(text: &str) -> Type {
    type_of(&parse(text))
}

pub fn value(text: &str) -> Value {
    value_of(&parse(text))
}

/// `VALUE: TYPE`, or the value alone where it is a literal of that type.
pub fn shown(value: &Value) -> String {
    let is_plain = value.is_wholly_known() && !value.is_null() && value.ty.element().is_none();
    if is_plain { value.short(200) } else { format!("{}: {}", value.short(200), shown_type(&value.ty)) }
}

pub fn shown_type(ty: &Type) -> String {
    match ty {
        Type::Sequence(element) => format!("sequence({})", shown_type(element)),
        Type::Mapping(element) => format!("mapping({})", shown_type(element)),
        _ => ty.to_string(),
    }
}

fn key(entry: &ObjectEntry) -> Name {
    value_of(&entry.key).as_str().unwrap().clone()
}

fn type_of(expr: &Expr) -> Type {
    match &expr.kind {
        ExprKind::Variable(name) if name == "any" => Type::Any,
        ExprKind::Variable(name) if name == "string" => Type::String,
        ExprKind::Variable(name) if name == "number" => Type::Number,
        ExprKind::Variable(name) if name == "bool" => Type::Bool,
        ExprKind::Tuple(elements) => Type::tuple(elements.iter().map(type_of).collect()),
        ExprKind::Object(entries) => Type::object(entries.iter().map(field_of).collect()),
        ExprKind::Call(call) => {
            let inner = type_of(&call.arguments[0]);
            match call.name.name.as_str() {
                "list" => Type::list(inner),
                "set" => Type::set(inner),
                "map" => Type::map(inner),
                "sequence" => Type::sequence(inner),
                "mapping" => Type::mapping(inner),
                "tuple" | "object" | "optional" => inner,
                other => panic!("not a type: {other}"),
            }
        }
        other => panic!("not a type: {other:?}"),
    }
}

fn field_of(entry: &ObjectEntry) -> Field {
    let field = Field::new(key(entry), type_of(&entry.value));
    match &entry.value.kind {
        ExprKind::Call(call) if call.name.name == "optional" => {
            let default = call.arguments.get(1).map(|default| convert(&value_of(default), &field.ty).unwrap());
            Field { optional: true, default, ..field }
        }
        _ => field,
    }
}

pub fn value_of(expr: &Expr) -> Value {
    match &expr.kind {
        ExprKind::Null => Value::null(Type::Any),
        ExprKind::Bool(value) => Value::bool(*value),
        ExprKind::Number(digits) => Value::number(Number::parse(digits).unwrap()),
        ExprKind::String(text) => Value::string(text.clone()),
        ExprKind::Unary(operator, operand) => unary(*operator, &value_of(operand)),
        ExprKind::Tuple(elements) => Value::tuple(elements.iter().map(value_of).collect()),
        ExprKind::Object(entries) => {
            Value::object(entries.iter().map(|entry| (key(entry), value_of(&entry.value))).collect())
        }
        ExprKind::Call(call) => match (call.name.name.as_str(), &call.arguments[..]) {
            ("unknown", [ty]) => Value::unknown(type_of(ty)),
            ("as", [ty, value]) => convert(&value_of(value), &type_of(ty)).unwrap(),
            ("sensitive", [value]) => value_of(value).marked(Marks::SENSITIVE),
            (other, _) => panic!("not a value: {other}"),
        },
        other => panic!("not a value: {other:?}"),
    }
}
