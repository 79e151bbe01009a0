//! Names that are misspelt or not declared, and arguments that are missing.

use super::opposites::are_opposed;
use super::repetition;
use crate::analysis::Target;
use crate::diagnostic::Span;
use crate::diagnostic::wording::quoted_list;
use crate::module::ResourceAddress;
use crate::rewrite::Confidence::{self, Likely, Possible};
use crate::rewrite::{Proposal, Rewrite, Site, constraint, content_of, free_uses_in, placeholder};
use crate::schema::ResourceKind;
use crate::syntax::{Block, ExprKind, Name};
use crate::types::Type;

fn change_to<'a>(written: &str, nearest: &[&Name], rename: impl Fn(&str) -> Rewrite<'a>) -> Vec<Proposal<'a>> {
    let confidence = Confidence::likely_if(matches!(nearest, [only] if !are_opposed(written, only)));
    nearest.iter().map(|name| rename(name).propose(confidence, format!("Change to `{name}`"))).collect()
}

/// An argument or block that its body does not take.
pub fn respell_item<'a>(site: Site<'a>, name: Span, nearest: &[Name]) -> Vec<Proposal<'a>> {
    let body = site.body_around(name);
    let is_dynamic = |block: &&Block| block.kind.name == "dynamic" && block.generated_kind().span == name;
    let dynamic = site.blocks_around(name).next().filter(is_dynamic);
    let unset: Vec<&Name> = nearest.iter().filter(|meant| body.attribute(meant).is_none()).collect();
    change_to(site.file.slice(name), &unset, |meant| {
        let rewrite = site.rewrite().rename(name, meant);
        // The label of a `dynamic` block names its iterator too.
        let Some(block) = dynamic.filter(|block| block.body.attribute("iterator").is_none()) else { return rewrite };
        if site.is_taken(name, meant) {
            return site.rewrite().rename_block(block, meant);
        }
        let old = &block.generated_kind().name;
        let uses = content_of(block).into_iter().flat_map(|content| free_uses_in(content, old));
        uses.fold(rewrite, |rewrite, it| rewrite.replace(it.root_span, meant))
    })
}

/// Any other name that does not exist.
pub fn respell<'a>(site: Site<'a>, name: Span, nearest: &[Name]) -> Vec<Proposal<'a>> {
    let is_key_in_use = |meant: &Name| {
        let object = site.expr(name).and_then(|key| site.parent(key));
        matches!(object.map(|it| &it.kind), Some(ExprKind::Object(entries))
            if entries.iter().any(|it| it.key.span == name) && entries.iter().any(|it| it.key.as_string() == Some(meant)))
    };
    // Inside a JSON string an escape shifts the spans, so only what reads as a name is replaced.
    let is_plain = site.file.slice(name).trim_matches('"').chars().all(|it| it.is_alphanumeric() || "_-:".contains(it));
    let nearest: Vec<&Name> =
        nearest.iter().filter(|meant| !is_key_in_use(meant) && (is_plain || !site.file.is_json)).collect();
    let mut proposals = Vec::from_iter(repetition::iterator_for_each_value(site, name));
    proposals.extend(repetition::missing_value_step(site, name));
    proposals.extend(repetition::renamed_iterator(site, name));
    proposals.extend(change_to(site.file.slice(name), &nearest, |meant| with_references(site, name, meant)));
    proposals
}

/// Renames a name and, if it is the type of a resource, that type in the references to the resource.
pub fn with_references<'a>(site: Site<'a>, name: Span, meant: &str) -> Rewrite<'a> {
    let mut rewrite = site.rewrite().rename(name, meant);
    let Some(Block { kind, labels, .. }) = site.blocks_around(name).next() else { return rewrite };
    let [ty, own] = labels.as_slice() else { return rewrite };
    if ty.span != name {
        return rewrite;
    }
    let Some(kind) = ResourceKind::from_keyword(&kind.name) else { return rewrite };
    let address = ResourceAddress { kind, ty: ty.name.clone(), name: own.name.clone() };
    let ending = format!("{}.{}", ty.name, own.name);
    for (file, reference) in site.analysis.uses(&Target::Resource(address)) {
        if let Some(prefix) = file.slice(reference.whole).strip_suffix(&ending) {
            let start = reference.whole.start as usize + prefix.len();
            rewrite = rewrite.in_file(file).rename(Span::new(start, start + ty.name.len()), meant);
        }
    }
    rewrite
}

pub fn undeclared_variable<'a>(site: Site<'a>, name: Span, nearest: &[Name]) -> Vec<Proposal<'a>> {
    let mut proposals = respell(site, name, nearest);
    let (word, module) = (site.file.slice(name), &site.analysis.inputs.module);
    let Some(reference) = site.exprs_around(name).next().filter(|_| crate::syntax::is_identifier(word)) else {
        return proposals;
    };
    if module.locals.contains_key(word) && site.text(reference).starts_with("var.") {
        let root = Span { start: reference.span.start, end: reference.span.start + "var".len() as u32 };
        proposals.insert(0, site.rewrite().rename(root, "local").propose(Likely, format!("Change to `local.{word}`")));
    }
    let argument = site.attribute_around(name).map_or("", |attribute| &attribute.name.name);
    let ty = match site.parent(reference).map(|parent| (parent, &parent.kind)) {
        _ if reference.span.end != name.end => None,
        Some((_, ExprKind::Template(parts))) if parts.len() > 1 => Some(Type::String),
        Some((_, ExprKind::Conditional(choice))) if choice.condition.span == reference.span => Some(Type::Bool),
        Some((parent, ExprKind::Tuple(_))) => site.wanted(parent).and_then(Type::element).cloned(),
        None if argument == "count" => Some(Type::Number),
        _ => site.wanted(reference).cloned(),
    };
    // A new required variable breaks the module's callers.
    let confidence = Confidence::likely_if(proposals.is_empty() && site.analysis.inputs.is_root);
    proposals.push(declare(site, word, ty.as_ref(), confidence));
    proposals
}

/// A value, in a value file, for a variable that is not declared.
pub fn undeclared_value<'a>(site: Site<'a>, attribute: Span, nearest: &[Name]) -> Option<Vec<Proposal<'a>>> {
    let attribute = site.attribute_around(attribute)?;
    let name = &attribute.name;
    let mut proposals = respell_item(site, name.span, nearest);
    if crate::syntax::is_identifier(&name.name) {
        proposals.push(declare(site, &name.name, Some(&site.type_of(&attribute.value)), Possible));
    }
    Some(proposals)
}

fn declare<'a>(site: Site<'a>, name: &str, ty: Option<&Type>, confidence: Confidence) -> Proposal<'a> {
    let argument = ty.filter(|ty| **ty != Type::Any).map(|ty| format!("type = {}", constraint(ty))).unwrap_or_default();
    let rewrite = site.rewrite().add_variable(site.analysis, name, &argument);
    rewrite.propose(confidence, format!("Declare the variable `{name}`"))
}

/// Only the user knows the values, so this is never applied unasked.
pub fn add_missing<'a>(site: Site<'a>, body: Span, missing: &[(Name, Type)]) -> Vec<Proposal<'a>> {
    let lines: Vec<String> = missing.iter().map(|(name, ty)| format!("{name} = {}", placeholder(ty))).collect();
    let title = format!("Add {}, to be filled in", quoted_list(missing.iter().map(|(name, _)| name), "and"));
    vec![site.rewrite().add_arguments(site.body_around(body), &lines.join("\n")).propose(Possible, title)]
}

pub fn mark_sensitive(site: Site<'_>, body: Span) -> Vec<Proposal<'_>> {
    let body = site.body_around(body);
    let rewrite = match body.attribute("sensitive") {
        Some(flag) => site.rewrite().replace(flag.value.span, "true"),
        None => site.rewrite().add_arguments(body, "sensitive = true"),
    };
    vec![rewrite.propose(Likely, "Mark the output as sensitive")]
}
