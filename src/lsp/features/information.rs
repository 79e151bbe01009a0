//! What is shown about the code: hovers, signatures, inlay hints, and where each schema came from.

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::lsp_types::*;

use super::{Subject, View, markup};
use crate::diagnostic::Span;
use crate::diagnostic::wording::one_line;
use crate::ide;
use crate::providers::Providers;
use crate::schema::Trust;

pub fn hover(view: View, at: &TextDocumentPositionParams) -> Option<Hover> {
    let (subject, offset) = Subject::at(view, at)?;
    let hover = ide::hover(subject.document(), offset)?;
    let contents = HoverContents::Markup(markup(hover.markdown, subject.view.capabilities.hover_markdown));
    Some(Hover { contents, range: Some(subject.lines.range(hover.span)) })
}

pub fn signature_help(view: View, at: &TextDocumentPositionParams) -> Option<SignatureHelp> {
    let (subject, offset) = Subject::at(view, at)?;
    let help = ide::signature_help(subject.document(), offset)?;
    let capabilities = subject.view.capabilities;
    let parameter = |span: &Span| {
        let column = |offset: u32| capabilities.encoding.len(&help.label[..offset as usize]);
        let label = match capabilities.parameter_offsets {
            true => ParameterLabel::LabelOffsets([column(span.start), column(span.end)]),
            false => ParameterLabel::Simple(help.label[span.range()].into()),
        };
        ParameterInformation { label, documentation: None }
    };
    let signature = SignatureInformation {
        parameters: Some(help.parameters.iter().map(parameter).collect()),
        label: help.label,
        documentation: Some(Documentation::MarkupContent(markup(help.markdown, capabilities.signature_markdown))),
        active_parameter: None,
    };
    Some(SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter: Some(help.active as u32),
    })
}

pub fn inlay_hints(view: View, params: &InlayHintParams) -> Option<Vec<InlayHint>> {
    if !view.settings.inlay_hints {
        return Some(Vec::new());
    }
    let subject = Subject::analysed(view, &params.text_document.uri)?;
    let convert = |hint: ide::InlayHint| InlayHint {
        position: subject.lines.position(hint.offset),
        label: one_line(&hint.label).into(),
        kind: hint.is_type.then_some(InlayHintKind::TYPE),
        text_edits: None,
        tooltip: None,
        padding_left: (!hint.is_type).then_some(true),
        padding_right: None,
        data: None,
    };
    Some(ide::inlay_hints(subject.document(), subject.lines.span(params.range)).into_iter().map(convert).collect())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentParams {
    pub text_document: TextDocumentIdentifier,
}

/// The answer to `tfshape/schemas`.
pub fn schemas(view: View, params: &DocumentParams) -> Value {
    let subject = Subject::analysed(view, &params.text_document.uri);
    let analysed = subject.as_ref().and_then(|subject| subject.analysed.as_ref());
    let of_module = subject
        .as_ref()
        .zip(analysed)
        .map(|(it, loaded)| it.view.snapshot.coverage_of(&loaded.analysis.inputs.module.dir));
    let coverage = of_module.unwrap_or_default();
    let providers = analysed.iter().flat_map(|analysed| &analysed.analysis.inputs.providers).map(|(name, provider)| {
        let trust = match provider.trust {
            Trust::Pending => "pending",
            _ if provider.schema.is_none() => "none",
            Trust::Exact => "exact",
            Trust::Approximate => "approximate",
            Trust::Partial => "partial",
            Trust::EditorOnly => "editorOnly",
        };
        json!({
            "name": name,
            "address": provider.address.to_string(),
            "origin": provider.origin,
            "reason": provider.reason,
            "trust": trust,
            "bundled": Providers::is_bundled(provider),
            "failure": provider.failure,
        })
    });
    json!({
        "providers": providers.collect::<Vec<_>>(),
        "unchecked": coverage.summary(),
    })
}
