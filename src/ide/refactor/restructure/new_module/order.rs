//! What a module's border does to the order of things: `depends_on`, triggers, and when a data source is read.

use rustc_hash::FxHashSet;

use crate::analysis::{Analysis, Target};
use crate::ide::Refusal;
use crate::ide::place::Analysed;
use crate::ide::refactor::guards;
use crate::ide::refactor::restructure::mentions::Mention;
use crate::ide::refactor::restructure::{inputs, spelt};
use crate::rewrite::{Margins, Rewrite};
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
    let in_data_source = guards::is_in_data_source(&mention.nodes);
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
    let text = |span| match entries.binary_search_by_key(&span, |entry| entry.expr.span) {
        Err(_) => Some(file.slice(span)),
        Ok(position) => replacement.filter(|_| position == 0),
    };
    let (list, spans) = (argument.value.span, || elements.iter().map(|element| element.span));
    let mut margins = Margins::of(file, list, spans());
    let kept = spans().zip(margins.members).filter_map(|(span, notes)| Some((text(span)?, notes)));
    let (kept, notes): (Vec<&str>, _) = kept.unzip();
    margins.members = notes;
    match file.slice(list).contains('\n') {
        _ if kept.is_empty() => rewrite.remove_item(argument.span),
        true => {
            let lines: Vec<String> = kept.iter().map(|entry| format!("{entry},")).collect();
            rewrite.replace(list, margins.enclose("[", &lines, "]"))
        }
        false => rewrite.replace(list, format!("[{}]", kept.join(", "))),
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
