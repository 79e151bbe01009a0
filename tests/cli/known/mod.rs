//! The rules on known provider changes and defects.

mod defects;
mod deprecations;
mod helm;
mod json;
mod renames;
mod versions;

use crate::support::{Diagnostic, Project, briefs};

/// The diagnostics, with the hints of one code among them.
fn with_hints(project: &Project, code: &str) -> Vec<Diagnostic> {
    project.write("tfshape.toml", format!("[severity]\n{code} = \"warning\"\n"));
    let diagnostics = project.check(&[]);
    std::fs::remove_file(project.path("tfshape.toml")).unwrap();
    diagnostics
}

/// Applies a fix as an editor would, and returns the new `main.tf`.
#[track_caller]
fn pick(project: &Project, diagnostics: &[Diagnostic], title: &str) -> String {
    let fix = diagnostics.iter().flat_map(|diagnostic| &diagnostic.fixes).find(|fix| fix.title.contains(title));
    for edit in fix.unwrap_or_else(|| panic!("no fix is titled {title:?}: {diagnostics:#?}")).edits.iter().rev() {
        let mut text = project.read(&edit.range.filename);
        text.replace_range(edit.range.start.byte..edit.range.end.byte, &edit.text);
        project.write(&edit.range.filename, text);
    }
    assert_eq!(briefs(&project.check(&[])), [""; 0], "{}", project.read("main.tf"));
    project.read("main.tf")
}

/// Runs `fix`, which must leave no error and no warning, and returns the new `main.tf`.
#[track_caller]
fn fixed(project: &Project, arguments: &[&str]) -> String {
    project.fix(arguments);
    assert_eq!(briefs(&project.check(&[])), [""; 0], "{}", project.read("main.tf"));
    project.read("main.tf")
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "this part:\n{part}\nis not in:\n{text}");
}
