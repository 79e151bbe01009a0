//! What no trial can stand for: other versions of Terraform and of providers, and a wrong type.

use super::{Candidate, Claim, Gate, Grade, Ruling};
use crate::diagnostic::{Code, Edit, Location};
use crate::schema::{Constraints, Version};
use crate::types::Type;

/// What rewrites write, with the first Terraform that reads it. All else that they write came with 0.12.
const NOVELTIES: [(&str, &str); 5] =
    [("try(", "0.12.20"), ("one(", "0.15"), ("sensitive(", "0.15"), ("moved {", "1.1"), ("strcontains(", "1.5")];

impl Gate<'_> {
    pub(super) fn ruling_of_others(&self, candidate: &Candidate) -> Ruling {
        let contexts = Vec::from_iter(candidate.paths().flat_map(|path| self.before.contexts_of(path)));
        let scenes = || contexts.iter().filter_map(|it| self.scenes.get(it));
        let required = scenes().map(|scene| &scene.required_version);
        let of_versions = required.filter(|it| !it.is_empty()).filter_map(|it| self.of_terraform(candidate, it));
        let is_contested =
            candidate.finding().is_some_and(|(_, place)| self.contested.contains(&self.before.real(place)));
        let of_type = is_contested.then(|| Grade::Doubted.because("the variable's type may be the mistake"));
        of_versions.chain(of_type).chain(self.of_old_provider(candidate)).max().unwrap_or_default()
    }

    fn of_terraform(&self, candidate: &Candidate, required: &Constraints) -> Option<Ruling> {
        let brings = |word: &str| {
            let times = |text: &str| {
                let starts_word = |at: usize| !text[..at].ends_with(|it: char| it.is_alphanumeric() || it == '_');
                text.match_indices(word).filter(|(at, _)| starts_word(*at)).count()
            };
            let replaced = |at: &Location| self.before.source(&at.path).map_or(0, |file| times(file.slice(at.span)));
            let mut writing = candidate.fix.edits.iter().filter(|edit| edit.text.contains(word));
            writing.any(|Edit { location, text }| times(text) > replaced(location))
        };
        let needing = |first: &str| {
            let version = Version::parse(first)?;
            let grade = match () {
                () if !required.allows_from(&version) => Grade::Harmful,
                () if required.starts_before(&version) => Grade::Doubted,
                () => return None,
            };
            Some(grade.because(format!("`required_version` allows a Terraform before {first}")))
        };
        let novelties = NOVELTIES.iter().filter(|(word, _)| brings(word)).filter_map(|(_, first)| needing(first));
        // There `list()` and `map()` work, and give other types than brackets and braces do.
        let changes_type = candidate.finding().is_some_and(|(code, _)| code == Code::UnknownFunction)
            && !(brings("tolist(") || brings("tomap("));
        let of_removed = needing("0.15").filter(|_| changes_type).map(|it| Grade::Doubted.because(it.reason));
        let of_syntax = needing("0.12").filter(|_| candidate.claim != Claim::Renames);
        novelties.chain(of_removed).chain(of_syntax).max()
    }

    /// In an upgrade, a string that must now be a list was right before, and may have been the way to give several.
    fn of_old_provider(&self, candidate: &Candidate) -> Option<Ruling> {
        let (_, place) = candidate.finding().filter(|(code, _)| *code == Code::TypeMismatch)?;
        self.before.options.substitutes.first()?;
        let loaded = self.before.loaded_with(&self.before.owner_of(&place.path), &place.path)?;
        let value = loaded.analysis.tables(&place.path)?.value(place.span)?;
        (value.ty == Type::String && !value.is_known())
            .then(|| Grade::Doubted.because("the old version may have read several values from the text"))
    }
}
