//! The store that needs no server: sled behind an append-only journal. `docs/storage.md` describes its files.
//!
//! A commit is a `frame` that the `appender` syncs to the `journal`. It then waits in a `batch` until the flusher in
//! `state` moves it to the `heads`: a `tree` whose `pages` are in sled. A `view` reads both.

mod appender;
mod batch;
mod codec;
mod error;
mod files;
mod frame;
mod heads;
mod journal;
mod layout;
mod marker;
mod page;
mod pages;
mod reader;
mod recovery;
mod state;
#[cfg(test)]
mod tests;
mod tree;
mod view;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use bytes::Bytes;
use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use tracing::{error, info};

use self::appender::Appender;
pub use self::error::Error as OpenError;
use self::error::{At, Error};
pub use self::files::Lock;
use self::frame::Frame;
use self::journal::Journal;
use self::recovery::Recovered;
pub use self::recovery::Recovery;
use self::state::State;
use self::view::View;
use super::{Commit, Snapshot, Store, StoreError};

#[derive(Clone, Copy)]
struct Limits {
    /// A segment this long takes no more frames.
    segment_bytes: u64,
    /// A batch goes to sled at this weight or this age. Commits wait if the next gets half as heavy again.
    batch_bytes: u64,
    batch_age: Duration,
}

const LIMITS: Limits = Limits { segment_bytes: 64 << 20, batch_bytes: 16 << 20, batch_age: Duration::from_secs(1) };

/// Dropping it without [`Store::close`] loses nothing, and leaves the journal's tail for the next start to replay.
pub struct EmbeddedStore {
    state: Arc<State>,
    /// `None` once closed.
    appender: Mutex<Option<Appender>>,
    /// Set while calls may not go ahead: the store is closed, or the journal may end in a frame that failed.
    stopped: AtomicBool,
    flusher: Mutex<Option<JoinHandle<()>>>,
    recovery: Recovery,
    /// Last, so that it is dropped after the files that it guards.
    lock: Mutex<Option<Lock>>,
}

impl EmbeddedStore {
    /// Opens the store in a data directory, creating both if need be.
    pub fn open(dir: &Path) -> Result<Self, OpenError> {
        Self::open_with(dir, LIMITS)
    }

    pub fn recovery(&self) -> &Recovery {
        &self.recovery
    }

    fn open_with(dir: &Path, limits: Limits) -> Result<Self, OpenError> {
        files::create_dir(dir)?;
        let lock = Lock::take(dir)?;
        let journal = Journal::open(dir.join("journal"))?;
        let Recovered { appender, heads, positions, recovery } =
            recovery::recover(&journal, &dir.join("heads"), limits)?;
        let state = Arc::new(State::new(journal, heads, positions, limits));
        let shared = Arc::clone(&state);
        let flusher = thread::Builder::new().name("rota-flusher".into()).spawn(move || shared.flush_until_stopped());
        Ok(Self {
            state,
            appender: Mutex::new(Some(appender)),
            stopped: AtomicBool::new(false),
            flusher: Mutex::new(Some(flusher.at(dir)?)),
            recovery,
            lock: Mutex::new(Some(lock)),
        })
    }

    /// Cuts off a failed frame, if there is one. Until then, no answer may imply that the frame was not kept.
    fn resume<'a>(&self, appender: &'a mut Option<Appender>) -> Result<&'a mut Appender, Error> {
        let appender = appender.as_mut().ok_or(Error::Closed)?;
        if self.stopped.load(Ordering::Acquire) {
            appender.cut()?;
            self.stopped.store(false, Ordering::Release);
            info!("cut the failed frame off the journal");
        }
        Ok(appender)
    }

    fn ensure_running(&self) -> Result<(), Error> {
        if self.stopped.load(Ordering::Acquire) {
            self.resume(&mut self.appender.lock())?;
        }
        Ok(())
    }

    fn read<T>(&self, goal: &str, read: impl Fn(View) -> Result<T, Error>) -> Result<T, StoreError> {
        self.ensure_running()?;
        Ok(self.state.mending(|| read(View::new(&self.state, goal)))?)
    }

    /// The goals that have a commit out of sequence.
    fn conflicts(&self, group: &[Commit]) -> HashSet<String> {
        let recent = self.state.recent.lock();
        let (mut positions, mut conflicts) = (HashMap::default(), HashSet::default());
        for Commit { goal, position, .. } in group {
            let before = positions.insert(goal, *position).unwrap_or_else(|| recent.position(goal));
            if position.checked_sub(1) != Some(before) {
                conflicts.insert(goal.clone());
            }
        }
        conflicts
    }

    fn stop_flusher(&self) {
        self.state.stop_flusher();
        if self.flusher.lock().take().is_some_and(|flusher| flusher.join().is_err()) {
            error!("the flusher panicked");
        }
    }
}

impl Store for EmbeddedStore {
    fn commit(&self, mut group: Vec<Commit>) -> Result<Vec<String>, StoreError> {
        let mut writer = self.appender.lock();
        let appender = self.resume(&mut writer)?;
        let conflicts = self.conflicts(&group);
        group.retain(|commit| !conflicts.contains(&commit.goal));
        if !group.is_empty() {
            self.state.wait_for_room()?;
            let frame = Frame::new(&group, self.state.journal.id, appender.last);
            let commits = frame.commits().ok_or_else(|| StoreError("a value is larger than 4 GiB".into()))?;
            if let Err(error) = appender.append(&self.state.journal, &frame) {
                error!(%error, "could not write to the journal");
                // Cut at once if possible: a restart would find the frame in the page cache and take it as synced.
                self.stopped.store(appender.cut().is_err(), Ordering::Release);
                return Err(error.into());
            }
            self.state.publish(frame.mark, &commits);
        }
        Ok(conflicts.into_iter().collect())
    }

    fn goals(&self) -> Result<Vec<String>, StoreError> {
        self.ensure_running()?;
        let mut goals: Vec<String> = self.state.recent.lock().positions.keys().cloned().collect();
        goals.sort_unstable();
        Ok(goals)
    }

    fn open_records(&self, goal: &str) -> Result<Snapshot, StoreError> {
        self.read(goal, |view| view.open_records())
    }

    fn closed_records(&self, goal: &str, keys: &[Bytes]) -> Result<Vec<Option<Bytes>>, StoreError> {
        self.read(goal, |view| view.closed_records(keys))
    }

    fn scan_closed(
        &self,
        goal: &str,
        prefix: &[u8],
        after: &[u8],
        limit: usize,
    ) -> Result<Vec<(Bytes, Bytes)>, StoreError> {
        self.read(goal, |view| view.scan_closed(prefix, after, limit))
    }

    fn log(&self, goal: &str, after: u64, limit: usize) -> Result<Vec<(u64, Bytes)>, StoreError> {
        self.read(goal, |view| view.log(after, limit))
    }

    fn close(&self) -> Result<(), StoreError> {
        let mut appender = self.appender.lock().take().ok_or(Error::Closed)?;
        self.stopped.store(true, Ordering::Release);
        self.stop_flusher();
        appender.cut()?;
        while self.state.flush()? {}
        self.state.heads.write().close()?;
        self.lock.lock().take();
        Ok(())
    }
}

impl Drop for EmbeddedStore {
    fn drop(&mut self) {
        self.stop_flusher();
    }
}
