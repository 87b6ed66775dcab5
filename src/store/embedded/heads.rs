//! The state as of one frame of the journal, kept in sled. It can always be made again from the journal.

use std::path::PathBuf;

use bytes::Bytes;
use foldhash::HashMap;

use super::batch::Batch;
use super::error::{Error, Result};
use super::files;
use super::frame::Mark;
use super::journal::Journal;
use super::layout::{self, Space};
use super::lock::Lock;
use super::marker::Marker;
use super::page::{Entries, Entry};
use super::pages::{self, Pages};
use super::reader::Reader;
use super::tree::Tree;

pub struct Heads {
    lock: Lock,
    dir: PathBuf,
    pages: Pages,
    marker: Marker,
    /// What the last checkpoint replaced, for the next to overwrite: sled reclaims little space from removed keys.
    spare_pages: Vec<u64>,
    /// While a tree is pinned, the pages that have been replaced since, some of which it uses.
    held_pages: Option<Vec<u64>>,
}

/// A batch that is in sled and named by the marker, but that readers do not see yet.
pub struct Checkpoint {
    marker: Marker,
    replaced_pages: Vec<u64>,
    unused_pages: Vec<u64>,
}

impl Heads {
    pub fn open(lock: Lock, dir: PathBuf, marker: Marker) -> Result<Self> {
        // From here on sled may write, so a power loss must not find the marker saying that all is synced.
        let marker = Marker::in_use(marker.last, marker.tree);
        marker.write(&lock, &dir)?;
        files::sync(&Marker::path(&dir))?;
        Ok(Self { pages: Pages::open(&lock, &dir)?, lock, dir, marker, spare_pages: Vec::new(), held_pages: None })
    }

    /// Throws away whatever `dir` holds, and replays the journal as far as `until`.
    pub fn build(dir: PathBuf, journal: &Journal, until: Mark, batch_bytes: u64) -> Result<Self> {
        journal.lock.remove_dir(&dir)?;
        journal.lock.create_dir(&dir)?;
        let mut heads = Self::open(journal.lock.clone(), dir, Marker::in_use(Mark::default(), Tree::default()))?;
        heads.replay(journal, until, batch_bytes)?;
        Ok(heads)
    }

    /// Mends damage in place. If it fails, every read fails until it is tried again.
    pub fn rebuild(&mut self, journal: &Journal, batch_bytes: u64) -> Result<()> {
        self.pages = Pages::default();
        *self = Self::build(self.dir.clone(), journal, self.marker.last, batch_bytes)?;
        Ok(())
    }

    pub fn replay(&mut self, journal: &Journal, until: Mark, batch_bytes: u64) -> Result<()> {
        let mut reader = Reader::new(journal);
        let (mut last, mut batch) = (self.marker.last, Batch::default());
        while last.number < until.number {
            let frame = reader.next_frame(last)?;
            batch.add(frame.mark, &frame.commits().ok_or_else(|| reader.unreadable(last))?);
            last = frame.mark;
            if batch.weight_bytes >= batch_bytes || last.number == until.number {
                let checkpoint = self.write(&std::mem::take(&mut batch), journal)?;
                let unused_pages = self.show(checkpoint);
                self.sweep(&unused_pages)?;
            }
        }
        Ok(())
    }

    /// Writes new pages and then the marker, so that a kill at any moment leaves the old tree or the new one.
    pub fn write(&self, batch: &Batch, journal: &Journal) -> Result<Checkpoint> {
        let changes = layout::changes(batch, &mut Reader::new(journal))?;
        // sled keeps a large value in a file of its own, which it creates and removes by path.
        self.lock.ensure_held()?;
        let mut unused_pages = self.spare_pages.clone();
        let (tree, replaced_pages) = self.marker.tree.update(&self.pages, &changes.sorted(), &mut unused_pages)?;
        self.pages.flush()?;
        let marker = Marker::in_use(batch.last, tree);
        marker.write(&self.lock, &self.dir).map_err(|error| Error::Heads(error.to_string()))?;
        Ok(Checkpoint { marker, replaced_pages, unused_pages })
    }

    /// Moves readers on to the checkpoint. Returns pages to [`Self::sweep`].
    pub fn show(&mut self, checkpoint: Checkpoint) -> Vec<u64> {
        self.marker = checkpoint.marker;
        self.spare_pages = checkpoint.replaced_pages;
        self.held_pages.iter_mut().for_each(|held| held.append(&mut self.spare_pages));
        self.spare_pages.sort_unstable();
        checkpoint.unused_pages
    }

    pub fn tree(&self) -> Tree {
        self.marker.tree
    }

    /// Keeps the present tree readable until [`Self::unpin`] or a rebuild.
    pub fn pin(&mut self) -> (Mark, Tree) {
        self.held_pages.get_or_insert_default();
        (self.marker.last, self.marker.tree)
    }

    pub fn is_pinned(&self) -> bool {
        self.held_pages.is_some()
    }

    pub fn unpin(&mut self) {
        self.spare_pages.extend(self.held_pages.take().unwrap_or_default());
    }

    pub fn sweep(&self, unused_pages: &[u64]) -> Result<()> {
        self.lock.ensure_held()?;
        unused_pages.iter().try_for_each(|&id| self.pages.remove(id))?;
        self.pages.flush()
    }

    /// Syncs sled's files, which it never does itself, and then says so in the marker.
    pub fn close(&mut self) -> Result<()> {
        self.sweep(&self.spare_pages)?;
        self.pages = Pages::default();
        pages::wait_for_lock(&self.dir);
        files::walk(&self.dir, &files::sync)?;
        self.marker.synced().write(&self.lock, &self.dir)?;
        files::sync(&Marker::path(&self.dir))
    }

    pub fn positions(&self) -> Result<HashMap<String, u64>> {
        let mut positions = Vec::new();
        self.marker.tree.scan(&self.pages, &[], |entry| {
            let wanted = entry.0.starts_with(&[Space::Position as u8]);
            positions.extend(wanted.then(|| layout::parse_position(entry)));
            wanted
        })?;
        positions.into_iter().collect()
    }

    /// Those names that exist, with their values.
    pub fn get<'a>(&self, space: Space, goal: &str, names: impl Iterator<Item = &'a Bytes>) -> Result<Entries> {
        let goal_prefix = space.prefix(goal);
        let (mut wanted, mut found) = (Entries::default(), Entries::default());
        names.for_each(|name| wanted.push(&[&goal_prefix, name], |_| ()));
        let keep = |(key, value): Entry| found.push_entry((&key[goal_prefix.len()..], value));
        self.marker.tree.get(&self.pages, &wanted.sorted(), keep)?;
        Ok(found)
    }

    /// The first `limit` names in the range that pass `filter`, with their values.
    pub fn scan(&self, tree: Tree, range: Range, mut limit: usize, filter: impl Fn(&[u8]) -> bool) -> Result<Entries> {
        let goal_prefix = range.space.prefix(range.goal);
        let from = [&goal_prefix, range.from.max(range.prefix)].concat();
        let mut found = Entries::default();
        tree.scan(&self.pages, &from, |(key, value)| {
            let name = key.strip_prefix(&*goal_prefix).filter(|name| limit > 0 && name.starts_with(range.prefix));
            if let Some(name) = name.filter(|name| filter(name)) {
                found.push_entry((name, value));
                limit -= 1;
            }
            name.is_some()
        })?;
        Ok(found)
    }
}

/// The names in one space of one goal that start with `prefix` and sort at or above `from`.
pub struct Range<'a> {
    pub space: Space,
    pub goal: &'a str,
    pub prefix: &'a [u8],
    pub from: &'a [u8],
}
