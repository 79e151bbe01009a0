//! Operators and the conditional.

use std::mem::discriminant;

use super::unify::{unify, with_typed_nulls};
use super::{Data, Number, Refinement, Type, Value, Why, convert};
use crate::syntax::{BinaryOperator, UnaryOperator};

/// The type that both operands must be converted to first; nothing for `==` and `!=`.
pub fn operand_type(operator: BinaryOperator) -> Option<Type> {
    match operator {
        BinaryOperator::Equal | BinaryOperator::NotEqual => None,
        BinaryOperator::And | BinaryOperator::Or => Some(Type::Bool),
        _ => Some(Type::Number),
    }
}

/// The operands are converted already and, but for `==` and `!=`, not null. The error is a phrase.
pub fn binary(operator: BinaryOperator, left: &Value, right: &Value) -> Result<Value, &'static str> {
    let numbers = left.as_number().zip(right.as_number());
    let compare = |test: fn(&Number, &Number) -> bool| truth(numbers.map(|(a, b)| test(a, b)));
    let compute = |fold: fn(&Number, &Number) -> Option<Number>| amount(numbers.and_then(|(a, b)| fold(a, b)));
    let logic = |decisive: bool| match (left.as_bool(), right.as_bool()) {
        (a, b) if a == Some(decisive) || b == Some(decisive) => Value::bool(decisive),
        (a, b) => truth(a.and(b)),
    };
    let result = match operator {
        BinaryOperator::Or => logic(true),
        BinaryOperator::And => logic(false),
        BinaryOperator::Equal => truth(equals(left, right)),
        BinaryOperator::NotEqual => truth(equals(left, right).map(|equal| !equal)),
        BinaryOperator::Less => compare(Number::lt),
        BinaryOperator::LessOrEqual => compare(Number::le),
        BinaryOperator::Greater => compare(Number::gt),
        BinaryOperator::GreaterOrEqual => compare(Number::ge),
        BinaryOperator::Add => compute(Number::plus),
        BinaryOperator::Subtract => compute(Number::minus),
        BinaryOperator::Multiply => compute(Number::times),
        BinaryOperator::Divide if numbers.is_some_and(|(a, b)| a.is_zero() && b.is_zero()) => {
            return Err("zero cannot be divided by zero");
        }
        BinaryOperator::Divide => compute(Number::divided_by),
        BinaryOperator::Modulo => compute(Number::modulo),
    };
    let result = result.or_because(|| why_undecided(operator, left, right)).refined(Refinement::NotNull);
    Ok(result.marked(left.deep_marks().union(right.deep_marks())))
}

fn why_undecided(operator: BinaryOperator, left: &Value, right: &Value) -> Why {
    let may_decide = |known: &Value, unknown: &Value| match operator {
        BinaryOperator::Multiply => known.as_number().is_some_and(Number::is_zero),
        BinaryOperator::Equal | BinaryOperator::NotEqual if known.is_null() => {
            unknown.refinement() != Some(Refinement::Bare)
        }
        BinaryOperator::Equal | BinaryOperator::NotEqual => {
            !known.ty.is_primitive() || known.as_number().is_some_and(Number::is_negative)
        }
        _ => false,
    };
    // A length is known not to be negative.
    let is_below = |value: &Value, bound: i64| value.as_number().is_some_and(|number| *number < Number::from(bound));
    let is_out_of_range = match operator {
        BinaryOperator::Less | BinaryOperator::GreaterOrEqual => is_below(left, 0) || is_below(right, 1),
        BinaryOperator::Greater | BinaryOperator::LessOrEqual => is_below(left, 1) || is_below(right, 0),
        _ => false,
    };
    let why = left.passed_why() | right.passed_why();
    if is_out_of_range || may_decide(left, right) || may_decide(right, left) { why | Why::UNSUPPORTED } else { why }
}

pub fn unary(operator: UnaryOperator, operand: &Value) -> Value {
    let result = match operator {
        UnaryOperator::Negate => amount(operand.as_number().and_then(Number::negated)),
        UnaryOperator::Not => truth(operand.as_bool().map(|value| !value)),
    };
    result.or_because(|| operand.why()).refined(Refinement::NotNull).marked(operand.marks)
}

fn truth(value: Option<bool>) -> Value {
    value.map_or(Value::unknown(Type::Bool), Value::bool)
}

fn amount(value: Option<Number>) -> Value {
    value.map_or(Value::unknown(Type::Number), Value::number)
}

/// `==`, which converts nothing: values of different types are unequal, but all nulls are equal. Nothing if unknown.
pub fn equals(left: &Value, right: &Value) -> Option<bool> {
    let are_exact = || left.ty.is_exact() && right.ty.is_exact();
    match (&left.data, &right.data) {
        (Data::Null, Data::Null) => Some(true),
        (Data::Null, Data::Unknown(unknown)) | (Data::Unknown(unknown), Data::Null)
            if unknown.refinement.excludes_null() =>
        {
            Some(false)
        }
        (Data::String(text), Data::Unknown(unknown)) | (Data::Unknown(unknown), Data::String(text))
            if text.is_empty() && unknown.refinement == Refinement::Prefixed =>
        {
            Some(false)
        }
        (Data::Unknown(_) | Data::Null, Data::Unknown(_)) | (Data::Unknown(_), Data::Null) => None,
        (Data::Unknown(_), _) | (_, Data::Unknown(_)) => (are_exact() && left.ty != right.ty).then_some(false),
        (Data::Null, _) | (_, Data::Null) => Some(false),
        _ if !(are_exact() || (left.is_wholly_known() && right.is_wholly_known())) => None,
        _ if discriminant(&left.ty) != discriminant(&right.ty) => Some(false),
        _ if matches!(left.ty, Type::Set(_)) && !(left.is_wholly_known() && right.is_wholly_known()) => None,
        (Data::Elements(a), Data::Elements(b)) if a.len() != b.len() => Some(false),
        (Data::Entries(a), Data::Entries(b)) if a.len() != b.len() => Some(false),
        _ if left.ty != right.ty => are_exact().then_some(false),
        (Data::Elements(a), Data::Elements(b)) => all_equal(a.iter().zip(b.iter()).map(|(a, b)| equals(a, b))),
        (Data::Entries(a), Data::Entries(b)) if left.is_wholly_known() && right.is_wholly_known() => {
            all_equal(a.iter().zip(b.iter()).map(|(a, b)| if a.0 == b.0 { equals(&a.1, &b.1) } else { Some(false) }))
        }
        (Data::Entries(_), _) => None,
        (a, b) => Some(a == b),
    }
}

/// The first pair that is not known to be equal decides.
fn all_equal(mut pairs: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    pairs.find(|equal| *equal != Some(true)).unwrap_or(Some(true))
}

/// `condition ? when_true : when_false`, with `condition` a bool, known or not. Nothing if the branches have no type in common.
pub fn conditional(condition: &Value, when_true: &Value, when_false: &Value) -> Option<Value> {
    // Where a conversion is not worked out it may fail, which leaves its branch with no type and is no error.
    let may_fail = |why: fn(&Value) -> Why| {
        [when_true, when_false].iter().any(|branch| branch.ty.contains_any() && why(branch).contains(Why::UNSUPPORTED))
    };
    let ty = if may_fail(Value::own_why) {
        Type::Any
    } else if when_true.is_untyped_null() {
        when_false.ty.clone()
    } else if when_false.is_untyped_null() {
        when_true.ty.clone()
    } else if when_true.ty == Type::Any || when_false.ty == Type::Any {
        Type::Any
    } else {
        unify([&when_true.ty, &when_false.ty]).or_else(|| may_fail(Value::why).then_some(Type::Any))?
    };
    let result = match condition.as_bool() {
        None if when_true.is_null() && when_false.is_null() => Value::null(ty),
        None => undecided(ty, condition, when_true, when_false),
        Some(choice) => {
            let (taken, other) = if choice { (when_true, when_false) } else { (when_false, when_true) };
            let has_bare_parts = ty.contains_any() && ty != Type::Any && !matches!(other.ty, Type::Set(_));
            match convert(taken, &ty) {
                // A branch that failed has no type in Terraform either.
                Ok(converted) if other.why().contains(Why::FAILED) => converted,
                // Anything but a string may be converted to the type that is not known.
                _ if !ty.is_exact() && taken.is_null() && !other.has_settled_type() => Value::null(ty),
                _ if ty == Type::Any && !taken.is_null() && !matches!(taken.ty, Type::String | Type::Any) => Value::ANY,
                // What the value is converted to depends on a type that is not known.
                _ if !ty.is_exact() && ty != Type::Any && !other.has_settled_type() && !taken.is_null() => {
                    if taken.ty.parts().next().is_some() { Value::unknown(ty) } else { convert(taken, &ty).ok()? }
                }
                Ok(converted) if has_bare_parts && converted.is_known() && taken.has_settled_type() => {
                    let typed = convert(other, &ty).ok().and_then(|other| with_typed_nulls(&converted.ty, &other.ty));
                    typed.and_then(|typed| convert(&converted, &typed).ok()).unwrap_or_else(|| Value::unknown(ty))
                }
                Ok(converted) => converted,
                Err(_) if ty.is_exact() => return None,
                Err(_) => Value::unknown(ty),
            }
        }
    };
    let result = result.or_because(|| when_true.why() | when_false.why() | Why::UNSUPPORTED);
    Some(result.marked(condition.marks.union(when_true.marks).union(when_false.marks)))
}

/// Terraform knows the range of two numbers and of two lengths, and so knows the result where they are equal.
fn undecided(ty: Type, condition: &Value, when_true: &Value, when_false: &Value) -> Value {
    let are_alike = match &ty {
        Type::Number => equals(when_true, when_false) == Some(true),
        _ => when_true.length().is_some() && when_true.length() == when_false.length(),
    };
    let why = condition.why() | when_true.why() | when_false.why();
    let refinement = if matches!(ty, Type::String | Type::Bool) { Refinement::Unclear } else { Refinement::Bounded };
    Value::unknown(ty).because(if are_alike { why | Why::UNSUPPORTED } else { why }).refined(refinement)
}
