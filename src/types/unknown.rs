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
pub struct Why(u8);

impl Why {
    pub const NONE: Why = Why(0);
    /// A plan knows it: a variable with no value here, a data source, a provider's default, the environment.
    pub const INPUT: Why = Why(1);
    /// A plan that creates the resource, or calls the impure function, does not know it either.
    pub const AFTER_APPLY: Why = Why(2);
    /// Terraform may know it, but it is past a limit or beyond what we fold.
    pub const UNSUPPORTED: Why = Why(4);
    /// Its expression failed.
    pub const FAILED: Why = Why(8);

    pub fn contains(self, other: Why) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Why {
    type Output = Why;

    fn bitor(self, other: Why) -> Why {
        Why(self.0 | other.0)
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
