//! Code actions for a client that knows only commands: it runs ours, and is then asked to apply the edit.

use serde_json::json;
use tower_lsp::lsp_types::{CodeActionOrCommand, CodeActionResponse, Command, ExecuteCommandParams, WorkspaceEdit};

use crate::diagnostic::wording::one_line;
use crate::lsp::capabilities::{ActionForm, Capabilities};

pub const APPLY_EDIT: &str = "tfshape.applyEdit";

/// The actions in the form that the client takes.
pub fn offered(actions: CodeActionResponse, capabilities: Capabilities) -> CodeActionResponse {
    let convert = |action| {
        let CodeActionOrCommand::CodeAction(mut action) = action else { return Some(action) };
        action.title = one_line(&action.title);
        match capabilities.actions? {
            ActionForm::Literal => Some(action.into()),
            ActionForm::Command if action.command.is_some() => action.command.map(Into::into),
            ActionForm::Command => {
                Some(Command::new(action.title, APPLY_EDIT.into(), Some(vec![json!(action.edit?)])).into())
            }
        }
    };
    actions.into_iter().filter_map(convert).collect()
}

pub fn edit_of(command: ExecuteCommandParams) -> Option<WorkspaceEdit> {
    let argument = command.arguments.into_iter().next().filter(|_| command.command == APPLY_EDIT)?;
    serde_json::from_value(argument).ok()
}
