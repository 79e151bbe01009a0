//! Branches with no type in common, and comparisons of types that are never equal.

use super::repetition::reads_into_element;
use super::shapes::{self, is_empty_literal};
use crate::functions;
use crate::rewrite::Confidence::{self, Likely};
use crate::rewrite::{Precedence, Proposal, Site};
use crate::syntax::{BinaryOperator, Expr, ExprKind};
use crate::types::{self, Number, Type, Value};

const TAKE_LISTS: [&str; 6] = ["concat", "flatten", "compact", "distinct", "toset", "tolist"];

pub fn branches<'a>(site: Site<'a>, expr: &Expr) -> Option<Vec<Proposal<'a>>> {
    let ExprKind::Conditional(choice) = &expr.kind else { return None };
    let argument =
        site.attribute_around(expr.span).filter(|it| it.value.span == expr.span).map(|it| it.name.name.as_str());
    let (function, wanted) = (site.function_taking(expr), site.wanted(expr));
    let takes_lists = function.is_some_and(|name| TAKE_LISTS.contains(&name));
    let iterates_objects =
        argument == Some("for_each") && site.blocks_around(expr.span).next().is_some_and(reads_into_element);
    let suits = |ty: &Type| match (argument, wanted) {
        (Some("count"), _) => ty.is_primitive(),
        // The attributes of one object are not the elements that the block reads from.
        (Some("for_each"), _) => {
            !(ty.is_primitive() || iterates_objects && ty.is_map_like() && ty.parts().any(Type::is_primitive))
        }
        _ if takes_lists => ty.is_list_like(),
        _ if function == Some("merge") => ty.is_map_like(),
        (_, wanted) => wanted.is_none_or(|wanted| types::check(&Value::unknown(ty.clone()), wanted).is_ok()),
    };
    // Elsewhere, `[]` beside one object may mean a list of it or none.
    let takes_objects = wanted.is_some() || function == Some("merge") || argument == Some("for_each");
    let mut proposals = Vec::new();
    for (odd, other) in [(&choice.when_false, &choice.when_true), (&choice.when_true, &choice.when_false)] {
        let (found, kept) = (site.type_of(odd), site.type_of(other));
        // An empty collection yields to a full one.
        let is_kept_empty = is_empty(other) && !kept.is_primitive();
        if !suits(&kept) || (is_kept_empty && !is_empty(odd) && !found.is_primitive() && suits(&found)) {
            continue;
        }
        if is_empty(odd) {
            let empties = [("[]", Type::tuple(Vec::new())), ("{}", Type::object(Vec::new()))];
            let empty = empties.into_iter().find(|(_, ty)| types::unify(&[ty.clone(), kept.clone()]).is_some());
            let confidence = match found.is_primitive() {
                // Beside a splat, `""` is as likely to stand for one of its elements.
                true => Confidence::likely_if(!suits(&found) || Precedence::of(other) != Precedence::Splat),
                // An empty object is there, with its defaults, where `[]` may have meant none.
                false if matches!(wanted, Some(Type::Object(_))) => Confidence::Likely,
                false => Confidence::certain_if(!is_kept_empty && (takes_objects || !matches!(kept, Type::Object(_)))),
            };
            let change = |text: &str, confidence| {
                site.rewrite().replace(odd.span, text).propose(confidence, format!("Change to `{text}`"))
            };
            proposals.extend(empty.as_ref().map(|(text, _)| change(text, confidence)));
            proposals
                .extend((argument != Some("for_each")).then(|| change("null", Confidence::likely_if(empty.is_none()))));
            continue;
        }
        // What the other branch is as a collection, since a tuple of another length agrees with it too.
        let wanted = match kept.iterated() {
            Some(element) if kept.is_list_like() => Type::list(element),
            None if kept.is_list_like() => Type::list(Type::Any),
            _ => kept.clone(),
        };
        let is_unwrapping = matches!(&odd.kind, ExprKind::Tuple(elements) if elements.len() == 1);
        let most =
            Confidence::likely_if(!suits(&found) || kept.is_list_like() || (is_unwrapping && !kept.is_primitive()));
        proposals.extend(shapes::reshape(site, odd, &wanted).into_iter().map(|proposal| proposal.at_most(most)));
    }
    Some(proposals)
}

/// An empty literal, also in a conversion such as `toset([])`.
fn is_empty(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Call(call) if ["tolist", "toset", "tomap"].contains(&functions::name_in(call)) => {
            call.arguments.iter().all(is_empty_literal)
        }
        _ => is_empty_literal(expr),
    }
}

pub fn comparison<'a>(site: Site<'a>, expr: &Expr) -> Option<Vec<Proposal<'a>>> {
    let ExprKind::Binary(operator, left, right) = &expr.kind else { return None };
    let is_equal = *operator == BinaryOperator::Equal;
    [(left, right), (right, left)].into_iter().find_map(|(value, literal)| {
        let ty = site.type_of(value);
        let change =
            |text: &str| site.rewrite().replace(literal.span, text).propose(Likely, format!("Compare with `{text}`"));
        let convert = |function: &str| {
            site.pass_to(&format!("{function}("), literal)
                .propose(Likely, format!("Convert the literal with `{function}`"))
        };
        let has_elements_of = |element: &Type| site.type_of(literal).iterated().as_ref() == Some(element);
        let proposal = match (&ty, &literal.kind) {
            _ if is_empty_literal(literal) && ty.element().is_some() => by_length(site, expr, value, is_equal),
            (Type::List(element), ExprKind::Tuple(_)) if has_elements_of(element) => convert("tolist"),
            (Type::Set(element), ExprKind::Tuple(_)) if has_elements_of(element) => convert("toset"),
            (Type::Map(element), ExprKind::Object(_)) if has_elements_of(element) => convert("tomap"),
            (Type::Bool, ExprKind::String(text)) if text == "true" || text == "false" => change(text),
            (Type::Number, ExprKind::String(text)) => change(&Number::parse(text)?.to_string()),
            (Type::String, ExprKind::Bool(_) | ExprKind::Number(_)) => change(&format!("\"{}\"", site.text(literal))),
            _ => return None,
        };
        Some(vec![proposal])
    })
}

/// `x == []` to `length(x) == 0`. A null compared without failing before, and must still.
fn by_length<'a>(site: Site<'a>, comparison: &Expr, value: &Expr, is_equal: bool) -> Proposal<'a> {
    let text = Precedence::Conditional.operand(site.file, value);
    let (test, precedence) = if is_equal { ("== 0", Precedence::Equality) } else { ("> 0", Precedence::Comparison) };
    let (new, precedence) = match site.may_be_null(value) {
        false => (format!("length({text}) {test}"), precedence),
        true => (format!("try(length({text}) {test}, {})", !is_equal), Precedence::Primary),
    };
    site.rewrite().substitute(comparison.span, &new, precedence).propose(Likely, format!("Test `length(...) {test}`"))
}
