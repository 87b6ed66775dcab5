//! The route: where a goal stands against its acceptance. Status, Decide, contracts and GetRoute all show this one.

use std::collections::BTreeSet;

use super::Asking;
use super::todos::present_check;
use crate::kernel::budget::GOAL;
use crate::kernel::closure;
use crate::kernel::quota::Applicant;
use crate::kernel::replan::lane;
use crate::kernel::selection::Seeker;
use crate::kernel::vision::{self, course};
use crate::kernel::{Decided, State, requirement};
use crate::proto::*;

const SAMPLED: usize = 5;
const SHOWN_GAPS: usize = 10;

pub fn sample<T: ToString>(count: usize, ids: impl Iterator<Item = T>) -> Option<Sample> {
    (count > 0).then(|| Sample { count: count as u64, ids: ids.take(SAMPLED).map(|id| id.to_string()).collect() })
}

fn work(state: &State, standings: &[Standing]) -> Option<Sample> {
    let count = standings.iter().map(|&standing| state.index.standings.count_work(standing)).sum();
    let queued =
        standings.iter().flat_map(|&standing| state.index.standings.queue(standing).todos_where(Todo::is_work));
    let leases = standings.contains(&Standing::Running).then_some(&state.index.expiries).into_iter().flatten();
    let running = leases.filter_map(|(_, work)| state.get::<Todo>(work)).filter(|todo| todo.is_work());
    sample(count, queued.chain(running).map(|todo| &todo.id))
}

pub fn of(state: &State, applicant: Option<Applicant>) -> Route {
    let passed = |condition: &&Condition| requirement::status(state, condition) == RequirementStatus::Passed;
    let waiting = applicant.and_then(|applicant| lane::exact_wait(state, applicant.seeker()));
    let agent = applicant.map(|applicant| applicant.agent.id.as_str());
    Route {
        open_ended: closure::is_open_ended(state),
        passed: requirement::required(state).filter(passed).count() as u32,
        required: requirement::required(state).count() as u32,
        frontier: work(state, &[Standing::Ready, Standing::Retrying, Standing::Candidate, Standing::Running]),
        monitor_only_lanes: monitor_only_lanes(state, applicant),
        deferred: work(state, &[Standing::Deferred, Standing::Gated, Standing::Waiting]),
        gaps: gaps(state, agent, waiting.is_some()),
        blockers: work(state, &[Standing::Blocked, Standing::Held]),
        vision_budget: agent.and_then(|agent| vision::of(state, agent)).map(|vision| budget(state, vision)),
        wait: waiting.map(|todo| ExactWait {
            todo: todo.id.clone(),
            until: todo.resume_when.clone().unwrap_or_default().to_string(),
        }),
        keeps_open: closure::obstacles(state).map(|obstacle| obstacle.to_string()).collect(),
        basis: Some(state.basis().clone()),
    }
}

pub fn budget(state: &State, vision: &Vision) -> VisionBudget {
    VisionBudget { used: vision::budget::used(vision) as u32, limit: state.settings().vision_chars as u32 }
}

fn only_watches(state: &State, seeker: Seeker) -> bool {
    lane::has_monitor(state, seeker) && !lane::has_runnable_work(state, seeker)
}

fn monitor_only_lanes(state: &State, applicant: Option<Applicant>) -> Option<Sample> {
    match applicant.map(|applicant| applicant.seeker()) {
        _ if state.index.monitors == 0 => None,
        Some(seeker) => sample(usize::from(only_watches(state, seeker)), [seeker.agent].into_iter()),
        None => all_that_only_watch(state),
    }
}

/// Agents that no todo names differ only in tier and capabilities, so one test serves for all that are alike.
fn all_that_only_watch(state: &State) -> Option<Sample> {
    let standings = [Standing::Ready, Standing::Retrying, Standing::Candidate, Standing::Watching, Standing::Due];
    let kinds = standings.into_iter().flat_map(|standing| state.index.standings.queue(standing).kinds());
    let named: BTreeSet<&str> =
        kinds.flat_map(|todo| todo.exclude.iter().map(String::as_str).chain([todo.claimant()])).collect();
    let (mut count, mut first) = (0, BTreeSet::new());
    for (group, agents) in state.index.roster.alike() {
        if only_watches(state, group) {
            count += agents.len();
            first.extend(agents.iter().map(|id| id.as_str()).filter(|id| !named.contains(id)).take(SAMPLED));
        }
    }
    for agent in named.iter().filter_map(|id| state.get::<Agent>(id)) {
        let seeker = Applicant::new(agent, None).seeker();
        count -= usize::from(only_watches(state, Seeker { agent: "", ..seeker }));
        if only_watches(state, seeker) {
            count += 1;
            first.insert(seeker.agent);
        }
    }
    sample(count, first.into_iter())
}

/// An exact wait puts off an open vision's gap, but never a missing checkpoint.
fn gaps(state: &State, agent: Option<&str>, waits: bool) -> Vec<String> {
    let everyone = state.index.vision_gaps.iter().filter(|_| agent.is_none()).map(|agent| agent.as_str());
    let of_visions = agent.into_iter().chain(everyone).flat_map(|agent| {
        let course = course(state, agent);
        let missing = (course.missing_since > 0).then(|| format!("{agent} owes a vision checkpoint"));
        let open = vision::of(state, agent).filter(|_| course.vision_open && !waits).map(|vision| {
            match &vision.replan_trigger {
                Some(trigger) => format!("{agent}'s vision is open: {trigger}"),
                None => format!("{agent}'s vision is open"),
            }
        });
        missing.into_iter().chain(open)
    });
    let of_goal = closure::obstacles(state).filter(|obstacle| matches!(obstacle, closure::Obstacle::Requirement(..)));
    of_visions.chain(of_goal.map(|gap| gap.to_string())).take(SHOWN_GAPS).collect()
}

pub fn requirement(state: &State, condition: &Condition, with_output: bool) -> Requirement {
    let mut coverage =
        state.get::<Coverage>(&condition.id).map(|coverage| Coverage::clone(coverage)).unwrap_or_default();
    coverage.finding.iter_mut().filter(|_| !with_output).for_each(|finding| finding.output.clear());
    Requirement {
        condition: Some(condition.clone()),
        status: requirement::status(state, condition).into(),
        planned: state.index.covering.of(&condition.id).take(SAMPLED).map(|todo| todo.to_string()).collect(),
        completed: coverage.completed,
        finding: coverage.finding,
    }
}

pub fn requirements(Asking { state, caller, .. }: Asking) -> Vec<Requirement> {
    state.goal().acceptance.iter().map(|condition| requirement(state, condition, caller.sees_host_details())).collect()
}

pub(super) fn get(asking: Asking, request: &GetRouteRequest) -> Decided<GetRouteResponse> {
    let Asking { state, caller, .. } = asking;
    let agent = if request.agent == GOAL { None } else { Some(caller.agent(state, &request.agent)?) };
    Ok(GetRouteResponse {
        route: Some(of(state, agent.as_ref().map(|agent| Applicant::new(agent, None)))),
        requirements: requirements(asking),
        checks: requirement::checks(state).map(|check| present_check(caller, check)).collect(),
        work_revision: state.head.work_revision,
        cursor: Some(state.cursor()),
    })
}
