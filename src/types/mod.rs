//! Terraform's types and partly known values: conversion, unification, and where exactly two shapes differ.
//!
//! INTERFACE SKETCH: its owner splits this file up and fills it in, keeping these names and signatures.

use std::sync::Arc;

pub use crate::syntax::Name;
use crate::syntax::{BinaryOperator, UnaryOperator};

/// `Display` writes a type constraint in HCL on one line.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// `any` in a constraint; in a value, a type that is not known yet.
    Any,
    String,
    Number,
    Bool,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Arc<TupleType>),
    Object(Arc<ObjectType>),
    /// A tuple or list of a length that only a plan knows, such as a `for` over a variable. `validate` sees `Any`.
    Sequence(Arc<Type>),
    /// An object or map with keys that only a plan knows. `validate` sees `Any`.
    Mapping(Arc<Type>),
}

#[derive(Debug, PartialEq)]
pub struct TupleType {
    pub elements: Vec<Type>,
}

#[derive(Debug, PartialEq)]
pub struct ObjectType {
    /// Sorted by name.
    pub fields: Vec<Field>,
}

impl ObjectType {
    pub fn field(&self, name: &str) -> Option<&Field> {
        todo!()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    /// Only in a constraint: the attribute may be left out.
    pub optional: bool,
    /// Only in a constraint: what an absent or null attribute becomes.
    pub default: Option<Value>,
    /// Reading this attribute gives a sensitive value. No part of the type's identity.
    pub sensitive: bool,
}

impl Field {
    pub fn new(name: Name, ty: Type) -> Self {
        Self { name, ty, optional: false, default: None, sensitive: false }
    }
}

impl Type {
    pub fn list(element: Type) -> Type {
        todo!()
    }
    pub fn set(element: Type) -> Type {
        todo!()
    }
    pub fn map(element: Type) -> Type {
        todo!()
    }
    pub fn sequence(element: Type) -> Type {
        todo!()
    }
    pub fn mapping(element: Type) -> Type {
        todo!()
    }
    /// `Any` past the limits on size and depth.
    pub fn tuple(elements: Vec<Type>) -> Type {
        todo!()
    }
    /// Sorts the fields; of two with one name the last stays. `Any` past the limits on size and depth.
    pub fn object(fields: Vec<Field>) -> Type {
        todo!()
    }
    pub fn is_primitive(&self) -> bool {
        todo!()
    }
    /// A list, set, tuple or sequence.
    pub fn is_list_like(&self) -> bool {
        todo!()
    }
    /// A map, object or mapping.
    pub fn is_map_like(&self) -> bool {
        todo!()
    }
    /// Whether `Any` occurs at any depth.
    pub fn contains_any(&self) -> bool {
        todo!()
    }
    /// The element type of a list, set, map, sequence or mapping.
    pub fn element(&self) -> Option<&Type> {
        todo!()
    }
    /// What holds for each element when iterating: `element`, or the `common` type of a tuple's or object's parts.
    pub fn iterated(&self) -> Option<Type> {
        todo!()
    }
    /// The type of the values that a constraint yields: no `optional`, no defaults. Cheap when there are none.
    pub fn without_optional(&self) -> Type {
        todo!()
    }
    /// For messages, with its article, and cut short: "a string", "a list of objects", "a map of lists of strings".
    pub fn describe(&self) -> String {
        todo!()
    }
    /// HCL on one line, cut short with `…` to about `width` characters.
    pub fn short(&self, width: usize) -> String {
        todo!()
    }
    /// HCL over several lines where it is wide, cut short to about `lines` lines.
    pub fn pretty(&self, lines: usize) -> String {
        todo!()
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        todo!()
    }
}

/// An exact number, with a fast path for small integers. `Display` writes it as `tostring` does.
#[derive(Clone, Debug, PartialEq)]
pub struct Number(i64);

impl Number {
    /// Nothing if it is no number, or too large to fold.
    pub fn parse(text: &str) -> Option<Number> {
        todo!()
    }
    pub fn as_i64(&self) -> Option<i64> {
        todo!()
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        todo!()
    }
}

/// A value that may be unknown in whole or in part. Cloning is cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub ty: Type,
    pub data: Data,
    pub marks: Marks,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    Unknown,
    Null,
    Bool(bool),
    Number(Number),
    String(Name),
    /// A list, set or tuple.
    Elements(Arc<Elements>),
    /// A map or object, sorted by key.
    Entries(Arc<Entries>),
}

#[derive(Debug, PartialEq)]
pub struct Elements(Vec<Value>);
#[derive(Debug, PartialEq)]
pub struct Entries(Vec<(Name, Value)>);

/// What a value certainly carries. Marks follow a value through conversions, operators and functions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    pub sensitive: bool,
    pub ephemeral: bool,
}

impl Marks {
    pub fn union(self, other: Marks) -> Marks {
        todo!()
    }
}

impl Value {
    /// Unknown in both type and value: it fits everywhere and causes no diagnostic.
    pub const ANY: Value =
        Value { ty: Type::Any, data: Data::Unknown, marks: Marks { sensitive: false, ephemeral: false } };
    pub fn unknown(ty: Type) -> Value {
        todo!()
    }
    pub fn null(ty: Type) -> Value {
        todo!()
    }
    pub fn bool(value: bool) -> Value {
        todo!()
    }
    pub fn number(value: Number) -> Value {
        todo!()
    }
    pub fn integer(value: i64) -> Value {
        todo!()
    }
    /// Normalised to NFC, as Terraform does. An unknown string past the limit on length.
    pub fn string(text: impl Into<Name>) -> Value {
        todo!()
    }
    /// Unknown past the limits on size and depth, as are all collections.
    pub fn tuple(elements: Vec<Value>) -> Value {
        todo!()
    }
    /// Sorts the entries; of two with one key the last stays.
    pub fn object(entries: Vec<(Name, Value)>) -> Value {
        todo!()
    }
    /// The elements must all have the type `element`.
    pub fn list(element: Type, elements: Vec<Value>) -> Value {
        todo!()
    }
    pub fn set(element: Type, elements: Vec<Value>) -> Value {
        todo!()
    }
    pub fn map(element: Type, entries: Vec<(Name, Value)>) -> Value {
        todo!()
    }
    /// Adds marks.
    pub fn marked(self, marks: Marks) -> Value {
        todo!()
    }
    /// The marks of the value and of all its parts, sensitive fields of an unknown object included.
    pub fn deep_marks(&self) -> Marks {
        todo!()
    }
    pub fn is_known(&self) -> bool {
        todo!()
    }
    pub fn is_wholly_known(&self) -> bool {
        todo!()
    }
    pub fn is_null(&self) -> bool {
        todo!()
    }
    pub fn as_bool(&self) -> Option<bool> {
        todo!()
    }
    pub fn as_number(&self) -> Option<&Number> {
        todo!()
    }
    pub fn as_str(&self) -> Option<&Name> {
        todo!()
    }
    pub fn elements(&self) -> Option<&[Value]> {
        todo!()
    }
    pub fn entries(&self) -> Option<&[(Name, Value)]> {
        todo!()
    }
    /// The entry of a known map or object.
    pub fn get(&self, key: &str) -> Option<&Value> {
        todo!()
    }
    /// Keys and values in the order of a `for`. Nothing unless the number of elements is known.
    pub fn pairs(&self) -> Option<Vec<(Value, Value)>> {
        todo!()
    }
    /// As HCL, cut short to about `lines` lines; unknown and sensitive parts are named, not shown.
    pub fn pretty(&self, lines: usize) -> String {
        todo!()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum PathStep {
    /// An attribute of an object or a key of a map.
    Key(Name),
    Index(usize),
    /// Every element of a collection whose elements are not known.
    Each,
}

/// Why a value does not convert, at the innermost place where it differs.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    pub path: Vec<PathStep>,
    /// The type found and the type wanted at `path`.
    pub found: Type,
    pub wanted: Type,
    pub reason: MismatchReason,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MismatchReason {
    Shape,
    MissingAttributes(Vec<Name>),
    /// A tuple of another length.
    Length,
    /// The elements of a collection of `any` have no type in common.
    MixedElements,
    /// A string that does not spell a number or a bool.
    Text(Name),
}

/// Converts as Terraform does, with `optional` attributes and their defaults filled in.
/// A `Sequence` or `Mapping` fails only if it would with any element in it.
pub fn convert(value: &Value, wanted: &Type) -> Result<Value, Box<Mismatch>> {
    todo!()
}

/// The verdict of [`convert`], without building the result where that can be spared.
pub fn check(value: &Value, wanted: &Type) -> Result<(), Box<Mismatch>> {
    todo!()
}

/// The type that Terraform converts all of `types` to, as in a conditional or a `list(any)`.
pub fn unify(types: &[Type]) -> Option<Type> {
    todo!()
}

/// What certainly holds for a value that has one of `types`, with no conversion. `Any` if nothing does.
pub fn common<'a>(types: impl IntoIterator<Item = &'a Type>) -> Type {
    todo!()
}

#[derive(Clone, Debug, PartialEq)]
pub enum AccessError {
    Null,
    /// The object, or known map, has no such attribute or key.
    NoSuchKey(Name),
    OutOfRange {
        index: i64,
        length: usize,
    },
    /// The key is null, negative, fractional or of the wrong type: the type that it should have.
    BadKey(Type),
    /// A primitive or a set; for an attribute, a list or a tuple too.
    WrongShape,
}

/// `value.name`
pub fn attribute(value: &Value, name: &Name) -> Result<Value, AccessError> {
    todo!()
}

/// `value[key]`
pub fn index(value: &Value, key: &Value) -> Result<Value, AccessError> {
    todo!()
}

/// The type that both operands must be converted to first; nothing for `==` and `!=`.
pub fn operand_type(operator: BinaryOperator) -> Option<Type> {
    todo!()
}

/// The operands are converted already and, but for `==` and `!=`, not null. The error is a phrase.
pub fn binary(operator: BinaryOperator, left: &Value, right: &Value) -> Result<Value, &'static str> {
    todo!()
}

pub fn unary(operator: UnaryOperator, operand: &Value) -> Value {
    todo!()
}

/// `condition ? when_true : when_false`, with `condition` a bool, known or not. Nothing if the branches have no type in common.
pub fn conditional(condition: &Value, when_true: &Value, when_false: &Value) -> Option<Value> {
    todo!()
}

/// How much is taken as known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// No more than `terraform validate` knows, so what fails here is an error.
    Validate,
    /// All that will hold in any plan, so what fails only here is a warning.
    Plan,
}
