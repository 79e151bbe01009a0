//! Block labels: resource types above all, and a new resource with its required arguments.

use std::sync::Arc;

use super::snippet::Snippet;
use super::{Completer, body, lazily, rank};
use crate::ide::{CompletionKind, describe, place};
use crate::schema::{BlockSchema, NestedBlock, Provider, ResourceKind, language};
use crate::syntax::{Block, Name};

/// Filling a type in means decoding its schema, so only the closest matches are filled.
const MOST_FILLED: usize = 30;

impl<'a> Completer<'a> {
    pub(super) fn label(&mut self) -> Option<()> {
        let block = place::blocks(&self.nodes).next_back()?;
        block.labels.first().filter(|first| first.span.start + 1 == self.typed.start)?;
        match block.kind.name.as_str() {
            "provider" | "mock_provider" | "provider_meta" => self.provider_names(),
            "backend" => self.block_names(language::backends(), language::backends().blocks()),
            "mock_resource" => self.types(ResourceKind::Managed, None),
            "mock_data" => self.types(ResourceKind::Data, None),
            "list" => self.types(ResourceKind::List, None),
            "provisioner" => self.block_names(language::provisioners(), language::provisioners().blocks()),
            "dynamic" => {
                let outer = place::blocks(&self.nodes).nth_back(1)?;
                let bound = self.analysed.bound(outer.body.span)?;
                self.block_names(bound.schema.as_ref()?, &body::nested_blocks(bound, &outer.body));
            }
            kind => self.types_in_label(ResourceKind::from_keyword(kind)?, block),
        }
        Some(())
    }

    /// The bundled providers that the module does not use yet.
    pub(super) fn unused_providers(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Arc<Provider>> {
        let used = &self.analysed.analysis.inputs.providers;
        self.workspace.bundled_providers(&|name| !used.contains_key(name) && is_wanted(name))
    }

    fn provider_names(&mut self) {
        let inputs = &self.analysed.analysis.inputs;
        let typed = self.analysed.file.slice(self.typed);
        for (name, provider) in &inputs.providers {
            // The half-typed label makes a provider of its own.
            let is_declared = inputs.module.requirements.get(name).is_some_and(|it| it.declared);
            if name != typed || is_declared || provider.schema.is_some() {
                self.add(name.clone(), CompletionKind::Module, rank::PLAIN);
            }
        }
        for provider in self.unused_providers(|name| name != "terraform") {
            self.add(provider.address.name.clone(), CompletionKind::Module, rank::UNLIKELY);
        }
    }

    fn block_names(&mut self, schema: &Arc<BlockSchema>, blocks: &[NestedBlock]) {
        let documentation = body::documentation(schema, None);
        for block in blocks {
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
                match after_labels {
                    "{" => _ = snippet.text("{").indented(|snippet| fill(snippet, body)),
                    _ => _ = snippet.braces(|snippet| fill(snippet, body)),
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
                    snippet.text("resource \"").text(ty).text("\" \"").stop("name").text("\" ");
                    snippet.braces(|snippet| fill(snippet, body));
                }),
            );
        }
    }

    /// `write` is given the type's body if it is among the closest matches.
    fn types(&mut self, kind: ResourceKind, write: Option<&Writer<'_>>) {
        let typed = self.analysed.file.slice(self.typed);
        let mut matches: Vec<(&Name, &Arc<Provider>)> = Vec::new();
        let used = &self.analysed.analysis.inputs.providers;
        // Before the first letter, the types of other providers would bury the module's own.
        let looks_further = !typed.is_empty() || used.values().all(|provider| provider.schema.is_none());
        let unused = self.unused_providers(|name| match typed.split_once('_') {
            Some((prefix, _)) => name == prefix,
            None => looks_further && name.starts_with(typed),
        });
        for provider in used.values().chain(&unused) {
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
    match body {
        Some(body) => snippet.required(body, &|_| false),
        None => _ = snippet.stop(""),
    }
}

fn holds_in_order(name: &str, letters: &str) -> bool {
    let mut rest = name.chars();
    letters.chars().all(|wanted| rest.any(|letter| letter == wanted))
}
