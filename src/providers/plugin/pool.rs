//! The one thread on which every provider is started and talked to.
//!
//! Linux signals a child when the *thread* that started it ends, so that thread must live as long as the providers.

use std::sync::OnceLock;
use std::thread::{self, JoinHandle};

use tokio::runtime::{Builder, Handle};
use tokio::sync::watch;

use super::Fault;

/// Becomes true when the pool is dropped. The pool then waits until every copy of it is dropped too.
pub type Closing = watch::Receiver<bool>;

/// The thread starts on first use. Dropping the pool stops every process and waits for that.
#[derive(Debug, Default)]
pub struct Pool {
    closing: watch::Sender<bool>,
    thread: OnceLock<Result<(Handle, JoinHandle<()>), Fault>>,
}

impl Pool {
    /// Starts a task at once. The future that is returned needs no runtime.
    pub fn spawn<T, F, Task>(&self, task: Task) -> impl Future<Output = Result<T, Fault>> + use<T, F, Task>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, Fault>> + Send + 'static,
        Task: FnOnce(Closing) -> F,
    {
        let thread = self.thread.get_or_init(|| self.start().map_err(|error| Fault::NotStarted(error.to_string())));
        let task = thread.as_ref().map(|(runtime, _)| runtime.spawn(task(self.closing.subscribe())));
        let task = task.map_err(Fault::clone);
        async { task?.await.unwrap_or(Err(Fault::Stopped)) }
    }

    fn start(&self) -> std::io::Result<(Handle, JoinHandle<()>)> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let handle = runtime.handle().clone();
        let closing = self.closing.clone();
        let thread = thread::Builder::new().name("providers".to_owned()).spawn(move || {
            runtime.block_on(async {
                _ = closing.subscribe().wait_for(|&closing| closing).await;
                closing.closed().await;
            });
        })?;
        Ok((handle, thread))
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.closing.send_replace(true);
        if let Some(Ok((_, thread))) = self.thread.take() {
            _ = thread.join();
        }
    }
}
