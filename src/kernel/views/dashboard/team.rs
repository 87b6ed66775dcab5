//! Agents, and their turns.

use super::find_all;
use crate::kernel::views::peers::{self, Reports};
use crate::kernel::views::{Asking, status, visions};
use crate::kernel::{Decided, Id, input};
use crate::proto::list_turns_response::Row;
use crate::proto::*;

pub fn team(asking: Asking, request: &ListTeamRequest, reports: Reports) -> Decided<ListTeamResponse> {
    let Asking { state, caller, .. } = asking;
    let with_record = |id: &Id| Some((id.clone(), state.get::<Agent>(id)?.clone()));
    let working = request.working.then(|| peers::workers(state).filter_map(with_record).collect());
    let agents = working.as_ref().unwrap_or(&state.index.roster.all);
    let count = agents.len() as u32;
    let (page, next_page_token) = input::page_in(agents, &request.page)?;
    let members = page.into_iter().map(|agent| {
        let covered = caller.covers(state, &agent.id);
        Member {
            peer: Some(peers::shown(caller, peers::row(state, agent, reports(agent)))),
            status: Some(status::agent_status(asking, agent)),
            vision: covered.then(|| visions::of(state, agent)),
            turn: state.index.turns.get(agent.id.as_str()).filter(|_| covered).map(|turn| in_brief(turn)),
        }
    });
    Ok(ListTeamResponse { members: members.collect(), next_page_token, count })
}

/// Those of these turns that the caller may see.
pub fn turns(Asking { state, caller, .. }: Asking, ids: &[&str]) -> Decided<Vec<Row>> {
    state.require::<Turn>(ids.iter().copied())?;
    let found = ids.iter().filter_map(|id| state.find::<Turn>(id).transpose());
    let mut turns = found.collect::<Decided<Vec<_>>>()?;
    turns.retain(|turn| caller.covers(state, &turn.agent));
    let todos = find_all(state, turns.iter().map(|turn| turn.todo.as_str()).filter(|id| !id.is_empty()))?;
    let title = |id: &str| todos.iter().find(|todo| todo.id == id).map(|todo| todo.title.clone()).unwrap_or_default();
    Ok(turns.into_iter().map(|turn| Row { title: title(&turn.todo), turn: Some(in_brief(turn)) }).collect())
}

/// Nothing in it is hidden from any role that may read.
fn in_brief(turn: &Turn) -> Turn {
    let result = turn.result.as_ref().map(|result| TurnResult {
        kind: result.kind,
        summary: result.summary.clone(),
        ..TurnResult::default()
    });
    Turn {
        id: turn.id.clone(),
        agent: turn.agent.clone(),
        todo: turn.todo.clone(),
        obligation: turn.obligation.clone(),
        action: turn.action,
        state: turn.state,
        epoch: turn.epoch,
        begun_at: turn.begun_at,
        phases: turn.phases.clone(),
        settlement: turn.settlement.clone(),
        result,
        ..Turn::default()
    }
}
