//! A sorted map, packed into pages that never change: an update writes new pages, up to a new root.
//!
//! sled's time, memory and recovery all grow with its number of keys, so one sled key holds a page of ours. And since
//! every link carries its page's checksum, a read that starts at the root proves its answer, "absent" included.

use bytes::Bytes;

use super::error::Result;
use super::page::{self, Entry, Page};
use super::pages::{Link, Pages};

/// A key with its new value, or with `None` to remove it.
pub type Change = (Bytes, Option<Bytes>);

#[derive(Clone, Copy, Default)]
pub struct Tree {
    pub root: Option<Link>,
    pub next_page_id: u64,
}

impl Tree {
    /// The entries that exist for `keys`, which are sorted.
    pub fn get(&self, pages: &Pages, keys: &[Bytes]) -> Result<Vec<Entry>> {
        let mut found = Vec::new();
        if let Some(root) = self.root.filter(|_| !keys.is_empty()) {
            get(pages, root, keys, &mut found)?;
        }
        Ok(found)
    }

    /// Visits entries in order, starting at `from`, until `visit` returns false.
    pub fn scan(&self, pages: &Pages, from: &[u8], mut visit: impl FnMut(Entry) -> bool) -> Result<()> {
        self.root.map_or(Ok(()), |root| scan(pages, root, from, &mut visit).map(drop))
    }

    /// Applies sorted changes. Returns the new tree, and the ids of the pages that only the old one uses.
    pub fn update(&self, pages: &Pages, changes: &[Change]) -> Result<(Self, Vec<u64>)> {
        let mut update = Update { pages, next_page_id: self.next_page_id, replaced: Vec::new() };
        let top = match self.root {
            Some(root) => update.apply(root, changes)?,
            None => Some(update.write(true, &merge(&[], changes))?),
        };
        let Some(mut top) = top else { return Ok((*self, Vec::new())) };
        while top.len() > 1 {
            top = update.write(false, &top)?;
        }
        let root = top.first().map(|(_, link)| page::parse_link(link)).transpose()?;
        Ok((Self { root, next_page_id: update.next_page_id }, update.replaced))
    }
}

fn load(pages: &Pages, link: Link) -> Result<Page> {
    Page::parse(&pages.get(link)?).ok_or_else(page::malformed)
}

fn get(pages: &Pages, link: Link, keys: &[Bytes], found: &mut Vec<Entry>) -> Result<()> {
    let page = load(pages, link)?;
    for (entry, keys) in page.deal(keys, |key| key).filter(|(_, keys)| !keys.is_empty()) {
        if !page.is_leaf {
            get(pages, page::parse_link(&entry.1)?, keys, found)?;
        } else if keys.binary_search(&entry.0).is_ok() {
            found.push(entry.clone());
        }
    }
    Ok(())
}

/// Returns whether the visitor wants more.
fn scan(pages: &Pages, link: Link, from: &[u8], visit: &mut impl FnMut(Entry) -> bool) -> Result<bool> {
    let page = load(pages, link)?;
    if page.is_leaf {
        return Ok(page.entries.into_iter().skip_while(|(key, _)| key.as_ref() < from).all(visit));
    }
    for (_, child) in &page.entries[page.child_for(from)..] {
        if !scan(pages, page::parse_link(child)?, from, visit)? {
            return Ok(false);
        }
    }
    Ok(true)
}

struct Update<'a> {
    pages: &'a Pages,
    next_page_id: u64,
    replaced: Vec<u64>,
}

impl Update<'_> {
    /// What takes this page's place in its parent, or `None` if the changes leave it as it is.
    fn apply(&mut self, link: Link, changes: &[Change]) -> Result<Option<Vec<Entry>>> {
        if changes.is_empty() {
            return Ok(None);
        }
        let page = load(self.pages, link)?;
        let entries = if page.is_leaf { merge(&page.entries, changes) } else { self.apply_below(&page, changes)? };
        if entries == page.entries {
            return Ok(None);
        }
        self.replaced.push(link.id);
        self.write(page.is_leaf, &entries).map(Some)
    }

    fn apply_below(&mut self, page: &Page, changes: &[Change]) -> Result<Vec<Entry>> {
        let mut children = Vec::with_capacity(page.entries.len());
        for (child, changes) in page.deal(changes, |(key, _)| key) {
            match self.apply(page::parse_link(&child.1)?, changes)? {
                Some(replacements) => children.extend(replacements),
                None => children.push(child.clone()),
            }
        }
        Ok(children)
    }

    /// Writes as many pages as the entries need, and returns their parent's entries for them.
    fn write(&mut self, is_leaf: bool, entries: &[Entry]) -> Result<Vec<Entry>> {
        let mut links = Vec::new();
        for entries in page::split(entries) {
            let link = self.pages.put(self.next_page_id, &Page::encode(is_leaf, entries))?;
            self.next_page_id += 1;
            links.push((Bytes::copy_from_slice(&entries[0].0), page::encode_link(link)));
        }
        Ok(links)
    }
}

fn merge(mut old: &[Entry], changes: &[Change]) -> Vec<Entry> {
    let mut merged = Vec::with_capacity(old.len() + changes.len());
    for (key, value) in changes {
        let (before, rest) = old.split_at(old.partition_point(|(old_key, _)| old_key < key));
        merged.extend_from_slice(before);
        merged.extend(value.clone().map(|value| (key.clone(), value)));
        old = if rest.first().is_some_and(|(old_key, _)| old_key == key) { &rest[1..] } else { rest };
    }
    merged.extend_from_slice(old);
    merged
}
