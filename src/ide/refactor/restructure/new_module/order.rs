//! What a module's border does to the order of things: `depends_on`, triggers, and when a data source is read.

use rustc_hash::FxHashSet;

use crate::analysis::{Analysis, Target};
use crate::ide::Refusal;
use crate::ide::place::Analysed;
use crate::ide::refactor::restructure::mentions::Mention;
use crate::ide::refactor::restructure::{inputs, spelt};
use crate::rewrite::Rewrite;
use crate::schema::ResourceKind;
use crate::syntax::{ExprKind, Name};

/// Refuses a list of addresses, other than `depends_on`, that names something across the border.
pub fn check_is_dependency(listed: &Mention<'_>) -> Result<(), Refusal> {
    let Some(argument) = listed.argument().filter(|it| it.name.name != "depends_on") else { return Ok(()) };
    Err(format!(
        "`{}` at {} names `{}`, and cannot reach into or out of a module.",
        argument.name.name,
        listed.position(),
        spelt(listed.target)
    ))
}

/// A data source waits for a resource that it reads directly, but through a module only for a value that is unknown.
pub fn check_still_waits(analysis: &Analysis, mention: &Mention<'_>) -> Result<(), Refusal> {
    let Target::Resource(address) = mention.target else { return Ok(()) };
    let in_data_source = crate::ide::place::blocks(&mention.nodes).take(2).any(|block| block.kind.name == "data");
    let is_computed = |name: &Name| {
        let declaration = analysis.inputs.module.resources.get(address)?;
        let bound = Analysed::new(analysis, &declaration.file)?.bound(declaration.block.body.span)?;
        Some(bound.schema.as_ref()?.attribute(name)?.is_read_only())
    };
    let is_unknown = mention.attribute().is_some_and(|name| name == "id" || is_computed(name) == Some(true));
    if address.kind != ResourceKind::Managed || !in_data_source || is_unknown {
        return Ok(());
    }
    Err(format!(
        "The data source at {} waits until `{address}` exists, but would not across a module's border. Move both or neither.",
        mention.position()
    ))
}

/// `entries` lie in one `depends_on`. `replacement` takes the place of the first, and the others go.
pub fn relisted<'r>(rewrite: Rewrite<'r>, entries: &[&Mention<'r>], replacement: Option<&str>) -> Rewrite<'r> {
    let (file, Some(argument)) = (entries[0].file, entries[0].argument()) else { return rewrite };
    let ExprKind::Tuple(elements) = &argument.value.kind else { return rewrite };
    let rewrite = rewrite.in_file(file);
    if let ([only], Some(replacement)) = (entries, replacement) {
        return rewrite.replace(only.expr.span, replacement);
    }
    let text = |span| match entries.iter().position(|entry| entry.expr.span == span) {
        None => Some(file.slice(span)),
        Some(position) => replacement.filter(|_| position == 0),
    };
    let kept: Vec<&str> = elements.iter().filter_map(|element| text(element.span)).collect();
    match file.slice(argument.value.span).contains('\n') {
        _ if kept.is_empty() => rewrite.remove_item(argument.span),
        true => rewrite.replace(argument.value.span, format!("[\n{},\n]", kept.join(",\n"))),
        false => rewrite.replace(argument.value.span, format!("[{}]", kept.join(", "))),
    }
}

/// Refuses if all of the new module is to wait for something that itself waits for a part of it.
pub fn check_waits_for(analysis: &Analysis, awaited: &Target, moved: &FxHashSet<&Target>) -> Result<(), Refusal> {
    match inputs::dependencies(analysis, inputs::code_of(analysis, awaited)).is_disjoint(moved) {
        true => Ok(()),
        false => Err(cycle(awaited)),
    }
}

/// Refuses if something that a part of the new module needs is to wait for all of it.
pub fn check_waited_for(analysis: &Analysis, waiter: &Mention<'_>, needed: &FxHashSet<&Target>) -> Result<(), Refusal> {
    let holds_waiter = |target: &&&Target| {
        inputs::code_of(analysis, target).iter().any(|at| at.path == waiter.file.path && at.span.contains(waiter.whole))
    };
    needed.iter().find(holds_waiter).map_or(Ok(()), |target| Err(cycle(target)))
}

fn cycle(between: &Target) -> Refusal {
    format!("`{}` must come after one of these and before another, so it must move with them.", spelt(between))
}
