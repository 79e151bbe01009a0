//! `yamlencode`, byte for byte.

use crate::limits;
use crate::types::{Data, Value};

/// A quoted string is broken at the first space past this column.
const WIDTH: usize = 80;
/// A longer key, in bytes, gets a line of its own after a `?`.
const LONGEST_SIMPLE_KEY: usize = 128;

/// Nothing if a part is unknown, or the text would be too long.
pub fn encode(value: &Value) -> Option<String> {
    let mut writer = Writer::default();
    writer.node(value, 0, Parent::Root)?;
    writer.start_line(0);
    let is_bare = matches!(value.data, Data::Null | Data::Bool(_) | Data::Number(_));
    Some(writer.text + if is_bare { "...\n" } else { "" })
}

/// What stands before a node on its line.
#[derive(Clone, Copy, PartialEq)]
enum Parent {
    Root,
    /// `-`, or the `:` below a long key.
    Indicator,
    Key,
}

#[derive(Default)]
struct Writer {
    text: String,
    column: usize,
}

impl Writer {
    fn write(&mut self, text: &str) {
        self.text.push_str(text);
        self.column += text.chars().count();
    }

    fn break_line(&mut self) {
        self.text.push('\n');
        self.column = 0;
    }

    fn start_line(&mut self, indent: usize) {
        if self.column > 0 {
            self.break_line();
        }
        self.write(&" ".repeat(indent));
    }

    /// `indent` is that of the parent's members.
    fn node(&mut self, value: &Value, indent: usize, parent: Parent) -> Option<()> {
        let inner = if parent == Parent::Root { 0 } else { indent + 2 };
        let start_member = |writer: &mut Writer, position: usize, indent: usize| match parent {
            Parent::Indicator if position == 0 => writer.write(" "),
            _ => writer.start_line(indent),
        };
        match &value.data {
            Data::Elements(elements) if !elements.is_empty() => {
                let inner = if parent == Parent::Key { indent } else { inner };
                for (position, element) in elements.iter().enumerate() {
                    start_member(self, position, inner);
                    self.write("-");
                    self.node(element, inner, Parent::Indicator)?;
                }
            }
            Data::Entries(entries) if !entries.is_empty() => {
                for (position, (key, entry)) in entries.iter().enumerate() {
                    start_member(self, position, inner);
                    self.entry(key, entry, inner)?;
                }
            }
            data => {
                self.write(if parent == Parent::Root { "" } else { " " });
                self.scalar(data, indent + 2)?;
            }
        }
        (self.text.len() <= limits::STRING_BYTES).then_some(())
    }

    fn entry(&mut self, key: &str, value: &Value, indent: usize) -> Option<()> {
        let is_simple = key.len() <= LONGEST_SIMPLE_KEY && !key.contains(is_line_break);
        if is_simple {
            self.quoted(key, None)?;
        } else {
            self.write("? ");
            self.string(key, indent + 2)?;
            self.start_line(indent);
        }
        self.write(":");
        self.node(value, indent, if is_simple { Parent::Key } else { Parent::Indicator })
    }

    fn scalar(&mut self, data: &Data, indent: usize) -> Option<()> {
        match data {
            Data::Null => self.write("null"),
            Data::Bool(value) => self.write(&value.to_string()),
            Data::Number(number) => self.write(&number.to_string()),
            Data::String(text) => self.string(text, indent)?,
            Data::Elements(_) => self.write("[]"),
            Data::Entries(_) => self.write("{}"),
            _ => return None,
        }
        Some(())
    }

    fn string(&mut self, text: &str, indent: usize) -> Option<()> {
        let hides_a_space = text.ends_with(' ') || text.contains(" \n");
        if !text.contains('\n') || hides_a_space || !text.chars().all(is_printable) {
            return self.quoted(text, Some(indent));
        }
        // In a block, Unicode's own line breaks have rules that are not modelled.
        if text.contains(['\u{2028}', '\u{2029}']) {
            return None;
        }
        self.write(if text.starts_with([' ', '\n']) { "|2" } else { "|" });
        self.write(match text.strip_suffix('\n') {
            None => "-",
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+",
            Some(_) => "",
        });
        for line in text.split('\n') {
            self.break_line();
            if !line.is_empty() {
                self.start_line(indent);
                self.write(line);
            }
            (self.text.len() <= limits::STRING_BYTES).then_some(())?;
        }
        Some(())
    }

    /// Without an indent, it stays on one line.
    fn quoted(&mut self, text: &str, indent: Option<usize>) -> Option<()> {
        let escapes_all = text.starts_with('\u{feff}');
        self.write("\"");
        for (at, character) in text.char_indices() {
            let may_break = || at > 0 && at + 1 < text.len() && !text[..at].ends_with(' ');
            match (character, indent) {
                _ if escapes_all || !is_printable(character) || is_line_break(character) => self.escape(character),
                ('"' | '\\', _) => self.escape(character),
                (' ', Some(indent)) if self.column > WIDTH && may_break() => {
                    self.start_line(indent);
                    self.write(if text[at + 1..].starts_with(' ') { "\\" } else { "" });
                }
                _ => self.write(character.encode_utf8(&mut [0; 4])),
            }
            (self.text.len() <= limits::STRING_BYTES).then_some(())?;
        }
        self.write("\"");
        Some(())
    }

    fn escape(&mut self, character: char) {
        let named =
            "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{a0}\u{2028}\u{2029}".chars().zip("0abtnvfre\"\\N_LP".chars());
        self.write(&match ({ named }.find(|(known, _)| *known == character), u32::from(character)) {
            (Some((_, name)), _) => format!("\\{name}"),
            (None, code @ ..=0xff) => format!("\\x{code:02X}"),
            (None, code @ ..=0xffff) => format!("\\u{code:04X}"),
            (None, code) => format!("\\U{code:08X}"),
        });
    }
}

fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && character != '\u{feff}'
}

fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}
