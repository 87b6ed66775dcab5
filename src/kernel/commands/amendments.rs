//! The steps of an amendment, outside a turn's result, and the binding of host sessions.

use crate::kernel::amendment::{self, policy, reservation};
use crate::kernel::input::{Path, Problems, invalid};
use crate::kernel::limits::SUMMARY_CHARS;
use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, Tx, intent, session};
use crate::proto::*;

pub fn freeze(tx: &mut Tx, request: &FreezeIntentRequest) -> Decided<FreezeIntentResponse> {
    if request.basis.is_some() {
        intent::check_basis(tx, request.basis.as_ref())?;
    }
    let wanted = request.intent.as_ref().or(tx.goal().intent.as_ref()).cloned().unwrap_or_default();
    let mut problems = Problems::default();
    intent::validate(tx, &mut problems, Path::Root("intent"), &wanted);
    problems.finish()?;
    let goal = Goal { intent: Some(Intent { frozen: true, ..wanted }), ..tx.goal().clone() };
    intent::set_by_owner(tx, goal)?;
    Ok(FreezeIntentResponse { receipt: None, basis: Some(tx.basis().clone()) })
}

pub fn propose(tx: &mut Tx, request: &ProposeAmendmentRequest) -> Decided<ProposeAmendmentResponse> {
    let agent = tx.caller.agent(tx, &request.agent)?;
    let (content, mut problems) = (request.amendment.clone().unwrap_or_default(), Problems::default());
    policy::validate(tx, &mut problems, Path::Root("amendment"), &content);
    problems.finish()?;
    let automatic = request.commit || tx.index.turns.contains_key(agent.id.as_str());
    Ok(ProposeAmendmentResponse {
        receipt: None,
        proposal: Some(amendment::propose(tx, &agent.id, &content, automatic)?),
    })
}

pub fn validate_review(problems: &mut Problems, at: Path, review: &Review) {
    problems.required(at.field("reason"), &review.reason, SUMMARY_CHARS);
    policy::validate_evidence(problems, at.field("evidence"), &review.evidence);
}

pub fn verify(tx: &mut Tx, request: &VerifyAmendmentRequest) -> Decided<VerifyAmendmentResponse> {
    let verifier = tx.caller.acting(tx, &request.agent)?;
    let (review, mut problems) = (request.review.clone().unwrap_or_default(), Problems::default());
    validate_review(&mut problems, Path::Root("review"), &review);
    problems.finish()?;
    let proposal = tx.proposal(&request.proposal)?;
    amendment::verify(tx, proposal, verifier.actor().agent, &review)?;
    Ok(VerifyAmendmentResponse { receipt: None, proposal: Some(tx.proposal(&request.proposal)?) })
}

/// A proposal that the caller made, named with its exact digest.
fn own(tx: &Tx, id: &str, digest: &str) -> Decided<Proposal> {
    let proposal = tx.proposal(id)?;
    tx.caller.check_covers(tx, &proposal.proposer)?;
    proposal.check_digest(digest)?;
    Ok(proposal)
}

pub fn reserve(tx: &mut Tx, request: &ReserveAmendmentRequest) -> Decided<ReserveAmendmentResponse> {
    let mut proposal = own(tx, &request.proposal, &request.digest)?;
    proposal.check_pending()?;
    if proposal.content().request.is_empty() {
        return invalid("proposal", "comes from no request, so there is nothing to reserve");
    }
    reservation::reserve(tx, &mut proposal)?;
    Ok(ReserveAmendmentResponse { receipt: None, proposal: Some(proposal) })
}

pub fn commit(tx: &mut Tx, request: &CommitAmendmentRequest) -> Decided<CommitAmendmentResponse> {
    let proposal = own(tx, &request.proposal, &request.digest)?;
    if proposal.state() != ProposalState::Committed {
        amendment::commit(tx, proposal, tx.caller.name())?;
    }
    Ok(CommitAmendmentResponse { receipt: None, proposal: Some(tx.proposal(&request.proposal)?) })
}

pub fn abort(tx: &mut Tx, request: &AbortAmendmentRequest) -> Decided<AbortAmendmentResponse> {
    let proposal = tx.proposal(&request.proposal)?;
    let (caller, content) = (tx.caller, proposal.content());
    // Knowing a proposal's id is no authority: a sender must first have withdrawn the request that it came from.
    let source = if content.request.is_empty() { None } else { Some(tx.request(&content.request)?) };
    let withdrawn = source
        .filter(|source| source.state() == RequestState::Cancelled || source.revision != content.request_revision);
    if !withdrawn.is_some_and(|source| caller.covers(tx, &source.sender)) {
        caller.check_covers(tx, &proposal.proposer)?;
    }
    if proposal.is_pending() {
        amendment::end(tx, proposal, ProposalState::Aborted, &format!("{} aborted it", caller.name()))?;
    }
    Ok(AbortAmendmentResponse { receipt: None, proposal: Some(tx.proposal(&request.proposal)?) })
}

pub fn adopt(tx: &mut Tx, request: &AdoptIntentRequest) -> Decided<AdoptIntentResponse> {
    let agent = tx.caller.agent(tx, &request.agent)?;
    intent::check_basis(tx, request.basis.as_ref())?;
    intent::adopt(tx, &agent.id, tx.basis().revision);
    Ok(AdoptIntentResponse::default())
}

pub fn bind_session(tx: &mut Tx, request: &BindSessionRequest) -> Decided<BindSessionResponse> {
    let agent = tx.caller.agent(tx, &request.agent)?;
    let scope = session::parse(&request.link)?;
    if let Some(bound) = tx.bound_to(&scope)?.filter(|bound| *bound != agent.id && !tx.caller.is_owner()) {
        refuse!(AlreadyExists, "that session is bound to {bound}, and only the owner may bind it anew");
    }
    tx.close::<Text>(&scope, Text { text: agent.id.clone() });
    Ok(BindSessionResponse { receipt: None, scope })
}
