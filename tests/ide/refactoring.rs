use crate::editor::{Editor, string};

/// The editor after the refactoring whose title starts so, if it is offered.
fn refactor(files: &[(&str, &str)], title: &str) -> Option<Editor> {
    let mut editor = Editor::new(files);
    let action = editor.list("codeAction").into_iter().find(|action| string(&action["title"]).starts_with(title))?;
    editor.client.apply(&action["edit"]);
    Some(editor)
}

fn after(text: &str, title: &str) -> Option<String> {
    refactor(&[("main.tf", text)], title).map(|editor| editor.text())
}

fn in_resource(lines: &str) -> String {
    format!("resource \"terraform_data\" \"a\" {{\n  {lines}\n}}\n")
}

#[test]
fn an_expression_is_extracted_to_a_local() {
    let extracted = after(&in_resource("input = upper(‸\"a${1}\"‸)"), "Extract to `local.").unwrap();
    assert_eq!(
        extracted,
        format!("locals {{\n  input = \"a${{1}}\"\n}}\n\n{}", in_resource("input = upper(local.input)"))
    );
    let beside = after("locals {\n  a = [‸[for x in [1] : x]‸]\n}\n", "Extract to `local.").unwrap();
    assert_eq!(beside, "locals {\n  a_2 = [for x in [1] : x]\n  a   = [local.a_2]\n}\n");
}

#[test]
fn what_would_change_its_meaning_is_not_extracted() {
    let cases = [
        "for_each = {}\n  input = ‸each.key‸",
        "count = 1\n  input = ‸\"a${count.index}\"‸",
        "input = [for x in [1] : ‸x + 1‸]",
        "input = try(‸var.v.a‸, 1)",
        "input = var.v == null ? 1 : ‸var.v.a‸",
        "count = 0\n  input = ‸var.v[0]‸",
        "count = 2\n  input = ‸uuid()‸",
        "depends_on = ‸[]‸",
        "lifecycle {\n    prevent_destroy = ‸true‸\n  }",
        "provisioner \"local-exec\" {\n    when = destroy\n    command = ‸\"a\"‸\n  }",
    ];
    for lines in cases {
        assert_eq!(after(&format!("variable \"v\" {{}}\n{}", in_resource(lines)), "Extract"), None, "{lines}");
    }
    assert_eq!(after("variable \"v\" {\n  default = ‸1‸\n}\n", "Extract"), None);
    assert_eq!(after("module \"m\" {\n  source = ‸\"./a\"‸\n}\n", "Extract"), None);
}

#[test]
fn only_what_cannot_fail_leaves_its_guard() {
    let declarations = "variable \"any\" {}\nvariable \"s\" { type = string }\nvariable \"n\" { type = number }\n\
        variable \"l\" { type = list(string) }\nresource \"terraform_data\" \"one\" {}\n\
        resource \"terraform_data\" \"many\" { for_each = toset(var.l) }\n";
    let mut editor = Editor::main("");
    for (lines, is_offered) in [
        ("input = try(‸tolist(var.any)‸, [var.any])", false),
        ("input = try(‸format(\"%d\", var.s)‸, \"\")", false),
        ("input = can(‸[for x in var.any : x]‸)", false),
        ("input = try(‸terraform_data.one.nope‸, 0)", false),
        ("input = var.s == \"\" ? 0 : ‸var.s * 2‸", false),
        ("input = var.n == 0 ? 0 : ‸1 % var.n‸", false),
        ("input = var.s == null ? \"\" : ‸lower(var.s)‸", false),
        ("input = length(var.l) == 0 ? \"\" : ‸try(var.l[1], var.l[0])‸", false),
        ("input = contains(var.l, \"a\") ? ‸terraform_data.many.a‸ : null", false),
        ("count = var.s != null ? 1 : 0\n  input = ‸\"${var.s}-a\"‸", false),
        ("input = try(‸var.any‸, 1)", true),
        ("input = try(var.any.a, ‸upper(\"a\")‸)", true),
        ("count = var.n\n  input = ‸{ a = \"${lower(var.s)}-${var.n + 1}\", b = path.module }‸", true),
        ("count = var.n\n  input = ‸[terraform_data.one.id, try(var.l[0], null)]‸", true),
    ] {
        let actions = editor.show(&format!("{declarations}{}", in_resource(lines))).list("codeAction");
        let extracts = actions.iter().any(|action| string(&action["title"]).starts_with("Extract to `local."));
        assert_eq!(extracts, is_offered, "{lines}");
    }
}

#[test]
fn a_file_that_a_tofu_file_hides_keeps_its_meaning() {
    let with = |user: &str, title: &str| {
        let hidden = ("main.tf", "locals {\n  input = 1\n  x = 1\n}\n");
        let files = [hidden, ("main.tofu", "locals {\n  x = 2\n}\n"), ("user.tf", &in_resource(user))];
        refactor(&files, title).map(|editor| editor.text())
    };
    assert_eq!(with("input = local.‸x", "Inline"), None);
    assert_eq!(with("input = ‸5", "Extract to `var."), None);
    assert!(with("input = ‸5", "Extract to `local.").unwrap().contains("input = local.input_2"));
}

#[test]
fn a_constant_is_extracted_to_a_variable_with_its_type() {
    let text = "resource \"demo_server\" \"a\" {\n  zones = [\"a\", ‸\"b\"]\n}\n";
    let editor = refactor(&[("main.tf", text), ("variables.tf", "")], "Extract to `var.zones`").unwrap();
    assert_eq!(editor.text(), "resource \"demo_server\" \"a\" {\n  zones = var.zones\n}\n");
    assert_eq!(
        editor.client.text("variables.tf"),
        "variable \"zones\" {\n  type    = list(string)\n  default = [\"a\", \"b\"]\n}\n"
    );
    let compared = after(&in_resource("input = [1] == ‸[1]‸"), "Extract to `var.").unwrap();
    assert!(compared.contains("type    = tuple([number])"), "{compared}");
    assert_eq!(after(&in_resource("input = ‸upper(\"a\")‸"), "Extract to `var."), None);
}

#[test]
fn a_local_is_inlined_with_parentheses_where_they_are_needed() {
    let inlined = |value: &str, uses: &str| after(&format!("locals {{\n  ‸a = {value}\n  b = {uses}\n}}\n"), "Inline");
    let only = |value: &str| Some(format!("locals {{\n  b = {value}\n}}\n"));
    assert_eq!(inlined("1 + 2", "[local.a, local.a * 3, 4 - local.a]"), only("[1 + 2, (1 + 2) * 3, 4 - (1 + 2)]"));
    assert_eq!(inlined("var.v[*].id", "local.a[0]"), only("(var.v[*].id)[0]"));
    assert_eq!(inlined("\"x\"", "\"${local.a}-y\""), only("\"x-y\""));
    assert_eq!(inlined("<<EOT\nx\nEOT", "local.a"), only("<<EOT\nx\nEOT"));
    assert_eq!(inlined("uuid()", "[local.a, local.a]"), None);
    assert_eq!(inlined("var.v", "[for var in [1] : local.a]"), None);
    let alone = after(&format!("locals {{\n  a = 1\n}}\n\n{}", in_resource("input = local.‸a")), "Inline");
    assert_eq!(alone, Some(in_resource("input = 1")));
}

#[test]
fn a_string_is_inlined_into_a_template_flat_where_it_reads_the_same() {
    for (value, template, wanted) in [
        (r#""${var.a}-x""#, r#""${local.a}-y""#, r#""${var.a}-x-y""#),
        (r#""a \"b\" $${c} 5%""#, r#""<${ local.a }>""#, r#""<a \"b\" $${c} 5%>""#),
        (r#""x""#, r#""%{if var.a}${local.a}%{endif}""#, r#""%{if var.a}x%{endif}""#),
        (r#""""#, r#""a${local.a}""#, r#""a""#),
        (r#""${var.a}-x""#, "<<-E\n    ${local.a}\n  E", "<<-E\n    ${var.a}-x\n  E"),
        (r#""""#, r#""${local.a}${var.a}""#, r#""${""}${var.a}""#),
        (r#""$""#, r#""${local.a}{a}""#, r#""${"$"}{a}""#),
        (r#""{a}""#, r#""%${local.a}""#, r#""%${"{a}"}""#),
        (r#"" x""#, r#""${var.a~}${local.a}""#, r#""${var.a~}${" x"}""#),
        (r#""a" == "b""#, r#""-${local.a}""#, r#""-${"a" == "b"}""#),
        (r#""a\tb""#, "<<E\n${local.a}\nE", "<<E\n${\"a\\tb\"}\nE"),
        (r#""E""#, "<<E\n${local.a}\nE", "<<E\n${\"E\"}\nE"),
    ] {
        let text = |locals: String| format!("variable \"a\" {{}}\nlocals {{\n  {locals}\n}}\n");
        let inlined = after(&text(format!("‸a = {value}\n  b = {template}")), "Inline");
        assert_eq!(inlined, Some(text(format!("b = {wanted}"))), "{value} in {template}");
    }
}

#[test]
fn an_overridden_local_is_not_inlined() {
    let files = [("main.tf", "locals {\n  ‸a = 1\n  b = local.a\n}\n"), ("override.tf", "locals {\n  a = 2\n}\n")];
    assert!(refactor(&files, "Inline").is_none());
}

#[test]
fn a_module_call_is_filled_with_its_required_inputs() {
    let child = "variable \"name\" { type = string }\nvariable \"set\" {}\nvariable \"n\" { default = 1 }\nvariable \"ids\" { type = list(number) }\n";
    let files = [("main.tf", "module \"‸m\" {\n  source = \"./child\"\n  set    = 1\n}\n"), ("child/main.tf", child)];
    let editor = refactor(&files, "Fill in").unwrap();
    assert_eq!(
        editor.text(),
        "module \"m\" {\n  source = \"./child\"\n  set    = 1\n  name   = \"\"\n  ids    = []\n}\n"
    );
    editor.assert_valid();
}

#[test]
fn a_data_source_goes_on_waiting_for_the_same_resources() {
    let with = |local: &str, path: &str| {
        let source = format!("data \"terraform_remote_state\" \"d\" {{\n  backend = {path}\n}}\n");
        format!("{}locals {{\n  b = {local}\n}}\n{source}", in_resource("input = \"local\""))
    };
    assert_eq!(after(&with("1", "‸terraform_data.a.input"), "Extract to `local."), None);
    assert_eq!(after(&with("terraform_data.a.input", "local.‸b"), "Inline"), None);
    assert!(after(&with("\"local\"", "‸lower(local.b)"), "Extract to `local.").is_some());
    assert!(after(&with("\"local\"", "local.‸b"), "Inline").is_some());
}

#[test]
fn an_excluded_file_is_neither_refactored_nor_formatted() {
    let excluded = [("tfshape.toml", "exclude = [\"variables.tf\"]\n"), ("variables.tf", "locals {\nb=local.a\n}\n")];
    let offers = |text: &str, title| refactor(&[&excluded[..], &[("main.tf", text)]].concat(), title).is_some();
    assert!(!offers("locals {\n  a = ‸1\n}\n", "Extract to `var."));
    assert!(!offers("locals {\n  ‸a = 1\n}\n", "Inline"));
    assert!(offers("locals {\n  a = [‸1‸]\n}\n", "Extract to `local."));
    assert!(Editor::new(&[excluded[1], excluded[0]]).list("formatting").is_empty());
    assert!(!Editor::new(&[excluded[1]]).list("formatting").is_empty());
}

#[test]
fn comments_stay_with_the_entries_of_a_depends_on_that_is_shortened() {
    let mut capabilities = crate::client::capabilities();
    capabilities["workspace"]["workspaceEdit"]["resourceOperations"] = serde_json::json!(["create"]);
    let [a, b, c] = ["a", "b", "c"].map(|name| format!("resource \"terraform_data\" \"{name}\" {{}}\n"));
    let list = "[\n    terraform_data.a, # A\n    # above C\n    terraform_data.c, # C\n    terraform_data.b, # B\n  ]";
    let text = format!("‸{a}{b}‸{c}resource \"terraform_data\" \"z\" {{\n  depends_on = {list}\n}}\n");
    let mut editor = Editor::with(&[("main.tf", &text)], serde_json::json!({ "capabilities": capabilities }));
    let action = editor.list("codeAction").into_iter().find(|it| it["title"] == "Move 2 blocks into a new module");
    editor.client.apply(&action.unwrap()["edit"]);
    let kept = "  # B\n  depends_on = [\n    module.a, # A\n    # above C\n    terraform_data.c, # C\n  ]\n";
    crate::editor::assert_holds(&editor.text(), &[kept]);
}
