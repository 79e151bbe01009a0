//! Finds the values that do not fit a variable whose type may be the mistake: its uses fail too, or other values do.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scene::Seen;
use crate::diagnostic::{Asked, Code, FilePath, Location};
use crate::rewrite::Site;
use crate::rules::variables_at_fault;
use crate::syntax::{FileKind, Name};

/// The folder of a module, and a name there.
type Variable<'a> = (&'a FilePath, &'a Name);

/// The places of such findings, among those of one context.
pub fn contested(findings: &[Seen]) -> impl Iterator<Item = Location> {
    let mut misfits: FxHashMap<Variable, Vec<&Seen>> = FxHashMap::default();
    findings
        .iter()
        .filter_map(|seen| Some((given_to(seen)?, seen)))
        .for_each(|(to, seen)| misfits.entry(to).or_default().push(seen));
    let misused: FxHashSet<Variable> = findings.iter().filter(|_| !misfits.is_empty()).flat_map(misused_at).collect();
    let lacks_safe_fix =
        |seen: &&Seen| seen.module.as_ref().is_some_and(|it| it.automatic_fix(&seen.diagnostic, Asked::Safe).is_none());
    misfits
        .retain(|variable, given| misused.contains(variable) || (given.len() > 1 && given.iter().any(lacks_safe_fix)));
    misfits.into_values().flatten().map(|seen| seen.place.clone())
}

/// The variable that the whole value at a finding is for, in a module call or a value file.
fn given_to(seen: &Seen) -> Option<Variable<'_>> {
    let (module, Location { path, span }) = (seen.module.as_ref()?, &seen.diagnostic.location);
    let site = Site::of(&module.analysis, path).filter(|_| seen.diagnostic.code == Code::TypeMismatch)?;
    let argument = site.attribute_around(*span).filter(|it| it.value.span == *span)?;
    let owner = match site.blocks_around(*span).next() {
        None if site.file.kind == FileKind::Values => module,
        Some(call) if call.kind.name == "module" => module.child(call.label(0)?)?,
        _ => return None,
    };
    Some((&owner.analysis.inputs.module.dir, &argument.name.name))
}

fn misused_at(seen: &Seen) -> Vec<Variable<'_>> {
    let Some(analysis) = seen.module.as_ref().filter(|_| seen.is_failure()).map(|it| &it.analysis) else {
        return Vec::new();
    };
    // A list where `for_each` wants a set says nothing against the shape.
    let tells_of_shape = |name: &&Name| {
        seen.diagnostic.code != Code::InvalidForEach
            || analysis.interface.variables.get(*name).is_some_and(|it| it.ty.is_primitive())
    };
    let names = variables_at_fault(analysis, &seen.diagnostic.location).into_iter().filter(tells_of_shape);
    names.map(|name| (&analysis.inputs.module.dir, name)).collect()
}
