//! A turn's record: its binding, its phase receipts and its end.

use super::limits::MAX_COST_USD;
use super::{State, Tx, budget};
use crate::proto::{
    Action, Agent, Attempt, EventKind, Phase, PhaseReceipt, Settlement, ShortName, Tally, Todo, TodoStatus, Turn,
    TurnResult, TurnState, Usage,
};

impl Turn {
    /// The todo or obligation that it is bound to.
    pub(super) fn work(&self) -> &str {
        if self.obligation.is_empty() { &self.todo } else { &self.obligation }
    }

    pub(super) fn begun_position(&self) -> u64 {
        self.phases.first().map_or(0, |begun| begun.position)
    }

    pub(super) fn pass(&mut self, phases: &[Phase], position: u64) {
        let receipts = phases.iter().map(|&phase| PhaseReceipt { phase: phase.into(), position, failed: false });
        self.phases.extend(receipts);
    }

    pub(super) fn fail(&mut self, phase: Phase, position: u64) {
        self.phases.push(PhaseReceipt { phase: phase.into(), position, failed: true });
    }
}

pub fn attempt(turn: &Turn, result: Option<&TurnResult>) -> Attempt {
    let (kind, summary, next_step) =
        result.map(|result| (result.kind, result.summary.clone(), result.next_step.clone())).unwrap_or_default();
    Attempt { turn: turn.id.clone(), agent: turn.agent.clone(), kind, summary, next_step, ..Attempt::default() }
}

/// Tokens and cost count however the turn ends. A slot is spent only on a writeback, and never on a poll or an audit.
pub fn charge_for(state: &State, turn: &Turn, usage: Usage, written_back: bool) -> Tally {
    let is_poll = matches!(turn.action(), Action::Poll | Action::Audit);
    let cost_usd = match state.get::<Agent>(&turn.agent).and_then(|agent| budget::price(state, agent)) {
        Some(price) if usage.cost_usd == 0.0 => (usage.tokens as f64 * price / 1e6).min(MAX_COST_USD),
        _ => usage.cost_usd,
    };
    let (turns, attempts) = (u64::from(written_back && !is_poll), u64::from(!is_poll));
    Tally::default() + Tally { turns, tokens: usage.tokens, cost_usd, attempts }
}

/// Meters a turn and closes it. Its lease is gone already.
pub fn end(tx: &mut Tx, mut turn: Turn, mut settlement: Settlement) -> Settlement {
    budget::charge(tx, &turn.agent, settlement.charged.unwrap_or_default());
    (settlement.turn, settlement.position, settlement.time) = (turn.id.clone(), tx.next_position(), Some(tx.now));
    if turn.obligation.is_empty() && settlement.state() != TurnState::Abandoned {
        settlement.todo_status = tx.get::<Todo>(&turn.todo).map_or(TodoStatus::Done.into(), |todo| todo.status);
    }
    let (kind, detail) = match settlement.state() {
        TurnState::Abandoned => (EventKind::TurnAbandoned, settlement.failure.clone()),
        TurnState::Failed => (EventKind::TurnFailed, settlement.failure.clone()),
        _ => {
            (EventKind::TurnSettled, turn.result.as_ref().map(|result| result.kind().short_name()).unwrap_or_default())
        }
    };
    tx.log(kind, turn.work()).by(&turn.agent).under(&turn.id, turn.epoch).saying(detail);
    (turn.state, turn.reserved, turn.session) = (settlement.state, None, 0);
    turn.settlement = Some(settlement.clone());
    tx.close::<Turn>(&settlement.turn, turn);
    settlement
}
