//! Writes frames at the journal's end. Its fdatasync is the store's commit point.

use std::fs::File;
use std::os::unix::fs::FileExt;

use super::error::{At, Result};
use super::files;
use super::frame::{Frame, Mark};
use super::journal::{Journal, Segment};

/// A file is filled with zeros ahead of its frames, so that most syncs have no new size or blocks to record. The
/// lead grows with the file, which keeps a small store small. A longer one would stall every agent while it is written.
const MIN_ZEROS_BYTES: u64 = 64 << 10;
const MAX_ZEROS_BYTES: u64 = 256 << 10;

pub struct Appender {
    /// The last frame known to be on disk.
    pub last: Mark,
    segment: Segment,
    file: File,
    file_bytes: u64,
    segment_limit_bytes: u64,
}

impl Appender {
    /// Cuts off whatever follows `last`, and makes sure that the rest is on disk.
    pub fn open(journal: &Journal, last: Mark, segment_limit_bytes: u64) -> Result<Self> {
        let segment = journal.segment_at(last.end);
        let file = journal.lock.open(&segment.path)?;
        let mut appender = Self { last, segment, file, file_bytes: 0, segment_limit_bytes };
        appender.cut()?;
        files::sync(&journal.dir)?;
        Ok(appender)
    }

    /// After a failure, [`Self::cut`] must succeed before the next call.
    pub fn append(&mut self, journal: &Journal, frame: &Frame) -> Result<()> {
        // A write to a removed file succeeds, and would be acknowledged although no start can find it.
        journal.lock.ensure_held()?;
        if self.last.end - self.segment.start >= self.segment_limit_bytes {
            self.cut()?;
            journal.add_segment(self.last.end)?;
            *self = Self::open(journal, self.last, self.segment_limit_bytes)?;
        }
        self.write(frame).at(&self.segment.path)?;
        self.last = frame.mark;
        Ok(())
    }

    /// Ends the file at the last good frame. A failed sync is never retried, because the kernel may have dropped the
    /// data and would report success.
    pub fn cut(&mut self) -> Result<()> {
        self.file_bytes = self.segment.file_offset(self.last.end);
        self.file.set_len(self.file_bytes).and_then(|()| self.file.sync_all()).at(&self.segment.path)
    }

    fn write(&mut self, frame: &Frame) -> std::io::Result<()> {
        self.file.write_all_at(&frame.bytes, self.segment.file_offset(frame.mark.start))?;
        let end = self.segment.file_offset(frame.mark.end);
        if end > self.file_bytes {
            let zeros_bytes = frame.mark.end.clamp(MIN_ZEROS_BYTES, MAX_ZEROS_BYTES);
            self.file.write_all_at(&vec![0; zeros_bytes as usize], end)?;
            self.file_bytes = end + zeros_bytes;
        }
        self.file.sync_data()
    }

    /// Makes the disk seem to fail, or to work again.
    #[cfg(test)]
    pub fn set_failing(&mut self, failing: bool) {
        self.file = File::options().read(true).write(!failing).open(&self.segment.path).unwrap();
    }
}
