//! A structure where text is wanted.

use crate::analysis::Target;
use crate::rewrite::Confidence::{self, Likely, Possible};
use crate::rewrite::{Precedence, Proposal, Site};
use crate::rules::shapes::{self, Candidates};
use crate::syntax::{Expr, ExprKind};
use crate::types::Type;

/// A collection or structure inside a string template.
pub fn interpolated<'a>(site: Site<'a>, expr: &Expr) -> Vec<Proposal<'a>> {
    let mut proposals = shapes::reshape(site, expr, &Type::String);
    if proposals.iter().all(|proposal| proposal.confidence < Likely) {
        proposals.iter_mut().filter(|it| it.title == JOIN).for_each(|it| it.confidence = Likely);
    }
    proposals
}

const JOIN: &str = "Join the elements with commas";

/// A collection or structure where a string is wanted, or a collection of them where strings are.
pub fn to_text(candidates: &mut Candidates<'_, '_>) {
    let (site, expr, ty) = (candidates.site, candidates.expr, candidates.found.ty.clone());
    let element = ty.iterated().unwrap_or(Type::Any);
    let can_be_joined =
        |ty: &Type| ty.is_list_like() && ty.iterated().is_none_or(|it| it.is_primitive() || it == Type::Any);
    let is_structured = |ty: &Type| ty.is_list_like() || ty.is_map_like();
    match candidates.wanted {
        Type::String if is_structured(&ty) => {
            pick_attribute(candidates, &ty, Reach::Direct);
            if can_be_joined(&ty) {
                candidates.add(site.pass_to("join(\",\", ", expr), Possible, JOIN);
            }
            let is_map_value = site.parent(expr).is_some_and(|parent| matches!(parent.kind, ExprKind::Object(_)));
            let is_document = !can_be_joined(&ty) && !is_resource(site, expr) && is_meant_as_document(site, expr, &ty);
            let confidence = Confidence::likely_if((is_map_value || is_document) && !candidates.has_best_guess());
            candidates.add(site.pass_to("jsonencode(", expr), confidence, "Encode the value with `jsonencode`");
        }
        Type::List(wanted) | Type::Set(wanted) if **wanted == Type::String => match &ty {
            _ if ty.is_list_like() => pick_attribute(candidates, &element, Reach::EachElement),
            Type::Map(_) | Type::Mapping(_) => pick_attribute(candidates, &element, Reach::EachValue),
            _ if is_resource(site, expr) => pick_attribute(candidates, &ty, Reach::IntoList),
            _ => {}
        },
        Type::Map(wanted) if **wanted == Type::String && ty.is_map_like() => {
            if can_be_joined(&element) && element != Type::Any {
                let joined = site.map_values(expr, |value| format!("join(\",\", {value})"));
                candidates.add(joined, Possible, "Join each list with commas");
            }
            // A string must not gain the quotes of JSON.
            let encoded = site.map_values(expr, |value| match is_structured(&element) {
                true => format!("jsonencode({value})"),
                false => format!("try(tostring({value}), jsonencode({value}))"),
            });
            candidates.add(
                encoded,
                Confidence::likely_if(!candidates.has_best_guess()),
                "Encode each value with `jsonencode`",
            );
        }
        _ => {}
    }
}

/// Whether a structure has several parts, or stands in a template or in an argument that is named like a document.
fn is_meant_as_document(site: Site<'_>, expr: &Expr, ty: &Type) -> bool {
    const WORDS: [&str; 20] = [
        "body",
        "config",
        "configuration",
        "content",
        "data",
        "definition",
        "document",
        "input",
        "json",
        "manifest",
        "metadata",
        "parameter",
        "pattern",
        "payload",
        "policy",
        "rule",
        "schema",
        "setting",
        "string",
        "value",
    ];
    let argument = site.attribute_around(expr.span).map_or("", |attribute| &attribute.name.name);
    let has_several_parts = |ty: &Type| matches!(ty, Type::Object(object) if object.fields.len() > 1);
    argument.split('_').any(|word| WORDS.contains(&word.trim_end_matches('s')))
        || has_several_parts(ty)
        || ty.iterated().is_some_and(|element| has_several_parts(&element))
        || site.parent(expr).is_some_and(|parent| matches!(parent.kind, ExprKind::Template(_)))
}

fn is_resource(site: Site<'_>, expr: &Expr) -> bool {
    matches!(site.target(expr), Some((Target::Resource(_) | Target::Call(_), _)))
}

/// How an attribute is read from an expression.
#[derive(Clone, Copy)]
enum Reach {
    /// `x.id`
    Direct,
    /// `x[*].id`
    EachElement,
    /// `values(x)[*].id`
    EachValue,
    /// `[x.id]`
    IntoList,
}

/// A whole resource, of type `ty`, where one of its attributes is wanted.
fn pick_attribute(candidates: &mut Candidates<'_, '_>, ty: &Type, reach: Reach) {
    let (site, expr) = (candidates.site, candidates.expr);
    let Type::Object(object) = ty else { return };
    if matches!(expr.kind, ExprKind::Object(_) | ExprKind::Tuple(_)) {
        return;
    }
    let argument = site.attribute_around(expr.span).map_or("", |attribute| &attribute.name.name);
    let last_word = argument.rsplit('_').next().unwrap_or_default().trim_end_matches('s');
    let is_text = |name: &&str| object.field(name).is_some_and(|field| field.ty == Type::String);
    let best = ["json", last_word, "rendered"].into_iter().find(is_text).or(Some(argument).filter(is_text));
    let usual = ["id", "arn", "name"].into_iter().filter(is_text).filter(|name| Some(*name) != best);
    for name in best.into_iter().chain(usual) {
        let rewrite = match reach {
            Reach::EachValue => site.rewrite().wrap(expr, "values(", &format!(")[*].{name}")),
            Reach::IntoList => site.rewrite().wrap(expr, "[", &format!(".{name}]")),
            Reach::EachElement if Precedence::of(expr) != Precedence::Splat => {
                site.append_steps(expr, &format!("[*].{name}"))
            }
            Reach::Direct | Reach::EachElement => site.append_steps(expr, &format!(".{name}")),
        };
        candidates.add(rewrite, Confidence::likely_if(Some(name) == best), format!("Use the attribute `{name}`"));
    }
}
