//! The goal at a glance, and its agents and leases.

use super::todos::{present_check, present_history};
use super::{Asking, attention, branch, decision, route};
use crate::kernel::quota::{self, Applicant};
use crate::kernel::{Decided, State, budget, input, intent, landing, replan};
use crate::proto::*;

/// How many items each list of a status shows.
const SHOWN: usize = 50;

pub fn status(asking: Asking, _: &GetStatusRequest) -> Decided<GetStatusResponse> {
    let Asking { state, now, .. } = asking;
    let mut attention: Vec<_> = attention::all(asking).take(SHOWN + 1).collect();
    let more_attention = attention.len() > SHOWN;
    attention.truncate(SHOWN);
    let agents: Vec<_> = state.index.roster.all.values().take(SHOWN).map(|agent| &**agent).collect();
    Ok(GetStatusResponse {
        goal: goal_for(asking),
        outlook: quota::outlook(state).into(),
        onboarding: onboarding(state).into(),
        progress: Some(progress(state)),
        spend: Some(budget::spend(state, budget::GOAL, now)),
        attention,
        more_attention,
        agents: agents.iter().map(|agent| agent_status(asking, agent)).collect(),
        agent_count: state.count::<Agent>() as u32,
        leases: state.index.leases.values().take(SHOWN).map(|lease| Lease::clone(lease)).collect(),
        obligations: obligations(asking, &agents).take(SHOWN).collect(),
        route: Some(route::of(state, None)),
        requirements: route::requirements(asking),
        cursor: Some(state.cursor()),
        branch: branch::present(asking),
    })
}

/// Those that are stored, with those that follow from the goal and from these agents' lanes as they stand.
pub fn obligations(Asking { state, caller, .. }: Asking, agents: &[&Agent]) -> impl Iterator<Item = Obligation> {
    let of_agents = agents.iter().flat_map(|agent| {
        [intent::rebase_owed(state, &agent.id), replan::for_lane(state, Applicant::new(agent, None))]
    });
    let derived = [replan::audit(state).or_else(|| replan::for_goal(state))].into_iter().chain(of_agents).flatten();
    derived.chain(state.index.obligations.values().cloned()).map(|owed| {
        let mut owed = Obligation::clone(&owed);
        owed.history.iter_mut().for_each(|history| present_history(caller, history));
        owed
    })
}

/// The goal's own record, if it exists and the caller may know of it.
pub fn goal_for(Asking { state, caller, .. }: Asking) -> Option<Goal> {
    let goal = state.goal();
    caller.check_current(state, &goal.id).ok()?;
    let checks = goal.checks.iter().map(|check| present_check(caller, check)).collect();
    let setup = if caller.sees_host_details() { goal.setup.clone() } else { String::new() };
    Some(Goal { checks, setup, ..goal.clone() })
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

pub(super) fn progress(state: &State) -> Progress {
    let count = |standing| state.index.standings.count(standing);
    let gated_globally = if state.index.gates.on_agent("").is_some() { count(Standing::Ready) } else { 0 };
    let left_branch = landing::branch::of(state).map_or(0, |branch| branch.lost.len() as u64);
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
        closed: state.head.closed - left_branch,
        left_branch,
    }
}

/// A peer's name and settings are shown, but not its decision or spend.
pub(super) fn agent_status(Asking { state, caller, now }: Asking, agent: &Agent) -> AgentStatus {
    let (applicant, covered) = (Applicant::new(agent, None), caller.covers(state, &agent.id));
    AgentStatus {
        agent: Some(agent.clone()),
        decision: covered
            .then(|| Decision { user: None, ..decision::of(state, applicant, &applicant.next(state, now), now) }),
        spend: covered.then(|| budget::spend(state, &agent.id, now)),
    }
}

pub fn agents(asking: Asking, request: &ListAgentsRequest) -> Decided<ListAgentsResponse> {
    let all = &asking.state.index.roster.all;
    let (page, next_page_token) = match request.agent.as_str() {
        "" => input::page_in(all, &request.page)?,
        named => input::page_of(all.get_key_value(named), &request.page)?,
    };
    let agents = page.into_iter().map(|agent| agent_status(asking, agent)).collect();
    Ok(ListAgentsResponse { agents, next_page_token, cursor: Some(asking.state.cursor()) })
}

pub fn leases(Asking { state, .. }: Asking, request: &ListLeasesRequest) -> Decided<ListLeasesResponse> {
    let (page, next_page_token) = input::page_in(&state.index.leases, &request.page)?;
    let leases = page.into_iter().map(|lease| Lease::clone(lease)).collect();
    Ok(ListLeasesResponse { leases, next_page_token, cursor: Some(state.cursor()) })
}
