//! Putting a value into a collection, taking it out, and mapping over one.

use super::comments::Margins;
use super::key_value::key_as_value;
use super::precedence::{breaks_lines, ends_in_heredoc};
use super::{Precedence, Rewrite, Site, object_key};
use crate::diagnostic::Span;
use crate::syntax::{self, Expr, ExprKind};
use crate::types::Type;

impl<'a> Site<'a> {
    /// Whether brackets and braces mean the same round `expr` as in HCL. In JSON they do, outside strings.
    fn takes_brackets(self, expr: &Expr) -> bool {
        let is_literal = |outer: &Expr| matches!(outer.kind, ExprKind::Tuple(_) | ExprKind::Object(_));
        self.exprs_around(expr.span).all(|outer| outer.span == expr.span || is_literal(outer))
    }

    /// The span of a value in the file's own syntax. In JSON, that of a reference or a type lacks its quotes.
    fn value_span(self, expr: &Expr) -> Span {
        let (text, span) = (&*self.file.text, expr.span.range());
        let (before, after) = (text[..span.start].trim_end_matches(' '), text[span.end..].trim_start_matches(' '));
        let is_quoted = self.file.is_json && before.ends_with('"') && after.starts_with('"');
        if is_quoted { Span::new(before.len() - 1, text.len() - after.len() + 1) } else { expr.span }
    }

    /// Replaces an expression by a literal that JSON and HCL write alike, such as `[]` or `true`.
    pub fn write_literal(self, expr: &Expr, literal: &str) -> Rewrite<'a> {
        match self.takes_brackets(expr) {
            true => self.rewrite().replace_verbatim(self.value_span(expr), literal),
            false => self.rewrite().replace(expr.span, literal),
        }
    }

    /// `x` to `[x]`.
    pub fn wrap_in_list(self, expr: &Expr) -> Rewrite<'a> {
        if self.file.is_json && self.takes_brackets(expr) {
            let Span { start, end } = self.value_span(expr);
            return self.rewrite().replace_verbatim(Span::empty(start), "[").replace_verbatim(Span::empty(end), "]");
        }
        self.rewrite().wrap(expr, if ends_in_heredoc(self.file, expr) { "[\n" } else { "[" }, "]")
    }

    /// `[x]` to `x`.
    pub fn unwrap_list(self, tuple: &Expr, only: &Expr) -> Rewrite<'a> {
        match self.file.is_json {
            true => self.write_literal(tuple, self.file.slice(self.value_span(only))),
            false => self.rewrite().substitute_expr(tuple.span, only),
        }
    }

    /// `x` to `function(x)`, with any arguments that `head` ends in: `join(",", `.
    pub fn pass_to(self, head: &str, expr: &Expr) -> Rewrite<'a> {
        self.rewrite().wrap(expr, head, ")")
    }

    /// `x` to `x[0]` or `x.id`.
    pub fn append_steps(self, expr: &Expr, steps: &str) -> Rewrite<'a> {
        match Precedence::of(expr) {
            Precedence::Splat if steps.starts_with('.') => self.rewrite().insert(expr.span.end, steps),
            precedence if precedence < Precedence::Primary => self.rewrite().wrap(expr, "(", &format!("){steps}")),
            _ => self.rewrite().insert(expr.span.end, steps),
        }
    }

    /// `x` to `{ for key, value in x : key => ... }`, where `each` makes the new value from the old one's name.
    pub fn map_values(self, expr: &Expr, each: impl Fn(&str) -> String) -> Rewrite<'a> {
        let (key, value) = (self.fresh_name(expr.span, "key"), self.fresh_name(expr.span, "value"));
        self.for_over(expr, &format!("{{ for {key}, {value}"), &format!("{key} => {} }}", each(&value)))
    }

    /// Puts `expr` between the start of a `for`, up to its `in`, and what follows its colon.
    pub fn for_over(self, expr: &Expr, start: &str, rest: &str) -> Rewrite<'a> {
        let (open, close) = if Precedence::of(expr) == Precedence::Conditional { ("(", ")") } else { ("", "") };
        self.rewrite().wrap(expr, &format!("{start} in {open}"), &format!("{close} : {rest}"))
    }

    /// A name for one element of a collection: `port` for `var.ports`.
    pub fn element_name(self, collection: &Expr) -> String {
        let last = collection.as_reference().and_then(|(_, steps)| steps.last()?.attribute());
        let word = last.and_then(|name| name.name.rsplit(['_', '-']).next()).unwrap_or_default();
        let singular = match (word.strip_suffix("ies"), word.strip_suffix("sses"), word.strip_suffix('s')) {
            (Some(stem), ..) => format!("{stem}y"),
            (_, Some(stem), _) => format!("{stem}ss"),
            (.., Some(stem)) => stem.to_owned(),
            _ => String::new(),
        };
        let is_usable =
            singular.len() > 1 && syntax::is_identifier(&singular) && !self.is_taken(collection.span, &singular);
        if is_usable { singular } else { self.fresh_name(collection.span, "item") }
    }

    /// `[a, b, "c"]`, where `a` and `b` are lists, to `concat(a, b, ["c"])`. Literal lists are opened in place.
    pub fn concatenate(self, tuple: &Expr, elements: &[Expr]) -> Rewrite<'a> {
        let brackets = |expr: &Expr| {
            (Span { end: expr.span.start + 1, ..expr.span }, Span { start: expr.span.end - 1, ..expr.span })
        };
        let (open, close) = brackets(tuple);
        let mut rewrite = self.rewrite().replace(open, "concat(").replace(close, ")");
        let typed: Vec<(&Expr, Type)> = elements.iter().map(|element| (element, self.type_of(element))).collect();
        let share_line =
            |a: &Expr, b: &Expr| !self.file.slice(Span { start: a.span.end, end: b.span.start }).contains('\n');
        for run in typed.chunk_by(|a, b| !a.1.is_list_like() && !b.1.is_list_like() && share_line(a.0, b.0)) {
            rewrite = match run {
                [(set, Type::Set(_))] => rewrite.wrap(set, "tolist(", ")"),
                [(_, ty)] if ty.is_list_like() => rewrite,
                [(only, _)] => rewrite.wrap(only, "[", "]"),
                [(first, _), .., (last, _)] => rewrite.insert(first.span.start, "[").wrap(last, "", "]"),
                [] => rewrite,
            };
        }
        rewrite
    }

    /// `[["a", "b"], "c"]` to `["a", "b", "c"]`. Nothing unless every inner list is a literal with elements.
    pub fn open_inner_lists(self, elements: &[Expr]) -> Option<Rewrite<'a>> {
        elements.iter().filter(|element| self.type_of(element).is_list_like()).try_fold(
            self.rewrite(),
            |rewrite, list| {
                let ExprKind::Tuple(inner) = &list.kind else { return None };
                let inside = inner.first()?.span.cover(inner.last()?.span);
                Some(rewrite.and(self.write_literal(list, self.file.slice(inside))))
            },
        )
    }

    /// Keys and values, written between any pair of brackets, as an object in place of `span`.
    pub fn pairs_to_object(self, span: Span, brackets: Span, pairs: &[(Span, &Expr, &Expr)]) -> Rewrite<'a> {
        let entry = |&(_, key, value): &(Span, &Expr, &Expr)| {
            let key =
                key.as_string().map_or_else(|| Precedence::Enclosed.operand(self.file, key), |word| object_key(word));
            match breaks_lines(self.file, value) {
                true => format!("{key} = (\n{}\n)", self.text(value)),
                false => format!("{key} = {}", self.text(value)),
            }
        };
        let entries: Vec<String> = pairs.iter().map(entry).collect();
        let object = match self.file.slice(brackets).contains('\n') || entries.is_empty() {
            true => Margins::of(self.file, brackets, pairs.iter().map(|(span, ..)| *span)).enclose("{", &entries, "}"),
            false => format!("{{ {} }}", entries.join(", ")),
        };
        self.rewrite().replace(span, object)
    }

    /// A literal object as a list with one object per entry, whose attributes are named `key` and `value`.
    pub fn object_to_pairs(self, object: &Expr, key: &str, value: &str) -> Option<Rewrite<'a>> {
        let ExprKind::Object(entries) = &object.kind else { return None };
        let open = Span { end: entries.first()?.key.span.start, ..object.span };
        let close = Span { start: entries.last()?.value.span.end, ..object.span };
        let opening = format!("[{}", self.file.slice(open)[1..].trim_start_matches(' '));
        let mut rewrite = self.rewrite().replace(open, opening);
        for entry in entries {
            let head = format!("{{ {key} = {}, {value} = ", key_as_value(self, &entry.key));
            let rest = self.file.text[entry.value.span.end as usize..].trim_start_matches([' ', '\t']);
            let tail = if rest.starts_with([',', '}']) { " }" } else { " }," };
            let before_value = Span { start: entry.key.span.start, end: entry.value.span.start };
            rewrite = rewrite.replace(before_value, head).wrap(&entry.value, "", tail);
        }
        let padding = self.file.slice(close).len() - self.file.slice(close).trim_end_matches(['}', ' ']).len();
        let is_own_line = self.file.slice(close).contains('\n');
        let start = close.end - if is_own_line { 1 } else { padding as u32 };
        Some(rewrite.replace(Span { start, ..close }, "]"))
    }

    /// Adds `key = value` entries at the end of a literal object.
    pub fn add_entries(self, object: &Expr, added: &[String]) -> Option<Rewrite<'a>> {
        let ExprKind::Object(entries) = &object.kind else { return None };
        let closing = object.span.end - 1;
        Some(match entries.last() {
            Some(last) if !self.file.slice(Span { start: last.value.span.end, end: closing }).contains('\n') => {
                self.rewrite().insert(last.value.span.end, format!(", {}", added.join(", ")))
            }
            _ if self.text(object).contains('\n') => self.rewrite().insert(closing, format!("{}\n", added.join("\n"))),
            _ => self.rewrite().insert(closing, format!("\n{}\n", added.join("\n"))),
        })
    }
}
