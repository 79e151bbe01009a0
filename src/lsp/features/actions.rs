//! Code actions: quick fixes, refactorings and "fix all".

use similar::DiffTag;
use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, CodeActionResponse, CodeActionTriggerKind,
    Position, Range,
};

use super::edits::workspace_edit;
use super::{Subject, View};
use crate::diagnostic::{Asked, Code, Diagnostic, Edit, Location, Span};
use crate::ide::{self, RefactoringKind};
use crate::lsp::diagnostics;
use crate::workspace::Change;
use crate::{rewrite, rules};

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
    if ACTION_KINDS.iter().any(|kind| is_within(kind, &CodeActionKind::REFACTOR) && is_wanted(kind)) {
        let offered = refactorings(&subject, subject.lines.span(params.range));
        actions.extend(offered.into_iter().filter(|action| action.kind.as_ref().is_some_and(is_wanted)));
    }
    // An editor that asks at each move of the cursor does not show it, and it takes rounds of analysis.
    let is_idle_query = only.is_none() && params.context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
    if is_wanted(&FIX_ALL) && !is_idle_query {
        actions.extend(fix_all(&subject, &found));
    }
    Some(actions.into_iter().map(CodeActionOrCommand::CodeAction).collect())
}

fn is_within(kind: &CodeActionKind, family: &CodeActionKind) -> bool {
    let family = family.as_str();
    family.is_empty() || kind.as_str().strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn action(view: &View, title: String, kind: CodeActionKind, edits: &[Edit]) -> Option<CodeAction> {
    let edit = workspace_edit(view, edits).ok().filter(|_| !edits.is_empty())?;
    Some(CodeAction { title, kind: Some(kind), edit: Some(edit), ..CodeAction::default() })
}

/// For the diagnostics on the selected lines, those under the cursor first.
fn quick_fixes(subject: &Subject, params: &CodeActionParams, found: &[Diagnostic]) -> Vec<CodeAction> {
    let Range { start, end } = params.range;
    let selection = subject.lines.span(params.range);
    let lines = subject.lines.span(Range::new(Position::new(start.line, 0), Position::new(end.line, u32::MAX)));
    let meets = |one: Span, other: Span| one.start <= other.end && other.start <= one.end;
    let is_near = |found: &&Diagnostic| found.location.path == subject.file.path && meets(found.location.span, lines);
    let mut near: Vec<&Diagnostic> = found.iter().filter(is_near).collect();
    near.sort_by_key(|found| (!meets(found.location.span, selection), found.severity));

    let (mut fixes, mut ignores) = (Vec::new(), Vec::new());
    for diagnostic in near.into_iter().take(MOST_DIAGNOSTICS) {
        let shown = diagnostics::convert(&subject.view, diagnostic).map(|shown| vec![shown]);
        let offer = |list: &mut Vec<CodeAction>, fix: &crate::diagnostic::Fix| {
            let offered = action(&subject.view, fix.title.clone(), CodeActionKind::QUICKFIX, &fix.edits);
            let offered = offered.filter(|new| list.iter().all(|old| old.edit != new.edit));
            list.extend(offered.map(|offered| CodeAction {
                diagnostics: shown.clone(),
                is_preferred: fix.preferred.then_some(true),
                ..offered
            }));
        };
        let built = subject.analysed.iter().flat_map(|analysed| analysed.fixes(diagnostic, Asked::All));
        built.for_each(|fix| offer(&mut fixes, &fix));
        if diagnostic.code != Code::Syntax {
            rewrite::ignore(&subject.file, diagnostic).iter().for_each(|fix| offer(&mut ignores, fix));
        }
    }
    fixes.append(&mut ignores);
    fixes
}

fn refactorings(subject: &Subject, selection: Span) -> Vec<CodeAction> {
    let document = subject.document();
    let Some(analysis) = document.analysis else { return Vec::new() };
    let rewrites = rules::refactorings(analysis, &subject.file.location(selection)).into_iter();
    let rewrites = rewrites.map(|fix| (fix.title, CodeActionKind::REFACTOR_REWRITE, fix.edits));
    let others = ide::refactorings(document, selection).into_iter().map(|refactoring| {
        let kind = match refactoring.kind {
            RefactoringKind::Extract => CodeActionKind::REFACTOR_EXTRACT,
            RefactoringKind::Inline => CodeActionKind::REFACTOR_INLINE,
            RefactoringKind::Rewrite => CodeActionKind::REFACTOR_REWRITE,
        };
        (refactoring.title, kind, refactoring.edits)
    });
    rewrites.chain(others).filter_map(|(title, kind, edits)| action(&subject.view, title, kind, &edits)).collect()
}

fn fix_all(subject: &Subject, found: &[Diagnostic]) -> Option<CodeAction> {
    let changes = subject
        .view
        .snapshot
        .fix_file(&subject.file.path, subject.analysed.as_ref()?, found)
        .inspect_err(|error| tracing::warn!("{error}"));
    let edits: Vec<Edit> = changes.ok()?.iter().flat_map(changed_lines).collect();
    action(&subject.view, "Apply all safe fixes in this file".into(), FIX_ALL, &edits)
}

/// Replacing only the lines that differ keeps the editor's cursor, marks and folds.
fn changed_lines(change: &Change) -> Vec<Edit> {
    // An editor hides a byte order mark, so no edit may write one.
    let [before, after] = [&change.before, &change.after].map(|text| text.strip_prefix('\u{feff}').unwrap_or(text));
    let mut offset = change.before.len() - before.len();
    let [before, after] = [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut edits = Vec::new();
    for step in ide::line_diff(&before, &after) {
        let length: usize = before[step.old_range()].iter().map(|line| line.len()).sum();
        if step.tag() != DiffTag::Equal {
            let location = Location { path: change.path.clone(), span: Span::new(offset, offset + length) };
            edits.push(Edit { location, text: after[step.new_range()].concat() });
        }
        offset += length;
    }
    edits
}
