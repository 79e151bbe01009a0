//! Numbers as Terraform computes them: binary floats that each have a precision of their own.
//!
//! A number that was read from text has 512 bits, one that counts something has 64, and a result of `pow` or `log` has
//! 53. So `1 / 3` prints with 155 digits, and the quotient of two lengths with 20.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::num_traits::float::FloatCore;
use bigdecimal::{BigDecimal, One, RoundingMode, Signed, ToPrimitive, Zero};

use crate::limits;

const PARSED_BITS: u32 = 512;

/// A finite number other than negative zero. `Display` writes it as `tostring` does.
#[derive(Clone, Debug)]
pub struct Number {
    form: Form,
    bits: u32,
}

#[derive(Clone, Debug, PartialEq)]
enum Form {
    /// An integer of no more bits than the precision.
    Small(i64),
    /// An odd mantissa, and the power of two that it is multiplied by.
    Large(Arc<(BigInt, i64)>),
}

/// A numerator and a denominator.
type Fraction = (BigInt, BigInt);

impl From<i64> for Number {
    fn from(value: i64) -> Number {
        Number { form: Form::Small(value), bits: i64::BITS }
    }
}

impl Number {
    /// Nothing if it is no number, or too large to fold. Negative zero is not folded either.
    pub fn parse(text: &str) -> Option<Number> {
        let number = match text.parse::<i64>() {
            Ok(small) => Number { form: Form::Small(small), bits: PARSED_BITS },
            Err(_) if text.len() > limits::NUMBER_BITS || !Number::is_spelt_by(text) => return None,
            Err(_) => {
                let (digits, scale) = text.parse::<BigDecimal>().ok()?.into_bigint_and_scale();
                let places = Some(scale.unsigned_abs()).filter(|places| *places <= limits::NUMBER_BITS as u64)?;
                let power = BigInt::from(10).pow(places as u32);
                Number::nearest(if scale < 0 { (digits * power, BigInt::one()) } else { (digits, power) }, PARSED_BITS)?
            }
        };
        (!number.is_zero() || !text.starts_with('-')).then_some(number)
    }

    /// Whether Terraform converts this string to a number, even one that is not folded, such as `Inf`.
    pub fn is_spelt_by(text: &str) -> bool {
        fn unsigned(text: &str) -> &str {
            text.strip_prefix(['+', '-']).unwrap_or(text)
        }
        let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let text = unsigned(text);
        let (mantissa, exponent) = text.split_once(['e', 'E', 'p', 'P']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let exponent = unsigned(exponent);
        matches!(text, "Inf" | "inf")
            || (whole.len() + fraction.len() > 0
                && !exponent.is_empty()
                && [whole, fraction, exponent].into_iter().all(digits))
    }

    /// Nothing if it is too large to fold.
    pub fn from_integer(integer: BigInt) -> Option<Number> {
        let bits = u32::try_from(integer.bits()).ok()?.max(i64::BITS);
        Number::nearest((integer, BigInt::one()), bits)
    }

    /// Nothing for an infinity, negative zero and what is not a number.
    pub fn from_f64(float: f64) -> Option<Number> {
        if !float.is_finite() || (float == 0.0 && float.is_sign_negative()) {
            return None;
        }
        let (mantissa, exponent, sign) = float.integer_decode();
        Number::nearest(fraction(BigInt::from(mantissa) * sign, exponent.into()), f64::MANTISSA_DIGITS)
    }

    /// Rounds to so many bits, and a tie to even. Nothing if it is too large or too small to fold.
    fn nearest((numerator, denominator): Fraction, bits: u32) -> Option<Number> {
        if numerator.is_zero() {
            return Some(Number { form: Form::Small(0), bits });
        }
        let magnitude = numerator.bits() as i64 - denominator.bits() as i64;
        if magnitude.unsigned_abs() > limits::NUMBER_BITS as u64 {
            return None;
        }
        let shift = i64::from(bits) + 2 - magnitude;
        let (dividend, divisor) = (numerator.abs() << shift.max(0), denominator.abs() << (-shift).max(0));
        let quotient = &dividend / &divisor;
        let spare = quotient.bits() - u64::from(bits);
        let is_tie = quotient.trailing_zeros() == Some(spare - 1) && &quotient * divisor == dividend;
        let rounds_up = quotient.bit(spare - 1) && (!is_tie || quotient.bit(spare));
        let mantissa = ((quotient >> spare) + u8::from(rounds_up)) * numerator.signum() * denominator.signum();
        let zeros = mantissa.trailing_zeros()?;
        let (mantissa, exponent) = (mantissa >> zeros, (spare + zeros) as i64 - shift);
        let is_small = exponent >= 0 && mantissa.bits() as i64 + exponent <= i64::from(bits);
        let small = if is_small { (&mantissa << exponent).to_i64() } else { None };
        Some(Number { form: small.map_or_else(|| Form::Large(Arc::new((mantissa, exponent))), Form::Small), bits })
    }

    /// The mantissa, and the power of two that it is multiplied by.
    pub(super) fn binary(&self) -> (BigInt, i64) {
        match &self.form {
            Form::Small(small) => (BigInt::from(*small), 0),
            Form::Large(large) => (large.0.clone(), large.1),
        }
    }

    pub(super) fn precision(&self) -> u32 {
        self.bits
    }

    /// An integer that is printed with all its digits.
    pub(super) fn as_small(&self) -> Option<i64> {
        if let Form::Small(small) = self.form { Some(small) } else { None }
    }

    fn fraction(&self) -> Fraction {
        let (mantissa, exponent) = self.binary();
        fraction(mantissa, exponent)
    }

    pub fn as_i64(&self) -> Option<i64> {
        self.as_small().or_else(|| self.as_integer()?.to_i64())
    }

    pub fn as_integer(&self) -> Option<BigInt> {
        self.is_integer().then(|| self.fraction().0)
    }

    /// Nothing if it is out of range.
    pub fn to_f64(&self) -> Option<f64> {
        let (mantissa, exponent) = Number::nearest(self.fraction(), f64::MANTISSA_DIGITS)?.binary();
        Some(libm::ldexp(mantissa.to_f64()?, exponent.try_into().ok()?)).filter(|it| it.is_normal() || self.is_zero())
    }

    pub fn is_integer(&self) -> bool {
        match &self.form {
            Form::Small(_) => true,
            Form::Large(large) => large.1 >= 0,
        }
    }

    pub fn is_zero(&self) -> bool {
        self.form == Form::Small(0)
    }

    pub fn is_negative(&self) -> bool {
        match &self.form {
            Form::Small(small) => *small < 0,
            Form::Large(large) => large.0.is_negative(),
        }
    }

    pub fn rounded(&self, mode: RoundingMode) -> Option<Number> {
        if self.is_integer() {
            return Some(self.clone());
        }
        let (whole, _) = self.exact().with_scale_round(0, mode).into_bigint_and_scale();
        Number::nearest((whole, BigInt::one()), self.bits)
    }

    pub fn negated(&self) -> Option<Number> {
        Number { form: Form::Small(0), bits: self.bits }.minus(self).filter(|negated| !negated.is_zero())
    }

    pub fn plus(&self, other: &Number) -> Option<Number> {
        self.combine(other, i64::checked_add, |(a, b), (c, d)| (a * &d + c * &b, b * d))
    }

    pub fn minus(&self, other: &Number) -> Option<Number> {
        self.combine(other, i64::checked_sub, difference)
    }

    /// A product takes the precision that it needs, up to that of text.
    pub fn times(&self, other: &Number) -> Option<Number> {
        let product = self.small_result(other, i64::checked_mul).or_else(|| {
            let wide = Number::nearest(product(self.fraction(), other.fraction()), PARSED_BITS)?;
            let (mantissa, _) = wide.binary();
            let needed = mantissa.bits() - mantissa.trailing_zeros().unwrap_or(0);
            Number::nearest(wide.fraction(), self.bits.max(other.bits).max(needed as u32))
        });
        product.filter(|product| !self.signs_zero(other, product))
    }

    pub fn divided_by(&self, other: &Number) -> Option<Number> {
        self.quotient(other).filter(|quotient| !self.signs_zero(other, quotient))
    }

    fn quotient(&self, other: &Number) -> Option<Number> {
        if other.is_zero() {
            return None;
        }
        self.combine(other, |a, b| (a.checked_rem(b)? == 0).then(|| a / b), |(a, b), (c, d)| (a * d, b * c))
    }

    /// Each step is rounded, so `0.3 % 0.1` is 0. Modulo zero, a number is itself.
    pub fn modulo(&self, other: &Number) -> Option<Number> {
        if other.is_zero() {
            return Some(self.clone());
        }
        if let Some(rest) = self.small_result(other, i64::checked_rem).filter(|_| self.bits >= i64::BITS) {
            return Some(Number { bits: self.bits, ..rest });
        }
        let round = |exact: Fraction| Number::nearest(exact, self.bits);
        let (numerator, denominator) = self.quotient(other)?.fraction();
        let times = round((numerator / denominator, BigInt::one()))?;
        round(difference(self.fraction(), round(product(times.fraction(), other.fraction()))?.fraction()))
    }

    /// Whether a product or quotient is a negative zero in Terraform.
    fn signs_zero(&self, other: &Number, result: &Number) -> bool {
        result.is_zero() && (self.is_negative() || other.is_negative())
    }

    fn small_result(&self, other: &Number, small: fn(i64, i64) -> Option<i64>) -> Option<Number> {
        let (result, bits) = (small(self.as_small()?, other.as_small()?)?, self.bits.max(other.bits));
        (i64::BITS - result.unsigned_abs().leading_zeros() <= bits)
            .then_some(Number { form: Form::Small(result), bits })
    }

    fn combine(
        &self,
        other: &Number,
        small: fn(i64, i64) -> Option<i64>,
        exact: fn(Fraction, Fraction) -> Fraction,
    ) -> Option<Number> {
        self.small_result(other, small)
            .or_else(|| Number::nearest(exact(self.fraction(), other.fraction()), self.bits.max(other.bits)))
    }

    /// The order of `<` and `>`. It tells apart two numbers that are equal only in print.
    pub fn compare(&self, other: &Number) -> Ordering {
        match self.as_small().zip(other.as_small()) {
            Some((a, b)) => a.cmp(&b),
            None => difference(self.fraction(), other.fraction()).0.cmp(&BigInt::zero()),
        }
    }
}

fn fraction(mantissa: BigInt, exponent: i64) -> Fraction {
    (mantissa << exponent.max(0), BigInt::one() << (-exponent).max(0))
}

fn difference((a, b): Fraction, (c, d): Fraction) -> Fraction {
    (a * &d - c * &b, b * d)
}

fn product((a, b): Fraction, (c, d): Fraction) -> Fraction {
    (a * c, b * d)
}

/// As in Terraform, fractions are equal if they print alike, whatever their precision.
impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        if self.bits == other.bits {
            self.form == other.form
        } else if self.is_integer() || other.is_integer() {
            self.compare(other).is_eq()
        } else {
            self.to_string() == other.to_string()
        }
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.as_i64() {
            Some(small) => small.hash(state),
            None if self.is_integer() => self.as_integer().hash(state),
            None => self.to_string().hash(state),
        }
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Number) -> Ordering {
        if self == other { Ordering::Equal } else { self.compare(other) }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
