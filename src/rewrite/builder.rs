//! Collecting the changes of one rewrite, and turning them into a fix.

use super::layout::{self, Change};
use super::precedence::{Precedence, breaks_lines, ends_in_heredoc};
use crate::diagnostic::{Asked, Edit, Fix, Safety, Span};
use crate::syntax::{self, Expr, FileKind, SourceFile};

/// Changes to one or more files. Their text needs no indentation or alignment, and ends its lines with `\n`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Rewrite<'a> {
    /// The file that the next change goes to.
    pub(super) file: &'a SourceFile,
    changes: Vec<(&'a SourceFile, Change)>,
    /// HCL was to be written into a JSON file.
    impossible: bool,
}

impl<'a> Rewrite<'a> {
    pub fn of(file: &'a SourceFile) -> Self {
        Self { file, changes: Vec::new(), impossible: false }
    }

    /// Sends the changes that follow to another file.
    pub fn in_file(self, file: &'a SourceFile) -> Self {
        Self { file, ..self }
    }

    /// Writes text that is right for the file's syntax, be that HCL or JSON.
    pub fn replace_verbatim(mut self, span: Span, text: impl Into<String>) -> Self {
        self.changes.push((self.file, Change { span, text: text.into() }));
        self
    }

    /// Writes HCL. In a JSON file the whole rewrite comes to nothing, as with every piece built on this one.
    pub fn replace(mut self, span: Span, text: impl Into<String>) -> Self {
        self.impossible |= self.file.is_json;
        self.replace_verbatim(span, text)
    }

    pub fn insert(self, at: u32, text: impl Into<String>) -> Self {
        self.replace(Span::empty(at), text)
    }

    /// Replaces a name, a label or a key, in quotes if it was written in them. It works in JSON too.
    pub fn rename(self, name: Span, new_name: &str) -> Self {
        let text = match (self.file.slice(name).starts_with('"'), self.file.is_json) {
            (true, true) => serde_json::Value::from(new_name).to_string(),
            (false, _) if syntax::is_identifier(&new_name.replace("::", "_")) => new_name.to_owned(),
            _ => return self.replace(name, syntax::quote(new_name)),
        };
        self.replace_verbatim(name, text)
    }

    /// Puts text round an expression that needs no parentheses there: `toset(` and `)`, or `[` and `]`.
    pub fn wrap(self, expr: &Expr, before: &str, after: &str) -> Self {
        let line_break = if ends_in_heredoc(self.file, expr) { "\n" } else { "" };
        self.insert(expr.span.start, before).insert(expr.span.end, format!("{line_break}{after}"))
    }

    /// Replaces the expression at `span` by one that binds as tightly as `precedence`, in parentheses if it must be.
    pub fn substitute(self, span: Span, text: &str, precedence: Precedence) -> Self {
        let text = precedence.parenthesise(text, Precedence::needed_at(self.file, span));
        self.replace(span, text)
    }

    /// Replaces the expression at `span` by another of the same file, usually one inside it.
    pub fn substitute_expr(self, span: Span, expr: &Expr) -> Self {
        let text = self.file.slice(expr.span);
        let ends_line = self.file.text[span.end as usize..].starts_with(['\r', '\n']);
        if ends_in_heredoc(self.file, expr) && !ends_line {
            return self.replace(span, format!("({text}\n)"));
        }
        if breaks_lines(self.file, expr) {
            return self.replace(span, format!("({text})"));
        }
        self.substitute(span, text, Precedence::of(expr))
    }

    /// Makes the changes of another rewrite as well.
    pub fn and(mut self, other: Self) -> Self {
        self.changes.extend(other.changes);
        self.impossible |= other.impossible;
        self
    }

    pub fn propose(self, confidence: Confidence, title: impl Into<String>) -> Proposal<'a> {
        Proposal { rewrite: self, confidence, title: title.into() }
    }

    /// The finished edits. Nothing if the changes overlap, do not parse, or cannot be written in a JSON file.
    pub fn edits(self) -> Option<Vec<Edit>> {
        self.edits_if_any().filter(|edits| !edits.is_empty())
    }

    /// The same, where it is right to change nothing.
    pub fn edits_if_any(mut self) -> Option<Vec<Edit>> {
        if self.impossible {
            return None;
        }
        self.changes.sort_by_key(|(file, change)| (&file.path, change.span));
        let moved = |comment: &str| self.changes.iter().filter(|(_, change)| change.text.contains(comment)).count();
        let mut edits = Vec::new();
        for changes in self.changes.chunk_by(|(a, _), (b, _)| a.path == b.path) {
            let file = changes[0].0;
            let changes = changes.iter().map(|(_, change)| change.clone()).collect();
            // Each space in a template is part of its result.
            let changes =
                if file.kind == FileKind::Template { changes } else { layout::lay_out(file, changes, &moved)? };
            edits.extend(changes.into_iter().map(|Change { span, text }| Edit { location: file.location(span), text }));
        }
        Some(edits)
    }
}

/// How sure it is that a rewrite is what the user wants, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// One reading of several: unsafe, and applied only when it is picked.
    Possible,
    /// It keeps the meaning of code that works: safe, and applied only when it is picked.
    Optional,
    /// The best guess: unsafe and preferred.
    Likely,
    /// The code can mean nothing else: safe and preferred.
    Certain,
}

impl Confidence {
    pub fn certain_if(condition: bool) -> Self {
        if condition { Self::Certain } else { Self::Likely }
    }

    pub fn likely_if(condition: bool) -> Self {
        if condition { Self::Likely } else { Self::Possible }
    }
}

/// A rewrite with its title, not laid out yet.
#[derive(Clone, Debug)]
pub struct Proposal<'a> {
    pub rewrite: Rewrite<'a>,
    pub confidence: Confidence,
    pub title: String,
}

impl Proposal<'_> {
    pub(super) fn into_fix(self) -> Option<Fix> {
        let safety = match self.confidence {
            Confidence::Certain | Confidence::Optional => Safety::Safe,
            Confidence::Likely | Confidence::Possible => Safety::Unsafe,
        };
        let preferred = self.confidence >= Confidence::Likely;
        Some(Fix { title: self.title, safety, preferred, edits: self.rewrite.edits()? })
    }

    pub fn at_most(self, confidence: Confidence) -> Self {
        Self { confidence: self.confidence.min(confidence), ..self }
    }
}

/// Lays out those fixes of one diagnostic that are asked for, surest first. Only the first can be preferred.
pub fn offer<'a>(proposals: impl IntoIterator<Item = Proposal<'a>>, asked: Asked) -> Vec<Fix> {
    let least = match asked {
        Asked::All => Confidence::Possible,
        Asked::Preferred => Confidence::Likely,
        Asked::Safe => Confidence::Certain,
    };
    let mut proposals: Vec<Proposal<'_>> = proposals.into_iter().collect();
    proposals.sort_by_key(|proposal| std::cmp::Reverse(proposal.confidence));
    let demote = |(index, proposal): (usize, Proposal<'a>)| match proposal.confidence {
        Confidence::Likely | Confidence::Certain if index > 0 => proposal.at_most(Confidence::Possible),
        _ => proposal,
    };
    let offered = proposals.into_iter().enumerate().map(demote);
    offered.filter(|proposal| proposal.confidence >= least).filter_map(Proposal::into_fix).collect()
}
