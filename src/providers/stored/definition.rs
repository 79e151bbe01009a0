//! The compact form that every source of schemas is read into.
//!
//! Providers spell out recursive structures level by level, so that one resource can repeat a block thousands of
//! times. Here each distinct type and block is held once, and the decoded schema shares it in the same way.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::KINDS;
use crate::functions::{self, Signature};
use crate::providers::replacements;
use crate::schema::{AttributeSchema, BlockSchema, NestedBlock, Nesting, ResourceKind, ResourceSchema};
use crate::types::{Field, Name, Type};

/// All of one provider.
#[derive(Debug, Default, PartialEq)]
pub struct Definitions {
    /// It holds the provider's functions too.
    pub configuration: Definition,
    /// In the order of `ResourceKind::ALL`.
    pub resources: [BTreeMap<Name, Definition>; KINDS],
}

impl Definitions {
    /// The kinds that are old enough to have a validator which knows more than their schema.
    pub fn managed_and_data(&mut self) -> impl Iterator<Item = (ResourceKind, &Name, &mut Definition)> {
        let kinds = ResourceKind::ALL.into_iter().zip(&mut self.resources);
        let kinds = kinds.filter(|(kind, _)| matches!(kind, ResourceKind::Managed | ResourceKind::Data));
        kinds.flat_map(|(kind, all)| all.iter_mut().map(move |(name, definition)| (kind, name, definition)))
    }
}

/// One resource type, or a provider's own block. An entry of a table refers only to earlier ones.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    pub version: u64,
    types: IndexSet<TypeNode, FxBuildHasher>,
    /// The last is the body itself.
    blocks: IndexSet<Block, FxBuildHasher>,
    pub functions: BTreeMap<Name, Function>,
    /// Paths such as `ingress.from_port`, into attributes that may be written as blocks.
    pub required_members: Vec<Name>,
    /// As in [`ResourceSchema`].
    pub is_movable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TypeId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BlockId(usize);

#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum TypeNode {
    Any,
    String,
    Number,
    Bool,
    List(TypeId),
    Set(TypeId),
    Map(TypeId),
    Tuple(Vec<TypeId>),
    /// Each field with whether it is optional.
    Object(Vec<(Name, TypeId, bool)>),
}

#[derive(Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Block {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Nested>,
    pub description: Name,
    pub deprecated: bool,
    /// As in [`BlockSchema`].
    pub replacements: BTreeMap<Name, Vec<Name>>,
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Attribute {
    pub name: Name,
    pub shape: Shape,
    pub required: bool,
    pub optional: bool,
    pub computed: bool,
    pub sensitive: bool,
    pub write_only: bool,
    pub deprecated: bool,
    pub description: Name,
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shape {
    Typed(TypeId),
    Nested(Mode, BlockId),
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Nested {
    pub name: Name,
    pub nesting: Mode,
    pub min_items: usize,
    pub max_items: usize,
    pub body: BlockId,
}

/// A [`Nesting`] as it is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Single,
    Group,
    List,
    Set,
    Map,
}

impl From<Mode> for Nesting {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Single => Self::Single,
            Mode::Group => Self::Group,
            Mode::List => Self::List,
            Mode::Set => Self::Set,
            Mode::Map => Self::Map,
        }
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub parameters: Vec<Parameter>,
    pub variadic: Option<Parameter>,
    pub result: TypeId,
    pub summary: Name,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: Name,
    pub ty: TypeId,
    pub allows_null: bool,
}

impl Definition {
    /// Adds a type in the JSON notation that schema files and the plugin protocol share.
    pub fn add_type(&mut self, json: &Json) -> Result<TypeId, String> {
        let (kind, arguments) = match json {
            Json::Array(parts) if !parts.is_empty() => (&parts[0], &parts[1..]),
            primitive => (primitive, &[][..]),
        };
        let node = match (kind.as_str().unwrap_or_default(), arguments) {
            ("dynamic", []) => TypeNode::Any,
            ("string", []) => TypeNode::String,
            ("number", []) => TypeNode::Number,
            ("bool", []) => TypeNode::Bool,
            ("list", [element]) => TypeNode::List(self.add_type(element)?),
            ("set", [element]) => TypeNode::Set(self.add_type(element)?),
            ("map", [element]) => TypeNode::Map(self.add_type(element)?),
            ("tuple", [Json::Array(elements)]) => {
                TypeNode::Tuple(elements.iter().map(|element| self.add_type(element)).collect::<Result<_, _>>()?)
            }
            ("object", [Json::Object(fields), rest @ ..]) => {
                let optional = rest.first().and_then(Json::as_array).map_or(&[][..], Vec::as_slice);
                let fields = fields.iter().map(|(name, ty)| {
                    Ok((Name::new(name), self.add_type(ty)?, optional.iter().any(|listed| listed == name)))
                });
                TypeNode::Object(fields.collect::<Result<_, String>>()?)
            }
            _ => return Err(format!("{:.60} is not a type", json.to_string())),
        };
        Ok(TypeId(self.types.insert_full(node).0))
    }

    pub fn add_block(&mut self, block: Block) -> BlockId {
        BlockId(self.blocks.insert_full(block).0)
    }

    pub fn has_objects(&self) -> bool {
        self.types.iter().any(|node| matches!(node, TypeNode::Object(_)))
    }

    /// Whether it, or an item at any depth, is deprecated.
    pub fn deprecates_anything(&self) -> bool {
        self.blocks.iter().any(|block| block.deprecated || block.attributes.iter().any(|it| it.deprecated))
    }

    /// [`Block::note_advice`] for the body itself.
    pub fn note_advice(&mut self, item: &str, advice: &str) {
        if let Some(mut body) = self.blocks.pop() {
            body.note_advice(item, advice);
            self.add_block(body);
        }
    }

    /// The type that replaces it, if the provider names only one.
    pub fn successor(&self) -> Option<&Name> {
        self.blocks.last()?.replacements.get(BlockSchema::ITSELF).filter(|names| names.len() == 1)?.first()
    }

    pub fn decode(&self) -> (ResourceSchema, Vec<(Name, Signature)>) {
        let mut types = Vec::with_capacity(self.types.len());
        for node in &self.types {
            types.push(node.decode(&types));
        }
        let mut bodies = Vec::with_capacity(self.blocks.len());
        for block in &self.blocks {
            bodies.push(Arc::new(block.decode(&types, &bodies)));
        }
        let functions = self.functions.iter().map(|(name, function)| (name.clone(), function.decode(&types)));
        let body = bodies.pop().unwrap_or_default();
        let body = self.required_members.iter().fold(body, |body, path| Arc::new(body.requiring_member(path)));
        (ResourceSchema { version: self.version, body, is_movable: self.is_movable }, functions.collect())
    }
}

impl TypeNode {
    fn decode(&self, earlier: &[Type]) -> Type {
        let get = |id: &TypeId| earlier[id.0].clone();
        match self {
            Self::Any => Type::Any,
            Self::String => Type::String,
            Self::Number => Type::Number,
            Self::Bool => Type::Bool,
            Self::List(element) => Type::list(get(element)),
            Self::Set(element) => Type::set(get(element)),
            Self::Map(element) => Type::map(get(element)),
            Self::Tuple(elements) => Type::tuple(elements.iter().map(get).collect()),
            Self::Object(fields) => {
                let field = |(name, ty, optional): &(Name, TypeId, bool)| Field {
                    optional: *optional,
                    ..Field::new(name.clone(), get(ty))
                };
                Type::object(fields.iter().map(field).collect())
            }
        }
    }
}

impl Block {
    /// Keeps the names in what the provider says of a deprecated item.
    pub fn note_advice(&mut self, item: &str, advice: &str) {
        let names = if advice.is_empty() { Vec::new() } else { replacements::named_in(advice) };
        if !names.is_empty() {
            self.replacements.insert(item.into(), names);
        }
    }

    fn decode(&self, types: &[Type], earlier: &[Arc<BlockSchema>]) -> BlockSchema {
        let attributes = self.attributes.iter().map(|attribute| {
            let name = attribute.name.clone();
            let plain = match attribute.shape {
                Shape::Typed(ty) => AttributeSchema::new(name, types[ty.0].clone()),
                Shape::Nested(nesting, body) => {
                    AttributeSchema::with_nested(name, nesting.into(), earlier[body.0].clone())
                }
            };
            AttributeSchema {
                required: attribute.required,
                optional: attribute.optional,
                computed: attribute.computed,
                sensitive: attribute.sensitive,
                write_only: attribute.write_only,
                deprecated: attribute.deprecated,
                description: attribute.description.clone(),
                ..plain
            }
        });
        let blocks = self.blocks.iter().map(|nested| NestedBlock {
            min_items: nested.min_items,
            max_items: nested.max_items,
            ..NestedBlock::new(nested.name.clone(), nested.nesting.into(), earlier[nested.body.0].clone())
        });
        let mut schema = BlockSchema::new(attributes.collect(), blocks.collect());
        schema.description = self.description.clone();
        schema.deprecated = self.deprecated;
        schema.replacements = self.replacements.clone();
        schema
    }
}

impl Function {
    fn decode(&self, types: &[Type]) -> Signature {
        let parameter = |parameter: &Parameter| functions::Parameter {
            name: parameter.name.clone(),
            ty: types[parameter.ty.0].clone(),
            allows_null: parameter.allows_null,
        };
        Signature {
            parameters: self.parameters.iter().map(parameter).collect(),
            variadic: self.variadic.as_ref().map(parameter),
            result: types[self.result.0].clone(),
            summary: self.summary.lines().next().unwrap_or_default().into(),
        }
    }
}
