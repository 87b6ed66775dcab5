//! Handoffs, and their six derived states.

use super::*;
use crate::harness::Daemon;

/// Alice has claimed `a`, which waits for the handoff `review`.
fn handed_off() -> (Team<Daemon>, Api, Api) {
    let team = Team::start("todo = [{ title = 'a', claim = 'alice' }, { title = 'review', unblocks = 'a' }]");
    let (alice, bob) = (team.agent("alice"), team.agent("bob"));
    (team, alice, bob)
}

#[test]
fn a_blocked_agent_hands_off_and_the_handoffs_completion_reopens_its_work() {
    let team = Team::start(ONE_TODO);
    let (alice, bob) = (team.agent("alice"), team.agent("bob"));
    let todos = vec![TodoSpec { unblocks: "a".into(), ..spec("review") }];
    alice.work("a", TurnResult { todos, ..result(ResultKind::Blocked) });
    assert_eq!(team.todo("review").handoff(), HandoffState::Blocking);
    assert_eq!(alice.idle().hint.unwrap().action(), HintAction::WaitForReassignment);
    alice.refused(Reason::NotSelectable, req!(AcquireLeaseRequest { todo: "review" }));

    bob.work("review", TurnResult { no_followup: String::new(), ..done() });
    assert_eq!(team.todo("review").handoff(), HandoffState::ClearedWithSuccessor);
    alice.work("a", done());
}

#[test]
fn a_handoff_cleared_with_no_follow_up_owes_nothing() {
    let (team, alice, bob) = handed_off();
    bob.work("review", done());
    assert_eq!(team.todo("review").handoff(), HandoffState::ClearedNoFollowup);
    alice.work("a", done());
}

#[test]
fn a_handoff_cleared_without_a_successor_is_replanned_first() {
    let (team, alice, bob) = handed_off();
    bob.work("review", TurnResult { no_followup: String::new(), ..done() });
    assert_eq!(team.todo("review").handoff(), HandoffState::ClearedWithoutSuccessor);
    bob.idle();

    let follow_up = Change::FollowUp(msg!(FollowUp { successor: "a" }));
    alice.work("review", changing(ResultKind::Replanned, "review", follow_up));
    assert_eq!(team.todo("review").handoff(), HandoffState::ClearedWithSuccessor);
    alice.work("a", done());
}

#[test]
fn a_deferred_or_superseded_handoff_still_holds_the_work_and_bars_the_blocked_agent() {
    let (team, alice, _) = handed_off();
    alice.ok(change("review", supersede(spec("glance"))));
    assert_eq!(team.todo("review").handoff(), HandoffState::Superseded);
    assert_eq!(team.todo("glance").handoff(), HandoffState::Blocking);
    alice.idle();

    team.ok(change("glance", defer(When::Signal("back".into()))));
    assert_eq!((team.todo("glance").handoff(), team.standing("a")), (HandoffState::Deferred, Standing::Waiting));
}

#[test]
fn a_handoff_that_no_registered_agent_may_do_stops_the_timer_and_tells_the_owner() {
    let (team, alice, _) = handed_off();
    team.ok(req!(RemoveAgentRequest { agent: "bob" }));
    team.ok(req!(RemoveAgentRequest { agent: "carol" }));
    assert_eq!(alice.hint().stop_reason(), StopReason::PeerCoordinationBlocked);
    assert_eq!(attention(&team), [(AttentionKind::StuckTodo, "review".into())]);
}
