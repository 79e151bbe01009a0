//! Functions that pick from a collection, or answer a question about it.

use super::CallError;
use super::call::{Call, Outcome, element_types, fail, is_ordered, length_value, refuse};
use super::definition::{Function, Marking, define};
use crate::syntax::character_count;
use crate::types::{Data, Type, Value, common, convert, equals, unify};

pub(super) fn functions() -> Vec<Function> {
    let bools = || Type::list(Type::Bool);
    let search =
        |name, result, summary| define(name, result, summary).takes("list", Type::Any).takes("value", Type::Any);
    let first_of =
        |name, summary| define(name, Type::Any, summary).takes_many("values", Type::Any).or_null().sees_any();
    vec![
        define("alltrue", Type::Bool, "Whether every element is true.").takes("list", bools()).infers(|call| {
            let doubt = call.elements(0).iter().find(|element| element.as_bool() != Some(true));
            call.folded((call[0].is_known() && doubt.is_none_or(Value::is_known)).then(|| Value::bool(doubt.is_none())))
        }),
        define("anytrue", Type::Bool, "Whether some element is true.").takes("list", bools()).infers(|call| {
            let found = call.elements(0).iter().any(|element| element.as_bool() == Some(true));
            call.folded((found || call.is_wholly_known()).then(|| Value::bool(found)))
        }),
        first_of("coalesce", "The first argument that is neither null nor an empty string.").infers(coalesce),
        first_of("coalescelist", "The first list that is not empty.").showing(0).infers(coalesce_lists),
        search("contains", Type::Bool, "Whether a list or a set has an element that equals a value.")
            .probing()
            .infers(contains),
        search("index", Type::Number, "The index of the first element that equals a value.").infers(position),
        define("element", Type::Any, "The element at an index, which wraps around at the end of the list.")
            .showing(0)
            .takes("list", Type::Any)
            .takes("index", Type::Number)
            .marking(Marking::OnceKnown)
            .infers(element),
        define("length", Type::Number, "How many elements a collection has, or how many characters a string.")
            .takes("value", Type::Any)
            .sees_any()
            .marking(Marking::Shallow)
            .infers(length),
        define("one", Type::Any, "The only element of a list or a set, or null if it is empty.")
            .showing(0)
            .takes("list", Type::Any)
            .infers(one),
        define("sum", Type::Number, "The sum of a list or a set of numbers.").takes("list", Type::Any).infers(sum),
    ]
}

fn coalesce(call: &Call<'_>) -> Outcome {
    if call.arguments.is_empty() {
        return Err(CallError::TooFew { least: 1 });
    }
    // A bare `null` gives way to primitives, but leaves the type of anything else open.
    let are_primitive = call.arguments.iter().all(|value| value.ty.is_primitive() || value.is_untyped_null());
    let typed = call.arguments.iter().filter(|value| !(are_primitive && value.is_untyped_null()));
    let types: Vec<Type> = typed.map(|value| value.ty.clone()).collect();
    let has_bare_null = types.len() < call.arguments.len();
    let Some(ty) = unify(&types).or(has_bare_null.then_some(Type::Any)) else {
        let differs = |ty: &Type| unify([&types[0], ty]).is_none();
        return Err(match call.arguments.iter().position(|value| differs(&value.ty)) {
            Some(position) => {
                call.wants_type(position, &format!("arguments of one type, here {}", types[0].describe()))
            }
            None => fail("wants arguments of one type, but these have none in common"),
        });
    };
    let mut kinds = types.iter().filter(|ty| **ty != Type::Any).map(std::mem::discriminant);
    let are_alike = kinds.next().is_none_or(|first| kinds.all(|kind| kind == first));
    let is_blank =
        |value: &Value| value.is_null() || value.as_str().is_some_and(|text| text.is_empty() && ty == Type::String);
    match call.arguments.iter().find(|value| !is_blank(value)) {
        // An `Any` that no argument has stands for a conversion that is not worked out.
        Some(first) if ty.is_exact() || (call.is_wholly_known() && types.contains(&ty) && are_alike) => {
            Ok(convert(first, &ty).unwrap_or_else(|_| Value::unknown(ty)))
        }
        Some(first) if first.is_known() => call.unsupported(ty),
        Some(_) => Ok(Value::unknown(ty)),
        None => Err(fail("wants an argument that is neither null nor an empty string")),
    }
}

fn coalesce_lists(call: &Call<'_>) -> Outcome {
    if call.arguments.is_empty() {
        return Err(CallError::TooFew { least: 1 });
    }
    let mut checked = call.arguments.iter().take_while(|list| list.is_known() || call.is_plan());
    if let Some(position) = checked.position(|list| !is_ordered(&list.ty) && (list.is_known() || list.ty != Type::Any))
    {
        return Err(call.wants_type(position, "a list"));
    }
    let mut candidates =
        call.arguments.iter().filter(|list| !list.is_null() && list.elements() != Some(&[])).peekable();
    match candidates.peek() {
        None => Err(fail("wants a list that is not empty")),
        Some(first) if first.is_known() => Ok(Value::clone(first)),
        Some(_) => call.planned(|| match common(candidates.map(|list| &list.ty)) {
            Type::Any => Type::sequence(Type::Any),
            ty => ty,
        }),
    }
}

/// The first element that may equal the second argument, and whether it is known to.
fn search(call: &Call<'_>) -> Option<(usize, bool)> {
    let verdicts = call.elements(0).iter().map(|element| equals(element, &call[1]));
    verdicts.enumerate().find(|(_, equal)| *equal != Some(false)).map(|(position, equal)| (position, equal.is_some()))
}

fn contains(call: &Call<'_>) -> Outcome {
    if call.is_computed() && !call[0].ty.is_list_like() && call[0].ty != Type::Any {
        return Err(call.wants_type(0, "a list or a set"));
    }
    match search(call) {
        _ if !call[0].is_known() || !call[1].is_known() => call.unknown(),
        None => Ok(Value::bool(false)),
        _ if call.elements(0).iter().any(|element| equals(element, &call[1]) == Some(true)) => Ok(Value::bool(true)),
        Some(_) => undecided(call),
    }
}

/// Terraform may tell by their types that an unknown is not the collection that is searched for.
fn undecided(call: &Call<'_>) -> Outcome {
    if call[1].ty.is_primitive() { call.unknown() } else { call.unsupported(call.result.clone()) }
}

fn position(call: &Call<'_>) -> Outcome {
    if call.is_computed() && !is_ordered(&call[0].ty) && call[0].ty != Type::Any {
        return Err(call.wants_type(0, "a list"));
    }
    match search(call) {
        _ if !call[0].is_known() || !call[1].is_known() => call.unknown(),
        None => Err(refuse(1, format!("does not find {} in the list", call.show(1)))),
        Some((position, true)) => Ok(length_value(position)),
        Some(_) => undecided(call),
    }
}

fn element(call: &Call<'_>) -> Outcome {
    let list = &call[0];
    let length = match &list.ty {
        Type::Any => return Ok(Value::ANY),
        Type::Tuple(tuple) => Some(tuple.elements.len()),
        Type::List(_) | Type::Sequence(_) => list.elements().map(<[Value]>::len),
        Type::Set(_) => return Err(refuse(0, "wants a list, but this is a set; wrap it in `tolist`")),
        _ => return Err(call.wants_type(0, "a list")),
    };
    let index = if length.is_some() || call.is_plan() { call.integer_if_known(1)? } else { None };
    match (length.zip(index), &list.ty) {
        (Some((0, _)), _) => Err(refuse(0, "cannot take an element of an empty list")),
        (Some((length, index)), ty) => {
            let position = index.rem_euclid(length as i64) as usize;
            let typed = || Value::unknown(ty.parts().nth(position).cloned().unwrap_or(Type::Any));
            Ok(list.elements().map_or_else(typed, |elements| elements[position].clone()))
        }
        (None, Type::List(element)) => Ok(Value::unknown(Type::clone(element))),
        (None, ty) => call.planned(|| common(ty.parts())),
    }
}

fn length(call: &Call<'_>) -> Outcome {
    let length = match (&call[0].data, &call[0].ty) {
        (_, Type::Number | Type::Bool) => return Err(call.wants_type(0, "a collection or a string")),
        (_, Type::Tuple(tuple)) => Some(tuple.elements.len()),
        (_, Type::Object(object)) => Some(object.fields.len()),
        (Data::String(text), _) => Some(character_count(text)),
        _ => call[0].length(),
    };
    call.folded(length.map(length_value))
}

fn one(call: &Call<'_>) -> Outcome {
    let list = &call[0];
    if !list.ty.is_list_like() && list.ty != Type::Any {
        return Err(call.wants_type(0, "a list or a set"));
    }
    let count = list.elements().map_or_else(|| list.ty.parts().count(), <[Value]>::len);
    if count > 1 {
        return Err(refuse(0, format!("wants at most one element, but this has {count}")));
    }
    let element = list.ty.parts().next().cloned().unwrap_or(Type::Any);
    Ok(match list.elements() {
        Some(elements) => elements.first().cloned().unwrap_or_else(|| Value::null(element)),
        None => Value::unknown(element),
    })
}

fn sum(call: &Call<'_>) -> Outcome {
    let list = &call[0];
    let is_checked = call.is_plan() || list.is_wholly_known() || (list.is_known() && !list.ty.is_list_like());
    let is_number = |ty: &Type| matches!(ty, Type::Number | Type::String | Type::Any);
    if is_checked && list.ty != Type::Any && !(list.ty.is_list_like() && element_types(list).all(is_number)) {
        return Err(call.wants_type(0, "a list or a set of numbers"));
    }
    if !list.is_wholly_known() {
        return call.unknown();
    }
    let numbers = call.converted(0, &Type::list(Type::Number))?;
    match numbers.elements() {
        Some([]) => Err(refuse(0, "cannot add up an empty list")),
        Some(numbers) if numbers.iter().any(Value::is_null) => {
            Err(refuse(0, "wants numbers, but an element of this list is null"))
        }
        Some(numbers) => {
            let total = numbers.iter().map(|it| it.as_number().cloned()).reduce(|total, next| total?.plus(&next?));
            call.folded(total.flatten().map(Value::number))
        }
        None => call.unknown(),
    }
}
