//! What holds after every command, accepted or refused.

use std::collections::BTreeSet;

use super::Run;
use crate::kernel::{Record, Slot, State, Stored, budget, write_scope};
use crate::proto::*;

/// What the commits so far add up to.
#[derive(Default)]
pub struct Seen {
    epochs: BTreeSet<u64>,
    /// The highest epoch before the present command.
    floor: u64,
    charged: Tally,
}

impl Seen {
    pub fn note(&mut self, before: &Slot, after: &Slot) {
        match (before, after) {
            (Slot::Open(Record::Lease(old)), Slot::Open(Record::Lease(new))) if old.fence == new.fence => {
                assert_eq!(old.agent, new.agent);
            }
            (_, Slot::Open(Record::Lease(new))) => assert!(new.epoch() > self.floor && self.epochs.insert(new.epoch())),
            (Slot::Closed(Record::Turn(old)), new) => {
                assert!(matches!(new, Slot::Closed(Record::Turn(new)) if new.settlement == old.settlement));
            }
            (_, Slot::Closed(Record::Turn(new))) => {
                let charged = new.settlement.as_ref().unwrap().charged.unwrap();
                assert!(charged.turns <= u64::from(new.state() == TurnState::Settled));
                self.charged = self.charged + charged;
            }
            (Slot::Closed(Record::Todo(old)), new) if old.outcome() != Outcome::Withdrawn => {
                assert!(matches!(new, Slot::Closed(Record::Todo(new)) if new.outcome() == old.outcome()));
            }
            (_, Slot::Closed(Record::Todo(new))) if new.outcome() == Outcome::Completed && new.monitor.is_none() => {
                assert_eq!(new.closing.as_ref().unwrap().verified, !new.check.is_empty());
            }
            _ => {}
        }
    }
}

pub fn check(run: &mut Run) {
    memory_matches_the_store(run);
    leases_are_exclusive(&run.state);
    waits_have_a_cause(&run.state);
    run.seen.floor = run.seen.epochs.last().copied().unwrap_or(0);
    assert_eq!(budget::lifetime(&run.state, budget::GOAL), run.seen.charged);
    let spend = budget::spend(&run.state, budget::GOAL, run.now);
    assert!(Some(spend.window.unwrap().turns + spend.reserved.unwrap().turns) <= spend.budget.unwrap().turns);
}

fn memory_matches_the_store(run: &Run) {
    fn same<T: Stored + PartialEq + std::fmt::Debug>(run: &Run, restored: &State) {
        assert_eq!(run.state.all::<T>(), restored.all::<T>());
    }
    let restored = run.restored();
    assert_eq!((&run.state.head, &run.state.index), (&restored.head, &restored.index));
    let tables = [same::<Goal>, same::<Agent>, same::<Lane>, same::<Meter>, same::<PastBuckets>, same::<Todo>];
    let more = [same::<Lease>, same::<Turn>, same::<Obligation>, same::<Effect>];
    tables.iter().chain(&more).for_each(|same| same(run, &restored));
}

fn leases_are_exclusive(state: &State) {
    let leases = state.all::<Lease>();
    for (work, lease) in &leases {
        assert!(lease.work() == *work && state.get::<Agent>(&lease.agent).is_some());
        assert!(work.contains(':') || state.get::<Todo>(work).is_some_and(|todo| todo.status() == TodoStatus::Open));
        assert_eq!(lease.turn.is_empty(), state.get::<Turn>(&lease.turn).is_none());
        let rivals = leases.iter().filter(|(other, _)| other != work).flat_map(|(_, other)| &other.writes);
        assert!(!rivals.into_iter().any(|theirs| lease.writes.iter().any(|ours| write_scope::overlap(ours, theirs))));
    }
    for (id, turn) in state.all::<Turn>() {
        let lease = state.get::<Lease>(turn.work()).unwrap();
        assert_eq!((lease.turn.as_str(), lease.epoch()), (id.as_str(), turn.epoch));
    }
    assert_eq!(state.index.turns.len(), state.count::<Turn>(), "an agent has two open turns");
}

/// Nothing waits in silence for what can never come.
fn waits_have_a_cause(state: &State) {
    for todo in state.index.by_age.values() {
        let (id, is_owed) = (todo.id.as_str(), state.index.owed_on.has(&todo.id));
        assert!(!todo.candidate || todo.gate.is_some() || is_owed, "nobody is to resume {id}");
        assert!(todo.unmet.iter().all(|first| state.get::<Todo>(first).is_none()), "{id} is stranded by open work");
        let awaited = todo.awaited().and_then(crate::kernel::resume::named_todo);
        assert!(awaited.is_none_or(|first| state.get::<Todo>(first).is_some()), "{id} waits for what has ended");
        let on_handoff = todo.block.as_ref().is_some_and(|block| block.cause() == BlockCause::Handoff);
        assert!(!on_handoff || state.index.handoffs.has(id), "{id} is blocked on no handoff");
        assert!(crate::kernel::todo::cycle::check_one(state, "", id).is_ok(), "{id} waits for itself");
    }
}
