//! A turn's record: its binding, its phase receipts and its end.

use super::limits::MAX_COST_USD;
use super::todo::amend;
use super::{State, Tx, budget, ranking};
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

/// What is known of a turn's last run of its agent.
#[derive(Clone, Copy)]
pub enum LastRun {
    Used(Usage),
    /// It is charged its reservation, or a budget could be overspent by crashing.
    Unknown,
    /// The agent was not started, or its provider gave no output.
    Free,
}

impl LastRun {
    pub fn reported(usage: Option<Usage>) -> Self {
        usage.map_or(Self::Unknown, Self::Used)
    }

    pub fn of(result: &TurnResult) -> Self {
        let gave_no_output = result.provider_fault.is_some() && result.usage == Some(Usage::default());
        if gave_no_output { Self::Free } else { Self::reported(result.usage) }
    }
}

/// Every run counts, however the turn ends. A poll or an audit is never a turn run, nor a turn delivered.
pub fn charge_for(state: &State, turn: &Turn, last: LastRun, written_back: bool) -> Tally {
    let earlier = turn.earlier_runs.unwrap_or_default();
    let for_last = turn.reserved.unwrap_or_default() - Tally { turns: earlier.attempts, attempts: 0, ..earlier };
    let last = match last {
        // A run that is cut short tells of the tokens seen so far, and only its end would have told the cost.
        LastRun::Used(usage) if !written_back && usage.tokens > 0 && priced(state, turn, usage).cost_usd == 0.0 => {
            Tally { turns: 0, tokens: usage.tokens, cost_usd: for_last.cost_usd, attempts: for_last.turns }
        }
        LastRun::Used(usage) => Tally { attempts: for_last.turns, ..priced(state, turn, usage) },
        LastRun::Unknown => Tally { attempts: for_last.turns, ..priced(state, turn, for_last.into()) },
        LastRun::Free => Tally::default(),
    };
    let is_delivered = written_back && !matches!(turn.action(), Action::Poll | Action::Audit);
    earlier + Tally { turns: u64::from(is_delivered), ..last }
}

fn priced(state: &State, turn: &Turn, usage: Usage) -> Tally {
    let cost_usd = match state.get::<Agent>(&turn.agent).and_then(|agent| budget::price(state, agent)) {
        Some(price) if usage.cost_usd == 0.0 => (usage.tokens as f64 * price / 1e6).min(MAX_COST_USD),
        _ => usage.cost_usd,
    };
    Tally { tokens: usage.tokens, cost_usd, ..Tally::default() }
}

/// Raises what an abandoned turn was charged to what its last run used. Returns the whole charge.
pub fn charge_late(tx: &mut Tx, lost: &Turn, usage: Usage) -> Tally {
    let charged = lost.settlement.as_ref().and_then(|settlement| settlement.charged).unwrap_or_default();
    let used = lost.earlier_runs.unwrap_or_default() + priced(tx, lost, usage);
    let extra = Tally { tokens: used.tokens, cost_usd: used.cost_usd, ..charged } - charged;
    if extra == Tally::default() {
        return charged;
    }
    budget::charge(tx, &lost.agent, extra);
    if let Some(todo) = tx.get::<Todo>(lost.work()).cloned() {
        let spent = ranking::charge(tx, &todo, extra);
        amend(tx, &todo.id, |todo| todo.spent = Some(spent));
    }
    let mut turn = lost.clone();
    turn.settlement.get_or_insert_default().charged = Some(charged + extra);
    tx.log(EventKind::UsageReported, lost.work()).by(&lost.agent).under(&lost.id, lost.epoch);
    tx.close::<Turn>(&lost.id, turn);
    charged + extra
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
