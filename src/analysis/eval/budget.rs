//! Bounds the work of evaluation, so that neither a loop nor a chain of locals can multiply that on a large value.

use crate::limits;
use crate::types::Value;

/// Building or comparing this many elements costs as much as one turn of a loop.
const ELEMENTS_PER_TURN: usize = 64;
/// A string takes about as much memory for this many bytes as a value does for an element.
const BYTES_PER_ELEMENT: usize = 64;
/// The most elements in a value that is still known once the module's budget is spent.
const SMALL: usize = 200;

#[derive(Clone, Copy)]
pub struct Budget {
    /// What is left of [`limits::UNROLLED_TURNS`] for this unit.
    turns: usize,
    /// What is left of [`limits::MODULE_ELEMENTS`].
    pub elements: usize,
    /// The elements that a turn takes.
    price: usize,
}

impl Budget {
    pub fn of(elements: usize) -> Self {
        Self { turns: limits::UNROLLED_TURNS, elements, price: 1 }
    }

    /// For one instance in a plan, whose loops must all run. Only the price bounds its turns.
    pub fn of_instance(elements: usize) -> Self {
        Self { turns: elements, elements, price: 16 }
    }

    pub fn has_turns(self) -> bool {
        self.turns > 0 && self.elements > 0
    }

    /// Takes nothing unless there are enough.
    pub fn take_turns(&mut self, count: usize) -> bool {
        if count > self.turns {
            return false;
        }
        let is_affordable = count * self.price <= self.elements;
        (self.turns, self.elements) = (self.turns - count, self.elements.saturating_sub(count * self.price));
        is_affordable
    }

    /// For values that were built or compared.
    pub fn charge<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) {
        let elements: usize = values.into_iter().map(weight).sum();
        self.turns = self.turns.saturating_sub(elements / ELEMENTS_PER_TURN);
        self.elements = self.elements.saturating_sub(elements);
    }

    pub fn allows(self, value: &Value) -> bool {
        self.elements > 0 || weight(value) <= SMALL
    }
}

/// The deeper parts of an unknown's type are mostly shared, as a resource's are, so they do not count.
fn weight(value: &Value) -> usize {
    match value.as_str() {
        Some(text) => 1 + text.len() / BYTES_PER_ELEMENT,
        None => value.size().max(value.ty.parts().size_hint().0),
    }
}
