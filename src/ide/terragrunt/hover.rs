//! What a hover adds in a unit's files: values in each unit, and what the modules declare.

use std::path::Path;

use super::{Reading, units_reading};
use crate::diagnostic::Span;
use crate::ide::markdown::{Markdown, code};
use crate::ide::place::{self, Analysed};
use crate::ide::values::{LINES, MOST_PLANS, as_source, listed};
use crate::ide::{Breadth, Workspace, describe, words};
use crate::limits::SHOWN_PLANS;
use crate::secrets::Secrets;
use crate::terragrunt::Meaning;
use crate::types::Value;

/// What an expression comes to in the units that read its file. With a `name`, its type comes first.
pub fn write_values(
    page: &mut Markdown,
    workspace: &dyn Workspace,
    here: Analysed<'_>,
    name: Option<&str>,
    span: Span,
) {
    let mut units = units_reading(workspace, &here.file.path);
    let shown: Vec<_> = units.by_ref().take(SHOWN_PLANS).collect();
    let readings = || shown.iter().filter_map(|(unit, path)| Reading::of(unit, path));
    let is_secret = readings().any(|reading| is_secret(workspace, reading, span));
    if let Some((name, value)) = name.zip(here.tables.value(span)) {
        describe::value(page, &Secrets::of(here.analysis), name, value, is_secret);
    }
    // In a loop it has a value for each turn, of which the tables hold one.
    if is_secret || here.bindings_at(span).next().is_some() {
        return;
    }
    let folder = here.file.path.parent().unwrap_or(Path::new(""));
    let mut groups: Vec<(&Value, Vec<String>)> = Vec::new();
    for (value, dir) in readings().filter_map(|reading| Some((reading.value(span)?, reading.unit.seat.dir()))) {
        let below = dir.strip_prefix(folder).ok().filter(|it| !it.as_os_str().is_empty());
        let label = code(&below.map_or_else(|| words::shown(dir), Path::display).to_string().replace('\\', "/"));
        match groups.iter_mut().find(|(known, _)| *known == value) {
            Some((_, labels)) => labels.push(label),
            None => groups.push((value, vec![label])),
        }
    }
    let others: Vec<String> = groups.drain(groups.len().min(MOST_PLANS)..).flat_map(|(_, labels)| labels).collect();
    let is_alone = groups.len() == 1;
    for (value, labels) in groups {
        let heading = if is_alone { "Value:".to_owned() } else { format!("In {}:", listed(labels)) };
        page.paragraph(&heading).hcl(&as_source(value, if is_alone { LINES } else { LINES / 2 }));
    }
    if !others.is_empty() {
        page.paragraph(&format!("It has other values in {}.", listed(others)));
    }
    if units.next().is_some() {
        page.paragraph(&format!("Only the first {SHOWN_PLANS} units that read this file were asked."));
    }
}

/// A hover also knows what becomes secret in the modules that the unit's own calls.
fn is_secret(workspace: &dyn Workspace, Reading { unit, file }: Reading<'_>, span: Span) -> bool {
    let given_to_members = workspace.secret_values(unit);
    let mut concealed = Vec::from_iter(&given_to_members);
    if let Some(module) = &unit.module {
        let dir = &module.inputs.module.dir;
        let scenarios = workspace.scenarios(dir, None, Breadth::All);
        concealed.extend(module.interface.variables.keys().filter(|name| scenarios.conceal_variable(dir, name)));
    }
    Secrets::with_inputs(&unit.analysis, &concealed).is_made_of_secret(file, span)
}

/// Says what the module behind a source, a dependency or an output declares.
pub fn explain(page: &mut Markdown, workspace: &dyn Workspace, reading: Reading<'_>, offset: u32) -> Option<Span> {
    let nodes = place::nodes_at(reading.file, offset);
    let dependency = place::blocks(&nodes).next().filter(|block| block.kind.name == "dependency");
    if let Some(label) = dependency.and_then(|block| block.labels.first()).filter(|it| it.span.touches(offset)) {
        describe::interface(page, &reading.dependency(workspace, &label.name)?.interface);
        return Some(label.span);
    }
    let link = reading.link_at(offset)?;
    match &link.meaning {
        Meaning::Output { unit, name } => {
            let module = workspace.unit_at(unit)?.module.clone()?;
            page.description(describe::output_description(&module.interface, name));
        }
        Meaning::Unit(key) => describe::interface(page, &workspace.unit_at(key)?.module.as_ref()?.interface),
        Meaning::Path(path) => describe::interface(
            page,
            &reading.unit.module.as_ref().filter(|it| it.inputs.module.dir == *path)?.interface,
        ),
        Meaning::Declared(_) | Meaning::Variable(_) => return None,
    }
    Some(link.at.span)
}
