//! The document store, loading, invalidation and snapshots.
