//! A value that does not convert to the type wanted of it: finds the part to mend, and those with the same fault.

use super::opposites::are_opposed;
use super::{calls, checks, shapes};
use crate::diagnostic::wording::{nearest, quoted_list};
use crate::rewrite::{self, Confidence, Proposal, Site, object_key, placeholder};
use crate::syntax::{Expr, ExprKind, Name};
use crate::types::{self, Mismatch, MismatchReason, Type};

/// An expression and the type that is wanted of it.
type Wanted<'e> = (&'e Expr, &'e Type);

pub fn mend<'a>(site: Site<'a>, whole: Wanted<'_>, culprit: Wanted<'_>, mismatch: &Mismatch) -> Vec<Proposal<'a>> {
    let mut proposals = Vec::new();
    let lacks_attributes = matches!(mismatch.reason, MismatchReason::MissingAttributes(_));
    // `{}` stands for no elements, and not for one empty block.
    if lacks_attributes || (site.type_of(whole.0).is_map_like() && !shapes::is_empty_literal(whole.0)) {
        proposals.extend(as_blocks(site, whole.0).unwrap_or_default());
    }
    if let MismatchReason::MissingAttributes(missing) = &mismatch.reason {
        proposals.extend(complete_object(site, culprit, missing).unwrap_or_default());
    }
    proposals.extend(as_map_entry(site, whole.0));
    proposals.extend(checks::mend_helm_value(site, culprit.0));
    proposals.extend(calls::misused(site, whole.0));
    let mut faults = Vec::new();
    collect_faults(site, whole, &mut faults);
    match list_in_list(site, culprit) {
        Some(opened) => proposals.push(opened),
        None => proposals.extend(with_peers(site, culprit, &faults)),
    }
    proposals
}

/// Mends at once all parts that have the culprit's fault, since only the first is reported.
fn with_peers<'a>(site: Site<'a>, culprit: Wanted<'_>, faults: &[Wanted<'_>]) -> Vec<Proposal<'a>> {
    let mut proposals = shapes::reshape(site, culprit.0, culprit.1);
    let peers = faults.iter().filter(|(expr, wanted)| !expr.span.overlaps(culprit.0.span) && *wanted == culprit.1);
    for peer in peers.flat_map(|(expr, wanted)| shapes::reshape(site, expr, wanted)) {
        let same = proposals.iter().position(|it| it.title == peer.title && it.confidence <= peer.confidence);
        if let Some(proposal) = same.map(|index| &mut proposals[index]) {
            proposal.rewrite = std::mem::replace(&mut proposal.rewrite, site.rewrite()).and(peer.rewrite);
        }
    }
    proposals
}

/// The innermost parts of a literal that do not fit.
fn collect_faults<'e>(site: Site<'_>, (expr, wanted): Wanted<'e>, faults: &mut Vec<Wanted<'e>>) {
    match (&expr.kind, wanted) {
        (ExprKind::Tuple(elements), Type::List(element) | Type::Set(element)) => {
            elements.iter().for_each(|it| collect_faults(site, (it, element), faults));
        }
        (ExprKind::Object(entries), Type::Map(element)) => {
            entries.iter().for_each(|it| collect_faults(site, (&it.value, element), faults));
        }
        (ExprKind::Object(entries), Type::Object(object)) => {
            let typed = entries.iter().filter_map(|it| Some((&it.value, &object.field(it.key.as_string()?)?.ty)));
            typed.for_each(|part| collect_faults(site, part, faults));
        }
        _ if types::check(&site.value(expr), wanted).is_err() => faults.push((expr, wanted)),
        _ => {}
    }
}

/// `ingress = [{...}]` needs every attribute, but the same written as blocks needs none.
fn as_blocks<'a>(site: Site<'a>, value: &Expr) -> Option<Vec<Proposal<'a>>> {
    let attribute = site.attribute_around(value.span).filter(|attribute| attribute.value.span == value.span)?;
    let body = site.tables()?.body_at(attribute.span).filter(|body| body.resource.is_some())?;
    let schema = body.schema.as_ref()?.attribute(&attribute.name.name)?.as_blocks()?;
    // With no blocks the argument would be left unset, which is not the same as empty.
    let is_literal = matches!(value.kind, ExprKind::Tuple(_) | ExprKind::Object(_));
    let proposals = rewrite::argument_to_blocks(site, attribute, &schema).into_iter();
    Some(proposals.map(|proposal| proposal.at_most(Confidence::certain_if(is_literal))).collect())
}

/// `filter { name = ["x"] }` is a map whose key happens to be named like the block's own argument for keys.
fn as_map_entry<'a>(site: Site<'a>, value: &Expr) -> Option<Proposal<'a>> {
    let block = site.blocks_around(value.span).next().filter(|_| site.type_of(value).is_list_like())?;
    let schema = site.tables()?.body_at(block.kind.span)?.schema.as_ref()?.block(&block.kind.name)?;
    let pair = schema.key_value().filter(|pair| pair.value.required && pair.value.ty.is_list_like())?;
    let is_key = block.body.attribute(&pair.key.name).is_some_and(|it| it.value.span == value.span);
    rewrite::map_like_block(site, block, schema).filter(|_| is_key && block.body.items.len() == 1)
}

fn complete_object<'a>(site: Site<'a>, (expr, wanted): Wanted<'_>, missing: &[Name]) -> Option<Vec<Proposal<'a>>> {
    let (ExprKind::Object(entries), Type::Object(object)) = (&expr.kind, wanted) else { return None };
    let is_written = |name: &Name| entries.iter().any(|entry| entry.has_key(name));
    let fields: Vec<_> =
        missing.iter().map(|name| object.field(name).filter(|_| !is_written(name))).collect::<Option<_>>()?;
    let respell = entries.iter().find_map(|entry| {
        let key = entry.key.as_string().filter(|key| object.field(key).is_none())?;
        let meant = *nearest(key, missing.iter().map(Name::as_str)).first()?;
        Some(
            site.rewrite()
                .rename(entry.key.span, meant)
                .propose(Confidence::likely_if(!are_opposed(key, meant)), format!("Change to `{meant}`")),
        )
    });
    let added = fields.iter().map(|field| format!("{} = {}", object_key(&field.name), placeholder(&field.ty)));
    let title = format!("Add {}, to be filled in", quoted_list(missing, "and"));
    let add = site.add_entries(expr, &added.collect::<Vec<_>>())?.propose(Confidence::Possible, title);
    Some(respell.into_iter().chain([add]).collect())
}

/// `[list]` or `[list, other]` where the elements of one flat list are wanted.
fn list_in_list<'a>(site: Site<'a>, (culprit, element): Wanted<'_>) -> Option<Proposal<'a>> {
    let tuple = site.parent(culprit)?;
    let ExprKind::Tuple(elements) = &tuple.kind else { return None };
    let flat = Type::list(element.clone());
    let values: Vec<_> = elements.iter().map(|element| site.value(element)).collect();
    let fits =
        |value: &types::Value| types::check(value, if value.ty.is_list_like() { &flat } else { element }).is_ok();
    if !site.type_of(culprit).is_list_like() || !values.iter().all(fits) {
        return None;
    }
    let (rewrite, title) = match (elements.as_slice(), site.open_inner_lists(elements)) {
        ([only], _) => (site.unwrap_list(tuple, only), "Remove the brackets round the list"),
        (_, Some(opened)) => (opened, "Remove the brackets of the inner lists"),
        _ if site.is_constant(tuple.span) => return None,
        _ if values.iter().any(|value| value.ty == Type::Any) => {
            (site.pass_to("flatten(", tuple), "Join the lists with `flatten`")
        }
        _ => (site.concatenate(tuple, elements), "Join the lists with `concat`"),
    };
    // `concat` and `flatten` refuse a null list.
    let may_fail =
        elements.len() > 1 && elements.iter().any(|it| site.may_be_null(it) && site.type_of(it).is_list_like());
    Some(rewrite.propose(Confidence::certain_if(!may_fail), title))
}
