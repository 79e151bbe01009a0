//! Terraform's types and partly known values: conversion, unification, and where exactly two shapes differ.
//!
//! `Any` stands both for what Terraform does not know and for what only we do not know. So nothing here fails, or
//! settles on a type, for a reason that a better known `Any` could overturn.

mod access;
mod convert;
mod display;
mod mismatch;
mod names;
#[cfg(test)]
pub mod notation;
mod number;
mod numerals;
mod operators;
mod origin;
mod set_order;
mod symbol;
#[cfg(test)]
mod tests;
mod ty;
mod unify;
mod unknown;
mod value;

pub use self::access::{AccessError, attribute, index, planned_index};
pub use self::convert::{check, convert};
pub use self::display::SENSITIVE;
pub use self::mismatch::{Mismatch, MismatchReason, PathStep};
pub use self::number::Number;
pub use self::operators::{binary, conditional, equals, operand_type, unary};
pub use self::origin::Origin;
pub use self::symbol::Symbol;
pub use self::ty::{Field, ObjectType, Type};
pub use self::unify::{common, unify};
pub use self::unknown::{Refinement, Unknown, Why};
pub use self::value::{Data, Marks, Value};
pub use crate::syntax::Name;

/// Whose rules an evaluation follows. How much it knows is up to its environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// `terraform validate`, which leaves much that is unknown unchecked.
    Validate,
    Plan,
}
