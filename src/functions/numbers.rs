//! Functions on numbers.

use bigdecimal::RoundingMode;
use bigdecimal::num_bigint::{BigInt, Sign};

use super::CallError;
use super::call::{Call, Outcome, fail};
use super::definition::{Function, Marking, define};
use crate::limits;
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
        of_number("log", "The logarithm of a number in a base.")
            .takes("base", Type::Number)
            .folds(|call| in_floats(call, |number, base| Some(libm::log(number) / libm::log(base)))),
        of_number("pow", "Raises a number to a power.")
            .takes("power", Type::Number)
            .folds(|call| in_floats(call, power)),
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

/// Terraform computes these in 64-bit floats, and the last bit shows: `log(pow(2, 29), 2)` is more than 29.
fn in_floats(call: &Call<'_>, fold: fn(f64, f64) -> Option<f64>) -> Outcome {
    let float = |position: usize| call[position].as_number()?.to_f64();
    match float(0).zip(float(1)).and_then(|(first, second)| fold(first, second)) {
        Some(result) if result.is_nan() => Err(fail("has no result for these numbers")),
        result => call.folded(result.and_then(Number::from_f64).map(Value::number)),
    }
}

/// By squaring, as Go does. Nothing for most fractional powers, whose last bit depends on the processor.
fn power(base: f64, exponent: f64) -> Option<f64> {
    let inverted = |result: f64| if exponent < 0.0 { 1.0 / result } else { result };
    if exponent.fract() != 0.0 {
        return (exponent.abs() == 0.5 || base < 0.0 || base == 0.0 || base == 1.0).then(|| inverted(base.sqrt()));
    }
    let (mut result, mut square, mut bits) = (1.0, base, u32::try_from(exponent.abs() as u64).ok()?);
    while bits > 0 {
        result *= if bits % 2 == 1 { square } else { 1.0 };
        (square, bits) = (square * square, bits / 2);
    }
    (base == 0.0 || (result.is_normal() && inverted(result).is_normal())).then(|| inverted(result))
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
        (value < base).then_some(value as u8)
    };
    let text = call.text(0);
    let digits: Option<Vec<u8>> = text.strip_prefix(['+', '-']).unwrap_or(text).chars().map(digit).collect();
    let digits = digits.filter(|digits| !digits.is_empty());
    let digits = digits.ok_or_else(|| call.wants(0, &format!("a whole number in base {}", call.show(1))))?;
    if digits.len() > limits::NUMBER_BITS {
        return call.unknown();
    }
    let sign = if text.starts_with('-') { Sign::Minus } else { Sign::Plus };
    call.folded(BigInt::from_radix_be(sign, &digits, base as u32).and_then(Number::from_integer).map(Value::number))
}
