//! Functions that build lists and tuples.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::CallError;
use super::call::{Call, Outcome, element_types, fail, is_ordered, refuse, spread, string_list};
use super::definition::{Function, Marking, define};
use crate::limits;
use crate::types::{Marks, Number, Type, Value, Why, common, unify};

pub(super) fn functions() -> Vec<Function> {
    let list = || Type::list(Type::Any);
    let strings = || Type::list(Type::String);
    vec![
        define("chunklist", Type::list(list()), "Splits a list into lists of at most the given size.")
            .takes("list", list())
            .takes("size", Type::Number)
            .marking(Marking::OnceKnown)
            .infers(chunks),
        define("compact", strings(), "Drops the null and empty strings of a list.").takes("list", strings()).folds(
            |call| {
                Ok(string_list(
                    call.elements(0).iter().filter_map(Value::as_str).filter(|text| !text.is_empty()).cloned(),
                ))
            },
        ),
        define("concat", Type::Any, "Joins lists end to end.")
            .showing(0)
            .joining(Type::is_list_like, Type::sequence)
            .takes_many("lists", Type::Any)
            .marking(Marking::OnceKnown)
            .infers(concat),
        define("distinct", list(), "Drops the repeats of a list, and keeps its order.").takes("list", list()).infers(
            |call| {
                let elements: IndexSet<&Value, FxBuildHasher> = call.elements(0).iter().collect();
                Ok(list_like(&call[0], call.is_wholly_known().then(|| elements.into_iter().cloned().collect())))
            },
        ),
        define("flatten", Type::Any, "Replaces each list in a list with its elements, at any depth.")
            .takes("list", Type::Any)
            .marking(Marking::OnceKnown)
            .infers(flatten),
        define("matchkeys", list(), "The values whose key at the same index is among those searched for.")
            .takes("values", list())
            .takes("keys", list())
            .takes("searchset", list())
            .infers(match_keys),
        define("range", Type::list(Type::Number), "The numbers from a start up to a limit, by a step.")
            .takes_many("start_limit_step", Type::Number)
            .infers(range),
        define("reverse", Type::Any, "A list in reverse order.")
            .takes("list", Type::Any)
            .marking(Marking::OnceKnown)
            .infers(reverse),
        define("slice", Type::Any, "The elements from a start index up to, but without, an end index.")
            .takes("list", Type::Any)
            .takes("start_index", Type::Number)
            .takes("end_index", Type::Number)
            .marking(Marking::OnceKnown)
            .infers(slice),
        define("sort", strings(), "Sorts strings by their code points.").takes("list", strings()).infers(sort),
    ]
}

/// A list with the element type of `model`; unknown without elements.
fn list_like(model: &Value, elements: Option<Vec<Value>>) -> Value {
    let element = model.ty.element().cloned().unwrap_or(Type::Any);
    match elements {
        Some(elements) => Value::list(element, elements),
        None => Value::unknown(Type::list(element)),
    }
}

/// A tuple, which is known only as far as Terraform computes it.
fn tuple(call: &Call<'_>, elements: Vec<Value>) -> Outcome {
    let tuple = Value::tuple(elements);
    Ok(if call.is_computed_before_apply() { tuple } else { Value::unknown(tuple.ty) })
}

/// While an element is unknown, only the length is known.
fn sort(call: &Call<'_>) -> Outcome {
    if !call.is_wholly_known() {
        let unknown = Value::unknown(Type::String).because(call.why());
        return Ok(list_like(&call[0], call[0].elements().map(|elements| vec![unknown; elements.len()])));
    }
    let mut texts = call.texts(0)?;
    texts.sort_unstable();
    Ok(string_list(texts.into_iter().cloned()))
}

fn chunks(call: &Call<'_>) -> Outcome {
    let ty = call[0].ty.clone();
    let size = if call.is_computed() && call[1].is_known() { Some(call.count(1)?) } else { None };
    let Some((elements, size)) = call[0].elements().zip(size) else { return Ok(Value::unknown(Type::list(ty))) };
    let chunks = elements.chunks(if size == 0 { usize::MAX } else { size });
    Ok(Value::list(ty, chunks.map(|chunk| list_like(&call[0], Some(chunk.to_vec()))).collect()))
}

fn concat(call: &Call<'_>) -> Outcome {
    let lists = call.arguments;
    if lists.is_empty() {
        return Err(CallError::TooFew { least: 1 });
    }
    let is_small =
        lists.iter().map(|list| list.size() + list.ty.parts().size_hint().0).sum::<usize>() <= limits::VALUE_NODES;
    if lists.iter().all(|list| matches!(list.ty, Type::List(_)))
        && let Some(ty) = unify(lists.iter().map(|list| &list.ty))
    {
        // An empty `list(any)` takes the type of the lists that have elements.
        let typed =
            || lists.iter().filter(|list| list.elements() != Some(&[]) || list.ty.element() != Some(&Type::Any));
        let filled = typed().find(|list| list.elements().is_some_and(|elements| !elements.is_empty()));
        let ty = filled
            .map(|list| &list.ty)
            .filter(|own| !ty.is_exact() && typed().all(|list| list.ty == **own))
            .cloned()
            .unwrap_or(ty);
        let is_settled = ty.is_exact() || typed().all(|list| list.ty == ty);
        let why = if lists.iter().all(Value::is_known) { call.why() | Why::UNSUPPORTED } else { call.why() };
        if !is_settled {
            // Lists whose types turn out to differ make a tuple.
            return Ok(call.planned(|| Type::sequence(Type::Any))?.because(why));
        }
        if !is_small || !lists.iter().all(Value::is_known) {
            return Ok(Value::unknown(ty).because(why));
        }
        let converted = (0..lists.len()).map(|position| call.converted(position, &ty)).collect::<Outcome<Vec<_>>>()?;
        let elements = converted.iter().map(spread).collect::<Option<Vec<_>>>();
        return Ok(list_like(&converted[0], elements.map(|elements| elements.concat())));
    }
    for (position, list) in lists.iter().enumerate() {
        match list.ty {
            Type::Set(_) => return Err(refuse(position, "wants a list, but this is a set; wrap it in `tolist`")),
            // Terraform looks no further, for it cannot tell the length of the result.
            Type::List(_) if !list.is_known() && !call.is_plan() => return Ok(Value::ANY),
            Type::Any => {}
            _ if is_ordered(&list.ty) => {}
            _ => return Err(call.wants_type(position, "a list")),
        }
    }
    match is_small.then(|| lists.iter().map(spread).collect::<Option<Vec<_>>>()).flatten() {
        Some(elements) => tuple(call, elements.concat()),
        None => call.planned(|| {
            let types: Vec<Type> = lists.iter().flat_map(element_types).cloned().collect();
            let element = common(&types);
            // If the sequences turn out to be lists, differing elements are converted.
            let may_convert = !lists.iter().any(|list| matches!(list.ty, Type::Tuple(_)));
            Type::sequence(if may_convert && types.iter().any(|ty| *ty != element) { Type::Any } else { element })
        }),
    }
}

fn flatten(call: &Call<'_>) -> Outcome {
    let list = &call[0];
    if !list.is_wholly_known() && !call.is_plan() {
        return Ok(Value::ANY);
    }
    if !list.ty.is_list_like() && list.ty != Type::Any {
        return Err(call.wants_type(0, "a list or a set"));
    }
    let (mut leaves, mut marks) = (Vec::new(), Marks::NONE);
    if gather_leaves(list, &mut leaves, &mut marks).is_some() {
        return Ok(Value::tuple(leaves).marked(marks));
    }
    let mut types = Vec::new();
    gather_leaf_types(&list.ty, &mut types);
    Ok(Value::unknown(Type::sequence(common(types))))
}

/// Nothing if the number of leaves is not known.
fn gather_leaves(value: &Value, leaves: &mut Vec<Value>, marks: &mut Marks) -> Option<()> {
    if let Some(elements) = value.elements() {
        *marks = marks.union(value.marks);
        return elements.iter().try_for_each(|element| gather_leaves(element, leaves, marks));
    }
    let may_be_list = !value.is_known() && (value.ty.is_list_like() || value.ty == Type::Any);
    (!may_be_list).then(|| leaves.push(value.clone()))
}

fn gather_leaf_types<'a>(ty: &'a Type, leaves: &mut Vec<&'a Type>) {
    if ty.is_list_like() {
        ty.parts().for_each(|part| gather_leaf_types(part, leaves));
    } else {
        leaves.push(ty);
    }
}

fn match_keys(call: &Call<'_>) -> Outcome {
    let ty = unify([&call[1].ty, &call[2].ty]).ok_or_else(|| {
        refuse(
            2,
            format!("wants a list like the keys, {}, but this is {}", call[1].ty.describe(), call[2].ty.describe()),
        )
    })?;
    if let Some((values, keys)) = call[0].elements().zip(call[1].elements())
        && values.len() != keys.len()
        && call.is_computed()
    {
        return Err(refuse(1, format!("wants as many keys as values, {}, but there are {}", values.len(), keys.len())));
    }
    if !call.arguments.iter().all(Value::is_known) {
        return Ok(list_like(&call[0], None));
    }
    if !call.is_wholly_known() || !ty.is_exact() {
        return call.unsupported(call[0].ty.clone());
    }
    let (keys, searched) = (call.converted(1, &ty)?, call.converted(2, &ty)?);
    let Some((keys, searched)) = keys.elements().zip(searched.elements()) else { return Ok(list_like(&call[0], None)) };
    let searched: IndexSet<&Value, FxBuildHasher> = searched.iter().collect();
    let matching = call.elements(0).iter().zip(keys).filter(|(_, key)| searched.contains(key));
    Ok(list_like(&call[0], Some(matching.map(|(value, _)| value.clone()).collect())))
}

fn range(call: &Call<'_>) -> Outcome {
    /// Terraform's own limit.
    const MOST_NUMBERS: usize = 1024;
    match call.arguments.len() {
        0 => return Err(CallError::TooFew { least: 1 }),
        4.. if call.is_computed() => return Err(CallError::TooMany { most: 3 }),
        _ => {}
    }
    let numbers: Option<Vec<Number>> = call.arguments.iter().map(|argument| argument.as_number().cloned()).collect();
    let (start, limit, step) = match numbers.as_deref() {
        Some([limit]) => (0.into(), limit, None),
        Some([start, limit]) => (start.clone(), limit, None),
        Some([start, limit, step]) => (start.clone(), limit, Some(step.clone())),
        _ => return call.unknown(),
    };
    let step = step.unwrap_or_else(|| Number::from(if *limit < start { -1 } else { 1 }));
    let is_before = |a: &Number, b: &Number| if step.is_negative() { a > b } else { a < b };
    if is_before(limit, &start) {
        return Err(call.wants(2, "a step that leads from the start towards the limit"));
    }
    let (mut numbers, mut next) = (Vec::new(), start);
    while is_before(&next, limit) {
        if numbers.len() == MOST_NUMBERS {
            return Err(fail(format!("makes at most {MOST_NUMBERS} numbers, and this range has more")));
        }
        let Some(after) = next.plus(&step) else { return call.unknown() };
        numbers.push(Value::number(std::mem::replace(&mut next, after)));
    }
    Ok(Value::list(Type::Number, numbers))
}

fn reverse(call: &Call<'_>) -> Outcome {
    let reversed = spread(&call[0]).map(|elements| elements.into_iter().rev().collect());
    match &call[0].ty {
        Type::Tuple(_) => tuple(call, reversed.unwrap_or_default()),
        Type::List(_) | Type::Set(_) => Ok(list_like(&call[0], reversed)),
        Type::Sequence(_) => Ok(call[0].clone()),
        Type::Any => call.planned(|| Type::sequence(Type::Any)),
        _ => Err(call.wants_type(0, "a list")),
    }
}

fn slice(call: &Call<'_>) -> Outcome {
    let list = &call[0];
    if !is_ordered(&list.ty) && list.ty != Type::Any {
        return Err(call.wants_type(0, "a list"));
    }
    let elements = spread(list);
    let bound =
        |position: usize| match (call[position].is_known().then(|| call.count(position)).transpose()?, &elements) {
            (Some(index), Some(elements)) if index > elements.len() => {
                Err(call.wants(position, &format!("an index of at most {}, the length of the list", elements.len())))
            }
            (index, _) => Ok(index),
        };
    let bounds = bound(1)?.zip(bound(2)?);
    if bounds.is_some_and(|(start, end)| start > end) {
        return Err(call.wants(1, "a start that is not past the end"));
    }
    // Of a list that a plan knows, such as a data source's, the bounds tell the length of the part.
    if let (Type::List(element), Some((start, end))) = (&list.ty, bounds)
        && call.is_plan()
        && list.own_why().reasons() == Why::INPUT
        && end - start <= limits::UNROLLED_TURNS
    {
        return Ok(list_like(
            list,
            Some(vec![Value::unknown(Type::clone(element)).because(list.own_why()); end - start]),
        ));
    }
    match (&list.ty, elements.zip(bounds).map(|(elements, (start, end))| elements[start..end].to_vec())) {
        (Type::List(_), part) => Ok(list_like(list, part)),
        (_, Some(part)) => tuple(call, part),
        (ty, None) => call.planned(|| Type::sequence(common(ty.parts()))),
    }
}
