//! The keys and values of the tree in sled.

use bytes::Bytes;

use super::batch::{Batch, GoalBatch};
use super::codec::{put_bytes, put_number, take_bytes, take_number};
use super::error::Result;
use super::frame::{Location, Stored};
use super::page::{Entries, Entry, malformed};
use super::reader::Reader;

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
    /// What all keys of a goal in this space start with.
    pub fn prefix(self, goal: &str) -> Vec<u8> {
        let mut prefix = vec![self as u8];
        put_bytes(&mut prefix, goal.as_bytes());
        prefix
    }
}

/// What a batch changes in the tree, in no order.
pub fn changes(batch: &Batch, journal: &mut Reader) -> Result<Entries> {
    let mut changes = Entries::default();
    for (goal, batch) in &batch.goals {
        changes.push(&[&Space::Position.prefix(goal)], |out| put_number(out, batch.position));
        let log = Space::Log.prefix(goal);
        for (position, entry) in &batch.log {
            changes.push(&[&log, &position.to_be_bytes()], |out| entry.put(out));
        }
        add_records(&mut changes, goal, batch, journal)?;
    }
    Ok(changes)
}

fn add_records(changes: &mut Entries, goal: &str, batch: &GoalBatch, journal: &mut Reader) -> Result<()> {
    let (open, closed) = (Space::Open.prefix(goal), Space::Closed.prefix(goal));
    let remove = |_: &mut Vec<u8>| ();
    for (key, record) in &batch.records {
        match record.value {
            Stored::Open(location) => {
                let value = encode_open(location, journal)?;
                changes.push(&[&open, key], |out| out.extend_from_slice(&value));
            }
            _ if record.fresh => {}
            _ => changes.push(&[&open, key], remove),
        }
        match record.value {
            Stored::Closed(location) => changes.push(&[&closed, key], |out| location.put(out)),
            _ if record.fresh => {}
            _ => changes.push(&[&closed, key], remove),
        }
    }
    Ok(())
}

pub fn parse_location(value: &[u8]) -> Result<Location> {
    Location::parse(value).ok_or_else(malformed)
}

fn encode_open(location: Location, journal: &mut Reader) -> Result<Vec<u8>> {
    if location.length <= MAX_INLINE_BYTES {
        return Ok([&[INLINE], journal.value(location)?.as_ref()].concat());
    }
    let mut value = vec![IN_JOURNAL];
    location.put(&mut value);
    Ok(value)
}

pub fn read_open(value: &[u8], journal: &mut Reader) -> Result<Bytes> {
    match value {
        [INLINE, record @ ..] => Ok(Bytes::copy_from_slice(record)),
        [IN_JOURNAL, location @ ..] => journal.value(parse_location(location)?),
        _ => Err(malformed()),
    }
}

/// A goal and its position, from an entry of [`Space::Position`].
pub fn parse_position((key, mut value): Entry) -> Result<(String, u64)> {
    let goal = take_bytes(&mut &key[1..]).and_then(|goal| String::from_utf8(goal.to_vec()).ok());
    goal.zip(take_number(&mut value)).ok_or_else(malformed)
}

pub fn parse_log_position(name: &[u8]) -> Result<u64> {
    name.try_into().map(u64::from_be_bytes).map_err(|_| malformed())
}
