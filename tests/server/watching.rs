//! Changes on disk show without a word from the client.

use std::fs;

use serde_json::json;

use crate::client::Client;
use crate::support::Project;
use crate::{BROKEN, CALLER, CHILD, SOUND, THING, manifest, schema};

#[test]
fn files_that_come_change_and_go_are_followed() {
    let project = Project::main(BROKEN);
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.expect("main.tf", &["1 undeclared-reference"]);
    project.write("variables.tf", "variable \"missing\" {}\n");
    client.expect("main.tf", &[]);
    project.write("variables.tf", "variable \"missing\" { type = nope }\n");
    client.expect("variables.tf", &["1 invalid-type-constraint"]);
    fs::remove_file(project.path("variables.tf")).unwrap();
    client.expect("variables.tf", &[]);
    client.expect("main.tf", &["1 undeclared-reference"]);
}

#[test]
fn a_folder_that_a_checkout_replaces_is_still_followed() {
    for folders in [json!({}), json!({ "workspaceFolders": null })] {
        let project = Project::new(&[("main.tf", CALLER), ("child/main.tf", CHILD)]);
        let mut client = Client::start_with(&project, folders);
        client.open("main.tf");
        client.expect("main.tf", &[]);
        fs::remove_dir_all(project.path("child")).unwrap();
        client.expect("main.tf", &["2 module-not-found"]);
        project.write("child/main.tf", SOUND);
        client.expect("main.tf", &["3 unknown-argument"]);
        project.write("child/main.tf", CHILD);
        client.expect("main.tf", &[]);
    }
}

#[test]
fn a_module_that_init_installs_is_loaded() {
    let project = Project::main(&CALLER.replace("./child", "acme/child/aws"));
    let mut client = Client::start(&project);
    client.open("main.tf");
    assert_eq!(client.diagnostics("main.tf")[0]["code"], "module-not-installed");
    project.write(".terraform/modules/child/main.tf", BROKEN);
    let record = ["child", "registry.terraform.io/acme/child/aws", "1.0.0", ".terraform/modules/child"];
    project.write(".terraform/modules/modules.json", manifest(&[record]));
    client.expect("main.tf", &["3 unknown-argument"]);
    client.open(".terraform/modules/child/main.tf");
    client.expect(".terraform/modules/child/main.tf", &[]);
}

#[test]
fn a_template_invalidates_its_reader() {
    let main = "output \"o\" { value = templatefile(\"${path.module}/files/a.tftpl\", { name = 1 }) }\n";
    let project = Project::new(&[("main.tf", main), ("files/a.tftpl", "${name}")]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.expect("main.tf", &[]);
    project.write("files/a.tftpl", "${other}");
    client.expect("main.tf", &["1 template-file"]);
    client.open_text("files/a.tftpl", "${name}!");
    client.expect("main.tf", &[]);
}

#[test]
fn the_project_settings_and_schema_files_are_followed() {
    let project = Project::new(&[("app/main.tf", THING), ("schema.json", &schema("hue"))]);
    let mut client = Client::start(&project);
    client.open("app/main.tf");
    client.expect("app/main.tf", &[]);
    project.write("tfshape.toml", "schemas = [\"schema.json\"]\n");
    client.expect("app/main.tf", &["2 unknown-argument"]);
    project.write("schema.json", schema("colour"));
    client.expect("app/main.tf", &[]);
    project.write("tfshape.toml", "scheme = []\n");
    client.take(|message| message["params"]["message"].as_str().is_some_and(|text| text.contains("`scheme`")));
}

#[test]
fn a_buffer_outlives_its_folder() {
    let project = Project::new(&[("app/main.tf", BROKEN), ("app/variables.tf", "variable \"missing\" {}\n")]);
    let mut client = Client::start(&project);
    client.open("app/main.tf");
    client.expect("app/main.tf", &[]);
    fs::remove_dir_all(project.path("app")).unwrap();
    client.expect("app/main.tf", &["1 undeclared-reference"]);
    client.set_text("app/main.tf", SOUND);
    client.expect("app/main.tf", &[]);
}

#[test]
fn a_new_caller_joins_the_index() {
    let exposed = "variable \"size\" { sensitive = true }\noutput \"size\" { value = var.size }\n";
    let project = Project::new(&[("child/main.tf", exposed)]);
    let mut client = Client::start(&project);
    client.open("child/main.tf");
    client.expect("child/main.tf", &["2 sensitive-value"]);
    project.write("envs/prod/main.tf", CALLER.replace("./child", "../../child"));
    client.expect("child/main.tf", &[]);
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_followed_outside_the_workspace() {
    let project = Project::new(&[("app/main.tf", BROKEN), ("shared/variables.tf", "")]);
    std::os::unix::fs::symlink("../shared/variables.tf", project.path("app/variables.tf")).unwrap();
    let mut client = Client::start_with(&project, json!({ "workspaceFolders": null }));
    client.open("app/main.tf");
    for _ in 0..2 {
        client.expect("app/main.tf", &["1 undeclared-reference"]);
        project.write("shared/variables.tf", "variable \"missing\" {}\n");
        client.expect("app/main.tf", &[]);
        project.write("shared/variables.tf", "");
    }
}
