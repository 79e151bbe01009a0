//! A resource or module call read without its instance key, or with one that it does not have.

use crate::analysis::{Child, Target};
use crate::diagnostic::Span;
use crate::functions;
use crate::module::{Declaration, Repetition};
use crate::rewrite::Confidence::{self, Likely, Possible};
use crate::rewrite::{Proposal, Site, free_uses_in};
use crate::syntax::{self, Expr, ExprKind, StepKind};

pub fn add_key(site: Site<'_>, base: Span, repetition: Repetition) -> Option<Vec<Proposal<'_>>> {
    let reference = site.exprs_around(base).next()?;
    let declaration = declaration_of(site, reference);
    Some(match repetition {
        Repetition::Count => {
            let count = declaration.and_then(|it| it.attribute("count"));
            let is_at_most_one = count.is_some_and(|(_, count)| is_at_most_one(&count.value));
            index_list(
                site,
                reference,
                base,
                site.repeated_by(base, "count").is_some() && !is_at_most_one,
                is_at_most_one,
            )
        }
        _ => {
            let for_each = declaration.and_then(|it| it.attribute("for_each"));
            let keys =
                for_each.and_then(|(file, it)| Site { file, ..site }.value(&it.value).pairs()).unwrap_or_default();
            index_map(
                site,
                reference,
                base,
                keys.iter().filter(|(key, _)| !key.marks.sensitive).filter_map(|(key, _)| Some(key.as_str()?.as_str())),
            )
        }
    })
}

/// `module.name.output` on a call with `for_each`, which reads the instance that has the key "output".
pub fn output_without_key<'a>(site: Site<'a>, reference: &Expr) -> Option<Vec<Proposal<'a>>> {
    let (_, [call, output]) = reference.as_reference()? else { return None };
    let (Target::Call(name), _) = site.target(reference)? else { return None };
    let Child::Loaded(interface) = site.analysis.inputs.children.get(name)? else { return None };
    interface.outputs.get(&output.attribute()?.name)?;
    declaration_of(site, reference)?.attribute("for_each")?;
    add_key(site, Span { end: call.span.end, ..reference.span }, Repetition::ForEach)
}

/// Whether the use of a reference asks for all instances.
pub fn wants_all(site: Site<'_>, reference: &Expr) -> bool {
    let takes_lists =
        |name: &str| ["join", "concat", "toset", "tolist", "length", "flatten", "compact", "distinct"].contains(&name);
    match site.parent(reference).map(|parent| &parent.kind) {
        Some(ExprKind::Call(call)) => takes_lists(functions::name_in(call)),
        Some(ExprKind::Conditional(choice))
            if site.wanted(reference).is_none() && choice.condition.span != reference.span =>
        {
            [&choice.when_true, &choice.when_false].iter().any(|branch| site.type_of(branch).is_list_like())
        }
        Some(ExprKind::For(each)) => each.head.collection.span == reference.span,
        _ => site.wanted(reference).is_some_and(|wanted| wanted.is_list_like()),
    }
}

/// Whether a reference is the whole value of an output or a local, which nothing narrows to one instance.
fn is_exported(site: Site<'_>, reference: &Expr) -> bool {
    let block = site.blocks_around(reference.span).last();
    site.parent(reference).is_none()
        && block.is_some_and(|block| block.kind.name == "output" || block.kind.name == "locals")
}

/// The keys that could follow `base`, a list at the start of `reference`.
pub fn index_list<'a>(
    site: Site<'a>,
    reference: &Expr,
    base: Span,
    is_in_step: bool,
    is_at_most_one: bool,
) -> Vec<Proposal<'a>> {
    let best = match () {
        () if wants_all(site, reference) && site.type_of(reference).element().is_none() => "[*]",
        () if is_in_step => "[count.index]",
        () if is_exported(site, reference) && !is_at_most_one => "[*]",
        () => "[0]",
    };
    let has_count = site.repeated_by(base, "count").is_some();
    let keys = ["[0]", "[count.index]", "[*]"].into_iter().filter(|key| has_count || *key != "[count.index]");
    keys.map(|key| {
        site.rewrite().insert(base.end, key).propose(Confidence::likely_if(key == best), format!("Add `{key}`"))
    })
    .collect()
}

/// The keys that could follow `base`, a map at the start of `reference` whose `keys` are known.
pub fn index_map<'a, 'k>(
    site: Site<'a>,
    reference: &Expr,
    base: Span,
    keys: impl Iterator<Item = &'k str>,
) -> Vec<Proposal<'a>> {
    const MOST_KEYS: usize = 5;
    let has_for_each = site.repeated_by(base, "for_each").is_some();
    let is_splatted =
        site.file.text[base.end as usize..].starts_with("[*]") || site.file.text[base.end as usize..].starts_with(".*");
    let all = site.rewrite().insert(base.start, "values(").insert(base.end, if is_splatted { ")" } else { ")[*]" });
    let wants_all = is_splatted || is_exported(site, reference) || wants_all(site, reference);
    let mut proposals =
        vec![all.propose(Confidence::likely_if(wants_all), "Read all instances, with `values(...)[*]`")];
    if !is_splatted {
        let add = |key: &str, confidence| {
            site.rewrite().insert(base.end, format!("[{key}]")).propose(confidence, format!("Add `[{key}]`"))
        };
        proposals.extend(has_for_each.then(|| add("each.key", Likely)));
        let keys: Vec<&str> = keys.take(MOST_KEYS).collect();
        proposals.extend(keys.iter().map(|key| add(&syntax::quote(key), Confidence::likely_if(keys.len() == 1))));
    }
    proposals
}

pub fn remove_key(site: Site<'_>, key: Span) -> Vec<Proposal<'_>> {
    if let Some(step) = key_as_attribute(site, key) {
        return vec![site.rewrite().replace(key, &step).propose(Likely, format!("Change to `{step}`"))];
    }
    let is_first = matches!(site.file.slice(key), "[0]" | ".0");
    // A block that reads `count` or `each` lacks its repetition, and the key may be right.
    let declaration = site.exprs_around(key).next().and_then(|reference| declaration_of(site, reference));
    let lacks_repetition = declaration
        .is_some_and(|it| ["count", "each"].iter().any(|root| !free_uses_in(&it.block.body, root).is_empty()));
    let confidence = if lacks_repetition { Possible } else { Confidence::certain_if(is_first) };
    vec![site.rewrite().replace(key, "").propose(confidence, "Remove the key")]
}

/// `.id` for `["id"]`, if the resource has such an attribute.
fn key_as_attribute(site: Site<'_>, key: Span) -> Option<String> {
    let name = site.file.slice(key).strip_prefix("[\"")?.strip_suffix("\"]")?;
    let declaration = declaration_of(site, site.exprs_around(key).next()?)?;
    let bound = Site { file: &declaration.file, ..site }.tables()?.body_at(declaration.block.body.span)?;
    let schema = bound.schema.as_ref().filter(|_| bound.resource.is_some())?;
    (schema.attribute(name).is_some() || schema.block(name).is_some()).then(|| format!(".{name}"))
}

fn declaration_of<'a>(site: Site<'a>, reference: &Expr) -> Option<&'a Declaration> {
    let module = &site.analysis.inputs.module;
    match site.target(reference)?.0 {
        Target::Call(name) => module.calls.get(name),
        Target::Resource(address) => module.resources.get(address),
        _ => None,
    }
}

/// `1`, or `enabled ? 1 : 0`.
pub fn is_at_most_one(count: &Expr) -> bool {
    match &count.unwrapped().kind {
        ExprKind::Number(digits) => digits == "0" || digits == "1",
        ExprKind::Conditional(choice) => is_at_most_one(&choice.when_true) && is_at_most_one(&choice.when_false),
        _ => false,
    }
}

/// `aws_vpc.main[*].id`, where there is one instance or none.
pub fn is_splat_of_at_most_one(site: Site<'_>, expr: &Expr) -> bool {
    let last = expr.as_reference().and_then(|(_, steps)| steps.last());
    let count = declaration_of(site, expr).and_then(|declaration| declaration.attribute("count"));
    last.is_some_and(|step| matches!(step.kind, StepKind::Splat { .. }))
        && count.is_some_and(|(_, it)| is_at_most_one(&it.value))
}
