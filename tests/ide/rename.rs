use serde_json::json;

use crate::client::Client;
use crate::editor::{CURSOR, Editor, assert_holds, string};
use crate::support::Project;

impl Editor {
    fn rename(&mut self, name: &str) -> Result<(), String> {
        let edit = self.try_ask("rename", json!({ "newName": name })).map_err(|error| string(&error["message"]))?;
        self.client.apply(&edit);
        Ok(())
    }
}

/// Renames `old` to `new`. In the files, `OLD` is an `old` that must change; any other must stay.
#[track_caller]
pub fn assert_renames(files: &[(&str, &str)]) -> Editor {
    let texts: Vec<String> = files.iter().map(|(_, text)| text.replace("OLD", "old")).collect();
    let mut editor =
        Editor::new(&files.iter().zip(&texts).map(|((path, _), text)| (*path, &**text)).collect::<Vec<_>>());
    let prepared = editor.ask("prepareRename");
    assert_eq!(editor.slice(prepared.get("range").unwrap_or(&prepared)), "old");
    editor.rename("new").unwrap();
    for (path, text) in files {
        assert_eq!(editor.client.text(path), text.replace(CURSOR, "").replace("OLD", "new"), "{path}");
    }
    editor
}

#[track_caller]
pub fn refusal(files: &[(&str, &str)], name: &str) -> String {
    Editor::new(files).rename(name).unwrap_err()
}

fn renamed(text: &str, name: &str) -> String {
    let mut editor = Editor::main(text);
    editor.rename(name).unwrap();
    editor.text()
}

fn moved(from: &str, to: &str) -> String {
    format!("moved {{\n  from = {from}\n  to   = {to}\n}}\n")
}

const OUTPUT: &str = "output \"‸OLD\" {\n  value = 1\n}\n";

#[test]
fn a_variable_is_renamed_wherever_it_is_set_or_read() {
    let test = "variables {\n  OLD = 1\n}\nrun \"r\" {\n  variables {\n    OLD = var.OLD\n  }\n  expect_failures = [var.OLD]\n}\n";
    let parent_test = "run \"own\" {\n  variables {\n    old = 1\n  }\n}\nrun \"child\" {\n  module {\n    source = \"./child\"\n  }\n  variables {\n    OLD = 1\n  }\n}\n";
    assert_renames(&[
        ("child/main.tf", "variable \"OLD\" {}\nlocals {\n  old = \"old ${v‸ar.OLD}\" # var.old\n}\n"),
        ("child/override.tf", "variable \"OLD\" {\n  default = 2\n}\n"),
        ("child/more.tf.json", r#"{"output": {"old": {"value": "${var.OLD}"}}}"#),
        ("child/terraform.tfvars", "OLD = { old = 1 }\r\n"),
        ("child/a.auto.tfvars.json", r#"{"OLD": 1}"#),
        ("child/prod.tfvars", "OLD = 3\n"),
        ("child/tests/a.tftest.hcl", test),
        ("main.tf", "variable \"old\" {}\nmodule \"c\" {\n  source = \"./child\"\n\n  OLD = var.old\n}\n"),
        ("a.tftest.hcl", parent_test),
        ("other/main.tf.json", r#"{"module": {"c": {"source": "../child", "OLD": 1}}}"#),
    ])
    .assert_valid();
}

#[test]
fn a_local_is_renamed_in_overrides_and_its_neighbours_are_aligned() {
    assert_renames(&[
        ("main.tf", "locals {\n  ‸OLD = 1\n  abc = local.OLD\n}\n"),
        ("override.tf", "locals {\n  OLD = 2\n}\n"),
    ]);
    assert_eq!(
        renamed("locals {\n  ‸a = 1\n  b = local.a\n}\n", "long"),
        "locals {\n  long = 1\n  b    = local.long\n}\n"
    );
}

#[test]
fn a_long_run_of_arguments_stays_aligned() {
    let text = |first: &str| {
        let width = first.len().max(4);
        let others: String =
            (100..400).map(|n| format!("  {:width$} = \"{}\"\n", format!("a{n}"), "x".repeat(90))).collect();
        format!("locals {{\n  {first:width$} = 1\n{others}}}\n")
    };
    assert_eq!(renamed(&text("b").replacen('b', "‸b", 1), "longer"), text("longer"));
}

#[test]
fn an_output_is_renamed_in_all_its_readers() {
    let caller = r#"module "one" {
  source = "../child"
}
module "list" {
  source = "../child"
  count  = 1
}
module "map" {
  source     = "../child"
  for_each   = toset(["old"])
  depends_on = [module.one, module.list]
}
locals {
  a = [module.one.OLD, module.one["OLD"], module.list[0].OLD, module.list[*].OLD, module.map["old"].OLD]
  b = { for key, it in module.map : key => it.OLD }
  c = [values(module.map)[*].OLD, one(module.list[*].OLD), length(module.list), lookup(module.one, "OLD", null)]
  d = { old = 1, held = try(module.list[0], null) }
  e = [local.d.old, local.d.held.OLD, module.map.old.OLD]
  f = "%{for it in module.list}${it.OLD}%{endfor}"
}
resource "terraform_data" "each" {
  for_each = module.map
  input    = each.value.OLD
}
output "all" {
  value = module.map
}
"#;
    let test = "override_module {\n  target  = module.one\n  outputs = { OLD = 1 }\n}\nrun \"r\" {\n  assert {\n    condition     = module.one.OLD == 1\n    error_message = \"No.\"\n  }\n}\n";
    let own_test = "run \"a\" {}\nrun \"b\" {\n  assert {\n    condition     = output.OLD == run.a.OLD\n    error_message = \"No.\"\n  }\n}\n";
    assert_renames(&[
        ("child/main.tf", OUTPUT),
        ("child/a.tftest.hcl", own_test),
        ("middle/main.tf", caller),
        ("middle/a.tftest.hcl", test),
        ("main.tf", "module \"m\" {\n  source = \"./middle\"\n}\nlocals {\n  a = module.m.all[\"old\"].OLD\n}\n"),
    ])
    .assert_valid();
}

#[test]
fn an_output_that_escapes_is_not_renamed() {
    for reader in
        ["jsonencode(module.c)", "module.c[local.key]", "merge(module.c, { a = 1 }).old", "[for k, v in module.c : k]"]
    {
        let caller = format!("module \"c\" {{\n  source = \"./child\"\n}}\nlocals {{\n  a = {reader}\n}}\n");
        let reason = refusal(&[("child/main.tf", &OUTPUT.replace("OLD", "old")), ("main.tf", &caller)], "new");
        assert_holds(&reason, &["as a whole", "main.tf line 5"]);
    }
}

#[test]
fn a_resource_gets_a_moved_block_that_carries_earlier_ones_on() {
    let text = |name: &str, new_block: &str| {
        let earlier = moved("demo_zone.first", "demo_zone.old");
        let uses = format!(
            "import {{\n  to = demo_zone.{name}\n  id = \"x\"\n}}\noutput \"o\" {{\n  value      = demo_zone.{name}.id\n  depends_on = [demo_zone.{name}]\n}}\n"
        );
        format!("resource \"demo_zone\" \"{name}\" {{}} # Kept.\n{new_block}\n{earlier}{uses}")
    };
    let after = renamed(&text("old", "").replacen("\"old", "\"‸old", 1), "new");
    assert_eq!(after, text("new", &format!("\n{}", moved("demo_zone.old", "demo_zone.new"))));
    let windows = renamed("resource \"demo_zone\" \"‸a\" {}\r\n", "b");
    assert_eq!(
        windows,
        format!("resource \"demo_zone\" \"b\" {{}}\n\n{}", moved("demo_zone.a", "demo_zone.b")).replace('\n', "\r\n")
    );
    assert_eq!(renamed("data \"demo_image\" \"‸a\" {}\n", "b"), "data \"demo_image\" \"b\" {}\n");
}

#[test]
fn going_back_to_a_former_name_turns_the_chain_round() {
    let text = |name: &str, first: &str, last: &str| {
        let [first, last] = [first, last].map(|name| format!("demo_zone.{name}"));
        format!(
            "resource \"demo_zone\" \"{name}\" {{}}\n{}{}",
            moved(&first, "demo_zone.b"),
            moved("demo_zone.b", &last)
        )
    };
    assert_eq!(renamed(&text("‸c", "a", "c"), "a"), text("a", "c", "a"));
    let other = format!("resource \"demo_zone\" \"‸x\" {{}}\n{}", text("c", "a", "c"));
    assert_holds(&refusal(&[("main.tf", &other)], "a"), &["another object's address"]);
}

#[test]
fn addresses_in_callers_follow_a_rename() {
    let root = "module \"c\" {\n  source = \"./child\"\n}\nimport {\n  to = module.c.demo_zone.old\n  id = \"x\"\n}\n";
    let mut editor =
        Editor::new(&[("main.tf", root), ("child/main.tf.json", r#"{"resource": {"demo_zone": {"‸old": {}}}}"#)]);
    editor.rename("new").unwrap();
    assert_eq!(editor.client.text("main.tf"), root.replace("old", "new"));
    assert_holds(
        &editor.text(),
        &[r#""moved": [{ "from": "demo_zone.old", "to": "demo_zone.new" }],"#, r#"{"new": {}}"#],
    );
    editor.assert_valid();
}

#[test]
fn a_quoted_dependency_follows_a_rename() {
    let dependent =
        "output \"o\" {\n  value      = \"var.old\"\n  depends_on = [\"data.demo_image.OLD\", \"var.old\"]\n}\n";
    assert_renames(&[("main.tf", &format!("variable \"old\" {{}}\ndata \"demo_image\" \"‸OLD\" {{}}\n{dependent}"))]);
}

#[test]
fn a_for_variable_in_a_test_is_not_taken_for_a_root() {
    let test = "run \"r\" {\n  assert {\n    condition = alltrue([for output in output.OLD : output.old])\n  }\n}\n";
    assert_renames(&[("main.tf", OUTPUT), ("a.tftest.hcl", test)]);
}

#[test]
fn iterators_and_for_variables_are_renamed_in_their_scope() {
    assert_renames(&[("main.tf", "locals {\n  a = [for ‸OLD in [] : [OLD, [for old in OLD : old]]]\n}\n")]);
    let dynamic = |iterator: &str, name: &str| {
        let block = format!(
            "dynamic \"disk\" {{\n    for_each = [1]\n{iterator}    content {{\n      gb = {name}.value\n    }}\n  }}"
        );
        format!("resource \"demo_server\" \"a\" {{\n  {block}\n}}\n")
    };
    assert_eq!(renamed(&dynamic("", "‸disk"), "it"), dynamic("    iterator = it\n", "it"));
    assert_eq!(renamed(&dynamic("    iterator = a\n", "‸a"), "b"), dynamic("    iterator = b\n", "b"));
}

#[test]
fn a_harmful_rename_is_refused_with_the_reason() {
    let cases = [
        ("variable \"‸a\" {}\nvariable \"b\" {}\n", "b", "declared already"),
        ("variable \"‸a\" {}\n", "count", "cannot be named"),
        ("variable \"‸a\" {}\n", "1 a", "not a valid name"),
        ("locals {\n  a = [for ‸x in [] : var.y]\n}\n", "var", "hide"),
        ("locals {\n  a = [for ‸x in [] : [for y in [] : x]]\n}\n", "y", "hide"),
        ("locals {\n  a = [for y in [] : [for ‸x in [] : y]]\n}\n", "y", "hide"),
        ("locals {\n  a = [for k, ‸v in [] : v]\n}\n", "k", "hide"),
        ("resource \"demo_zone\" \"z\" {\n  count = 1\n  a = cou‸nt.index\n}\n", "n", "language itself"),
        ("variable \"‸a\" {}\nlocals {\n  b = 1 var.a\n}\n", "c", "syntax error"),
        ("locals {\n  a = var.‸b\n}\n", "c", "Only declared"),
    ];
    for (text, name, reason) in cases {
        assert_holds(&refusal(&[("main.tf", text)], name), &[reason]);
    }
    assert_holds(&refusal(&[("main.tf", "variable \"‸a\" {}\n"), ("terraform.tfvars", "b = 1\n")], "b"), &["in use"]);
    let shared =
        "variables {\n  a = 1\n}\nrun \"own\" {}\nrun \"setup\" {\n  module {\n    source = \"./setup\"\n  }\n}\n";
    let files =
        [("main.tf", "variable \"‸a\" {}\n"), ("setup/main.tf", "variable \"a\" {}\n"), ("a.tftest.hcl", shared)];
    assert_holds(&refusal(&files, "b"), &["another module under test"]);
}

#[test]
fn an_installed_module_is_read_but_not_renamed() {
    let manifest = r#"{"Modules": [{"Key": "m", "Source": "registry.terraform.io/acme/net/aws", "Version": "1.0.0", "Dir": ".terraform/modules/m"}]}"#;
    let mut editor = Editor::new(&[
        ("main.tf", "module \"m\" {\n  source = \"acme/net/aws\"\n  ‸a = 1\n}\n"),
        (".terraform/modules/modules.json", manifest),
        (".terraform/modules/m/main.tf", "variable \"a\" {}\n"),
    ]);
    let definition = editor.list("definition");
    assert_eq!(editor.place(&definition[0]), ".terraform/modules/m/main.tf:1 \"a\"");
    assert_holds(&editor.rename("b").unwrap_err(), &["installed module"]);
}

#[test]
fn a_syntax_error_elsewhere_does_not_stop_a_rename() {
    assert_renames(&[("main.tf", "variable \"‸OLD\" {}\nlocals {\n  a = foo(\n  b = var.OLD\n}\n")]);
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn renames_leave_nothing_to_add_or_destroy() {
    let root = "resource \"terraform_data\" \"a\" {\n  count = 2\n  input = module.m.id\n}\nmodule \"m\" {\n  source = \"./child\"\n}\n";
    let child = "resource \"terraform_data\" \"x\" {}\noutput \"id\" {\n  value = terraform_data.x.id\n}\n";
    let forgotten = "resource \"terraform_data\" \"gone\" {}\n";
    let mut editor = Editor::new(&[("main.tf", root), ("child/main.tf", &format!("{child}{forgotten}"))]);
    editor.project.terraform_init();
    editor.project.terraform(&["apply", "-auto-approve"]).expect_status(0);
    editor.project.write("child/main.tf", child);
    editor.client.open("child/main.tf");
    editor.show(&format!(
        "{root}removed {{\n  from = module.m.terraform_data.gone\n  lifecycle {{\n    destroy = false\n  }}\n}}\n"
    ));
    let steps = [
        ("main.tf", "a", "b"),
        ("main.tf", "b", "c"),
        ("main.tf", "m", "n"),
        ("child/main.tf", "x", "y"),
        ("main.tf", "c", "b"),
    ];
    for (file, old, new) in steps {
        editor.file = file.into();
        let text = editor.text().replacen(&format!("\"{old}\""), &format!("\"‸{old}\""), 1);
        editor.show(&text).rename(new).unwrap();
        editor.project.write(file, editor.text());
        editor.project.terraform_init();
        let plan = editor.project.terraform(&["plan", "-no-color"]).expect_status(0);
        assert_holds(&plan.stdout, &["Plan: 0 to add, 0 to change, 0 to destroy."]);
    }
}

#[test]
fn a_file_that_a_tofu_file_hides_is_renamed_too() {
    let text = "variable \"OLD\" {}\noutput \"o\" {\n  value = var.OLD\n}\n";
    let at_cursor = text.replacen("OLD", "‸OLD", 1);
    assert_renames(&[("main.tofu", &at_cursor), ("main.tf", text)]);
    assert_renames(&[("main.tf", &at_cursor), ("main.tofu", text)]);

    let resource = "resource \"terraform_data\" \"old\" {}\n";
    let mut editor = Editor::new(&[("main.tofu", &resource.replace("old", "‸old")), ("main.tf", resource)]);
    editor.rename("new").unwrap();
    for path in ["main.tofu", "main.tf"] {
        assert_holds(&editor.client.text(path), &["\"new\" {}", &moved("terraform_data.old", "terraform_data.new")]);
    }
}

#[test]
fn a_hidden_file_can_forbid_a_rename() {
    let declared = "variable \"‸old\" {}\n";
    assert_holds(
        &refusal(&[("main.tofu", declared), ("main.tf", "variable \"new\" {}\n")], "new"),
        &["declared already"],
    );
}

const VARIABLE: &str = "variable \"‸OLD\" {}\n";
const CALL: &str = "module \"m\" {\n  source = \"../child\"\n  OLD    = 1\n}\n";

#[test]
fn the_callers_of_both_dialects_are_renamed() {
    assert_renames(&[("child/main.tf", VARIABLE), ("root/main.tofu", CALL), ("root/main.tf", CALL)]);
    let test = "run \"r\" {\n  variables {\n    OLD = 1\n  }\n}\n";
    assert_renames(&[("main.tf", VARIABLE), ("tests/a.tftest.hcl", test), ("tests/a.tofutest.hcl", test)]);
}

#[test]
fn value_files_are_renamed_wherever_they_are_kept() {
    assert_renames(&[
        ("roots/app/main.tf", VARIABLE),
        ("roots/app/projects/north.tfvars", "OLD = 1\n"),
        ("roots/app/projects/north.backend.tfvars", "bucket = \"b\"\nkey    = \"k\"\nold    = 1\n"),
        ("roots/db/main.tf", "variable \"old\" {}\n"),
        ("values/live/app.tfvars", "OLD = 1\n"),
        ("values/live/db.tfvars", "old = 1\n"),
    ]);
}

#[test]
fn a_mock_file_is_renamed_with_its_resource() {
    let mock = "override_resource {\n  target = demo_zone.old\n}\n";
    let mut editor = Editor::new(&[
        ("main.tf", "resource \"demo_zone\" \"‸old\" {}\n"),
        ("tests/a.tftest.hcl", "mock_provider \"demo\" {\n  source = \"./tests/mocks\"\n}\nrun \"r\" {}\n"),
        ("tests/mocks/zones.tfmock.hcl", mock),
    ]);
    editor.rename("new").unwrap();
    assert_eq!(editor.client.text("tests/mocks/zones.tfmock.hcl"), mock.replace("old", "new"));
}

#[test]
fn a_file_that_cannot_be_changed_or_placed_forbids_a_rename() {
    let (variable, call) = (VARIABLE.replace("OLD", "old"), CALL.replace("OLD", "old"));
    let unit = "terraform {\n  source = \"git::https://example.com/all.git//child\"\n}\ninputs = { old = 1 }\n";
    let cases: [(&[(&str, &str)], &str); 8] = [
        (&[("legacy/main.tf", &call), ("tfshape.toml", "exclude = [\"legacy\"]")], "excludes"),
        (&[("child/a.tfvars", "old = 1\n"), ("tfshape.toml", "exclude = [\"a.tfvars\"]")], "excludes"),
        (&[("build/main.tf", &call), (".gitignore", "build/\n")], "git ignores"),
        (&[("private/a.tfvars", "old = 1\n"), (".gitignore", "private/\n")], "git ignores"),
        (&[("child/a.tfvars", "old = 1\nfirst = 1\nsecond = 1\n")], "another module"),
        (&[("vars/common.tfvars", "old = 1\n"), ("other/main.tf", "variable \"old\" {}\n")], "also serves"),
        (&[("child/a.tfvars", "{% if a %}\nold = 1\n{% endif %}\n")], "cannot be read"),
        (&[("live/terragrunt.hcl", unit)], "not certain which module"),
    ];
    for (files, reason) in cases {
        let all = [&[("child/main.tf", variable.as_str())], files].concat();
        assert_holds(&refusal(&all, "new"), &[files[0].0, reason]);
    }
}

/// A server over files that are made by hand, with the cursor on the first `old` of one of them.
fn editor_in(project: Project, file: &str) -> Editor {
    let (client, text) = (Client::start(&project), project.read(file));
    let mut editor = Editor::main("");
    (editor.client, editor.project, editor.file) = (client, project, file.to_owned());
    editor.client.open(file);
    editor.show(&text.replacen("old", "‸old", 1));
    editor
}

#[test]
fn a_caller_that_is_not_utf8_forbids_a_rename() {
    let call = CALL.replace("OLD", "old");
    let utf16: Vec<u8> = format!("\u{feff}{call}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [[b"# caf\xe9\n", call.as_bytes()].concat(), utf16] {
        let project = Project::new(&[("child/main.tf", "variable \"old\" {}\n")]);
        project.write("root/main.tf", bytes);
        assert_holds(&editor_in(project, "child/main.tf").rename("new").unwrap_err(), &["root/main.tf", "UTF-8"]);
    }
}

#[cfg(unix)]
#[test]
fn a_linked_declaration_is_renamed_once_and_in_every_module_that_has_it() {
    let user = "output \"o\" {\n  value = var.old\n}\n";
    let files = [
        ("shared/variables.tf", "variable \"old\" {}\n"),
        ("a/main.tf", user),
        ("b/main.tf", user),
        ("b/terraform.tfvars", "old = 1\n"),
        ("shared/live/common.tfvars", "old = 1\n"),
    ];
    for start in ["a/main.tf", "shared/variables.tf"] {
        let project = Project::new(&files);
        for link in ["a/variables.tf", "b/variables.tf"] {
            std::os::unix::fs::symlink("../shared/variables.tf", project.path(link)).unwrap();
        }
        let mut editor = editor_in(project, start);
        editor.rename("new").unwrap();
        for (path, text) in files {
            assert_eq!(editor.client.text(path), text.replace("old", "new"), "{path} from {start}");
        }
    }
}

#[test]
fn an_address_is_followed_down_modules_that_fan_out() {
    const LEVELS: usize = 40;
    let calls = |next| ["a", "b"].map(|name| format!("module \"{name}\" {{ source = \"../m{next}\" }}\n")).concat();
    let import = format!("import {{\n  to = {}demo_zone.old\n  id = \"x\"\n}}\n", "module.b.".repeat(LEVELS));
    let mut files: Vec<_> = (0..LEVELS).map(|level| (format!("m{level}/main.tf"), calls(level + 1))).collect();
    files.push((format!("m{LEVELS}/main.tf"), "resource \"demo_zone\" \"‸old\" {}\n".into()));
    files.push(("m0/import.tf".into(), import.clone()));
    let mut editor = Editor::new(&files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>());
    editor.rename("new").unwrap();
    assert_eq!(editor.client.text("m0/import.tf"), import.replace("old", "new"));
}

#[test]
fn an_output_cannot_take_a_name_that_a_caller_already_tries() {
    let caller = "module \"m\" {\n  source = \"./m\"\n}\nlocals {\n  a = try(module.m.new, 1)\n}\n";
    let files = [("m/main.tf", "output \"‸old\" {\n  value = 2\n}\n"), ("main.tf", caller)];
    assert_holds(&refusal(&files, "new"), &["in use already", "main.tf line 5"]);
}

#[cfg(unix)]
#[test]
fn a_local_is_not_inlined_into_a_file_that_another_module_links_to() {
    for (links, is_offered) in [(&["a/use.tf"][..], true), (&["a/use.tf", "b/use.tf"], false)] {
        let (local, user) = ("locals {\n  old = 1\n}\n", "output \"o\" {\n  value = local.old\n}\n");
        let project = Project::new(&[("a/main.tf", local), ("b/main.tf", local), ("use.in", user)]);
        links.iter().for_each(|link| std::os::unix::fs::symlink("../use.in", project.path(link)).unwrap());
        let mut editor = editor_in(project, "a/main.tf");
        let titles: Vec<String> = editor.list("codeAction").iter().map(|action| string(&action["title"])).collect();
        assert_eq!(titles.iter().any(|title| title.starts_with("Inline")), is_offered, "{titles:?}");
    }
}

#[test]
fn an_output_that_another_root_reads_from_the_state_is_not_renamed() {
    let root = format!("terraform {{\n  backend \"s3\" {{\n    key = \"net\"\n  }}\n}}\n{OUTPUT}");
    let reader = |key: &str, read: &str| {
        let source =
            format!("data \"terraform_remote_state\" \"s\" {{\n  backend = \"s3\"\n  config = {{ key = {key} }}\n}}\n");
        format!("{source}locals {{\n  a = data.terraform_remote_state.s.{read}\n}}\n")
    };
    for (key, read) in [
        ("\"net\"", "outputs.old"),
        ("\"env:/prod/net\"", "outputs[\"old\"]"),
        ("terraform.workspace", "outputs\n  b = local.a.old"),
    ] {
        let files = [("net/main.tf", &*root.replace("OLD", "old")), ("app/main.tf", &reader(key, read))];
        assert_holds(&refusal(&files, "new"), &["from this root's state", "main.tf line 6"]);
    }
    for (key, read) in [("\"dns\"", "outputs.old"), ("\"net\"", "outputs.new"), ("\"net\"", "outputs")] {
        assert_renames(&[("net/main.tf", &root), ("app/main.tf", &reader(key, read))]);
    }
}
