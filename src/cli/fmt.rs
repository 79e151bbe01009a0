//! `tfshape fmt`

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::arguments::Fmt;
use super::report::{self, Entry};
use super::{Status, diff, terminal, write};
use crate::diagnostic::FilePath;
use crate::limits;
use crate::syntax::{self, SourceFile};
use crate::workspace::{self, Change, Error, Exclusions};

/// What Terraform and OpenTofu format when they search a folder.
const SEARCHED: [&str; 7] = [".tf", ".tfvars", ".tftest.hcl", ".tfmock.hcl", ".tfquery.hcl", ".tofu", ".tofutest.hcl"];

pub fn run(arguments: &Fmt) -> Result<Status, Error> {
    let is_stdin = |path: &PathBuf| path.as_os_str() == "-";
    match arguments.paths.as_slice() {
        [only] if is_stdin(only) => return format_stdin(arguments),
        paths if paths.iter().any(is_stdin) => return Err(Error("`-` cannot be given with other paths".into())),
        _ => {}
    }
    let mut files = indexmap::IndexSet::new();
    let exclusions = Arc::<Exclusions>::default();
    for path in &arguments.paths {
        for file in find_files(path, exclusions.clone())? {
            match exclusions.has_file(&file) {
                Ok(true) => continue,
                Ok(false) => {}
                Err(error) if path.is_dir() => return Err(error),
                // The user named this very file, so broken settings do not stand in its way.
                Err(error) => tracing::warn!("{error}"),
            }
            files.insert(file);
        }
    }
    let mut worst = Status::Clean;
    for path in files {
        worst = worst.max(format_file(path, arguments).unwrap_or_else(|error| {
            terminal::complain(&error);
            Status::Failed
        }));
    }
    Ok(worst)
}

/// As Terraform does, this skips hidden files and folders, and takes no notice of git.
fn find_files(path: &Path, exclusions: Arc<Exclusions>) -> Result<Vec<FilePath>, Error> {
    let unreadable = |error: &dyn std::fmt::Display| Error(format!("cannot read {}: {error}", path.display()));
    let is_searched = |path: &Path| SEARCHED.iter().any(|suffix| path.to_string_lossy().ends_with(suffix));
    let root = dunce::canonicalize(path).map_err(|error| unreadable(&error))?;
    if !root.is_dir() {
        if !is_searched(path) && path.extension().is_none_or(|extension| extension != "hcl") {
            return Err(Error(format!("cannot format {}: it is no .tf, .tofu, .tfvars or .hcl file", path.display())));
        }
        return Ok(vec![std::path::absolute(path).map_err(|error| unreadable(&error))?.into()]);
    }
    let mut files = Vec::new();
    let mut walker = ignore::WalkBuilder::new(root);
    walker.standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp);
    walker.filter_entry(move |entry| {
        !(entry.file_type().is_some_and(|kind| kind.is_dir()) && exclusions.has_folder(entry.path()))
    });
    for entry in walker.build() {
        let path = entry.map_err(|error| unreadable(&error))?.into_path();
        if is_searched(&path) && !path.is_dir() {
            files.push(path.into());
        }
    }
    Ok(files)
}

fn format_file(path: FilePath, arguments: &Fmt) -> Result<Status, Error> {
    let name = terminal::file_name(&path);
    let text = workspace::read_text(&path).map_err(|why| Error(format!("{name}: {}", why.summary)))?;
    let Some(change) = format(path, text) else { return Ok(Status::Failed) };
    if change.before == change.after {
        return Ok(Status::Clean);
    }
    if !arguments.check {
        write::replace(std::slice::from_ref(&change))?;
    }
    terminal::print(|out| {
        writeln!(out, "{}", terminal::one_line(&name))?;
        if arguments.diff { diff::write(out, &change) } else { Ok(()) }
    })?;
    Ok(if arguments.check { Status::Findings } else { Status::Clean })
}

fn format_stdin(arguments: &Fmt) -> Result<Status, Error> {
    let mut bytes = Vec::new();
    let unreadable = |error: &dyn std::fmt::Display| Error(format!("cannot read standard input: {error}"));
    io::stdin().take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|error| unreadable(&error))?;
    if bytes.len() > limits::FILE_BYTES {
        return Err(unreadable(&format_args!("it is larger than the limit of {} MiB", limits::FILE_BYTES >> 20)));
    }
    let text = String::from_utf8(bytes).map_err(|error| unreadable(&error))?;
    let Some(change) = format(Path::new("<stdin>").into(), text.into()) else { return Ok(Status::Failed) };
    let differs = change.before != change.after;
    terminal::print(|out| match arguments {
        Fmt { diff: true, .. } if differs => diff::write(out, &change),
        Fmt { diff: true, .. } | Fmt { check: true, .. } => Ok(()),
        _ if io::stdout().is_terminal() => out.write_all(terminal::printable(&change.after).as_bytes()),
        _ => out.write_all(change.after.as_bytes()),
    })?;
    Ok(if arguments.check && differs { Status::Findings } else { Status::Clean })
}

/// Nothing if the text has syntax errors, which go to standard error.
fn format(path: FilePath, before: Arc<str>) -> Option<Change> {
    if let Some(after) = syntax::format(&before) {
        return Some(Change { path, before, after: after.into() });
    }
    let file = SourceFile::parse(path, before);
    for entry in Entry::locate(&file.errors, |_| Some(file.text.clone())) {
        terminal::note(report::text::render(&entry, true));
    }
    terminal::complain(&Error(format!("did not format {}: it has syntax errors", terminal::file_name(&file.path))));
    None
}
