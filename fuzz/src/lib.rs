//! tfshape's syntax layer, compiled by itself so that the product's API need not expose it.

#[path = "../../src/limits.rs"]
pub mod limits;

#[expect(unused_macros, unused_imports, reason = "the list of checks serves a later layer")]
#[path = "../../src/diagnostic/mod.rs"]
pub mod diagnostic;

#[path = "../../src/syntax/mod.rs"]
pub mod syntax;

#[path = "../../src/syntax/tests/invariants.rs"]
pub mod invariants;

#[path = "../../src/syntax/tests/outline.rs"]
pub mod outline;
