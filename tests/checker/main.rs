//! What the checker reports, and that Terraform agrees.

mod case;
#[path = "../support/mod.rs"]
mod support;

use case::{Case, Judge};
use rayon::prelude::*;
use support::{Diagnostic, Project, Run};

/// Runs `faults_of` on every case, and fails with all that it returns.
fn for_each_case(faults_of: impl Fn(&Case) -> Vec<String> + Sync) {
    let cases = Case::all();
    let titled =
        |case: &Case| faults_of(case).into_iter().map(|fault| format!("{}: {fault}", case.title)).collect::<Vec<_>>();
    let faults: Vec<String> = cases.par_iter().flat_map(titled).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

fn differences(case: &Case, mut found: Vec<Diagnostic>) -> Vec<String> {
    let mut faults = Vec::new();
    for expected in &case.expected {
        match found.iter().position(|diagnostic| expected.matches(diagnostic)) {
            Some(position) => drop(found.remove(position)),
            None => faults.push(format!("missing {expected:?}")),
        }
    }
    let columns = |it: &Diagnostic| it.range.start.column..it.range.end.column;
    faults.extend(
        found.iter().map(|extra| format!("unexpected {} at {:?}: {}", extra.brief(), columns(extra), extra.message())),
    );
    faults
}

#[test]
fn each_case_gets_its_diagnostics_and_no_other() {
    for_each_case(|case| differences(case, case.project(str::to_owned).check(&[])));
}

#[test]
fn windows_line_endings_change_nothing() {
    for_each_case(|case| differences(case, case.project(|text| text.trim_end().replace('\n', "\r\n")).check(&[])));
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn terraform_rejects_the_errors_and_nothing_else() {
    for_each_case(|case| {
        let project = case.project(str::to_owned);
        let program = if case.judge == Judge::Tofu { "tofu" } else { "terraform" };
        let run = |arguments: &[&str]| Run::of(project.lab_command(program).args(arguments));
        let plugins = format!("-plugin-dir={}", support::lab().join("plugins").display());
        if case.judge == Judge::Init {
            let said = run(&["init", "-input=false", "-no-color", &plugins]).stderr;
            let mut unconfirmed = case.expected.iter().filter(|it| !said.contains(&format!("on {} line", it.file)));
            return Vec::from_iter(unconfirmed.next().map(|it| format!("`init` does not reject {it:?}: {said}")));
        }
        let initialised = run(&["init", "-backend=false", &plugins]).status == 0;
        let query = case.files.iter().any(|(path, _)| path.ends_with(".tfquery.hcl")).then_some("-query");
        let mut theirs = run(&Vec::from_iter(["validate", "-json"].into_iter().chain(query))).diagnostics();
        theirs.retain(Diagnostic::is_error);

        let mut ours =
            case.expected.iter().filter(|expected| expected.severity == "error" && !expected.is_of_plan).peekable();
        let fault = match (case.judge, ours.peek()) {
            (Judge::Plan, _) if !theirs.is_empty() || run(&["plan"]).status == 0 => "only a plan should fail",
            (Judge::Rejected, _) if initialised && theirs.is_empty() => "it is accepted",
            (Judge::Validate | Judge::Tofu, None) if !theirs.is_empty() => "it is rejected",
            (Judge::Validate | Judge::Tofu, _) => {
                let is_confirmed = |file: &str, line: usize| {
                    theirs.iter().any(|it| {
                        it.range.filename == file && (it.range.start.line..=it.range.end.line).contains(&line)
                    })
                };
                let unconfirmed = ours.filter(|error| !is_confirmed(&error.file, error.line));
                return unconfirmed.map(|error| format!("{program} has no error for {error:?}")).collect();
            }
            _ => return Vec::new(),
        };
        vec![format!("{fault}: {:?}", theirs.iter().map(|it| (it.brief(), it.message())).collect::<Vec<_>>())]
    });
}

#[test]
fn only_the_first_unknown_names_get_a_suggestion() {
    let outputs: String = (0..300).map(|number| format!("output \"o{number}\" {{ value = var.regoin }}\n")).collect();
    let found = Project::new(&[("main.tf", &format!("variable \"region\" {{}}\n{outputs}"))]).check(&[]);
    let suggested = found.iter().filter(|diagnostic| diagnostic.message().contains("Did you mean `region`?"));
    assert_eq!((found.len(), suggested.count()), (300, 200));
}

/// No case, since the lab's OpenTofu is older.
#[test]
fn opentofu_1_12_is_accepted() {
    let native = r#"
language {
  edition     = tofu2024
  experiments = []
  compatible_with {
    opentofu = ">= 1.12"
    other    = ["anything"]
  }
}
variable "keep" {
  type  = bool
  const = true
}
resource "terraform_data" "a" {
  lifecycle {
    prevent_destroy = var.keep
    destroy         = false
  }
}
"#;
    let json = r#"{"language": {"edition": "tofu2024", "compatible_with": {"opentofu": ">= 1.12"}}}"#;
    let codes = |text: &str| -> Vec<String> {
        let found = Project::new(&[("main.tf", text), ("more.tofu.json", json)]).check(&[]);
        found.into_iter().map(|it| it.code).collect()
    };
    assert_eq!(codes(native), [""; 0]);
    let wrong = native.replace(">= 1.12", "newest").replace("var.keep", "var.gone");
    assert_eq!(codes(&wrong), ["invalid-version", "undeclared-reference"]);
}
