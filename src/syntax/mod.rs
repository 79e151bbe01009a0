//! Text to tokens, to items, to one owned tree for HCL and JSON; and the formatter.

mod file;
mod lexer;
mod literal;
mod parser;
mod query;
mod reuse;
mod spans;
mod tokens;
mod tree;

pub use file::{FileKind, SourceFile};
pub use lexer::{Token, TokenKind};
pub use literal::{is_identifier, quote};
pub use parser::{parse_expression, parse_template};
pub use query::Node;
pub use tokens::{comments, tokens};
pub use tree::*;

/// Reads an argument of a JSON file as blocks with `labels` labels each, once a schema says that it names a block.
/// Nothing if the value cannot be blocks; `null` is no blocks.
pub fn json_blocks(attribute: &Attribute, labels: usize) -> Option<Vec<Block>> {
    todo!()
}

/// The text as `terraform fmt` leaves it. Nothing if it has syntax errors.
pub fn format(text: &str) -> Option<String> {
    todo!()
}

/// The text with the spacing, indentation and alignment of `terraform fmt`, and no other change: no token is rewritten,
/// and line endings and a byte order mark stay. Nothing if it has syntax errors.
pub fn format_layout(text: &str) -> Option<String> {
    todo!()
}
