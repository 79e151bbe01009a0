//! The language server.
//!
//! One thread applies the client's messages in order ([`dispatch`]). Requests then read a snapshot on a blocking
//! thread ([`requests`]). Four more threads sleep until there is work: [`publish`] pushes diagnostics, [`planner`]
//! plans the open roots, [`pause`] runs what waits for a pause in typing, and [`watch`] follows the disk.

mod capabilities;
mod configure;
mod consent;
mod diagnostics;
mod dispatch;
mod download;
mod execute;
mod features;
mod fetch;
mod frames;
mod params;
mod pause;
mod planned;
mod planner;
mod positions;
mod previews;
mod progress;
mod publish;
mod reply;
mod requests;
mod server;
mod session;
mod settings;
mod sync;
mod uris;
mod view;
mod watch;
mod watches;

use std::process::ExitCode;

use tower_lsp::LspService;

use crate::limits::STACK_BYTES;
use server::Server;

/// Serves on standard input and output until the client says to exit, or dies.
pub fn serve() -> std::io::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().thread_stack_size(STACK_BYTES).build()?;
    let status = runtime.block_on(async {
        let (service, socket) = LspService::build(Server::new)
            .custom_method("tfshape/schemas", Server::schemas)
            .custom_method("tfshape/environments", Server::environments)
            .custom_method("tfshape/preview", Server::preview)
            .custom_method("tfshape/isTemplate", Server::is_template)
            .finish();
        let session = service.inner().session.clone();
        let status = dispatch::run(service, socket).await;
        session.view().snapshot.providers().stop();
        session.previews.remove();
        status
    });
    runtime.shutdown_background();
    status
}
