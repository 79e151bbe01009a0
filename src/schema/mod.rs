//! The model of provider schemas and of the language's own blocks; known provider changes, as data.

mod address;
mod block;
pub mod changes;
pub mod language;
mod provider;
mod version;

pub use address::ProviderAddress;
pub use block::*;
pub use provider::*;
pub use version::{Constraints, Version};
