//! The user's own `terraform` or `tofu`, which does all downloading, in a scratch folder.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use regex::Regex;
use tempfile::TempDir;

use super::cache::{fetched_dir, is_due};
use super::{DATA_FOLDER, plain_file, time_limit};
use crate::diagnostic::wording::without_credentials;
use crate::limits::FILE_BYTES;

/// A version manager picks the program by the nearest of each.
const VERSION_FILES: [&str; 3] = [".terraform-version", ".opentofu-version", ".tool-versions"];
/// The first three are meant for the user's own folder. Git sets the rest for a hook, and with them a clone would
/// write into the checkout.
const WITHHELD: [&str; 9] = [
    "TF_CLI_ARGS",
    "TF_WORKSPACE",
    "TF_LOG",
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
];

/// The variable that holds how many seconds one download may take.
const TIME_LIMIT: &str = "TFSHAPE_FETCH_TIMEOUT";
const DEFAULT_SECONDS: u16 = 600;

pub struct Tool {
    program: PathBuf,
    /// Names and texts.
    version_files: Vec<(&'static str, String)>,
}

/// What a run printed.
pub struct Outcome {
    pub stdout: String,
    /// Its first error, in one line and without credentials.
    pub error: Option<String>,
}

/// A root module that tfshape has written. It is removed when dropped.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Tool {
    /// `named` is the user's choice: a path, or a name to look up. `root` is where the user would run it. The error is
    /// a clause.
    pub fn find(named: Option<&Path>, prefers_tofu: bool, root: &Path) -> Result<Self, String> {
        let found = match named {
            Some(path) if path.components().count() > 1 => std::path::absolute(path).ok().filter(|it| it.is_file()),
            Some(name) => on_path(&name.to_string_lossy()),
            None if prefers_tofu => on_path("tofu").or_else(|| on_path("terraform")),
            None => on_path("terraform").or_else(|| on_path("tofu")),
        };
        let program = found.ok_or_else(|| match named {
            Some(name) => format!("there is no program `{}`", name.display()),
            None => "`terraform` or `tofu` does the downloading, and neither is on PATH".to_owned(),
        })?;
        let nearest = |name| root.ancestors().find_map(|dir| plain_file::text(&dir.join(name), FILE_BYTES).ok());
        // A manager may also take a path or a plugin to run from such a file.
        let is_version = |word: &str| word.chars().all(|it| it.is_ascii_alphanumeric() || ".-+".contains(it));
        let is_ours = |name, line: &str| {
            name != ".tool-versions" || line.starts_with("terraform ") || line.starts_with("opentofu ")
        };
        let versions = |name| {
            let text = nearest(name)?;
            let lines = text.lines().filter(|line| is_ours(name, line) && line.split_whitespace().all(is_version));
            Some((name, lines.flat_map(|line| [line, "\n"]).collect::<String>())).filter(|(_, text)| !text.is_empty())
        };
        Ok(Self { program, version_files: VERSION_FILES.into_iter().filter_map(versions).collect() })
    }

    /// It lies in the cache, so that what is downloaded can be moved there.
    pub fn scratch(&self, files: &[(&str, &str)]) -> Result<Scratch, String> {
        let cache = fetched_dir().ok_or("there is no cache folder; set `TFSHAPE_CACHE_DIR`")?.join("scratch");
        let make = || -> io::Result<Scratch> {
            fs::create_dir_all(&cache)?;
            // A run that was interrupted has left its own.
            for left in fs::read_dir(&cache)?.flatten().map(|entry| entry.path()).filter(|path| is_due(path)) {
                _ = fs::remove_dir_all(left);
            }
            let folder = tempfile::tempdir_in(dunce::canonicalize(&cache)?)?;
            for (name, text) in
                self.version_files.iter().map(|(name, text)| (*name, text.as_str())).chain(files.iter().copied())
            {
                fs::write(folder.path().join(name), text)?;
            }
            Ok(Scratch(folder))
        };
        make().map_err(|error| format!("{} cannot be written: {error}", cache.display()))
    }

    /// The error is a clause, and means that the program did not run to its end.
    pub fn run(&self, scratch: &Scratch, arguments: &[&str]) -> Result<Outcome, String> {
        let mut command = Command::new(&self.program);
        command.current_dir(scratch.path()).args(arguments).arg("-no-color").stdin(Stdio::null());
        for name in WITHHELD {
            command.env_remove(name);
        }
        for name in ["TF_CLI_CONFIG_FILE", "TF_PLUGIN_CACHE_DIR"] {
            command.envs(std::env::var_os(name).and_then(|path| Some((name, std::path::absolute(path).ok()?))));
        }
        command.env("TF_DATA_DIR", DATA_FOLDER).env("CHECKPOINT_DISABLE", "1").env("TF_IN_AUTOMATION", "1");
        if !io::stderr().is_terminal() {
            // Git would ask on the terminal of the editor that started us, where nobody can answer.
            command.env("GIT_TERMINAL_PROMPT", "0");
        }
        let (program, limit) = (self.program.display(), time_limit(TIME_LIMIT, DEFAULT_SECONDS));
        let ended = run_within(command, scratch, limit).map_err(|error| format!("{program} cannot be run: {error}"))?;
        let Some((status, stdout, stderr)) = ended else {
            return Err(format!("{program} did not finish within {} s; `{TIME_LIMIT}` sets that", limit.as_secs()));
        };
        let error = (!status.success()).then(|| match first_error(&stderr) {
            said if said.is_empty() => format!("{program} ended with {status}"),
            said => without_credentials(&said),
        });
        Ok(Outcome { stdout, error })
    }
}

/// Its status, standard output and standard error. Nothing if it had to be stopped.
fn run_within(
    mut command: Command,
    scratch: &Scratch,
    limit: Duration,
) -> io::Result<Option<(ExitStatus, String, String)>> {
    // A pipe would stay open for as long as anything that the program started, such as a shared SSH connection.
    let (stdout, stderr) = (tempfile::tempfile_in(scratch.path())?, tempfile::tempfile_in(scratch.path())?);
    let mut child = command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let Some(status) = wait_within(&mut child, limit)? else { return stop(child).map(|()| None) };
    let text = |mut file: File| -> io::Result<String> {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.take(FILE_BYTES as u64).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    Ok(Some((status, text(stdout)?, text(stderr)?)))
}

fn wait_within(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    loop {
        match child.try_wait()? {
            None if started.elapsed() < limit => std::thread::sleep(Duration::from_millis(5)),
            status => return Ok(status),
        }
    }
}

/// It is asked first, so that it ends the git that it started. In a process group of its own, which could be killed
/// whole, git could not ask for a password.
fn stop(mut child: Child) -> io::Result<()> {
    #[cfg(unix)]
    if let Ok(id) = libc::pid_t::try_from(child.id()) {
        // SAFETY: the call takes no pointers, and the id is the child's until that has been waited for.
        unsafe { libc::kill(id, libc::SIGTERM) };
        wait_within(&mut child, Duration::from_secs(2))?;
    }
    child.kill()?;
    child.wait().map(drop)
}

/// A relative entry is passed over, since it would lead into the checkout.
fn on_path(name: &str) -> Option<PathBuf> {
    let file = format!("{}{EXE_SUFFIX}", name.strip_suffix(EXE_SUFFIX).unwrap_or(name));
    let folders = std::env::split_paths(&std::env::var_os("PATH")?).collect::<Vec<_>>();
    folders.into_iter().filter(|folder| folder.is_absolute()).map(|it| it.join(&file)).find(|path| path.is_file())
}

/// Leaves out the excerpt of the scratch file, and advice on the scratch folder.
fn first_error(stderr: &str) -> String {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^ +(on \S+ line \d+|\d+:).*$|(?s)(^Error: |^Warning: |^To see which modules).*")
            .expect("it is valid")
    });
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    match stderr.split_once("Error: ").and_then(|(_, error)| error.split_once('\n')) {
        Some((summary, detail)) => format!("{}. {}", words(summary), words(&NOISE.replace_all(detail, ""))),
        None => words(stderr),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_error_is_told_without_the_scratch_file() {
        let stderr = "\nError: Failed\n\n  on main.tf line 1:\n   1: module \"m\" {\n\nIt is\ngone.\n\nError: Next\n";
        assert_eq!(first_error(stderr), "Failed. It is gone.");
        assert_eq!(first_error("no version is set\n"), "no version is set");
    }
}
