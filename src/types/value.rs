//! Values that may be unknown in whole or in part.

use std::ops::Deref;
use std::sync::Arc;

use super::names::{find_by_name, normalised, sort_by_name};
use super::symbol::Remembered;
use super::{Field, Name, Number, Origin, PathStep, Refinement, Symbol, Type, Unknown, Why, set_order};
use crate::limits;

/// A value that may be unknown in whole or in part. Cloning is cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub ty: Type,
    pub data: Data,
    pub marks: Marks,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Data {
    Unknown(Unknown),
    Null,
    Bool(bool),
    Number(Number),
    String(Name),
    /// A list, set or tuple.
    Elements(Arc<Elements>),
    /// A map or object, sorted by key.
    Entries(Arc<Entries>),
}

/// The parts of a known collection, with a summary of them.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Parts<T> {
    summary: Summary,
    pub(super) symbol: Remembered,
    parts: Vec<T>,
}

pub type Elements = Parts<Value>;
pub type Entries = Parts<(Name, Value)>;

impl<T> Deref for Parts<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.parts
    }
}

/// What holds for a value at any depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Summary {
    nodes: u32,
    /// Empty if it is wholly known.
    why: Why,
    has_unnamed_part: bool,
    marks: Marks,
}

impl Summary {
    /// A long string or key counts as one node for each so many bytes, since comparing or encoding it is not free.
    const BYTES_PER_NODE: usize = 256;
    const LEAF: Summary = Summary { nodes: 1, why: Why::NONE, has_unnamed_part: false, marks: Marks::NONE };

    fn of<'a>(parts: impl Iterator<Item = &'a Value>) -> Summary {
        parts.map(Value::summary).fold(Summary::LEAF, |all, part| Summary {
            nodes: all.nodes.saturating_add(part.nodes),
            why: all.why | part.why,
            has_unnamed_part: all.has_unnamed_part || part.has_unnamed_part,
            marks: all.marks.union(part.marks),
        })
    }
}

/// What a value certainly carries. Marks follow a value through conversions, operators and functions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Marks {
    pub sensitive: bool,
    pub ephemeral: bool,
    /// Terraform would show it, but it goes to a secret or tells of one. Only a plan for an editor has this mark.
    pub concealed: bool,
}

impl Marks {
    pub const NONE: Marks = Marks { sensitive: false, ephemeral: false, concealed: false };
    pub const SENSITIVE: Marks = Marks { sensitive: true, ..Marks::NONE };
    pub const CONCEALED: Marks = Marks { concealed: true, ..Marks::NONE };

    /// Whether a value with these marks must not be shown.
    pub fn is_secret(self) -> bool {
        self.sensitive || self.ephemeral || self.concealed
    }

    pub fn union(self, other: Marks) -> Marks {
        Marks {
            sensitive: self.sensitive || other.sensitive,
            ephemeral: self.ephemeral || other.ephemeral,
            concealed: self.concealed || other.concealed,
        }
    }
}

impl Value {
    /// Unknown in both type and value: it fits everywhere and causes no diagnostic.
    pub const ANY: Value = Value::unknown(Type::Any);

    /// What an expression that failed yields.
    pub const FAILED: Value =
        Value::new(Type::Any, Data::Unknown(Unknown { why: Why::FAILED, ..Unknown::UNEXPLAINED }));

    pub(super) const fn new(ty: Type, data: Data) -> Value {
        Value { ty, data, marks: Marks::NONE, origin: Origin::NONE }
    }

    pub const fn unknown(ty: Type) -> Value {
        Value::new(ty, Data::Unknown(Unknown::UNEXPLAINED))
    }

    pub fn null(ty: Type) -> Value {
        Value::new(ty, Data::Null)
    }

    pub fn bool(value: bool) -> Value {
        Value::new(Type::Bool, Data::Bool(value))
    }

    pub fn number(value: Number) -> Value {
        Value::new(Type::Number, Data::Number(value))
    }

    pub fn integer(value: i64) -> Value {
        Value::number(value.into())
    }

    /// Normalised to NFC, as Terraform does. An unknown string past the limit on length.
    pub fn string(text: impl Into<Name>) -> Value {
        let text = text.into();
        if text.len() > limits::STRING_BYTES {
            return Value::unknown(Type::String).because(Why::UNSUPPORTED);
        }
        Value::new(Type::String, Data::String(normalised(text)))
    }

    /// Unknown past the limits on size and depth, as are all collections.
    pub fn tuple(elements: Vec<Value>) -> Value {
        Value::of_elements(Type::tuple(elements.iter().map(|element| element.ty.clone()).collect()), elements)
    }

    /// Sorts the entries; of two with one key the last stays.
    pub fn object(entries: Vec<(Name, Value)>) -> Value {
        let entries = sorted(entries);
        let fields = entries.iter().map(|(name, value)| Field::new(name.clone(), value.ty.clone())).collect();
        Value::of_entries(Type::object(fields), entries)
    }

    /// As [`Value::object`], but it shares the type `likely` if the entries have exactly that.
    pub fn object_like(likely: &Type, entries: Vec<(Name, Value)>) -> Value {
        let entries = sorted(entries);
        match likely {
            Type::Object(object)
                if object
                    .fields
                    .iter()
                    .map(|it| (&it.name, &it.ty))
                    .eq(entries.iter().map(|(name, it)| (name, &it.ty))) =>
            {
                Value::of_entries(likely.clone(), entries)
            }
            _ => Value::object(entries),
        }
    }

    /// The elements must all have the type `element`.
    pub fn list(element: Type, elements: Vec<Value>) -> Value {
        Value::of_elements(Type::list(element), elements)
    }

    /// Sorts the elements, drops repeats and moves their marks to the set. Unknown if two elements may yet be equal.
    pub fn set(element: Type, mut elements: Vec<Value>) -> Value {
        let ty = Type::set(element);
        let summary = Summary::of(elements.iter());
        if summary.nodes as usize > limits::VALUE_NODES {
            return Value::unknown(ty).because(summary.why | Why::UNSUPPORTED).marked(summary.marks);
        }
        if elements.len() > 1 && summary.why != Why::NONE {
            let mut symbols: Vec<Symbol> =
                elements.iter().filter(|_| !summary.has_unnamed_part).map(Value::symbol).collect();
            symbols.sort_unstable();
            let set = Value::unknown(ty).because(summary.why).refined(Refinement::Bounded).marked(summary.marks);
            return if symbols.is_empty() { set } else { set.renamed(Symbol::of(symbols)) };
        }
        if summary.marks != Marks::NONE {
            elements = elements.iter().map(|element| element.without_marks(summary.marks)).collect();
        }
        set_order::sort(&mut elements);
        elements.dedup();
        Value::of_elements(ty, elements).marked(summary.marks)
    }

    pub fn map(element: Type, entries: Vec<(Name, Value)>) -> Value {
        Value::of_entries(Type::map(element), sorted(entries))
    }

    pub(super) fn of_elements(ty: Type, parts: Vec<Value>) -> Value {
        let summary = Summary::of(parts.iter());
        Value::limited(ty, Data::Elements(Arc::new(Parts { summary, symbol: Remembered::default(), parts })), summary)
    }

    /// The entries must be sorted.
    pub(super) fn of_entries(ty: Type, parts: Vec<(Name, Value)>) -> Value {
        let mut summary = Summary::of(parts.iter().map(|(_, value)| value));
        let key_nodes = parts.iter().map(|(key, _)| (key.len() / Summary::BYTES_PER_NODE) as u32);
        summary.nodes = key_nodes.fold(summary.nodes, u32::saturating_add);
        Value::limited(ty, Data::Entries(Arc::new(Parts { summary, symbol: Remembered::default(), parts })), summary)
    }

    /// A value is no deeper than its type, which is `Any` past the limit on depth.
    fn limited(ty: Type, data: Data, summary: Summary) -> Value {
        if ty == Type::Any || summary.nodes as usize > limits::VALUE_NODES {
            return Value::unknown(ty).because(summary.why | Why::UNSUPPORTED);
        }
        Value::new(ty, data)
    }

    fn summary(&self) -> Summary {
        let leaf = Summary::LEAF;
        let own = match &self.data {
            Data::Elements(elements) => elements.summary,
            Data::Entries(entries) => entries.summary,
            Data::Unknown(Unknown { why, symbol, .. }) => {
                let has_unnamed_part = *symbol == Symbol::NONE;
                let marks = Marks { sensitive: self.ty.summary().sensitive, ..Marks::NONE };
                Summary {
                    why: if *why == Why::NONE { Why::UNSUPPORTED } else { *why },
                    has_unnamed_part,
                    marks,
                    ..leaf
                }
            }
            Data::String(text) => Summary { nodes: 1 + (text.len() / Summary::BYTES_PER_NODE) as u32, ..leaf },
            Data::Null | Data::Bool(_) | Data::Number(_) => leaf,
        };
        Summary { marks: own.marks.union(self.marks), ..own }
    }

    /// Adds marks.
    pub fn marked(self, marks: Marks) -> Value {
        Value { marks: self.marks.union(marks), ..self }
    }

    /// Adds reasons to an unknown. Any other value is unchanged.
    pub fn because(mut self, why: Why) -> Value {
        if let Data::Unknown(unknown) = &mut self.data {
            unknown.why |= why;
        }
        self
    }

    /// As [`Value::because`], unless it has reasons already.
    pub fn or_because(self, why: impl FnOnce() -> Why) -> Value {
        if matches!(self.data, Data::Unknown(Unknown { why: Why::NONE, .. })) { self.because(why()) } else { self }
    }

    pub fn refined(mut self, refinement: Refinement) -> Value {
        if let Data::Unknown(unknown) = &mut self.data {
            unknown.refinement = refinement;
        }
        self
    }

    pub fn refinement(&self) -> Option<Refinement> {
        if let Data::Unknown(unknown) = self.data { Some(unknown.refinement) } else { None }
    }

    /// Why it, or any part of it, is unknown.
    pub fn why(&self) -> Why {
        self.summary().why
    }

    /// Why it is unknown as a whole; nothing if only parts are.
    pub fn own_why(&self) -> Why {
        if self.is_known() { Why::NONE } else { self.why() }
    }

    /// Whether it is unknown only because tfshape has no provider and no state.
    pub fn is_unknown_offline(&self) -> bool {
        ![Why::NONE, Why::AFTER_APPLY].contains(&self.own_why())
    }

    /// Why what is computed from it is unknown. From a refinement, Terraform may compute more than we do.
    pub fn passed_why(&self) -> Why {
        match self.refinement() {
            Some(Refinement::Prefixed | Refinement::Bounded) => self.why() | Why::UNSUPPORTED,
            _ => self.why(),
        }
    }

    /// Gives it an origin, unless it has one.
    pub fn or_from(self, origin: Origin) -> Value {
        if self.origin.index().is_none() { Value { origin, ..self } } else { self }
    }

    /// The same collection, with each known part replaced by one of the same type.
    pub fn with_parts(&self, mut replace: impl FnMut(PathStep, &Value) -> Value) -> Value {
        let rebuilt = match &self.data {
            Data::Elements(elements) => {
                let parts = elements.iter().enumerate().map(|(at, part)| replace(PathStep::Index(at), part));
                Value::of_elements(self.ty.clone(), parts.collect())
            }
            Data::Entries(entries) => {
                let parts = entries.iter().map(|(key, part)| (key.clone(), replace(PathStep::Key(key.clone()), part)));
                Value::of_entries(self.ty.clone(), parts.collect())
            }
            _ => return self.clone(),
        };
        Value { marks: self.marks, origin: self.origin, ..rebuilt }
    }

    /// Takes `marks` off the value and off all its known parts.
    pub fn without_marks(&self, marks: Marks) -> Value {
        let kept = |own: Marks| Marks {
            sensitive: own.sensitive && !marks.sensitive,
            ephemeral: own.ephemeral && !marks.ephemeral,
            concealed: own.concealed && !marks.concealed,
        };
        let deep = self.deep_marks();
        if kept(deep) == deep {
            return self.clone();
        }
        Value { marks: kept(self.marks), ..self.with_parts(|_, part| part.without_marks(marks)) }
    }

    /// The marks of the value and of all its parts, sensitive fields of an unknown object included.
    pub fn deep_marks(&self) -> Marks {
        self.summary().marks
    }

    /// The measure that the limit on folded values applies to.
    pub fn size(&self) -> usize {
        self.summary().nodes as usize
    }

    pub fn is_known(&self) -> bool {
        !matches!(self.data, Data::Unknown(_))
    }

    pub fn is_wholly_known(&self) -> bool {
        self.why() == Why::NONE
    }

    /// Whether each `Any` in its type is Terraform's own: that of a bare `null`, or of an empty collection.
    pub fn has_settled_type(&self) -> bool {
        self.ty.is_exact()
            || self.is_wholly_known()
            || self.elements().is_some_and(|elements| elements.iter().all(Value::has_settled_type))
            || self.entries().is_some_and(|entries| entries.iter().all(|(_, entry)| entry.has_settled_type()))
    }

    pub(super) fn has_unnamed_part(&self) -> bool {
        self.summary().has_unnamed_part
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null)
    }

    /// The literal `null`, which takes the type of whatever stands beside it.
    pub fn is_untyped_null(&self) -> bool {
        self.is_null() && self.ty == Type::Any
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Data::Bool(value) = self.data { Some(value) } else { None }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Data::Number(number) = &self.data { Some(number) } else { None }
    }

    pub fn as_str(&self) -> Option<&Name> {
        if let Data::String(text) = &self.data { Some(text) } else { None }
    }

    pub fn elements(&self) -> Option<&[Value]> {
        if let Data::Elements(elements) = &self.data { Some(elements) } else { None }
    }

    pub fn entries(&self) -> Option<&[(Name, Value)]> {
        if let Data::Entries(entries) = &self.data { Some(entries) } else { None }
    }

    /// How many elements or entries a known collection has.
    pub fn length(&self) -> Option<usize> {
        self.elements().map(<[_]>::len).or(self.entries().map(<[_]>::len))
    }

    /// The entry of a known map or object.
    pub fn get(&self, key: &str) -> Option<&Value> {
        find_by_name(self.entries()?, key, |(name, _)| name).map(|(_, value)| value)
    }

    /// Keys and values in the order of a `for`, without the collection's own marks. Nothing unless it is known.
    pub fn pairs(&self) -> Option<Vec<(Value, Value)>> {
        Some(match (&self.data, &self.ty) {
            (Data::Elements(elements), Type::Set(_)) => elements.iter().map(|it| (it.clone(), it.clone())).collect(),
            (Data::Elements(elements), _) => (0..).map(Value::integer).zip(elements.iter().cloned()).collect(),
            (Data::Entries(entries), _) => {
                entries.iter().map(|(key, value)| (Value::string(key.clone()), value.clone())).collect()
            }
            _ => return None,
        })
    }
}

fn sorted(mut entries: Vec<(Name, Value)>) -> Vec<(Name, Value)> {
    for (key, _) in &mut entries {
        *key = normalised(std::mem::take(key));
    }
    sort_by_name(&mut entries, |(key, _)| key);
    entries
}
