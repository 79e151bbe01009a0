//! Asking git what it tracks, without letting a repository run anything.

use std::path::Path;
use std::process::{Command, Stdio};

/// The paths in the index, relative to the work tree and with `/` between their parts. An error is git's reason.
pub fn tracked_files(work_tree: &Path) -> Result<Vec<String>, String> {
    let mut git = Command::new("git");
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_")) {
        git.env_remove(name);
    }
    // Reading the index can run two things that a repository configures: its file system monitor, and the transport
    // that a partial clone fetches with. Starting outside it keeps a relative `PATH` entry from leading into it.
    git.env("GIT_ALLOW_PROTOCOL", "")
        .current_dir(work_tree.ancestors().last().unwrap_or(work_tree))
        .arg("-C")
        .arg(work_tree)
        .args(["--git-dir=.git", "--work-tree=.", "-c", "core.fsmonitor=", "ls-files", "-z"])
        .stdin(Stdio::null());
    let output = git.output().map_err(|error| error.to_string())?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("it failed").to_owned());
    }
    Ok(String::from_utf8_lossy(&output.stdout).split_terminator('\0').map(str::to_owned).collect())
}

/// In a submodule or a linked work tree, `.git` is a file that says where the index is.
pub fn has_index(folder: &Path) -> bool {
    let git = folder.join(".git");
    git.is_file() || git.join("index").exists()
}
