//! What a backup's records become, so that nothing that was issued after the backup was taken is valid again.
//!
//! Nobody knows what that was. So epochs go by the clock, which no goal's epochs can outrun, and ids get a new mark.

use std::sync::Arc;

use super::refusal::refuse;
use super::{Decided, Record, Refusal, State, Tx};
use crate::proto::{Goal, Head, Lease, Timestamp};

const EPOCHS_PER_MS: u64 = 1_000;

/// One goal's way back from a backup.
#[derive(Clone, Copy)]
pub struct Restore {
    pub now: Timestamp,
    /// A random number.
    pub incarnation: u64,
}

impl Restore {
    /// The position that a goal must be at for a backup of it to take its place.
    pub fn place(state: &State) -> Option<u64> {
        (!state.exists()).then_some(state.position)
    }

    /// An open record as it is to be stored, or `None` if it stays as it is.
    pub fn renew(self, record: &Record) -> Result<Option<Record>, Refusal> {
        let now_ms = self.now.millis() as u64;
        Ok(Some(match record {
            Record::Head(head) if head.last_epoch >= now_ms * EPOCHS_PER_MS => {
                refuse!(Invalid, "the backup's epochs are ahead of this clock, which says {}; set it right", self.now)
            }
            Record::Head(head) => Record::Head(Arc::new(lifted(**head, now_ms))),
            Record::Goal(goal) => Record::Goal(Arc::new(Goal { incarnation: self.incarnation, ..Goal::clone(goal) })),
            // Its holder may have lost it since. It runs out before any command sees it, through no fault of the work.
            Record::Lease(lease) => Record::Lease(Arc::new(Lease {
                expires_at: Some(Timestamp::default()),
                graced: true,
                ..Lease::clone(lease)
            })),
            _ => return Ok(None),
        }))
    }
}

/// Runs on the tokens, which every store has once. It covers the goals that were created after the backup, and will be again.
pub fn note(tx: &mut Tx) -> Decided<()> {
    tx.head_mut().restored_ms = tx.now.millis() as u64;
    Ok(())
}

/// When a backup was last imported into this store, or 0.
pub fn last_ms(tokens: &State) -> u64 {
    tokens.head.restored_ms
}

pub(super) fn lifted(head: Head, restored_ms: u64) -> Head {
    let restored_ms = head.restored_ms.max(restored_ms);
    Head { restored_ms, last_epoch: head.last_epoch.max(restored_ms * EPOCHS_PER_MS), ..head }
}
