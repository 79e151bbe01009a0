//! Arguments of the language itself that take one fixed form, and those that cannot be set.

use crate::diagnostic::{Code, Span};
use crate::rewrite::Confidence::{Certain, Likely, Possible};
use crate::rewrite::{Proposal, Site};
use crate::schema::ResourceKind;
use crate::syntax::ExprKind;

pub fn mend<'a>(site: Site<'a>, code: Code, span: Span) -> Option<Proposal<'a>> {
    let attribute = site.attribute_around(span)?;
    let name = attribute.name.name.as_str();
    if code == Code::ReadOnlyArgument && attribute.span.start == span.start {
        return Some(site.rewrite().remove_item(attribute.span).propose(Possible, format!("Remove `{name}`")));
    }
    let expr = site.exprs_around(span).next()?;
    let is_whole = expr.span == attribute.value.span;
    let is_type = code == Code::InvalidTypeConstraint;
    match (name, &expr.kind) {
        (_, ExprKind::Object(_))
            if is_type && site.parent(expr).is_none_or(|parent| matches!(parent.kind, ExprKind::Object(_))) =>
        {
            Some(site.pass_to("object(", expr).propose(Likely, "Change to `object({...})`"))
        }
        (_, ExprKind::Tuple(elements)) if is_type && is_whole && elements.len() == 1 => {
            let list = site.rewrite().replace(expr.span, format!("list({})", site.text(&elements[0])));
            Some(list.propose(Possible, "Change to `list(...)`"))
        }
        ("ignore_changes", ExprKind::Variable(word)) if is_whole && word.eq_ignore_ascii_case("all") => {
            Some(site.rewrite().replace(expr.span, "all").propose(Certain, "Change to `all`"))
        }
        ("depends_on" | "ignore_changes" | "replace_triggered_by", _) if is_whole && expr.as_reference().is_some() => {
            // Only `depends_on` may list a value. The others cannot be computed at all.
            let is_value = expr
                .as_reference()
                .is_some_and(|(root, _)| ["var", "local", "module", "each"].contains(&root.as_str()));
            (name == "depends_on" || !is_value)
                .then(|| site.wrap_in_list(expr).propose(Certain, "Wrap the reference in a list"))
        }
        ("ignore_changes", _) if site.text(&attribute.value) == "[\"*\"]" => {
            Some(site.rewrite().replace(attribute.value.span, "all").propose(Certain, "Change to `all`"))
        }
        ("depends_on", ExprKind::Traversal(_, steps)) if code == Code::InvalidReference => {
            // To depend on more of a module than one output may close a cycle.
            let root = expr.as_reference()?.0;
            let names_in_address = if root == "module" || ResourceKind::from_keyword(root).is_some() { 2 } else { 1 };
            let attribute = steps.iter().filter(|step| step.attribute().is_some()).nth(names_in_address)?;
            let rewrite = site.rewrite().replace(Span { start: attribute.span.start, ..expr.span }, "");
            Some(rewrite.propose(Certain, "Depend on the whole object"))
        }
        (_, ExprKind::Tuple(elements)) if elements.len() == 1 => {
            let is_text = elements[0].as_string().is_some()
                && site.is_constant(span)
                && matches!(code, Code::InvalidSource | Code::InvalidVersion);
            let is_provider = name == "provider" && is_whole && elements[0].as_reference().is_some();
            (is_text || is_provider)
                .then(|| site.unwrap_list(expr, &elements[0]).propose(Certain, "Remove the brackets round the value"))
        }
        _ => None,
    }
}
