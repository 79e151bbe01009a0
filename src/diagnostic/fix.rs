//! Fixes, and the promise of them that a diagnostic carries.

use std::sync::Arc;

use super::Location;

/// Which fixes of a diagnostic are to be built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asked {
    All,
    Preferred,
    /// The preferred one, if it is safe.
    Safe,
}

/// Builds the fixes of a diagnostic, which few diagnostics are ever asked for. It keeps their analysis alive.
#[derive(Clone, Default)]
pub struct Remedy(Option<Arc<dyn Fn(Asked) -> Vec<Fix> + Send + Sync>>);

impl Remedy {
    pub fn new(build: impl Fn(Asked) -> Vec<Fix> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(build)))
    }

    /// Surest first. Only `workspace` calls this, since it knows which files may be edited.
    pub fn unchecked_fixes(&self, asked: Asked) -> Vec<Fix> {
        self.0.as_ref().map_or_else(Vec::new, |build| build(asked))
    }
}

/// Diagnostics are equal if they say the same.
impl PartialEq for Remedy {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for Remedy {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Remedy")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Safety {
    /// The code can mean only one thing.
    Safe,
    /// The fix guesses the intent.
    Unsafe,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    /// Says what will happen.
    pub title: String,
    pub safety: Safety,
    /// At most one fix of a diagnostic is preferred; `tfshape fix` applies only those.
    pub preferred: bool,
    /// They do not overlap, may span several files, and are applied whole or not at all.
    pub edits: Vec<Edit>,
}

/// Replaces the text at a location.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub location: Location,
    pub text: String,
}
