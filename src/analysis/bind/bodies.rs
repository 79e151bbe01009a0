//! Bodies whose schema is a provider's or a provisioner's, or is not known.

use std::sync::Arc;

use super::items::{Contents, Group, Rules, Sorted};
use super::{Binder, Strictness};
use crate::analysis::program::{BlockGroup, BoundBlock, Generator, Task, Wanted};
use crate::analysis::words::{deprecated, suggestions};
use crate::analysis::{BoundBody, Cause, Finding};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::module::InFile;
use crate::schema::{BlockSchema, NestedBlock, Provider, ProviderBody, ResourceKind, language};
use crate::syntax::{Attribute, Block, ExprKind, Ident, Item, Name, SourceFile, is_identifier};

/// Whose body it is.
#[derive(Clone, Default)]
pub struct Owner {
    pub provider: Option<Arc<Provider>>,
    pub resource: Option<(ResourceKind, Name)>,
    /// The schema is of another version, so it serves the editor and checks nothing.
    pub is_advisory: bool,
    /// Only the provider requires arguments here, and it looks only once the whole value is known.
    pub is_left_to_plan: bool,
    pub path: Vec<Name>,
}

impl Owner {
    fn below(&self, block: &Name) -> Self {
        Self { path: self.path.iter().chain([block]).cloned().collect(), ..self.clone() }
    }

    fn in_schema(&self) -> Option<Arc<ProviderBody>> {
        let Self { provider, resource, path, .. } = self.clone();
        Some(Arc::new(ProviderBody { provider: provider?, resource, path }))
    }

    /// Whether what its schema deprecates is reported.
    pub fn tells_deprecations(&self) -> bool {
        !self.is_advisory && self.provider.as_deref().is_none_or(Provider::tells_deprecations)
    }

    fn is_stored(&self) -> bool {
        matches!(self.resource, Some((ResourceKind::Managed | ResourceKind::Data, _)))
    }
}

impl Binder<'_> {
    /// Takes the language's own items out of a body that holds others too.
    pub(super) fn meta_arguments<'f>(&mut self, contents: &mut Contents<'f>, language: &BlockSchema) -> Sorted<'f> {
        let mut meta = self.sort_items(contents, &Rules { leaves_rest: true, ..Rules::of_language(language) });
        contents.items.clear();
        for (file, item) in std::mem::take(&mut meta.rest) {
            match item {
                // A block named `_` holds arguments whose names the language would take for its own.
                Item::Block(escape) if escape.kind.name == "_" => {
                    contents.items.extend(escape.body.items.iter().map(|item| (file, item)))
                }
                _ => contents.items.push((file, item)),
            }
        }
        if contents.bodies.len() > 1 {
            contents.take_replaced().into_iter().for_each(|(file, item)| self.resolve_item_muted(file, item));
        }
        meta
    }

    pub(super) fn body(
        &mut self,
        contents: &Contents,
        language: Option<&Arc<BlockSchema>>,
        schema: Option<&Arc<BlockSchema>>,
        owner: &Owner,
    ) -> Vec<Task> {
        if language.is_some() || schema.is_some() {
            let Owner { provider, resource, path, .. } = owner.clone();
            let (language, schema) = (language.cloned(), schema.cloned());
            self.note_body(contents, BoundBody { language, schema, provider, resource, path, ..BoundBody::default() });
        }
        let Some(schema) = schema else { return self.loose(&contents.items, true) };
        let in_schema = owner.in_schema();
        let rules = Rules {
            language: language.map(|language| &**language),
            is_dynamic: true,
            owner: in_schema.as_deref(),
            reads_environment: owner.provider.is_some() && owner.resource.is_none(),
            ..Rules::of_language(schema)
        };
        let since = self.findings.len();
        let sorted = self.unless_advisory(owner, |this| this.sort_items(contents, &rules));
        Finding::grade_demands(&mut self.findings, since, rules.owner, None);
        if owner.is_left_to_plan {
            let missing = self.findings.extract_if(since.., |it| it.diagnostic.code == Code::MissingArgument);
            let missing: Vec<_> = missing.map(Finding::softened).collect();
            self.findings.extend(missing);
        }
        let wanted = match owner.is_advisory {
            true => Wanted::Anything,
            false => Wanted::Schema { body: schema.clone(), owner: in_schema.clone(), stored: owner.is_stored() },
        };
        let mut tasks: Vec<Task> =
            sorted.arguments.iter().map(|argument| self.task(argument, wanted.clone())).collect();
        tasks.extend(sorted.groups.into_values().map(|group| self.group(group, schema, owner, in_schema.clone())));
        tasks.extend(self.loose(&sorted.rest, true));
        tasks
    }

    fn unless_advisory<T>(&mut self, owner: &Owner, bind: impl FnOnce(&mut Self) -> T) -> T {
        if owner.is_advisory { self.at_most(Strictness::Muted, bind) } else { bind(self) }
    }

    fn group(
        &mut self,
        Group { schema, blocks }: Group,
        parent: &BlockSchema,
        owner: &Owner,
        holder: Option<Arc<ProviderBody>>,
    ) -> Task {
        let mut owner = owner.below(&schema.name);
        if parent.attribute(&schema.name).is_some() {
            owner.is_left_to_plan |= !blocks.iter().all(|block| is_literal(&block.node));
        }
        if let Some(first) = blocks.first().filter(|_| schema.body.deprecated && owner.tells_deprecations()) {
            let location = first.file.location(first.node.generated_kind().span);
            self.report(deprecated(location, &schema.name, parent.replacements_of(&schema.name)));
        }
        let blocks = blocks.iter().map(|block| self.nested_block(block, Some(&schema), &owner)).collect();
        Task::Blocks(BlockGroup {
            name: schema.name.clone(),
            schema: Some(schema).filter(|_| !owner.is_advisory),
            owner: holder,
            blocks,
        })
    }

    /// Items that no schema describes. Their references are resolved and their values evaluated all the same.
    pub(super) fn loose(&mut self, items: &[(&Arc<SourceFile>, &Item)], may_be_blocks: bool) -> Vec<Task> {
        let bind = |&(file, item): &(&Arc<SourceFile>, &Item)| match item {
            // With no schema, a JSON object may be a body, whose `dynamic` blocks bind names.
            Item::Attribute(attribute)
                if file.is_json && may_be_blocks && file.slice(attribute.span).contains("\"dynamic\"") =>
            {
                self.resolve_item_muted(file, item);
                Task::PlanOnly(Vec::new())
            }
            Item::Attribute(attribute) => self.task(&InFile::new(file, attribute), Wanted::Anything),
            Item::Block(block) => {
                let blocks = vec![self.nested_block(&InFile::new(file, block), None, &Owner::default())];
                Task::Blocks(BlockGroup {
                    name: block.generated_kind().name.clone(),
                    schema: None,
                    owner: None,
                    blocks,
                })
            }
        };
        items.iter().map(bind).collect()
    }

    fn nested_block(&mut self, block: &InFile<Block>, schema: Option<&NestedBlock>, owner: &Owner) -> BoundBlock {
        let header = block.file.location(block.node.header());
        if block.node.kind.name == "dynamic" && !block.node.labels.is_empty() {
            let (generator, tasks) = self.dynamic(block, schema, owner);
            return BoundBlock { header, extent: generator.content, label: None, generator: Some(generator), tasks };
        }
        let mut contents = Contents::of_block(block);
        if let Some(schema) = schema.filter(|schema| !owner.is_advisory && is_written_as_map(&block.node, schema)) {
            let since = self.findings.len();
            self.report(map_like_block(block, schema));
            Finding::grade_demands(&mut self.findings, since, owner.in_schema().as_deref(), None);
            contents.items.clear();
            contents.is_partial = true;
        }
        let mut tasks = self.body(&contents, None, schema.map(|schema| &schema.body), owner);
        if contents.items.is_empty() {
            tasks = self.loose(&Contents::of_block(block).items, false);
        }
        BoundBlock { header, extent: block.node.span, label: block.node.label(0).cloned(), generator: None, tasks }
    }

    fn dynamic(
        &mut self,
        block: &InFile<Block>,
        schema: Option<&NestedBlock>,
        owner: &Owner,
    ) -> (Generator, Vec<Task>) {
        let label = block.node.generated_kind();
        let head = self.language(&Contents::of_block(block), &language::dynamic().body);
        let for_each = head.argument("for_each").map(|for_each| self.site(for_each));
        let iterator = head
            .argument("iterator")
            .and_then(|iterator| self.iterator_name(iterator))
            .unwrap_or_else(|| label.clone());

        // If the iterator's name cannot be read, nor can the references to it be told from mistakes.
        let is_named = head.argument("iterator").is_none() == (iterator.span == label.span) && !block.node.body.damaged;
        let strictness = if is_named && head.rest.is_empty() { Strictness::Full } else { Strictness::Muted };
        self.bound.push(iterator.clone());
        let mut tasks = Vec::new();
        if let Some(labels) = head.argument("labels") {
            if schema.is_some_and(|schema| schema.labels.is_empty() && !owner.is_advisory) {
                self.reject(
                    Code::BlockLabels,
                    &labels.file,
                    labels.node.name.span,
                    format!("A `{}` block takes no labels", label.name),
                );
            }
            tasks.push(Task::PlanOnly(vec![self.task(labels, Wanted::Anything)]));
        }
        let content = head.blocks("content").first();
        if let Some(content) = content {
            let contents = Contents::of_block(content).titled(&label.name);
            tasks.extend(
                self.at_most(strictness, |this| this.body(&contents, None, schema.map(|schema| &schema.body), owner)),
            );
        }
        head.rest.iter().for_each(|(file, item)| self.resolve_item_muted(file, item));
        self.bound.pop();

        let content = content.map_or(Span::empty(block.node.span.end), |content| content.node.span);
        (Generator { slot: self.slot(&block.file), for_each, iterator, content }, tasks)
    }

    fn iterator_name(&mut self, InFile { file, node }: &InFile<Attribute>) -> Option<Ident> {
        let span = node.value.span;
        let diagnostic =
            || Diagnostic::error(Code::InvalidArgument, file.location(span), "`iterator` must be one bare word");
        match &node.value.kind {
            ExprKind::Variable(name) => return Some(Ident { name: name.clone(), span }),
            ExprKind::String(name) if is_identifier(name) => {
                self.report(Finding::new(diagnostic(), Cause::QuotedReference { expr: span }));
                return Some(Ident { name: name.clone(), span });
            }
            ExprKind::Missing => {}
            _ => self.report(diagnostic()),
        }
        None
    }
}

fn is_literal(block: &Block) -> bool {
    let mut is_literal = block.kind.name != "dynamic";
    block.body.walk(&mut |expr| is_literal &= !matches!(expr.kind, ExprKind::Variable(_) | ExprKind::Call(_)));
    is_literal
}

/// Whether a key/value block is written as the map that such blocks stand for, with its keys as arguments.
fn is_written_as_map(block: &Block, schema: &NestedBlock) -> bool {
    let body = &block.body;
    let is_foreign = |name: &Name| schema.body.attribute(name).is_none();
    if body.damaged || body.blocks().next().is_some() || !body.attributes().any(|it| is_foreign(&it.name.name)) {
        return false;
    }
    let Some(pair) = schema.key_value() else { return false };
    body.attributes().all(|attribute| match &attribute.name.name {
        _ if matches!(attribute.value.kind, ExprKind::Missing) => false,
        name if is_foreign(name) => suggestions(name, schema.body.attributes().iter().map(|it| &it.name)).is_empty(),
        // A list cannot be the block's key, so this is an entry that happens to have its name.
        name => *name == pair.key.name && matches!(attribute.value.kind, ExprKind::Tuple(_)),
    })
}

fn map_like_block(block: &InFile<Block>, schema: &NestedBlock) -> Finding {
    let summary = format!("`{}` is written as a map, but each entry must be a block of its own", schema.name);
    let diagnostic = Diagnostic::error(Code::MapAsBlocks, block.file.location(block.node.header()), summary);
    Finding::new(diagnostic, Cause::MapLikeBlock { block: block.node.span, schema: schema.clone() })
}
