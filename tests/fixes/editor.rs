//! What only an editor shows: hints, and the fixes that the command line does not apply.

use serde_json::{Value, json};

use crate::client::Client;
use crate::page::Files;
use crate::support::Project;

/// Picks an action as a user would: selects each line of `main.tf` in turn, applies the first action whose title starts so, and
/// saves. Returns its title.
pub fn pick(project: &Project, files: &Files, title: &str) -> String {
    const FILE: &str = "main.tf";
    let mut client = Client::start(project);
    client.open(FILE);
    let (text, diagnostics) = (client.text(FILE), client.diagnostics(FILE));
    let mut offered = Vec::new();
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        end += line.len();
        let start = end - line.trim_start().len();
        let mut params = client.document(FILE);
        params["range"] =
            json!({ "start": client.position(FILE, start), "end": client.position(FILE, start + line.trim().len()) });
        params["context"] = json!({ "diagnostics": diagnostics });
        let actions: Vec<Value> = serde_json::from_value(client.request("textDocument/codeAction", params)).unwrap();
        for action in actions {
            let offer = action["title"].as_str().unwrap().to_owned();
            if offer.starts_with(title) {
                client.apply(&action["edit"]);
                let mark = if files[FILE].starts_with('\u{feff}') { "\u{feff}" } else { "" };
                project.write(FILE, format!("{mark}{}", client.text(FILE)));
                return offer;
            }
            offered.push(offer);
        }
    }
    panic!("nothing starts with {title:?} among {offered:?}");
}

/// The lines, from 1, that have a hint of `code`.
fn hinted_lines(project: &Project, code: &str) -> Vec<u64> {
    let mut client = Client::start(project);
    client.open("main.tf");
    let hints = client.diagnostics("main.tf").into_iter().filter(|it| it["code"] == code && it["severity"] == 4);
    hints.map(|hint| hint["range"]["start"]["line"].as_u64().unwrap() + 1).collect()
}

const DECLARATIONS: &str = r#"variable "used" {}
variable "only_set" {}
variable "only_validated" {
  validation {
    condition     = var.only_validated != ""
    error_message = "Must not be empty."
  }
}
locals {
  used   = var.used
  unused = data.local_file.used.content
}
data "local_file" "used" { filename = local.used }
data "local_file" "unused" { filename = "a" }
"#;

#[test]
fn what_nothing_reads_is_hinted_at() {
    let project = Project::new(&[("main.tf", DECLARATIONS), ("terraform.tfvars", "only_set = 1\n")]);
    assert_eq!(hinted_lines(&project, "unused"), [2, 3, 11, 14]);
    assert_eq!(project.fix(&["--unsafe", "--diff"]).stdout, "");
}

#[test]
fn nothing_is_unused_while_a_file_cannot_be_read() {
    let project = Project::new(&[("main.tf", DECLARATIONS), ("other.tf", "output \"a\" {\n  value = (\n}\n")]);
    assert_eq!(hinted_lines(&project, "unused"), [0; 0]);
}

#[test]
fn old_forms_are_hinted_at_only_where_the_new_one_means_the_same() {
    let project = Project::main(
        r#"variable "x" {}
output "lone" { value = "${var.x}" }
output "text" { value = "a${var.x}" }
output "index" { value = var.x.0.id }
output "in_old_splat" { value = var.x.*.ids.0 }
"#,
    );
    assert_eq!(hinted_lines(&project, "legacy-syntax"), [2, 4]);
    assert_eq!(project.fix(&["--unsafe", "--diff"]).stdout, "");
}
