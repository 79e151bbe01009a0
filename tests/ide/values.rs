//! What the code comes to: hovers with values, inlay hints and the preview.

use serde_json::json;

use crate::editor::{CURSOR, Editor, assert_holds, string};

const INPUTS: &str = "variable \"stage\" {}\nvariable \"zones\" { type = list(string) }\n";
const DEV: (&str, &str) = ("dev.tfvars", "stage = \"dev\"\nzones = [\"a\"]\n");
const PROD: (&str, &str) = ("prod.tfvars", "stage = \"prod\"\nzones = [\"a\", \"b\"]\n");
const SERVERS: &str = r#"resource "demo_server" "a" {
  count = length(var.zones)
  name  = "${var.stage}-${var.zones[count.index]}"
}
"#;

fn with_environments(text: &str) -> Editor {
    with_files(&[("main.tf", text), ("inputs.tf", INPUTS), DEV, PROD])
}

/// The server does not ask it for settings, so no late answer undoes a choice.
fn with_files(files: &[(&str, &str)]) -> Editor {
    let mut capabilities = crate::client::capabilities();
    capabilities["window"]["showDocument"] = json!({ "support": true });
    capabilities["workspace"] = json!({ "applyEdit": true });
    Editor::with(files, json!({ "capabilities": capabilities }))
}

fn choose(editor: &mut Editor, environment: &str) {
    let settings = json!({ "settings": { "tfshape": { "environment": environment } } });
    editor.client.notify("workspace/didChangeConfiguration", settings);
}

fn hover(editor: &mut Editor) -> String {
    string(&editor.ask("hover")["contents"]["value"])
}

/// The part of a hover from its values on, without the fences.
fn values(editor: &mut Editor) -> String {
    let page = hover(editor).replace("\n\n```hcl", "").replace("\n```", "");
    page[page.find("Value").or(page.find("It has no value")).unwrap_or(0)..].to_owned()
}

/// Those that are no types, in the whole file.
fn hints(editor: &mut Editor) -> Vec<String> {
    let whole = format!("{CURSOR}{}{CURSOR}", editor.text());
    let all = editor.show(&whole).list("inlayHint");
    all.iter().filter(|hint| hint["kind"].is_null()).map(|hint| string(&hint["label"])).collect()
}

fn preview(editor: &mut Editor) -> String {
    let document = editor.client.document(&editor.file);
    string(&editor.client.request("tfshape/preview", document)["text"])
}

#[test]
fn a_hover_tells_environments_and_instances_apart_only_where_they_differ() {
    let mut editor = with_environments(&SERVERS.replace("name ", "na‸me "));
    let (dev, prod) = ("\"dev-a\"", "\"prod-a\" # demo_server.a[0]\n\"prod-b\" # demo_server.a[1]");
    assert_eq!(values(&mut editor), format!("Value in `dev`:\n{dev}\n\nIn `prod`:\n{prod}"));
    choose(&mut editor, "prod");
    assert_eq!(values(&mut editor), format!("Value in **`prod`**:\n{prod}\n\nIn `dev`:\n{dev}"));
    editor.show("locals {\n  ‸first = var.zones[0]\n}\n");
    assert_eq!(values(&mut editor), "Value in **`prod`** and `dev`:\n\"a\"");
}

#[test]
fn values_follow_the_unsaved_text_of_another_file() {
    let mut editor = Editor::new(&[("main.tf", "output \"‸o\" { value = var.stage }\n"), ("inputs.tf", INPUTS), DEV]);
    assert_eq!(values(&mut editor), "Value in `dev`:\n\"dev\"");
    editor.client.open("dev.tfvars");
    editor.client.replace("dev.tfvars", "\"dev\"", "\"test\"");
    assert_eq!(values(&mut editor), "Value in `dev`:\n\"test\"");
}

#[test]
fn every_kind_of_place_has_its_values() {
    let given = "variable \"m\" { default = { a = { n = 1 }, b = { n = 2 } } }\n";
    let server = |lines: &str| format!("resource \"demo_server\" \"a\" {{\n  {lines}\n}}\n");
    let local = |value: &str| format!("locals {{\n  x = {value}\n}}\n");
    let policy = "dynamic \"policy\" {\n for_each = var.m\n content {\n key = policy.k‸ey\n values = []\n }\n }";
    let cases = [
        (local("var.m.‸a.n"), "{ n = 1 }"),
        (local("var.m.a.n ‸+ 1"), "2"),
        (local("[for k, v in var.m : v.‸n]"), "# in the turns of the loop\n1\n2"),
        (local("[for ‸k, v in var.m : k]"), "# in the turns of the loop\n\"a\"\n\"b\""),
        (local("false ? var.m.a.‸n : 0"), "1"),
        (local("values(var.m)[*].‸n"), "[1, 2]"),
        (local("\"%{ for k in keys(var.m) }${‸k}%{ endfor }\""), "# in the turns of the loop\n\"a\"\n\"b\""),
        (local("jo‸in(\"\\n\", [\"$${a}\", \"b\", \"\"])"), "<<EOT\n$${a}\nb\nEOT"),
        (
            "import {\n for_each = var.m\n to = terraform_data.a[each.key]\n id = each.value.‸n\n}\n".to_owned(),
            "# in the turns of the loop\n1\n2",
        ),
        (local("ke‸ys(var.m)"), "[\"a\", \"b\"]"),
        (local("yamlde‸code(file(\"data.yaml\"))"), "{ size = 3 }"),
        (server("for_each = var.m\n  name = each.value.‸n"), "1 # demo_server.a[\"a\"]\n2 # demo_server.a[\"b\"]"),
        (server(&format!("name = \"x\"\n  {policy}")), "# in the turns of the loop\n\"a\"\n\"b\""),
        (server("count = 0\n  name = var.m.b.‸n"), "2"),
        (server("name = \"x\"\n  provisioner \"local-exec\" {\n command = self.na‸me\n }"), "\"x\""),
        ("check \"c\" {\n assert {\n condition = var.m.a.n ‸> 1\n error_message = \"x\"\n }\n}\n".to_owned(), "false"),
    ];
    let mut editor = Editor::new(&[("main.tf", ""), ("inputs.tf", given), ("data.yaml", "size: 3\n")]);
    for (text, wanted) in cases {
        let shown = values(editor.show(&text));
        assert!(shown.starts_with(&format!("Value:\n{wanted}")), "{text}\n{shown}");
    }
    let unreached = values(editor.show(&server("count = 0\n  name = count.in‸dex")));
    assert_eq!(unreached, "It has no value: no instance gets as far as this.");
}

#[test]
fn a_child_has_the_values_of_its_callers_and_a_library_has_no_defaults() {
    let child = "variable \"n\" { default = 7 }\noutput \"‸o\" { value = var.n * 2 }\n";
    let call = |lines: &str| format!("module \"m\" {{\n  source = \"../modules/m\"\n  {lines}\n}}\n");
    let (one, many) = (call(""), call("count = 2\n  n = count.index"));
    let mut editor = Editor::new(&[("modules/m/main.tf", child), ("one/main.tf", &one), ("two/main.tf", &many)]);
    assert_eq!(values(&mut editor), "Value in `one`:\n14\n\nIn `two`:\n0 # module.m[0]\n2 # module.m[1]");
    assert_holds(&preview(&mut editor), &["Preview of one: "]);

    let mut editor = Editor::new(&[("modules/m/main.tf", child)]);
    assert_eq!(values(&mut editor), "Value:\n(not known offline)\n\nIt waits for a value for `var.n`.");
    assert_holds(&preview(&mut editor), &["no root calls this module"]);
}

#[test]
fn an_unknown_says_what_it_waits_for() {
    let others = r#"variable "unset" {}
resource "terraform_data" "a" {}
data "terraform_remote_state" "net" { backend = "local" }
module "far" { source = "acme/far/aws" }
module "near" {
  source = "./child"
  given  = "${var.unset}!"
}
locals { mixed = { a = var.unset, b = data.terraform_remote_state.net.outputs.id } }
"#;
    let child = "variable \"given\" {}\noutput \"o\" { value = upper(var.given) }\n";
    let mut editor = Editor::new(&[("main.tf", ""), ("others.tf", others), ("child/main.tf", child)]);
    let (unset, data) = ("a value for `var.unset`", "the data source `data.terraform_remote_state.net`");
    let cases = [
        ("module.near.o", unset.to_owned()),
        ("local.mixed.b", data.to_owned()),
        ("jsonencode(local.mixed)", format!("{unset} and {data}")),
        ("module.far.id", "`module.far`, which is not installed".to_owned()),
        ("terraform.workspace", "a name for `terraform.workspace`".to_owned()),
    ];
    for (value, awaited) in cases {
        let shown = values(editor.show(&format!("locals {{\n  ‸x = {value}\n}}\n")));
        assert_eq!(shown, format!("Value:\n(not known offline)\n\nIt waits for {awaited}."));
    }
    assert_eq!(
        values(editor.show("locals {\n  ‸x = [terraform_data.a.id, 1]\n}\n")),
        "Value:\n[(known after apply), 1]"
    );
    let failed = values(editor.show("locals {\n  ‸x = tonumber(path.root)\n}\n"));
    assert_eq!(failed, "Value:\n(fails)\n\nIt cannot be evaluated with these values.");
    let repeated = "resource \"terraform_data\" \"b\" {\n  for_each = var.unset\n  input = each.va‸lue\n}\n";
    assert_holds(&values(editor.show(repeated)), &[unset]);
}

#[test]
fn a_large_value_is_cut_and_text_stays_text() {
    let mut editor = Editor::main("locals {\n  ‸x = [for n in range(1000) : \"```\\n[${n}](http://a)\"]\n}\n");
    let page = hover(&mut editor);
    assert_holds(&page, &["````hcl\n[\n  \"```\\n[0](http://a)\",\n", "more\n]\n````"]);
    assert!(page.lines().count() < 60, "{page}");
    editor.show("resource \"terraform_data\" \"a\" {\n  count = 500\n  input = count.in‸dex\n}\n");
    assert_holds(&values(&mut editor), &["7 # terraform_data.a[7]\n# … and 492 more instances"]);
}

#[test]
fn hints_give_numbers_of_instances_and_short_values() {
    let policies = "  dynamic \"policy\" {\n    for_each = var.zones\n    content {\n      key = \"k\"\n      values = []\n    }\n  }\n}\n";
    let locals =
        "locals {\n  a = upper(var.zones[0])\n  b = \"${var.stage}!\"\n  c = 1\n  d = format(\"%50s\", \"\")\n}\n";
    let mut editor = with_environments(&format!("{}{locals}", SERVERS.replace("\n}\n", &format!("\n{policies}"))));
    assert_eq!(hints(&mut editor), ["1 to 2 instances", "1 to 2 blocks", "= \"A\""]);
    choose(&mut editor, "dev");
    assert_eq!(hints(&mut editor), ["1 instance", "= \"dev-a\"", "1 block", "= \"A\"", "= \"dev!\""]);
    editor.show("locals {\n  tags = {\n    a = var.stage\n    b = 1\n    c = { d = var.zones[0] }\n  }\n}\n");
    assert_eq!(hints(&mut editor), ["= \"dev\"", "= { d = \"a\" }"]);
}

#[test]
fn the_preview_is_of_the_chosen_environment() {
    let mut editor = with_environments(&format!("{SERVERS}variable \"unset\" {{}}\n"));
    let document = editor.client.document("main.tf");
    assert_eq!(
        editor.client.request("tfshape/environments", document),
        json!({ "names": ["dev", "prod"], "chosen": null })
    );
    assert_holds(&preview(&mut editor), &[" in dev: 1 to add.", "There is no value for `unset`."]);
    choose(&mut editor, "prod");
    assert_holds(&preview(&mut editor), &[" in prod: 2 to add.", "# demo_server.a[1] will be created", "\"prod-b\""]);
}

#[test]
fn no_environment_passes_for_one_that_cannot_be_read() {
    let config =
        "[environments.dev]\nvar-files = [\"dev.tfvars\"]\n[environments.prod]\nvar-files = [\"gone.tfvars\"]\n";
    let mut editor = with_files(&[("main.tf", SERVERS), ("inputs.tf", INPUTS), ("tfshape.toml", config), DEV]);
    assert_eq!(hints(&mut editor), ["1 instance", "= \"dev-a\""]);
    choose(&mut editor, "prod");
    assert_eq!(hints(&mut editor), [""; 0]);
    assert_holds(&preview(&mut editor), &["cannot be read"]);
}

#[test]
fn an_editor_with_no_plugin_gets_commands_and_a_file_that_is_kept_current() {
    let mut editor = with_environments(SERVERS);
    for title in ["Open the preview", "Show the values of `prod`"] {
        let offered = editor.list("codeAction").into_iter().find(|action| action["title"] == title).unwrap();
        editor.client.request("workspace/executeCommand", offered);
    }
    assert_eq!(hints(&mut editor), ["2 instances"]);
    let shown = editor.client.take(|message| message["method"] == "window/showDocument");
    let uri = &shown["params"]["uri"];
    let document = json!({ "uri": uri, "languageId": "tfshape-preview", "version": 1, "text": "stale\n" });
    editor.client.notify("textDocument/didOpen", json!({ "textDocument": document }));
    let request = editor.client.take(|message| message["method"] == "workspace/applyEdit");
    let change = &request["params"]["edit"]["documentChanges"][0];
    assert_eq!(change["textDocument"], json!({ "uri": uri, "version": 1 }));
    assert_holds(&string(&change["edits"][0]["newText"]), &[" in prod: 2 to add."]);
}

const VAULT: &str = r#"variable "token" {
  default   = null
  sensitive = true
}
variable "plain" { default = "x" }
resource "demo_server" "inner" {
  name     = "inner"
  password = var.plain
}
"#;

/// All that the editor shows of a file: a hover at each word and sign, the hints and the preview.
fn everything_shown(editor: &mut Editor, file: &str) -> String {
    if editor.file != file {
        editor.client.open(file);
        editor.file = file.to_owned();
    }
    let (text, mut shown) = (editor.text(), Vec::new());
    let starts_token = |at: &usize| {
        let is_word = |at: usize| text.as_bytes()[at].is_ascii_alphanumeric();
        !text.as_bytes()[*at].is_ascii_whitespace() && (*at == 0 || !is_word(*at) || !is_word(at - 1))
    };
    for offset in (0..text.len()).filter(starts_token) {
        let mut params = editor.client.document(file);
        params["position"] = editor.client.position(file, offset);
        shown.push(string(&editor.client.request("textDocument/hover", params)["contents"]["value"]));
    }
    shown.extend(hints(editor).into_iter().chain([preview(editor)]));
    shown.join("\n")
}

/// Whatever stands for `SECRET` in the files, the editor shows the same. The first is `app/main.tf`.
#[track_caller]
fn assert_nothing_tells(main: &str, others: &[(&str, &str)]) {
    let [one, other] = ["hunter2", "42"].map(|secret| {
        let written = [("app/main.tf", main)].into_iter().chain(others.iter().copied());
        let written: Vec<_> = written.map(|(path, text)| (path, text.replace("SECRET", secret))).collect();
        let files: Vec<_> = written.iter().map(|(path, text)| (*path, text.as_str())).collect();
        let mut editor = Editor::new(&files);
        let shown: String = files.iter().map(|(path, _)| everything_shown(&mut editor, path)).collect();
        // Those lines name the project's own folder.
        Vec::from_iter(shown.lines().filter(|line| !line.contains("From the schema"))).join("\n")
    });
    let difference = one.lines().zip(other.lines()).find(|(one, other)| one != other);
    assert!(one == other && one.contains("(sensitive value)"), "{main}\n{difference:?}");
}

fn echo(value: &str) -> String {
    format!("resource \"terraform_data\" \"echo\" {{\n  input = {value}\n}}\n")
}

#[test]
fn nothing_tells_of_a_sensitive_value() {
    let marked = "variable \"s\" {\n  sensitive = true\n  default = \"SECRET\"\n}\n";
    for value in [
        "[for letter in split(\"\", var.s) : upper(letter)]",
        "[for word in [\"42\", \"43\"] : word if word == var.s]",
        "\"%{ for letter in split(\"\", var.s) }${letter}%{ endfor }\"",
        "\"%{ if var.s == \"42\" }a%{ else }b%{ endif }\"",
        "length(nonsensitive(var.s))",
        "sensitive([{ a = var.s }])[*].a",
        "try(tonumber(var.s), 0)",
        "try({ 42 = true }[var.s], false)",
        "can(index([var.s], \"42\"))",
        "[var.s] == [\"42\"]",
        "length(distinct([var.s, \"42\"]))",
        "keys(zipmap([var.s], [1]))",
        "keys({ for word in [var.s] : word => 1 })",
        "lookup({ 42 = 1 }, var.s, 2)",
        "var.s == \"42\" ? upper(\"a\") : lower(\"B\")",
    ] {
        assert_nothing_tells(&format!("{marked}{}", echo(value)), &[]);
    }
    let keyed =
        "resource \"terraform_data\" \"keyed\" {\n  for_each = toset([nonsensitive(var.s)])\n  input = each.key\n}\n";
    assert_nothing_tells(&format!("{marked}{keyed}{}", echo("keys(terraform_data.keyed)")), &[]);
}

#[test]
fn nothing_tells_of_a_plain_value_that_goes_to_a_secret() {
    let call = |lines: &str| format!("module \"v\" {{\n  source = \"../vault\"\n  {lines}\n}}\n");
    let server = |lines: &str| format!("resource \"demo_server\" \"a\" {{\n  name = \"a\"\n  {lines}\n}}\n");
    let plain = format!("locals {{\n  p = \"SECRET\"\n  loud = upper(local.p)\n}}\n{}", echo("local.loud"));
    let users = "variable \"users\" {\n  default = { ann = { role = \"admin\", word = \"SECRET\" } }\n}\n";
    let optional = "variable \"db\" {\n  type = object({ word = optional(string, \"SECRET\") })\n  default = {}\n}\n";
    let vault = ("vault/main.tf", VAULT);
    for text in [
        format!("{plain}{}", call("token = local.p")),
        format!("{plain}{}", call("token = \"${trimspace(local.p)}!\"")),
        format!("{plain}{}", call("plain = local.p")),
        format!("{plain}{}", call("token = terraform_data.echo.input")),
        format!("{plain}{}", call("for_each = toset([local.p, \"z\"])\n  plain = each.value")),
        format!("{plain}{}", server("count = 0\n  password = local.p")),
        format!("{plain}{}", server("for_each = toset([local.p])\n  password = each.key")),
        format!("{users}{}", server("for_each = var.users\n  password = each.value.word")),
        format!("{users}{}", call("token = [for user in var.users : user.word]")),
        format!("{optional}{}", call("plain = var.db.word")),
        format!("{plain}provider \"aws\" {{\n  secret_key = local.p\n}}\n"),
        format!("{plain}{}", server("connection {\n    host = \"a\"\n    password = local.p\n  }")),
        format!("{plain}resource \"unheard_of\" \"a\" {{\n  login {{\n    api_token = local.p\n  }}\n}}\n"),
        format!("{plain}module \"far\" {{\n  source = \"acme/far/aws\"\n  db = {{ password = local.p }}\n}}\n"),
    ] {
        assert_nothing_tells(&text, if text.contains("vault") { std::slice::from_ref(&vault) } else { &[] });
    }
    let given =
        format!("variable \"given\" {{ default = \"SECRET\" }}\n{}{}", echo("var.given"), call("plain = var.given"));
    assert_nothing_tells(&given, &[vault, ("app/prod.tfvars", "given = \"SECRET\"\n")]);
    let made = format!("{}{}{}", call(""), server("password = module.v.made"), echo("module.v.made"));
    assert_nothing_tells(&made, &[("vault/main.tf", "output \"made\" { value = \"SECRET\" }\n")]);
}

#[test]
fn completion_gives_no_default_that_goes_to_a_secret() {
    let documentation = |argument: &str| {
        let main = format!(
            "variable \"p\" {{ default = \"hunter2\" }}\nmodule \"v\" {{\n  source = \"./vault\"\n  {argument}\n}}\n{}",
            echo("var.‸p")
        );
        let mut editor = Editor::new(&[("main.tf", &main), ("vault/main.tf", VAULT)]);
        let item = editor.ask("completion")["items"][0].clone();
        string(&editor.client.request("completionItem/resolve", item)["documentation"]["value"])
    };
    assert_holds(&documentation(""), &["var.p", "hunter2"]);
    let hidden = documentation("plain = var.p");
    assert!(hidden.contains("var.p") && !hidden.contains("hunter2"), "{hidden}");
}

#[test]
fn what_a_secret_decides_is_hidden_and_its_neighbours_are_not() {
    let others = r#"variable "s" {
  sensitive = true
  default   = "b"
}
variable "on" { default = true }
locals { db = { user = "ann", word = "hunter2" } }
resource "demo_server" "a" {
  name     = "a"
  password = var.on ? local.db.word : null
}
"#;
    let mut editor = Editor::new(&[("main.tf", ""), ("others.tf", others)]);
    let cases = [
        ("{ a = 1, b = 2 }[var.s]", "(sensitive value)"),
        ("can(regex(\"a\", var.s))", "(sensitive value)"),
        ("try(tonumber(var.s), 0)", "(sensitive value)"),
        ("can({ a = tonumber(var.s) })", "(sensitive value)"),
        ("try([tonumber(var.s)], 0)", "(sensitive value)"),
        ("try(local.db.port, 5432)", "5432"),
        ("length(local.db.word)", "(sensitive value)"),
        ("[var.s, var.on]", "[(sensitive value), true]"),
        ("local.db", "{ user = \"ann\", word = (sensitive value) }"),
        ("demo_server.a.name", "\"a\""),
    ];
    for (value, wanted) in cases {
        let shown = values(editor.show(&format!("locals {{\n  ‸x = {value}\n}}\n")));
        assert_eq!(shown.lines().nth(1), Some(wanted), "{value}");
    }
    let filtered = values(editor.show("locals {\n  x = [for k in [\"a\", \"b\"] : ‸k if k == var.s]\n}\n"));
    assert_eq!(filtered.lines().nth(1), Some("(sensitive value)"));
    assert_eq!(hints(editor.show("resource \"terraform_data\" \"b\" {\n  count = length(var.s)\n}\n")), [""; 0]);
}

#[test]
fn the_title_of_a_code_action_names_no_secret() {
    let titles = |text: &str| {
        let actions = Editor::new(&[("main.tf", text), ("vault/main.tf", VAULT)]).list("codeAction");
        actions.iter().map(|action| string(&action["title"])).collect::<Vec<_>>().join("\n")
    };
    let misspelt = "locals {\n  a = WRAP({ hunter2 = 1 })\n  b = local.a.hun‸ter\n}\n";
    assert_holds(&titles(&misspelt.replace("WRAP", "")), &["Change to `hunter2`"]);
    let passed = misspelt.replace("WRAP", "") + "module \"v\" {\n  source = \"./vault\"\n  token = local.a\n}\n";
    for text in [misspelt.replace("WRAP", "sensitive"), passed] {
        let shown = titles(&text);
        assert!(shown.contains("Change to (sensitive value)") && !shown.contains("hunter2"), "{shown}");
    }
}
