//! Where no schema says what is secret, the name of an argument is all that tells.

use crate::analysis::{Analysis, Child};
use crate::schema::ResourceKind;
use crate::syntax::{Block, Body, Expr, ExprKind, Item, SourceFile, TemplatePartKind};

const ENDINGS: [&str; 10] = [
    "password",
    "passphrase",
    "secret",
    "token",
    "credentials",
    "connection_string",
    "private_key",
    "secret_key",
    "access_key",
    "api_key",
];

/// What a file gives under such a name to a provider with no schema, or to a module that is not installed. Also in
/// the blocks that no plan prints, whose schemas need not mark their secrets.
pub fn likely_secrets<'a>(analysis: &Analysis, file: &'a SourceFile) -> Vec<&'a Expr> {
    let has_schema = |block: &Block| {
        let bound = analysis.tables(&file.path).and_then(|tables| tables.body_at(block.body.span));
        bound.and_then(|bound| bound.schema.as_ref()).is_some_and(|schema| !schema.open)
    };
    let is_opaque = |block: &Block| match block.kind.name.as_str() {
        "module" => !matches!(block.label(0).and_then(|it| analysis.inputs.children.get(it)), Some(Child::Loaded(_))),
        "provider" => true,
        "data" if block.label(0).is_some_and(|ty| ty == "terraform_remote_state") => true,
        kind => ResourceKind::from_keyword(kind).is_some() && !has_schema(block),
    };
    let is_unprinted = |kind: &str| matches!(kind, "connection" | "provisioner");
    let mut found = Vec::new();
    for block in file.body.blocks() {
        if is_opaque(block) {
            in_body(&block.body, &mut found);
        } else if block.body.items.unplaced().iter().any(|item| is_unprinted(&item.name().name)) {
            block
                .body
                .blocks()
                .filter(|nested| is_unprinted(&nested.kind.name))
                .for_each(|nested| in_body(&nested.body, &mut found));
        }
    }
    found
}

/// All that a body gives under such a name.
pub fn named_like_secrets(body: &Body) -> Vec<&Expr> {
    let mut found = Vec::new();
    in_body(body, &mut found);
    found
}

fn in_body<'a>(body: &'a Body, found: &mut Vec<&'a Expr>) {
    for item in &body.items {
        match item {
            Item::Attribute(argument) => in_value(&argument.name.name, &argument.value, found),
            Item::Block(block) => in_body(&block.body, found),
        }
    }
}

fn in_value<'a>(name: &str, value: &'a Expr, found: &mut Vec<&'a Expr>) {
    match &value.kind {
        _ if is_named_like_secret(name) => found.push(value),
        ExprKind::String(_) | ExprKind::Template(_) if name == "contents" => in_generated(value, found),
        ExprKind::Object(entries) => {
            entries.iter().for_each(|it| in_value(it.key.as_string().map_or("", |key| key), &it.value, found));
        }
        _ => value.for_each_child(&mut |child| in_value("", child, found)),
    }
}

fn is_named_like_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Code that Terragrunt generates: what is put in as such an argument, or all of it if one is written out.
fn in_generated<'a>(code: &'a Expr, found: &mut Vec<&'a Expr>) {
    fn string_given(line: &str) -> Option<&str> {
        let (name, value) = line.split_once('=')?;
        value.trim().strip_prefix('"').filter(|_| is_named_like_secret(name.trim()))
    }
    let spells_secret =
        |text: &str| text.lines().filter_map(string_given).any(|it| !it.is_empty() && !it.starts_with(['"', '$']));
    let ExprKind::Template(parts) = &code.kind else {
        return found.extend(code.as_string().is_some_and(|text| spells_secret(text)).then_some(code));
    };
    let mut is_open = false;
    for part in parts {
        match &part.kind {
            TemplatePartKind::Literal(text) if spells_secret(text) => return found.push(code),
            TemplatePartKind::Literal(text) => is_open = text.rsplit('\n').next().and_then(string_given) == Some(""),
            TemplatePartKind::Interpolation(value) if is_open => found.push(value),
            _ => {}
        }
    }
}
