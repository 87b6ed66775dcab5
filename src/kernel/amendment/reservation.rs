//! Amendments that come from a request, and their race with its cancellation.
//!
//! One store orders both the request and the goal, so a proposal's final state and its link back to the request are
//! one commit. Before the reservation, the request's sender wins at once. After it, commit and abort race.

use super::{end, pending};
use crate::kernel::input::invalid;
use crate::kernel::limits::RESERVATIONS;
use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, Id, State, Tx, request};
use crate::proto::{Amendment, Duration, Proposal, ProposalState};

/// How long a reserved proposal may still commit after its request was withdrawn, unless it is aborted first.
const ABORT_AFTER: Duration = Duration::from_mins(1);

pub fn check_source(state: &State, proposer: &str, amendment: &Amendment) -> Decided<()> {
    if amendment.request.is_empty() {
        return Ok(());
    }
    let source = state.request(&amendment.request)?;
    if source.receiver != proposer {
        return invalid("amendment.request", "was sent to another agent");
    }
    request::check_not_cancelled(&source)?;
    if amendment.request_revision != source.revision {
        refuse!(NeedsRebase, "{} is at revision {}; read it again", source.id, source.revision);
    }
    Ok(())
}

/// Another proposal from the same request whose outcome is pending.
fn rival<'a>(state: &'a State, proposal: &Proposal) -> Option<&'a Id> {
    let source = Some(&proposal.content().request).filter(|source| !source.is_empty())?;
    let is_rival = |other: &Proposal| other.reserved && other.id != proposal.id && other.content().request == *source;
    state.all::<Proposal>().into_iter().find(|(_, other)| is_rival(other)).map(|(id, _)| id)
}

pub fn is_clear(state: &State, proposal: &Proposal) -> bool {
    rival(state, proposal).is_none()
}

pub fn check_clear(state: &State, proposal: &Proposal) -> Decided<()> {
    if let Some(rival) = rival(state, proposal) {
        refuse!(EffectUnknown, "{} is reserved for {rival}; commit or abort that first", proposal.content().request);
    }
    Ok(())
}

/// A reservation never lapses by time alone. Only the proposal's end releases it.
pub fn reserve(tx: &mut Tx, proposal: &mut Proposal) -> Decided<()> {
    if proposal.reserved || proposal.content().request.is_empty() {
        return Ok(());
    }
    check_source(tx, &proposal.proposer, proposal.content())?;
    check_clear(tx, proposal)?;
    let mut source = tx.request(&proposal.content().request)?;
    if source.reservations >= RESERVATIONS {
        refuse!(LimitExceeded, "{} has been reserved {RESERVATIONS} times; it needs a new request", source.id);
    }
    (source.pending, source.reservations, proposal.reserved) = (proposal.id.clone(), source.reservations + 1, true);
    request::save(tx, &source);
    tx.put::<Proposal>(&proposal.id, proposal.clone());
    Ok(())
}

pub fn release(tx: &mut Tx, ended: &Proposal) -> Decided<()> {
    if ended.reserved {
        let mut source = tx.request(&ended.content().request)?;
        source.pending.clear();
        source.committed.extend((ended.state() == ProposalState::Committed).then(|| ended.id.clone()));
        request::save(tx, &source);
    }
    Ok(())
}

/// The request was cancelled or revised.
pub fn source_withdrawn(tx: &mut Tx, request: &str, why: &str) -> Decided<()> {
    for proposal in pending(tx).into_iter().filter(|proposal| proposal.content().request == request) {
        if proposal.reserved {
            let abort_at = proposal.abort_at.or(Some(tx.now + ABORT_AFTER));
            tx.update::<Proposal>(&proposal.id, |proposal| proposal.abort_at = abort_at);
        } else {
            end(tx, proposal, ProposalState::Aborted, why)?;
        }
    }
    Ok(())
}

pub fn abort_withdrawn(tx: &mut Tx, id: &str) -> Decided<()> {
    let proposal = tx.proposal(id)?;
    end(tx, proposal, ProposalState::Aborted, "its request was cancelled or revised")
}
