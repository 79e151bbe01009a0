//! The `${` and `%{` in a template that are meant for another reader, such as a shell.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::TemplateFile;
use crate::analysis::uses::free_uses;
use crate::diagnostic::Span;
use crate::syntax::Name;

/// `${NAME:-default}` and its kin, `${{ a.b }}`, and `%{word}`; or else a plain `${NAME}`. Escapes match too.
static SEQUENCE: LazyLock<Regex> = LazyLock::new(|| {
    let expansion = r"\$\{(?:\{ |[#!@*?$][\w}]|\w+(?:\[[@*]\]|[#^,@]|%[%*./]|/[/#%]|/\w+/|:[^:]|::[\w:]+\}))";
    let pattern = format!(r"\$\$\{{|%%\{{|(?<odd>{expansion})|%\{{(?<word>[\w:.@\[\]-]+)\}}|(?<plain>\$\{{)[A-Za-z_]");
    Regex::new(&pattern).expect("it is valid")
});

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?m)^[ \t]*(?:(?:export|local|readonly|declare(?: -\w+)?) )?(\w+)=(.*)|^[ \t]*for (\w+) in ";
    Regex::new(pattern).expect("it is valid")
});

impl TemplateFile {
    /// The opening `${` or `%{` of each. `given` are the keys of the call, if they are known.
    pub(in crate::analysis) fn foreign_sequences(&self, given: Option<&[&Name]>) -> Vec<Span> {
        let text = &*self.source.text;
        let own_variables = self.shell_variables(given);
        let is_given = |rest: &str| {
            let name = rest.trim_start_matches('!').split(|it: char| !it.is_alphanumeric() && it != '_').next();
            given.unwrap_or_default().iter().any(|key| Some(key.as_str()) == name)
        };
        let is_directive =
            |word: &str| ["if", "for"].contains(&word) || word.starts_with("end") || word.starts_with("els");
        let foreign = SEQUENCE.captures_iter(text).filter_map(|found| {
            let opener = found.get(0).map(|whole| Span::new(whole.start(), whole.start() + 2))?;
            let is_foreign = found.name("odd").is_some() && !is_given(&text[opener.end as usize..])
                || found.name("word").is_some_and(|word| !is_directive(word.as_str()))
                || found.name("plain").is_some() && own_variables.contains(&opener.end);
            is_foreign.then_some(opener)
        });
        foreign.collect()
    }

    /// Where it uses a name that no key supplies, and that the text assigns or writes as one of the environment.
    fn shell_variables(&self, given: Option<&[&Name]>) -> FxHashSet<u32> {
        let Some(given) = given else { return FxHashSet::default() };
        let is_upper = |name: &str| !name.contains(char::is_lowercase);
        let has_upper_keys = given.iter().any(|key| is_upper(key));
        // `region=${region}` hands a value over to the shell.
        let (handed, own): (Vec<_>, Vec<_>) = ASSIGNMENT
            .captures_iter(&self.source.text)
            .filter_map(|it| Some((it.get(1).or(it.get(3))?.as_str(), it.get(2).map_or("", |value| value.as_str()))))
            .partition(|(name, value)| value.trim_matches(['"', '\'', '\r']) == format!("${{{name}}}"));
        let [handed, own] = [handed, own].map(|it| it.into_iter().map(|(name, _)| name).collect::<FxHashSet<_>>());
        let is_shells = |name: &Name| {
            (own.contains(name.as_str()) || is_upper(name) && !has_upper_keys)
                && !handed.contains(name.as_str())
                && !given.contains(&name)
        };
        free_uses(self.template()).iter().filter(|found| is_shells(found.root)).map(|it| it.root_span.start).collect()
    }
}
