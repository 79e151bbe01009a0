//! Built-in functions by family: parameters, result type and constant folding.
//!
//! Terraform calls a function in three steps, and which step finds a mistake decides whether `validate` sees it:
//! 1. Each argument is converted to its parameter's type. One of unknown type then ends the call, for most functions.
//! 2. The function works out its result type, and may refuse the types of the arguments.
//! 3. Only if every argument is known, it computes the result, and may refuse their values.

mod assumptions;
mod call;
mod conversion;
mod csv;
mod dates;
mod definition;
mod encoding;
mod files;
mod filesystem;
mod format;
mod hashes;
mod json;
mod lists;
mod maps;
mod network;
mod numbers;
mod opaque;
mod paths;
mod patterns;
mod queries;
mod re2;
mod sets;
mod signature;
mod sketch;
mod strings;
pub mod terragrunt;
#[cfg(test)]
mod tests;
mod tfvars;
mod yaml;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use self::definition::{Availability, Form, Function, is_unusual};
pub use self::files::{Decode, FileContents, Files, NoFiles};
pub use self::signature::{CallError, Parameter, Signature, TextPosition};
pub use self::sketch::{Notation, Sketch};
pub use self::yaml::locate;
use crate::syntax::{Call, Expr, ExprKind};

/// By name, with or without `core::`.
pub fn lookup(name: &str) -> Option<&'static Function> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Function>> =
        LazyLock::new(|| all().iter().map(|function| (function.name, function)).collect());
    BY_NAME.get(name.strip_prefix("core::").unwrap_or(name)).copied()
}

/// A function of the built-in `terraform` provider, by its name there.
pub fn lookup_provided(name: &str) -> Option<&'static Function> {
    static PROVIDED: LazyLock<Vec<Function>> = LazyLock::new(tfvars::functions);
    PROVIDED.iter().find(|function| function.name == name)
}

/// The built-in function that an expression calls.
pub fn called_by(expr: &Expr) -> Option<&'static Function> {
    if let ExprKind::Call(call) = &expr.kind { lookup(&call.name.name) } else { None }
}

/// The own name of the built-in function in a call, however it is spelt there. Empty for any other function.
pub fn name_in(call: &Call) -> &'static str {
    lookup(&call.name.name).map_or("", |function| function.name)
}

/// Sorted by name.
pub fn all() -> &'static [Function] {
    static ALL: LazyLock<Vec<Function>> = LazyLock::new(|| {
        let of_values = [
            assumptions::functions,
            conversion::functions,
            hashes::functions,
            lists::functions,
            maps::functions,
            numbers::functions,
            paths::functions,
            queries::functions,
            sets::functions,
            strings::functions,
        ];
        let of_notations = [
            csv::functions,
            dates::functions,
            encoding::functions,
            filesystem::functions,
            format::functions,
            json::functions,
            network::functions,
            opaque::functions,
            patterns::functions,
            yaml::functions,
        ];
        let mut all: Vec<Function> = of_values.into_iter().flat_map(|family| family()).collect();
        all.extend(of_notations.into_iter().flat_map(|family| family()).map(Function::parsing_text));
        all.sort_unstable_by_key(|function| function.name);
        all
    });
    &ALL
}
