//! Why a todo is not running. For one that is ready, the answer lies with the agents.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::kernel::quota::{Applicant, Next};
use crate::kernel::views::peers::{self, Reports};
use crate::kernel::views::route::sample;
use crate::kernel::views::{Asking, decision, todos};
use crate::kernel::{Decided, Id, State, gate};
use crate::proto::explain_todo_response::Hindrance;
use crate::proto::*;

const HINDRANCES: usize = 10;

pub fn explain(asking: Asking, id: &str, reports: Reports) -> Decided<ExplainTodoResponse> {
    let (state, todo) = (asking.state, asking.state.todo(id)?);
    let is_ready = matches!(todos::standing(state, &todo), Standing::Ready | Standing::Due);
    let mut why = todos::why(state, &todo);
    if is_ready && state.count::<Agent>() == 0 {
        why += ", but no agent is registered";
    }
    let gated = todo.gate.iter().filter(|_| todo.closing.is_none()).flat_map(|asked| gate::covered(state, asked));
    let dependants: BTreeSet<_> =
        gated.map(|held| Id::from(&held.id)).chain(state.index.dependants.of(id).cloned()).collect();
    Ok(ExplainTodoResponse {
        why,
        hindrances: if is_ready { hindrances(asking, &todo, reports) } else { Vec::new() },
        dependants: sample(dependants.len(), dependants.iter()),
    })
}

fn hindrances(Asking { state, caller, now }: Asking, todo: &Todo, reports: Reports) -> Vec<Hindrance> {
    let mut agents_by_why = BTreeMap::<String, Vec<&str>>::new();
    for (id, agent) in state.index.roster.all.iter().filter(|(id, _)| caller.covers(state, id)) {
        agents_by_why.entry(for_agent(state, agent, todo, reports, now)).or_default().push(id);
    }
    let mut common: Vec<_> = agents_by_why.into_iter().collect();
    common.sort_by_key(|(_, agents)| Reverse(agents.len()));
    let hindrance = |(why, agents): (String, Vec<&str>)| Hindrance { why, agents: sample(agents.len(), agents.iter()) };
    common.into_iter().take(HINDRANCES).map(hindrance).collect()
}

fn for_agent(state: &State, agent: &Agent, todo: &Todo, reports: Reports, now: Timestamp) -> String {
    let applicant = Applicant::new(agent, None);
    let next = applicant.next(state, now);
    // With no turn named, all the busy agents share one sentence.
    let decided = match next {
        Next::InTurn(_) => "the agent is in another turn".to_owned(),
        _ => decision::why(state, applicant, &next),
    };
    let Explanation { chosen, why, .. } = decision::explain(state, applicant, &next, &decided, todo);
    if !chosen {
        return format!("It {why}");
    }
    match peers::row(state, agent, reports(agent)).gap() {
        CoverageGap::Unspecified | CoverageGap::Unclassified => "It is next, once the agent asks for a turn",
        CoverageGap::OnTimer => "It is next, once the agent's timer wakes it",
        CoverageGap::NoProvider | CoverageGap::Left | CoverageGap::Lost => "It is next, but the agent is not connected",
    }
    .to_owned()
}
