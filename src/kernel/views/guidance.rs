//! What a contract adds to keep a planning agent on course.

use super::route;
use crate::kernel::quota::Applicant;
use crate::kernel::{Decided, State, amendment, intent, requirement, vision};
use crate::proto::*;

const SHOWN_REQUIREMENTS: usize = 10;
const SHOWN_READING: usize = 5;

const AUDIT: &str = "Before you report, audit the acceptance: name the evidence for each requirement, from your evidence \
    log, then the reading, then public sources. Weak, stale or indirect evidence proves nothing, and a finished todo is \
    only evidence. Unless all is proved, blocked on the user or superseded, add a successor or a replan trigger. Patch \
    `vision`, or say why in `vision_unchanged`.";

/// What settles a replan depends on why it is owed.
pub fn replan_instruction(trigger: Trigger) -> &'static str {
    match trigger {
        Trigger::WaitsForMonitor => "Close this todo in `changes`, add `todos` in its place, and report `replanned`.",
        Trigger::BlockedTodo => {
            "Supersede, close or reopen this todo in `changes`, and report `replanned`; or ask with `needs_user`."
        }
        Trigger::HandoffWithoutSuccessor => "Give this todo a `follow_up` in `changes`, and report `replanned`.",
        Trigger::CheckpointMissing => {
            "Patch `vision`, or if you have written one say why it holds in `vision_unchanged`. Report `replanned`."
        }
        Trigger::VisionSuccessor => "Write the next `vision`, or give it a final `state`. Report `replanned`.",
        Trigger::FrontierExhausted | Trigger::MonitorOnly | Trigger::AcceptanceFailed | Trigger::Unspecified => {
            "Add `todos`, with `covers`; or wait on a monitor or gate in `deltas`; or if all is met, give `citations` for \
             conditions with no check, and `no_followup`. A `vision` closes with `state` retired and `closed_by`. Report \
             `replanned`."
        }
        Trigger::LongChain | Trigger::Periodic | Trigger::IntentChanged | Trigger::DreamApproved => {
            "Add `todos`, make `changes` or patch `vision`. If the route holds, name its next todo in `deltas` as a \
             `runnable_todo`; if the goal is met, give `no_followup`. Report `replanned`."
        }
    }
}

pub fn of(state: &State, turn: &Turn, todo: &Todo) -> Option<Box<Guidance>> {
    if turn.worker || matches!(turn.action(), Action::Poll | Action::Audit) {
        return None;
    }
    guide(state, &turn.agent, turn.obligation.is_empty().then_some(todo), turn.action() == Action::Replan)
}

pub fn between_turns(state: &State, agent: &str) -> Option<Box<Guidance>> {
    guide(state, agent, None, false)
}

/// `todo` is the work in hand, if there is any.
fn guide(state: &State, agent: &str, todo: Option<&Todo>, is_replan: bool) -> Option<Box<Guidance>> {
    let (guided, intent) = (vision::guides(state, agent), state.frozen().filter(|_| todo.is_none()));
    if !guided && intent.is_none() && vision::of(state, agent).is_none() && state.goal().reading.is_empty() {
        return None;
    }
    let matters = |condition: &&Condition| match todo {
        Some(todo) => todo.covers.contains(&condition.id),
        None => !is_replan || requirement::status(state, condition) != RequirementStatus::Passed,
    };
    let requirements = state.goal().acceptance.iter().filter(matters).take(SHOWN_REQUIREMENTS).map(|condition| {
        let whole = route::requirement(state, condition, is_replan);
        if is_replan {
            whole
        } else {
            Requirement { condition: whole.condition, status: whole.status, ..Requirement::default() }
        }
    });
    let planner = state.get::<Agent>(agent).filter(|_| is_replan);
    Some(Box::new(Guidance {
        audit: if guided { AUDIT.to_owned() } else { String::new() },
        vision: vision::of(state, agent).cloned(),
        requirements: requirements.collect(),
        reading: state.goal().reading.iter().take(SHOWN_READING).cloned().collect(),
        evidence_log: state.suggest(format_args!("vision evidence --agent {agent}")),
        route: planner.map(|agent| Route { basis: None, ..route::of(state, Some(Applicant::new(agent, None))) }),
        dream: state.get::<Dream>(agent).filter(|_| is_replan).map(|dream| Dream::clone(dream)),
        intent: intent.cloned(),
        basis: intent.map(|_| state.basis().clone()),
    }))
}

pub fn proposal(state: &State, turn: &Turn) -> Decided<Option<Box<Proposal>>> {
    let mut proposal = match turn.action() {
        Action::Verify => state.proposal(&turn.subject)?,
        Action::Rebase if state.head.last_committed_number > 0 => {
            state.proposal(&amendment::id_of(state.head.last_committed_number))?
        }
        _ => return Ok(None),
    };
    // The owner may have moved the intent since, and then an amendment that the agent knows would mislead it.
    let adopted = intent::adopted_revision(state, &turn.agent);
    let revision = proposal.receipt.as_ref().and_then(|receipt| receipt.after.as_ref()).map(|after| after.revision);
    if turn.action() == Action::Rebase && revision <= Some(adopted) {
        return Ok(None);
    }
    // Its peers' leases would make a contract grow with the team.
    proposal.receipt.iter_mut().for_each(|receipt| receipt.leases.retain(|lease| lease.agent == turn.agent));
    Ok(Some(Box::new(proposal)))
}
