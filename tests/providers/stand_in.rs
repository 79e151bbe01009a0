//! A provider that does as a test tells it.
//!
//! Its binary is a shell script. The script's handshake points to a gRPC server inside the test, which has the script
//! crash or flood by writing a command to a FIFO.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use base64::Engine;
use prost::Message;
use prost::bytes::Bytes;
use rmpv::Value;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use tonic::codegen::http::{HeaderMap, Request, Response};

use crate::support::Project;
use crate::{lock_file, requires};

pub const SOURCE: &str = "registry.terraform.io/example/widget";
pub const PANIC: &str = "echo 'panic: out of widgets' >&2; echo 'goroutine 1 [running]:' >&2; exit 2";
pub const FLOOD: &str = "yes $(printf '%04000d' 0) >&2";

pub const UNCONFIGURED: &str =
    "echo 'panic: interface conversion: interface {} is nil, not *widgets.Client' >&2; exit 2";
const BINARY: &str = "terraform-provider-widget_v1.0.0";

/// A module with a mistake on line 3 that only the stand-in's schema shows.
pub const MISSPELT: &str = "resource \"widget_thing\" \"a\" {\n  name  = \"a\"\n  color = \"red\"\n}\n";

/// Its schema, as a file.
pub const SCHEMA: &str = r#"{"format_version": "1.0", "provider_schemas": {"example/widget": {"resource_schemas": {
  "widget_thing": {"block": {
    "attributes": {
      "name": {"type": "string", "required": true},
      "colour": {"type": "string", "optional": true},
      "size": {"type": "number", "optional": true},
      "shades": {"type": ["list", "string"], "optional": true}
    },
    "block_types": {"rule": {"nesting_mode": "set", "block": {"attributes": {"protocol": {"type": "string"}}}}}
  }}
}}}}"#;

pub fn module(main: &str) -> Project {
    Project::new(&[("main.tf", main), ("versions.tf", &requires("example/widget", ""))])
}

#[derive(Clone, Copy, Default)]
pub struct Behaviour {
    pub protocol_5: bool,
    pub needs_schema_call: bool,
    /// It also has `widget_old`, deprecated in favour of `widget_thing`. This tells whether it can move one there.
    pub old_type_moves: Option<bool>,
    /// Shell commands that run before the handshake.
    pub at_start: &'static str,
    /// "hang", "crash", "flood", "garbage" or "empty". All but the last also work as a resource's `name`.
    pub at_schema: &'static str,
}

pub struct StandIn {
    folder: TempDir,
    behaviour: Behaviour,
    calls: Arc<Mutex<Vec<String>>>,
    _server: tokio::runtime::Runtime,
}

impl StandIn {
    pub fn new(behaviour: Behaviour) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let server = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = server.block_on(async { tokio::net::UnixListener::bind(folder.path().join("socket")) }).unwrap();
        let service = Service { folder: folder.path().to_owned(), behaviour, calls: Arc::default() };
        let calls = service.calls.clone();
        server.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(service.clone().serve(stream));
            }
        });
        Self { folder, behaviour, calls, _server: server }
    }

    /// Installs a well-behaved one at the top of a project.
    pub fn in_project(project: &Project) -> Self {
        let stand_in = Self::new(Behaviour::default());
        stand_in.install(project, "");
        stand_in
    }

    /// The folder of its binary, below a data folder such as `.terraform`.
    pub fn package(data_folder: &str) -> PathBuf {
        let system = std::env::consts::OS.replace("macos", "darwin");
        let processor = std::env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
        format!("{data_folder}/providers/{SOURCE}/1.0.0/{system}_{processor}").into()
    }

    /// Does to a root what `terraform init` would.
    pub fn install(&self, project: &Project, root: &str) {
        self.write_binary(&project.path(root).join(Self::package(".terraform")));
        project.write(Path::new(root).join(".terraform.lock.hcl"), self.lock_file());
    }

    pub fn lock_file(&self) -> String {
        lock_file(SOURCE, "1.0.0", &self.hash())
    }

    pub fn hash(&self) -> String {
        let digest: String = Sha256::digest(self.script()).iter().map(|byte| format!("{byte:02x}")).collect();
        let listing = Sha256::digest(format!("{digest}  {BINARY}\n"));
        format!("h1:{}", base64::engine::general_purpose::STANDARD.encode(listing))
    }

    fn script(&self) -> String {
        let (folder, at_start) = (self.folder.path().display(), self.behaviour.at_start);
        let protocol = if self.behaviour.protocol_5 { 5 } else { 6 };
        format!(
            "#!/bin/sh\n\
             mkfifo '{folder}'/orders.$$\n\
             sleep 600 > /dev/null 2>&1 &\n\
             echo $$ $! >> '{folder}/starts'\n\
             {at_start}\n\
             echo '1|{protocol}|unix|{folder}/socket|grpc|'\n\
             read -r order < '{folder}'/orders.$$\n\
             eval \"$order\"\n"
        )
    }

    pub fn write_binary(&self, package: &Path) -> PathBuf {
        let path = package.join(BINARY);
        fs::create_dir_all(package).unwrap();
        fs::write(&path, self.script()).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    pub fn starts(&self) -> usize {
        starts(self.folder.path()).len()
    }

    /// The provider's methods that were called, in order.
    pub fn calls(&self) -> Vec<String> {
        self.calls.lock().unwrap().clone()
    }

    /// How many of its processes there are, with those that it started.
    pub fn running(&self) -> usize {
        let is_running = |&&id: &&i32| {
            let is_zombie = fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| stat.contains(") Z "));
            // SAFETY: signal 0 only asks whether the process exists.
            !is_zombie && unsafe { libc::kill(id, 0) } == 0
        };
        starts(self.folder.path()).iter().flatten().filter(is_running).count()
    }

    #[track_caller]
    pub fn expect_gone(&self) {
        wait_until(|| self.running() == 0);
    }
}

#[track_caller]
pub fn wait_until(is_done: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(60), "waited in vain");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The id of each script, and that of its child.
fn starts(folder: &Path) -> Vec<Vec<i32>> {
    let text = fs::read_to_string(folder.join("starts")).unwrap_or_default();
    text.lines().map(|line| line.split(' ').map(|id| id.parse().unwrap()).collect()).collect()
}

#[derive(Clone)]
struct Service {
    folder: PathBuf,
    behaviour: Behaviour,
    calls: Arc<Mutex<Vec<String>>>,
}

impl Service {
    async fn serve(self, stream: tokio::net::UnixStream) {
        let Ok(mut connection) = h2::server::handshake(stream).await else { return };
        while let Some(Ok((request, respond))) = connection.accept().await {
            tokio::spawn(self.clone().answer(request, respond));
        }
    }

    async fn answer(
        self,
        request: Request<h2::RecvStream>,
        mut respond: h2::server::SendResponse<Bytes>,
    ) -> Option<()> {
        let service = if self.behaviour.protocol_5 { "/tfplugin5.Provider/" } else { "/tfplugin6.Provider/" };
        let method = request.uri().path().strip_prefix(service)?.to_owned();
        let (mut body, mut frame) = (request.into_body(), Vec::new());
        while let Some(data) = body.data().await {
            frame.extend(data.ok()?);
        }
        self.calls.lock().unwrap().push(method.clone());
        let (fault, mut reply) = match method.as_str() {
            "GetSchema" | "GetProviderSchema" => (self.behaviour.at_schema.to_owned(), schema(self.behaviour)),
            "ValidateResourceTypeConfig" | "ValidateResourceConfig" => validate(&frame[5..]),
            "UpgradeResourceState" if String::from_utf8_lossy(&frame).contains("crash") => ("crash".into(), Vec::new()),
            "UpgradeResourceState" if String::from_utf8_lossy(&frame).contains("client") => {
                ("client".into(), Vec::new())
            }
            "MoveResourceState" => (String::new(), move_state(&frame[5..], self.behaviour)),
            _ => (String::new(), Vec::new()),
        };
        match fault.as_str() {
            "hang" => std::future::pending().await,
            "crash" => self.order(PANIC).await,
            "client" => self.order(UNCONFIGURED).await,
            "flood" => self.order(FLOOD).await,
            "garbage" => reply = vec![0xff; 16],
            "empty" => reply.clear(),
            _ => {}
        }
        let response = Response::builder().header("content-type", "application/grpc").body(()).unwrap();
        let mut stream = respond.send_response(response, false).ok()?;
        stream.send_data([&[0][..], &(reply.len() as u32).to_be_bytes(), &reply].concat().into(), false).ok()?;
        stream.send_trailers(HeaderMap::from_iter([("grpc-status".parse().unwrap(), 0.into())])).ok()
    }

    /// Has the latest script run a command, and never answers.
    async fn order(&self, command: &str) {
        let fifo = self.folder.join(format!("orders.{}", starts(&self.folder).pop().unwrap()[0]));
        let line = format!("{command}\n");
        std::thread::spawn(move || fs::write(fifo, line));
        std::future::pending().await
    }
}

/// A field of a protobuf message that holds a string or another message.
fn field(tag: u32, content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut bytes = Vec::new();
    prost::encoding::bytes::encode(tag, &content.as_ref().to_vec(), &mut bytes);
    bytes
}

fn number(tag: u8, value: u8) -> Vec<u8> {
    vec![tag << 3, value]
}

/// `widget_thing` has a required `name`, a `colour`, a deprecated `size`, a list `shades`, and a set of `rule` blocks
/// with a `protocol`.
fn schema(behaviour: Behaviour) -> Vec<u8> {
    let (required, optional, deprecated) = (number(4, 1), number(5, 1), number(9, 1));
    let attribute = |name: &str, ty: &str, flags: &[u8]| field(2, [&field(1, name), &field(2, ty), flags].concat());
    let advice = field(if behaviour.protocol_5 { 11 } else { 12 }, "Use shades instead.");
    let rule = [field(1, "rule"), field(2, attribute("protocol", "\"string\"", &required)), number(3, 3)].concat();
    let block = [
        attribute("name", "\"string\"", &required),
        attribute("colour", "\"string\"", &[&optional[..], &field(3, "How it looks.")].concat()),
        attribute("size", "\"number\"", &[&optional[..], &deprecated, &advice].concat()),
        attribute("shades", "[\"list\",\"string\"]", &optional),
        field(3, rule),
    ];
    let resource = |name: &str, block: Vec<u8>| field(2, [field(1, name), field(2, field(2, block))].concat());
    let old = [block.concat(), number(6, 1), field(7, "Use widget_thing instead.")].concat();
    let old = behaviour.old_type_moves.map(|_| resource("widget_old", old)).unwrap_or_default();
    [resource("widget_thing", block.concat()), old, field(6, number(2, u8::from(!behaviour.needs_schema_call)))]
        .concat()
}

fn move_state(request: &[u8], behaviour: Behaviour) -> Vec<u8> {
    let is_known = request.starts_with(&[field(1, SOURCE), field(2, "widget_old")].concat())
        && request.ends_with(&field(5, "widget_thing"));
    match is_known && behaviour.old_type_moves == Some(true) {
        true => field(1, field(1, [0x80])),
        false => field(2, [number(1, 1), field(2, "Move Resource State Not Supported")].concat()),
    }
}

#[derive(Message)]
struct ValidateRequest {
    #[prost(message, required, tag = "2")]
    configuration: DynamicValue,
}

#[derive(Message)]
struct DynamicValue {
    #[prost(bytes = "vec", tag = "1")]
    msgpack: Vec<u8>,
}

/// The resource's name, and the response. The words are modelled on those of the providers' SDKs.
fn validate(request: &[u8]) -> (String, Vec<u8>) {
    let packed = ValidateRequest::decode(request).unwrap().configuration.msgpack;
    let value = rmpv::decode::read_value(&mut &packed[..]).unwrap();
    assert_eq!(value.as_map().unwrap().len(), 5, "every attribute is sent");
    let step = |name: &str| field(1, field(1, name));
    let say = |severity, summary: &str, detail: &str, path: Vec<u8>| {
        field(1, [number(1, severity), field(2, summary), field(3, detail), field(4, path)].concat())
    };
    let one_of = |name: &str, value: &Value, allowed: [&str; 2], path| match value.as_str() {
        Some(text) if !allowed.contains(&text) => {
            say(1, &format!("expected {name} to be one of [{:?} {:?}], got {text}", allowed[0], allowed[1]), "", path)
        }
        _ => Vec::new(),
    };
    let mut reply = match value["colour"].as_str() {
        Some("ochre") => say(2, "That colour fades", "", step("colour")),
        _ => Vec::new(),
    };
    reply.extend(one_of("colour", &value["colour"], ["red", "green"], step("colour")));
    for (index, shade) in value["shades"].as_array().into_iter().flatten().enumerate() {
        reply.extend(one_of(
            "shades",
            shade,
            ["dark", "light"],
            [step("shades"), field(1, number(3, index as u8))].concat(),
        ));
    }
    match &value["rule"] {
        Value::Array(rules) => {
            reply.extend(
                rules
                    .iter()
                    .flat_map(|rule| one_of("rule.0.protocol", &rule["protocol"], ["tcp", "udp"], step("rule"))),
            );
        }
        _ => reply.extend(say(1, "Value Conversion Error", "Received unknown value.", step("rule"))),
    }
    if !value["size"].is_nil() {
        reply.extend(say(2, "Argument is deprecated", "", step("size")));
    }
    if value["name"].as_str() == Some("loud") {
        reply.extend(say(2, "Too \u{1b}[31mloud\n::error::", "Hush.", Vec::new()));
    }
    (value["name"].as_str().unwrap_or_default().to_owned(), reply)
}
