//! What providers are asked, and where their answers land.

use crate::client::Client;
use crate::requires;
use crate::stand_in::{Behaviour, SCHEMA, StandIn, module};
use crate::support::{Diagnostic, Project, briefs};

fn thing(body: &str) -> String {
    format!("resource \"widget_thing\" \"a\" {{\n  name = \"a\"\n{body}\n}}\n")
}

fn spans(project: &Project, found: &[Diagnostic]) -> Vec<String> {
    let text = project.read("main.tf");
    found.iter().map(|diagnostic| text[diagnostic.range.start.byte..diagnostic.range.end.byte].to_owned()).collect()
}

#[test]
fn an_answer_keeps_its_words_and_offers_the_nearest_allowed_value() {
    let project = module(&thing("  colour = \"gren\" # keep"));
    let _stand_in = StandIn::in_project(&project);
    let found = project.check(&[]);
    assert_eq!(briefs(&found), ["main.tf:3 error provider-validation"]);
    assert_eq!(found[0].summary, r#"expected colour to be one of ["red" "green"], got gren"#);
    project.fix(&[]).expect_status(1);
    project.fix(&["--unsafe"]).expect_status(0);
    assert_eq!(project.read("main.tf"), thing("  colour = \"green\" # keep"));
}

#[test]
fn answers_land_on_the_element_at_fault_in_lists_sets_and_dynamic_blocks() {
    let project = module(&thing(
        r#"  shades = ["dark", "lite"]
  rule { protocol = "tcp" }
  rule { protocol = "udpp" }
  dynamic "rule" {
    for_each = ["tcp", "icmp"]
    content { protocol = rule.value }
  }"#,
    ));
    let _stand_in = StandIn::in_project(&project);
    let found = project.check(&[]);
    assert_eq!(spans(&project, &found), ["\"lite\"", "\"udpp\"", "rule.value"]);
    assert_eq!(found.iter().map(|diagnostic| diagnostic.fixes.len()).collect::<Vec<_>>(), [1, 1, 0]);
}

#[test]
fn a_rejected_default_is_a_warning_and_a_rejected_constant_an_error() {
    let declarations = "variable \"colour\" {\n  default = \"blue\"\n}\nlocals {\n  shade = \"dim\"\n}\n";
    let project = module(&(thing("  colour = var.colour\n  shades = [local.shade]") + declarations));
    let _stand_in = StandIn::in_project(&project);
    let found = project.check(&[]);
    assert_eq!(spans(&project, &found), ["var.colour", "local.shade"]);
    assert_eq!([found[0].is_error(), found[1].is_error()], [false, true]);
}

#[test]
fn what_we_said_is_not_said_again_and_a_block_with_an_error_is_not_sent() {
    let project = module(&thing("  size = 1"));
    let stand_in = StandIn::in_project(&project);
    assert_eq!(briefs(&project.check(&[])), ["main.tf:3 warning deprecated"]);
    assert_eq!(stand_in.calls(), ["GetProviderSchema", "ValidateResourceConfig"]);
    project.write("main.tf", thing("  colour = \"blue\"\n  shades = 1"));
    assert_eq!(briefs(&project.check(&[])), ["main.tf:4 error type-mismatch"]);
    assert_eq!(stand_in.calls().len(), 2);
}

#[test]
fn listing_the_schemas_validates_nothing() {
    let project = module(&thing(""));
    let stand_in = StandIn::in_project(&project);
    project.run(&["schema"]).expect_status(0);
    assert_eq!(stand_in.calls(), ["GetProviderSchema"]);
}

#[test]
fn an_empty_provider_block_is_not_sent() {
    let project = module("provider \"widget\" {}\n");
    let stand_in = StandIn::in_project(&project);
    assert_eq!(project.check(&[]), []);
    assert_eq!(stand_in.calls(), ["GetProviderSchema"]);
}

#[test]
fn with_a_schema_file_only_blocks_that_it_reads_as_the_binary_does_are_sent() {
    let project = module(&thing("  colour = \"blue\""));
    let _stand_in = StandIn::in_project(&project);
    project.write("schema.json", SCHEMA);
    assert_eq!(briefs(&project.check(&["--schema", "schema.json"])), ["main.tf:3 error provider-validation"]);
    project.write("schema.json", SCHEMA.replace("shades", "hues"));
    assert_eq!(project.check(&["--schema", "schema.json"]), []);
}

#[test]
fn a_providers_words_stay_text() {
    let project = module("resource \"widget_thing\" \"a\" {\n  name = \"loud\"\n}\n");
    let _stand_in = StandIn::in_project(&project);
    let found = project.check(&[]);
    assert_eq!(briefs(&found), ["main.tf:1 warning provider-validation"]);
    assert_eq!(found[0].summary, "Too [31mloud ::error::");
}

#[test]
fn a_failure_on_an_unknown_is_the_providers_defect_and_names_the_variable() {
    let block = "  colour = var.colour\n  dynamic \"rule\" {\n    for_each = local.all\n    content {\n      protocol = rule.value\n    }\n  }";
    let project = module(&thing(block));
    project.write("locals.tf", "locals {\n  all = var.protocols\n}\n");
    let variables =
        "variable \"protocols\" {\n  type    = list(string)\n  default = [\"tcp\"]\n}\nvariable \"colour\" {}\n";
    project.write("variables.tf", variables);
    let _stand_in = StandIn::in_project(&project);
    let found = project.check(&[]);
    assert_eq!(briefs(&found), ["main.tf:5 error provider-defect"]);
    assert!(found[0].summary.contains("because `var.protocols` is not known"), "{found:?}");
    assert!(found[0].fixes[0].title.contains("local"), "{found:?}");
}

#[test]
fn one_process_serves_every_root_and_is_spared_the_schema_call_if_it_allows_that() {
    for (needs_schema_call, second_run) in [(false, &[][..]), (true, &["GetSchema"])] {
        let project = Project::new(&[]);
        let stand_in = StandIn::new(Behaviour { protocol_5: true, needs_schema_call, ..Behaviour::default() });
        for root in ["a", "b", "c"] {
            project.write(
                format!("{root}/main.tf"),
                thing(&format!("  colour = \"{root}\"")) + &requires("example/widget", ""),
            );
            stand_in.install(&project, root);
        }
        assert_eq!((project.check(&[]).len(), project.check(&[]).len(), stand_in.starts()), (3, 3, 2));
        let validations = ["ValidateResourceTypeConfig"; 3];
        assert_eq!(stand_in.calls(), [&["GetSchema"][..], &validations, second_run, &validations].concat());
    }
}

#[test]
fn two_builds_of_one_version_each_answer_for_their_own_roots() {
    let project = Project::new(&[]);
    let builds = [(); 2].map(|()| StandIn::new(Behaviour::default()));
    for number in 0..12 {
        let (root, build) = (format!("root{number:02}"), number % 2);
        let main = thing(&format!("  colour = \"{root}\"")) + &requires("example/widget", "");
        project.write(format!("{root}/main.tf"), main);
        builds[build].install(&project, &root);
    }
    assert_eq!(project.check(&[]).len(), 12);
    assert_eq!(builds.each_ref().map(|build| (build.starts(), build.calls().len())), [(1, 7); 2]);
}

#[test]
fn the_server_asks_only_about_values_that_it_has_not_asked_about() {
    let project = module(&thing("  colour = \"blue\""));
    let stand_in = StandIn::in_project(&project);
    let mut client = Client::start(&project);
    client.open("main.tf");
    client.expect("main.tf", &["3 provider-validation"]);
    client.replace("main.tf", "resource", "# Moved down.\nresource");
    client.expect("main.tf", &["4 provider-validation"]);
    client.replace("main.tf", "\"blue\"", "\"red\"\n  shades = [\"dim\"]");
    client.expect("main.tf", &["5 provider-validation"]);
    assert_eq!(stand_in.calls(), ["GetProviderSchema", "ValidateResourceConfig", "ValidateResourceConfig"]);
}

#[test]
fn a_warning_on_an_instance_does_not_hide_an_error_in_the_same_place() {
    let project = module(&thing("  for_each = toset([\"ochre\"])\n  colour   = each.key"));
    let _stand_in = StandIn::in_project(&project);
    let found = project.check(&[]);
    assert_eq!(briefs(&found), ["main.tf:4 error provider-validation"]);
    assert!(found[0].summary.contains("got ochre") && !found[0].detail.contains("other instance"), "{found:?}");
}
