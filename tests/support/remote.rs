//! Modules and providers to fetch, none of them further away than loopback.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::{Arc, Mutex};

use serde_json::json;

use super::{Project, lab};

/// A git repository of some files, with the tag `v1.0.0`.
pub fn repository_of(files: &[(&str, &str)]) -> Project {
    let project = Project::committed(files);
    project.git(&["tag", "v1.0.0"]);
    project
}

/// The module source of a repository. `rest` may hold a subfolder and a query.
pub fn git_source(repository: &Project, rest: &str) -> String {
    format!("git::file://{}{rest}", repository.root().display())
}

/// `tfshape` with the lab's programs first on `PATH`. They take providers from the lab's mirrors alone.
pub fn with_lab(project: &Project, more_settings: &str) -> Command {
    let mirror = |folder| format!("filesystem_mirror {{ path = {:?} }}\n", lab().join(folder));
    let settings = project.cache().with_file_name("fetch.tfrc");
    let mirrors = [mirror("plugins"), mirror("older/plugins")].concat();
    std::fs::write(&settings, format!("provider_installation {{\n{mirrors}}}\n{more_settings}")).unwrap();
    let path = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([lab().join("env/bin")].into_iter().chain(std::env::split_paths(&path))).unwrap();
    let mut command = project.command();
    command.env("PATH", path).env("TF_CLI_CONFIG_FILE", settings).env("NO_PROXY", "127.0.0.1");
    command.env_remove("TF_CLI_ARGS_init").env_remove("TF_PLUGIN_CACHE_DIR");
    command
}

/// A private registry of the one module `acme/net/any`, by the published protocol. It keeps each in a subfolder.
pub struct Registry {
    host: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    archives: BTreeMap<String, Vec<u8>>,
    downloads: Vec<String>,
}

impl Registry {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let registry = Self { host: listener.local_addr().unwrap().to_string(), state: Arc::default() };
        let state = registry.state.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let (head, body) = state.lock().unwrap().answer(&request);
                let head = format!("HTTP/1.1 {head}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
                _ = stream.write_all(&[head.as_bytes(), &body].concat());
            }
        });
        registry
    }

    pub fn publish(&self, version: &str, main: &str) {
        let repository =
            Project::committed(&[("inner/main.tf", main), ("inner/part/main.tf", "variable \"part\" {}\n")]);
        repository.git(&["archive", "--output=module.tar.gz", "HEAD"]);
        let archive = std::fs::read(repository.path("module.tar.gz")).unwrap();
        self.state.lock().unwrap().archives.insert(version.to_owned(), archive);
    }

    pub fn source(&self) -> String {
        format!("{}/acme/net/any", self.host)
    }

    /// For Terraform. They stand in for discovery, which needs TLS.
    pub fn settings(&self) -> String {
        let host = &self.host;
        let services = format!("services = {{ \"modules.v1\" = \"http://{host}/\" }}");
        format!("host \"{host}\" {{\n{services}\n}}\ncredentials \"{host}\" {{ token = \"sesame\" }}\n")
    }

    /// The versions whose archives were sent, sorted.
    pub fn downloads(&self) -> Vec<String> {
        let mut downloads = self.state.lock().unwrap().downloads.clone();
        downloads.sort();
        downloads
    }
}

impl State {
    fn answer(&mut self, request: &[String]) -> (String, Vec<u8>) {
        let words: Vec<&str> = request.first().map(|line| line.split(' ').collect()).unwrap_or_default();
        let path: Vec<&str> = words.get(1).map(|path| path.split('/').skip(1).collect()).unwrap_or_default();
        match path[..] {
            ["archives", version, _] => {
                self.downloads.extend((words[0] == "GET").then(|| version.to_owned()));
                ("200 OK".into(), self.archives[version].clone())
            }
            _ if !request.iter().any(|line| line.ends_with("Bearer sesame")) => ("401 Unauthorized".into(), Vec::new()),
            ["acme", "net", "any", "versions"] => {
                let versions: Vec<_> = self.archives.keys().map(|version| json!({ "version": version })).collect();
                ("200 OK".into(), json!({ "modules": [{ "versions": versions }] }).to_string().into_bytes())
            }
            ["acme", "net", "any", version, "download"] => {
                (format!("204 No Content\r\nX-Terraform-Get: /archives/{version}/module.tar.gz//inner"), Vec::new())
            }
            _ => ("404 Not Found".into(), Vec::new()),
        }
    }
}
