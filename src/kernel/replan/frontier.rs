//! What is owed when work runs out.
//!
//! An empty frontier is a state, and could be any agent's after any commit. So its obligation is derived when an agent
//! asks, under an id made from the facts behind it, and is stored only once a turn is bound to it, to keep its attempts.

use std::sync::Arc;

use super::{INTENT, lane, periodic};
use crate::kernel::budget::GOAL;
use crate::kernel::closure::{self, Obstacle};
use crate::kernel::quota::Applicant;
use crate::kernel::vision::course;
use crate::kernel::{State, obligation, requirement};
use crate::proto::*;

const NAMED_GAPS: usize = 5;
/// How many stranded todos are searched for one that an agent may give up.
const SEARCHED_STRANDED: usize = 16;

/// What an agent with no todo to take must do before it may wait.
///
/// An audit's findings say what to plan, and the goal's replan may give every lane work, so each waits for the one
/// before it. Otherwise a whole idle team would plan the same thing at once.
pub fn before_waiting(state: &State, applicant: Applicant) -> Option<Arc<Obligation>> {
    let agent = applicant.agent.id.as_str();
    let available =
        |owed: &Arc<Obligation>| [GOAL, agent].contains(&owed.agent.as_str()) && obligation::is_available(state, owed);
    match audit(state) {
        Some(audit) if obligation::is_under_way(state, &audit) => return None,
        Some(audit) if applicant.attests && available(&audit) && !someone_plans(state) => return Some(audit),
        _ if applicant.host.worker => return None,
        _ => {}
    }
    let owed = match for_goal(state) {
        Some(owed) if obligation::is_under_way(state, &owed) => return None,
        owed => owed.filter(available).or_else(|| for_lane(state, applicant).filter(available))?,
    };
    let goal_is_replanned = [INTENT, &periodic(GOAL)].iter().any(|subject| obligation::is_leased(state, subject));
    (!goal_is_replanned).then_some(owed)
}

/// A model may be changing the workspace.
fn someone_plans(state: &State) -> bool {
    state.index.expiries.iter().any(|(_, work)| state.get::<Todo>(work).is_none())
}

/// The acceptance checks have yet to run on the work as it stands, and no more work is in sight.
pub fn audit(state: &State) -> Option<Arc<Obligation>> {
    let is_due = state.index.work == 0
        && (state.head.has_had_work || closure::nothing_more_is_wanted(state))
        && state.goal().acceptance.iter().any(|condition| requirement::awaits_check(state, condition));
    let revision = state.head.work_revision;
    is_due.then(|| {
        obligation::derive(state, format!("audit:w{revision}"), || Obligation {
            kind: ObligationKind::Audit.into(),
            subject: requirement::AUDIT.into(),
            sequence: revision,
            reason: "the acceptance checks have not run on the work as it stands".into(),
            ..Obligation::default()
        })
    })
}

/// A gate or a monitor is not work, so it keeps the goal quiet only once a replan has chosen to wait for it.
pub fn for_goal(state: &State) -> Option<Arc<Obligation>> {
    if !closure::is_open_ended(state) {
        return None;
    }
    if state.index.work > 0 {
        return stranded(state);
    }
    let gaps = || closure::obstacles(state).filter(|obstacle| obstacle.calls_for_work());
    if lane::watching(state, GOAL).is_some() || gaps().next().is_none() {
        return None;
    }
    Some(obligation::derive(state, format!("replan:w{}", state.head.work_revision), || {
        let failed = gaps().any(|gap| matches!(gap, Obstacle::Requirement(_, RequirementStatus::Failed)));
        let trigger = match state.index.monitors {
            _ if failed => Trigger::AcceptanceFailed,
            0 => Trigger::FrontierExhausted,
            _ => Trigger::MonitorOnly,
        };
        let gaps: Vec<_> = gaps().take(NAMED_GAPS).map(|gap| gap.to_string()).collect();
        let reason = match state.head.has_had_work {
            false if !failed => "the goal has no todos yet".to_owned(),
            _ => format!("no work is left, and the goal is open: {}", gaps.join("; ")),
        };
        replan(GOAL, trigger, reason)
    }))
}

/// An agent's todo that can never start would pass for work for ever.
fn stranded(state: &State) -> Option<Arc<Obligation>> {
    let ages = state.index.standings.stranded.iter().take(SEARCHED_STRANDED);
    let mut todos = ages.filter_map(|age| state.index.by_age.get(age));
    let todo = todos.find(|todo| !todo.author.is_empty() && todo.status() == TodoStatus::Open)?;
    let (id, first) = (&todo.id, todo.unmet.first()?);
    Some(obligation::derive(state, format!("replan:{id}:s{}", todo.sequence), || {
        let reason = format!("{id} waits for {first}, which was never completed; block and close it");
        Obligation { todo: id.clone(), ..replan(todo.claimant(), Trigger::BlockedTodo, reason) }
    }))
}

/// The agent's own gap, once its lane has nothing to close it with.
pub fn for_lane(state: &State, applicant: Applicant) -> Option<Arc<Obligation>> {
    let (agent, seeker) = (applicant.agent.id.as_str(), applicant.seeker());
    let course = state.get::<Course>(agent)?;
    if course.missing_since > 0 && !lane::has_runnable_work(state, seeker) {
        let owed = || replan(agent, Trigger::CheckpointMissing, "a closeout left no vision checkpoint".to_owned());
        return Some(obligation::derive(state, format!("replan:{agent}:c{}", course.missing_since), owed));
    }
    let vision = starved_vision(state, applicant)?;
    Some(obligation::derive(state, format!("replan:{agent}:v{}", course.last_material), || {
        let trigger = if lane::has_monitor(state, seeker) { Trigger::MonitorOnly } else { Trigger::FrontierExhausted };
        let why = vision.replan_trigger.as_deref().unwrap_or("add work towards its acceptance, or close it");
        replan(agent, trigger, format!("its vision is open and its lane has no work: {why}"))
    }))
}

/// The agent's vision, if it is open and its lane has neither work ahead nor a wait that a replan chose.
pub(super) fn starved_vision<'s>(state: &'s State, applicant: Applicant) -> Option<&'s Arc<Vision>> {
    let agent = applicant.agent.id.as_str();
    let vision = state.get::<Vision>(agent).filter(|_| course(state, agent).vision_open)?;
    let waits = lane::watching(state, agent).is_some_and(|todo| todo.gate.is_some() || !vision.repeats());
    (!waits && !lane::has_work_ahead(state, applicant.seeker())).then_some(vision)
}

fn replan(agent: &str, trigger: Trigger, reason: String) -> Obligation {
    let (kind, trigger, subject) = (ObligationKind::Replan.into(), trigger.into(), format!("lane:{agent}"));
    Obligation { kind, trigger, agent: agent.to_owned(), subject, reason, ..Obligation::default() }
}
