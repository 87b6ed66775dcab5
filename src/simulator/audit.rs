//! The goal as the store's commits add up to it, and what must hold from each commit to the next.

use std::sync::Arc;

use foldhash::HashMap;
use prost::Message;

use super::landed::Landed;
use super::runs::Runs;
use super::{invariants, trace};
use crate::kernel::state::Tables;
use crate::kernel::{Id, Key, Record, Slot, State, Stored};
use crate::proto::*;
use crate::store::{Commit, Value, Write};

/// All that is open at one position.
#[derive(Debug, Default, PartialEq)]
pub struct Records {
    pub head: Head,
    pub open: Tables,
    pub unfinished: Vec<Id>,
}

impl Records {
    pub fn of(state: &State) -> Self {
        let unfinished = state.all::<Todo>().into_iter().map(|(id, _)| id.clone()).collect();
        Self { head: state.head, open: state.open.clone(), unfinished }
    }
}

/// What one commit does to one record.
pub struct Step {
    pub key: Key,
    pub before: Slot,
    pub after: Slot,
}

#[derive(Default)]
pub struct Audit {
    pub state: State,
    slots: HashMap<Key, Slot>,
    /// From position 1 on.
    history: Vec<Records>,
    /// The highest position that any answer has shown.
    pub acknowledged: u64,
    highest_epoch: u64,
    pub runs: Runs,
    landed: Landed,
    /// From a lease's epoch and expiry to the steady time until which its holder may count on it.
    promised: HashMap<(u64, Option<Timestamp>), Timestamp>,
    lasts_until: HashMap<u64, Timestamp>,
    pub doubts_clock: bool,
}

fn decode(write: &Write) -> (Key, Slot) {
    trace::digest(&write.key);
    let key = Key::decode(&write.key).unwrap();
    let record = |value: &[u8]| {
        trace::digest(value);
        Record::decode(&key, value).unwrap()
    };
    let slot = match &write.value {
        Value::Open(value) => Slot::Open(record(value)),
        Value::Closed(value) => Slot::Closed(record(value)),
        Value::Removed => Slot::Empty,
    };
    (key, slot)
}

impl Audit {
    pub fn closed<T: Stored>(&self, id: &str) -> Option<&Arc<T>> {
        match self.slots.get(&self.state.key::<T>(id))? {
            Slot::Closed(record) => T::from_record(record),
            _ => None,
        }
    }

    pub fn promise(&mut self, lease: &Lease, until: Timestamp) {
        self.promised.insert((lease.epoch(), lease.expires_at), until);
    }

    pub fn acknowledge(&mut self, position: u64, shown: &Records) {
        assert!(position <= self.state.position, "an answer showed position {position} before it was on disk");
        if position > 0 {
            assert_eq!(*shown, self.history[position as usize - 1], "an answer rests on what the store does not hold");
        }
        self.acknowledged = self.acknowledged.max(position);
    }

    pub fn take(&mut self, commit: &Commit, steady: Timestamp) {
        let entry = LogEntry::decode(commit.entry.clone()).unwrap();
        trace::count_commit();
        trace::digest(&commit.entry);
        trace::say(format_args!("    {} is at {}: {:?}", commit.goal, commit.position, entry.events));
        entry.events.iter().for_each(|event| trace::reach(&trace::name(event.kind())));

        let (writes, floor): (Vec<_>, _) = (commit.writes.iter().map(decode).collect(), self.highest_epoch);
        let mut steps = Vec::new();
        for ((key, after), write) in writes.iter().zip(&commit.writes) {
            let before = self.slots.insert(key.clone(), after.clone()).unwrap_or(Slot::Empty);
            assert!(!write.fresh || before == Slot::Empty, "{key:?} is written as new, and is not");
            self.check_lease(&before, after, floor);
            self.check_turn(&before, after, &entry);
            self.check_expiry(&before, after, &entry, steady);
            check_history_stands(&before, after);
            steps.push(Step { key: key.clone(), before, after: after.clone() });
        }
        self.landed.check_before(&self.state, &steps, &entry);
        self.state.catch_up(commit.position, writes);
        self.history.push(Records::of(&self.state));

        self.landed.check_after(&self.state, &steps, &entry);
        self.runs.check(&self.state, &steps, &entry);
        invariants::check(&self.state, &entry);
    }

    fn check_lease(&mut self, before: &Slot, after: &Slot, floor: u64) {
        let Slot::Open(Record::Lease(new)) = after else { return };
        match before {
            Slot::Open(Record::Lease(old)) if old.fence == new.fence => assert_eq!(old.agent, new.agent),
            _ => assert!(new.epoch() > floor, "epoch {} was granted after {floor}", new.epoch()),
        }
        self.highest_epoch = self.highest_epoch.max(new.epoch());
        if let Some(until) = self.promised.get(&(new.epoch(), new.expires_at)) {
            self.lasts_until.insert(new.epoch(), *until);
        }
    }

    fn check_expiry(&self, before: &Slot, after: &Slot, entry: &LogEntry, steady: Timestamp) {
        let (Slot::Open(Record::Lease(lease)), Slot::Empty) = (before, after) else { return };
        let ran_out = |event: &Event| event.epoch == lease.epoch() && event.detail.contains("ran out");
        // Grace is given once, so a second outage can hide a step of the clock.
        if entry.events.iter().any(ran_out) && !self.doubts_clock && !lease.graced {
            assert!(steady >= self.lasts_until[&lease.epoch()], "epoch {} ran out early", lease.epoch());
        }
    }

    fn check_turn(&self, before: &Slot, after: &Slot, entry: &LogEntry) {
        let has = |turn: &Turn, phase| turn.phases.iter().any(|receipt| receipt.phase() == phase && !receipt.failed);
        match (before, after) {
            (Slot::Empty, Slot::Open(Record::Turn(new))) => trace::reach(&trace::name(new.action())),
            (Slot::Closed(Record::Turn(old)), Slot::Closed(Record::Turn(new))) => {
                // `Runs` checks any change of the charge.
                let uncharged = |turn: &Turn| turn.settlement.clone().map(|end| Settlement { charged: None, ..end });
                assert_eq!(uncharged(new), uncharged(old), "a turn was settled twice");
                let is_acknowledged = entry.events.iter().any(|event| event.kind() == EventKind::HintAcknowledged);
                assert!(has(old, Phase::SchedulerAck) || !has(new, Phase::SchedulerAck) || is_acknowledged);
            }
            (Slot::Open(Record::Turn(open)), Slot::Closed(Record::Turn(new))) => {
                let (charged, is_settled) = (new.settlement.as_ref().unwrap().charged.unwrap(), is_settled(new));
                assert!(charged.turns <= u64::from(is_settled), "{} spent a slot with no writeback", new.id);
                for phase in [Phase::Validation, Phase::Writeback, Phase::Spend] {
                    assert_eq!(has(new, phase), is_settled, "{} and its {phase:?}", new.id);
                }
                assert!(new.phases.is_sorted_by_key(|receipt| (receipt.phase, receipt.position)));
                assert!(open.session != 0 || !has(new, Phase::SchedulerAck), "{}'s timer said nothing", new.id);
            }
            (Slot::Closed(Record::Turn(old)), _) => panic!("{} was opened again", old.id),
            _ => {}
        }
    }
}

fn is_settled(turn: &Turn) -> bool {
    turn.state() == TurnState::Settled
}

/// What has ended stays as it ended.
fn check_history_stands(before: &Slot, after: &Slot) {
    match (before, after) {
        (Slot::Closed(Record::Operation(_)), _) => panic!("an operation ran twice"),
        (Slot::Closed(Record::Proposal(old)), _) => panic!("{} ended twice", old.id),
        (Slot::Closed(Record::Effect(old)), _) => assert_ne!(old.state(), EffectState::Committed, "it ran again"),
        (Slot::Closed(Record::Todo(old)), new) if old.outcome() != Outcome::Withdrawn => {
            assert!(matches!(new, Slot::Closed(Record::Todo(new)) if new.outcome() == old.outcome()));
        }
        (_, Slot::Closed(Record::Todo(new))) if new.outcome() == Outcome::Completed && new.is_work() => {
            let closing = new.closing.as_ref().unwrap();
            assert!(closing.verified || new.check.is_empty(), "{} was completed without its check", new.id);
            assert!(!closing.evidence.is_empty(), "{} was completed with no evidence", new.id);
        }
        (Slot::Open(Record::Goal(old)), Slot::Open(Record::Goal(new))) => {
            let revision = |goal: &Goal| goal.basis.as_ref().unwrap().revision;
            let is_same =
                (&old.objective, &old.acceptance, &old.intent) == (&new.objective, &new.acceptance, &new.intent);
            assert!(revision(new) >= revision(old) + u64::from(!is_same), "the intent moved under one revision");
            if let Some(frozen) = old.intent.as_ref().filter(|intent| intent.frozen) {
                let intent = new.intent.as_ref().unwrap();
                assert!(intent.frozen && (&intent.root, &intent.policy) == (&frozen.root, &frozen.policy));
                assert!(old.acceptance.iter().all(|root| root.amendable || new.acceptance.contains(root)));
            }
        }
        _ => {}
    }
}
