//! The documentation of each kind of thing, shared by hover and completion.

use std::path::Path;

use super::Workspace;
use super::markdown::{Markdown, code, link, prose};
use super::signature::Callee;
use crate::analysis::{Interface, Variable};
use crate::diagnostic::wording::counted;
use crate::rewrite::placeholder;
use crate::schema::{AttributeSchema, BlockSchema, NestedBlock, Provider, ResourceKind};
use crate::secrets::Secrets;
use crate::types::{Field, Type, Value};

const TYPE_LINES: usize = 24;
const VALUE_LINES: usize = 12;
const TYPE_WIDTH: usize = 48;
const MOST_LISTED: usize = 30;

fn when(condition: bool, word: &str) -> &str {
    if condition { word } else { "" }
}

/// `name: type`, or the type alone for an empty name.
pub fn typed(page: &mut Markdown, name: &str, ty: &Type) {
    page.hcl(&format!("{name}{}{}", when(!name.is_empty(), ": "), ty.pretty(TYPE_LINES)));
}

/// The type of some value of the module in `dir`, which would otherwise tell the keys of that module's secrets.
pub fn inferred(page: &mut Markdown, workspace: &dyn Workspace, dir: &Path, name: &str, ty: &Type) {
    if let Some(analysis) = workspace.analysis(dir) {
        typed(page, name, &Secrets::of(&analysis).type_to_show(&Value::unknown(ty.clone()), true));
    }
}

/// A value's type, and whether it is a secret.
pub fn value(page: &mut Markdown, secrets: &Secrets, name: &str, value: &Value, is_secret: bool) {
    typed(page, name, &secrets.type_to_show(value, is_secret));
    let marks = value.deep_marks();
    let is_secret = is_secret || marks.sensitive;
    page.facts([when(is_secret, "Sensitive"), when(marks.ephemeral, "Ephemeral")]);
}

/// The value itself, if it is known and no secret.
pub fn constant(page: &mut Markdown, value: &Value, is_secret: bool) {
    if !is_secret && !value.deep_marks().is_secret() && value.is_wholly_known() {
        page.paragraph("Value:").hcl(&value.pretty(VALUE_LINES));
    }
}

/// `is_concealed` is for one that is secret by where it goes.
pub fn variable(page: &mut Markdown, name: &str, variable: &Variable, is_concealed: bool) {
    let is_secret = variable.sensitive || variable.ephemeral || is_concealed;
    // The defaults of optional attributes are values of the variable too.
    typed(page, name, &if is_secret { variable.ty.without_optional() } else { variable.ty.clone() });
    page.facts([
        if variable.default.is_some() { "Optional" } else { "Required" },
        when(variable.sensitive, "Sensitive"),
        when(variable.ephemeral, "Ephemeral"),
        when(!variable.nullable, "Never null"),
    ]);
    page.description(&variable.description);
    if let Some(default) = variable.default.as_ref().filter(|it| !is_secret && it.is_wholly_known()) {
        page.paragraph("Default:").hcl(&default.pretty(VALUE_LINES));
    }
}

pub fn output_description<'a>(module: &'a Interface, name: &str) -> &'a str {
    let description = module.module.outputs.get(name).and_then(|output| output.attribute("description"));
    description.and_then(|(_, description)| description.value.as_string()).map_or("", |text| text)
}

pub fn attribute(page: &mut Markdown, schema: &AttributeSchema) {
    typed(page, &schema.name, &without_defaults(&schema.ty));
    attribute_notes(page, schema);
}

/// The defaults of optional attributes are values of a variable, and a schema does not tell where that goes.
fn without_defaults(ty: &Type) -> Type {
    let bare = |field: &Field| Field { ty: without_defaults(&field.ty), default: None, ..field.clone() };
    match ty {
        Type::Object(object) => Type::object(object.fields.iter().map(bare).collect()),
        Type::Tuple(_) => Type::tuple(ty.parts().map(without_defaults).collect()),
        _ => ty.element().map_or_else(|| ty.clone(), |element| ty.with_element(without_defaults(element))),
    }
}

pub fn attribute_notes(page: &mut Markdown, schema: &AttributeSchema) {
    page.facts([
        when(schema.required, "Required"),
        when(schema.optional, "Optional"),
        when(schema.is_read_only(), "Read-only"),
        when(schema.optional && schema.computed, "Computed if unset"),
        when(schema.sensitive, "Sensitive"),
        when(schema.write_only, "Write-only"),
        when(schema.deprecated, "**Deprecated**"),
    ]);
    page.description(&schema.description);
}

pub fn block(page: &mut Markdown, block: &NestedBlock) {
    let labels: String = block.labels.iter().map(|label| format!(" \"{label}\"")).collect();
    page.hcl(&format!("{}{labels} {}", block.name, outline(&block.body)));
    let count = match (block.min_items, block.most()) {
        (_, Some(1)) => "Single block".to_owned(),
        (0 | 1, None) => "Repeatable block".to_owned(),
        (least, None) => format!("At least {}", counted(least, "block")),
        (least, Some(most)) => format!("{least} to {}", counted(most, "block")),
    };
    let need = if block.min_items > 0 { "Required" } else { "Optional" };
    page.facts([need, &count, when(block.body.deprecated, "**Deprecated**")]);
    page.description(&block.body.description);
    if let Some(example) = key_value_example(block) {
        page.paragraph("It is not a map. Write one block for each entry:").hcl(&example);
    }
}

fn key_value_example(block: &NestedBlock) -> Option<String> {
    let pair = block.key_value()?;
    let value = match &pair.value.ty {
        Type::String => "\"value\"".to_owned(),
        ty if ty.is_list_like() && ty.element() == Some(&Type::String) => "[\"first\", \"second\"]".to_owned(),
        ty => placeholder(ty),
    };
    let is_further = |it: &&AttributeSchema| it.required && it.name != pair.key.name && it.name != pair.value.name;
    let further = block.body.attributes().iter().filter(is_further).map(|it| (&*it.name, placeholder(&it.ty)));
    let lines = [(&*pair.key.name, "\"key\"".to_owned()), (&*pair.value.name, value)].into_iter().chain(further);
    Some(format!("{} {{\n{}}}", block.name, aligned(lines.collect())))
}

fn aligned(lines: Vec<(&str, String)>) -> String {
    let width = lines.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    lines.iter().map(|(name, value)| format!("  {name:width$} = {value}\n")).collect()
}

/// What may be written in a body, with types for values; what is required comes first.
fn outline(body: &BlockSchema) -> String {
    let mut arguments: Vec<_> = body.attributes().iter().filter(|it| !it.is_read_only() && !it.deprecated).collect();
    arguments.sort_by_key(|argument| !argument.required);
    let total = arguments.len() + body.blocks().len();
    arguments.truncate(TYPE_LINES / 2);
    let mut blocks: Vec<_> = body.blocks().iter().collect();
    blocks.sort_by_key(|block| block.min_items == 0);
    blocks.truncate(TYPE_LINES / 4);
    let line = |it: &AttributeSchema| format!("{}{}", it.ty.short(TYPE_WIDTH), when(it.required, " # required"));
    let mut lines = aligned(arguments.iter().map(|it| (&*it.name, line(it))).collect());
    lines.extend(blocks.iter().map(|it| format!("  {} {{ … }}{}\n", it.name, when(it.min_items > 0, " # required"))));
    match total - arguments.len() - blocks.len() {
        0 if lines.is_empty() => "{}".to_owned(),
        0 => format!("{{\n{lines}}}"),
        more => format!("{{\n{lines}  # and {more} more\n}}"),
    }
}

/// A resource type, or with none the provider's own configuration.
pub fn provider_type(page: &mut Markdown, provider: &Provider, resource: Option<(ResourceKind, &str)>) {
    let (header, body) = match resource {
        Some((kind, ty)) => {
            let body = provider.schema.as_ref().and_then(|schema| schema.resource(kind, ty)).map(|it| it.body);
            (format!("{} {ty:?}", kind.keyword()), body)
        }
        None => {
            (format!("provider {:?}", provider.address.name), provider.schema.as_ref().map(|it| it.configuration()))
        }
    };
    match body {
        Some(body) => {
            page.hcl(&format!("{header} {}", outline(&body)));
            page.paragraph(when(body.deprecated, "**Deprecated**")).description(&body.description);
        }
        None if provider.schema.is_some() => _ = page.hcl(&header).paragraph("The schema has no such type."),
        None => _ = page.hcl(&header).description(&provider.reason),
    }
    provenance(page, provider, resource);
}

/// The registry's page, and which schema was used.
pub fn provenance(page: &mut Markdown, provider: &Provider, resource: Option<(ResourceKind, &str)>) {
    let documentation = provider.documentation_url(resource).map(|url| link("Documentation", &url));
    let origin = provider.schema.as_ref().map(|_| prose(&format!("From {}", provider.origin).replace('\n', " ")));
    page.facts(documentation.into_iter().chain(origin));
}

pub fn function(page: &mut Markdown, callee: &Callee<'_>) {
    page.hcl(&callee.label().0).paragraph(&callee.notes());
}

/// A called module's inputs, the required ones first, and its outputs.
pub fn interface(page: &mut Markdown, module: &Interface) {
    let mut inputs: Vec<_> = module.variables.iter().collect();
    inputs.sort_by_key(|(_, variable)| variable.default.is_some());
    let input = |(name, variable): (&crate::syntax::Name, &std::sync::Arc<Variable>)| {
        let ty = variable.ty.without_optional().short(TYPE_WIDTH);
        format!("{}: {}{}", code(name), code(&ty), when(variable.default.is_none(), " (required)"))
    };
    list(page, "Inputs", inputs.into_iter().map(input));
    let output = |(name, value): (&crate::syntax::Name, &Value)| {
        // The type of a secret may hold its keys.
        let ty = if value.deep_marks().is_secret() { value.ty.describe() } else { code(&value.ty.short(TYPE_WIDTH)) };
        format!("{}: {ty}", code(name))
    };
    list(page, "Outputs", module.outputs.iter().map(output));
}

fn list(page: &mut Markdown, title: &str, items: impl ExactSizeIterator<Item = String>) {
    let more = items.len().saturating_sub(MOST_LISTED);
    let shown = items.take(MOST_LISTED).chain((more > 0).then(|| format!("and {more} more")));
    let lines: Vec<String> = shown.map(|item| format!("- {item}")).collect();
    page.paragraph(&format!("**{title}**{}", when(lines.is_empty(), ": none"))).paragraph(&lines.join("\n"));
}
