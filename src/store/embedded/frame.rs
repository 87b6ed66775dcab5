//! A frame: one group of commits as the journal holds it. `docs/storage.md` gives the layout.

use bytes::{Buf, BufMut, Bytes};
use xxhash_rust::xxh3::xxh3_64;

use super::codec::{put_bytes, put_number, put_sealed, short_checksum, take_bytes, take_number, take_sealed};
use crate::store::{Commit, Value, Write};

pub const HEADER_BYTES: usize = 32;

const REMOVED: u8 = 0;
const OPEN: u8 = 1;
const CLOSED: u8 = 2;
const FRESH: u8 = 0x80;

/// Names one frame of one journal, and so the history up to its end. The default is the empty history.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mark {
    pub number: u64,
    pub start: u64,
    pub end: u64,
    pub checksum: u64,
}

/// Where a value lies in the journal, and how to know that it is still intact.
#[derive(Clone, Copy)]
pub struct Location {
    pub offset: u64,
    pub length: u32,
    pub checksum: u32,
}

impl Location {
    pub fn put(&self, out: &mut Vec<u8>) {
        put_number(out, self.offset);
        put_number(out, self.length.into());
        out.put_u32_le(self.checksum);
    }

    pub fn parse(mut input: &[u8]) -> Option<Self> {
        let offset = take_number(&mut input)?;
        let length = take_number(&mut input)?.try_into().ok()?;
        Some(Self { offset, length, checksum: input.try_get_u32_le().ok()? })
    }
}

/// A [`Value`] that is in the journal.
#[derive(Clone, Copy)]
pub enum Stored {
    Open(Location),
    Closed(Location),
    Removed,
}

pub struct StoredWrite<'a> {
    pub key: &'a [u8],
    pub value: Stored,
    pub fresh: bool,
}

pub struct StoredCommit<'a> {
    pub goal: &'a str,
    pub position: u64,
    pub entry: Location,
    pub writes: Vec<StoredWrite<'a>>,
}

/// What a frame's first bytes say about it.
pub struct Header {
    pub mark: Mark,
    body_checksum: u64,
}

impl Header {
    /// The checksum is seeded with the journal's id and the offset, so that a frame is valid nowhere else. A copy of
    /// one inside a user's value cannot pass for a frame.
    pub fn parse(bytes: &[u8], journal_id: u64, start: u64) -> Option<Self> {
        let ([number, length, body_checksum], checksum) = take_sealed(bytes, journal_id ^ start)?;
        Some(Self { mark: Mark { number, start, end: start.checked_add(length)?, checksum }, body_checksum })
    }

    /// The frame, if `bytes` are what this header was written with.
    pub fn verify(self, bytes: Vec<u8>) -> Option<Frame> {
        (xxh3_64(bytes.get(HEADER_BYTES..)?) == self.body_checksum).then_some(Frame { mark: self.mark, bytes })
    }
}

pub struct Frame {
    pub mark: Mark,
    pub bytes: Vec<u8>,
}

impl Frame {
    /// A frame's bytes with room for its header. More commits can be added, as can other frames' bodies.
    pub fn draft(group: &[Commit]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(HEADER_BYTES + group.len() * 2048);
        bytes.resize(HEADER_BYTES, 0);
        group.iter().for_each(|commit| put_commit(&mut bytes, commit));
        bytes
    }

    /// Makes a draft the frame that follows `last`.
    pub fn seal(mut bytes: Vec<u8>, journal_id: u64, last: Mark) -> Self {
        let (number, start, length) = (last.number + 1, last.end, bytes.len() as u64);
        let words = [number, length, xxh3_64(&bytes[HEADER_BYTES..])];
        let checksum = put_sealed(&mut bytes, &words, journal_id ^ start);
        Self { mark: Mark { number, start, end: start + length, checksum }, bytes }
    }

    pub fn body(&self) -> &[u8] {
        &self.bytes[HEADER_BYTES..]
    }

    /// One of this frame's commits, with its values.
    pub fn load(&self, commit: &StoredCommit) -> Commit {
        let bytes = |at: Location| {
            Bytes::copy_from_slice(&self.bytes[(at.offset - self.mark.start) as usize..][..at.length as usize])
        };
        let write = |write: &StoredWrite| {
            let value = match write.value {
                Stored::Open(location) => Value::Open(bytes(location)),
                Stored::Closed(location) => Value::Closed(bytes(location)),
                Stored::Removed => Value::Removed,
            };
            Write { key: Bytes::copy_from_slice(write.key), value, fresh: write.fresh }
        };
        let writes = commit.writes.iter().map(write).collect();
        Commit { goal: commit.goal.to_owned(), position: commit.position, writes, entry: bytes(commit.entry) }
    }

    pub fn commits(&self) -> Option<Vec<StoredCommit<'_>>> {
        let mut rest = self.body();
        let mut commits = Vec::new();
        while !rest.is_empty() {
            let goal = str::from_utf8(take_bytes(&mut rest)?).ok()?;
            let position = take_number(&mut rest)?;
            let entry = self.take_value(&mut rest)?;
            let count = usize::try_from(take_number(&mut rest)?).ok()?;
            let mut writes = Vec::with_capacity(count.min(rest.len()));
            for _ in 0..count {
                writes.push(self.take_write(&mut rest)?);
            }
            commits.push(StoredCommit { goal, position, entry, writes });
        }
        Some(commits)
    }

    fn take_write<'a>(&self, rest: &mut &'a [u8]) -> Option<StoredWrite<'a>> {
        let flags = rest.try_get_u8().ok()?;
        let key = take_bytes(rest)?;
        let value = match flags & !FRESH {
            OPEN => Stored::Open(self.take_value(rest)?),
            CLOSED => Stored::Closed(self.take_value(rest)?),
            REMOVED => Stored::Removed,
            _ => return None,
        };
        Some(StoredWrite { key, value, fresh: flags & FRESH != 0 })
    }

    fn take_value(&self, rest: &mut &[u8]) -> Option<Location> {
        let value = take_bytes(rest)?;
        let offset = self.mark.end - (rest.len() + value.len()) as u64;
        Some(Location { offset, length: value.len().try_into().ok()?, checksum: short_checksum(value) })
    }
}

pub fn put_commit(out: &mut Vec<u8>, commit: &Commit) {
    put_bytes(out, commit.goal.as_bytes());
    put_number(out, commit.position);
    put_bytes(out, &commit.entry);
    put_number(out, commit.writes.len() as u64);
    for write in &commit.writes {
        let (kind, value) = match &write.value {
            Value::Open(value) => (OPEN, Some(value)),
            Value::Closed(value) => (CLOSED, Some(value)),
            Value::Removed => (REMOVED, None),
        };
        out.push(if write.fresh { kind | FRESH } else { kind });
        put_bytes(out, &write.key);
        if let Some(value) = value {
            put_bytes(out, value);
        }
    }
}
