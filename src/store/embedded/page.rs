//! One page of the tree: sorted entries, each key stored as what it adds to the one before.

use bytes::{Buf, BufMut, Bytes};

use super::codec::{put_bytes, put_number, take_bytes, take_number};
use super::error::{Error, Result};
use super::pages::Link;

/// sled rewrites and caches some ten pages as a unit, so larger ones cost more than they save.
const TARGET_BYTES: usize = 2048;

pub type Entry = (Bytes, Bytes);

pub struct Page {
    /// A leaf holds the tree's entries. Any other page holds a link to each child, under the child's first key.
    pub is_leaf: bool,
    pub entries: Vec<Entry>,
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

    pub fn parse(bytes: &Bytes) -> Option<Self> {
        let (&kind, mut rest) = bytes.split_first()?;
        let (mut keys, mut previous, mut parts) = (Vec::with_capacity(2 * bytes.len()), 0, Vec::new());
        while !rest.is_empty() {
            let start = keys.len();
            let shared = usize::try_from(take_number(&mut rest)?).ok().filter(|&shared| shared <= start - previous)?;
            keys.extend_from_within(previous..previous + shared);
            keys.extend_from_slice(take_bytes(&mut rest)?);
            parts.push((start..keys.len(), take_bytes(&mut rest)?));
            previous = start;
        }
        let keys = Bytes::from(keys);
        let entries = parts.into_iter().map(|(key, value)| (keys.slice(key), bytes.slice_ref(value))).collect();
        Some(Self { is_leaf: kind == 1, entries })
    }

    /// The child whose range holds `key`.
    pub fn child_for(&self, key: &[u8]) -> usize {
        self.entries.partition_point(|(first, _)| first.as_ref() <= key).saturating_sub(1)
    }

    /// Deals sorted items out to the children: one slice, perhaps empty, for each.
    pub fn deal<'a, T>(
        &'a self,
        mut items: &'a [T],
        key: impl Fn(&T) -> &Bytes,
    ) -> impl Iterator<Item = (&'a Entry, &'a [T])> {
        self.entries.iter().enumerate().map(move |(index, child)| {
            let next = self.entries.get(index + 1);
            let count = next.map_or(items.len(), |(first, _)| items.partition_point(|item| key(item) < first));
            let (share, rest) = items.split_at(count);
            items = rest;
            (child, share)
        })
    }
}

/// Cuts entries into pages of about equal size. All but the last have two or more, so that a tree always narrows.
pub fn split(entries: &[Entry]) -> Vec<&[Entry]> {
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
    let shared = |pair: &[Entry]| pair[0].0.iter().zip(pair[1].0.iter()).take_while(|(a, b)| a == b).count();
    std::iter::once(0).chain(entries.windows(2).map(shared))
}

pub fn encode_link(link: Link) -> Bytes {
    let mut out = Vec::new();
    put_number(&mut out, link.id);
    out.put_u32_le(link.checksum);
    out.into()
}

pub fn parse_link(mut input: &[u8]) -> Result<Link> {
    let mut parse = || Some(Link { id: take_number(&mut input)?, checksum: input.try_get_u32_le().ok()? });
    parse().ok_or_else(malformed)
}

pub fn malformed() -> Error {
    Error::Heads("a page is malformed".into())
}
