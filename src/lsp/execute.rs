//! The commands that a client may have the server run.

use std::sync::Arc;

use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::ExecuteCommandParams;

use super::download;
use super::features::{self, ValueCommand};
use super::requests::{Needs, Requests};
use super::session::Session;
use super::settings::Settings;

pub async fn command(session: &Arc<Session>, requests: &Requests, params: ExecuteCommandParams) -> Result<()> {
    match ValueCommand::of(&params) {
        Some(ValueCommand::OpenPreview(source)) => {
            let shared = session.clone();
            let opened = requests.work(Needs::Plans, move |view| shared.previews.open(&shared, view, &source)).await?;
            opened.unwrap_or_else(|error| session.warn(format!("Cannot write the preview: {error}.")));
        }
        Some(ValueCommand::SetEnvironment(environment)) => session.change(|state| {
            state.initial_settings.environment.clone_from(&environment);
            state.apply(Settings { environment, ..Settings::clone(&state.settings) });
        }),
        None if params.command == download::FETCH => download::start(session, params.arguments.first()),
        None => {
            let edit =
                features::edit_of(params).ok_or_else(|| Error::invalid_params("This is no command of tfshape's."))?;
            let client = session.client.clone();
            tokio::spawn(async move { client.apply_edit(edit).await });
        }
    }
    Ok(())
}
