//! One turn, or one effect.

use super::todos::present_check;
use super::{Asking, contract};
use crate::kernel::Decided;
use crate::proto::*;

pub fn turn(Asking { state, caller, .. }: Asking, request: &GetTurnRequest) -> Decided<GetTurnResponse> {
    let mut turn = Turn::clone(&*state.turn(&request.turn)?);
    caller.check_covers(state, &turn.agent)?;
    let is_open = turn.settlement.is_none();
    let contract = if is_open && caller.sees_host_details() { Some(contract::of(state, &turn)?) } else { None };
    if !caller.sees_host_details() {
        turn.log.clear();
        // A recorded result holds what only a request's two ends may read.
        turn.result.iter_mut().for_each(|result| (result.requests, result.replies) = Default::default());
        turn.check.iter_mut().for_each(|check| check.output.clear());
    }
    (turn.result_digest, turn.session) = (0, 0);
    Ok(GetTurnResponse { turn: Some(turn), contract })
}

pub fn effect(Asking { state, caller, .. }: Asking, request: &GetEffectRequest) -> Decided<GetEffectResponse> {
    let mut effect = Effect::clone(&*state.effect(&request.r#ref)?);
    effect.readback = effect.readback.map(|check| present_check(caller, &check));
    if !caller.sees_host_details() {
        effect.payload.clear();
    }
    Ok(GetEffectResponse { effect: Some(effect) })
}
