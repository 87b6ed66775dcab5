//! Between the kernel's records and the store's bytes.

use bytes::{Bytes, BytesMut};
use prost::Message;

use crate::kernel::{Change, Key, Record, Slot, State};
use crate::proto::{Contents, LogEntry};
use crate::store::{Changes, Commit, Piece, Snapshot, StoreError, Value, Write};

/// Room for a usual turn, so that all of a commit's bytes are one allocation.
const USUAL_COMMIT_BYTES: usize = 2_048;

pub fn commit(goal: &str, change: &Change) -> Commit {
    let mut buffer = Vec::with_capacity(USUAL_COMMIT_BYTES);
    let mut ends = Vec::with_capacity(change.writes.len());
    for write in &change.writes {
        write.key.encode(&mut buffer);
        let key_end = buffer.len();
        if let Slot::Open(record) | Slot::Closed(record) = &write.slot {
            record.encode(&mut buffer);
        }
        ends.push((key_end, buffer.len()));
    }
    change.entry.as_ref().inspect(|entry| entry.encode_raw(&mut buffer));

    let (bytes, mut start) = (Bytes::from(buffer), 0);
    let writes = change.writes.iter().zip(ends).map(|(write, (key_end, end))| {
        let value = match write.slot {
            Slot::Open(_) => Value::Open(bytes.slice(key_end..end)),
            Slot::Closed(_) => Value::Closed(bytes.slice(key_end..end)),
            Slot::Empty => Value::Removed,
        };
        let key = bytes.slice(std::mem::replace(&mut start, end)..key_end);
        Write { key, value, fresh: write.is_fresh() }
    });
    Commit { goal: goal.to_owned(), position: change.position, writes: writes.collect(), entry: bytes.slice(start..) }
}

pub fn key(key: &Key) -> Bytes {
    let mut bytes = BytesMut::new();
    key.encode(&mut bytes);
    bytes.freeze()
}

pub fn record(key: &Key, bytes: &[u8]) -> Result<Record, StoreError> {
    Record::decode(key, bytes).map_err(|error| StoreError(format!("the record {key:?} cannot be read: {error}")))
}

fn known_key(bytes: &Bytes) -> Result<Key, StoreError> {
    Key::decode(bytes).ok_or_else(|| StoreError(format!("the key {bytes:?} is of no known kind")))
}

pub fn changes(changes: Changes) -> Result<(u64, Vec<(Key, Slot)>), StoreError> {
    let decode = |write: Write| {
        let key = known_key(&write.key)?;
        let slot = match write.value {
            Value::Open(value) => Slot::Open(record(&key, &value)?),
            Value::Closed(value) => Slot::Closed(record(&key, &value)?),
            Value::Removed => Slot::Empty,
        };
        Ok((key, slot))
    };
    Ok((changes.position, changes.writes.into_iter().map(decode).collect::<Result<_, StoreError>>()?))
}

pub fn keyed_record(key: &Bytes, value: &[u8]) -> Result<(Key, Record), StoreError> {
    let key = known_key(key)?;
    record(&key, value).map(|record| (key, record))
}

pub fn state(snapshot: Snapshot) -> Result<State, StoreError> {
    let records = snapshot.records.into_iter().map(|(key, value)| keyed_record(&key, &value));
    Ok(State::restore(snapshot.position, records.collect::<Result<Vec<_>, _>>()?))
}

pub fn entry(bytes: Bytes) -> Result<LogEntry, StoreError> {
    LogEntry::decode(bytes).map_err(|error| StoreError(format!("a log entry cannot be read: {error}")))
}

/// Counts what a piece holds, and fails if any of it cannot be read.
pub fn tally(contents: &mut Contents, piece: &Piece) -> Result<(), StoreError> {
    match piece {
        Piece::Goal { .. } => Ok(()),
        Piece::Open(records) | Piece::Closed(records) => records.iter().try_for_each(|(key, value)| {
            contents.records += 1;
            contents.goals += u64::from(matches!(keyed_record(key, value)?.1, Record::Goal(_)));
            Ok(())
        }),
        Piece::Log(entries) => {
            contents.log_entries += entries.len() as u64;
            entries.iter().try_for_each(|(_, bytes)| entry(bytes.clone()).map(drop))
        }
    }
}
