//! Keeping a result until it is validated, and adopting it after its host restarted.

use std::sync::Arc;

use super::leases::check_ttl;
use super::result;
use crate::kernel::input::{Problems, invalid};
use crate::kernel::landing::submission;
use crate::kernel::limits::MANUAL_TTL;
use crate::kernel::refusal::refuse;
use crate::kernel::todo::amend;
use crate::kernel::views::contract;
use crate::kernel::{Decided, Tx, lease};
use crate::proto::*;

/// The turn that a request names, if it is the caller's.
pub fn own_turn(tx: &Tx, id: &str, agent: &str) -> Decided<Arc<Turn>> {
    let turn = tx.turn(id)?;
    tx.caller.check_covers(tx, &turn.agent)?;
    if !agent.is_empty() && agent != turn.agent {
        refuse!(IdentityMismatch, "turn {id} belongs to {}, not {agent}", turn.agent);
    }
    Ok(turn)
}

pub fn check_open(turn: &Turn) -> Decided<()> {
    match &turn.settlement {
        Some(end) if end.state() == TurnState::Abandoned => {
            refuse!(StaleEpoch, "turn {} was abandoned when {}; its result is too late", turn.id, end.failure)
        }
        Some(_) => refuse!(TurnSettled, "turn {} was settled already, with another result", turn.id),
        None => Ok(()),
    }
}

/// A turn's id stands for the epoch at which it began, and for no later one.
pub fn check_holder(turn: &Turn, epoch: u64) -> Decided<()> {
    if epoch != turn.epoch && (epoch != 0 || turn.resumed) {
        refuse!(StaleEpoch, "turn {} is held under another epoch; only that holder may go on with it", turn.id);
    }
    Ok(())
}

pub fn record(tx: &mut Tx, request: &RecordResultRequest) -> Decided<RecordResultResponse> {
    let turn = own_turn(tx, &request.turn, &request.agent)?;
    check_open(&turn)?;
    check_holder(&turn, request.epoch)?;
    let Some(result) = &request.result else { return invalid("result", "is required") };
    result::validate(tx, Problems::default(), &turn, result)?;
    if turn.result.as_ref() != Some(result) {
        submission::withdraw(tx, turn.work());
    }
    keep(tx, &turn, result);
    Ok(RecordResultResponse::default())
}

/// Stores a valid result in its open turn.
pub fn keep(tx: &mut Tx, open: &Turn, result: &TurnResult) {
    let mut turn = Turn { result: Some(result.clone()), ..open.clone() };
    if turn.state() == TurnState::Running {
        turn.set_state(TurnState::Recorded);
        turn.pass(&[Phase::TypedResult], tx.next_position());
    }
    tx.log(EventKind::TurnRecorded, turn.work()).by(&turn.agent).under(&turn.id, turn.epoch);
    tx.put::<Turn>(&open.id, turn);
}

pub fn resume(tx: &mut Tx, request: &ResumeTurnRequest) -> Decided<ResumeTurnResponse> {
    check_ttl(request.ttl)?;
    let turn = own_turn(tx, &request.turn, &request.agent)?;
    check_open(&turn)?;
    if turn.state() != TurnState::Recorded {
        refuse!(IllegalTransition, "turn {} has no recorded result to adopt; wait for its lease to end", turn.id);
    }
    Ok(ResumeTurnResponse { receipt: None, contract: Some(adopt(tx, &turn, request.ttl.unwrap_or(MANUAL_TTL), 0)?) })
}

/// Fences the turn's old holder.
pub fn adopt(tx: &mut Tx, turn: &Turn, ttl: Duration, session: u64) -> Decided<Contract> {
    let epoch = lease::grant(tx, turn.work(), &turn.agent, ttl, &turn.id).epoch();
    if tx.get::<Todo>(turn.work()).is_some_and(|todo| todo.finishing_epoch == turn.epoch) {
        amend(tx, turn.work(), |todo| todo.finishing_epoch = epoch);
    }
    let turn = Arc::new(Turn { epoch, resumed: true, session, ..turn.clone() });
    tx.log(EventKind::TurnResumed, turn.work()).by(&turn.agent).under(&turn.id, epoch);
    tx.put::<Turn>(&turn.id, turn.clone());
    contract::of(tx, &turn)
}
