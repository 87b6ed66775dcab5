//! The one authority over a goal's shared intent. A proposal is admitted, ruled on, verified and committed here, and
//! ends in exactly one final state.

pub mod change;
pub mod policy;
pub mod reservation;

use prost::Message;

use self::policy::Ruling;
pub use self::reservation::source_withdrawn;
use super::input::invalid;
use super::limits::OPEN_PROPOSALS;
use super::refusal::refuse;
use super::{Decided, Id, State, Stop, Tx, completion, gate, intent, lease, obligation};
use crate::proto::*;

/// Proposals are numbered from 1, so they can be listed without an index.
pub fn id_of(number: u64) -> String {
    format!("amend-{number}")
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

    pub(super) fn is_pending(&self) -> bool {
        self.state() < ProposalState::Committed
    }

    /// The todos that nobody may start while it is pending. Plain changes to the work graph hold nothing up.
    pub(super) fn held_todos(&self) -> &[String] {
        let holds = self.content().class() >= AmendmentClass::Acceptance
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

pub fn check_frozen(state: &State) -> Decided<()> {
    if state.frozen().is_none() {
        refuse!(NotFrozen, "amendments need a frozen intent with a policy, which only the owner can give");
    }
    Ok(())
}

/// Admits a valid amendment and rules on it. Admission approves nothing.
pub fn propose(tx: &mut Tx, proposer: &str, amendment: &Amendment, automatic: bool) -> Decided<Proposal> {
    check_frozen(tx)?;
    check_active(tx)?;
    intent::check_basis(tx, amendment.basis.as_ref())?;
    intent::check_adopted(tx, proposer)?;
    if tx.count::<Proposal>() >= OPEN_PROPOSALS {
        refuse!(LimitExceeded, "{OPEN_PROPOSALS} proposals are pending; settle some first");
    }
    let amendment = admitted(tx, proposer, amendment)?;
    let (state, reason) = match (policy::rule(tx, proposer, &amendment), policy::of(tx).out_of_policy()) {
        (Ruling::Allowed, _) => (ProposalState::Approved, String::new()),
        (Ruling::NeedsVerifier, _) => (ProposalState::Verifying, String::new()),
        (Ruling::Outside(why), OutOfPolicy::Escalate) => (ProposalState::Escalated, why),
        (Ruling::Outside(why) | Ruling::EscapesRoot(why), OutOfPolicy::Block) => (ProposalState::Blocked, why),
        (Ruling::Outside(why) | Ruling::EscapesRoot(why), _) => (ProposalState::Rejected, why),
    };
    tx.head_mut().last_proposal_number += 1;
    let proposal = Proposal {
        id: id_of(tx.head.last_proposal_number),
        proposer: proposer.to_owned(),
        digest: intent::sha256(&[proposer.as_bytes(), &amendment.encode_to_vec()]),
        amendment: Some(amendment),
        state: state.into(),
        reason,
        automatic,
        proposed_at: Some(tx.now),
        ..Proposal::default()
    };
    let (id, content) = (proposal.id.clone(), proposal.content());
    tx.log(EventKind::AmendmentProposed, "").by(proposer).saying(format!("{id}: {}", content.changed.join("; ")));
    if !content.obligation.is_empty() {
        tx.update::<Obligation>(&content.obligation, |owed| owed.gate = id.clone());
    }
    if state == ProposalState::Verifying {
        let reason = format!("{proposer} proposes {id}, which needs an independent review");
        obligation::open(
            tx,
            Obligation { kind: ObligationKind::Verify.into(), subject: id.clone(), reason, ..Obligation::default() },
        );
    }
    match state {
        ProposalState::Rejected => end(tx, proposal.clone(), state, &proposal.reason)?,
        _ => tx.put::<Proposal>(&id, proposal),
    }
    commit_ready(tx)?;
    tx.proposal(&id)
}

/// The amendment with its class and its affected todos filled in, once it is known to apply cleanly.
fn admitted(tx: &mut Tx, proposer: &str, amendment: &Amendment) -> Decided<Amendment> {
    change::check_references(tx, amendment)?;
    reservation::check_source(tx, proposer, amendment)?;
    if !amendment.obligation.is_empty() {
        let owed = tx.get::<Obligation>(&amendment.obligation).filter(|owed| owed.kind() == ObligationKind::Replan);
        let leased_to = tx.get::<Lease>(&amendment.obligation).map_or("", |lease| &lease.agent);
        if !owed.is_some_and(|owed| [owed.agent.as_str(), leased_to].iter().all(|agent| [proposer, ""].contains(agent)))
        {
            return invalid("amendment.obligation", "is not an unsettled replan that is open to the proposer");
        }
    }
    let trial = tx.savepoint();
    let goal = change::amended(tx.goal(), amendment);
    tx.put::<Goal>("", goal);
    change::apply_to_work(tx, proposer, amendment)?;
    tx.roll_back(trial);
    Ok(Amendment {
        class: amendment.class.max(policy::class_needed(amendment).into()),
        affected_todos: change::affected(tx, amendment),
        evidence: completion::merge(&amendment.evidence, &[]),
        ..amendment.clone()
    })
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

/// An automatic proposal that nothing holds back any longer.
pub fn ready(state: &State) -> Option<&Id> {
    let is_free = |id: &&Id| {
        let proposal = state.get::<Proposal>(id);
        proposal.is_some_and(|proposal| {
            change::blocking_lease(state, proposal.content()).is_none() && reservation::is_clear(state, proposal)
        })
    };
    state.index.approved.iter().filter(|_| state.goal().state() == GoalState::Active).find(is_free)
}

/// With nobody to hear a refusal, one that no longer applies is rejected.
pub fn commit_ready(tx: &mut Tx) -> Decided<()> {
    let Some(id) = ready(tx) else { return Ok(()) };
    let (start, proposal) = (tx.savepoint(), tx.proposal(id)?);
    match commit(tx, proposal.clone(), "rota") {
        Err(Stop::Refused(refusal)) => {
            tx.roll_back(start);
            end(tx, proposal, ProposalState::Rejected, &refusal.message)
        }
        committed => committed,
    }
}

/// One commit holds the new intent, the new work, the leases' dispositions, the receipt and the settled obligation.
pub fn commit(tx: &mut Tx, mut proposal: Proposal, actor: &str) -> Decided<()> {
    proposal.check_pending()?;
    check_may_commit(tx, &proposal)?;
    reservation::reserve(tx, &mut proposal)?;
    let (amendment, before) = (proposal.content().clone(), tx.basis().clone());
    // It leaves the pending ones first, since all that remain will need a rebase.
    tx.remove::<Proposal>(&proposal.id);

    let (start, goal) = (tx.savepoint(), change::amended(tx.goal(), &amendment));
    let (intent_differs, mut leases) = (goal != *tx.goal(), Vec::new());
    if amendment.class() > AmendmentClass::LaneRoute {
        leases = change::dispose_of_leases(tx, &amendment)?;
        intent::raise(tx, goal)?;
        tx.head_mut().last_committed_number =
            proposal.id.rsplit('-').next().and_then(|number| number.parse().ok()).unwrap_or(0);
    }
    let (created, work_differs) = change::apply_to_work(tx, &proposal.proposer, &amendment)?;
    if !intent_differs && !work_differs {
        tx.roll_back(start);
        return end(tx, proposal, ProposalState::Rejected, "the goal already is as it proposes");
    }
    let settled_obligation =
        tx.get::<Obligation>(&amendment.obligation).map(|owed| owed.id.clone()).unwrap_or_default();
    obligation::settle(tx, &settled_obligation);
    let authority = match &amendment.template {
        _ if !proposal.reason.is_empty() => "owner".to_owned(),
        template if template.is_empty() => "policy".to_owned(),
        template => format!("template:{template}"),
    };
    let (before, after, actor, position) =
        (Some(before), Some(tx.basis().clone()), actor.to_owned(), tx.next_position());
    proposal.receipt =
        Some(AmendmentReceipt { before, after, authority, actor, created, leases, settled_obligation, position });
    end(tx, proposal, ProposalState::Committed, "")
}

/// The policy is asked again, since its facts may have moved since admission.
fn check_may_commit(state: &State, proposal: &Proposal) -> Decided<()> {
    let (id, amendment) = (&proposal.id, proposal.content());
    match proposal.state() {
        ProposalState::Approved => {}
        ProposalState::Verifying => refuse!(IllegalTransition, "{id} has not been verified yet"),
        _ => refuse!(Forbidden, "{id} is outside the policy: {}", proposal.reason),
    }
    check_active(state)?;
    state.agent(&proposal.proposer)?;
    intent::check_basis(state, amendment.basis.as_ref())?;
    match policy::rule(state, &proposal.proposer, amendment) {
        // An escalated proposal keeps its reason, and is approved only by the owner.
        Ruling::Outside(why) if proposal.reason.is_empty() => refuse!(Forbidden, "{id} is outside the policy: {why}"),
        Ruling::EscapesRoot(why) => refuse!(RootIntent, "{why}"),
        _ => {}
    }
    change::blocking_lease(state, amendment).map_or(Ok(()), |lease| Err(lease::held(lease).into()))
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

pub fn pending(state: &State) -> Vec<Proposal> {
    state.all::<Proposal>().into_iter().map(|(_, proposal)| Proposal::clone(proposal)).collect()
}

/// Nothing is ever merged: whatever was proposed from the old basis must be proposed again.
pub fn basis_moved(tx: &mut Tx) -> Decided<()> {
    let reason = format!("the intent moved on to revision {}", tx.basis().revision);
    pending(tx).into_iter().try_for_each(|proposal| end(tx, proposal, ProposalState::NeedsRebase, &reason))
}
