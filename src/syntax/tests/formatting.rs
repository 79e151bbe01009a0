use super::invariants;
use crate::syntax::format::format;
use crate::syntax::format_layout;

/// `formatted.json` holds what Terraform 1.15.5 makes of each input.
#[test]
fn equals_terraform() {
    let cases: Vec<(String, String)> = serde_json::from_str(include_str!("formatted.json")).unwrap();
    for (source, expected) in cases {
        assert_eq!(format(&source), Some(expected), "{source}");
        invariants::check_format(&source);
    }
}

#[test]
fn keeps_what_terraform_would_break() {
    for text in ["a \"50%\" \"$${b}\" {}\n", "x = \"${(a) +\n(b)}\"\n", "x = a.0 .1\n"] {
        assert_eq!(format(text).as_deref(), Some(text));
    }
}

#[test]
fn layout_rewrites_nothing() {
    let laid_out = format_layout("\u{feff}a b{\r\nx=\"${y}\"\r\n}").unwrap();
    assert_eq!(laid_out, "\u{feff}a b {\r\n  x = \"${y}\"\r\n}");
}

#[test]
fn broken_text_is_left_alone() {
    assert_eq!((format("x=[\n"), format_layout("x=1\nx=2\n")), (None, None));
}
