//! What is derived from a goal's open records, kept up to date one record at a time so that no decision scans them.

mod gates;
mod holdings;
mod pairs;
mod queue;
mod standing;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::gates::Gates;
use self::holdings::Holdings;
use self::pairs::{Pairs, toggle};
use self::standing::Standings;
use super::record::Kind;
use super::state::Tables;
use super::{Id, Record, resume};
use crate::proto::{Lease, Obligation, Tally, Timestamp, Todo, Turn};

#[derive(Debug, Default, PartialEq)]
pub struct Index {
    pub by_age: BTreeMap<u64, Arc<Todo>>,
    pub standings: Standings,
    pub gates: Gates,
    /// From any todo to the unfinished ones that are `after` it.
    pub dependants: Pairs,
    /// From a todo to the unfinished handoffs that it waits for.
    pub handoffs: Pairs,
    /// From an agent to the unfinished handoffs that block it.
    pub blocking: Pairs,
    /// From a trigger to the deferred todos and monitors that wait for it.
    pub awaiting: Pairs,
    /// From a todo to its unresolved effects.
    pub effects: Pairs,
    /// From a todo to the obligations about it.
    pub owed_on: Pairs,
    /// Under their agent or else the empty id, in order of precedence.
    pub obligations: BTreeMap<(Id, i32, u64), Arc<Obligation>>,
    pub retrying_obligations: usize,
    /// From an agent to its open turn.
    pub turns: HashMap<Id, Arc<Turn>>,
    pub claims: Holdings,
    pub leased_by_hand: Holdings,
    pub reserved: Tally,
    /// The leases that have write scopes, by epoch.
    pub writers: BTreeMap<u64, Arc<Lease>>,
    pub expiries: BTreeSet<(Timestamp, Id)>,
    /// When a todo or an obligation next changes by itself.
    pub alarms: BTreeSet<(Timestamp, Kind, Id)>,
    titles: BTreeSet<(u64, u64)>,
}

impl Index {
    /// `open` already shows the change.
    pub fn update(&mut self, open: &Tables, old: Option<&Record>, new: Option<&Record>) {
        let mut affected = Vec::new();
        for (record, present) in [(old, false), (new, true)] {
            match record {
                Some(Record::Todo(todo)) => self.set_todo(open, todo, present, &mut affected),
                Some(Record::Lease(lease)) => self.set_lease(lease, present, &mut affected),
                Some(Record::Turn(turn)) => self.set_turn(turn, present),
                Some(Record::Obligation(obligation)) => self.set_obligation(obligation, present),
                Some(Record::Effect(effect)) => {
                    self.effects.set(&effect.todo, &effect.r#ref, present);
                    affected.push(Id::from(&effect.todo));
                }
                _ => {}
            }
        }
        if let (Some(Record::Todo(todo)), None) | (None, Some(Record::Todo(todo))) = (old, new) {
            for dependant in self.dependants.of(&todo.id).filter(|dependant| **dependant != todo.id) {
                if self.standings.count_dependency(dependant, new.is_some()) {
                    affected.push(dependant.clone());
                }
            }
        }
        affected.dedup();
        affected.iter().for_each(|todo| self.refresh(open, todo));
    }

    fn set_todo(&mut self, open: &Tables, todo: &Arc<Todo>, present: bool, affected: &mut Vec<Id>) {
        set_entry(&mut self.by_age, todo.sequence, todo, present);
        toggle(&mut self.titles, (title_hash(todo.class, &todo.title), todo.sequence), present);
        todo.after.iter().for_each(|first| self.dependants.set(first, &todo.id, present));
        if !todo.unblocks.is_empty() {
            self.handoffs.set(&todo.unblocks, &todo.id, present);
            self.blocking.set(&todo.blocked_agent, &todo.id, present);
            affected.push(Id::from(&todo.unblocks));
        }
        if let Some(trigger) = todo.awaited().and_then(resume::trigger) {
            self.awaiting.set(&trigger, &todo.id, present);
        }
        if let Some(alarm) = todo.alarm() {
            toggle(&mut self.alarms, (alarm, Kind::Todo, Id::from(&todo.id)), present);
        }
        if let Some(claim) = &todo.claim {
            self.claims.set(&claim.agent, &todo.id, present);
        }
        self.gates.set(todo, present);
        if let Some(gate) = &todo.gate {
            affected.extend(self.gates.within_reach(gate));
        }
        if present {
            self.standings.enter(todo, todo.after.iter().filter(|first| open.get::<Todo>(first).is_some()).count());
            affected.push(Id::from(&todo.id));
        } else {
            self.standings.leave(&todo.id);
        }
    }

    fn set_lease(&mut self, lease: &Arc<Lease>, present: bool, affected: &mut Vec<Id>) {
        toggle(&mut self.expiries, (lease.expires_at.unwrap_or_default(), lease.work().into()), present);
        if lease.turn.is_empty() {
            self.leased_by_hand.set(&lease.agent, lease.work(), present);
        }
        if !lease.writes.is_empty() {
            set_entry(&mut self.writers, lease.epoch(), lease, present);
        }
        affected.push(lease.work().into());
    }

    fn set_turn(&mut self, turn: &Arc<Turn>, present: bool) {
        let reserved = turn.reserved.unwrap_or_default();
        if present {
            self.turns.insert(Id::from(&turn.agent), turn.clone());
            self.reserved = self.reserved + reserved;
        } else {
            self.turns.remove(turn.agent.as_str());
            self.reserved = self.reserved - reserved;
        }
    }

    fn set_obligation(&mut self, obligation: &Arc<Obligation>, present: bool) {
        let key = (Id::from(&obligation.agent), obligation.kind, obligation.sequence);
        set_entry(&mut self.obligations, key, obligation, present);
        self.owed_on.set(&obligation.todo, &obligation.id, present);
        if let Some(alarm) = obligation.not_before {
            toggle(&mut self.alarms, (alarm, Kind::Obligation, Id::from(&obligation.id)), present);
            self.retrying_obligations =
                if present { self.retrying_obligations + 1 } else { self.retrying_obligations - 1 };
        }
    }

    /// The unfinished todos with this class and title, oldest first.
    pub fn titled<'a>(&'a self, class: i32, title: &'a str) -> impl Iterator<Item = &'a Arc<Todo>> {
        let hash = title_hash(class, title);
        let todos = self.titles.range((hash, 0)..=(hash, u64::MAX)).filter_map(|(_, age)| self.by_age.get(age));
        todos.filter(move |todo| todo.class == class && todo.title == title)
    }
}

fn set_entry<K: Ord, V>(map: &mut BTreeMap<K, Arc<V>>, key: K, value: &Arc<V>, present: bool) {
    if present {
        map.insert(key, value.clone());
    } else {
        map.remove(&key);
    }
}

fn title_hash(class: i32, title: &str) -> u64 {
    xxh3_64_with_seed(title.as_bytes(), class as u64)
}
