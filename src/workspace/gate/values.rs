//! Compares what an expression that failed to fit yields in a plan with what it yields once it is mended.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Span};
use crate::rewrite::is_listing;
use crate::syntax::{ExprKind, SourceFile};
use crate::types::{Data, Value, Why};

/// Whether a finding is of a value that fails, so that nothing which a plan knew can rest on it.
pub fn is_of_evaluation(code: Code) -> bool {
    use Code::*;
    OF_OPERANDS.contains(&code)
        || matches!(
            code,
            FunctionArguments | UnknownFunction | InconsistentBranches | InvalidIndex | UnexpectedInstanceKey
        )
}

/// These lie on an expression whose value is sound in itself, but does not fit there.
pub const OF_OPERANDS: [Code; 4] = [Code::TypeMismatch, Code::InvalidForEach, Code::InvalidCount, Code::TemplateValue];

pub fn has_failed(value: &Value) -> bool {
    value.why().contains(Why::FAILED)
}

/// Each list has a value for each time that the expression was evaluated.
pub fn objection(before: &[Value], after: &[Value]) -> Option<&'static str> {
    if before.iter().any(|old| old.as_str().is_some())
        && let Some(reason) = objection_to_wrapped(after)
    {
        return Some(reason);
    }
    let drops = |(old, new): (&Value, &Value)| {
        let is_collection = |value: &Value| value.elements().is_some() || value.entries().is_some();
        is_collection(old) && is_collection(new) && new.is_wholly_known() && {
            let mut balance = FxHashMap::default();
            count_leaves(old, 1, &mut balance);
            count_leaves(new, -1, &mut balance);
            balance.values().any(|&left| left > 0)
        }
    };
    (before.len() == after.len() && before.iter().zip(after).any(drops))
        .then_some("that drops one of the values that it is given")
}

/// Of the values of an expression that puts another in brackets.
pub fn objection_to_wrapped(values: &[Value]) -> Option<&'static str> {
    let is_lone_listing =
        |new: &Value| matches!(new.elements(), Some([only]) if only.as_str().is_some_and(|it| is_listing(it)));
    values.iter().any(is_lone_listing).then_some("the text that it is given may hold several values, or none")
}

/// The spans of a file's lists of one reference, such as `[filter.value]`.
pub fn wrapped_references(file: &SourceFile) -> Vec<Span> {
    let mut found = Vec::new();
    file.body.walk(&mut |expr| {
        let is_wrapped =
            matches!(&expr.kind, ExprKind::Tuple(all) if all.len() == 1 && all[0].as_reference().is_some());
        found.extend(is_wrapped.then_some(expr.span));
    });
    found
}

/// A number and its digits count as the same, as Terraform converts one to the other.
fn count_leaves(value: &Value, weight: isize, balance: &mut FxHashMap<String, isize>) {
    match &value.data {
        Data::String(text) => *balance.entry(text.to_string()).or_default() += weight,
        Data::Number(number) => *balance.entry(number.to_string()).or_default() += weight,
        Data::Elements(parts) => parts.iter().for_each(|part| count_leaves(part, weight, balance)),
        Data::Entries(parts) => parts.iter().for_each(|(_, part)| count_leaves(part, weight, balance)),
        Data::Unknown(_) | Data::Null | Data::Bool(_) => {}
    }
}
