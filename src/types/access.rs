//! Reading an attribute or an element.

use super::{Marks, Name, Type, Value, convert};

#[derive(Clone, Debug, PartialEq)]
pub enum AccessError {
    Null,
    /// The object, or known map, has no such attribute or key. A sensitive key is given as `(sensitive value)`.
    NoSuchKey(Name),
    OutOfRange {
        index: i64,
        length: usize,
    },
    /// The key is null, negative, fractional or of the wrong type: the type that it should have.
    BadKey(Type),
    /// A primitive or a set; for an attribute, a list or a tuple too.
    WrongShape,
}

/// `value.name`
pub fn attribute(value: &Value, name: &Name) -> Result<Value, AccessError> {
    let missing = || AccessError::NoSuchKey(name.clone());
    let found = match &value.ty {
        _ if value.is_null() => return Err(AccessError::Null),
        Type::Any => Value::ANY,
        Type::Object(object) => {
            let field = object.field(name).ok_or_else(missing)?;
            let found = value.get(name).cloned().unwrap_or_else(|| Value::unknown(field.ty.clone()));
            found.marked(Marks { sensitive: field.sensitive, ..Marks::NONE })
        }
        Type::Map(_) if value.is_known() => value.get(name).ok_or_else(missing)?.clone(),
        Type::Map(element) | Type::Mapping(element) => Value::unknown(Type::clone(element)),
        _ => return Err(AccessError::WrongShape),
    };
    Ok(found.marked(value.marks).or_because(|| value.why()).or_from(value.origin))
}

/// `value[key]`
pub fn index(value: &Value, key: &Value) -> Result<Value, AccessError> {
    Ok(pick(value, key)?.or_because(|| value.why() | key.why()).or_from(value.origin))
}

fn pick(value: &Value, key: &Value) -> Result<Value, AccessError> {
    let key_type = if value.ty.is_list_like() { Type::Number } else { Type::String };
    if value.is_null() {
        return Err(AccessError::Null);
    }
    if key.is_null() {
        return Err(AccessError::BadKey(key_type));
    }
    if value.ty == Type::Any || key.ty == Type::Any {
        return Ok(Value::ANY.marked(value.marks));
    }
    if value.ty.is_primitive() || matches!(value.ty, Type::Set(_)) {
        return Err(AccessError::WrongShape);
    }
    let key = convert(key, &key_type).map_err(|_| AccessError::BadKey(key_type))?;
    let found = if let Some(name) = key.as_str() {
        attribute(value, name).map_err(|error| match error {
            AccessError::NoSuchKey(_) if key.marks.is_secret() => {
                AccessError::NoSuchKey(super::display::SENSITIVE.into())
            }
            error => error,
        })?
    } else {
        element(value, &key)?.marked(value.marks)
    };
    Ok(if key.is_known() && value.is_known() { found.marked(marks_of_key(value, &key)) } else { found })
}

/// A key marks the element that it picks, though not an object's attribute.
fn marks_of_key(value: &Value, key: &Value) -> Marks {
    if matches!(value.ty, Type::Object(_) | Type::Mapping(_) | Type::Any) { Marks::NONE } else { key.marks }
}

fn element(value: &Value, key: &Value) -> Result<Value, AccessError> {
    let length = match &value.ty {
        Type::Tuple(tuple) => Some(tuple.elements.len()),
        _ => value.elements().map(<[Value]>::len),
    };
    let (Some(length), Some(number)) = (length, key.as_number()) else {
        return Ok(Value::unknown(value.ty.element().cloned().unwrap_or(Type::Any)));
    };
    let index = number.as_i64().filter(|index| *index >= 0).ok_or(AccessError::BadKey(Type::Number))?;
    let position = usize::try_from(index).ok().filter(|position| *position < length);
    let position = position.ok_or(AccessError::OutOfRange { index, length })?;
    Ok(match (value.elements(), &value.ty) {
        (Some(elements), _) => elements[position].clone(),
        (None, Type::Tuple(tuple)) => Value::unknown(tuple.elements[position].clone()),
        (None, _) => Value::ANY,
    })
}

/// [`index`] in the general view, where an unknown key still yields what all the elements have in common.
pub fn planned_index(value: &Value, key: &Value) -> Result<Value, AccessError> {
    if key.is_known() || value.ty == Type::Any {
        let is_bad = key.as_number().is_some_and(|number| number.is_negative() || !number.is_integer());
        if is_bad && matches!(value.ty, Type::List(_) | Type::Sequence(_)) {
            return Err(AccessError::BadKey(Type::Number));
        }
        return Ok(index(value, key)?.marked(marks_of_key(value, key)));
    }
    let typed = if key.ty == Type::Any { &Value::unknown(Type::String) } else { key };
    let marks = index(value, typed)?.marks.union(marks_of_key(value, typed));
    Ok(Value::unknown(value.ty.iterated().unwrap_or(Type::Any)).because(value.why() | key.why()).marked(marks))
}
