//! The server takes what a newer client sends, and sends only what its client has announced and can show.

use serde_json::{Value, json};

use crate::client::{Client, capabilities};
use crate::support::Project;
use crate::{CALLER, CHILD};

const MISSPELT: &str = "variable \"size\" {}\noutput \"o\" { value = var.sise }\n";

fn opened(project: &Project, params: Value) -> Client {
    let mut client = Client::start_with(project, params);
    client.open("main.tf");
    client
}

#[test]
fn unknown_values_of_enumerations_are_passed_over() {
    let mut announced = capabilities();
    announced["workspace"]["workspaceEdit"] = json!({ "resourceOperations": ["copy"], "failureHandling": "retry" });
    announced["textDocument"]["hover"]["contentFormat"] = json!(["html", "markdown"]);
    announced["textDocument"]["foldingRange"] = json!({ "foldingRangeKind": { "valueSet": ["section"] } });
    announced["textDocument"]["rename"]["prepareSupportDefaultBehavior"] = json!(true);
    let project = Project::main(MISSPELT);
    let mut client = opened(&project, json!({ "trace": "compact", "capabilities": announced }));
    client.notify("$/setTrace", json!({ "value": "compact" }));
    assert_eq!(client.request("textDocument/hover", client.at("main.tf", "\"si|ze\""))["contents"]["kind"], "markdown");

    let html = json!({ "kind": "html", "value": "" });
    let mut params = client.at("main.tf", "var.si|se");
    params["range"] = json!({ "start": params["position"], "end": params["position"] });
    params["context"] = json!({
        "triggerKind": 99,
        "isRetrigger": true,
        "activeSignatureHelp": { "signatures": [{ "label": "f()", "documentation": html }] },
        "diagnostics": [{ "range": params["range"], "message": "", "severity": "fatal", "tags": [99] }],
    });
    assert_eq!(client.request("textDocument/signatureHelp", params.clone()), Value::Null);
    assert_ne!(client.request("textDocument/codeAction", params.clone()), json!([]));
    let mut item = client.request("textDocument/completion", params)["items"][0].take();
    item["documentation"] = html;
    assert_eq!(client.request("completionItem/resolve", item)["documentation"]["kind"], "markdown");
}

#[test]
fn a_client_without_code_action_literals_gets_commands() {
    let project = Project::main(MISSPELT);
    let mut client = opened(&project, json!({ "capabilities": { "workspace": { "applyEdit": true } } }));
    assert_eq!(client.server["capabilities"]["codeActionProvider"], true);
    let command = client.code_actions("main.tf", "var.si|se", &[]).remove(0);
    assert_eq!(
        client.server["capabilities"]["executeCommandProvider"]["commands"],
        json!([command["command"], "tfshape.fetch"])
    );
    client.request("workspace/executeCommand", command);
    let asked = client.take(|message| message["method"] == "workspace/applyEdit");
    client.apply(&asked["params"]["edit"]);
    assert_eq!(client.text("main.tf"), MISSPELT.replace("sise", "size"));

    let mut helpless = opened(&project, json!({ "capabilities": {} }));
    assert_eq!(helpless.server["capabilities"].get("codeActionProvider"), None);
    assert_eq!(helpless.code_actions("main.tf", "var.si|se", &[]), [Value::Null; 0]);
}

#[test]
fn kinds_above_18_go_only_to_a_client_that_lists_them() {
    let project =
        Project::new(&[("main.tf", &format!("provider \"null\" {{}}\n\n{CALLER}")), ("child/main.tf", CHILD)]);
    let highest_kinds = |capabilities: Value| {
        let mut client = opened(&project, json!({ "capabilities": capabilities }));
        [
            client.request("textDocument/completion", client.at("main.tf", "\n|\nmodule"))["items"].take(),
            client.request("textDocument/completion", client.at("main.tf", "./|child"))["items"].take(),
            client.request("textDocument/documentSymbol", client.document("main.tf")),
            client.request("workspace/symbol", json!({ "query": "" })),
        ]
        .map(|items| items.as_array().unwrap().iter().map(|item| item["kind"].as_u64().unwrap()).max().unwrap())
    };
    assert!(highest_kinds(json!({})).iter().all(|kind| *kind <= 18));
    let all = json!({ "valueSet": (1..=25).collect::<Vec<_>>() });
    let announced = json!({
        "workspace": { "symbol": { "symbolKind": all } },
        "textDocument": { "completion": { "completionItemKind": all }, "documentSymbol": { "symbolKind": all } },
    });
    assert_eq!(highest_kinds(announced), [22, 19, 23, 23]);
}

#[test]
fn no_control_character_is_shown() {
    let text = r#"variable "v" {
  description = "red \u001b[31m \u202e"
  default     = { "k\u001b" = "\u009b" }
}
locals {
  copy = { "k\u001b" = 1 }
  one  = local.copy["k"]
  two  = local.copy["\u001b"]
  all  = var.v
}
output "o\u001b" { value = 1 }
"#;
    let project = Project::main(text);
    let mut client = opened(&project, json!({}));
    let mut whole = client.document("main.tf");
    whole["range"] = json!({ "start": client.position("main.tf", 0), "end": client.position("main.tf", text.len()) });
    let variable = client.request("textDocument/completion", client.at("main.tf", "var.|v"))["items"][0].take();
    let answers = [
        client.request("completionItem/resolve", variable),
        client.request("textDocument/hover", client.at("main.tf", "var.|v")),
        client.request("textDocument/hover", client.at("main.tf", "co|py =")),
        client.request("textDocument/completion", client.at("main.tf", "[\"|k\"]")),
        client.request("textDocument/inlayHint", whole),
        client.request("workspace/symbol", json!({ "query": "" })),
        json!(client.diagnostics("main.tf")),
    ];
    for answer in answers.map(|answer| answer.to_string().replace(r"\\", "")) {
        assert!(answer.len() > "null".len(), "{answer}");
        assert!(!answer.contains(r"\u001b") && !answer.contains(['\u{9b}', '\u{202e}']), "{answer}");
    }
}

#[test]
fn an_empty_label_makes_no_link_and_no_symbol() {
    let project = Project::main("resource \"\" \"\" {\n  provider = aws\n}\nresource \"\" {}\nprovider \"\" {}\n");
    let mut client = opened(&project, json!({}));
    assert_eq!(client.request("textDocument/documentLink", client.document("main.tf")), json!([]));
    assert_eq!(client.request("workspace/symbol", json!({ "query": "" })), json!([]));
}

#[test]
fn plain_hcl_gets_none_of_terraform_s_findings() {
    let job = "variable \"unused\" {}\njob \"web\" {\n  port = \"${NOMAD_PORT_http}\"\n  size = var.missing\n}\n";
    let project = Project::new(&[("main.tf", CHILD), ("job.hcl", job)]);
    let mut client = Client::start(&project);
    client.open("job.hcl");
    assert_eq!(client.diagnostics("job.hcl"), [Value::Null; 0]);
}

#[test]
fn a_template_that_is_named_hcl_gets_no_syntax_errors() {
    let reader = "output \"o\" { value = templatefile(\"${path.module}/agent.hcl\", { port = 1 }) }\n";
    let project = Project::new(&[("main.tf", reader), ("agent.hcl", "port = 1\n"), ("lone.hcl", "port = 1\n")]);
    let mut client = Client::start(&project);
    for (file, template) in [("agent.hcl", "port = ${port}\n"), ("lone.hcl", "%{ if a }\nport = 1\n%{ endif }\n")] {
        client.open_text(file, "port = 1 2\n");
        client.expect(file, if file == "lone.hcl" { &["1 syntax"] } else { &[] });
        client.set_text(file, template);
        client.wait(|client| client.published[&client.uri(file)]["diagnostics"] == json!([]));
    }
    client.set_text("lone.hcl", "port = ${port}\n");
    client.expect("lone.hcl", &["1 syntax"]);
}
