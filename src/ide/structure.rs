//! Folds and selection ranges, which need only the tree.

use super::Fold;
use super::place;
use crate::diagnostic::Span;
use crate::syntax::{self, Body, ExprKind, Item, Node, SourceFile};

/// In order, and at most one for each first line.
pub fn folds(file: &SourceFile) -> Vec<Fold> {
    let mut bracketed = Vec::new();
    collect_bracketed(&file.body, &mut bracketed);
    let mut folds: Vec<Fold> = bracketed
        .into_iter()
        .filter_map(|span| {
            let inner = &file.slice(span)[..file.slice(span).rfind('\n')?];
            let end = span.start as usize + inner.strip_suffix('\r').unwrap_or(inner).len();
            Some(Fold { span: Span::new(span.start as usize, end), is_comment: false })
        })
        .chain(comment_runs(file).into_iter().map(|span| Fold { span, is_comment: true }))
        .filter(|fold| file.slice(fold.span).contains('\n'))
        .collect();
    folds.sort_by_key(|fold| fold.span.start);
    folds.dedup_by(|later, first| !file.slice(Span { end: later.span.start, ..first.span }).contains('\n'));
    folds
}

fn collect_bracketed(body: &Body, spans: &mut Vec<Span>) {
    for item in &body.items {
        match item {
            Item::Block(block) => {
                spans.push(block.span);
                collect_bracketed(&block.body, spans);
            }
            Item::Attribute(attribute) => attribute.value.walk(&mut |expr| {
                use ExprKind::*;
                if matches!(
                    expr.kind,
                    Tuple(_) | Object(_) | Call(_) | For(_) | Parenthesised(_) | String(_) | Template(_)
                ) {
                    spans.push(expr.span);
                }
            }),
        }
    }
}

/// Comments that start their lines, joined where the lines follow one another.
fn comment_runs(file: &SourceFile) -> Vec<Span> {
    let mut runs: Vec<Span> = Vec::new();
    for comment in if file.is_json { Vec::new() } else { syntax::comments(&file.text) } {
        let before = file.text[..comment.start as usize].trim_end_matches([' ', '\t', '\u{feff}']);
        if !before.is_empty() && !before.ends_with('\n') {
            continue;
        }
        let previous_line_end = before.strip_suffix("\r\n").or(before.strip_suffix('\n')).map(str::len);
        match runs.last_mut() {
            Some(run) if Some(run.end as usize) == previous_line_end => run.end = comment.end,
            _ => runs.push(comment),
        }
    }
    runs
}

/// The ever larger ranges round a cursor, each inside the next. The last is the whole file.
pub fn selections(file: &SourceFile, offset: u32) -> Vec<Span> {
    let mut spans = vec![Span::new(0, file.text.len())];
    for node in place::nodes_at(file, offset) {
        match node {
            Node::Block(block) => {
                spans.extend([block.span, block.body.span, block.header(), block.kind.span]);
                spans.extend(block.labels.iter().flat_map(|label| [label.span, place::unquoted(file, label.span)]));
            }
            Node::Attribute(attribute) => spans.extend([attribute.span, attribute.name.span]),
            Node::Expr(expr) => {
                spans.push(expr.span);
                match &expr.kind {
                    ExprKind::String(_) => spans.push(place::unquoted(file, expr.span)),
                    ExprKind::Template(parts) => spans.extend(parts.iter().map(|part| part.span)),
                    ExprKind::Object(entries) => {
                        spans.extend(entries.iter().map(|entry| entry.key.span.cover(entry.value.span)));
                    }
                    ExprKind::Call(call) => spans.extend([call.name.span, call.parentheses]),
                    _ => {}
                }
                for step in place::flat_steps(expr) {
                    spans.push(Span { end: step.span.end, ..expr.span });
                    spans.extend(step.attribute().map(|name| name.span));
                }
            }
        }
    }
    spans.retain(|span| span.touches(offset));
    spans.sort_by_key(|span| std::cmp::Reverse(span.len()));
    spans.dedup_by(|inner, outer| inner == outer || !outer.contains(*inner));
    spans.reverse();
    spans
}
