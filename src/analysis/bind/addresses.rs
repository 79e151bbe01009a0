//! Arguments that Terraform reads as they are written and never evaluates: addresses, keywords and lists of them.

use std::sync::Arc;

use super::items::Sorted;
use super::schema_path::constant_key;
use super::{Binder, Strictness};
use crate::analysis::nodes::Node;
use crate::analysis::program::Resolution;
use crate::analysis::uses::{Spelt, Use, free_uses};
use crate::analysis::words;
use crate::analysis::{Cause, Finding};
use crate::diagnostic::wording::{nearest, quoted_list};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::module::{InFile, is_override};
use crate::schema::ResourceKind;
use crate::syntax::{Attribute, Expr, ExprKind, Name, SourceFile, Step, StepKind, parse_expression};

pub fn is_constant_step(step: &Step) -> bool {
    match &step.kind {
        StepKind::Attribute(_) => true,
        StepKind::Index { key, .. } => constant_key(key).is_some(),
        StepKind::Splat { .. } => false,
    }
}

pub fn is_broken(expr: &Expr) -> bool {
    let mut broken = false;
    expr.walk(&mut |part| {
        broken |= matches!(part.kind, ExprKind::Missing) || Use::of(part).is_some_and(|it| it.is_unfinished())
    });
    broken
}

/// Whether it holds a reference or a function call.
pub fn is_computed(expr: &Expr) -> bool {
    let mut is_computed = !free_uses(expr).is_empty();
    expr.walk(&mut |part| is_computed |= matches!(part.kind, ExprKind::Call(_)));
    is_computed
}

pub fn quoted_reference(file: &SourceFile, span: Span) -> Finding {
    let diagnostic =
        Diagnostic::warning(Code::LegacySyntax, file.location(span), "Quotes round a name are deprecated here");
    Finding::new(diagnostic, Cause::QuotedReference { expr: span })
}

impl Binder<'_> {
    /// The elements of an argument that must be written as a list.
    pub(super) fn written_list<'e>(&mut self, InFile { file, node }: &'e InFile<Attribute>) -> &'e [Expr] {
        if let ExprKind::Tuple(elements) = &node.value.kind {
            return elements;
        }
        self.at_most(Strictness::Muted, |this| this.resolve(file, &node.value));
        if !is_broken(&node.value) {
            let summary = format!("`{}` must be a list that is written out, in brackets", node.name.name);
            self.reject(Code::InvalidArgument, file, node.value.span, summary);
        }
        &[]
    }

    /// A reference with only constant steps, as an element of `argument`. The old quoted form gets a warning.
    pub(super) fn address<'e>(&mut self, file: &Arc<SourceFile>, argument: &str, expr: &'e Expr) -> Option<Use<'e>> {
        if let Some(found) = Use::of(expr).filter(|found| found.steps.iter().all(is_constant_step)) {
            return Some(found);
        }
        let is_address = |text: &str| {
            let (parsed, errors) = parse_expression(&file.path, text);
            errors.is_empty() && parsed.as_reference().is_some_and(|(_, steps)| steps.iter().all(is_constant_step))
        };
        if expr.as_string().is_some_and(|text| is_address(text)) {
            self.report(quoted_reference(file, expr.span));
        } else if !matches!(expr.kind, ExprKind::Null | ExprKind::Bool(_)) {
            self.refuse_address(file, argument, expr);
        }
        None
    }

    pub(super) fn refuse_address(&mut self, file: &Arc<SourceFile>, argument: &str, expr: &Expr) {
        self.at_most(Strictness::Muted, |this| this.resolve(file, expr));
        if !is_broken(expr) {
            let summary = format!("`{argument}` takes only a plain address, with no quotes, splat or computed key");
            let is_wrapped = expr.as_string().is_some()
                || (expr.unwrapped().span != expr.span && expr.unwrapped().as_reference().is_some());
            let cause = if is_wrapped { Cause::QuotedReference { expr: expr.span } } else { Cause::Plain };
            self.report(Finding::new(
                Diagnostic::error(Code::InvalidArgument, file.location(expr.span), summary),
                cause,
            ));
        }
    }

    pub(super) fn depends_on(&mut self, meta: &Sorted) {
        let Some(argument) = meta.argument("depends_on") else { return };
        let (file, elements) = (&argument.file, self.written_list(argument));
        if is_override(file) && !elements.is_empty() {
            self.reject(Code::InvalidOverride, file, argument.node.name.span, "`depends_on` cannot be overridden");
        }
        elements.iter().filter(|_| !file.is_json).for_each(|element| self.quoted_dependency(file, element));
        for found in elements.iter().filter_map(|element| self.address(file, "depends_on", element)).collect::<Vec<_>>()
        {
            let mut length = 1 + usize::from(ResourceKind::from_keyword(found.root).is_some());
            let is_index = |step: &Step| step.attribute().is_none();
            if !matches!(found.root.as_str(), "var" | "local") && found.steps.get(length).is_some_and(is_index) {
                length += 1;
            }
            length += usize::from(found.root == "module");
            if let Some(extra) = found.steps.get(length).filter(|_| !found.is_unfinished()) {
                let extra = extra.span.cover(Span::empty(found.span().end));
                self.reject(
                    Code::InvalidReference,
                    file,
                    extra,
                    "`depends_on` takes whole objects, not their attributes",
                );
            }
            let whole = Use { steps: &found.steps[..length.min(found.steps.len())], ..found };
            // An object may name itself here.
            self.within(|place| place.has_self = place.resource.is_some(), |this| this.resolve_use(file, whole));
        }
    }

    /// The old form, in which the reference lies inside a string.
    fn quoted_dependency(&mut self, file: &Arc<SourceFile>, element: &Expr) {
        let written = file.slice(element.span).strip_prefix('"').filter(|_| element.as_string().is_some());
        // Spaces take the place of escapes, so that offsets hold.
        let Some(text) = written.and_then(|text| text.strip_suffix('"')).map(|text| text.replace("\\\"", "\" ")) else {
            return;
        };
        let (parsed, errors) = parse_expression(&file.path, &text);
        let Some(found) = Use::of(&parsed).filter(|_| errors.is_empty()) else { return };
        let Some(Spelt { target, name, steps }) = found.spelt() else {
            if found.steps.len() <= usize::from(ResourceKind::from_keyword(found.root).is_some()) {
                let summary = format!("`{text}` is not the address of a resource or a module call");
                self.reject(Code::InvalidReference, file, element.span, summary);
            }
            return;
        };
        let [name, whole] = [name.span, found.through(steps)].map(|span| span.shifted(element.span.start as i32 + 1));
        match Node::of(&target, self.module) {
            Some(node) => {
                let meaning = self.meaning_of(node);
                let at = (self.slot(file), whole.start);
                self.part.resolutions.push(Resolution { at, meaning, steps, output: None, is_rejected: false });
                self.note_reference(file, name, whole, target);
            }
            None if self.may_declare(file.slice(name)) => {}
            None => {
                let summary = format!("This module declares no `{}`", file.slice(whole));
                self.reject(Code::UndeclaredReference, file, whole, summary);
            }
        }
    }

    /// An argument that is one of a few bare words.
    pub(super) fn keyword(&mut self, sorted: &Sorted, name: &str, words: &[&'static str]) -> Option<&'static str> {
        let InFile { file, node } = sorted.argument(name)?;
        let written = node.value.as_variable().or(node.value.as_string());
        let word = words.iter().copied().find(|word| written.is_some_and(|written| written == word));
        if word.is_some() && node.value.as_string().is_some() {
            self.report(quoted_reference(file, node.value.span));
        } else if word.is_none() && !is_broken(&node.value) {
            let near =
                node.value.as_variable().map(|written| nearest(written, words.iter().copied())).unwrap_or_default();
            let summary = format!("`{name}` must be {}", quoted_list(words, "or"));
            self.report(words::unknown_name(
                Code::InvalidArgument,
                file.location(node.value.span),
                summary,
                near.into_iter().map(Name::new).collect(),
            ));
        }
        word
    }
}
