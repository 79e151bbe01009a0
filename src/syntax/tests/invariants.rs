//! What must hold for any text at all. The property tests and the fuzz targets share these.

use std::path::Path;

use super::outline;
use crate::diagnostic::Span;
use crate::syntax::*;

/// Tokens are in order, and only blanks lie between them.
pub fn check_tokens(text: &str) {
    let mut end = if text.starts_with('\u{feff}') { 3 } else { 0 };
    for token in tokens(text) {
        assert!(!text[token.span.range()].is_empty());
        assert_eq!(text[end..token.span.start as usize].trim_matches([' ', '\t']), "");
        end = token.span.end as usize;
    }
    assert_eq!(text[end..].trim_matches([' ', '\t']), "");
}

/// Nodes lie inside their parents and in order, and nothing is `Missing` or damaged without a diagnostic.
pub fn check_tree(file: &SourceFile) {
    for error in &file.errors {
        assert!(file.text.get(error.location.span.range()).is_some(), "{error:?}");
        assert!(!error.summary.contains('\n'), "{error:?}");
    }
    check_body(file, &file.body);
}

fn check_children(file: &SourceFile, parent: Span, children: impl IntoIterator<Item = Span>) {
    let mut end = parent.start;
    for child in children {
        assert!(end <= child.start && child.end <= parent.end, "{child:?} in {parent:?} of {:?}", file.text);
        assert!(file.text.get(child.range()).is_some(), "{child:?} of {:?}", file.text);
        end = child.end;
    }
}

fn check_body(file: &SourceFile, body: &Body) {
    assert!(!body.damaged || file.is_json || !file.errors.is_empty());
    check_children(file, body.span, body.items.iter().map(Item::span));
    for block in body.blocks() {
        check_children(file, block.span, [block.header()]);
        check_children(file, block.span, [block.body.span]);
        check_body(file, &block.body);
    }
    for attribute in body.attributes() {
        check_children(file, attribute.span, [attribute.name.span, attribute.value.span]);
        attribute.value.walk(&mut |expr| {
            assert!(expr.kind != ExprKind::Missing || file.is_json || !file.errors.is_empty());
            let mut children = Vec::new();
            expr.for_each_child(&mut |child| children.push(child.span));
            check_children(file, expr.span, children);
        });
    }
}

fn parse(text: &str) -> SourceFile {
    SourceFile::parse(Path::new("main.tf").into(), text.into())
}

pub fn check_reparse(before: &str, after: &str) {
    let fresh = parse(after);
    check_tree(&fresh);
    assert_eq!(parse(before).reparse(after.into()), fresh);
}

/// Layout keeps every token and is idempotent. The whole formatter gives valid text that means the same.
pub fn check_format(text: &str) {
    let Some(laid_out) = format_layout(text) else { return assert_eq!(Style::Terraform.apply(text), None) };
    let words = |text: &str| tokens(text).map(|token| text[token.span.range()].to_owned()).collect::<Vec<_>>();
    assert_eq!(words(&laid_out), words(text));
    assert_eq!(format_layout(&laid_out).as_ref(), Some(&laid_out));
    let formatted = Style::Terraform.apply(text).expect("the text is valid");
    assert_eq!(format_layout(&formatted).as_ref(), Some(&formatted));
    assert_eq!(meaning(&parse(&formatted).body), meaning(&parse(text).body));
}

/// The tree without what the formatter may rewrite: the wrappers round a value, and a type constraint.
fn meaning(body: &Body) -> Vec<String> {
    let describe = |item: &Item| match item {
        Item::Attribute(attribute) if attribute.name.name == "type" => "type".to_owned(),
        Item::Attribute(attribute) => {
            format!("{} = {}", attribute.name.name, outline::expr(attribute.value.unwrapped()))
        }
        Item::Block(block) => {
            let header: Vec<&Name> = std::iter::once(&block.kind).chain(&block.labels).map(|word| &word.name).collect();
            format!("{header:?} {{ {} }}", meaning(&block.body).join("; "))
        }
    };
    body.items.iter().map(describe).collect()
}
