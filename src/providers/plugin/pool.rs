//! The one thread on which every provider is started and talked to.
//!
//! Linux signals a child when the *thread* that started it ends, so that thread must live as long as the providers.

use std::sync::{Arc, OnceLock};
use std::thread;

use futures::executor::block_on;
use tokio::runtime::{Builder, Handle};
use tokio::sync::{oneshot, watch};

use super::Fault;
use super::life::Roster;

/// True while the pool stops its processes, which is done when every copy of this is dropped.
pub type Closing = watch::Receiver<bool>;

/// What a task needs to start a process.
pub struct Host {
    pub closing: Closing,
    pub roster: Arc<Roster>,
}

/// The thread starts on first use, and ends with the pool.
#[derive(Debug, Default)]
pub struct Pool {
    closing: watch::Sender<bool>,
    roster: Arc<Roster>,
    /// The thread runs until the sender is dropped.
    thread: OnceLock<Result<(Handle, oneshot::Sender<()>), Fault>>,
}

impl Pool {
    /// Starts a task at once. The future that is returned needs no runtime.
    pub fn spawn<T, F, Task>(&self, task: Task) -> impl Future<Output = Result<T, Fault>> + use<T, F, Task>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, Fault>> + Send + 'static,
        Task: FnOnce(Host) -> F,
    {
        let thread = self.thread.get_or_init(|| start().map_err(|error| Fault::NotStarted(error.to_string())));
        let task = match thread {
            _ if *self.closing.borrow() => Err(Fault::Stopped),
            Ok((runtime, _)) => {
                Ok(runtime.spawn(task(Host { closing: self.closing.subscribe(), roster: self.roster.clone() })))
            }
            Err(fault) => Err(fault.clone()),
        };
        async { task?.await.map_err(|error| Fault::Nonsense(error.to_string()))? }
    }

    /// Ends every process, and waits for that.
    pub fn stop(&self) {
        if !self.closing.send_replace(true) {
            block_on(self.closing.closed());
            self.closing.send_replace(false);
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.stop();
    }
}

fn start() -> std::io::Result<(Handle, oneshot::Sender<()>)> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    let (alive, dropped) = oneshot::channel();
    thread::Builder::new().name("providers".to_owned()).spawn(move || runtime.block_on(dropped))?;
    Ok((handle, alive))
}
