//! What can be said of a value that is not known: why, and what Terraform knows of it all the same.

use std::ops::{BitOr, BitOrAssign};

use super::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Unknown {
    /// Empty until the operation that made it says; such an unknown counts as unsupported.
    pub why: Why,
    pub refinement: Refinement,
    pub symbol: Symbol,
}

impl Unknown {
    pub const UNEXPLAINED: Unknown = Unknown { why: Why::NONE, refinement: Refinement::Unclear, symbol: Symbol::NONE };
}

/// The reasons that contribute to an unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Why {
    reasons: u8,
    awaited: Awaited,
}

/// The inputs that an unknown waits for, by their numbers in a table that a plan for an editor keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Awaited {
    /// The greatest first. 0 stands for none.
    numbers: [u16; 2],
    pub has_more: bool,
}

impl Awaited {
    const NONE: Awaited = Awaited { numbers: [0; 2], has_more: false };

    pub fn positions(self) -> impl Iterator<Item = usize> {
        self.numbers.into_iter().rev().filter_map(|number| usize::from(number).checked_sub(1))
    }

    fn union(self, other: Awaited) -> Awaited {
        if other == Self::NONE {
            return self;
        }
        let all = || self.numbers.into_iter().chain(other.numbers);
        let below = |bound: u16| all().filter(|number| *number < bound).max().unwrap_or(0);
        let first = all().max().unwrap_or(0);
        let second = below(first);
        Awaited { numbers: [first, second], has_more: self.has_more || other.has_more || below(second) > 0 }
    }
}

impl Why {
    pub const NONE: Why = Why::of(0);
    /// A plan knows it: a variable with no value here, a data source, a provider's default, the environment.
    pub const INPUT: Why = Why::of(1);
    /// A plan that creates the resource, or calls the impure function, does not know it either.
    pub const AFTER_APPLY: Why = Why::of(2);
    /// Terraform may know it, but it is past a limit or beyond what we fold.
    pub const UNSUPPORTED: Why = Why::of(4);
    /// Its expression failed.
    pub const FAILED: Why = Why::of(8);

    const fn of(reasons: u8) -> Why {
        Why { reasons, awaited: Awaited::NONE }
    }

    /// [`Why::INPUT`], for the input at a position of the plan's table.
    pub fn awaiting(position: usize) -> Why {
        let numbers = [u16::try_from(position + 1).unwrap_or(0), 0];
        Why { awaited: Awaited { numbers, has_more: false }, ..Why::INPUT }
    }

    pub fn contains(self, other: Why) -> bool {
        self.reasons & other.reasons == other.reasons
    }

    /// Without the inputs that it waits for.
    pub fn reasons(self) -> Why {
        Why::of(self.reasons)
    }

    pub fn awaited(self) -> Awaited {
        self.awaited
    }
}

impl BitOr for Why {
    type Output = Why;

    fn bitor(self, other: Why) -> Why {
        Why { reasons: self.reasons | other.reasons, awaited: self.awaited.union(other.awaited) }
    }
}

impl BitOrAssign for Why {
    fn bitor_assign(&mut self, other: Why) {
        *self = *self | other;
    }
}

impl FromIterator<Why> for Why {
    fn from_iter<T: IntoIterator<Item = Why>>(reasons: T) -> Why {
        reasons.into_iter().fold(Why::NONE, Why::bitor)
    }
}

/// What Terraform knows of an unknown besides its type. With it, Terraform decides some comparisons before the apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Refinement {
    /// Nothing, as of a resource's computed attribute.
    Bare,
    /// Perhaps that it is not null.
    Unclear,
    NotNull,
    /// A string that starts with known text.
    Prefixed,
    /// Perhaps its start, its range, its length or some of its elements.
    Bounded,
}

impl Refinement {
    pub fn excludes_null(self) -> bool {
        matches!(self, Refinement::NotNull | Refinement::Prefixed)
    }
}
