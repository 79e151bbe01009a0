//! Adding and removing `count = condition ? 1 : 0`.

use rustc_hash::FxHashSet;

use super::mentions::{Mention, Mentions, Usage, is_count_index, literal_index};
use super::{Object, history, inputs, spelt, stem};
use crate::analysis::{Analysis, Target};
use crate::diagnostic::{Edit, Span};
use crate::ide::refactor::fresh_variable;
use crate::ide::words::position_in;
use crate::ide::{Refusal, Restructuring, RestructuringKind, Workspace, place};
use crate::rewrite::{Rewrite, free_uses_in};
use crate::syntax::{Attribute, Expr, ExprKind, FileKind, SourceFile, StepKind};

pub fn offer<'a>(object: &Object<'a>) -> Option<Restructuring<'a>> {
    let (body, object, kind) = (&object.block.body, object.clone(), RestructuringKind::Rekey);
    if let Some(count) = body.attribute("count") {
        let drafts = Box::new(move || Ok(vec![without_count(&object, count)?]));
        return is_switch(&count.value).then(|| Restructuring { title: "Remove the `count`".into(), kind, drafts });
    }
    let has_enabled = body.blocks_of("lifecycle").any(|it| it.body.attribute("enabled").is_some());
    (body.attribute("for_each").is_none() && !has_enabled).then(|| {
        let name = fresh_variable(object.scope.analysed.analysis, &format!("create_{}", stem(&object.target)));
        let title = format!("Add `count = var.{name} ? 1 : 0`");
        Restructuring { title, kind, drafts: Box::new(move || Ok(vec![with_count(&object, &name)?])) }
    })
}

/// `condition ? 1 : 0`, either way round, or just `1`.
fn is_switch(count: &Expr) -> bool {
    match &count.unwrapped().kind {
        ExprKind::Conditional(choice) => {
            matches!(
                [&choice.when_true, &choice.when_false].map(literal_index),
                [Some(1), Some(0)] | [Some(0), Some(1)]
            )
        }
        _ => literal_index(count) == Some(1),
    }
}

fn with_count(object: &Object<'_>, variable: &str) -> Result<Vec<Edit>, Refusal> {
    let (scope, body) = (object.scope, &object.block.body);
    scope.check_sound()?;
    object.check_not_overridden()?;
    if let Target::Call(name) = &object.target {
        check_repeatable(scope.workspace, scope.analysed.analysis, name)?;
    }
    inputs::check_unset(scope, variable)?;
    let found = Mentions::of(scope, std::slice::from_ref(&object.target))?;
    let mentions = found.all()?;

    let (line, rewrite) = (format!("count = var.{variable} ? 1 : 0"), Rewrite::of(object.file()));
    let of_source = |it: &&std::sync::Arc<Attribute>| matches!(it.name.name.as_str(), "source" | "version");
    let source = body.attributes().filter(of_source).last().filter(|_| matches!(object.target, Target::Call(_)));
    let mut rewrite = match (source, body.items.first()) {
        (Some(source), _) => rewrite.insert_after(body, source.span, &line),
        (None, Some(first)) => rewrite.insert_before(body, first.span(), &format!("{line}\n")),
        (None, None) => rewrite.add_arguments(body, &line),
    };
    for mention in mentions.iter().filter(|it| !it.is_history()) {
        let top = mention.top().map_or("", |block| &block.kind.name);
        let means_all = mention.rest.is_empty() && mention.usage != Usage::Read && top != "import";
        // A splat of one object is a list of one already.
        if means_all || matches!(mention.rest.first().map(|it| &it.kind), Some(StepKind::Splat { .. })) {
            continue;
        }
        rewrite = rewrite.in_file(mention.file).insert(mention.whole.end, "[0]");
        // Anywhere else a null could pass unseen, so the reader is left to fail once the object is switched off.
        if top == "output" && mention.is_in("value") && mention.parent().is_none() {
            rewrite = rewrite.wrap(mention.expr, &format!("var.{variable} ? "), " : null");
        }
    }
    let description = crate::syntax::quote(&format!("Whether {} exists.", object.address()));
    let arguments = format!("description = {description}\ntype = bool\ndefault = true");
    let rewrite = history::record(rewrite, object, &mentions, &[(String::new(), "[0]".into())])?;
    scope.edits(rewrite.in_file(object.file()).add_variable(scope.analysed.analysis, variable, &arguments))
}

/// Terraform refuses `count` on a call that leads to a `provider` block with arguments.
fn check_repeatable(workspace: &dyn Workspace, caller: &Analysis, call: &str) -> Result<(), Refusal> {
    let (mut pending, mut seen) = (vec![(place::child(caller, call).cloned(), call.to_owned())], FxHashSet::default());
    while let Some((child, call)) = pending.pop() {
        let analysis = child.and_then(|child| workspace.analysis(&child.module.dir)).ok_or_else(|| {
            format!("`module.{call}` is not installed, so it may configure a provider, which rules out `count`.")
        })?;
        let module = &analysis.inputs.module;
        if let Some(provider) = module.configurations.values().find(|it| it.configures_provider()) {
            let at = position_in(&provider.file, provider.block.span);
            return Err(format!("The module configures a provider at {at}, which rules out `count`."));
        }
        if seen.insert(module.dir.clone()) {
            pending.extend(module.calls.keys().map(|name| (place::child(&analysis, name).cloned(), name.to_string())));
        }
    }
    Ok(())
}

fn without_count(object: &Object<'_>, count: &Attribute) -> Result<Vec<Edit>, Refusal> {
    let (scope, file) = (object.scope, object.file());
    scope.check_sound()?;
    object.check_not_overridden()?;
    check_always_on(object, &count.value)?;
    let found = Mentions::of(scope, std::slice::from_ref(&object.target))?;
    let mentions = found.all()?;

    let mut rewrite = Rewrite::of(file).remove_item(count.span);
    for position in free_uses_in(&object.block.body, "count") {
        rewrite = rewrite.replace(with_interpolation(file, position.span()), "0");
    }
    for mention in mentions.iter().filter(|it| !it.is_history()) {
        rewrite = without_key(rewrite.in_file(mention.file), mention)?;
    }
    scope.edits(history::record(rewrite, object, &mentions, &[("[0]".into(), String::new())])?)
}

fn check_always_on(object: &Object<'_>, count: &Expr) -> Result<(), Refusal> {
    let (analysed, address) = (object.scope.analysed, object.address());
    // The gate compares the plans in any case.
    if inputs::is_constant(analysed, count) {
        return Ok(());
    }
    for planned in inputs::planned(object.scope, &[analysed.file.location(count.span)])? {
        for value in &planned.values[0] {
            let fault = match value.as_number() {
                Some(number) if !number.is_zero() => continue,
                Some(_) => "is switched off",
                None => "has a condition that is not known offline",
            };
            return Err(format!("`{address}` {fault} {}, and would now always exist.", planned.whereabouts));
        }
    }
    for variable in inputs::variables_behind(analysed.analysis, vec![analysed.file.location(count.span)]) {
        if let Some((test, at)) = analysed.analysis.uses(variable).iter().find(|(it, _)| it.kind == FileKind::Test) {
            let (variable, at) = (spelt(variable), position_in(test, at.span));
            return Err(format!("The test at {at} uses `{variable}`, and so may switch `{address}` off."));
        }
    }
    Ok(())
}

/// With the `${` and `}` round it, where it is only a part of a text.
fn with_interpolation(file: &SourceFile, span: Span) -> Span {
    let nodes = file.body.ancestors(span);
    match place::expressions(&nodes).nth_back(1).map(|parent| &parent.kind) {
        Some(ExprKind::Template(parts)) if parts.len() > 1 => {
            let bare = Span { start: span.start - 2, end: span.end + 1 };
            if parts.iter().any(|part| part.span == bare) { bare } else { span }
        }
        _ => span,
    }
}

fn without_key<'r>(rewrite: Rewrite<'r>, mention: &Mention<'_>) -> Result<Rewrite<'r>, Refusal> {
    let has_one_at_most =
        || mention.top().and_then(|it| it.body.attribute("count")).is_some_and(|it| is_switch(&it.value));
    match (mention.key(), mention.rest.first().map(|it| &it.kind)) {
        (Some((step, key)), _) if literal_index(key) == Some(0) || (is_count_index(key) && has_one_at_most()) => {
            Ok(rewrite.replace(step.span, ""))
        }
        (Some(_), _) if mention.usage != Usage::Read => {
            Err(format!("The key at {} may name another instance than the only one.", mention.position()))
        }
        _ if mention.usage != Usage::Read => Ok(rewrite),
        // A splat of one object is a list of one.
        (_, Some(StepKind::Splat { .. })) => Ok(rewrite),
        _ => Ok(rewrite.insert(mention.whole.start, "[").insert(mention.whole.end, "]")),
    }
}
