//! Replacing every use of a local by its expression.

use super::{any_part, guards, is_broken, is_impure, takes_any_expression};
use crate::analysis::{Target, free_uses};
use crate::diagnostic::Span;
use crate::ide::navigate::uses::Uses;
use crate::ide::place::{self, Analysed};
use crate::ide::{Document, Refactoring, RefactoringKind, navigate, words};
use crate::rewrite::{Precedence, Rewrite};
use crate::syntax::{Expr, ExprKind, FileKind, Node, SourceFile, TemplatePartKind};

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
    let (home, value) = (Analysed::new(analysis, &local.file)?, &local.node.value);
    let is_unread = |file: &std::sync::Arc<SourceFile>| words::unread_mention(file, file.body.span, name).is_some();
    if is_broken(home, value) || is_impure(value) || analysis.files().any(is_unread) {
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
        let puts_off_a_read = guards::is_in_data_source(&nodes) && guards::names_resource(home, value);
        if is_own_use || puts_off_a_read || !accepts(analysed, &nodes, reference, value) {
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
    let free = free_uses(value);
    let is_captured = analysed.bindings_at(reference).any(|binding| free.iter().any(|it| *it.root == binding.name));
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
    if let Some((interpolation, content)) = flattened(file, nodes, reference, text, value) {
        return rewrite.replace(interpolation, content);
    }
    let ends_line = file.text[reference.end as usize..].starts_with(['\r', '\n']);
    let is_whole_value = place::argument(nodes).is_some_and(|argument| argument.value.span == reference);
    match is_whole_value && ends_line {
        true => rewrite.replace(reference, text),
        false => rewrite.replace(reference, Precedence::needed_at(file, reference).operand(source, value)),
    }
}

/// A quoted string goes into a template without its quotes: `"a-${local.b}"` becomes `"a-b-${c}"`. Returns the
/// interpolation and what replaces it, unless that would be read differently there.
fn flattened<'a>(
    file: &SourceFile,
    nodes: &[Node<'_>],
    reference: Span,
    text: &'a str,
    value: &Expr,
) -> Option<(Span, &'a str)> {
    let is_string = matches!(value.kind, ExprKind::String(_) | ExprKind::Template(_));
    let content = text.strip_prefix('"')?.strip_suffix('"').filter(|_| is_string)?;
    let template = place::expressions(nodes).nth_back(1)?;
    let ExprKind::Template(parts) = &template.kind else { return None };
    let before = file.slice(Span { end: reference.start, ..template.span }).trim_end().strip_suffix("${")?;
    let after = file.slice(Span { start: reference.end, ..template.span }).trim_start().strip_prefix('}')?;

    let strips_space = |text: &str| text.contains("{~") || text.contains("~}");
    let joins = |left: &str, right: &str| left.ends_with(['$', '%']) && right.starts_with(['{', '$', '%']);
    let changes_at_seam = if content.is_empty() {
        // With no text left, another interpolation might stand alone, and would then keep its type.
        let has_text = parts.iter().any(|part| matches!(&part.kind, TemplatePartKind::Literal(it) if !it.is_empty()));
        joins(before, after) || parts.len() > 1 && !has_text
    } else {
        joins(before, content) || joins(content, after)
    };
    // A heredoc has no escapes, may drop the space that starts a line, and ends at its marker.
    let changes_in_heredoc = before.starts_with("<<")
        && (content.contains(['\\', '\n'])
            || content.starts_with(char::is_whitespace)
            || before.lines().next()?.contains(content.trim()));
    let is_same = ![before, content, after].into_iter().any(strips_space) && !changes_at_seam && !changes_in_heredoc;
    let span = Span { start: template.span.start + before.len() as u32, end: template.span.end - after.len() as u32 };
    is_same.then_some((span, content))
}
