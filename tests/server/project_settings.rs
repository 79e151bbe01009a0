//! `tfshape.toml` and `# tfshape-ignore` mean the same in a terminal and in an editor.

use crate::client::Client;
use crate::support::{Project, briefs};
use crate::{BROKEN, CHILD};

#[test]
fn severities_exclusions_and_comments_apply_in_both_front_ends() {
    let settings = "exclude = [\"legacy\", \"*.gen.tf\"]\n[severity]\nunused = \"error\"\nunknown-function = \"off\"\n";
    let main = format!(
        "variable \"spare\" {{}}\noutput \"a\" {{ value = nope() }}\n# tfshape-ignore: undeclared-reference\n{BROKEN}"
    );
    let project = Project::new(&[
        ("tfshape.toml", settings),
        ("app/main.tf", &main),
        ("app/a.gen.tf", "output \"b\" { value = var.gone }\n"),
        ("legacy/main.tf", BROKEN),
    ]);
    assert_eq!(briefs(&project.check(&[])), ["app/main.tf:1 error unused"]);
    assert_eq!(project.check(&["legacy", "app/a.gen.tf"]), []);

    let mut client = Client::start(&project);
    for (file, wanted) in [("app/main.tf", &["1 unused"][..]), ("app/a.gen.tf", &[]), ("legacy/main.tf", &[])] {
        client.open(file);
        client.expect(file, wanted);
    }
}

#[test]
fn the_nearest_file_is_the_one_in_force() {
    let off = "[severity]\nundeclared-reference = \"off\"\n";
    let project =
        Project::new(&[("tfshape.toml", off), ("a/main.tf", BROKEN), ("b/main.tf", BROKEN), ("b/tfshape.toml", "")]);
    assert_eq!(briefs(&project.check(&[])), ["b/main.tf:1 error undeclared-reference"]);
}

#[test]
fn var_files_go_to_the_module_beside_the_settings() {
    let project = Project::new(&[
        ("tfshape.toml", "var-files = [\"deploy/prod.tfvars\"]\n"),
        ("main.tf", CHILD),
        ("examples/a/main.tf", ""),
        ("deploy/prod.tfvars", "size = 1\n"),
    ]);
    assert_eq!(project.check(&[]), []);
    let mut client = Client::start(&project);
    client.open_text("deploy/prod.tfvars", "size = []\n");
    client.expect("deploy/prod.tfvars", &["1 type-mismatch"]);
    project.write("deploy/prod.tfvars", "size = []\n");
    assert_eq!(briefs(&project.check(&[])), ["deploy/prod.tfvars:1 error type-mismatch"]);
}

#[test]
fn an_unknown_key_or_code_is_an_error_that_names_it() {
    for (settings, name) in [("excludes = []", "`excludes`"), ("[severity]\nunsued = \"off\"", "`unsued`")] {
        let project = Project::new(&[("app/main.tf", CHILD), ("app/tfshape.toml", settings)]);
        let run = project.run(&["check"]).expect_status(2);
        assert!(
            run.stderr.contains("tfshape.toml") && run.stderr.contains(name) && run.stderr.lines().count() == 1,
            "{run}"
        );
    }
}

#[test]
fn a_value_file_that_is_named_twice_keeps_its_references() {
    let project = Project::new(&[
        ("tfshape.toml", "var-files = [\"prod.tfvars\", \"./prod.tfvars\"]\n"),
        ("main.tf", "variable \"size\" {}\n"),
        ("prod.tfvars", "size = 1\n"),
    ]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    let mut params = client.at("main.tf", "si|ze");
    params["context"] = serde_json::json!({ "includeDeclaration": false });
    let found = client.request("textDocument/references", params);
    assert_eq!(
        found.as_array().unwrap().iter().map(|it| client.file_of(&it["uri"])).collect::<Vec<_>>(),
        ["prod.tfvars"]
    );
}

#[test]
fn a_mistake_in_the_settings_is_quoted_without_making_a_link() {
    let project = Project::new(&[("tfshape.toml", "\"[click](command:run)\" = 1\n"), ("main.tf", "")]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    let said = client.take(|message| message["method"] == "window/showMessage");
    assert!(said["params"]["message"].as_str().unwrap().contains("`[click] (command:run)`"), "{said}");
}
