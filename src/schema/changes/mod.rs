//! Provider changes and defects that no schema can tell.
