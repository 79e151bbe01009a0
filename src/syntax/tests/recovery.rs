use super::{outline, parse, summaries};
use crate::diagnostic::Span;
use crate::syntax::Node;

/// Each line is put between sound ones, which must be read as if it were sound too.
#[test]
fn a_half_typed_line_costs_that_line_and_one_error() {
    let cases = [
        ("x = ", "x = ?", "Expected a value, but the line ends here"),
        ("x = var.", "x = var.", "Expected an attribute name after `.`, but the line ends here"),
        ("x = a.b[0].", "x = a.b[0].", "Expected an attribute name after `.`, but the line ends here"),
        ("x = a[", "x = a[?]", "Expected a value, but the line ends here"),
        ("x = f(a, ", "x = f(a, ?)", "This `(` is never closed"),
        ("x = f(g([1", "x = f(g([1, ?], ?), ?)", "This `[` is never closed"),
        ("x = [1, 2)", "x = [1, 2, ?]", "Expected `]`, but found `)`"),
        ("x = [a b, c]", "x = [?, ?, c]", "Expected `,` or `]`, but found `b`"),
        ("x = [\n    a\n    b\n  ]", "x = [a, ?, b]", "Expected `,` or `]`, but found `b`"),
        ("x = {", "x = {?: ?}", "This `{` is never closed"),
        ("x = { a = 1, b }", "x = {'a': 1, 'b': ?, ?: ?}", "Expected `=` after the key, but found `}`"),
        ("x = {\n    a = [\n    b = 1\n  }", "x = {'a': [?], 'b': 1}", "This `[` is never closed"),
        ("x = {\n    a = {\n    b = 1\n  }", "x = {'a': {?: ?}, 'b': 1}", "This `{` is never closed"),
        ("x = {\n    a {\n      b = 1\n    }\n  }", "x = {'a': ?, ?: ?}", "Expected `=` after the key, but found `{`"),
        ("x = \"ab", "x = `ab<?>`", "This string is never closed"),
        ("x = \"${var.}\"", "x = `<var.>`", "Expected an attribute name after `.`, but found `}`"),
        ("x = \"${var.a\"", "x = `<var.a>`", "This `${` is never closed"),
        ("x = \"${", "x = `<?><?>`", "Expected a value, but the line ends here"),
        ("x = \"%{ if a }\"", "x = `<if a|<?>|>`", "This directive is never closed"),
        ("x = \"\\d\"", "x = `<?>`", "This is not a valid escape sequence"),
        ("x = <<EOT\n    text", "x = `<?>`", "This heredoc is never closed"),
        ("x = <<-EOT ", "x = ?", "This is not the start of a heredoc"),
        ("x = [for v in l : v.]", "x = For(v in l: v.)", "Expected an attribute name after `.`, but found `]`"),
        ("x = [for v in ]", "x = For(v in ?: ?)", "Expected a value, but found `]`"),
        ("x = a ? b", "x = If(a, b, ?)", "Expected `:`, but the line ends here"),
        ("x = a +", "x = Add(a, ?)", "Expected a value, but the line ends here"),
        ("x = 1.2.3", "x = ?", "This is not a valid number"),
        ("x = 'a'", "x = ?", "The character `'` is not allowed here"),
        ("x = a b", "x = ?", "Expected an operator or a new line, but found `b`"),
        ("x = 1,", "x = 1", "Expected a new line, but found `,`"),
        ("x =\n    a = 1\n  }", "x = ?", "Expected a value, but the line ends here"),
        ("x", "x = ?", "Expected `=` or `{` after `x`, but the line ends here"),
        ("x\n    1,\n    2,\n  ]", "x {!}", "Expected `=` or `{` after `x`, but the line ends here"),
        ("x = {\n    for a in b\n      c)\n  }", "x = For(a in b: ? => ? if ?)", "Expected `:`, but found `c`"),
        ("x {", "x {!}", "This `{` is never closed"),
        ("x \"a", "x a {!}", "This string is never closed"),
        ("x\n    a = 1\n  }", "x {a = 1!}", "Expected `=` or `{` after `x`, but the line ends here"),
        ("x\n  {\n    a = 1\n  }", "x {a = 1!}", "Expected `{`, but the line ends here"),
        ("x { a = 1, b = 2 }", "x {a = 1!}", "Expected a new line, but found `,`"),
        ("x {\n    a = 1 }", "x {a = 1!}", "Expected a new line, but found `}`"),
    ];
    let mut failures = Vec::new();
    for (line, tree, error) in cases {
        for (after, after_tree) in [("  z = 2\n", "; z = 2"), ("  z {\n  }\n", "; z {}"), ("", "")] {
            for ending in ["\n", "\r\n"] {
                let file =
                    parse(&format!("r {{\n  y = 1\n  {line}\n{after}}}\n\ns {{\n  w = 3\n}}\n").replace('\n', ending));
                let found = outline::body(&file.body);
                let sound = ["", "!"].map(|damage| format!("r {{y = 1; {tree}{after_tree}{damage}}}; s {{w = 3}}"));
                if !sound.contains(&found) || summaries(&file) != [error] {
                    failures.push(format!("{line:?} before {after:?}: {found} {:?}", summaries(&file)));
                }
            }
        }
    }
    failures.dedup();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn broken_blocks_leave_their_neighbours_whole() {
    for (text, tree) in [
        ("resource \"aws_\nb {\n}\n", "resource aws_ {!}; b {}!"),
        ("a {\n  x = 1\n\nb {\n  y = 2\n}\n", "a {x = 1!}; b {y = 2}"),
        ("a {\nx = 1\nb \"c\" {\ny = 2\n}\n", "a {x = 1!}; b c {y = 2}"),
        ("a {\n  b {\n    x = [", "a {b {x = [?]!}!}!"),
        ("a {\n  x = 1\n  }\n  y = 2\n}\nb {}\n", "a {x = 1!}; b {}!"),
        ("a {\n  /* x = 1\n}\n", "a {!}!"),
        ("x = 1\nx = 2\n", "x = 1"),
        ("x\nx = 2\n", "x = 2!"),
    ] {
        let file = parse(text);
        assert_eq!((outline::body(&file.body).as_str(), file.errors.len()), (tree, 1), "{text:?}: {:?}", file.errors);
    }
}

#[test]
fn each_mistake_gets_its_own_error() {
    let file = parse("a {\n  x = b.\n  y = {\n    c = [\n    d = \"\n  }\n}\n");
    assert_eq!(file.errors.len(), 3, "{:?}", file.errors);
}

#[test]
fn the_cursor_is_inside_what_is_being_typed() {
    for (text, depth) in
        [("a {\n  x = |\n}\n", 3), ("a {\n  x = f(1, |\n}\n", 4), ("a {\n  |\nb {}\n", 1), ("a {\n  |", 1)]
    {
        let file = parse(&text.replace('|', ""));
        let nodes = file.body.ancestors(Span::empty(text.find('|').unwrap() as u32));
        assert!(nodes.len() == depth && matches!(nodes[0], Node::Block(_)), "{text:?}: {nodes:?}");
    }
}
