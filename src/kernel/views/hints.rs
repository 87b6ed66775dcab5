//! Hints as schedulers read them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Asking;
use crate::kernel::input::invalid;
use crate::kernel::limits::AGENTS;
use crate::kernel::{Decided, hint};
use crate::proto::*;

pub(super) fn get(Asking { state, caller, now }: Asking, request: &GetHintRequest) -> Decided<GetHintResponse> {
    let agent = caller.agent(state, &request.agent)?;
    Ok(GetHintResponse { hint: Some(hint::for_agent(state, &agent, now)) })
}

pub struct Hints {
    /// In order of agent.
    pub hints: Vec<Hint>,
    pub position: u64,
    /// When one changes with no commit to say so.
    pub changes_at: Option<Timestamp>,
}

pub(super) fn all(Asking { state, caller, now }: Asking, request: &WatchHintsRequest) -> Decided<Hints> {
    if request.among.len() > AGENTS {
        return invalid("among", format_args!("has {} items; the limit is {AGENTS}", request.among.len()));
    }
    if !request.among.is_empty() && !request.agent.is_empty() {
        return invalid("among", "cannot go with `agent`; name the agents in only one of them");
    }
    let all = &state.index.roster.all;
    let is_covered = |agent: &&Arc<Agent>| caller.covers(state, &agent.id);
    let agents: Vec<_> = match (request.agent.as_str(), BTreeSet::from_iter(&request.among)) {
        ("", among) if among.is_empty() => all.values().filter(is_covered).cloned().collect(),
        ("", among) => among.into_iter().filter_map(|id| state.get(id)).filter(is_covered).cloned().collect(),
        (named, _) => vec![caller.agent(state, named)?],
    };
    let hints: Vec<_> = agents.iter().map(|agent| hint::for_agent(state, agent, now)).collect();
    let changes_at = hints.iter().filter_map(|hint| hint::changes_at(state, hint, now)).min();
    Ok(Hints { hints, position: state.position, changes_at })
}

/// Whether a scheduler that was sent `before` should be sent `now`. `wake_at` alone moves all the time.
pub fn differ(before: &Hint, now: &Hint) -> bool {
    (&before.id, before.delivery, before.failures) != (&now.id, now.delivery, now.failures)
}
