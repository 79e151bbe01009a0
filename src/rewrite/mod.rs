//! Span edits that keep comments and layout: one file per rewrite, built from a few shared pieces.
//!
//! A [`Rewrite`] collects rough changes, with `\n` and no indentation. Finishing it lays them out as `terraform fmt`
//! would in the file's own style, puts back any comment that they lost, and refuses a result that does not parse.
//! A change within one line that moves nothing aligned is taken as it is, with no such check.

mod apply;
mod builder;
mod collections;
mod comments;
mod ignore;
mod items;
mod layout;
mod lines;
mod names;
mod precedence;
mod site;
mod trace;
mod transfer;
mod values;
mod window;

mod equals_sign;
mod fold_blocks;
mod key_value;
mod to_argument;
mod to_blocks;
mod to_dynamic;
mod unroll_dynamic;

pub use apply::{apply, compatible, splice};
pub use builder::{Confidence, Proposal, Rewrite, offer};
pub use comments::{Margins, Notes, attached};
pub use fold_blocks::fold_blocks;
pub use ignore::ignore;
pub use key_value::{KEY_NAMES, VALUE_NAMES, is_listing, json_map, map_like_block};
pub use layout::laid_out;
pub use names::{content_of, free_uses_in, fresh_name, iterator_of};
pub use precedence::Precedence;
pub use site::Site;
pub use to_argument::blocks_to_argument;
pub use to_blocks::argument_to_blocks;
pub use trace::Read;
pub use transfer::{replace_items, text_of_items};
pub use unroll_dynamic::unroll_dynamic;
pub use values::{constraint, object_key, placeholder};
