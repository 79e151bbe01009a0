//! `csvdecode`. Terraform is strict about quotes, where CSV libraries guess, and ends no line at a carriage return.

use super::call::{Call, Outcome};
use super::definition::{Function, define};
use super::signature::{CallError, TextPosition};
use crate::diagnostic::wording::counted;
use crate::limits;
use crate::types::{Field, Name, Type, Value};

pub(super) fn functions() -> Vec<Function> {
    vec![
        define("csvdecode", Type::Any, "Reads CSV with a header line into a list of objects.")
            .takes("text", Type::String)
            .decoding()
            .infers(decode),
    ]
}

fn decode(call: &Call<'_>) -> Outcome {
    let Some(text) = call[0].as_str() else { return call.planned(|| Type::list(Type::mapping(Type::String))) };
    let text = text.strip_suffix('\r').unwrap_or(text).replace("\r\n", "\n");
    let mut reader = Reader { text: &text, rest: &text };
    let Some((start, names)) = reader.record()? else { return Err(reader.error(&text, "there is no header line")) };
    let row_type = Type::object(names.iter().map(|name| Field::new(name.clone(), Type::String)).collect());
    if row_type != Type::Any && row_type.parts().count() < names.len() {
        return Err(reader.error(start, "two columns have the same name"));
    }
    let (mut rows, mut size) = (Vec::new(), 0);
    while let Some((start, fields)) = reader.record()? {
        if fields.len() != names.len() {
            let problem = format!("this line has {}, and the header {}", counted(fields.len(), "field"), names.len());
            return Err(reader.error(start, &problem));
        }
        let row = Value::object(names.iter().cloned().zip(fields.into_iter().map(Value::string)).collect());
        size += row.size();
        if size > limits::VALUE_NODES {
            return Ok(Value::unknown(Type::list(row_type)));
        }
        rows.push(row);
    }
    Ok(Value::list(row_type, rows))
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn error(&self, rest: &str, problem: &str) -> CallError {
        CallError::undecodable("CSV", TextPosition::of(self.text, self.text.len() - rest.len()), problem)
    }

    /// The text from its start on, and its fields.
    fn record(&mut self) -> Outcome<Option<(&'a str, Vec<Name>)>> {
        self.rest = self.rest.trim_start_matches('\n');
        let (start, mut fields) = (self.rest, Vec::new());
        if start.is_empty() {
            return Ok(None);
        }
        loop {
            fields.push(self.field()?);
            match self.rest.chars().next() {
                Some(',') => self.rest = &self.rest[1..],
                Some('\n') | None => return Ok(Some((start, fields))),
                Some(_) => return Err(self.error(self.rest, "quotes must enclose the whole field")),
            }
        }
    }

    fn field(&mut self) -> Outcome<Name> {
        let (start, mut parts) = (self.rest, Vec::new());
        while let Some(quoted) = self.rest.strip_prefix('"') {
            let (part, rest) = quoted.split_once('"').ok_or_else(|| self.error(start, "a quote is never closed"))?;
            parts.push(part);
            self.rest = rest;
        }
        if !parts.is_empty() {
            return Ok(parts.join("\"").into());
        }
        let (field, rest) = start.split_at(start.find([',', '\n', '"']).unwrap_or(start.len()));
        self.rest = rest;
        Ok(field.into())
    }
}
