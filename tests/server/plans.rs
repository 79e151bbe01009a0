//! The findings of plans, as the user types.

use std::fs;

use serde_json::Value;

use crate::client::Client;
use crate::support::Project;

/// Fails on line 3 unless the key is `a`.
const LOOKUP: &str = "variable \"key\" {}\noutput \"o\" {\n  value = { a = 1 }[var.key]\n}\n";

fn reading(key: &str) -> String {
    format!("output \"o\" {{\n  value = {{ a = 1 }}[{key}]\n}}\n")
}

/// Waits until the errors and warnings of a file start on these lines, counted from 1.
#[track_caller]
pub fn expect_lines(client: &mut Client, file: &str, wanted: &[u64]) {
    client.wait(|client| client.shown(file).is_some_and(|shown| lines(shown) == wanted));
}

fn lines(shown: &[Value]) -> Vec<u64> {
    shown.iter().filter(|it| it["severity"] != 4).map(|it| it["range"]["start"]["line"].as_u64().unwrap() + 1).collect()
}

#[test]
fn a_keystroke_in_a_value_file_reaches_a_module_that_is_not_open() {
    let root = "variable \"key\" {}\nmodule \"m\" {\n  source = \"./child\"\n  key    = var.key\n}\n";
    let project = Project::new(&[("main.tf", root), ("child/main.tf", LOOKUP), ("terraform.tfvars", "key = \"a\"\n")]);
    let mut client = Client::start(&project);
    client.open("terraform.tfvars");
    client.replace("terraform.tfvars", "\"a\"", "\"b\"");
    expect_lines(&mut client, "child/main.tf", &[3]);
    client.replace("terraform.tfvars", "\"b\"", "\"a\"");
    expect_lines(&mut client, "child/main.tf", &[]);
    client.replace("terraform.tfvars", "\"a\"", "\"c\"");
    expect_lines(&mut client, "child/main.tf", &[3]);
    client.close("terraform.tfvars");
    expect_lines(&mut client, "child/main.tf", &[]);
}

#[test]
fn a_keystroke_in_a_child_reaches_each_root() {
    let root = format!("module \"m\" {{ source = \"../child\" }}\n{}", reading("module.m.key"));
    let child = "output \"key\" { value = var.key }\nvariable \"key\" { default = \"a\" }\n";
    let project = Project::new(&[("one/main.tf", &root), ("two/main.tf", &root), ("child/main.tf", child)]);
    let mut client = Client::start(&project);
    client.open("child/main.tf");
    client.replace("child/main.tf", "\"a\"", "\"b\"");
    for file in ["one/main.tf", "two/main.tf"] {
        expect_lines(&mut client, file, &[3]);
    }
}

#[test]
fn a_finding_stays_on_show_and_moves_with_its_code() {
    let project = Project::new(&[("main.tf", LOOKUP), ("terraform.tfvars", "key = \"b\"\n")]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    expect_lines(&mut client, "main.tf", &[3]);
    for line in 4..8 {
        client.splice("main.tf", 0..0, "# é\n");
        assert_eq!(lines(&client.diagnostics("main.tf")), [line]);
    }
    client.replace("main.tf", "a = 1", "b = 1");
    expect_lines(&mut client, "main.tf", &[]);
}

#[test]
fn a_data_file_is_followed_on_disk_and_in_its_buffer() {
    let main = reading("yamldecode(file(\"${path.module}/data/a.yaml\")).key");
    let project = Project::new(&[("main.tf", &main), ("data/a.yaml", "key: b\n")]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    expect_lines(&mut client, "main.tf", &[2]);
    project.write("data/a.yaml", "key: a\n");
    expect_lines(&mut client, "main.tf", &[]);
    client.close("main.tf");
    client.open_text("data/a.yaml", "key: c\n");
    expect_lines(&mut client, "main.tf", &[2]);
}

#[test]
fn a_listed_folder_is_followed() {
    let main = reading("length(fileset(\"${path.module}/data\", \"**\")) == 1 ? \"a\" : \"b\"");
    let project = Project::new(&[("main.tf", &main), ("data/one.txt", ""), ("data/more/two.txt", "")]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    expect_lines(&mut client, "main.tf", &[2]);
    fs::remove_file(project.path("data/more/two.txt")).unwrap();
    expect_lines(&mut client, "main.tf", &[]);
    project.write("data/more/three.txt", "");
    expect_lines(&mut client, "main.tf", &[2]);
}

#[test]
fn after_a_burst_of_keystrokes_the_finding_is_that_of_the_last() {
    let many = "resource \"terraform_data\" \"a\" {\n  count = 500\n  input = sha256(count.index)\n}\n";
    let project = Project::new(&[("main.tf", LOOKUP), ("many.tf", many), ("terraform.tfvars", "key = \"a\"\n")]);
    let mut client = Client::start(&project);
    client.open("terraform.tfvars");
    for number in 0..20 {
        client.set_text("terraform.tfvars", &format!("key = \"key{number}\"\n"));
        client.diagnostics("terraform.tfvars");
    }
    let is_last = |shown: &Vec<Value>| matches!(&shown[..], [only] if only["message"].to_string().contains("key19"));
    client.wait(|client| client.shown("main.tf").is_some_and(is_last));
}
