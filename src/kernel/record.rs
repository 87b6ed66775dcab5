//! The kinds of record that a goal holds, and how each is named and encoded for a store.

use std::sync::Arc;

use bytes::{Buf, BufMut};
use compact_str::CompactString;
use prost::encoding::{decode_varint, encode_varint};
use prost::{DecodeError, Message};

use crate::proto::*;

/// Most ids fit inline, so copying one into an index allocates nothing.
pub type Id = CompactString;

/// A message that is a record of its own.
pub trait Stored: Clone + Sized {
    const KIND: Kind;
    fn into_record(this: Arc<Self>) -> Record;
    fn from_record(record: &Record) -> Option<&Arc<Self>>;
}

macro_rules! records {
    ($($name:ident = $tag:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind { $($name,)* }

        impl Kind {
            pub const COUNT: usize = [$($tag,)*].len();

            fn tag(self) -> u8 {
                match self { $(Self::$name => $tag,)* }
            }

            fn from_tag(tag: u8) -> Option<Self> {
                match tag { $($tag => Some(Self::$name),)* _ => None }
            }
        }

        #[derive(Clone, Debug, PartialEq)]
        pub enum Record { $($name(Arc<$name>),)* }

        impl Record {
            pub fn kind(&self) -> Kind {
                match self { $(Self::$name(_) => Kind::$name,)* }
            }

            pub fn encode(&self, buffer: &mut impl BufMut) {
                match self { $(Self::$name(record) => record.encode_raw(buffer),)* }
            }

            pub fn decode(key: &Key, bytes: &[u8]) -> Result<Self, DecodeError> {
                Ok(match key.kind { $(Kind::$name => Self::$name(Arc::new($name::decode(bytes)?)),)* })
            }
        }

        $(impl Stored for $name {
            const KIND: Kind = Kind::$name;

            fn into_record(this: Arc<Self>) -> Record {
                Record::$name(this)
            }

            fn from_record(record: &Record) -> Option<&Arc<Self>> {
                match record { Record::$name(this) => Some(this), _ => None }
            }
        })*
    };
}

// The tags are part of the stored format.
records! {
    Head = b'h',
    Goal = b'g',
    Agent = b'a',
    Lane = b'n',
    Meter = b'm',
    PastBuckets = b'b',
    Todo = b't',
    Text = b'x',
    Lease = b'l',
    Turn = b'u',
    Obligation = b'o',
    Effect = b'e',
    Mark = b'k',
    Plan = b'p',
    Operation = b'r',
    Token = b's',
    PeerRequest = b'q',
    Vision = b'v',
    Dream = b'd',
    Course = b'c',
    Coverage = b'y',
    Proposal = b'w',
    SourceFault = b'f',
    Ranking = b'z',
    Branch = b'i',
    Submission = b'j',
}

impl Kind {
    /// Records of the other kinds are open until they are removed.
    pub fn closes(self) -> bool {
        use Kind::*;
        matches!(self, Todo | Text | Turn | Effect | Mark | Plan | Operation | PeerRequest | Proposal)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub kind: Kind,
    /// The position at which the goal was created, so that a deleted goal's records never show in its namesake.
    /// It is 0 for records that outlive the goal.
    pub era: u64,
    pub id: Id,
}

impl Key {
    pub fn encode(&self, buffer: &mut impl BufMut) {
        encode_varint(self.era, buffer);
        buffer.put_u8(self.kind.tag());
        buffer.put_slice(self.id.as_bytes());
    }

    pub fn decode(mut bytes: &[u8]) -> Option<Self> {
        let era = decode_varint(&mut bytes).ok()?;
        let kind = Kind::from_tag(bytes.try_get_u8().ok()?)?;
        Some(Self { kind, era, id: Id::from_utf8(bytes).ok()? })
    }
}

/// What a key holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Slot {
    /// Always in memory.
    Open(Record),
    /// Read when named.
    Closed(Record),
    Empty,
}
