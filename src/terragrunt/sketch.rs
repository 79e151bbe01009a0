//! What can be said of a text whose parts are not all known.

use super::frame::Frame;
use super::inputs::MOST_HOPS;
use crate::syntax::{Expr, ExprKind, TemplatePart, TemplatePartKind};
use crate::types::{Type, convert};

/// Stands for an unknown part. It is a name, so it can be read both inside a string and outside.
pub const HOLE: &str = "tfshape__unknown";

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sketch {
    /// Without what only some runs write.
    pub certain: String,
    /// With it: both branches of each unknown condition, and one turn of each unknown loop.
    pub widest: String,
    /// What only some runs write.
    pub doubtful: String,
}

impl Sketch {
    pub fn of_text(text: &str) -> Self {
        Self { certain: text.into(), widest: text.into(), doubtful: String::new() }
    }

    pub fn of(frame: &Frame, expr: &Expr) -> Self {
        let mut sketch = Self::default();
        sketch.add(frame, expr, true, MOST_HOPS);
        sketch
    }

    pub fn is_exact(&self) -> bool {
        self.doubtful.is_empty() && !self.certain.contains(HOLE)
    }

    /// The same, if it may not be written at all.
    pub fn doubted(self) -> Self {
        Self { certain: String::new(), doubtful: self.widest.clone(), widest: self.widest }
    }

    fn push(&mut self, text: &str, is_certain: bool) {
        self.widest.push_str(text);
        if is_certain { &mut self.certain } else { &mut self.doubtful }.push_str(text);
    }

    fn add(&mut self, frame: &Frame, expr: &Expr, is_certain: bool, hops: usize) {
        if let Some(text) = convert(&frame.peek(expr), &Type::String).ok().as_ref().and_then(|it| it.as_str()) {
            return self.push(text, is_certain);
        }
        match (&expr.unwrapped().kind, frame.behind(expr)) {
            (ExprKind::Template(parts), _) => self.add_parts(frame, parts, is_certain, hops),
            (_, Some(local)) if hops > 0 => self.add(frame, local, is_certain, hops - 1),
            _ => self.push(HOLE, is_certain),
        }
    }

    fn add_parts(&mut self, frame: &Frame, parts: &[TemplatePart], is_certain: bool, hops: usize) {
        for part in parts {
            match &part.kind {
                TemplatePartKind::Literal(text) => self.push(text, is_certain),
                TemplatePartKind::Interpolation(expr) => self.add(frame, expr, is_certain, hops),
                TemplatePartKind::If { condition, when_true, when_false } => {
                    let taken = frame.peek(condition).as_bool();
                    for (branch, taken_if) in [(when_true, true), (when_false, false)] {
                        if taken != Some(!taken_if) {
                            self.add_parts(frame, branch, is_certain && taken.is_some(), hops);
                        }
                    }
                }
                TemplatePartKind::For { body, .. } => {
                    let alone = Expr { span: part.span, kind: ExprKind::Template(vec![part.clone()]) };
                    match frame.peek(&alone).as_str() {
                        Some(text) => self.push(text, is_certain),
                        None => self.add_parts(frame, body, false, hops),
                    }
                }
            }
        }
    }
}
