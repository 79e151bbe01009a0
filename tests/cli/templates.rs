use crate::support::{Project, briefs};

const VARIABLES: &str = "variable \"name\" { type = string }\nvariable \"teams\" { type = list(string) }\n";
const LOOP: &str = "{\n  \"teams\": [\n%{ for team in teams ~}\n    \"${team}\",\n%{ endfor ~}\n  ]\n}\n";

/// `FILE` in the expression stands for the path of the template.
fn project(folder: &str, (name, text): (&str, &str), expr: &str) -> Project {
    let expr = expr.replace("FILE", &format!("\"${{path.module}}/{name}\""));
    let main = format!("resource \"terraform_data\" \"a\" {{\n  input = {expr}\n}}\n{VARIABLES}");
    Project::new(&[(&format!("{folder}main.tf"), &main), (&format!("{folder}{name}"), text)])
}

#[track_caller]
fn assert_finds(template: (&str, &str), expr: &str, wanted: &[&str]) {
    // A library has no plan to fall back on.
    for folder in ["", "modules/a/"] {
        let wanted: Vec<String> = wanted.iter().map(|it| format!("{folder}{it}")).collect();
        assert_eq!(briefs(&project(folder, template, expr).check(&[])), wanted, "{template:?} in {expr}");
    }
}

#[test]
fn a_mistake_is_shown_where_it_lies() {
    let given = "templatefile(FILE, { a = [1], b = var.name })";
    assert_finds(("t", "\n${c}"), given, &["main.tf:2 error template-file"]);
    assert_finds(("t", "\n${var.name}"), given, &["t:2 error template-file"]);
    assert_finds(
        ("t", "${a.b}\n\n${a[2]}"),
        "templatefile(FILE, { a = [1] })",
        &["t:1 error template-file", "t:3 error template-file"],
    );
    assert_finds(("t", "\r\n-${a}"), "templatefile(FILE, { a = [1] })", &["t:2 error template-file"]);
    assert_finds(("t", ""), "templatefile(FILE, { \"a b\" = var.name })", &["main.tf:2 error template-file"]);
    assert_finds(("t", "${c}${d +}"), "( # tfshape-ignore: template-file\ntemplatefile(FILE, {}))", &[]);
}

#[test]
fn what_is_meant_for_a_shell_is_escaped() {
    let script =
        "dir=/tmp\ncd ${dir}  ${HOME} ${A:-${B}} ${list[@]} ${#list} ${F%.*}\ncurl -w '%{http_code}' ${host} $${C}";
    let project = project("", ("t.sh", script), "templatefile(FILE, { host = var.name })");
    project.fix(&[]);
    assert_eq!(project.read("t.sh"), script);
    let patch = project.run(&["fix", "--unsafe", "--diff"]).stdout;
    assert!(patch.contains("\n+cd $${dir}  $${HOME}"), "{patch}");
    project.fix(&["--unsafe"]).expect_status(0);
    let escaped = "dir=/tmp\ncd $${dir}  $${HOME} $${A:-$${B}} $${list[@]} $${#list} $${F%.*}\ncurl -w '%%{http_code}' ${host} $${C}";
    assert_eq!(project.read("t.sh"), escaped);

    project.write("t.sh", "cd ${HOME}");
    for other in ["more.tf", "other/main.tf"] {
        let up = if other.contains('/') { "../" } else { "" };
        project.write(other, format!("output \"o\" {{ value = templatefile(\"{up}t.sh\", {{ HOME = 1 }}) }}\n"));
        project.run(&["fix", "--unsafe"]).expect_status(1);
        assert_eq!(project.read("t.sh"), "cd ${HOME}", "{other}");
        project.write(other, "");
    }
}

#[test]
fn json_and_yaml_must_parse_once_rendered() {
    let known = "templatefile(FILE, { teams = [\"a\", \"b\"] })";
    let unknown = "templatefile(FILE, { teams = var.teams })";
    assert_finds(("t", LOOP), &format!("jsondecode({known})"), &["t:4 error rendered-syntax"]);
    assert_finds(("t", LOOP), &format!("jsondecode({unknown})"), &["t:4 warning rendered-syntax"]);
    assert_finds(("t", LOOP), &format!("try(jsondecode({known}), null)"), &[]);
    assert_finds(("t", LOOP), &format!("yamldecode({known})"), &[]);
    assert_finds(("t.json.tftpl", LOOP), known, &["t.json.tftpl:4 warning rendered-syntax"]);
    assert_finds(("t.tpl", LOOP), unknown, &["t.tpl:4 warning rendered-syntax"]);
    assert_finds(("t", ""), &format!("jsondecode({known})"), &["t:1 error rendered-syntax"]);
    assert_finds(("t", "a: ${teams[0]}\nb: !Ref c\n"), &format!("yamldecode({known})"), &["t:2 error rendered-syntax"]);
    for log_format in ["{ \"a\": %%{time.start}V }", "{\n\"a\": %D\n}", "{ \"a\": $status }"] {
        assert_finds(("t.tftpl", log_format), known, &[]);
    }
    assert_finds(("t.js.tpl", LOOP), known, &[]);
    assert_finds(("t.json", LOOP), "templatefile(FILE, { teams = [] })", &[]);
    assert_finds(
        ("t.json", "{\n\"a\": \"${a}\"}"),
        "templatefile(FILE, { a = \"\\\"\" })",
        &["t.json:2 warning rendered-syntax"],
    );

    let yaml = "#cloud-config\nfiles:\n  - content: |\n      ${text}\nlast: 1\n";
    assert_finds(("t", yaml), "templatefile(FILE, { text = \"a\\nb\\n\" })", &["t:4 warning rendered-syntax"]);
    assert_finds(("t", yaml), "templatefile(FILE, { text = indent(6, \"a\\nb\\n\") })", &[]);
    assert_finds(("t", yaml), "templatefile(FILE, { text = var.name })", &[]);
}

#[test]
fn a_template_that_file_reads_is_found_unless_something_renders_it_later() {
    let found = ["main.tf:2 warning unrendered-template"];
    assert_finds(("t.tftpl", "${A}"), "base64encode(file(FILE))", &found);
    assert_finds(("t.tpl", "%{ if a }%{ endif }"), "file(FILE)", &found);
    assert_finds(("t.sh", "${A:-b} ${var.name}"), "{ script = file(FILE) }", &found);
    for (template, expr) in [
        (("t.sh", "a=1; echo ${a} ${HOME} ${var.other}"), "file(FILE)"),
        (("t.tpl", "a=1\n${a} ${HOME} {{ .b }}"), "file(FILE)"),
        (("t.tftpl", "$${a}"), "file(FILE)"),
        (("t.tftpl", "${a}"), "sha1(file(FILE))"),
        (("t.tftpl", "${a}"), "replace(file(FILE), \"$${a}\", \"b\")"),
        (("t.tftpl", "${a}"), "{ template = file(FILE) }"),
        (("t.md", "${var.name}"), "file(FILE)"),
    ] {
        assert_finds(template, expr, &[]);
    }
    let project = project("", ("t.tftpl", "${a}"), "local.text");
    project.write("locals.tf", "locals { text = file(\"t.tftpl\") }\n");
    assert_eq!(briefs(&project.check(&[])), ["locals.tf:1 warning unrendered-template"]);
    project.write("more.tf", "output \"o\" { value = templatestring(local.text, { a = 1 }) }\n");
    assert_eq!(project.check(&[]), []);
}

#[test]
fn a_template_with_the_name_of_code_is_neither_checked_nor_formatted_as_that() {
    let text = "provider \"aws\" {\n  region  =  \"${region}\"\n}\n";
    let project = project("app/", ("../shared/provider.tf", text), "templatefile(FILE, { region = var.name })");
    assert_eq!(project.check(&[]), []);
    project.run(&["fmt", "shared"]).expect_status(0);
    assert_eq!(project.read("shared/provider.tf"), text);
}
