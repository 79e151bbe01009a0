//! Built-in functions by family: parameters, result type and constant folding.
//!
//! INTERFACE SKETCH: its owner splits this file up and fills it in, keeping these names and signatures.

use crate::types::{Mismatch, Name, Type, Value, View};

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

impl Signature {
    /// Checks the count and the types of the arguments, and returns an unknown result.
    pub fn call(&self, arguments: &[Value]) -> Result<Value, CallError> {
        todo!()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Availability {
    Both,
    TerraformOnly,
    OpenTofuOnly,
    /// `list` and `map`, which every call rejects.
    Removed,
}

pub struct Function {
    pub name: &'static str,
    pub signature: Signature,
    pub availability: Availability,
}

impl Function {
    /// In the validate view the result is never more precise than Terraform's, and never a `Sequence` or `Mapping`.
    /// For `try` and `can` the caller passes only the arguments that did not fail.
    /// Functions that read files, clocks or random numbers return an unknown of the right type.
    pub fn call(&self, arguments: &[Value], view: View) -> Result<Value, CallError> {
        todo!()
    }

    pub fn documentation_url(&self) -> String {
        todo!()
    }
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
    /// The call fails as a whole. The message reads after the function's name.
    Failed(String),
}

/// By name, with or without `core::`.
pub fn lookup(name: &str) -> Option<&'static Function> {
    todo!()
}

pub fn all() -> &'static [Function] {
    todo!()
}
