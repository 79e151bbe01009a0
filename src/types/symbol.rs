//! Names for unknowns, by which two plans can tell that they lack the very same value.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;

use super::{Data, Type, Value};

/// A hash of how a value is made. It says nothing of spans, or of the names of locals and variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u64);

impl Symbol {
    /// What every unknown has unless plans are to be compared.
    pub const NONE: Symbol = Symbol(0);

    pub fn of(facts: impl Hash) -> Symbol {
        let mut hasher = DefaultHasher::new();
        facts.hash(&mut hasher);
        Symbol(hasher.finish().max(1))
    }

    pub fn and(self, facts: impl Hash) -> Symbol {
        Symbol::of((self, facts))
    }
}

/// A collection's symbol, once it is asked for. It is no part of the collection's identity.
#[derive(Debug, Default, Eq)]
pub(super) struct Remembered(OnceLock<Symbol>);

impl PartialEq for Remembered {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Remembered {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Value {
    /// Values with one symbol are equal, marks aside, if all their unknown parts are named.
    pub fn symbol(&self) -> Symbol {
        let is_set = matches!(self.ty, Type::Set(_));
        match &self.data {
            Data::Unknown(unknown) => unknown.symbol,
            Data::Elements(elements) => {
                let fold = || elements.iter().fold(Symbol::of("elements"), |all, part| all.and(part.symbol()));
                elements.symbol.0.get_or_init(fold).and(is_set)
            }
            Data::Entries(entries) => {
                let fold =
                    || entries.iter().fold(Symbol::of("entries"), |all, (key, part)| all.and((key, part.symbol())));
                *entries.symbol.0.get_or_init(fold)
            }
            primitive => Symbol::of(primitive),
        }
    }

    /// Names the unknown parts that have no name yet, each by `symbol` and its place in the value.
    pub fn named(self, symbol: Symbol) -> Value {
        match &self.data {
            _ if !self.has_unnamed_part() => self,
            Data::Unknown(_) => self.renamed(symbol),
            _ => self.with_parts(|step, part| part.clone().named(symbol.and(step))),
        }
    }

    /// Names an unknown anew. Any other value is unchanged.
    pub fn renamed(mut self, symbol: Symbol) -> Value {
        if let Data::Unknown(unknown) = &mut self.data {
            unknown.symbol = symbol;
        }
        self
    }

    /// Names an unknown that a conversion has made of `source`, if that has unknowns with names.
    pub(super) fn converted_from(self, source: &Value) -> Value {
        if self.is_known() || source.is_wholly_known() || source.has_unnamed_part() || self.ty.is_primitive() {
            return self;
        }
        let symbol = source.symbol().and(&self.ty);
        self.renamed(symbol)
    }
}
