//! An LSP client that drives the real binary over stdio. Include it, beside `support`, with
//! `#[path = "../server/client.rs"] mod client;`.

// Each test target uses its own part of this.
#![allow(dead_code)]

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::support::Project;

/// Only a test that has failed waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// Those of a modern editor that counts in UTF-16.
pub fn capabilities() -> Value {
    let markdown = json!(["markdown", "plaintext"]);
    json!({
        "window": { "workDoneProgress": true },
        "workspace": {
            "configuration": true,
            "workspaceFolders": true,
            "workspaceEdit": { "documentChanges": true },
            "inlayHint": { "refreshSupport": true },
            "codeLens": { "refreshSupport": true },
        },
        "textDocument": {
            "hover": { "contentFormat": markdown },
            "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [""] } } },
            "completion": { "completionItem": { "snippetSupport": true, "documentationFormat": markdown } },
            "signatureHelp": { "signatureInformation": { "documentationFormat": markdown } },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "rename": { "prepareSupport": true },
        },
    })
}

/// Files are named by their path in the project.
pub struct Client {
    pub process: Child,
    input: Option<ChildStdin>,
    output: Receiver<Value>,
    root: PathBuf,
    last_id: i64,
    /// The text and the version of each open file, by URI.
    buffers: HashMap<String, (String, i64)>,
    /// The parameters of the last `publishDiagnostics` for each URI.
    pub published: HashMap<String, Value>,
    /// Every other message from the server that nobody has taken.
    pub received: Vec<Value>,
    /// The answer to `workspace/configuration`.
    pub section: Value,
    /// The answer to `window/showMessageRequest`.
    pub choice: Value,
    /// The result of `initialize`.
    pub server: Value,
}

impl Client {
    pub fn start(project: &Project) -> Self {
        Self::start_with(project, json!({}))
    }

    /// `params` replace those of `initialize` that have the same name, such as `initializationOptions`.
    pub fn start_with(project: &Project, params: Value) -> Self {
        let mut client = Self::spawn(&mut project.command(), project.root());
        client.initialize(params);
        client
    }

    pub fn spawn(command: &mut Command, root: &Path) -> Self {
        let mut process = command.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        let (sender, output) = mpsc::channel();
        std::thread::spawn(
            move || while read_frame(&mut stdout).is_some_and(|message| sender.send(message).is_ok()) {},
        );
        Self {
            input: process.stdin.take(),
            process,
            output,
            root: root.to_owned(),
            last_id: 0,
            buffers: HashMap::new(),
            published: HashMap::new(),
            received: Vec::new(),
            section: Value::Null,
            choice: Value::Null,
            server: Value::Null,
        }
    }

    pub fn initialize(&mut self, overrides: Value) {
        let mut params = json!({
            "processId": std::process::id(),
            "workspaceFolders": [{ "uri": self.uri(""), "name": "project" }],
            "capabilities": capabilities(),
        });
        params.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
        self.server = self.request("initialize", params);
        self.notify("initialized", json!({}));
    }

    /// A name with a scheme is a URI already.
    pub fn uri(&self, file: &str) -> String {
        Url::parse(file).map_or_else(|_| Url::from_file_path(self.root.join(file)).unwrap().into(), |_| file.to_owned())
    }

    /// The path in the project, with `/` between its parts.
    pub fn file_of(&self, uri: &Value) -> String {
        let path = Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap();
        path.strip_prefix(&self.root).unwrap().to_str().unwrap().replace('\\', "/")
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send_frame(&mut self, body: &str) {
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_frame(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// Sends a request and returns its id.
    pub fn ask(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        self.send_frame(
            &json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }).to_string(),
        );
        self.last_id
    }

    /// The result, or the error object.
    #[track_caller]
    pub fn answer(&mut self, id: i64) -> Result<Value, Value> {
        let mut answer = self.take(|message| message["id"] == id && message.get("method").is_none());
        answer.get_mut("result").map(Value::take).ok_or_else(|| answer["error"].take())
    }

    #[track_caller]
    pub fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.ask(method, params);
        self.answer(id)
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap()
    }

    /// Waits for a message that is not a publication of diagnostics.
    #[track_caller]
    pub fn take(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        self.wait(|client| client.received.iter().any(&wanted));
        self.received.remove(self.received.iter().position(wanted).unwrap())
    }

    #[track_caller]
    pub fn wait(&mut self, is_done: impl Fn(&Self) -> bool) {
        while !is_done(self) {
            match self.output.recv_timeout(PATIENCE) {
                Ok(message) => self.receive(message),
                Err(error) => {
                    panic!("{error}\npublished: {:#}\nreceived: {:#}", json!(self.published), json!(self.received))
                }
            }
        }
    }

    fn receive(&mut self, mut message: Value) {
        if message["method"] == "textDocument/publishDiagnostics" {
            self.published.insert(message["params"]["uri"].as_str().unwrap().into(), message["params"].take());
            return;
        }
        if message.get("method").is_some() && message.get("id").is_some() {
            let result = match message["method"].as_str() {
                Some("workspace/configuration") => json!([self.section]),
                Some("window/showMessageRequest") => self.choice.clone(),
                _ => Value::Null,
            };
            self.send_frame(&json!({ "jsonrpc": "2.0", "id": message["id"], "result": result }).to_string());
        }
        self.received.push(message);
    }

    /// Waits for the server to end.
    #[track_caller]
    pub fn exit_code(&mut self) -> Option<i32> {
        let end = std::iter::repeat_with(|| self.output.recv_timeout(PATIENCE)).find_map(Result::err);
        assert_eq!(end, Some(RecvTimeoutError::Disconnected), "the server is still running");
        self.process.wait().unwrap().code()
    }

    /// Opens a file with the text that it has on disk.
    pub fn open(&mut self, file: &str) {
        self.open_text(file, &self.text(file));
    }

    pub fn open_text(&mut self, file: &str, text: &str) {
        let uri = self.uri(file);
        let item = json!({ "uri": uri, "languageId": "terraform", "version": 1, "text": text });
        self.buffers.insert(uri, (text.into(), 1));
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
    }

    pub fn close(&mut self, file: &str) {
        self.buffers.remove(&self.uri(file));
        self.notify("textDocument/didClose", self.document(file));
    }

    /// That of the buffer, or else of the file on disk, whose byte order mark an editor hides.
    pub fn text(&self, file: &str) -> String {
        let read = || std::fs::read_to_string(self.root.join(file)).unwrap().trim_start_matches('\u{feff}').to_owned();
        self.buffers.get(&self.uri(file)).map_or_else(read, |(text, _)| text.clone())
    }

    /// Replaces some bytes of an open file, as an incremental change.
    pub fn splice(&mut self, file: &str, bytes: std::ops::Range<usize>, new: &str) {
        let uri = self.uri(file);
        let range = json!({ "start": self.position(file, bytes.start), "end": self.position(file, bytes.end) });
        let (text, version) = self.buffers.get_mut(&uri).expect("the file is open");
        text.replace_range(bytes, new);
        *version += 1;
        let params = json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [{ "range": range, "text": new }] });
        self.notify("textDocument/didChange", params);
    }

    /// Replaces the first occurrence of `old`.
    #[track_caller]
    pub fn replace(&mut self, file: &str, old: &str, new: &str) {
        let start = self.text(file).find(old).expect("the text to replace is there");
        self.splice(file, start..start + old.len(), new);
    }

    pub fn set_text(&mut self, file: &str, text: &str) {
        self.splice(file, 0..self.text(file).len(), text);
    }

    fn width(&self, text: &str) -> usize {
        if self.server["capabilities"]["positionEncoding"] == "utf-8" {
            text.len()
        } else {
            text.encode_utf16().count()
        }
    }

    pub fn position(&self, file: &str, offset: usize) -> Value {
        let text = self.text(file);
        let line = text[..offset].rsplit('\n').next().unwrap();
        json!({ "line": text[..offset].matches('\n').count(), "character": self.width(line) })
    }

    /// Fails on a position that is not in the text.
    #[track_caller]
    pub fn offset(&self, file: &str, position: &Value) -> usize {
        let text = self.text(file);
        let [row, column] = ["line", "character"].map(|name| position[name].as_u64().unwrap() as usize);
        let start: usize = text.split_inclusive('\n').take(row).map(str::len).sum();
        let line = text.split('\n').nth(row).expect("the line is in the text");
        let mut ends = (0..=line.len()).filter(|end| line.is_char_boundary(*end));
        start + ends.find(|end| self.width(&line[..*end]) == column).expect("the column is in the line")
    }

    /// The text in an LSP range.
    #[track_caller]
    pub fn slice(&self, file: &str, range: &Value) -> String {
        self.text(file)[self.offset(file, &range["start"])..self.offset(file, &range["end"])].to_owned()
    }

    /// `{ textDocument }`
    pub fn document(&self, file: &str) -> Value {
        json!({ "textDocument": { "uri": self.uri(file) } })
    }

    /// `{ textDocument, position }` at the `|` of `marked`, which without it is a piece of the file: `var.na|me`.
    #[track_caller]
    pub fn at(&self, file: &str, marked: &str) -> Value {
        let start = self.text(file).find(&marked.replacen('|', "", 1)).expect("the marked text is there");
        let position = self.position(file, start + marked.find('|').expect("there is a `|`"));
        json!({ "textDocument": { "uri": self.uri(file) }, "position": position })
    }

    /// The code actions at a cursor; see [`Self::at`]. `only` may be empty.
    #[track_caller]
    pub fn code_actions(&mut self, file: &str, marked: &str, only: &[&str]) -> Vec<Value> {
        let mut params = self.at(file, marked);
        params["range"] = json!({ "start": params["position"], "end": params["position"] });
        params["context"] = json!({ "diagnostics": [], "only": (!only.is_empty()).then_some(only) });
        serde_json::from_value(self.request("textDocument/codeAction", params)).unwrap()
    }

    /// Applies `TextEdit`s to the buffer or, if the file is not open, to the disk.
    #[track_caller]
    pub fn apply_edits(&mut self, file: &str, edits: &Value) {
        let offset = |edit: &Value, end: &str| self.offset(file, &edit["range"][end]);
        let place = |edit| (offset(edit, "start")..offset(edit, "end"), edit["newText"].as_str().unwrap());
        let mut edits: Vec<_> = edits.as_array().unwrap().iter().map(place).collect();
        edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        assert!(edits.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start), "edits overlap: {edits:?}");
        let mut text = self.text(file);
        edits.into_iter().rev().for_each(|(bytes, new)| text.replace_range(bytes, new));
        match self.buffers.contains_key(&self.uri(file)) {
            true => self.set_text(file, &text),
            false => std::fs::write(self.root.join(file), text).unwrap(),
        }
    }

    /// Applies a `WorkspaceEdit` of either form.
    #[track_caller]
    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().into_iter().flatten() {
            self.apply_edits(&self.file_of(&json!(uri)), edits);
        }
        for change in edit["documentChanges"].as_array().into_iter().flatten() {
            if change["kind"] == "create" {
                let path = self.root.join(self.file_of(&change["uri"]));
                std::fs::create_dir_all(path.parent().unwrap()).unwrap();
                std::fs::File::create_new(path).unwrap();
                continue;
            }
            let file = self.file_of(&change["textDocument"]["uri"]);
            assert_eq!(change["textDocument"]["version"].as_i64(), self.version(&file));
            self.apply_edits(&file, &change["edits"]);
        }
    }

    fn version(&self, file: &str) -> Option<i64> {
        self.buffers.get(&self.uri(file)).map(|(_, version)| *version)
    }

    /// The diagnostics that are on show, if they are for the present version of the file.
    pub fn shown(&self, file: &str) -> Option<&Vec<Value>> {
        let published = self.published.get(&self.uri(file))?;
        published["diagnostics"].as_array().filter(|_| published["version"].as_i64() == self.version(file))
    }

    /// Waits for the diagnostics of the present version of a file.
    #[track_caller]
    pub fn diagnostics(&mut self, file: &str) -> Vec<Value> {
        self.wait(|client| client.shown(file).is_some());
        self.shown(file).unwrap().clone()
    }

    /// Waits until a file's errors and warnings are these, each as its line from 1 and its code: "3 type-mismatch".
    #[track_caller]
    pub fn expect(&mut self, file: &str, wanted: &[&str]) {
        let is_serious = |diagnostic: &&Value| diagnostic["severity"] != 4;
        self.wait(|client| {
            client
                .shown(file)
                .is_some_and(|shown| shown.iter().filter(is_serious).map(brief).eq(wanted.iter().copied()))
        });
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.process.kill());
        drop(self.process.wait());
    }
}

fn brief(diagnostic: &Value) -> String {
    format!("{} {}", diagnostic["range"]["start"]["line"].as_u64().unwrap() + 1, diagnostic["code"].as_str().unwrap())
}

fn read_frame(output: &mut impl BufRead) -> Option<Value> {
    let header = output.by_ref().lines().next()?.ok()?;
    let length = header.strip_prefix("Content-Length: ").and_then(|length| length.parse::<usize>().ok());
    let mut body = vec![0; "\r\n".len() + length.unwrap_or_else(|| panic!("not a header: {header}"))];
    output.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
