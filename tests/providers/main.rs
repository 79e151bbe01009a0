//! Which schema a provider gets, and what installed providers are asked.

#[path = "../server/client.rs"]
mod client;
#[path = "../support/mod.rs"]
mod support;

mod real;
mod selection;

// The stand-in provider is a shell script.
#[cfg(unix)]
mod allowed_values;
#[cfg(unix)]
mod cache;
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod guard;
#[cfg(unix)]
mod moves;
#[cfg(unix)]
mod origin;
#[cfg(unix)]
mod processes;
#[cfg(unix)]
mod stand_in;
#[cfg(unix)]
mod validators;

/// The requirement is on its third line.
fn requires(source: &str, constraint: &str) -> String {
    let name = source.rsplit('/').next().unwrap();
    let version = if constraint.is_empty() { String::new() } else { format!(", version = \"{constraint}\"") };
    format!("terraform {{\n  required_providers {{\n    {name} = {{ source = \"{source}\"{version} }}\n  }}\n}}\n")
}

fn lock_file(source: &str, version: &str, hash: &str) -> String {
    format!("provider \"{source}\" {{\n  version = \"{version}\"\n  hashes = [\"{hash}\"]\n}}\n")
}
