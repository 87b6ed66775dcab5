//! Work on a whole store while it serves: backups, restores, compaction and checks.

use std::collections::BTreeMap;

use bytes::Bytes;

use super::{Reads, Snapshot, StoreError};

const ITEMS_PER_PIECE: usize = 256;

/// A part of a store's content. All but the first kind belong to the goal that was named last, and come in this order.
#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Goal {
        name: String,
        position: u64,
    },
    Open(Vec<(Bytes, Bytes)>),
    Closed(Vec<(Bytes, Bytes)>),
    /// Entries, by ascending position.
    Log(Vec<(u64, Bytes)>),
}

pub type Pieces<'a> = &'a mut dyn Iterator<Item = Result<Piece, StoreError>>;

/// What compaction keeps of one goal, besides its position and its open records.
pub struct Sieve {
    /// Entries at or below this position may go. Those that do are the oldest.
    pub log_after: u64,
    pub keeps_closed: KeepsClosed,
}

/// Is given a key and its value.
pub type KeepsClosed = Box<dyn Fn(&[u8], &[u8]) -> bool>;

pub type SieveFor<'a> = &'a dyn Fn(&Snapshot) -> Result<Sieve, StoreError>;

/// Every method blocks, perhaps for minutes, and holds up commits for a moment at most.
pub trait Upkeep {
    /// The store as it is now, whatever is committed while it is being read.
    fn freeze(&self) -> Result<Box<dyn Reads + '_>, StoreError>;

    /// Replaces all that the store has of the goals in `pieces`, or else changes nothing.
    ///
    /// Each must be at the position that `expected` gives, or be unknown to both. Its new position must be higher.
    fn restore(&self, expected: &BTreeMap<String, u64>, pieces: Pieces) -> Result<(), StoreError>;

    /// Drops what each goal's sieve lets through, and the history that no read needs. Returns the bytes freed.
    ///
    /// If it is cut short, some of that may remain, and nothing else is lost.
    fn compact(&self, sieve_for: SieveFor) -> Result<u64, StoreError>;

    /// Says how the store's content differs from what its history wrote, and shows `inspect` all of that content.
    fn verify(&self, inspect: &mut dyn FnMut(&Piece)) -> Result<Vec<String>, StoreError>;
}

/// Hands over one goal in pieces, with its log entries above `log_after`.
pub fn dump<E: From<StoreError>>(
    from: &dyn Reads,
    goal: &str,
    Snapshot { position, mut records }: Snapshot,
    mut log_after: u64,
    mut take: impl FnMut(Piece) -> Result<(), E>,
) -> Result<(), E> {
    take(Piece::Goal { name: goal.to_owned(), position })?;
    records.sort_unstable();
    records.chunks(ITEMS_PER_PIECE).try_for_each(|open| take(Piece::Open(open.to_vec())))?;
    drop(records);
    each_closed(from, goal, |closed| take(Piece::Closed(closed)))?;
    loop {
        let entries = from.log(goal, log_after, ITEMS_PER_PIECE)?;
        let Some((last, _)) = entries.last() else { return Ok(()) };
        log_after = *last;
        take(Piece::Log(entries))?;
    }
}

pub(super) fn each_closed<E: From<StoreError>>(
    from: &dyn Reads,
    goal: &str,
    mut take: impl FnMut(Vec<(Bytes, Bytes)>) -> Result<(), E>,
) -> Result<(), E> {
    let mut after = Bytes::new();
    loop {
        let closed = from.scan_closed(goal, &[], &after, ITEMS_PER_PIECE)?;
        let Some((last, _)) = closed.last() else { return Ok(()) };
        after = last.clone();
        take(closed)?;
    }
}

pub(super) fn was_written(goal: &str) -> StoreError {
    StoreError(format!("goal {goal:?} was written to meanwhile, so nothing was restored"))
}
