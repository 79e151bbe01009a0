//! The editor features, through the real server.

#[path = "../server/client.rs"]
mod client;
#[path = "../support/mod.rs"]
mod support;

mod backends;
mod completion;
mod editor;
mod hover;
mod navigation;
mod refactoring;
mod rename;
mod robustness;
mod side_files;
mod structure;
mod templates;
mod terragrunt;
mod values;
