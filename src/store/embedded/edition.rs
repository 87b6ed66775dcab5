//! One journal with its heads. Compacting or restoring writes a new edition, which then takes the old one's place.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use tracing::{error, info};

use super::Limits;
use super::appender::Appender;
use super::error::{At, Result};
use super::frame::{Frame, Mark};
use super::journal::Journal;
use super::lock::Lock;
use super::packer::Packer;
use super::pages;
use super::recovery::{self, Recovered, Recovery};
use super::state::State;
use super::view::View;
use crate::store::{Commit, StoreError, Write};

pub const JOURNAL: &str = "journal";
pub const HEADS: &str = "heads";

pub struct Edition {
    dir: PathBuf,
    pub state: Arc<State>,
    pub appender: Mutex<Appender>,
    /// Set while the journal may end in a frame that failed.
    stopped: AtomicBool,
    flusher: Option<JoinHandle<()>>,
    packer: Packer,
}

impl Edition {
    pub fn open(lock: &Lock, dir: &Path, limits: Limits) -> Result<(Self, Recovery)> {
        let journal = Journal::open(lock.clone(), dir.join(JOURNAL))?;
        let Recovered { appender, heads, positions, recovery } = recovery::recover(&journal, &dir.join(HEADS), limits)?;
        let state = Arc::new(State::new(journal, heads, positions, limits));
        let shared = Arc::clone(&state);
        let flusher = thread::Builder::new().name("rota-flusher".into()).spawn(move || shared.flush_until_stopped());
        let (appender, flusher) = (Mutex::new(appender), Some(flusher.at(dir)?));
        let packer = Packer::start(state.clone(), limits.plain_segments).at(dir)?;
        Ok((Self { dir: dir.to_owned(), state, appender, stopped: AtomicBool::new(false), flusher, packer }, recovery))
    }

    pub fn commit(&self, mut group: Vec<Commit>) -> std::result::Result<Vec<String>, StoreError> {
        self.ensure_running()?;
        let conflicts = self.conflicts(&group);
        group.retain(|commit| !conflicts.contains(&commit.goal));
        if !group.is_empty() {
            drop_overwritten(&mut group);
            self.append(Frame::draft(&group))?;
        }
        Ok(conflicts.into_iter().collect())
    }

    /// Makes a [`Frame::draft`] durable, whatever positions its commits have.
    pub fn append(&self, draft: Vec<u8>) -> std::result::Result<(), StoreError> {
        self.state.wait_for_room()?;
        let mut appender = self.appender.lock();
        let frame = Frame::seal(draft, self.state.journal.id, appender.last);
        let commits = frame.commits().ok_or_else(|| StoreError("a value is larger than 4 GiB".into()))?;
        if let Err(error) = appender.append(&self.state.journal, &frame) {
            error!(%error, "could not write to the journal");
            // Cut at once if possible: a restart would find the frame in the page cache and take it as synced.
            self.stopped.store(appender.cut().is_err(), Ordering::Release);
            return Err(error.into());
        }
        self.state.publish(frame.mark, &commits);
        if self.state.journal.segment_start(frame.mark.start) == frame.mark.start {
            self.packer.wake();
        }
        Ok(())
    }

    pub fn last_frame(&self) -> Mark {
        self.appender.lock().last
    }

    /// Cuts off a failed frame, if there is one. Until then, no answer may imply that the frame was not kept.
    pub fn ensure_running(&self) -> Result<()> {
        if self.stopped.load(Ordering::Acquire) {
            let mut appender = self.appender.lock();
            appender.cut()?;
            self.stopped.store(false, Ordering::Release);
            info!("cut the failed frame off the journal");
        }
        Ok(())
    }

    pub fn read<T>(&self, goal: &str, read: impl Fn(View) -> Result<T>) -> Result<T> {
        self.ensure_running()?;
        self.state.mending(|| read(View::new(&self.state, goal)))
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

    /// Leaves nothing for the next start to replay.
    pub fn close(mut self) -> Result<()> {
        self.stop_threads();
        self.state.journal.lock.ensure_held()?;
        self.appender.lock().cut()?;
        while self.state.flush()? {}
        self.state.heads.write().close()
    }

    /// Returns once no thread has its files open, so that they can be moved.
    pub fn release(self) {
        let heads = self.dir.join(HEADS);
        let lock = self.state.journal.lock.clone();
        drop(self);
        if lock.ensure_held().is_ok() {
            pages::wait_for_lock(&heads);
        }
    }

    fn stop_threads(&mut self) {
        self.packer.stop();
        self.state.stop_flusher();
        if self.flusher.take().is_some_and(|flusher| flusher.join().is_err()) {
            error!("the flusher panicked");
        }
    }
}

/// A frame is kept whole or not at all, so it need not hold a record that the very next commit replaces. A busy goal's
/// counters are so written once for each frame.
fn drop_overwritten(group: &mut [Commit]) {
    const LOOKED_AT_WRITES: usize = 16;
    for at in 1..group.len() {
        let [earlier, later] = &mut group[at - 1..=at] else { continue };
        if earlier.goal == later.goal && later.writes.len() <= LOOKED_AT_WRITES {
            let stays =
                |write: &Write| write.fresh || later.writes.iter().all(|next| next.fresh || next.key != write.key);
            earlier.writes.retain(stays);
        }
    }
}

impl Drop for Edition {
    fn drop(&mut self) {
        self.stop_threads();
    }
}
