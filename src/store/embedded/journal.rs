//! The journal's files: one run of frames, cut into segments that are named for the offset at which they start.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use parking_lot::RwLock;

use super::codec::{put_sealed, take_sealed};
use super::error::{At, Error, Result};
use super::lock::Lock;

const MAGIC: &[u8; 12] = b"rota journal";
/// Version 2 has the same layout, but its history may have been compacted, which a reader of 1 would not notice.
const FORMAT_VERSION: u32 = 2;
const PLAIN: &str = "log";
const PACKED: &str = "lz4";
pub const SEGMENT_HEADER_BYTES: usize = 40;

pub struct Journal {
    /// Random, and part of every frame's checksum.
    pub id: u64,
    pub dir: PathBuf,
    pub lock: Lock,
    /// Where each segment starts, ascending from 0.
    starts: RwLock<Vec<u64>>,
}

pub struct Segment {
    pub path: PathBuf,
    pub start: u64,
}

impl Segment {
    /// The plain file, unless only a packed one is left.
    fn find(dir: &Path, start: u64) -> Self {
        let plain = Self { path: dir.join(segment_name(start)), start };
        let packed = plain.packed_path();
        if !plain.path.exists() && packed.exists() { Self { path: packed, start } } else { plain }
    }

    pub fn packed_path(&self) -> PathBuf {
        self.path.with_extension(PACKED)
    }

    pub fn is_packed(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == PACKED)
    }

    /// Turns an offset in the journal into one in this file.
    pub fn file_offset(&self, offset: u64) -> u64 {
        offset - self.start + SEGMENT_HEADER_BYTES as u64
    }

    pub fn damaged(&self, offset: u64, problem: &'static str) -> Error {
        Error::Damaged { file: self.path.clone(), offset: self.file_offset(offset), problem }
    }
}

impl Journal {
    /// Checks every segment's header, or starts an empty journal if there is none.
    pub fn open(lock: Lock, dir: PathBuf) -> Result<Self> {
        lock.create_dir(&dir)?;
        let starts = list_segments(&dir)?;
        if starts.is_empty() {
            let journal = Self { id: uuid::Uuid::new_v4().as_u64_pair().0, dir, lock, starts: RwLock::default() };
            journal.add_segment(0)?;
            return Ok(journal);
        }
        let id = read_id(&Segment::find(&dir, 0).path, 0)?;
        for &start in &starts {
            let segment = Segment::find(&dir, start);
            let problem = if read_id(&segment.path, start)? != id {
                "the file belongs to another journal"
            } else if segment.is_packed() && starts.last() == Some(&start) {
                "the segment after it is missing"
            } else {
                continue;
            };
            return Err(Error::Damaged { file: segment.path, offset: 0, problem });
        }
        Ok(Self { id, dir, lock, starts: RwLock::new(starts) })
    }

    /// Does no harm if repeated after a failure.
    pub fn add_segment(&self, start: u64) -> Result<()> {
        let mut header = [MAGIC.as_slice(), &FORMAT_VERSION.to_le_bytes(), &[0; 24]].concat();
        put_sealed(&mut header[16..], &[self.id, start], 0);
        self.lock.write_whole(&self.dir, &segment_name(start), &header)?;
        let mut starts = self.starts.write();
        if starts.last() != Some(&start) {
            starts.push(start);
        }
        Ok(())
    }

    pub fn segment_at(&self, offset: u64) -> Segment {
        Segment::find(&self.dir, self.segment_start(offset))
    }

    /// All but the newest `count`.
    pub fn segments_before_last(&self, count: usize) -> Vec<Segment> {
        let starts = self.starts.read().clone();
        starts[..starts.len().saturating_sub(count)].iter().map(|&start| Segment::find(&self.dir, start)).collect()
    }

    pub fn segment_start(&self, offset: u64) -> u64 {
        let starts = self.starts.read();
        starts[starts.partition_point(|&start| start <= offset) - 1]
    }

    pub fn is_last(&self, segment: &Segment) -> bool {
        self.starts.read().last() == Some(&segment.start)
    }
}

fn segment_name(start: u64) -> String {
    format!("{start:020}.{PLAIN}")
}

fn list_segments(dir: &Path) -> Result<Vec<u64>> {
    let mut starts = Vec::new();
    for entry in fs::read_dir(dir).at(dir)? {
        let name = entry.at(dir)?.file_name();
        let parts = name.to_str().and_then(|name| name.split_once('.'));
        starts.extend(
            parts.filter(|(_, kind)| [PLAIN, PACKED].contains(kind)).and_then(|(start, _)| start.parse::<u64>().ok()),
        );
    }
    starts.sort_unstable();
    starts.dedup();
    Ok(starts)
}

fn read_id(path: &Path, start: u64) -> Result<u64> {
    let mut header = Vec::new();
    File::open(path).and_then(|file| file.take(SEGMENT_HEADER_BYTES as u64).read_to_end(&mut header)).at(path)?;
    let damaged = || Error::Damaged { file: path.to_owned(), offset: 0, problem: "the file's header is not valid" };
    let (version, sealed) = header.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
    match (u32::from_le_bytes(*version), take_sealed(sealed, 0)) {
        (1..=FORMAT_VERSION, Some(([id, written_start], _))) if written_start == start => Ok(id),
        (version, _) if version > FORMAT_VERSION => Err(Error::NewerFormat { file: path.to_owned(), version }),
        _ => Err(damaged()),
    }
}
