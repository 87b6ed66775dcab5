//! Reads the journal, verifying all that it returns. It never writes.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::fs::FileExt;

use bytes::Bytes;

use super::codec::short_checksum;
use super::error::{At, Error, Result};
use super::frame::{Frame, HEADER_BYTES, Header, Location, Mark};
use super::journal::{Journal, Segment};
use super::packed::Packed;

/// How the journal ends.
pub struct Tail {
    pub last: Mark,
    /// What an interrupted write left after the last good frame.
    pub torn: Vec<u8>,
}

/// Keeps one segment open at a time, so that a long journal needs no more file descriptors than a short one.
pub struct Reader<'a> {
    journal: &'a Journal,
    open: Option<(Segment, Source)>,
}

enum Source {
    Plain(File),
    Packed(Packed),
}

impl<'a> Reader<'a> {
    pub fn new(journal: &'a Journal) -> Self {
        Self { journal, open: None }
    }

    pub fn value(&mut self, location: Location) -> Result<Bytes> {
        let Location { offset, length, checksum } = location;
        match self.read(offset, length.into())? {
            Some(value) if short_checksum(&value) == checksum => Ok(value.into()),
            _ => Err(self.journal.segment_at(offset).damaged(offset, "a record fails its checksum")),
        }
    }

    /// Whether the frame is there and intact.
    pub fn holds(&mut self, mark: Mark) -> Result<bool> {
        Ok(mark == Mark::default() || self.frame_at(mark.start)?.is_some_and(|frame| frame.mark == mark))
    }

    /// A frame that is known to have been written.
    pub fn next_frame(&mut self, last: Mark) -> Result<Frame> {
        self.frame_after(last)?.ok_or_else(|| self.unreadable(last))
    }

    /// For the frame after `last`.
    pub fn unreadable(&self, last: Mark) -> Error {
        self.journal.segment_at(last.end).damaged(last.end, "a frame cannot be read")
    }

    fn frame_after(&mut self, last: Mark) -> Result<Option<Frame>> {
        Ok(self.frame_at(last.end)?.filter(|frame| frame.mark.number == last.number + 1))
    }

    /// Verifies every frame after `last`. Only one frame is ever in flight, so a crash can spoil only the final one.
    pub fn find_tail(&mut self, mut last: Mark) -> Result<Tail> {
        while let Some(frame) = self.frame_after(last)? {
            last = frame.mark;
        }
        let segment = self.journal.segment_at(last.end);
        let file_bytes = fs::metadata(&segment.path).at(&segment.path)?.len();
        let rest = self.read(last.end, file_bytes.saturating_sub(segment.file_offset(last.end)))?;
        let mut torn = rest.unwrap_or_default();
        torn.truncate(torn.iter().rposition(|&byte| byte != 0).map_or(0, |index| index + 1));
        if !self.journal.is_last(&segment) || self.has_later_frame(last, &torn) {
            return Err(segment.damaged(last.end, "a bad frame has good ones after it"));
        }
        Ok(Tail { last, torn })
    }

    /// The bad frame's length cannot be trusted, so this tries every offset. A header is proof enough: none is written
    /// before the frame ahead of it is on disk.
    fn has_later_frame(&self, last: Mark, rest: &[u8]) -> bool {
        (1..rest.len()).any(|at| Header::parse(&rest[at..], self.journal.id, last.end + at as u64).is_some())
    }

    fn frame_at(&mut self, start: u64) -> Result<Option<Frame>> {
        let header = self.read(start, HEADER_BYTES as u64)?;
        let Some(header) = header.and_then(|bytes| Header::parse(&bytes, self.journal.id, start)) else {
            return Ok(None);
        };
        Ok(self.read(start, header.mark.end - start)?.and_then(|bytes| header.verify(bytes)))
    }

    /// `None` if the segment ends too soon.
    fn read(&mut self, offset: u64, length: u64) -> Result<Option<Vec<u8>>> {
        let (segment, source) = self.segment_at(offset)?;
        let mut bytes = vec![0; length as usize];
        let read = match source {
            Source::Plain(file) => file.read_exact_at(&mut bytes, segment.file_offset(offset)),
            Source::Packed(file) => file.read_exact_at(&mut bytes, segment.file_offset(offset)),
        };
        match read {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
            read => read.map(|()| Some(bytes)).at(&segment.path),
        }
    }

    fn segment_at(&mut self, offset: u64) -> Result<&mut (Segment, Source)> {
        let start = self.journal.segment_start(offset);
        let open = match self.open.take() {
            Some(open) if open.0.start == start => open,
            // The packer may replace the file between the look and the opening, but only once.
            _ => self.open_segment(offset).or_else(|_| self.open_segment(offset))?,
        };
        Ok(self.open.insert(open))
    }

    fn open_segment(&self, offset: u64) -> Result<(Segment, Source)> {
        let segment = self.journal.segment_at(offset);
        let file = File::open(&segment.path).at(&segment.path)?;
        let source = if segment.is_packed() { Source::Packed(Packed::new(file)) } else { Source::Plain(file) };
        Ok((segment, source))
    }
}
