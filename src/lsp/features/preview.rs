//! The document that is shown beside a file, and the choice of environment.

use serde_json::{Value, json};
use tower_lsp::lsp_types::{CodeActionOrCommand, CodeActionParams, Command, ExecuteCommandParams, Url};

use super::{Subject, View};
use crate::diagnostic::wording::one_line;
use crate::ide::{self, Generated};

/// A menu of more would bury the fixes.
const MOST_OFFERED: usize = 12;

/// The answer to `tfshape/preview`.
pub fn preview(view: View, uri: &Url) -> Option<Generated> {
    ide::preview(Subject::analysed(view, uri)?.document())
}

/// The answer to `tfshape/environments`.
pub fn environments(view: &View, uri: &Url) -> Value {
    json!({ "names": names(view, uri), "chosen": view.settings.chosen_environment() })
}

fn names<'v>(view: &'v View, uri: &Url) -> Vec<&'v str> {
    let dir = view.uris.path(uri).map(|path| view.snapshot.owner_of(&path));
    dir.iter().flat_map(|dir| view.snapshot.environment_names(dir)).collect()
}

/// What an editor that has no plugin of ours runs from its menu of code actions.
pub enum ValueCommand {
    OpenPreview(Url),
    /// An empty name chooses none.
    SetEnvironment(String),
}

impl ValueCommand {
    pub const NAMES: [&str; 2] = ["tfshape.openPreview", "tfshape.setEnvironment"];

    pub fn of(params: &ExecuteCommandParams) -> Option<Self> {
        let argument = params.arguments.first().and_then(Value::as_str);
        match Self::NAMES.iter().position(|name| *name == params.command)? {
            0 => argument?.parse().ok().map(Self::OpenPreview),
            _ => Some(Self::SetEnvironment(argument.unwrap_or_default().to_owned())),
        }
    }

    fn titled(self, title: &str) -> CodeActionOrCommand {
        let (name, argument) = match self {
            Self::OpenPreview(uri) => (Self::NAMES[0], json!(uri)),
            Self::SetEnvironment(name) => (Self::NAMES[1], json!(name)),
        };
        Command::new(one_line(title), name.into(), Some(vec![argument])).into()
    }
}

pub fn value_commands(view: View, params: &CodeActionParams) -> Vec<CodeActionOrCommand> {
    let uri = &params.text_document.uri;
    let is_wanted = view.capabilities.needs_value_commands() && super::actions::is_open_query(params);
    let subject = is_wanted.then(|| Subject::analysed(view, uri)).flatten();
    let Some(Subject { view, .. }) = subject.filter(|it| it.document().analysis.is_some()) else { return Vec::new() };
    let chosen = view.settings.chosen_environment();
    let others = names(&view, uri).into_iter().filter(|name| Some(*name) != chosen).take(MOST_OFFERED);
    let choices =
        others.map(|name| ValueCommand::SetEnvironment(name.into()).titled(&format!("Show the values of `{name}`")));
    let all = chosen.map(|_| ValueCommand::SetEnvironment(String::new()).titled("Show the values of all environments"));
    [ValueCommand::OpenPreview(uri.clone()).titled("Open the preview")].into_iter().chain(choices).chain(all).collect()
}
