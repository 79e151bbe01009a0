//! The code actions that change addresses in the state. Each costs several plans, so it is built only once it is picked.

use tower_lsp::lsp_types::{CodeAction, CodeActionKind, WorkspaceEdit};

use super::Subject;
use super::edits::edit_unless_refused;
use crate::diagnostic::Span;
use crate::ide::{self, Refusal, Restructuring, RestructuringKind};
use crate::workspace::Claim;

/// Those that the client could apply, each with its action, which has no edit yet.
pub fn restructurings(subject: &Subject, selection: Span) -> Vec<(CodeAction, Restructuring<'_>)> {
    let mut offered = ide::restructurings(subject.document(), selection);
    offered.retain(|it| it.kind != RestructuringKind::NewModule || subject.view.capabilities.creates_files);
    let action = |it: &Restructuring| {
        let kind = match it.kind {
            RestructuringKind::NewModule => CodeActionKind::REFACTOR_EXTRACT,
            RestructuringKind::Rekey | RestructuringKind::Declare => CodeActionKind::REFACTOR_REWRITE,
        };
        CodeAction { title: it.title.clone(), kind: Some(kind), ..CodeAction::default() }
    };
    offered.into_iter().map(|it| (action(&it), it)).collect()
}

/// The first of its drafts that passes the gate.
pub fn edit_for(subject: &Subject, restructuring: Restructuring<'_>) -> Result<WorkspaceEdit, Refusal> {
    let claim = if restructuring.kind == RestructuringKind::Declare { Claim::Imports } else { Claim::Relocates };
    let mut tried = Err(String::new());
    for edits in (restructuring.drafts)()? {
        tried = tried.or_else(|_| subject.view.snapshot.verify(vec![(String::new(), claim.clone(), edits)]).remove(0));
    }
    edit_unless_refused(&subject.view, tried)
}
