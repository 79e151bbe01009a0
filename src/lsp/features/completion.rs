//! Completion. An item's documentation is written only when the client asks for it.

use std::sync::{Mutex, PoisonError};

use tower_lsp::lsp_types::*;

use super::{Subject, View, markup};
use crate::ide::{self, Completion, CompletionKind};

/// The items of the last answer, so that none has to carry data to be resolved by.
#[derive(Default)]
pub struct LastCompletions(Mutex<Vec<Completion>>);

pub fn completions(view: View, at: &TextDocumentPositionParams, last: &LastCompletions) -> Option<CompletionResponse> {
    let (subject, offset) = Subject::at(view, at)?;
    let (snippets, replaces_ahead) = (subject.view.capabilities.snippets, subject.view.capabilities.replaces_ahead);
    let mut found = ide::completions(subject.document(), offset, ide::Abilities { snippets, replaces_ahead });
    let range = (!found.replaces_word).then(|| subject.lines.range(found.replace));
    let is_ranked = found.items.windows(2).any(|pair| pair[0].rank != pair[1].rank);
    // An item's place in the order is a much shorter key than its rank and label.
    found.items.sort_by(|a, b| (a.rank, &a.label).cmp(&(b.rank, &b.label)));
    let digits = found.items.len().to_string().len();
    let convert = |(place, item): (usize, &Completion)| CompletionItem {
        label: item.label.to_string(),
        kind: Some(kind(item.kind)),
        detail: (!item.detail.is_empty()).then(|| item.detail.to_string()),
        sort_text: is_ranked.then(|| format!("{place:0digits$}")),
        tags: item.deprecated.then(|| vec![CompletionItemTag::DEPRECATED]),
        insert_text: item.insert.clone().filter(|_| range.is_none()),
        insert_text_format: (snippets && item.insert.is_some()).then_some(InsertTextFormat::SNIPPET),
        text_edit: range.map(|range| TextEdit::new(range, item.insert.as_deref().unwrap_or(&item.label).into()).into()),
        ..CompletionItem::default()
    };
    let list = CompletionList {
        is_incomplete: found.incomplete,
        items: found.items.iter().enumerate().map(convert).collect(),
    };
    *last.0.lock().unwrap_or_else(PoisonError::into_inner) = found.items;
    Some(list.into())
}

pub fn resolve_completion(view: &View, mut item: CompletionItem, last: &LastCompletions) -> CompletionItem {
    let last = last.0.lock().unwrap_or_else(PoisonError::into_inner);
    let known =
        last.iter().find(|known| known.label == item.label && item.kind.is_none_or(|given| given == kind(known.kind)));
    if let Some(markdown) = known.and_then(Completion::documentation) {
        item.documentation =
            Some(Documentation::MarkupContent(markup(markdown, view.capabilities.completion_markdown)));
    }
    item
}

fn kind(kind: CompletionKind) -> CompletionItemKind {
    match kind {
        CompletionKind::Block => CompletionItemKind::STRUCT,
        CompletionKind::Argument => CompletionItemKind::PROPERTY,
        CompletionKind::Type => CompletionItemKind::CLASS,
        CompletionKind::Variable => CompletionItemKind::VARIABLE,
        CompletionKind::Attribute => CompletionItemKind::FIELD,
        CompletionKind::Module => CompletionItemKind::MODULE,
        CompletionKind::Function => CompletionItemKind::FUNCTION,
        CompletionKind::Keyword => CompletionItemKind::KEYWORD,
        CompletionKind::Folder => CompletionItemKind::FOLDER,
    }
}
