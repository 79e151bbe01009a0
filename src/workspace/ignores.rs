//! `# tfshape-ignore: CODE`, which silences the item that it precedes or ends.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::syntax::{self, Body, ExprKind, Item, SourceFile};

const MARKER: &str = "tfshape-ignore:";

/// For each code, the spans in which it is silenced: sorted, and apart from each other.
#[derive(Default)]
pub struct Ignores(FxHashMap<Code, Vec<Span>>);

impl Ignores {
    pub fn of(file: &SourceFile) -> Self {
        if file.is_json || memchr::memmem::find(file.text.as_bytes(), MARKER.as_bytes()).is_none() {
            return Self::default();
        }
        let items = Items::of(&file.body);
        let mut silenced: FxHashMap<Code, Vec<Span>> = FxHashMap::default();
        // Backwards, so that a run of comments knows the code that follows it.
        let (mut next_comment, mut next_code) = (usize::MAX, 0);
        for comment in syntax::comments(&file.text).into_iter().rev() {
            let after = file.text.len() - file.text[comment.end as usize..].trim_start().len();
            if after != next_comment {
                next_code = after;
            }
            next_comment = comment.start as usize;
            for code in codes_in(file.slice(comment)) {
                let before = code_before(&file.text, comment.start);
                let line = if before.is_empty() { rest_of_line(&file.text, next_code) } else { before };
                silenced.entry(code).or_default().push(items.widen(line, !before.is_empty()));
            }
        }
        for spans in silenced.values_mut() {
            spans.sort();
            spans.dedup_by(|next, kept| {
                let joins = next.start <= kept.end;
                if joins {
                    *kept = kept.cover(*next);
                }
                joins
            });
        }
        Self(silenced)
    }

    pub fn silences(&self, diagnostic: &Diagnostic) -> bool {
        let start = diagnostic.location.span.start;
        let spans = self.0.get(&diagnostic.code).map_or(&[][..], Vec::as_slice);
        spans.get(spans.partition_point(|span| span.end < start)).is_some_and(|span| span.touches(start))
    }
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
    fn of(body: &Body) -> Self {
        let mut items = Self::default();
        items.add_body(body);
        body.walk(&mut |expr| match &expr.kind {
            ExprKind::Object(entries) => {
                entries.iter().for_each(|entry| items.add(entry.key.span.cover(entry.value.span)))
            }
            ExprKind::Tuple(elements) => elements.iter().for_each(|element| items.add(element.span)),
            _ => {}
        });
        items
    }

    fn add_body(&mut self, body: &Body) {
        for item in &body.items {
            self.add(item.span());
            if let Item::Block(block) = item {
                self.add_body(&block.body);
            }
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
