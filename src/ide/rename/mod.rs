//! Renaming: every use is changed, or the rename is refused with the reason.

pub(super) mod binding;
mod changes;
mod moved;
mod reach;
mod remote;

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

pub use self::changes::Changes;
pub use self::moved::address_in_state;
pub use self::reach::check_doubtful_values;
use super::navigate::subject::{self, Subject};
use super::navigate::uses::{self, Uses};
use super::words::{position_in, unread_mention};
use super::{Document, Opened, Refusal, Workspace, in_each_dialect, navigate, place, template, terragrunt};
use crate::analysis::{Analysis, Target};
use crate::diagnostic::{Edit, FilePath, Location, Span};
use crate::module::{RESERVED_VARIABLES, ResourceAddress, addresses_declared};
use crate::syntax::{self, FileKind, Name, SourceFile};

pub(super) type Files = IndexMap<FilePath, Arc<SourceFile>>;

/// The name that a rename here would change.
pub fn prepare_rename(document: Document<'_>, offset: u32) -> Result<Span, Refusal> {
    if let Some(answer) = template::prepare_rename(document, offset) {
        return answer;
    }
    let subject = renamable(document, offset)?;
    let name = match subject::name_of(&subject.target) {
        // The cursor may be on the `var` of `var.name`, whose span is then the whole reference.
        Some(name) if document.file.slice(subject.span).ends_with(name.as_str()) => {
            Span { start: subject.span.end - name.len() as u32, ..subject.span }
        }
        _ => subject.span,
    };
    Ok(place::unquoted(document.file, name))
}

fn renamable(document: Document<'_>, offset: u32) -> Result<Subject, Refusal> {
    let nothing = "Only declared variables, locals, outputs, resources, module calls, iterators and `for` variables can be renamed.";
    let opened = Opened::of(document).ok_or(nothing)?;
    let (analysed, subject) = opened.analysed(document).zip(navigate::subject_at(document, offset)).ok_or(nothing)?;
    if document.workspace.is_installed(&subject.module.dir) {
        return Err("This is declared in an installed module, which `terraform init` would overwrite.".into());
    }
    match &subject.target {
        Target::Provider { .. } => Err("A provider cannot be renamed: states record its name and its alias.".into()),
        Target::Call(_) if subject.module.is_stack() => Err(
            "A component cannot be renamed: its state is kept under its name, and no `moved` block carries it over."
                .into(),
        ),
        Target::Binding(definition)
            if analysed.binding(*definition).is_none() && analysed.file.kind != FileKind::Config =>
        {
            Err("What a query or a deployment file declares for itself cannot be renamed.".into())
        }
        Target::Binding(definition) => binding::check_renamable(analysed, *definition).map(|()| subject),
        _ if subject.definition(analysed).is_none() => Err("This name is not declared.".into()),
        _ => Ok(subject),
    }
}

pub fn rename(document: Document<'_>, offset: u32, new_name: &str) -> Result<Vec<Edit>, Refusal> {
    if !syntax::is_identifier(new_name) {
        return Err(format!(
            "`{new_name}` is not a valid name. Start with a letter or `_`, and go on with letters, digits, `_` and `-`."
        ));
    }
    if let Some(answer) = template::rename(document, offset, new_name) {
        return answer;
    }
    let (subject, workspace) = (renamable(document, offset)?, document.workspace);
    let (old, new) = (&subject.target, renamed(&subject.target, new_name));
    let Some(old_name) = subject::name_of(old) else {
        let (Target::Binding(definition), Some(analysed)) = (old, document.analysed()) else { return Ok(Vec::new()) };
        return binding::rename(analysed, *definition, new_name);
    };
    if new == *old {
        return Ok(Vec::new());
    }
    let (mut files, mut changes) = (Files::new(), Changes::default());
    let mut owners = IndexSet::from([subject.module.dir.clone()]);
    let mut followed = FxHashSet::default();
    let mut done = 0;
    while let Some(dir) = owners.get_index(done).cloned() {
        done += 1;
        let owner = workspace.analysis(&dir).ok_or("The module that declares this cannot be read.")?;
        let own_files = files_concerned(workspace, &owner, old);
        let uses = Uses::of(workspace, &owner, Some(old));
        check_free(workspace, &owner, &own_files, &new, new_name)?;
        terragrunt::check_rename(workspace, &dir, (old, new_name), uses.found.iter().map(|(_, at)| at))?;
        check_complete(&own_files, &uses, old, old_name)?;
        reach::check_doubtful_values(&owner, old)?;
        remote::check_unread(workspace, &owner, old)?;

        let history: BTreeSet<Location> = uses.moves().map(|end| end.file.location(end.segments[0].span)).collect();
        let declarations = place::views(&owner.inputs.module).filter_map(|view| subject::definition(view, old));
        let found = uses.found.iter().map(|(_, at)| at).filter(|at| !history.contains(at)).cloned();
        for at in found.chain(declarations.map(|definition| definition.name)) {
            // The name changes in every module that a link gives this code to.
            let is_own_code = at.path.parent() == Some(&dir) && FileKind::of(&at.path).is_some_and(FileKind::is_code);
            if is_own_code && !followed.contains(&at.path) {
                let (dirs, paths): (Vec<_>, Vec<_>) = workspace.readers(&at.path).into_iter().unzip();
                owners.extend(dirs);
                followed.extend(paths);
            }
            changes.rename(at, new_name);
        }
        moved::record(&owner, &uses, old, &new, &mut changes)?;
        files.extend(own_files);
    }
    reach::check_unreached(workspace, &Vec::from_iter(owners), old, [old_name, new_name])?;
    let paths = reach::paths_to_edit(document, &changes, [old, &new])?;
    changes.edits(&files, paths)
}

fn renamed(target: &Target, name: &str) -> Target {
    let name = Name::new(name);
    match target {
        Target::Variable(_) => Target::Variable(name),
        Target::Local(_) => Target::Local(name),
        Target::Output(_) => Target::Output(name),
        Target::Call(_) => Target::Call(name),
        Target::Resource(address) => Target::Resource(ResourceAddress { name, ..address.clone() }),
        other => other.clone(),
    }
}

/// The files that might use a target: the module's, its tests', and those of the modules above it.
pub fn files_concerned(workspace: &dyn Workspace, owner: &Analysis, target: &Target) -> Files {
    let dir = &owner.inputs.module.dir;
    let mut files = Files::new();
    let mut add = |file: &Arc<SourceFile>| _ = files.insert(file.path.clone(), file.clone());
    in_each_dialect(workspace, owner, |workspace, owner| {
        let above = match target {
            Target::Local(_) => Vec::new(),
            Target::Variable(_) => workspace.callers(dir),
            _ => uses::modules_above(workspace, dir).into_values().collect(),
        };
        for analysis in std::iter::once(owner).chain(above.iter().map(Arc::as_ref)) {
            analysis.files().for_each(&mut add);
            for tester in uses::test_owners(workspace, &analysis.inputs.module.dir) {
                let (tests, dir) = (&tester.inputs.test_files, &tester.inputs.module.dir);
                let blocks = tests.iter().flat_map(|file| file.body.blocks());
                blocks.flat_map(|block| uses::mock_files(workspace, dir, block)).for_each(|mock| add(&mock));
                tests.iter().for_each(&mut add);
            }
        }
    });
    if matches!(target, Target::Variable(_) | Target::Output(_)) {
        workspace.units_using(dir).iter().for_each(|unit| unit.analysis.files().for_each(&mut add));
    }
    files
}

fn check_free(
    workspace: &dyn Workspace,
    owner: &Analysis,
    files: &Files,
    new: &Target,
    name: &str,
) -> Result<(), Refusal> {
    let module = &owner.inputs.module;
    if let Some(existing) = place::views(module).find_map(|view| subject::definition(view, new)) {
        return Err(format!("`{name}` is declared already, at {}.", position(files, &existing.name)));
    }
    if place::views(module).any(|view| view.may_declare(name)) {
        return Err(format!("Part of the module cannot be read, and may declare `{name}` already."));
    }
    let is_variable = matches!(new, Target::Variable(_));
    let address = format!("{}.{name}", if is_variable { "var" } else { "local" });
    let queries = owner.inputs.side_files.iter().filter(|it| it.kind == FileKind::Query);
    for query in queries.filter(|_| is_variable || matches!(new, Target::Local(_))) {
        if let Some((_, span, _)) = addresses_declared(query).into_iter().find(|(other, ..)| *other == address) {
            return Err(format!("`{name}` is declared already, at {}.", position_in(query, span)));
        }
    }
    if !is_variable && !matches!(new, Target::Output(_)) {
        return Ok(());
    }
    if is_variable && RESERVED_VARIABLES.contains(&name) {
        return Err(format!("A variable cannot be named `{name}`: a `module` block gives that word its own meaning."));
    }
    // A value that is set for no variable today would reach this one, and a `try` of no output would find one.
    let assigns =
        |file: &Arc<SourceFile>| is_variable && file.kind == FileKind::Values && owner.file(&file.path).is_some();
    let value_files = files.values().filter(|file| assigns(file));
    let in_values = value_files.filter_map(|file| Some(file.location(file.body.attribute(name)?.name.span)));
    let elsewhere = Uses::of(workspace, owner, Some(new)).found.into_iter().map(|(_, at)| at);
    let is_own_code =
        |at: &Location| place::views(module).flat_map(|view| &view.files).any(|file| file.path == at.path);
    let mut taken = in_values.chain(elsewhere.filter(|at| !is_own_code(at)));
    match taken.next() {
        Some(at) => Err(format!("`{name}` is in use already, at {}.", position(files, &at))),
        None => Ok(()),
    }
}

/// Refuses if a use may have been missed, or cannot be changed alone.
pub fn check_complete(files: &Files, uses: &Uses, target: &Target, name: &str) -> Result<(), Refusal> {
    if let Some(at) = files.values().find_map(|file| unread_mention(file, Span::new(0, file.text.len()), name)) {
        return Err(format!(
            "`{name}` may be used at {}, which has a syntax error. Mend that first.",
            position(files, &at)
        ));
    }
    if let Some(at) = uses.lost_inputs.first() {
        return Err(format!("The `inputs` at {} are computed, so they may set `{name}` unseen.", position(files, at)));
    }
    if let Some(at) = uses.lost_outputs.first() {
        let at = position(files, at);
        return Err(format!(
            "The module's outputs are used as a whole at {at}, so not every reader of `{name}` can be found."
        ));
    }
    match uses.shared_variables.iter().find(|(shared, _)| shared == target) {
        Some((_, at)) => Err(format!("`{name}` at {} also serves another module under test.", position(files, at))),
        None => Ok(()),
    }
}

fn position(files: &Files, at: &Location) -> String {
    files.get(&at.path).map_or_else(|| at.path.display().to_string(), |file| position_in(file, at.span))
}
