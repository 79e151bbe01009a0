//! Renaming a `for` variable or the iterator of a `dynamic` block.

use crate::analysis::Binding;
use crate::diagnostic::{Edit, Span};
use crate::ide::Refusal;
use crate::ide::place::{self, Analysed};
use crate::ide::words::{position_in, unread_mention};
use crate::rewrite::Rewrite;
use crate::syntax::Node;

const KEYWORDS: [&str; 9] = ["for", "in", "if", "else", "endif", "endfor", "null", "true", "false"];

pub fn check_no_keyword(name: &str) -> Result<(), Refusal> {
    if KEYWORDS.contains(&name) { Err(format!("`{name}` is a keyword.")) } else { Ok(()) }
}

pub fn check_renamable(analysed: Analysed<'_>, definition: Span) -> Result<(), Refusal> {
    let binding = analysed.binding(definition).ok_or("This name is not declared.")?;
    match analysed.file.body.ancestors(definition).last() {
        Some(Node::Expr(_)) => Ok(()),
        Some(Node::Block(block)) if block.kind.name == "dynamic" && !analysed.file.is_json => Ok(()),
        Some(Node::Block(block)) if block.kind.name == "dynamic" => {
            Err("Give the `dynamic` block an `iterator` first, and rename that.".into())
        }
        _ => Err(format!("`{}` is a name of the language itself.", binding.name)),
    }
}

pub fn rename(analysed: Analysed<'_>, definition: Span, name: &str) -> Result<Vec<Edit>, Refusal> {
    let file = analysed.file;
    let binding = analysed.binding(definition).ok_or("This name is not declared.")?;
    if binding.name == name {
        return Ok(Vec::new());
    }
    check_no_keyword(name)?;
    let mut places: Vec<Span> = analysed.uses_of(binding).collect();
    if let Some(span) = capture(analysed, binding, &places, name) {
        return Err(format!(
            "`{name}` means something else at {}, and one would hide the other.",
            position_in(file, span)
        ));
    }
    if let Some(at) = unread_mention(file, binding.scope, &binding.name) {
        let at = position_in(file, at.span);
        return Err(format!("`{}` may be used at {at}, which has a syntax error. Mend that first.", binding.name));
    }
    let mut rewrite = Rewrite::of(file);
    match file.body.ancestors(definition).last() {
        // The label also says which blocks are generated, so it stays.
        Some(Node::Block(dynamic)) => rewrite = rewrite.add_arguments(&dynamic.body, &format!("iterator = {name}")),
        _ => places.push(definition),
    }
    places.sort();
    places.dedup();
    let rewrite = places.into_iter().fold(rewrite, |it, span| it.replace_verbatim(place::unquoted(file, span), name));
    rewrite.edits().ok_or_else(|| "Mend the syntax error here first.".into())
}

/// Where the new name would hide another, or be hidden by one.
fn capture(analysed: Analysed<'_>, binding: &Binding, uses: &[Span], name: &str) -> Option<Span> {
    let namesakes = analysed.tables.bindings().iter().filter(|it| it.name == name && binding.scope.contains(it.scope));
    let inner: Vec<&Binding> = namesakes.collect();
    let hides = |other: &&&Binding| other.scope == binding.scope || uses.iter().any(|&span| other.scope.contains(span));
    let mut clash = inner.iter().find(hides).map(|other| other.definition);
    analysed.file.body.walk(&mut |expr| {
        let is_free = || !inner.iter().any(|other| other.scope.contains(expr.span));
        if expr.as_variable().is_some_and(|root| root == name) && binding.scope.contains(expr.span) && is_free() {
            clash.get_or_insert(expr.span);
        }
    });
    clash
}
