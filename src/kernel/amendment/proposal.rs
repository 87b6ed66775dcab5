//! Admitting an amendment, and the policy's ruling on it. Admission approves nothing.

use prost::Message;

use super::policy::{self, Ruling};
use super::{UNCHANGED, change, check_active, commit_ready, end, id_of, reservation};
use crate::kernel::input::invalid;
use crate::kernel::limits::OPEN_PROPOSALS;
use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, State, Tx, completion, intent, obligation};
use crate::proto::*;

/// `amendment` has valid fields.
pub fn propose(tx: &mut Tx, proposer: &str, amendment: &Amendment, automatic: bool) -> Decided<Proposal> {
    check_open_to(tx, proposer, amendment)?;
    let amendment = completed(tx, proposer, amendment)?;
    change::check_references(tx, &amendment)?;
    reservation::check_source(tx, proposer, &amendment)?;
    if !amendment.obligation.is_empty() && !may_settle(tx, proposer, amendment.class(), &amendment.obligation) {
        return invalid("amendment.obligation", "is not an unsettled replan that this proposal may settle");
    }
    let (state, reason) = match would_change(tx, proposer, &amendment)? {
        true => first_state(tx, proposer, &amendment),
        false => (ProposalState::Rejected, UNCHANGED.to_owned()),
    };
    tx.head_mut().last_proposal_number += 1;
    let id = id_of(tx.head.last_proposal_number);
    let proposal = Proposal {
        id: id.clone(),
        proposer: proposer.to_owned(),
        digest: intent::sha256(&[proposer.as_bytes(), &amendment.encode_to_vec()]),
        amendment: Some(amendment),
        state: state.into(),
        reason,
        automatic,
        proposed_at: Some(tx.now),
        ..Proposal::default()
    };
    record(tx, proposal)?;
    commit_ready(tx)?;
    let proposal = tx.proposal(&id)?;
    // Its proposer has just written the whole difference, so it has nothing to read up on.
    if proposal.state() == ProposalState::Committed {
        intent::adopt(tx, proposer, tx.basis().revision);
    }
    Ok(proposal)
}

fn check_open_to(state: &State, proposer: &str, amendment: &Amendment) -> Decided<()> {
    if state.frozen().is_none() {
        let show = state.suggest("amend show");
        refuse!(NotFrozen, "amendments need an intent that the owner has frozen, with a policy; see `{show}`");
    }
    check_active(state)?;
    intent::check_basis(state, amendment.basis.as_ref())?;
    intent::check_adopted(state, proposer)?;
    if state.count::<Proposal>() >= OPEN_PROPOSALS {
        refuse!(LimitExceeded, "{OPEN_PROPOSALS} proposals are pending; settle some first");
    }
    Ok(())
}

/// With all that is derived filled in. What is proposed during a turn comes from that turn's replan or request,
/// whether it arrives in the result or in a call of its own.
fn completed(state: &State, proposer: &str, given: &Amendment) -> Decided<Amendment> {
    let class = policy::class_of(given);
    let mut amendment = Amendment {
        class: class.into(),
        affected_todos: change::affected(state, given),
        evidence: completion::merge(&given.evidence, &[]),
        ..given.clone()
    };
    if let Some(turn) = state.index.turns.get(proposer) {
        if given.obligation.is_empty() && may_settle(state, proposer, class, &turn.obligation) {
            amendment.obligation = turn.obligation.clone();
        }
        if given.request.is_empty() && turn.action() == Action::Answer {
            amendment.request = turn.subject.clone();
        }
    }
    if !amendment.request.is_empty() && given.request_revision == 0 {
        amendment.request_revision = state.request(&amendment.request)?.read_revision.max(1);
    }
    Ok(amendment)
}

/// A lane route changes nothing that is shared, so it cannot answer for the goal.
fn may_settle(state: &State, proposer: &str, class: AmendmentClass, id: &str) -> bool {
    let is_open_to_it = |owed: &Obligation| match owed.agent.as_str() {
        "" => class > AmendmentClass::LaneRoute,
        agent => agent == proposer,
    };
    let awaits_owner = |owed: &Obligation| state.get::<Todo>(&owed.gate).is_some();
    state.get::<Lease>(id).is_none_or(|lease| lease.agent == proposer)
        && state
            .get::<Obligation>(id)
            .is_some_and(|owed| owed.kind() == ObligationKind::Replan && is_open_to_it(owed) && !awaits_owner(owed))
}

/// Tries it out, so that no verifier is paid to read one that could never commit.
fn would_change(tx: &mut Tx, proposer: &str, amendment: &Amendment) -> Decided<bool> {
    let (trial, goal) = (tx.savepoint(), change::amended(tx.goal(), amendment));
    let intent_differs = goal != *tx.goal();
    tx.put::<Goal>("", goal);
    let (_, work_differs) = change::apply_to_work(tx, proposer, amendment)?;
    tx.roll_back(trial);
    Ok(intent_differs || work_differs)
}

fn first_state(state: &State, proposer: &str, amendment: &Amendment) -> (ProposalState, String) {
    match (policy::rule(state, proposer, amendment), policy::of(state).out_of_policy()) {
        (Ruling::Allowed, _) => (ProposalState::Approved, String::new()),
        (Ruling::NeedsVerifier, _) => (ProposalState::Verifying, String::new()),
        (Ruling::Outside(why), OutOfPolicy::Escalate) => (ProposalState::Escalated, why),
        (Ruling::Outside(why) | Ruling::EscapesRoot(why), OutOfPolicy::Block) => (ProposalState::Blocked, why),
        (Ruling::Outside(why) | Ruling::EscapesRoot(why), _) => (ProposalState::Rejected, why),
    }
}

fn record(tx: &mut Tx, proposal: Proposal) -> Decided<()> {
    let (id, proposer, replan) = (proposal.id.clone(), &proposal.proposer, &proposal.content().obligation);
    tx.log(EventKind::AmendmentProposed, "").by(proposer).saying(format!("{id}: {}", proposal.gist()));
    if !replan.is_empty() {
        tx.update::<Obligation>(replan, |owed| owed.gate = id.clone());
    }
    if proposal.state() == ProposalState::Verifying {
        let reason = format!("{proposer} proposes {id}, which needs an independent review");
        let kind = ObligationKind::Verify.into();
        obligation::open(tx, Obligation { kind, subject: id.clone(), reason, ..Obligation::default() });
    }
    if proposal.state() == ProposalState::Rejected {
        return end(tx, proposal.clone(), ProposalState::Rejected, &proposal.reason);
    }
    tx.put::<Proposal>(&id, proposal);
    Ok(())
}
