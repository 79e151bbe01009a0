//! A project in an editor. One file holds the cursor, `‸`, or a selection between two of them.

use serde_json::{Value, json};

use crate::client::Client;
use crate::support::Project;

pub const CURSOR: char = '‸';

pub struct Editor {
    pub client: Client,
    pub project: Project,
    pub file: String,
    selection: [usize; 2],
}

impl Editor {
    pub fn main(text: &str) -> Self {
        Self::new(&[("main.tf", text)])
    }

    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::with(files, json!({}))
    }

    /// `params` replace those of `initialize`.
    pub fn with(files: &[(&str, &str)], mut params: Value) -> Self {
        let project = Project::new(&[("demo.json", include_str!("demo.json"))]);
        files.iter().for_each(|(path, text)| project.write(path, text.replace(CURSOR, "")));
        params["initializationOptions"] = json!({ "schemas": [project.path("demo.json")], "referenceLens": true });
        let client = Client::start_with(&project, params);
        let (file, text) = files.iter().find(|(_, text)| text.contains(CURSOR)).unwrap_or(&files[0]);
        let mut editor = Self { client, project, file: file.to_string(), selection: [0; 2] };
        editor.client.open(file);
        editor.show(text);
        editor
    }

    /// Replaces the text of the open file.
    pub fn show(&mut self, text: &str) -> &mut Self {
        let start = text.find(CURSOR).unwrap_or(0);
        self.selection = [start, text.replacen(CURSOR, "", 1).find(CURSOR).unwrap_or(start)];
        self.client.set_text(&self.file, &text.replace(CURSOR, ""));
        self
    }

    pub fn text(&self) -> String {
        self.client.text(&self.file)
    }

    /// Sends a request about the cursor or the selection, with further parameters.
    #[track_caller]
    pub fn try_ask(&mut self, method: &str, mut params: Value) -> Result<Value, Value> {
        let [start, end] = self.selection.map(|offset| self.client.position(&self.file, offset));
        params["textDocument"] = json!({ "uri": self.client.uri(&self.file) });
        params["range"] = json!({ "start": start, "end": end });
        params["positions"] = json!([start]);
        params["position"] = start;
        self.client.try_request(&format!("textDocument/{method}"), params)
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str) -> Value {
        let context = json!({ "includeDeclaration": false, "diagnostics": [], "triggerKind": 1, "isRetrigger": false });
        let options = json!({ "tabSize": 2, "insertSpaces": true });
        self.try_ask(method, json!({ "context": context, "options": options })).unwrap()
    }

    pub fn list(&mut self, method: &str) -> Vec<Value> {
        self.ask(method).as_array().cloned().unwrap_or_default()
    }

    pub fn slice(&self, range: &Value) -> String {
        self.client.slice(&self.file, range)
    }

    /// "main.tf:3 name"
    pub fn place(&self, location: &Value) -> String {
        let (file, range) = (self.client.file_of(&location["uri"]), &location["range"]);
        format!("{file}:{} {}", range["start"]["line"].as_u64().unwrap() + 1, self.client.slice(&file, range))
    }

    /// Writes the open file to disk, and fails if `tfshape check` then reports anything.
    #[track_caller]
    pub fn assert_valid(&self) {
        self.project.write(&self.file, self.text());
        assert_eq!(self.project.check(&["--schema", "demo.json"]), []);
    }
}

pub fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

#[track_caller]
pub fn assert_holds(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "{piece:?} is not in:\n{text}");
    }
}
