//! YAML as Terraform reads and writes it: the grammar of libyaml, with its own rules for scalars, tags and merges.

mod decode;
mod encode;
mod events;
mod locate;

pub use self::locate::locate;
use super::definition::{Function, define};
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
