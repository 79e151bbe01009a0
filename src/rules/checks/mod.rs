//! The checks that need no evaluation of their own. The list of codes names them, and they run in its order.
//!
//! All run on every keystroke, so each leaves early: by provider, by type or by a search of the text.

use super::Review;

macro_rules! declare {
    ($($check:ident)*) => {
        $(mod $check;)*

        pub const ALL: &[fn(&mut Review<'_>)] = &[$($check::check),*];
    };
}

crate::diagnostic::with_checks!(declare);

pub use helm::mend_helm_value;

/// Of the fixes that would each rewrite the same long list, or all uses of one variable, only so many are written.
const OVERLAPPING_FIXES: usize = 10;
