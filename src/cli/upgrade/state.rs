//! Reading a state file. It holds secrets, so no message quotes it and no report shows an excerpt of it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{pulumi, terraform};
use crate::cli::report::Entry;
use crate::diagnostic::{FilePath, Location, Span};
use crate::providers::Providers;
use crate::schema::Provider;
use crate::workspace::Error;

/// The largest state that is read, in bytes.
const STATE_BYTES: u64 = 512 << 20;

/// A JSON object whose values still point into the file.
pub type Attributes<'a> = BTreeMap<String, &'a RawValue>;

pub struct State {
    path: FilePath,
    text: Arc<str>,
}

impl State {
    /// A pipe serves too, as in `--state <(terraform state pull)`.
    fn read(path: &Path) -> std::io::Result<Self> {
        let mut text = String::new();
        if File::open(path)?.take(STATE_BYTES + 1).read_to_string(&mut text)? as u64 > STATE_BYTES {
            return Err(std::io::Error::other(format!("it is larger than the limit of {} MiB", STATE_BYTES >> 20)));
        }
        let path = dunce::canonicalize(path).ok().filter(|real| real.is_file()).unwrap_or_else(|| path.into());
        Ok(Self { path: path.into(), text: text.into() })
    }

    /// The parser's own message may quote a value, so only its place is passed on.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Error> {
        serde_json::from_str(self.text.trim_start_matches('\u{feff}')).map_err(|error| {
            let fault = if error.is_data() { "it has an unexpected shape" } else { "it is not valid JSON" };
            self.refusal(&format!("{fault} at line {}, column {}", error.line(), error.column()))
        })
    }

    fn refusal(&self, why: &str) -> Error {
        Error(format!("cannot read the state {}: {why}", crate::cli::terminal::file_name(&self.path)))
    }

    /// Where a value that [`Self::parse`] returned starts.
    pub fn location(&self, value: &RawValue) -> Location {
        let start = value.get().as_ptr().addr() - self.text.as_ptr().addr();
        Location { path: self.path.clone(), span: Span::new(start, start) }
    }
}

/// `installed` is asked about each resource for which it has the target's schema.
pub fn check(
    path: &Path,
    target: &Provider,
    installed: Option<&Provider>,
    providers: &Providers,
) -> Result<Vec<Entry>, Error> {
    #[derive(Deserialize)]
    struct Header {
        version: Option<u64>,
        deployment: Option<serde::de::IgnoredAny>,
    }

    let state =
        State::read(path).map_err(|error| Error(format!("cannot read the state {}: {error}", path.display())))?;
    let diagnostics = match state.parse()? {
        Header { deployment: Some(_), .. } => pulumi::check(&state, target)?,
        Header { version: Some(4), .. } => terraform::check(&state, target, installed, providers)?,
        _ => return Err(state.refusal("it is neither a Terraform state of version 4 nor a `pulumi stack export`")),
    };
    Ok(Entry::locate(&diagnostics, |_| Some(state.text.clone())))
}
