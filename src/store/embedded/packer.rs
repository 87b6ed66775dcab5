//! Compresses old segments, on a thread that gives way to all others.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use super::error::{At, Error, Result};
use super::journal::Journal;
use super::state::State;
use super::{files, packed};

const DRAFT: &str = "packing";

pub struct Packer {
    stopping: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Packer {
    /// The newest `plain_segments` are read the most, and are left as they are.
    pub fn start(state: Arc<State>, plain_segments: usize) -> io::Result<Self> {
        let stopping = Arc::<AtomicBool>::default();
        let theirs = stopping.clone();
        let thread = thread::Builder::new().name("rota-packer".into()).spawn(move || {
            // Only on Linux does this apply to one thread.
            #[cfg(target_os = "linux")]
            rustix::process::nice(10).ok();
            let go_on = || !theirs.load(Ordering::Acquire);
            while go_on() {
                match pack_old(&state.journal, plain_segments, go_on) {
                    Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::Interrupted => {}
                    Err(error) => {
                        tracing::warn!(%error, "could not compress a segment of the journal, which stays as it is")
                    }
                    Ok(()) => {}
                }
                thread::park();
            }
        })?;
        Ok(Self { stopping, thread: Some(thread) })
    }

    /// The journal has a new segment.
    pub fn wake(&self) {
        self.thread.iter().for_each(|thread| thread.thread().unpark());
    }

    pub fn stop(&mut self) {
        self.stopping.store(true, Ordering::Release);
        self.wake();
        self.thread.take().and_then(|thread| thread.join().ok());
    }
}

/// A segment is deleted only once its packed twin is whole and on disk. After a crash in between, it is packed again.
pub fn pack_old(journal: &Journal, plain_segments: usize, go_on: impl Fn() -> bool + Copy) -> Result<()> {
    let draft = journal.dir.join(DRAFT);
    for segment in journal.segments_before_last(plain_segments).into_iter().filter(|segment| !segment.is_packed()) {
        let plain = File::open(&segment.path).at(&segment.path)?;
        let to = journal.lock.open(&draft)?;
        let written = to.set_len(0).and_then(|()| packed::pack(&plain, &to, go_on));
        written.inspect_err(|_| drop(journal.lock.remove_file(&draft))).at(&draft)?;
        journal.lock.rename(&draft, &segment.packed_path())?;
        files::sync(&journal.dir)?;
        journal.lock.remove_file(&segment.path)?;
    }
    Ok(())
}
