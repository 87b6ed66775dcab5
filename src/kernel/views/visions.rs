//! One agent's vision and evidence.

use super::{Asking, route};
use crate::kernel::quota::Applicant;
use crate::kernel::replan::{self, lane};
use crate::kernel::{Decided, State, obligation, vision};
use crate::proto::*;

pub fn of(state: &State, agent: &Agent) -> GetVisionResponse {
    let (id, course) = (agent.id.as_str(), vision::course(state, &agent.id));
    let stored = obligation::of(state, id).any(|owed| owed.kind() == ObligationKind::Replan);
    let replan_owed = stored || replan::for_lane(state, Applicant::new(agent, None)).is_some();
    let vision = vision::of(state, id);
    GetVisionResponse {
        agent: id.to_owned(),
        vision: vision.cloned(),
        stage: vision::stage(state, id, replan_owed).into(),
        budget: Some(route::budget(state, vision.unwrap_or(&Vision::default()))),
        checkpoint: course.checkpoint.clone(),
        checkpoint_missing: course.missing_since > 0,
        dream: state.get::<Dream>(id).map(|dream| Dream::clone(dream)),
        watching: lane::watching(state, id).map(|monitor| monitor.id.clone()).unwrap_or_default(),
    }
}

pub(super) fn get(Asking { state, caller, .. }: Asking, request: &GetVisionRequest) -> Decided<GetVisionResponse> {
    Ok(of(state, &*caller.agent(state, &request.agent)?))
}

pub(super) fn evidence(
    Asking { state, caller, .. }: Asking,
    request: &ReadEvidenceRequest,
) -> Decided<ReadEvidenceResponse> {
    let turns = &vision::course(state, &caller.agent(state, &request.agent)?.id).recent_turns;
    state.require::<Turn>(turns.iter().map(String::as_str))?;
    let mut entries = Vec::new();
    for id in turns {
        // Compaction may have dropped it.
        let Some(turn) = state.find::<Turn>(id)? else { continue };
        let (result, end) = (turn.result.clone().unwrap_or_default(), turn.settlement.clone().unwrap_or_default());
        let TurnResult { kind, summary, evidence, .. } = result;
        let work = turn.work().to_owned();
        entries.push(EvidenceEntry {
            turn: id.clone(),
            work,
            kind,
            summary,
            evidence,
            verified: end.verified,
            time: end.time,
        });
    }
    Ok(ReadEvidenceResponse { entries, reading: state.goal().reading.clone() })
}
