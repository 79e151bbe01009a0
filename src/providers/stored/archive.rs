//! The binary form of one provider's schema, in the bundle and in the cache.
//!
//! Definitions are compressed in chunks: a chunk is large enough to share the words that neighbouring types have in
//! common, and small enough to unpack for the sake of one of them.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io;
use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zstd::bulk::Decompressor;

use super::catalog::{Catalog, Store};
use super::{Definition, Definitions, KINDS};
use crate::types::Name;

const CHUNK_BYTES: usize = 32 << 10;

/// The archive is this, compressed and preceded by its length, and then the chunks.
#[derive(Serialize, Deserialize)]
struct Index {
    chunks: Vec<Chunk>,
    configuration: ChunkOffset,
    /// Sorted by name.
    resources: [Vec<(Name, ChunkOffset)>; KINDS],
}

#[derive(Serialize, Deserialize)]
struct Chunk {
    packed: Range<usize>,
    length: usize,
}

#[derive(Serialize, Deserialize)]
pub struct ChunkOffset {
    chunk: u32,
    offset: u32,
}

/// `level` is Zstandard's.
pub fn pack(definitions: &Definitions, level: i32) -> io::Result<Vec<u8>> {
    let mut plain: Vec<Vec<u8>> = Vec::new();
    let mut add = |definition: &Definition| -> io::Result<ChunkOffset> {
        let bytes = postcard::to_stdvec(definition).map_err(io::Error::other)?;
        if plain.last().is_none_or(|chunk| chunk.len() + bytes.len() > CHUNK_BYTES) {
            plain.push(Vec::new());
        }
        let chunk = plain.len() - 1;
        let offset = plain[chunk].len();
        plain[chunk].extend(bytes);
        Ok(ChunkOffset { chunk: chunk as u32, offset: offset as u32 })
    };
    let mut index =
        Index { chunks: Vec::new(), configuration: add(&definitions.configuration)?, resources: Default::default() };
    for (of_kind, locators) in definitions.resources.iter().zip(&mut index.resources) {
        for (name, definition) in of_kind {
            locators.push((name.clone(), add(definition)?));
        }
    }

    let mut compressor = zstd::bulk::Compressor::new(level)?;
    let mut chunks = Vec::new();
    for chunk in plain {
        let start = chunks.len();
        chunks.extend(compressor.compress(&chunk)?);
        index.chunks.push(Chunk { packed: start..chunks.len(), length: chunk.len() });
    }
    Ok([packed_index(&index, level)?, chunks].concat())
}

pub(super) fn packed_index(index: &impl Serialize, level: i32) -> io::Result<Vec<u8>> {
    let index = zstd::bulk::compress(&postcard::to_stdvec(index).map_err(io::Error::other)?, level)?;
    postcard::to_stdvec(&index).map_err(io::Error::other)
}

/// The index that [`packed_index`] wrote, and what follows it.
pub(super) fn take_index<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<(T, &[u8])> {
    let (index, rest) = postcard::take_from_bytes::<&[u8]>(bytes).map_err(io::Error::other)?;
    Ok((postcard::from_bytes(&zstd::decode_all(index)?).map_err(io::Error::other)?, rest))
}

/// Reads the index alone.
pub fn open(bytes: Cow<'static, [u8]>) -> io::Result<Catalog<Archive>> {
    let (index, rest): (Index, _) = take_index(&bytes)?;
    let archive = Archive { chunks: index.chunks, start: bytes.len() - rest.len(), bytes };
    Ok(Catalog::new(archive, index.configuration, index.resources))
}

pub struct Archive {
    chunks: Vec<Chunk>,
    /// Where the chunks start in `bytes`.
    start: usize,
    bytes: Cow<'static, [u8]>,
}

impl Store for Archive {
    type Locator = ChunkOffset;

    fn read(&self, locator: &ChunkOffset) -> Result<Definition, String> {
        thread_local! {
            /// Making one takes half as long as unpacking a chunk.
            static UNPACKER: RefCell<Decompressor<'static>> = RefCell::default();
        }
        let read = || {
            let chunk = self.chunks.get(locator.chunk as usize)?;
            let packed = self.bytes[self.start..].get(chunk.packed.clone())?;
            let plain = UNPACKER.with_borrow_mut(|unpacker| unpacker.decompress(packed, chunk.length)).ok()?;
            postcard::from_bytes(plain.get(locator.offset as usize..)?).ok()
        };
        read().ok_or_else(|| "its archive cannot be unpacked".to_owned())
    }
}
