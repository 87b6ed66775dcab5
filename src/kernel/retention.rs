//! What compaction may drop. A goal first commits how far its history will reach, so that it can say what is gone.

use prost::Message;

use super::access::OWNER;
use super::input::Problems;
use super::limits::RECEIPT_LIFE;
use super::operation::generated_ms;
use super::record::Kind;
use super::refusal::refuse;
use super::{Decided, Key, Refusal, State, Tx};
use crate::proto::{CompactStoreRequest, Duration, EventKind, Head, Operation, Receipt, Timestamp, Turn};

/// How much history a request keeps.
pub fn asked(request: &CompactStoreRequest) -> Result<Duration, Refusal> {
    let mut problems = Problems::default();
    problems.span("keep", request.keep, Duration::ZERO);
    problems.into_result().map(|()| request.keep.unwrap_or(RECEIPT_LIFE))
}

/// Gives up the log as far as `log_floor`, and the receipts and turns that are older than `keep`.
pub fn give_up(tx: &mut Tx, log_floor: u64, keep: Duration) -> Decided<()> {
    if tx.position == 0 {
        return Ok(());
    }
    if log_floor > Retention::of(tx).log_floor() {
        tx.head_mut().log_floor = log_floor;
        tx.log(EventKind::GoalUpdated, "").saying(format!("the log up to position {log_floor} was compacted away"));
    }
    let horizon_ms = u64::try_from((tx.now + -keep.max(RECEIPT_LIFE)).millis()).unwrap_or(0);
    let head = tx.head_mut();
    head.receipts_from_ms = horizon_ms;
    // Never above the ids that were used, or a clock that was once far ahead would bar every later id.
    head.ids_from_ms = head.ids_from_ms.max(horizon_ms.min(head.newest_operation_ms + 1));
    Ok(())
}

/// For an operation or turn id of which there is no record: it may have run, if it is older than those kept.
pub(super) fn check_not_forgotten(state: &State, id: &str) -> Decided<()> {
    if generated_ms(id).is_some_and(|ms| ms < state.head.ids_from_ms) {
        let since = Timestamp::from_millis(state.head.ids_from_ms as i64);
        refuse!(OperationExpired, "{id} may have run, but receipts before {since} are gone; check, and use a new id");
    }
    Ok(())
}

/// One goal's rule, as of one position.
#[derive(Clone, Copy)]
pub struct Retention {
    head: Head,
    position: u64,
    exists: bool,
}

/// Every mutation's response starts like this.
#[derive(Message)]
struct Receipted {
    #[prost(message, optional, tag = "1")]
    receipt: Option<Receipt>,
}

impl Retention {
    pub fn of(state: &State) -> Self {
        Self { head: state.head, position: state.position, exists: state.exists() }
    }

    /// Whether [`Self::of`] needs this record in the state.
    pub fn reads(key: &Key) -> bool {
        matches!(key.kind, Kind::Head | Kind::Goal)
    }

    /// Log entries at or below this position may go.
    pub fn log_floor(&self) -> u64 {
        if self.exists { self.head.log_floor.max(self.head.created_position - 1) } else { self.position }
    }

    /// Whether a closed record stays. All do but a deleted goal's, and old turns and receipts.
    pub fn keeps(&self, key: &Key, value: &[u8]) -> bool {
        if key.era != 0 && !self.is_current(key.era) {
            return false;
        }
        match key.kind {
            Kind::Turn => !self.is_old(&key.id, Turn::decode(value).ok().and_then(|turn| turn.settlement?.time)),
            Kind::Operation => self.keeps_receipt(&key.id, value).unwrap_or(true),
            _ => true,
        }
    }

    /// `None` if it cannot be read.
    fn keeps_receipt(&self, key: &str, value: &[u8]) -> Option<bool> {
        let (caller, id) = key.split_once(' ')?;
        let receipt = Receipted::decode(Operation::decode(value).ok()?.response.as_slice()).ok()?.receipt?;
        // No token but the owner's outlives a goal, so nobody else can retry.
        Some((caller == OWNER || self.is_current(receipt.position)) && !self.is_old(id, receipt.time))
    }

    /// Whether a position is in the life of the present goal, or of the tokens.
    fn is_current(&self, position: u64) -> bool {
        self.head.created_position == 0 || self.exists && position >= self.head.created_position
    }

    /// An id from a clock that runs ahead would not be refused yet, so its record has to stay.
    fn is_old(&self, id: &str, time: Option<Timestamp>) -> bool {
        generated_ms(id).is_none_or(|ms| ms < self.head.ids_from_ms)
            && time.is_some_and(|time| time.millis() < self.head.receipts_from_ms as i64)
    }
}
