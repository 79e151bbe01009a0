//! The refactorings that change addresses. Each folder of `restructurings` is a root before and after some of them.
//!
//! `TFSHAPE_BLESS=1` writes the `after` folders anew.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::client::{Client, capabilities};
use crate::support::{Project, as_on_windows, repository};

const FOR_EACH: &str = "Change `count` to `for_each`";
const ADD: &str = "Add `count";
const REMOVE: &str = "Remove the `count`";
const MOVE: &str = "Move ";
const WRITE: &str = "Write the resource";

/// A folder, the file to work in, and the steps: each a title and a selection.
type Case = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const CASES: [Case; 4] = [
    (
        "for-each",
        "main.tf",
        &[
            (FOR_EACH, "\"worker\" {"),
            (FOR_EACH, "\"queue\" {"),
            (FOR_EACH, "\"policy\" {"),
            (FOR_EACH, "\"topic\" {"),
            (FOR_EACH, "length(local.ports)"),
            (FOR_EACH, "\"peer\" {"),
        ],
    ),
    (
        "switch",
        "main.tf",
        &[(ADD, "\"bucket\" {"), (ADD, "\"alarm\" {"), (REMOVE, "\"audit\" {"), (REMOVE, "\"pager\" {")],
    ),
    ("new-module", "main.tf", &[(MOVE, "# The disks…self.id")]),
    ("import", "imports.tf", &[(WRITE, "bucket"), (WRITE, "queue["), (WRITE, "disk[1]"), (WRITE, "alarm")]),
];

/// One that resolves actions and creates files.
fn editor(project: &Project) -> Client {
    let mut able = capabilities();
    able["workspace"]["workspaceEdit"]["resourceOperations"] = json!(["create"]);
    able["textDocument"]["codeAction"]["dataSupport"] = json!(true);
    able["textDocument"]["codeAction"]["resolveSupport"] = json!({ "properties": ["edit"] });
    Client::start_with(project, json!({ "capabilities": able }))
}

/// `selection` is a piece of the file to put the cursor before, or the two ends of one with `…` between them.
fn offered(client: &mut Client, file: &str, title: &str, selection: &str) -> Option<Value> {
    let (text, (first, last)) = (client.text(file), selection.split_once('…').unwrap_or((selection, "")));
    let start = text.find(first).expect("the selection is there");
    let end = start + text[start..].find(last).expect("its end is there") + last.len();
    let mut params = client.document(file);
    params["range"] = json!({ "start": client.position(file, start), "end": client.position(file, end) });
    params["context"] = json!({ "diagnostics": [] });
    let actions: Vec<Value> = serde_json::from_value(client.request("textDocument/codeAction", params)).unwrap();
    actions.into_iter().find(|action| action["title"].as_str().unwrap().starts_with(title))
}

/// Takes the steps and saves, or returns the reason for the first that is refused.
fn take(project: &Project, file: &str, steps: &[(&str, &str)]) -> Result<(), String> {
    let mut client = editor(project);
    client.open(file);
    for (title, selection) in steps {
        let action =
            offered(&mut client, file, title, selection).unwrap_or_else(|| panic!("no {title} at {selection}"));
        assert_eq!(action["edit"], Value::Null, "it is built before it is picked");
        let resolved = client.try_request("codeAction/resolve", action);
        client.apply(&resolved.map_err(|error| error["message"].as_str().unwrap().to_owned())?["edit"]);
    }
    project.write(file, client.text(file));
    Ok(())
}

fn files_in(top: &Path) -> BTreeMap<String, String> {
    let paths = ignore::Walk::new(top).map(|entry| entry.unwrap().into_path());
    let read = |path: &Path| {
        (path.strip_prefix(top).unwrap().to_str().unwrap().replace('\\', "/"), std::fs::read_to_string(path).unwrap())
    };
    paths.filter(|path| path.extension().is_some_and(|it| it == "tf")).map(|path| read(&path)).collect()
}

fn folder(case: &str, side: &str) -> std::path::PathBuf {
    repository(&format!("tests/fixes/restructurings/{case}/{side}"))
}

/// An `after` folder holds only the files that differ.
#[test]
fn each_root_becomes_what_its_folder_shows() {
    for (name, file, steps) in CASES {
        let (project, before) = (Project::copy_of(&folder(name, "before")), files_in(&folder(name, "before")));
        take(&project, file, steps).unwrap_or_else(|why| panic!("{name}: {why}"));
        let mut changed = files_in(project.root());
        changed.retain(|path, text| before.get(path) != Some(text));
        if std::env::var_os("TFSHAPE_BLESS").is_some() {
            changed.iter().for_each(|(path, text)| project.write(folder(name, "after").join(path), text));
        }
        assert_eq!(changed, files_in(&folder(name, "after")), "{name}");
        assert_eq!(project.check(&[]), [], "{name}");
    }
}

#[test]
fn line_endings_and_tabs_are_kept() {
    let respelt = |text: &str| {
        let with_tabs = |line: &str| {
            let content = line.trim_start_matches(' ');
            format!("{}{content}\n", "\t".repeat((line.len() - content.len()) / 2))
        };
        as_on_windows(&text.lines().map(with_tabs).collect::<String>()).trim_start_matches('\u{feff}').to_owned()
    };
    for (name, file, steps) in CASES {
        let project = Project::copy_of(&folder(name, "before"));
        files_in(project.root()).iter().for_each(|(path, text)| project.write(path, respelt(text)));
        take(&project, file, steps).unwrap();
        for (path, text) in files_in(&folder(name, "after")) {
            assert_eq!(project.read(&path).trim_end(), respelt(&text), "{name}/{path}");
        }
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn terraform_plans_no_change_afterwards() {
    use rayon::prelude::*;

    CASES.par_iter().for_each(|(name, file, steps)| {
        let project = Project::copy_of(&folder(name, "before"));
        let terraform = |arguments: &[&str]| project.terraform(arguments).expect_status(0).stdout;
        let in_each_environment = |then: &dyn Fn(&[&str])| {
            terraform(&["get"]);
            for name in ["dev", "live"] {
                then(&[&format!("-var-file={name}.tfvars"), &format!("-state={name}.tfstate")]);
            }
        };
        // Terraform refuses an `import` block that has no resource.
        let imports = (*file != "main.tf").then(|| project.read(file)).inspect(|_| project.write(file, ""));
        in_each_environment(&|chosen| _ = terraform(&[&["apply", "-auto-approve"], chosen].concat()));
        imports.inspect(|text| project.write(file, text));
        take(&project, file, steps).unwrap();
        in_each_environment(&|chosen| crate::plans::assert_plans_nothing(&terraform, chosen, name));
        let mut arguments = vec!["fmt".to_owned(), "-check".into()];
        arguments.extend(files_in(&folder(name, "after")).into_keys());
        terraform(&Vec::from_iter(arguments.iter().map(String::as_str)));
    });
}

/// Works on the first file. In the texts, `T.` stands for `terraform_data.` and `R ` for `resource "terraform_data" `.
fn attempt(files: &[(&str, &str)], title: &str, selection: &str) -> Result<Project, String> {
    let project = Project::new(&[]);
    let spelt = |text: &str| text.replace("T.", "terraform_data.").replace("R ", "resource \"terraform_data\" ");
    files.iter().for_each(|(path, text)| project.write(path, spelt(text)));
    take(&project, files[0].0, &[(title, selection)]).map(|()| project)
}

#[track_caller]
fn assert_refused(files: &[(&str, &str)], title: &str, selection: &str, reason: &str) {
    match attempt(files, title, selection) {
        Ok(project) => panic!("{reason:?} is wanted, but it wrote {:#?}", files_in(project.root())),
        Err(why) => assert!(why.contains(reason), "{reason:?} is not in {why:?}"),
    }
}

#[track_caller]
fn assert_writes(files: &[(&str, &str)], title: &str, selection: &str, wanted: &[(&str, &str)]) {
    let project = attempt(files, title, selection).unwrap();
    for (path, piece) in wanted {
        let text = project.read(path).replace("terraform_data.", "T.");
        assert!(text.contains(piece), "{piece:?} is not in {path}:\n{text}");
    }
}

const LISTED: &str = "variable \"l\" {\n  default = [\"a\", \"b\"]\n}\nR \"x\" {\n  count = length(var.l)\n  input = var.l[count.index]\n}\n";
const SWITCHED: &str = "variable \"on\" {\n  default = true\n}\nR \"x\" {\n  count = var.on ? 1 : 0\n}\n";
const SINGLE: &str = "R \"x\" {}\n";
const X: &str = "\"x\" {";

#[test]
fn keys_must_be_known_and_the_same_everywhere() {
    let with = |others: &[(&str, &str)], reason| {
        assert_refused(&[&[("main.tf", LISTED)], others].concat(), FOR_EACH, X, reason)
    };
    with(&[("dev.tfvars", "l = [\"a\", \"b\"]"), ("live.tfvars", "l = [\"b\", \"a\"]")], "in `dev` and under");
    with(&[("terraform.tfvars", "l = [\"a\", \"a\"]")], "repeats");
    with(&[("terraform.tfvars", "l = [\"a\", null]")], "cannot be a key");
    with(&[("terraform.tfvars", "l = []")], "empty in every environment");
    with(&[("examples/a/main.tf", "module \"m\" {\n  source = \"../..\"\n}\n")], "not all of its callers are known");
    with(&[("tfshape.toml", "exclude = [\"live\"]"), ("live/a.tfvars", "l = []")], "not checked");
    for (default, reason) in
        [("type = list(string)", "not known offline"), ("default = [\"a\"]\n  sensitive = true", "sensitive")]
    {
        assert_refused(&[("main.tf", &LISTED.replace("default = [\"a\", \"b\"]", default))], FOR_EACH, X, reason);
    }
    assert_refused(&[("modules/m/main.tf", LISTED)], FOR_EACH, X, "not all of its callers are known");
    let guarded = "variable \"on\" {}\nR \"x\" {\n  count = var.on ? length([\"a\"]) : 0\n}\n";
    assert_refused(&[("main.tf", guarded)], FOR_EACH, X, "not wholly known offline");
    let of_resource =
        format!("{}R \"y\" {{\n  count = 1\n  input = \"a\"\n}}\n", LISTED.replace("var.l", "T.y[*].input"));
    assert_refused(&[("main.tf", &of_resource.replace("input[count.index]", "input"))], FOR_EACH, X, "real values");
    let calls = "module \"a\" {\n  source = \"./m\"\n}\nmodule \"b\" {\n  source = \"./m\"\n  l = [\"c\"]\n}\n";
    assert_refused(&[("m/main.tf", LISTED), ("main.tf", calls)], FOR_EACH, X, "between the module's instances");
}

#[test]
fn a_secret_does_not_become_a_key() {
    let text = "locals {\n  l = [\"a\"]\n}\nresource \"local_sensitive_file\" \"x\" {\n  count = length(local.l)\n  \
        filename = \"f\"\n  content = local.l[count.index]\n}\n";
    assert_refused(&[("main.tf", text)], FOR_EACH, X, "something sensitive");
}

#[test]
fn a_library_may_have_constant_keys() {
    let text = LISTED.replace("variable \"l\" {\n  default", "locals {\n  l").replace("var.", "local.");
    assert_writes(&[("modules/m/main.tf", &text)], FOR_EACH, X, &[("modules/m/main.tf", "to   = T.x[\"b\"]")]);
}

#[test]
fn a_position_stays_where_no_key_can_stand() {
    let with = |other: &str, reason| assert_refused(&[("main.tf", LISTED), ("other.tf", other)], FOR_EACH, X, reason);
    with(
        "R \"y\" {\n  count = 2\n  lifecycle {\n    replace_triggered_by = [T.x[count.index]]\n  }\n}\n",
        "cannot be turned",
    );
    with("moved {\n  from = T.x[\"a\"]\n  to = T.x[0]\n}\n", "would clash");
    let at_destroy = "provisioner \"local-exec\" {\n    when = destroy\n    command = \"echo ${count.index}\"\n  }";
    let text = LISTED.replace("input = var.l[count.index]", at_destroy);
    assert_refused(&[("main.tf", &text)], FOR_EACH, X, "cannot be turned");
}

#[test]
fn a_count_is_removed_only_if_it_is_always_on() {
    let with = |others: &[(&str, &str)], reason| {
        assert_refused(&[&[("main.tf", SWITCHED)], others].concat(), REMOVE, X, reason)
    };
    with(&[("dev.tfvars", "on = false"), ("live.tfvars", "on = true")], "is switched off under");
    with(&[("tests/a.tftest.hcl", "run \"a\" {\n  variables {\n    on = false\n  }\n}\n")], "may switch");
    assert_refused(&[("modules/m/main.tf", SWITCHED)], REMOVE, X, "not all of its callers are known");
    assert_refused(&[("main.tf", &SWITCHED.replace("default = true", "type = bool"))], REMOVE, X, "not known offline");
    assert_refused(&[("main.tf", &SWITCHED.replace("var.on", "false"))], REMOVE, X, "it changes `terraform_data.x`");
}

#[test]
fn a_call_that_configures_a_provider_gets_no_count() {
    let call = |source: &str| format!("module \"x\" {{\n  source = \"{source}\"\n}}\n");
    let provider = ("m/n/main.tf", "provider \"aws\" {\n  region = \"a\"\n}\n");
    assert_refused(
        &[("main.tf", &call("./m")), ("m/main.tf", &call("./n")), provider],
        ADD,
        X,
        "configures a provider",
    );
    assert_refused(&[("main.tf", &call("a/b/c"))], ADD, X, "is not installed");
}

#[test]
fn what_cannot_be_seen_or_changed_refuses_each() {
    for (title, text) in [(FOR_EACH, LISTED), (REMOVE, SWITCHED), (ADD, SINGLE), (MOVE, SINGLE)] {
        let with = |others: &[(&str, &str)], reason| {
            assert_refused(&[&[("main.tf", text)], others].concat(), title, X, reason)
        };
        with(&[("override.tf", "R \"x\" {\n  input = 1\n}\n")], "is overridden");
        with(&[("a.tf.json", r#"{"output": {"a": {"value": "${T.x}"}}}"#)], "in JSON");
        with(&[("a.tf", "output \"a\" {\n  value = (\n}\n")], "Mend that first");
        with(&[("a.tf", ""), ("a.tofu", "")], "hides a `.tf` file");
        with(&[("a.tf", "terraform {\n  required_version = \"~> 1.0.0\"\n}\n")], "before 1.1");
    }
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_left_alone() {
    let resource = "resource \"terraform_data\" \"x\" {}\n";
    let project = Project::new(&[("a/main.tf", resource), ("b/main.tf", resource)]);
    project.write("a/outputs.tf", "output \"id\" {\n  value = terraform_data.x.id\n}\n");
    std::os::unix::fs::symlink("../a/outputs.tf", project.path("b/outputs.tf")).unwrap();
    for (file, title) in [("a/main.tf", ADD), ("b/main.tf", MOVE)] {
        assert!(take(&project, file, &[(title, X)]).unwrap_err().contains("a link shares it"));
    }
}

#[test]
fn addresses_follow_in_callers_and_tests() {
    let root = "module \"m\" {\n  source = \"./m\"\n}\nimport {\n  to = module.m.T.x\n  id = \"a\"\n}\n";
    let test = "override_resource {\n  target = T.x\n}\nrun \"a\" {\n  assert {\n    condition     = T.x.id != \"\"\n    \
        error_message = \"No.\"\n  }\n}\n";
    let (files, of_test) = ([("m/main.tf", SINGLE), ("main.tf", root), ("m/a.tftest.hcl", test)], "m/a.tftest.hcl");
    assert_writes(&files, ADD, X, &[("main.tf", "module.m.T.x[0]\n"), (of_test, "= T.x\n"), (of_test, "T.x[0].id")]);
    let moved = [("main.tf", "module.m.module.x.T.x\n"), (of_test, "= module.x.T.x\n"), (of_test, "module.x.id")];
    assert_writes(&files, MOVE, X, &moved);
    let root = root.replace("T.x", "T.x[1]");
    assert_writes(&[("m/main.tf", LISTED), ("main.tf", &root)], FOR_EACH, X, &[("main.tf", "module.m.T.x[\"b\"]\n")]);
}

#[test]
fn a_border_that_would_change_the_order_is_refused() {
    let with = |text: &str, selection, reason| assert_refused(&[("main.tf", text)], MOVE, selection, reason);
    let triggered = "R \"x\" {}\nR \"y\" {\n  lifecycle {\n    replace_triggered_by = [T.x]\n  }\n}\n";
    let read = "R \"x\" {\n  input = \"a\"\n}\ndata \"local_file\" \"y\" {\n  filename = T.x.input\n}\n";
    for selection in [X, "\"y\" {"] {
        with(triggered, selection, "cannot reach into or out of a module");
        with(read, selection, "Move both or neither");
    }
    let both = "\"x\" {…\"z\"";
    with(
        "R \"x\" {}\nR \"z\" {\n  input = T.y.id\n}\nR \"y\" {\n  depends_on = [T.x]\n}\n",
        both,
        "must move with them",
    );
    with(
        "R \"x\" {}\nR \"z\" {\n  depends_on = [T.y]\n}\nR \"y\" {\n  input = T.x.id\n}\n",
        both,
        "must move with them",
    );
    with(
        "R \"x\" {\n  depends_on = [T.y]\n}\ndata \"local_file\" \"z\" {\n  filename = \"a\"\n}\nR \"y\" {}\n",
        both,
        "put off",
    );
}

#[test]
fn a_new_module_gets_a_free_name_and_its_providers() {
    let text = "terraform {\n  required_providers {\n    shop = { source = \"acme/shop\", version = \"1.0\" }\n  }\n}\n\
        variable \"key\" {\n  ephemeral = true\n}\nresource \"shop_x\" \"x\" {\n  key_wo = var.key\n}\n\
        removed {\n  from = module.x_2\n}\n";
    let wanted =
        [("modules/x_3/versions.tf", "source = \"acme/shop\""), ("modules/x_3/variables.tf", "ephemeral = true")];
    assert_writes(&[("main.tf", text), ("modules/x/README.md", "")], MOVE, X, &wanted);
}

#[test]
fn what_has_unknown_instances_crosses_the_border_whole() {
    let text = "variable \"n\" {\n  type = number\n}\nR \"x\" {\n  count = var.n\n}\ndata \"local_file\" \"a\" {\n  filename = T.x[0].id\n}\n\
        output \"a\" {\n  value = T.x[0].id\n}\n";
    assert_writes(
        &[("main.tf", text)],
        MOVE,
        X,
        &[("main.tf", "module.x.x[0].id"), ("modules/x/outputs.tf", "= T.x\n")],
    );
}

#[test]
fn an_unset_variable_keeps_its_type_without_the_defaults() {
    let text = "variable \"v\" {\n  type = object({ a = optional(number, 1) })\n}\nR \"x\" {\n  input = var.v.a\n}\n";
    assert_writes(&[("main.tf", text)], MOVE, X, &[("modules/x/variables.tf", "type = object({ a = number })")]);
}

#[test]
fn an_imported_resource_gets_what_its_schema_requires() {
    let text = "import {\n  to = aws_iam_role.x\n  identity = { name = \"ci\", account_id = \"1\" }\n}\n\
        output \"arn\" {\n  value = lower(aws_iam_role.x.arn)\n}\nR \"y\" {\n  input = aws_iam_role.x.id\n}\n";
    let wanted = ["name = \"ci\"\n\n  assume_role_policy = \"\"\n", "prevent_destroy = true"].map(|it| ("main.tf", it));
    assert_writes(&[("main.tf", text)], WRITE, "to =", &wanted);
    assert_refused(
        &[("main.tf", "import {\n  to = T.x[1]\n  id = \"a\"\n}\n")],
        WRITE,
        "to =",
        "would create the others",
    );
}

#[test]
fn an_import_leads_into_a_module_that_nothing_else_calls() {
    let call = |name: &str| format!("module \"{name}\" {{\n  source = \"./m\"\n}}\n");
    let root = format!("{}import {{\n  to = module.a.T.y[\"k\"]\n  id = \"a\"\n}}\n", call("a"));
    let files = [("main.tf", &*root), ("m/main.tf", SINGLE), ("m/inputs.tf", ""), ("other.tf", &call("b"))];
    assert_writes(&files[..3], WRITE, "to =", &[("m/main.tf", "\"y\" {\n  for_each = toset([\"k\"])\n}\n")]);
    assert_refused(&files, WRITE, "to =", "it changes `terraform_data.y`");
}

#[test]
fn an_import_into_the_new_module_names_no_provider() {
    let text = "provider \"aws\" {\n  alias = \"o\"\n}\nresource \"aws_vpc\" \"x\" {\n  provider = aws.o\n}\nR \"y\" {}\n\
        import {\n  provider = aws.o\n  to       = aws_vpc.x\n  id       = \"a\"\n}\n";
    let wanted = ["import {\n  to = module.x.aws_vpc.x\n  id = \"a\"\n}", "providers = {\n    aws.o = aws.o\n  }"];
    assert_writes(&[("main.tf", text)], MOVE, "\"x\" {…\"y\"", &wanted.map(|it| ("main.tf", it)));
}

#[test]
fn what_terraform_would_reject_in_a_module_stays_outside() {
    let with = |text: &str, reason| assert_refused(&[("main.tf", text)], MOVE, X, reason);
    with("provider \"terraform\" {\n  alias = \"o\"\n}\nR \"x\" {\n  provider = terraform.o\n}\n", "built-in provider");
    let script =
        "R \"x\" {\n  provisioner \"local-exec\" {\n    when = destroy\n    command = \"${path.module}/a\"\n  }\n}\n";
    with(script, "at destroy time");
    let at_creation = script.replace("destroy", "create");
    assert_writes(&[("main.tf", &at_creation)], MOVE, X, &[("modules/x/main.tf", "${var.base_path}/a")]);
}

#[test]
fn the_length_may_stand_in_a_local() {
    let files =
        [("main.tf", &*LISTED.replace("length(var.l)", "local.n")), ("n.tf", "locals {\n  n = length(var.l)\n}\n")];
    assert_writes(&files, FOR_EACH, X, &[("main.tf", "for_each = toset(var.l)\n  input    = each.value\n")]);
}

#[test]
fn values_that_no_plan_is_given_may_reach_a_child_through_its_root() {
    let root = "variable \"names\" {\n  default = [\"a\"]\n}\nmodule \"m\" {\n  source = \"./m\"\n  l = var.names\n}\n";
    let files = [("m/main.tf", LISTED), ("main.tf", root), ("tfshape.toml", "exclude = [\"live\"]")];
    let with = |other, reason| assert_refused(&[&files[..], &[other]].concat(), FOR_EACH, X, reason);
    assert_writes(&files, FOR_EACH, X, &[("m/main.tf", "to   = T.x[\"a\"]")]);
    with(("live/a.tfvars", "names = [\"b\"]"), "not checked");
    with(("other/modules/n/main.tf", "module \"m\" {\n  source = \"../../../m\"\n}\n"), "not all of its callers");
}

#[test]
fn terragrunt_units_give_the_keys() {
    let unit =
        |source: &str, list: &str| format!("terraform {{\n  source = \"{source}\"\n}}\ninputs = {{ l = {list} }}\n");
    let dev = unit("../modules/x", "[\"c\"]");
    // With no type, the variable would get JSON text.
    let typed = LISTED.replace("default", "type = list(string)\n  default");
    let files = [("modules/x/main.tf", &*typed), ("test/terragrunt.hcl", &dev)];
    assert_writes(&files, FOR_EACH, X, &[("modules/x/main.tf", "to   = T.x[\"c\"]")]);
    assert_writes(&files, MOVE, X, &[("modules/x/modules/x/main.tf", "count = length(var.l)")]);
    for (source, reason) in [("../modules/x", "The keys differ"), ("git::https://a.test/b.git//modules/x", "may give")]
    {
        assert_refused(
            &[&files[..], &[("live/terragrunt.hcl", &*unit(source, "[\"d\"]"))]].concat(),
            FOR_EACH,
            X,
            reason,
        );
    }
}

#[test]
fn a_plain_client_gets_the_edit_at_once_and_no_new_files() {
    let project = Project::main("resource \"terraform_data\" \"x\" {}\n");
    let mut client = Client::start(&project);
    client.open("main.tf");
    assert_eq!(offered(&mut client, "main.tf", MOVE, X), None);
    let action = offered(&mut client, "main.tf", ADD, X).unwrap();
    client.apply(&action["edit"]);
    assert!(client.text("main.tf").contains("count = var.create_x ? 1 : 0"));
}
