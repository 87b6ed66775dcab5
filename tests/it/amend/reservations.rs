//! An amendment that comes from a request, in every order against that request's withdrawal. Alice asks; bob proposes.

use std::thread;

use super::crash::{Crash, EITHER_SIDE};
use super::*;
use crate::harness::Daemon;

const REQUEST: &str = "req-1";

fn derived() -> Amendment {
    Amendment { request: REQUEST.into(), ..adding("More") }
}

fn propose_from_request<D>(team: &Team<D>) -> (Api, Api, Proposal) {
    let [alice, bob, _] = agents(team);
    alice.send("bob", "Add more");
    let proposal = bob.propose(derived());
    (alice, bob, proposal)
}

fn start() -> Team<Daemon> {
    Team::start(&frozen(OPEN_POLICY, TODOS))
}

fn reserving(proposal: &Proposal) -> ReserveAmendmentRequest {
    req!(ReserveAmendmentRequest { proposal: &proposal.id, digest: &proposal.digest })
}

fn cancelling() -> CancelRequestRequest {
    req!(CancelRequestRequest { request: REQUEST })
}

fn revising() -> ReviseRequestRequest {
    req!(ReviseRequestRequest { request: REQUEST, brief: "Add something else" })
}

/// The request, the proposal and the goal all agree.
#[track_caller]
fn assert_settled(owner: &Api, proposal: &Proposal, committed: bool) {
    let (request, state) = (owner.request(REQUEST), owner.proposal(proposal).state());
    let expected = match committed {
        true => (Cancellation::SettledWithEffect, one(&proposal.id), ProposalState::Committed, 2, 1),
        false => (Cancellation::SettledWithoutEffect, Vec::new(), ProposalState::Aborted, 1, 0),
    };
    assert_eq!((request.cancellation(), request.committed, state, owner.revision(), owner.titled("More")), expected);
}

#[test]
fn a_cancellation_before_the_reservation_wins_at_once() {
    for crash in EITHER_SIDE {
        let mut team = start();
        let (alice, bob, proposal) = propose_from_request(&team);
        crash.survive(&mut team, &alice, cancelling());
        bob.refused(Reason::IllegalTransition, reserving(&proposal));
        bob.refused(Reason::IllegalTransition, committing(&proposal));
        bob.refused(Reason::IllegalTransition, bob.proposing(derived()));
        assert_settled(&team, &proposal, false);
    }
}

#[test]
fn a_correction_before_the_reservation_makes_the_proposal_obsolete() {
    let team = start();
    let (alice, bob, proposal) = propose_from_request(&team);
    alice.ok(revising());
    bob.refused(Reason::IllegalTransition, committing(&proposal));
    bob.refused(Reason::NeedsRebase, bob.proposing(derived()));
    assert_eq!((team.request(REQUEST).reservations, team.revision()), (0, 1));
    bob.ok(req!(ReadRequestRequest { request: REQUEST }));
    bob.enact(derived());
}

#[test]
fn an_abort_that_wins_shuts_out_the_delayed_commit() {
    for crash in EITHER_SIDE {
        let mut team = start();
        let (alice, bob, proposal) = propose_from_request(&team);
        crash.survive(&mut team, &bob, reserving(&proposal));
        alice.refused(Reason::Forbidden, aborting(&proposal));
        let request = crash.survive(&mut team, &alice, cancelling()).request.unwrap();
        assert_eq!((request.cancellation(), &request.pending), (Cancellation::Requested, &proposal.id));
        let aborted = crash.survive(&mut team, &alice, aborting(&proposal)).proposal.unwrap();
        assert_eq!(aborted.receipt, None);
        bob.refused(Reason::IllegalTransition, committing(&proposal));
        assert_settled(&team, &proposal, false);
    }
}

#[test]
fn a_commit_that_wins_stands_and_the_remaining_work_stops() {
    for crash in EITHER_SIDE {
        let mut team = start();
        let (alice, bob, proposal) = propose_from_request(&team);
        bob.ok(reserving(&proposal));
        alice.ok(cancelling());
        let committed = crash.survive(&mut team, &bob, committing(&proposal)).proposal;
        assert_eq!(alice.ok(aborting(&proposal)).proposal, committed);
        assert_settled(&team, &proposal, true);
        bob.adopt();
        bob.refused(
            Reason::IllegalTransition,
            bob.proposing(Amendment { todos: adding("The rest").todos, ..derived() }),
        );
        assert_eq!(bob.decide().agent.unwrap().action(), Action::Work);
    }
}

#[test]
fn a_commit_of_unknown_outcome_ends_once_even_if_its_worker_resumes() {
    for crash in EITHER_SIDE {
        let (mut team, committed) = (start(), crash == Crash::AfterCommit);
        let (alice, bob, proposal) = propose_from_request(&team);
        bob.ok(reserving(&proposal));
        let delayed = crash.during(&mut team, &bob, committing(&proposal));
        assert_eq!(team.request(REQUEST).pending.is_empty(), committed, "only an outcome lifts the reservation");
        alice.ok(cancelling());
        alice.ok(aborting(&proposal));
        assert_eq!(bob.call(delayed).is_ok(), committed);
        assert_settled(&team, &proposal, committed);
    }
}

#[test]
fn a_commit_whose_reply_is_lost_is_already_linked_to_its_request() {
    let mut team = start();
    let (_, bob, proposal) = propose_from_request(&team);
    let lost = Crash::AfterCommit.during(&mut team, &bob, committing(&proposal));
    let linked = team.request(REQUEST);
    assert_eq!((&linked.committed, linked.reservations), (&one(&proposal.id), 1));
    assert_eq!(bob.ok(lost).proposal, Some(team.proposal(&proposal)));
    assert_eq!((team.request(REQUEST), team.titled("More")), (linked, 1));
}

#[test]
fn no_timeout_lets_another_effect_replace_a_reserved_one() {
    let team = Team::stepped(&frozen(OPEN_POLICY, TODOS));
    let (alice, bob, proposal) = propose_from_request(&team);
    let turn = bob.begin();
    bob.ok(reserving(&proposal));
    for _ in 0..3 {
        team.jump(Duration::from_hours(24));
        team.position();
    }
    assert_eq!(team.turn(&turn).state(), TurnState::Abandoned);
    let replacement = bob.propose(derived());
    bob.refused(Reason::EffectUnknown, reserving(&replacement));
    bob.refused(Reason::EffectUnknown, committing(&replacement));

    alice.ok(cancelling());
    team.pass_secs(59);
    assert_eq!(team.request(REQUEST).cancellation(), Cancellation::Requested);
    team.pass_secs(2);
    bob.refused(Reason::IllegalTransition, committing(&proposal));
    assert_settled(&team, &proposal, false);
}

#[test]
fn a_correction_does_not_revoke_a_reservation_but_a_moved_basis_closes_it() {
    let team = start();
    let (alice, bob, proposal) = propose_from_request(&team);
    bob.ok(reserving(&proposal));
    assert_eq!(alice.ok(revising()).request.unwrap().pending, proposal.id);
    alice.enact(adding("Other"));
    let request = team.request(REQUEST);
    assert_eq!((request.pending.as_str(), request.committed.len()), ("", 0));
    assert_eq!(team.proposal(&proposal).state(), ProposalState::NeedsRebase);
}

#[test]
fn commit_and_abort_race_for_one_outcome() {
    for _ in 0..5 {
        let team = start();
        let (alice, bob, proposal) = propose_from_request(&team);
        bob.ok(reserving(&proposal));
        alice.ok(cancelling());
        let (committed, told) = thread::scope(|scope| {
            let commit = scope.spawn(|| bob.call(committing(&proposal)).is_ok());
            let told = alice.ok(aborting(&proposal)).proposal.unwrap();
            (commit.join().unwrap(), told)
        });
        assert_eq!(told.receipt.is_some(), committed);
        assert_settled(&team, &proposal, committed);
    }
}

#[test]
fn what_is_proposed_while_answering_cannot_shed_its_request() {
    let team = start();
    let [alice, bob, carol] = agents(&team);
    alice.send("bob", "Rule servers out");
    carol.refused(Reason::Invalid, carol.proposing(derived()));
    bob.begin();
    let proposal = bob.propose(ruling_out("A server"));
    alice.ok(cancelling());
    assert_settled(&team, &proposal, false);
}
