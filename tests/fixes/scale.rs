//! Thousands of mistakes in one file are mended in one run, which has a bounded number of rounds.

use crate::support::Project;

const MANY: usize = 2_000;

fn repeated(line: impl Fn(usize) -> String) -> String {
    (0..MANY).map(line).collect()
}

#[test]
fn every_value_of_a_large_map() {
    let values = |before: &str, after: &str| {
        format!("zones = {{\n{}}}\n", repeated(|index| format!("  k{index:04} = {before}\"a\"{after} # note\n")))
    };
    let variable = "variable \"zones\" {\n  type = map(list(string))\n}\n";
    let project = Project::new(&[("main.tf", variable), ("terraform.tfvars", &values("", ""))]);
    project.fix(&[]).expect_status(0);
    assert!(project.read("terraform.tfvars") == values("[", "]"));
}

#[test]
fn every_local_of_a_large_block() {
    let locals =
        |value: &str| format!("locals {{\n{}}}\n", repeated(|index| format!("  k{index:04} = {value} # note\n")));
    let project = Project::main(&locals("list(1)"));
    project.fix(&[]).expect_status(0);
    assert!(project.read("main.tf") == locals("[1]"));
}

#[test]
fn every_block_of_a_large_file() {
    let project =
        Project::main(&repeated(|index| format!("data \"aws_vpc\" \"k{index}\" {{ filter = {{ a = \"b\" }} }}\n")));
    project.fix(&[]).expect_status(0);
    assert_eq!(project.read("main.tf").matches("    values = [\"b\"]\n").count(), MANY);
}

#[test]
fn every_misspelt_argument_is_told_what_it_meant() {
    let project =
        Project::main(&repeated(|index| format!("resource \"terraform_data\" \"k{index}\" {{ inptu = 1 }}\n")));
    assert_eq!(project.check(&[]).iter().filter(|found| found.fixes.len() == 1).count(), MANY);
}

#[test]
fn every_undeclared_variable_is_declared_once() {
    let outputs =
        repeated(|index| format!("output \"k{index}\" {{ value = [var.v{index}, \"a${{var.v{index}}}\"] }}\n"));
    let project = Project::main(&outputs);
    project.fix(&["--unsafe"]).expect_status(0);
    assert!(project.read("main.tf") == repeated(|index| format!("variable \"v{index}\" {{}}\n\n")) + &outputs);
}
