//! `yamldecode`.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::events::{Event, Kind, Parser, Style, SyntaxError};
use crate::functions::call::{Call, Outcome};
use crate::functions::dates::Timestamp;
use crate::functions::signature::{CallError, TextPosition};
use crate::limits;
use crate::types::{Name, Number, Type, Value, convert};

const CORE_TAGS: &str = "tag:yaml.org,2002:";

pub fn decode(call: &Call<'_>) -> Outcome {
    let text = call.text(0).strip_prefix('\u{feff}').unwrap_or(call.text(0));
    let mut reader = Reader { parser: Parser::new(text), text, anchors: FxHashMap::default(), merged: 0 };
    match reader.document() {
        Ok(value) => Ok(value),
        Err(Stop::Invalid(at, problem)) => Err(CallError::undecodable("YAML", at, &problem)),
        Err(Stop::Unsupported) => call.unknown(),
    }
}

enum Stop {
    Invalid(TextPosition, String),
    /// Past a limit, or where releases of Terraform and OpenTofu disagree.
    Unsupported,
}

fn invalid<T>(at: TextPosition, problem: &str) -> Result<T, Stop> {
    Err(Stop::Invalid(at, problem.into()))
}

struct Reader<'a> {
    parser: Parser<'a>,
    text: &'a str,
    /// No value while the node is still being read.
    anchors: FxHashMap<String, Option<Value>>,
    /// How many entries have been copied by merges, which can be far more than the text is long.
    merged: usize,
}

impl Reader<'_> {
    fn next(&mut self) -> Result<Event, Stop> {
        let stop = |error: SyntaxError| match error.is_disputed(self.text) {
            true => Stop::Unsupported,
            false => Stop::Invalid(error.at, error.problem),
        };
        self.parser.next().map_err(stop)
    }

    fn document(&mut self) -> Result<Value, Stop> {
        self.next()?;
        if !matches!(self.next()?.kind, Kind::DocumentStart) {
            return invalid(TextPosition::START, "there is no document");
        }
        let root = self.next()?;
        let value = self.node(root, 0)?;
        self.next()?;
        match self.next()? {
            Event { kind: Kind::StreamEnd, .. } => Ok(value),
            Event { at, .. } => invalid(at, "a second document starts, and only one is allowed"),
        }
    }

    fn node(&mut self, Event { kind, at, anchor, tag }: Event, depth: usize) -> Result<Value, Stop> {
        if depth > limits::VALUE_DEPTH {
            return Err(Stop::Unsupported);
        }
        if matches!(kind, Kind::Alias) {
            return match self.anchors.get(&anchor.unwrap_or_default()) {
                Some(Some(value)) => Ok(value.clone()),
                Some(None) => invalid(at, "an alias stands inside the node that it refers to"),
                None => invalid(at, "an alias refers to no anchor before it"),
            };
        }
        if let Some(anchor) = &anchor
            && self.anchors.insert(anchor.clone(), None) == Some(None)
        {
            return Err(Stop::Unsupported);
        }
        let value = match (kind, tag.as_deref().map(|tag| tag.strip_prefix(CORE_TAGS).unwrap_or("!"))) {
            (Kind::Sequence, None | Some("seq")) => self.sequence(depth)?,
            (Kind::Mapping, None | Some("map")) => self.mapping(depth)?,
            (Kind::Scalar(text, Style::Plain), None) => plain(&text)?,
            (Kind::Scalar(text, _), None | Some("str")) => Value::string(text),
            (Kind::Scalar(text, style), Some(tag @ ("int" | "float" | "bool" | "null" | "timestamp" | "binary"))) => {
                tagged(&text, style, tag)?
            }
            _ => return invalid(at, "this tag is not supported"),
        };
        self.anchors.extend(anchor.map(|anchor| (anchor, Some(value.clone()))));
        Ok(value)
    }

    /// The start of the next node in a collection.
    fn member(&mut self) -> Result<Option<Event>, Stop> {
        Ok(Some(self.next()?).filter(|event| !matches!(event.kind, Kind::End | Kind::StreamEnd)))
    }

    fn sequence(&mut self, depth: usize) -> Result<Value, Stop> {
        let mut elements = Vec::new();
        while let Some(event) = self.member()? {
            elements.push(self.node(event, depth + 1)?);
        }
        Ok(Value::tuple(elements))
    }

    /// Of two entries with one key the later wins, even if it comes from a merge.
    fn mapping(&mut self, depth: usize) -> Result<Value, Stop> {
        let mut entries: Vec<(Name, Value)> = Vec::new();
        while let Some(event) = self.member()? {
            let (at, is_tagged) = (event.at, event.tag.is_some());
            let key = self.node(event, depth + 1)?;
            let Some(key) = convert(&key, &Type::String).ok().filter(|key| !key.is_null()) else {
                return invalid(at, "a key must be a string, a number or a bool");
            };
            let key = key.as_str().ok_or(Stop::Unsupported)?;
            let event = self.next()?;
            let value = self.node(event, depth + 1)?;
            match value.entries() {
                _ if key != "<<" => entries.push((key.clone(), value)),
                // Only newer releases merge a list of mappings.
                _ if is_tagged || !value.is_known() || value.elements().is_some() => return Err(Stop::Unsupported),
                Some(_) if self.merged > limits::VALUE_NODES => return Err(Stop::Unsupported),
                Some(merged) => {
                    self.merged += merged.len();
                    entries.extend_from_slice(merged);
                }
                None => return invalid(at, "`<<` merges only a mapping"),
            }
        }
        Ok(Value::object(entries))
    }
}

fn tagged(text: &str, style: Style, tag: &str) -> Result<Value, Stop> {
    let value = plain(text)?;
    match (tag, &value.ty) {
        _ if style != Style::Plain => Err(Stop::Unsupported),
        ("int" | "float", Type::Number) | ("bool", Type::Bool) | ("null", Type::Any) => Ok(value),
        _ => Err(Stop::Unsupported),
    }
}

/// Bools and dates are those of YAML 1.1, and numbers those of 1.2: `no` is false, and `010` is ten.
fn plain(text: &str) -> Result<Value, Stop> {
    static DECIMAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$").expect("the pattern is valid")
    });
    let number = |text: &str| Number::parse(text).map_or(Value::unknown(Type::Number), Value::number);
    let in_radix = |prefix: &str, radix: u32| {
        let digits =
            text.strip_prefix(prefix).filter(|it| !it.is_empty() && it.chars().all(|it| it.is_digit(radix)))?;
        Some(i64::from_str_radix(digits, radix).map(Value::integer).map_err(|_| Stop::Unsupported))
    };
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::null(Type::Any),
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "y" | "Y" => Value::bool(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "n" | "N" => Value::bool(false),
        ".nan" | ".NaN" | ".NAN" => return Err(Stop::Unsupported),
        _ if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => Value::string(text),
        _ if matches!(text.strip_prefix(['+', '-']).unwrap_or(text), ".inf" | ".Inf" | ".INF") => {
            Value::unknown(Type::Number)
        }
        _ if DECIMAL.is_match(text) => number(text),
        _ => match in_radix("0x", 16).or_else(|| in_radix("0o", 8)) {
            Some(integer) => integer?,
            None => Timestamp::from_yaml(text).map_or_else(|| Value::string(text), |it| Value::string(it.to_string())),
        },
    })
}
