//! Documents and the diagnostics that are pushed for them.

use serde_json::json;
use tower_lsp::lsp_types::Url;

use crate::client::Client;
use crate::support::Project;
use crate::{BROKEN, CALLER, CHILD, SOUND, THING, schema};

#[test]
fn the_whole_module_is_reported_and_stale_diagnostics_are_cleared() {
    let project = Project::new(&[("main.tf", ""), ("outputs.tf", BROKEN)]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.expect("outputs.tf", &["1 undeclared-reference"]);
    client.set_text("main.tf", "variable \"missing\" {}\n");
    client.expect("outputs.tf", &[]);
    client.expect("main.tf", &[]);
}

#[test]
fn closing_a_buffer_returns_to_the_disk_and_the_last_one_clears_the_module() {
    let project = Project::new(&[("main.tf", ""), ("outputs.tf", BROKEN)]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.open_text("unsaved.tf", "variable \"missing\" {}\n");
    client.open("outputs.tf");
    client.expect("outputs.tf", &[]);
    client.close("unsaved.tf");
    client.expect("outputs.tf", &["1 undeclared-reference"]);
    client.close("outputs.tf");
    client.close("main.tf");
    client.expect("outputs.tf", &[]);
}

#[test]
fn an_edit_to_a_child_shows_in_its_open_caller() {
    let project = Project::new(&[("main.tf", CALLER), ("child/main.tf", CHILD)]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.open("child/main.tf");
    client.expect("main.tf", &[]);
    client.replace("child/main.tf", "number", "list(number)");
    client.expect("main.tf", &["3 type-mismatch"]);
    let related = &client.diagnostics("main.tf")[0]["relatedInformation"][0]["location"];
    assert_eq!(client.file_of(&related["uri"]), "child/main.tf");
}

#[test]
fn columns_follow_the_agreed_encoding() {
    for (offered, agreed, column) in [(json!(["utf-8", "utf-16"]), "utf-8", 32), (json!(["utf-16"]), "utf-16", 29)] {
        let project = Project::main("output \"o\" { value = [\"é😀\", 1] }\r\n");
        let mut client =
            Client::start_with(&project, json!({ "capabilities": { "general": { "positionEncodings": offered } } }));
        assert_eq!(client.server["capabilities"]["positionEncoding"], agreed);
        client.open("main.tf");
        client.replace("main.tf", "1", "nope(1)");
        let range = client.diagnostics("main.tf")[0]["range"].clone();
        assert_eq!(range["start"]["character"], column);
        assert_eq!(client.slice("main.tf", &range), "nope");
    }
}

#[test]
fn a_byte_order_mark_on_disk_moves_no_column() {
    let project = Project::new(&[("main.tf", ""), ("marked.tf", "\u{feff}output \"o\" { value = nope(1) }")]);
    let mut client = Client::start(&project);
    client.open("main.tf");
    let range = client.diagnostics("marked.tf")[0]["range"].clone();
    assert_eq!(client.slice("marked.tf", &range), "nope");
}

#[test]
fn diagnostics_carry_tags_and_a_link_that_opens() {
    let text = format!("variable \"spare\" {{}}\n{}", THING.replace("colour", "shade"));
    let project = Project::new(&[("main.tf", &text), ("schema.json", &schema("colour"))]);
    let mut client = Client::start_with(&project, json!({ "initializationOptions": { "schemas": ["schema.json"] } }));
    client.open("main.tf");
    let found = client.diagnostics("main.tf");
    let summary: Vec<_> = found.iter().map(|found| json!([found["code"], found["severity"], found["tags"]])).collect();
    assert_eq!(summary, [json!(["unused", 4, [1]]), json!(["deprecated", 2, [2]])]);
    let page = Url::parse(found[0]["codeDescription"]["href"].as_str().unwrap()).unwrap().to_file_path().unwrap();
    assert!(std::fs::read_to_string(page).unwrap().starts_with("# unused"));
}

#[test]
fn a_lone_file_needs_no_folder_and_keeps_the_spelling_of_its_uri() {
    let project = Project::new(&[("a@b c/main.tf", BROKEN)]);
    let mut client = Client::start_with(&project, json!({ "workspaceFolders": null }));
    let uri = client.uri("a@b c/main.tf").replace('@', "%40");
    client.open_text(&uri, BROKEN);
    client.expect(&uri, &["1 undeclared-reference"]);
}

#[test]
fn an_untitled_buffer_is_a_module_and_a_diff_view_is_not() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project);
    client.open_text("untitled:Untitled-1", BROKEN);
    client.open_text("git:/project/main.tf?HEAD", BROKEN);
    client.expect("untitled:Untitled-1", &["1 undeclared-reference"]);
    client.expect("git:/project/main.tf?HEAD", &[]);
}

#[cfg(unix)]
#[test]
fn a_workspace_behind_a_link_is_answered_in_its_own_terms() {
    let project = Project::new(&[("real/main.tf", CALLER), ("real/child/main.tf", CHILD), ("real/other.tf", BROKEN)]);
    std::os::unix::fs::symlink("real", project.path("link")).unwrap();
    let mut client = Client::spawn(&mut project.command(), &project.path("link"));
    client.initialize(json!({}));
    client.open("main.tf");
    client.open_text("child/main.tf", SOUND);
    client.expect("main.tf", &["3 unknown-argument"]);
    client.expect("other.tf", &["1 undeclared-reference"]);
}

#[test]
fn other_hcl_gets_syntax_errors_only() {
    let project = Project::new(&[
        ("main.tf", SOUND),
        ("job.hcl", "job \"a\" {\n  x = var.y\n}\n"),
        ("user.tftpl", "#!/bin/sh\necho 'hi\n"),
    ]);
    let mut client = Client::start(&project);
    client.open("user.tftpl");
    client.open("job.hcl");
    client.expect("job.hcl", &[]);
    client.replace("job.hcl", "var.y", "");
    client.expect("job.hcl", &["2 syntax"]);
    assert_eq!(client.shown("user.tftpl").map_or(0, Vec::len), 0);
}

#[test]
fn a_value_file_in_a_subfolder_is_checked_with_its_module() {
    let project = Project::new(&[("main.tf", CHILD), ("envs/prod.tfvars", "size = 1\n")]);
    let mut client = Client::start(&project);
    client.open("envs/prod.tfvars");
    client.expect("envs/prod.tfvars", &[]);
    client.replace("envs/prod.tfvars", "1", "[]");
    client.expect("envs/prod.tfvars", &["1 type-mismatch"]);
}

#[test]
fn a_buffer_that_is_closed_and_opened_at_once_gets_its_diagnostics_again() {
    let project = Project::main(BROKEN);
    let mut client = Client::start(&project);
    client.open("main.tf");
    for _ in 0..20 {
        client.expect("main.tf", &["1 undeclared-reference"]);
        client.published.clear();
        client.close("main.tf");
        client.open("main.tf");
    }
}

#[cfg(unix)]
#[test]
fn two_buffers_of_one_file_keep_their_own_texts() {
    let project = Project::new(&[("real/main.tf", BROKEN)]);
    std::os::unix::fs::symlink("real", project.path("link")).unwrap();
    let mut client = Client::start(&project);
    client.open("real/main.tf");
    client.open("link/main.tf");
    client.replace("real/main.tf", "output", "\n\n   output");
    client.replace("link/main.tf", " = ", "=");
    client.expect("real/main.tf", &["3 undeclared-reference"]);

    let mut params = client.document("link/main.tf");
    params["options"] = json!({ "tabSize": 2, "insertSpaces": true });
    let edits = client.request("textDocument/formatting", params);
    client.apply_edits("link/main.tf", &edits);
    assert_eq!(client.text("link/main.tf"), BROKEN);

    client.expect("link/main.tf", &[]);
    client.close("real/main.tf");
    client.expect("link/main.tf", &["1 undeclared-reference"]);
    client.expect("real/main.tf", &[]);
}

#[test]
fn a_buffer_with_no_place_on_disk_misses_no_folder() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project);
    client.open_text("untitled:Untitled-1", &format!("{BROKEN}{CALLER}"));
    client.expect("untitled:Untitled-1", &["1 undeclared-reference"]);
}

#[test]
fn a_template_of_a_configuration_is_not_parsed_as_one() {
    let project = Project::new(&[("main.tf", SOUND), ("main.tf.j2", "{% if a %}\n")]);
    let mut client = Client::start(&project);
    client.open("main.tf.j2");
    client.open("main.tf");
    client.expect("main.tf", &[]);
    client.set_text("main.tf", BROKEN);
    client.expect("main.tf", &["1 undeclared-reference"]);
    assert_eq!(client.shown("main.tf.j2").map_or(0, Vec::len), 0);
}

#[test]
fn the_root_uri_serves_where_the_list_of_folders_is_empty() {
    let project = Project::new(&[("a/main.tf", CHILD)]);
    let root = Url::from_file_path(project.root()).unwrap();
    let mut client = Client::start_with(&project, json!({ "workspaceFolders": [], "rootUri": root }));
    let symbols = client.request("workspace/symbol", json!({ "query": "size" }));
    assert_eq!(client.file_of(&symbols[0]["location"]["uri"]), "a/main.tf");
}
