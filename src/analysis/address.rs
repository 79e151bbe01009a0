//! Addresses in the state, as `moved`, `removed` and `import` blocks and tests write them.

use super::notes::Target;
use super::uses::{Use, spelt};
use crate::syntax::{Expr, Ident, Step, StepKind};

/// One module call or resource of an address.
#[derive(Clone)]
pub struct Segment<'e> {
    pub target: Target,
    pub name: &'e Ident,
    pub key: Option<&'e Expr>,
}

/// Reads `module.a[0].module.b.type.name["key"]` as far as it is an address. Tells whether that is all of it.
pub fn segments(expr: &Expr) -> (Vec<Segment<'_>>, bool) {
    let mut segments = Vec::new();
    let Some(Use { mut root, mut steps, .. }) = Use::of(expr) else { return (segments, false) };
    while let Some(found) = spelt(root, steps).filter(|it| matches!(it.target, Target::Call(_) | Target::Resource(_))) {
        let key = match steps.get(found.steps) {
            Some(Step { kind: StepKind::Index { key, .. }, .. }) => Some(key),
            _ => None,
        };
        let (is_call, rest) =
            (matches!(found.target, Target::Call(_)), &steps[found.steps + usize::from(key.is_some())..]);
        segments.push(Segment { target: found.target, name: found.name, key });
        match rest.first().map(Step::attribute) {
            None => return (segments, true),
            Some(Some(next)) if is_call => (root, steps) = (&next.name, &rest[1..]),
            Some(_) => break,
        }
    }
    (segments, false)
}
