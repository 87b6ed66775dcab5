//! The one step at which an amendment takes effect.

use super::policy::{self, Ruling};
use super::{UNCHANGED, change, check_active, end, reservation};
use crate::kernel::refusal::refuse;
use crate::kernel::replan::delta;
use crate::kernel::{Decided, Id, State, Stop, Tx, intent, lease};
use crate::proto::*;

/// An automatic proposal that nothing holds back any longer.
pub fn ready(state: &State) -> Option<&Id> {
    let is_free = |id: &&Id| {
        state.get::<Proposal>(id).is_some_and(|proposal| {
            change::blocking_lease(state, proposal.content()).is_none() && reservation::is_clear(state, proposal)
        })
    };
    state.index.approved.iter().filter(|_| state.goal().state() == GoalState::Active).find(is_free)
}

pub fn commit_ready(tx: &mut Tx) -> Decided<()> {
    let Some(id) = ready(tx) else { return Ok(()) };
    let proposal = tx.proposal(id)?;
    conclude(tx, proposal, "rota")
}

/// Refuses while the proposal might yet commit, and otherwise ends it one way or the other.
pub fn commit(tx: &mut Tx, proposal: Proposal, actor: &str) -> Decided<()> {
    proposal.check_pending()?;
    match proposal.state() {
        ProposalState::Approved => {}
        ProposalState::Verifying => refuse!(IllegalTransition, "{} has not been verified yet", proposal.id),
        _ => refuse!(Forbidden, "{} is outside the policy: {}", proposal.id, proposal.reason),
    }
    check_active(tx)?;
    if let Some(lease) = change::blocking_lease(tx, proposal.content()) {
        return Err(lease::held(lease).into());
    }
    reservation::check_clear(tx, &proposal)?;
    conclude(tx, proposal, actor)
}

/// One that no longer applies is rejected, so that it holds no work and no reservation.
fn conclude(tx: &mut Tx, proposal: Proposal, actor: &str) -> Decided<()> {
    let start = tx.savepoint();
    match take_effect(tx, proposal.clone(), actor) {
        Err(Stop::Refused(refusal)) => {
            tx.roll_back(start);
            end(tx, proposal, ProposalState::Rejected, &refusal.message)
        }
        committed => committed,
    }
}

/// One commit holds the new intent, the new work, the leases' dispositions, the receipt and the settled obligation.
fn take_effect(tx: &mut Tx, mut proposal: Proposal, actor: &str) -> Decided<()> {
    let (amendment, before) = (proposal.content().clone(), tx.basis().clone());
    intent::check_basis(tx, amendment.basis.as_ref())?;
    let authority = authority(tx, &proposal)?;
    reservation::reserve(tx, &mut proposal)?;
    // It leaves the pending ones first, since all that remain will need a rebase.
    tx.remove::<Proposal>(&proposal.id);

    let goal = change::amended(tx.goal(), &amendment);
    let (intent_differs, mut leases) = (goal != *tx.goal(), Vec::new());
    if amendment.class() > AmendmentClass::LaneRoute {
        leases = change::dispose_of_leases(tx, &amendment)?;
        intent::raise(tx, goal)?;
        tx.head_mut().last_committed_number = proposal.number();
    }
    let (created, work_differs) = change::apply_to_work(tx, &proposal.proposer, &amendment)?;
    if !intent_differs && !work_differs {
        refuse!(IllegalTransition, "{UNCHANGED}");
    }
    let settled = tx.get::<Obligation>(&amendment.obligation).cloned();
    settled.iter().for_each(|owed| delta::acknowledge(tx, owed, &proposal.proposer));
    proposal.receipt = Some(AmendmentReceipt {
        before: Some(before),
        after: Some(tx.basis().clone()),
        authority,
        actor: actor.to_owned(),
        created,
        leases,
        settled_obligation: settled.map(|owed| owed.id.clone()).unwrap_or_default(),
        position: tx.next_position(),
    });
    end(tx, proposal, ProposalState::Committed, "")
}

/// Asks the policy again, in the commit itself.
fn authority(state: &State, proposal: &Proposal) -> Decided<String> {
    // An approved proposal has a reason only if it was escalated, which the owner alone can answer.
    let was_escalated = !proposal.reason.is_empty();
    Ok(match (policy::rule(state, &proposal.proposer, proposal.content()), proposal.content().template.as_str()) {
        (Ruling::Outside(_), _) if was_escalated => "owner".to_owned(),
        (Ruling::Outside(why) | Ruling::EscapesRoot(why), _) => refuse!(Forbidden, "{why}"),
        (_, "") => "policy".to_owned(),
        (_, template) => format!("template:{template}"),
    })
}
