//! What some code depends on, and the values that the inputs give it.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::Scope;
use super::mentions::check_unnamed;
use crate::analysis::{Analysis, Reference, Target};
use crate::diagnostic::{FilePath, Location};
use crate::ide::navigate::subject;
use crate::ide::place::Analysed;
use crate::ide::{Planned, Refusal, Unreached, rename, words};
use crate::syntax::Expr;

/// All that the code at some places reads in its module, however indirectly.
pub fn dependencies(analysis: &Analysis, mut pending: Vec<Location>) -> FxHashSet<&Target> {
    let mut found = FxHashSet::default();
    while let Some(Location { path, span }) = pending.pop() {
        let analysed = analysis.file(&path).and_then(|file| Analysed::new(analysis, file));
        for Reference { target, .. } in analysed.into_iter().flat_map(|it| it.references_starting_in(span)) {
            if found.insert(target) {
                pending.extend(code_of(analysis, target));
            }
        }
    }
    found
}

/// Where a target is declared and overridden.
pub fn code_of(analysis: &Analysis, target: &Target) -> Vec<Location> {
    let module = &analysis.inputs.module;
    match target {
        Target::Local(name) => Vec::from_iter(module.locals.get(name).map(|it| it.file.location(it.node.span))),
        Target::Provider { .. } => Vec::new(),
        _ => {
            let layers = subject::declaration(module, target).into_iter().flat_map(|it| it.layers());
            layers.map(|(file, block)| file.location(block.span)).collect()
        }
    }
}

/// In the order of their declarations.
pub fn variables_behind<'a>(analysis: &'a Analysis, places: Vec<Location>) -> Vec<&'a Target> {
    let module = &analysis.inputs.module;
    let position = |target: &'a Target| match target {
        Target::Variable(name) => Some((module.variables.get_index_of(name)?, target)),
        _ => None,
    };
    let read = dependencies(analysis, places);
    let mut variables: Vec<_> = read.into_iter().filter_map(position).collect();
    variables.sort_by_key(|(position, _)| *position);
    variables.into_iter().map(|(_, target)| target).collect()
}

pub fn is_constant(analysed: Analysed<'_>, expr: &Expr) -> bool {
    analysed.tables.value(expr.span).is_some_and(|value| value.is_wholly_known())
}

/// Refuses a name for a new variable if a value that is ignored today would set it.
pub fn check_unset(scope: Scope<'_>, name: &str) -> Result<(), Refusal> {
    let variable = Target::Variable(name.into());
    check_unnamed(&scope.workspace.unreached(std::slice::from_ref(&scope.module().dir), &variable), &variable)
}

/// What some expressions of the module come to in each environment. The first depends on the others.
pub fn planned(scope: Scope<'_>, places: &[Location]) -> Result<Vec<Planned>, Refusal> {
    let (planned, own) = (scope.workspace.planned(places)?, scope.analysed.analysis);
    let variables = variables_behind(own, places[..1].to_vec());
    let Some(first) = variables.first() else { return Ok(planned) };
    let dirs: IndexSet<&FilePath> =
        [&scope.module().dir].into_iter().chain(planned.iter().map(|it| &it.root)).collect();
    let dirs = Vec::from_iter(dirs.into_iter().cloned());
    let mut unreached = scope.workspace.unreached(&dirs, first);
    // The root of a Terragrunt unit is its file. Any other unit has a source that cannot be followed.
    unreached.retain(|it| !dirs.contains(&it.file.path));
    if let Some(unit) = unreached.iter().find(|it| it.is_unit) {
        return Err(format!("The instances depend on inputs, which {} may give.", words::shown(&unit.file.path)));
    }
    check_set_nowhere_else(own, &variables, &unreached)?;
    for root in dirs[1..].iter().filter_map(|dir| scope.workspace.analysis(dir)) {
        let calls = root.inputs.module.calls.keys().flat_map(|name| code_of(&root, &Target::Call(name.clone())));
        check_set_nowhere_else(&root, &variables_behind(&root, calls.collect()), &unreached)?;
    }
    Ok(planned)
}

/// Refuses if a file that no plan is given may set one of some variables.
fn check_set_nowhere_else(analysis: &Analysis, variables: &[&Target], unreached: &[Unreached]) -> Result<(), Refusal> {
    variables.iter().try_for_each(|variable| {
        rename::check_doubtful_values(analysis, variable)?;
        check_unnamed(unreached, variable)
    })
}
