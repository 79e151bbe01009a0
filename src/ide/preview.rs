//! The text to show beside a file: the plan of its root, or what a template renders to.

use super::template::OpenTemplate;
use super::{Breadth, Document, Generated};
use crate::diagnostic::wording::{one_line, quoted_list};
use crate::plan::Outcome;

const LANGUAGE: &str = "tfshape-preview";

pub fn preview(document: Document<'_>) -> Option<Generated> {
    if let Some(template) = OpenTemplate::of(document) {
        return Some(template.preview(document));
    }
    let dir = &document.analysis?.inputs.module.dir;
    let scenario = document.workspace.scenarios(dir, document.environment, Breadth::First).each.pop()?;
    let Some(root) = &scenario.root else {
        let text = "There is nothing to plan: no root calls this module, or a value file cannot be read.\n".to_owned();
        return Some(Generated { title: "Preview".to_owned(), language: LANGUAGE, text });
    };
    let (changes, unexpanded) = scenario.replay.changes();
    let outcome = Outcome { changes: &changes, unexpanded: &unexpanded };
    let title = one_line(&match &scenario.environment {
        Some(environment) => format!("Preview of {root} in {environment}"),
        None => format!("Preview of {root}"),
    });
    let mut text = format!("{title}: {}.\nNo state was read.\n", outcome.totals());
    let unset = scenario.replay.unset_variables();
    if !unset.is_empty() {
        text += &format!("There is no value for {}.\n", one_line(&quoted_list(&unset, "and")));
    }
    let mut body = Vec::new();
    outcome.write(&mut body, false).ok()?;
    text += &format!("\n{}", String::from_utf8(body).ok()?);
    Some(Generated { title, language: LANGUAGE, text: format!("{}\n", text.trim_end()) })
}
