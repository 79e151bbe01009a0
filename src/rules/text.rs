//! Text where a structure is wanted, and a structure where text is.

use super::known::resolve;
use super::shapes::{self, Candidates};
use crate::diagnostic::Span;
use crate::rewrite::Confidence::{self, Likely, Possible};
use crate::rewrite::{Precedence, Proposal, Site};
use crate::syntax::{self, BinaryOperator, Expr, ExprKind, FileKind, Name, TemplatePartKind};
use crate::types::{Type, Value};

/// A collection or structure inside a string template.
pub fn interpolated<'a>(site: Site<'a>, expr: &Expr) -> Vec<Proposal<'a>> {
    let mut proposals = shapes::reshape(site, expr, &Type::String);
    if proposals.iter().all(|proposal| proposal.confidence < Likely) {
        proposals.iter_mut().filter(|it| it.title == JOIN).for_each(|it| it.confidence = Likely);
    }
    proposals
}

const JOIN: &str = "Join the elements with commas";

/// `tier = silver`. Outside a value file it may also be a reference that lacks its `var.` or `local.`.
pub fn quote_bare_word(site: Site<'_>, word: Span) -> Option<Vec<Proposal<'_>>> {
    let is_reference = |outer: &&Expr| outer.span.start == word.start && outer.as_reference().is_some();
    let expr = site.exprs_around(word).take_while(is_reference).last()?;
    let (root, steps) = expr.as_reference()?;
    let is_path = |outer: &&Expr| {
        matches!(outer.kind, ExprKind::Binary(BinaryOperator::Divide, ..))
            && site.text(outer).chars().all(|it| it.is_alphanumeric() || "/._-".contains(it))
    };
    let whole = site.exprs_around(expr.span).skip(1).take_while(is_path).last().filter(|_| site.is_constant(word));
    let whole = whole.unwrap_or(expr);
    let is_part_of_more =
        site.parent(whole).is_some_and(|it| !matches!(it.kind, ExprKind::Tuple(_) | ExprKind::Object(_)));
    let roots = ["var", "local", "module", "data", "path", "each", "count", "terraform"];
    let is_meant_as_reference = roots.contains(&root.as_str()) || root.contains('_') || site.text(expr).contains('[');
    if is_part_of_more || (!steps.is_empty() && is_meant_as_reference) {
        return None;
    }
    let quoted = site.rewrite().replace(whole.span, syntax::quote(site.text(whole)));
    if whole.span != expr.span {
        return Some(vec![quoted.propose(Likely, "Put the text in quotes")]);
    }
    let keyword = ["true", "false", "null"].into_iter().find(|it| steps.is_empty() && root.eq_ignore_ascii_case(it));
    let lowered = keyword.map(|it| site.rewrite().replace(expr.span, it).propose(Likely, format!("Change to `{it}`")));
    let (is_constant, module) = (site.is_constant(word), &site.analysis.inputs.module);
    let declared = [("var", module.variables.contains_key(root)), ("local", module.locals.contains_key(root))];
    let references = declared.into_iter().filter(|(_, is_declared)| *is_declared && !is_constant).map(|(prefix, _)| {
        site.rewrite()
            .insert(expr.span.start, format!("{prefix}."))
            .propose(Likely, format!("Change to `{prefix}.{root}`"))
    });
    let confidence = Confidence::certain_if(is_constant && steps.is_empty() && keyword.is_none());
    Some(lowered.into_iter().chain(references).chain([quoted.propose(confidence, "Put the text in quotes")]).collect())
}

fn called(expr: &Expr) -> Option<&str> {
    if let ExprKind::Call(call) = &expr.unwrapped().kind { Some(&call.name.name) } else { None }
}

/// Whether a string looks like several values in one.
pub fn may_hold_several(site: Site<'_>, expr: &Expr, value: &Value) -> bool {
    let is_listing = |text: &str| text.contains(',') || text.trim_start().starts_with(['[', '{']);
    let source = resolve(site, expr).1;
    let is_made = match &source.kind {
        ExprKind::Template(parts) => parts.iter().any(|part| match &part.kind {
            TemplatePartKind::Literal(text) => text.contains(','),
            TemplatePartKind::Interpolation(inner) => called(inner) == Some("join"),
            _ => false,
        }),
        _ => matches!(called(source), Some("join" | "file" | "templatefile" | "jsonencode" | "yamlencode")),
    };
    let is_encoded = decoder(site.text(expr), None).is_some() && expr.as_string().is_none();
    value.ty == Type::String
        && (is_made || is_encoded || known_text(site, expr, value).is_some_and(|text| is_listing(&text)))
}

/// The constant text of a string, or else that of the variable that it is.
pub fn known_text(site: Site<'_>, expr: &Expr, value: &Value) -> Option<Name> {
    let given = || match resolve(site, expr).1.as_reference()? {
        (root, [step]) if root == "var" => text_of_variable(site, &step.attribute()?.name),
        _ => None,
    };
    value.as_str().or_else(given).cloned()
}

/// The string that a value file gives a variable, or else its default.
pub fn text_of_variable<'a>(site: Site<'a>, name: &str) -> Option<&'a Name> {
    let files = site.analysis.files().filter(|file| file.kind == FileKind::Values);
    let set = files.filter_map(|file| file.body.attribute(name)?.value.as_string()).last();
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
            (is_document || source.contains("json") || source.starts_with("file(")).then_some("jsondecode")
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
pub fn one_or_zero<'a>(site: Site<'a>, condition: &Expr) -> crate::rewrite::Rewrite<'a> {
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
            (call.name.name.as_str(), &call.arguments[..])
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

/// A collection or structure where a string is wanted, or a collection of them where strings are.
pub fn to_text(candidates: &mut Candidates<'_, '_>) {
    let (site, expr, ty) = (candidates.site, candidates.expr, candidates.found.ty.clone());
    let element = ty.iterated().unwrap_or(Type::Any);
    let can_be_joined =
        |ty: &Type| ty.is_list_like() && ty.iterated().is_none_or(|it| it.is_primitive() || it == Type::Any);
    let is_structured = |ty: &Type| ty.is_list_like() || ty.is_map_like();
    match candidates.wanted {
        Type::String if is_structured(&ty) => {
            pick_attribute(candidates, &ty, "");
            if can_be_joined(&ty) {
                candidates.add(site.pass_to("join(\",\", ", expr), Possible, JOIN);
            }
            let is_map_value = site.parent(expr).is_some_and(|parent| matches!(parent.kind, ExprKind::Object(_)));
            let is_document = !can_be_joined(&ty) && !is_resource(expr) && is_meant_as_document(site, expr, &ty);
            let confidence = Confidence::likely_if((is_map_value || is_document) && !candidates.has_best_guess());
            candidates.add(site.pass_to("jsonencode(", expr), confidence, "Encode the value with `jsonencode`");
        }
        Type::List(wanted) | Type::Set(wanted) if **wanted == Type::String => match &ty {
            _ if ty.is_list_like() => pick_attribute(candidates, &element, "[*]"),
            Type::Map(_) | Type::Mapping(_) => pick_attribute(candidates, &element, "values"),
            _ if is_resource(expr) => pick_attribute(candidates, &ty, "list"),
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

fn is_resource(expr: &Expr) -> bool {
    expr.as_reference().is_some_and(|(root, _)| root == "data" || root == "module" || root.contains('_'))
}

/// A whole resource where one of its attributes is wanted. `through` is the splat that leads to it, `values`, or `list`
/// for a list of that one attribute.
fn pick_attribute(candidates: &mut Candidates<'_, '_>, ty: &Type, through: &str) {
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
        let rewrite = match through {
            "values" => site.rewrite().wrap(expr, "values(", &format!(")[*].{name}")),
            "list" => site.rewrite().wrap(expr, "[", &format!(".{name}]")),
            _ if Precedence::of(expr) == Precedence::Splat => site.append_steps(expr, &format!(".{name}")),
            _ => site.append_steps(expr, &format!("{through}.{name}")),
        };
        candidates.add(rewrite, Confidence::likely_if(Some(name) == best), format!("Use the attribute `{name}`"));
    }
}
