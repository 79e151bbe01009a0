//! Terragrunt's units and stacks.

mod cases;

use serde_json::json;

use self::cases::terragrunt;
use crate::assert_refused;
use crate::support::{Project, Run, briefs};

const MODULE: &str = r#"variable "zones" { type = set(string) }
variable "password" {
  type      = string
  default   = ""
  sensitive = true
}
resource "terraform_data" "zone" {
  for_each = var.zones
  input    = var.password
}
"#;
const INCLUDE: &str = "include \"root\" { path = find_in_parent_folders(\"root.hcl\") }\n";

/// Two units that run one module, and include one file.
fn live(root: &str, [one, two]: [&str; 2]) -> Project {
    let root = format!("terraform {{ source = \"../modules//app\" }}\n{root}");
    let [one, two] = [one, two].map(|unit| format!("{INCLUDE}{unit}"));
    Project::new(&[
        ("modules/app/main.tf", MODULE),
        ("root.hcl", &root),
        ("one/terragrunt.hcl", &one),
        ("two/terragrunt.hcl", &two),
    ])
}

#[test]
fn a_mistake_in_an_included_file_is_reported_once_and_names_its_units() {
    let project = live("inputs = { zones = 1 }\n", ["", ""]);
    assert_eq!(briefs(&project.check(&[])), ["root.hcl:2 error type-mismatch"]);

    project.write("one/terragrunt.hcl", format!("{INCLUDE}inputs = {{ zones = [] }}\n"));
    for paths in [&[][..], &["two"], &["root.hcl"]] {
        let found = project.check(paths);
        assert!(
            matches!(&found[..], [only] if only.detail.ends_with("the unit `two`.") && only.fixes.is_empty()),
            "{found:?}"
        );
    }
    assert_eq!(project.check(&["one"]), []);
}

#[test]
fn a_variable_gets_no_type_that_breaks_another_unit() {
    let project = live("", ["inputs = { zones = { a = 1 } }\n", "inputs = { zones = \"none\" }\n"]);
    let module = "variable \"zones\" { default = {} }\noutput \"zones\" { value = [var.zones] }\n";
    project.write("modules/app/main.tf", module);
    assert_eq!(briefs(&project.check(&[])), ["one/terragrunt.hcl:2 warning json-string"]);
    project.fix(&["--unsafe"]);
    assert_eq!(project.read("modules/app/main.tf"), module);
}

#[test]
fn a_fix_of_a_module_is_tried_in_the_units_that_read_its_outputs() {
    const STORE: &str = "variable \"zones\" { default = [] }\noutput \"all\" { value = [var.zones] }\n";
    let is_fixed = |input: &str| {
        let app = format!("dependency \"store\" {{ config_path = \"../store\" }}\ninputs = {{ zones = {input} }}\n");
        let project = Project::new(&[
            ("store/main.tf", STORE),
            ("store/terragrunt.hcl", "inputs = { zones = [\"a\"] }\n"),
            ("app/main.tf", "variable \"zones\" { type = list(string) }\n"),
            ("app/terragrunt.hcl", &app),
        ]);
        assert_eq!(briefs(&project.check(&[])), ["store/terragrunt.hcl:1 warning json-string"]);
        project.fix(&["--unsafe", "store"]);
        project.read("store/main.tf").contains("type")
    };
    assert!(is_fixed("dependency.store.outputs.all[0]"));
    assert!(!is_fixed("jsondecode(dependency.store.outputs.all[0])"));
}

#[test]
fn the_input_of_a_sensitive_variable_is_masked() {
    let unit = "inputs = { password = \"hunter2\", zones = 7 }\n";
    let run = live("", [unit, unit]).run(&["check"]).expect_status(1);
    assert!(run.stdout.contains("zones = 7") && !run.stdout.contains("hunter2"), "{run}");
}

#[test]
fn so_is_the_local_that_it_comes_from() {
    let unit = "locals {\n  word = \"hunter2\"\n  size = tonumber(local.word)\n}\ninputs = { password = local.word, zones = [] }\n";
    let run = live("", [unit, unit]).run(&["check"]).expect_status(1);
    assert!(run.stdout.contains("tonumber") && !run.stdout.contains("hunter2"), "{run}");
}

#[test]
fn a_secret_is_followed_through_the_files_that_a_unit_reads() {
    const READ: &str = "locals { env = read_terragrunt_config(\"../env.hcl\") }\n";
    const EXPOSED: &str = "include \"env\" {\n  path   = \"../env.hcl\"\n  expose = true\n}\n";
    const ENV: &str = r#"locals {
  db = { word = "hunter2", user = "ada", size = tonumber("x") }
  size = tonumber(upper(local.db.word))
}
"#;
    for (head, inputs) in [
        (READ, "{ password = local.env.locals.db.word }"),
        (READ, "{ password = \"${local.env.locals[\"db\"].word}!\" }"),
        (READ, "merge({ zones = [] }, [for it in [local.env.locals.db] : { password = it.word }][0])"),
        (EXPOSED, "{ password = include.env.locals.db.word }"),
        // Not sensitive itself, but given to what is.
        (READ, "{ plain = local.env.locals.db.word }"),
        (READ, "{ api_token = local.env.locals.db.word }"),
    ] {
        // The first unit reads the file too, and has no use for the secret.
        let project = live("", [READ, &format!("{head}inputs = {inputs}\n")]);
        let plain = "variable \"plain\" { default = \"\" }\nlocals { it = sensitive(var.plain) }\n";
        project.write("modules/app/plain.tf", plain);
        project.write("env.hcl", ENV);
        for arguments in [&["check"][..], &["check", "one"], &["check", "--format", "json"], &["preview", "one"]] {
            let run = project.run(arguments).expect_status(1);
            assert!(run.stdout.contains("ada") && !run.stdout.to_lowercase().contains("hunter2"), "{inputs}: {run}");
        }
        let run = project.run(&["fmt", "--diff", "env.hcl"]);
        assert!(run.stderr.contains("Withheld") && !run.stdout.contains("hunter2"), "{inputs}: {run}");
    }
}

#[test]
fn no_message_quotes_what_another_unit_keeps_secret_in_a_shared_file() {
    let read = "read_terragrunt_config(\"../root.hcl\").locals.word";
    let reading = format!("inputs = {{ zones = [tonumber({read})] }}\n");
    let quotes = |other: &str| {
        let other = format!("inputs = {{ zones = [], {other} }}\n");
        let run = live("locals { word = \"hunter2\" }\n", [&reading, &other]).run(&["check"]).expect_status(1);
        run.stdout.contains("hunter2")
    };
    assert_eq!([quotes(""), quotes(&format!("password = {read}"))], [true, false]);
}

#[test]
fn the_computed_keys_of_a_secret_input_are_secret() {
    for value in ["{ (local.word) = 1 }", "{ for it in [local.word] : it => 1 }"] {
        let unit = format!(
            "locals {{ word = [\"hunter2\", tonumber(\"x\")][0] }}\ninputs = {{ zones = [], password = jsonencode({value}) }}\n"
        );
        let run = live("", [&unit, "inputs = { zones = [] }\n"]).run(&["check"]).expect_status(1);
        assert!(run.stdout.contains("tonumber(") && !run.stdout.contains("hunter2"), "{run}");
    }
}

#[test]
fn a_secret_in_generated_code_is_in_no_diff() {
    let diff = |argument: &str| {
        let root = format!(
            "locals {{\n  key =  \"sesame\"\n}}\n\ngenerate \"p\" {{\n  path      = \"p.tf\"\n  if_exists = \"overwrite\"\n  contents =  <<END\n{argument}\nEND\n}}\n"
        );
        live(&root, ["", ""]).run(&["fmt", "--diff", "root.hcl"]).stdout
    };
    assert!(["sesame", "hunter2"].iter().all(|word| diff("region = \"hunter2${local.key}\"").contains(word)));
    assert!(!diff("secret_key = \"hunter2\"").contains("hunter2"));
    assert!(!diff("secret_key = \"${local.key}\"").contains("sesame"));
}

#[test]
fn a_stack_hides_the_values_that_its_units_give_to_secrets() {
    let stack = "unit \"app\" {\n  source = \"../app\"\n  path   = \"app\"\n  values = { word = \"hunter2\", user = \"ada\", n = tonumber(\"x\") }\n}\n";
    let project = Project::new(&[
        ("app/main.tf", MODULE),
        ("app/terragrunt.hcl", "inputs = { password = values.word, zones = [values.user] }\n"),
        ("live/terragrunt.stack.hcl", stack),
    ]);
    let run = project.run(&["check"]).expect_status(1);
    assert!(run.stdout.contains("\"ada\"") && !run.stdout.contains("hunter2"), "{run}");
}

#[test]
fn a_failure_in_the_module_does_not_quote_a_units_secret() {
    let project = live("", ["inputs = { zones = [], plain = \"hunter2\" }\n", "inputs = { zones = [] }\n"]);
    let plain = "variable \"plain\" { default = 1 }\nlocals { all = [sensitive(var.plain), tonumber(var.plain)] }\n";
    project.write("modules/app/plain.tf", plain);
    let run = project.run(&["check"]).expect_status(1);
    assert!(run.stdout.contains("tonumber") && !run.stdout.contains("hunter2"), "{run}");
}

#[test]
fn an_input_is_respelt_in_a_diff_unless_it_would_become_json() {
    let project = Project::new(&[
        ("main.tf", "variable \"name\" { default = \"\" }\nvariable \"zone\" { default = \"\" }\n"),
        ("terragrunt.hcl", "inputs = {\n  nmae  = \"app\"\n  zones = [\"a\"]\n}\n"),
    ]);
    let diff = project.fix(&["--unsafe", "--diff"]).stdout;
    assert!(diff.contains("+  name  = \"app\"") && diff.contains("\n   zones = [\"a\"]"), "{diff}");
}

#[test]
fn text_for_another_module_is_not_judged_by_a_provider_version_that_it_may_never_meet() {
    let unit = "terraform { source = \"tfr:///acme/charts/helm?version=1.0.0\" }\ngenerate \"helm\" {\n  path = \"helm.tf\"\n  if_exists = \"overwrite\"\n  contents = file(\"../shared/helm.tf\")\n}\n";
    let helm = "provider \"helm\" {\n  kubernetes {\n    host = \"a\"\n  }\n}\n";
    let project = Project::new(&[("shared/helm.tf", helm), ("app/terragrunt.hcl", unit)]);
    let run = project.run(&["check"]).expect_status(0);
    assert!(run.stdout.starts_with("Found no problems") && run.stdout.contains("(`helm`)"), "{run}");
    project.write("app/terragrunt.hcl", "");
    assert_eq!(briefs(&project.check(&[])), ["shared/helm.tf:2 warning argument-as-block"]);
}

#[test]
fn no_command_is_run() {
    let project = live("inputs = { zones = run_cmd(\"touch\", \"${get_terragrunt_dir()}/ran\") }\n", ["", ""]);
    assert_eq!(project.check(&[]), []);
    assert!(!project.path("one/ran").exists());
}

#[test]
fn copies_and_scaffolding_are_not_reported_on() {
    let project = live("inputs = { zones = [] }\n", ["", ""]);
    for folder in ["one/.terragrunt-cache/a/b", ".terragrunt-stack/a"] {
        project.write(format!("{folder}/terragrunt.hcl"), "inputs = var.x\n");
        project.write(format!("{folder}/main.tf"), "output \"a\" { value = var.x }\n");
    }
    project.write("templates/unit/terragrunt.hcl", "inputs = {\n{{ range .inputs }}\n}\n");
    assert_eq!(project.check(&[]), []);
}

#[test]
fn a_downloaded_module_counts_while_it_is_of_the_revision_that_is_asked_for() {
    let unit = |revision: &str| {
        format!(
            "terraform {{ source = \"git::https://example.com/m.git//app?ref={revision}\" }}\ninputs = {{ stage = \"prod\" }}\n"
        )
    };
    let module = "variable \"stage\" {}\noutput \"size\" { value = { dev = 1 }[var.stage] }\n";
    let project = Project::new(&[
        ("terragrunt.hcl", &unit("v1")),
        (".terragrunt-cache/a/b/app/main.tf", module),
        (".terragrunt-cache/a/b/.terragrunt-source-version", "vN4PpUkEyKNU3wFbbsRUcBD8YLI"),
    ]);
    assert_eq!(briefs(&project.check(&[])), ["terragrunt.hcl:2 error invalid-index"]);

    project.write("terragrunt.hcl", unit("v2"));
    assert_eq!(project.check(&[]), []);
    assert_refused(project.run(&["preview"]), "has not been downloaded");
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn what_terragrunt_downloads_is_found() {
    let origin = Project::new(&[("app/main.tf", MODULE)]);
    for arguments in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "first"], &["tag", "app/v1"]] {
        origin.git(arguments);
    }
    let source = format!("git::file://{}//app?ref=app/v1", origin.root().display());
    let project = Project::new(&[(
        "terragrunt.hcl",
        &format!("terraform {{ source = \"{source}\" }}\ninputs = {{ zones = 1 }}\n"),
    )]);
    assert_eq!(project.check(&[]), []);
    Run::of(terragrunt(&project, "").arg("init"));
    assert_eq!(briefs(&project.check(&[])), ["terragrunt.hcl:2 error type-mismatch"]);
}

#[test]
fn preview_plans_a_unit_with_terragrunts_precedence() {
    let project = live("inputs = { zones = [\"root\"] }\n", ["inputs = { zones = [\"own\"] }\n", ""]);
    let planned = |arguments: &[&str], environment: &[(&str, &str)]| {
        let mut command = project.command();
        let run =
            Run::of(command.args(["preview", "--format", "json"]).args(arguments).envs(environment.iter().copied()));
        run.expect_status(0).json()["resource_changes"][0]["address"].clone()
    };
    let zone = |key: &str| json!(format!("terraform_data.zone[\"{key}\"]"));
    let set = [("TF_VAR_zones", "[\"set\"]")];
    assert_eq!(planned(&["two"], &[]), zone("root"));
    assert_eq!(planned(&["one"], &[]), zone("own"));
    assert_eq!(planned(&["one"], &set), zone("set"));
    project.write("one/terraform.tfvars", "zones = [\"file\"]\n");
    assert_eq!(planned(&["one"], &set), zone("file"));
    assert_eq!(planned(&["one", "--var", "zones=[\"flag\"]"], &set), zone("flag"));
}

#[test]
fn preview_compares_a_unit_with_an_earlier_revision() {
    let project = live("inputs = { zones = [\"a\"] }\n", ["", ""]);
    for arguments in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "first"]] {
        project.git(arguments);
    }
    project.write("root.hcl", project.read("root.hcl").replace("\"a\"", "\"b\""));
    let report = project.run(&["preview", "one", "--since", "HEAD", "--format", "json"]).expect_status(0).json();
    let actions = report["resource_changes"].as_array().unwrap().iter().map(|it| it["change"]["actions"][0].clone());
    assert_eq!(Vec::from_iter(actions), ["delete", "create"]);
}

const UNTIDY: &str = "locals {\nname=\"${local.x}\" # why\n    x = [ 1,2 ]\n}\ninputs={\n a=<<-EOF\n    as  is\n  EOF\n  longer  = 1\n}\n";

#[test]
fn fmt_lays_out_the_files_that_units_read_and_no_other_hcl() {
    let project = live(UNTIDY, ["inputs={}\n", ""]);
    project.write("policy.hcl", "a=1\n");
    assert_eq!(project.run(&["fmt"]).expect_status(0).stdout.replace('\\', "/"), "one/terragrunt.hcl\nroot.hcl\n");
    assert!(project.read("root.hcl").contains("  name = \"${local.x}\" # why\n  x    = [1, 2]\n"));
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn fmt_agrees_with_terragrunt() {
    for root in [UNTIDY.to_owned(), UNTIDY.replace('\n', "\r\n"), UNTIDY.trim_end().to_owned()] {
        let [ours, theirs] = [(); 2].map(|()| live(&root, ["inputs={}\n", ""]));
        ours.run(&["fmt"]).expect_status(0);
        Run::of(terragrunt(&theirs, "").args(["hcl", "fmt"])).expect_status(0);
        for path in ["root.hcl", "one/terragrunt.hcl"] {
            assert_eq!(ours.read(path), theirs.read(path));
        }
    }
}

#[test]
fn files_and_stacks_that_read_themselves_end() {
    let stack =
        "stack \"a\" {\n  source = \".\"\n  path = \"a\"\n}\nstack \"b\" {\n  source = \".\"\n  path = \"b\"\n}\n";
    let project = live("inputs = read_terragrunt_config(find_in_parent_folders(\"loop.hcl\")).inputs\n", ["", ""]);
    project.write("loop.hcl", "inputs = read_terragrunt_config(\"loop.hcl\").inputs\n");
    project.write("stack/terragrunt.stack.hcl", stack);
    assert_eq!(project.check(&[]), []);
}

#[test]
fn an_included_dependency_makes_its_own_unit_depend_on_itself() {
    let root = "dependencies { paths = [\"../one\"] }\ninputs = { zones = [] }\n";
    assert_eq!(briefs(&live(root, ["", ""]).check(&[])), ["root.hcl:2 error reference-cycle"]);
}
