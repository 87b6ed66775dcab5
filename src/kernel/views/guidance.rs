//! What a contract adds to keep a planning agent on course.

use super::route;
use crate::kernel::quota::Applicant;
use crate::kernel::{Decided, State, amendment, requirement, vision};
use crate::proto::*;

const SHOWN_REQUIREMENTS: usize = 10;
const SHOWN_READING: usize = 5;

const AUDIT: &str = "Before you report, audit the acceptance: name the evidence for each requirement, from your evidence \
    log, then the reading, then public sources. Weak, stale or indirect evidence proves nothing, and a finished todo is \
    only evidence. Unless all is proved, blocked on the user or superseded, add a successor or a replan trigger. Patch \
    `vision`, or say why in `vision_unchanged`.";

pub fn of(state: &State, turn: &Turn, todo: &Todo) -> Option<Box<Guidance>> {
    let is_obligation = !turn.obligation.is_empty();
    let guided = vision::guides(state, &turn.agent);
    let intent = state.frozen().filter(|_| is_obligation);
    if turn.worker || matches!(turn.action(), Action::Poll | Action::Audit) || !guided && intent.is_none() {
        return None;
    }
    let is_replan = turn.action() == Action::Replan;
    let matters = |condition: &&Condition| match is_obligation {
        false => todo.covers.contains(&condition.id),
        true => !is_replan || requirement::status(state, condition) != RequirementStatus::Passed,
    };
    let requirements = state.goal().acceptance.iter().filter(matters).take(SHOWN_REQUIREMENTS).map(|condition| {
        let whole = route::requirement(state, condition, is_replan);
        if is_replan {
            whole
        } else {
            Requirement { condition: whole.condition, status: whole.status, ..Requirement::default() }
        }
    });
    let agent = state.get::<Agent>(&turn.agent).filter(|_| is_replan);
    Some(Box::new(Guidance {
        audit: if guided { AUDIT.to_owned() } else { String::new() },
        vision: vision::of(state, &turn.agent).cloned(),
        requirements: requirements.collect(),
        reading: state.goal().reading.iter().take(SHOWN_READING).cloned().collect(),
        evidence_log: state.suggest(format_args!("vision evidence --agent {}", turn.agent)),
        route: agent.map(|agent| Route { basis: None, ..route::of(state, Some(Applicant::new(agent, None))) }),
        dream: state.get::<Dream>(&turn.agent).filter(|_| is_replan).map(|dream| Dream::clone(dream)),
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
    // Its peers' leases would make a contract grow with the team.
    proposal.receipt.iter_mut().for_each(|receipt| receipt.leases.retain(|lease| lease.agent == turn.agent));
    Ok(Some(Box::new(proposal)))
}
