//! An attribute or index that the value before it does not have: the value is a list, a set, an object or text.

use super::{instances, repetition, text};
use crate::analysis::Target;
use crate::diagnostic::Span;
use crate::rewrite::Confidence::{self, Likely, Possible};
use crate::rewrite::{Proposal, Site};
use crate::syntax::{ExprKind, Step, StepKind};
use crate::types::Type;

pub fn mend<'a>(site: Site<'a>, base: Span, step: Span, on: &Type) -> Option<Vec<Proposal<'a>>> {
    let traversal = site.exprs_around(step).find(|expr| matches!(expr.kind, ExprKind::Traversal(..)))?;
    let ExprKind::Traversal(_, steps) = &traversal.kind else { return None };
    let (found, is_in_splat) = find_step(steps, step, false)?;
    let base = Span { start: traversal.span.start, end: base.end };
    let reference = site.tables().and_then(|tables| tables.reference_starting(traversal));
    let target = reference.map(|reference| &reference.target);
    // A call round the start of a traversal would take in a splat there, and not its element.
    let call = |function: &str, after: &str, confidence: Confidence, title: &str| {
        let rewrite = site.rewrite().insert(base.start, format!("{function}(")).insert(base.end, format!("){after}"));
        (!is_in_splat).then(|| rewrite.propose(confidence, title))
    };
    let mut proposals = Vec::from_iter(repetition::iterator_for_each_value(site, step));
    proposals.extend(index_in_place_of_splat(site, steps, found));
    match (&found.kind, on) {
        (StepKind::Attribute(_) | StepKind::Index { .. }, Type::String) => {
            let known = site.tables().and_then(|tables| tables.value(base)?.as_str());
            let source = site.file.slice(base);
            let given = match target {
                Some(Target::Variable(name)) if reference.is_some_and(|it| it.whole == base) => {
                    text::text_of_variable(site, name)
                }
                _ => None,
            };
            let sign = text::decoder(source, known.map(|text| text.as_str()))
                .or_else(|| text::decoder(source, Some(given?.as_str())));
            let function = sign.unwrap_or("jsondecode");
            if sign.is_some() || known.is_none() {
                proposals.extend(call(
                    function,
                    "",
                    Confidence::likely_if(sign.is_some()),
                    &format!("Decode the text with `{function}`"),
                ));
            }
            let is_last = found.span.end == traversal.span.end;
            let confidence = Confidence::likely_if(is_position(site, found) || site.file.slice(step) == ".id");
            proposals.extend(is_last.then(|| remove(site, found, confidence)));
        }
        (StepKind::Attribute(name), _) if !on.iterated().is_some_and(|element| may_have(&element, &name.name)) => {}
        (StepKind::Attribute(_), Type::Set(_)) => {
            let wants_all = instances::wants_all(site, traversal);
            proposals.extend(call("one", "", Confidence::likely_if(!wants_all), "Take the only element with `one`"));
            proposals
                .push(site.rewrite().insert(base.end, "[*]").propose(Confidence::likely_if(wants_all), "Add `[*]`"));
        }
        (StepKind::Attribute(_), _) if on.is_list_like() => {
            let is_counted = site.counted_collection(base).is_some_and(|list| site.text(list) == site.file.slice(base));
            // Past the name of a resource, a list of objects is nearly always a nested block that occurs once.
            let is_nested_block =
                !matches!(target, Some(Target::Variable(_))) && site.file.slice(base).matches('.').count() > 1;
            let is_call = matches!(target, Some(Target::Call(_))) && !is_nested_block;
            let is_in_step = is_counted || (is_call && site.repeated_by(base, "count").is_some());
            proposals.extend(instances::index_list(site, traversal, base, is_in_step, is_nested_block));
        }
        (StepKind::Attribute(_), _) if on.is_map_like() && !is_in_splat => {
            proposals.extend(instances::index_map(site, traversal, base, std::iter::empty()));
        }
        (StepKind::Splat { .. }, _) if on.is_map_like() => {
            proposals.extend(instances::index_map(site, traversal, base, std::iter::empty()));
        }
        (StepKind::Index { key, .. }, Type::Set(_)) if site.type_of(key) != Type::String => {
            proposals.extend(call("tolist", "", Likely, "Convert the set with `tolist`"));
        }
        (StepKind::Index { .. }, Type::Map(_) | Type::Mapping(_)) if is_position(site, found) => {
            proposals.extend(call("values", "", Possible, "Take the map's values"));
        }
        (StepKind::Index { .. }, Type::Object(_) | Type::Number | Type::Bool) if is_position(site, found) => {
            proposals.push(remove(site, found, Likely));
        }
        _ => {}
    }
    Some(proposals)
}

/// `list[*].id[0]` indexes each `id`, where the first of them all was meant: `list[0].id`.
fn index_in_place_of_splat<'a>(site: Site<'a>, steps: &[Step], index: &Step) -> Option<Proposal<'a>> {
    let splat = steps.last()?;
    let (StepKind::Splat { each, .. }, StepKind::Index { key, .. }) = (&splat.kind, &index.kind) else { return None };
    let first = each.first().filter(|first| first.span != index.span && index.span.end == splat.span.end)?;
    let key = format!("[{}]", site.text(key).trim_start_matches('.'));
    let rewrite = site.rewrite().replace(Span { end: first.span.start, ..splat.span }, &key).replace(index.span, "");
    is_position(site, index).then(|| rewrite.propose(Likely, format!("Put `{key}` in place of the splat")))
}

/// The step that holds `span`, and whether a splat leads to it.
fn find_step(steps: &[Step], span: Span, is_in_splat: bool) -> Option<(&Step, bool)> {
    let step = steps.iter().find(|step| step.span.contains(span))?;
    match &step.kind {
        StepKind::Splat { each, .. } if step.span != span => find_step(each, span, true),
        _ => Some((step, is_in_splat)),
    }
}

fn may_have(element: &Type, name: &str) -> bool {
    match element {
        Type::Object(object) => object.field(name).is_some(),
        other => other.is_map_like() || *other == Type::Any,
    }
}

fn is_position(site: Site<'_>, step: &Step) -> bool {
    matches!(&step.kind, StepKind::Index { key, .. } if matches!(site.text(key), "0" | "count.index"))
}

fn remove<'a>(site: Site<'a>, step: &Step, confidence: Confidence) -> Proposal<'a> {
    site.rewrite().replace(step.span, "").propose(confidence, format!("Remove `{}`", site.file.slice(step.span)))
}
