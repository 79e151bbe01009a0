//! Completion. The tokens before the cursor say what kind of thing comes next, and the tree says where.

mod body;
mod label;
mod reference;
mod requirements;
pub mod snippet;
mod template;
mod unit;
mod value;

use std::sync::Arc;

use self::snippet::{Snippet, Style};
use super::markdown::Markdown;
use super::place::{self, Analysed};
use super::{Abilities, Completion, CompletionKind, Completions, Document, Documentation, Opened, Workspace};
use crate::diagnostic::Span;
use crate::diagnostic::wording::{is_disruptive, one_line};
use crate::syntax::{self, FileKind, Name, Node, Token, TokenKind};
use crate::types::Type;

/// The ranks of items, best first.
mod rank {
    pub const FIRST: u8 = 0;
    pub const LIKELY: u8 = 1;
    pub const PLAIN: u8 = 2;
    pub const UNLIKELY: u8 = 3;
    pub const LAST: u8 = 4;
}

/// A request, and the items found for it so far.
struct Completer<'a> {
    analysed: Analysed<'a>,
    opened: &'a Opened<'a>,
    workspace: &'a dyn Workspace,
    style: Style<'a>,
    replaces_ahead: bool,
    /// What has been typed of the word or the string, up to the cursor.
    typed: Span,
    /// The token before `typed`, other than a comment.
    previous: Option<Token>,
    /// Those round `typed`.
    nodes: Vec<Node<'a>>,
    found: Completions,
}

pub fn completions(document: Document<'_>, offset: u32, abilities: Abilities) -> Completions {
    let opened = Opened::of(document);
    let Some(mut completer) = opened.as_ref().and_then(|it| Completer::new(document, it, offset, abilities)) else {
        return Completions::default();
    };
    let in_value = place::argument(&completer.nodes).is_some_and(|it| it.name.span.end < completer.typed.start);
    match completer.previous.map(|token| token.kind) {
        Some(TokenKind::OpenDirective) => completer.directives(),
        Some(TokenKind::OpenQuote | TokenKind::CloseSequence) if completer.file_paths().is_some() => {}
        Some(TokenKind::OpenQuote) if in_value => completer.string(),
        Some(TokenKind::OpenQuote) => _ = completer.label(),
        _ if in_value => completer.value(),
        None | Some(TokenKind::Newline | TokenKind::OpenBrace) => _ = completer.body(),
        _ => {}
    }
    let mut found = completer.found;
    let replaced = document.file.slice(found.replace);
    found.replaces_word =
        found.replace.end == offset && replaced.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    found.items.sort_by(|a, b| (a.rank, &a.label).cmp(&(b.rank, &b.label)));
    found
}

impl<'a> Completer<'a> {
    /// Nothing in a comment, a heredoc's text or JSON.
    fn new(document: Document<'a>, opened: &'a Opened<'a>, offset: u32, abilities: Abilities) -> Option<Self> {
        let Abilities { snippets, replaces_ahead } = abilities;
        let analysed = opened.code_at(document, offset).filter(|it| !it.file.is_json)?;
        let file = analysed.file;
        // Tokens are read from the start of the top-level item, where no string or comment is open.
        let items = &file.body.items;
        let start =
            items[..items.partition_point(|item| item.span().start < offset)].last().map_or(0, |it| it.span().start);
        let shifted = |token: Token| Token { span: token.span.shifted(start as i32), ..token };
        let before = file.slice(Span { start, end: offset });
        let mut tokens: Vec<Token> = match file.kind {
            FileKind::Template => syntax::template_tokens(before).collect(),
            _ => syntax::tokens(before).map(shifted).collect(),
        };
        if tokens.last().is_some_and(|last| matches!(last.kind, TokenKind::LineComment | TokenKind::UnclosedComment)) {
            return None;
        }
        let mut typed = Span::empty(offset);
        let is_typed = |token: &Token| matches!(token.kind, TokenKind::Word | TokenKind::DoubleColon | TokenKind::Text);
        let in_text = tokens.last().is_some_and(|last| last.kind == TokenKind::Text);
        while let Some(token) = tokens.pop_if(|token| is_typed(token) && token.span.end == typed.start) {
            typed.start = token.span.start;
        }
        let previous = tokens.into_iter().rfind(|token| !token.kind.is_comment());
        if in_text && !matches!(previous?.kind, TokenKind::OpenQuote | TokenKind::CloseSequence) {
            return None;
        }
        let line = &file.text[file.text[..offset as usize].rfind('\n').map_or(0, |at| at + 1)..offset as usize];
        let indentation = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let style = Style { snippets, indentation, line_ending: place::line_ending(&file.text) };
        // A dot or a quote belongs to what is being typed, and finds it where the word is still empty.
        let opener = previous.filter(|token| matches!(token.kind, TokenKind::Dot | TokenKind::OpenQuote));
        let nodes = file.body.ancestors(opener.map_or(typed, |opener| opener.span.cover(typed)));
        let found = Completions { replace: typed, ..Completions::default() };
        let workspace = document.workspace;
        Some(Self { analysed, opened, workspace, style, replaces_ahead, typed, previous, nodes, found })
    }

    /// The rest of the line after the word that the cursor is in.
    fn following(&self) -> &'a str {
        let rest = self.analysed.file.text[self.typed.end as usize..].trim_start_matches(place::is_word_character);
        rest.lines().next().unwrap_or_default().trim()
    }

    fn snippet(&self) -> Snippet<'a> {
        Snippet::new(self.style)
    }

    fn add(&mut self, label: impl Into<Name>, kind: CompletionKind, rank: u8) -> &mut Completion {
        let (label, detail) = (shown(label.into()), Name::default());
        let item = Completion { label, kind, detail, insert: None, rank, deprecated: false, documentation: None };
        self.found.items.push_mut(item)
    }

    fn keywords(&mut self, words: &[&'static str], rank: u8) {
        words.iter().for_each(|word| _ = self.add(*word, CompletionKind::Keyword, rank));
    }
}

impl Completion {
    fn typed(&mut self, ty: &Type) -> &mut Self {
        const WIDTH: usize = 22;
        self.detail = match ty {
            Type::Any => Name::default(),
            Type::String => Name::new_static("string"),
            Type::Number => Name::new_static("number"),
            Type::Bool => Name::new_static("bool"),
            Type::Object(_) => Name::new_static("object"),
            _ => match ty.short(WIDTH) {
                // The keys of an object may be secret, and have no room here anyway.
                short if short.contains('{') => ty.describe().trim_start_matches("a ").into(),
                short => short.into(),
            },
        };
        self
    }

    fn documented(&mut self, documentation: &Documentation) -> &mut Self {
        self.documentation = Some(documentation.clone());
        self
    }
}

/// Keys may hold any character.
fn shown(text: Name) -> Name {
    if text.contains(|it| it == '\n' || is_disruptive(it)) { one_line(&text).into() } else { text }
}

/// The documentation of a group of items, written from an item's label when the editor asks for it.
fn lazily(write: impl Fn(&mut Markdown, &str) + Send + Sync + 'static) -> Documentation {
    lazily_in_workspace(move |page, _, label| write(page, label))
}

fn lazily_in_workspace(write: impl Fn(&mut Markdown, &dyn Workspace, &str) + Send + Sync + 'static) -> Documentation {
    Documentation(Arc::new(move |workspace, label| {
        let mut page = Markdown::default();
        write(&mut page, workspace, label);
        Some(page.finish()).filter(|markdown| !markdown.is_empty())
    }))
}
