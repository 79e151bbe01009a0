//! Numbers in decimal digits, in the forms that `tostring` and `format` write.

use std::fmt;
use std::num::NonZeroU64;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Signed, Zero};

use super::Number;

/// All but `Display` write the magnitude, and leave the sign to the caller.
impl Number {
    pub(super) fn exact(&self) -> BigDecimal {
        let (mantissa, exponent) = self.binary();
        decimal(mantissa, exponent)
    }

    /// The fewest digits that tell the magnitude from its neighbours of the same precision.
    fn shortest(&self) -> BigDecimal {
        let (mantissa, exponent) = self.binary();
        if self.as_small().is_some() {
            return BigDecimal::from(mantissa.abs());
        }
        // With one more bit than the precision, the halfway points are one away.
        let shift = i64::from(self.precision()) + 1 - mantissa.bits() as i64;
        let (mantissa, exponent) = (mantissa.abs() << shift, exponent - shift);
        let [lower, exact, upper] = [-1, 0, 1].map(|step| decimal(&mantissa + step, exponent));
        let owns_halfway = !mantissa.bit(1);
        let [below, own, above] = [&lower, &exact, &upper].map(|bound| Digits::of(bound).digits.into_bytes());
        for (at, digit) in own.iter().enumerate() {
            let digit_of = |bound: &[u8]| bound.get(at).copied().unwrap_or(b'0');
            let may_cut = digit_of(&below) != *digit || (owns_halfway && at + 1 == below.len());
            let may_raise =
                digit_of(&above) != *digit && (owns_halfway || digit + 1 < digit_of(&above) || at + 1 < above.len());
            match (may_cut, may_raise) {
                (true, true) => return significant(&exact, at + 1, RoundingMode::HalfEven),
                (true, false) => return significant(&exact, at + 1, RoundingMode::Down),
                (false, true) => return significant(&exact, at + 1, RoundingMode::Up),
                (false, false) => {}
            }
        }
        exact
    }

    /// `%f`
    pub fn fixed(&self, places: usize) -> String {
        self.exact().abs().with_scale_round(places as i64, RoundingMode::HalfEven).to_plain_string()
    }

    /// `%e`
    pub fn scientific(&self, places: usize) -> String {
        Digits::of(&significant(&self.exact().abs(), places + 1, RoundingMode::HalfEven)).scientific(places)
    }

    /// `%g`: at most so many digits, with an exponent if that saves zeros.
    pub fn general(&self, most_digits: Option<usize>) -> String {
        let most_digits = most_digits.map(|most| most.max(1));
        let rounded = match most_digits {
            Some(most) => significant(&self.exact().abs(), most, RoundingMode::HalfEven),
            None => self.shortest(),
        };
        let digits = Digits::of(&rounded);
        if (-4..most_digits.unwrap_or(6) as i64).contains(&digits.exponent) {
            rounded.normalized().to_plain_string()
        } else {
            digits.scientific(digits.digits.len() - 1)
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(small) = self.as_small() {
            return write!(formatter, "{small}");
        }
        formatter.write_str(if self.is_negative() { "-" } else { "" })?;
        self.shortest().normalized().write_plain_string(formatter)
    }
}

fn decimal(mantissa: BigInt, exponent: i64) -> BigDecimal {
    match u32::try_from(-exponent) {
        Ok(places) => BigDecimal::new(mantissa * BigInt::from(5).pow(places), places.into()),
        Err(_) => BigDecimal::from(mantissa << exponent),
    }
}

fn significant(decimal: &BigDecimal, count: usize, mode: RoundingMode) -> BigDecimal {
    match NonZeroU64::new(count as u64).filter(|count| count.get() < decimal.digits()) {
        Some(count) => decimal.with_precision_round(count, mode),
        None => decimal.clone(),
    }
}

/// The digits without the zeros at their end, and the power of ten that the first stands for.
struct Digits {
    digits: String,
    exponent: i64,
}

impl Digits {
    fn of(magnitude: &BigDecimal) -> Digits {
        if magnitude.is_zero() {
            return Digits { digits: "0".into(), exponent: 0 };
        }
        let (digits, scale) = magnitude.as_bigint_and_scale();
        let digits = digits.to_string();
        Digits { exponent: digits.len() as i64 - 1 - scale, digits: digits.trim_end_matches('0').into() }
    }

    fn scientific(&self, places: usize) -> String {
        let (first, rest) = self.digits.split_at(1);
        let (point, zeros) = (if places > 0 { "." } else { "" }, "0".repeat(places.saturating_sub(rest.len())));
        format!("{first}{point}{rest}{zeros}e{:+03}", self.exponent)
    }
}
