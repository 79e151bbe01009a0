//! Between byte offsets and a client's lines and columns.

use ropey::Rope;
use tower_lsp::lsp_types::{Position, Range};

use crate::diagnostic::Span;

/// The unit in which a client counts columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    pub fn len(self, text: &str) -> u32 {
        match self {
            Self::Utf8 => text.len() as u32,
            Self::Utf16 => text.encode_utf16().count() as u32,
        }
    }
}

#[derive(Clone)]
pub struct Lines {
    /// The text as the editor has it.
    rope: Rope,
    /// The length of a byte order mark that the file has and the editor will not show.
    hidden: usize,
    encoding: Encoding,
}

impl Lines {
    pub fn of_buffer(rope: Rope, encoding: Encoding) -> Self {
        Self { rope, hidden: 0, encoding }
    }

    pub fn of_file(text: &str, encoding: Encoding) -> Self {
        let shown = text.strip_prefix('\u{feff}').unwrap_or(text);
        Self { rope: Rope::from_str(shown), hidden: text.len() - shown.len(), encoding }
    }

    pub fn position(&self, offset: u32) -> Position {
        let rope = &self.rope;
        let byte = (offset as usize).saturating_sub(self.hidden).min(rope.len_bytes());
        let line = rope.byte_to_line(byte);
        let start = rope.line_to_byte(line);
        let units = |byte| rope.char_to_utf16_cu(rope.byte_to_char(byte));
        let is_ascii = rope.len_bytes() == rope.len_chars();
        let column =
            if is_ascii || self.encoding == Encoding::Utf8 { byte - start } else { units(byte) - units(start) };
        Position::new(line as u32, column as u32)
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    /// The index of the character at a position. One past the end of its line or of the text means that end.
    pub fn char_index(&self, position: Position) -> usize {
        let Some(line) = self.rope.get_line(position.line as usize) else { return self.rope.len_chars() };
        let ending = line.chars_at(line.len_chars()).reversed().take_while(|last| matches!(last, '\n' | '\r')).count();
        let column = position.character as usize;
        let within = match self.encoding {
            Encoding::Utf8 => line.byte_to_char(column.min(line.len_bytes() - ending)),
            Encoding::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu() - ending)),
        };
        self.rope.line_to_char(position.line as usize) + within
    }

    pub fn offset(&self, position: Position) -> u32 {
        (self.hidden + self.rope.char_to_byte(self.char_index(position))) as u32
    }

    pub fn span(&self, range: Range) -> Span {
        Span::empty(self.offset(range.start)).cover(Span::empty(self.offset(range.end)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "é😀x\r\n\u{2028}y";

    #[test]
    fn columns_count_in_the_agreed_unit() {
        for (encoding, x, y) in [(Encoding::Utf8, 6, 3), (Encoding::Utf16, 3, 1)] {
            let lines = Lines::of_buffer(TEXT.into(), encoding);
            for (offset, position) in [(6, Position::new(0, x)), (12, Position::new(1, y))] {
                assert_eq!((lines.position(offset), lines.offset(position)), (position, offset));
            }
        }
    }

    #[test]
    fn a_position_out_of_range_is_clamped_to_a_character() {
        for (encoding, inside_emoji) in [(Encoding::Utf8, 4), (Encoding::Utf16, 2)] {
            let lines = Lines::of_buffer(TEXT.into(), encoding);
            assert_eq!(lines.offset(Position::new(0, inside_emoji)), 2);
            assert_eq!(lines.offset(Position::new(0, u32::MAX)), 7);
            assert_eq!(lines.offset(Position::new(u32::MAX, 0)), 13);
        }
    }

    #[test]
    fn a_byte_order_mark_on_disk_takes_no_column() {
        let lines = Lines::of_file("\u{feff}ab", Encoding::Utf16);
        assert_eq!((lines.position(4), lines.offset(Position::new(0, 1))), (Position::new(0, 1), 4));
    }
}
