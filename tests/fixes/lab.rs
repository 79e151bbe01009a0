//! Real Terraform judges what the fixes write.

use std::fs;

use crate::cases;
use crate::examples::project_of;
use crate::page::{self, Example, Files, Kind, PAGES};
use crate::support::{Project, repository};

fn examples() -> impl Iterator<Item = Example> {
    let pages = PAGES.iter().map(|path| fs::read_to_string(repository(path)).unwrap());
    pages.flat_map(|page| page::examples(&page)).filter(|example| example.kind != Kind::NoFix)
}

/// Validates many modules in one run, since starting a large provider takes seconds.
fn assert_valid(modules: impl Iterator<Item = (String, Files)>) {
    let variable = regex::Regex::new(r#"(?m)^variable "(\w+)"|"variable": \{"(\w+)""#).unwrap();
    let project = Project::new(&[]);
    let mut root = String::from("variable \"unknown\" {}\n");
    for (name, files) in modules {
        let folder: String = name.chars().map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }).collect();
        root += &format!("module \"m_{folder}\" {{\n  source = \"./{folder}\"\n");
        for (path, text) in &files {
            project.write(format!("{folder}/{path}"), text);
            for declared in variable.captures_iter(text).filter(|_| !path.contains('/')) {
                root += &format!("  {} = var.unknown\n", declared.get(1).or(declared.get(2)).unwrap().as_str());
            }
        }
        root += "}\n";
    }
    project.write("main.tf", root);
    project.terraform_init();
    let errors = project.terraform_validate().into_iter().filter(|diagnostic| diagnostic.is_error());
    let errors: Vec<String> = errors.map(|error| format!("{} {}", error.brief(), error.message())).collect();
    assert!(errors.is_empty(), "{}", errors.join("\n"));
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn terraform_validates_the_fixed_examples() {
    // Where a value is left for the user to fill in, the provider may well refuse the stand-in.
    let complete = examples().filter(|example| !example.title.contains("fill"));
    assert_valid(complete.enumerate().map(|(index, example)| (format!("{index} {}", example.heading), example.after)));
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn terraform_validates_the_fixed_cases() {
    let fixed = cases::all().into_iter().filter(|case| case.mechanical_fix && case.can_be_validated()).map(|case| {
        let project = case.fixed();
        let paths = ignore::Walk::new(project.root()).map(|entry| entry.unwrap().into_path());
        let files = paths.filter(|path| path.is_file()).map(|path| {
            (path.strip_prefix(project.root()).unwrap().to_str().unwrap().replace('\\', "/"), project.read(&path))
        });
        (case.folder.file_name().unwrap().to_str().unwrap().to_owned(), files.collect())
    });
    assert_valid(fixed);
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn what_terraform_found_formatted_stays_so() {
    let is_formatted = |files: &Files| project_of(files).terraform(&["fmt", "-check", "-recursive"]).status == 0;
    let formatted: Vec<Example> = examples().filter(|example| is_formatted(&example.before)).collect();
    assert!(!formatted.is_empty());
    for example in formatted {
        assert!(is_formatted(&example.after), "{}", example.heading);
    }
}
