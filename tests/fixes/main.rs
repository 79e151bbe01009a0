//! The fixes and refactorings, through the real binary.

#[path = "../server/client.rs"]
mod client;
#[path = "../support/mod.rs"]
mod support;

mod cases;
mod editor;
mod examples;
mod gate;
#[cfg(unix)]
mod generate;
mod harm;
mod json;
mod lab;
mod page;
mod plans;
mod properties;
mod restructure;
mod scale;
mod spelling;
