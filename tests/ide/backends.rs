//! That the backends which are offered are the real ones.

use regex::Regex;

use crate::editor::Editor;
use crate::support::{Project, Run};

/// `init` reads the whole block first, so with this in it no backend is ever configured.
const STOP: &str = "nothing_has_this = 1";

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn each_tool_rejects_the_offered_arguments_that_are_reported_and_no_other() {
    let mut editor = Editor::main("‸");
    let backends = editor.labels("terraform {\n  backend \"‸\" {}\n}\n");
    assert_eq!(backends.len(), 12);
    let rejection =
        Regex::new(r"Error: (?:Unsupported (?:argument|block type)|\w+ backend type)\s+on \S+ line (\d+)").unwrap();
    for backend in backends {
        let text = |items: &str| format!("terraform {{\n  backend \"{backend}\" {{\n{items}\n  }}\n}}\n");
        let mut items = vec![STOP.to_owned()];
        for name in editor.labels(&text("‸")).iter().filter(|label| !label.contains(' ')) {
            let is_block = editor.inserted(&text("‸"), name).starts_with(&format!("{name} {{"));
            items.push(format!("{name} {}", if is_block { "{}" } else { "= null" }));
        }
        let text = text(&items.join("\n"));
        let for_terraform = format!("{text}terraform {{\n  required_version = \"~> 1.15\"\n}}\n");
        for (program, file, text) in [("terraform", "main.tf", for_terraform), ("tofu", "main.tofu", text)] {
            let project = Project::new(&[(file, &text)]);
            let said = Run::of(project.lab_command(program).args(["init", "-no-color"])).expect_status(1).stderr;
            let theirs = rejection.captures_iter(&said).map(|found| found[1].parse().unwrap());
            let found = project.check(&[]).into_iter().filter(|it| it.code.starts_with("unknown-"));
            let [theirs, ours] =
                [theirs.collect(), found.map(|it| it.range.start.line).collect()].map(|mut lines: Vec<usize>| {
                    lines.sort_unstable();
                    // Nothing is read inside a backend that the tool lacks.
                    lines.truncate(if lines[0] == 2 { 1 } else { lines.len() });
                    lines.into_iter().map(|line| text.lines().nth(line - 1).unwrap()).collect::<Vec<_>>()
                });
            assert_eq!(ours, theirs, "{backend} in {program}");
        }
    }
}

#[test]
fn no_dynamic_block_is_offered_where_terraform_expands_none() {
    let labels = Editor::main("").labels("terraform {\n  cloud {\n    ‸\n  }\n}\n");
    assert_eq!(labels, ["hostname", "organization", "token", "workspaces"]);
}
