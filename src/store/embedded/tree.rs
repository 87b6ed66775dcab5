//! A sorted map, packed into pages. An update never touches a page in use: it writes new ones, up to a new root.
//!
//! sled's time, memory and recovery all grow with its number of keys, so one sled key holds a page of ours. And since
//! every link carries its page's checksum, a read that starts at the root proves its answer, "absent" included.

use super::error::Result;
use super::page::{self, Entries, Entry, Page};
use super::pages::{Link, Pages};

#[derive(Clone, Copy, Default)]
pub struct Tree {
    pub root: Option<Link>,
    pub next_page_id: u64,
}

impl Tree {
    /// Visits the entries that have the keys of `wanted`, which is sorted.
    pub fn get(&self, pages: &Pages, wanted: &[Entry], mut visit: impl FnMut(Entry)) -> Result<()> {
        self.root.map_or(Ok(()), |root| get(pages, root, wanted, &mut visit))
    }

    /// Visits entries in order, starting at `from`, until `visit` returns false.
    pub fn scan(&self, pages: &Pages, from: &[u8], mut visit: impl FnMut(Entry) -> bool) -> Result<()> {
        self.root.map_or(Ok(()), |root| scan(pages, root, from, &mut visit).map(drop))
    }

    /// Applies sorted changes, in which an empty value removes its key. New pages take their ids from `spare` first.
    /// Returns the new tree, and the ids of the pages that only the old one uses.
    pub fn update(&self, pages: &Pages, changes: &[Entry], spare: &mut Vec<u64>) -> Result<(Self, Vec<u64>)> {
        let mut update = Update { pages, spare, next_page_id: self.next_page_id, replaced: Vec::new() };
        let top = match self.root {
            Some(root) => update.apply(root, changes)?,
            None => Some(update.write(true, &merge(&[], changes))?),
        };
        let Some(mut top) = top else { return Ok((*self, Vec::new())) };
        while let links @ [_, _, ..] = top.list().as_slice() {
            top = update.write(false, links)?;
        }
        let root = top.list().first().map(|(_, link)| page::parse_link(link)).transpose()?;
        Ok((Self { root, next_page_id: update.next_page_id }, update.replaced))
    }
}

fn load(pages: &Pages, link: Link) -> Result<Page> {
    Page::parse(&pages.get(link)?).ok_or_else(page::malformed)
}

fn get(pages: &Pages, link: Link, wanted: &[Entry], visit: &mut impl FnMut(Entry)) -> Result<()> {
    if wanted.is_empty() {
        return Ok(());
    }
    let page = load(pages, link)?;
    for ((key, value), wanted) in deal(&page.entries.list(), wanted) {
        if !page.is_leaf {
            get(pages, page::parse_link(value)?, wanted, visit)?;
        } else if wanted.iter().any(|(wanted, _)| *wanted == key) {
            visit((key, value));
        }
    }
    Ok(())
}

/// Returns whether the visitor wants more.
fn scan(pages: &Pages, link: Link, from: &[u8], visit: &mut impl FnMut(Entry) -> bool) -> Result<bool> {
    let page = load(pages, link)?;
    let entries = page.entries.list();
    if page.is_leaf {
        return Ok(entries.into_iter().skip_while(|(key, _)| *key < from).all(visit));
    }
    let first = entries.partition_point(|(key, _)| *key <= from).saturating_sub(1);
    for (_, child) in &entries[first..] {
        if !scan(pages, page::parse_link(child)?, from, visit)? {
            return Ok(false);
        }
    }
    Ok(true)
}

struct Update<'a> {
    pages: &'a Pages,
    spare: &'a mut Vec<u64>,
    next_page_id: u64,
    replaced: Vec<u64>,
}

impl Update<'_> {
    /// What takes this page's place in its parent, or `None` if the changes leave it as it is.
    fn apply(&mut self, link: Link, changes: &[Entry]) -> Result<Option<Entries>> {
        if changes.is_empty() {
            return Ok(None);
        }
        let page = load(self.pages, link)?;
        let old = page.entries.list();
        let children = (!page.is_leaf).then(|| self.apply_below(&old, changes)).transpose()?;
        let new = children.as_ref().map_or_else(|| merge(&old, changes), Entries::list);
        if new == old {
            return Ok(None);
        }
        self.replaced.push(link.id);
        self.write(page.is_leaf, &new).map(Some)
    }

    fn apply_below(&mut self, children: &[Entry], changes: &[Entry]) -> Result<Entries> {
        let mut new = Entries::default();
        for (child, changes) in deal(children, changes) {
            match self.apply(page::parse_link(child.1)?, changes)? {
                Some(replacements) => replacements.list().into_iter().for_each(|child| new.push_entry(child)),
                None => new.push_entry(child),
            }
        }
        Ok(new)
    }

    /// Writes as many pages as the entries need, and returns their parent's entries for them.
    fn write(&mut self, is_leaf: bool, entries: &[Entry]) -> Result<Entries> {
        let mut links = Entries::default();
        for entries in page::split(entries) {
            let id = self.spare.pop().unwrap_or(self.next_page_id);
            self.next_page_id = self.next_page_id.max(id + 1);
            let link = self.pages.put(id, &Page::encode(is_leaf, entries))?;
            links.push(&[entries[0].0], |out| page::put_link(out, link));
        }
        Ok(links)
    }
}

/// Deals sorted items out to a page's children: one slice, perhaps empty, for each.
fn deal<'a>(children: &[Entry<'a>], mut items: &'a [Entry]) -> impl Iterator<Item = (Entry<'a>, &'a [Entry<'a>])> {
    children.iter().enumerate().map(move |(index, &child)| {
        let next = children.get(index + 1);
        let (share, rest) = items.split_at(next.map_or(items.len(), |(first, _)| count_below(items, first)));
        items = rest;
        (child, share)
    })
}

fn merge<'a>(mut old: &[Entry<'a>], changes: &[Entry<'a>]) -> Vec<Entry<'a>> {
    let mut merged = Vec::with_capacity(old.len() + changes.len());
    for &(key, value) in changes {
        let (before, rest) = old.split_at(count_below(old, key));
        merged.extend_from_slice(before);
        merged.extend((!value.is_empty()).then_some((key, value)));
        old = if rest.first().is_some_and(|(old_key, _)| *old_key == key) { &rest[1..] } else { rest };
    }
    merged.extend_from_slice(old);
    merged
}

/// Callers consume all that this counts, so stepping costs less than searching.
fn count_below(entries: &[Entry], bound: &[u8]) -> usize {
    entries.iter().take_while(|(key, _)| *key < bound).count()
}
