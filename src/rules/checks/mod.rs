//! The checks that need no evaluation of their own. The list of codes names them, and they run in its order.
//!
//! All run on every keystroke, so each leaves early: by provider, by type or by a search of the text.

use std::sync::Arc;

use super::Review;
use crate::analysis::Analysis;
use crate::functions;
use crate::module::Declaration;
use crate::schema::Provider;
use crate::syntax::{Expr, ExprKind};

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

fn provider_of<'a>(analysis: &'a Analysis, resource: &Declaration) -> Option<&'a Arc<Provider>> {
    analysis.inputs.providers.get(&resource.provider().name)
}

/// The arguments of a call to `function`, if the expression is one with `N` of them.
fn call<'a, const N: usize>(expr: &'a Expr, function: &str) -> Option<&'a [Expr; N]> {
    match &expr.unwrapped().kind {
        ExprKind::Call(call) if functions::name_in(call) == function && !call.expands_last => {
            call.arguments[..].try_into().ok()
        }
        _ => None,
    }
}
