//! `format` and `formatlist`.

use super::call::{Call, Outcome, refuse};
use super::definition::{Function, define};
use super::json::to_json;
use crate::diagnostic::wording::counted;
use crate::limits;
use crate::syntax::{character_count, characters};
use crate::types::{Data, Number, Refinement, Type, Value, Why, convert};

pub(super) fn functions() -> Vec<Function> {
    let formatting = |name, result, summary| {
        define(name, result, summary).takes("format", Type::String).takes_many("values", Type::Any).or_null().sees_any()
    };
    vec![
        formatting("format", Type::String, "Formats values by a specification such as `%s-%03d`.").infers(|call| {
            let text = if is_checked(call) { render(&parse(call)?, &call.arguments[1..])? } else { call.unknown()? };
            let has_prefix = call[0].is_known() && !call.text(0).starts_with('%');
            Ok(if has_prefix { text.refined(Refinement::Bounded) } else { text })
        }),
        formatting("formatlist", Type::list(Type::String), "Formats once for each element of the given lists.")
            .infers(format_list),
    ]
}

/// `validate` reads the specification only when every value is known.
fn is_checked(call: &Call<'_>) -> bool {
    call[0].is_known()
        && (call.is_plan() || call.is_wholly_known())
        && call.text(0).matches('%').count() <= limits::FORMAT_VERBS
}

fn format_list(call: &Call<'_>) -> Outcome {
    if !is_checked(call) {
        // Unlike `format`, it is computed as soon as no argument is unknown as a whole.
        let is_computed = call.arguments.iter().all(Value::is_known);
        return if is_computed { call.unsupported(call.result.clone()) } else { call.unknown() };
    }
    let values = &call.arguments[1..];
    let mut lengths = values.iter().enumerate().filter_map(|(at, value)| Some((at + 1, value.elements()?.len())));
    let rows = lengths.next().map_or(1, |(_, length)| length);
    if let Some((position, length)) = lengths.find(|(_, length)| *length != rows) {
        return Err(refuse(
            position,
            format!("wants lists of one length, {rows}, but this has {}", counted(length, "element")),
        ));
    }
    // A list that is not known may be empty, and then the specification is not even read.
    let is_open = |value: &Value| !value.is_known() && (value.ty.is_list_like() || value.ty == Type::Any);
    let has_open = values.iter().any(is_open);
    if rows == 0 || (has_open && values.iter().all(|value| value.elements().is_none())) {
        return if has_open { call.unknown() } else { Ok(Value::list(Type::String, Vec::new())) };
    }
    let pieces = parse(call)?;
    let (mut lines, mut size) = (Vec::new(), 0);
    for row in 0..rows {
        let cell = |value: &Value| match value.elements() {
            Some(elements) => elements[row].clone(),
            None if value.ty.is_list_like() && !value.is_null() => {
                Value::unknown(value.ty.iterated().unwrap_or(Type::Any))
            }
            None => value.clone(),
        };
        let cells: Vec<Value> = values.iter().map(cell).collect();
        let line = render(&pieces, &cells)?;
        size += line.size() + pieces.len();
        if size > limits::VALUE_NODES {
            return call.unsupported(call.result.clone());
        }
        let why: Why = cells.iter().map(Value::why).collect();
        lines.push(if why == Why::NONE { line } else { Value::unknown(Type::String).because(why) });
    }
    call.folded((!has_open).then(|| Value::list(Type::String, lines)))
}

enum Piece<'a> {
    Text(&'a str),
    Verb(Verb<'a>),
}

struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    /// Counted from one, which is also its position among the arguments of the call.
    value: usize,
    letter: char,
}

fn parse<'a>(call: &'a Call<'_>) -> Outcome<Vec<Piece<'a>>> {
    let (mut pieces, mut rest, mut next, mut used) = (Vec::new(), call.text(0), 1, 0);
    let given = call.arguments.len() - 1;
    while let Some((text, after)) = rest.split_once('%') {
        pieces.push(Piece::Text(text));
        if let Some(after) = after.strip_prefix('%') {
            pieces.push(Piece::Text("%"));
            rest = after;
            continue;
        }
        rest = after;
        let verb = parse_verb(&mut rest, next)
            .ok_or_else(|| refuse(0, "finds a `%` here that starts no verb; write `%%` for a percent sign"))?;
        if verb.value > given {
            return Err(refuse(0, format!("needs {} for this format, but has {given}", counted(verb.value, "value"))));
        }
        (next, used) = (verb.value + 1, used.max(verb.value));
        pieces.push(Piece::Verb(verb));
    }
    if used < given {
        return Err(refuse(
            used + 1,
            format!("has no verb for this value: the format uses {}", counted(used, "value")),
        ));
    }
    pieces.push(Piece::Text(rest));
    Ok(pieces)
}

fn parse_verb<'a>(rest: &mut &'a str, next: usize) -> Option<Verb<'a>> {
    fn take<'a>(rest: &mut &'a str, characters: &str) -> &'a str {
        let taken;
        (taken, *rest) = rest.split_at(rest.find(|character| !characters.contains(character)).unwrap_or(rest.len()));
        taken
    }
    fn number(rest: &mut &str) -> usize {
        let digits = take(rest, "0123456789");
        digits.parse().unwrap_or(if digits.is_empty() { 0 } else { usize::MAX })
    }
    fn skip(rest: &mut &str, character: char) -> bool {
        rest.strip_prefix(character).map(|after| *rest = after).is_some()
    }
    let flags = take(rest, "0#-+ ");
    let width = number(rest);
    let precision = skip(rest, '.').then(|| number(rest));
    let value = if skip(rest, '[') { Some(number(rest)).filter(|value| *value > 0 && skip(rest, ']'))? } else { next };
    let letter = rest.chars().next().filter(|letter| "vtbdoxXeEfgGsq".contains(*letter))?;
    *rest = &rest[1..];
    Some(Verb { flags, width, precision, value, letter })
}

fn render(pieces: &[Piece<'_>], values: &[Value]) -> Outcome {
    let mut text = Some(String::new());
    for piece in pieces {
        let part = match piece {
            Piece::Text(part) => Some((*part).to_owned()),
            Piece::Verb(verb) => {
                let value = verb.accept(&values[verb.value - 1])?;
                text.as_ref().and_then(|_| verb.render(&value))
            }
        };
        text = text.zip(part).map(|(text, part)| text + &part).filter(|text| text.len() <= limits::STRING_BYTES);
    }
    Ok(text.map_or(Value::unknown(Type::String), Value::string))
}

impl Verb<'_> {
    /// The value, converted to what the verb prints.
    fn accept(&self, value: &Value) -> Outcome {
        let (ty, wanted) = match self.letter {
            'v' => return Ok(value.clone()),
            't' => (Type::Bool, "a bool"),
            's' | 'q' => (Type::String, "a string"),
            'e' | 'E' | 'f' | 'g' | 'G' => (Type::Number, "a number"),
            _ => (Type::Number, "a whole number"),
        };
        let is_fraction = |value: &Value| {
            "bdoxX".contains(self.letter) && value.as_number().is_some_and(|number| !number.is_integer())
        };
        let found = match convert(value, &ty) {
            _ if value.is_null() => "null".into(),
            Ok(converted) if is_fraction(&converted) => "a fraction".into(),
            Ok(converted) => return Ok(converted),
            Err(_) => value.ty.describe(),
        };
        Err(refuse(self.value, format!("wants {wanted} for `%{}`, but this is {found}", self.letter)))
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    /// Nothing for an unknown value, and past the limits.
    fn render(&self, value: &Value) -> Option<String> {
        if self.width > limits::STRING_BYTES {
            return None;
        }
        let text = match (&value.data, self.letter) {
            (Data::Bool(value), 't') => return Some(value.to_string()),
            (Data::Number(_), _) if self.precision.is_some_and(|digits| digits > limits::NUMBER_BITS) => return None,
            (Data::Number(number), 'b' | 'd' | 'o' | 'x' | 'X') => return self.render_integer(number),
            (Data::Number(number), 'e' | 'E' | 'f' | 'g' | 'G') => return Some(self.render_float(number)),
            (Data::String(text), 's' | 'q') => {
                let cut: String =
                    characters(text).take(self.precision.filter(|most| *most > 0).unwrap_or(usize::MAX)).collect();
                if self.letter == 'q' { to_json(&Value::string(cut))? } else { cut }
            }
            (Data::String(text), 'v') if !self.has('#') => text.to_string(),
            (Data::Number(number), 'v') if !self.has('#') => {
                format!("{}{}", if number.is_negative() { "-" } else { "" }, number.general(None))
            }
            (_, 'v') => to_json(value)?,
            _ => return None,
        };
        let padding = if self.has('0') { "0" } else { " " }.repeat(self.width.saturating_sub(character_count(&text)));
        Some(if self.has('-') { text + &padding } else { padding + &text })
    }

    fn sign(&self, number: &Number) -> &'static str {
        if number.is_negative() { "-" } else { ["+", " "].into_iter().find(|it| self.flags.contains(it)).unwrap_or("") }
    }

    fn render_integer(&self, number: &Number) -> Option<String> {
        let integer = number.as_integer()?;
        let magnitude = integer.magnitude();
        let (prefix, digits) = match self.letter {
            _ if number.is_zero() && self.precision == Some(0) => return Some(String::new()),
            'b' => ("0b", format!("{magnitude:b}")),
            'o' => ("0", format!("{magnitude:o}")),
            'x' => ("0x", format!("{magnitude:x}")),
            'X' => ("0X", format!("{magnitude:X}")),
            _ => ("", magnitude.to_string()),
        };
        let lead = [self.sign(number), if self.has('#') { prefix } else { "" }].concat();
        let digits = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len())) + &digits;
        Some(self.padded(&lead, &digits, self.has('0') && !self.has('-') && self.precision.is_none()))
    }

    fn render_float(&self, number: &Number) -> String {
        let digits = match self.letter {
            'f' => number.fixed(self.precision.unwrap_or(6)),
            'e' | 'E' => number.scientific(self.precision.unwrap_or(6)),
            _ => number.general(self.precision),
        };
        let digits = if self.letter.is_ascii_uppercase() { digits.to_ascii_uppercase() } else { digits };
        self.padded(self.sign(number), &digits, self.has('0'))
    }

    fn padded(&self, lead: &str, digits: &str, with_zeros: bool) -> String {
        let missing = self.width.saturating_sub(lead.len() + digits.len());
        if with_zeros {
            [lead, &"0".repeat(missing), digits].concat()
        } else if self.has('-') {
            [lead, digits, &" ".repeat(missing)].concat()
        } else {
            [&" ".repeat(missing), lead, digits].concat()
        }
    }
}
