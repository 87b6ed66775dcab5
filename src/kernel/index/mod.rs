//! What is derived from a goal's open records, kept up to date one record at a time so that no decision scans them.

mod gates;
mod holdings;
mod pairs;
mod queue;
mod roster;
mod standing;
mod writers;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::gates::Gates;
use self::holdings::Holdings;
use self::pairs::{Pairs, toggle};
use self::roster::Roster;
use self::standing::Standings;
use self::writers::Writers;
use super::ranking::{self, Weight};
use super::record::Kind;
use super::state::Tables;
use super::{Id, Record, budget, resume};
use crate::proto::*;

#[derive(Debug, Default, PartialEq)]
pub struct Index {
    /// Nearly every rule reads it. It is the default while there is no goal.
    pub goal: Arc<Goal>,
    pub by_age: BTreeMap<u64, Arc<Todo>>,
    /// The status, class and age of each unfinished todo but the usual ones, which are open and advance the goal.
    pub unusual: BTreeSet<(i32, i32, u64)>,
    /// How many unfinished todos are work, and how many are monitors. The rest are gates.
    pub work: usize,
    pub monitors: usize,
    pub standings: Standings,
    /// How many unfinished todos each agent has made for itself: those that advance, and all.
    pub own_todos: HashMap<Id, (u32, u32)>,
    /// From an acceptance condition to the unfinished todos that cover it.
    pub covering: Pairs,
    /// From a todo to the unfinished ones that have it in their chain of sources.
    pub used_by: Pairs,
    pub refuted: usize,
    /// The completed todos whose work has left the branch.
    lost: BTreeSet<Id>,
    /// The todos whose landing is prepared, and not yet read back.
    pub moving: BTreeSet<Id>,
    /// From a todo to the pending proposals that hold it.
    pub contested: Pairs,
    /// The approved proposals that commit by themselves.
    pub approved: BTreeSet<Id>,
    /// Unanswered requests, under their receiver, oldest first.
    pub inbox: BTreeMap<(Id, u64), Arc<PeerRequest>>,
    /// From a sender to its unanswered requests.
    pub outbox: Pairs,
    /// The agents with an open vision or a missing checkpoint.
    pub vision_gaps: BTreeSet<Id>,
    /// How many registered agents are not workers.
    pub planners: usize,
    pub roster: Roster,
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
    /// From a todo, or another topic, to the obligations about it.
    pub owed_on: Pairs,
    /// All but the derived ones, under their agent or else the empty id, in order of precedence.
    pub obligations: BTreeMap<(Id, i32, u64), Arc<Obligation>>,
    pub retrying_obligations: usize,
    /// From an agent to its open turn.
    pub turns: HashMap<Id, Arc<Turn>>,
    pub claims: Holdings,
    /// Under their work.
    pub leases: BTreeMap<Id, Arc<Lease>>,
    pub leased_by_hand: Holdings,
    pub reserved: Tally,
    pub writers: Writers,
    pub expiries: BTreeSet<(Timestamp, Id)>,
    /// When a todo, an obligation or a proposal next changes by itself.
    pub alarms: BTreeSet<(Timestamp, Kind, Id)>,
    /// The weight of each meter's lifetime spend, with its agent. The heaviest is first.
    pub spenders: BTreeSet<(Reverse<Weight>, Id)>,
    titles: BTreeSet<(u64, u64)>,
    /// A todo that counts as running without a lease, while its completion is being settled.
    completing: Id,
}

impl Index {
    /// `open` already shows the change.
    pub fn update(&mut self, open: &Tables, id: &Id, old: Option<&Record>, new: Option<&Record>) {
        let mut affected = Vec::new();
        for (record, present) in [(old, false), (new, true)] {
            match record {
                Some(Record::Goal(goal)) => self.goal = if present { goal.clone() } else { Arc::default() },
                Some(Record::Todo(todo)) => self.set_todo(open, todo, present, &mut affected),
                Some(Record::Lease(lease)) => self.set_lease(lease, present, &mut affected),
                Some(Record::Turn(turn)) => self.set_turn(turn, present),
                Some(Record::Obligation(obligation)) => self.set_obligation(obligation, present),
                Some(Record::Effect(effect)) => {
                    self.effects.set(&effect.todo, &effect.r#ref, present);
                    affected.push(Id::from(&effect.todo));
                }
                Some(Record::Proposal(proposal)) => self.set_proposal(proposal, present, &mut affected),
                Some(Record::SourceFault(fault)) => {
                    count(&mut self.refuted, fault.status() == SourceStatus::Refuted, present);
                    affected.extend(self.used_by.of(&fault.todo).cloned());
                }
                Some(Record::Branch(branch)) => self.set_lost(&branch.lost, present, &mut affected),
                Some(Record::Submission(submission)) if submission.is_moving() => {
                    toggle(&mut self.moving, id.clone(), present);
                }
                Some(Record::PeerRequest(request)) => {
                    set_entry(&mut self.inbox, (Id::from(&request.receiver), request.sequence), request, present);
                    self.outbox.set(&request.sender, &request.id, present);
                }
                Some(Record::Course(course)) if course.vision_open || course.missing_since > 0 => {
                    toggle(&mut self.vision_gaps, Id::from(&course.agent), present);
                }
                Some(Record::Agent(agent)) => {
                    count(&mut self.planners, !agent.is_worker(), present);
                    self.roster.set_agent(agent, present);
                }
                Some(Record::Lane(lane)) => self.roster.set_lane(id, lane, present),
                Some(Record::Meter(meter)) if id != budget::GOAL => {
                    toggle(&mut self.spenders, (Reverse(ranking::weight(meter.lifetime)), id.clone()), present);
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
        if (todo.status(), todo.class()) != (TodoStatus::Open, TodoClass::Advancement) {
            toggle(&mut self.unusual, (todo.status, todo.class, todo.sequence), present);
        }
        toggle(&mut self.titles, (title_hash(todo.class, &todo.title), todo.sequence), present);
        todo.after.iter().for_each(|first| self.dependants.set(first, &todo.id, present));
        todo.covers.iter().for_each(|condition| self.covering.set(condition, &todo.id, present));
        todo.chain.iter().for_each(|source| self.used_by.set(source, &todo.id, present));
        self.count_todo(todo, present);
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

    fn count_todo(&mut self, todo: &Todo, present: bool) {
        count(&mut self.work, todo.is_work(), present);
        count(&mut self.monitors, todo.monitor.is_some(), present);
        if !todo.author.is_empty() && [todo.author.as_str(), ""].contains(&todo.claimant()) {
            let (advancing, all) = self.own_todos.entry(Id::from(&todo.author)).or_default();
            let step = if present { 1 } else { -1 };
            *advancing = advancing.wrapping_add_signed(step * i32::from(todo.class() == TodoClass::Advancement));
            *all = all.wrapping_add_signed(step);
            if *all == 0 {
                self.own_todos.remove(todo.author.as_str());
            }
        }
    }

    fn set_lost(&mut self, lost: &[String], present: bool, affected: &mut Vec<Id>) {
        for todo in lost {
            toggle(&mut self.lost, Id::from(todo), present);
            affected.extend(self.dependants.of(todo).cloned());
        }
    }

    /// A todo that this one comes after, and whose work has left the branch.
    pub fn lost_predecessor<'t>(&self, todo: &'t Todo) -> Option<&'t String> {
        if self.lost.is_empty() {
            return None;
        }
        todo.after.iter().find(|first| self.lost.contains(first.as_str()))
    }

    fn set_proposal(&mut self, proposal: &Proposal, present: bool, affected: &mut Vec<Id>) {
        for todo in proposal.held_todos() {
            self.contested.set(todo, &proposal.id, present);
            affected.push(Id::from(todo));
        }
        if proposal.automatic && proposal.state() == ProposalState::Approved {
            toggle(&mut self.approved, Id::from(&proposal.id), present);
        }
        if let Some(alarm) = proposal.abort_at {
            toggle(&mut self.alarms, (alarm, Kind::Proposal, Id::from(&proposal.id)), present);
        }
    }

    fn set_lease(&mut self, lease: &Arc<Lease>, present: bool, affected: &mut Vec<Id>) {
        toggle(&mut self.expiries, (lease.expires_at.unwrap_or_default(), lease.work().into()), present);
        set_entry(&mut self.leases, lease.work().into(), lease, present);
        if lease.turn.is_empty() {
            self.leased_by_hand.set(&lease.agent, lease.work(), present);
        }
        self.writers.set(lease, present);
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
        if !obligation.derived {
            set_entry(&mut self.obligations, key, obligation, present);
        }
        self.owed_on.set(&obligation.topic(), &obligation.id, present);
        if let Some(alarm) = obligation.not_before {
            toggle(&mut self.alarms, (alarm, Kind::Obligation, Id::from(&obligation.id)), present);
            count(&mut self.retrying_obligations, true, present);
        }
    }

    /// The unfinished todos with this class and title, oldest first.
    pub fn titled<'a>(&'a self, class: i32, title: &'a str) -> impl Iterator<Item = &'a Arc<Todo>> {
        let hash = title_hash(class, title);
        let todos = self.titles.range((hash, 0)..=(hash, u64::MAX)).filter_map(|(_, age)| self.by_age.get(age));
        todos.filter(move |todo| todo.class == class && todo.title == title)
    }
}

fn count(total: &mut usize, counts: bool, present: bool) {
    *total = if present { *total + usize::from(counts) } else { *total - usize::from(counts) };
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
