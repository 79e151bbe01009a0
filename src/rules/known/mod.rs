//! What no schema can tell: known provider changes and defects, and habits of particular tools.

use crate::analysis::{Analysis, Finding};

/// Rewords, replaces or adds findings. They have their general fixes already.
pub fn review(analysis: &Analysis, findings: &mut Vec<Finding>) {}
