//! What a body may hold, for providers' blocks and the language's own alike.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::types::{Field, Name, Phase, Type};

#[derive(Debug, Default)]
pub struct BlockSchema {
    /// Sorted by name.
    attributes: Vec<AttributeSchema>,
    /// Sorted by name.
    blocks: Vec<NestedBlock>,
    /// Markdown or plain text; empty if there is none.
    pub description: Name,
    pub deprecated: bool,
    /// What the provider names in place of a deprecated item, or of [`Self::ITSELF`].
    pub replacements: BTreeMap<Name, Vec<Name>>,
    /// The body also takes names that are not listed, as `locals` and `backend` do.
    pub open: bool,
    /// Among the attributes, and among the blocks. A search of those reads far more memory.
    positions: OnceLock<[FxHashMap<Name, usize>; 2]>,
    implied_type: OnceLock<Type>,
    unmarked_type: OnceLock<Type>,
}

impl BlockSchema {
    /// Stands for the block itself among the names of its items.
    pub const ITSELF: &str = "";

    pub fn new(mut attributes: Vec<AttributeSchema>, mut blocks: Vec<NestedBlock>) -> Self {
        attributes.sort_by(|a, b| a.name.cmp(&b.name));
        blocks.sort_by(|a, b| a.name.cmp(&b.name));
        Self { attributes, blocks, ..Self::default() }
    }

    pub fn attributes(&self) -> &[AttributeSchema] {
        &self.attributes
    }

    pub fn blocks(&self) -> &[NestedBlock] {
        &self.blocks
    }

    /// Of its attributes, and then of its blocks.
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.attributes.iter().map(|it| &it.name).chain(self.blocks.iter().map(|it| &it.name))
    }

    pub fn attribute(&self, name: &str) -> Option<&AttributeSchema> {
        Some(&self.attributes[*self.positions()[0].get(name)?])
    }

    pub fn block(&self, name: &str) -> Option<&NestedBlock> {
        Some(&self.blocks[*self.positions()[1].get(name)?])
    }

    fn positions(&self) -> &[FxHashMap<Name, usize>; 2] {
        let attributes = self.attributes.iter().map(|it| it.name.clone()).zip(0..);
        let blocks = self.blocks.iter().map(|it| it.name.clone()).zip(0..);
        self.positions.get_or_init(|| [attributes.collect(), blocks.collect()])
    }

    pub fn deprecates(&self, item: &str) -> bool {
        match (self.attribute(item), self.block(item)) {
            (Some(attribute), _) => attribute.deprecated,
            (_, Some(block)) => block.body.deprecated,
            _ => item == Self::ITSELF && self.deprecated,
        }
    }

    pub fn replacements_of(&self, item: &str) -> &[Name] {
        let of_block = || self.block(item)?.body.replacements.get(Self::ITSELF);
        self.replacements.get(item).or_else(of_block).map_or(&[], Vec::as_slice)
    }

    /// The same, but a member of an attribute is required where that is written as blocks. The path has dots.
    pub fn requiring_member(&self, path: &str) -> Self {
        let (mut attributes, mut blocks) = (self.attributes.clone(), self.blocks.clone());
        if let Some((first, rest)) = path.split_once('.') {
            if let Some(attribute) = attributes.iter_mut().find(|attribute| attribute.name == first) {
                attribute.required_members.push(rest.into());
            } else if let Some(block) = blocks.iter_mut().find(|block| block.name == first) {
                block.body = Arc::new(block.body.requiring_member(rest));
            }
        }
        let (description, deprecated, open) = (self.description.clone(), self.deprecated, self.open);
        let replacements = self.replacements.clone();
        Self { attributes, blocks, description, deprecated, replacements, open, ..Self::default() }
    }

    /// The implied type in a view: `validate` does not know which attributes are sensitive.
    pub fn implied_type_in(&self, phase: Phase) -> &Type {
        match phase {
            Phase::Plan => self.implied_type(),
            Phase::Validate => self.unmarked_type.get_or_init(|| self.implied_type().without_sensitive()),
        }
    }

    /// The object that is written in place of such a block, as a component's or a unit's `inputs` are.
    pub fn written_type(&self) -> Type {
        let field = |name: &Name, ty, required: bool| Field { optional: !required, ..Field::new(name.clone(), ty) };
        let attributes = self.attributes().iter().map(|it| field(&it.name, it.ty.clone(), it.required));
        Type::object(
            attributes.chain(self.blocks().iter().map(|it| field(&it.name, it.implied_type(), false))).collect(),
        )
    }

    /// The object that a reference to such a block reads.
    pub fn implied_type(&self) -> &Type {
        self.implied_type.get_or_init(|| {
            if self.open {
                return Type::Any;
            }
            let attributes = self.attributes.iter().map(|attribute| Field {
                sensitive: attribute.sensitive,
                ..Field::new(attribute.name.clone(), attribute.implied_type())
            });
            let blocks = self.blocks.iter().map(|block| Field::new(block.name.clone(), block.implied_type()));
            Type::object(attributes.chain(blocks).collect())
        })
    }
}

#[derive(Clone, Debug)]
pub struct AttributeSchema {
    pub name: Name,
    /// The constraint on a written value. Nested attributes that are not required are optional in it.
    pub ty: Type,
    /// The schemas of nested attributes (protocol 6). They are written with `=`, never as blocks.
    pub nested: Option<(Nesting, Arc<BlockSchema>)>,
    pub required: bool,
    /// The paths, with dots, that the provider requires in each element. [`Self::as_blocks`] applies them.
    pub required_members: Vec<Name>,
    pub optional: bool,
    pub computed: bool,
    pub sensitive: bool,
    pub write_only: bool,
    pub deprecated: bool,
    pub description: Name,
}

impl AttributeSchema {
    /// With every flag off.
    pub fn new(name: Name, ty: Type) -> Self {
        Self {
            name,
            ty,
            nested: None,
            required: false,
            required_members: Vec::new(),
            optional: false,
            computed: false,
            sensitive: false,
            write_only: false,
            deprecated: false,
            description: Name::default(),
        }
    }

    /// An attribute made of nested attributes, with every flag off.
    pub fn with_nested(name: Name, nesting: Nesting, body: Arc<BlockSchema>) -> Self {
        let fields = body
            .attributes()
            .iter()
            .map(|inner| Field { optional: !inner.required, ..Field::new(inner.name.clone(), inner.ty.clone()) });
        let ty = nesting.wrap(Type::object(fields.collect()));
        Self { nested: Some((nesting, body)), ..Self::new(name, ty) }
    }

    pub fn is_read_only(&self) -> bool {
        self.computed && !self.optional && !self.required
    }

    pub fn implied_type(&self) -> Type {
        match &self.nested {
            Some((nesting, body)) => nesting.wrap(body.implied_type().clone()),
            None => self.ty.without_optional(),
        }
    }

    /// Terraform lets a plain list or set of objects be written as blocks, in which it requires no argument.
    /// The provider may.
    pub fn as_blocks(&self) -> Option<NestedBlock> {
        let (nesting, element) = match (&self.nested, &self.ty) {
            (None, Type::List(element)) => (Nesting::List, element),
            (None, Type::Set(element)) => (Nesting::Set, element),
            _ => return None,
        };
        let Type::Object(object) = &**element else { return None };
        let attributes = object.fields.iter().map(|field| {
            let required = self.required_members.contains(&field.name);
            let below = |path: &Name| Some(path.strip_prefix(field.name.as_str())?.strip_prefix('.')?.into());
            let required_members = self.required_members.iter().filter_map(below).collect();
            Self { required, optional: !required, required_members, ..Self::new(field.name.clone(), field.ty.clone()) }
        });
        let body = Arc::new(BlockSchema::new(attributes.collect(), Vec::new()));
        Some(NestedBlock::new(self.name.clone(), nesting, body))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nesting {
    Single,
    /// As `Single`, but never null.
    Group,
    List,
    Set,
    /// Each block has one label, its key.
    Map,
}

impl Nesting {
    pub fn wrap(self, element: Type) -> Type {
        match self {
            Self::Single | Self::Group => element,
            Self::List => Type::list(element),
            Self::Set => Type::set(element),
            Self::Map => Type::map(element),
        }
    }
}

#[derive(Clone, Debug)]
pub struct NestedBlock {
    pub name: Name,
    pub nesting: Nesting,
    pub min_items: usize,
    /// Zero for no limit.
    pub max_items: usize,
    /// What each label stands for.
    pub labels: &'static [&'static str],
    pub body: Arc<BlockSchema>,
}

#[derive(Clone, Copy, Debug)]
pub struct KeyValue<'a> {
    pub key: &'a AttributeSchema,
    pub value: &'a AttributeSchema,
}

impl NestedBlock {
    /// With no bounds on its count but those of its nesting.
    pub fn new(name: Name, nesting: Nesting, body: Arc<BlockSchema>) -> Self {
        let labels: &[&str] = if nesting == Nesting::Map { &["key"] } else { &[] };
        Self { name, nesting, min_items: 0, max_items: 0, labels, body }
    }

    /// How many such blocks a body may hold, if there is a limit.
    pub fn most(&self) -> Option<usize> {
        match self.nesting {
            Nesting::Single | Nesting::Group => Some(1),
            _ => Some(self.max_items).filter(|&most| most > 0),
        }
    }

    /// The key-like and value-like arguments of blocks that stand for the entries of a map:
    /// `key` or `name` beside `value` or `values`, perhaps with a shared prefix, as in `header_name`.
    pub fn key_value(&self) -> Option<KeyValue<'_>> {
        if !matches!(self.nesting, Nesting::List | Nesting::Set) || self.most() == Some(1) {
            return None;
        }
        let writable = || self.body.attributes().iter().filter(|attribute| !attribute.is_read_only());
        let prefix_of = |name: &'_ str, endings: [&str; 2]| {
            let prefix = endings.iter().find_map(|ending| name.strip_suffix(ending))?;
            (prefix.is_empty() || prefix.ends_with('_')).then(|| Name::new(prefix))
        };
        writable()
            .filter(|key| key.ty == Type::String)
            .filter_map(|key| Some((key, prefix_of(&key.name, ["key", "name"])?)))
            .flat_map(|(key, prefix)| {
                writable()
                    .filter(move |value| prefix_of(&value.name, ["value", "values"]).as_ref() == Some(&prefix))
                    .map(move |value| KeyValue { key, value })
            })
            .min_by_key(|pair| (!pair.key.required, !pair.value.required, pair.key.name.len(), pair.value.name.len()))
    }

    pub fn implied_type(&self) -> Type {
        let element = self.body.implied_type().clone();
        match self.nesting {
            // Such blocks are a tuple or an object, since their elements may differ in type.
            Nesting::List | Nesting::Map if element.contains_any() => Type::Any,
            nesting => nesting.wrap(element),
        }
    }
}
