//! Names that a provider's release took away. The analysis finds that one does not fit; this says what became of it.

mod arguments;
mod reads;
mod reused;
mod types;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::analysis::{Analysis, Cause, Finding};
use crate::diagnostic::{Code, Diagnostic, Remedy};
use crate::rewrite::{Confidence, Proposal, Site};
use crate::rules::{Review, remedy};
use crate::schema::changes::{Conversion, Release, Rename};
use crate::schema::{BlockSchema, Provider, Trust};

pub fn check(review: &mut Review<'_>) {
    let Review { analysis, findings } = review;
    let mut awaited = FxHashSet::default();
    for Finding { diagnostic, .. } in findings.iter_mut() {
        let Some(site) = Site::of(analysis, &diagnostic.location.path) else { continue };
        if let Some((body, new_name)) = arguments::reword(analysis, site, diagnostic) {
            awaited.insert((diagnostic.location.path.clone(), body, new_name));
        } else if types::advise(analysis, site, diagnostic).is_none() {
            reads::reword(analysis, site, diagnostic);
        }
    }
    // A required argument that is there under its old name is the same mistake.
    findings.retain_mut(|Finding { diagnostic, cause, .. }| {
        let Cause::MissingArguments { body, missing } = cause else { return true };
        let is_awaited = |name: &str| awaited.contains(&(diagnostic.location.path.clone(), *body, name));
        let renamed = missing.iter().filter(|(name, _)| is_awaited(name)).count();
        if renamed > 0 {
            diagnostic.remedy = Remedy::default();
        }
        renamed == 0 || renamed < missing.len()
    });
    reused::check(review);
}

/// A rename that applies to a provider in use.
#[derive(Clone, Copy)]
struct Change<'a> {
    provider: &'a Provider,
    release: &'static Release,
    rename: &'static Rename,
}

impl Change<'_> {
    /// Whether the block that held the old name has the new one.
    fn is_made_in(self, mut body: &BlockSchema) -> bool {
        let (blocks, name) = self.rename.new_path();
        for kind in blocks {
            let Some(block) = body.block(kind) else { return false };
            body = &block.body;
        }
        body.attribute(name).is_some() || body.block(name).is_some()
    }

    /// The new name would break a module that may still run on a version with only the old one.
    fn confidence(self, analysis: &Analysis, diagnostic: &Diagnostic) -> Confidence {
        let is_gone = self.provider.trust == Trust::Exact && diagnostic.code != Code::Deprecated;
        let (provider, version) = (self.provider, self.release.version());
        // Whoever has no lock file, or calls the module, may get any version that is allowed.
        let is_only_locked = provider.version.is_some() && provider.constraints.starts_before(&version);
        // Code that still works stays as long as its own module allows the old version, whatever today's callers do.
        let mut own =
            analysis.inputs.module.requirements.values().filter(|it| it.address.as_ref() == Some(&provider.address));
        let serves_older = diagnostic.code == Code::Deprecated
            && !provider.constraints.is_empty()
            && own.any(|it| it.constraints.starts_before(&version));
        Confidence::certain_if((is_gone || provider.is_at_least(&version)) && !is_only_locked && !serves_older)
    }

    fn reword(
        self,
        analysis: &Arc<Analysis>,
        diagnostic: &mut Diagnostic,
        propose: impl for<'s> Fn(Site<'s>) -> Option<Proposal<'s>> + Send + Sync + 'static,
    ) {
        let Self { provider, release, rename } = self;
        let (old, new) = (rename.old_path().1, rename.new);
        let version = format!("{} {}", provider.address.name, release.version().major());
        let most = self.confidence(analysis, diagnostic);
        diagnostic.remedy =
            remedy(analysis, &diagnostic.location, move |site| Some(vec![propose(site)?.at_most(most)]));
        diagnostic.detail = match rename.conversion {
            _ if diagnostic.code == Code::BlockAsArgument => {
                format!("The block that now has the name `{old}` is another setting, so do not write this as a block. ")
            }
            Conversion::Same => String::new(),
            Conversion::Listed => "It is a list now. ".into(),
            Conversion::Negated => "It says the opposite. ".into(),
            Conversion::Chosen { when_true, .. } => format!("It is a string now: `true` became `\"{when_true}\"`. "),
            Conversion::Manual(advice) => format!("{advice} "),
        };
        if diagnostic.code == Code::Deprecated {
            diagnostic.summary = format!("`{old}` is deprecated in favour of `{new}`");
        } else {
            diagnostic.summary = format!("`{old}` became `{new}` in {version}");
            diagnostic.code = Code::ChangedArgument;
            if provider.standing.may_be_older_major && !provider.is_at_least(&release.version()) {
                diagnostic.detail += &format!("{} ", provider.rejects_afresh());
            } else if provider.trust != Trust::Exact {
                diagnostic.detail += &format!("This was checked against {}. ", provider.origin);
            }
        }
        diagnostic.detail += &format!("See {}", release.source);
    }
}
