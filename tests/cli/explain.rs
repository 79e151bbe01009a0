//! Runs the examples of `docs/diagnostics.md`.

use crate::assert_refused;
use crate::support::{Diagnostic, Project, briefs};

const PAGE: &str = include_str!("../../docs/diagnostics.md");
const NEED_A_PROVIDER: [&str; 2] = ["provider-failed", "provider-validation"];

struct Example {
    code: &'static str,
    broken: Vec<(&'static str, String)>,
    fixed: Vec<(&'static str, String)>,
    /// The arguments of the command that is said to write the fixed form.
    command: Option<&'static str>,
}

fn examples() -> impl Iterator<Item = Example> {
    let files = |block: &'static str| match block.strip_prefix("# file: ") {
        None => vec![("main.tf", block.to_owned())],
        Some(named) => {
            let files = named.split("\n# file: ").map(|file| file.split_once('\n').unwrap());
            files.map(|(path, text)| (path, text.to_owned())).collect()
        }
    };
    PAGE.split("\n## ").skip(1).map(move |section| {
        let mut blocks = section.split("```hcl\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        let broken = blocks.next().unwrap();
        let command = section.split_once("After `tfshape ").map(|(_, rest)| rest.split('`').next().unwrap());
        let code = section.lines().next().unwrap();
        Example { code, broken: files(broken), fixed: files(blocks.next().unwrap_or(broken)), command }
    })
}

impl Example {
    fn project(&self) -> Project {
        let project = Project::new(&[]);
        for (path, text) in &self.broken {
            match self.code {
                "unreadable-file" => project.write(path, text.chars().map(|it| it as u8).collect::<Vec<_>>()),
                _ => project.write(path, text.replace('…', &("[".repeat(300) + &"]".repeat(300)))),
            }
        }
        project
    }

    fn report(&self, project: &Project) -> Vec<Diagnostic> {
        if self.code.starts_with("state-") {
            return project
                .run(&["upgrade", "azuread", "--state", "terraform.tfstate", "--format", "json"])
                .diagnostics();
        }
        // This makes a hint show.
        project.write("tfshape.toml", format!("[severity]\n{} = \"warning\"\n", self.code));
        project.check(&[])
    }

    /// What is wrong with the example, if anything.
    fn fault(&self, project: &Project, mend: impl FnOnce()) -> Option<String> {
        let found = self.report(project);
        if found.is_empty() || found.iter().any(|diagnostic| diagnostic.code != self.code) {
            return Some(format!("{}: the example gives {:?}", self.code, briefs(&found)));
        }
        if let Some(command) = self.command {
            project.run(&command.split(' ').collect::<Vec<_>>());
            if let Some((path, _)) = self.fixed.iter().find(|(path, text)| project.read(path) != *text) {
                return Some(format!("{}: the fix gives\n{}", self.code, project.read(path)));
            }
        }
        self.fixed.iter().for_each(|(path, text)| project.write(path, text));
        mend();
        let left = self.report(project);
        (!left.is_empty()).then(|| format!("{}: the fixed form gives {:?}", self.code, briefs(&left)))
    }
}

#[test]
fn each_example_gives_its_code_and_its_fixed_form_is_clean() {
    let plain = examples().filter(|example| !NEED_A_PROVIDER.contains(&example.code));
    let faults: Vec<String> = plain.filter_map(|example| example.fault(&example.project(), || ())).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[cfg(unix)]
#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn so_do_the_examples_that_need_a_provider() {
    use std::os::unix::fs::PermissionsExt;

    for example in examples().filter(|example| NEED_A_PROVIDER.contains(&example.code)) {
        let project = example.project();
        project.terraform_init();
        if example.code == "provider-failed" {
            // The platform's folder is a link into the lab, so it is replaced and not written through.
            let only_entry = |folder: std::path::PathBuf| folder.read_dir().unwrap().next().unwrap().unwrap().path();
            let platform =
                only_entry(only_entry(project.path(".terraform/providers/registry.terraform.io/hashicorp/random")));
            std::fs::remove_dir_all(&platform).unwrap();
            let binary = platform.join("terraform-provider-random");
            project.write(&binary, b"\x7fELF");
            std::fs::set_permissions(binary, std::fs::Permissions::from_mode(0o755)).unwrap();
        }
        let reinstall = || {
            std::fs::remove_dir_all(project.path(".terraform")).unwrap();
            project.terraform_init();
        };
        assert_eq!(example.fault(&project, reinstall), None);
    }
}

#[test]
fn the_page_has_one_section_for_each_code_and_explain_prints_it() {
    let project = Project::new(&[]);
    let list = project.run(&["explain"]).expect_status(0).stdout;
    let listed: Vec<(&str, &str)> = list.lines().map(|line| line.split_once(' ').unwrap()).collect();
    assert_eq!(Vec::from_iter(listed.iter().map(|(code, _)| *code)), Vec::from_iter(examples().map(|it| it.code)));
    assert!(listed.iter().all(|(_, meaning)| meaning.ends_with('.')), "{list}");

    let text = project.run(&["explain", "map-as-blocks"]).expect_status(0).stdout;
    assert!(text.starts_with("map-as-blocks\n\nA map is written") && text.contains("\n      filter {\n"), "{text}");
    assert!(!text.contains("```") && !text.contains("invalid-argument"), "{text}");
    assert_refused(project.run(&["explain", "map-as-block"]), "Did you mean `map-as-blocks`?");
}
