//! When planning is owed. The triggers here are events, and store an obligation; those in [`frontier`] are states.

pub mod delta;
mod frontier;
pub mod lane;

pub use frontier::{audit, before_waiting, for_goal, for_lane};

use super::budget::GOAL;
use super::vision::{self, course, update_course};
use super::{Id, Tx, closure, obligation};
use crate::proto::*;

/// Todos that an agent has made for itself: this many that advance, or this many of any class.
const LONG_CHAIN: u32 = 15;
const LONG_MIXED_CHAIN: u32 = 20;

/// With the next two, the subjects of replans that are owed only once at a time.
const INTENT: &str = "intent";

fn periodic(who: &str) -> String {
    format!("periodic:{who}")
}

fn chain(agent: &str) -> String {
    format!("chain:{agent}")
}

/// Counts a settled turn of work towards the periodic replan: the goal's, or in a finite plan the agent's own.
pub fn count_turn(tx: &mut Tx, turn: &Turn) {
    let who = match closure::is_open_ended(tx) {
        true if tx.index.planners > 0 || !turn.worker => GOAL,
        false if !turn.worker && vision::guides(tx, &turn.agent) => &turn.agent,
        _ => return,
    };
    update_course(tx, who, |course| course.turns_since_replan += 1);
    let turns = course(tx, who).turns_since_replan;
    if turns >= tx.settings().replan_turns {
        let reason = format!("{turns} turns have settled since the last replan; check that the route still holds");
        obligation::open_replan_once(tx, who, &periodic(who), Trigger::Periodic, reason);
    }
}

/// Fires when an agent has queued a long chain of its own todos since it last replanned.
pub fn check_chain(tx: &mut Tx, agent: &str) {
    let Some(&(advancing, all)) = tx.index.own_todos.get(agent) else { return };
    if !vision::guides(tx, agent) || tx.get::<Agent>(agent).is_none_or(|agent| agent.is_worker()) {
        return;
    }
    let seen = course(tx, agent).chain_seen;
    if all < seen {
        update_course(tx, agent, |course| course.chain_seen = all);
    } else if advancing >= seen + LONG_CHAIN || advancing > 0 && all >= seen + LONG_MIXED_CHAIN {
        let reason = format!("it has queued {all} todos for itself; check that they still lead to its acceptance");
        obligation::open_replan_once(tx, agent, &chain(agent), Trigger::LongChain, reason);
    }
}

/// Work that waits for a standing monitor to end would wait for ever, or until it is too late.
pub fn check_waits_for_monitor(tx: &mut Tx, agent: &str, id: &str) {
    let Some(todo) = tx.get::<Todo>(id).filter(|todo| todo.is_work() && tx.index.monitors > 0) else { return };
    let awaited = todo.awaited().and_then(|condition| match &condition.when {
        Some(resume_condition::When::Todo(id)) => Some(id),
        _ => None,
    });
    let is_standing = |id: &&String| {
        tx.get::<Todo>(id).and_then(|todo| todo.monitor.as_ref()).is_some_and(|monitor| monitor.until.is_none())
    };
    if let Some(monitor) = todo.after.iter().chain(awaited).find(is_standing).filter(|_| vision::guides(tx, agent)) {
        let reason =
            format!("{id} waits for the monitor {monitor} to end; close it, and add work that resumes on its change");
        obligation::open_replan(tx, agent, id, Trigger::WaitsForMonitor, reason);
    }
}

/// Owed by the goal or, in a finite plan, by each agent that has an open vision.
pub fn intent_changed(tx: &mut Tx) {
    let owners: Vec<Id> = match closure::is_open_ended(tx) {
        true if tx.index.planners > 0 => vec![GOAL.into()],
        true => Vec::new(),
        false => tx.index.vision_gaps.iter().cloned().collect(),
    };
    for who in owners {
        let subject = if who == GOAL { INTENT.to_owned() } else { format!("{INTENT}:{who}") };
        // A turn that was shown the earlier intent must not answer for this one.
        if obligation::is_leased(tx, &subject) {
            obligation::settle_subject(tx, &subject);
        }
        let reason = "the owner changed the objective or the acceptance; check the work against them".to_owned();
        obligation::open_replan_once(tx, &who, &subject, Trigger::IntentChanged, reason);
    }
}

impl Agent {
    pub(super) fn is_worker(&self) -> bool {
        self.host.as_ref().is_some_and(|host| host.worker)
    }
}
