//! Block labels: resource types above all, and a new resource with its required arguments.

use std::sync::Arc;

use super::snippet::Snippet;
use super::{Completer, body, lazily, rank};
use crate::ide::{CompletionKind, describe, place};
use crate::schema::{BlockSchema, Provider, ResourceKind, language};
use crate::syntax::{Block, Name};

/// Filling a type in means decoding its schema, so only the closest matches are filled.
const MOST_FILLED: usize = 30;

const BACKENDS: [&str; 11] =
    ["azurerm", "consul", "cos", "gcs", "http", "kubernetes", "local", "oss", "pg", "remote", "s3"];

impl<'a> Completer<'a> {
    pub(super) fn label(&mut self) -> Option<()> {
        let block = place::blocks(&self.nodes).next_back()?;
        block.labels.first().filter(|first| first.span.start + 1 == self.typed.start)?;
        match block.kind.name.as_str() {
            "provider" | "mock_provider" | "provider_meta" => {
                for name in self.analysed.analysis.inputs.providers.keys().filter(|name| !name.is_empty()) {
                    self.add(name.clone(), CompletionKind::Module, rank::PLAIN);
                }
            }
            "backend" => self.keywords(&BACKENDS, rank::PLAIN),
            "provisioner" => self.block_names(language::provisioners()),
            "dynamic" => {
                let outer = self.enclosing_block().filter(|outer| outer.span != block.span)?;
                self.block_names(self.analysed.bound(outer.body.span)?.schema.as_ref()?);
            }
            kind => self.types_in_label(ResourceKind::from_keyword(kind)?, block),
        }
        Some(())
    }

    fn block_names(&mut self, schema: &Arc<BlockSchema>) {
        let documentation = body::documentation(schema, None);
        for block in schema.blocks() {
            self.add(block.name.clone(), CompletionKind::Block, rank::PLAIN).documented(&documentation);
        }
    }

    fn types_in_label(&mut self, kind: ResourceKind, block: &Block) {
        let file = self.analysed.file;
        let rest = file.text[self.typed.end as usize..].lines().next().unwrap_or_default();
        let name = block.label(1).map_or("name", |name| name);
        let after_labels = file.text[block.header().end as usize..].lines().next().unwrap_or_default().trim();
        let is_empty = block.body.items.is_empty() && block.labels.len() <= 2;
        if !is_empty || !matches!(after_labels, "" | "{}" | "{") || !(self.replaces_ahead || rest.is_empty()) {
            return self.types(kind, None);
        }
        self.found.replace.end += rest.len() as u32;
        self.types(
            kind,
            Some(&|snippet, ty, body| {
                snippet.text(ty).text("\" \"").stop(name).text("\" ");
                match (after_labels, body) {
                    ("{", Some(body)) if has_required(body) => {
                        _ = snippet.text("{").indented(|it| it.required(body, &|_| false))
                    }
                    ("{", _) => _ = snippet.text("{"),
                    _ => fill(snippet, body),
                }
            }),
        );
    }

    /// At the top of a file, a type's name alone starts a resource.
    pub(super) fn new_resources(&mut self) {
        self.found.incomplete = true;
        if self.analysed.file.slice(self.typed).contains('_') {
            self.types(
                ResourceKind::Managed,
                Some(&|snippet, ty, body| {
                    fill(snippet.text("resource \"").text(ty).text("\" \"").stop("name").text("\" "), body)
                }),
            );
        }
    }

    /// `write` is given the type's body if it is among the closest matches.
    fn types(&mut self, kind: ResourceKind, write: Option<&Writer<'_>>) {
        let typed = self.analysed.file.slice(self.typed);
        let mut matches: Vec<(&Name, &Arc<Provider>)> = Vec::new();
        for provider in self.analysed.analysis.inputs.providers.values() {
            let names = provider.schema.as_ref().map_or(&[][..], |schema| schema.resource_names(kind));
            matches.extend(names.iter().filter(|name| holds_in_order(name, typed)).map(|name| (name, provider)));
        }
        matches.sort_by_key(|(name, _)| (!name.starts_with(typed), !name.contains(typed), name.len(), *name));
        matches.dedup_by_key(|(name, _)| *name);
        self.found.incomplete = true;
        for (index, (name, provider)) in matches.into_iter().enumerate() {
            let insert = write.map(|write| {
                let schema = provider.schema.as_ref().filter(|_| index < MOST_FILLED && kind != ResourceKind::Action);
                let mut snippet = self.snippet();
                write(&mut snippet, name, schema.and_then(|it| it.resource(kind, name)).map(|it| it.body).as_deref());
                snippet.finish()
            });
            let provider = provider.clone();
            let documentation = lazily(move |page, ty| describe::provider_type(page, &provider, Some((kind, ty))));
            let rank = if name.starts_with(typed) { rank::PLAIN } else { rank::UNLIKELY };
            self.add(name.clone(), CompletionKind::Type, rank).documented(&documentation).insert = insert;
        }
    }
}

type Writer<'a> = dyn Fn(&mut Snippet<'_>, &str, Option<&BlockSchema>) + 'a;

fn fill(snippet: &mut Snippet<'_>, body: Option<&BlockSchema>) {
    snippet.braces(|snippet| match body {
        Some(body) => snippet.required(body, &|_| false),
        None => _ = snippet.stop(""),
    });
}

fn has_required(body: &BlockSchema) -> bool {
    body.attributes().iter().any(|it| it.required) || body.blocks().iter().any(|it| it.min_items > 0)
}

fn holds_in_order(name: &str, letters: &str) -> bool {
    let mut rest = name.chars();
    letters.chars().all(|wanted| rest.any(|letter| letter == wanted))
}
