//! Text to tokens, to items, to one owned tree for HCL and JSON; and the formatter.

mod file;
mod query;
mod tree;

pub use file::{FileKind, SourceFile};
pub use query::Node;
pub use tree::*;

use crate::diagnostic::{Diagnostic, FilePath, Span};

/// Parses a whole text as one expression, with its syntax errors.
pub fn parse_expression(path: &FilePath, text: &str) -> (Expr, Vec<Diagnostic>) {
    todo!()
}

/// Parses a whole text as a template, as `templatefile` does.
pub fn parse_template(path: &FilePath, text: &str) -> (Expr, Vec<Diagnostic>) {
    todo!()
}

/// Reads an argument of a JSON file as blocks with `labels` labels each, once a schema says that it names a block.
/// Nothing if the value cannot be blocks; `null` is no blocks.
pub fn json_blocks(attribute: &Attribute, labels: usize) -> Option<Vec<Block>> {
    todo!()
}

pub fn is_identifier(text: &str) -> bool {
    todo!()
}

/// `text` as a quoted HCL string that stays text: quotes, control characters, `${` and `%{` are escaped.
pub fn quote(text: &str) -> String {
    todo!()
}

/// The text as `terraform fmt` leaves it. Nothing if it has syntax errors.
pub fn format(text: &str) -> Option<String> {
    todo!()
}

/// The comments in an HCL text, in order. A line comment's span stops before its line ending.
pub fn comments(text: &str) -> Vec<Span> {
    todo!()
}
