//! The goal at a glance, and its agents and leases.

use std::sync::Arc;

use super::todos::{present_check, present_history};
use super::{Asking, attention, decision};
use crate::kernel::quota::{self, Applicant};
use crate::kernel::{Decided, State, budget, input};
use crate::proto::*;

/// How many items each list of a status shows.
const SHOWN: usize = 50;

pub fn status(asking: Asking, _: &GetStatusRequest) -> Decided<GetStatusResponse> {
    let Asking { state, caller, now } = asking;
    let mut attention: Vec<_> = attention::all(asking).take(SHOWN + 1).collect();
    let more_attention = attention.len() > SHOWN;
    attention.truncate(SHOWN);
    let mut obligations: Vec<_> =
        state.index.obligations.values().take(SHOWN).map(|owed| Obligation::clone(owed)).collect();
    obligations.iter_mut().flat_map(|owed| &mut owed.history).for_each(|history| present_history(caller, history));
    Ok(GetStatusResponse {
        goal: goal_for(asking),
        outlook: quota::outlook(state).into(),
        onboarding: onboarding(state).into(),
        progress: Some(progress(state)),
        spend: Some(budget::spend(state, budget::GOAL, now)),
        attention,
        more_attention,
        agents: state.all::<Agent>().into_iter().take(SHOWN).map(|(_, agent)| agent_status(asking, agent)).collect(),
        agent_count: state.count::<Agent>() as u32,
        leases: state.all::<Lease>().into_iter().take(SHOWN).map(|(_, lease)| Lease::clone(lease)).collect(),
        obligations,
        cursor: Some(state.cursor()),
    })
}

/// The goal's own record, if it exists and the caller may know of it.
pub fn goal_for(Asking { state, caller, .. }: Asking) -> Option<Goal> {
    let goal = state.goal();
    caller.check_current(state, &goal.id).ok()?;
    Some(Goal { checks: goal.checks.iter().map(|check| present_check(caller, check)).collect(), ..goal.clone() })
}

fn onboarding(state: &State) -> Onboarding {
    if state.head.tick_verified {
        Onboarding::TickVerified
    } else if state.head.timer_installed {
        Onboarding::TimerInstalled
    } else if state.count::<Agent>() > 0 {
        Onboarding::AgentsReady
    } else {
        Onboarding::Registered
    }
}

fn progress(state: &State) -> Progress {
    let count = |standing| state.index.standings.count(standing);
    let gated_globally = if state.index.gates.on_agent("").is_some() { count(Standing::Ready) } else { 0 };
    Progress {
        ready: count(Standing::Ready) - gated_globally,
        running: count(Standing::Running),
        waiting: count(Standing::Waiting),
        gated: count(Standing::Gated) + gated_globally,
        retrying: count(Standing::Retrying),
        held: count(Standing::Held),
        blocked: count(Standing::Blocked),
        deferred: count(Standing::Deferred) + count(Standing::Candidate) - state.index.standings.deferred_gates,
        watching: count(Standing::Watching) + count(Standing::Due),
        verified: state.head.verified,
        unverified: state.head.unverified,
        closed: state.head.closed,
    }
}

/// A peer's name and settings are shown, but not its decision or spend.
fn agent_status(Asking { state, caller, now }: Asking, agent: &Arc<Agent>) -> AgentStatus {
    let (applicant, covered) = (Applicant::new(agent, None), caller.covers(state, &agent.id));
    AgentStatus {
        agent: Some(Agent::clone(agent)),
        decision: covered
            .then(|| Decision { user: None, ..decision::of(state, applicant, &applicant.next(state, now), now) }),
        spend: covered.then(|| budget::spend(state, &agent.id, now)),
    }
}

pub fn agents(asking: Asking, request: &ListAgentsRequest) -> Decided<ListAgentsResponse> {
    let (page, next_page_token) = input::page_of(asking.state.all::<Agent>(), &request.page)?;
    let agents = page.into_iter().map(|agent| agent_status(asking, agent)).collect();
    Ok(ListAgentsResponse { agents, next_page_token, cursor: Some(asking.state.cursor()) })
}

pub fn leases(Asking { state, .. }: Asking, request: &ListLeasesRequest) -> Decided<ListLeasesResponse> {
    let (page, next_page_token) = input::page_of(state.all::<Lease>(), &request.page)?;
    let leases = page.into_iter().map(|lease| Lease::clone(lease)).collect();
    Ok(ListLeasesResponse { leases, next_page_token, cursor: Some(state.cursor()) })
}
