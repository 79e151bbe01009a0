//! Other ways to write a `set` value that has commas.

use super::value::{Items, SetValue, instances, unescaped};
use super::{Form, Setting};
use crate::diagnostic::Span;
use crate::rewrite::{Confidence, Margins, Notes, Precedence, Proposal, Rewrite, Site, iterator_of};
use crate::syntax::{self, Attribute, Block, Expr, ExprKind};

/// `name[0]`, `name[1]`...: one block for each item, so that no value has a comma.
pub fn index_names<'a>(setting: &Setting<'a, '_>) -> Option<Proposal<'a>> {
    let Setting { site, kind, name, form: Form::Block(block), .. } = *setting else { return None };
    let value = SetValue::of(site, setting.value);
    let (title, confidence) = ("Set each item under an indexed name", Confidence::certain_if(value.is_plain()));
    if block.kind.name == "dynamic" {
        return Some(index_generated_names(setting, block, value.items()?)?.propose(confidence, title));
    }
    if block.body.items.len() != 2 {
        return None;
    }
    let arguments = |index: &str, value: &str| {
        format!("{{\nname = {}\nvalue = {value}\n}}", enclose(site, name, "", &format!("[{index}]")))
    };
    let text = match value.items()? {
        Items::Each(items) => {
            let blocks =
                items.iter().enumerate().map(|(index, item)| format!("{kind} {}", arguments(&index.to_string(), item)));
            blocks.collect::<Vec<_>>().join("\n\n")
        }
        Items::List(list) => {
            let content = arguments(&format!("${{{kind}.key}}"), &format!("{kind}.value"));
            format!("dynamic \"{kind}\" {{\nfor_each = {list}\ncontent {content}\n}}")
        }
    };
    Some(site.rewrite().replace(block.span, text).propose(confidence, title))
}

/// A `dynamic` block cannot hold another of its kind, so its `for_each` becomes the list of all names and items.
fn index_generated_names<'a>(setting: &Setting<'a, '_>, block: &Block, items: Items) -> Option<Rewrite<'a>> {
    let Setting { site, name, value, .. } = *setting;
    let (iterator, collection) = (iterator_of(block)?, &block.body.attribute("for_each")?.value);
    let [index, item] = ["index", "item"].map(|wanted| site.fresh_name(value.span, wanted));
    // The outer loop binds what the iterator was, so that the name and the list read as before.
    let turns = format!(
        "[for key, value in {} : {{ key = key, value = value }}]",
        Precedence::Or.operand(site.file, collection)
    );
    let entry = format!("{{ name = {}, value = {item} }}", enclose(site, name, "", &format!("[${{{index}}}]")));
    let entries = format!(
        "flatten([\nfor {iterator} in {turns} : [\nfor {index}, {item} in {} : {entry}\n]\n])",
        items.into_list()
    );
    let rewrite = site.rewrite().replace(collection.span, entries).replace(name.span, format!("{iterator}.value.name"));
    Some(rewrite.replace(value.span, format!("{iterator}.value.value")))
}

pub fn escape<'a>(setting: &Setting<'a, '_>) -> Option<Proposal<'a>> {
    let Setting { site, value, .. } = *setting;
    let has_escapes =
        || instances(site, value).iter().chain([&SetValue::of(site, value)]).any(SetValue::has_escaped_comma);
    let rewrite = match value.as_string().filter(|_| site.text(value).starts_with('"')) {
        Some(text) => {
            let starts = [0].into_iter().chain(unescaped(text, ','));
            let parts: Vec<&str> =
                starts.zip(unescaped(text, ',').chain([text.len()])).map(|(from, to)| &text[from..to]).collect();
            site.rewrite().replace(value.span, syntax::quote(&parts.join("\\")))
        }
        None if !has_escapes() => site.rewrite().wrap(value, "replace(", r#", ",", "\\,")"#),
        None => return None,
    };
    Some(rewrite.propose(Confidence::Likely, "Escape the commas, to keep one string"))
}

pub fn make_list<'a>(setting: &Setting<'a, '_>) -> Proposal<'a> {
    let Setting { site, value, .. } = *setting;
    let rewrite = site.rewrite().replace(value.span, enclose(site, value, "{", "}"));
    rewrite.propose(Confidence::Possible, "Put the value in braces, to make it a list")
}

pub fn join_in_braces<'a>(setting: &Setting<'a, '_>) -> Proposal<'a> {
    let rewrite = setting.site.rewrite().wrap(setting.value, r#""{${join(",", "#, r#")}}""#);
    rewrite.propose(Confidence::Likely, "Write the list as Helm reads it, `{a,b}`")
}

/// A value that is written as `{a,b}`.
pub fn move_to_set_list<'a>(setting: &Setting<'a, '_>) -> Option<Proposal<'a>> {
    use_set_list(setting, &SetValue::of(setting.site, setting.value).items()?.into_list(), Confidence::Optional)
}

/// In the form that `set` is written in, which is the one that the schema has.
pub fn use_set_list<'a>(setting: &Setting<'a, '_>, list: &str, confidence: Confidence) -> Option<Proposal<'a>> {
    let site = setting.site;
    let rewrite = match setting.form {
        Form::Block(block) => site.rewrite().rename_block(block, "set_list").replace(setting.value.span, list),
        Form::Object { argument, object } => move_object(setting, argument, object, list)?,
    };
    Some(rewrite.propose(confidence, "Use `set_list`"))
}

/// Moves an element of a literal `set = [...]` to `set_list`.
fn move_object<'a>(setting: &Setting<'a, '_>, set: &Attribute, object: &Expr, list: &str) -> Option<Rewrite<'a>> {
    let Setting { site, value, .. } = *setting;
    let ExprKind::Tuple(elements) = &set.value.kind else { return None };
    let index = elements.iter().position(|element| std::ptr::eq(element, object))?;
    let body = site.body_around(set.span);
    let existing = body.attribute("set_list");
    if elements.len() == 1 && existing.is_none() {
        return Some(site.rewrite().rename(set.name.span, "set_list").replace(value.span, list));
    }
    let before = site.file.slice(Span { end: value.span.start, ..object.span });
    let moved = format!("{before}{list}{}", site.file.slice(Span { start: value.span.end, ..object.span }));
    let (mut margins, mut lines) = lines_of(site, set.value.span, elements);
    let notes = Notes { follows_blank_line: false, ..margins.members.remove(index) };
    lines.remove(index);
    let has_comments = !notes.above.is_empty() || !notes.beside.is_empty();
    let alone = if has_comments { format!("[\n{}]", notes.around(&format!("{moved},"))) } else { format!("[{moved}]") };
    let rewrite = match (elements.get(index + 1), index.checked_sub(1)) {
        (None, None) => site.rewrite().remove_item(set.span),
        _ if has_comments => site.rewrite().replace(set.value.span, margins.enclose("[", &lines, "]")),
        (Some(next), _) => site.rewrite().replace(Span { end: next.span.start, ..object.span }, ""),
        (None, Some(previous)) => {
            site.rewrite().replace(Span { start: elements[previous].span.end, ..object.span }, "")
        }
    };
    Some(match existing.map(|existing| &existing.value) {
        None => rewrite.insert_after(body, set.span, &format!("\nset_list = {alone}")),
        Some(Expr { kind: ExprKind::Tuple(others), span }) => match others.last() {
            _ if has_comments => {
                let (mut margins, mut lines) = lines_of(site, *span, others);
                margins.members.push(notes);
                lines.push(format!("{moved},"));
                rewrite.replace(*span, margins.enclose("[", &lines, "]"))
            }
            Some(last) if site.file.slice(Span { start: last.span.end, ..*span }).contains('\n') => {
                rewrite.insert(last.span.end, format!(",\n{moved}"))
            }
            Some(last) => rewrite.insert(last.span.end, format!(", {moved}")),
            None => rewrite.replace(*span, alone),
        },
        Some(other) => rewrite.wrap(other, "concat(", &format!(", {alone})")),
    })
}

/// The comments of a tuple, and its elements with their commas.
fn lines_of(site: Site<'_>, brackets: Span, elements: &[Expr]) -> (Margins, Vec<String>) {
    let margins = Margins::of(site.file, brackets, elements.iter().map(|element| element.span));
    (margins, elements.iter().map(|element| format!("{},", site.text(element))).collect())
}

/// A template of an expression between two pieces of template text.
fn enclose(site: Site<'_>, expr: &Expr, before: &str, after: &str) -> String {
    let is_quoted = matches!(expr.kind, ExprKind::String(_) | ExprKind::Template(_));
    match site.text(expr).strip_prefix('"').and_then(|text| text.strip_suffix('"')).filter(|_| is_quoted) {
        Some(inside) => format!("\"{before}{inside}{after}\""),
        None => format!("\"{before}${{{}}}{after}\"", Precedence::Conditional.operand(site.file, expr)),
    }
}
