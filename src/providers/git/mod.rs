//! Asking git what it tracks and what it holds, without letting a repository run anything.

mod checkout;

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

pub use checkout::Checkout;

fn git(work_tree: &Path) -> Command {
    let mut git = Command::new("git");
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_")) {
        git.env_remove(name);
    }
    // Reading can run two things that a repository configures: its file system monitor, and the transport that a
    // partial clone fetches with. Starting outside it keeps a relative `PATH` entry from leading into it.
    git.env("GIT_ALLOW_PROTOCOL", "")
        .current_dir(work_tree.ancestors().last().unwrap_or(work_tree))
        .arg("-C")
        .arg(work_tree)
        .args(["--git-dir=.git", "--work-tree=.", "-c", "core.fsmonitor="])
        .stdin(Stdio::null());
    git
}

/// What a command prints. An error is git's reason.
fn ask(work_tree: &Path, arguments: &[&str]) -> Result<String, String> {
    let output = git(work_tree).args(arguments).output().map_err(|error| format!("git cannot be run: {error}"))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("it failed").to_owned());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The paths in the index, relative to the work tree and with `/` between their parts.
pub fn tracked_files(work_tree: &Path) -> Result<Vec<String>, String> {
    Ok(ask(work_tree, &["ls-files", "-z"])?.split_terminator('\0').map(str::to_owned).collect())
}

/// A file, a link or a submodule of a revision.
pub struct TreeEntry {
    pub path: String,
    pub kind: EntryKind,
    pub object: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Link,
    Submodule,
}

pub fn tree(work_tree: &Path, revision: &str) -> Result<Vec<TreeEntry>, String> {
    let tree = ask(work_tree, &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{tree}}")])?;
    let entry = |line: &str| {
        let (facts, path) = line.split_once('\t')?;
        let kind = match facts.split(' ').next()? {
            "120000" => EntryKind::Link,
            "160000" => EntryKind::Submodule,
            _ => EntryKind::File,
        };
        Some(TreeEntry { path: path.to_owned(), kind, object: facts.rsplit(' ').next()?.to_owned() })
    };
    Ok(ask(work_tree, &["ls-tree", "-r", "-z", tree.trim()])?.split_terminator('\0').filter_map(entry).collect())
}

/// The commit at which `HEAD` and a revision parted.
pub fn merge_base(work_tree: &Path, revision: &str) -> Result<String, String> {
    let commit = ask(work_tree, &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])?;
    let base = ask(work_tree, &["merge-base", commit.trim(), "HEAD"]);
    base.map(|base| base.trim().to_owned()).map_err(|_| "no commit of this clone is in both it and `HEAD`".to_owned())
}

/// Hands `take` the contents of each entry, which must be no submodule.
pub fn read_entries(
    work_tree: &Path,
    entries: &[&TreeEntry],
    mut take: impl FnMut(&TreeEntry, &mut dyn Read) -> std::io::Result<()>,
) -> std::io::Result<()> {
    let mut command = git(work_tree);
    let mut child = command
        .args(["cat-file", "--batch"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    let mut output = BufReader::new(output);
    let read = entries.iter().try_for_each(|entry| {
        let mut header = String::new();
        writeln!(input, "{}", entry.object)?;
        output.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok());
        let size =
            size.ok_or_else(|| std::io::Error::other(format!("this clone lacks the contents of `{}`", entry.path)))?;
        let mut contents = (&mut output).take(size);
        take(entry, &mut contents)?;
        std::io::copy(&mut contents, &mut std::io::sink())?;
        output.read_line(&mut header).map(drop)
    });
    drop((input, output));
    child.wait()?;
    read
}

/// In a submodule or a linked work tree, `.git` is a file that says where the index is.
pub fn has_index(folder: &Path) -> bool {
    let git = folder.join(".git");
    git.is_file() || git.join("index").exists()
}
