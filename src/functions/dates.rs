//! Timestamps and durations.

use std::fmt;
use std::sync::LazyLock;

use chrono::{Datelike, Month, NaiveDate, NaiveDateTime, TimeDelta, Timelike};
use regex::Regex;

use super::call::{Call, Outcome, refuse, string};
use super::definition::{Function, define};
use crate::types::{Type, Value};

pub(super) fn functions() -> Vec<Function> {
    vec![
        define("formatdate", Type::String, "Formats a timestamp by a specification such as `YYYY-MM-DD`.")
            .takes_strings(["format", "timestamp"])
            .folds(format_date),
        define("timeadd", Type::String, "Adds a duration such as `1h30m` to a timestamp.")
            .takes_strings(["timestamp", "duration"])
            .folds(|call| {
                let start = timestamp(call, 0, Syntax::Strict)?;
                let duration = duration(call.text(1));
                let duration = duration.ok_or_else(|| call.wants(1, "a duration in h, m or s, such as \"1h30m\""))?;
                string(Timestamp { local: start.local + duration, ..start }.to_string())
            }),
        define("timecmp", Type::Number, "Compares two timestamps: -1, 0 or 1.")
            .takes_strings(["first", "second"])
            .folds(|call| {
                let (first, second) = (timestamp(call, 0, Syntax::Lenient)?, timestamp(call, 1, Syntax::Lenient)?);
                Ok(Value::integer(first.instant().cmp(&second.instant()) as i64))
            }),
    ]
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// RFC 3339, in capitals and without leap seconds.
    Strict,
    /// Also an hour of one digit, a decimal comma, and an offset of up to `+24:60`.
    Lenient,
    /// Also any field of one digit, and a date alone or with a time and no zone.
    Yaml,
}

/// `Display` writes it in RFC 3339 form, to the second.
pub(super) struct Timestamp {
    local: NaiveDateTime,
    offset_minutes: i64,
}

impl Timestamp {
    pub fn from_yaml(text: &str) -> Option<Timestamp> {
        Timestamp::parse(text, Syntax::Yaml)
    }

    fn parse(text: &str, syntax: Syntax) -> Option<Timestamp> {
        static FIELDS: LazyLock<Regex> = LazyLock::new(|| {
            let time = r"([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:([.,])(\d+))?(Z|([+-]\d\d):(\d\d))?";
            Regex::new(&format!(r"(?-u)^(\d{{4}})-(\d\d?)-(\d\d?)(?:{time})?$")).expect("the pattern is valid")
        });
        let fields = FIELDS.captures(text)?;
        let [year, month, day, separator, hour, minute, second, point, fraction, zone, zone_hours, zone_minutes] =
            std::array::from_fn(|at| fields.get(at + 1).map_or("", |field| field.as_str()));
        let number = |field: &str| field.trim_start_matches(['+', '-']).parse::<u32>().unwrap_or(0);
        let is_padded = separator == "T" && [month, day, minute, second].iter().all(|field| field.len() == 2);
        let is_allowed = match syntax {
            Syntax::Strict => {
                is_padded && hour.len() == 2 && point != "," && number(zone_hours) < 24 && number(zone_minutes) < 60
            }
            Syntax::Lenient => is_padded,
            Syntax::Yaml => true,
        };
        let needs_zone = matches!(separator, "T" | "t");
        if !is_allowed || needs_zone == zone.is_empty() || number(zone_hours) > 24 || number(zone_minutes) > 60 {
            return None;
        }
        let date = NaiveDate::from_ymd_opt(year.parse().ok()?, number(month), number(day))?;
        let nanoseconds = number(&format!("{fraction:0<9.9}"));
        let offset = i64::from(number(zone_hours) * 60 + number(zone_minutes));
        Some(Timestamp {
            local: date.and_hms_nano_opt(number(hour), number(minute), number(second), nanoseconds)?,
            offset_minutes: if zone.starts_with('-') { -offset } else { offset },
        })
    }

    fn instant(&self) -> NaiveDateTime {
        self.local - TimeDelta::minutes(self.offset_minutes)
    }

    fn offset(&self, separator: &str) -> String {
        let (sign, minutes) = (if self.offset_minutes < 0 { '-' } else { '+' }, self.offset_minutes.abs());
        format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
    }

    /// What a run of one letter stands for in `formatdate`.
    fn field(&self, letter: char, count: usize) -> Option<String> {
        const DAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
        let time = self.local;
        let padded = |number: u32| format!("{number:0count$}");
        let name = |name: &str| if count == 3 { name[..3].to_owned() } else { name.to_owned() };
        let (is_afternoon, hour_of_twelve) = time.hour12();
        Some(match (letter, count) {
            ('Y', 2 | 4) => padded(time.year().unsigned_abs() % 10_u32.pow(count as u32)),
            ('M', 1 | 2) => padded(time.month()),
            ('M', 3 | 4) => name(Month::try_from(time.month() as u8).ok()?.name()),
            ('D', 1 | 2) => padded(time.day()),
            ('E', 3 | 4) => name(DAYS[time.weekday().num_days_from_monday() as usize]),
            ('h', 1 | 2) => padded(time.hour()),
            ('H', 1 | 2) => padded(hour_of_twelve),
            ('A', 2) => if is_afternoon { "PM" } else { "AM" }.into(),
            ('a', 2) => if is_afternoon { "pm" } else { "am" }.into(),
            ('m', 1 | 2) => padded(time.minute()),
            ('s', 1 | 2) => padded(time.second()),
            ('Z', 1) if self.offset_minutes == 0 => "Z".into(),
            ('Z', 3) if self.offset_minutes == 0 => "UTC".into(),
            ('Z', 1 | 5) => self.offset(":"),
            ('Z', 3 | 4) => self.offset(""),
            _ => return None,
        })
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = self.local;
        let (sign, year) = (if time.year() < 0 { "-" } else { "" }, time.year().abs());
        write!(formatter, "{sign}{year:04}-{:02}-{:02}", time.month(), time.day())?;
        let zone = self.field('Z', 1).unwrap_or_default();
        write!(formatter, "T{:02}:{:02}:{:02}{zone}", time.hour(), time.minute(), time.second())
    }
}

fn timestamp(call: &Call<'_>, position: usize, syntax: Syntax) -> Outcome<Timestamp> {
    Timestamp::parse(call.text(position), syntax)
        .ok_or_else(|| call.wants(position, "a timestamp such as \"2030-01-31T12:00:00Z\""))
}

fn format_date(call: &Call<'_>) -> Outcome {
    let time = timestamp(call, 1, Syntax::Strict)?;
    let (mut text, mut rest) = (String::new(), call.text(0).chars().peekable());
    while let Some(character) = rest.next() {
        match character {
            '\'' if rest.next_if_eq(&'\'').is_some() => text.push('\''),
            '\'' => loop {
                match rest.next() {
                    Some('\'') if rest.next_if_eq(&'\'').is_none() => break,
                    Some(quoted) => text.push(quoted),
                    None if text.ends_with('\'') => break,
                    None => return Err(refuse(0, "finds a `'` in this format that is never closed")),
                }
            },
            letter if letter.is_ascii_alphabetic() => {
                let count = 1 + std::iter::from_fn(|| rest.next_if_eq(&letter)).count();
                text += &time.field(letter, count).ok_or_else(|| {
                    call.wants(0, "fields such as `YYYY-MM-DD hh:mm:ss`, and other letters in single quotes")
                })?;
            }
            other => text.push(other),
        }
    }
    string(text)
}

/// Numbers with units, such as `-1h2.5m`, of up to 292 years in all.
fn duration(text: &str) -> Option<TimeDelta> {
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(TimeDelta::zero());
    }
    let mut total = 0_i64;
    loop {
        let (number, after) = rest.split_at(rest.find(|character| !is_numeric(character))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let nanoseconds: i64 = match unit {
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            _ => return None,
        };
        number.parse::<f64>().ok()?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let fraction = &fraction[..fraction.len().min(18)];
        let scale = nanoseconds as f64 / 10_u64.pow(fraction.len() as u32) as f64;
        let part = (fraction.parse::<u64>().unwrap_or(0) as f64 * scale) as i64;
        total =
            format!("0{whole}").parse::<i64>().ok()?.checked_mul(nanoseconds)?.checked_add(part)?.checked_add(total)?;
        if after.is_empty() {
            return Some(TimeDelta::nanoseconds(if text.starts_with('-') { -total } else { total }));
        }
        rest = after;
    }
}
