//! What the client can take, and what the server offers.

use serde_json::{Value, json};
use tower_lsp::lsp_types::*;

use super::download::FETCH;
use super::features::{ACTION_KINDS, APPLY_EDIT, ValueCommand};
use super::positions::Encoding;
use crate::ide;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ActionForm {
    Literal,
    Command,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Capabilities {
    pub encoding: Encoding,
    pub configuration: bool,
    pub progress: bool,
    pub versioned_edits: bool,
    pub creates_files: bool,
    /// Nothing if the client could not apply an action's edit.
    pub actions: Option<ActionForm>,
    pub resolves_actions: bool,
    pub disabled_actions: bool,
    /// Kinds above 18 are only for clients that list them.
    pub folder_completions: bool,
    pub struct_completions: bool,
    pub struct_symbols: bool,
    pub struct_workspace_symbols: bool,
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
    /// It shows previews and the choice of environment by itself.
    pub hears_of_values: bool,
    pub shows_documents: bool,
    pub applies_edits: bool,
}

impl Capabilities {
    /// Takes `params` as [`super::params`] leaves them.
    pub fn of(params: &InitializeParams) -> Self {
        let all = params.capabilities.experimental.as_ref().unwrap_or(&Value::Null);
        let has = |pointer: &str| all.pointer(pointer).is_some_and(|value| value == true);
        let holds = |pointer: &str, wanted: Value| {
            all.pointer(pointer).and_then(Value::as_array).is_some_and(|list| list.contains(&wanted))
        };
        let lists = |pointer: &str, wanted: &str| holds(pointer, wanted.into());
        let completion_kinds = "/textDocument/completion/completionItemKind/valueSet";
        let signature = "/textDocument/signatureHelp/signatureInformation";
        Self {
            encoding: if lists("/general/positionEncodings", "utf-8") { Encoding::Utf8 } else { Encoding::Utf16 },
            configuration: has("/workspace/configuration"),
            progress: has("/window/workDoneProgress"),
            versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            creates_files: lists("/workspace/workspaceEdit/resourceOperations", "create"),
            actions: match all.pointer("/textDocument/codeAction/codeActionLiteralSupport") {
                Some(Value::Object(_)) => Some(ActionForm::Literal),
                _ => has("/workspace/applyEdit").then_some(ActionForm::Command),
            },
            resolves_actions: has("/textDocument/codeAction/dataSupport")
                && lists("/textDocument/codeAction/resolveSupport/properties", "edit"),
            disabled_actions: has("/textDocument/codeAction/disabledSupport"),
            folder_completions: holds(completion_kinds, json!(CompletionItemKind::FOLDER)),
            struct_completions: holds(completion_kinds, json!(CompletionItemKind::STRUCT)),
            struct_symbols: holds("/textDocument/documentSymbol/symbolKind/valueSet", json!(SymbolKind::STRUCT)),
            struct_workspace_symbols: holds("/workspace/symbol/symbolKind/valueSet", json!(SymbolKind::STRUCT)),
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
            most_folds: all
                .pointer("/textDocument/foldingRange/rangeLimit")
                .and_then(|most| most.as_u64()?.try_into().ok()),
            refreshes_tokens: has("/workspace/semanticTokens/refreshSupport"),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
            refreshes_lenses: has("/workspace/codeLens/refreshSupport"),
            hears_of_schemas: has("/experimental/tfshapeSchemas"),
            hears_of_values: has("/experimental/tfshapeValues"),
            // Helix 25.07 does, but does not say so.
            shows_documents: has("/window/showDocument/support")
                || params.client_info.as_ref().is_some_and(|client| client.name == "helix"),
            applies_edits: has("/workspace/applyEdit"),
        }
    }

    pub fn needs_value_commands(self) -> bool {
        self.shows_documents && !self.hears_of_values
    }

    fn commands(self) -> Vec<String> {
        let of_values = ValueCommand::NAMES.into_iter().filter(|_| self.needs_value_commands());
        (self.actions == Some(ActionForm::Command))
            .then_some(APPLY_EDIT)
            .into_iter()
            .chain([FETCH])
            .chain(of_values)
            .map(Into::into)
            .collect()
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
            code_action_provider: self.actions.map(|form| match form {
                ActionForm::Literal => CodeActionOptions {
                    code_action_kinds: Some(ACTION_KINDS.to_vec()),
                    resolve_provider: self.resolves_actions.then_some(true),
                    ..Default::default()
                }
                .into(),
                ActionForm::Command => true.into(),
            }),
            execute_command_provider: Some(ExecuteCommandOptions { commands: self.commands(), ..Default::default() }),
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
