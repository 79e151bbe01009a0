//! From a provider's answer to the definitions of its types.

use std::collections::BTreeMap;

use prost::Message;
use prost::bytes::Bytes;

use super::{Protocol, messages};
use crate::providers::stored::{
    Attribute, Block, BlockId, Definition, Definitions, Function, Mode, Nested, Parameter, Shape, TypeId,
};
use crate::schema::BlockSchema;

/// Far more than any provider nests, and little enough for any stack.
const MOST_DEPTH: usize = 100;

/// The error is a phrase.
pub fn definitions(response: messages::SchemaResponse, protocol: Protocol) -> Result<Definitions, String> {
    if let Some(error) = response.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        return Err(format!("{} {}", error.summary, error.detail));
    }
    let actions = response.actions.into_iter().map(|(name, action)| (name, action.schema)).collect();
    let kinds =
        [response.resources, response.data_sources, response.ephemeral_resources, actions, response.list_resources];
    if kinds.iter().all(BTreeMap::is_empty) && response.functions.is_empty() {
        return Err("its schema is empty".to_owned());
    }
    let mut all = Definitions { configuration: definition(response.provider, protocol)?, ..Definitions::default() };
    for (name, function) in response.functions {
        let function = add_function(&mut all.configuration, function).map_err(|why| format!("in `{name}`, {why}"))?;
        all.configuration.functions.insert(name.into(), function);
    }
    for (schemas, definitions) in kinds.into_iter().zip(&mut all.resources) {
        for (name, schema) in schemas {
            let definition = definition(schema.into(), protocol).map_err(|why| format!("in `{name}`, {why}"))?;
            definitions.insert(name.into(), definition);
        }
    }
    Ok(all)
}

fn definition(schema: Bytes, protocol: Protocol) -> Result<Definition, String> {
    let schema: messages::Schema = decode(schema)?;
    let mut definition = Definition::default();
    definition.version = schema.version;
    add_block(&mut definition, schema.block, protocol, 0)?;
    Ok(definition)
}

fn add_block(
    definition: &mut Definition,
    message: messages::Block,
    protocol: Protocol,
    depth: usize,
) -> Result<BlockId, String> {
    if depth > MOST_DEPTH {
        return Err(format!("it nests more than {MOST_DEPTH} levels deep"));
    }
    let mut block =
        Block { description: message.description.into(), deprecated: message.deprecated, ..Block::default() };
    block.note_advice(BlockSchema::ITSELF, &message.deprecation_message);
    for encoded in message.attributes {
        let attribute: messages::Attribute = decode(encoded.clone())?;
        let messages::AttributeV6 { nested, write_only, deprecation_message } = match protocol {
            Protocol::V5 => {
                let messages::AttributeV5 { write_only, deprecation_message } = decode(encoded)?;
                messages::AttributeV6 { nested: None, write_only, deprecation_message }
            }
            Protocol::V6 => decode(encoded)?,
        };
        block.note_advice(&attribute.name, &deprecation_message);
        let shape = match nested {
            Some(nested) => {
                let body = messages::Block { attributes: nested.attributes, ..Default::default() };
                Shape::Nested(nesting(nested.nesting)?, add_block(definition, body, protocol, depth + 1)?)
            }
            None => Shape::Typed(add_type(definition, &attribute.ty)?),
        };
        block.attributes.push(Attribute {
            name: attribute.name.into(),
            shape,
            required: attribute.required,
            optional: attribute.optional,
            computed: attribute.computed,
            sensitive: attribute.sensitive,
            write_only,
            deprecated: attribute.deprecated,
            description: attribute.description.into(),
        });
    }
    for nested in message.blocks {
        block.blocks.push(Nested {
            name: nested.name.into(),
            nesting: nesting(nested.nesting)?,
            min_items: nested.min_items as usize,
            max_items: nested.max_items as usize,
            body: add_block(definition, nested.block, protocol, depth + 1)?,
        });
    }
    Ok(definition.add_block(block))
}

fn add_function(definition: &mut Definition, function: messages::Function) -> Result<Function, String> {
    let result = add_type(definition, &function.result.ty)?;
    let mut parameter = |messages::Parameter { name, ty, allows_null }| {
        add_type(definition, &ty).map(|ty| Parameter { name: name.into(), ty, allows_null })
    };
    Ok(Function {
        parameters: function.parameters.into_iter().map(&mut parameter).collect::<Result<_, _>>()?,
        variadic: function.variadic.map(parameter).transpose()?,
        result,
        summary: function.summary.into(),
    })
}

fn add_type(definition: &mut Definition, json: &[u8]) -> Result<TypeId, String> {
    definition.add_type(&serde_json::from_slice(json).map_err(|error| format!("a type is not JSON: {error}"))?)
}

fn nesting(mode: i32) -> Result<Mode, String> {
    match mode {
        1 => Ok(Mode::Single),
        2 => Ok(Mode::List),
        3 => Ok(Mode::Set),
        4 => Ok(Mode::Map),
        5 => Ok(Mode::Group),
        _ => Err(format!("{mode} is not a nesting mode")),
    }
}

fn decode<M: Message + Default>(bytes: Bytes) -> Result<M, String> {
    M::decode(bytes).map_err(|error| error.to_string())
}
