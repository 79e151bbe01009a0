//! Span edits that keep comments and layout: one file per rewrite.
