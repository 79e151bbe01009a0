//! Edits in the client's terms; rename and formatting.

use std::collections::BTreeMap;

use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::*;

use super::{Subject, View};
use crate::diagnostic::{Edit, FilePath};
use crate::ide;
use crate::lsp::session::inert;
use crate::workspace::{Claim, Styles, Verified, is_installed};

/// LSP's `RequestFailed`: the request was understood, and the message says why it is refused.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

pub fn refusal(reason: String) -> Error {
    Error { code: REQUEST_FAILED, message: inert(&reason).into(), data: None }
}

/// Every edit to several files leaves through here, so none reaches an installed module or a text that has changed.
pub fn workspace_edit(view: &View, verified: &Verified) -> Result<WorkspaceEdit> {
    let mut by_file: BTreeMap<&FilePath, Vec<&Edit>> = BTreeMap::new();
    verified.edits.iter().for_each(|edit| by_file.entry(&edit.location.path).or_default().push(edit));
    let (mut converted, mut created) = (Vec::new(), Vec::new());
    for (path, edits) in by_file {
        let refuse = |why: &str| refusal(format!("{} {why}.", path.display()));
        if is_installed(path) {
            return Err(refuse("belongs to an installed module"));
        }
        if view.snapshot.would_be_reencoded(path) {
            return Err(refuse("is not UTF-8, and an editor would change its other bytes too"));
        }
        let version = view.version(path);
        if version.is_none() && view.analysed_text(path).is_some_and(|text| Some(text) != view.snapshot.text(path)) {
            return Err(refuse("has just changed on disk. Try again"));
        }
        let (uri, lines) = (view.uris.uri(path).ok_or_else(|| refuse("has no URI"))?, view.lines(path));
        let edits = edits.into_iter().map(|edit| TextEdit::new(lines.range(edit.location.span), edit.text.clone()));
        let mut edits: Vec<TextEdit> = edits.collect();
        if version.is_none() && view.analysed_text(path).is_none() && !path.exists() {
            // Neovim's empty buffer has a line ending already.
            for edit in edits.iter_mut().filter(|_| !view.capabilities.versioned_edits) {
                edit.new_text.truncate(edit.new_text.trim_end().len());
            }
            created.push(CreateFile { uri: uri.clone(), options: None, annotation_id: None });
        }
        converted.push((uri, version, edits));
    }
    // Neovim creates files, and so takes this form, though it does not announce it.
    if !view.capabilities.versioned_edits && created.is_empty() {
        return Ok(WorkspaceEdit::new(converted.into_iter().map(|(uri, _, edits)| (uri, edits)).collect()));
    }
    let changes = converted.into_iter().map(|(uri, version, edits)| TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
        edits: edits.into_iter().map(OneOf::Left).collect(),
    });
    // Files are created first: if one cannot be, the editor stops before it has changed any text.
    let created = created.into_iter().map(|file| DocumentChangeOperation::Op(ResourceOp::Create(file)));
    let operations = DocumentChanges::Operations(created.chain(changes.map(DocumentChangeOperation::Edit)).collect());
    Ok(WorkspaceEdit { document_changes: Some(operations), ..WorkspaceEdit::default() })
}

/// The edit of a refactoring that the gate has tried, or the sentence that tells the user why there is none.
pub fn edit_unless_refused(
    view: &View,
    tried: std::result::Result<Verified, String>,
) -> std::result::Result<WorkspaceEdit, ide::Refusal> {
    let verified = tried.map_err(|why| format!("This is refused, since {why}."))?;
    workspace_edit(view, &verified).map_err(|error| error.message.into_owned())
}

pub fn prepare_rename(view: View, at: &TextDocumentPositionParams) -> Option<Result<PrepareRenameResponse>> {
    let (subject, offset) = Subject::at(view, at)?;
    let span = ide::prepare_rename(subject.document(), offset).map_err(refusal);
    Some(span.map(|span| PrepareRenameResponse::Range(subject.lines.range(span))))
}

pub fn rename(view: View, params: &RenameParams) -> Option<Result<WorkspaceEdit>> {
    let (subject, offset) = Subject::at(view, &params.text_document_position)?;
    let edits = ide::rename(subject.document(), offset, &params.new_name).map_err(refusal);
    let verified = match edits {
        Ok(edits) => subject.view.snapshot.verify(vec![(String::new(), Claim::Renames, edits)]).pop()?,
        Err(error) => return Some(Err(error)),
    };
    let verified = verified.map_err(|why| refusal(format!("The rename is refused, since {why}.")));
    Some(verified.and_then(|verified| workspace_edit(&subject.view, &verified)))
}

pub fn format(view: View, uri: &Url, within: Option<Range>) -> Option<Vec<TextEdit>> {
    let subject = Subject::parsed(view, uri).filter(|it| it.view.snapshot.edit_obstacle(&it.file.path).is_none())?;
    let style = Styles::default().of(&subject.file);
    let edits = ide::format(&subject.file, style, within.map(|range| subject.lines.span(range)));
    Some(edits.into_iter().map(|edit| TextEdit::new(subject.lines.range(edit.location.span), edit.text)).collect())
}
