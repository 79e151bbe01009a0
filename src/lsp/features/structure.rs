//! Symbols, folds, selections and semantic tokens.

use tower_lsp::lsp_types::*;

use super::{Lines, Subject, View};
use crate::diagnostic::wording::one_line;
use crate::ide;
use crate::syntax::FileKind;

pub fn document_symbols(view: View, uri: &Url) -> Option<DocumentSymbolResponse> {
    let subject = Subject::parsed(view, uri).filter(|it| it.file.kind != FileKind::Template)?;
    let symbols = ide::document_symbols(&subject.file);
    let has_structs = subject.view.capabilities.struct_symbols;
    if subject.view.capabilities.nested_symbols {
        return Some(DocumentSymbolResponse::Nested(nested(symbols, &subject.lines, has_structs)));
    }
    let mut flat = Vec::new();
    let mut pending: Vec<_> = symbols.into_iter().rev().map(|symbol| (symbol, None)).collect();
    while let Some((symbol, container)) = pending.pop() {
        pending.extend(symbol.children.into_iter().rev().map(|child| (child, Some(one_line(&symbol.name)))));
        let location = Location::new(uri.clone(), subject.lines.range(symbol.span));
        flat.push(information(&symbol.name, kind(symbol.kind, has_structs), location, container));
    }
    Some(DocumentSymbolResponse::Flat(flat))
}

pub fn workspace_symbols(view: &View, query: &str) -> Vec<SymbolInformation> {
    let all = view.snapshot.symbols();
    let matching = ide::matching_symbols(all.iter().flat_map(|symbols| symbols.iter()), query).into_iter();
    matching
        .filter_map(|symbol| {
            let kind = kind(symbol.kind, view.capabilities.struct_workspace_symbols);
            Some(information(&symbol.name, kind, view.location(&symbol.location)?, None))
        })
        .collect()
}

#[expect(deprecated, reason = "the struct cannot be built without its deprecated field")]
fn nested(symbols: Vec<ide::Symbol>, lines: &Lines, has_structs: bool) -> Vec<DocumentSymbol> {
    let convert = |symbol: ide::Symbol| DocumentSymbol {
        name: one_line(&symbol.name),
        detail: None,
        kind: kind(symbol.kind, has_structs),
        tags: None,
        deprecated: None,
        range: lines.range(symbol.span),
        selection_range: lines.range(symbol.selection),
        children: (!symbol.children.is_empty()).then(|| nested(symbol.children, lines, has_structs)),
    };
    symbols.into_iter().map(convert).collect()
}

#[expect(deprecated, reason = "the struct cannot be built without its deprecated field")]
fn information(name: &str, kind: SymbolKind, location: Location, container_name: Option<String>) -> SymbolInformation {
    SymbolInformation { name: one_line(name), kind, tags: None, deprecated: None, location, container_name }
}

fn kind(kind: ide::SymbolKind, has_structs: bool) -> SymbolKind {
    match kind {
        ide::SymbolKind::Resource => SymbolKind::CLASS,
        ide::SymbolKind::Module => SymbolKind::MODULE,
        ide::SymbolKind::Variable => SymbolKind::VARIABLE,
        ide::SymbolKind::Local => SymbolKind::CONSTANT,
        ide::SymbolKind::Output => SymbolKind::FIELD,
        ide::SymbolKind::Block if has_structs => SymbolKind::STRUCT,
        ide::SymbolKind::Block => SymbolKind::NAMESPACE,
        ide::SymbolKind::Argument => SymbolKind::PROPERTY,
    }
}

pub fn folds(view: View, uri: &Url) -> Option<Vec<FoldingRange>> {
    let subject = Subject::parsed(view, uri).filter(|it| it.file.kind != FileKind::Template)?;
    let convert = |fold: ide::Fold| FoldingRange {
        start_line: subject.lines.position(fold.span.start).line,
        end_line: subject.lines.position(fold.span.end).line,
        kind: fold.is_comment.then_some(FoldingRangeKind::Comment),
        ..FoldingRange::default()
    };
    let most = subject.view.capabilities.most_folds.map_or(usize::MAX, |most| most as usize);
    Some(ide::folds(&subject.file).into_iter().take(most).map(convert).collect())
}

pub fn selections(view: View, params: &SelectionRangeParams) -> Option<Vec<SelectionRange>> {
    /// JSON readers refuse deeper nesting, so only the innermost are sent.
    const MOST_STEPS: usize = 100;
    let subject = Subject::parsed(view, &params.text_document.uri)?;
    let around = |position: &Position| {
        let spans = ide::selections(&subject.file, subject.lines.offset(*position));
        spans.into_iter().take(MOST_STEPS).rev().fold(None, |parent: Option<SelectionRange>, span| {
            Some(SelectionRange { range: subject.lines.range(span), parent: parent.map(Box::new) })
        })
    };
    params.positions.iter().map(around).collect()
}

pub fn semantic_tokens(view: View, uri: &Url, within: Option<Range>) -> Option<SemanticTokens> {
    let subject = Subject::analysed(view, uri)?;
    let mut last = Position::default();
    let encode = |token: ide::SemanticToken| {
        let start = subject.lines.position(token.span.start);
        let before = std::mem::replace(&mut last, start);
        SemanticToken {
            delta_line: start.line - before.line,
            delta_start: start.character - if start.line == before.line { before.character } else { 0 },
            length: subject.view.capabilities.encoding.len(subject.file.slice(token.span)),
            token_type: token.kind as u32,
            token_modifiers_bitset: token.modifiers,
        }
    };
    let data = ide::semantic_tokens(subject.document(), subject.span(within)).into_iter().map(encode).collect();
    Some(SemanticTokens { result_id: None, data })
}
