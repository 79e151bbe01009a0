//! When a provider's process ends: on a fault, when it is idle, or to make room for another.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{Semaphore, watch};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::pool::Closing;
use super::process::{Noise, Process};
use super::{Fault, PATIENCE};
use crate::providers::lock;
use crate::schema::ProviderAddress;

/// More would only wait inside the provider, where the wait counts against its time limit.
const CALLS_AT_ONCE: usize = 8;
/// A dying provider drops its connection a moment before its exit is seen.
const TIME_TO_DIE: Duration = Duration::from_secs(1);
const MOST_PROCESSES: usize = 6;
/// It is the large providers that are locked in many versions.
const MOST_OF_ONE_PROVIDER: usize = 2;
/// A process that has answered more recently is between two questions on one module.
const BETWEEN_QUESTIONS: Duration = Duration::from_millis(100);

/// What a connection shares with the task that owns the process.
#[derive(Debug)]
pub struct Life {
    provider: ProviderAddress,
    /// Why the process ended, or is to end. The first reason stays.
    end: watch::Sender<Option<Fault>>,
    pub turns: Semaphore,
    last_used: Mutex<Instant>,
    pub noise: Noise,
}

impl Life {
    pub fn new(provider: &ProviderAddress) -> Arc<Self> {
        Arc::new(Self {
            provider: provider.clone(),
            end: watch::Sender::new(None),
            turns: Semaphore::new(CALLS_AT_ONCE),
            last_used: Mutex::new(Instant::now()),
            noise: Noise::default(),
        })
    }

    pub fn end(&self, fault: Fault) -> Fault {
        let mut first = fault;
        self.end.send_modify(|end| first = end.get_or_insert(first.clone()).clone());
        first
    }

    pub fn cause_of_end(&self) -> Option<Fault> {
        self.end.borrow().clone()
    }

    pub async fn ended(&self) -> Fault {
        self.end.subscribe().wait_for(Option::is_some).await.ok().and_then(|end| end.clone()).unwrap_or(Fault::Stopped)
    }

    pub fn note_use(&self) {
        *lock(&self.last_used) = Instant::now();
    }

    /// No time while it is starting or has a question.
    fn unused_for(&self) -> Duration {
        if self.turns.available_permits() < CALLS_AT_ONCE { Duration::ZERO } else { lock(&self.last_used).elapsed() }
    }

    async fn idle(&self) {
        while let Some(rest) = (*PATIENCE * 3).checked_sub(self.unused_for()) {
            sleep_until(Instant::now() + rest).await;
        }
    }

    /// Runs a step under a time limit. If it fails, the process is ended.
    pub async fn within<T>(&self, limit: Duration, step: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        let outcome = tokio::select! {
            biased;
            fault = self.ended() => return Err(fault),
            outcome = timeout(limit, step) => outcome,
        };
        match outcome {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(fault)) => Err(timeout(TIME_TO_DIE, self.ended()).await.unwrap_or_else(|_| self.end(fault))),
            Err(_) => Err(self.end(Fault::Hung(limit))),
        }
    }
}

/// The processes that are running.
#[derive(Debug, Default)]
pub struct Roster(Mutex<Vec<Arc<Life>>>);

impl Roster {
    /// Waits for room, which it makes by stopping the process that was used least recently.
    pub async fn admit(self: &Arc<Self>, life: &Arc<Life>) -> Seat {
        while !self.try_admit(life) {
            sleep(BETWEEN_QUESTIONS / 10).await;
        }
        Seat { roster: self.clone(), life: life.clone() }
    }

    fn try_admit(&self, life: &Arc<Life>) -> bool {
        let mut running = lock(&self.0);
        let mut rivals: Vec<_> = running.iter().filter(|other| other.provider == life.provider).collect();
        if rivals.len() < MOST_OF_ONE_PROVIDER {
            if running.len() < MOST_PROCESSES {
                running.push(life.clone());
                return true;
            }
            rivals = running.iter().collect();
        }
        if rivals.iter().all(|rival| rival.cause_of_end().is_none()) {
            let oldest = rivals.into_iter().max_by_key(|rival| rival.unused_for());
            if let Some(oldest) = oldest.filter(|oldest| oldest.unused_for() >= BETWEEN_QUESTIONS) {
                oldest.end(Fault::Stopped);
            }
        }
        false
    }
}

/// Room for one process, until this is dropped.
pub struct Seat {
    roster: Arc<Roster>,
    life: Arc<Life>,
}

impl Seat {
    pub async fn own(self, mut process: Process, mut closing: Closing) {
        let fault = tokio::select! {
            fault = process.fault() => fault,
            fault = self.life.ended() => fault,
            () = self.life.idle() => Fault::Stopped,
            _ = closing.wait_for(|&closing| closing) => Fault::Stopped,
        };
        self.life.end(fault);
        process.stop().await;
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        lock(&self.roster.0).retain(|life| !Arc::ptr_eq(life, &self.life));
    }
}
