//! One type for several: the one that Terraform converts them to, or what they share as they are.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::mismatch::fits;
use super::{Field, Type};

/// How many types are tried as the one that all others convert to, which costs a pass over them each.
const MOST_CANDIDATES: usize = 64;

/// The type that Terraform converts all of `types` to, as in a conditional or a `list(any)`.
pub fn unify<'a>(types: impl IntoIterator<Item = &'a Type>) -> Option<Type> {
    distinct(types).map_or_else(|only| only.cloned(), |types| unify_distinct(&types))
}

/// The types without repeats, or else the only one, or none. That common case allocates nothing.
fn distinct<'a>(types: impl IntoIterator<Item = &'a Type>) -> Result<Vec<&'a Type>, Option<&'a Type>> {
    let mut types = types.into_iter();
    let first = types.next().ok_or(None)?;
    let second = types.find(|ty| *ty != first).ok_or(Some(first))?;
    let set: IndexSet<&Type, FxBuildHasher> = [first, second].into_iter().chain(types).collect();
    Ok(set.into_iter().collect())
}

fn unify_distinct(types: &[&Type]) -> Option<Type> {
    let all = |test: fn(&Type) -> bool| types.iter().all(|ty| test(ty));
    if types.contains(&&Type::Any) {
        // Whatever else unifies with a string is a primitive, and becomes a string.
        let is_string = types.contains(&&Type::String) && all(|ty| ty.is_primitive() || *ty == Type::Any);
        return Some(if is_string { Type::String } else { Type::Any });
    }
    if all(Type::is_primitive) {
        return types.contains(&&Type::String).then_some(Type::String);
    }
    if !all(Type::is_list_like) && !all(Type::is_map_like) {
        return None;
    }
    if types.iter().any(|ty| matches!(ty, Type::Sequence(_) | Type::Mapping(_))) {
        return unify_planned(types);
    }
    if let Some(columns) = columns(types) {
        let parts = columns.into_iter().map(unify).collect::<Option<Vec<Type>>>()?;
        return Some(with_parts(types, parts));
    }
    if all(|ty| matches!(ty, Type::Tuple(_) | Type::Object(_))) {
        return as_collection(types);
    }
    if all(|ty| matches!(ty, Type::Set(_))) || all(|ty| matches!(ty, Type::List(_) | Type::Map(_))) {
        let unified = types[0].with_element(unify(types.iter().flat_map(|ty| ty.parts()))?);
        return fitting(types, unified);
    }
    through_collection(types).or_else(|| most_general(types))
}

fn fitting(types: &[&Type], unified: Type) -> Option<Type> {
    (!unified.is_exact() || types.iter().all(|ty| fits(ty, &unified).is_ok())).then_some(unified)
}

/// Tuples of several lengths become a list, and objects with different attributes a map.
fn as_collection(structures: &[&Type]) -> Option<Type> {
    let element = unify(structures.iter().flat_map(|ty| ty.parts()))?;
    fitting(structures, if structures[0].is_list_like() { Type::list(element) } else { Type::map(element) })
}

/// Beside lists or maps, the tuples or objects first become one such collection among themselves.
fn through_collection(types: &[&Type]) -> Option<Type> {
    if types.iter().any(|ty| matches!(ty, Type::Set(_))) {
        return None;
    }
    let (collections, structures): (Vec<&Type>, Vec<&Type>) = types.iter().partition(|ty| ty.element().is_some());
    let collection = as_collection(&structures)?;
    unify(collections.into_iter().chain([&collection]))
}

/// The last resort: one of the types themselves, if all the others convert to it.
fn most_general(types: &[&Type]) -> Option<Type> {
    if types.len() > MOST_CANDIDATES {
        return Some(Type::Any);
    }
    let fit: Vec<&Type> = types.iter().copied().filter(|to| types.iter().all(|ty| fits(ty, to).is_ok())).collect();
    let rank = |ty: &Type| match ty {
        Type::List(_) | Type::Map(_) => 0,
        Type::Tuple(_) | Type::Object(_) => 1,
        _ => 2,
    };
    let Some(best) = fit.iter().map(|ty| rank(ty)).min() else {
        return types.iter().any(|ty| !ty.is_exact()).then_some(Type::Any);
    };
    let is_settled = types.iter().all(|ty| ty.is_exact() || ty.element().is_some());
    match fit.into_iter().filter(|ty| rank(ty) == best).collect::<Vec<_>>()[..] {
        // A set converts to no tuple, whatever the tuple's elements turn out to be.
        [only] if is_settled || (matches!(only, Type::Set(_)) && only.is_exact()) => Some(only.clone()),
        _ => Some(Type::Any),
    }
}

/// A sequence may turn out to be a list or a tuple of any length, so this fails only where all of those would.
fn unify_planned(types: &[&Type]) -> Option<Type> {
    let parts = || types.iter().flat_map(|ty| ty.parts());
    let element = match unify(parts()) {
        Some(element) => element,
        None if distinct(parts()).is_ok_and(|parts| parts.len() == 2 && parts.iter().any(|ty| ty.is_primitive())) => {
            return None;
        }
        None => Type::Any,
    };
    let any = |test: fn(&Type) -> bool| types.iter().any(|ty| test(ty));
    Some(if any(|ty| matches!(ty, Type::List(_))) {
        Type::list(element)
    } else if any(|ty| matches!(ty, Type::Set(_))) {
        Type::Any
    } else if types[0].is_list_like() {
        Type::sequence(element)
    } else {
        Type::mapping(element)
    })
}

/// The types at each position, if all are tuples of one length or objects with the same attributes.
fn columns<'a>(types: &[&'a Type]) -> Option<Vec<Vec<&'a Type>>> {
    let alike = types.iter().all(|ty| match (ty, types[0]) {
        (Type::Tuple(tuple), Type::Tuple(first)) => tuple.elements.len() == first.elements.len(),
        (Type::Object(object), Type::Object(first)) => object.has_names_of(first),
        _ => false,
    });
    alike.then(|| {
        let mut rows: Vec<_> = types.iter().map(|ty| ty.parts()).collect();
        types[0].parts().map(|_| rows.iter_mut().filter_map(Iterator::next).collect()).collect()
    })
}

/// The tuple or object that has [`columns`] of `types`, with new parts.
fn with_parts(types: &[&Type], parts: Vec<Type>) -> Type {
    let Type::Object(first) = types[0] else { return Type::tuple(parts) };
    Type::object(first.fields.iter().zip(parts).map(|(field, ty)| Field::new(field.name.clone(), ty)).collect())
}

/// `own`, with each `Any` that stands for a bare `null` given the primitive type that `other` has in its place.
/// Nothing if they differ in a kind of collection, so that one would be converted to the other.
pub(super) fn with_typed_nulls(own: &Type, other: &Type) -> Option<Type> {
    Some(match (own, other) {
        (Type::Any, _) if other.is_primitive() => other.clone(),
        (Type::Set(_), Type::Set(_)) => own.clone(),
        _ if own == other || *own == Type::Any || *other == Type::Any || own.is_primitive() => own.clone(),
        _ if std::mem::discriminant(own) != std::mem::discriminant(other) => return None,
        _ => match (own.element().zip(other.element()), columns(&[own, other])) {
            (Some((element, beside)), _) => own.with_element(with_typed_nulls(element, beside)?),
            (None, Some(columns)) => {
                let parts = columns.iter().map(|pair| with_typed_nulls(pair[0], pair[1]));
                with_parts(&[own], parts.collect::<Option<_>>()?)
            }
            (None, None) => own.clone(),
        },
    })
}

/// What certainly holds for a value that has one of `types`, with no conversion. `Any` if nothing does.
pub fn common<'a>(types: impl IntoIterator<Item = &'a Type>) -> Type {
    distinct(types).map_or_else(|only| only.cloned().unwrap_or(Type::Any), |types| common_distinct(&types))
}

fn common_distinct(types: &[&Type]) -> Type {
    if let Some(columns) = columns(types) {
        return with_parts(types, columns.into_iter().map(common).collect());
    }
    let all = |test: fn(&Type) -> bool| types.iter().all(|ty| test(ty));
    let element = || common(types.iter().flat_map(|ty| ty.parts()));
    let kind = std::mem::discriminant(types[0]);
    if types[0].element().is_some() && types.iter().all(|ty| std::mem::discriminant(*ty) == kind) {
        types[0].with_element(element())
    } else if all(|ty| matches!(ty, Type::List(_) | Type::Tuple(_) | Type::Sequence(_))) {
        Type::sequence(element())
    } else if all(Type::is_map_like) {
        Type::mapping(element())
    } else {
        Type::Any
    }
}
