//! The protocol's methods. Each changes the state or takes its view before its first `await`.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::request::{GotoDeclarationParams, GotoDeclarationResponse};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use super::capabilities::Capabilities;
use super::features::{self, DocumentParams, LastCompletions};
use super::publish::Publisher;
use super::requests::{Needs, Requests};
use super::session::Session;
use super::settings::{SECTION, Settings};
use super::view::View;
use super::watch::{Follower, Notice};
use super::{configure, execute, pause};
use crate::ide::Generated;
use crate::workspace::real_file;

pub struct Server {
    pub session: Arc<Session>,
    requests: Requests,
    notices: Sender<Notice>,
    /// Until the watcher starts and takes it.
    inbox: Mutex<Option<Receiver<Notice>>>,
    completions: Arc<LastCompletions>,
}

impl Server {
    pub fn new(client: Client) -> Self {
        let (session, (notices, inbox)) = (Arc::new(Session::new(client)), mpsc::channel());
        let requests = Requests::new(session.clone());
        Self { session, requests, notices, inbox: Mutex::new(Some(inbox)), completions: Arc::default() }
    }

    pub async fn schemas(&self, params: DocumentParams) -> Result<Value> {
        self.requests.work(Needs::Text, move |view| features::schemas(view, &params)).await
    }

    /// For a file that the client has not sent, since its name does not tell.
    pub async fn is_template(&self, params: TextDocumentIdentifier) -> Result<bool> {
        let answer = move |view: View| {
            view.uris.path(&params.uri).is_some_and(|path| view.snapshot.clone().would_be_template(&path))
        };
        self.requests.work(Needs::Index, answer).await
    }

    pub async fn environments(&self, params: DocumentParams) -> Result<Value> {
        self.requests.work(Needs::Index, move |view| features::environments(&view, &params.text_document.uri)).await
    }

    pub async fn preview(&self, params: DocumentParams) -> Result<Option<Generated>> {
        self.requests.answer(Needs::Plans, move |view| features::preview(view, &params.text_document.uri)).await
    }

    fn notify(&self, notice: Notice) {
        drop(self.notices.send(notice));
    }

    fn start_threads(&self) {
        let Some(inbox) = self.inbox.lock().unwrap_or_else(PoisonError::into_inner).take() else { return };
        let (pauses, pause_inbox) = mpsc::channel();
        let publisher = Publisher::new(self.session.clone(), pauses, self.notices.clone());
        self.session.spawn("diagnostics", move || publisher.run());
        let session = self.session.clone();
        self.session.spawn("validators", move || pause::run(&session, &pause_inbox));
        let (session, notices) = (self.session.clone(), self.notices.clone());
        self.session.spawn("watcher", move || Follower::new(session, notices).run(&inbox));
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let capabilities = Capabilities::of(&params);
        let (settings, mistakes) = Settings::default().with(&params.initialization_options.unwrap_or_default());
        let mut folders: Vec<Url> = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri).collect();
        if folders.is_empty() {
            folders.extend(params.root_uri);
        }
        self.session.change(|state| {
            state.capabilities = capabilities;
            state.folders = folders.iter().filter_map(|uri| Arc::make_mut(&mut state.uris).add_folder(uri)).collect();
            state.initial_settings = settings.clone();
            state.is_configured = !capabilities.configuration;
            state.apply(settings);
        });
        mistakes.into_iter().for_each(|mistake| self.session.warn(mistake));
        self.start_threads();
        configure::give_up_waiting_soon(self.session.clone());
        let server_info = ServerInfo { name: "tfshape".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult { capabilities: capabilities.of_server(), server_info: Some(server_info) })
    }

    async fn initialized(&self, _: InitializedParams) {
        if self.session.state().capabilities.configuration {
            configure::ask(self.session.clone());
        }
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if params.settings.get(SECTION).is_none() && self.session.state().capabilities.configuration {
            configure::ask(self.session.clone());
        } else if params.settings.is_object() {
            configure::apply(&self.session, &params.settings);
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.session.change(|state| {
            let uris = Arc::make_mut(&mut state.uris);
            let removed: Vec<_> =
                params.event.removed.iter().filter_map(|folder| uris.add_folder(&folder.uri)).collect();
            state.folders.retain(|folder| !removed.contains(folder));
            state.folders.extend(params.event.added.iter().filter_map(|folder| uris.add_folder(&folder.uri)));
            state.apply(Settings::clone(&state.settings));
            self.session.is_indexed.send_replace(false);
        });
        self.notify(Notice::FoldersChanged);
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths = params.changes.iter().filter_map(|change| change.uri.to_file_path().ok());
        self.notify(Notice::Changed(paths.map(|path| real_file(&path).to_path_buf()).collect()));
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.session.change(|state| state.open(params.text_document));
        self.notify(Notice::Attention);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.session.change(|state| state.edit(params));
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.notify(Notice::Attention);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.session.change(|state| state.close(&params.text_document.uri));
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.requests
            .answer(Needs::Plans, move |view| features::hover(view, &params.text_document_position_params))
            .await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let last = self.completions.clone();
        self.requests
            .answer(Needs::Text, move |view| features::completions(view, &params.text_document_position, &last))
            .await
            .map(|_| None)
    }

    async fn completion_resolve(&self, item: CompletionItem) -> Result<CompletionItem> {
        let last = self.completions.clone();
        self.requests.work(Needs::Index, move |view| features::resolve_completion(&view, item, &last)).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.requests
            .answer(Needs::Text, move |view| features::signature_help(view, &params.text_document_position_params))
            .await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let as_links = self.session.state().capabilities.definition_links;
        self.requests
            .answer(Needs::Text, move |view| {
                features::definitions(view, &params.text_document_position_params, as_links)
            })
            .await
    }

    async fn goto_declaration(&self, params: GotoDeclarationParams) -> Result<Option<GotoDeclarationResponse>> {
        let as_links = self.session.state().capabilities.declaration_links;
        self.requests
            .answer(Needs::Text, move |view| {
                features::definitions(view, &params.text_document_position_params, as_links)
            })
            .await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.requests.answer(Needs::Index, move |view| features::references(view, &params)).await
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        self.requests
            .answer(Needs::Text, move |view| features::highlights(view, &params.text_document_position_params))
            .await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.requests.answer(Needs::Text, move |view| features::document_symbols(view, &params.text_document.uri)).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        self.requests.answer(Needs::Index, move |view| Some(features::workspace_symbols(&view, &params.query))).await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.requests.answer(Needs::Text, move |view| features::links(view, &params.text_document.uri)).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        if !self.session.state().settings.reference_lens {
            return Ok(Some(Vec::new()));
        }
        self.requests.answer(Needs::Index, move |view| features::lenses(view, &params.text_document.uri)).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let capabilities = self.session.state().capabilities;
        let actions = move |view: View| {
            let commands = features::value_commands(view.clone(), &params);
            let actions = features::code_actions(view, &params).map(|it| features::offered(it, capabilities));
            (actions.is_some() || !commands.is_empty()).then(|| [actions.unwrap_or_default(), commands].concat())
        };
        self.requests.answer(Needs::Index, actions).await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        let resolved = self.requests.work(Needs::Index, move |view| features::resolve_action(view, action)).await?;
        // Helix drops the error of this request in silence.
        if let Err(refusal) = &resolved {
            self.session.client.show_message(MessageType::WARNING, &refusal.message).await;
        }
        resolved
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        execute::command(&self.session, &self.requests, params).await.map(|()| None)
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.requests.work(Needs::Text, move |view| features::prepare_rename(view, &params)).await?.transpose()
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.requests.work(Needs::Index, move |view| features::rename(view, &params)).await?.transpose()
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.requests.answer(Needs::Text, move |view| features::format(view, &params.text_document.uri, None)).await
    }

    async fn range_formatting(&self, params: DocumentRangeFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.requests
            .answer(Needs::Text, move |view| features::format(view, &params.text_document.uri, Some(params.range)))
            .await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        self.requests
            .answer(Needs::Text, move |view| {
                features::semantic_tokens(view, &params.text_document.uri, None).map(Into::into)
            })
            .await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        let range = Some(params.range);
        self.requests
            .answer(Needs::Text, move |view| {
                features::semantic_tokens(view, &params.text_document.uri, range).map(Into::into)
            })
            .await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.requests.answer(Needs::Text, move |view| features::folds(view, &params.text_document.uri)).await
    }

    async fn selection_range(&self, params: SelectionRangeParams) -> Result<Option<Vec<SelectionRange>>> {
        self.requests.answer(Needs::Text, move |view| features::selections(view, &params)).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.requests.answer(Needs::Plans, move |view| features::inlay_hints(view, &params)).await
    }
}
