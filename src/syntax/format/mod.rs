//! The formatter: Terraform's few rewrites, made by span, and then its layout, which works on tokens alone.

mod layout;
mod rewrites;
mod spacing;
mod style;

use std::path::Path;

pub use self::style::{Style, TEMPLATE_EXTENSIONS, is_formatted_by_terraform};
use super::{Body, lexer, parser};

impl Style {
    /// Nothing if the text has syntax errors, which a template cannot have.
    pub fn apply(self, text: &str) -> Option<String> {
        match self {
            Self::Terraform => format(text),
            Self::Layout => format_layout(text),
            Self::Template => Some(text.to_owned()),
        }
    }
}

/// The text as `terraform fmt` leaves it. Nothing if it has syntax errors.
pub(super) fn format(text: &str) -> Option<String> {
    let text = &text[lexer::content_start(text)..];
    let rewritten = rewrites::apply(text, &sound_body(text)?);
    // Terraform unwraps `"${(a) +\n(b)}"` into text that it cannot read again. Such a file is only laid out.
    let rewritten = rewritten.filter(|rewritten| sound_body(rewritten).is_some());
    Some(layout::lay_out(rewritten.as_deref().unwrap_or(text)))
}

/// The text with the spacing, indentation and alignment of `terraform fmt`, and no other change: no token is rewritten,
/// and line endings and a byte order mark stay. Nothing if it has syntax errors.
pub fn format_layout(text: &str) -> Option<String> {
    sound_body(text).map(|_| layout::lay_out(text))
}

fn sound_body(text: &str) -> Option<Body> {
    let (body, errors) = parser::parse_file(&Path::new("").into(), text, |_| None);
    errors.is_empty().then_some(body)
}
