//! Functions on maps and objects.

use std::collections::BTreeMap;

use super::CallError;
use super::call::{Call, Outcome, element_types, is_ordered, refuse, spread, string_list};
use super::definition::{Function, Marking, define};
use crate::limits;
use crate::types::{Marks, Name, Type, Value, attribute, common};

pub(super) fn functions() -> Vec<Function> {
    let shallow = |name, summary| define(name, Type::Any, summary).marking(Marking::OnceKnown);
    let lists_by_key = || Type::map(Type::list(Type::String));
    vec![
        define("keys", Type::Any, "The keys of a map, in sorted order.")
            .probing()
            .takes("map", Type::Any)
            .marking(Marking::Shallow)
            .infers(keys),
        shallow("values", "The values of a map, in the order of their keys.").takes("map", Type::Any).infers(values),
        define("lookup", Type::Any, "The value of a key in a map, or a default if the key is absent.")
            .probing()
            .takes("map", Type::Any)
            .takes("key", Type::String)
            .takes_many("default", Type::Any)
            .or_null()
            .sees_any()
            .marking(Marking::ByRule)
            .infers(|call| Ok(lookup(call)?.marked(call[0].marks.union(call[1].marks)))),
        shallow("merge", "Combines maps or objects; of equal keys the last wins.")
            .joining(Type::is_map_like, Type::mapping)
            .takes_many("maps", Type::Any)
            .or_null()
            .sees_any()
            .infers(merge),
        define("transpose", lists_by_key(), "Swaps the keys and the values of a map of lists of strings.")
            .takes("map", lists_by_key())
            .folds(transpose),
        shallow("zipmap", "Builds a map from a list of keys and a list of values.")
            .takes("keys", Type::list(Type::String))
            .takes("values", Type::Any)
            .infers(zip),
    ]
}

/// The entries of a known map or object, or an unknown for each attribute of an unknown object.
fn entries(value: &Value) -> Option<Vec<(Name, Value)>> {
    let Type::Object(object) = &value.ty else { return value.entries().map(<[_]>::to_vec) };
    let entries = object.fields.iter().enumerate().map(|(position, field)| {
        let entry = value
            .entries()
            .map_or_else(|| Value::unknown(field.ty.clone()).because(value.why()), |known| known[position].1.clone());
        (field.name.clone(), entry.marked(Marks { sensitive: field.sensitive, ..Marks::NONE }))
    });
    Some(entries.collect())
}

fn keys(call: &Call<'_>) -> Outcome {
    match (&call[0].ty, call[0].entries()) {
        (Type::Object(object), _) => {
            Ok(Value::tuple(object.fields.iter().map(|field| Value::string(field.name.clone())).collect()))
        }
        (Type::Map(_), Some(entries)) => Ok(string_list(entries.iter().map(|(key, _)| key.clone()))),
        (Type::Map(_), None) => Ok(Value::unknown(Type::list(Type::String))),
        (Type::Mapping(_) | Type::Any, _) => call.planned(|| Type::sequence(Type::String)),
        _ => Err(call.wants_type(0, "a map or an object")),
    }
}

fn values(call: &Call<'_>) -> Outcome {
    let values = entries(&call[0]).map(|entries| entries.into_iter().map(|(_, value)| value).collect());
    match (&call[0].ty, values) {
        (Type::Object(_), Some(values)) if call.is_computed_before_apply() => Ok(Value::tuple(values)),
        (ty @ Type::Object(_), _) => Ok(Value::unknown(Type::tuple(ty.parts().cloned().collect()))),
        (Type::Map(element), Some(values)) => Ok(Value::list(Type::clone(element), values)),
        (Type::Map(element), None) => Ok(Value::unknown(Type::list(Type::clone(element)))),
        (ty @ (Type::Mapping(_) | Type::Any), _) => call.planned(|| Type::sequence(common(ty.parts()))),
        _ => Err(call.wants_type(0, "a map or an object")),
    }
}

fn lookup(call: &Call<'_>) -> Outcome {
    let (map, key, default) = (&call[0], call[1].as_str(), call.arguments.get(2));
    if call.arguments.len() > 3 {
        return Err(CallError::TooMany { most: 3 });
    }
    let absent = || refuse(1, format!("does not find the key {}, and has no default", call.show(1)));
    let found = match (&map.ty, key) {
        (Type::Any, _) => return Ok(Value::ANY),
        (Type::Object(_), Some(key)) => attribute(map, key).or_else(|_| default.cloned().ok_or_else(absent))?,
        (Type::Map(element), _) => {
            let default = default.map(|_| call.converted(2, element)).transpose()?;
            match key {
                Some(key) if map.is_known() => map.get(key).cloned().or(default).ok_or_else(absent)?,
                _ => Value::unknown(Type::clone(element)),
            }
        }
        (ty @ (Type::Object(_) | Type::Mapping(_)), _) => {
            let default = default.filter(|default| !default.is_untyped_null()).map(|default| &default.ty);
            let element = || ty.parts().next().and_then(|_| ty.iterated());
            return call.planned(|| common(element().iter().chain(default)));
        }
        _ => return Err(call.wants_type(0, "a map or an object")),
    };
    Ok(if call.is_computed_before_apply() || map.is_known() { found } else { Value::unknown(found.ty) })
}

fn merge(call: &Call<'_>) -> Outcome {
    let maps = call.arguments;
    // Terraform looks no further than the first argument with no type.
    let checked = maps.iter().take_while(|map| map.ty != Type::Any || call.is_plan());
    let is_wrong = |map: &Value| !map.ty.is_map_like() && map.ty != Type::Any;
    let is_harmless = |map: &Value| map.is_null() || map.elements() == Some(&[]);
    let has_untyped = |end: usize| maps[..end].iter().any(|map| map.ty == Type::Any);
    if let Some((position, _)) =
        checked.enumerate().find(|(at, map)| is_wrong(map) && !(is_harmless(map) && has_untyped(*at)))
    {
        return Err(call.wants_type(position, "a map or an object"));
    }
    let are_known = maps.iter().all(Value::is_known);
    if !are_known && !call.is_plan() && has_untyped(maps.len()) {
        return Ok(Value::ANY);
    }
    let shared = maps.first().map(|first| &first.ty).filter(|ty| maps.iter().all(|map| map.ty == **ty));
    let is_small =
        maps.iter().map(|map| map.ty.parts().size_hint().0 + map.size()).sum::<usize>() <= 2 * limits::VALUE_NODES;
    let given = maps.iter().filter(|map| !map.is_null());
    let merged = is_small.then(|| given.map(entries).collect::<Option<Vec<_>>>()).flatten().map(|all| all.concat());
    match (merged, shared) {
        (Some(merged), Some(Type::Map(element))) => Ok(Value::map(Type::clone(element), merged)),
        (None, Some(ty @ Type::Map(_))) => Ok(Value::unknown(ty.clone())),
        (Some(merged), _) if call.is_computed_before_apply() => Ok(Value::object(merged)),
        (Some(merged), _) => Ok(Value::unknown(Value::object(merged).ty)),
        (None, _) => call.planned(|| Type::mapping(common(maps.iter().flat_map(element_types)))),
    }
}

fn transpose(call: &Call<'_>) -> Outcome {
    let null = || refuse(0, "wants lists of strings, but this map has a null in it");
    let mut swapped: BTreeMap<&Name, Vec<Name>> = BTreeMap::new();
    for (key, list) in call[0].entries().unwrap_or_default() {
        for element in list.elements().ok_or_else(null)? {
            swapped.entry(element.as_str().ok_or_else(null)?).or_default().push(key.clone());
        }
    }
    let entries = swapped.into_iter().map(|(key, list)| (key.clone(), string_list(list)));
    Ok(Value::map(Type::list(Type::String), entries.collect()))
}

fn zip(call: &Call<'_>) -> Outcome {
    let ty = &call[1].ty;
    if !is_ordered(ty) && *ty != Type::Any {
        return Err(call.wants_type(1, "a list of values"));
    }
    let (true, Some(values)) = (call[0].is_wholly_known(), spread(&call[1])) else {
        return match ty {
            Type::List(element) => Ok(Value::unknown(Type::map(Type::clone(element)))),
            _ => call.planned(|| Type::mapping(common(ty.parts()))),
        };
    };
    let keys = call.texts(0)?;
    if keys.len() != values.len() {
        return Err(refuse(1, format!("wants as many values as keys, {}, but there are {}", keys.len(), values.len())));
    }
    let entries = keys.into_iter().cloned().zip(values).collect();
    let zipped = match ty {
        Type::List(element) => Value::map(Type::clone(element), entries),
        _ => Value::object(entries),
    };
    Ok(if call.is_computed_before_apply() { zipped.marked(call[0].deep_marks()) } else { Value::unknown(zipped.ty) })
}
