//! Text with syntax errors, where a stray quote can make any word look like code. It is hidden by the line.

use crate::diagnostic::Span;
use crate::syntax::{Block, FileKind, Node, SourceFile, is_identifier};

/// Each top-level block that has an error in or after it, up to the next one that starts a line. With no block, the
/// text before the first.
pub fn stretches(file: &SourceFile) -> Vec<(Span, Option<&Block>)> {
    if file.errors.is_empty() {
        return Vec::new();
    }
    let end = file.text.len() as u32;
    if file.is_json {
        return vec![(Span { start: 0, end }, None)];
    }
    let starts_line = |at: u32| matches!(file.text[..at as usize].chars().next_back(), None | Some('\n' | '\u{feff}'));
    let blocks = file.body.blocks().filter(|block| starts_line(block.span.start));
    let starts: Vec<_> = std::iter::once((0, None)).chain(blocks.map(|it| (it.span.start, Some(&**it)))).collect();
    let holder = |at: u32| starts.partition_point(|(start, _)| *start <= at) - 1;
    let mut broken: Vec<usize> = file.errors.iter().map(|error| holder(error.location.span.start)).collect();
    broken.dedup();
    let stretch = |index: usize| {
        let (start, block) = starts[index];
        (Span { start, end: starts.get(index + 1).map_or(end, |(next, _)| *next) }, block)
    };
    broken.into_iter().map(stretch).collect()
}

/// All of each line but its indentation, and a leading `name =` if `is_name` accepts that. Brackets alone stay, and so
/// does the header of a declaration that starts the stretch.
pub fn values(file: &SourceFile, stretch: Span, is_name: &dyn Fn(&str) -> bool) -> Vec<Span> {
    let mut blocks = file.body.ancestors(Span::empty(stretch.start + 1)).into_iter();
    let header = blocks.find_map(|node| match node {
        Node::Block(block) if file.kind == FileKind::Config && !file.is_json && !block.labels.is_empty() => {
            Some(block.header().end)
        }
        _ => None,
    });
    let rest = Span { start: header.unwrap_or(stretch.start).min(stretch.end), ..stretch };
    let (mut hidden, mut start) = (Vec::new(), rest.start as usize);
    for line in file.slice(rest).split_inclusive('\n') {
        let content = line.trim_end();
        let code = content.trim_start_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
        let value = after_name(code, is_name).unwrap_or(code);
        if !value.chars().all(|it| it.is_whitespace() || "{}[](),".contains(it)) {
            hidden.push(Span::new(start + content.len() - value.len(), start + content.len()));
        }
        start += line.len();
    }
    hidden
}

fn after_name<'t>(line: &'t str, is_name: &dyn Fn(&str) -> bool) -> Option<&'t str> {
    let (name, value) = match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once("\":")?,
        None => line.split_once('=').map(|(name, value)| (name.trim_end(), value))?,
    };
    // A line of base64 ends in `=` too.
    let has_value = !value.is_empty() && !value.starts_with('=');
    (has_value && is_identifier(name) && is_name(name)).then(|| value.trim_start())
}
