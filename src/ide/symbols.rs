//! The outline of a file, and the search for declarations by name.

use super::{Symbol, SymbolKind, WorkspaceSymbol};
use crate::module::addresses_declared;
use crate::schema::ResourceKind;
use crate::syntax::{Block, Body, Item, SourceFile};

pub fn document_symbols(file: &SourceFile) -> Vec<Symbol> {
    outline(&file.body, file.kind.is_code(), SymbolKind::Argument)
}

fn outline(body: &Body, declares: bool, arguments: SymbolKind) -> Vec<Symbol> {
    let symbol = |item: &Item| match item {
        Item::Attribute(attribute) => Symbol {
            name: match attribute.name.name.trim() {
                "" => format!("{:?}", attribute.name.name),
                name => name.to_owned(),
            },
            kind: arguments,
            span: attribute.span.cover(attribute.name.span),
            selection: attribute.name.span,
            children: Vec::new(),
        },
        Item::Block(block) => {
            let holds_locals = declares && block.kind.name == "locals";
            let selection = block.labels.last().unwrap_or(&block.kind).span;
            Symbol {
                name: header(block),
                kind: if declares && !holds_locals { declared_kind(block) } else { SymbolKind::Block },
                span: block.span.cover(selection),
                selection,
                children: outline(
                    &block.body,
                    false,
                    if holds_locals { SymbolKind::Local } else { SymbolKind::Argument },
                ),
            }
        }
    };
    body.items.iter().map(symbol).collect()
}

fn header(block: &Block) -> String {
    block.labels.iter().fold(block.kind.name.to_string(), |header, label| format!("{header} {:?}", label.name))
}

fn declared_kind(block: &Block) -> SymbolKind {
    match block.kind.name.as_str() {
        "locals" => SymbolKind::Local,
        "variable" => SymbolKind::Variable,
        "output" => SymbolKind::Output,
        "module" | "component" => SymbolKind::Module,
        kind if ResourceKind::from_keyword(kind).is_some() => SymbolKind::Resource,
        _ => SymbolKind::Block,
    }
}

/// What a configuration file declares, each named as a reference would name it.
pub fn file_symbols(file: &SourceFile) -> Vec<WorkspaceSymbol> {
    let declared = if file.kind.is_code() { addresses_declared(file) } else { Vec::new() };
    let symbol =
        |(name, span, block)| WorkspaceSymbol { name, kind: declared_kind(block), location: file.location(span) };
    declared.into_iter().map(symbol).collect()
}

/// The symbols whose names hold the query's letters in order, whatever their case; the closest first.
pub fn matching_symbols<'a>(
    symbols: impl Iterator<Item = &'a WorkspaceSymbol>,
    query: &str,
) -> Vec<&'a WorkspaceSymbol> {
    const MOST_SYMBOLS: usize = 500;
    let query: String = query.to_lowercase().split_whitespace().collect();
    let distance = |name: &str| {
        let name = name.to_lowercase();
        let mut letters = name.chars();
        let closeness = [
            name == query || name.rsplit('.').next() == Some(&query),
            name.contains(&query),
            query.chars().all(|wanted| letters.any(|letter| letter == wanted)),
        ];
        closeness.iter().position(|&holds| holds)
    };
    let mut found: Vec<_> = symbols.filter_map(|symbol| Some((distance(&symbol.name)?, symbol))).collect();
    found.sort_by_key(|&(distance, symbol)| (distance, symbol.name.len(), &symbol.name, &symbol.location));
    found.into_iter().take(MOST_SYMBOLS).map(|(_, symbol)| symbol).collect()
}
