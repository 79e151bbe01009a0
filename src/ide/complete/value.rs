//! Completion inside an argument's value: keys, keywords, types, paths and functions.

use std::path::Path;
use std::sync::Arc;

use super::snippet::Snippet;
use super::{Completer, body, lazily, rank};
use crate::diagnostic::{Span, normalise};
use crate::functions::Availability;
use crate::ide::allowed::Allowed;
use crate::ide::signature::{self, Callee};
use crate::ide::wanted::Wanted;
use crate::ide::{CompletionKind, describe, place};
use crate::rewrite::{Site, object_key};
use crate::syntax::{Expr, ExprKind, FileKind, Node, ObjectEntry, TokenKind};
use crate::types::Type;

const ACTION_EVENTS: [&str; 4] = ["before_create", "after_create", "before_update", "after_update"];

impl<'a> Completer<'a> {
    pub(super) fn value(&mut self) {
        let (Some(previous), Some(argument)) = (self.previous, place::argument(&self.nodes)) else { return };
        let after_dot = previous.kind == TokenKind::Dot;
        let starts_operand = match previous.kind {
            TokenKind::Word => matches!(self.analysed.file.slice(previous.span), "in" | "if"),
            // The editor asks at every colon, for the sake of `::`.
            TokenKind::Colon => previous.span.end < self.typed.end,
            TokenKind::Number | TokenKind::CloseQuote | TokenKind::OpenHeredoc | TokenKind::OpenDirective => false,
            other => other.bracket_change() >= 0,
        };
        if !starts_operand {
            return;
        }
        if place::in_type_constraint(&self.nodes) {
            return self.type_constraints();
        }
        let block = place::blocks(&self.nodes).next_back().map_or("", |block| &block.kind.name);
        let name = argument.name.name.as_str();
        let bound = self.analysed.bound_innermost(&self.nodes);
        let is_meta = bound.and_then(|bound| bound.language.as_ref()).is_some_and(|it| it.attribute(name).is_some());
        match (block, if is_meta { name } else { "" }) {
            (_, "provider" | "providers") if self.analysed.file.kind != FileKind::Stack => {
                self.provider_configurations()
            }
            (_, "ignore_changes") => _ = self.own_arguments(),
            (_, "depends_on" | "replace_triggered_by" | "actions" | "from" | "to" | "target") => self.addresses(),
            (_, "iterator") => {}
            (_, "when") => self.keywords(&["create", "destroy"], rank::PLAIN),
            (_, "on_failure") => self.keywords(&["continue", "fail"], rank::PLAIN),
            (_, "events") => self.keywords(&ACTION_EVENTS, rank::PLAIN),
            ("run", "command") | (_, "override_during") => self.keywords(&["apply", "plan"], rank::PLAIN),
            _ if after_dot => _ = self.members(self.wanted().as_ref()),
            _ => match self.object_awaiting_key() {
                Some((depth, entries)) => _ = self.keys(depth, entries),
                None => self.operands(),
            },
        }
    }

    /// The type that the expression being typed should have.
    fn wanted(&self) -> Option<Type> {
        let wanted = Wanted::at(self.analysed, &self.nodes);
        let wanted = match place::expressions(&self.nodes).next_back() {
            Some(parent @ Expr { kind: ExprKind::Tuple(_) | ExprKind::Call(_), .. })
                if parent.span.start < self.typed.start =>
            {
                Wanted::inside(self.analysed, wanted, parent, self.typed)
            }
            _ => wanted,
        };
        wanted.map(|wanted| wanted.ty).filter(|ty| *ty != Type::Any)
    }

    /// How many of the nodes lead to the object whose key is being typed, and its entries.
    fn object_awaiting_key(&self) -> Option<(usize, &'a [ObjectEntry])> {
        self.previous.filter(|it| matches!(it.kind, TokenKind::OpenBrace | TokenKind::Comma | TokenKind::Newline))?;
        match self.nodes.as_slice() {
            [.., Node::Expr(Expr { kind: ExprKind::Object(entries), .. }), Node::Expr(key)]
                if entries.iter().any(|entry| entry.key.span == key.span) =>
            {
                Some((self.nodes.len() - 1, entries))
            }
            [.., Node::Expr(Expr { kind: ExprKind::Object(entries), span })] if span.start < self.typed.start => {
                Some((self.nodes.len(), entries))
            }
            _ => None,
        }
    }

    fn keys(&mut self, depth: usize, entries: &[ObjectEntry]) -> Option<()> {
        let others = entries.iter().filter(|entry| !entry.key.span.touches(self.typed.end));
        let set: rustc_hash::FxHashSet<_> = others.filter_map(|entry| entry.key.as_string()).collect();
        if self.mock_keys(depth, &|name| set.contains(name)).is_some() {
            return Some(());
        }
        let wanted = self.template_names(depth).or_else(|| Wanted::at(self.analysed, &self.nodes[..depth]))?;
        let Type::Object(object) = &wanted.ty else { return None };
        let documentation =
            wanted.schema.as_ref().map(|it| body::documentation(it, self.analysed.bound_innermost(&self.nodes)));
        let is_mock = self.analysed.file.kind.is_of_tests();
        let is_bare = !self.following().starts_with(['=', ':']);
        // A mock is there to give what a provider would.
        let is_writable = |name: &str| {
            let is_read_only =
                wanted.schema.as_ref().and_then(|it| it.attribute(name)).is_some_and(|it| it.is_read_only());
            !is_read_only || is_mock
        };
        for field in object.fields.iter().filter(|field| !set.contains(&field.name) && is_writable(&field.name)) {
            let mut snippet = self.snippet();
            snippet.text(&object_key(&field.name));
            if is_bare {
                snippet.text(" = ").value(&field.ty, true);
            }
            let rank = if field.optional { rank::PLAIN } else { rank::LIKELY };
            let item = self.add(field.name.clone(), CompletionKind::Attribute, rank).typed(&field.ty);
            (item.insert, item.documentation) = (Some(snippet.finish()), documentation.clone());
        }
        Some(())
    }

    fn operands(&mut self) {
        let wanted = self.wanted();
        self.keywords(&["true", "false"], if wanted == Some(Type::Bool) { rank::FIRST } else { rank::LAST });
        self.keywords(&["null"], rank::LAST);
        if matches!(wanted, Some(Type::String | Type::Number)) {
            let allowed = Allowed::at(self.analysed, self.workspace, &self.nodes);
            for literal in allowed.iter().flat_map(Allowed::literals) {
                let insert = self.snippet().text(&literal).finish();
                self.add(literal, CompletionKind::Value, rank::FIRST).insert = Some(insert);
            }
        }
        let site = Site { analysis: self.analysed.analysis, file: self.analysed.file };
        if !site.is_constant(self.typed) {
            self.references(wanted.as_ref());
            self.functions();
        }
    }

    fn functions(&mut self) {
        let all: Arc<[_]> = signature::built_ins(self.analysed.analysis).into();
        let described = all.clone();
        let documentation = lazily(move |page, name| {
            if let Some(function) = described.iter().find(|function| function.name == name) {
                describe::function(page, &Callee::built_in(function));
            }
        });
        let has_parentheses = self.following().starts_with('(');
        let offer = |this: &mut Self, name: &str, result: &Type, documentation| {
            let insert = (!has_parentheses && this.style.snippets)
                .then(|| this.snippet().text(name).text("(").stop("").text(")").finish());
            let item = this.add(name, CompletionKind::Function, rank::LAST).typed(result);
            (item.insert, item.documentation) = (insert, Some(documentation));
        };
        for function in all.iter().filter(|function| function.availability != Availability::Removed) {
            offer(self, function.name, &function.signature.result, documentation.clone());
        }
        let inputs = &self.analysed.analysis.inputs;
        for (local_name, provider) in &inputs.providers {
            // Only a provider that `required_providers` lists can be called.
            let is_listed = inputs.module.requirements.get(local_name).is_some_and(|it| it.declared);
            for (name, signature) in provider.schema.iter().filter(|_| is_listed).flat_map(|schema| schema.functions())
            {
                let (owned, url) = (signature.clone(), provider.documentation_url(None));
                let documentation = lazily(move |page, name| {
                    let callee = Callee { name, signature: &owned, availability: Availability::Both, url: url.clone() };
                    describe::function(page, &callee);
                });
                offer(self, &format!("provider::{local_name}::{name}"), &signature.result, documentation);
            }
        }
    }

    fn type_constraints(&mut self) {
        let in_default = place::expressions(&self.nodes).any(|expr| {
            matches!(&expr.kind, ExprKind::Call(call) if call.name.name == "optional"
                && call.arguments.first().is_some_and(|first| first.span.end < self.typed.start))
        });
        if in_default || self.object_awaiting_key().is_some() {
            return;
        }
        for name in ["string", "number", "bool", "any"] {
            self.add(name, CompletionKind::Type, rank::LIKELY);
        }
        let is_field =
            matches!(place::expressions(&self.nodes).nth_back(1), Some(Expr { kind: ExprKind::Object(_), .. }));
        for name in ["list", "set", "map", "object", "tuple"].into_iter().chain(is_field.then_some("optional")) {
            let mut snippet = self.snippet();
            snippet.text(name).text("(");
            match name {
                "object" => snippet.braces(|it| _ = it.stop("name").text(" = ").stop("string")),
                "tuple" => snippet.text("[").stop("string").text("]"),
                _ => snippet.stop("string"),
            };
            let insert = (!self.following().starts_with('(')).then(|| snippet.text(")").finish());
            self.add(name, CompletionKind::Type, rank::PLAIN).insert = insert;
        }
    }

    /// In a quoted string: a local module's path, a key in brackets, an allowed value, or a reference in its place.
    pub(super) fn string(&mut self) {
        if self.unit_paths().is_some() {
            return;
        }
        match self.nodes.as_slice() {
            [.., Node::Block(block), Node::Attribute(source), Node::Expr(_)]
                if matches!(&*block.kind.name, "module" | "component" | "removed") && source.name.name == "source" =>
            {
                self.folders(&self.analysed.analysis.inputs.module.dir);
            }
            [.., Node::Block(block), Node::Attribute(entry), Node::Expr(_), Node::Expr(_)]
                if block.kind.name == "required_providers" =>
            {
                self.requirement_field(entry);
            }
            [.., Node::Expr(traversal), Node::Expr(key)] if matches!(traversal.kind, ExprKind::Traversal(..)) => {
                self.index_keys(traversal, key.span);
            }
            [.., Node::Expr(string)] => {
                let string = string.span;
                self.references_in_quotes(string);
                if self.found.items.is_empty() {
                    self.allowed_in_quotes(string);
                }
            }
            _ => {}
        }
    }

    fn allowed_in_quotes(&mut self, string: Span) -> Option<()> {
        let allowed = Allowed::at(self.analysed, self.workspace, &self.nodes).filter(|it| !it.are_elements)?;
        allowed.values.iter().for_each(|value| self.add_in_quotes(value, CompletionKind::Value));
        let rest = self.analysed.file.slice(Span { start: self.typed.end.min(string.end), end: string.end });
        if self.replaces_ahead && rest.ends_with('"') && !rest.contains(['$', '%']) {
            self.found.replace.end = string.end - 1;
        }
        Some(())
    }

    /// Snippets leave the cursor between quotes, where `"var.` is the start of a reference and not of a text.
    fn references_in_quotes(&mut self, string: Span) -> Option<()> {
        let file = self.analysed.file;
        let typed = file.slice(self.typed);
        let owner = &typed[..=typed.rfind('.')?];
        let is_all = string == Span { start: self.typed.start - 1, end: self.typed.end + 1 };
        let site = Site { analysis: self.analysed.analysis, file };
        if !is_all || !file.slice(string).ends_with('"') || site.is_constant(self.typed) {
            return None;
        }
        self.references(self.wanted().as_ref());
        self.found.items.retain(|item| item.label.starts_with(owner));
        if self.replaces_ahead {
            self.found.replace = string;
        } else {
            let style = self.style;
            for item in &mut self.found.items {
                item.insert = Some(Snippet::new(style).text("${").text(&item.label).text("}").finish());
            }
        }
        Some(())
    }

    /// In a path that is relative to `start`.
    pub(super) fn folders(&mut self, start: &Path) {
        let typed = self.analysed.file.slice(self.typed);
        let Some((folder, _)) = typed.rsplit_once('/') else {
            return ["./", "../"].into_iter().for_each(|path| _ = self.add(path, CompletionKind::Folder, rank::PLAIN));
        };
        if !typed.starts_with("./") && !typed.starts_with("../") {
            return;
        }
        self.found.replace = Span { start: self.typed.start + folder.len() as u32 + 1, ..self.typed };
        let mut names = self.workspace.subfolders(&normalise(&start.join(folder)));
        names.sort();
        for name in names.iter().filter(|name| !name.starts_with('.')) {
            self.add_in_quotes(name, CompletionKind::Folder);
        }
    }

    pub(super) fn add_in_quotes(&mut self, text: &str, kind: CompletionKind) {
        let quoted = crate::syntax::quote(text);
        let insert = self.snippet().text(&quoted[1..quoted.len() - 1]).finish();
        let item = self.add(text, kind, rank::PLAIN);
        item.insert = (item.label != insert).then_some(insert);
    }
}
