//! Editor features. They read the analysis tables and know no LSP types.
