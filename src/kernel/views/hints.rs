//! Hints as schedulers read them.

use super::Asking;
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
    let agents = match request.agent.as_str() {
        "" => state
            .index
            .roster
            .all
            .iter()
            .filter(|(id, _)| caller.covers(state, id))
            .map(|(_, agent)| agent.clone())
            .collect(),
        named => vec![caller.agent(state, named)?],
    };
    let hints: Vec<_> = agents.iter().map(|agent| hint::for_agent(state, agent, now)).collect();
    let changes_at = hints.iter().filter_map(|hint| hint::changes_at(state, hint, now)).min();
    Ok(Hints { hints, position: state.position, changes_at })
}

/// Whether a scheduler that was sent `before` should be sent `now`. `wake_at` alone moves all the time.
pub fn differ(before: &Hint, now: &Hint) -> bool {
    (&before.id, before.delivery, before.failures) != (&now.id, now.delivery, now.failures)
}
