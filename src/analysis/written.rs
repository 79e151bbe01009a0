//! A body with its arguments evaluated and its `dynamic` blocks expanded, and the objects that it stands for.

use crate::diagnostic::Location;
use crate::schema::{AttributeSchema, BlockSchema, NestedBlock, Nesting};
use crate::types::{Name, PathStep, Phase, Type, Value, Why};

#[derive(Clone, Debug)]
pub struct WrittenBody {
    pub header: Location,
    /// The key of a block in a map.
    pub label: Option<Name>,
    pub items: Vec<(Name, Written)>,
}

#[derive(Clone, Debug)]
pub enum Written {
    /// Converted to the type in its schema, if it has one.
    Argument(Value, Location),
    Blocks(Vec<WrittenBody>),
    /// An unknown that stands for them, and the place of the `for_each` that makes their number unknown.
    UnknownBlocks(Value, Location),
}

/// How the object of a body is made, which differs between providers, readers and reports.
pub trait Assembly {
    /// `written` is null if it is absent.
    fn attribute(&self, schema: &AttributeSchema, written: Value) -> Value;

    /// `blocks` is a tuple, or an object for blocks with labels, or the one block, or null.
    fn blocks(&self, _schema: &NestedBlock, blocks: Value) -> Value {
        blocks
    }
}

impl Written {
    pub fn why(&self) -> Why {
        match self {
            Written::Argument(value, _) | Written::UnknownBlocks(value, _) => value.why(),
            Written::Blocks(blocks) => blocks.iter().map(WrittenBody::why).collect(),
        }
    }
}

impl WrittenBody {
    pub fn item(&self, name: &str) -> Option<&Written> {
        self.items.iter().rfind(|(other, _)| other == name).map(|(_, written)| written)
    }

    /// Why anything in it is unknown.
    pub fn why(&self) -> Why {
        self.items.iter().map(|(_, written)| written.why()).collect()
    }

    /// Visits the arguments at any depth.
    pub fn for_each_argument(&self, visit: &mut dyn FnMut(&Value, &Location)) {
        for (_, written) in &self.items {
            match written {
                Written::Argument(value, place) => visit(value, place),
                Written::Blocks(blocks) => blocks.iter().for_each(|block| block.for_each_argument(visit)),
                Written::UnknownBlocks(..) => {}
            }
        }
    }

    /// An object with an entry for each attribute and block type of the schema. Its type calls nothing sensitive: only
    /// what is really there can be, and an assembly marks that.
    pub fn object(&self, schema: &BlockSchema, assembly: &dyn Assembly) -> Value {
        object(Some(self), schema, assembly)
    }

    /// Where each part was written, by its path in [`Self::object`]. A block in a set has an `Index` step too.
    pub fn places(&self, schema: &BlockSchema) -> Vec<(Vec<PathStep>, Location)> {
        let mut places = Vec::new();
        self.gather_places(schema, &mut Vec::new(), &mut places);
        places
    }

    fn gather_places(
        &self,
        schema: &BlockSchema,
        path: &mut Vec<PathStep>,
        places: &mut Vec<(Vec<PathStep>, Location)>,
    ) {
        places.push((path.clone(), self.header.clone()));
        for (name, written) in &self.items {
            path.push(PathStep::Key(name.clone()));
            match (written, nested_schema(schema, name)) {
                (Written::Argument(_, place) | Written::UnknownBlocks(_, place), _) => {
                    places.push((path.clone(), place.clone()))
                }
                (Written::Blocks(blocks), Some(nested)) => {
                    places.extend(blocks.first().map(|first| (path.clone(), first.header.clone())));
                    for (position, block) in blocks.iter().enumerate() {
                        let outer = path.len();
                        path.extend(match nested.nesting {
                            Nesting::Single | Nesting::Group => None,
                            Nesting::List | Nesting::Set => Some(PathStep::Index(position)),
                            Nesting::Map => Some(PathStep::Key(block.label.clone().unwrap_or_default())),
                        });
                        block.gather_places(&nested.body, path, places);
                        path.truncate(outer);
                    }
                }
                (Written::Blocks(_), None) => {}
            }
            path.pop();
        }
    }
}

fn nested_schema(schema: &BlockSchema, name: &str) -> Option<NestedBlock> {
    schema.block(name).cloned().or_else(|| schema.attribute(name)?.as_blocks())
}

fn object(body: Option<&WrittenBody>, schema: &BlockSchema, assembly: &dyn Assembly) -> Value {
    let item = |name: &Name| body.and_then(|body| body.item(name));
    let attributes = schema.attributes().iter().map(|attribute| {
        let written = match item(&attribute.name) {
            Some(Written::Argument(value, _)) => value.clone(),
            None => Value::null(attribute.ty.without_optional()),
            written => attribute_of_blocks(attribute, written),
        };
        (attribute.name.clone(), assembly.attribute(attribute, written))
    });
    let nested = schema
        .blocks()
        .iter()
        .map(|nested| (nested.name.clone(), assembly.blocks(nested, blocks(item(&nested.name), nested, assembly))));
    Value::object_like(schema.implied_type_in(Phase::Validate), attributes.chain(nested).collect())
}

/// An attribute that is written as blocks is a plain value, whoever reads it.
fn attribute_of_blocks(attribute: &AttributeSchema, written: Option<&Written>) -> Value {
    let value = attribute.as_blocks().map_or(Value::ANY, |nested| blocks(written, &nested, &AsWritten));
    crate::types::convert(&value, &attribute.ty)
        .unwrap_or_else(|_| Value::unknown(attribute.implied_type().without_sensitive()))
}

fn blocks(written: Option<&Written>, schema: &NestedBlock, assembly: &dyn Assembly) -> Value {
    let bodies = match written {
        Some(Written::Blocks(bodies)) => &bodies[..],
        Some(Written::UnknownBlocks(blocks, _)) => {
            return Value { ty: schema.implied_type().without_sensitive(), ..blocks.clone() };
        }
        Some(Written::Argument(..)) => return Value::unknown(Type::Any),
        None => &[],
    };
    let one = |body: &WrittenBody| object(Some(body), &schema.body, assembly);
    match (schema.nesting, bodies.last()) {
        (Nesting::List | Nesting::Set, _) => Value::tuple(bodies.iter().map(one).collect()),
        (Nesting::Map, _) => {
            Value::object(bodies.iter().map(|it| (it.label.clone().unwrap_or_default(), one(it))).collect())
        }
        (Nesting::Single, None) => Value::null(schema.implied_type().without_sensitive()),
        (Nesting::Single | Nesting::Group, body) => object(body, &schema.body, assembly),
    }
}

/// As a provider is given it: what is absent is null.
pub struct AsWritten;

impl Assembly for AsWritten {
    fn attribute(&self, _: &AttributeSchema, written: Value) -> Value {
        written
    }
}
