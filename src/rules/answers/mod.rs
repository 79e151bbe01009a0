//! Turns the answers of providers' own validators into diagnostics.
