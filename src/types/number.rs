//! Exact decimal numbers. Terraform computes in 512-bit binary floats, so arithmetic folds only where those are exact.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive, Zero};

/// Any decimal of up to this many digits, on both sides of the point together, survives a 512-bit float.
const MOST_DIGITS: u64 = 120;

/// An exact number, with a fast path for small integers. `Display` writes it as `tostring` does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Number(Repr);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Repr {
    Small(i64),
    /// Normalised, and never what `Small` can hold.
    Large(Arc<BigDecimal>),
}

impl From<i64> for Number {
    fn from(value: i64) -> Number {
        Number(Repr::Small(value))
    }
}

impl Number {
    /// Nothing if it is no number, or too large to fold. Negative zero is not folded either.
    pub fn parse(text: &str) -> Option<Number> {
        let number = match text.parse::<i64>() {
            Ok(small) => small.into(),
            Err(_) if text.len() as u64 > 2 * MOST_DIGITS || !Number::is_spelt_by(text) => return None,
            Err(_) => Number::from_decimal(text.parse().ok()?)?,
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
    fn from_decimal(decimal: BigDecimal) -> Option<Number> {
        if decimal.digits().saturating_add(decimal.fractional_digit_count().unsigned_abs()) > MOST_DIGITS {
            return None;
        }
        let small = if decimal.is_integer() { decimal.to_i64() } else { None };
        Some(small.map_or_else(|| Number(Repr::Large(Arc::new(decimal.normalized()))), Number::from))
    }

    fn to_decimal(&self) -> BigDecimal {
        match &self.0 {
            Repr::Small(small) => BigDecimal::from(*small),
            Repr::Large(large) => BigDecimal::clone(large),
        }
    }

    pub fn as_i64(&self) -> Option<i64> {
        if let Repr::Small(small) = self.0 { Some(small) } else { None }
    }

    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Repr::Small(_) => true,
            Repr::Large(large) => large.is_integer(),
        }
    }

    pub fn is_zero(&self) -> bool {
        self.0 == Repr::Small(0)
    }

    pub fn is_negative(&self) -> bool {
        *self < Number::from(0)
    }

    /// Whether a binary float holds it exactly: 0.5 and 0.25, but not 0.1.
    fn is_exact_in_binary(&self) -> bool {
        let Repr::Large(large) = &self.0 else { return true };
        let (digits, scale) = large.as_bigint_and_scale();
        u32::try_from(scale).ok().is_none_or(|scale| (digits.as_ref() % BigInt::from(5).pow(scale)).is_zero())
    }

    pub fn rounded(&self, mode: RoundingMode) -> Option<Number> {
        Number::from_decimal(self.to_decimal().with_scale_round(0, mode))
    }

    pub fn negated(&self) -> Option<Number> {
        match self.as_i64().and_then(i64::checked_neg) {
            Some(0) => None,
            Some(small) => Some(small.into()),
            None => Number::from_decimal(-self.to_decimal()),
        }
    }

    pub fn plus(&self, other: &Number) -> Option<Number> {
        self.combine(other, i64::checked_add, |a, b| Some(a + b))
    }

    pub fn minus(&self, other: &Number) -> Option<Number> {
        self.combine(other, i64::checked_sub, |a, b| Some(a - b))
    }

    pub fn times(&self, other: &Number) -> Option<Number> {
        self.combine(other, i64::checked_mul, |a, b| Some(a * b)).filter(|product| !self.signs_zero(other, product))
    }

    pub fn divided_by(&self, other: &Number) -> Option<Number> {
        let whole = |a: i64, b: i64| (a.checked_rem(b)? == 0).then(|| a / b);
        let exact =
            |a: BigDecimal, b: BigDecimal| (!b.is_zero()).then(|| &a / &b).filter(|quotient| quotient * &b == a);
        self.combine(other, whole, exact).filter(|quotient| !self.signs_zero(other, quotient))
    }

    pub fn modulo(&self, other: &Number) -> Option<Number> {
        self.combine(other, i64::checked_rem, |a, b| (!b.is_zero()).then(|| a % b))
    }

    /// Whether a product or quotient is a negative zero in Terraform.
    fn signs_zero(&self, other: &Number, result: &Number) -> bool {
        result.is_zero() && (self.is_negative() || other.is_negative())
    }

    fn combine(
        &self,
        other: &Number,
        small: impl Fn(i64, i64) -> Option<i64>,
        large: impl Fn(BigDecimal, BigDecimal) -> Option<BigDecimal>,
    ) -> Option<Number> {
        if let Some(result) = self.as_i64().zip(other.as_i64()).and_then(|(a, b)| small(a, b)) {
            return Some(result.into());
        }
        if !self.is_exact_in_binary() || !other.is_exact_in_binary() {
            return None;
        }
        Number::from_decimal(large(self.to_decimal(), other.to_decimal())?).filter(Number::is_exact_in_binary)
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Number) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Small(a), Repr::Small(b)) => a.cmp(b),
            _ => self.to_decimal().cmp(&other.to_decimal()),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Small(small) => write!(formatter, "{small}"),
            Repr::Large(large) => large.write_plain_string(formatter),
        }
    }
}
