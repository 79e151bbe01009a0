//! The values that an installed provider lists, in completion and hover.

use serde_json::json;

use crate::client::Client;
use crate::requires;
use crate::stand_in::{StandIn, module};
use crate::support::Project;

const MAIN: &str = r#"resource "widget_thing" "a" {
  name   = "a"
  colour = "blue"
  shades = ["dark", ]
  rule {
    protocol = true ? "tcp" : lower("UDP")
  }
}
"#;

fn values(client: &mut Client, marked: &str) -> Vec<String> {
    let list = client.request("textDocument/completion", client.at("main.tf", marked));
    let values = list["items"].as_array().unwrap().iter().filter(|item| item["kind"] == 12);
    values.map(|item| item["label"].as_str().unwrap().to_owned()).collect()
}

fn hover(client: &mut Client, marked: &str) -> String {
    let hover = client.request("textDocument/hover", client.at("main.tf", marked));
    hover["contents"]["value"].as_str().unwrap().to_owned()
}

fn opened(project: &Project, refused: &[&str]) -> Client {
    let mut client = Client::start(project);
    client.open("main.tf");
    client.expect("main.tf", refused);
    client
}

#[test]
fn completion_and_hover_have_what_the_validator_lists() {
    let project = module(MAIN);
    let stand_in = StandIn::in_project(&project);
    let mut client = opened(&project, &["3 provider-validation"]);
    assert_eq!(values(&mut client, "\"bl|ue"), ["green", "red"]);
    assert_eq!(values(&mut client, "\"dark\", |"), ["\"dark\"", "\"light\""]);
    assert_eq!(values(&mut client, "\"|tcp"), ["tcp", "udp"]);
    assert_eq!(values(&mut client, "\"|UDP"), [""; 0]);
    assert_eq!(values(&mut client, "name   = \"|"), [""; 0]);

    let calls = stand_in.calls().len();
    for marked in ["col|our", "bl|ue"] {
        assert!(hover(&mut client, marked).contains("Allowed values: `\"red\"`, `\"green\"`"), "{marked}");
    }
    assert!(hover(&mut client, "sha|des").contains("Allowed values: `\"dark\"`"));
    assert!(!hover(&mut client, "na|me").contains("Allowed"));
    assert_eq!(stand_in.calls().len(), calls, "each argument is asked about once");

    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "tfshape": { "runProviders": false } } }));
    client.expect("main.tf", &[]);
    assert_eq!(values(&mut client, "\"bl|ue"), [""; 0]);
}

#[test]
#[ignore = "needs the lab: run tests/run-lab"]
fn real_providers_list_texts_and_numbers() {
    let main = r#"resource "aws_cloudwatch_log_group" "a" {
  retention_in_days = 2
}
resource "aws_lb_listener" "a" {
  load_balancer_arn = "arn:aws:elasticloadbalancing:eu-west-1:123456789012:loadbalancer/app/a/1"
  default_action {
    type = "forward"
  }
}
resource "aws_s3_directory_bucket" "a" {
  bucket          = "a--euw1-az1--x-s3"
  data_redundancy = "SingleLocalZone"
  location {
    name = "euw1-az1"
  }
}
"#;
    let project = Project::new(&[("main.tf", main), ("versions.tf", &requires("hashicorp/aws", ""))]);
    project.terraform_init();
    let mut client = opened(&project, &["2 provider-validation"]);
    assert!(values(&mut client, "days = |").contains(&"365".to_owned()));
    assert!(values(&mut client, "\"|forward").contains(&"fixed-response".to_owned()));
    assert!(hover(&mut client, "data_red|undancy").contains("`\"SingleAvailabilityZone\"`"));
}
