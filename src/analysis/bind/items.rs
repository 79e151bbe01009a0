//! Compares the items of one body with a schema: names, forms, labels, and what is missing.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::item_findings::{argument_as_block, block_as_argument, missing_arguments, unknown_item, wrong_labels};
use super::{Binder, Strictness};
use crate::analysis::Cause;
use crate::diagnostic::wording::counted;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::module::{Declaration, InFile, Module, is_override};
use crate::schema::{AttributeSchema, BlockSchema, NestedBlock, ProviderBody, ProviderSchema};
use crate::syntax::{Attribute, Block, Item, Name, SourceFile, json_blocks};

/// The items of a body, which overrides may have spread over several files.
#[derive(Clone)]
pub struct Contents<'f> {
    pub file: &'f Arc<SourceFile>,
    /// Nothing for a whole file.
    pub block: Option<&'f Block>,
    /// What to call it: the block's kind, or its type.
    pub title: Name,
    pub bodies: Vec<(&'f Arc<SourceFile>, Span)>,
    pub items: Vec<(&'f Arc<SourceFile>, &'f Item)>,
    /// What seems to be missing may be there, or may not be needed.
    pub is_partial: bool,
}

impl<'f> Contents<'f> {
    pub fn of_file(file: &'f Arc<SourceFile>) -> Self {
        let items = file.body.items.iter().map(|item| (file, item)).collect();
        Self {
            file,
            block: None,
            title: Name::default(),
            bodies: vec![(file, file.body.span)],
            items,
            is_partial: true,
        }
    }

    pub fn of_block(InFile { file, node }: &'f InFile<Block>) -> Self {
        Self {
            file,
            block: Some(node),
            title: node.kind.name.clone(),
            bodies: vec![(file, node.body.span)],
            items: node.body.items.iter().map(|item| (file, item)).collect(),
            is_partial: node.body.damaged,
        }
    }

    pub fn of_declaration(declaration: &'f Declaration) -> Self {
        Self {
            file: &declaration.file,
            block: Some(&declaration.block),
            title: declaration.block.kind.name.clone(),
            bodies: declaration.layers().map(|(file, block)| (file, block.body.span)).collect(),
            items: declaration.items(),
            is_partial: declaration.is_damaged(),
        }
    }

    /// Takes out the items that a later override replaces from inside a `_` block, or that it replaces there.
    pub fn take_replaced(&mut self) -> Vec<(&'f Arc<SourceFile>, &'f Item)> {
        let layer = |file: &Arc<SourceFile>, item: &Item| {
            let start = item.span().start;
            self.bodies.iter().position(|(it, body)| Arc::ptr_eq(it, file) && (body.start..body.end).contains(&start))
        };
        let name = |item: &'f Item| &item.as_block().map_or(item.name(), |block| block.generated_kind()).name;
        let last: FxHashMap<_, _> = self.items.iter().map(|&(file, item)| (name(item), layer(file, item))).collect();
        self.items.extract_if(.., |(file, item)| layer(file, item) < last[name(item)]).collect()
    }

    pub fn titled(self, title: &Name) -> Self {
        Self { title: title.clone(), ..self }
    }

    pub fn place(&self) -> String {
        if self.block.is_some() { format!("`{}`", self.title) } else { "The top level".to_owned() }
    }
}

#[derive(Clone, Copy)]
pub struct Rules<'r> {
    pub schema: &'r BlockSchema,
    /// What the schema does not name is left for another.
    pub leaves_rest: bool,
    /// The language's schema, whose items have been taken out already.
    pub language: Option<&'r BlockSchema>,
    /// `dynamic` blocks are expanded here, and some attributes may be written as blocks.
    pub is_dynamic: bool,
    pub owner: Option<&'r ProviderBody>,
    /// The module whose variables are the schema.
    pub callee: Option<&'r Module>,
    /// A required argument may come from the environment.
    pub reads_environment: bool,
}

impl<'r> Rules<'r> {
    pub fn of_language(schema: &'r BlockSchema) -> Self {
        Self {
            schema,
            leaves_rest: false,
            language: None,
            is_dynamic: false,
            owner: None,
            callee: None,
            reads_environment: false,
        }
    }
}

pub struct Group {
    pub schema: NestedBlock,
    pub blocks: Vec<InFile<Block>>,
}

#[derive(Default)]
pub struct Sorted<'f> {
    pub arguments: Vec<InFile<Attribute>>,
    pub groups: IndexMap<Name, Group, FxBuildHasher>,
    /// What the schema does not take.
    pub rest: Vec<(&'f Arc<SourceFile>, &'f Item)>,
}

impl Sorted<'_> {
    pub fn argument(&self, name: &str) -> Option<&InFile<Attribute>> {
        self.arguments.iter().rfind(|argument| argument.node.name.name == name)
    }

    pub fn blocks(&self, kind: &str) -> &[InFile<Block>] {
        self.groups.get(kind).map_or(&[], |group| &group.blocks)
    }

    pub fn all_blocks(&self) -> impl Iterator<Item = &InFile<Block>> {
        self.groups.values().flat_map(|group| &group.blocks)
    }

    fn add_block(&mut self, schema: &NestedBlock, block: InFile<Block>) {
        let group = self
            .groups
            .entry(schema.name.clone())
            .or_insert_with(|| Group { schema: schema.clone(), blocks: Vec::new() });
        group.blocks.push(block);
    }
}

type WrittenBlock<'f> = (&'f Arc<SourceFile>, &'f Block);

/// The mistakes in a body that bear on what else is reported of it.
#[derive(Default)]
struct Mistakes<'r, 'f> {
    /// Names that are there in the wrong form or spelling.
    meant: FxHashSet<Name>,
    arguments_as_blocks: FxHashMap<&'r Name, (&'r AttributeSchema, Vec<WrittenBlock<'f>>)>,
}

impl Binder<'_> {
    pub(super) fn sort_items<'f>(&mut self, contents: &Contents<'f>, rules: &Rules) -> Sorted<'f> {
        let (mut sorted, mut mistakes) = (Sorted::default(), Mistakes::default());
        // Where Terraform merges overrides, it takes what the schema names and ignores the rest.
        let is_merged = contents.bodies.len() > 1 && rules.language.is_some();
        for &(file, item) in &contents.items {
            let is_taken = match item {
                Item::Attribute(attribute) => self.sort_argument(file, attribute, rules, &mut sorted),
                Item::Block(block) => self.sort_block(file, block, contents, rules, &mut sorted, &mut mistakes),
            };
            if !is_taken {
                if !rules.leaves_rest {
                    self.refusing(is_merged, |this| this.refuse_item(file, item, contents, rules, &mut mistakes));
                }
                sorted.rest.push((file, item));
            }
        }
        for (schema, blocks) in mistakes.arguments_as_blocks.into_values() {
            self.refusing(is_merged, |this| this.report(argument_as_block(schema, &blocks)));
        }
        if !rules.is_dynamic {
            self.check_repeats(&sorted);
        }
        if let Some(block) = contents.block.filter(|_| !contents.is_partial) {
            let is_absent = |name: &Name| !mistakes.meant.contains(name) && !sorted.groups.contains_key(name);
            self.check_missing(contents, block, rules, &is_absent);
        }
        sorted
    }

    /// What Terraform ignores would take effect once it is mended, so no fix of that is safe.
    fn refusing(&mut self, is_ignored: bool, refuse: impl FnOnce(&mut Self)) {
        let before = self.findings.len();
        self.at_most(if is_ignored { Strictness::Lenient } else { Strictness::Full }, refuse);
        self.findings[before..].iter_mut().for_each(|finding| finding.rests_on_guess |= is_ignored);
    }

    fn sort_argument(
        &mut self,
        file: &Arc<SourceFile>,
        attribute: &Arc<Attribute>,
        rules: &Rules,
        sorted: &mut Sorted,
    ) -> bool {
        let name = &attribute.name.name;
        if rules.schema.attribute(name).is_some() {
            sorted.arguments.push(InFile::new(file, attribute));
            return true;
        }
        let Some(schema) = rules.schema.block(name).filter(|_| file.is_json) else { return false };
        let Some(blocks) = json_blocks(attribute, schema.labels.len()) else { return false };
        blocks
            .into_iter()
            .for_each(|block| sorted.add_block(schema, InFile { file: file.clone(), node: Arc::new(block) }));
        true
    }

    fn sort_block<'f>(
        &mut self,
        file: &'f Arc<SourceFile>,
        block: &'f Arc<Block>,
        contents: &Contents,
        rules: &Rules,
        sorted: &mut Sorted,
        mistakes: &mut Mistakes,
    ) -> bool {
        let is_generator = rules.is_dynamic && block.kind.name == "dynamic";
        let name = if is_generator { &block.generated_kind().name } else { &block.kind.name };
        let written_as_blocks = || {
            let is_argument =
                contents.items.iter().any(|(_, item)| item.as_attribute().is_some_and(|it| it.name.name == *name));
            rules.schema.attribute(name).filter(|it| !is_argument && !it.is_read_only())?.as_blocks()
        };
        let derived;
        let schema = match (rules.schema.block(name), sorted.groups.get(name)) {
            (Some(schema), _) => schema,
            _ if !rules.is_dynamic => return false,
            (None, known) => {
                derived = known.map(|group| group.schema.clone()).or_else(written_as_blocks);
                let Some(schema) = &derived else { return false };
                schema
            }
        };
        let labels: &[&str] = if is_generator { &["type"] } else { schema.labels };
        if block.labels.len() == labels.len() {
            sorted.add_block(schema, InFile::new(file, block));
        } else {
            mistakes.meant.insert(name.clone());
            self.resolve_muted(file, &block.body);
            if !block.body.damaged {
                self.report(wrong_labels(file, block, labels));
            }
        }
        true
    }

    fn refuse_item<'r, 'f>(
        &mut self,
        file: &'f Arc<SourceFile>,
        item: &'f Item,
        contents: &Contents,
        rules: &Rules<'r>,
        mistakes: &mut Mistakes<'r, 'f>,
    ) {
        let name = match item {
            Item::Block(block) if rules.is_dynamic => block.generated_kind(),
            _ => item.name(),
        };
        let schemas = || std::iter::once(rules.schema).chain(rules.language);
        let is_being_typed = match item {
            Item::Attribute(attribute) => attribute.span == attribute.name.span,
            Item::Block(block) => block.body.damaged && block.body.items.is_empty(),
        };
        let in_other_form = match item {
            _ if is_being_typed => return mistakes.meant.extend(required_names(rules.schema)),
            Item::Attribute(attribute) => schemas().find_map(|schema| schema.block(&name.name)).map(|schema| {
                self.report(block_as_argument(file, attribute, schema));
            }),
            Item::Block(block) => schemas().find_map(|schema| schema.attribute(&name.name)).map(|schema| {
                let entry = mistakes.arguments_as_blocks.entry(&schema.name).or_insert((schema, Vec::new()));
                entry.1.push((file, block));
            }),
        };
        if in_other_form.is_some() {
            mistakes.meant.insert(name.name.clone());
            return;
        }
        if rules.schema.open || rules.callee.is_some_and(|callee| callee.may_declare(&name.name)) {
            return;
        }
        // A search among few names costs a constant, so `fix` need not take a round for each budget of them.
        const FEW_NAMES: usize = 300;
        let is_cheap = rules.schema.attributes().len() + rules.schema.blocks().len() <= FEW_NAMES;
        let finding = unknown_item(
            file,
            item,
            name,
            contents,
            (is_cheap || self.may_search()).then(schemas).into_iter().flatten(),
        );
        if let Cause::UnknownItem { nearest, .. } = &finding.cause {
            mistakes.meant.extend(nearest.iter().cloned());
        }
        let (provider, known) = (rules.owner.map(|it| &*it.provider), schemas().flat_map(BlockSchema::names));
        let has_it = |other: &dyn ProviderSchema| rules.owner.is_some_and(|it| it.has_in(other, &name.name));
        match finding.if_lacked_by(provider, &name.name, known, &has_it) {
            Some(finding) => self.report(finding),
            None => self.table(file).unjudged.push(name.span),
        }
    }

    /// Where blocks can be generated, they are counted only once their values are known.
    fn check_repeats(&mut self, sorted: &Sorted) {
        for group in sorted.groups.values().filter(|group| group.schema.most() == Some(1)) {
            let mut blocks = group.blocks.iter().filter(|block| !is_override(&block.file));
            if let Some((first, second)) = blocks.next().zip(blocks.next()) {
                let summary = format!("At most 1 `{}` block is allowed here", group.schema.name);
                let diagnostic =
                    Diagnostic::error(Code::BlockCount, second.file.location(second.node.header()), summary);
                self.report(diagnostic.with_related(first.file.location(first.node.header()), "the first is here"));
            }
        }
    }

    /// Terraform wants each required argument in the block itself, whatever overrides it.
    fn check_only_overridden(&mut self, contents: &Contents, block: &Block, required: &[&AttributeSchema]) {
        let mut lacked: FxHashSet<&Name> = required.iter().map(|it| &it.name).collect();
        for item in &block.body.items {
            lacked.remove(&item.name().name);
        }
        for (file, item) in contents.items.iter().filter(|(file, _)| is_override(file)) {
            let name = item.name();
            if lacked.contains(&name.name) {
                let summary = format!("{} needs the argument `{}` in this block too", contents.place(), name.name);
                let diagnostic =
                    Diagnostic::error(Code::MissingArgument, contents.file.location(block.header()), summary)
                        .with_detail("An override file can change a required argument, but cannot supply it.");
                self.report(diagnostic.with_related(file.location(name.span), "set only here"));
            }
        }
    }

    fn check_missing(&mut self, contents: &Contents, block: &Block, rules: &Rules, is_absent: &dyn Fn(&Name) -> bool) {
        let header = || contents.file.location(block.header());
        let mut missing: Vec<&AttributeSchema> =
            rules.schema.attributes().iter().filter(|it| it.required && is_absent(&it.name)).collect();
        if !missing.is_empty() {
            if contents.bodies.len() > 1 && !rules.reads_environment {
                self.check_only_overridden(contents, block, &missing);
            }
            let present: FxHashSet<&Name> = contents.items.iter().map(|(_, item)| &item.name().name).collect();
            missing.retain(|it| !present.contains(&it.name));
        }
        missing.retain(|it| rules.callee.is_none_or(|callee| !callee.variables[&it.name].is_damaged()));
        if !missing.is_empty() {
            let finding = missing_arguments(header(), contents, block, &missing, rules.callee);
            self.report(if rules.reads_environment { finding.softened() } else { finding });
        }
        for schema in rules.schema.blocks().iter().filter(|schema| schema.min_items > 0 && is_absent(&schema.name)) {
            let blocks = counted(schema.min_items, &format!("`{}` block", schema.name));
            self.report(Diagnostic::error(
                Code::BlockCount,
                header(),
                format!("{} needs at least {blocks}", contents.place()),
            ));
        }
    }
}

fn required_names(schema: &BlockSchema) -> impl Iterator<Item = Name> {
    let attributes =
        schema.attributes().iter().filter(|attribute| attribute.required).map(|attribute| attribute.name.clone());
    attributes.chain(schema.blocks().iter().filter(|block| block.min_items > 0).map(|block| block.name.clone()))
}
