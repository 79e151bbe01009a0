//! The text of a template as far as it is known, and where it fails to be JSON or YAML.

mod json;
#[cfg(test)]
mod tests;
mod yaml;

use super::TextPosition;
use crate::diagnostic::Span;
use crate::limits;
use crate::syntax::{Expr, ExprKind, TemplatePart, TemplatePartKind};
use crate::types::{Type, Value, convert};

// Unicode keeps these three for a program's own use.
/// What an interpolation yields.
const VALUE: char = '\u{fdd0}';
/// One of several texts, each of which closes the brackets and quotes that it opens.
const CHOICE: char = '\u{fdd1}';
/// The turns of a loop before its last.
const TURNS: char = '\u{fdd2}';
const GAPS: [char; 3] = [VALUE, CHOICE, TURNS];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Json,
    Yaml,
}

impl Notation {
    /// The one that a function reads.
    pub fn decoded_by(function: &super::Function) -> Option<Self> {
        [("jsondecode", Self::Json), ("yamldecode", Self::Yaml)].iter().find(|it| it.0 == function.name).map(|it| it.1)
    }
}

impl std::fmt::Display for Notation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(if *self == Self::Json { "JSON" } else { "YAML" })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sketch {
    text: String,
    /// Where each run of `text` starts, and the part that gave it.
    sources: Vec<(usize, Span)>,
    /// Anything may follow the text.
    is_cut: bool,
}

#[derive(Debug)]
pub struct Flaw {
    /// In the template's file.
    pub span: Span,
    /// A clause that quotes none of the text.
    pub problem: String,
    /// The text may be meant for a reader that takes more: a part of a document, or another tool's template.
    pub may_be_meant: bool,
}

/// An offset into a sketch's text, and what is wrong there.
type Fault = (usize, String);

impl Sketch {
    /// `known` gives the value that an expression has in every rendering. A loop that may have turns gets one.
    pub fn of(template: &Expr, known: &dyn Fn(&Expr) -> Option<Value>) -> Self {
        let mut sketch = Self::default();
        match &template.kind {
            ExprKind::String(text) => sketch.push(text, template.span),
            ExprKind::Template(parts) => sketch.draw(parts, known),
            _ => sketch.is_cut = true,
        }
        sketch
    }

    pub fn push(&mut self, text: &str, source: Span) {
        self.is_cut |= self.text.len() + text.len() > limits::STRING_BYTES;
        if !self.is_cut && !text.is_empty() {
            self.sources.push((self.text.len(), source));
            self.text.push_str(text);
        }
    }

    fn gap(&mut self, gap: char, source: Span) {
        self.push(gap.encode_utf8(&mut [0; 4]), source);
    }

    pub fn draw(&mut self, parts: &[TemplatePart], known: &dyn Fn(&Expr) -> Option<Value>) {
        for part in parts {
            match &part.kind {
                TemplatePartKind::Literal(text) => self.push(text, part.span),
                TemplatePartKind::Interpolation(Expr { kind: ExprKind::Missing, .. }) => self.is_cut = true,
                TemplatePartKind::Interpolation(expr) => {
                    match known(expr).and_then(|it| convert(&it, &Type::String).ok()).as_ref().and_then(Value::as_str) {
                        Some(text) => self.push(text, part.span),
                        None => self.gap(VALUE, part.span),
                    }
                }
                TemplatePartKind::If { condition, when_true, when_false } => {
                    match known(condition).and_then(|value| value.as_bool()) {
                        Some(holds) => self.draw(if holds { when_true } else { when_false }, known),
                        None => {
                            self.is_cut |= !is_balanced(when_true, known) || !is_balanced(when_false, known);
                            self.gap(CHOICE, part.span);
                        }
                    }
                }
                TemplatePartKind::For { head, body } => {
                    let turns = known(&head.collection).and_then(|collection| collection.pairs());
                    if turns.is_none_or(|turns| !turns.is_empty()) {
                        self.gap(TURNS, part.span);
                        self.draw(body, known);
                    }
                }
            }
        }
    }

    /// The first place where no filling of the gaps gives a document. `source` is the text of the template's file.
    pub fn flaw(&self, notation: Notation, source: &str) -> Option<Flaw> {
        let (offset, problem) = match notation {
            Notation::Json => json::fault(&self.text, self.is_cut),
            Notation::Yaml => yaml::fault(&self.text, self.is_cut),
        }?;
        let may_be_meant =
            self.has_foreign_tags(offset) || notation == Notation::Json && json::is_loose(&self.text, offset);
        Some(Flaw { span: self.source_of(offset, source)?, problem, may_be_meant })
    }

    /// What gave the text at a position, or else the start of the template.
    pub fn source_at(&self, at: TextPosition, source: &str) -> Span {
        self.source_of(at.rest_of_line(&self.text).start as usize, source).unwrap_or_default()
    }

    fn has_foreign_tags(&self, offset: usize) -> bool {
        const TAGS: [&str; 6] = ["{{", "{%", "<%", "${", "%{", "$("];
        let line = self.text[self.text[..offset].rfind('\n').map_or(0, |at| at + 1)..].lines().next().unwrap_or("");
        TAGS.iter().any(|tag| line.contains(tag) || self.text.lines().any(|it| it.trim_start().starts_with(tag)))
    }

    /// An interpolation or a directive as a whole; of literal text, the rest of the line.
    fn source_of(&self, offset: usize, source: &str) -> Option<Span> {
        let (start, part) = *self.sources[..self.sources.partition_point(|(start, _)| *start <= offset)].last()?;
        let written = source.get(part.range())?;
        if written.starts_with("${") || written.starts_with("%{") {
            return Some(Span { end: part.start + written.lines().next()?.len() as u32, ..part });
        }
        // Escapes and `~` only ever take characters away.
        let mut letters = written.char_indices();
        let through = offset + self.text[offset..].chars().next().map_or(0, char::len_utf8);
        let kept = self.text[start..through].chars().filter(|it| !it.is_whitespace());
        let found = kept.map_while(|wanted| letters.find(|(_, it)| *it == wanted)).last().map_or(0, |(at, _)| at);
        let (start, line) = (part.start as usize + found, written[found..].lines().next()?.trim_end());
        Some(Span::new(start, start + line.len()))
    }
}

fn is_balanced(parts: &[TemplatePart], known: &dyn Fn(&Expr) -> Option<Value>) -> bool {
    let mut sketch = Sketch::default();
    sketch.draw(parts, known);
    !sketch.is_cut && json::is_balanced(&sketch.text)
}
