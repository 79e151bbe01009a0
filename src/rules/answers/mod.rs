//! Turns the answers of providers' own validators into diagnostics.

mod allowed;
mod culprit;
mod defect;

use std::sync::Arc;

pub use allowed::values_in;
use culprit::Culprit;
pub use culprit::value_at;

use super::remedy;
use crate::analysis::{Analysis, Configuration};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::schema::{BlockSchema, Provider};
use crate::types::{Name, PathStep};

/// Each costs a search of its block, and the rest show once these are mended.
const ANSWERS_PER_BLOCK: usize = 100;
const SUMMARY_CHARACTERS: usize = 400;
const DETAIL_CHARACTERS: usize = 2_000;

/// One thing that a provider said of a block, in its own words.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// Otherwise it is a warning.
    pub is_error: bool,
    pub summary: String,
    pub detail: String,
    /// It stops at a set, whose elements have no index.
    pub path: Vec<PathStep>,
}

impl Answer {
    /// The summary and the detail, on one line.
    pub fn text(&self) -> String {
        let summary = plain(&self.summary, SUMMARY_CHARACTERS);
        match plain(&self.detail, DETAIL_CHARACTERS) {
            detail if detail.is_empty() => summary,
            detail => format!("{summary}: {detail}"),
        }
    }
}

/// What a provider's answers on one block add to `said`, the diagnostics that the module has already.
pub fn diagnose<'a>(
    analysis: &Arc<Analysis>,
    configuration: &Configuration,
    answers: impl IntoIterator<Item = &'a Answer>,
    said: &[Diagnostic],
) -> Vec<Diagnostic> {
    let mut added: Vec<Diagnostic> = Vec::new();
    let mut earlier: Vec<&Answer> = Vec::new();
    for answer in answers.into_iter().take(ANSWERS_PER_BLOCK) {
        let repeat = earlier.iter().filter(|&&other| other == answer).count();
        earlier.push(answer);
        let Some(place) = Culprit::of(analysis, configuration, answer, repeat) else { continue };
        if is_said(answer, &place, configuration, said) {
            continue;
        }
        let diagnostic = defect::explain(analysis, configuration, answer, &place)
            .unwrap_or_else(|| quote(analysis, answer, &place, &configuration.provider));
        if !added.iter().any(|other| is_same_mistake(other, &diagnostic)) {
            added.push(diagnostic);
        }
    }
    added
}

/// Says that the provider with a local name could not be asked. `failure` is a sentence.
pub fn failure(analysis: &Analysis, local_name: &Name, failure: &str) -> Option<Diagnostic> {
    let location = analysis.inputs.module.requirements.get(local_name)?.location.clone();
    let diagnostic = Diagnostic::warning(Code::ProviderFailed, location, failure.trim_end_matches('.'));
    Some(diagnostic.with_detail("Its own checks of this module are incomplete. All other checks have run."))
}

fn quote(analysis: &Arc<Analysis>, answer: &Answer, place: &Culprit<'_>, provider: &Provider) -> Diagnostic {
    let severity = if answer.is_error { Severity::Error } else { Severity::Warning };
    let summary = Some(plain(&answer.summary, SUMMARY_CHARACTERS)).filter(|summary| !summary.is_empty());
    let summary = summary.unwrap_or_else(|| "The provider objects to this".to_owned());
    let detail =
        Some(plain(&answer.detail, DETAIL_CHARACTERS)).filter(|detail| !detail.is_empty() && *detail != summary);
    let mut diagnostic = Diagnostic::new(Code::ProviderValidation, severity, place.location(), summary)
        .with_detail(detail.map(|detail| detail + ".").unwrap_or_default())
        .with_detail(format!("Reported by the provider {}.", title(provider)));
    let (answer, span, value) = (answer.clone(), place.span, place.value.cloned());
    diagnostic.remedy = remedy(analysis, &diagnostic.location, move |site| {
        Some(allowed::proposals(site, &answer, site.expr(span)?, value.as_ref()?))
    });
    diagnostic
}

/// "hashicorp/aws 6.46.0"
fn title(provider: &Provider) -> String {
    match &provider.version {
        Some(version) => format!("{} {version}", provider.address),
        None => provider.address.to_string(),
    }
}

/// A provider's words on one line, with no control characters and no final full stop.
fn plain(text: &str, most_characters: usize) -> String {
    let words: Vec<&str> =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
    let line = words.join(" ");
    match line.char_indices().nth(most_characters) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line.trim_end_matches('.').to_owned(),
    }
}

fn is_said(answer: &Answer, place: &Culprit<'_>, configuration: &Configuration, said: &[Diagnostic]) -> bool {
    let item = place.item();
    let mut ours =
        said.iter().filter(|ours| ours.location.path == place.file.path && ours.location.span.overlaps(item));
    // The schema decides on deprecation, so that one that the user has silenced does not return under another code.
    let is_deprecation = !answer.is_error && answer.text().to_lowercase().contains("deprecated");
    (is_deprecation && is_deprecated(&configuration.schema, &answer.path))
        || ours.any(|ours| ours.severity == Severity::Error || (is_deprecation && ours.code == Code::Deprecated))
}

/// Whether the schema deprecates what is at the path or, where the path stops at a set of blocks, something in them.
fn is_deprecated(schema: &BlockSchema, path: &[PathStep]) -> bool {
    let (name, rest) = match path {
        [] => return schema.deprecated,
        [PathStep::Key(name), rest @ ..] => (name, rest),
        [_, rest @ ..] => return is_deprecated(schema, rest),
    };
    match (schema.attribute(name), schema.block(name)) {
        (Some(attribute), _) => {
            attribute.deprecated || attribute.nested.as_ref().is_some_and(|(_, body)| is_deprecated(body, rest))
        }
        (_, Some(block)) if rest.is_empty() => {
            block.body.deprecated || block.body.attributes().iter().any(|attribute| attribute.deprecated)
        }
        (_, Some(block)) => is_deprecated(&block.body, rest),
        _ => false,
    }
}

/// A rule over several arguments is reported once for each of them, as in `"a": one of a,b must be specified`.
fn is_same_mistake(a: &Diagnostic, b: &Diagnostic) -> bool {
    fn rule(diagnostic: &Diagnostic) -> &str {
        let detail = diagnostic.detail.as_str();
        detail.strip_prefix('"').and_then(|rest| rest.split_once("\": ")).map_or(detail, |(_, rule)| rule)
    }
    (&a.location, &a.summary, rule(a)) == (&b.location, &b.summary, rule(b))
}
