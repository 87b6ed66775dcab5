//! The one authority over a goal's shared intent. A proposal is admitted, ruled on, verified and committed here, and
//! ends in exactly one final state.

pub mod change;
mod commit;
pub mod policy;
mod proposal;
pub mod reservation;

pub use self::commit::{commit, commit_ready, ready};
pub use self::proposal::propose;
pub use self::reservation::source_withdrawn;
use super::refusal::refuse;
use super::{Decided, State, Tx, completion, gate, obligation};
use crate::proto::*;

const ID_PREFIX: &str = "amend-";
const UNCHANGED: &str = "the goal already is as it proposes";

/// Proposals are numbered from 1, so they can be listed without an index.
pub fn id_of(number: u64) -> String {
    format!("{ID_PREFIX}{number}")
}

impl State {
    pub(super) fn proposal(&self, id: &str) -> Decided<Proposal> {
        match self.find::<Proposal>(id)? {
            Some(proposal) => Ok(Proposal::clone(proposal)),
            None => refuse!(NotFound, "there is no proposal {id:?}; see `{}`", self.suggest("amend list")),
        }
    }
}

impl Proposal {
    pub(super) fn content(&self) -> &Amendment {
        static NONE: std::sync::LazyLock<Amendment> = std::sync::LazyLock::new(Amendment::default);
        self.amendment.as_ref().unwrap_or(&NONE)
    }

    fn number(&self) -> u64 {
        self.id.trim_start_matches(ID_PREFIX).parse().unwrap_or(0)
    }

    /// What it says of itself, in words.
    pub(super) fn gist(&self) -> String {
        self.content().changed.iter().chain(&self.content().stopped).cloned().collect::<Vec<_>>().join("; ")
    }

    pub(super) fn is_pending(&self) -> bool {
        self.state() < ProposalState::Committed
    }

    /// The todos that nobody may start while it is pending. Plain changes to the work graph hold nothing up.
    pub(super) fn held_todos(&self) -> &[String] {
        let holds = self.content().class() >= AmendmentClass::Acceptance
            || self.state() == ProposalState::Blocked
            || self.automatic && self.state() == ProposalState::Approved;
        if holds { &self.content().affected_todos } else { &[] }
    }

    pub(super) fn check_digest(&self, digest: &str) -> Decided<()> {
        if digest != self.digest {
            refuse!(
                IdentityMismatch,
                "that is not the digest of {}; a decision holds only for the exact proposal",
                self.id
            );
        }
        Ok(())
    }

    pub(super) fn check_pending(&self) -> Decided<()> {
        match self.state() {
            ProposalState::NeedsRebase => {
                refuse!(NeedsRebase, "{} is from an earlier basis; read the intent and propose again", self.id)
            }
            state if !self.is_pending() => {
                refuse!(IllegalTransition, "{} is {} already. {}", self.id, state.short_name(), self.reason)
            }
            _ => Ok(()),
        }
    }
}

fn check_active(state: &State) -> Decided<()> {
    if state.goal().state() == GoalState::Stopped {
        refuse!(Paused, "the goal is stopped; `{}` starts it again", state.suggest("goal resume"));
    }
    Ok(())
}

pub fn may_verify(state: &State, id: &str, agent: &str) -> bool {
    let verifiers = &policy::of(state).verifiers;
    state.get::<Proposal>(id).is_some_and(|proposal| proposal.proposer != agent)
        && (verifiers.is_empty() || verifiers.iter().any(|verifier| verifier == agent))
}

/// `verifier` is empty for the owner.
pub fn verify(tx: &mut Tx, mut proposal: Proposal, verifier: &str, review: &Review) -> Decided<()> {
    proposal.check_digest(&review.digest)?;
    proposal.check_pending()?;
    let (id, by_owner) = (proposal.id.clone(), verifier.is_empty());
    match proposal.state() {
        ProposalState::Verifying if by_owner || may_verify(tx, &id, verifier) => {}
        ProposalState::Verifying => refuse!(Forbidden, "{verifier} is not an independent verifier of {id}"),
        ProposalState::Escalated if by_owner => proposal.automatic = true,
        _ if by_owner && !review.approve => {}
        ProposalState::Approved => refuse!(IllegalTransition, "{id} needs no further review"),
        _ => refuse!(Forbidden, "{id} is outside the policy, which no review overrides: {}", proposal.reason),
    }
    let name = if by_owner { "owner" } else { verifier };
    let evidence = completion::merge(&review.evidence, &[]);
    proposal.review = Some(Review { verifier: name.to_owned(), evidence, ..review.clone() });
    let verdict = if review.approve { "approved" } else { "rejected" };
    tx.log(EventKind::AmendmentVerified, "").by(verifier).saying(format!("{id} {verdict}"));
    if !review.approve {
        return end(tx, proposal, ProposalState::Rejected, &format!("{name} rejected it: {}", review.reason));
    }
    obligation::settle_subject(tx, &id);
    proposal.set_state(ProposalState::Approved);
    tx.put::<Proposal>(&id, proposal);
    commit_ready(tx)
}

/// The one way in which a proposal reaches its final state.
pub fn end(tx: &mut Tx, mut proposal: Proposal, state: ProposalState, reason: &str) -> Decided<()> {
    proposal.set_state(state);
    (proposal.reason, proposal.abort_at, proposal.ended_at) = (reason.to_owned(), None, Some(tx.now));
    reservation::release(tx, &proposal)?;
    obligation::settle_subject(tx, &proposal.id);
    let id = proposal.id.clone();
    if state == ProposalState::Committed {
        let revision = tx.basis().revision;
        tx.log(EventKind::AmendmentCommitted, "").by(&proposal.proposer).saying(format!("{id}, revision {revision}"));
    } else {
        let note = format!("{}: {reason}", state.short_name());
        tx.log(EventKind::AmendmentEnded, "").by(&proposal.proposer).saying(format!("{id} {note}"));
        let answer = Answer { gate: id.clone(), question: format!("May {id} commit?"), approved: false, note };
        gate::tell_agent(tx, &proposal.proposer, &answer);
        gate::tell_obligations(tx, &answer);
    }
    tx.close::<Proposal>(&id, proposal);
    Ok(())
}

/// Oldest first.
pub fn pending(state: &State) -> Vec<Proposal> {
    let mut all: Vec<_> = state.all::<Proposal>().into_iter().map(|(_, proposal)| Proposal::clone(proposal)).collect();
    all.sort_by_key(Proposal::number);
    all
}

/// Nothing is ever merged: whatever was proposed from the old basis must be proposed again.
pub fn basis_moved(tx: &mut Tx) -> Decided<()> {
    let reason = format!("the intent moved on to revision {}", tx.basis().revision);
    pending(tx).into_iter().try_for_each(|proposal| end(tx, proposal, ProposalState::NeedsRebase, &reason))
}
