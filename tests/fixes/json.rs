//! In JSON, a reference stands in quotes, and the brackets of a list stand outside them.

use crate::support::{Project, briefs};

fn project(arguments: &str) -> Project {
    let text = format!(r#"{{"resource": {{"terraform_data": {{"a": {{}}, "b": {{{arguments}}}}}}}}}"#);
    Project::new(&[("main.tf.json", &text)])
}

#[test]
fn a_reference_keeps_its_quotes_as_it_gains_or_loses_brackets() {
    for (before, after) in [
        (r#""depends_on": "terraform_data.a""#, r#""depends_on": ["terraform_data.a"]"#),
        (r#""depends_on": " terraform_data.a ""#, r#""depends_on": [" terraform_data.a "]"#),
        (r#""lifecycle": {"ignore_changes": "input"}"#, r#""lifecycle": {"ignore_changes": ["input"]}"#),
        (r#""provider": ["terraform"]"#, r#""provider": "terraform""#),
    ] {
        let fixed = project(before);
        fixed.fix(&[]).expect_status(0);
        assert_eq!(fixed.read("main.tf.json"), project(after).read("main.tf.json"));
    }
}

#[test]
fn a_list_inside_a_string_is_no_list() {
    let found = project(r#""depends_on": "[terraform_data.a]""#).check(&[]);
    assert!(matches!(&found[..], [only] if only.message().contains("must be a list")), "{:?}", briefs(&found));
}
