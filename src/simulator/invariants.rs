//! What holds of a goal at any one moment.

use std::sync::Arc;

use super::audit::Records;
use super::calls::Terms;
use super::{landed, trace};
use crate::kernel::limits::RENEWED_TTL;
use crate::kernel::{State, Tx, budget, tier, timers, write_scope};
use crate::proto::*;

const MOVES_UP: &str = "a todo moves up a tier";
pub const SITUATIONS: [&str; 1] = [MOVES_UP];

/// After each commit.
pub fn check(state: &State, entry: &LogEntry) {
    leases_are_exclusive(state);
    waits_have_a_cause(state);
    for (id, proposal) in state.all::<Proposal>() {
        assert_eq!(proposal.content().basis.as_ref(), Some(state.basis()), "{id} is pending from an old basis");
    }
    for moved in entry.events.iter().filter(|event| event.detail.starts_with("moved up to tier")) {
        let has_taker = |todo: &Arc<Todo>| tier::able_agents(state, todo).next().is_some();
        assert!(state.get::<Todo>(&moved.todo).is_none_or(has_taker), "{} moved up to nobody", moved.todo);
        trace::reach(MOVES_UP);
    }
    for begun in entry.events.iter().filter(|event| event.kind() == EventKind::TurnBegun) {
        turn_was_admissible(state, state.get::<Turn>(&begun.turn).unwrap(), entry.time.unwrap());
    }
}

pub fn indexes_match_a_fresh_computation(state: &State) {
    let mut records: Vec<_> = state.open_records().map(|(key, record)| (key, record.clone())).collect();
    records.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    assert_eq!(state.index, State::restore(state.position, records).index, "an index has drifted");
}

/// Before any command, so that none sees a lease that has run out.
pub fn deadlines_have_fired(state: &State, now: Timestamp) {
    assert!(timers::next_deadline(state).is_none_or(|deadline| deadline > now), "a deadline was passed over");
}

/// What was written that the caller had no right to, if anything.
pub fn unearned_write(terms: &Terms, before: &Records, after: &Tx) -> Option<String> {
    // A settlement that is sent again under a new operation id gets a receipt, and changes nothing.
    if let Some((work, epoch)) = terms.fence.as_ref().filter(|_| before.open != after.open) {
        let holds = |lease: &&Arc<Lease>| lease.epoch() == *epoch && lease.expires_at > Some(after.now);
        let Some(lease) = before.open.get::<Lease>(work).filter(holds) else {
            return Some(format!("{work} was written under epoch {epoch}, which does not hold it"));
        };
        let agents = &terms.caller.token().agents;
        if !agents.is_empty() && !agents.contains(&lease.agent) {
            return Some(format!("{work} was written with a peer's fence"));
        }
    }
    landed::unearned(terms, before, after)
}

fn leases_are_exclusive(state: &State) {
    let leases = state.all::<Lease>();
    for (work, lease) in &leases {
        assert!(lease.work() == *work && state.get::<Agent>(&lease.agent).is_some());
        assert!(work.contains(':') || state.get::<Todo>(work).is_some_and(|todo| todo.status() == TodoStatus::Open));
        assert_eq!(lease.turn.is_empty(), state.get::<Turn>(&lease.turn).is_none());
        assert!(lease.renewable_until.is_none_or(|until| lease.expires_at <= Some(until + RENEWED_TTL)));
        let rivals = leases.iter().filter(|(other, _)| other != work).flat_map(|(_, other)| &other.writes);
        assert!(!rivals.into_iter().any(|theirs| lease.writes.iter().any(|ours| write_scope::overlap(ours, theirs))));
    }
    for (id, turn) in state.all::<Turn>() {
        let lease = state.get::<Lease>(turn.work()).unwrap();
        assert_eq!((lease.turn.as_str(), lease.epoch()), (id.as_str(), turn.epoch), "two turns share their work");
    }
    assert_eq!(state.index.turns.len(), state.count::<Turn>(), "an agent has two open turns");
}

fn turn_was_admissible(state: &State, turn: &Turn, now: Timestamp) {
    let Spend { window, reserved, budget, .. } = budget::spend(state, budget::GOAL, now);
    let used = window.unwrap().attempts + reserved.unwrap().turns;
    let budget = budget.unwrap();
    assert!(turn.reserved.unwrap().turns == 0 || Some(used) <= budget.turns, "{} is beyond the budget", turn.id);
    assert!(budget.concurrent_turns.is_none_or(|most| state.count::<Turn>() <= most as usize), "too many turns run");
    assert_eq!(state.goal().state(), GoalState::Active);
    if let Some(todo) = state.get::<Todo>(turn.work()) {
        assert!(todo.after.iter().all(|first| state.get::<Todo>(first).is_none()), "{} began too soon", todo.id);
        assert!(!landed::comes_after_lost_work(state, todo), "{} began on work that has left the branch", todo.id);
        assert!(todo.ungranted().next().is_none() && !todo.exclude.contains(&turn.agent));
        assert!(!tier::is_below(state, &turn.agent, todo.tier), "{} is above its agent's tier", todo.id);
        assert!(["", &turn.agent].contains(&todo.claimant()), "{} is a peer's", todo.id);
    }
}

/// Nothing waits in silence for what can never come.
fn waits_have_a_cause(state: &State) {
    for todo in state.index.by_age.values() {
        let id = todo.id.as_str();
        assert!(!todo.candidate || todo.gate.is_some() || state.index.owed_on.has(id), "nobody is to resume {id}");
        assert!(todo.unmet.iter().all(|first| state.get::<Todo>(first).is_none()), "{id} is stranded by open work");
        let awaited = todo.awaited().and_then(crate::kernel::resume::named_todo);
        assert!(awaited.is_none_or(|first| state.get::<Todo>(first).is_some()), "{id} waits for what has ended");
        let on_handoff = todo.block.as_ref().is_some_and(|block| block.cause() == BlockCause::Handoff);
        assert!(!on_handoff || state.index.handoffs.has(id), "{id} is blocked on no handoff");
    }
}
