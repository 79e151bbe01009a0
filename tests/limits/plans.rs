use crate::*;

/// The plan ends with one note, and lists what it left out.
#[track_caller]
fn assert_cut_short(project: &Project) -> serde_json::Value {
    let run = run_capped(project, &["preview", "--format", "json"]).expect_status(0);
    let codes: Vec<String> = run.diagnostics().into_iter().map(|it| it.code).collect();
    assert_eq!(codes, ["limit-exceeded"]);
    assert_eq!(run.json()["unexpanded"][0]["reason"], "The plan is past a limit.");
    run.json()
}

#[test]
fn a_count_of_a_billion() {
    let resource =
        |name: &str, count: &str| format!("resource \"terraform_data\" \"{name}\" {{\n  count = {count}\n}}\n");
    let plan = assert_cut_short(&Project::main(&(resource("a", "1e9") + &resource("b", "1e30") + &resource("c", "2"))));
    assert_eq!(plan["resource_changes"].as_array().unwrap().len(), 2);
}

#[test]
fn modules_whose_instances_multiply_at_each_level() {
    let call = |source: &str| format!("module \"next\" {{\n  source = \"{source}\"\n  count  = 30\n}}\n");
    let project = Project::main(&call("./m0"));
    for level in 0..20 {
        project.write(format!("m{level}/main.tf"), call(&format!("../m{}", level + 1)));
    }
    project.write("m20/main.tf", "");
    assert_cut_short(&project);
}

#[test]
fn instances_that_each_fail_on_every_element_of_a_splat() {
    let main = "resource \"terraform_data\" \"a\" {\n  count = 2000\n}\n\
                resource \"terraform_data\" \"b\" {\n  count = 2000\n  input = terraform_data.a[*].id[count.index]\n}\n";
    assert!(codes(&Project::main(main)).contains(&"invalid-index".to_owned()));
}

#[test]
fn a_move_for_each_of_many_instances() {
    const COUNT: usize = 8_000;
    let project =
        Project::committed(&[("main.tf", &format!("resource \"terraform_data\" \"a\" {{ count = {COUNT} }}\n"))]);
    let keys = repeated(COUNT, |at| format!("\"k{at}\","));
    let moved_to = |prefix: &str| {
        let each =
            |at| format!("moved {{\nfrom = terraform_data.a[{at}]\nto = terraform_data.a[\"{prefix}{at}\"]\n}}\n");
        format!("resource \"terraform_data\" \"a\" {{ for_each = toset([{keys}]) }}\n{}", repeated(COUNT, each))
    };
    project.write("main.tf", moved_to("k"));
    let text = run_capped(&project, &["preview", "--since", "HEAD"]).expect_status(0).stdout;
    assert!(text.contains(&format!("Since HEAD: {COUNT} to move.")));
    project.write("main.tf", moved_to("absent"));
    assert_eq!(codes(&project), ["missing-instance"]);
}
