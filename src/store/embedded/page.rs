//! One page of the tree: sorted entries, each key stored as what it adds to the one before.

use bytes::{Buf, BufMut};

use super::codec::{put_bytes, put_number, take_bytes, take_number};
use super::error::{Error, Result};
use super::pages::Link;

/// sled rewrites and caches some ten pages as a unit, so larger ones cost more than they save.
const TARGET_BYTES: usize = 2048;

/// A key and its value.
pub type Entry<'a> = (&'a [u8], &'a [u8]);

/// Owns entries, all in one allocation.
#[derive(Default)]
pub struct Entries {
    bytes: Vec<u8>,
    /// Where each entry's key and value end.
    ends: Vec<(usize, usize)>,
}

impl Entries {
    /// Adds the key that `key_parts` spell, and the value that `put_value` writes.
    pub fn push(&mut self, key_parts: &[&[u8]], put_value: impl FnOnce(&mut Vec<u8>)) {
        key_parts.iter().for_each(|part| self.bytes.extend_from_slice(part));
        let key_end = self.bytes.len();
        put_value(&mut self.bytes);
        self.ends.push((key_end, self.bytes.len()));
    }

    pub fn push_entry(&mut self, (key, value): Entry) {
        self.push(&[key], |out| out.extend_from_slice(value));
    }

    pub fn list(&self) -> Vec<Entry<'_>> {
        let mut start = 0;
        let entry = |&(key_end, end): &(usize, usize)| {
            (&self.bytes[std::mem::replace(&mut start, end)..key_end], &self.bytes[key_end..end])
        };
        self.ends.iter().map(entry).collect()
    }

    pub fn sorted(&self) -> Vec<Entry<'_>> {
        let mut list = self.list();
        list.sort_by_key(|(key, _)| *key);
        list
    }
}

pub struct Page {
    /// A leaf holds the tree's entries. Any other page holds a link to each child, under the child's first key.
    pub is_leaf: bool,
    pub entries: Entries,
}

impl Page {
    pub fn encode(is_leaf: bool, entries: &[Entry]) -> Vec<u8> {
        let mut out = Vec::with_capacity(2 * TARGET_BYTES);
        out.push(is_leaf.into());
        for (shared, (key, value)) in shared_lengths(entries).zip(entries) {
            put_number(&mut out, shared as u64);
            put_bytes(&mut out, &key[shared..]);
            put_bytes(&mut out, value);
        }
        out
    }

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let (&kind, mut rest) = bytes.split_first()?;
        let mut entries = Entries { bytes: Vec::with_capacity(4 * TARGET_BYTES), ends: Vec::with_capacity(128) };
        let mut key = Vec::new();
        while !rest.is_empty() {
            key.truncate(take_number(&mut rest)?.try_into().ok()?);
            key.extend_from_slice(take_bytes(&mut rest)?);
            entries.push_entry((&key, take_bytes(&mut rest)?));
        }
        Some(Self { is_leaf: kind == 1, entries })
    }
}

/// Cuts entries into pages of about equal size. All but the last have two or more, so that a tree always narrows.
pub fn split<'a>(entries: &'a [Entry]) -> Vec<&'a [Entry<'a>]> {
    let size = |(shared, (key, value)): (usize, &Entry)| 3 + key.len() - shared + value.len();
    let sizes: Vec<usize> = shared_lengths(entries).zip(entries).map(size).collect();
    let total_bytes: usize = sizes.iter().sum();
    let page_bytes = total_bytes.div_ceil(total_bytes.div_ceil(TARGET_BYTES).max(1));
    let (mut pages, mut start, mut filled_bytes) = (Vec::new(), 0, 0);
    for (index, size) in sizes.into_iter().enumerate() {
        filled_bytes += size;
        if (filled_bytes >= page_bytes && index > start) || index + 1 == entries.len() {
            pages.push(&entries[start..=index]);
            (start, filled_bytes) = (index + 1, 0);
        }
    }
    pages
}

/// How many leading bytes each key has in common with the one before.
fn shared_lengths(entries: &[Entry]) -> impl Iterator<Item = usize> {
    let shared = |pair: &[Entry]| pair[0].0.iter().zip(pair[1].0).take_while(|(a, b)| a == b).count();
    std::iter::once(0).chain(entries.windows(2).map(shared))
}

pub fn put_link(out: &mut Vec<u8>, link: Link) {
    put_number(out, link.id);
    out.put_u32_le(link.checksum);
}

pub fn parse_link(mut input: &[u8]) -> Result<Link> {
    let mut parse = || Some(Link { id: take_number(&mut input)?, checksum: input.try_get_u32_le().ok()? });
    parse().ok_or_else(malformed)
}

pub fn malformed() -> Error {
    Error::Heads("a page is malformed".into())
}
