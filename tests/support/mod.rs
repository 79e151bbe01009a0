//! What the integration tests share. Include it with `#[path = "../support/mod.rs"] mod support;`.

// Each test target uses its own part of this.
#![allow(dead_code)]

pub mod dice;
pub mod remote;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Deserializer};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_tfshape");

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The folder that `tests/run-lab` fills with Terraform, providers and editors.
pub fn lab() -> PathBuf {
    std::env::var_os("TFSHAPE_LAB").expect("TFSHAPE_LAB is not set: run tests/run-lab").into()
}

/// With a byte order mark, CRLF and no final newline.
pub fn as_on_windows(text: &str) -> String {
    format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))
}

/// A scratch folder of files with a schema cache of its own. Both are removed when it is dropped.
pub struct Project {
    root: PathBuf,
    scratch: TempDir,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::Builder::new().prefix("tfshape-").tempdir().unwrap();
        let project = Self { root: scratch.path().join("project"), scratch };
        fs::create_dir(&project.root).unwrap();
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    /// A project of one `main.tf`.
    pub fn main(text: &str) -> Self {
        Self::new(&[("main.tf", text)])
    }

    /// A git repository with the files in its one commit.
    pub fn committed(files: &[(&str, &str)]) -> Self {
        let project = Self::new(files);
        for arguments in [&["init", "--quiet"][..], &["add", "."], &["commit", "--quiet", "--message", "first"]] {
            project.git(arguments);
        }
        project
    }

    /// A copy of a folder and all below it.
    pub fn copy_of(folder: &Path) -> Self {
        let project = Self::new(&[]);
        project.copy_in(folder, Path::new(""));
        project
    }

    fn copy_in(&self, folder: &Path, to: &Path) {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let to = to.join(entry.file_name());
            if entry.path().is_dir() {
                self.copy_in(&entry.path(), &to);
            } else {
                self.write(to, fs::read(entry.path()).unwrap());
            }
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What `TFSHAPE_CACHE_DIR` is set to. It lies outside the project.
    pub fn cache(&self) -> PathBuf {
        self.scratch.path().join("cache")
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    /// Writes a file, and makes the folders above it.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Runs git in the project, with none of the user's settings.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> Run {
        let mut git = Command::new("git");
        git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        Run::of(git.current_dir(self.root()).args(arguments)).expect_status(0)
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.path(path);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// `tfshape` in the project's folder, unaffected by the settings of whoever runs the tests.
    pub fn command(&self) -> Command {
        let mut command = Command::new(BINARY);
        command.current_dir(&self.root).env("TFSHAPE_CACHE_DIR", self.cache()).env("CHECKPOINT_DISABLE", "1");
        // Where consents are kept.
        command.env("XDG_DATA_HOME", self.scratch.path().join("data"));
        if cfg!(target_os = "macos") {
            command.env("HOME", self.scratch.path());
        }
        for name in ["TF_DATA_DIR", "TFSHAPE_LOG", "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
            command.env_remove(name);
        }
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(self.command().args(arguments))
    }

    /// The diagnostics of `tfshape check --format json`, which must exit with 0 or 1.
    #[track_caller]
    pub fn check(&self, arguments: &[&str]) -> Vec<Diagnostic> {
        Run::of(self.command().args(["check", "--format", "json"]).args(arguments)).diagnostics()
    }

    /// Runs `tfshape fix`, which must exit with 0 or 1.
    #[track_caller]
    pub fn fix(&self, arguments: &[&str]) -> Run {
        let run = Run::of(self.command().arg("fix").args(arguments));
        assert!(matches!(run.status, 0 | 1), "{run}");
        run
    }

    /// One of the lab's programs, `terraform` or `tofu`, in the project's folder with update checks off.
    pub fn lab_command(&self, program: &str) -> Command {
        let settings = self.scratch.path().join("empty.tfrc");
        fs::write(&settings, "").unwrap();
        let mut command = Command::new(lab().join("env/bin").join(program));
        command.current_dir(&self.root).env_remove("TF_DATA_DIR").env("TF_CLI_CONFIG_FILE", settings);
        command.env("CHECKPOINT_DISABLE", "1").env("TF_IN_AUTOMATION", "1").env("TF_INPUT", "0");
        command
    }

    pub fn terraform(&self, arguments: &[&str]) -> Run {
        Run::of(self.lab_command("terraform").args(arguments))
    }

    /// Runs `terraform init` with no network, from the lab's `plugins` and `older/plugins`.
    #[track_caller]
    pub fn terraform_init(&self) {
        let mut command = self.lab_command("terraform");
        command.args(["init", "-backend=false", "-no-color"]);
        for folder in ["plugins", "older/plugins"] {
            command.arg("-plugin-dir").arg(lab().join(folder));
        }
        Run::of(&mut command).expect_status(0);
    }

    /// The diagnostics of `terraform validate -json`. They have no `code` and no `fixes`.
    #[track_caller]
    pub fn terraform_validate(&self) -> Vec<Diagnostic> {
        self.terraform(&["validate", "-json"]).diagnostics()
    }
}

/// A finished process.
#[derive(Debug)]
pub struct Run {
    /// -1 if a signal ended it.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        Self::with_input(command, "")
    }

    pub fn with_input(command: &mut Command, input: impl AsRef<[u8]>) -> Self {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        let output = std::thread::scope(|scope| {
            // The write fails if the program ends without reading, which is its right.
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn expect_status(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        match serde_json::from_str(&self.stdout) {
            Ok(json) => json,
            Err(error) => panic!("the output is not JSON ({error}): {self}"),
        }
    }

    /// The diagnostics of a JSON report.
    #[track_caller]
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        assert!(matches!(self.status, 0 | 1), "{self}");
        serde_json::from_value(self.json()["diagnostics"].take()).unwrap()
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "exit status {}\n--- stdout\n{}\n--- stderr\n{}", self.status, self.stdout, self.stderr)
    }
}

/// A diagnostic of `tfshape check --format json` or `terraform validate -json`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Diagnostic {
    /// "error" or "warning".
    pub severity: String,
    pub code: String,
    pub summary: String,
    pub detail: String,
    pub range: Range,
    pub fixes: Vec<Fix>,
}

impl Diagnostic {
    pub fn is_error(&self) -> bool {
        self.severity == "error"
    }

    /// The summary and the detail.
    pub fn message(&self) -> String {
        format!("{}. {}", self.summary, self.detail)
    }

    /// "main.tf:3 error type-mismatch"
    pub fn brief(&self) -> String {
        format!("{}:{} {} {}", self.range.filename, self.range.start.line, self.severity, self.code)
    }
}

/// [`Diagnostic::brief`] of each, to compare with a list of strings.
pub fn briefs(diagnostics: &[Diagnostic]) -> Vec<String> {
    diagnostics.iter().map(Diagnostic::brief).collect()
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Range {
    /// With `/` on every system.
    #[serde(deserialize_with = "with_slashes")]
    pub filename: String,
    pub start: Position,
    pub end: Position,
}

fn with_slashes<'de, D: Deserializer<'de>>(json: D) -> Result<String, D::Error> {
    Ok(String::deserialize(json)?.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// Lines and columns count from 1, bytes from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
    pub byte: usize,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Fix {
    pub title: String,
    pub safe: bool,
    pub preferred: bool,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Edit {
    pub range: Range,
    pub text: String,
}
