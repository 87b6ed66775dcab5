//! The shared intent as each agent stands to it, and the proposals to change it.

use super::route::sample;
use super::todos::present_check;
use super::{Asking, peers, status};
use crate::kernel::input;
use crate::kernel::quota::Applicant;
use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, Id, State, amendment, intent, session, vision};
use crate::proto::*;

const SHOWN: usize = 5;
const SHOWN_PENDING: usize = 10;

pub fn alignment(asking: Asking, request: &GetAlignmentRequest) -> Decided<GetAlignmentResponse> {
    let Asking { state, caller, .. } = asking;
    let names_one = !request.agent.is_empty() || caller.token().agents.len() == 1;
    let agent = if names_one { Some(caller.agent(state, &request.agent)?) } else { None };
    let (goal, mut pending) = (state.goal(), amendment::pending(state));
    let alignment = agent.map(|agent| of_agent(asking, &agent, &pending));
    pending.truncate(SHOWN_PENDING);
    Ok(GetAlignmentResponse {
        basis: goal.basis.clone(),
        objective: goal.objective.clone(),
        acceptance: goal.acceptance.clone(),
        intent: goal.intent.clone(),
        pending,
        alignment,
    })
}

fn of_agent(asking: Asking, agent: &Agent, pending: &[Proposal]) -> Alignment {
    let (state, id, seeker) = (asking.state, agent.id.as_str(), Applicant::new(agent, None).seeker());
    let mut leases: Vec<_> = peers::leases(state, id).collect();
    leases.sort_unstable_by_key(|lease| lease.work());
    let claims = state.index.claims.of(id);
    let ready = state.index.standings.queue(Standing::Ready).unclaimed_where(|todo| seeker.could_do(todo));
    let is_own = |todo: &&String| claims.contains(todo.as_str()) || leases.iter().any(|lease| lease.work() == *todo);
    let touching = pending.iter().filter_map(|proposal| {
        proposal
            .content()
            .affected_todos
            .iter()
            .find(is_own)
            .map(|todo| format!("{} affects its todo {todo}", proposal.id))
    });
    let rivals = pending.iter().filter(|own| own.proposer == id && pending.len() > 1);
    let rivals = rivals
        .map(|own| format!("{} shares its basis with {} more; at most one can commit", own.id, pending.len() - 1));
    Alignment {
        agent: id.to_owned(),
        adopted_revision: intent::adopted_revision(state, id),
        stale: intent::is_stale(state, id),
        claims: sample(claims.len(), claims.iter()),
        eligible: ready.take(SHOWN).map(|todo| todo.id.clone()).collect(),
        obligations: status::obligations(asking, &[agent])
            .filter(|owed| [id, ""].contains(&owed.agent.as_str()))
            .take(SHOWN_PENDING)
            .collect(),
        drift: drift(state, id),
        conflicts: touching.chain(rivals).take(SHOWN).collect(),
        leases: leases.iter().take(SHOWN).map(|lease| Lease::clone(lease)).collect(),
    }
}

fn drift(state: &State, agent: &str) -> Vec<String> {
    let (revision, course) = (state.basis().revision, vision::course(state, agent));
    let behind = [
        ("it adopted", Some(intent::adopted_revision(state, agent))),
        ("its vision was last confirmed at", course.vision_open.then_some(course.vision_revision)),
    ];
    let behind = behind.into_iter().filter_map(|(what, own)| Some((what, own.filter(|own| *own < revision)?)));
    behind.map(|(what, own)| format!("{what} revision {own}, and the intent is at {revision}")).collect()
}

/// Adoption is read from the agents as they are now, and the receipt stays as it was written.
fn status_of(state: &State, proposal: Proposal) -> AmendmentStatus {
    let Some(after) = proposal.receipt.as_ref().and_then(|receipt| receipt.after.as_ref()) else {
        return AmendmentStatus { proposal: Some(proposal), ..AmendmentStatus::default() };
    };
    let (roster, has_adopted) = (&state.index.roster, |id: &&Id| intent::adopted_revision(state, id) >= after.revision);
    // A revision up to the one that was frozen needs no adopting.
    let count = if has_adopted(&&Id::default()) { roster.all.len() } else { roster.count_adopted(after.revision) };
    let adopted = sample(count, roster.all.keys().filter(has_adopted).take(count));
    let rest = roster.all.len() - count;
    let not_adopted = sample(rest, roster.all.keys().filter(|id| !has_adopted(id)).take(rest));
    AmendmentStatus { proposal: Some(proposal), adopted, not_adopted }
}

pub fn get(Asking { state, .. }: Asking, request: &GetAmendmentRequest) -> Decided<GetAmendmentResponse> {
    Ok(GetAmendmentResponse { amendment: Some(status_of(state, state.proposal(&request.proposal)?)) })
}

pub fn list(Asking { state, .. }: Asking, request: &ListAmendmentsRequest) -> Decided<ListAmendmentsResponse> {
    let (size, token) = input::page(&request.page)?;
    let newest = input::page_number(token)?.unwrap_or(u64::MAX).min(state.head.last_proposal_number);
    let ids: Vec<_> = (1..=newest).rev().take(size).map(amendment::id_of).collect();
    state.require::<Proposal>(ids.iter().map(String::as_str))?;
    let amendments = ids.iter().map(|id| Ok(status_of(state, state.proposal(id)?))).collect::<Decided<_>>()?;
    let next_page_token = Some(newest - ids.len() as u64).filter(|left| *left > 0).map(|left| left.to_string());
    Ok(ListAmendmentsResponse {
        amendments,
        next_page_token: next_page_token.unwrap_or_default(),
        cursor: Some(state.cursor()),
    })
}

pub fn resolve_session(
    Asking { state, caller, .. }: Asking,
    request: &ResolveSessionRequest,
) -> Decided<ResolveSessionResponse> {
    let scope = session::parse(&request.link)?;
    let Some(agent) = state.bound_to(&scope)?.map(str::to_owned) else {
        refuse!(NotFound, "no agent of this goal is bound to {scope}");
    };
    let provider = state.check_named(&state.goal().context_provider).map(|check| present_check(caller, check));
    Ok(ResolveSessionResponse { agent, scope, provider, context: String::new() })
}
