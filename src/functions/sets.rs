//! Functions on sets.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::CallError;
use super::call::{Call, Outcome, fail};
use super::definition::{Function, Marking, define};
use crate::limits;
use crate::types::{Refinement, Type, Value, unify};

type Elements = IndexSet<Value, FxBuildHasher>;

pub(super) fn functions() -> Vec<Function> {
    let set = || Type::set(Type::Any);
    let of_sets = |name, summary| define(name, set(), summary).takes("first", set());
    vec![
        of_sets("setintersection", "The elements that are in every set.")
            .takes_many("others", set())
            .infers(|call| combine(call, |result, other| result.retain(|element| other.contains(element)))),
        of_sets("setsubtract", "The elements of the first set that are not in the second.")
            .takes("second", set())
            .infers(|call| combine(call, |result, other| result.retain(|element| !other.contains(element)))),
        of_sets("setunion", "The elements that are in any of the sets.").takes_many("others", set()).infers(|call| {
            let union = combine(call, |result, other| result.extend(other))?;
            // Unlike the others, it keeps unknown elements.
            Ok(if call.arguments.iter().all(Value::is_known) { union.refined(Refinement::Bounded) } else { union })
        }),
        define("setproduct", Type::Any, "Every combination of one element from each list or set.")
            .takes_many("sets", Type::Any)
            .marking(Marking::Shallow)
            .infers(product),
    ]
}

fn combine(call: &Call<'_>, step: fn(&mut Elements, Elements)) -> Outcome {
    let typed = call.arguments.iter().filter(|set| set.elements() != Some(&[]) || set.ty.element() != Some(&Type::Any));
    let types: Vec<Type> = typed.filter_map(|set| set.ty.element().cloned()).collect();
    let element = unify(&types).or(types.is_empty().then_some(Type::Any));
    let element =
        element.ok_or_else(|| fail("wants sets of one type, but the elements of these have none in common"))?;
    let ty = Type::set(element.clone());
    if !(element.is_exact() || types.is_empty()) {
        return call.unsupported(ty);
    }
    if !call.is_wholly_known() {
        return Ok(Value::unknown(ty));
    }
    let mut result: Option<Elements> = None;
    for position in 0..call.arguments.len() {
        let set = call.converted(position, &ty)?;
        let Some(elements) = set.elements() else { return Ok(Value::unknown(ty)) };
        let elements = elements.iter().cloned().collect();
        match &mut result {
            Some(result) => step(result, elements),
            None => result = Some(elements),
        }
    }
    Ok(Value::set(element, result.into_iter().flatten().collect()))
}

fn product(call: &Call<'_>) -> Outcome {
    if call.arguments.len() < 2 {
        return Err(CallError::TooFew { least: 2 });
    }
    let factor = |position: usize| match &call[position].ty {
        Type::List(_) | Type::Set(_) => Ok(call[position].clone()),
        Type::Tuple(_) | Type::Sequence(_) | Type::Any => call.converted(position, &Type::list(Type::Any)),
        _ => Err(call.wants_type(position, "a list or a set")),
    };
    let factors = (0..call.arguments.len()).map(factor).collect::<Outcome<Vec<Value>>>()?;
    let element = Type::tuple(factors.iter().map(|factor| factor.ty.element().cloned().unwrap_or(Type::Any)).collect());
    let is_set = factors.iter().any(|factor| matches!(factor.ty, Type::Set(_)));
    let product = match (combinations(&factors), is_set) {
        (Some(rows), true) => Value::set(element, rows),
        (Some(rows), false) => Value::list(element, rows),
        (None, true) => Value::unknown(Type::set(element)),
        // An argument of unknown type may be a set, and then so is the result.
        (None, false) if call.arguments.iter().any(|argument| argument.ty == Type::Any) => Value::ANY,
        (None, false) => Value::unknown(Type::list(element)),
    };
    Ok(product.or_because(|| factors.iter().map(Value::passed_why).collect()).refined(Refinement::Bounded))
}

/// Nothing if a factor is unknown, or there would be too many.
fn combinations(factors: &[Value]) -> Option<Vec<Value>> {
    let factors = factors.iter().map(Value::elements).collect::<Option<Vec<_>>>()?;
    let count = factors.iter().try_fold(1_usize, |count, factor| count.checked_mul(factor.len()))?;
    if count.checked_mul(factors.len() + 1)? > limits::VALUE_NODES {
        return None;
    }
    let row = |number: usize| {
        let mut stride = count;
        let cells = factors.iter().map(|factor| {
            stride /= factor.len();
            factor[number / stride % factor.len()].clone()
        });
        Value::tuple(cells.collect())
    };
    Some((0..count).map(row).collect())
}
