//! Schema files: the output of `terraform providers schema -json`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::catalog::{Catalog, Store};
use super::{Attribute, Block, BlockId, Definition, Function, Mode, Nested, Parameter, Shape};
use crate::providers::plain_file;
use crate::schema::{BlockSchema, ProviderAddress, ProviderSchema};
use crate::syntax::decode;
use crate::types::Name;

const MOST_BYTES: usize = 1 << 30;
/// A file up to this size is checked to its leaves at once. In a larger one only the JSON and the outline are.
const CHECKED_BYTES: usize = 1 << 20;

/// A schema file, indexed by type and decoded on demand.
#[derive(Debug)]
pub struct SchemaFile {
    path: PathBuf,
    providers: BTreeMap<ProviderAddress, Arc<Catalog<Text>>>,
}

impl SchemaFile {
    /// The error is one line that names the file.
    pub fn read(path: &Path) -> Result<Arc<Self>, String> {
        let bytes = plain_file::bytes(path, MOST_BYTES)
            .map_err(|error| format!("cannot read the schema file {}: {error}", path.display()))?;
        let text = decode(&bytes).into_owned();
        drop(bytes);
        let providers = index(&Arc::new(text)).map_err(|why| {
            format!("{} is not the output of `terraform providers schema -json`: {why}", path.display())
        })?;
        Ok(Arc::new(Self { path: path.to_owned(), providers }))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn addresses(&self) -> Vec<ProviderAddress> {
        self.providers.keys().cloned().collect()
    }

    pub fn schema(&self, address: &ProviderAddress) -> Option<Arc<dyn ProviderSchema>> {
        Some(self.providers.get(address)?.clone())
    }

    #[cfg(test)]
    pub fn definitions(&self, address: &ProviderAddress) -> super::Definitions {
        self.providers[address].definitions().unwrap()
    }
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Outline<'a> {
    format_version: Name,
    /// A state or a plan in JSON has this, and the same `format_version`.
    terraform_version: Option<Name>,
    #[serde(default, borrow)]
    provider_schemas: BTreeMap<Name, ProviderOutline<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a provider's schema")]
struct ProviderOutline<'a> {
    #[serde(borrow)]
    provider: Option<&'a RawValue>,
    functions: Option<&'a RawValue>,
    resource_schemas: BTreeMap<Name, &'a RawValue>,
    data_source_schemas: BTreeMap<Name, &'a RawValue>,
    ephemeral_resource_schemas: BTreeMap<Name, &'a RawValue>,
    action_schemas: BTreeMap<Name, &'a RawValue>,
    list_resource_schemas: BTreeMap<Name, &'a RawValue>,
}

fn index(text: &Arc<String>) -> Result<BTreeMap<ProviderAddress, Arc<Catalog<Text>>>, String> {
    let outline: Outline = serde_json::from_str(text).map_err(|error| error.to_string())?;
    if !matches!(outline.format_version.split('.').next(), Some("0" | "1")) {
        return Err(format!("its format version is {:?}, and 1.x is the latest known", outline.format_version));
    }
    if outline.terraform_version.is_some() && outline.provider_schemas.is_empty() {
        return Err("it is a state or a plan".to_owned());
    }
    let range = |raw: &RawValue| {
        let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
        start..start + raw.get().len()
    };
    let mut providers = BTreeMap::new();
    for (source, provider) in outline.provider_schemas {
        let address = ProviderAddress::parse(&source).map_err(|_| format!("{source:?} is not a provider's address"))?;
        let configuration =
            JsonRanges { schema: provider.provider.map(range), functions: provider.functions.map(range) };
        let resources = [
            provider.resource_schemas,
            provider.data_source_schemas,
            provider.ephemeral_resource_schemas,
            provider.action_schemas,
            provider.list_resource_schemas,
        ];
        let locator = |(name, raw)| (name, JsonRanges { schema: Some(range(raw)), functions: None });
        let resources = resources.map(|of_kind| of_kind.into_iter().map(locator).collect());
        let catalog = Catalog::new(Text(text.clone()), configuration, resources);
        if text.len() <= CHECKED_BYTES {
            catalog.definitions()?;
        }
        providers.insert(address, Arc::new(catalog));
    }
    Ok(providers)
}

struct Text(Arc<String>);

struct JsonRanges {
    schema: Option<Range<usize>>,
    functions: Option<Range<usize>>,
}

impl Text {
    fn parse<'a, T: Deserialize<'a> + Default>(&'a self, range: Option<&Range<usize>>) -> Result<T, String> {
        let Some(range) = range else { return Ok(T::default()) };
        serde_json::from_str(&self.0[range.clone()]).map_err(|error| format!("{error} of its entry"))
    }
}

impl Store for Text {
    type Locator = JsonRanges;

    fn read(&self, locator: &JsonRanges) -> Result<Definition, String> {
        let schema: JsonSchema = self.parse(locator.schema.as_ref())?;
        let mut definition = Definition::default();
        definition.version = schema.version;
        schema.block.add_to(&mut definition)?;
        for (name, function) in self.parse::<BTreeMap<Name, JsonFunction>>(locator.functions.as_ref())? {
            let function = function.add_to(&mut definition)?;
            definition.functions.insert(name, function);
        }
        Ok(definition)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a schema")]
struct JsonSchema {
    version: u64,
    block: JsonBlock,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a block")]
struct JsonBlock {
    attributes: BTreeMap<Name, JsonAttribute>,
    block_types: BTreeMap<Name, JsonNested>,
    description: Name,
    deprecated: bool,
    deprecation_message: Name,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an attribute")]
struct JsonAttribute {
    #[serde(rename = "type")]
    ty: Json,
    nested_type: Option<JsonObject>,
    required: bool,
    optional: bool,
    computed: bool,
    sensitive: bool,
    write_only: bool,
    deprecated: bool,
    deprecation_message: Name,
    description: Name,
}

#[derive(Deserialize)]
#[serde(expecting = "nested attributes")]
struct JsonObject {
    nesting_mode: Mode,
    #[serde(default)]
    attributes: BTreeMap<Name, JsonAttribute>,
}

#[derive(Deserialize)]
#[serde(expecting = "a nested block")]
struct JsonNested {
    nesting_mode: Mode,
    #[serde(default)]
    block: JsonBlock,
    #[serde(default)]
    min_items: usize,
    #[serde(default)]
    max_items: usize,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a function")]
struct JsonFunction {
    parameters: Vec<JsonParameter>,
    variadic_parameter: Option<JsonParameter>,
    return_type: Json,
    summary: Name,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a parameter")]
struct JsonParameter {
    name: Name,
    #[serde(rename = "type")]
    ty: Json,
    is_nullable: bool,
}

impl JsonBlock {
    fn add_to(self, definition: &mut Definition) -> Result<BlockId, String> {
        let mut block = Block { description: self.description, deprecated: self.deprecated, ..Block::default() };
        block.note_advice(BlockSchema::ITSELF, &self.deprecation_message);
        for (name, attribute) in self.attributes {
            block.note_advice(&name, &attribute.deprecation_message);
            let shape = match attribute.nested_type {
                Some(JsonObject { nesting_mode, attributes }) => {
                    Shape::Nested(nesting_mode, Self { attributes, ..Self::default() }.add_to(definition)?)
                }
                None => Shape::Typed(definition.add_type(&attribute.ty)?),
            };
            let JsonAttribute { required, optional, computed, sensitive, write_only, deprecated, description, .. } =
                attribute;
            block.attributes.push(Attribute {
                name,
                shape,
                required,
                optional,
                computed,
                sensitive,
                write_only,
                deprecated,
                description,
            });
        }
        for (name, JsonNested { nesting_mode, block: body, min_items, max_items }) in self.block_types {
            let body = body.add_to(definition)?;
            block.blocks.push(Nested { name, nesting: nesting_mode, min_items, max_items, body });
        }
        Ok(definition.add_block(block))
    }
}

impl JsonFunction {
    fn add_to(self, definition: &mut Definition) -> Result<Function, String> {
        let result = definition.add_type(&self.return_type)?;
        let mut parameter = |JsonParameter { name, ty, is_nullable }| {
            definition.add_type(&ty).map(|ty| Parameter { name, ty, allows_null: is_nullable })
        };
        Ok(Function {
            parameters: self.parameters.into_iter().map(&mut parameter).collect::<Result<_, _>>()?,
            variadic: self.variadic_parameter.map(parameter).transpose()?,
            result,
            summary: self.summary,
        })
    }
}
