//! YAML as Terraform reads and writes it: the grammar of libyaml, with its own rules for scalars, tags and merges.

mod decode;
mod encode;
mod events;
mod locate;

use self::events::{Kind, Parser};
pub use self::locate::locate;
use super::TextPosition;
use super::definition::{Function, define};
use crate::limits;
use crate::types::{Type, Value};

pub(super) fn functions() -> Vec<Function> {
    vec![
        define("yamldecode", Type::Any, "Reads YAML into a value.")
            .takes("text", Type::String)
            .decoding()
            .folds(decode::decode),
        define("yamlencode", Type::String, "Writes a value as YAML.")
            .takes("value", Type::Any)
            .or_null()
            .sees_any()
            .folds(|call| call.folded(encode::encode(&call[0]).map(Value::string))),
    ]
}

/// Where a stream of documents breaks the grammar, and how. Nothing also where parsers disagree.
pub(super) fn syntax_error(text: &str) -> Option<(TextPosition, String)> {
    let (mut parser, mut depth) = (Parser::new(text), 0_usize);
    while depth <= limits::NESTING {
        match parser.next().map(|event| event.kind) {
            Ok(Kind::StreamEnd) => break,
            Ok(Kind::Sequence | Kind::Mapping) => depth += 1,
            Ok(Kind::End) => depth = depth.saturating_sub(1),
            Ok(_) => {}
            Err(error) => return (!error.is_disputed(text)).then_some((error.at, error.problem)),
        }
    }
    None
}
