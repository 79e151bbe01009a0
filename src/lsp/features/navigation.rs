//! Definitions, references, highlights, links and the reference lens.

use serde_json::json;
use tower_lsp::lsp_types::*;

use super::{Subject, View};
use crate::diagnostic::{self, wording::counted};
use crate::ide::{self, LinkTarget};

pub fn definitions(view: View, at: &TextDocumentPositionParams, as_links: bool) -> Option<GotoDefinitionResponse> {
    let (subject, offset) = Subject::at(view, at)?;
    let found = ide::definitions(subject.document(), offset)?;
    let view = &subject.view;
    if !as_links {
        return Some(found.targets.iter().filter_map(|target| view.location(&target.name)).collect::<Vec<_>>().into());
    }
    let link = |target: &ide::Definition| {
        let whole = view.location(&diagnostic::Location { path: target.name.path.clone(), span: target.whole })?;
        Some(LocationLink {
            origin_selection_range: Some(subject.lines.range(found.origin)),
            target_uri: whole.uri,
            target_range: whole.range,
            target_selection_range: view.location(&target.name)?.range,
        })
    };
    Some(found.targets.iter().filter_map(link).collect::<Vec<_>>().into())
}

pub fn references(view: View, params: &ReferenceParams) -> Option<Vec<Location>> {
    let (subject, offset) = Subject::at(view, &params.text_document_position)?;
    Some(subject.view.locations(&ide::references(subject.document(), offset, params.context.include_declaration)))
}

pub fn highlights(view: View, at: &TextDocumentPositionParams) -> Option<Vec<DocumentHighlight>> {
    let (subject, offset) = Subject::at(view, at)?;
    let convert = |highlight: ide::Highlight| DocumentHighlight {
        range: subject.lines.range(highlight.span),
        kind: Some(if highlight.is_declaration { DocumentHighlightKind::WRITE } else { DocumentHighlightKind::READ }),
    };
    Some(ide::highlights(subject.document(), offset).into_iter().map(convert).collect())
}

pub fn links(view: View, uri: &Url) -> Option<Vec<DocumentLink>> {
    let subject = Subject::analysed(view, uri)?;
    let convert = |link: ide::Link| {
        let target = match link.target {
            LinkTarget::Url(url) => Url::parse(&url).ok()?,
            LinkTarget::File(path) => subject.view.uris.uri(&path)?,
        };
        Some(DocumentLink { range: subject.lines.range(link.span), target: Some(target), tooltip: None, data: None })
    };
    Some(ide::links(subject.document()).into_iter().filter_map(convert).collect())
}

pub fn lenses(view: View, uri: &Url) -> Option<Vec<CodeLens>> {
    let subject = Subject::analysed(view, uri)?;
    let convert = |lens: ide::Lens| {
        let (range, locations) = (subject.lines.range(lens.span), subject.view.locations(&lens.references));
        let arguments = vec![json!(uri), json!(range.start), json!(locations)];
        let command =
            Command::new(counted(locations.len(), "reference"), "tfshape.showReferences".into(), Some(arguments));
        CodeLens { range, command: Some(command), data: None }
    };
    Some(ide::lenses(subject.document()).into_iter().map(convert).collect())
}
