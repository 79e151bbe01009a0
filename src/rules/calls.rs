//! An argument that a function refuses.

use super::{legacy, shapes};
use crate::diagnostic::Span;
use crate::functions;
use crate::rewrite::Confidence::{self, Certain, Likely, Possible};
use crate::rewrite::{Proposal, Rewrite, Site};
use crate::syntax::{self, BinaryOperator, Call, Expr, ExprKind};
use crate::types::{self, Type};

pub fn refused<'a>(site: Site<'a>, expr: &Expr, argument: Option<usize>) -> Option<Vec<Proposal<'a>>> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    if call.expands_last {
        return None;
    }
    let found: Vec<Type> = call.arguments.iter().map(|argument| site.type_of(argument)).collect();
    let (first, first_type) = (call.arguments.first()?, found.first()?);
    let propose = |rewrite: Rewrite<'a>, confidence, title: &str| Some(vec![rewrite.propose(confidence, title)]);
    match functions::name_in(call) {
        "merge" => merge(site, call, &found),
        "concat" => concat(site, call, &found),
        "coalescelist" if found.iter().any(Type::is_list_like) => concat(site, call, &found),
        "coalesce" if first_type.element().is_some() => {
            let fallback = call.arguments.get(argument?).filter(|it| shapes::is_empty_literal(it))?;
            Some(shapes::reshape(site, fallback, first_type))
        }
        // `list("a", "b")` and `map("a", 1)`, renamed as Terraform's advice seems to say.
        "tomap" if found.len() > 1 && first_type.is_primitive() => legacy::removed_function(site, expr),
        name @ ("toset" | "tolist" | "flatten") if found.len() > 1 => {
            let rewrite = site.rewrite().insert(first.span.start, "[").wrap(call.arguments.last()?, "", "]");
            let is_sure = name == "flatten" || found.iter().all(Type::is_primitive);
            propose(rewrite, if is_sure { Certain } else { Possible }, "Put the arguments in one list")
        }
        "contains" if let Some(swapped) = misused(site, first) => Some(vec![swapped]),
        "toset" | "tolist" if let Some(mended) = misused(site, first) => Some(vec![mended]),
        _ if argument.is_some_and(|index| index > 0) => None,
        "one" | "element" if is_read_as_object(site, expr, first_type) => {
            Some(vec![remove_call(site, expr, call, first)])
        }
        "contains" if *first_type == Type::String => {
            let search = site.rewrite().rename(call.name.span, "strcontains");
            let as_list = shapes::reshape(site, first, &Type::list(Type::Any)).into_iter().map(|it| it.at_most(Likely));
            Some([search.propose(Likely, "Search the text with `strcontains`")].into_iter().chain(as_list).collect())
        }
        "element" | "slice" | "index" if matches!(first_type, Type::Set(_)) => {
            propose(site.pass_to("tolist(", first), Likely, "Convert the set with `tolist`")
        }
        "contains" if first_type.is_map_like() => Some(vec![
            site.pass_to("keys(", first).propose(Likely, "Look among the map's keys"),
            site.pass_to("values(", first).propose(Possible, "Look among the map's values"),
        ]),
        "element" | "slice" | "index" | "toset" | "tolist" | "one" | "sum" | "flatten" | "distinct"
            if first_type.is_map_like() =>
        {
            propose(site.pass_to("values(", first), Likely, "Take the map's values")
        }
        "toset" | "tolist" | "flatten" if first_type.is_primitive() => {
            Some(shapes::reshape(site, first, &Type::list(Type::Any)))
        }
        "lookup" | "keys" | "values" | "tomap" if !first_type.is_map_like() => {
            Some(shapes::reshape(site, first, &Type::map(Type::Any)))
        }
        _ => None,
    }
}

/// An argument or operand of the wrong type, where it is the call or the operator round it that is wrong.
pub fn misused<'a>(site: Site<'a>, argument: &Expr) -> Option<Proposal<'a>> {
    let outer = site.parent(argument)?;
    let is_list = |expr: &Expr| site.type_of(expr).is_list_like();
    let call = match &outer.kind {
        ExprKind::Binary(BinaryOperator::Add, left, right) if is_list(left) && is_list(right) => {
            let joined = format!("concat({}, {})", site.text(left), site.text(right));
            return Some(site.rewrite().replace(outer.span, joined).propose(Likely, "Join the lists with `concat`"));
        }
        ExprKind::Call(call) if !call.expands_last => call,
        _ => return None,
    };
    let without_call = |kept: &Expr| remove_call(site, outer, call, kept);
    match (functions::name_in(call), call.arguments.as_slice()) {
        ("join", [list, separator]) if is_list(list) && site.type_of(separator).is_primitive() => {
            Some(swap(site, list, separator).propose(Certain, "Put the separator first"))
        }
        ("contains", [item, list]) if is_list(list) && site.type_of(item).is_primitive() => {
            Some(swap(site, item, list).propose(Likely, "Put the list first"))
        }
        ("toset" | "tolist", [map]) if matches!(site.type_of(map), Type::Map(_)) => {
            let is_for_each = site.attribute_around(outer.span).is_some_and(|it| it.name.name == "for_each");
            Some(match is_for_each && site.parent(outer).is_none() {
                true => without_call(map),
                false => site.pass_to("values(", map).propose(Likely, "Take the map's values"),
            })
        }
        ("max" | "min", [list]) if types::check(&site.value(list), &Type::list(Type::Number)).is_ok() => {
            let rewrite = without_last_comma(site, call, site.rewrite().wrap(list, "", "..."));
            Some(rewrite.propose(Certain, "Pass the elements of the list, with `...`"))
        }
        ("split", [_, list]) if is_list(list) => Some(without_call(list)),
        ("jsondecode" | "yamldecode", [decoded]) if !site.type_of(decoded).is_primitive() => {
            Some(without_call(decoded))
        }
        _ => None,
    }
}

/// No comma may follow `...`.
fn without_last_comma<'a>(site: Site<'a>, call: &Call, rewrite: Rewrite<'a>) -> Rewrite<'a> {
    let Some(last) = call.arguments.last() else { return rewrite };
    let gap = site.file.slice(Span { start: last.span.end, ..call.parentheses });
    let comments = syntax::comments(gap);
    let mut commas = gap.match_indices(',').map(|(at, _)| Span::new(at, at + 1));
    match commas.find(|comma| !comments.iter().any(|comment| comment.contains(*comma))) {
        Some(comma) => {
            let is_before_closing = gap[comma.end as usize..].trim_start_matches(' ') == ")";
            let end = if is_before_closing { call.parentheses.end - 1 } else { last.span.end + comma.end };
            rewrite.replace(Span { end, ..comma.shifted(last.span.end as i32) }, "")
        }
        None => rewrite,
    }
}

fn swap<'a>(site: Site<'a>, first: &Expr, second: &Expr) -> Rewrite<'a> {
    site.rewrite().substitute_expr(first.span, second).substitute_expr(second.span, first)
}

fn remove_call<'a>(site: Site<'a>, expr: &Expr, call: &Call, kept: &Expr) -> Proposal<'a> {
    site.rewrite().substitute_expr(expr.span, kept).propose(Likely, format!("Remove the call of `{}`", call.name.name))
}

/// Whether an attribute is read from a call that its argument has itself, as when a block has become an object.
fn is_read_as_object(site: Site<'_>, call: &Expr, argument: &Type) -> bool {
    let (Type::Object(object), Some(ExprKind::Traversal(_, steps))) = (argument, site.parent(call).map(|it| &it.kind))
    else {
        return false;
    };
    steps.first().and_then(|step| step.attribute()).is_some_and(|name| object.field(&name.name).is_some())
}

fn merge<'a>(site: Site<'a>, call: &Call, found: &[Type]) -> Option<Vec<Proposal<'a>>> {
    let holds_maps =
        |ty: &Type| ty.is_list_like() && ty.iterated().is_some_and(|it| it.is_map_like() || it == Type::Any);
    let expand = |list: &Expr, ty: &Type, open: &str, close: &str| match ty {
        Type::Set(_) => site.rewrite().wrap(list, &format!("{open}tolist("), &format!(")...{close}")),
        _ => site.rewrite().wrap(list, open, &format!("...{close}")),
    };
    if let ([only], [ty]) = (call.arguments.as_slice(), found)
        && holds_maps(ty)
    {
        let rewrite = without_last_comma(site, call, expand(only, ty, "", ""));
        return Some(vec![rewrite.propose(Certain, "Merge the elements of the list, with `...`")]);
    }
    if found.len() > 1
        && found.iter().any(Type::is_list_like)
        && found.iter().all(|ty| ty.is_list_like() || *ty == Type::Any)
    {
        let rewrite = sets_to_lists(site.rewrite().rename(call.name.span, "concat"), call, found);
        let wants_map =
            site.exprs_around(call.parentheses).next().and_then(|it| site.wanted(it)).is_some_and(Type::is_map_like);
        // Lists of maps may as well be meant to become one map.
        let may_be_maps = |ty: &Type| *ty == Type::Any || holds_maps(ty);
        let confidence = if wants_map { Possible } else { Confidence::certain_if(!found.iter().any(may_be_maps)) };
        return Some(vec![rewrite.propose(confidence, "Join the lists with `concat`")]);
    }
    let (argument, ty) = call.arguments.iter().zip(found).find(|(_, ty)| !ty.is_map_like() && **ty != Type::Any)?;
    let merged = (holds_maps(ty) && !shapes::is_empty_literal(argument))
        .then(|| expand(argument, ty, "merge(", ")").propose(Likely, "Merge the elements of the list, with `...`"));
    Some(merged.into_iter().chain(shapes::reshape(site, argument, &Type::map(Type::Any))).collect())
}

fn concat<'a>(site: Site<'a>, call: &Call, found: &[Type]) -> Option<Vec<Proposal<'a>>> {
    if found.iter().any(Type::is_map_like) && found.iter().all(|ty| ty.is_map_like() || *ty == Type::Any) {
        return Some(vec![
            site.rewrite().rename(call.name.span, "merge").propose(Likely, "Merge the maps with `merge`"),
        ]);
    }
    let mut rewrite = sets_to_lists(site.rewrite(), call, found);
    let mut confidence = Certain;
    let mut title = "Convert the set with `tolist`";
    let elements: Vec<Type> = found.iter().filter(|ty| ty.is_list_like()).filter_map(Type::iterated).collect();
    for (argument, ty) in call.arguments.iter().zip(found).filter(|(_, ty)| !ty.is_list_like() && **ty != Type::Any) {
        let is_like_the_rest = shapes::is_empty_literal(argument)
            || elements.iter().all(|element| types::unify(&[element.clone(), ty.clone()]).is_some());
        let reading =
            shapes::reshape(site, argument, &Type::list(Type::Any)).into_iter().max_by_key(|it| it.confidence)?;
        // With no list at all, the call may be meant to join strings.
        confidence =
            confidence.min(if is_like_the_rest && !elements.is_empty() { reading.confidence } else { Possible });
        rewrite = rewrite.and(reading.rewrite);
        title = "Make a list of each argument";
    }
    Some(vec![rewrite.propose(confidence, title)])
}

fn sets_to_lists<'a>(rewrite: Rewrite<'a>, call: &Call, found: &[Type]) -> Rewrite<'a> {
    let sets = call.arguments.iter().zip(found).filter(|(_, ty)| matches!(ty, Type::Set(_)));
    sets.fold(rewrite, |rewrite, (set, _)| rewrite.wrap(set, "tolist(", ")"))
}
