//! What the client can take, and what the server offers.

use tower_lsp::lsp_types::*;

use super::features::ACTION_KINDS;
use super::positions::Encoding;
use crate::ide;

#[derive(Clone, Copy, Debug, Default)]
pub struct Capabilities {
    pub encoding: Encoding,
    pub configuration: bool,
    pub progress: bool,
    pub versioned_edits: bool,
    pub snippets: bool,
    pub replaces_ahead: bool,
    pub hover_markdown: bool,
    pub completion_markdown: bool,
    pub signature_markdown: bool,
    pub parameter_offsets: bool,
    pub definition_links: bool,
    pub declaration_links: bool,
    pub nested_symbols: bool,
    pub prepare_rename: bool,
    pub most_folds: Option<u32>,
    pub refreshes_tokens: bool,
    pub refreshes_hints: bool,
    pub refreshes_lenses: bool,
    pub hears_of_schemas: bool,
}

impl Capabilities {
    pub fn of(params: &InitializeParams) -> Self {
        let client = &params.capabilities;
        let all = serde_json::to_value(client).unwrap_or_default();
        let has = |pointer: &str| all.pointer(pointer).is_some_and(|value| value == true);
        let lists = |pointer: &str, wanted: &str| {
            all.pointer(pointer)
                .and_then(|list| list.as_array())
                .is_some_and(|list| list.iter().any(|item| item == wanted))
        };
        let signature = "/textDocument/signatureHelp/signatureInformation";
        Self {
            encoding: if lists("/general/positionEncodings", "utf-8") { Encoding::Utf8 } else { Encoding::Utf16 },
            configuration: has("/workspace/configuration"),
            progress: has("/window/workDoneProgress"),
            versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            // Neovim's own completion ignores where the range of an item's edit ends.
            replaces_ahead: params.client_info.as_ref().is_none_or(|info| info.name != "Neovim"),
            hover_markdown: lists("/textDocument/hover/contentFormat", "markdown"),
            completion_markdown: lists("/textDocument/completion/completionItem/documentationFormat", "markdown"),
            signature_markdown: lists(&format!("{signature}/documentationFormat"), "markdown"),
            parameter_offsets: has(&format!("{signature}/parameterInformation/labelOffsetSupport")),
            definition_links: has("/textDocument/definition/linkSupport"),
            declaration_links: has("/textDocument/declaration/linkSupport"),
            nested_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            prepare_rename: has("/textDocument/rename/prepareSupport"),
            most_folds: client.text_document.as_ref().and_then(|text| text.folding_range.as_ref()?.range_limit),
            refreshes_tokens: has("/workspace/semanticTokens/refreshSupport"),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
            refreshes_lenses: has("/workspace/codeLens/refreshSupport"),
            hears_of_schemas: has("/experimental/tfshapeSchemas"),
        }
    }

    pub fn of_server(self) -> ServerCapabilities {
        let strings = |words: &[&str]| Some(words.iter().map(ToString::to_string).collect());
        let (yes, work_done_progress_options) = (Some(true), WorkDoneProgressOptions::default);
        ServerCapabilities {
            position_encoding: Some(match self.encoding {
                Encoding::Utf8 => PositionEncodingKind::UTF8,
                Encoding::Utf16 => PositionEncodingKind::UTF16,
            }),
            text_document_sync: Some(TextDocumentSyncCapability::Options(TextDocumentSyncOptions {
                open_close: yes,
                change: Some(TextDocumentSyncKind::INCREMENTAL),
                save: Some(true.into()),
                ..Default::default()
            })),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                    supported: yes,
                    change_notifications: Some(OneOf::Left(true)),
                }),
                file_operations: None,
            }),
            hover_provider: Some(true.into()),
            completion_provider: Some(CompletionOptions {
                resolve_provider: yes,
                trigger_characters: strings(&ide::COMPLETION_TRIGGERS),
                ..Default::default()
            }),
            signature_help_provider: Some(SignatureHelpOptions {
                trigger_characters: strings(&["(", ","]),
                ..Default::default()
            }),
            definition_provider: Some(OneOf::Left(true)),
            declaration_provider: Some(DeclarationCapability::Simple(true)),
            references_provider: Some(OneOf::Left(true)),
            document_highlight_provider: Some(OneOf::Left(true)),
            document_symbol_provider: Some(OneOf::Left(true)),
            workspace_symbol_provider: Some(OneOf::Left(true)),
            document_link_provider: Some(DocumentLinkOptions {
                resolve_provider: None,
                work_done_progress_options: work_done_progress_options(),
            }),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
            code_action_provider: Some(CodeActionProviderCapability::Options(CodeActionOptions {
                code_action_kinds: Some(ACTION_KINDS.to_vec()),
                ..Default::default()
            })),
            rename_provider: Some(match self.prepare_rename {
                true => OneOf::Right(RenameOptions {
                    prepare_provider: yes,
                    work_done_progress_options: work_done_progress_options(),
                }),
                false => OneOf::Left(true),
            }),
            document_formatting_provider: Some(OneOf::Left(true)),
            document_range_formatting_provider: Some(OneOf::Left(true)),
            semantic_tokens_provider: Some(
                SemanticTokensOptions {
                    legend: SemanticTokensLegend {
                        token_types: ide::TOKEN_KINDS.map(SemanticTokenType::new).to_vec(),
                        token_modifiers: ide::TOKEN_MODIFIERS.map(SemanticTokenModifier::new).to_vec(),
                    },
                    range: yes,
                    full: Some(SemanticTokensFullOptions::Bool(true)),
                    ..Default::default()
                }
                .into(),
            ),
            folding_range_provider: Some(true.into()),
            selection_range_provider: Some(true.into()),
            inlay_hint_provider: Some(OneOf::Left(true)),
            ..Default::default()
        }
    }
}
