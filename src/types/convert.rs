//! Conversion of a value to a type constraint.

use smol_str::ToSmolStr;

use super::display::SENSITIVE;
use super::mismatch::{Converted, fits, require_attributes};
use super::unify::unify;
use super::{
    Data, Field, Marks, Mismatch, MismatchReason, Name, Number, ObjectType, PathStep, Refinement, Type, Value, Why,
};

/// Converts as Terraform does, with `optional` attributes and their defaults filled in.
/// A `Sequence` or `Mapping` fails only if it would with any element in it.
pub fn convert(value: &Value, wanted: &Type) -> Result<Value, Box<Mismatch>> {
    convert_within(value, wanted, Marks::NONE)
}

/// The verdict of [`convert`], without building the result where that can be spared.
pub fn check(value: &Value, wanted: &Type) -> Result<(), Box<Mismatch>> {
    match (&value.data, wanted) {
        // The type remembers what its parts have in common, so each use of a big map of strings costs a constant.
        (Data::Entries(_), Type::Map(element)) | (Data::Elements(_), Type::List(element) | Type::Set(element))
            if element.is_primitive() && value.ty.iterated().as_ref() == Some(element) =>
        {
            Ok(())
        }
        (Data::String(_) | Data::Elements(_) | Data::Entries(_), _) => convert(value, wanted).map(drop),
        _ => fits(&value.ty, wanted),
    }
}

/// `outer` holds the marks of the collections around the value.
fn convert_within(value: &Value, wanted: &Type, outer: Marks) -> Converted<Value> {
    if *wanted == Type::Any || value.ty == *wanted {
        return Ok(value.clone());
    }
    let marks = outer.union(value.marks);
    let converted = match (&value.data, wanted) {
        (Data::Bool(value), Type::String) => Value::string(if *value { "true" } else { "false" }),
        (Data::Number(number), Type::String) => Value::string(number.to_smolstr()),
        (Data::String(text), Type::Number | Type::Bool) => read(text, wanted).ok_or_else(|| {
            let shown = if marks.is_secret() { SENSITIVE.into() } else { text.clone() };
            Mismatch::new(&value.ty, wanted, MismatchReason::Text(shown))
        })?,
        (Data::Elements(elements), Type::List(element) | Type::Set(element)) if !elements.is_empty() => {
            let steps = (0..).map(PathStep::Index);
            match uniform(value, steps.zip(elements.iter()), wanted, element, marks)? {
                (ty, None) => Value::unknown(wanted.with_element(ty)),
                (ty, Some(elements)) if matches!(wanted, Type::Set(_)) => Value::set(ty, elements),
                (ty, Some(elements)) => Value::of_elements(wanted.with_element(ty), elements),
            }
        }
        (Data::Entries(entries), Type::Map(element)) if !entries.is_empty() => {
            let parts = entries.iter().map(|(key, entry)| (PathStep::Key(key.clone()), entry));
            match uniform(value, parts, wanted, element, marks)? {
                (ty, None) => Value::unknown(wanted.with_element(ty)),
                (ty, Some(values)) => {
                    let keys = entries.iter().map(|(key, _)| key.clone());
                    Value::of_entries(wanted.with_element(ty), keys.zip(values).collect())
                }
            }
        }
        (Data::Elements(elements), Type::Tuple(tuple))
            if matches!(value.ty, Type::Tuple(_)) && elements.len() == tuple.elements.len() =>
        {
            let converted = elements.iter().zip(&tuple.elements).enumerate().map(|(position, (element, wanted))| {
                convert_within(element, wanted, marks).map_err(|mismatch| mismatch.under(PathStep::Index(position)))
            });
            Value::tuple(converted.collect::<Converted<_>>()?)
        }
        (Data::Entries(_), Type::Object(object)) => to_object(value, wanted, object, marks)?,
        // What is left is unknown, null or empty, or does not fit.
        (data, _) => {
            fits(&value.ty, wanted)?;
            let ty = resolved(&value.ty, wanted);
            let is_planned = matches!(ty, Type::Sequence(_) | Type::Mapping(_));
            // A collection that is made of a tuple or an object keeps its length.
            let keeps_length = matches!(value.ty, Type::Tuple(_) | Type::Object(_)) && ty.element().is_some();
            let converted =
                if is_planned && value.is_known() { Value::unknown(ty) } else { Value::new(ty, data.clone()) };
            if keeps_length { converted.refined(Refinement::Bounded) } else { converted }
        }
    };
    // A set has named itself, by its elements in any order.
    let is_named_set = value.is_known() && matches!(wanted, Type::Set(_)) && !converted.has_unnamed_part();
    let converted = if is_named_set { converted } else { converted.converted_from(value) };
    Ok(converted.or_because(|| value.why() | Why::UNSUPPORTED).marked(value.marks).or_from(value.origin))
}

fn read(text: &str, wanted: &Type) -> Option<Value> {
    match (wanted, text) {
        (Type::Bool, "true" | "1") => Some(Value::bool(true)),
        (Type::Bool, "false" | "0") => Some(Value::bool(false)),
        (Type::Bool, _) => None,
        _ => Number::is_spelt_by(text).then(|| Number::parse(text).map_or(Value::unknown(Type::Number), Value::number)),
    }
}

/// Converts the parts of a collection to one type. No parts come back if not even their number is certain.
fn uniform<'a>(
    whole: &Value,
    parts: impl Iterator<Item = (PathStep, &'a Value)>,
    wanted: &Type,
    element: &Type,
    marks: Marks,
) -> Converted<(Type, Option<Vec<Value>>)> {
    let converted = parts.map(|(step, part)| convert_within(part, element, marks).map_err(|error| error.under(step)));
    let parts: Vec<Value> = converted.collect::<Converted<_>>()?;
    if element.is_exact() {
        return Ok((element.without_optional(), Some(parts)));
    }
    let mut typed = parts.iter().filter(|part| !part.is_untyped_null()).map(|part| &part.ty).peekable();
    if typed.peek().is_none() {
        return Ok((Type::Any, Some(parts)));
    }
    let mixed = || Mismatch::new(&whole.ty, wanted, MismatchReason::MixedElements);
    let ty = unify(typed).ok_or_else(mixed)?;
    match parts.iter().map(|part| convert_within(part, &ty, marks)).collect::<Converted<Vec<Value>>>() {
        Ok(parts) if parts.iter().all(|part| part.ty == ty) => Ok((ty, Some(parts))),
        Err(_) if ty.is_exact() => Err(mixed()),
        // An unknown part leaves the type of the others open, but not their number or their keys.
        _ if !whole.has_settled_type() && !matches!(wanted, Type::Set(_)) => {
            let open = Value::unknown(ty.clone()).because(whole.why() | Why::UNSUPPORTED);
            Ok((ty, Some(parts.iter().map(|part| open.clone().marked(part.marks)).collect())))
        }
        _ => Ok((ty, None)),
    }
}

fn to_object(value: &Value, wanted: &Type, object: &ObjectType, marks: Marks) -> Converted<Value> {
    require_attributes(&value.ty, wanted, object, |name| value.get(name).is_some())?;
    let entries = object.fields.iter().map(|field| {
        let converted = match (value.get(&field.name), &field.default) {
            (given, Some(default)) if given.is_none_or(Value::is_null) => Ok(default.clone()),
            (Some(given), _) => convert_within(given, &field.ty, marks),
            (None, _) => Ok(Value::null(field.ty.without_optional())),
        };
        let name = field.name.clone();
        converted.map(|converted| (name.clone(), converted)).map_err(|mismatch| mismatch.under(PathStep::Key(name)))
    });
    let entries: Vec<(Name, Value)> = entries.collect::<Converted<_>>()?;
    Ok(if wanted.is_exact() { Value::of_entries(wanted.without_optional(), entries) } else { Value::object(entries) })
}

/// `wanted`, with each `any` in it replaced by what `found` has there. `found` must fit.
fn resolved(found: &Type, wanted: &Type) -> Type {
    match (found, wanted) {
        (_, Type::Any) => found.clone(),
        (Type::Any, _) => wanted.without_optional(),
        _ if !wanted.contains_any() => wanted.without_optional(),
        (Type::Tuple(_), Type::Tuple(_)) => {
            Type::tuple(found.parts().zip(wanted.parts()).map(|(found, wanted)| resolved(found, wanted)).collect())
        }
        (_, Type::Object(object)) => {
            let fields = object.fields.iter().map(|field| {
                let own = match found {
                    Type::Object(own) => own.field(&field.name).map(|own| &own.ty),
                    _ => found.element().filter(|_| !field.optional),
                };
                Field::new(field.name.clone(), resolved(own.unwrap_or(&Type::Any), &field.ty))
            });
            Type::object(fields.collect())
        }
        _ => {
            let Some(element) = wanted.element() else { return wanted.without_optional() };
            let parts: Vec<Type> = found.parts().map(|part| resolved(part, element)).collect();
            wanted.with_element(unify(&parts).unwrap_or_else(|| element.without_optional()))
        }
    }
}
