//! The keys and values of the tree in sled.

use bytes::Bytes;

use super::batch::{Batch, GoalBatch};
use super::codec::{put_bytes, put_number, take_bytes, take_number};
use super::error::Result;
use super::frame::{Location, Stored};
use super::page::{Entry, malformed};
use super::reader::Reader;
use super::tree::Change;

/// A larger open record is kept only in the journal, since sled copies a value whenever its neighbours change.
const MAX_INLINE_BYTES: u32 = 1024;

const INLINE: u8 = 0;
const IN_JOURNAL: u8 = 1;

/// A key is a space, a goal, and a name within both.
#[derive(Clone, Copy)]
pub enum Space {
    /// The goal's position, under the empty name.
    Position = 0,
    /// Open records, by key.
    Open = 1,
    /// Locations of closed records, by key.
    Closed = 2,
    /// Locations of log entries, by big-endian position.
    Log = 3,
}

impl Space {
    pub fn key(self, goal: &str, name: &[u8]) -> Bytes {
        let mut key = Vec::with_capacity(3 + goal.len() + name.len());
        key.push(self as u8);
        put_bytes(&mut key, goal.as_bytes());
        key.extend_from_slice(name);
        key.into()
    }
}

/// What a batch changes in the tree, in key order.
pub fn changes(batch: &Batch, journal: &mut Reader) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for (goal, batch) in &batch.goals {
        add_changes(&mut changes, goal, batch, journal)?;
    }
    changes.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    Ok(changes)
}

fn add_changes(changes: &mut Vec<Change>, goal: &str, batch: &GoalBatch, journal: &mut Reader) -> Result<()> {
    let mut position = Vec::new();
    put_number(&mut position, batch.position);
    changes.push((Space::Position.key(goal, &[]), Some(position.into())));
    for (position, entry) in &batch.log {
        changes.push((Space::Log.key(goal, &position.to_be_bytes()), Some(encode_location(&[], *entry))));
    }
    for (key, record) in &batch.records {
        let (open, closed) = match record.value {
            Stored::Open(location) => (Some(encode_open(location, journal)?), None),
            Stored::Closed(location) => (None, Some(encode_location(&[], location))),
            Stored::Removed => (None, None),
        };
        for (space, value) in [(Space::Open, open), (Space::Closed, closed)] {
            if value.is_some() || !record.fresh {
                changes.push((space.key(goal, key), value));
            }
        }
    }
    Ok(())
}

fn encode_location(tag: &[u8], location: Location) -> Bytes {
    let mut value = Vec::with_capacity(16);
    value.extend_from_slice(tag);
    location.put(&mut value);
    value.into()
}

pub fn parse_location(value: &[u8]) -> Result<Location> {
    Location::parse(value).ok_or_else(malformed)
}

fn encode_open(location: Location, journal: &mut Reader) -> Result<Bytes> {
    if location.length > MAX_INLINE_BYTES {
        return Ok(encode_location(&[IN_JOURNAL], location));
    }
    Ok([&[INLINE], journal.value(location)?.as_ref()].concat().into())
}

/// Returns a copy, so that a record that stays in memory does not keep its whole page there.
pub fn read_open(value: &[u8], journal: &mut Reader) -> Result<Bytes> {
    match value {
        [INLINE, record @ ..] => Ok(Bytes::copy_from_slice(record)),
        [IN_JOURNAL, location @ ..] => journal.value(parse_location(location)?),
        _ => Err(malformed()),
    }
}

/// A goal and its position, from an entry of [`Space::Position`].
pub fn parse_position((key, value): &Entry) -> Result<(String, u64)> {
    let goal = take_bytes(&mut &key[1..]).and_then(|goal| String::from_utf8(goal.to_vec()).ok());
    goal.zip(take_number(&mut value.as_ref())).ok_or_else(malformed)
}

pub fn parse_log_position(name: &[u8]) -> Result<u64> {
    name.try_into().map(u64::from_be_bytes).map_err(|_| malformed())
}
