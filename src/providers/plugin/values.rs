//! Values as the plugin protocol carries them: MessagePack, laid out by the type that the schema gives them.

use std::collections::HashSet;

use rmpv::Value as Packed;
use serde_json::{Value as Json, json};

use crate::schema::{BlockSchema, NestedBlock, Nesting};
use crate::types::{Data, Type, Value};

/// A block's value, which may leave out what is not set. Nothing if it does not fit the schema.
pub fn encode(value: &Value, schema: &BlockSchema) -> Option<Vec<u8>> {
    Some(bytes(&body(value, schema)?))
}

fn bytes(packed: &Packed) -> Vec<u8> {
    let mut bytes = Vec::new();
    rmpv::encode::write_value(&mut bytes, packed).expect("a vector takes every write");
    bytes
}

/// What stands for a value that has no content.
fn absent(value: &Value) -> Option<Packed> {
    match value.data {
        Data::Unknown(_) => Some(Packed::Ext(0, vec![0])),
        Data::Null => Some(Packed::Nil),
        _ => None,
    }
}

/// Follows the schema and not its implied type, which for the largest resources is past the limit on types.
fn body(value: &Value, schema: &BlockSchema) -> Option<Packed> {
    if let Some(absent) = absent(value) {
        return Some(absent);
    }
    let attributes = schema.attributes().iter().map(|attribute| {
        let packed =
            value.get(&attribute.name).map_or(Some(Packed::Nil), |part| typed(part, &attribute.implied_type()));
        Some((attribute.name.as_str().into(), packed?))
    });
    let nested = schema.blocks().iter().map(|block| {
        let packed = match (value.get(&block.name), block.nesting) {
            (Some(part), _) => blocks(part, block)?,
            (None, Nesting::List | Nesting::Set) => blocks(&Value::tuple(Vec::new()), block)?,
            (None, Nesting::Single | Nesting::Group | Nesting::Map) => Packed::Nil,
        };
        Some((block.name.as_str().into(), packed))
    });
    attributes.chain(nested).collect::<Option<_>>().map(Packed::Map)
}

fn blocks(value: &Value, schema: &NestedBlock) -> Option<Packed> {
    let each = |value: &Value| body(value, &schema.body);
    match schema.nesting {
        Nesting::Single | Nesting::Group => each(value),
        Nesting::List | Nesting::Map if has_dynamic_type(&schema.body) => typed(value, &Type::Any),
        Nesting::List | Nesting::Set => absent(value).or_else(|| array(value, schema.nesting == Nesting::Set, each)),
        Nesting::Map => absent(value).or_else(|| map(value, each)),
    }
}

fn has_dynamic_type(schema: &BlockSchema) -> bool {
    schema.implied_type().contains_any()
        && (schema.attributes().iter().any(|attribute| attribute.ty.contains_any())
            || schema.blocks().iter().any(|block| has_dynamic_type(&block.body)))
}

fn typed(value: &Value, ty: &Type) -> Option<Packed> {
    if is_dynamic(ty) && !is_dynamic(&value.ty) {
        let notation = Packed::Binary(notation(&value.ty).to_string().into_bytes());
        return Some(Packed::Array(vec![notation, typed(value, &value.ty)?]));
    }
    match (&value.data, ty) {
        (Data::Bool(flag), Type::Bool) => Some((*flag).into()),
        (Data::String(text), Type::String) => Some(text.as_str().into()),
        // As text, any other number keeps its precision.
        (Data::Number(number), Type::Number) => {
            Some(number.as_i64().map_or_else(|| number.to_string().into(), Packed::from))
        }
        (Data::Elements(_), Type::List(element)) => array(value, false, |part| typed(part, element)),
        (Data::Elements(_), Type::Set(element)) => array(value, true, |part| typed(part, element)),
        (Data::Elements(_), Type::Tuple(tuple)) => {
            let elements = value.elements().filter(|elements| elements.len() == tuple.elements.len())?;
            elements
                .iter()
                .zip(&tuple.elements)
                .map(|(part, ty)| typed(part, ty))
                .collect::<Option<_>>()
                .map(Packed::Array)
        }
        (Data::Entries(_), Type::Map(element)) => map(value, |part| typed(part, element)),
        (Data::Entries(_), Type::Object(object)) => {
            let fields = object.fields.iter().map(|field| {
                let packed = value.get(&field.name).map_or(Some(Packed::Nil), |part| typed(part, &field.ty));
                Some((field.name.as_str().into(), packed?))
            });
            fields.collect::<Option<_>>().map(Packed::Map)
        }
        _ => absent(value),
    }
}

/// Terraform merges the equal elements of a set before a provider sees it, and providers refuse duplicates.
fn array(value: &Value, is_set: bool, each: impl Fn(&Value) -> Option<Packed>) -> Option<Packed> {
    let mut seen = HashSet::new();
    let mut elements = Vec::new();
    for element in value.elements()? {
        let packed = each(element)?;
        if !is_set || !element.is_wholly_known() || seen.insert(bytes(&packed)) {
            elements.push(packed);
        }
    }
    Some(Packed::Array(elements))
}

fn map(value: &Value, each: impl Fn(&Value) -> Option<Packed>) -> Option<Packed> {
    let entries = value.entries()?.iter().map(|(key, part)| Some((key.as_str().into(), each(part)?)));
    entries.collect::<Option<_>>().map(Packed::Map)
}

fn is_dynamic(ty: &Type) -> bool {
    matches!(ty, Type::Any | Type::Sequence(_) | Type::Mapping(_))
}

fn notation(ty: &Type) -> Json {
    match ty {
        Type::Any | Type::Sequence(_) | Type::Mapping(_) => json!("dynamic"),
        Type::String => json!("string"),
        Type::Number => json!("number"),
        Type::Bool => json!("bool"),
        Type::List(element) => json!(["list", notation(element)]),
        Type::Set(element) => json!(["set", notation(element)]),
        Type::Map(element) => json!(["map", notation(element)]),
        Type::Tuple(tuple) => json!(["tuple", tuple.elements.iter().map(notation).collect::<Json>()]),
        Type::Object(object) => {
            let fields = object.fields.iter().map(|field| (field.name.as_str(), notation(&field.ty)));
            json!(["object", fields.collect::<Json>()])
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::schema::AttributeSchema;
    use crate::types::Number;

    fn packed(value: Value, ty: Type) -> Vec<u8> {
        bytes(&typed(&value, &ty).unwrap())
    }

    #[test]
    fn unknowns_are_extension_zero_and_dynamic_values_carry_their_type() {
        assert_eq!(packed(Value::ANY, Type::String), b"\xd4\0\0");
        assert_eq!(packed(Value::ANY, Type::Any), b"\xd4\0\0");
        assert_eq!(packed(Value::null(Type::Any), Type::Any), b"\xc0");
        assert_eq!(packed(Value::unknown(Type::Bool), Type::Any), b"\x92\xc4\x06\"bool\"\xd4\0\0");
        assert_eq!(
            packed(Value::tuple(vec![Value::integer(7)]), Type::Any),
            b"\x92\xc4\x14[\"tuple\",[\"number\"]]\x91\x07"
        );
        assert_eq!(packed(Value::number(Number::parse("0.1").unwrap()), Type::Number), b"\xa30.1");
        assert_eq!(typed(&Value::integer(1), &Type::String), None);
    }

    #[test]
    fn equal_blocks_of_a_set_are_merged_unless_they_hold_an_unknown() {
        let inner = Arc::new(BlockSchema::new(vec![AttributeSchema::new("a".into(), Type::Number)], Vec::new()));
        let block = |value| Value::object(vec![("a".into(), value)]);
        let value = Value::tuple([Value::integer(1), Value::ANY, Value::integer(1), Value::ANY].map(block).into());
        let count = |nesting| {
            blocks(&value, &NestedBlock::new("b".into(), nesting, inner.clone())).unwrap().as_array().unwrap().len()
        };
        assert_eq!((count(Nesting::Set), count(Nesting::List)), (3, 4));
    }
}
