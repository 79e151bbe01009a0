//! `tfshape fmt`

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::arguments::Fmt;
use super::diff::Differ;
use super::report::{self, Entry};
use super::{Status, secrecy, terminal, write};
use crate::diagnostic::FilePath;
use crate::limits;
use crate::syntax::{FileKind, SourceFile, Style, is_formatted_by_terraform};
use crate::workspace::{self, Batch, Change, Error, Exclusions, Options, Styles};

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
    let (mut styles, mut worst) = (Styles::default(), Status::Clean);
    let (mut changes, mut broken) = (Vec::new(), Vec::new());
    for path in files {
        let name = terminal::file_name(&path);
        let text = match workspace::read_text(&path) {
            Ok(text) => text,
            Err(why) => {
                worst = failed(&Error(format!("{name}: {}", why.summary)));
                continue;
            }
        };
        let file = SourceFile::parse(path, text);
        match styles.in_project(&file) {
            Style::Template => terminal::note(terminal::one_line(&format!("Left {name} as it is: it is a template."))),
            style => match style.apply(&file.text) {
                Some(after) if *after == *file.text => {}
                Some(after) => changes.push(Change { path: file.path, before: file.text, after: after.into() }),
                None => broken.push(file),
            },
        }
    }

    // Only its module knows which values of a file are secret, and it must be asked before any file changes.
    let shown = changes.iter().filter(|_| arguments.diff).map(|change| &change.path);
    let shown = shown.chain(broken.iter().map(|file| &file.path));
    let in_modules = shown.filter(|path| FileKind::of(path).is_some());
    let paths: Vec<PathBuf> = in_modules.map(|path| path.to_path_buf()).collect();
    let batch = (!paths.is_empty()).then(|| Batch::new(&paths, Options::default()).ok()).flatten();
    let differ = Differ::new(batch.as_ref(), changes.iter().filter(|_| arguments.diff));
    worst = worst.max(refuse(batch.as_ref(), &broken));
    for change in &changes {
        worst = worst.max(save(change, &differ, arguments).unwrap_or_else(|error| failed(&error)));
    }
    Ok(worst)
}

fn failed(error: &Error) -> Status {
    terminal::complain(error);
    Status::Failed
}

/// As Terraform does, this skips hidden files and folders, and takes no notice of git.
fn find_files(path: &Path, exclusions: Arc<Exclusions>) -> Result<Vec<FilePath>, Error> {
    let unreadable = |error: &dyn std::fmt::Display| Error(format!("cannot read {}: {error}", path.display()));
    let root = dunce::canonicalize(path).map_err(|error| unreadable(&error))?;
    if !root.is_dir() {
        if !is_formatted_by_terraform(path) && path.extension().is_none_or(|extension| extension != "hcl") {
            return Err(Error(format!("cannot format {}: it is no .tf, .tofu, .tfvars or .hcl file", path.display())));
        }
        return Ok(vec![workspace::real_file(path)]);
    }
    let (mut files, terragrunt) = (Vec::new(), std::cell::LazyCell::new(|| workspace::terragrunt_files(path)));
    let mut walker = ignore::WalkBuilder::new(root);
    walker.standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp);
    walker.filter_entry(move |entry| {
        !(entry.file_type().is_some_and(|kind| kind.is_dir()) && exclusions.has_folder(entry.path()))
    });
    for entry in walker.build() {
        let path = entry.map_err(|error| unreadable(&error))?.into_path();
        let is_of_terragrunt = || path.extension().is_some_and(|it| it == "hcl") && terragrunt.contains(&*path);
        if (is_formatted_by_terraform(&path) || is_of_terragrunt()) && !path.is_dir() {
            files.push(path.into());
        }
    }
    Ok(files)
}

fn save(change: &Change, differ: &Differ, arguments: &Fmt) -> Result<Status, Error> {
    if !arguments.check {
        write::replace(std::slice::from_ref(change))?;
    }
    terminal::print(|out| {
        writeln!(out, "{}", terminal::one_line(&terminal::file_name(&change.path)))?;
        if arguments.diff { differ.write(out, change) } else { Ok(()) }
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
    let (path, before): (FilePath, Arc<str>) = (Path::new("<stdin>").into(), text.into());
    let Some(after) = Style::Terraform.apply(&before) else {
        return Ok(refuse(None, &[SourceFile::parse(path, before)]));
    };
    let change = Change { path, before, after: after.into() };
    let differs = change.before != change.after;
    terminal::print(|out| match arguments {
        Fmt { diff: true, .. } if differs => Differ::new(None, [&change]).write(out, &change),
        Fmt { diff: true, .. } | Fmt { check: true, .. } => Ok(()),
        _ if io::stdout().is_terminal() => out.write_all(terminal::printable(&change.after).as_bytes()),
        _ => out.write_all(change.after.as_bytes()),
    })?;
    Ok(if arguments.check && differs { Status::Findings } else { Status::Clean })
}

/// Writes the syntax errors of files to standard error.
fn refuse(batch: Option<&Batch>, broken: &[SourceFile]) -> Status {
    let files: FxHashMap<&FilePath, &SourceFile> = broken.iter().map(|file| (&file.path, file)).collect();
    let texts = broken.iter().map(|file| (file.path.clone(), file.text.clone())).collect();
    let entries = secrecy::of_files(batch, &texts, |secrets, path| Entry::of_syntax_errors(files[path], secrets));
    let refuse_one = |file: &SourceFile| {
        entries[&file.path][0].iter().for_each(|entry| terminal::note(report::text::render(entry, true)));
        failed(&Error(format!("did not format {}: it has syntax errors", terminal::file_name(&file.path))))
    };
    broken.iter().map(refuse_one).fold(Status::Clean, Status::max)
}
