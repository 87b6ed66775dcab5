//! The backup file: a header, blocks, and an empty block. `docs/storage.md` gives the layout.

use std::io::{self, Read, Write};

use bytes::Bytes;
use prost::Message;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::kernel::Refusal;
use crate::proto::Reason;
use crate::store::Piece;

pub const MAGIC: &[u8; 12] = b"rota backup\n";
const FORMAT_VERSION: u32 = 1;

/// One piece. Only the fields of its kind are set.
#[derive(Message)]
struct Block {
    #[prost(string, tag = "1")]
    goal: String,
    #[prost(uint64, tag = "2")]
    position: u64,
    #[prost(message, repeated, tag = "3")]
    open: Vec<Item>,
    #[prost(message, repeated, tag = "4")]
    closed: Vec<Item>,
    #[prost(message, repeated, tag = "5")]
    log: Vec<Item>,
}

#[derive(Message)]
struct Item {
    #[prost(bytes = "bytes", tag = "1")]
    key: Bytes,
    #[prost(uint64, tag = "2")]
    position: u64,
    #[prost(bytes = "bytes", tag = "3")]
    value: Bytes,
}

impl From<Piece> for Block {
    fn from(piece: Piece) -> Self {
        let record = |(key, value)| Item { key, position: 0, value };
        let entry = |(position, value)| Item { key: Bytes::new(), position, value };
        match piece {
            Piece::Goal { name, position } => Self { goal: name, position, ..Self::default() },
            Piece::Open(records) => Self { open: records.into_iter().map(record).collect(), ..Self::default() },
            Piece::Closed(records) => Self { closed: records.into_iter().map(record).collect(), ..Self::default() },
            Piece::Log(entries) => Self { log: entries.into_iter().map(entry).collect(), ..Self::default() },
        }
    }
}

impl From<Block> for Piece {
    fn from(Block { goal, position, open, closed, log }: Block) -> Self {
        let records = |items: Vec<Item>| items.into_iter().map(|item| (item.key, item.value)).collect();
        match (open.is_empty(), closed.is_empty(), log.is_empty()) {
            (false, _, _) => Self::Open(records(open)),
            (_, false, _) => Self::Closed(records(closed)),
            (_, _, false) => Self::Log(log.into_iter().map(|item| (item.position, item.value)).collect()),
            _ => Self::Goal { name: goal, position },
        }
    }
}

/// Each block's checksum is seeded with the one before, so no block can be left out, repeated or moved.
pub struct Writer<W> {
    output: W,
    checksum: u64,
}

impl<W: Write> Writer<W> {
    pub fn begin(mut output: W) -> io::Result<Self> {
        output.write_all(&[MAGIC.as_slice(), &FORMAT_VERSION.to_le_bytes()].concat())?;
        Ok(Self { output, checksum: 0 })
    }

    pub fn add(&mut self, piece: Piece) -> io::Result<()> {
        self.block(&Block::from(piece).encode_to_vec())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.block(&[])?;
        self.output.flush()
    }

    fn block(&mut self, body: &[u8]) -> io::Result<()> {
        self.checksum = xxh3_64_with_seed(body, self.checksum);
        let length = u32::try_from(body.len()).map_err(io::Error::other)?;
        self.output.write_all(&[&length.to_le_bytes(), body, &self.checksum.to_le_bytes()].concat())
    }
}

pub struct Reader<R> {
    input: R,
    checksum: u64,
    offset: u64,
}

impl<R: Read> Reader<R> {
    pub fn begin(input: R) -> Result<Self, Refusal> {
        let mut reader = Self { input, checksum: 0, offset: 0 };
        if reader.take_up_to(MAGIC.len())? != MAGIC {
            return Err(invalid("this is not a backup that `rota admin export` wrote".into()));
        }
        match u32::from_le_bytes(reader.word()?) {
            FORMAT_VERSION => Ok(reader),
            0 => Err(invalid("the backup's header is damaged".into())),
            newer => Err(invalid(format!("the backup has format version {newer}, which is newer; upgrade rota"))),
        }
    }

    /// `None` once the whole file has proved intact.
    pub fn next_piece(&mut self) -> Result<Option<Piece>, Refusal> {
        let start = self.offset;
        let damaged = || invalid(format!("the backup is damaged in the block at byte {start}"));
        let length = u32::from_le_bytes(self.word()?);
        let body = self.take_up_to(length as usize)?;
        self.checksum = xxh3_64_with_seed(&body, self.checksum);
        if self.checksum != u64::from_le_bytes(self.word()?) {
            return Err(damaged());
        }
        if length > 0 {
            return Block::decode(Bytes::from(body)).map(|block| Some(block.into())).map_err(|_| damaged());
        }
        match self.take_up_to(1)?.is_empty() {
            true => Ok(None),
            false => Err(invalid(format!("the backup ends at byte {}, but the file goes on", self.offset - 1))),
        }
    }

    fn word<const BYTES: usize>(&mut self) -> Result<[u8; BYTES], Refusal> {
        let word = self.take_up_to(BYTES)?.try_into();
        word.map_err(|_| invalid(format!("the backup is damaged or cut short: it stops at byte {}", self.offset)))
    }

    /// A damaged length costs no more memory than the file has bytes.
    fn take_up_to(&mut self, length: usize) -> Result<Vec<u8>, Refusal> {
        let mut bytes = Vec::with_capacity(length.min(1 << 20));
        let read = self.input.by_ref().take(length as u64).read_to_end(&mut bytes);
        self.offset += read.map_err(|error| invalid(format!("the backup cannot be read: {error}")))? as u64;
        Ok(bytes)
    }
}

fn invalid(message: String) -> Refusal {
    Refusal::new(Reason::Invalid, message)
}
