//! Hands the client's messages to the service in order, and sees that every request gets an answer.

use std::io;
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;

use futures::{FutureExt, SinkExt, StreamExt};
use tokio::sync::mpsc::{self, UnboundedSender};
use tower_lsp::ClientSocket;
use tower_lsp::jsonrpc::{Error, Request, Response};
use tower_service::Service;

use super::frames::{self, Incoming};
use super::{params, reply};

/// `None` means that the client is gone.
type Inbox = UnboundedSender<Option<Incoming>>;

pub async fn run<S>(mut service: S, socket: ClientSocket) -> io::Result<ExitCode>
where
    S: Service<Request, Response = Option<Response>, Future: Send + 'static> + 'static,
{
    let (inbox, mut incoming) = mpsc::unbounded_channel();
    // A thread of its own drains the input even while a write blocks, so the two sides cannot wait for each other.
    std::thread::Builder::new().name("input".into()).spawn({
        let inbox = inbox.clone();
        move || {
            let mut input = io::stdin().lock();
            while frames::read(&mut input).is_some_and(|message| inbox.send(Some(message)).is_ok()) {}
            drop(inbox.send(None));
        }
    })?;
    let (mut outgoing, mut answers) = socket.split();
    let outbox = inbox.clone();
    tokio::spawn(async move {
        while let Some(message) = outgoing.next().await {
            send(&outbox, serde_json::to_string(&params::trimmed(message)).ok());
        }
    });

    let mut is_shut_down = false;
    while let Some(Some(message)) = incoming.recv().await {
        match message {
            Incoming::Malformed(answer) => send(&inbox, serde_json::to_string(&answer).ok()),
            Incoming::Response(answer) => drop(answers.send(answer).await),
            Incoming::Request(request) if request.method() == "exit" => break,
            Incoming::Request(request) => {
                is_shut_down |= request.method() == "shutdown";
                if request.method() == "initialize" {
                    // One that is not there to begin with runs on another machine, or outside a container.
                    let id = request.params().and_then(|params| params["processId"].as_i64());
                    tokio::spawn(follow_process(id.filter(|id| is_running(*id)), inbox.clone()));
                }
                // The first poll applies the edit or takes the snapshot, so it is made before the next message is read.
                let mut answer = Box::pin(reply::of(answer(&mut service, params::trimmed(request))));
                match answer.as_mut().now_or_never() {
                    Some(answer) => send(&inbox, answer),
                    None => {
                        let inbox = inbox.clone();
                        tokio::spawn(async move { send(&inbox, answer.await) });
                    }
                }
            }
        }
    }
    Ok(if is_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A panic costs its own request only.
fn answer<S>(service: &mut S, request: Request) -> impl Future<Output = Option<Response>> + Send + use<S>
where
    S: Service<Request, Response = Option<Response>, Future: Send + 'static>,
{
    let id = request.id().cloned();
    AssertUnwindSafe(service.call(request)).catch_unwind().map(|outcome| match outcome {
        // tower-lsp leaves a request whose method starts with `$/` unanswered.
        Ok(Ok(answer)) => answer.or_else(|| Some(Response::from_error(id?, Error::method_not_found()))),
        _ => id.map(|id| Response::from_error(id, Error::internal_error())),
    })
}

fn send(inbox: &Inbox, message: Option<String>) {
    if message.is_some_and(|message| frames::write(&message).is_err()) {
        drop(inbox.send(None));
    }
}

/// A client's death mostly closes the input, but not if another process has inherited the pipe.
async fn follow_process(id: Option<i64>, inbox: Inbox) {
    let Some(id) = id else { return };
    while is_running(id) {
        tokio::time::sleep(std::time::Duration::from_secs(2)).await;
    }
    drop(inbox.send(None));
}

#[cfg(unix)]
fn is_running(id: i64) -> bool {
    // SAFETY: signal 0 only asks whether the process exists.
    libc::pid_t::try_from(id).is_ok_and(|id| id > 0 && unsafe { libc::kill(id, 0) } == 0)
}

#[cfg(not(unix))]
fn is_running(_id: i64) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use std::task::{Context, Poll};

    use futures::future::BoxFuture;

    use super::*;

    struct Panics;

    impl Service<Request> for Panics {
        type Response = Option<Response>;
        type Error = ();
        type Future = BoxFuture<'static, Result<Self::Response, ()>>;

        fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), ()>> {
            Poll::Ready(Ok(()))
        }

        fn call(&mut self, _: Request) -> Self::Future {
            Box::pin(async { panic!("a defect") })
        }
    }

    #[test]
    fn a_panic_becomes_the_answer_to_its_request() {
        let answered = answer(&mut Panics, Request::build("any").id(7).finish()).now_or_never();
        assert_eq!(answered, Some(Some(Response::from_error(7.into(), Error::internal_error()))));
        assert_eq!(answer(&mut Panics, Request::build("any").finish()).now_or_never(), Some(None));
    }
}
