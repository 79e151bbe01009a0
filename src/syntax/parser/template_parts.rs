//! From a template's flat pieces to its tree: indentation is removed, text is joined, and directives are paired.

use std::borrow::Cow;

use super::Parser;
use crate::diagnostic::Span;
use crate::limits;
use crate::syntax::tree::*;

pub(super) struct Piece<'a> {
    pub span: Span,
    pub kind: PieceKind<'a>,
}

pub(super) enum PieceKind<'a> {
    /// At most one line, since that is as far as `~` strips.
    Text(Cow<'a, str>),
    Interpolation(Expr),
    If(Expr),
    Else,
    EndIf,
    /// With no head if that is broken.
    For(Option<Box<ForHead>>),
    EndFor,
}

impl Piece<'_> {
    pub fn lost(span: Span) -> Self {
        Self { span, kind: PieceKind::Interpolation(Expr { span, kind: ExprKind::Missing }) }
    }

    pub fn trim(&mut self, keep: impl Fn(&str) -> &str) {
        match &mut self.kind {
            PieceKind::Text(Cow::Borrowed(text)) => *text = keep(text),
            PieceKind::Text(Cow::Owned(text)) => *text = keep(text).to_owned(),
            _ => {}
        }
    }
}

/// Removes the indentation that all the lines of a `<<-` heredoc share. Blank lines neither count nor change.
pub(super) fn dedent(pieces: &mut [Piece]) {
    let (mut shared, mut indented, mut starts_line) = (usize::MAX, Vec::new(), true);
    for piece in pieces {
        let text = if let PieceKind::Text(text) = &piece.kind { text.as_ref() } else { "" };
        let ends_line = text.ends_with('\n');
        if std::mem::replace(&mut starts_line, ends_line) && !(ends_line && text.trim_start().is_empty()) {
            shared = shared.min(text.chars().take_while(|next| next.is_whitespace()).count());
            indented.push(piece);
        }
    }
    for piece in indented {
        piece.trim(|text| text.char_indices().nth(shared).map_or("", |(at, _)| &text[at..]));
    }
}

/// A directive that waits for its closing tag.
struct Open<'a> {
    tag: Piece<'a>,
    /// The parts that come before it.
    outer: Vec<TemplatePart>,
    /// The parts before its `else`, once that has been seen.
    when_true: Option<Vec<TemplatePart>>,
}

fn lost_part(span: Span) -> TemplatePart {
    TemplatePart { span, kind: TemplatePartKind::Interpolation(Expr { span, kind: ExprKind::Missing }) }
}

impl Parser<'_> {
    pub(super) fn nest(&mut self, pieces: Vec<Piece>) -> ExprKind {
        let end = pieces.last().map_or(0, |piece| piece.span.end);
        let (mut parts, mut open) = (Vec::new(), Vec::<Open>::new());
        let mut pieces = pieces.into_iter().peekable();
        while let Some(Piece { mut span, kind }) = pieces.next() {
            let innermost = open.last_mut().map(|open| (&open.tag.kind, &mut open.when_true));
            match (kind, innermost) {
                (PieceKind::Text(mut text), _) => {
                    while let Some(Piece { span: next, kind: PieceKind::Text(more) }) = pieces.peek() {
                        text.to_mut().push_str(more);
                        span.end = next.end;
                        pieces.next();
                    }
                    parts.push(TemplatePart { span, kind: TemplatePartKind::Literal(text.into()) });
                }
                (PieceKind::Interpolation(expr), _) => {
                    parts.push(TemplatePart { span, kind: TemplatePartKind::Interpolation(expr) })
                }
                (kind @ (PieceKind::If(_) | PieceKind::For(_)), _) => {
                    open.push(Open { tag: Piece { span, kind }, outer: std::mem::take(&mut parts), when_true: None })
                }
                (PieceKind::Else, Some((PieceKind::If(_), when_true @ None))) => {
                    *when_true = Some(std::mem::take(&mut parts))
                }
                (PieceKind::EndIf, Some((PieceKind::If(_), _))) | (PieceKind::EndFor, Some((PieceKind::For(_), _))) => {
                    self.end_directive(&mut open, &mut parts, span.end)
                }
                (kind, innermost) => {
                    let word = match kind {
                        PieceKind::Else => "else",
                        PieceKind::EndIf => "endif",
                        _ => "endfor",
                    };
                    let detail =
                        innermost.map_or("No directive is open here.".to_owned(), |(tag, _)| closing_advice(tag));
                    self.error(span, format!("This `{word}` has no directive to belong to"), &detail);
                    parts.push(lost_part(span));
                }
            }
        }
        while let Some(Open { tag, .. }) = open.last() {
            self.error(tag.span, "This directive is never closed", &closing_advice(&tag.kind));
            parts.push(lost_part(Span::empty(end)));
            self.end_directive(&mut open, &mut parts, end);
        }
        match parts.as_mut_slice() {
            [] => ExprKind::String(Name::default()),
            [TemplatePart { kind: TemplatePartKind::Literal(text), .. }] => ExprKind::String(std::mem::take(text)),
            _ => ExprKind::Template(parts),
        }
    }

    /// Makes `parts` the body of the innermost open directive, and goes back to the parts round it.
    fn end_directive(&mut self, open: &mut Vec<Open>, parts: &mut Vec<TemplatePart>, end: u32) {
        let Some(Open { tag, outer, when_true }) = open.pop() else { return };
        let body = std::mem::replace(parts, outer);
        let span = Span { start: tag.span.start, end };
        let kind = match (tag.kind, when_true) {
            _ if self.scope.depth + open.len() >= limits::NESTING => {
                self.too_deep(tag.span);
                lost_part(span).kind
            }
            (PieceKind::If(condition), Some(when_true)) => {
                TemplatePartKind::If { condition, when_true, when_false: body }
            }
            (PieceKind::If(condition), None) => {
                TemplatePartKind::If { condition, when_true: body, when_false: Vec::new() }
            }
            (PieceKind::For(Some(head)), _) => TemplatePartKind::For { head, body },
            _ => lost_part(span).kind,
        };
        parts.push(TemplatePart { span, kind });
    }
}

fn closing_advice(tag: &PieceKind) -> String {
    let word = if matches!(tag, PieceKind::If(_)) { "if" } else { "for" };
    format!("The open `{word}` must be ended with `%{{ end{word} }}`.")
}
