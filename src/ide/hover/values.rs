//! Where a hover gets values: from the plans of a module, from the calls of a template, or from each unit.

use super::Writer;
use crate::diagnostic::{FilePath, Span};
use crate::ide::place::{self, Analysed};
use crate::ide::values::{Values, needs_working_out};
use crate::ide::{Breadth, Document, Opened, Scenarios, describe, terragrunt};
use crate::plan::{Replay, Sight};
use crate::syntax::{Expr, FileKind, Node};
use crate::types::Value;

impl<'a> Writer<'a> {
    /// The type and the values of the expression at a span.
    pub(super) fn value(&mut self, nodes: &[Node<'_>], name: &str, span: Span) -> Option<Span> {
        self.describe(nodes, name, self.analysed.tables.value(span)?, span);
        Some(span)
    }

    pub(super) fn describe(&mut self, nodes: &[Node<'_>], name: &str, general: &Value, span: Span) {
        self.evaluated(Some((nodes, name)), general, span);
    }

    /// What an argument or a key is given, unless that is a constant, which speaks for itself.
    pub(super) fn given(&mut self, value: &Expr) {
        if let Some(general) = self.analysed.tables.value(value.span).filter(|_| needs_working_out(value)) {
            self.evaluated(None, general, value.span);
        }
    }

    /// With a `heading`, which is the nodes round the span and a name for it, the type comes first.
    pub(super) fn evaluated(&mut self, heading: Option<(&[Node<'_>], &str)>, general: &Value, span: Span) {
        if let Opened::Unit(_) = self.opened {
            let name = heading.map(|(_, name)| name);
            return terragrunt::write_values(&mut self.page, self.document.workspace, self.analysed, name, span);
        }
        let is_secret = heading.is_none_or(|(nodes, _)| self.is_secret(nodes));
        if let Some((_, name)) = heading {
            describe::value(&mut self.page, &self.secrets, name, general, is_secret);
        }
        self.write_values(self.values_at(span), general, is_secret);
    }

    pub(super) fn scenarios(&self) -> &'a Scenarios {
        self.scenarios.get_or_init(|| match self.opened {
            Opened::Template(template) => template.scenarios(self.document, Breadth::All),
            _ => {
                let Document { workspace, environment, .. } = self.document;
                workspace.scenarios(&self.analysed.analysis.inputs.module.dir, environment, Breadth::All)
            }
        })
    }

    /// Only configuration files are planned.
    pub(super) fn planned(&self, sights_in: impl Fn(&Replay, &FilePath) -> Vec<Sight>) -> Option<Values<'a>> {
        let dir = &self.analysed.analysis.inputs.module.dir;
        (self.analysed.file.kind == FileKind::Config).then(|| Values::of(self.scenarios(), |it| sights_in(it, dir)))
    }

    pub(super) fn values_at(&self, span: Span) -> Option<Values<'a>> {
        match self.opened {
            Opened::Template(template) => (template.follows_from_calls(span) && !self.scenarios().each.is_empty())
                .then(|| Values::of(self.scenarios(), |replay| template.sights(replay, span))),
            _ => self.planned(|replay, dir| replay.values_at(dir, &self.analysed.file.path, &[span]).remove(0)),
        }
    }

    /// What it comes to in the plans, or else in `general`, which holds for any inputs.
    pub(super) fn write_values(&mut self, planned: Option<Values<'_>>, general: &Value, is_secret: bool) {
        match (planned, self.opened) {
            (Some(values), _) => values.write(&mut self.page, general),
            // Only a plan tells whether a caller of its module takes the result of a template for a secret.
            (None, Opened::Template(_)) => {}
            (None, _) => describe::constant(&mut self.page, general, is_secret),
        }
    }

    /// Whether what stands at `nodes` goes to something secret, in whole or in part.
    pub(super) fn is_secret(&self, nodes: &[Node<'_>]) -> bool {
        let innermost = place::expressions(nodes).next_back();
        let Analysed { analysis, file, .. } = self.analysed;
        // No plan tells of the expressions in a value file or a test.
        let given = place::argument(nodes).filter(|_| !matches!(file.kind, FileKind::Config | FileKind::Template));
        innermost.is_some_and(|expr| self.secrets.covers(&file.path, expr.span))
            || given.is_some_and(|it| self.scenarios().conceal_variable(&analysis.inputs.module.dir, &it.name.name))
    }
}
