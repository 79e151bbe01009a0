//! What tfshape reports, and the edits that mend it.

mod code;
mod fix;
mod relayed;
mod span;
pub mod wording;

pub use code::Code;
pub(crate) use code::with_checks;
pub use fix::{Asked, Edit, Fix, Remedy, Safety};
pub use span::{FilePath, Location, Span, folder_of, normalise};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// `terraform validate` rejects it, or every plan does.
    Error,
    /// `validate` passes, but it fails with real values, does the wrong thing, or is deprecated.
    Warning,
    /// It works; a better form exists, or it is unused.
    Hint,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub location: Location,
    /// One line of plain text, with names in backticks and no final full stop.
    pub summary: String,
    /// Whole sentences that say why or what to do. May be empty.
    pub detail: String,
    pub related: Vec<Related>,
    pub remedy: Remedy,
}

impl Diagnostic {
    pub fn new(code: Code, severity: Severity, location: Location, summary: impl Into<String>) -> Self {
        Self {
            code,
            severity,
            location,
            summary: summary.into(),
            detail: String::new(),
            related: Vec::new(),
            remedy: Remedy::default(),
        }
    }

    pub fn error(code: Code, location: Location, summary: impl Into<String>) -> Self {
        Self::new(code, Severity::Error, location, summary)
    }

    pub fn warning(code: Code, location: Location, summary: impl Into<String>) -> Self {
        Self::new(code, Severity::Warning, location, summary)
    }

    pub fn hint(code: Code, location: Location, summary: impl Into<String>) -> Self {
        Self::new(code, Severity::Hint, location, summary)
    }

    /// Adds sentences to the detail.
    pub fn with_detail(mut self, detail: impl AsRef<str>) -> Self {
        if !self.detail.is_empty() && !detail.as_ref().is_empty() {
            self.detail.push(' ');
        }
        self.detail.push_str(detail.as_ref());
        self
    }

    pub fn with_related(mut self, location: Location, message: impl Into<String>) -> Self {
        self.related.push(Related { location, message: message.into() });
        self
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Related {
    pub location: Location,
    pub message: String,
}
