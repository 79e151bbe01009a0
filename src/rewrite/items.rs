//! Adding and removing arguments, blocks and declarations.

use super::Rewrite;
use super::comments::attached;
use super::lines::{after, before, is_blank, line_start, next_line};
use crate::diagnostic::Span;
use crate::module::Module;
use crate::syntax::{self, Body, Item};

impl<'a> Rewrite<'a> {
    /// Adds lines after an item of `body`, and after the comments beside it.
    pub fn insert_after(self, body: &Body, item: Span, lines: &str) -> Self {
        let (extent, _) = attached(self.file, body, item);
        self.insert(extent.end, format!("\n{lines}"))
    }

    /// Adds lines before an item of `body`, and before the comments above it.
    pub fn insert_before(self, body: &Body, item: Span, lines: &str) -> Self {
        let (extent, _) = attached(self.file, body, item);
        self.insert(extent.start, format!("{lines}\n"))
    }

    /// Adds `name = value` lines to a block's body or the file's, after the arguments that it starts with.
    pub fn add_arguments(self, body: &Body, lines: &str) -> Self {
        let last_argument = body.items.iter().take_while(|item| item.as_attribute().is_some()).last();
        match (last_argument, body.items.first()) {
            (Some(last), _) => self.insert_after(body, last.span(), lines),
            (None, Some(first)) => self.insert_before(body, first.span(), &format!("{lines}\n")),
            (None, None) => self.fill(body, lines),
        }
    }

    /// Adds a block at the end of a block's body or the file's.
    pub fn add_block(self, body: &Body, block: &str) -> Self {
        match body.items.last() {
            Some(last) => self.insert_after(body, last.span(), &format!("\n{block}")),
            None => self.fill(body, block),
        }
    }

    fn fill(self, empty: &Body, lines: &str) -> Self {
        let is_file = std::ptr::eq(empty, &self.file.body);
        let end = empty.span.end - u32::from(!is_file);
        let line_break = if is_blank(before(&self.file.text, end)) { "" } else { "\n" };
        self.insert(end, format!("{line_break}{lines}\n"))
    }

    /// Removes an item with its lines, and a blank line that would be left over. Its comments stay.
    pub fn remove_item(self, item: Span) -> Self {
        let text = &*self.file.text;
        let rest = after(text, item.end);
        if !is_blank(before(text, item.start)) || !is_blank(rest) {
            let spaces = rest.len() - rest.trim_start_matches([' ', '\t']).len();
            return self.replace(Span { end: item.end + spaces as u32, ..item }, "");
        }
        let mut lines = Span { start: line_start(text, item.start), end: next_line(text, item.end) };
        let previous = text[..lines.start as usize].ends_with('\n').then(|| before(text, lines.start - 1));
        let next = after(text, lines.end);
        match previous {
            Some(line) if is_blank(line) && (is_blank(next) || next.trim_start().starts_with('}')) => {
                lines.start = line_start(text, lines.start - 1);
            }
            _ if is_blank(next) && previous.is_none_or(|line| line.trim_end().ends_with('{')) => {
                lines.end = next_line(text, lines.end);
            }
            _ => {}
        }
        self.replace(lines, "")
    }

    /// Declares a local value: in the last `locals` block up to `near`, or else in a new one before the item there.
    pub fn add_local(self, near: Span, name: &str, value: &str) -> Self {
        let body = &self.file.body;
        let line = format!("{name} = {value}");
        let locals = body.blocks_of("locals").take_while(|block| block.span.start <= near.start).last();
        let block = format!("locals {{\n{line}\n}}");
        match (locals, body.items.iter().map(Item::span).find(|item| item.end >= near.end)) {
            (Some(locals), _) => match locals.body.items.iter().find(|item| item.span().contains(near)) {
                Some(user) => self.insert_before(&locals.body, user.span(), &line),
                None => self.add_arguments(&locals.body, &line),
            },
            (None, Some(item)) => self.insert_before(body, item, &format!("{block}\n")),
            (None, None) => self.add_block(body, &block),
        }
    }

    /// Declares a variable with these argument lines: in `variables.tf`, or after the module's last variable, or here.
    pub fn add_variable(self, module: &'a Module, name: &str, arguments: &str) -> Self {
        let here = self.file;
        let body = if arguments.is_empty() { "{}".to_owned() } else { format!("{{\n{arguments}\n}}") };
        let block = format!("variable {} {body}", syntax::quote(name));
        let usual = module.files.iter().find(|file| file.path.file_stem().is_some_and(|stem| stem == "variables"));
        let last = module.variables.values().next_back().map(|variable| &variable.file);
        let current = module.files.iter().find(|file| file.path == here.path);
        let candidates = usual.into_iter().chain(last).chain(current).chain(&module.files);
        let Some(file) = candidates.into_iter().find(|file| !file.is_json) else { return self };
        let rewrite = self.in_file(file);
        let last_variable = file.body.items.iter().rfind(|item| item.name().name == "variable");
        match (last_variable, file.body.items.iter().find(|item| item.name().name != "terraform")) {
            (Some(last), _) => rewrite.insert_after(&file.body, last.span(), &format!("\n{block}")),
            (None, Some(first)) => rewrite.insert_before(&file.body, first.span(), &format!("{block}\n")),
            (None, None) => rewrite.add_block(&file.body, &block),
        }
        .in_file(here)
    }
}
