//! After any sequence of edits, a server says what a fresh one says of the same texts.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::client::Client;
use crate::support::Project;
use crate::{CALLER, CHILD};

const FILES: [(&str, &str); 5] = [
    ("main.tf", CALLER),
    ("outputs.tf", "locals {\n  all = { é = module.child.size }\n}\noutput \"o\" { value = \"${local.all.é}\" }\n"),
    ("child/main.tf", CHILD),
    ("child/calls.tf", "module \"leaf\" {\n  source = \"../leaf\"\n  size   = var.size\n}\n"),
    ("terraform.tfvars", "name = \"😀\"\n"),
];

#[rustfmt::skip]
const PIECES: [&str; 24] = [
    "", "", "\n", "\r\n", " ", "\"", "{", "}", "[", "]", "${", "#", "/*", ".", "😀", "x", "<<E\n", "\nE\n", "../",
    "\nvariable \"name\" { type = list(string) }\n", "\nvariable \"extra\" {}\n", "\nmodule \"up\" { source = \"../\" }\n",
    "\noutput \"p\" { value = var.name.x }\n", "\n# tfshape-ignore: unused\n",
];

fn serve(project: &Project, encoding: &str, texts: [String; 5]) -> Client {
    let mut client =
        Client::start_with(project, json!({ "capabilities": { "general": { "positionEncodings": [encoding] } } }));
    for ((file, _), text) in FILES.iter().zip(texts) {
        client.open_text(file, &text);
    }
    client
}

/// All that is shown once the server has caught up: a last edit that changes nothing is answered after all before it.
fn settled(client: &mut Client) -> Vec<Vec<Value>> {
    client.request("workspace/symbol", json!({ "query": "" }));
    FILES.iter().for_each(|(file, _)| client.splice(file, 0..0, ""));
    FILES.iter().map(|(file, _)| client.diagnostics(file)).collect()
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 50, ..Config::default() })]

    #[test]
    fn edits_leave_what_a_fresh_server_finds(
        encoding in prop::sample::select(&["utf-8", "utf-16"][..]),
        edits in prop::collection::vec((0..FILES.len(), any::<Index>(), 0..4usize, 0..PIECES.len(), any::<bool>()), 1..25),
    ) {
        let project = Project::new(&FILES);
        project.write("leaf/main.tf", CHILD);
        let mut client = serve(&project, encoding, FILES.map(|(_, text)| text.to_owned()));
        for (file, at, length, piece, waits) in edits {
            let (file, text) = (FILES[file].0, client.text(FILES[file].0));
            // A position cannot name the middle of a character or of a CRLF.
            let places: Vec<usize> = (0..=text.len()).filter(|&at| text.is_char_boundary(at) && !text[..at].ends_with('\r')).collect();
            let start = at.index(places.len());
            client.splice(file, places[start]..places[(start + length).min(places.len() - 1)], PIECES[piece]);
            if waits {
                client.diagnostics(file);
            }
        }
        let mut fresh = serve(&project, encoding, FILES.map(|(file, _)| client.text(file)));
        prop_assert_eq!(settled(&mut client), settled(&mut fresh));
    }
}
