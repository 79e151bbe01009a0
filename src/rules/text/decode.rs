//! Text where a structure is wanted, and one primitive where another is.

use crate::analysis::Target;
use crate::functions;
use crate::rewrite::Confidence::{self, Likely};
use crate::rewrite::{Precedence, Rewrite, Site, is_listing};
use crate::rules::shapes::Candidates;
use crate::syntax::{self, Expr, ExprKind, FileKind, Name, TemplatePartKind};
use crate::types::{Type, Value};

fn called(expr: &Expr) -> Option<&str> {
    functions::called_by(expr.unwrapped()).map(|function| function.name)
}

/// Whether there is a sign that a string is not one element: that it holds several values, or stands for none.
pub fn may_hold_several(site: Site<'_>, expr: &Expr, value: &Value) -> bool {
    let source = site.source(expr).1;
    let is_made = match &source.kind {
        ExprKind::Template(parts) => parts.iter().any(|part| match &part.kind {
            TemplatePartKind::Literal(text) => text.contains(','),
            TemplatePartKind::Interpolation(inner) => called(inner) == Some("join"),
            _ => false,
        }),
        _ => matches!(called(source), Some("join" | "file" | "templatefile" | "jsonencode" | "yamlencode")),
    };
    let is_encoded = decoder(site.text(expr), None).is_some() && expr.as_string().is_none();
    // These would do nothing to a list of one.
    let is_used_as_several = site.function_taking(expr).is_some_and(|function| {
        ["join", "sort", "distinct", "reverse", "slice", "chunklist", "index", "sum"].contains(&function)
    });
    let is_meant_as_several = !value.is_known() && (is_used_as_several || is_named_as_several(expr));
    value.ty == Type::String
        && (is_made
            || is_encoded
            || is_meant_as_several
            || known_text(site, expr, value).is_some_and(|text| is_listing(&text)))
}

/// `var.subnet_ids` or `local.zone_list`, but not `var.address`.
fn is_named_as_several(expr: &Expr) -> bool {
    let last = expr.unwrapped().as_reference().and_then(|(_, steps)| steps.last()?.attribute());
    last.is_some_and(|name| is_plural(&name.name))
}

pub fn is_plural(name: &str) -> bool {
    let ends_with = |endings: &[&str]| endings.iter().any(|end| name.ends_with(end));
    ends_with(&["s", "list", "csv"]) && !ends_with(&["ss", "us"])
}

/// The constant text of a string, or else that of the variable that it is.
pub fn known_text(site: Site<'_>, expr: &Expr, value: &Value) -> Option<Name> {
    let given = || text_of_variable(site, site.variable(expr)?);
    value.as_str().or_else(given).cloned()
}

/// The string that a value file gives a variable, or else its default.
pub fn text_of_variable<'a>(site: Site<'a>, name: &Name) -> Option<&'a Name> {
    let last_first = site.analysis.uses(&Target::Variable(name.clone())).iter().rev();
    let outside = last_first.take_while(|(file, _)| file.kind != FileKind::Config);
    let set = outside
        .filter(|(file, _)| file.kind == FileKind::Values)
        .find_map(|(file, set)| Site { file, ..site }.attribute_around(set.span)?.value.as_string());
    set.or_else(|| site.analysis.interface.variables.get(name)?.default.as_ref()?.as_str())
}

/// The function that would decode the text that is written as `source`, if there is a sign of one.
pub fn decoder(source: &str, text: Option<&str>) -> Option<&'static str> {
    let source = source.to_ascii_lowercase();
    match text {
        Some(text) => {
            let decoded = serde_json::from_str::<serde_json::Value>(text).ok();
            decoded.filter(|value| value.is_array() || value.is_object()).map(|_| "jsondecode")
        }
        None if source.contains("yaml") || source.contains(".yml") => Some("yamldecode"),
        None => {
            let is_document = [".content", "_body", ".body", "secret_string"].iter().any(|end| source.ends_with(end));
            (is_document || source.contains("json") || source.trim_start_matches("core::").starts_with("file("))
                .then_some("jsondecode")
        }
    }
}

/// A primitive where something else is wanted, and anything where a bool is.
pub fn from_text(candidates: &mut Candidates<'_, '_>) {
    let (site, expr, wanted) = (candidates.site, candidates.expr, candidates.wanted);
    let text = known_text(site, expr, &candidates.found);
    match (&candidates.found.ty, wanted) {
        (Type::String, Type::Bool) => {
            let literal = match expr.as_string().map(|text| text.to_ascii_lowercase()).as_deref() {
                Some("true" | "yes" | "on" | "enabled") => "true",
                Some("false" | "no" | "off" | "disabled") => "false",
                _ => return,
            };
            candidates.add(site.write_literal(expr, literal), Likely, format!("Change to `{literal}`"));
        }
        (Type::Number, Type::Bool) if matches!(site.text(expr), "0" | "1") => {
            let literal = (site.text(expr) == "1").to_string();
            candidates.add(site.write_literal(expr, &literal), Likely, format!("Change to `{literal}`"));
        }
        (found, Type::Bool) if candidates.can_compute && (*found == Type::Number || found.element().is_some()) => {
            let (test, title) = match found {
                Type::Number => {
                    (format!("{} > 0", Precedence::Sum.operand(site.file, expr)), "Test whether it is above 0")
                }
                _ => (format!("length({}) > 0", site.text(expr)), "Test whether it has elements"),
            };
            let confidence = Confidence::likely_if(called(expr) == Some("length"));
            candidates.add(site.rewrite().substitute(expr.span, &test, Precedence::Comparison), confidence, title);
        }
        (Type::Bool, Type::Number) if candidates.can_compute => {
            candidates.add(one_or_zero(site, expr), Likely, "Change to 1 if it is true, and 0 if not");
        }
        (Type::String, _) if !wanted.is_primitive() && candidates.can_compute => decode(candidates, text.as_deref()),
        (Type::String, _) if wanted.is_list_like() => split_literal(candidates),
        _ => {}
    }
}

/// `condition ? 1 : 0`
pub fn one_or_zero<'a>(site: Site<'a>, condition: &Expr) -> Rewrite<'a> {
    let text = format!("{} ? 1 : 0", Precedence::Or.operand(site.file, condition));
    site.rewrite().substitute(condition.span, &text, Precedence::Conditional)
}

/// Whether a string is one of the documents that a list is to hold, as Helm's `values` does, and no encoded list.
fn is_one_document(site: Site<'_>, expr: &Expr, wanted: &Type) -> bool {
    let argument = site.attribute_around(expr.span).map_or("", |attribute| &attribute.name.name);
    let is_top_level = site.blocks_around(expr.span).count() == 1;
    let source = site.text(expr);
    let is_named_so =
        argument.ends_with("documents") || argument.ends_with("policies") || argument == "values" && is_top_level;
    wanted.is_list_like()
        && wanted.element() == Some(&Type::String)
        && expr.as_string().is_none()
        && (is_named_so || source.ends_with(".json") || decoder(source, None) == Some("yamldecode"))
}

fn decode(candidates: &mut Candidates<'_, '_>, text: Option<&str>) {
    let (site, expr) = (candidates.site, candidates.expr);
    let is_encoded_list = text.is_some_and(|text| text.trim_start().starts_with('['));
    if is_one_document(site, expr, candidates.wanted) && !is_encoded_list {
        return;
    }
    if let Some(reference) = expr.as_string().filter(|text| names_a_value(site, text)) {
        return candidates.add(
            site.rewrite().replace(expr.span, reference.as_str()),
            Likely,
            "Remove the quotes round the reference",
        );
    }
    if let ExprKind::Call(call) = &expr.kind
        && let ("jsonencode" | "yamlencode", [encoded]) | ("join", [_, encoded]) =
            (functions::name_in(call), &call.arguments[..])
    {
        // Decoding would only give the same value back.
        let (title, plain) = (format!("Remove the call of `{}`", call.name.name), site.type_of(encoded));
        return candidates.add_if_fits(&plain, site.rewrite().substitute_expr(expr.span, encoded), Likely, title);
    }
    let sign = decoder(site.text(expr), text);
    if sign.is_some() || (text.is_none() && candidates.wanted.is_map_like()) {
        let function = sign.unwrap_or("jsondecode");
        let title = format!("Decode the text with `{function}`");
        candidates.add(site.pass_to(&format!("{function}("), expr), Confidence::likely_if(sign.is_some()), title);
    } else if expr.as_string().is_some() {
        split_literal(candidates);
    } else if text.is_none_or(|text| text.contains(',')) {
        let rewrite = site.pass_to("split(\",\", ", expr);
        candidates.add_if_fits(
            &Type::list(Type::String),
            rewrite,
            Confidence::likely_if(text.is_some()),
            "Split the text at its commas",
        );
    }
}

/// `"a, b"` to `["a", "b"]`.
fn split_literal(candidates: &mut Candidates<'_, '_>) {
    let (site, expr) = (candidates.site, candidates.expr);
    let Some(text) = expr.as_string().filter(|text| text.contains(',') && !text.contains(['[', '{', '\n'])) else {
        return;
    };
    let quote =
        |item: &str| if site.file.is_json { serde_json::Value::from(item).to_string() } else { syntax::quote(item) };
    let items: Vec<&str> = text.split(',').map(str::trim).collect();
    let list = format!("[{}]", items.iter().map(|item| quote(item)).collect::<Vec<_>>().join(", "));
    // A sentence or a distinguished name has commas too.
    let is_plain = items.iter().all(|item| !item.is_empty() && !item.contains([' ', '=']));
    let result = Type::list(Type::String);
    candidates.add_if_fits(
        &result,
        site.write_literal(expr, &list),
        Confidence::likely_if(is_plain),
        "Split the text at its commas",
    );
}

/// Whether text is `var.name` or `local.name`, with that name declared.
fn names_a_value(site: Site<'_>, text: &str) -> bool {
    let module = &site.analysis.inputs.module;
    match text.split_once('.') {
        Some(("var", name)) => module.variables.contains_key(name),
        Some(("local", name)) => module.locals.contains_key(name),
        _ => false,
    }
}
