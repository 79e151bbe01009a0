//! The types of locals and outputs, the number of instances, and short computed values.

use super::place::Analysed;
use super::values::needs_working_out;
use super::{Breadth, Document, InlayHint};
use crate::diagnostic::Span;
use crate::diagnostic::wording::counted;
use crate::schema::ResourceKind;
use crate::secrets::Secrets;
use crate::syntax::{Attribute, Block, Expr, ExprKind, FileKind, Item, SourceFile};
use crate::types::{Type, Value, convert};

const TYPE_WIDTH: usize = 32;
const VALUE_WIDTH: usize = 40;

pub fn inlay_hints(document: Document<'_>, within: Span) -> Vec<InlayHint> {
    let Some(analysed) = document.analysed().filter(|it| it.file.kind == FileKind::Config && !it.file.is_json) else {
        return Vec::new();
    };
    let mut hints = types(analysed, within);
    hints.extend(values(document, analysed, within));
    hints.sort_by_key(|hint| hint.offset);
    hints
}

fn types(analysed: Analysed<'_>, within: Span) -> Vec<InlayHint> {
    let secrets = Secrets::of(analysed.analysis);
    let hint = |attribute: &Attribute| {
        // A literal shows its own type.
        let is_evident = matches!(attribute.value.kind, ExprKind::String(_) | ExprKind::Number(_) | ExprKind::Bool(_));
        let offset = attribute.name.span.end;
        let value = analysed.tables.value(attribute.value.span)?;
        (within.touches(offset) && !is_evident && value.ty != Type::Any).then(|| {
            let is_secret = secrets.covers(&analysed.file.path, attribute.value.span);
            let label = format!(": {}", secrets.type_to_show(value, is_secret).short(TYPE_WIDTH));
            InlayHint { offset, label, is_type: true }
        })
    };
    let mut hints = Vec::new();
    for block in analysed.file.body.blocks() {
        match block.kind.name.as_str() {
            "locals" => hints.extend(block.body.attributes().filter_map(|local| hint(local))),
            "output" => hints.extend(block.body.attribute("value").and_then(|value| hint(value))),
            _ => {}
        }
    }
    hints
}

/// What is told of an argument.
#[derive(Clone, Copy)]
enum Told {
    Value,
    /// How many things of this name it makes.
    Number(&'static str),
}

fn values(document: Document<'_>, analysed: Analysed<'_>, within: Span) -> Vec<InlayHint> {
    let mut arguments = Vec::new();
    let blocks =
        analysed.file.body.blocks().filter(|block| block.span.overlaps(within) && block.kind.name != "variable");
    blocks.for_each(|block| gather(analysed.file, block, true, &mut arguments));
    arguments.retain(|(span, _)| within.touches(span.end) && analysed.tables.value(*span).is_some());
    if arguments.is_empty() {
        return Vec::new();
    }
    let (dir, spans) = (&analysed.analysis.inputs.module.dir, Vec::from_iter(arguments.iter().map(|(span, _)| *span)));
    let scenarios = document.workspace.scenarios(dir, document.environment, Breadth::Chosen);
    let mut seen: Vec<Vec<Value>> = vec![Vec::new(); spans.len()];
    for scenario in &scenarios.each {
        for (all, sights) in seen.iter_mut().zip(scenario.replay.values_at(dir, &analysed.file.path, &spans)) {
            all.extend(sights.into_iter().flat_map(|sight| sight.values));
        }
    }
    let hint = |((span, told), values): ((Span, Told), Vec<Value>)| {
        let label = match told {
            // A hint has no room to say that it holds for some plans only.
            _ if scenarios.is_cut && !analysed.tables.value(span)?.is_wholly_known() => None,
            Told::Value => shared_value(&values),
            Told::Number(noun) => number(&values, noun),
        };
        Some(InlayHint { offset: span.end, label: label?, is_type: false })
    };
    arguments.into_iter().zip(seen).filter_map(hint).collect()
}

fn gather(file: &SourceFile, block: &Block, is_outermost: bool, found: &mut Vec<(Span, Told)>) {
    let kind = block.kind.name.as_str();
    let has_instances = is_outermost && (kind == "module" || ResourceKind::from_keyword(kind).is_some());
    for item in &block.body.items {
        let Attribute { name, value, .. } = match item {
            Item::Attribute(attribute) => &**attribute,
            Item::Block(nested) => {
                gather(file, nested, kind == "check", found);
                continue;
            }
        };
        match name.name.as_str() {
            "count" if has_instances => {
                found.extend(needs_working_out(value).then_some((value.span, Told::Number("instance"))))
            }
            "for_each" if has_instances => found.push((value.span, Told::Number("instance"))),
            "for_each" if kind == "dynamic" => found.push((value.span, Told::Number("block"))),
            "depends_on" => {}
            _ => gather_values(file, value, found),
        }
    }
}

/// An object on several lines has a hint for each entry.
fn gather_values(file: &SourceFile, value: &Expr, found: &mut Vec<(Span, Told)>) {
    match &value.kind {
        ExprKind::Object(entries) if file.slice(value.span).contains('\n') => {
            entries.iter().for_each(|entry| gather_values(file, &entry.value, found));
        }
        _ => found.extend(needs_working_out(value).then_some((value.span, Told::Value))),
    }
}

/// The value that all instances have, if it is short.
fn shared_value(values: &[Value]) -> Option<String> {
    let first = values.first().filter(|it| it.is_wholly_known() && !it.deep_marks().is_secret())?;
    let line = first.planned_line(VALUE_WIDTH).ok()?;
    let is_same =
        |it: &Value| it == first || it.is_wholly_known() && it.planned_line(VALUE_WIDTH).as_ref() == Ok(&line);
    values.iter().all(is_same).then(|| format!("= {line}"))
}

/// "3 instances", or "0 to 3 instances" where that differs.
fn number(values: &[Value], noun: &str) -> Option<String> {
    let count = |value: &Value| match value.length() {
        _ if value.marks.is_secret() => None,
        None => usize::try_from(convert(value, &Type::Number).ok()?.as_number()?.as_i64()?).ok(),
        length => length,
    };
    let counts: Vec<usize> = values.iter().map(count).collect::<Option<_>>()?;
    let (&least, &most) = counts.iter().min().zip(counts.iter().max())?;
    Some(if least == most { counted(most, noun) } else { format!("{least} to {most} {noun}s") })
}
