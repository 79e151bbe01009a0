//! Which input a value came from.

use std::hash::{Hash, Hasher};

/// The number of an input in a table that the plan keeps. It is no part of a value's identity, so all are equal.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub struct Origin(u32);

impl Origin {
    pub const NONE: Origin = Origin(0);
    const INDEX_BITS: u32 = 28;

    /// Of several origins, one of the highest `rank` is blamed. Ranks go from 1 to 15.
    pub fn new(rank: u8, index: usize) -> Origin {
        let fits = index < 1 << Self::INDEX_BITS;
        if fits { Origin(u32::from(rank) << Self::INDEX_BITS | index as u32) } else { Origin::NONE }
    }

    pub fn index(self) -> Option<usize> {
        (self.0 != 0).then_some((self.0 & ((1 << Self::INDEX_BITS) - 1)) as usize)
    }

    /// The one to blame. Of equal ranks it is the later, which is the part where the other is the whole.
    pub fn likelier(self, other: Origin) -> Origin {
        Origin(self.0.max(other.0))
    }
}

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Origin {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
