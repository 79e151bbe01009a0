//! Completion. An item's documentation is written only when the client asks for it.

use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use smol_str::{SmolStr, format_smolstr};
use tower_lsp::lsp_types::*;

use super::{Subject, View, markup};
use crate::ide::{self, Completion, CompletionKind};
use crate::lsp::capabilities::Capabilities;

/// The items of the last answer, so that none has to carry data to be resolved by.
#[derive(Default)]
pub struct LastCompletions(Mutex<Vec<Completion>>);

/// The protocol's `CompletionList`. The types of `lsp_types` are large and own their texts, and a list can be long.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct List {
    is_incomplete: bool,
    items: Vec<Item>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Item {
    label: SmolStr,
    kind: CompletionItemKind,
    #[serde(skip_serializing_if = "str::is_empty")]
    detail: SmolStr,
    #[serde(skip_serializing_if = "Option::is_none")]
    sort_text: Option<SmolStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    filter_text: Option<SmolStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tags: Option<[CompletionItemTag; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    insert_text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    insert_text_format: Option<InsertTextFormat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text_edit: Option<TextEdit>,
}

pub fn completions(view: View, at: &TextDocumentPositionParams, last: &LastCompletions) -> Option<List> {
    let (subject, offset) = Subject::at(view, at)?;
    let capabilities @ Capabilities { snippets, replaces_ahead, .. } = subject.view.capabilities;
    let found = ide::completions(subject.document(), offset, ide::Abilities { snippets, replaces_ahead });
    let range = (!found.replaces_word).then(|| subject.lines.range(found.replace));
    // Editors sort an item that has no key by its label, so the last rank needs none where that comes after the digits.
    let last_rank = found.items.last().map(|item| item.rank);
    let is_ranked = found.items.first().map(|item| item.rank) != last_rank;
    let needs_key = |item: &Completion| Some(item.rank) != last_rank || item.label.starts_with(|first| first <= '9');
    // An item's place in the order is a much shorter key than its rank and label.
    let digits = found.items.len().to_string().len();
    // Editors match an item against the text that it replaces.
    let replaces_quote = subject.file.slice(found.replace).starts_with('"');
    let convert = |(place, item): (usize, &Completion)| Item {
        label: item.label.clone(),
        kind: kind(item.kind, capabilities),
        detail: item.detail.clone(),
        sort_text: (is_ranked && needs_key(item)).then(|| format_smolstr!("{place:0digits$}")),
        filter_text: replaces_quote.then(|| format_smolstr!("\"{}", item.label)),
        tags: item.deprecated.then_some([CompletionItemTag::DEPRECATED]),
        insert_text: item.insert.clone().filter(|_| range.is_none()),
        insert_text_format: (snippets && item.insert.is_some()).then_some(InsertTextFormat::SNIPPET),
        text_edit: range.map(|range| TextEdit::new(range, item.insert.as_deref().unwrap_or(&item.label).into())),
    };
    let list = List { is_incomplete: found.incomplete, items: found.items.iter().enumerate().map(convert).collect() };
    *last.0.lock().unwrap_or_else(PoisonError::into_inner) = found.items;
    Some(list)
}

pub fn resolve_completion(view: &View, mut item: CompletionItem, last: &LastCompletions) -> CompletionItem {
    let is_it = |known: &&Completion| {
        known.label == item.label && item.kind.is_none_or(|given| given == kind(known.kind, view.capabilities))
    };
    // The next completion does not wait for the documentation.
    let known = last.0.lock().unwrap_or_else(PoisonError::into_inner).iter().find(is_it).cloned();
    if let Some(markdown) = known.and_then(|known| known.documentation(&*view.snapshot)) {
        item.documentation =
            Some(Documentation::MarkupContent(markup(markdown, view.capabilities.completion_markdown)));
    }
    item
}

fn kind(kind: CompletionKind, capabilities: Capabilities) -> CompletionItemKind {
    match kind {
        CompletionKind::Block if capabilities.struct_completions => CompletionItemKind::STRUCT,
        CompletionKind::Block => CompletionItemKind::CLASS,
        CompletionKind::Argument => CompletionItemKind::PROPERTY,
        CompletionKind::Type => CompletionItemKind::CLASS,
        CompletionKind::Variable => CompletionItemKind::VARIABLE,
        CompletionKind::Attribute => CompletionItemKind::FIELD,
        CompletionKind::Module => CompletionItemKind::MODULE,
        CompletionKind::Function => CompletionItemKind::FUNCTION,
        CompletionKind::Value => CompletionItemKind::VALUE,
        CompletionKind::Keyword => CompletionItemKind::KEYWORD,
        CompletionKind::Folder if capabilities.folder_completions => CompletionItemKind::FOLDER,
        CompletionKind::Folder | CompletionKind::File => CompletionItemKind::FILE,
    }
}
