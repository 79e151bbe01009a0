//! Braces whose content has syntax errors only because the `=` before them is one too many, or is missing.

use super::{Confidence, Proposal, Site};
use crate::diagnostic::Span;
use crate::syntax::SourceFile;

/// Puts `joint` between a name and its `braces`, if all of it parses then.
pub(super) fn rejoin<'a>(site: Site<'a>, name: Span, braces: Span, joint: &str, title: String) -> Option<Proposal<'a>> {
    let text = format!("{}{joint}{}\n", site.file.slice(name), site.file.slice(braces));
    let parses = SourceFile::parse(site.file.path.clone(), text.into()).errors.is_empty();
    let rewrite = site.rewrite().replace(Span { start: name.end, end: braces.start }, joint);
    parses.then(|| rewrite.propose(Confidence::Certain, title))
}
