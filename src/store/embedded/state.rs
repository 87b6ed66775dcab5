//! What the writer, the readers and the flusher share, and how batches move from memory to sled.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use foldhash::HashMap;
use parking_lot::{Condvar, Mutex, RwLock, RwLockUpgradableReadGuard, RwLockWriteGuard};
use tracing::{error, warn};

use super::Limits;
use super::batch::{Batch, GoalBatch};
use super::error::{Error, Result};
use super::frame::{Mark, StoredCommit};
use super::heads::Heads;
use super::journal::Journal;
use crate::store::StoreError;

/// Lock `heads` before `recent`. A reader holds `heads` throughout, so no batch moves while it looks. The writer takes
/// only `recent`, so it never waits for sled unless the backlog is full.
pub struct State {
    pub journal: Journal,
    pub heads: RwLock<Heads>,
    pub recent: Mutex<Recent>,
    /// Counts rebuilds while open, so that callers who meet the same damage mend it once.
    pub rebuilds: AtomicU64,
    changed: Condvar,
    limits: Limits,
}

/// What is in the journal and not yet in sled.
#[derive(Default)]
pub struct Recent {
    /// Of every goal, recent or not.
    positions: HashMap<String, u64>,
    filling: Batch,
    flushing: Option<Arc<Batch>>,
    /// Why the flusher gave up. It rests until a commit needs room.
    failure: Option<StoreError>,
    stopping: bool,
}

impl Recent {
    pub fn at(positions: HashMap<String, u64>) -> Self {
        Self { positions, ..Self::default() }
    }

    pub fn goals(&self) -> Vec<String> {
        let mut goals: Vec<String> = self.positions.keys().cloned().collect();
        goals.sort_unstable();
        goals
    }

    pub fn position(&self, goal: &str) -> u64 {
        self.positions.get(goal).copied().unwrap_or(0)
    }

    /// The older batch comes first.
    pub fn batches(&self, goal: &str) -> impl DoubleEndedIterator<Item = &GoalBatch> + Clone {
        let flushing = self.flushing.as_ref().and_then(|batch| batch.goals.get(goal));
        flushing.into_iter().chain(self.filling.goals.get(goal))
    }

    fn next_to_flush(&mut self) -> Option<Arc<Batch>> {
        if self.flushing.is_none() && self.filling.since.is_some() {
            self.flushing = Some(Arc::new(std::mem::take(&mut self.filling)));
        }
        self.flushing.clone()
    }
}

impl State {
    pub fn new(journal: Journal, heads: Heads, positions: HashMap<String, u64>, limits: Limits) -> Self {
        let recent = Mutex::new(Recent::at(positions));
        Self {
            journal,
            heads: RwLock::new(heads),
            recent,
            rebuilds: AtomicU64::new(0),
            changed: Condvar::new(),
            limits,
        }
    }

    /// Shows readers a frame that is on disk.
    pub fn publish(&self, frame: Mark, commits: &[StoredCommit]) {
        let mut recent = self.recent.lock();
        for commit in commits {
            match recent.positions.get_mut(commit.goal) {
                Some(position) => *position = commit.position,
                None => drop(recent.positions.insert(commit.goal.to_owned(), commit.position)),
            }
        }
        let was_empty = recent.filling.since.is_none();
        recent.filling.add(frame, commits);
        if was_empty || recent.filling.weight_bytes >= self.limits.batch_bytes {
            self.changed.notify_all();
        }
    }

    /// Holds the writer back while the flusher is too far behind.
    pub fn wait_for_room(&self) -> std::result::Result<(), StoreError> {
        let is_full = |recent: &Recent| recent.filling.weight_bytes >= self.limits.batch_bytes * 3 / 2;
        let mut recent = self.recent.lock();
        if is_full(&recent) {
            recent.failure = None;
            self.changed.notify_all();
            self.changed.wait_while(&mut recent, |recent| is_full(recent) && recent.failure.is_none());
            return recent.failure.clone().map_or(Ok(()), Err);
        }
        Ok(())
    }

    /// The flusher's whole life.
    pub fn flush_until_stopped(&self) {
        while self.wait_until_due() {
            if let Err(error) = self.flush() {
                error!(%error, "could not write to sled; commits will stop once the backlog is full");
                self.recent.lock().failure = Some(error.into());
                self.changed.notify_all();
            }
        }
    }

    pub fn stop_flusher(&self) {
        self.recent.lock().stopping = true;
        self.changed.notify_all();
    }

    /// Returns false when the flusher should stop.
    fn wait_until_due(&self) -> bool {
        let mut recent = self.recent.lock();
        while !recent.stopping {
            let due = recent.filling.since.map(|since| since + self.limits.batch_age);
            let pressing = recent.flushing.is_some() || recent.filling.weight_bytes >= self.limits.batch_bytes;
            match due {
                _ if recent.failure.is_some() => self.changed.wait(&mut recent),
                _ if pressing => return true,
                Some(due) if due <= Instant::now() => return true,
                Some(due) => drop(self.changed.wait_until(&mut recent, due)),
                None => self.changed.wait(&mut recent),
            }
        }
        false
    }

    /// Moves one batch to sled. Returns false if there was none.
    pub fn flush(&self) -> Result<bool> {
        self.mending(|| {
            let heads = self.heads.upgradable_read();
            let Some(batch) = self.recent.lock().next_to_flush() else { return Ok(false) };
            self.changed.notify_all();
            let checkpoint = heads.write(&batch, &self.journal)?;
            let mut heads = RwLockUpgradableReadGuard::upgrade(heads);
            let unused_pages = heads.show(checkpoint);
            self.recent.lock().flushing = None;
            RwLockWriteGuard::downgrade_to_upgradable(heads).sweep(&unused_pages)?;
            Ok(true)
        })
    }

    /// Runs `work`. If that finds sled damaged, rebuilds sled and runs it again.
    pub fn mending<T>(&self, work: impl Fn() -> Result<T>) -> Result<T> {
        let rebuilds_before = self.rebuilds.load(Ordering::Acquire);
        let reason = match work() {
            Err(Error::Heads(reason)) => reason,
            done => return done,
        };
        let mut heads = self.heads.write();
        if self.rebuilds.load(Ordering::Acquire) == rebuilds_before {
            warn!(reason, "rebuilding sled");
            heads.rebuild(&self.journal, self.limits.batch_bytes)?;
            self.rebuilds.fetch_add(1, Ordering::Release);
        }
        drop(heads);
        work()
    }
}
