//! Writes a new edition beside the one that is serving, and swaps the two so that a crash leaves one or the other.

use std::path::{Path, PathBuf};

use bytes::Bytes;

use super::Limits;
use super::edition::{Edition, HEADS, JOURNAL};
use super::error::{self, At};
use super::files;
use super::frame::{self, Frame, Mark};
use super::lock::Lock;
use super::reader::Reader;
use crate::store::{Commit, Piece, StoreError, Value, Write};

type Result<T> = std::result::Result<T, StoreError>;

/// Whatever is under this name can be deleted: an edition that is not complete, or one that has been replaced.
const SCRAP: &str = "journal.scrap";
/// An edition under this name is complete, and is the store from then on.
pub const NEXT: &str = "journal.next";

const FRAME_BYTES: usize = 4 << 20;
/// Commits wait while the last of the journal is copied. That begins once this little is left, or after these rounds.
const LAST_COPY_BYTES: u64 = 256 << 10;
const COPY_ROUNDS: usize = 16;

pub struct Draft {
    edition: Edition,
    /// The frame that is being filled.
    frame: Vec<u8>,
    goal: String,
    position: u64,
    /// Last, so that the edition has let go of its files by then.
    _scrap: Scrap,
}

/// Deletes the scrap when it is dropped.
pub struct Scrap {
    lock: Lock,
    dir: PathBuf,
}

impl Scrap {
    pub fn clear(lock: &Lock) -> error::Result<Self> {
        let dir = lock.dir().join(SCRAP);
        lock.remove_dir(&dir)?;
        Ok(Self { lock: lock.clone(), dir })
    }
}

impl Drop for Scrap {
    fn drop(&mut self) {
        if let Err(error) = self.lock.remove_dir(&self.dir) {
            tracing::warn!(%error, "could not delete files that are no longer needed");
        }
    }
}

impl Draft {
    pub fn new(lock: &Lock, limits: Limits) -> Result<Self> {
        let scrap = Scrap::clear(lock)?;
        lock.create_dir(&scrap.dir)?;
        let (edition, _) = Edition::open(lock, &scrap.dir, limits)?;
        Ok(Self { edition, frame: Frame::draft(&[]), goal: String::new(), position: 0, _scrap: scrap })
    }

    /// A log entry becomes a commit at its own position, and the rest commits at the goal's.
    pub fn add(&mut self, piece: Piece) -> Result<()> {
        let writes = |records: Vec<(Bytes, Bytes)>, kind: fn(Bytes) -> Value| {
            records.into_iter().map(|(key, value)| Write { key, value: kind(value), fresh: true }).collect()
        };
        let writes = match piece {
            Piece::Goal { name, position } => {
                (self.goal, self.position) = (name, position);
                Vec::new()
            }
            Piece::Open(records) => writes(records, Value::Open),
            Piece::Closed(records) => writes(records, Value::Closed),
            Piece::Log(entries) => {
                entries.into_iter().for_each(|(position, entry)| self.put(position, Vec::new(), entry));
                Vec::new()
            }
        };
        self.put(self.position, writes, Bytes::new());
        self.write_if_full()
    }

    /// Copies what `from` has committed after the frame `copied`, until little is left. Returns the last that it copied.
    pub fn draw_level(&mut self, from: &Edition, mut copied: Mark) -> Result<Mark> {
        for _ in 0..COPY_ROUNDS {
            copied = self.copy(from, copied)?;
            self.write()?;
            while self.edition.state.flush()? {}
            if from.last_frame().end - copied.end <= LAST_COPY_BYTES {
                break;
            }
        }
        Ok(copied)
    }

    /// Copies the rest of `old`, to which nothing may be committed any more, and makes this edition the store.
    /// Whether or not that fails, `old` is closed and the store must be opened again.
    pub fn replace(mut self, old: Edition, copied: Mark) -> Result<Scrap> {
        self.copy(&old, copied)?;
        self.write()?;
        // A bad last frame is taken for a write that a crash tore, so the last one here is empty.
        self.write()?;
        let Self { edition, _scrap: scrap, .. } = self;
        edition.release();
        old.release();
        scrap.lock.rename(&scrap.dir, &scrap.lock.dir().join(NEXT))?;
        finish_swap(&scrap.lock)?;
        Ok(scrap)
    }

    fn copy(&mut self, from: &Edition, mut copied: Mark) -> Result<Mark> {
        let (mut reader, last) = (Reader::new(&from.state.journal), from.last_frame());
        while copied != last {
            let frame = reader.next_frame(copied)?;
            self.frame.extend_from_slice(frame.body());
            self.write_if_full()?;
            copied = frame.mark;
        }
        Ok(copied)
    }

    fn put(&mut self, position: u64, writes: Vec<Write>, entry: Bytes) {
        frame::put_commit(&mut self.frame, &Commit { goal: self.goal.clone(), position, writes, entry });
    }

    fn write_if_full(&mut self) -> Result<()> {
        if self.frame.len() >= FRAME_BYTES { self.write() } else { Ok(()) }
    }

    fn write(&mut self) -> Result<()> {
        self.edition.append(std::mem::replace(&mut self.frame, Frame::draft(&[])))
    }
}

/// Moves a complete edition into place, if there is one. It can be cut short at any point and run again.
pub fn finish_swap(lock: &Lock) -> error::Result<()> {
    let dir = lock.dir();
    let next = dir.join(NEXT);
    if !next.try_exists().at(&next)? {
        return Ok(());
    }
    let rename = |from: &Path, to: &Path| {
        lock.rename(from, to)?;
        files::sync(dir)
    };
    files::sync(dir)?;
    for name in [JOURNAL, HEADS] {
        let (new, current) = (next.join(name), dir.join(name));
        if new.try_exists().at(&new)? {
            if current.try_exists().at(&current)? {
                rename(&current, &next.join(format!("old-{name}")))?;
            }
            rename(&new, &current)?;
            files::sync(&next)?;
        }
    }
    rename(&next, &dir.join(SCRAP))
}
