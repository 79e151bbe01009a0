//! Types. Each tuple and object caches a summary of itself, so that no question about a shared type walks it.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxBuildHasher;

use super::names::{find_by_name, normalised, sort_by_name};
use super::{Name, Value, common};
use crate::limits;

/// `Display` writes a type constraint in HCL on one line.
// With `Eq`, comparing two `Arc`s looks at their addresses first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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

#[derive(Debug)]
pub struct TupleType {
    pub elements: Vec<Type>,
    summary: Summary,
    hash: u64,
    iterated: OnceLock<Type>,
}

#[derive(Debug)]
pub struct ObjectType {
    /// Sorted by name.
    pub fields: Vec<Field>,
    summary: Summary,
    hash: u64,
    without_optional: OnceLock<Type>,
    iterated: OnceLock<Type>,
}

impl ObjectType {
    pub fn field(&self, name: &str) -> Option<&Field> {
        find_by_name(&self.fields, name, |field| &field.name)
    }

    pub(super) fn has_names_of(&self, other: &ObjectType) -> bool {
        self.fields.iter().map(|field| &field.name).eq(other.fields.iter().map(|field| &field.name))
    }
}

macro_rules! compare_by_hash_first {
    ($node:ty, $parts:ident) => {
        impl PartialEq for $node {
            fn eq(&self, other: &Self) -> bool {
                self.hash == other.hash && self.$parts == other.$parts
            }
        }

        impl Eq for $node {}

        impl Hash for $node {
            fn hash<H: Hasher>(&self, state: &mut H) {
                state.write_u64(self.hash);
            }
        }
    };
}

compare_by_hash_first!(TupleType, elements);
compare_by_hash_first!(ObjectType, fields);

#[derive(Clone, Debug, Eq)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    /// Only in a constraint: the attribute may be left out.
    pub optional: bool,
    /// Only in a constraint: what an absent or null attribute becomes. It is converted to `ty` already.
    pub default: Option<Value>,
    /// Reading this attribute gives a sensitive value. No part of the type's identity.
    pub sensitive: bool,
}

impl Field {
    pub fn new(name: Name, ty: Type) -> Self {
        Self { name: normalised(name), ty, optional: false, default: None, sensitive: false }
    }
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.ty, self.optional, &self.default) == (&other.name, &other.ty, other.optional, &other.default)
    }
}

impl Hash for Field {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, &self.ty).hash(state);
    }
}

/// What occurs in a type at any depth.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary {
    nodes: u32,
    depth: u16,
    any: bool,
    /// A `Sequence` or a `Mapping`.
    pub planned: bool,
    pub optional: bool,
    pub sensitive: bool,
}

impl Summary {
    const LEAF: Summary = Summary { nodes: 1, depth: 0, any: false, planned: false, optional: false, sensitive: false };

    fn with_part(self, part: Summary) -> Summary {
        Summary {
            nodes: self.nodes.saturating_add(part.nodes),
            depth: self.depth.max(part.depth + 1),
            any: self.any || part.any,
            planned: self.planned || part.planned,
            optional: self.optional || part.optional,
            sensitive: self.sensitive || part.sensitive,
        }
    }

    fn is_within_limits(self) -> bool {
        self.nodes as usize <= limits::TYPE_NODES && usize::from(self.depth) <= limits::VALUE_DEPTH
    }
}

impl Type {
    pub fn list(element: Type) -> Type {
        Type::List(Arc::new(element)).limited()
    }

    pub fn set(element: Type) -> Type {
        Type::Set(Arc::new(element)).limited()
    }

    pub fn map(element: Type) -> Type {
        Type::Map(Arc::new(element)).limited()
    }

    pub fn sequence(element: Type) -> Type {
        Type::Sequence(Arc::new(element)).limited()
    }

    pub fn mapping(element: Type) -> Type {
        Type::Mapping(Arc::new(element)).limited()
    }

    /// `Any` past the limits on size and depth.
    pub fn tuple(elements: Vec<Type>) -> Type {
        let summary = elements.iter().map(Type::summary).fold(Summary::LEAF, Summary::with_part);
        let hash = FxBuildHasher.hash_one(&elements);
        Type::Tuple(Arc::new(TupleType { elements, summary, hash, iterated: OnceLock::new() })).limited()
    }

    /// Sorts the fields; of two with one name the last stays. `Any` past the limits on size and depth.
    pub fn object(mut fields: Vec<Field>) -> Type {
        sort_by_name(&mut fields, |field| &field.name);
        let summary = fields.iter().fold(Summary::LEAF, |summary, field| {
            let mut summary = summary.with_part(field.ty.summary());
            summary.optional |= field.optional;
            summary.sensitive |= field.sensitive;
            summary
        });
        let hash = FxBuildHasher.hash_one(&fields);
        Type::Object(Arc::new(ObjectType {
            fields,
            summary,
            hash,
            without_optional: OnceLock::new(),
            iterated: OnceLock::new(),
        }))
        .limited()
    }

    fn limited(self) -> Type {
        if self.summary().is_within_limits() { self } else { Type::Any }
    }

    pub(super) fn summary(&self) -> Summary {
        match self {
            Type::Any => Summary { any: true, ..Summary::LEAF },
            Type::String | Type::Number | Type::Bool => Summary::LEAF,
            Type::List(element) | Type::Set(element) | Type::Map(element) => Summary::LEAF.with_part(element.summary()),
            Type::Sequence(element) | Type::Mapping(element) => {
                Summary { planned: true, ..Summary::LEAF }.with_part(element.summary())
            }
            Type::Tuple(tuple) => tuple.summary,
            Type::Object(object) => object.summary,
        }
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Type::String | Type::Number | Type::Bool)
    }

    /// A list, set, tuple or sequence.
    pub fn is_list_like(&self) -> bool {
        matches!(self, Type::List(_) | Type::Set(_) | Type::Tuple(_) | Type::Sequence(_))
    }

    /// A map, object or mapping.
    pub fn is_map_like(&self) -> bool {
        matches!(self, Type::Map(_) | Type::Object(_) | Type::Mapping(_))
    }

    /// Whether `Any` occurs at any depth.
    pub fn contains_any(&self) -> bool {
        self.summary().any
    }

    /// Whether this is one type in Terraform's terms: no `Any`, `Sequence` or `Mapping` occurs in it.
    pub fn is_exact(&self) -> bool {
        let summary = self.summary();
        !summary.any && !summary.planned
    }

    /// The element type of a list, set, map, sequence or mapping.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Type::List(ty) | Type::Set(ty) | Type::Map(ty) | Type::Sequence(ty) | Type::Mapping(ty) => Some(ty),
            _ => None,
        }
    }

    /// The types directly inside: a collection's element type, or that of each part of a tuple or an object.
    pub fn parts(&self) -> impl Iterator<Item = &Type> + Clone {
        let (elements, fields): (&[Type], &[Field]) = match self {
            Type::Tuple(tuple) => (&tuple.elements, &[]),
            Type::Object(object) => (&[], &object.fields),
            _ => (self.element().map_or(&[], std::slice::from_ref), &[]),
        };
        elements.iter().chain(fields.iter().map(|field| &field.ty))
    }

    /// The same kind of collection, of another element type. Any other type is unchanged.
    pub fn with_element(&self, element: Type) -> Type {
        match self {
            _ if self.element().is_none_or(|own| *own == element && !element.summary().sensitive) => self.clone(),
            Type::List(_) => Type::list(element),
            Type::Set(_) => Type::set(element),
            Type::Map(_) => Type::map(element),
            Type::Sequence(_) => Type::sequence(element),
            _ => Type::mapping(element),
        }
    }

    /// What holds for each element when iterating: `element`, or the `common` type of a tuple's or object's parts.
    pub fn iterated(&self) -> Option<Type> {
        let cached = match self {
            Type::Tuple(tuple) => &tuple.iterated,
            Type::Object(object) => &object.iterated,
            _ => return self.element().cloned(),
        };
        Some(cached.get_or_init(|| common(self.parts())).clone())
    }

    /// The same type, with no field that is sensitive. Cheap when there is none.
    pub fn without_sensitive(&self) -> Type {
        match self {
            _ if !self.summary().sensitive => self.clone(),
            Type::Object(object) => Type::object(
                object.fields.iter().map(|it| Field::new(it.name.clone(), it.ty.without_sensitive())).collect(),
            ),
            Type::Tuple(tuple) => Type::tuple(tuple.elements.iter().map(Type::without_sensitive).collect()),
            // It is built anew, since `with_element` takes the two elements for equal.
            _ => self.with_element(Type::Any).with_element(self.element().map_or(Type::Any, Type::without_sensitive)),
        }
    }

    /// The type of the values that a constraint yields: no `optional`, no defaults. Cheap when there are none.
    pub fn without_optional(&self) -> Type {
        match self {
            _ if !self.summary().optional => self.clone(),
            Type::Tuple(tuple) => Type::tuple(tuple.elements.iter().map(Type::without_optional).collect()),
            Type::Object(object) => {
                let required = |field: &Field| Field {
                    sensitive: field.sensitive,
                    ..Field::new(field.name.clone(), field.ty.without_optional())
                };
                object
                    .without_optional
                    .get_or_init(|| Type::object(object.fields.iter().map(required).collect()))
                    .clone()
            }
            _ => self.with_element(self.element().map_or(Type::Any, Type::without_optional)),
        }
    }
}
