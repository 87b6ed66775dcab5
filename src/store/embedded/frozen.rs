//! The store as of one frame, for as long as it takes to read all of it.

use bytes::Bytes;
use parking_lot::{MappedRwLockReadGuard, Mutex};

use super::EmbeddedStore;
use super::edition::Edition;
use super::error::{Error, Result};
use super::frame::Mark;
use super::reader::Reader;
use super::state::Recent;
use super::tree::Tree;
use super::view::View;
use crate::store::audit::Audit;
use crate::store::{Reads, Snapshot, StoreError};

/// Only one may exist at a time, which the store's `upkeep` lock sees to.
pub struct Frozen<'a, Guard> {
    store: &'a EmbeddedStore,
    edition: MappedRwLockReadGuard<'a, Edition>,
    pub last: Mark,
    tree: Tree,
    /// Positions, and no batches.
    recent: Mutex<Recent>,
    _upkeep: Guard,
}

impl<'a, Guard> Frozen<'a, Guard> {
    pub fn new(store: &'a EmbeddedStore, upkeep: Guard) -> Result<Self> {
        let edition = store.edition()?;
        edition.ensure_running()?;
        let state = &edition.state;
        // One batch may be on its way to sled already, with another behind it.
        state.flush()?;
        state.flush()?;
        let ((last, tree), positions) = state.mending(|| {
            let mut heads = state.heads.write();
            heads.positions().map(|positions| (heads.pin(), positions))
        })?;
        Ok(Self { store, edition, last, tree, recent: Mutex::new(Recent::at(positions)), _upkeep: upkeep })
    }

    /// What the journal wrote, with every frame's checksums verified.
    pub fn history(&self) -> Result<Audit> {
        let (mut audit, mut reader, mut last) = (Audit::default(), self.reader(), Mark::default());
        while last != self.last {
            self.store.ensure_open()?;
            let frame = reader.next_frame(last)?;
            for commit in &frame.commits().ok_or_else(|| reader.unreadable(last))? {
                let (history, commit) = (audit.of(commit.goal), frame.load(commit));
                history.reach(commit.position);
                commit.writes.iter().for_each(|write| history.write(commit.position, write));
                if !commit.entry.is_empty() {
                    history.log(commit.position, &commit.entry);
                }
            }
            last = frame.mark;
        }
        Ok(audit)
    }

    fn reader(&self) -> Reader<'_> {
        Reader::new(&self.edition.state.journal)
    }

    fn read<T>(&self, goal: &str, read: impl Fn(View) -> Result<T>) -> std::result::Result<T, StoreError> {
        self.store.ensure_open()?;
        let state = &self.edition.state;
        // Mending rebuilds sled for the reads that come later, but this tree is gone with the old pages.
        Ok(state.mending(|| read(View::new(state, goal).pinned(self.tree, &self.recent).ok_or(Error::Rebuilt)?))?)
    }
}

impl<Guard> Reads for Frozen<'_, Guard> {
    fn goals(&self) -> std::result::Result<Vec<String>, StoreError> {
        Ok(self.recent.lock().goals())
    }

    fn open_records(&self, goal: &str) -> std::result::Result<Snapshot, StoreError> {
        self.read(goal, |view| view.open_records())
    }

    fn scan_closed(
        &self,
        goal: &str,
        prefix: &[u8],
        after: &[u8],
        limit: usize,
    ) -> std::result::Result<Vec<(Bytes, Bytes)>, StoreError> {
        self.read(goal, |view| view.scan_closed(prefix, after, limit))
    }

    fn log(&self, goal: &str, after: u64, limit: usize) -> std::result::Result<Vec<(u64, Bytes)>, StoreError> {
        self.read(goal, |view| view.log(after, limit))
    }
}

impl<Guard> Drop for Frozen<'_, Guard> {
    fn drop(&mut self) {
        self.edition.state.heads.write().unpin();
    }
}
