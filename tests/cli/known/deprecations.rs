//! What a provider deprecates, and what it names in its place.

use crate::project_with;

fn namespaces(count: usize) -> String {
    (0..count).map(|n| format!("resource \"kubernetes_namespace\" \"n{n}\" {{\n  metadata {{}}\n}}\n")).collect()
}

#[test]
fn the_replacement_is_named() {
    let bucket = "resource \"aws_s3_bucket\" \"a\" {\n  acl = \"private\"\n  versioning {}\n}\n\
        output \"a\" {\n  value = aws_s3_bucket.a.website_domain\n}\n";
    for version in ["~> 6.0", "~> 5.0"] {
        let found = project_with("hashicorp/aws", version, bucket).check(&[]);
        assert_eq!(found[0].summary, "`acl` is deprecated in favour of `aws_s3_bucket_acl`");
        assert!(found[1].message().contains("`aws_s3_bucket_versioning`"), "{found:?}");
        assert_eq!(found.len(), 3);
    }
}

#[test]
fn text_shows_a_repeated_deprecation_once() {
    let project = project_with("hashicorp/kubernetes", "~> 3.0", &namespaces(8));
    let text = project.run(&["check"]).expect_status(0).stdout;
    assert_eq!(text.matches("is deprecated in favour of `kubernetes_namespace_v1`").count(), 1, "{text}");
    for part in ["main.tf:1:10", "The same in 7 more places:", "main.tf:4\n", "lists them all", "Found 8 warnings"] {
        assert!(text.contains(part), "{part} in {text}");
    }
    assert_eq!(project.check(&[]).len(), 8);
}

// The provider answers a `moved` block between the two types with "Move Resource State Not Supported".
#[test]
fn only_a_data_source_changes_its_type() {
    let data = "data \"kubernetes_namespace\" \"a\" {\n  metadata {}\n}\n\
        output \"a\" {\n  value = data.kubernetes_namespace.a.id\n}\n";
    let project = project_with("hashicorp/kubernetes", "~> 3.0", &(namespaces(1) + data));
    assert!(project.check(&[])[0].message().contains("`removed` and `import`"));
    project.fix(&["--unsafe"]);
    assert_eq!(project.read("main.tf"), namespaces(1) + &data.replace("_namespace", "_namespace_v1"));
}
