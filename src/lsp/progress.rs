//! Shows the user that some work is under way.

use tokio::sync::mpsc::UnboundedReceiver;
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::Progress;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::*;

/// It ends when no more steps can come.
pub async fn show_progress(client: Client, title: &str, message: Option<String>, mut steps: UnboundedReceiver<String>) {
    let token = NumberOrString::String(format!("tfshape/{}", client.next_request_id()));
    if client
        .send_request::<WorkDoneProgressCreate>(WorkDoneProgressCreateParams { token: token.clone() })
        .await
        .is_err()
    {
        return;
    }
    let tell = |step| {
        client.send_notification::<Progress>(ProgressParams {
            token: token.clone(),
            value: ProgressParamsValue::WorkDone(step),
        })
    };
    tell(WorkDoneProgress::Begin(WorkDoneProgressBegin { title: title.into(), message, ..Default::default() })).await;
    while let Some(step) = steps.recv().await {
        tell(WorkDoneProgress::Report(WorkDoneProgressReport { message: Some(step), ..Default::default() })).await;
    }
    tell(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}
