use super::{outline, parse, parse_as};
use crate::diagnostic::Code;
use crate::limits::{CHAIN, NESTING, STACK_BYTES};
use crate::syntax::SourceFile;

fn on_a_large_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(test).unwrap().join().unwrap();
}

fn codes(file: &SourceFile) -> Vec<Code> {
    file.errors.iter().map(|error| error.code).collect()
}

#[test]
fn nesting_is_read_up_to_the_limit_and_skipped_past_it() {
    on_a_large_stack(|| {
        let pairs = [("(", ")"), ("[", "]"), ("{a=", "}"), ("f(", ")"), ("a[", "]"), ("\"${", "}\""), ("a+a+(", ")")];
        for (open, close) in pairs {
            let nested = |depth| parse(&format!("x = {}1{}\ny = 2\n", open.repeat(depth), close.repeat(depth)));
            assert_eq!(codes(&nested(NESTING)), [], "{open}");
            let file = nested(20 * NESTING);
            assert_eq!((codes(&file), file.body.items.len()), (vec![Code::LimitExceeded], 2), "{open}");
        }
        let deep = 20 * NESTING;
        for text in [
            "a {\n".repeat(deep) + &"}\n".repeat(deep),
            format!("x = a{}\n", "[*]".repeat(deep)),
            format!("x = \"{}{}\"\n", "%{if a}".repeat(deep), "%{endif}".repeat(deep)),
        ] {
            assert_eq!(codes(&parse(&text)), [Code::LimitExceeded]);
        }
        let json = format!("{{\"x\": {}{}, \"y\": 1}}", "[".repeat(deep), "]".repeat(deep));
        assert_eq!(codes(&parse_as("a.tfvars.json", &json)), [Code::LimitExceeded]);
    });
}

#[test]
fn chains_are_read_up_to_the_limit_and_skipped_past_it() {
    on_a_large_stack(|| {
        for (before, after) in [("1 + ", ""), ("a ? 1 : ", ""), ("a ? ", " : 1"), ("!", "")] {
            let chain = |length| parse(&format!("x = {}a{}\n", before.repeat(length), after.repeat(length)));
            let file = chain(CHAIN);
            assert!(file.errors.is_empty() && !outline::body(&file.body).contains('?'), "{before}");
            assert_eq!(codes(&chain(CHAIN + 1)), [Code::LimitExceeded], "{before}");
        }
    });
}

#[test]
fn a_long_chain_is_grouped_like_a_short_one() {
    let (link, last) = ("a || b && c - d * e - f < g ? h ? i : j + k : ", "z");
    let tree = |length| outline::body(&parse(&format!("x = {}{last}\n", link.repeat(length))).body);
    let one = tree(1);
    let head = one.strip_prefix("x = ").unwrap().strip_suffix("z)").unwrap();
    assert_eq!(tree(20), format!("x = {}z{}", head.repeat(20), ")".repeat(20)));
}
