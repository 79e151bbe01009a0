//! The schemas of the language's own blocks.
