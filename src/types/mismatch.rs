//! Whether one type converts to another, and where exactly it does not.

use super::unify::unify;
use super::{Name, ObjectType, Type};

#[derive(Clone, Debug, PartialEq, Hash)]
pub enum PathStep {
    /// An attribute of an object or a key of a map.
    Key(Name),
    Index(usize),
    /// Every element of a collection whose elements are not known.
    Each,
}

/// Why a value does not convert, at the innermost place where it differs.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    pub path: Vec<PathStep>,
    /// The type found and the type wanted at `path`.
    pub found: Type,
    pub wanted: Type,
    pub reason: MismatchReason,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MismatchReason {
    Shape,
    MissingAttributes(Vec<Name>),
    /// A tuple of another length.
    Length,
    /// The elements of a collection of `any` have no type in common.
    MixedElements,
    /// A string that does not spell a number or a bool. A sensitive one is given as `(sensitive value)`.
    Text(Name),
}

pub(super) type Converted<T> = Result<T, Box<Mismatch>>;

impl Mismatch {
    pub(super) fn new(found: &Type, wanted: &Type, reason: MismatchReason) -> Box<Mismatch> {
        Box::new(Mismatch { path: Vec::new(), found: found.clone(), wanted: wanted.clone(), reason })
    }

    pub(super) fn under(mut self: Box<Self>, step: PathStep) -> Box<Mismatch> {
        self.path.insert(0, step);
        self
    }
}

/// Whether some value of the type `found` converts to `wanted`. This is all that is asked of an unknown or a null.
pub(super) fn fits(found: &Type, wanted: &Type) -> Converted<()> {
    use Type::{Any, Bool, List, Map, Mapping, Number, Object, Sequence, Set, String, Tuple};
    match (found, wanted) {
        (Any, _) | (_, Any) | (Number | Bool, String) | (String, Number | Bool) => Ok(()),
        _ if found == wanted => Ok(()),
        (List(element) | Set(element) | Sequence(element), List(wanted) | Set(wanted) | Sequence(wanted))
        | (Map(element) | Mapping(element), Map(wanted) | Mapping(wanted)) => {
            fits(element, wanted).map_err(|mismatch| mismatch.under(PathStep::Each))
        }
        (Tuple(_), List(element) | Set(element) | Sequence(element)) | (Object(_), Map(element) | Mapping(element)) => {
            if **element == Any && found.parts().next().is_some() && unify(found.parts()).is_none() {
                return Err(Mismatch::new(found, wanted, MismatchReason::MixedElements));
            }
            parts_fit(found, std::iter::repeat(&**element))
        }
        (Tuple(tuple), Tuple(other)) if tuple.elements.len() != other.elements.len() => {
            Err(Mismatch::new(found, wanted, MismatchReason::Length))
        }
        (Tuple(_), Tuple(_)) => parts_fit(found, wanted.parts()),
        (Sequence(element), Tuple(_)) => {
            wanted.parts().try_for_each(|part| fits(element, part)).map_err(|mismatch| mismatch.under(PathStep::Each))
        }
        (Object(object), Object(other)) => {
            require_attributes(found, wanted, other, |name| object.field(name).is_some())?;
            other.fields.iter().try_for_each(|field| {
                let Some(own) = object.field(&field.name) else { return Ok(()) };
                fits(&own.ty, &field.ty).map_err(|mismatch| mismatch.under(PathStep::Key(field.name.clone())))
            })
        }
        // The map may lack an optional attribute that its elements would not fit.
        (Map(element) | Mapping(element), Object(object)) => {
            object.fields.iter().filter(|field| !field.optional).try_for_each(|field| {
                fits(element, &field.ty).map_err(|mismatch| mismatch.under(PathStep::Key(field.name.clone())))
            })
        }
        _ => Err(Mismatch::new(found, wanted, MismatchReason::Shape)),
    }
}

fn parts_fit<'a>(found: &Type, wanted: impl Iterator<Item = &'a Type>) -> Converted<()> {
    found.parts().zip(wanted).enumerate().try_for_each(|(position, (part, wanted))| {
        fits(part, wanted).map_err(|mismatch| match found {
            Type::Object(object) => mismatch.under(PathStep::Key(object.fields[position].name.clone())),
            _ => mismatch.under(PathStep::Index(position)),
        })
    })
}

pub(super) fn require_attributes(
    found: &Type,
    wanted: &Type,
    object: &ObjectType,
    is_present: impl Fn(&str) -> bool,
) -> Converted<()> {
    let missing = object.fields.iter().filter(|field| !field.optional && !is_present(&field.name));
    let missing: Vec<Name> = missing.map(|field| field.name.clone()).collect();
    if missing.is_empty() {
        Ok(())
    } else {
        Err(Mismatch::new(found, wanted, MismatchReason::MissingAttributes(missing)))
    }
}
