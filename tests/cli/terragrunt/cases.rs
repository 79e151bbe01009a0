//! Runs `cases.txt`, and holds it against Terragrunt.

use std::collections::BTreeMap;
use std::process::Command;

use crate::support::{Project, Run, as_on_windows, briefs, lab, repository};

const MARK: &str = " #! ";

struct Case {
    title: String,
    files: BTreeMap<String, String>,
    fixed: BTreeMap<String, String>,
}

fn cases() -> Vec<Case> {
    let text = std::fs::read_to_string(repository("tests/cli/terragrunt/cases.txt")).unwrap();
    let files = |text: &str, start: &str| -> BTreeMap<String, String> {
        let each = text.split(start).skip(1).map(|file| file.split_once('\n').unwrap_or((file, "")));
        each.map(|(path, text)| (path.to_owned(), format!("{}\n", text.trim_end()))).collect()
    };
    let mut parts = text.split("\n=== ");
    let shared = files(parts.next().unwrap(), "\n--- ");
    let case = |text: &str| Case {
        title: text.lines().next().unwrap().to_owned(),
        files: shared.clone().into_iter().chain(files(text.split("\n+++ ").next().unwrap(), "\n--- ")).collect(),
        fixed: files(text, "\n+++ "),
    };
    parts.map(case).collect()
}

impl Case {
    fn project(&self, save: fn(&str) -> String) -> Project {
        let project = Project::new(&[]);
        for (path, text) in &self.files {
            let lines = text.lines().map(|line| format!("{}\n", line.split(MARK).next().unwrap()));
            project.write(path, save(&String::from_iter(lines)));
        }
        project
    }

    fn wanted(&self) -> Vec<String> {
        let lines = self.files.iter().flat_map(|(path, text)| text.lines().zip(1..).map(move |line| (path, line)));
        lines.filter_map(|(path, (line, at))| Some(format!("{path}:{at} {}", line.split_once(MARK)?.1))).collect()
    }

    fn is(&self, word: &str) -> bool {
        self.title.split(':').next().unwrap().contains(word)
    }

    fn plan(&self, project: &Project) -> Run {
        if self.is("applied") {
            Run::of(terragrunt(project, "store").args(["apply", "-auto-approve"])).expect_status(0);
        }
        match self.is("stack") {
            true => Run::of(terragrunt(project, "live").args(["stack", "run", "plan"])),
            false => Run::of(terragrunt(project, "app").arg("plan")),
        }
    }
}

pub fn terragrunt(project: &Project, folder: &str) -> Command {
    let mut command = project.lab_command("terragrunt");
    command.current_dir(project.path(folder)).env("TG_TF_PATH", lab().join("env/bin/terraform"));
    command.env("TG_NON_INTERACTIVE", "true").env("TG_NO_COLOR", "true").env("XDG_CACHE_HOME", project.cache());
    command
}

fn assert_each(fault: impl Fn(&Case) -> Option<String>) {
    let cases = cases();
    let faults: Vec<_> = cases.iter().filter_map(|case| Some(format!("{}: {}", case.title, fault(case)?))).collect();
    assert!(!cases.is_empty() && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_case_gives_its_diagnostics_however_it_is_saved() {
    for save in [str::to_owned, as_on_windows] {
        assert_each(|case| {
            let found = case.project(save).check(&[]);
            let mut briefs = briefs(&found);
            briefs.sort();
            (briefs != case.wanted())
                .then(|| format!("{briefs:?} {:?}", Vec::from_iter(found.iter().map(|it| it.message()))))
        });
    }
}

#[test]
fn fixes_give_their_texts_and_leave_nothing_to_report() {
    assert_each(|case| {
        let (path, wanted) = case.fixed.first_key_value()?;
        let project = case.project(str::to_owned);
        project.fix(&["--unsafe"]);
        (project.read(path) != *wanted || !project.check(&[]).is_empty()).then(|| project.read(path))
    });
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn terragrunt_fails_where_there_is_an_error_and_takes_each_fix() {
    assert_each(|case| {
        let project = case.project(str::to_owned);
        let (run, has_error) = (case.plan(&project), case.wanted().iter().any(|it| it.contains(" error ")));
        if (run.status != 0) != case.is("fails") || has_error && run.status == 0 {
            return Some(run.to_string());
        }
        case.fixed.iter().for_each(|(path, text)| project.write(path, text));
        (!case.fixed.is_empty()).then(|| case.plan(&project)).filter(|run| run.status != 0).map(|run| run.to_string())
    });
}
