//! The store that needs no server: sled behind an append-only journal. `docs/storage.md` describes its files.
//!
//! A commit is a `frame` that the `appender` syncs to the `journal`. It then waits in a `batch` until the flusher in
//! `state` moves it to the `heads`: a `tree` whose `pages` are in sled. A `view` reads both. Together they are an
//! `edition`, which `upkeep` reads as `frozen`, and replaces by a `rewrite`. The `packer` compresses old
//! segments. Every change to a file by its path goes through the `lock`.

mod appender;
mod batch;
mod codec;
mod edition;
mod error;
mod files;
mod frame;
mod frozen;
mod heads;
mod journal;
mod layout;
mod lock;
mod marker;
mod packed;
mod packer;
mod page;
mod pages;
mod reader;
mod recovery;
mod rewrite;
mod state;
#[cfg(test)]
mod tests;
mod tree;
mod upkeep;
mod view;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use parking_lot::{MappedRwLockReadGuard, Mutex, RwLock, RwLockReadGuard, RwLockUpgradableReadGuard};

use self::edition::Edition;
use self::error::Error;
pub use self::error::Error as OpenError;
pub use self::lock::Lock;
pub use self::recovery::Recovery;
use self::rewrite::Scrap;
use super::{Commit, Reads, Snapshot, Store, StoreError};

#[derive(Clone, Copy)]
struct Limits {
    /// A segment this long takes no more frames.
    segment_bytes: u64,
    /// All segments but the newest of this many are compressed.
    plain_segments: usize,
    /// A batch goes to sled at this weight or this age. Commits wait if the next gets half as heavy again.
    batch_bytes: u64,
    batch_age: Duration,
}

const LIMITS: Limits =
    Limits { segment_bytes: 64 << 20, plain_segments: 2, batch_bytes: 16 << 20, batch_age: Duration::from_secs(1) };

/// Dropping it without [`Store::close`] loses nothing, and leaves the journal's tail for the next start to replay.
pub struct EmbeddedStore {
    limits: Limits,
    /// `None` once closed, and from a swap until the next call opens the new one.
    edition: RwLock<Option<Edition>>,
    /// Held throughout a backup, restore, compaction or check.
    upkeep: Mutex<()>,
    is_closed: AtomicBool,
    recovery: Recovery,
    /// Last, so that it is dropped after the files that it guards.
    lock: Mutex<Option<Lock>>,
}

impl EmbeddedStore {
    /// Opens the store in a data directory, creating both if need be.
    pub fn open(dir: &Path) -> Result<Self, OpenError> {
        Self::open_with(dir, LIMITS)
    }

    /// As [`Self::open`], for a caller that has taken the directory's lock because it keeps other files there too.
    pub fn open_locked(lock: Lock) -> Result<Self, OpenError> {
        Self::open_locked_with(lock, LIMITS)
    }

    pub fn exists(dir: &Path) -> bool {
        [edition::JOURNAL, rewrite::NEXT].iter().any(|name| dir.join(name).exists())
    }

    pub fn recovery(&self) -> &Recovery {
        &self.recovery
    }

    fn open_with(dir: &Path, limits: Limits) -> Result<Self, OpenError> {
        files::create_dir(dir)?;
        Self::open_locked_with(Lock::take(dir)?, limits)
    }

    fn open_locked_with(lock: Lock, limits: Limits) -> Result<Self, OpenError> {
        rewrite::finish_swap(&lock)?;
        Scrap::clear(&lock)?;
        let (edition, recovery) = Edition::open(&lock, lock.dir(), limits)?;
        if edition.last_frame().number == 0 {
            files::sync_path_to(lock.dir())?;
        }
        Ok(Self {
            limits,
            edition: RwLock::new(Some(edition)),
            upkeep: Mutex::default(),
            is_closed: AtomicBool::new(false),
            recovery,
            lock: Mutex::new(Some(lock)),
        })
    }

    fn lock(&self) -> Result<Lock, Error> {
        self.lock.lock().clone().ok_or(Error::Closed)
    }

    fn ensure_open(&self) -> Result<(), Error> {
        if self.is_closed.load(Ordering::Acquire) { Err(Error::Closed) } else { Ok(()) }
    }

    fn edition(&self) -> Result<MappedRwLockReadGuard<'_, Edition>, Error> {
        loop {
            if let Ok(edition) = RwLockReadGuard::try_map(self.edition.read(), Option::as_ref) {
                return Ok(edition);
            }
            let slot = self.edition.upgradable_read();
            if slot.is_none() {
                self.ensure_open()?;
                let lock = self.lock()?;
                rewrite::finish_swap(&lock)?;
                let (edition, _) = Edition::open(&lock, lock.dir(), self.limits)?;
                *RwLockUpgradableReadGuard::upgrade(slot) = Some(edition);
            }
        }
    }
}

impl Reads for EmbeddedStore {
    fn goals(&self) -> Result<Vec<String>, StoreError> {
        let edition = self.edition()?;
        edition.ensure_running()?;
        Ok(edition.state.recent.lock().goals())
    }

    fn open_records(&self, goal: &str) -> Result<Snapshot, StoreError> {
        Ok(self.edition()?.read(goal, |view| view.open_records())?)
    }

    fn scan_closed(
        &self,
        goal: &str,
        prefix: &[u8],
        after: &[u8],
        limit: usize,
    ) -> Result<Vec<(Bytes, Bytes)>, StoreError> {
        Ok(self.edition()?.read(goal, |view| view.scan_closed(prefix, after, limit))?)
    }

    fn log(&self, goal: &str, after: u64, limit: usize) -> Result<Vec<(u64, Bytes)>, StoreError> {
        Ok(self.edition()?.read(goal, |view| view.log(after, limit))?)
    }
}

impl Store for EmbeddedStore {
    fn commit(&self, group: Vec<Commit>) -> Result<Vec<String>, StoreError> {
        self.edition()?.commit(group)
    }

    fn closed_records(&self, goal: &str, keys: &[Bytes]) -> Result<Vec<Option<Bytes>>, StoreError> {
        Ok(self.edition()?.read(goal, |view| view.closed_records(keys))?)
    }

    fn close(&self) -> Result<(), StoreError> {
        // Upkeep that is running sees this, and gives up.
        self.ensure_open()?;
        self.is_closed.store(true, Ordering::Release);
        let _upkeep = self.upkeep.lock();
        self.edition.write().take().map_or(Ok(()), Edition::close)?;
        self.lock.lock().take();
        Ok(())
    }
}
