//! Functions on numbers.

use bigdecimal::RoundingMode;

use super::CallError;
use super::call::{Call, Outcome};
use super::definition::{Function, Marking, define};
use crate::types::{Number, Type, Value};

pub(super) fn functions() -> Vec<Function> {
    let of_number = |name, summary| define(name, Type::Number, summary).takes("number", Type::Number);
    let of_numbers = |name, summary| define(name, Type::Number, summary).takes_many("numbers", Type::Number);
    vec![
        of_number("abs", "The absolute value of a number.").marking(Marking::OnceKnown).folds(|call| {
            apply(call, |number| if number.is_negative() { number.negated() } else { Some(number.clone()) })
        }),
        of_number("ceil", "Rounds up to a whole number.")
            .folds(|call| apply(call, |number| number.rounded(RoundingMode::Ceiling))),
        of_number("floor", "Rounds down to a whole number.")
            .folds(|call| apply(call, |number| number.rounded(RoundingMode::Floor))),
        of_number("log", "The logarithm of a number in a base.").takes("base", Type::Number),
        of_number("pow", "Raises a number to a power.")
            .takes("power", Type::Number)
            .folds(|call| call.folded(power(call))),
        of_number("signum", "The sign of a number: -1, 0 or 1.")
            .folds(|call| Ok(Value::integer(call.integer(0)?.signum()))),
        of_numbers("max", "The greatest of the numbers.").folds(|call| extreme(numbers(call).max())),
        of_numbers("min", "The least of the numbers.").folds(|call| extreme(numbers(call).min())),
        define("parseint", Type::Number, "Reads a string as a whole number in a base from 2 to 62.")
            .takes("text", Type::Any)
            .takes("base", Type::Number)
            .infers(parse_integer),
    ]
}

fn apply(call: &Call<'_>, fold: fn(&Number) -> Option<Number>) -> Outcome {
    call.folded(call[0].as_number().and_then(fold).map(Value::number))
}

fn numbers<'a>(call: &Call<'a>) -> impl Iterator<Item = &'a Number> {
    call.arguments.iter().filter_map(Value::as_number)
}

fn extreme(number: Option<&Number>) -> Outcome {
    number.cloned().map(Value::number).ok_or(CallError::TooFew { least: 1 })
}

/// Terraform computes it in a 64-bit float, so only whole results that such a float holds exactly are folded.
fn power(call: &Call<'_>) -> Option<Value> {
    let result = call.integer(0).ok()?.checked_pow(call.integer(1).ok()?.try_into().ok()?)?;
    (result.unsigned_abs() < 1 << f64::MANTISSA_DIGITS).then(|| Value::integer(result))
}

fn parse_integer(call: &Call<'_>) -> Outcome {
    if !matches!(call[0].ty, Type::String | Type::Any) {
        return Err(call.wants_type(0, "a string"));
    }
    if !call.is_wholly_known() {
        return call.unknown();
    }
    let base = call.integer(1)?;
    if !(2..=62).contains(&base) {
        return Err(call.wants(1, "a base from 2 to 62"));
    }
    let digit = |character: char| {
        // Past base 36, capital letters are digits of their own.
        let value =
            i64::from(character.to_digit(36)?) + if base > 36 && character.is_ascii_uppercase() { 26 } else { 0 };
        (value < base).then_some(value)
    };
    let text = call.text(0);
    let digits: Option<Vec<i64>> = text.strip_prefix(['+', '-']).unwrap_or(text).chars().map(digit).collect();
    let digits = digits.filter(|digits| !digits.is_empty());
    let digits = digits.ok_or_else(|| call.wants(0, &format!("a whole number in base {}", call.show(1))))?;
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let total = digits.into_iter().try_fold(0_i64, |total, digit| total.checked_mul(base)?.checked_add(sign * digit));
    call.folded(total.map(Value::integer))
}
