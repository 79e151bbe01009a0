//! Asking installed providers about a module's blocks and a state's resources, and remembering what they said.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use futures::executor::block_on;
use futures::{StreamExt, future, stream};
use regex::Regex;
use sha2::{Digest, Sha256};

use super::cache::Entry;
use super::plugin::{self, Fault, Question};
use super::release::{Build, Known, Release};
use super::{Providers, lock};
use crate::analysis::{Analysis, Configuration};
use crate::diagnostic::Diagnostic;
use crate::rules::answers::{self, Answer};
use crate::schema::{Provider, ResourceKind};
use crate::types::Name;

/// Enough to keep a provider busy, and few enough that little is wasted when the text changes.
const QUESTIONS_AT_ONCE: usize = 8;
const ANSWERS_PER_GENERATION: usize = 10_000;

type Key = [u8; 32];
/// The error is a sentence.
type Outcome = Result<Arc<[Answer]>, String>;

/// What one build said, by a digest of the question. What is not asked for during a generation is dropped.
#[derive(Debug, Default)]
pub struct Answers(Mutex<[HashMap<Key, Outcome>; 2]>);

impl Answers {
    pub fn get(&self, key: &Key) -> Option<Outcome> {
        let outcome = lock(&self.0).iter().find_map(|generation| generation.get(key)).cloned()?;
        self.insert(*key, outcome.clone());
        Some(outcome)
    }

    pub fn insert(&self, key: Key, outcome: Outcome) {
        let [young, old] = &mut *lock(&self.0);
        if young.len() >= ANSWERS_PER_GENERATION {
            *old = std::mem::take(young);
        }
        young.insert(key, outcome);
    }

    pub fn remove(&self, key: &Key) {
        lock(&self.0).iter_mut().for_each(|generation| _ = generation.remove(key));
    }

    fn is_empty(&self) -> bool {
        lock(&self.0).iter().all(HashMap::is_empty)
    }

    pub fn clear(&self) {
        *lock(&self.0) = Default::default();
    }
}

/// Why a question about a stored resource got no answer, with a sentence that says so.
pub enum Unanswered {
    /// The provider died of what is stored, as it would in a plan.
    Crashed(String),
    /// It died reaching for the client that only a configured provider has, which says nothing of the state.
    Unconfigured(String),
    /// It cannot be asked.
    Unavailable(String),
}

/// Go's words for a missing client: a nil where a package's type is wanted, which no stored value has, or a nil pointer.
static NO_CLIENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"is nil, not \*?\w+\.\w+|nil pointer dereference").expect("the pattern is valid"));

/// A provider that can be asked.
pub(super) struct Respondent {
    release: Arc<Release>,
    pub build: Arc<Build>,
    pub entry: Arc<Entry>,
}

/// The question whether an encoded body is valid, and the key of its answer.
pub(super) fn question_about(resource: &Option<(ResourceKind, Name)>, value: Vec<u8>) -> (Question, Key) {
    let subject = resource.as_ref().map(|(kind, name)| format!("{} {name} ", kind.keyword())).unwrap_or_default();
    let key = Sha256::new().chain_update(subject).chain_update(&value).finalize().into();
    (Question::Validate { resource: resource.clone(), value: value.into() }, key)
}

/// A block on its way to its provider.
struct Inquiry<'a> {
    configuration: &'a Configuration,
    respondent: &'a Respondent,
    question: Question,
    key: Key,
}

impl<'a> Inquiry<'a> {
    fn new(configuration: &'a Configuration, respondent: &'a Respondent) -> Option<Self> {
        // Terraform does not validate a `provider` block that sets nothing.
        if configuration.resource.is_none() && configuration.places.iter().all(|(path, _)| path.is_empty()) {
            return None;
        }
        let installed = &respondent.entry.schema;
        let schema = installed.body_of(&configuration.resource)?;
        // The block may have been read by a schema file that the installed binary does not agree with.
        if !Arc::ptr_eq(&schema, &configuration.schema) && schema.implied_type() != configuration.schema.implied_type()
        {
            return None;
        }
        let (question, key) = question_about(&configuration.resource, plugin::encode(&configuration.value, &schema)?);
        Some(Self { configuration, respondent, question, key })
    }

    fn diagnose(&self, answers: &[Answer], analysis: &Arc<Analysis>, said: &[Diagnostic]) -> Vec<Diagnostic> {
        let sound = answers.iter().filter(|answer| !is_about_a_local_file(answer, self, analysis));
        answers::diagnose(analysis, self.configuration, sound, said)
    }

    fn outcome(&self) -> Option<Outcome> {
        self.respondent.build.answers.get(&self.key)
    }

    fn settle(&self, reply: Result<Vec<Answer>, Fault>) {
        let Respondent { release, build, .. } = self.respondent;
        if reply != Err(Fault::Stopped) {
            build.answers.insert(self.key, reply.map(Arc::from).map_err(|fault| release.failure(&fault)));
        }
    }
}

impl Providers {
    /// Asks the installed providers about a module's blocks, and returns what they add to `said`, the diagnostics
    /// that the module has already. Blocks; once `wanted` returns false it asks no more and returns early.
    pub fn validate(
        &self,
        analysis: &Arc<Analysis>,
        said: &[Diagnostic],
        wanted: &(dyn Fn() -> bool + Sync),
    ) -> Vec<Diagnostic> {
        self.consult(analysis, said, Some(wanted))
    }

    /// As [`Self::validate`], from the answers that are cached: it asks nothing and never waits.
    pub fn validate_cached(&self, analysis: &Arc<Analysis>, said: &[Diagnostic]) -> Vec<Diagnostic> {
        self.consult(analysis, said, None)
    }

    /// What the providers say of blocks of any modules, by the position of each block. Without `wanted` it asks nothing.
    pub fn validate_each(
        &self,
        blocks: &[(&Arc<Analysis>, &Configuration)],
        wanted: Option<&(dyn Fn() -> bool + Sync)>,
    ) -> Vec<(usize, Diagnostic)> {
        // A provider that fails is reported with the module that requires it.
        let mut respondents = HashMap::new();
        for (_, Configuration { provider, .. }) in blocks {
            respondents
                .entry(Arc::as_ptr(provider))
                .or_insert_with(|| self.respondent(provider, wanted.is_some()).ok().flatten());
        }
        let inquiries = blocks.iter().enumerate().filter_map(|(position, (_, block))| {
            Some((position, Inquiry::new(block, respondents[&Arc::as_ptr(&block.provider)].as_ref()?)?))
        });
        let (positions, inquiries): (Vec<_>, Vec<_>) = inquiries.unzip();
        if let Some(wanted) = wanted {
            self.ask_all(&inquiries, wanted);
        }
        let said = positions.into_iter().zip(&inquiries).flat_map(|(position, inquiry)| {
            let found =
                inquiry.outcome().and_then(Result::ok).map(|all| inquiry.diagnose(&all, blocks[position].0, &[]));
            found.into_iter().flatten().map(move |diagnostic| (position, diagnostic))
        });
        said.collect()
    }

    /// Asks a runnable provider to upgrade the JSON `attributes` of one stored resource instance, in memory.
    /// Returns its errors as text, none if it can.
    pub(super) fn upgrade_state(
        &self,
        provider: &Provider,
        resource_type: &str,
        schema_version: u64,
        attributes: &str,
    ) -> Result<Vec<String>, Unanswered> {
        let absent = || Err(format!("{} is not installed, or may not be run.", provider.address));
        let respondent = self.respondent(provider, true).transpose().unwrap_or_else(absent);
        let respondent = respondent.map_err(Unanswered::Unavailable)?;
        let question = Question::Upgrade {
            resource_type: resource_type.into(),
            schema_version,
            attributes: attributes.to_owned(),
        };
        let answers = block_on(self.ask(&respondent, question)).map_err(|fault| {
            let why = respondent.release.failure(&fault);
            let Fault::Crashed(how) = fault else { return Unanswered::Unavailable(why) };
            // The crash is this resource's alone, so it does not count against starting the provider again.
            respondent.build.supervisor.forgive();
            if NO_CLIENT.is_match(&how) { Unanswered::Unconfigured(why) } else { Unanswered::Crashed(why) }
        })?;
        Ok(answers.iter().filter(|answer| answer.is_error).map(Answer::text).collect())
    }

    /// Asks nothing without `wanted`.
    fn consult(
        &self,
        analysis: &Arc<Analysis>,
        said: &[Diagnostic],
        wanted: Option<&(dyn Fn() -> bool + Sync)>,
    ) -> Vec<Diagnostic> {
        // By local name, so that each provider costs at most one message.
        let mut failures = HashMap::new();
        let mut respondents = Vec::new();
        for (name, provider) in &analysis.inputs.providers {
            match self.respondent(provider, wanted.is_some()) {
                Ok(respondent) => respondents.extend(respondent.map(|respondent| (name, provider, respondent))),
                Err(failure) => _ = failures.insert(name, failure),
            }
        }
        respondents.retain(|(.., respondent)| wanted.is_some() || !respondent.build.answers.is_empty());
        let configurations = if respondents.is_empty() { Vec::new() } else { analysis.configurations() };
        let inquiries = configurations.iter().filter_map(|configuration| {
            let (name, _, respondent) =
                respondents.iter().find(|(_, provider, _)| Arc::ptr_eq(provider, &configuration.provider))?;
            Some((*name, Inquiry::new(configuration, respondent)?))
        });
        let (names, inquiries): (Vec<_>, Vec<_>) = inquiries.unzip();
        if let Some(wanted) = wanted {
            self.ask_all(&inquiries, wanted);
        }

        let mut added = Vec::new();
        for (name, inquiry) in names.into_iter().zip(&inquiries) {
            match inquiry.outcome() {
                Some(Ok(all)) => added.extend(inquiry.diagnose(&all, analysis, said)),
                Some(Err(failure)) => _ = failures.entry(name).or_insert(failure),
                None => {}
            }
        }
        added.extend(failures.into_iter().filter_map(|(name, failure)| answers::failure(analysis, name, &failure)));
        added.sort_by(|a, b| a.location.cmp(&b.location));
        added
    }

    /// Nothing if the provider is not runnable, or if its schema is not known yet and `may_wait` is false.
    pub(super) fn respondent(&self, provider: &Provider, may_wait: bool) -> Result<Option<Respondent>, String> {
        let Some((release, build)) = self.build_of(provider) else { return Ok(None) };
        let binary = build.binary();
        let entry = match release.known(&binary.fingerprint.hashes, Some(&binary)) {
            Known::Schema(entry) => entry,
            Known::Failure(failure) => return Err(failure),
            Known::Nothing if may_wait => release.fetch(&self.pool, &binary)?,
            Known::Nothing => return Ok(None),
        };
        Ok(Some(Respondent { release, build, entry }))
    }

    pub(super) fn ask(
        &self,
        to: &Respondent,
        question: Question,
    ) -> impl Future<Output = Result<Vec<Answer>, Fault>> + use<> {
        to.build.supervisor.ask(&self.pool, to.entry.header.needs_schema_call, question)
    }

    fn ask_all(&self, inquiries: &[Inquiry<'_>], wanted: &(dyn Fn() -> bool + Sync)) {
        let mut open: Vec<_> = inquiries.iter().filter(|inquiry| inquiry.outcome().is_none()).collect();
        // One provider after another, since only so many run at once.
        open.sort_by_key(|inquiry| Arc::as_ptr(&inquiry.respondent.build));
        let open = open.into_iter().take_while(|_| wanted());
        let replies = stream::iter(open)
            .map(|inquiry| async move { (inquiry, self.ask(inquiry.respondent, inquiry.question.clone()).await) })
            .buffer_unordered(QUESTIONS_AT_ONCE);
        let mut lost = Vec::new();
        block_on(replies.for_each(|(inquiry, reply)| {
            match reply {
                Err(Fault::Crashed(_) | Fault::Stopped) => lost.push(inquiry),
                reply => inquiry.settle(reply),
            }
            future::ready(())
        }));
        // A crash takes the other questions with it. Asked one by one, only the block at fault goes unanswered.
        for inquiry in lost.into_iter().take_while(|_| wanted()) {
            inquiry.settle(block_on(self.ask(inquiry.respondent, inquiry.question.clone())));
        }
    }
}

/// Some validators look for the file that a value names. One process serves every root from one folder, so its
/// complaint about a file that the module does have cannot be trusted.
fn is_about_a_local_file(answer: &Answer, inquiry: &Inquiry<'_>, analysis: &Analysis) -> bool {
    let text = answers::value_at(&inquiry.configuration.value, &answer.path).and_then(|value| value.as_str());
    let complaint = answer.text().to_lowercase();
    ["file", "path", "credentials"].iter().any(|word| complaint.contains(word))
        && text.is_some_and(|text| analysis.inputs.module.dir.join(text.as_str()).is_file())
}
