//! The bodies of a file in a dialect, whose names are its own affair.

use std::sync::Arc;

use super::items::Contents;
use super::{Binder, Bound};
use crate::module::InFile;
use crate::schema::BlockSchema;
use crate::syntax::{Block, SourceFile};

/// What a kind of file may hold.
#[derive(Clone, Copy)]
pub struct Grammar {
    pub schema: &'static Arc<BlockSchema>,
    /// The top-level blocks whose label may be left out.
    pub unlabelled: &'static [&'static str],
}

impl Binder<'_> {
    pub fn dialect_files<'f>(mut self, files: impl Iterator<Item = (&'f Arc<SourceFile>, Grammar)>) -> Bound {
        for (file, Grammar { schema, unlabelled }) in files {
            let is_bare = |block: &&Arc<Block>| block.labels.is_empty() && unlabelled.contains(&&*block.kind.name);
            let mut contents = Contents::of_file(file);
            contents.items.retain(|(_, item)| item.as_block().filter(is_bare).is_none());
            let sorted = self.language(&contents, schema);
            let bare = file.body.blocks().filter(is_bare).map(|block| InFile::new(file, block));
            sorted.all_blocks().cloned().chain(bare).for_each(|block| self.dialect_block(&block, schema));
        }
        self.finish()
    }

    fn dialect_block(&mut self, block: &InFile<Block>, parent: &BlockSchema) {
        let Some(schema) = parent.block(&block.node.kind.name) else { return };
        self.nested(block, parent).all_blocks().for_each(|nested| self.dialect_block(nested, &schema.body));
    }
}
