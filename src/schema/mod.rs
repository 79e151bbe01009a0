//! The model of provider schemas and of the language's own blocks; known provider changes, as data.

mod address;
mod block;
pub mod changes;
pub mod language;
mod provider;
mod standing;
mod version;

pub use address::ProviderAddress;
pub use block::*;
pub use provider::*;
pub use standing::*;
pub use version::{Constraints, Version};
