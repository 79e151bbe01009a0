//! Types and values as text: HCL for hovers and fixes, and prose for messages.

use std::fmt::{self, Write};

use super::{Data, Field, Type, Value, Why};
use crate::syntax::{is_identifier, quote};

/// What stands in for a sensitive value.
pub const SENSITIVE: &str = "(sensitive value)";
/// What is wider than this is spread over several lines.
const WIDTH: usize = 72;
/// How much of a long string or name is shown on its line.
const LONGEST_LINE: usize = 200;

impl Type {
    /// For messages, with its article, and cut short: "a string", "a list of objects", "a map of lists of strings".
    pub fn describe(&self) -> String {
        const MOST_LEVELS: usize = 3;
        let mut text = match self {
            Type::Any => return "a value of any type".into(),
            Type::Tuple(tuple) if tuple.elements.is_empty() => return "an empty tuple".into(),
            Type::Object(_) => return "an object".into(),
            _ => format!("a {}", self.keyword()),
        };
        let inner = std::iter::successors(self.sole_part(), |ty| ty.sole_part());
        for ty in inner.take(MOST_LEVELS) {
            text.extend([" of ", ty.keyword(), "s"]);
        }
        text
    }

    /// The element type of a collection, or of a tuple whose elements are all of one kind.
    fn sole_part(&self) -> Option<&Type> {
        let first = self.parts().next().filter(|ty| **ty != Type::Any && !matches!(self, Type::Object(_)))?;
        let is_alike = |ty: &Type| ty == first || matches!((ty, first), (Type::Object(_), Type::Object(_)));
        self.parts().all(is_alike).then_some(first)
    }

    fn keyword(&self) -> &'static str {
        match self {
            Type::Any => "any",
            Type::String => "string",
            Type::Number => "number",
            Type::Bool => "bool",
            Type::List(_) | Type::Sequence(_) => "list",
            Type::Set(_) => "set",
            Type::Map(_) | Type::Mapping(_) => "map",
            Type::Tuple(_) => "tuple",
            Type::Object(_) => "object",
        }
    }

    /// HCL on one line, cut short with `…` to about `width` characters.
    pub fn short(&self, width: usize) -> String {
        Node::Type(self).line(width).unwrap_or_else(|cut| cut)
    }

    /// HCL over several lines where it is wide, cut short to about `lines` lines.
    pub fn pretty(&self, lines: usize) -> String {
        Node::Type(self).pretty(lines)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Node::Type(self).write(formatter)
    }
}

impl Value {
    /// As HCL, cut short to about `lines` lines; unknown and sensitive parts are named, not shown.
    pub fn pretty(&self, lines: usize) -> String {
        Node::Value(self).pretty(lines)
    }

    /// As [`Value::pretty`], on one line, cut short with `…` to about `width` characters.
    pub fn short(&self, width: usize) -> String {
        Node::Value(self).line(width).unwrap_or_else(|cut| cut)
    }

    /// As [`Value::pretty`], for a value of a plan: each unknown part tells whether a real plan may know it.
    pub fn planned(&self, lines: usize) -> String {
        Node::Planned(self).pretty(lines)
    }

    /// As [`Value::planned`], on one line. The error is the start of a line that is wider than `width`.
    pub fn planned_line(&self, width: usize) -> Result<String, String> {
        Node::Planned(self).line(width)
    }
}

/// Types and values share one layout.
#[derive(Clone, Copy)]
enum Node<'a> {
    Type(&'a Type),
    Field(&'a Field),
    Value(&'a Value),
    Planned(&'a Value),
}

type Items<'a> = Box<dyn ExactSizeIterator<Item = (Option<&'a str>, Node<'a>)> + 'a>;

enum Shape<'a> {
    Word(&'a str),
    Quoted(&'a str),
    Number(&'a super::Number),
    /// `name(inner)` or `name(inner, default)`.
    Call(&'static str, Node<'a>, Option<Node<'a>>),
    /// Items between an opening and a closing text.
    Group(&'static str, Items<'a>, &'static str),
}

impl<'a> Node<'a> {
    fn shape(self) -> Shape<'a> {
        let part = if matches!(self, Node::Planned(_)) { Node::Planned } else { Node::Value };
        match self {
            Node::Field(field) if field.optional => {
                Shape::Call("optional", Node::Type(&field.ty), field.default.as_ref().map(Node::Value))
            }
            Node::Field(field) => Node::Type(&field.ty).shape(),
            Node::Type(Type::Tuple(tuple)) => {
                Shape::Group("tuple([", Box::new(tuple.elements.iter().map(|ty| (None, Node::Type(ty)))), "])")
            }
            Node::Type(Type::Object(object)) => {
                let fields = object.fields.iter().map(|field| (Some(field.name.as_str()), Node::Field(field)));
                Shape::Group("object({", Box::new(fields), "})")
            }
            Node::Type(ty) => match ty.element() {
                Some(element) => Shape::Call(ty.keyword(), Node::Type(element), None),
                None => Shape::Word(ty.keyword()),
            },
            Node::Value(value) | Node::Planned(value) if value.marks.is_secret() => Shape::Word(SENSITIVE),
            Node::Planned(value) if value.own_why().contains(Why::FAILED) => Shape::Word("(fails)"),
            Node::Planned(value) if value.is_unknown_offline() => Shape::Word("(not known offline)"),
            Node::Planned(value) if !value.is_known() => Shape::Word("(known after apply)"),
            Node::Value(value) | Node::Planned(value) => match &value.data {
                Data::Unknown(_) => Shape::Word("(unknown)"),
                Data::Null => Shape::Word("null"),
                Data::Bool(value) => Shape::Word(if *value { "true" } else { "false" }),
                Data::Number(number) => Shape::Number(number),
                Data::String(text) => Shape::Quoted(text),
                Data::Elements(elements) => {
                    Shape::Group("[", Box::new(elements.iter().map(move |value| (None, part(value)))), "]")
                }
                Data::Entries(entries) => {
                    let entries = entries.iter().map(move |(key, value)| (Some(key.as_str()), part(value)));
                    Shape::Group("{", Box::new(entries), "}")
                }
            },
        }
    }

    fn write(self, out: &mut dyn Write) -> fmt::Result {
        match self.shape() {
            Shape::Word(word) => out.write_str(word),
            Shape::Quoted(text) => out.write_str(&quote(text)),
            Shape::Number(number) => write!(out, "{number}"),
            Shape::Call(name, inner, default) => {
                write!(out, "{name}(")?;
                inner.write(out)?;
                if let Some(default) = default {
                    out.write_str(", ")?;
                    default.write(out)?;
                }
                out.write_char(')')
            }
            Shape::Group(open, items, close) => {
                let padding = if open.ends_with('{') && items.len() > 0 { " " } else { "" };
                write!(out, "{open}{padding}")?;
                for (position, (key, item)) in items.enumerate() {
                    out.write_str(if position > 0 { ", " } else { "" })?;
                    write_key(key, out)?;
                    item.write(out)?;
                }
                write!(out, "{padding}{close}")
            }
        }
    }

    /// On one line. The error is the start of a line that is too wide.
    fn line(self, width: usize) -> Result<String, String> {
        let mut line = Bounded { text: String::new(), room: width };
        match self.write(&mut line) {
            Ok(()) => Ok(line.text),
            Err(_) => Err(format!("{}…", line.text.trim_end())),
        }
    }

    fn pretty(self, lines: usize) -> String {
        let mut page = Page { text: String::new(), lines_left: lines.saturating_sub(1) };
        page.add(self, 0);
        page.text
    }
}

/// A text that refuses to grow past a number of characters, which ends the walk that writes it.
struct Bounded {
    text: String,
    room: usize,
}

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            self.room = self.room.checked_sub(1).ok_or(fmt::Error)?;
            self.text.push(character);
        }
        Ok(())
    }
}

struct Page {
    text: String,
    lines_left: usize,
}

impl Page {
    /// The items of a group get their lines before any of them may spread, so outer names are the last to be cut.
    fn add(&mut self, node: Node<'_>, indent: usize) {
        let cut = match node.line(WIDTH.saturating_sub(indent).max(WIDTH / 2)) {
            Ok(line) => return self.text.push_str(&line),
            Err(cut) => cut,
        };
        match node.shape() {
            Shape::Call(name, inner, default) if self.lines_left > 1 => {
                self.text.extend([name, "("]);
                self.add(inner, indent);
                if let Some(default) = default {
                    self.text.push_str(", ");
                    self.add(default, indent);
                }
                self.text.push(')');
            }
            Shape::Group(open, items, close) if self.lines_left > 1 => {
                let count = items.len();
                let shown = if count < self.lines_left { count } else { self.lines_left - 2 };
                self.lines_left -= shown + 1 + usize::from(shown < count);
                self.text.push_str(open);
                for (key, item) in items.take(shown) {
                    self.start_line(indent + 2);
                    write_key(key, &mut self.text).ok();
                    self.add(item, indent + 2);
                    self.text.push_str(if key.is_none() { "," } else { "" });
                }
                if shown < count {
                    self.start_line(indent + 2);
                    self.text.push_str(&format!("# … {} more", count - shown));
                }
                self.start_line(indent);
                self.text.push_str(close);
            }
            Shape::Call(..) | Shape::Group(..) => self.text.push_str(&cut),
            _ => self.text.push_str(&node.line(LONGEST_LINE).unwrap_or_else(|cut| cut)),
        }
    }

    fn start_line(&mut self, indent: usize) {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n(' ', indent));
    }
}

fn write_key(key: Option<&str>, out: &mut dyn Write) -> fmt::Result {
    match key {
        None => Ok(()),
        Some(key) if is_identifier(key) && key != "for" => write!(out, "{key} = "),
        Some(key) => write!(out, "{} = ", quote(key)),
    }
}
