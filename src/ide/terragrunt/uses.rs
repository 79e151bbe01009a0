//! Where units set a module's variables and read its outputs, and what keeps a rename from following them.

use std::path::Path;

use super::{Reading, origin, units_reading};
use crate::analysis::{Analysis, Target};
use crate::diagnostic::{FilePath, Location, Span};
use crate::ide::navigate::subject;
use crate::ide::navigate::uses::Uses;
use crate::ide::words::{mentions, position_in, shown};
use crate::ide::{Refusal, Workspace, place};
use crate::syntax::{Expr, FileKind, Name};
use crate::terragrunt::{Meaning, Unit, is_generated};

fn is_module(module: Option<&Analysis>, dir: &Path) -> bool {
    module.is_some_and(|module| *module.inputs.module.dir == *dir)
}

/// Adds the uses of one target of the module in `dir`, or of all.
pub fn add_uses(uses: &mut Uses, workspace: &dyn Workspace, dir: &Path, only: Option<&Target>) {
    if !matches!(only, None | Some(Target::Variable(_) | Target::Output(_))) {
        return;
    }
    for unit in workspace.units_using(dir) {
        let runs_it = is_module(unit.module.as_deref(), dir);
        for link in &unit.links {
            let target = match &link.meaning {
                Meaning::Variable(name) if runs_it => Target::Variable(name.clone()),
                Meaning::Output { unit, name }
                    if workspace.unit_at(unit).is_some_and(|it| is_module(it.module.as_deref(), dir)) =>
                {
                    Target::Output(name.clone())
                }
                _ => continue,
            };
            uses.found.push((target, link.at.clone()));
        }
        match only {
            Some(Target::Variable(name)) if runs_it => add_inputs(uses, &unit, name),
            Some(Target::Output(name)) => {
                for reading in Reading::all(&unit) {
                    reading.file.body.walk(&mut |expr| add_read(uses, workspace, (reading, expr), dir, name));
                }
            }
            _ => {}
        }
    }
}

/// Those that are no keys of the `inputs` themselves: locals of another file, or parts of something computed.
fn add_inputs(uses: &mut Uses, unit: &Unit, name: &Name) {
    for origin in origin::of_input(unit, name) {
        let is_key = |at: &Location| unit.links.iter().any(|link| link.at == *at);
        if !origin.name().is_some_and(|at| is_key(&at)) {
            uses.found.extend(origin.name().map(|at| (Target::Variable(name.clone()), at)));
            uses.lost_inputs.push(origin.name().unwrap_or_else(|| origin.location()));
        }
    }
}

/// A read of an output that is not written as `dependency.NAME.outputs.NAME`.
fn add_read(uses: &mut Uses, workspace: &dyn Workspace, (reading, expr): (Reading, &Expr), dir: &Path, name: &Name) {
    let Some((root, steps)) = expr.as_reference().filter(|(_, steps)| !steps.is_empty()) else { return };
    let keys: Vec<(&Name, Span)> = steps.iter().map_while(place::step_key).collect();
    let (owner, keys) = match keys.iter().position(|(key, _)| *key == "dependency") {
        _ if root == "dependency" => (Some(reading), &keys[..]),
        Some(at) => (origin::origins(reading, expr, keys[at].1.end).first().map(|it| it.reading), &keys[at + 1..]),
        None => return,
    };
    let module = owner.zip(keys.first()).map(|(owner, (label, _))| owner.dependency(workspace, label));
    match keys {
        _ if module.is_some_and(|module| !is_module(module.as_deref(), dir)) => {}
        [_, (part, _), ..] if *part != "outputs" => {}
        [_, _, (output, span), ..] if *output == name => {
            uses.found.push((Target::Output(name.clone()), reading.file.location(*span)));
        }
        [_, _, _, ..] => {}
        _ => uses.lost_outputs.push(reading.file.location(expr.span)),
    }
}

/// Refuses the rename of a target of the module in `dir`, at `places`, if a unit would be left with the old name.
pub fn check_rename<'p>(
    workspace: &dyn Workspace,
    dir: &Path,
    (target, new_name): (&Target, &str),
    places: impl Iterator<Item = &'p Location>,
) -> Result<(), Refusal> {
    let Some(name) = subject::name_of(target) else { return Ok(()) };
    for unit in workspace.units_using(dir) {
        let Some(module) = unit.module.as_deref().filter(|it| is_module(Some(it), dir)) else { continue };
        let declared = subject::definition(&module.inputs.module, target).map(|it| it.name.path);
        let read = module.uses(target).iter().map(|(file, _)| file.path.clone());
        if declared.into_iter().chain(read).any(|path| is_generated(&path)) {
            return Err(format!("`{name}` is used in code that {} generates.", shown(unit.seat.dir())));
        }
        if matches!(target, Target::Variable(_)) {
            check_passed(&unit, name)?;
        }
    }
    places
        .filter(|at| FileKind::of(&at.path).is_none_or(|it| it == FileKind::Other))
        .try_for_each(|at| check_shared(workspace, dir, (target, new_name), at))
}

/// `-var` arguments and `TF_VAR_` variables are text.
fn check_passed(unit: &Unit, name: &str) -> Result<(), Refusal> {
    let exported = format!("TF_VAR_{name}");
    for Reading { file, .. } in Reading::merged(unit) {
        for settings in file.body.blocks_of("terraform") {
            let is_assigned = |span: &Span| file.text[span.end as usize..].starts_with('=');
            let assigned = mentions(file, settings.span, name).filter(is_assigned);
            if let Some(span) = assigned.chain(mentions(file, settings.span, &exported)).next() {
                return Err(format!("`{name}` is passed as text at {}.", position_in(file, span)));
            }
        }
    }
    Ok(())
}

/// A key or a read in a file that other units read too must mean the same module to them, or nothing at all.
fn check_shared(
    workspace: &dyn Workspace,
    dir: &Path,
    (target, new_name): (&Target, &str),
    at: &Location,
) -> Result<(), Refusal> {
    let serves_other = |unit: &Unit, path: &FilePath| match target {
        Target::Variable(name) => unit.module.as_deref().is_none_or(|module| {
            let takes = |it: &str| module.interface.variables.contains_key(it) || module.inputs.module.may_declare(it);
            !is_module(Some(module), dir) && (takes(name) || takes(new_name))
        }),
        _ => Reading::of(unit, path).into_iter().flat_map(|it| it.links_in(at.span)).any(|link| {
            matches!(&link.meaning, Meaning::Output { unit, .. }
                if !workspace.unit_at(unit).is_some_and(|it| is_module(it.module.as_deref(), dir)))
        }),
    };
    match units_reading(workspace, &at.path).find(|(unit, path)| serves_other(unit, path)) {
        Some((unit, _)) => {
            let (file, unit) = (shown(&at.path), shown(unit.seat.dir()));
            Err(format!("{file} also serves {unit}, where the same change may alter its meaning."))
        }
        None => Ok(()),
    }
}
