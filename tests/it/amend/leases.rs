//! Work in flight is given one of four dispositions, and is never invalidated in silence.

use super::*;
use crate::harness::{Daemon, wait_for};

fn start(in_flight: &str) -> Team<Daemon> {
    Team::start(&frozen(&format!("{OPEN_POLICY}, in_flight = '{in_flight}'"), TODOS))
}

/// Makes `a` wait for a new todo.
fn delaying_a() -> Amendment {
    let dependencies = vec![msg!(Dependency { todo: "a", after: "first" })];
    Amendment { todos: vec![msg!(TodoSpec { id: "first", title: "First" })], dependencies, ..draft() }
}

fn impacts(receipt: &AmendmentReceipt) -> Vec<(&str, LeaseImpact)> {
    receipt.leases.iter().map(|lease| (lease.agent.as_str(), lease.impact())).collect()
}

#[test]
fn affected_work_may_finish_under_the_old_revision_even_if_its_host_restarts() {
    let team = start("finish");
    let [alice, bob, carol] = agents(&team);
    let (contract, other) = (bob.begin(), carol.acquire("b"));
    let receipt = alice.enact(delaying_a());
    assert_eq!(impacts(&receipt), [("bob", LeaseImpact::Finish), ("carol", LeaseImpact::Unaffected)]);

    bob.ok(req!(RecordResultRequest { turn: &contract.turn, result: done() }));
    let epoch = bob.ok(req!(ResumeTurnRequest { turn: &contract.turn })).contract.unwrap().fence.unwrap().epoch;
    let settlement = bob.ok(req!(SettleTurnRequest { turn: &contract.turn, epoch })).settlement.unwrap();
    assert_eq!(settlement.todo_status(), TodoStatus::Done);
    carol.ok(completing(&other));
}

#[test]
fn leave_to_finish_ends_with_its_lease() {
    let team = start("finish");
    let [alice, bob, _] = agents(&team);
    let fence = bob.acquire("a");
    alice.enact(delaying_a());
    bob.ok(req!(ReleaseLeaseRequest { fence }));
    bob.adopt();
    bob.refused(Reason::NotSelectable, req!(AcquireLeaseRequest { todo: "a" }));
}

#[test]
fn cancelling_raises_the_epoch_and_fences_the_holder() {
    let team = start("cancel");
    let [alice, bob, carol] = agents(&team);
    let (contract, other) = (bob.begin(), carol.acquire("b"));
    let receipt = alice.enact(delaying_a());
    assert_eq!(impacts(&receipt), [("bob", LeaseImpact::Cancel), ("carol", LeaseImpact::Unaffected)]);
    assert_eq!(receipt.leases[0].fence, contract.fence);
    assert!(receipt.leases[0].new_epoch > other.epoch);
    let late = bob.refused(Reason::StaleEpoch, req!(SettleTurnRequest { turn: &contract.turn, result: done() }));
    assert!(late.message.contains("cancelled by an amendment"), "{late}");
    carol.ok(completing(&other));
}

#[test]
fn a_blocking_lease_makes_the_amendment_wait_and_is_not_taken_again() {
    let team = start("block");
    let [alice, bob, _] = agents(&team);
    let fence = bob.acquire("a");
    let proposal =
        alice.ok(ProposeAmendmentRequest { commit: true, ..alice.proposing(delaying_a()) }).proposal.unwrap();
    alice.refused(Reason::LeaseHeld, committing(&proposal));
    assert_eq!((team.revision(), team.titled("First")), (1, 0));
    bob.ok(req!(ReleaseLeaseRequest { fence }));
    assert_eq!(wait_for(|| team.proposal(&proposal).receipt).leases, []);
    assert_eq!(team.standing("a"), Standing::Waiting);
}

#[test]
fn one_that_no_longer_applies_is_rejected_whole() {
    let team = start("block");
    let [alice, bob, _] = agents(&team);
    let proposal = alice.propose(delaying_a());
    bob.ok(completing(&bob.acquire("a")));
    assert_eq!(alice.commit(&proposal).state(), ProposalState::Rejected);
    assert_eq!((team.revision(), team.titled("First")), (1, 0));
}

#[test]
fn a_turn_that_an_amendment_overtook_fails_without_blame() {
    let team = start("finish");
    let [alice, bob, _] = agents(&team);
    let contract = bob.begin();
    alice.enact(adding("more"));
    bob.settle(&contract, result(ResultKind::Failed));
    assert_eq!((team.standing("a"), team.todo("a").history.unwrap().stalled), (Standing::Ready, 0));
}
