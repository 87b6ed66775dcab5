//! When planning is owed.
//!
//! Most triggers are events, and store an obligation. An empty frontier is a state, and could be any agent's after any
//! commit, so its obligation is derived when an agent asks, under an id made from the facts behind it. It is stored
//! only once a turn is bound to it, to keep its attempts.

pub mod delta;
pub mod lane;

use std::sync::Arc;

use super::budget::GOAL;
use super::closure::{self, Obstacle};
use super::quota::Applicant;
use super::vision::{self, course, update_course};
use super::{State, Tx, obligation, requirement};
use crate::proto::*;

/// Todos that an agent has made for itself: this many that advance, or this many of any class.
const LONG_CHAIN: u32 = 15;
const LONG_MIXED_CHAIN: u32 = 20;

/// What an agent with no todo to take must do before it may wait.
pub fn before_waiting(state: &State, applicant: Applicant) -> Option<Arc<Obligation>> {
    let available = |owed: &Arc<Obligation>| obligation::is_available(state, owed);
    match audit(state) {
        Some(audit) if applicant.attests && available(&audit) => return Some(audit),
        // Its findings will say what to plan.
        Some(audit) if obligation::is_under_way(state, &audit) => return None,
        _ if applicant.host.worker => return None,
        _ => {}
    }
    for_lane(state, applicant).filter(available).or_else(|| for_goal(state).filter(available))
}

fn has_no_work(state: &State) -> bool {
    state.count::<Todo>() == state.index.monitors && closure::is_open_ended(state)
}

/// The acceptance checks have yet to run on the work as it stands, and no more work is in sight.
pub fn audit(state: &State) -> Option<Arc<Obligation>> {
    let is_due = has_no_work(state)
        && (state.head.has_had_work || closure::nothing_more_is_wanted(state))
        && state.goal().acceptance.iter().any(|condition| requirement::awaits_check(state, condition));
    let revision = state.head.work_revision;
    is_due.then(|| {
        obligation::derive(state, format!("audit:w{revision}"), || Obligation {
            kind: ObligationKind::Audit.into(),
            subject: "audit".into(),
            sequence: revision,
            reason: "the acceptance checks have not run on the work as it stands".into(),
            ..Obligation::default()
        })
    })
}

pub fn for_goal(state: &State) -> Option<Arc<Obligation>> {
    if !has_no_work(state) || lane::watching(state, GOAL).is_some() {
        return None;
    }
    let gaps = || closure::obstacles(state).filter(|obstacle| obstacle.needs_planning());
    gaps().next()?;
    Some(obligation::derive(state, format!("replan:w{}", state.head.work_revision), || {
        let failed = gaps().any(|gap| matches!(gap, Obstacle::Requirement(_, RequirementStatus::Failed)));
        let trigger = match state.index.monitors {
            _ if failed => Trigger::AcceptanceFailed,
            0 => Trigger::FrontierExhausted,
            _ => Trigger::MonitorOnly,
        };
        let gaps: Vec<_> = gaps().take(5).map(|gap| gap.to_string()).collect();
        replan(GOAL, trigger, format!("no work is left, and the goal is open: {}", gaps.join("; ")))
    }))
}

/// The agent's own gap, once its lane has nothing to close it with.
pub fn for_lane(state: &State, applicant: Applicant) -> Option<Arc<Obligation>> {
    let (agent, seeker) = (applicant.agent.id.as_str(), applicant.seeker());
    let course = state.get::<Course>(agent)?;
    if course.missing_since > 0 && !lane::has_runnable_work(state, seeker) {
        let reason = "a closeout left no vision checkpoint; patch the vision, or say why it is unchanged";
        let owed = || replan(agent, Trigger::CheckpointMissing, reason.to_owned());
        return Some(obligation::derive(state, format!("replan:{agent}:c{}", course.missing_since), owed));
    }
    let vision = state.get::<Vision>(agent).filter(|_| course.vision_open)?;
    if lane::has_work_ahead(state, seeker) || !vision.repeats() && lane::watching(state, agent).is_some() {
        return None;
    }
    Some(obligation::derive(state, format!("replan:{agent}:v{}", course.last_material), || {
        let trigger = if lane::has_monitor(state, seeker) { Trigger::MonitorOnly } else { Trigger::FrontierExhausted };
        let why = vision.replan_trigger.as_deref().unwrap_or("add work towards its acceptance, or close it");
        replan(agent, trigger, format!("its vision is open and its lane has no work: {why}"))
    }))
}

fn replan(agent: &str, trigger: Trigger, reason: String) -> Obligation {
    let (kind, trigger) = (ObligationKind::Replan.into(), trigger.into());
    Obligation {
        kind,
        trigger,
        agent: agent.to_owned(),
        subject: format!("lane:{agent}"),
        reason,
        ..Obligation::default()
    }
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
        obligation::open_replan_once(tx, who, &format!("periodic:{who}"), Trigger::Periodic, reason);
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
        obligation::open_replan_once(tx, agent, &format!("chain:{agent}"), Trigger::LongChain, reason);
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

pub fn intent_changed(tx: &mut Tx) {
    if closure::is_open_ended(tx) && tx.index.planners > 0 {
        let reason = "the owner changed the objective or the acceptance; check the work against them".to_owned();
        obligation::open_replan_once(tx, GOAL, "intent", Trigger::IntentChanged, reason);
    }
}

impl Agent {
    pub(super) fn is_worker(&self) -> bool {
        self.host.as_ref().is_some_and(|host| host.worker)
    }
}
