//! What a check works on, and how it promises a fix.

use std::sync::Arc;

use super::{causes, defaults, repetition};
use crate::analysis::{Analysis, Finding};
use crate::diagnostic::{Diagnostic, Location, Remedy};
use crate::rewrite::{Confidence, Proposal, Site, offer};

/// One module and its findings so far. A check may reword, drop or add findings.
pub struct Review<'a> {
    pub analysis: &'a Arc<Analysis>,
    pub findings: Vec<Finding>,
}

impl<'a> Review<'a> {
    /// Starts with the analysis's findings, each with the remedy of its cause.
    pub fn new(analysis: &'a Arc<Analysis>) -> Self {
        let mut findings = analysis.findings.clone();
        let doubts = defaults::doubts(analysis, &findings);
        for (Finding { diagnostic, cause, rests_on_guess }, doubt) in findings.iter_mut().zip(doubts) {
            let (code, span, cause) = (diagnostic.code, diagnostic.location.span, cause.clone());
            let most = Confidence::certain_if(!*rests_on_guess);
            diagnostic.remedy = remedy(analysis, &diagnostic.location, move |site| {
                let most = if repetition::reads_dummy(site, span) { Confidence::Possible } else { most };
                let proposals = causes::proposals(site, code, span, &cause).into_iter().flatten();
                Some(doubt.weigh(site, proposals.map(|proposal| proposal.at_most(most)).collect()))
            });
        }
        Self { analysis, findings }
    }

    /// Adds a finding. `propose` runs only if its fixes are asked for, and gets the finding's file.
    pub fn report(
        &mut self,
        mut diagnostic: Diagnostic,
        propose: impl for<'s> Fn(Site<'s>) -> Option<Vec<Proposal<'s>>> + Send + Sync + 'static,
    ) {
        diagnostic.remedy = remedy(self.analysis, &diagnostic.location, propose);
        self.findings.push(diagnostic.into());
    }
}

/// The remedy of the diagnostic at a place. Every fix of a rule is laid out here.
pub fn remedy(
    analysis: &Arc<Analysis>,
    at: &Location,
    propose: impl for<'s> Fn(Site<'s>) -> Option<Vec<Proposal<'s>>> + Send + Sync + 'static,
) -> Remedy {
    let (analysis, path) = (analysis.clone(), at.path.clone());
    Remedy::new(move |asked| offer(Site::of(&analysis, &path).and_then(&propose).unwrap_or_default(), asked))
}
