//! The command line, driven as a user would.

#[path = "../support/mod.rs"]
mod support;
