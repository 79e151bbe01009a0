//! Code actions: quick fixes, refactorings and "fix all".

use serde_json::json;
use tower_lsp::jsonrpc;
use tower_lsp::lsp_types::{
    CodeAction, CodeActionDisabled, CodeActionKind, CodeActionOrCommand, CodeActionParams, CodeActionResponse,
    CodeActionTriggerKind, Command, Position, Range, Url, WorkspaceEdit,
};

use super::edits::{edit_unless_refused, refusal, workspace_edit};
use super::restructure::{edit_for, restructurings};
use super::{Subject, View};
use crate::diagnostic::wording::one_line;
use crate::diagnostic::{Code, Diagnostic, Edit, Location, Safety, Span};
use crate::ide::{self, RefactoringKind, Refusal};
use crate::lsp::{diagnostics, download};
use crate::rules;
use crate::secrets::Secrets;
use crate::workspace::{Claim, Verified};

const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.tfshape");

pub const ACTION_KINDS: [CodeActionKind; 5] = [
    CodeActionKind::QUICKFIX,
    CodeActionKind::REFACTOR_EXTRACT,
    CodeActionKind::REFACTOR_INLINE,
    CodeActionKind::REFACTOR_REWRITE,
    FIX_ALL,
];

/// A selection of a whole file would otherwise make a menu of everything in it.
const MOST_DIAGNOSTICS: usize = 100;

pub fn code_actions(view: View, params: &CodeActionParams) -> Option<CodeActionResponse> {
    let subject = Subject::analysed(view, &params.text_document.uri)?;
    let only = params.context.only.as_deref().filter(|only| !only.is_empty());
    let is_wanted = |kind: &CodeActionKind| only.is_none_or(|only| only.iter().any(|family| is_within(kind, family)));
    let (snapshot, dir) = (&subject.view.snapshot, &subject.analysed.as_ref()?.analysis.inputs.module.dir);
    let found = snapshot.verdict(dir, &|loaded| loaded.diagnostics(snapshot.providers()))?.diagnostics;

    let mut actions = Vec::new();
    if is_wanted(&CodeActionKind::QUICKFIX) {
        actions.extend(quick_fixes(&subject, params, &found));
    }
    // An editor asks so at each move of the cursor, and does not show "fix all" then.
    let is_idle_query = only.is_none() && params.context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
    if ACTION_KINDS.iter().any(|kind| is_within(kind, &CodeActionKind::REFACTOR) && is_wanted(kind)) {
        let (selection, capabilities) = (subject.lines.span(params.range), subject.view.capabilities);
        let place: Place = (params.text_document.uri.clone(), params.range, subject.view.version(&subject.file.path));
        let deferred = |action| CodeAction { data: Some(json!(place)), ..action };
        let is_shown = |it: &CodeAction| it.disabled.is_none() || capabilities.disabled_actions;
        let mut proposed = refactorings(&subject, selection);
        proposed.retain(|it| is_wanted(&it.kind));
        if is_idle_query && capabilities.resolves_actions {
            actions.extend(proposed.iter().map(Proposed::action).map(deferred));
        } else {
            actions.extend(verified(&subject.view, proposed).filter(is_shown));
        }
        for (action, restructuring) in restructurings(&subject, selection) {
            actions.extend(match () {
                () if !action.kind.as_ref().is_some_and(is_wanted) => None,
                () if capabilities.resolves_actions => Some(deferred(action)),
                () if is_idle_query => None,
                () => Some(settled(action, edit_for(&subject, restructuring))).filter(is_shown),
            });
        }
    }
    if is_wanted(&FIX_ALL) && !is_idle_query {
        actions.extend(fix_all(&subject, &found));
    }
    Some(actions.into_iter().map(CodeActionOrCommand::CodeAction).collect())
}

/// Whether the user has asked for all that can be done here.
pub fn is_open_query(params: &CodeActionParams) -> bool {
    params.context.only.as_ref().is_none_or(Vec::is_empty)
        && params.context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC)
}

fn is_within(kind: &CodeActionKind, family: &CodeActionKind) -> bool {
    let family = family.as_str();
    family.is_empty() || kind.as_str().strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn action(view: &View, kind: CodeActionKind, fix: &Verified) -> Option<CodeAction> {
    let edit = workspace_edit(view, fix).ok().filter(|_| !fix.edits.is_empty())?;
    Some(CodeAction { title: fix.title.clone(), kind: Some(kind), edit: Some(edit), ..CodeAction::default() })
}

/// For the diagnostics on the selected lines, those under the cursor first.
fn quick_fixes(subject: &Subject, params: &CodeActionParams, found: &[Diagnostic]) -> Vec<CodeAction> {
    let Range { start, end } = params.range;
    let selection = subject.lines.span(params.range);
    let lines = subject.lines.span(Range::new(Position::new(start.line, 0), Position::new(end.line, u32::MAX)));
    let meets = |one: Span, other: Span| one.start <= other.end && other.start <= one.end;
    let is_here = |at: &&Location| at.path == subject.file.path && meets(at.span, lines);
    let is_near = |found: &&Diagnostic| is_here(&&found.location) || found.places_in_template().any(|at| is_here(&at));
    let mut near: Vec<&Diagnostic> = found.iter().filter(is_near).collect();
    near.sort_by_key(|found| (!meets(found.location.span, selection), found.severity));
    near.truncate(MOST_DIAGNOSTICS);
    let Some(analysed) = &subject.analysed else { return Vec::new() };

    let secrets = Secrets::of(&analysed.analysis);
    let (mut fixes, mut ignores) = (Vec::new(), Vec::new());
    for (diagnostic, built) in near.iter().zip(subject.view.snapshot.quick_fixes(analysed, &near)) {
        let moved = diagnostic.places_in_template().find(is_here).map(|place| diagnostic.moved_to(place));
        let shown = diagnostics::convert(&subject.view, moved.as_ref().unwrap_or(diagnostic)).map(|shown| vec![shown]);
        let offer = |list: &mut Vec<CodeAction>, fix: &Verified| {
            let offered = action(&subject.view, CodeActionKind::QUICKFIX, fix);
            let offered = offered.filter(|new| list.iter().all(|old| old.edit != new.edit));
            list.extend(offered.map(|offered| CodeAction {
                title: secrets.title(diagnostic, fix),
                diagnostics: shown.clone(),
                is_preferred: fix.preferred.then_some(true),
                ..offered
            }));
        };
        built.iter().for_each(|fix| offer(&mut fixes, fix));
        Verified::ignoring(&subject.file, diagnostic)
            .filter(|_| moved.is_none())
            .iter()
            .for_each(|fix| offer(&mut ignores, fix));
    }
    fixes.extend(fetch(subject, params, found));
    fixes.append(&mut ignores);
    fixes
}

/// Offered anywhere in a top-level block that is said to lack its module or its schema.
fn fetch(subject: &Subject, params: &CodeActionParams, found: &[Diagnostic]) -> Option<CodeAction> {
    let cursor = subject.lines.span(params.range).start;
    let block = subject.file.body.blocks().find(|block| block.span.touches(cursor))?;
    let is_lack = |it: &&Diagnostic| {
        matches!(it.code, Code::ModuleNotInstalled | Code::SchemaUnavailable)
            && it.location.path == subject.file.path
            && block.span.contains(it.location.span)
    };
    let lack = found.iter().find(is_lack).filter(|_| subject.view.settings.run_providers)?;
    let title = "Fetch the missing modules and provider schemas".to_owned();
    Some(CodeAction {
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: diagnostics::convert(&subject.view, lack).map(|shown| vec![shown]),
        command: Some(Command::new(title.clone(), download::FETCH.into(), Some(vec![json!(params.text_document.uri)]))),
        title,
        ..CodeAction::default()
    })
}

/// Not yet verified.
struct Proposed {
    kind: CodeActionKind,
    title: String,
    claim: Claim,
    edits: Vec<Edit>,
}

impl Proposed {
    fn action(&self) -> CodeAction {
        CodeAction { title: self.title.clone(), kind: Some(self.kind.clone()), ..CodeAction::default() }
    }
}

fn refactorings(subject: &Subject, selection: Span) -> Vec<Proposed> {
    let document = subject.document();
    let Some(analysis) = document.analysis else { return Vec::new() };
    let rewrites = rules::refactorings(analysis, &subject.file.location(selection)).into_iter().map(|fix| {
        let claim = if fix.safety == Safety::Safe { Claim::Keeps } else { Claim::Alters };
        Proposed { kind: CodeActionKind::REFACTOR_REWRITE, title: fix.title, claim, edits: fix.edits }
    });
    let others = ide::refactorings(document, selection).into_iter().map(|refactoring| {
        let (kind, claim) = match refactoring.kind {
            RefactoringKind::Extract => (CodeActionKind::REFACTOR_EXTRACT, Claim::Keeps),
            RefactoringKind::Inline => (CodeActionKind::REFACTOR_INLINE, Claim::Inlines),
            RefactoringKind::Rewrite => (CodeActionKind::REFACTOR_REWRITE, Claim::Alters),
        };
        Proposed { kind, title: refactoring.title, claim, edits: refactoring.edits }
    });
    let (secrets, about) = (Secrets::of(analysis), subject.file.location(selection));
    rewrites.chain(others).map(|it| Proposed { title: secrets.said_of(&about, &it.title), ..it }).collect()
}

fn verified(view: &View, proposed: Vec<Proposed>) -> impl Iterator<Item = CodeAction> {
    let actions: Vec<CodeAction> = proposed.iter().map(Proposed::action).collect();
    let results = view.snapshot.verify(proposed.into_iter().map(|it| (it.title, it.claim, it.edits)).collect());
    actions.into_iter().zip(results).map(move |(action, result)| settled(action, edit_unless_refused(view, result)))
}

/// One that is refused is disabled, with the reason.
fn settled(action: CodeAction, edit: Result<WorkspaceEdit, Refusal>) -> CodeAction {
    match edit {
        Ok(edit) => CodeAction { edit: Some(edit), ..action },
        Err(reason) => CodeAction { disabled: Some(CodeActionDisabled { reason }), ..action },
    }
}

/// The edit of a refactoring that was offered without one.
pub fn resolve_action(view: View, action: CodeAction) -> jsonrpc::Result<CodeAction> {
    let place = action.data.clone().and_then(|data| serde_json::from_value::<Place>(data).ok());
    let Some((uri, range, version)) = place else { return Ok(action) };
    let gone = || refusal("The text has changed since this was offered.".into());
    let subject =
        Subject::analysed(view, &uri).filter(|it| it.view.version(&it.file.path) == version).ok_or_else(gone)?;
    let selection = subject.lines.span(range);
    let picked = restructurings(&subject, selection).into_iter().find(|(it, _)| one_line(&it.title) == action.title);
    let resolved = picked.map(|(action, it)| settled(action, edit_for(&subject, it))).or_else(|| {
        let mut proposed = refactorings(&subject, selection);
        proposed.retain(|it| one_line(&it.title) == action.title);
        verified(&subject.view, proposed).next()
    });
    match resolved.ok_or_else(gone)? {
        CodeAction { disabled: Some(refused), .. } => Err(refusal(refused.reason)),
        CodeAction { edit, .. } => Ok(CodeAction { edit, ..action }),
    }
}

/// The selection that a refactoring is for, and the version of the text.
type Place = (Url, Range, Option<i32>);

fn fix_all(subject: &Subject, found: &[Diagnostic]) -> Option<CodeAction> {
    let fixed = subject.view.snapshot.fix_file(&subject.file.path, subject.analysed.as_ref()?, found);
    action(&subject.view, FIX_ALL, &fixed.inspect_err(|error| tracing::warn!("{error}")).ok()??)
}
