//! A deprecated type changes to its replacement only where the provider moves the state.

use crate::requires;
use crate::stand_in::{Behaviour, StandIn};
use crate::support::Project;

const OLD: &str = "resource \"widget_old\" \"a\" {\n  name = \"a\"\n} # kept\n\n\
    output \"a\" {\n  value = widget_old.a.name\n}\n";

/// `main.tf` after `fix`, and after `fix --unsafe`.
fn fixed(main: &str, moves: bool, terraform: &str, widget: &str) -> [String; 2] {
    let settings = format!("terraform {{\n  required_version = \"{terraform}\"\n}}\n");
    let versions = requires("example/widget", widget) + &settings;
    let project = Project::new(&[("main.tf", main), ("versions.tf", &versions)]);
    let stand_in = StandIn::new(Behaviour { old_type_moves: Some(moves), ..Behaviour::default() });
    stand_in.install(&project, "");
    assert_eq!(project.check(&[])[0].summary, "`widget_old` is deprecated in favour of `widget_thing`");
    [&[][..], &["--unsafe"]].map(|flags| {
        project.fix(flags);
        project.read("main.tf")
    })
}

fn moved() -> String {
    let block = "# kept\n\nmoved {\n  from = widget_old.a\n  to   = widget_thing.a\n}\n";
    OLD.replace("widget_old", "widget_thing").replace("# kept\n", block)
}

#[test]
fn the_fix_is_safe_if_every_allowed_version_can_move() {
    assert_eq!(fixed(OLD, true, ">= 1.8", ">= 1.0"), [moved(), moved()]);
    assert_eq!(fixed(OLD, true, ">= 1.5", ">= 1.0"), [OLD.to_owned(), moved()]);
    assert_eq!(fixed(OLD, true, ">= 1.8", ">= 0.9"), [OLD.to_owned(), moved()]);
}

#[test]
fn there_is_no_fix_that_would_lose_the_object() {
    assert_eq!(fixed(OLD, false, ">= 1.8", ">= 1.0"), [OLD, OLD]);
    assert_eq!(fixed(OLD, true, "~> 1.5.0", ">= 1.0"), [OLD, OLD]);
    let renamed = format!("{OLD}\nmoved {{\n  from = widget_old.b\n  to   = widget_old.a\n}}\n");
    assert_eq!(fixed(&renamed, true, ">= 1.8", ">= 1.0"), [&*renamed, &*renamed]);
}
