//! The wording of what is wrong with the items of a body.

use std::sync::Arc;

use super::items::Contents;
use crate::analysis::words::suggestions;
use crate::analysis::{Cause, Finding};
use crate::diagnostic::wording::{counted, did_you_mean, quoted_list};
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::module::Module;
use crate::schema::{AttributeSchema, BlockSchema, NestedBlock};
use crate::syntax::{Attribute, Block, ExprKind, Ident, Item, SourceFile};

pub fn unknown_item<'s>(
    file: &SourceFile,
    item: &Item,
    name: &Ident,
    contents: &Contents,
    schemas: impl Iterator<Item = &'s BlockSchema>,
) -> Finding {
    let candidates = schemas.flat_map(|schema| {
        let attributes =
            schema.attributes().iter().filter(|attribute| !attribute.is_read_only()).map(|attribute| &attribute.name);
        attributes.chain(schema.blocks().iter().map(|block| &block.name))
    });
    let mut nearest = suggestions(&name.name, candidates);
    nearest
        .retain(|near| !contents.items.iter().any(|(_, it)| it.as_attribute().is_some_and(|it| it.name.name == *near)));
    let (code, noun) =
        if item.as_block().is_some() { (Code::UnknownBlock, "block") } else { (Code::UnknownArgument, "argument") };
    let summary = format!("{} has no {noun} `{}`", contents.place(), name.name);
    let diagnostic = Diagnostic::error(code, file.location(name.span), summary).with_detail(did_you_mean(&nearest));
    Finding::new(diagnostic, Cause::UnknownItem { name: name.span, nearest })
}

pub fn block_as_argument(file: &SourceFile, attribute: &Attribute, schema: &NestedBlock) -> Finding {
    let name = &schema.name;
    let diagnostic = Diagnostic::error(
        Code::BlockAsArgument,
        file.location(attribute.name.span),
        format!("`{name}` is a block, not an argument"),
    );
    if file.is_json {
        return diagnostic.with_detail("Its value must be an object, or an array of objects.").into();
    }
    let cause = match attribute.value.kind {
        ExprKind::Missing => Cause::Plain,
        _ => Cause::BlockAsArgument { attribute: attribute.span, schema: schema.clone() },
    };
    Finding::new(diagnostic.with_detail(format!("It is written `{name} {{ ... }}`, with no `=`.")), cause)
}

pub fn argument_as_block(schema: &AttributeSchema, blocks: &[(&Arc<SourceFile>, &Block)]) -> Finding {
    const TYPE_WIDTH: usize = 100;
    const MOST_RELATED: usize = 8;
    let (name, (file, first)) = (&schema.name, blocks[0]);
    let diagnostic = Diagnostic::error(
        Code::ArgumentAsBlock,
        file.location(first.header()),
        format!("`{name}` is an argument, not a block"),
    )
    .with_detail(format!("It is written `{name} = ...`, and its type is `{}`.", schema.ty.short(TYPE_WIDTH)));
    let others = blocks[1..].iter().take(MOST_RELATED).map(|(file, block)| file.location(block.header()));
    let diagnostic = others.fold(diagnostic, |diagnostic, other| diagnostic.with_related(other, "another such block"));
    let blocks = blocks.iter().filter(|(other, _)| Arc::ptr_eq(other, file)).map(|(_, block)| block.span).collect();
    Finding::new(diagnostic, Cause::ArgumentAsBlock { blocks, schema: schema.clone() })
}

pub fn wrong_labels(file: &SourceFile, block: &Block, labels: &[&str]) -> Diagnostic {
    let kind = &block.kind.name;
    let summary = match labels.len() {
        0 => format!("A `{kind}` block takes no labels"),
        count => format!("A `{kind}` block takes {}, but this has {}", counted(count, "label"), block.labels.len()),
    };
    let form = labels.iter().fold(kind.to_string(), |form, label| format!("{form} \"{}\"", label.to_uppercase()));
    Diagnostic::error(Code::BlockLabels, file.location(block.header()), summary)
        .with_detail(format!("It is written `{form} {{ ... }}`."))
}

pub fn missing_arguments(
    header: Location,
    contents: &Contents,
    block: &Block,
    missing: &[&AttributeSchema],
    callee: Option<&Module>,
) -> Finding {
    let noun = if missing.len() == 1 { "argument" } else { "arguments" };
    let summary =
        format!("{} needs the {noun} {}", contents.place(), quoted_list(missing.iter().map(|it| &it.name), "and"));
    let declarations =
        callee.into_iter().flat_map(|callee| missing.iter().map(|it| callee.variables[&it.name].header()));
    let diagnostic = declarations
        .fold(Diagnostic::error(Code::MissingArgument, header, summary), |diagnostic, declaration| {
            diagnostic.with_related(declaration, "declared here, with no default")
        });
    let missing = missing.iter().map(|it| (it.name.clone(), it.ty.clone())).collect();
    Finding::new(diagnostic, Cause::MissingArguments { body: block.body.span, missing })
}
