//! The values that expressions are built from: known, null, unknown and partly known.

/// The name, the type, and the value that a plan would have.
const VARIABLES: &[(&str, &str, &str)] = &[
    ("s", "string", r#""1""#),
    ("n", "number", "1"),
    ("b", "bool", "true"),
    ("any", "any", r#""1""#),
    ("any_list", "any", r#"["1", "2"]"#),
    ("any_map", "any", r#"{ a = "1" }"#),
    ("ls", "list(string)", r#"tolist(["1", "0"])"#),
    ("ln", "list(number)", "tolist([1, 0])"),
    ("la", "list(any)", r#"tolist(["1"])"#),
    ("lo", "list(object({ a = string, b = optional(number) }))", r#"tolist([{ a = "1", b = 1 }])"#),
    ("ll", "list(list(string))", r#"tolist([tolist(["1"])])"#),
    ("ss", "set(string)", r#"toset(["1"])"#),
    ("t", "tuple([string, number])", r#"["1", 0]"#),
    ("ms", "map(string)", r#"tomap({ a = "1", b = "0" })"#),
    ("ml", "map(list(string))", r#"tomap({ a = tolist(["1"]) })"#),
    ("mo", "map(object({ a = string }))", r#"tomap({ a = { a = "1" } })"#),
    ("o", "object({ a = string, b = number })", r#"{ a = "1", b = 1 }"#),
    ("ol", "object({ a = list(string), c = bool })", r#"{ a = tolist(["1"]), c = true }"#),
];

const BUILT_IN_PROVIDER: &str =
    "terraform {\n  required_providers {\n    terraform = { source = \"terraform.io/builtin/terraform\" }\n  }\n}\n";

/// The variables, and a local with the real value of each.
pub fn declarations() -> String {
    let declare = |(name, ty, value): &(&str, &str, &str)| {
        format!("variable \"{name}\" {{\n  type = {ty}\n}}\nlocals {{\n  real_{name} = {value}\n}}\n")
    };
    VARIABLES.iter().map(declare).collect::<String>() + BUILT_IN_PROVIDER
}

/// For each variable, a local of its type that is known only after apply.
pub fn late_locals() -> String {
    VARIABLES.iter().map(|(name, ty, _)| format!("  late_{name} = convert(jsondecode(uuid()), {ty})\n")).collect()
}

/// The expression with real values for its variables: twice if it reads the bool, so that each branch is taken.
pub fn with_real_values(expression: &str) -> Vec<String> {
    let mut both = vec![expression.to_owned(), expression.replace("var.b", "(!var.b)")];
    both.dedup();
    both.into_iter().map(|expression| expression.replace("var.", "local.real_")).collect()
}

/// Expressions separated by ` ¦ ` or by line breaks.
pub type Pool = &'static str;

pub const STRINGS: Pool = r#""a" ¦ "b" ¦ "" ¦ "1" ¦ "true" ¦ "a,b" ¦ " Hello wörld\n" ¦ "ab-ab_c" ¦ "-2.50" ¦ "<é>"
    var.s ¦ var.s ¦ var.any ¦ tostring(null) ¦ sensitive("a") ¦ "a${var.s}""#;
pub const NUMBERS: Pool =
    "0 ¦ 1 ¦ 1 ¦ 2 ¦ 3 ¦ 8 ¦ 16 ¦ (-1) ¦ (-3) ¦ 1.5 ¦ 0.1 ¦ var.n ¦ var.n ¦ var.any ¦ tonumber(null)";
pub const BOOLS: Pool = r#"true ¦ false ¦ true ¦ false ¦ var.b ¦ var.b ¦ var.any ¦ "true" ¦ tobool(null)"#;
pub const LISTS: Pool = r#"[] ¦ ["a"] ¦ ["b", "a", "b"] ¦ [1, 2] ¦ ["a", 1] ¦ [true, false] ¦ [1, true] ¦ ["a", null] ¦ [null]
    ["", "a"] ¦ [["a"], ["b", "c"]] ¦ [[], [1]] ¦ [{ a = 1 }, { a = "x" }] ¦ [{ a = 1 }, { b = 2 }] ¦ ["a", ["b"]]
    [{ a = null }, { a = [1] }] ¦ tolist(["a", "b"]) ¦ tolist([2, 1]) ¦ tolist([]) ¦ toset(["b", "a"]) ¦ toset([10, 9])
    toset([]) ¦ toset([{ a = 10 }, { a = 9 }]) ¦ [var.s] ¦ ["a", var.s] ¦ [var.any, 1] ¦ [var.o] ¦ [var.ls, ["a"]]
    [var.b, true] ¦ tolist(["a", var.s]) ¦ toset([var.s]) ¦ toset(["a", var.s]) ¦ [sensitive("a"), "b"] ¦ sensitive(["a"])
    var.ls ¦ var.ls ¦ var.ln ¦ var.la ¦ var.lo ¦ var.ll ¦ var.ss ¦ var.t ¦ var.any_list ¦ (true ? null : ["a"])
    [for x in var.ls : x] ¦ [for x in var.lo : { a = x.b }] ¦ var.lo[*].a"#;
pub const MAPS: Pool = r#"{} ¦ { a = "x" } ¦ { a = 1, b = 2 } ¦ { a = "x", b = 1 } ¦ { b = true } ¦ { a = null } ¦ { a = [1], b = "x" }
    { a = ["x"], b = ["x", "y"] } ¦ { a = { a = 1 }, b = { b = 2 } } ¦ { a = {} } ¦ tomap({ a = "x" }) ¦ tomap({ a = 1, c = 2 })
    tomap({}) ¦ { a = var.s } ¦ { a = var.any, b = 1 } ¦ tomap({ a = var.s, b = "x" }) ¦ { a = sensitive("x"), b = "y" }
    var.ms ¦ var.ms ¦ var.ml ¦ var.mo ¦ var.o ¦ var.ol ¦ var.any_map ¦ (true ? null : { a = 1 })
    { for k, v in var.ms : k => v } ¦ { for x in var.lo : x.a => x }"#;
pub const NULL: Pool = "null";

pub const TYPES: Pool = r#"string ¦ number ¦ bool ¦ any ¦ list(string) ¦ list(any) ¦ set(number) ¦ set(any) ¦ map(string) ¦ map(any)
    list(list(any)) ¦ map(list(string)) ¦ map(map(any)) ¦ tuple([string, number]) ¦ tuple([any]) ¦ object({}) ¦ object({ a = string })
    object({ a = any, b = optional(number) }) ¦ object({ a = optional(list(string)), c = optional(any) })
    list(object({ a = any })) ¦ list(object({ a = optional(string), b = optional(bool) })) ¦ map(object({ a = optional(any) }))"#;

/// Strings that a parameter of a function is particular about.
pub fn special(function: &str, parameter: &str) -> Option<Pool> {
    Some(match (function, parameter) {
        (_, "prefix") if function.starts_with("cidr") => {
            r#""10.0.0.0/16" ¦ "10.1.2.3/24" ¦ "010.0.0.0/30" ¦ "0.0.0.0/0" ¦ "fd00:1::/48" ¦ "10.0.0.0" ¦ "10.0.0.0/33""#
        }
        (_, "pattern") if function.starts_with("regex") => {
            r#""a" ¦ "[a-z]+" ¦ "^(a)(,b)?" ¦ "(?P<a>\\w)" ¦ "(?P<a>.)(.)" ¦ "\\d*" ¦ "(?i)H\\w+\\b" ¦ "(" ¦ "a(?!b)" ¦ "[\\w-.]{2,}"
            "a{,2}" ¦ "[[:alpha:]&&]" ¦ "*a" ¦ "[^]a]" ¦ "\\<." ¦ "" ¦ "(a)\\1" ¦ "\\s|\\pL$""#
        }
        ("replace", "search") => r#""a" ¦ "" ¦ "/" ¦ "/(a)(b)?/" ¦ "/\\W*/" ¦ "/[/" ¦ "//""#,
        ("replace", "replacement") => r#""x" ¦ "$1" ¦ "$${2}x" ¦ "$1x" ¦ "$$" ¦ "$""#,
        ("format" | "formatlist", "format") => {
            r#""%s" ¦ "%s" ¦ "%s-%s" ¦ "%d" ¦ "%03d" ¦ "%v" ¦ "%#v" ¦ "%5v|" ¦ "%-4s|" ¦ "%.1s" ¦ "%q" ¦ "%t" ¦ "%x" ¦ "%.2f"
            "%[2]v %[1]v" ¦ "%v%%" ¦ "100%" ¦ "%z" ¦ "plain""#
        }
        ("jsondecode", _) => {
            r#""{\"a\": [1, 2.50, null], \"b\": {}}" ¦ " [true, \"é\"] " ¦ "12345678901234567890123" ¦ "null" ¦ "{a}" ¦ "[1,]" ¦ "1 2""#
        }
        ("yamldecode", _) => {
            r#""a: 1\nb: [x, yes, ~, 1.50, '1']" ¦ "- &x {a: n}\n- *x" ¦ "a: 0x1f\nb: 2001-01-01" ¦ "a:\n" ¦ "a: |\n  x\n" ¦ "1: a""#
        }
        ("csvdecode", _) => r#""a,b\n1,2\n" ¦ "a\r\n\"x,\"\"y\"\r\n\r\nz" ¦ "a,b" ¦ "a,a" ¦ "a,b\n1""#,
        ("base64decode" | "textdecodebase64", "text") => {
            r#""YQ==" ¦ "YR==" ¦ "YW\nJj" ¦ "YQ" ¦ "/w==" ¦ "//5hAA==" ¦ "AOk=""#
        }
        (_, "encoding") => {
            r#""UTF-8" ¦ "UTF-16" ¦ "utf-16le" ¦ "UTF-16BE" ¦ "latin1" ¦ "US-ASCII" ¦ "windows-1252" ¦ "KOI8-R""#
        }
        ("parseint", "text") => r#""10" ¦ "-fF" ¦ "+7" ¦ "1.5""#,
        ("formatdate", "format") => r#""YYYY-MM-DD""#,
        (_, "timestamp") | ("timecmp", _) => r#""2030-01-31T12:00:00Z" ¦ "2030-01-31T12:00:00+01:00" ¦ "2030-01-31""#,
        (_, "duration") => r#""1h""#,
        (_, "namespace") => r#""dns" ¦ "url" ¦ "oid" ¦ "x500" ¦ "DNS" ¦ "{6BA7B810-9dad-11d1-80b4-00c04fd430c9}""#,
        ("fileset", "path") => r#"".""#,
        (_, "path") => r#""note.txt""#,
        (_, "ciphertext" | "template") => "var.s",
        _ => return None,
    })
}
