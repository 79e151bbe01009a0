//! `# tfshape-ignore: CODE`, which silences the item that it precedes or ends.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::syntax::{self, ExprKind, Item, SourceFile};

const MARKER: &str = "tfshape-ignore:";

/// For each code, the spans in which it is silenced: sorted, and apart from each other.
#[derive(Default)]
pub struct Ignores(FxHashMap<Code, Vec<Span>>);

impl Ignores {
    pub fn of(file: &SourceFile) -> Self {
        let mut silenced: FxHashMap<Code, Vec<Span>> = FxHashMap::default();
        let top = &file.body.items;
        // Only the text round a marker is read: from the start of one top-level item to that of the next.
        let markers = memchr::memmem::find_iter(file.text.as_bytes(), MARKER).take_while(|_| !file.is_json);
        let mut nexts: Vec<usize> =
            markers.map(|at| top.partition_point(|it| it.span().start as usize <= at)).collect();
        nexts.dedup();
        for next in nexts {
            let start = next.checked_sub(1).map_or(0, |last| top[last].span().start);
            let end = top.get(next).map_or(file.body.span.end, |item| item.span().start);
            let items = Items::of(&top[next.saturating_sub(1)..top.len().min(next + 1)]);
            for (code, span) in silenced_by(file, Span { start, end }, &items) {
                silenced.entry(code).or_default().push(span);
            }
        }
        Self(silenced.into_iter().map(|(code, spans)| (code, Span::merged(spans))).collect())
    }

    pub fn silences(&self, diagnostic: &Diagnostic) -> bool {
        let start = diagnostic.location.span.start;
        let spans = self.0.get(&diagnostic.code).map_or(&[][..], Vec::as_slice);
        spans.get(spans.partition_point(|span| span.end < start)).is_some_and(|span| span.touches(start))
    }
}

/// What the comments in a stretch of code silence.
fn silenced_by(file: &SourceFile, stretch: Span, items: &Items) -> Vec<(Code, Span)> {
    let mut silenced = Vec::new();
    // Backwards, so that a run of comments knows the code that follows it.
    let (mut next_comment, mut next_code) = (usize::MAX, 0);
    for Span { start, end } in syntax::comments(file.slice(stretch)).into_iter().rev() {
        let comment = Span { start: stretch.start + start, end: stretch.start + end };
        let after = file.text.len() - file.text[comment.end as usize..].trim_start().len();
        if after != next_comment {
            next_code = after;
        }
        next_comment = comment.start as usize;
        for code in codes_in(file.slice(comment)) {
            let before = code_before(&file.text, comment.start);
            let line = if before.is_empty() { rest_of_line(&file.text, next_code) } else { before };
            silenced.push((code, items.widen(line, !before.is_empty())));
        }
    }
    silenced
}

/// The codes after the marker. What follows them is the writer's reason.
fn codes_in(comment: &str) -> impl Iterator<Item = Code> {
    let list = comment.trim_start_matches(['#', '/', '*', ' ', '\t']).strip_prefix(MARKER).unwrap_or_default();
    let words = list.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
    words.filter(|word| !word.is_empty()).map_while(Code::from_name)
}

fn line_start(text: &str, offset: u32) -> usize {
    let first_line = text.len() - text.trim_start_matches('\u{feff}').len();
    text[..offset as usize].rfind('\n').map_or(first_line.min(offset as usize), |newline| newline + 1)
}

/// What stands on its line before an offset, but for blanks and a last comma.
fn code_before(text: &str, offset: u32) -> Span {
    let code = text[line_start(text, offset)..offset as usize].trim_start();
    let start = offset as usize - code.len();
    Span::new(start, start + code.trim_end().trim_end_matches(',').len())
}

fn rest_of_line(text: &str, start: usize) -> Span {
    Span::new(start, text[start..].find('\n').map_or(text.len(), |length| start + length))
}

/// The outermost argument, block, object entry or tuple element that starts, or ends, at each offset.
#[derive(Default)]
struct Items {
    by_start: FxHashMap<u32, Span>,
    by_end: FxHashMap<u32, Span>,
}

impl Items {
    fn of(top: &[Item]) -> Self {
        let mut items = Self::default();
        top.iter().for_each(|item| items.add_item(item));
        items
    }

    fn add_item(&mut self, item: &Item) {
        self.add(item.span());
        match item {
            Item::Block(block) => block.body.items.iter().for_each(|inner| self.add_item(inner)),
            Item::Attribute(attribute) => attribute.value.walk(&mut |expr| match &expr.kind {
                ExprKind::Object(entries) => {
                    entries.iter().for_each(|entry| self.add(entry.key.span.cover(entry.value.span)))
                }
                ExprKind::Tuple(elements) => elements.iter().for_each(|element| self.add(element.span)),
                _ => {}
            }),
        }
    }

    fn add(&mut self, span: Span) {
        self.by_start.entry(span.start).or_insert(span);
        self.by_end.entry(span.end).or_insert(span);
    }

    /// A line, with the item that it starts and, if asked, the one that it ends.
    fn widen(&self, line: Span, with_ended: bool) -> Span {
        let ended = self.by_end.get(&line.end).filter(|_| with_ended);
        self.by_start.get(&line.start).into_iter().chain(ended).fold(line, |all, item| all.cover(*item))
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn parse(text: &str) -> SourceFile {
        SourceFile::parse(Path::new("/main.tf").into(), text.into())
    }

    fn unused_at(file: &SourceFile, word: &str) -> Diagnostic {
        let start = file.text.find(word).unwrap();
        Diagnostic::hint(Code::Unused, file.location(Span::new(start, start + word.len())), "")
    }

    #[test]
    fn a_comment_silences_one_item() {
        for text in [
            "# tfshape-ignore: unused\na {\n  b = QUIET\n}\nc = LOUD\n",
            "\u{feff}# tfshape-ignore: unused\r\n\r\n# why\r\na = QUIET\r\nc = LOUD",
            "a = QUIET // tfshape-ignore: duplicate, unused since it is generated\nc = LOUD\n",
            "c = LOUD\nd {}\n# tfshape-ignore: unused\na {\n  b = QUIET\n}\n",
            "c = LOUD\na { # tfshape-ignore: unused\n  b = QUIET\n}\n",
            "a = [\n  QUIET,\n] /* tfshape-ignore: unused */\nc = LOUD\n",
            "a = {\n  # tfshape-ignore: unused\n  b = [\n    QUIET,\n  ]\n  c = LOUD\n}\n",
            "a = [\n  QUIET, # tfshape-ignore: unused\n  LOUD,\n]\n",
            "a = QUIET # tfshape-ignore: unused\nb = \"# tfshape-ignore: unused\"\nc = LOUD # tfshape-ignore: syntax\n",
        ] {
            let file = parse(text);
            let ignores = Ignores::of(&file);
            assert!(ignores.silences(&unused_at(&file, "QUIET")), "{text}");
            assert!(!ignores.silences(&unused_at(&file, "LOUD")), "{text}");
        }
    }
}
