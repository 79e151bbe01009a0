//! Arguments of the language itself that take one fixed form, and those that cannot be set.

use crate::diagnostic::{Code, Diagnostic};
use crate::rewrite::Confidence::{Certain, Likely, Possible};
use crate::rewrite::{Proposal, Site};
use crate::syntax::ExprKind;

pub fn mend<'a>(site: Site<'a>, diagnostic: &Diagnostic) -> Option<Proposal<'a>> {
    let span = diagnostic.location.span;
    let attribute = site.attribute_around(span)?;
    let name = attribute.name.name.as_str();
    if diagnostic.code == Code::ReadOnlyArgument && attribute.span.start == span.start {
        return Some(site.rewrite().remove_item(attribute.span).propose(Possible, format!("Remove `{name}`")));
    }
    let expr = site.expr(span)?;
    let is_whole = expr.span == attribute.value.span;
    let is_type = diagnostic.code == Code::InvalidTypeConstraint;
    match (name, &expr.kind) {
        (_, ExprKind::Object(_)) if is_type && site.parent(expr).is_none_or(|parent| matches!(parent.kind, ExprKind::Object(_))) => {
            Some(site.pass_to("object(", expr).propose(Likely, "Change to `object({...})`"))
        }
        (_, ExprKind::Tuple(elements)) if is_type && is_whole && elements.len() == 1 => {
            let list = site.rewrite().replace(span, format!("list({})", site.text(&elements[0])));
            Some(list.propose(Possible, "Change to `list(...)`"))
        }
        ("depends_on" | "ignore_changes" | "replace_triggered_by", _) if is_whole && expr.as_reference().is_some() => {
            Some(site.wrap_in_list(expr).propose(Certain, "Wrap the reference in a list"))
        }
        (_, ExprKind::Tuple(elements)) if elements.len() == 1 => {
            let is_text = elements[0].as_string().is_some() && site.is_constant(span) && matches!(diagnostic.code, Code::InvalidSource | Code::InvalidVersion);
            let is_provider = name == "provider" && is_whole && elements[0].as_reference().is_some();
            (is_text || is_provider).then(|| site.unwrap_list(expr, &elements[0]).propose(Certain, "Remove the brackets round the value"))
        }
        _ => None,
    }
}
