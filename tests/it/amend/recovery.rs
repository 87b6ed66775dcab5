//! One commit from one basis, whatever races it and wherever the daemon dies.

use super::crash::{Crash, EITHER_SIDE};
use super::*;
use crate::harness::at_once;

#[test]
fn of_fifty_proposals_from_one_base_exactly_one_commits() {
    let roster: String = (0..50).map(|number| format!("{{ id = 'p{number}' }},")).collect();
    let team = Team::start(&frozen(OPEN_POLICY, &format!("agent = [{roster}]\n{TODOS}")));
    let peers: Vec<_> = (0..50).map(|number| (team.agent(&format!("p{number}")), format!("Idea {number}"))).collect();
    let proposals = at_once(&peers, |(peer, idea)| peer.propose(adding(idea)));
    let pairs: Vec<_> = peers.iter().zip(&proposals).collect();
    let answers = at_once(&pairs, |((peer, _), proposal)| peer.call(committing(proposal)));

    let refusals: Vec<_> = answers.into_iter().filter_map(Result::err).map(|error| error.reason).collect();
    assert_eq!(refusals, [Reason::NeedsRebase; 49]);
    let listed = team.ok(req!(ListAmendmentsRequest {})).amendments;
    let count = |state| listed.iter().filter(|one| one.proposal.as_ref().unwrap().state() == state).count();
    assert_eq!((count(ProposalState::Committed), count(ProposalState::NeedsRebase)), (1, 49));
    assert_eq!((team.revision(), team.ok(req!(ListTodosRequest {})).todos.len()), (2, 3));
}

#[test]
fn every_step_runs_once_though_its_reply_is_lost_and_the_daemon_dies() {
    for crash in EITHER_SIDE {
        let policy = format!("{TEMPLATE}, verify_work_graph = true");
        let mut team = Team::start(&frozen(&policy, TODOS).replace("frozen = true, ", ""));
        let ([alice, bob, carol], owner) = (agents(&team), Api::new(team.daemon.data(), None));
        let fence = carol.acquire("a");
        crash.survive(&mut team, &owner, req!(FreezeIntentRequest { basis: owner.shared().basis }));
        let proposal = crash.survive(&mut team, &alice, alice.proposing(from_template())).proposal.unwrap();
        crash.survive(&mut team, &bob, approving(&proposal));
        let committed = crash.survive(&mut team, &alice, committing(&proposal)).proposal.unwrap();
        crash.survive(&mut team, &bob, req!(AdoptIntentRequest { basis: bob.shared().basis }));

        assert_eq!(team.ok(req!(ListAmendmentsRequest {})).amendments.len(), 1);
        assert_eq!((team.revision(), team.titled("Measure it"), team.proposal(&proposal)), (3, 1, committed));
        assert_eq!([&bob, &carol].map(|agent| agent.shared().alignment.unwrap().stale), [false, true]);
        carol.ok(completing(&fence));
    }
}

#[test]
fn a_crash_leaves_all_of_a_commit_or_none() {
    for crash in EITHER_SIDE {
        let mut team = Team::start(&frozen(&format!("{OPEN_POLICY}, in_flight = 'cancel'"), TODOS));
        let [alice, bob, carol] = agents(&team);
        carol.acquire("a");
        let proposal = alice.propose(Amendment { affected_todos: one("a"), ..adding("More") });
        let rival = bob.propose(adding("Other"));
        crash.during(&mut team, &alice, committing(&proposal));
        let effects = [
            team.revision() == 2,
            team.titled("More") == 1,
            team.proposal(&proposal).receipt.is_some(),
            team.todo("a").lease.is_none(),
            team.proposal(&rival).state() == ProposalState::NeedsRebase,
        ];
        assert_eq!(effects, [crash == Crash::AfterCommit; 5]);
    }
}

#[test]
fn a_replay_stays_historical_and_no_retry_adds_a_second_todo() {
    let mut team = Team::start(&frozen(OPEN_POLICY, TODOS));
    let alice = team.agent("alice");
    let proposal = alice.propose(adding("More"));
    let lost = Crash::AfterCommit.during(&mut team, &alice, committing(&proposal));
    alice.adopt();
    let later = alice.propose(adding("Yet more"));
    alice.refused(
        Reason::OperationConflict,
        CommitAmendmentRequest { operation_id: lost.operation_id.clone(), ..committing(&later) },
    );
    alice.commit(&later);

    let replayed = alice.ok(lost).proposal.unwrap();
    assert_eq!(replayed.receipt.as_ref().unwrap().after.as_ref().unwrap().revision, 2);
    assert_eq!(alice.commit(&proposal), replayed, "nor does a fresh operation id");
    assert_eq!((team.revision(), team.titled("More")), (3, 1));
}

#[test]
fn an_amendment_that_waits_for_a_lease_still_commits_after_a_restart() {
    let mut team = Team::start(&frozen(&format!("{OPEN_POLICY}, in_flight = 'block'"), TODOS));
    let [alice, bob, _] = agents(&team);
    let fence = bob.acquire("a");
    let affecting = alice.proposing(Amendment { affected_todos: one("a"), ..adding("More") });
    alice.ok(ProposeAmendmentRequest { commit: true, ..affecting });
    Crash::AfterCommit.during(&mut team, &bob, completing(&fence));
    assert_eq!((team.revision(), team.titled("More")), (2, 1));
}
