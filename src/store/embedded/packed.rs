//! A full segment, compressed in blocks so that any part of it can be read. It has no checksums of its own: what comes
//! out is verified like any other part of the journal.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;

use super::journal::SEGMENT_HEADER_BYTES;

/// Reading one record unpacks this much.
const BLOCK_BYTES: u64 = 32 << 10;
const HEADER_BYTES: u64 = SEGMENT_HEADER_BYTES as u64;
const OFFSET_BYTES: u64 = 8;

/// Writes the segment's header, then the file offset of each block and of the end, then the blocks of the whole file.
/// Every block is read back. `go_on` is asked between them.
pub fn pack(plain: &File, to: &File, go_on: impl Fn() -> bool) -> io::Result<()> {
    let plain_bytes = plain.metadata()?.len();
    let read = |start: u64, bytes: u64| {
        let mut part = vec![0; bytes.min(plain_bytes - start) as usize];
        plain.read_exact_at(&mut part, start).map(|()| part)
    };
    to.write_all_at(&read(0, HEADER_BYTES)?, 0)?;
    let blocks = plain_bytes.div_ceil(BLOCK_BYTES);
    let (mut end, mut check) = (offset_place(blocks + 1), Packed::new(to.try_clone()?));
    for number in 0..blocks {
        if !go_on() {
            return Err(ErrorKind::Interrupted.into());
        }
        let block = read(number * BLOCK_BYTES, BLOCK_BYTES)?;
        let compressed = lz4_flex::block::compress(&block);
        let start = end;
        end += compressed.len() as u64;
        to.write_all_at(&compressed, start)?;
        to.write_all_at([start.to_le_bytes(), end.to_le_bytes()].as_flattened(), offset_place(number))?;
        if check.block(number)? != block {
            return Err(io::Error::other("a block does not unpack to what was packed"));
        }
    }
    to.sync_all()
}

fn offset_place(block: u64) -> u64 {
    HEADER_BYTES + block * OFFSET_BYTES
}

pub struct Packed {
    file: File,
    /// The last block that was read, with its number.
    unpacked: Option<(u64, Vec<u8>)>,
}

impl Packed {
    pub fn new(file: File) -> Self {
        Self { file, unpacked: None }
    }

    /// As on the plain file. To the reader, damage looks like a file that ends too soon.
    pub fn read_exact_at(&mut self, mut bytes: &mut [u8], mut offset: u64) -> io::Result<()> {
        while !bytes.is_empty() {
            let block = self.block(offset / BLOCK_BYTES)?;
            let rest = block.get((offset % BLOCK_BYTES) as usize..).filter(|rest| !rest.is_empty()).ok_or(ENDED)?;
            let (filled, left) = bytes.split_at_mut(rest.len().min(bytes.len()));
            filled.copy_from_slice(&rest[..filled.len()]);
            (offset, bytes) = (offset + filled.len() as u64, left);
        }
        Ok(())
    }

    fn block(&mut self, number: u64) -> io::Result<&[u8]> {
        let unpacked = match self.unpacked.take() {
            Some(unpacked) if unpacked.0 == number => unpacked,
            _ => (number, self.unpack(number)?),
        };
        Ok(&self.unpacked.insert(unpacked).1)
    }

    fn unpack(&self, number: u64) -> io::Result<Vec<u8>> {
        let mut ends = [[0; OFFSET_BYTES as usize]; 2];
        self.file.read_exact_at(ends.as_flattened_mut(), offset_place(number))?;
        let [start, end] = ends.map(u64::from_le_bytes);
        let is_likely = |length: &u64| *length <= 2 * BLOCK_BYTES && end <= i64::MAX as u64;
        let mut compressed = vec![0; end.checked_sub(start).filter(is_likely).ok_or(ENDED)? as usize];
        self.file.read_exact_at(&mut compressed, start)?;
        Ok(lz4_flex::block::decompress(&compressed, BLOCK_BYTES as usize).map_err(|_| ENDED)?)
    }
}

const ENDED: ErrorKind = ErrorKind::UnexpectedEof;
