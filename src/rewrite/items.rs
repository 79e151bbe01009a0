//! Adding, renaming and removing arguments, blocks and declarations.

use super::Rewrite;
use super::comments::attached;
use super::lines::{after, before, is_blank, line_start, next_line};
use super::names::iterator_of;
use crate::analysis::Analysis;
use crate::diagnostic::Span;
use crate::syntax::{self, Block, Body, FileKind, Item};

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

    /// A `dynamic` block keeps the name of its iterator.
    pub fn rename_block(self, block: &Block, new_name: &str) -> Self {
        let rewrite = self.rename(block.generated_kind().span, new_name);
        match iterator_of(block).filter(|_| block.body.attribute("iterator").is_none()) {
            Some(iterator) => rewrite.add_arguments(&block.body, &format!("iterator = {iterator}")),
            None => rewrite,
        }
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
    pub fn add_variable(self, analysis: &'a Analysis, name: &str, arguments: &str) -> Self {
        let here = self.file;
        let body = if arguments.is_empty() { "{}".to_owned() } else { format!("{{\n{arguments}\n}}") };
        let block = format!("variable {} {body}", syntax::quote(name));
        let module = &analysis.inputs.module;
        let usual = ["variables.tofu", "variables.tf"].iter().find_map(|name| analysis.file(&module.dir.join(name)));
        let last = module.variables.values().next_back();
        let current = analysis.file(&here.path).filter(|file| file.kind == FileKind::Config);
        let candidates = usual.into_iter().chain(last.map(|last| &last.file)).chain(current).chain(&module.files);
        let Some(file) = candidates.into_iter().find(|file| !file.is_json) else { return self };
        let rewrite = self.in_file(file);
        let last_variable = last.and_then(|last| match last.file.path == file.path {
            true => Some(last.block.span),
            false => file.body.items.iter().rfind(|item| item.name().name == "variable").map(Item::span),
        });
        match (last_variable, file.body.items.iter().find(|item| item.name().name != "terraform")) {
            (Some(last), _) => rewrite.insert_after(&file.body, last, &format!("\n{block}")),
            (None, Some(first)) => rewrite.insert_before(&file.body, first.span(), &format!("{block}\n")),
            (None, None) => rewrite.add_block(&file.body, &block),
        }
        .in_file(here)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::rewrite::apply;
    use crate::syntax::SourceFile;

    fn rewritten(text: &str, change: impl for<'a> Fn(Rewrite<'a>, &'a SourceFile) -> Rewrite<'a>) -> Option<String> {
        let file = SourceFile::parse(Path::new("/main.tf").into(), text.into());
        Some(apply(text, &change(Rewrite::of(&file), &file).edits()?))
    }

    fn span_of(file: &SourceFile, text: &str) -> Span {
        let start = file.text.find(text).unwrap();
        Span::new(start, start + text.len())
    }

    fn without_b(text: &str) -> String {
        rewritten(text, |rewrite, file| rewrite.remove_item(span_of(file, "bbb = 2"))).unwrap()
    }

    #[test]
    fn removing_leaves_no_spare_blank_line_and_aligns_the_rest() {
        assert_eq!(without_b("x {\n  a   = 1\n  bbb = 2\n}\n"), "x {\n  a = 1\n}\n");
        assert_eq!(without_b("x {\n  a = 1\n\n  bbb = 2\n}\n"), "x {\n  a = 1\n}\n");
        assert_eq!(without_b("x {\r\n  bbb = 2\r\n\r\n  a = 1\r\n}"), "x {\r\n  a = 1\r\n}");
        assert_eq!(without_b("x { bbb = 2 }\n"), "x {}\n");
        assert_eq!(without_b("x {\n  bbb = 2 # why\n}\n"), "x {\n  # why\n}\n");
        assert_eq!(without_b("bbb = 2"), "");
    }

    #[test]
    fn a_local_goes_before_its_use() {
        let add =
            |text| rewritten(text, |rewrite, file| rewrite.add_local(span_of(file, "use"), "new", "[\n1,\n]")).unwrap();
        assert_eq!(add("# a\nx {\n\ty = use\n}\n"), "locals {\n\tnew = [\n\t\t1,\n\t]\n}\n\n# a\nx {\n\ty = use\n}\n");
        assert_eq!(add("locals {\n  # a\n  y = use\n}\n"), "locals {\n  new = [\n    1,\n  ]\n  # a\n  y = use\n}\n");
        assert_eq!(add("locals {}\nx { y = use }\n"), "locals {\n  new = [\n    1,\n  ]\n}\nx { y = use }\n");
    }

    #[test]
    fn arguments_go_before_nested_blocks() {
        let add = |text| {
            rewritten(text, |rewrite, file| rewrite.add_arguments(&file.body.blocks().next().unwrap().body, "new = 1"))
                .unwrap()
        };
        assert_eq!(add("x {\n  y {}\n}\n"), "x {\n  new = 1\n\n  y {}\n}\n");
        assert_eq!(add("x {\n  a = 1 # why\n\n  y {}\n}\n"), "x {\n  a   = 1 # why\n  new = 1\n\n  y {}\n}\n");
        assert_eq!(add("x {\n  # later\n}\n"), "x {\n  # later\n  new = 1\n}\n");
    }

    #[test]
    fn a_new_name_is_aligned_with_its_neighbours() {
        let rename = |text, new| rewritten(text, |rewrite, file| rewrite.rename(span_of(file, "old"), new)).unwrap();
        assert_eq!(rename("old   = 1\nwider = 2\n", "a"), "a     = 1\nwider = 2\n");
        assert_eq!(rename("old   = 1\nwider = 2\n", "equal"), "equal = 1\nwider = 2\n");
        assert_eq!(rename("old   = 1\nwider = 2\n", "widest"), "widest = 1\nwider  = 2\n");
        assert_eq!(rename("old = 1\nb   = 2\n", "a"), "a = 1\nb = 2\n");
    }

    #[test]
    fn a_result_that_does_not_parse_is_refused() {
        assert_eq!(rewritten("a = 1\n", |rewrite, file| rewrite.replace(span_of(file, "1"), "[\n")), None);
    }
}
