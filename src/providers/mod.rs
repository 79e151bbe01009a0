//! Finding schemas: files, installed binaries, the cache and the bundle.
