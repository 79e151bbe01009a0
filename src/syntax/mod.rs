//! Text to tokens, to items, to one owned tree for HCL and JSON; and the formatter.

mod characters;
mod decode;
mod file;
mod format;
mod items;
mod json;
mod lexer;
mod literal;
mod parser;
mod query;
mod reuse;
mod spans;
mod tokens;
mod tree;

pub use characters::{character_count, characters};
pub use decode::decode;
pub use file::{FileKind, SourceFile};
pub use format::{Style, TEMPLATE_EXTENSIONS, format_layout, is_formatted_by_terraform};
pub use json::json_blocks;
pub use lexer::{Token, TokenKind};
pub use literal::{is_identifier, quote};
pub use parser::{parse_expression, parse_template};
pub use query::Node;
pub use tokens::{comments, template_tokens, tokens};
pub use tree::*;

#[cfg(test)]
mod tests;
