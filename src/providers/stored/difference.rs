//! An older release of a provider, stored as its differences from an archive of the newest.
//!
//! Each definition is compressed with the base's definition of the same type as the dictionary, so it costs only what
//! has changed, and can still be read alone.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};

use super::archive::{Archive, take_index};
use super::catalog::{Catalog, Position, Store};
use super::{Definition, KINDS};
use crate::types::Name;

/// It is followed by the patches, in its own order.
#[derive(Serialize, Deserialize)]
struct Index {
    configuration: Lengths,
    resources: [BTreeMap<Name, Lengths>; KINDS],
}

/// Both are zero where the definition is the base's.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Lengths {
    packed: usize,
    plain: usize,
}

/// `level` is Zstandard's.
#[cfg(test)]
pub fn pack_difference(definitions: &super::Definitions, base: &Catalog<Archive>, level: i32) -> io::Result<Vec<u8>> {
    let mut patches = Vec::new();
    let mut add = |definition: &Definition, in_base: Option<Position>| -> io::Result<Lengths> {
        let plain = postcard::to_stdvec(definition).map_err(io::Error::other)?;
        let dictionary = dictionary(base, in_base).map_err(io::Error::other)?;
        if plain == dictionary {
            return Ok(Lengths::default());
        }
        let packed = zstd::bulk::Compressor::with_dictionary(level, &dictionary)?.compress(&plain)?;
        patches.extend(&packed);
        Ok(Lengths { packed: packed.len(), plain: plain.len() })
    };
    let configuration = add(&definitions.configuration, Some(Position::Configuration))?;
    let mut index = Index { configuration, resources: Default::default() };
    for (kind, of_kind) in definitions.resources.iter().enumerate() {
        for (name, definition) in of_kind {
            index.resources[kind].insert(name.clone(), add(definition, base.position(kind, name))?);
        }
    }
    Ok([super::archive::packed_index(&index, level)?, patches].concat())
}

/// Reads the index alone.
pub fn open_difference(bytes: &'static [u8], base: Catalog<Archive>) -> io::Result<Catalog<Difference>> {
    let (index, mut patches): (Index, _) = take_index(bytes)?;
    let mut next = |lengths: Lengths, in_base| {
        let packed = patches.split_off(..lengths.packed).unwrap_or_default();
        Patch { in_base, packed, plain_length: lengths.plain }
    };
    let configuration = next(index.configuration, Some(Position::Configuration));
    let resources = std::array::from_fn(|kind| {
        let of_kind = index.resources[kind].iter();
        of_kind.map(|(name, lengths)| (name.clone(), next(*lengths, base.position(kind, name)))).collect()
    });
    Ok(Catalog::new(Difference { base }, configuration, resources))
}

fn dictionary(base: &Catalog<Archive>, position: Option<Position>) -> Result<Vec<u8>, String> {
    let Some(position) = position else { return Ok(Vec::new()) };
    postcard::to_stdvec(&base.read(position)?).map_err(|error| error.to_string())
}

pub struct Difference {
    base: Catalog<Archive>,
}

pub struct Patch {
    /// Nothing if the base has no such type.
    in_base: Option<Position>,
    packed: &'static [u8],
    plain_length: usize,
}

impl Store for Difference {
    type Locator = Patch;

    fn read(&self, patch: &Patch) -> Result<Definition, String> {
        if let Some(position) = patch.in_base.filter(|_| patch.plain_length == 0) {
            return self.base.read(position);
        }
        let plain = zstd::bulk::Decompressor::with_dictionary(&dictionary(&self.base, patch.in_base)?)
            .and_then(|mut decompressor| decompressor.decompress(patch.packed, patch.plain_length));
        postcard::from_bytes(&plain.map_err(|error| error.to_string())?).map_err(|error| error.to_string())
    }
}
