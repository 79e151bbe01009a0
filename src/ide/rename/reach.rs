//! Refuses a rename that would leave a file stale, or change one for a module that keeps the old name.

use rustc_hash::FxHashSet;

use super::Changes;
use crate::analysis::{Analysis, Target, ValueFileRole};
use crate::diagnostic::{FilePath, Span};
use crate::ide::navigate::subject;
use crate::ide::words::{mentions, position_in, shown};
use crate::ide::{Document, Refusal, Unreached, Workspace, place};
use crate::syntax::FileKind;

pub fn check_doubtful_values(owner: &Analysis, target: &Target) -> Result<(), Refusal> {
    let Target::Variable(name) = target else { return Ok(()) };
    for values in owner.inputs.value_files.iter().filter(|values| values.role == ValueFileRole::Doubtful) {
        if let Some(set) = values.file.body.attribute(name) {
            let at = position_in(&values.file, set.name.span);
            return Err(format!(
                "`{name}` is set at {at}, which may be for another module. If it is this one's, list it under `var-files` in tfshape.toml."
            ));
        }
    }
    Ok(())
}

/// `names` are the old one and the new one, which a value that is ignored today would come to set.
pub fn check_unreached(
    workspace: &dyn Workspace,
    dirs: &[FilePath],
    target: &Target,
    names: [&str; 2],
) -> Result<(), Refusal> {
    for Unreached { file, why, .. } in workspace.unreached(dirs, target) {
        let found = match file.kind == FileKind::Values && file.errors.is_empty() {
            true => names.iter().find_map(|name| file.body.attribute(name)).map(|set| set.name.span),
            false => mentions(&file, Span::new(0, file.text.len()), names[0]).next(),
        };
        if let Some(span) = found {
            let (name, at) = (file.slice(place::unquoted(&file, span)), position_in(&file, span));
            return Err(format!("`{name}` may be used at {at}, which the rename cannot change: {why}."));
        }
    }
    Ok(())
}

/// Each changed file once, however many paths it has, with the path to edit it under.
pub fn paths_to_edit(
    document: Document<'_>,
    changes: &Changes,
    names: [&Target; 2],
) -> Result<Vec<(FilePath, FilePath)>, Refusal> {
    let workspace = document.workspace;
    let (mut paths, mut seen) = (Vec::new(), FxHashSet::default());
    for (path, own) in &changes.0 {
        let edited_path = match workspace.path_to_edit(path) {
            Ok(edited_path) => edited_path,
            // The user is at work in it.
            Err(_) if *path == document.file.path => path.clone(),
            Err(why) => return Err(format!("The rename would have to change {}, but {why}.", shown(path))),
        };
        if !seen.insert(edited_path.clone()) {
            continue;
        }
        let is_value_file = FileKind::of(path).is_none_or(|kind| kind == FileKind::Values);
        for (dir, their_path) in workspace.readers(path) {
            let is_harmed = match is_value_file {
                true => workspace.analysis(&dir).is_some_and(|reader| keeps_a_name(&reader, changes, names)),
                false => changes.0.get(&their_path) != Some(own),
            };
            if is_harmed {
                let (file, module) = (shown(path), shown(&dir));
                return Err(format!("{file} also serves {module}, where the same change would alter its meaning."));
            }
        }
        paths.push((path.clone(), edited_path));
    }
    Ok(paths)
}

/// Whether a module declares either name, and is not being renamed itself.
fn keeps_a_name(reader: &Analysis, changes: &Changes, names: [&Target; 2]) -> bool {
    let views = || place::views(&reader.inputs.module);
    let mut declarations =
        names.into_iter().flat_map(|name| views().filter_map(move |it| subject::definition(it, name)));
    declarations.any(|it| !changes.0.get(&it.name.path).is_some_and(|spans| spans.contains_key(&it.name.span)))
}
