//! Refactorings of code that works. Each is offered only where it keeps the meaning.

mod extract;
mod fill;
mod guards;
mod inline;
mod restructure;

pub use self::restructure::{Planned, Restructuring, RestructuringKind, restructurings};
use super::place::{self, Analysed};
use super::{Document, Refactoring};
use crate::analysis::Analysis;
use crate::diagnostic::{FilePath, Span};
use crate::functions;
use crate::module::{Module, RESERVED_VARIABLES};
use crate::rewrite::fresh_name;
use crate::syntax::{Expr, ExprKind, FileKind, Node, SourceFile};

pub fn refactorings(document: Document<'_>, selection: Span) -> Vec<Refactoring> {
    let Some(analysed) = refactorable(document) else { return Vec::new() };
    let mut offered = extract::extractions(analysed, selection);
    offered.extend(inline::inline_local(document, selection.start));
    offered.extend(fill::required_inputs(analysed, selection));
    let may_change = |path: &FilePath| {
        // A link gives the file to other modules, in which its names may mean something else.
        document.workspace.readers(path).len() <= 1
            && (*path == document.file.path || document.workspace.path_to_edit(path).is_ok())
    };
    offered.retain(|it| {
        let mut by_file = it.edits.chunk_by(|one, next| one.location.path == next.location.path);
        by_file.all(|edits| may_change(&edits[0].location.path))
    });
    offered
}

fn refactorable(document: Document<'_>) -> Option<Analysed<'_>> {
    let analysed = document.analysed().filter(|it| it.file.kind == FileKind::Config && !it.file.is_json)?;
    let dir = &analysed.analysis.inputs.module.dir;
    // A file that a `.tofu` file hides is analysed without the names that only OpenTofu sees.
    let is_hidden = document.workspace.analysis(dir).is_some_and(|first| first.file(&document.file.path).is_none());
    (!is_hidden && !document.workspace.is_installed(dir)).then_some(analysed)
}

/// A selection without the space at its ends.
fn trimmed(file: &SourceFile, selection: Span) -> Span {
    let text = file.slice(selection);
    let start = selection.end - text.trim_start().len() as u32;
    Span { start, end: start + text.trim().len() as u32 }
}

fn fresh_local(module: &Module, wanted: &str) -> String {
    fresh_name(wanted, |it| place::views(module).any(|view| view.locals.contains_key(it) || view.may_declare(it)))
}

/// A name that no value file or test sets either.
fn fresh_variable(analysis: &Analysis, wanted: &str) -> String {
    let inputs = &analysis.inputs;
    fresh_name(wanted, |it| {
        inputs.module.variables.contains_key(it)
            || inputs.module.may_declare(it)
            || RESERVED_VARIABLES.contains(&it)
            || inputs.value_files.iter().any(|values| values.file.body.attribute(it).is_some())
            || inputs.test_files.iter().any(|file| file.text.contains(it))
    })
}

/// Whether Terraform evaluates the argument among `nodes`, with all of the module in scope.
fn takes_any_expression(analysed: Analysed<'_>, nodes: &[Node<'_>]) -> bool {
    let (Some(argument), Some(top)) = (place::argument(nodes), place::blocks(nodes).next()) else { return false };
    let name = argument.name.name.as_str();
    let language = analysed.bound_innermost(nodes).and_then(|bound| bound.language.as_ref());
    let is_meta = language.is_some_and(|language| language.attribute(name).is_some());
    let is_evaluated = matches!(name, "count" | "for_each" | "value" | "condition" | "error_message" | "labels" | "id");
    // What runs at destroy time may read only `self`, and a `connection` serves such provisioners too.
    let may_run_at_destroy = place::blocks(nodes).any(|block| {
        block.kind.name == "connection" || block.kind.name == "provisioner" && block.body.attribute("when").is_some()
    });
    !matches!(top.kind.name.as_str(), "variable" | "terraform" | "moved" | "removed")
        && !may_run_at_destroy
        && (!is_meta || is_evaluated)
}

fn any_part(expr: &Expr, mut test: impl FnMut(&Expr) -> bool) -> bool {
    let mut found = false;
    expr.walk(&mut |part| found = found || test(part));
    found
}

fn calls(expr: &Expr, names: &[&str]) -> bool {
    functions::called_by(expr).is_some_and(|function| names.contains(&function.name))
}

/// Whether two evaluations of it may differ.
fn is_impure(expr: &Expr) -> bool {
    any_part(expr, |part| functions::called_by(part).is_some_and(|function| function.is_impure))
}

fn is_broken(analysed: Analysed<'_>, expr: &Expr) -> bool {
    any_part(expr, |part| part.kind == ExprKind::Missing)
        || analysed.file.errors.iter().any(|error| error.location.span.overlaps(expr.span))
}
