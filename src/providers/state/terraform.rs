//! A Terraform or OpenTofu state, of version 4.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::fit::{self, Dialect, Misfit};
use super::{State, Verdict};
use crate::diagnostic::wording::counted;
use crate::diagnostic::{Code, Diagnostic};
use crate::providers::Providers;
use crate::providers::validation::Unanswered;
use crate::schema::{Provider, ProviderAddress, ResourceKind, ResourceSchema};

/// Each costs a start of the provider, so after this many on one type and schema version the schema judges the rest.
const MOST_CRASHES: usize = 3;

/// Quoted text counts as one, since escapes such as `\n` in it join words that are apart in the value.
static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|[\p{Alphabetic}\p{N}]+"#).expect("the pattern is valid"));

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow, default)]
    resources: Vec<Resource<'a>>,
}

#[derive(Deserialize)]
struct Resource<'a> {
    module: Option<String>,
    mode: String,
    #[serde(rename = "type")]
    ty: String,
    name: String,
    provider: String,
    #[serde(borrow, default)]
    instances: Vec<Instance<'a>>,
}

#[derive(Deserialize)]
struct Instance<'a> {
    index_key: Option<Json>,
    #[serde(default)]
    schema_version: u64,
    #[serde(borrow)]
    attributes: Option<&'a RawValue>,
}

impl Resource<'_> {
    /// The provider is written `provider["host/namespace/name"]`, or `provider.name` by Terraform 0.12.
    fn belongs_to(&self, address: &ProviderAddress) -> bool {
        match self.provider.split_once("provider[\"") {
            Some((_, rest)) => rest.split('"').next().map(ProviderAddress::parse) == Some(Ok(address.clone())),
            None => self.provider.split("provider.").last().and_then(|it| it.split('.').next()) == Some(&address.name),
        }
    }

    fn address(&self, instance: &Instance<'_>) -> String {
        let module = self.module.as_ref().map(|module| format!("{module}.")).unwrap_or_default();
        let key = instance.index_key.as_ref().map(|key| format!("[{key}]")).unwrap_or_default();
        format!("{module}{}.{}{key}", self.ty, self.name)
    }
}

pub fn check(
    state: &State,
    target: &Provider,
    installed: Option<&Provider>,
    providers: &Providers,
) -> Result<Verdict, String> {
    let document: Document<'_> = state.parse()?;
    let mut trials = Trials { providers, installed, crashes: FxHashMap::default(), notes: Vec::new() };
    let (mut diagnostics, mut checked, mut asked) = (Vec::new(), 0, 0);
    // Data sources are read afresh, whatever is stored.
    for resource in document.resources.iter().filter(|it| it.mode == "managed" && it.belongs_to(&target.address)) {
        let schema = schema_of(target, &resource.ty);
        for instance in &resource.instances {
            let Some(attributes) = instance.attributes else { continue };
            let stored =
                Stored { state, name: resource.address(instance), version: instance.schema_version, attributes };
            checked += 1;
            let Some(schema) = &schema else {
                diagnostics.push(stored.of_removed_type());
                continue;
            };
            let answer = trials.ask(&resource.ty, schema, &stored);
            asked += usize::from(answer.is_some());
            diagnostics.extend(stored.judge(schema, answer));
        }
    }
    let how = match asked {
        0 => "against the schema".into(),
        _ if asked == checked => "with the installed provider".into(),
        _ => format!("against the schema, {asked} of them with the installed provider"),
    };
    let mut notes = trials.notes;
    notes.push(format!("Checked {} of {} {how}.", counted(checked, "stored resource"), target.address.name));
    Ok(Verdict { diagnostics, notes })
}

/// Asks the installed provider about each resource for as long as that is of use.
struct Trials<'a> {
    providers: &'a Providers,
    installed: Option<&'a Provider>,
    /// By type and stored schema version.
    crashes: FxHashMap<(&'a str, u64), usize>,
    notes: Vec<String>,
}

impl<'a> Trials<'a> {
    /// The provider's errors, if it gave a verdict.
    fn ask(&mut self, ty: &'a str, schema: &ResourceSchema, stored: &Stored<'_>) -> Option<Vec<String>> {
        let provider = self.installed.filter(|it| schema_of(it, ty).is_some_and(|its| is_same(&its, schema)))?;
        let crashes = self.crashes.entry((ty, stored.version)).or_default();
        if *crashes >= MOST_CRASHES {
            return None;
        }
        match self.providers.upgrade_state(provider, ty, stored.version, stored.attributes.get()) {
            Ok(errors) => return Some(errors),
            Err(Unanswered::Crashed(why)) => {
                *crashes += 1;
                return Some(vec![why]);
            }
            Err(Unanswered::Unconfigured(why)) => {
                *crashes = MOST_CRASHES;
                let (version, why) = (stored.version, stored.mask(&why));
                self.notes.push(format!(
                    "The schema alone judges `{ty}` at schema version {version}, \
                     whose migration seems to need a configured provider. {why}"
                ));
            }
            Err(Unanswered::Unavailable(why)) => {
                self.installed = None;
                self.notes.push(stored.mask(&why));
            }
        }
        None
    }
}

fn schema_of(provider: &Provider, ty: &str) -> Option<ResourceSchema> {
    provider.schema.as_ref()?.resource(ResourceKind::Managed, ty)
}

/// A schema file names no version, so this is how an installed binary is known to be the target.
fn is_same(a: &ResourceSchema, b: &ResourceSchema) -> bool {
    a.version == b.version && a.body.implied_type() == b.body.implied_type()
}

/// One instance of a resource.
struct Stored<'a> {
    state: &'a State,
    name: String,
    version: u64,
    attributes: &'a RawValue,
}

impl Stored<'_> {
    fn error(&self, summary: String, detail: &str) -> Diagnostic {
        Diagnostic::error(Code::StateMismatch, self.state.location(self.attributes), summary).with_detail(detail)
    }

    fn of_removed_type(&self) -> Diagnostic {
        let detail = "Move it to the type that replaces it, or remove it from the state, before upgrading.";
        self.error(format!("the type of the stored `{}` no longer exists", self.name), detail)
    }

    /// `answer` holds the errors of the provider itself, if it was asked.
    fn judge(&self, schema: &ResourceSchema, answer: Option<Vec<String>>) -> Vec<Diagnostic> {
        let (name, stored, current) = (&self.name, self.version, schema.version);
        if stored > current {
            let detail = format!(
                "Its schema version is {stored}, this provider's is {current}, and Terraform never downgrades."
            );
            return vec![self.error(format!("`{name}` was stored by a newer provider"), &detail)];
        }
        let (fails, detail) = match answer {
            Some(errors) if errors.is_empty() => (false, "The installed provider migrated it in a trial.".into()),
            Some(errors) => {
                (true, format!("A trial with the installed provider failed: {}", self.mask(&errors.join(" "))))
            }
            None if stored < current => {
                (false, format!("The provider will migrate it from schema version {stored} to {current}."))
            }
            None => (false, String::new()),
        };
        let attributes = serde_json::from_str(self.attributes.get()).unwrap_or_default();
        let misfits = fit::misfits(self.state, &attributes, &schema.body, Dialect::Terraform);
        // At an older version the provider's own migration failed, and which attribute is at fault is not known.
        if fails && (misfits.is_empty() || stored < current) {
            return vec![self.error(format!("the provider cannot upgrade the stored `{name}`"), &detail)];
        }
        let diagnostic = |misfit: Misfit| {
            let summary = misfit.summary(name);
            if !fails && !detail.is_empty() {
                return Diagnostic::warning(Code::StateMigrated, misfit.location, summary).with_detail(&detail);
            }
            Diagnostic::error(Code::StateMismatch, misfit.location, summary)
                .with_detail(format!(
                    "Its schema version is {current} already, so no migration runs and every plan fails."
                ))
                .with_detail("Remove the resource from the state and import it again.")
                .with_detail(&detail)
        };
        misfits.into_iter().map(diagnostic).collect()
    }

    /// A provider's message without any word that occurs in a stored value. Providers quote values whole and in parts.
    fn mask(&self, message: &str) -> String {
        fn collect(value: &Json, words: &mut FxHashSet<String>) {
            let text = match value {
                Json::Array(parts) => return parts.iter().for_each(|part| collect(part, words)),
                Json::Object(entries) => return entries.values().for_each(|part| collect(part, words)),
                Json::Null => return,
                Json::String(text) => text.to_lowercase(),
                Json::Bool(_) | Json::Number(_) => value.to_string(),
            };
            words.extend(text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).map(String::from));
        }
        let Ok(attributes) = serde_json::from_str(self.attributes.get()) else { return "…".into() };
        let mut secret = FxHashSet::default();
        collect(&attributes, &mut secret);
        let masked = WORD.replace_all(message, |found: &Captures<'_>| {
            let text = &found[0];
            let is_secret = |word: &str| secret.contains(&word.to_lowercase());
            let hidden = text.contains('\\') || text.split(|it: char| !it.is_alphanumeric()).any(is_secret);
            if hidden { "…".into() } else { text.to_owned() }
        });
        masked.into_owned()
    }
}
