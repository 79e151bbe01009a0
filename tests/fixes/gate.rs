//! What the gate lowers, withholds and refuses, and what it lets pass.

use serde_json::json;

use crate::client::{Client, capabilities};
use crate::support::Project;

const CHILD: &str =
    "variable \"sizes\" { type = list(string) }\nresource \"terraform_data\" \"a\" { for_each = var.sizes }\n";

fn calling(child: &str, input: &str) -> Project {
    Project::new(&[("m/main.tf", child), ("main.tf", &format!("module \"m\" {{\n  source = \"./m\"\n  {input}\n}}\n"))])
}

/// "safe: TITLE" or "unsafe: TITLE" for each preferred fix.
fn preferred(project: &Project) -> Vec<String> {
    let fixes = project.check(&[]).into_iter().flat_map(|found| found.fixes).filter(|fix| fix.preferred);
    fixes.map(|fix| format!("{}: {}", if fix.safe { "safe" } else { "unsafe" }, fix.title)).collect()
}

#[test]
fn the_callers_values_decide_whether_a_fix_is_safe() {
    assert_eq!(preferred(&calling(CHILD, "sizes = [\"a\", \"b\"]")), ["safe: Convert the list with `toset`"]);
    assert_eq!(
        preferred(&calling(CHILD, "sizes = [\"a\", \"a\"]")),
        ["unsafe: Convert the list with `toset`, though that drops one of the values that it is given"]
    );
    // The repeat shows only once the caller is mended.
    let behind_mistake = calling(CHILD, "sizes = [[\"a\", \"a\"]]");
    assert!(behind_mistake.fix(&[]).stdout.contains("Applied 1 fix") && behind_mistake.read("m/main.tf") == CHILD);

    let child = "variable \"zone\" { type = string }\nresource \"random_shuffle\" \"a\" { input = var.zone }\n";
    assert_eq!(preferred(&calling(child, "zone = \"a\"")), ["safe: Wrap the value in a list"]);
    for input in ["zone = \"a,b\"", "zone = [\"a\", \"b\"]"] {
        assert_eq!(calling(child, input).fix(&["--diff"]).stdout, "", "{input}");
    }
}

#[test]
fn a_text_that_lists_values_is_seen_in_any_argument() {
    let child = "variable \"zone\" { type = string }\noutput \"a\" { value = concat([\"x\"], \"y\", var.zone) }\n";
    assert!(preferred(&calling(child, "zone = \"a\""))[0].starts_with("safe"));
    assert!(preferred(&calling(child, "zone = \"a,b\""))[0].ends_with("may hold several values, or none"));
}

#[test]
fn a_few_bad_fixes_hold_back_no_other() {
    let block = |number: usize| {
        let read = if number % 10 == 3 { "substr(\"abc\", each.key, 1)" } else { "each.key" };
        format!("resource \"terraform_data\" \"r{number}\" {{\n  for_each = [\"a\"]\n  input    = {read}\n}}\n")
    };
    let project = Project::main(&(0..1200).map(block).collect::<String>());
    assert!(project.fix(&[]).stdout.contains("Applied 1080 fixes"));
}

#[test]
fn a_fix_is_safe_if_what_it_uncovers_has_a_safe_fix() {
    let project =
        Project::main("locals { on = list(true) }\nresource \"terraform_data\" \"a\" { count = local.on[0] }\n");
    project.fix(&[]).expect_status(0);
    assert!(project.read("main.tf").contains("local.on[0] ? 1 : 0"));
}

#[test]
fn the_count_is_that_of_the_fixes_that_remain() {
    let project = Project::main("output \"a\" { value = tostring(map(\"a\", 1)) }\noutput \"b\" { value = list(1) }\n");
    assert!(project.fix(&[]).stdout.contains("Applied 1 fix to"));
    assert!(project.read("main.tf").contains("tostring(map("));
}

#[test]
fn required_version_bounds_what_may_be_written() {
    let under = |version: &str| {
        let settings = format!("terraform {{ required_version = \"{version}\" }}\n");
        preferred(&Project::main(&(settings + "output \"a\" { value = list(1) }\n")))
    };
    assert_eq!(under(">= 1.0"), ["safe: Write the list in brackets"]);
    assert_eq!(under(">= 0.12"), ["safe: Write the list in brackets, inside `tolist`"]);
    assert!(under(">= 0.11")[0].ends_with("though `required_version` allows a Terraform before 0.12"));
    assert_eq!(under("~> 0.11.0"), [""; 0]);
}

#[test]
fn no_name_is_swapped_for_one_of_another_sense() {
    let is_swapped = |written: &str, declared: &str| {
        let text = format!("variable \"{declared}\" {{}}\noutput \"a\" {{ value = var.{written} }}\n");
        Project::main(&text).fix(&["--unsafe", "--diff"]).stdout.contains(&format!("= var.{declared} "))
    };
    for (written, declared) in [
        ("worker_min_size", "worker_max_size"),
        ("worker_minsize", "worker_maxsize"),
        ("enable_logging", "disable_logging"),
        ("egress_rules", "ingress_rules"),
        ("unmanaged_nodes", "managed_nodes"),
        ("subnet_a", "subnet_b"),
        ("ipv4_range", "ipv6_range"),
        ("scale_in_delay", "scale_out_delay"),
    ] {
        assert!(!is_swapped(written, declared) && !is_swapped(declared, written), "{written}");
    }
    for (written, declared) in [("worker_min_sze", "worker_min_size"), ("enabel_logging", "enable_logging")] {
        assert!(is_swapped(written, declared), "{written}");
    }
}

#[test]
fn code_that_may_mean_two_things_has_no_safe_fix() {
    let switched = |for_each: &str, value: &str| {
        let content = format!("content {{\nname = \"a\"\nvalues = {value}\n}}");
        format!(
            "variable \"on\" {{}}\ndata \"aws_vpc\" \"a\" {{\ndynamic \"filter\" {{\nfor_each = {for_each}\n{content}\n}}\n}}\n"
        )
    };
    for (main, values) in [
        ("variable \"a\" {\n  type    = string\n  default = [\"a\"]\n}\n".into(), ""),
        (switched("var.on ? [\"x\"] : []", "filter.value"), ""),
        (switched("var.on ? [1] : []", "[each.value]"), ""),
        ("variable \"a\" {}\n".to_owned(), "a = changeme\n"),
        ("variable \"a\" {}\n".into(), "a = REGION\n"),
        ("variable \"a\" { sensitive = true }\n".into(), "a = hunter\n"),
        ("variable \"a\" { type = list(object({ b = number })) }\n".into(), "a = { b = 1, c = 2 }\n"),
    ] {
        let project = Project::new(&[("main.tf", &main), ("terraform.tfvars", values)]);
        assert_ne!(project.check(&[]), [], "{main}");
        assert_eq!(project.fix(&["--diff"]).stdout, "", "{main}{values}");
    }
}

const HELM: &str = r#"terraform {
  required_providers {
    helm = { source = "hashicorp/helm", version = ">= 2.0" }
  }
}
provider "helm" {
  kubernetes {
    config_path = "kiln.yaml"
  }
}
"#;
const RELEASE: &str = "resource \"helm_release\" \"a\" {\n  name  = \"a\"\n  chart = \"a\"\n  set {\n    name  = \"a\"\n    value = \"b\"\n  }\n}\n";

#[test]
fn the_blocks_of_an_older_provider_are_rewritten_together_or_not_at_all() {
    let project = Project::new(&[("main.tf", HELM), ("release.tf", RELEASE)]);
    assert_eq!(project.fix(&["--unsafe", "--diff", "release.tf"]).stdout, "");
    assert!(project.fix(&["--unsafe", "--diff"]).stderr.contains("2 fixes to 2 files"));

    let unconstrained =
        Project::new(&[("main.tf", &HELM.replace(", version = \">= 2.0\"", "")), ("release.tf", RELEASE)]);
    assert_eq!(unconstrained.fix(&["--diff", "release.tf"]).stdout, "");
    let is_safe = |paths: &[&str]| unconstrained.check(paths).iter().all(|found| found.fixes[0].safe);
    assert!(is_safe(&[]) && !is_safe(&["release.tf"]));

    let mut client = Client::start(&project);
    client.open("release.tf");
    let actions = client.code_actions("release.tf", "s|et {", &["quickfix"]);
    client.apply(&actions[0]["edit"]);
    assert!(client.text("release.tf").contains("set = [") && project.read("main.tf").contains("kubernetes = {"));
}

#[test]
fn a_rename_that_breaks_a_root_is_refused_with_the_reason() {
    let main = "resource \"terraform_data\" \"a\" {}\noutput \"o\" { value = 1 }\n";
    let project = Project::main(&format!("terraform {{ required_version = \"~> 1.0.0\" }}\n{main}"));
    let mut client = Client::start(&project);
    client.open("main.tf");
    let mut params = client.at("main.tf", "\"|a\"");
    params["newName"] = json!("b");
    let refusal = client.try_request("textDocument/rename", params).unwrap_err();
    assert_eq!(refusal["message"], "The rename is refused, since `required_version` allows a Terraform before 1.1.");
}

#[test]
fn a_refactoring_is_tried_when_it_is_asked_for() {
    // `lower` takes any string, but the module's caller passes none.
    let child = "variable \"name\" { type = string }\nresource \"terraform_data\" \"a\" {\n  count = 0\n  input = lower(var.name)\n}\n";
    for (input, is_refused) in [("name = \"a\"", false), ("name = null", true)] {
        let (project, mut announced) = (calling(child, input), capabilities());
        let features = &mut announced["textDocument"]["codeAction"];
        (features["dataSupport"], features["disabledSupport"]) = (json!(true), json!(true));
        features["resolveSupport"] = json!({ "properties": ["edit"] });
        let mut client = Client::start_with(&project, json!({ "capabilities": announced }));
        client.open("m/main.tf");
        let asked = client.code_actions("m/main.tf", "|lower", &["refactor.extract"]).remove(0);
        assert_eq!((asked["disabled"].is_object(), asked["edit"].is_null()), (is_refused, is_refused), "{asked}");

        let mut params = client.at("m/main.tf", "|lower");
        params["range"] = json!({ "start": params["position"], "end": params["position"] });
        params["context"] = json!({ "diagnostics": [], "triggerKind": 2 });
        let idle = client.request("textDocument/codeAction", params)[0].take();
        assert!(idle["edit"].is_null(), "{idle}");
        match client.try_request("codeAction/resolve", idle) {
            Ok(resolved) => assert!(!is_refused && resolved["edit"] == asked["edit"]),
            Err(refusal) => assert_eq!(refusal["message"], asked["disabled"]["reason"]),
        }
    }
}

#[test]
fn what_may_mean_two_things_is_no_safe_fix() {
    let is_only_unsafe = |project: &Project| matches!(&preferred(project)[..], [only] if only.starts_with("unsafe"));
    for (ty, value) in [
        ("object({ days = optional(number, 7) })", "[]"),
        ("object({ days = optional(number, 7) })", "false ? { days = 3 } : []"),
        ("list(string)", "false"),
        ("list(string)", "\"TODO\""),
        ("list(string)", "\"<zone>\""),
        ("list(string)", "\"sg-1 sg-2\""),
        ("string", "[\"a\"]"),
    ] {
        let project = calling(&format!("variable \"zones\" {{ type = {ty} }}\n"), &format!("zones = {value}"));
        assert!(is_only_unsafe(&project), "{value}: {:?}", preferred(&project));
    }
    for main in [
        "resource \"terraform_data\" \"a\" {\n for_each = [80, 443]\n input = 100 + each.key\n}\n",
        "resource \"terraform_data\" \"a\" {\n for_each = [\"a\"]\n input = [each.key, each.value]\n}\n",
        "variable \"v\" {\n type = list(string)\n default = [[\"a\"], \"b\"]\n}\n",
        "locals { a = map(\"a\", 1, \"a\", 2) }\n",
    ] {
        assert!(is_only_unsafe(&Project::main(main)), "{main}: {:?}", preferred(&Project::main(main)));
    }
    let ignored = Project::main("resource \"terraform_data\" \"a\" {\n  triggers_replace {\n    v = 1\n  }\n}\n");
    ignored.write("override.tf", "resource \"terraform_data\" \"a\" {\n  input = 1\n}\n");
    assert!(is_only_unsafe(&ignored), "{:?}", preferred(&ignored));
    for word in ["changeme123", "yourBucketName", "flase"] {
        let values = format!("v = {word}\n");
        let project = Project::new(&[("main.tf", "variable \"v\" {}\n"), ("terraform.tfvars", &values)]);
        assert_eq!(project.fix(&["--diff"]).stdout, "", "{word}");
    }
}

#[test]
fn a_name_with_another_word_in_it_is_no_misspelling() {
    for (written, declared, is_swapped) in [
        ("volume_attach", "volume_detach", false),
        ("is_mutable_tag", "is_immutable_tag", false),
        ("queue_sync", "queue_async", false),
        ("memory_mb", "memory_gb", false),
        ("volume_atach", "volume_attach", true),
        ("memroy_mb", "memory_mb", true),
    ] {
        let project =
            Project::main(&format!("variable \"{declared}\" {{}}\noutput \"o\" {{ value = var.{written} }}\n"));
        project.fix(&["--unsafe"]);
        assert_eq!(project.read("main.tf").contains(&format!("var.{declared}")), is_swapped, "{written}");
    }
}

#[test]
fn a_value_is_not_made_to_fit_a_type_that_others_contradict() {
    const DOUBT: &str = "unsafe: Remove the brackets round the value, though the variable's type may be the mistake";
    let declared = "variable \"zone\" { type = string }\n";
    assert_eq!(preferred(&calling(declared, "zone = [\"a\"]")), ["safe: Remove the brackets round the value"]);
    for read in ["var.zone[0]", "element(var.zone, 0)", "[for it in var.zone : it]"] {
        let child = format!("{declared}output \"o\" {{ value = {read} }}\n");
        assert!(preferred(&calling(&child, "zone = [\"a\"]")).iter().any(|it| it == DOUBT), "{read}");
    }
    let called_twice = calling(declared, "zone = [\"a\"]");
    called_twice.write("other.tf", "module \"n\" {\n  source = \"./m\"\n  zone   = [\"a\", \"b\"]\n}\n");
    assert_eq!(preferred(&called_twice)[0], DOUBT);
    let environments =
        [("main.tf", declared), ("dev.tfvars", "zone = [\"a\"]\n"), ("live.tfvars", "zone = [\"a\", \"b\"]\n")];
    assert_eq!(preferred(&Project::new(&environments))[0], DOUBT);
}

#[test]
fn brackets_in_a_new_block_are_held_against_the_values() {
    let child = "variable \"by\" { type = map(string) }\ndata \"aws_vpc\" \"a\" { filter = var.by }\n";
    assert!(preferred(&calling(child, "by = { state = \"a\" }"))[0].starts_with("safe"));
    assert!(preferred(&calling(child, "by = { state = \"a,b\" }"))[0].ends_with("may hold several values, or none"));
}
