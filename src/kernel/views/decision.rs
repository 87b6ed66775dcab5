//! A decision in words: its state, its two channels and its hint.

use super::todos::by_age;
use super::{Asking, contract, guidance, route};
use crate::kernel::input::invalid;
use crate::kernel::quota::{self, Applicant, Next, Work};
use crate::kernel::selection::explain_standing;
use crate::kernel::{Decided, State, budget, closure, gate, hint, provider_fault, replan};
use crate::proto::*;

pub fn of(state: &State, applicant: Applicant, next: &Next, now: Timestamp) -> Decision {
    Decision {
        state: next.state().into(),
        why: why(state, applicant, next),
        agent: Some(agent_channel(state, next)),
        user: gate::user_channel(state),
        hint: Some(hint::current(state, applicant, next, now)),
        outlook: quota::outlook(state).into(),
        reset_is_near: has_work_after_near_reset(state, applicant, now),
    }
}

fn has_work_after_near_reset(state: &State, applicant: Applicant, now: Timestamp) -> bool {
    let reset = provider_fault::near_reset(state, &applicant.agent.id, now);
    reset.is_some_and(|reset| matches!(applicant.next(state, reset), Next::Run { .. }))
}

fn has_account_fault(state: &State, agent: &str) -> bool {
    let fault = state.lane(agent).and_then(|lane| lane.fault);
    fault.is_some_and(|fault| fault.kind() == FaultKind::Account)
}

fn agent_channel(state: &State, next: &Next) -> AgentChannel {
    let (must_attempt, action, todo, obligation, open_turn) = match next {
        Next::Run { work: Work::Todo(todo), action, .. } => (true, *action, &todo.id, "", ""),
        Next::Run { work: Work::Obligation(owed), action, .. } => (true, *action, &owed.todo, owed.id.as_str(), ""),
        Next::InTurn(turn) => (false, turn.action(), &turn.todo, turn.obligation.as_str(), turn.id.as_str()),
        _ => return AgentChannel::default(),
    };
    AgentChannel {
        must_attempt,
        action: action.into(),
        todo: todo.clone(),
        obligation: obligation.to_owned(),
        title: state.get::<Todo>(todo).map(|todo| todo.title.clone()).unwrap_or_default(),
        open_turn: open_turn.to_owned(),
    }
}

pub fn why(state: &State, applicant: Applicant, next: &Next) -> String {
    match next {
        Next::Run { work: Work::Obligation(owed), .. } => owed.reason.clone(),
        Next::Run { work: Work::Todo(todo), action: Action::Recover, .. } => format!("{} has stalled", todo.id),
        Next::Run { work: Work::Todo(todo), .. } | Next::Held(todo) | Next::Recovering(todo) => {
            format!("{} {}", todo.id, explain_standing(state, todo))
        }
        Next::AwaitsRepair(repair) => {
            let standing = explain_standing(state, repair);
            format!(
                "the goal's check has never passed, so all work waits for its repair, {}, which {standing}",
                repair.id
            )
        }
        Next::InTurn(turn) => format!("turn {} is open", turn.id),
        Next::Stopped => format!("the goal is stopped; `{}` starts it again", state.suggest("goal resume")),
        Next::NoTurnBudget => format!("the turn budget is 0; see `{}`", state.suggest("goal budget")),
        Next::ProviderDown(until) if has_account_fault(state, &applicant.agent.id) => {
            let resume = state.suggest("goal resume");
            format!("its account cannot be used; it tries again after `{resume}`, in a new runner, or at {until}")
        }
        Next::ProviderDown(until) => format!("its provider failed; it tries again at {until}"),
        Next::Gated if gate::question_count(state) == 0 && state.count::<Proposal>() > 0 => {
            format!("all that it could do waits for a proposal; see `{}`", state.suggest("amend list"))
        }
        Next::Gated => format!("all that it could do waits for the owner; see `{}`", state.suggest("gate list")),
        Next::Throttled(shortfall) => {
            let whose = if shortfall.is_agents { applicant.agent.id.as_str() } else { "the goal" };
            let until = shortfall.frees_at.map(|at| format!("; some frees at {at}")).unwrap_or_default();
            let reserved = match budget::cap(state, applicant.agent) {
                Some(cap) if cap.cost_usd > 0.0 && shortfall.limit.ends_with("cost_usd") => {
                    format!(", since `turn_cost_usd` reserves ${:.2} for each", cap.cost_usd)
                }
                _ => String::new(),
            };
            let raise = state.suggest("goal budget");
            format!(
                "another turn would exceed {whose}'s budget for {}{reserved}{until}; see `{raise}`",
                shortfall.limit
            )
        }
        Next::NoWork if quota::outlook(state) == Outlook::Complete => "the goal is complete".into(),
        Next::NoWork if !applicant.attests && replan::audit(state).is_some() => {
            format!("the acceptance checks wait for a host, or for the owner's `{}`", state.suggest("goal close"))
        }
        Next::NoWork => match closure::obstacles(state).next().filter(|_| state.count::<Todo>() == 0) {
            Some(obstacle) => format!("no work is open to it now, and {obstacle}"),
            None => "no work is open to it now".into(),
        },
    }
}

pub fn decide(Asking { state, caller, now }: Asking, request: &DecideRequest) -> Decided<DecideResponse> {
    if !request.explain && request.page.as_ref().is_some_and(|page| *page != Page::default()) {
        return invalid("page", "goes only with `explain`, whose list it pages");
    }
    let agent = caller.agent(state, &request.agent)?;
    let applicant = Applicant::new(&agent, request.host.as_ref()).called_by(caller);
    let next = applicant.next(state, now);
    let decision = of(state, applicant, &next, now);
    let (todos, next_page_token) = if request.explain { by_age(state, &request.page)? } else { Default::default() };
    let explanations = todos.into_iter().map(|todo| explain(state, applicant, &next, &decision.why, todo)).collect();
    let turn = state.index.turns.get(agent.id.as_str()).filter(|_| request.bearings && caller.sees_host_details());
    let orients = request.bearings && turn.is_none();
    Ok(DecideResponse {
        contract: turn.map(|turn| contract::of(state, turn)).transpose()?,
        objective: if orients { state.goal().objective.clone() } else { String::new() },
        guidance: orients.then(|| guidance::between_turns(state, &agent.id)).flatten().map(|guidance| *guidance),
        decision: Some(decision),
        cursor: Some(state.cursor()),
        explanations,
        next_page_token,
        route: Some(route::of(state, Some(applicant))),
    })
}

pub(super) fn explain(state: &State, applicant: Applicant, next: &Next, decided_why: &str, todo: &Todo) -> Explanation {
    let chosen = matches!(next, Next::Run { work: Work::Todo(chosen), .. } if chosen.id == todo.id);
    let is_ready = matches!(state.index.standings.of(&todo.id), Standing::Ready | Standing::Due);
    let why = match (is_ready.then(|| applicant.seeker().misfit(state, todo)), next) {
        _ if chosen => "comes first, by claim, priority and age".to_owned(),
        (Some(Err(_)), _) => format!("is claimed by {}", todo.claimant()),
        (Some(Ok(Some(misfit))), _) => misfit,
        (Some(_), Next::Run { work, .. }) => match work {
            Work::Todo(first) => format!("is ready, but {} comes first", first.id),
            Work::Obligation(owed) => format!("is ready, but the obligation {} comes first", owed.id),
        },
        (Some(_), _) => format!("is ready, but {decided_why}"),
        (None, _) => explain_standing(state, todo),
    };
    Explanation { todo: todo.id.clone(), title: todo.title.clone(), chosen, why }
}
