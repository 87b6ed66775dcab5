//! A batch: the commits to one goal in one group, as a row of the history holds them.

use std::collections::BTreeMap;

use bytes::Bytes;
use foldhash::HashMap;
use prost::Message;

use crate::store::{Commit, StoreError, Value, Write};

pub struct Batch {
    pub previous: u64,
    pub position: u64,
    pub writes: Writes,
    pub entries: Entries,
    /// Its commits have consecutive positions.
    pub in_sequence: bool,
}

impl Batch {
    pub fn of_each_goal(group: Vec<Commit>) -> BTreeMap<String, Self> {
        let mut batches = BTreeMap::new();
        for Commit { goal, position, writes, entry } in group {
            let previous = position.saturating_sub(1);
            let batch = batches.entry(goal).or_insert_with(|| Self {
                previous,
                position: previous,
                writes: Writes::default(),
                entries: Entries::default(),
                in_sequence: true,
            });
            batch.in_sequence &= position == batch.position + 1;
            batch.position = position;
            writes.into_iter().for_each(|write| batch.writes.add(write));
            batch.entries.list.extend((!entry.is_empty()).then_some(StoredEntry { position, entry }));
        }
        batches
    }
}

/// The last write to each key, which is fresh if the first was.
#[derive(Default)]
pub struct Writes(HashMap<Bytes, (Value, bool)>);

impl Writes {
    fn add(&mut self, Write { key, value, fresh }: Write) {
        self.0.entry(key).or_insert((Value::Removed, fresh)).0 = value;
    }

    /// Adds later writes, as [`encode`] made them.
    pub fn add_encoded(&mut self, bytes: &[u8]) -> Result<(), StoreError> {
        for StoredWrite { key, open, closed, fresh } in decode::<StoredWrites>(bytes)?.list {
            let value = open.map(Value::Open).or(closed.map(Value::Closed)).unwrap_or(Value::Removed);
            self.add(Write { key, value, fresh });
        }
        Ok(())
    }

    pub fn into_vec(self) -> Vec<Write> {
        self.0.into_iter().map(|(key, (value, fresh))| Write { key, value, fresh }).collect()
    }
}

pub fn encode(writes: impl IntoIterator<Item = Write>) -> Vec<u8> {
    let stored = |Write { key, value, fresh }| match value {
        Value::Open(value) => StoredWrite { key, open: Some(value), closed: None, fresh },
        Value::Closed(value) => StoredWrite { key, open: None, closed: Some(value), fresh },
        Value::Removed => StoredWrite { key, open: None, closed: None, fresh },
    };
    StoredWrites { list: writes.into_iter().map(stored).collect() }.encode_to_vec()
}

pub fn decode<M: Message + Default>(bytes: &[u8]) -> Result<M, StoreError> {
    // One copy, which the fields then share.
    M::decode(Bytes::copy_from_slice(bytes)).map_err(|error| StoreError(format!("a row cannot be read: {error}")))
}

#[derive(Message)]
struct StoredWrites {
    #[prost(message, repeated, tag = "1")]
    list: Vec<StoredWrite>,
}

#[derive(Message)]
struct StoredWrite {
    #[prost(bytes = "bytes", tag = "1")]
    key: Bytes,
    #[prost(bytes = "bytes", optional, tag = "2")]
    open: Option<Bytes>,
    #[prost(bytes = "bytes", optional, tag = "3")]
    closed: Option<Bytes>,
    #[prost(bool, tag = "4")]
    fresh: bool,
}

#[derive(Message)]
pub struct Entries {
    #[prost(message, repeated, tag = "1")]
    pub list: Vec<StoredEntry>,
}

#[derive(Message)]
pub struct StoredEntry {
    #[prost(uint64, tag = "1")]
    pub position: u64,
    #[prost(bytes = "bytes", tag = "2")]
    pub entry: Bytes,
}
