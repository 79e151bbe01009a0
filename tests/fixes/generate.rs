//! Seeded projects on built-in resources: two roots with two environments each, a linked file, and a module that both call.

use crate::support::dice::Dice;

pub const ROOTS: [&str; 2] = ["north", "south"];
pub const ENVIRONMENTS: [&str; 2] = ["dev", "prod"];
pub const LINKED: &str = "shared/common.tf";

/// Some top-level text as it is meant, and as it may be miswritten.
pub struct Piece {
    pub file: String,
    pub meant: String,
    pub mistaken: Option<String>,
}

const VARIABLES: &str = r#"variable "names" {
  type = list(string)
}
variable "on" {
  type = bool
}
variable "zone" {
  type = string
}
variable "size" {
  type    = string
  default = "none"
}
"#;

/// Bodies of `terraform_data`, as meant and as miswritten.
const BODIES: [(&str, &str); 13] = [
    ("count = var.on ? 1 : 0", "count = var.on"),
    ("input = join(\"+\", var.names)", "input = join(var.names, \"+\")"),
    ("input = concat(var.names, [\"last\"])", "input = concat(var.names, \"last\")"),
    ("input = join(\"+\", concat(var.names, [\"last\"]))", "input = join(\"+\", [var.names, \"last\"])"),
    (
        "input = merge([for name in var.names : { (name) = 1 }]...)",
        "input = merge([for name in var.names : { (name) = 1 }])",
    ),
    ("input = tomap({ port = 80, zone = var.zone })", "input = map(\"port\", 80, \"zone\", var.zone)"),
    ("input = var.names == tolist([\"a\"])", "input = var.names == list(\"a\")"),
    ("input = upper(var.zone)", "input = upper([var.zone])"),
    ("input = var.on ? { zone = var.zone } : {}", ""),
    ("input = \"${var.zone}\"", ""),
    ("input = try(var.names.1, \"none\")", ""),
    ("count = var.size == \"none\" ? 0 : 1\n  input = tonumber(var.size) + 1", ""),
    ("input = [local.label, \"at-${local.label}\", length(var.names) * 2]", ""),
];

/// What these mistakes are meant to be depends on the inputs.
fn ambiguous(has_repeat: bool, has_listing: bool) -> [(&'static str, &'static str); 2] {
    let by_position = "for_each = { for index, name in var.names : index => name }";
    let split = "input = join(\"+\", concat(var.names, split(\",\", var.zone)))";
    let wrapped = "input = join(\"+\", concat(var.names, [var.zone]))";
    [
        (if has_repeat { by_position } else { "for_each = toset(var.names)" }, "for_each = var.names"),
        (if has_listing { split } else { wrapped }, "input = join(\"+\", concat(var.names, var.zone))"),
    ]
}

pub fn pieces(dice: &mut Dice) -> Vec<Piece> {
    // In one environment of the second root.
    let (has_repeat, has_listing) = (dice.below(2) == 0, dice.below(2) == 0);
    let mut pieces = Vec::new();
    let mut add = |file: &str, meant: String, mistaken: Option<String>| {
        pieces.push(Piece { file: file.into(), meant, mistaken });
    };
    for (file, prefix) in
        [("modules/part/main.tf", "part"), (LINKED, "common"), ("north/main.tf", "n"), ("south/main.tf", "s")]
    {
        if !ROOTS.iter().any(|root| file.starts_with(root)) {
            add(file, VARIABLES.into(), None);
        }
        if file != LINKED {
            add(file, format!("locals {{\n  label = \"{prefix}-${{var.zone}}\"\n}}\n"), None);
        }
        let is_reached = !file.starts_with(ROOTS[0]);
        let bodies = BODIES.into_iter().filter(|_| dice.below(3) == 0);
        for (number, (meant, mistaken)) in
            bodies.chain(ambiguous(has_repeat && is_reached, has_listing && is_reached)).enumerate()
        {
            let block = |body: &str| format!("resource \"terraform_data\" \"{prefix}_{number}\" {{\n  {body}\n}}\n");
            add(file, block(meant), (!mistaken.is_empty()).then(|| block(mistaken)));
        }
    }
    add("modules/part/main.tf", "output \"label\" {\n  value = local.label\n}\n".into(), None);
    for root in ROOTS {
        let file = format!("{root}/main.tf");
        for (call, names, mistaken) in [("own", "var.names", "[var.names]"), ("fixed", "[\"a\"]", "\"a\"")] {
            let on = dice.pick(&["true", "false", "var.on"]);
            let block = |names: &str| {
                let inputs = format!("  names  = {names}\n  on     = {on}\n  zone   = var.zone\n");
                format!("module \"{call}\" {{\n  source = \"../modules/part\"\n{inputs}}}\n")
            };
            add(&file, block(names), Some(block(mistaken)));
        }
        add(
            &file,
            "output \"labels\" {\n  value = [module.own.label, try(module.fixed.title, \"none\")]\n}\n".into(),
            None,
        );
        for environment in ENVIRONMENTS {
            let (file, is_odd) = (format!("{root}/{environment}.tfvars"), (root, environment) == ("south", "prod"));
            let names =
                if is_odd && has_repeat { "[\"a\", \"b\", \"a\"]" } else { dice.pick(&["[\"a\"]", "[\"b\", \"a\"]"]) };
            add(&file, format!("names = {names}\n"), (names == "[\"a\"]").then(|| "names = \"a\"\n".into()));
            let zone = if is_odd && has_listing { "x,y" } else { dice.pick(&["x", "y"]) };
            add(&file, format!("zone = \"{zone}\"\non = {}\n", dice.pick(&[true, false])), None);
            add(&file, dice.pick(&["", "size = \"2\"\n"]).into(), None);
        }
    }
    pieces
}
