//! Rewrites that put a local value between a variable and its uses.

use super::literal;
use crate::analysis::{Analysis, Reference, Target};
use crate::module::Declaration;
use crate::rewrite::{Confidence, Proposal, Rewrite, Site, fresh_name};
use crate::syntax::{self, FileKind, Name};
use crate::types::{Type, Value};

/// Replaces a variable by a local that holds its default, which is known during validation as no variable is.
/// Nothing if it has no default, or if a value or test file sets it.
pub fn move_to_local<'a>(analysis: &'a Analysis, variable: &Name) -> Option<Proposal<'a>> {
    let (declaration, local) = declaration_and_local(analysis, variable)?;
    let declared = analysis.interface.variables.get(variable).filter(|declared| !declared.ephemeral)?;
    let default = declared.default.as_ref().filter(|default| default.is_wholly_known())?;
    if files_that_set(analysis, variable) > 0 {
        return None;
    }
    // The type converts the default and fills in its optional attributes, and a local has no type.
    let site = Site { analysis, file: &declaration.file };
    let written = &declaration.block.body.attribute("default")?.value;
    let mut value = literal::hcl(default);
    if literal::hcl(&site.value(written)) == value {
        value = site.text(written).to_owned();
    }
    if declared.sensitive {
        value = format!("sensitive({value}{})", if value.starts_with("<<") { "\n" } else { "" });
    }
    let description: String =
        declared.description.lines().map(|line| format!("# {line}").trim_end().to_owned() + "\n").collect();
    let block = declaration.block.span;
    let rewrite = site.rewrite().replace(block, format!("locals {{\n{description}{local} = {value}\n}}"));
    let title = format!("Replace `var.{variable}` by a local that holds its default");
    // A caller that passes the variable would break.
    let confidence = Confidence::likely_if(analysis.inputs.is_root);
    Some(redirect(rewrite, analysis, variable, &local, None).propose(confidence, title))
}

/// Makes a variable a string of JSON, and its uses read a local that decodes it.
pub fn decode_in_module<'a>(analysis: &'a Analysis, variable: &Name) -> Option<Proposal<'a>> {
    let (declaration, local) = declaration_and_local(analysis, variable)?;
    let declared = analysis.interface.variables.get(variable)?;
    let (file, block) = (&*declaration.file, &declaration.block);
    let mut rewrite = Rewrite::of(file).replace(block.body.attribute("type")?.value.span, "string");
    let mut decoded = format!("jsondecode(var.{variable})");
    if matches!(declared.ty, Type::Set(_)) {
        decoded = format!("toset({decoded})");
    }
    let mut inside = decoded.clone();
    match &declared.default {
        Some(default) if default.is_null() => {
            decoded = format!("var.{variable} == null ? null : {decoded}");
            inside = format!("({decoded})");
        }
        Some(default) => {
            let encoded = literal::fold("jsonencode", Value::clone(default))?;
            rewrite = rewrite.replace(block.body.attribute("default")?.value.span, syntax::quote(encoded.as_str()?));
        }
        None => {}
    }
    let rewrite = rewrite.insert_after(&file.body, block.span, &format!("\nlocals {{\n{local} = {decoded}\n}}"));
    // Whoever else gives it a value gives a structure, and `jsondecode` fills in no optional attribute.
    let breaks_nothing = analysis.inputs.is_root
        && files_that_set(analysis, variable) == 1
        && declared.ty == declared.ty.without_optional();
    let title = format!("Accept `{variable}` as a string, and decode it in `local.{local}`");
    let rewrite = redirect(rewrite, analysis, variable, &local, Some(&inside));
    Some(rewrite.propose(Confidence::likely_if(breaks_nothing), title))
}

/// The variable's one block, and a name for its local.
fn declaration_and_local<'a>(analysis: &'a Analysis, variable: &Name) -> Option<(&'a Declaration, String)> {
    let module = &analysis.inputs.module;
    let declaration = module.variables.get(variable).filter(|it| it.overrides.is_empty() && !it.block.body.damaged)?;
    Some((declaration, fresh_name(variable, |name| module.locals.contains_key(name))))
}

fn files_that_set(analysis: &Analysis, variable: &Name) -> usize {
    let target = Target::Variable(variable.clone());
    analysis.uses(&target).iter().filter(|(file, _)| file.kind != FileKind::Config).count()
}

/// Points the uses of a variable at a local. Those in its own `validation` blocks become `inside`, or are left alone.
fn redirect<'a>(
    mut rewrite: Rewrite<'a>,
    analysis: &'a Analysis,
    variable: &Name,
    local: &str,
    inside: Option<&str>,
) -> Rewrite<'a> {
    let declaration = &analysis.inputs.module.variables[variable];
    let target = Target::Variable(variable.clone());
    for (file, Reference { whole, .. }) in
        analysis.uses(&target).iter().filter(|(file, _)| file.kind == FileKind::Config)
    {
        let is_inside = file.path == declaration.file.path && declaration.block.span.contains(*whole);
        let text = if is_inside { inside.map(String::from) } else { Some(format!("local.{local}")) };
        if let Some(text) = text {
            rewrite = rewrite.in_file(file).replace_verbatim(*whole, text);
        }
    }
    rewrite
}
