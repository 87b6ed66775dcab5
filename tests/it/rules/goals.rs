//! A goal's life, and its agents'.

use super::*;

#[test]
fn onboarding_goes_from_registered_to_a_verified_tick() {
    let team = Team::start(ONE_TODO);
    for agent in ["alice", "bob", "carol"] {
        team.ok(req!(RemoveAgentRequest { agent }));
    }
    assert_eq!(team.status().onboarding(), Onboarding::Registered);
    team.ok(req!(AddAgentRequest { agent: msg!(Agent { id: "alice" }) }));
    assert_eq!(team.status().onboarding(), Onboarding::AgentsReady);
    let alice = team.host("alice");
    alice.ok(acknowledge(&alice.hint()));
    let contract = alice.begin();
    assert_eq!(team.status().onboarding(), Onboarding::TimerInstalled);
    alice.settle(&contract, done());
    assert_eq!(team.status().onboarding(), Onboarding::TickVerified);
}

#[test]
fn switching_automation_off_stopping_and_deleting_are_three_actions() {
    let team = Team::start(TWO_TODOS);
    let alice = team.host("alice");
    team.ok(req!(UpdateGoalRequest { automation_off: true }));
    assert_eq!(alice.hint().stop_reason(), StopReason::AutomationOff);
    team.refused(Reason::IllegalTransition, req!(DeleteGoalRequest {}));
    let contract = alice.begin();

    team.ok(stop_goal());
    team.refused(Reason::IllegalTransition, req!(DeleteGoalRequest {}));
    alice.settle(&contract, done());
    assert_eq!(alice.idle().state(), QuotaState::Paused);
    alice.refused(Reason::Paused, req!(AcquireLeaseRequest { todo: "b" }));

    let delete = req!(DeleteGoalRequest { operation_id: "once" });
    assert_eq!(team.ok(delete.clone()), team.ok(delete));
    team.refused(Reason::NotFound, req!(GetStatusRequest {}));
    assert_eq!(team.ok(ListGoalsRequest::default()).goals, []);
}

#[test]
fn removing_an_agent_frees_its_work_and_its_tokens_stay_dead() {
    let team = Team::start("todo = [{ title = 'a', claim = 'alice' }, { title = 'b', claim = 'alice' }]");
    let (alice, bob) = (team.agent("alice"), team.agent("bob"));
    let contract = alice.begin();
    team.ok(req!(RemoveAgentRequest { agent: "alice" }));
    team.ok(req!(AddAgentRequest { agent: msg!(Agent { id: "alice" }) }));

    alice.refused(Reason::Forbidden, settling(&contract, done()));
    bob.work("a", done());
    bob.work("b", done());
}

#[test]
fn nothing_of_a_deleted_goal_counts_in_its_namesake() {
    let mut team = Team::start(TWO_TODOS);
    let alice = team.host("alice");
    let late = alice.begin();
    team.ok(req!(RevokeLeaseRequest { todo: "a" }));
    alice.work("a", done());
    team.ok(req!(RaiseSignalRequest { signal: "go" }));
    let cursor = team.status().cursor;
    team.ok(stop_goal());
    team.ok(req!(DeleteGoalRequest {}));
    team.daemon.restart();
    assert!(team.ok(plan("todo = [{ title = 'a' }, { title = 'c', resume_when.signal = 'go' }]")).created);

    assert_eq!((team.standing("a"), team.standing("c")), (Standing::Ready, Standing::Deferred));
    assert_eq!((team.spent(), events(&team, EventKind::TurnBegun)), (Tally::default(), vec![]));
    team.refused(Reason::NotFound, req!(GetTodoRequest { todo: "b" }));
    team.refused(Reason::CursorInvalid, req!(ReadLogRequest { after: cursor }));
    alice.refused(Reason::Forbidden, req!(GetStatusRequest {}));

    assert!(epoch(&team.host("alice").begin()) > epoch(&late));
    team.refused(Reason::StaleEpoch, release(late.fence.clone()));
    team.refused(Reason::NotFound, settling(&late, done()));
}

#[test]
fn a_plans_edit_to_a_finished_todo_is_checked_although_it_changes_nothing() {
    let team = Team::start(ONE_TODO);
    team.ok(complete_unleased("a"));
    let refusal = team.refused(Reason::Invalid, plan("todo = [{ title = 'a', check = 'missing' }]"));
    assert!(refusal.to_string().contains("there is no check"), "{refusal}");
}
