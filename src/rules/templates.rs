//! Fixes inside a template file.

use std::path::Path;

use crate::analysis::keys_of;
use crate::diagnostic::Span;
use crate::module::FileRead;
use crate::rewrite::{Confidence, Proposal, Rewrite, Site};
use crate::syntax::Name;

/// Doubles the sign of each opener. That the text is meant for another reader is a guess.
pub fn escape<'a>(site: Site<'a>, template: &Path, openers: &[Span]) -> Option<Proposal<'a>> {
    let file = &site.analysis.template(template)?.source;
    let (module, is_root) = (&site.analysis.inputs.module, site.analysis.inputs.is_root);
    let supplies_one = |read: FileRead<'_>| {
        let names = site.analysis.tables(&read.file.path)?.value(read.names()?.span)?;
        let is_escaped = |key: &&Name| {
            let mut rests =
                openers.iter().filter_map(|opener| file.text[opener.end as usize..].strip_prefix(key.as_str()));
            rests.any(|rest| rest.starts_with(['}', '.', '[']))
        };
        Some(keys_of(names)?.iter().any(is_escaped))
    };
    // To another call that supplies such a name, it is no text.
    let mut reads = module.file_reads("templatefile");
    reads.retain(|read| module.constant_path(read.path, is_root).is_some_and(|path| path == template));
    if reads.into_iter().any(|read| supplies_one(read) == Some(true)) {
        return None;
    }
    let sign = |opener: &Span| &file.slice(*opener)[..1];
    let rewrite = openers.iter().fold(Rewrite::of(file), |it, opener| it.insert(opener.start, sign(opener)));
    let title = match openers {
        [only] => format!("Write `{0}{0}{{`, to keep it as text", sign(only)),
        _ => format!("Escape the {} sequences that are meant as text", openers.len()),
    };
    Some(rewrite.propose(Confidence::Likely, title))
}
