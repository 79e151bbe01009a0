//! The editor's settings. Unknown ones, such as terraform-ls's, are passed over.

use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub const SECTION: &str = "tfshape";

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub schemas: Vec<PathBuf>,
    pub run_providers: bool,
    pub inlay_hints: bool,
    pub reference_lens: bool,
    /// Empty if none is chosen.
    pub environment: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            schemas: Vec::new(),
            run_providers: true,
            inlay_hints: true,
            reference_lens: false,
            environment: String::new(),
        }
    }
}

impl Settings {
    pub fn chosen_environment(&self) -> Option<&str> {
        Some(self.environment.as_str()).filter(|name| !name.is_empty())
    }

    /// These settings, but for those that are given. Also says which given ones have the wrong type.
    pub fn with(mut self, given: &Value) -> (Self, Vec<String>) {
        let given = given.get(SECTION).unwrap_or(given);
        // Lua has one empty table for both lists and objects.
        if given["schemas"].as_object().is_some_and(|schemas| schemas.is_empty()) {
            self.schemas.clear();
        }
        let outcomes = [
            take(given, "schemas", &mut self.schemas),
            take(given, "runProviders", &mut self.run_providers),
            take(given, "inlayHints", &mut self.inlay_hints),
            take(given, "referenceLens", &mut self.reference_lens),
            take(given, "environment", &mut self.environment),
        ];
        (self, outcomes.into_iter().filter_map(Result::err).collect())
    }
}

fn take<T: DeserializeOwned>(given: &Value, name: &str, setting: &mut T) -> Result<(), String> {
    let value = &given[name];
    if !value.is_null() && value.as_object().is_none_or(|fields| !fields.is_empty()) {
        *setting = T::deserialize(value).map_err(|error| format!("The setting `{name}` is not used: {error}."))?;
    }
    Ok(())
}
