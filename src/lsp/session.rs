//! The state that the server's threads share.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::runtime::Handle;
use tower_lsp::Client;
use tower_lsp::lsp_types::MessageType;

use super::capabilities::Capabilities;
use super::previews::PreviewFiles;
use super::settings::Settings;
use super::uris::Uris;
use super::view::View;
use crate::diagnostic::FilePath;
use crate::diagnostic::wording::printable;
use crate::limits::STACK_BYTES;
use crate::workspace::{Options, Workspace, real_file};

#[derive(Default)]
pub struct State {
    pub workspace: Workspace,
    pub uris: Arc<Uris>,
    pub folders: Vec<FilePath>,
    pub capabilities: Capabilities,
    /// From the initialization options: what the configuration section overrides.
    pub initial_settings: Settings,
    pub settings: Arc<Settings>,
    /// The client has said whether providers may be run, or has had its time to.
    pub is_configured: bool,
    pub last_edited: Option<FilePath>,
    /// The files that were opened since diagnostics were last brought up to date.
    pub opened: Vec<FilePath>,
    /// Counts the times that validators have answered.
    pub validations: u64,
    /// Counts all changes.
    pub revision: u64,
}

impl State {
    pub fn apply(&mut self, settings: Settings) {
        let base = self.folders.first().map(|folder| folder.to_path_buf()).unwrap_or_default();
        let schema_files = settings.schemas.iter().map(|path| real_file(&base.join(path)).to_path_buf()).collect();
        self.workspace.set_options(Options {
            schema_files,
            run_providers: settings.run_providers,
            ..Options::default()
        });
        self.settings = Arc::new(settings);
    }

    pub fn view(&self) -> View {
        View::new(self.workspace.snapshot().clone(), self.uris.clone(), self.settings.clone(), self.capabilities)
    }
}

pub struct Session {
    /// Only detached tasks await it: a cancelled handler that did would crash tower-lsp.
    pub client: Client,
    pub runtime: Handle,
    /// Whether the modules of the workspace folders are known.
    pub is_indexed: tokio::sync::watch::Sender<bool>,
    /// Whether the command `tfshape.fetch` is at work.
    pub is_fetching: AtomicBool,
    pub previews: PreviewFiles,
    state: Mutex<State>,
    changed: Condvar,
}

impl Session {
    pub fn new(client: Client) -> Self {
        let is_indexed = tokio::sync::watch::Sender::new(false);
        Self {
            client,
            runtime: Handle::current(),
            is_indexed,
            is_fetching: AtomicBool::new(false),
            previews: PreviewFiles::default(),
            state: Mutex::default(),
            changed: Condvar::new(),
        }
    }

    /// Held for moments only, and never across an analysis.
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn view(&self) -> View {
        self.state().view()
    }

    /// Changes the state, and has the diagnostics brought up to date.
    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state();
        state.revision += 1;
        let result = change(&mut state);
        drop(state);
        self.changed.notify_all();
        result
    }

    pub fn wait_for_change(&self, seen: u64) -> MutexGuard<'_, State> {
        self.changed.wait_while(self.state(), |state| state.revision == seen).unwrap_or_else(PoisonError::into_inner)
    }

    pub fn wait_for_settings(&self, at_most: Duration) {
        drop(self.changed.wait_timeout_while(self.state(), at_most, |state| !state.is_configured));
    }

    /// Shows the user something that they should mend.
    pub fn warn(&self, message: String) {
        tracing::warn!("{}", printable(&message));
        self.tell(MessageType::WARNING, &message);
    }

    pub fn tell(&self, kind: MessageType, message: &str) {
        let (client, message) = (self.client.clone(), format!("tfshape: {}", inert(message)));
        self.runtime.spawn(async move { client.show_message(kind, message).await });
    }

    /// Starts a thread that has the stack to analyse.
    pub fn spawn(&self, name: &str, work: impl FnOnce() + Send + 'static) {
        if let Err(error) = std::thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(work) {
            self.warn(format!("Cannot start the {name} thread: {error}."));
        }
    }
}

/// A message that quotes the project's text. VS Code would make a link, even to a command, of `[text](target)` in it.
pub fn inert(message: &str) -> String {
    printable(message).replace("](", "] (")
}

/// Runs one step of a thread that must outlive a defect. The panic is in the log already.
pub fn surviving<T>(step: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(step)).ok()
}
