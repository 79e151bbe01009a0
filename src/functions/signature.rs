//! Parameters, and the checks that every call goes through.

use std::fmt;

use crate::diagnostic::Span;
use crate::types::{Marks, Mismatch, Name, Type, Value, Why, convert};

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: Name,
    pub ty: Type,
    pub allows_null: bool,
}

/// What built-in and provider-defined functions have in common.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub variadic: Option<Parameter>,
    /// `Any` where it depends on the arguments.
    pub result: Type,
    /// One line.
    pub summary: Name,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CallError {
    TooFew {
        least: usize,
    },
    TooMany {
        most: usize,
    },
    /// The argument does not convert to its parameter's type.
    Mismatch {
        argument: usize,
        mismatch: Box<Mismatch>,
    },
    /// The function refuses the argument. The message reads after the function's name: "wants a map, but this is a string".
    Argument {
        argument: usize,
        message: String,
    },
    /// The text in the first argument is not valid JSON, YAML or CSV. The message reads after the function's name.
    Undecodable {
        at: TextPosition,
        message: String,
    },
    /// The call fails as a whole. The message reads after the function's name.
    Failed(String),
    /// There is no file at the path that is the first argument.
    NoFile,
}

impl CallError {
    /// The problem must quote nothing from the text, which may be sensitive.
    pub(super) fn undecodable(language: &str, at: TextPosition, problem: &str) -> CallError {
        CallError::Undecodable { at, message: format!("cannot read this {language}: {problem}") }
    }
}

/// A place in a string. Both count from one, and the column counts code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TextPosition {
    pub line: usize,
    pub column: usize,
}

impl TextPosition {
    pub(super) const START: TextPosition = TextPosition { line: 1, column: 1 };

    /// From here to the end of the line, in the text that it is a place in.
    pub fn rest_of_line(self, text: &str) -> Span {
        let content = text.strip_prefix('\u{feff}').unwrap_or(text);
        let before: usize = content.split_inclusive('\n').take(self.line - 1).map(str::len).sum();
        let line = content[before..].lines().next().unwrap_or_default().trim_end();
        let column = line.char_indices().nth(self.column - 1).map_or(0, |(column, _)| column);
        let start = text.len() - content.len() + before;
        Span::new(start + column, start + line.len())
    }

    pub(super) fn of(text: &str, offset: usize) -> TextPosition {
        let before = &text[..text.floor_char_boundary(offset)];
        let column = before.chars().rev().take_while(|character| *character != '\n').count() + 1;
        TextPosition { line: before.matches('\n').count() + 1, column }
    }
}

impl fmt::Display for TextPosition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "line {}, column {}", self.line, self.column)
    }
}

impl Signature {
    /// Checks the count and the types of the arguments, and returns an unknown result.
    pub fn call(&self, arguments: &[Value]) -> Result<Value, CallError> {
        let arguments = self.convert(arguments)?;
        self.refuse_nulls(&arguments)?;
        let why = arguments.iter().map(Value::why).collect::<Why>() | Why::UNSUPPORTED;
        Ok(Value::unknown(self.result.clone()).because(why).marked(all_marks(&arguments, Value::deep_marks)))
    }

    pub(super) fn convert(&self, arguments: &[Value]) -> Result<Vec<Value>, CallError> {
        let count = self.parameters.len();
        if arguments.len() < count {
            return Err(CallError::TooFew { least: count });
        }
        if arguments.len() > count && self.variadic.is_none() {
            return Err(CallError::TooMany { most: count });
        }
        self.paired(arguments)
            .map(|(argument, (value, parameter))| {
                convert(value, &parameter.ty).map_err(|mismatch| CallError::Mismatch { argument, mismatch })
            })
            .collect()
    }

    pub(super) fn refuse_nulls(&self, arguments: &[Value]) -> Result<(), CallError> {
        match self.paired(arguments).find(|(_, (value, parameter))| value.is_null() && !parameter.allows_null) {
            Some((argument, (_, parameter))) => {
                Err(CallError::Argument { argument, message: format!("does not take null for `{}`", parameter.name) })
            }
            None => Ok(()),
        }
    }

    fn paired<'a>(&'a self, arguments: &'a [Value]) -> impl Iterator<Item = (usize, (&'a Value, &'a Parameter))> {
        arguments.iter().zip(self.parameters.iter().chain(self.variadic.iter().cycle())).enumerate()
    }
}

pub(super) fn all_marks(values: &[Value], marks: impl Fn(&Value) -> Marks) -> Marks {
    values.iter().map(marks).fold(Marks::NONE, Marks::union)
}
