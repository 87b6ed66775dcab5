//! A goal in pieces that fit a screen. None of them looks at every todo.

mod board;
mod explain;
mod graph;
mod search;
mod spending;
mod team;

pub use self::board::board;
pub use self::explain::explain;
pub use self::graph::graph;
pub use self::search::{Search, begun, finished};
pub(super) use self::spending::spending;
pub use self::team::{team, turns};
use super::attention::LISTED;
use super::peers::{Reports, rollup};
use super::{Asking, status, todos};
use crate::kernel::{Decided, State, budget, quota};
use crate::proto::*;

pub fn pulse(Asking { state, now, .. }: Asking, daemon_commits: u64) -> GetPulseResponse {
    GetPulseResponse { cursor: Some(state.cursor()), now: Some(now), daemon_commits }
}

/// `None` unless the goal exists and the caller may know of it.
pub fn summary(asking: Asking, reports: Reports) -> Option<GoalSummary> {
    let (state, goal) = (asking.state, asking.state.goal());
    asking.caller.check_current(state, &goal.id).ok()?;
    Some(GoalSummary {
        goal: goal.id.clone(),
        objective: goal.objective.clone(),
        state: goal.state,
        outlook: quota::outlook(state).into(),
        progress: Some(status::progress(state)),
        spent: Some(budget::lifetime(state, budget::GOAL)),
        agent_count: state.count::<Agent>() as u32,
        attention_count: rollup::all(asking, reports).take(LISTED).count() as u32,
    })
}

fn card(state: &State, todo: &Todo) -> Card {
    let (closing, lease) = (todo.closing.as_ref(), state.get::<Lease>(&todo.id));
    let agent = lease.map(|lease| &lease.agent).or(closing.map(|closing| &closing.actor));
    Card {
        todo: todo.id.clone(),
        title: todo.title.clone(),
        class: todo.class,
        priority: todo.priority,
        standing: todos::standing(state, todo).into(),
        why: todos::why(state, todo),
        agent: agent.map_or(todo.claimant(), String::as_str).to_owned(),
        outcome: closing.map_or(0, |closing| closing.outcome),
        verified: closing.is_some_and(|closing| closing.verified),
        left_branch: closing.is_some_and(|closing| closing.left_branch),
        flaky: closing.is_some_and(|closing| closing.flaky),
        spent: todo.spent,
    }
}

/// Those of these todos that exist, open or closed, with one read of the store for all.
fn find_all<'s, 'i>(state: &'s State, ids: impl Iterator<Item = &'i str> + Clone) -> Decided<Vec<&'s Todo>> {
    state.require::<Todo>(ids.clone())?;
    ids.filter_map(|id| state.find::<Todo>(id).transpose()).map(|todo| Ok(&**todo?)).collect()
}
