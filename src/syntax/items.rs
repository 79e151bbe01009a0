//! The items of a body. An edit moves every block after it, so their insides are moved only when they are read.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};

use super::spans::Mover;
use super::tree::{Attribute, Block, Body, Ident, Item};

#[derive(Clone, Default)]
pub struct Items {
    placed: OnceLock<Vec<Item>>,
    /// The block that was parsed with these items, and how far they have moved since.
    origin: Option<(Arc<Block>, i32)>,
}

impl Items {
    /// The same items, but their spans may be those of an earlier text. It saves moving them where no span is needed.
    pub fn unplaced(&self) -> &[Item] {
        match &self.origin {
            Some((origin, _)) => &origin.body.items,
            None => self,
        }
    }
}

impl Item {
    /// Only what lies at `from` or later moves: in JSON, a block may share its kind and labels with earlier ones.
    pub(super) fn moved(&self, from: u32, by: i32) -> Item {
        let mover = Mover(|offset: u32| if offset < from { offset } else { offset.wrapping_add_signed(by) });
        let span = |mut span| {
            mover.span(&mut span);
            span
        };
        let ident = |ident: &Ident| Ident { name: ident.name.clone(), span: span(ident.span) };
        match self {
            _ if by == 0 => self.clone(),
            Item::Attribute(old) => {
                let mut value = old.value.clone();
                mover.expr(&mut value);
                Item::Attribute(Arc::new(Attribute { name: ident(&old.name), value, span: span(old.span) }))
            }
            Item::Block(old) => {
                let (origin, so_far) = old.body.items.origin.clone().unwrap_or_else(|| (old.clone(), 0));
                let items = Items { placed: OnceLock::new(), origin: Some((origin, so_far + by)) };
                Item::Block(Arc::new(Block {
                    kind: ident(&old.kind),
                    labels: old.labels.iter().map(ident).collect(),
                    body: Body { items, span: span(old.body.span), damaged: old.body.damaged },
                    span: span(old.span),
                }))
            }
        }
    }
}

impl Deref for Items {
    type Target = Vec<Item>;

    fn deref(&self) -> &Vec<Item> {
        self.placed.get_or_init(|| match &self.origin {
            Some((origin, by)) => origin.body.items.iter().map(|item| item.moved(0, *by)).collect(),
            None => Vec::new(),
        })
    }
}

impl DerefMut for Items {
    fn deref_mut(&mut self) -> &mut Vec<Item> {
        if self.placed.get().is_none() || self.origin.is_some() {
            *self = self.to_vec().into();
        }
        self.placed.get_mut().expect("they were placed above")
    }
}

impl From<Vec<Item>> for Items {
    fn from(items: Vec<Item>) -> Self {
        Self { placed: items.into(), origin: None }
    }
}

impl<'a> IntoIterator for &'a Items {
    type Item = &'a Item;
    type IntoIter = std::slice::Iter<'a, Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for Items {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for Items {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::syntax::SourceFile;

    #[test]
    fn a_moved_block_is_placed_only_when_its_spans_are_asked_for() {
        let text = format!("{}\nblock {{\n  a = 1\n}}\n{}", " ".repeat(40), " ".repeat(40));
        let file = SourceFile::parse(Path::new("/main.tf").into(), text.as_str().into());
        let moved = file.reparse(format!("#{text}").into()).reparse(format!("###{text}").into());
        let (before, after) = (&file.body.blocks().next().unwrap().body, &moved.body.blocks().next().unwrap().body);
        assert_eq!(after.items.unplaced(), &before.items[..]);
        assert!(after.items.placed.get().is_none());
        assert_eq!(after.items[0].span().start, before.items[0].span().start + 3);
    }
}
