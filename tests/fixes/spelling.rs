//! A fix follows from what the code means, and not from how its names are spelt.

use crate::support::Project;

/// The title and the safety of each preferred fix.
fn preferred(text: &str) -> Vec<(String, bool)> {
    let fixes = Project::main(text).check(&[]).into_iter().flat_map(|found| found.fixes);
    fixes.filter(|fix| fix.preferred).map(|fix| (fix.title, fix.safe)).collect()
}

fn is_safe_to_convert(keys: &str) -> bool {
    let found = preferred(&format!(
        "variable \"names\" {{ type = list(string) }}\nresource \"terraform_data\" \"seed\" {{}}\n\
         locals {{ keys = {keys} }}\nresource \"terraform_data\" \"it\" {{ for_each = tolist(local.keys) }}\n"
    ));
    assert_eq!(found.len(), 1, "{keys}");
    found[0].1
}

#[test]
fn keys_that_a_plan_knows_are_safe_whatever_the_loop_calls_them() {
    assert!(is_safe_to_convert("[for item in var.names : lower(item)]"));
    assert!(is_safe_to_convert("[for my_item in var.names : lower(my_item)]"));
}

#[test]
fn keys_that_only_the_apply_knows_are_not_safe() {
    for late in ["uuid()", "core::timestamp()", "terraform_data.seed.id"] {
        assert!(!is_safe_to_convert(&format!("[{late}]")), "{late}");
        assert!(!is_safe_to_convert(&format!("[for name in var.names : \"${{name}}-${{{late}}}\"]")), "{late}");
    }
}

#[test]
fn a_function_is_the_same_under_core() {
    for value in ["NSjoin([\"a\"], \",\")", "NSmerge([{ a = 1 }])", "NSconcat([\"a\"], \"b\")", "NSmax([1, 2])"] {
        let [plain, qualified] = ["", "core::"]
            .map(|prefix| preferred(&format!("output \"a\" {{ value = {} }}\n", value.replace("NS", prefix))));
        assert!(plain.len() == 1 && plain == qualified, "{value}: {plain:?} {qualified:?}");
    }
}

#[test]
fn a_loop_variable_is_no_variable_of_the_module() {
    let fixed = |name: &str| {
        let project = Project::main(&format!(
            "variable \"zone\" {{\n  type    = string\n  default = null\n}}\n\
             output \"a\" {{ value = [for {name} in [{{ zone = \"a\" }}] : concat([\"b\"], {name}.zone)] }}\n"
        ));
        project.fix(&[]).expect_status(0);
        project.read("main.tf")
    };
    for name in ["item", "var"] {
        assert!(fixed(name).contains(&format!("concat([\"b\"], [{name}.zone])")), "{}", fixed(name));
    }
}
