//! Replacing every use of a local by its expression.

use super::{any_part, is_broken, is_impure, takes_any_expression};
use crate::analysis::Target;
use crate::diagnostic::Span;
use crate::ide::navigate::uses::Uses;
use crate::ide::place::{self, Analysed};
use crate::ide::{Document, Refactoring, RefactoringKind, navigate, rename};
use crate::rewrite::{self, Precedence, Rewrite};
use crate::syntax::{Expr, ExprKind, FileKind, Node, SourceFile};

pub fn inline_local(document: Document<'_>, offset: u32) -> Option<Refactoring> {
    let analysis = document.analysis?;
    let target = navigate::subject_at(document, offset)?.target;
    let Target::Local(name) = &target else { return None };
    let local = analysis.inputs.module.locals.get(name).filter(|local| !local.file.is_json)?;
    // Terraform may read another declaration, in a file that a `.tofu` file hides.
    let mut declarations = place::views(&analysis.inputs.module).filter_map(|view| view.locals.get(name));
    if declarations.any(|other| other.file.path != local.file.path) {
        return None;
    }
    let value = &local.node.value;
    let is_unread = |file: &std::sync::Arc<SourceFile>| rename::unread_mention(file, file.body.span, name).is_some();
    if is_broken(Analysed::new(analysis, &local.file)?, value) || is_impure(value) || analysis.files().any(is_unread) {
        return None;
    }
    let uses = Uses::of(document.workspace, analysis, Some(&target)).found;
    let mut rewrite = Rewrite::of(&local.file).remove_item(removed(&local.file, local.node.span));
    for (_, at) in &uses {
        let analysed =
            Analysed::new(analysis, analysis.file(&at.path)?).filter(|it| it.file.kind == FileKind::Config)?;
        let reference = analysed.reference_named(at.span)?.whole;
        let nodes = analysed.file.body.ancestors(reference);
        let is_own_use = at.path == local.file.path && value.span.contains(reference);
        if is_own_use || !accepts(analysed, &nodes, reference, value) {
            return None;
        }
        rewrite = substitute(rewrite.in_file(analysed.file), analysed.file, &nodes, reference, &local.file, value);
    }
    let edits = rewrite.edits().filter(|_| !uses.is_empty())?;
    Some(Refactoring { title: format!("Inline `local.{name}`"), kind: RefactoringKind::Inline, edits })
}

/// The local, or its whole block if that holds nothing else, not even a comment.
fn removed(file: &SourceFile, local: Span) -> Span {
    let Some(block) = place::blocks(&file.body.ancestors(local)).next() else { return local };
    let around = [Span { end: local.start, ..block.body.span }, Span { start: local.end, ..block.body.span }];
    if around.map(|span| file.slice(span).trim()) == ["{", "}"] { block.span } else { local }
}

/// Whether the value would mean the same in place of the reference.
fn accepts(analysed: Analysed<'_>, nodes: &[Node<'_>], reference: Span, value: &Expr) -> bool {
    let is_captured =
        analysed.bindings_at(reference).any(|binding| !rewrite::free_uses(value, &binding.name).is_empty());
    let Some(argument) = place::argument(nodes).filter(|it| it.value.span.contains(reference)) else { return false };
    // Terraform rejects a condition that refers to nothing.
    let refers = |expr: &Expr| any_part(expr, |it| it.as_variable().is_some() && it.span.start != reference.start);
    let empties_condition = argument.name.name == "condition" && !refers(&argument.value) && !refers(value);
    let in_validation = place::blocks(nodes).any(|block| block.kind.name == "validation");
    (in_validation || takes_any_expression(analysed, nodes)) && !is_captured && !empties_condition
}

fn substitute<'a>(
    rewrite: Rewrite<'a>,
    file: &SourceFile,
    nodes: &[Node<'_>],
    reference: Span,
    source: &SourceFile,
    value: &Expr,
) -> Rewrite<'a> {
    let text = source.slice(value.span);
    if let Some((interpolation, content)) = as_plain_text(file, nodes, reference, text) {
        return rewrite.replace(interpolation, content);
    }
    let ends_line = file.text[reference.end as usize..].starts_with(['\r', '\n']);
    let is_whole_value = place::argument(nodes).is_some_and(|argument| argument.value.span == reference);
    match is_whole_value && ends_line {
        true => rewrite.replace(reference, text),
        false => rewrite.replace(reference, Precedence::needed_at(file, reference).operand(source, value)),
    }
}

/// A plain string goes into a quoted template as text: `"a-${local.b}"` becomes `"a-b"`.
fn as_plain_text<'a>(
    file: &SourceFile,
    nodes: &[Node<'_>],
    reference: Span,
    value: &'a str,
) -> Option<(Span, &'a str)> {
    let content = value.strip_prefix('"')?.strip_suffix('"')?;
    let template = place::expressions(nodes).nth_back(1)?;
    let ExprKind::Template(parts) = &template.kind else { return None };
    let part = parts.iter().find(|part| part.span.contains(reference))?;
    let is_alone = file.slice(part.span) == format!("${{{}}}", file.slice(reference));
    let around = file.slice(template.span);
    let is_inert = !content.is_empty() && !content.contains(['"', '$', '%', '{']) && !around.contains('~');
    (is_alone && is_inert && around.starts_with('"')).then_some((part.span, content))
}
