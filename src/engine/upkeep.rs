//! Backs up, checks and compacts a store while it serves.

use std::io::Write;

use bytes::Bytes;
use prost::Message;

use super::{Engine, backup, codec};
use crate::kernel::retention::{self, Retention};
use crate::kernel::{Key, Refusal, token};
use crate::proto::{Contents, Duration, LogEntry, Reason, Timestamp, VerifyStoreResponse};
use crate::store::{self, Piece, Sieve, Snapshot, Store, StoreError};

/// Only this many records that cannot be read are listed.
const UNREADABLE_SHOWN: usize = 20;

/// Only the owner asks for upkeep, and is told the cause in full.
pub(super) fn failed(error: StoreError) -> Refusal {
    Refusal::new(Reason::Unavailable, error.0)
}

/// Writes every goal as of one moment. Tokens are left out, since a restore cannot know which were revoked later.
pub fn export(store: &dyn Store, output: impl Write) -> Result<Contents, Refusal> {
    let unwritable = |error| StoreError(format!("the backup cannot be written: {error}"));
    let write = || {
        let (frozen, mut contents) = (store.freeze()?, Contents::default());
        let mut writer = backup::Writer::begin(output).map_err(unwritable)?;
        for goal in frozen.goals()?.iter().filter(|goal| *goal != token::PARTITION) {
            store::dump(&*frozen, goal, frozen.open_records(goal)?, 0, |piece| {
                codec::tally(&mut contents, &piece)?;
                writer.add(piece).map_err(unwritable)
            })?;
        }
        writer.finish().map_err(unwritable).map(|()| contents)
    };
    write().map_err(failed)
}

/// Checks the store against its history, and that this build can read all of it.
pub fn verify(store: &dyn Store) -> Result<VerifyStoreResponse, Refusal> {
    let (mut contents, mut goal, mut unreadable) = (Contents::default(), String::new(), Vec::new());
    let mut inspect = |piece: &Piece| {
        if let Piece::Goal { name, .. } = piece {
            goal.clone_from(name);
        }
        if let Err(error) = codec::tally(&mut contents, piece)
            && unreadable.len() < UNREADABLE_SHOWN
        {
            unreadable.push(format!("goal {goal:?}: {error}"));
        }
    };
    let faults = store.verify(&mut inspect).map_err(failed)?;
    Ok(VerifyStoreResponse { contents: Some(contents), faults: [faults, unreadable].concat() })
}

impl Engine {
    /// Runs `work` on a thread that may block.
    pub async fn upkeep<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Store) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.shared.with_store(|store| Ok(work(store))).await?
    }

    /// Drops deleted goals, and history that is older than `keep`. Returns the bytes freed.
    pub async fn compact(&self, keep: Duration) -> Result<u64, Refusal> {
        self.discover().await?;
        let (daemon, cutoff) = (&self.shared.daemon, self.shared.clock.sure_now().await?.0 + -keep);
        for goal in self.goals().iter().chain([self.tokens()]) {
            let (name, end) = (goal.name.clone(), goal.read(daemon, |asking| Ok(asking.state.position())).await?);
            let log_floor = self.upkeep(move |store| last_entry_by(store, &name, end, cutoff).map_err(failed)).await?;
            goal.run(daemon, |tx| retention::give_up(tx, log_floor, keep)).await?;
        }
        self.upkeep(|store| store.compact(&sieve).map_err(failed)).await
    }
}

/// The position of the last entry up to `end` that was written by `time`, or 0.
fn last_entry_by(store: &dyn Store, goal: &str, mut end: u64, time: Timestamp) -> Result<u64, StoreError> {
    let mut found = 0;
    while found < end {
        let middle = found.midpoint(end);
        let is_old = |entry: &[u8]| LogEntry::decode(entry).is_ok_and(|entry| entry.time <= Some(time));
        match store.log(goal, middle, 1)?.first() {
            Some((position, entry)) if *position <= end && is_old(entry) => found = *position,
            _ => end = middle,
        }
    }
    Ok(found)
}

/// It goes by the very snapshot that is compacted, so that it fits whatever has become of the goal meanwhile.
fn sieve(snapshot: &Snapshot) -> Result<Sieve, StoreError> {
    let is_needed = |(key, _): &&(Bytes, Bytes)| Key::decode(key).is_none_or(|key| Retention::reads(&key));
    let records = snapshot.records.iter().filter(is_needed).cloned().collect();
    let retention = Retention::of(&codec::state(Snapshot { position: snapshot.position, records })?);
    let keeps = move |key: &[u8], value: &[u8]| Key::decode(key).is_none_or(|key| retention.keeps(&key, value));
    Ok(Sieve { log_after: retention.log_floor(), keeps_closed: Box::new(keeps) })
}
