//! Asks the user whether a provider may be run that was not installed here.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use tower_lsp::lsp_types::{MessageActionItem, MessageType};

use super::session::Session;
use crate::providers::{Binary, Providers};

const DECLINE: &str = "Do not run";
const AGREE: &str = "Trust and run";

/// The provider versions that the user has been asked about.
#[derive(Default)]
pub struct Asked(FxHashSet<String>);

impl Asked {
    pub fn ask_about_new(&mut self, session: &Arc<Session>, providers: &Providers) {
        for binary in providers.binaries() {
            if !self.0.contains(&binary.title) && binary.awaits_consent() {
                self.0.insert(binary.title.clone());
                session.runtime.spawn(ask(session.clone(), binary));
            }
        }
    }
}

async fn ask(session: Arc<Session>, binary: Arc<Binary>) {
    // The path is left out: the archive chose it, and VS Code would make links of what it finds there.
    let fact =
        format!("{} is not run: it seems to have been unpacked or copied, and not installed here.", binary.title);
    let question = format!("tfshape: {fact} It is a program; trust it only if you know its source.");
    let choices =
        [DECLINE, AGREE].map(|title| MessageActionItem { title: title.into(), properties: Default::default() });
    match session.client.show_message_request(MessageType::WARNING, question, Some(choices.into())).await {
        Ok(Some(choice)) if choice.title == AGREE => {
            tokio::task::spawn_blocking(move || match session.view().snapshot.providers().trust(&binary) {
                Ok(_) => session.change(|state| state.workspace.reselect_providers()),
                Err(why) => session.warn(format!("{why}.")),
            });
        }
        Ok(_) => {}
        // The editor cannot ask questions.
        Err(_) => session.warn(format!("{fact} To allow it, run `tfshape trust`.")),
    }
}
