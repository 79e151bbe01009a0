//! Text where a structure is wanted, a structure where text is, and text that lacks its quotes.

mod bare_word;
mod decode;
mod encode;

pub use bare_word::{is_blank, quote_bare_word};
pub use decode::{decoder, from_text, is_plural, known_text, may_hold_several, one_or_zero, text_of_variable};
pub use encode::{interpolated, to_text};
