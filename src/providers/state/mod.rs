//! Whether what a state stores fits a provider. A state holds secrets, so no message quotes it.

mod fit;
mod pulumi;
mod terraform;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Providers;
use crate::diagnostic::{Diagnostic, FilePath, Location, Span};
use crate::schema::Provider;
use crate::syntax::decode;

/// The largest state that is read, in bytes.
const STATE_BYTES: u64 = 512 << 20;

/// A JSON object whose values still point into the file.
type Attributes<'a> = BTreeMap<String, &'a RawValue>;

pub struct State {
    path: FilePath,
    /// The path as the user gave it.
    name: String,
    text: Arc<str>,
}

#[derive(Default)]
pub struct Verdict {
    pub diagnostics: Vec<Diagnostic>,
    /// Sentences on what was checked, and how.
    pub notes: Vec<String>,
}

impl State {
    /// A pipe serves too, as in `--state <(terraform state pull)`. Every error is one line that names the file.
    pub fn read(path: &Path) -> Result<Self, String> {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        let read = File::open(path).and_then(|file| file.take(STATE_BYTES + 1).read_to_end(&mut bytes));
        if read.map_err(|error| refusal(&name, error))? as u64 > STATE_BYTES {
            return Err(refusal(&name, format_args!("it is larger than the limit of {} MiB", STATE_BYTES >> 20)));
        }
        let path = dunce::canonicalize(path).ok().filter(|real| real.is_file()).unwrap_or_else(|| path.into());
        Ok(Self { path: path.into(), name, text: decode(&bytes).into() })
    }

    /// What the spans of the diagnostics are in. No excerpt of it may be shown.
    pub fn text(&self) -> Arc<str> {
        self.text.clone()
    }

    /// `installed` is asked about each resource for which it has the target's schema.
    pub fn check(
        &self,
        target: &Provider,
        installed: Option<&Provider>,
        providers: &Providers,
    ) -> Result<Verdict, String> {
        #[derive(Deserialize)]
        struct Header {
            version: Option<u64>,
            deployment: Option<serde::de::IgnoredAny>,
        }

        match self.parse()? {
            Header { deployment: Some(_), .. } => pulumi::check(self, target),
            Header { version: Some(4), .. } => terraform::check(self, target, installed, providers),
            _ => Err(refusal(&self.name, "it is neither a Terraform state of version 4 nor a `pulumi stack export`")),
        }
    }

    /// The parser's own message may quote a value, so only its place is passed on.
    fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T, String> {
        serde_json::from_str(&self.text).map_err(|error| {
            let fault = if error.is_data() { "it has an unexpected shape" } else { "it is not valid JSON" };
            refusal(&self.name, format_args!("{fault} at line {}, column {}", error.line(), error.column()))
        })
    }

    /// Where a value that [`Self::parse`] returned starts.
    fn location(&self, value: &RawValue) -> Location {
        let start = value.get().as_ptr().addr() - self.text.as_ptr().addr();
        Location { path: self.path.clone(), span: Span::new(start, start) }
    }
}

fn refusal(name: &str, why: impl std::fmt::Display) -> String {
    format!("cannot read the state {name}: {why}")
}
