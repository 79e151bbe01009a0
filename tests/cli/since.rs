//! `tfshape preview --since`.

use serde_json::{Value, json};

use crate::assert_refused;
use crate::support::Project;

fn edited(before: &str, after: &str) -> Project {
    let project = Project::committed(&[("main.tf", before)]);
    project.write("main.tf", after);
    project
}

#[track_caller]
fn since(project: &Project, arguments: &[&str]) -> Value {
    project.run(&[&["preview", "--since", "HEAD", "--format", "json"], arguments].concat()).expect_status(0).json()
}

/// Such as `live: update? terraform_data.b from terraform_data.a`. What stays as it is is left out.
fn actions(report: &Value) -> Vec<String> {
    let line = |it: &Value| {
        let environment = it["environment"].as_str().map(|name| format!("{name}: ")).unwrap_or_default();
        let previous = it["previous_address"].as_str().map(|address| format!(" from {address}")).unwrap_or_default();
        let (action, doubt) = (it["change"]["actions"][0].as_str().unwrap(), it["change"]["uncertain"] == true);
        let (address, doubt) = (it["address"].as_str().unwrap(), if doubt { "?" } else { "" });
        (action != "no-op" || !previous.is_empty()).then(|| format!("{environment}{action}{doubt} {address}{previous}"))
    };
    report["resource_changes"].as_array().unwrap().iter().filter_map(line).collect()
}

fn data(name: &str, input: &str) -> String {
    format!("resource \"terraform_data\" \"{name}\" {{\n  input = {input}\n}}\n")
}

#[test]
fn instances_are_created_changed_and_destroyed() {
    let each =
        |map: &str| format!("resource \"terraform_data\" \"a\" {{\n for_each = {map}\n input = each.value\n}}\n");
    let project = edited(&each("{ same = 1, other = 2, gone = 3 }"), &each("{ same = 1, other = 4, new = 5 }"));
    let report = since(&project, &[]);
    let wanted = [("delete", "gone"), ("create", "new"), ("update", "other")];
    assert_eq!(actions(&report), wanted.map(|(action, key)| format!("{action} terraform_data.a[\"{key}\"]")));
    let change = &report["resource_changes"][2]["change"];
    assert_eq!((&change["before"]["input"], &change["after"]["input"]), (&json!(2), &json!(4)));

    let text = project.run(&["preview", "--since", "HEAD"]).expect_status(0).stdout;
    for line in ["~ input = 2 -> 4", "1 to add, 1 to change, 1 to destroy", "drift is not known"] {
        assert!(text.contains(line), "{text}");
    }
    assert_eq!(project.git(&["status", "--porcelain"]).stdout, " M main.tf\n");
}

#[test]
fn moved_and_removed_blocks_are_honoured() {
    let call = "module \"m\" {\n  source = \"./m\"\n}\n";
    let before = [data("old", "1"), data("reader", "terraform_data.old.id"), data("left", "2"), data("inner", "3")];
    let project = Project::committed(&[("main.tf", &before.concat())]);
    let history = "moved {\n from = terraform_data.old\n to = terraform_data.new\n}\n\
                   moved {\n from = terraform_data.inner\n to = module.m.terraform_data.inner\n}\n\
                   removed {\n from = terraform_data.left\n lifecycle { destroy = false }\n}\n";
    project.write("main.tf", [&data("new", "1"), &data("reader", "terraform_data.new.id"), call, history].concat());
    project.write("m/main.tf", data("inner", "4"));
    let wanted = [
        "forget terraform_data.left",
        "no-op terraform_data.new from terraform_data.old",
        "update module.m.terraform_data.inner from terraform_data.inner",
    ];
    assert_eq!(actions(&since(&project, &[])), wanted);
}

#[test]
fn what_a_move_does_not_keep_is_destroyed() {
    let block = |name: &str, body: &str| format!("resource \"terraform_data\" \"{name}\" {{ {body} }}\n");
    let moved =
        |from: &str, to: &str| format!("moved {{\n from = terraform_data.{from}\n to = terraform_data.{to}\n}}\n");
    let cases = [
        (block("a", "") + &block("b", ""), block("b", "") + &moved("a", "b"), "delete a"),
        (block("a", ""), block("b", "count = 1") + &moved("a", "b"), "delete a, create b[0]"),
        (block("a", "count = 2"), block("a", "") + &moved("a[1]", "a"), "no-op a from a[1], delete a[0]"),
        (block("a", ""), block("a", "count = 1"), "no-op a[0] from a"),
        (block("a", ""), "removed { from = terraform_data.a }\n".to_owned(), "delete a"),
    ];
    for (before, after, wanted) in cases {
        assert_eq!(actions(&since(&edited(&before, &after), &[])).join(", ").replace("terraform_data.", ""), wanted);
    }
}

#[test]
fn lifecycles_and_imports_are_honoured() {
    let version = |value: u8| {
        let block = |name: &str, input: &str, rule: &str| {
            format!("resource \"terraform_data\" \"{name}\" {{\n input = {input}\n lifecycle {{ {rule} }}\n}}\n")
        };
        let changing = format!("{{ a = {value} }}");
        block("all", &changing, "ignore_changes = all")
            + &block("named", &changing, "ignore_changes = [input]")
            + &block("part", &changing, "ignore_changes = [input.a]")
            + &block("quoted", &changing, "ignore_changes = [\"input.a\"]")
            + &block("source", &changing, "ignore_changes = [triggers_replace]")
            + &block("after", "0", "replace_triggered_by = [terraform_data.source.input]")
    };
    let import = "import {\n to = terraform_data.taken\n id = \"a\"\n}\n";
    let project = edited(&version(1), &(version(2) + &data("taken", "1") + import));
    let found = actions(&since(&project, &[])).join(", ").replace("terraform_data.", "");
    assert_eq!(found, "update? after, update? part, update? quoted, update source, update? taken");
}

#[test]
fn an_edit_for_any_workspace_is_seen() {
    let version = |size: u8| data("a", &format!("terraform.workspace == \"live\" ? {size} : 0"));
    let project = edited(&version(1), &version(2));
    assert_eq!(actions(&since(&project, &[])), ["update? terraform_data.a"]);
    assert_eq!(actions(&since(&project, &["--workspace", "live"])), ["update terraform_data.a"]);
}

#[test]
fn a_submodule_is_read_as_it_was() {
    let project =
        Project::new(&[("main.tf", "module \"m\" {\n  source = \"./m\"\n}\n"), ("m/main.tf", &data("a", "1"))]);
    for folder in ["m", "."] {
        for arguments in [&["init", "--quiet"][..], &["add", "."], &["commit", "--quiet", "--message", "first"]] {
            project.git(&[&["-C", folder], arguments].concat());
        }
    }
    project.write("m/main.tf", data("a", "2"));
    assert_eq!(actions(&since(&project, &[])), ["update module.m.terraform_data.a"]);
}

#[test]
fn an_unknown_is_the_same_only_if_it_is_computed_alike() {
    let version = |same: &str, other: &str, count: &str| {
        let many = format!("resource \"terraform_data\" \"many\" {{\n  count = {count}\n}}\n");
        ["variable \"v\" {}\nlocals { l = upper(var.v) }\n", &data("same", same), &data("other", other), &many].concat()
    };
    let project =
        edited(&version("upper(var.v)", "upper(var.v)", "var.v"), &version("local.l", "lower(var.v)", "var.v"));
    let report = since(&project, &[]);
    assert_eq!(actions(&report), ["update? terraform_data.other"]);
    assert_eq!(report["may_change"], json!([]));
    project.write("main.tf", version("local.l", "local.l", "var.v + 1"));
    assert_eq!(since(&project, &[])["may_change"], json!([{ "address": "terraform_data.many[*]" }]));
}

#[test]
fn a_module_that_is_not_installed_may_change_with_its_call() {
    let call =
        |version: &str| format!("module \"m\" {{\n  source = \"example/network/aws\"\n  version = \"{version}\"\n}}\n");
    assert_eq!(since(&edited(&call("1.0.0"), &call("1.0.0")), &[])["may_change"], json!([]));
    assert_eq!(since(&edited(&call("1.0.0"), &call("2.0.0")), &[])["may_change"], json!([{ "address": "module.m" }]));
}

#[test]
fn the_moved_blocks_that_are_printed_keep_the_objects() {
    let before = "resource \"terraform_data\" \"a\" {\n count = 2\n input = [\"x\", \"$${y}\"][count.index]\n}\n";
    let after = "resource \"terraform_data\" \"b\" {\n for_each = toset([\"x\", \"$${y}\"])\n input = each.key\n}\n";
    let project = edited(before, after);
    let text = project.run(&["preview", "--since", "HEAD"]).expect_status(0).stdout;
    project.write("moved.tf", &text[text.find("moved {").unwrap()..=text.rfind('}').unwrap()]);
    let wanted = [
        "no-op terraform_data.b[\"$${y}\"] from terraform_data.a[1]",
        "no-op terraform_data.b[\"x\"] from terraform_data.a[0]",
    ];
    assert_eq!(actions(&since(&project, &[])), wanted);
}

#[test]
fn each_environment_is_compared_with_its_own_past() {
    let settings =
        "[environments.live]\nvar-files = [\"live.tfvars\"]\n[environments.test]\nvar-files = [\"test.tfvars\"]\n";
    let main = format!("variable \"v\" {{}}\n{}", data("a", "var.v"));
    let project = Project::committed(&[
        ("main.tf", &main),
        ("tfshape.toml", settings),
        ("live.tfvars", "v = 1"),
        ("test.tfvars", "v = 2"),
    ]);
    project.write("live.tfvars", "v = 3");
    assert_eq!(actions(&since(&project, &[])), ["live: update terraform_data.a"]);
    assert_eq!(actions(&since(&project, &["--env", "test"])), [""; 0]);
    assert_eq!(actions(&since(&project, &["--var-file", "live.tfvars"])), ["update terraform_data.a"]);
    project.write("tfshape.toml", settings.replace(".test]", ".stage]"));
    assert_eq!(since(&project, &[])["removed_environments"], json!(["test"]));
}

#[test]
fn files_are_read_as_they_were_and_untracked_values_as_they_are() {
    let main =
        format!("variable \"v\" {{ default = 1 }}\n{}{}", data("a", "var.v"), data("b", "file(\"../note.txt\")"));
    let project = Project::committed(&[("app/main.tf", &main), ("note.txt", "old"), (".gitignore", "*.tfvars\n")]);
    project.write("app/terraform.tfvars", "v = 2\n");
    project.write("note.txt", "new");
    project.write("fresh/main.tf", data("c", "1"));
    assert_eq!(actions(&since(&project, &["app"])), ["update terraform_data.b"]);
    assert_eq!(actions(&since(&project, &["fresh"])), ["create terraform_data.c"]);
}

#[test]
fn no_secret_of_either_version_is_printed() {
    let version = |key: &str, is_sensitive: bool| {
        let variable = format!("variable \"key\" {{\n default = \"{key}\"\n sensitive = {is_sensitive}\n}}\n");
        variable + &data("a", "{ key = var.key }")
    };
    for (was, is) in [(true, true), (false, true), (true, false)] {
        let project = edited(&version("sesame1", was), &version("sesame2", is));
        assert_eq!(actions(&since(&project, &[])), ["update terraform_data.a"]);
        for format in ["text", "json"] {
            let run = project.run(&["preview", "--since", "HEAD", "--format", format]);
            assert!(!run.to_string().contains("sesame"), "{run}");
        }
    }
}

#[test]
fn a_missing_repository_or_revision_is_refused() {
    assert_refused(Project::main(&data("a", "1")).run(&["preview", "--since", "HEAD"]), "needs a git repository");
    let project = Project::committed(&[("main.tf", &data("a", "1"))]);
    assert_refused(project.run(&["preview", "--since", "HEAD~1"]), "git fetch --unshallow");
    project.write("docs/notes.md", "");
    assert_refused(project.run(&["preview", "--since", "HEAD", "docs"]), "no Terraform files");
    assert_refused(project.run(&["preview", "--since=--output=x"]), "no revision");
}

#[test]
fn a_module_that_is_renamed_or_gets_keys_needs_one_move() {
    let call = |name: &str, rest: &str| format!("module \"{name}\" {{\n  source = \"./m\"\n  {rest}\n}}\n");
    let counted =
        |name: &str| format!("resource \"terraform_data\" \"{name}\" {{\n count = var.n\n input = \"{name}\"\n}}\n");
    let child = ["variable \"n\" { default = 1 }\n", &counted("x"), &counted("y")].concat();
    for (after, wanted) in [
        (call("b", ""), "module.a module.b"),
        (call("a", "for_each = { k = 1 }"), "module.a module.a[\"k\"]"),
        (call("a", "n = 0") + &call("b", ""), "module.a.terraform_data.x[0] module.b.terraform_data.x[0]"),
    ] {
        let project = Project::committed(&[("main.tf", &call("a", "")), ("m/main.tf", &child)]);
        project.write("main.tf", after);
        let first = since(&project, &[])["likely_moves"][0].take();
        assert_eq!(format!("{} {}", first["from"].as_str().unwrap(), first["to"].as_str().unwrap()), wanted);
    }
}

#[test]
fn an_empty_list_is_shown_but_not_a_kind_of_block_that_is_absent() {
    let version = |list: &str| {
        let bucket = "resource \"aws_s3_bucket\" \"b\" {}\n";
        format!("{}{bucket}output \"o\" {{\n  value = {{ zones = {list} }}\n}}\n", data("a", list))
    };
    let project = edited(&version("null"), &version("[]"));
    for arguments in [&["preview"][..], &["preview", "--since", "HEAD"]] {
        let text = project.run(arguments).expect_status(0).stdout;
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(words.contains("+ input = []") && words.contains("+ zones = []"), "{text}");
        assert!(!words.contains("cors_rule"), "{text}");
    }
}

#[test]
fn a_module_that_is_passed_another_provider_may_change() {
    let version = |home: &str, own: &str, far: &str| {
        let call = |name, source, passed| {
            format!("module \"{name}\" {{\n  source = \"{source}\"\n  providers = {{ aws = aws.{passed} }}\n}}\n")
        };
        let provider =
            |alias, region| format!("provider \"aws\" {{\n  alias = \"{alias}\"\n  region = \"{region}\"\n}}\n");
        let (fixed, providers) =
            (call("a", "./m", "a") + &call("b", "./m", "b"), provider("a", home) + &provider("b", "west"));
        providers + &fixed + &call("own", "./m", own) + &call("far", "acme/far/aws", far)
    };
    let queue = "resource \"aws_sqs_queue\" \"q\" {}\n";
    let project = Project::committed(&[("main.tf", &version("east", "a", "a")), ("m/main.tf", queue)]);
    let after = |main: String| {
        project.write("main.tf", main);
        let report = since(&project, &[]);
        (actions(&report), report["may_change"].clone())
    };
    let far = json!([{ "address": "module.far" }]);
    assert_eq!(after(version("east", "b", "a")), (vec!["update? module.own.aws_sqs_queue.q".to_owned()], json!([])));
    assert_eq!(after(version("east", "a", "b")), (Vec::new(), far.clone()));
    assert_eq!(after(version("north", "a", "a")).1, far);
}

#[test]
fn a_null_counts_in_a_value_but_not_as_an_argument() {
    let unknown = |body: &str| format!("resource \"acme_box\" \"c\" {{\n{body}}}\n");
    let project = Project::committed(&[("main.tf", &(data("a", "{}") + &unknown("")))]);
    project.write("main.tf", data("a", "{ size = null }") + &unknown("  size = null\n"));
    assert_eq!(actions(&since(&project, &[])), ["update terraform_data.a"]);
}

#[test]
fn an_ignored_argument_may_come_and_go_where_there_is_no_schema() {
    let main =
        |size: &str| format!("resource \"acme_box\" \"a\" {{\n{size}\nlifecycle {{ ignore_changes = [size] }}\n}}\n");
    for [before, after] in [["size = null", "size = 1"], ["size = 1", ""]] {
        let project = Project::committed(&[("main.tf", &main(before))]);
        project.write("main.tf", main(after));
        assert_eq!(actions(&since(&project, &[])), [""; 0]);
    }
}

#[test]
fn line_endings_have_changed_only_if_git_did_not_convert_them() {
    let main = data("a", "<<E\nword\nE") + &data("b", "file(\"script\")");
    let updates = ["update terraform_data.a", "update terraform_data.b"];
    for (autocrlf, attributes, changed) in [
        ("true", "", &[][..]),
        ("false", "* text eol=crlf\n", &[]),
        ("true", "script -text\n", &updates[1..]),
        ("false", "", &updates[..]),
    ] {
        let project = Project::committed(&[("main.tf", &main), ("script", "run\n"), (".gitattributes", attributes)]);
        project.git(&["config", "core.autocrlf", autocrlf]);
        project.write("main.tf", main.replace('\n', "\r\n"));
        project.write("script", "run\r\n");
        assert_eq!(actions(&since(&project, &[])), changed, "{autocrlf} {attributes}");
    }
}

#[test]
fn a_link_is_a_plain_file_where_git_checks_it_out_so() {
    let project = Project::committed(&[("main.tf", &data("a", "file(\"link\")")), ("link", "main.tf")]);
    let target = project.git(&["rev-parse", "HEAD:link"]).stdout;
    project.git(&["config", "core.symlinks", "false"]);
    project.git(&["update-index", "--cacheinfo", &format!("120000,{},link", target.trim())]);
    project.git(&["commit", "--quiet", "--message", "link"]);
    assert_eq!(actions(&since(&project, &[])), [""; 0]);
}
