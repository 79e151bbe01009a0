//! What a template comes to with the values that the plans give its calls: for a hover, and as a preview.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::{OpenTemplate, TemplateCall};
use crate::analysis::Target;
use crate::diagnostic::Span;
use crate::diagnostic::wording::{counted, one_line};
use crate::ide::words::position_in;
use crate::ide::{Breadth, Document, Generated, Scenario, Scenarios};
use crate::plan::{Replay, Sight};
use crate::types::Value;

const LANGUAGE: &str = "terraform-template";
/// For one request, in each plan for a hover and in all for a preview.
const MOST_RENDERINGS: usize = 32;
const MOST_TEXTS: usize = 8;

impl TemplateCall {
    /// Its variables in each instance, with their secrets marked.
    fn sights(&self, replay: &Replay) -> Vec<Sight> {
        let Some((_, names)) = self.names().filter(|_| !self.is_of_unit) else { return Vec::new() };
        replay.values_at(&self.analysis.inputs.module.dir, &self.file.path, &[names.span]).remove(0)
    }
}

impl OpenTemplate {
    /// The plans of all modules that render it.
    pub fn scenarios(&self, document: Document<'_>, breadth: Breadth) -> Scenarios {
        let mut dirs: Vec<_> =
            self.calls.iter().filter(|call| !call.is_of_unit).map(|call| &call.analysis.inputs.module.dir).collect();
        dirs.dedup();
        let mut all = Scenarios { is_cut: dirs.len() > MOST_TEXTS, ..Scenarios::default() };
        for dir in dirs.iter().take(MOST_TEXTS) {
            let found = document.workspace.scenarios(dir, document.environment, breadth);
            all.is_cut |= found.is_cut;
            for scenario in found.each {
                if !all.each.iter().any(|known| Arc::ptr_eq(&known.replay, &scenario.replay)) {
                    all.each.push(Scenario { is_own: scenario.is_own && dirs.len() == 1, ..scenario });
                }
            }
        }
        all.each.sort_by_key(|scenario| !scenario.is_chosen);
        all
    }

    /// Whether what stands at a span reads the calls' names, and none of a loop round it.
    pub fn follows_from_calls(&self, span: Span) -> bool {
        let firsts: FxHashSet<Span> = self.file.names.iter().map(|name| name.span).collect();
        let mut inside = self.tables.references().iter().filter(|it| span.contains(it.span)).peekable();
        inside.peek().is_some()
            && inside.all(|it| matches!(it.target, Target::Binding(at) if span.contains(at) && at != it.span || firsts.contains(&at)))
    }

    /// What an expression comes to for each instance of each call.
    pub fn sights(&self, replay: &Replay, span: Span) -> Vec<Sight> {
        let evaluate = |sight: Sight| {
            let value_with = |names: &Value| self.file.value_at(names, span);
            let values: Vec<Value> = sight.values.iter().take(MOST_TEXTS).filter_map(value_with).collect();
            (!values.is_empty()).then_some(Sight { values, ..sight })
        };
        self.calls.iter().flat_map(|call| call.sights(replay)).take(MOST_RENDERINGS).filter_map(evaluate).collect()
    }

    /// Each different text, under a line that names the first call and instance to render it.
    pub fn preview(&self, document: Document<'_>) -> Generated {
        let scenarios = self.scenarios(document, Breadth::Chosen);
        let mut given: Vec<(String, Value)> = Vec::new();
        for call in &self.calls {
            let (place, before) = (position_in(&call.file, call.span), given.len());
            for scenario in &scenarios.each {
                for sight in call.sights(&scenario.replay) {
                    let label = label(&place, scenario, &sight);
                    given.extend(sight.values.into_iter().map(|names| (label.clone(), names)));
                }
            }
            if given.len() == before {
                given.push((place, call.with_secrets_marked(&call.general_names())));
            }
        }
        let (mut texts, mut unseen): (IndexMap<String, (&str, usize)>, _) = (IndexMap::new(), given.len());
        for (label, names) in given.iter().take(MOST_RENDERINGS) {
            if texts.len() < MOST_TEXTS {
                texts.entry(self.file.preview(names)).and_modify(|it| it.1 += 1).or_insert((label, 0));
                unseen -= 1;
            }
        }
        let mut page = String::new();
        for (text, (label, others)) in &texts {
            let others = if *others > 0 { format!(", and {}", counted(*others, "more time")) } else { String::new() };
            page += &format!("--- Rendered by {}{others}\n{text}", one_line(label));
            page += if text.ends_with('\n') { "" } else { "\n" };
        }
        if self.calls.is_empty() {
            page += "No call of `templatefile` is known to read this file.\n";
        } else if unseen > 0 || scenarios.is_cut {
            page += "--- It is rendered more often, which is not shown.\n";
        }
        let name = self.file.path.file_name().unwrap_or_default().to_string_lossy();
        Generated { title: one_line(&format!("Preview of {name}")), language: LANGUAGE, text: page }
    }
}

/// "app/main.tf line 3 for aws_instance.a[0] of live in prod".
fn label(place: &str, scenario: &Scenario, sight: &Sight) -> String {
    let instance = Some(sight.instance.to_string()).filter(|it| !it.is_empty());
    let root = scenario.root.clone().filter(|_| !scenario.is_own);
    let parts = [("for", instance), ("of", root), ("in", scenario.environment.clone())];
    parts
        .into_iter()
        .filter_map(|(word, name)| Some(format!(" {word} {}", name?)))
        .fold(place.into(), |all: String, it| all + &it)
}
