//! Running provider binaries and talking to them, in versions 5 and 6 of Terraform's plugin protocol.
//!
//! Only the calls in [`connection::Method`] are ever made. None of them configures a provider, so none needs a
//! credential or reaches a cloud.

mod connection;
mod life;
mod messages;
mod pool;
mod process;
mod schema;
mod supervisor;
mod values;

use std::fmt;
use std::sync::LazyLock;
use std::time::Duration;

pub use pool::Pool;
pub use supervisor::{Question, Supervisor};
pub use values::encode;

use super::installed::Refusal;
use super::time_limit;

/// How long a provider may take to start or to answer. Its schema may take twice that, and it is stopped once it has
/// been idle for three times that.
static PATIENCE: LazyLock<Duration> = LazyLock::new(|| time_limit("TFSHAPE_PROVIDER_TIMEOUT", 20));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Protocol {
    V5,
    V6,
}

/// Why a provider gave no answer. `Display` writes what it did: "crashed (exit status: 2)".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    Refused(Refusal),
    NotStarted(String),
    Hung(Duration),
    /// Once it had started. With its exit status and its last words.
    Crashed(String),
    Flooded,
    Nonsense(String),
    /// We ended it, and it did no wrong.
    Stopped,
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(why @ Refusal::NotInstalledHere) => {
                write!(formatter, "is not run, because {why}; `tfshape trust` allows it")
            }
            Self::Refused(why) => write!(formatter, "is not run, because {why}"),
            Self::NotStarted(why) => write!(formatter, "could not be started: {}", excerpt(why)),
            Self::Hung(time) => write!(formatter, "did not answer within {} s", time.as_secs()),
            Self::Crashed(how) => write!(formatter, "crashed ({})", excerpt(how)),
            Self::Flooded => write!(formatter, "flooded its output and was stopped"),
            Self::Nonsense(why) => write!(formatter, "gave an answer that cannot be used: {}", excerpt(why)),
            Self::Stopped => write!(formatter, "was stopped"),
        }
    }
}

/// The start of a provider's words, on one line and with no control characters.
fn excerpt(text: &str) -> String {
    const MOST_CHARACTERS: usize = 200;
    let characters = text.trim().trim_end_matches('.').chars().take(MOST_CHARACTERS);
    characters.map(|c| if c.is_control() { ' ' } else { c }).collect()
}
