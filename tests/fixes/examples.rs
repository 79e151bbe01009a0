//! Runs every example, and holds each to what all fixes promise.

use std::fs;

use rayon::prelude::*;

use crate::editor;
use crate::page::{self, Example, Files, Kind, PAGES};
use crate::support::{Diagnostic, Project, briefs, repository};

#[test]
fn the_manual_shows_what_happens() {
    run_page(PAGES[0]);
}

#[test]
fn corner_cases_of_blocks() {
    run_page(PAGES[1]);
}

#[test]
fn corner_cases_of_values() {
    run_page(PAGES[2]);
}

fn run_page(path: &str) {
    let written = fs::read_to_string(repository(path)).unwrap();
    let examples = page::examples(&written);
    assert!(!examples.is_empty());
    let results: Vec<(Example, Vec<String>)> = examples.par_iter().map(run).collect();
    let mut actual = written.clone();
    for (result, _) in results.iter().rev() {
        actual.replace_range(result.place.clone(), &result.to_string());
    }
    let mut faults = Vec::new();
    let is_blessing = std::env::var_os("TFSHAPE_BLESS").is_some();
    for (example, (result, broken)) in examples.iter().zip(&results) {
        faults.extend(broken.iter().map(|promise| format!("{}: {promise}", example.heading)));
        if result != example && !is_blessing {
            faults.push(format!("{}: the result differs\n{result}", example.heading));
        }
    }
    if is_blessing {
        fs::write(repository(path), actual).unwrap();
    }
    assert!(faults.is_empty(), "{path}\n{}", faults.join("\n"));
}

pub fn project_of(files: &Files) -> Project {
    Project::new(&files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>())
}

fn read_back(project: &Project, files: &Files) -> Files {
    files.keys().map(|path| (path.clone(), project.read(path))).collect()
}

/// The files once the example's fix is applied, and the title that was picked if it is one on request.
fn apply(example: &Example, files: &Files) -> (Files, Option<String>) {
    let project = project_of(files);
    let mut picked = None;
    match example.kind {
        Kind::OnRequest => picked = Some(editor::pick(&project, files, &example.title)),
        Kind::Safe => drop(project.fix(&[])),
        Kind::Unsafe | Kind::NoFix => drop(project.fix(&["--unsafe"])),
    }
    (read_back(&project, files), picked)
}

/// What really happens, and the promises that it breaks.
fn run(example: &Example) -> (Example, Vec<String>) {
    let (after, picked) = apply(example, &example.before);
    let mut broken = Vec::new();
    let mut promise = |is_kept: bool, otherwise: String| broken.extend((!is_kept).then_some(otherwise));
    let (old, new) = (project_of(&example.before), project_of(&after));
    let (found, left) = (old.check(&[]), new.check(&[]));
    let preferred = found.iter().flat_map(|diagnostic| &diagnostic.fixes).find(|fix| fix.preferred);
    let title = picked.or(preferred.map(|fix| fix.title.clone())).unwrap_or_default();
    if example.kind == Kind::NoFix {
        promise(!found.is_empty() && after == example.before, "there should be a diagnostic and no fix".into());
        return (Example { after, ..example.clone() }, broken);
    }
    promise(after != example.before, format!("nothing was fixed of {:?}", briefs(&found)));
    let is_to_fill_in = |it: &Diagnostic| it.code == "missing-argument" && title.ends_with("to fill in");
    promise(left.iter().all(is_to_fill_in), format!("this is left: {:?}", briefs(&left)));
    for diagnostic in &found {
        promise(diagnostic.fixes.iter().filter(|fix| fix.preferred).count() <= 1, "two fixes are preferred".into());
    }
    for (path, text) in &example.before {
        for comment in comments(text) {
            let is_kept = after[path].matches(comment).count() >= text.matches(comment).count();
            promise(is_kept, format!("the comment {comment:?} was lost"));
        }
    }
    let is_formatted = |project: &Project| project.run(&["fmt", "--check"]).status == 0;
    promise(!is_formatted(&old) || is_formatted(&new), "the result is not formatted".into());
    new.fix(&["--unsafe"]);
    promise(read_back(&new, &after) == after, "a second fix changes more".into());
    if example.kind == Kind::Unsafe {
        old.fix(&[]);
        promise(read_back(&old, &after) != after, "it is applied without `--unsafe`".into());
    }
    // Code with no indentation gives no sign of how it would be indented.
    let is_indented = example.before.values().any(|text| text.contains("\n "));
    for (style, restyle) in STYLES.into_iter().filter(|(style, _)| is_indented || !style.contains("tabs")) {
        let restyled = |files: &Files| files.iter().map(|(path, text)| (path.clone(), restyle(path, text))).collect();
        let (before, expected): (Files, Files) = (restyled(&example.before), restyled(&after));
        let (actual, _) = apply(example, &before);
        promise(actual == expected, format!("with {style} the result is {actual:?}"));
    }
    (Example { title, after, ..example.clone() }, broken)
}

type Restyle = fn(&str, &str) -> String;

const STYLES: [(&str, Restyle); 2] = [
    ("CRLF and tabs", |_, text| with_tabs(text).replace('\n', "\r\n")),
    ("a byte order mark and no final newline", |path, text| match path.ends_with(".json") {
        true => text.trim_end().to_owned(),
        false => format!("\u{feff}{}", text.trim_end()),
    }),
];

fn with_tabs(text: &str) -> String {
    let depth = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let line = |line: &str| format!("{}{}", "\t".repeat(depth(line) / 2), &line[depth(line) / 2 * 2..]);
    text.split_inclusive('\n').map(line).collect()
}

/// The first line of each comment, and of what looks like one.
fn comments(text: &str) -> Vec<&str> {
    let pattern = regex::Regex::new(r"# .*|// .*|/\*.*?(\*/|\n)").unwrap();
    pattern.find_iter(text).map(|comment| comment.as_str()).collect()
}
