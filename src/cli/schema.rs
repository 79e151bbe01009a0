//! `tfshape schema`

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::renderer::Style;

use super::Status;
use super::arguments::Schema;
use super::lookup::Catalogue;
use super::terminal::{self, one_line};
use crate::diagnostic::wording::{did_you_mean, nearest, quoted_list};
use crate::providers::Providers;
use crate::schema::{AttributeSchema, BlockSchema, NestedBlock, Nesting, Provider, ResourceKind};
use crate::syntax::Name;
use crate::workspace::{self, Batch, Error};

/// A module's providers, by local name.
type Used = BTreeMap<Name, Arc<Provider>>;

/// Blocks nested deeper are named and not opened: some schemas have hundreds of thousands of lines.
const DEPTH_SHOWN: usize = 3;
/// Names are lined up to this width.
const WIDEST_NAME: usize = 80;

pub fn run(arguments: &Schema) -> Result<Status, Error> {
    let dir = arguments.module.as_deref().unwrap_or(Path::new("."));
    // A type can be looked up from any folder.
    let needs_no_module = arguments.ty.is_some() && arguments.module.is_none() && !workspace::is_module(dir);
    let providers = if needs_no_module { Used::new() } else { Batch::providers_of(dir, arguments.sources.options())? };
    match &arguments.ty {
        None => terminal::print(|out| list(out, &providers))?,
        Some(path) => {
            let named = &arguments.sources.schema_files;
            let configured = workspace::configured_schema_files(dir);
            let shown = configured.and_then(|configured| show(path, &providers, &[&named[..], &configured].concat()));
            // Broken settings above this folder do not hide a type that needs none of them.
            shown.or_else(|error| show(path, &providers, named).map_err(|_| error))?;
        }
    }
    Ok(Status::Clean)
}

fn list(out: &mut dyn Write, providers: &Used) -> io::Result<()> {
    if providers.is_empty() {
        return writeln!(out, "This module uses no provider.");
    }
    let bold = terminal::style(Style::new().bold());
    for (name, provider) in providers {
        let origin = if provider.schema.is_some() { &provider.origin } else { "no schema" };
        writeln!(out, "{bold}{}{bold:#} ({}): {}", one_line(name), provider.address, one_line(origin))?;
        for sentences in provider.failure.iter().chain([&provider.reason]).filter(|text| !text.is_empty()) {
            writeln!(out, "  {}", one_line(sentences))?;
        }
    }
    Ok(())
}

/// `path` is a type or a provider's name, after `data.` or another kind if need be, and before any nested blocks.
fn show(path: &str, providers: &Used, schema_files: &[PathBuf]) -> Result<(), Error> {
    let mut words = path.split('.').peekable();
    let kind = ResourceKind::ALL.into_iter().find(|kind| words.next_if_eq(&kind.keyword()).is_some());
    let ty = words.next().unwrap_or_default();
    let prefix = ty.split('_').next().unwrap_or(ty);
    let used = providers.get(prefix).or_else(|| providers.values().find(|provider| provider.address.name == prefix));
    let provider = match used {
        Some(provider) => Some(provider.clone()),
        None => {
            let catalogue = Catalogue::new(schema_files)?;
            let address = catalogue.address(prefix)?;
            catalogue.in_files(&address).or_else(|| Providers::bundled(&address))
        }
    };
    let Some((provider, schema)) = provider.as_ref().and_then(|provider| Some((provider, provider.schema.as_ref()?)))
    else {
        return Err(Error(format!(
            "there is no schema for `{prefix}`; run `tfshape fetch` or `terraform init`, or pass `--schema FILE`"
        )));
    };

    let kinds = || ResourceKind::ALL.into_iter().filter(|other| kind.is_none_or(|kind| kind == *other));
    let found = kinds().find_map(|kind| Some((kind, schema.resource(kind, ty)?.body)));
    let (mut header, mut body) = match found {
        Some((kind, body)) => (format!("{} \"{ty}\" \"NAME\"", kind.keyword()), body),
        None if ty == prefix && kind.is_none() => (format!("provider \"{ty}\""), schema.configuration()),
        None => {
            let names = kinds().flat_map(|kind| schema.resource_names(kind)).map(Name::as_str);
            return Err(absent(&format!("{} has no type", provider.origin), ty, names));
        }
    };
    let mut holder = ty;
    for word in words {
        let names = body.names().map(Name::as_str).filter(|name| nested_body(&body, name).is_some());
        let complaint = format!("`{holder}` has no nested block");
        (body, holder) = (nested_body(&body, word).ok_or_else(|| absent(&complaint, word, names))?, word);
        header = word.into();
    }
    let mut lines = vec![format!("# From {}", provider.origin), format!("{header} {{")];
    describe_body(&body, 1, &mut lines);
    lines.push("}".into());
    terminal::print(|out| lines.iter().try_for_each(|line| writeln!(out, "{}", one_line(line))))
}

/// That of a block, of nested attributes, or of an attribute that may be written as blocks.
fn nested_body(body: &BlockSchema, name: &str) -> Option<Arc<BlockSchema>> {
    let Some(attribute) = body.attribute(name) else { return Some(body.block(name)?.body.clone()) };
    attribute.nested.as_ref().map(|(_, body)| body.clone()).or_else(|| Some(attribute.as_blocks()?.body))
}

fn absent<'a>(complaint: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    Error(format!("{complaint} `{name}`. {}", did_you_mean(&nearest(name, known))).trim_end().into())
}

fn describe_body(body: &BlockSchema, depth: usize, lines: &mut Vec<String>) {
    let indent = "  ".repeat(depth);
    let mut attributes: Vec<&AttributeSchema> = body.attributes().iter().collect();
    attributes.sort_by_key(|attribute| (!attribute.required, attribute.is_read_only()));
    let width = attributes.iter().map(|attribute| attribute.name.len()).max().unwrap_or_default().min(WIDEST_NAME);
    for attribute in attributes {
        lines.push(format!("{indent}{:width$} = {}{}", attribute.name.as_str(), attribute.ty, remarks(attribute)));
    }
    for block in body.blocks() {
        let deprecated = if block.body.deprecated { ", deprecated" } else { "" };
        let name = [block.name.as_str()].into_iter().chain((block.nesting == Nesting::Map).then_some("\"KEY\""));
        let name = name.collect::<Vec<_>>().join(" ");
        if depth > DEPTH_SHOWN {
            lines.push(format!("{indent}{name} {{ ... }} # {}{deprecated}", count(block)));
            continue;
        }
        lines.extend([String::new(), format!("{indent}{name} {{ # {}{deprecated}", count(block))]);
        describe_body(&block.body, depth + 1, lines);
        lines.push(format!("{indent}}}"));
    }
}

fn remarks(attribute: &AttributeSchema) -> String {
    let flags = [
        (attribute.required, "required"),
        (attribute.is_read_only(), "read-only"),
        (attribute.sensitive, "sensitive"),
        (attribute.write_only, "write-only"),
        (attribute.deprecated, "deprecated"),
    ];
    let words: Vec<&str> = flags.into_iter().filter_map(|(is_set, word)| is_set.then_some(word)).collect();
    let members = &attribute.required_members;
    let members = (!members.is_empty()).then(|| format!("each needs {}", quoted_list(members, "and")));
    let words: Vec<&str> = words.into_iter().chain(members.as_deref()).collect();
    if words.is_empty() { String::new() } else { format!(" # {}", words.join(", ")) }
}

fn count(block: &NestedBlock) -> String {
    match (block.min_items, block.most()) {
        (0, None) => "any number".into(),
        (0, Some(most)) => format!("at most {most}"),
        (least, None) => format!("at least {least}"),
        (least, Some(most)) if least == most => format!("exactly {most}"),
        (least, Some(most)) => format!("{least} to {most}"),
    }
}
