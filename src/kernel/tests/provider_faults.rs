//! A provider's fault costs its agent a wait, and its todo nothing.

use super::fixture::{Fixture, agent, operation_id, result, todo};
use crate::proto::*;

fn team() -> Fixture {
    Fixture::new([agent("alice"), agent("bob")], [todo("a"), todo("b")])
}

fn fault(kind: FaultKind, retry_after: Option<Duration>) -> TurnResult {
    let provider_fault = Some(ProviderFault { kind: kind.into(), retry_after, resets_at: None });
    TurnResult { provider_fault, ..result(ResultKind::Failed) }
}

fn no_credit() -> TurnResult {
    fault(FaultKind::Account, None)
}

fn causes(goal: &mut Fixture) -> Vec<String> {
    goal.attention().into_iter().map(|item| item.cause).collect()
}

fn reset_is_near(goal: &mut Fixture) -> bool {
    goal.decide("alice").decision.unwrap().reset_is_near
}

#[track_caller]
fn assert_nothing_is_counted(goal: &Fixture) {
    let todo = goal.todo("a");
    let History { turns, stalled, abandoned, .. } = **todo.history.as_ref().unwrap();
    assert_eq!((turns, stalled, abandoned), (0, 0, 0));
    assert_eq!((todo.status(), todo.not_before, todo.tier), (TodoStatus::Open, None, None));
}

#[test]
fn no_kind_of_fault_counts_against_a_todo() {
    for kind in FaultKind::values() {
        let mut goal = team();
        for _ in 0..25 {
            goal.work("alice", "a", fault(kind, None));
            assert_nothing_is_counted(&goal);
            goal.pass(Duration::from_hours(6));
        }
    }
}

#[test]
fn a_fault_that_was_recorded_and_never_settled_is_still_the_providers() {
    let mut goal = team();
    let turn = goal.begin("alice").unwrap().turn;
    let operation_id = operation_id();
    let result = Some(no_credit());
    goal.execute(RecordResultRequest { goal: "g".into(), operation_id, turn, result, ..Default::default() }).unwrap();
    goal.pass(Duration::from_hours(1));
    assert_nothing_is_counted(&goal);
    assert!(goal.begin("alice").is_none());
}

#[test]
fn an_agent_out_of_credit_stops_and_its_work_goes_to_the_others() {
    let mut goal = team();
    goal.work("alice", "a", result(ResultKind::Progress));
    goal.work("alice", "b", result(ResultKind::Progress));
    goal.work("alice", "a", no_credit());
    assert!(goal.todo("a").claim.is_none() && goal.todo("b").claim.is_none());
    assert_eq!(goal.begin("bob").unwrap().todo, "a");

    let [notice] = &goal.attention()[..] else { panic!("there is not exactly one notice") };
    assert!(notice.text.contains("credit") && notice.command.contains("goal resume"), "{notice:?}");
    goal.pass(Duration::from_mins(359));
    assert!(goal.begin("alice").is_none());
    goal.pass(Duration::from_mins(1));
    assert!(goal.begin("alice").is_some());
}

#[test]
fn an_account_gets_one_notice_of_its_own_however_often_it_is_tried() {
    let mut goal = team();
    goal.work("alice", "a", fault(FaultKind::Outage, None));
    let of_outage = causes(&mut goal);
    goal.pass(Duration::from_mins(1));
    goal.work("alice", "a", no_credit());
    let of_account = causes(&mut goal);
    assert_ne!(of_account, of_outage);

    goal.pass(Duration::from_hours(6));
    goal.work("alice", "a", no_credit());
    assert_eq!(causes(&mut goal), of_account);
    goal.pass(Duration::from_hours(6));
    goal.work("alice", "a", result(ResultKind::Progress));
    assert!(causes(&mut goal).is_empty());
}

#[test]
fn each_new_runner_tries_an_account_once() {
    let mut goal = team();
    let runners = ["first", "second"].map(|name| goal.session("alice", name));
    for runner in &runners {
        let contract = goal.step(runner).unwrap();
        goal.settle(&contract, no_credit()).unwrap();
        assert!(goal.step(runner).is_none());
    }
    let reconnected = goal.session("alice", "first");
    assert!(goal.step(&reconnected).is_none());
}

#[test]
fn resuming_the_goal_or_a_new_runner_ends_only_a_wait_for_a_person() {
    for kind in FaultKind::values() {
        let needs_a_person = matches!(kind, FaultKind::Login | FaultKind::Account);
        let mut goal = team();
        goal.work("alice", "a", fault(kind, None));
        goal.work("bob", "a", fault(kind, None));
        let runner = goal.session("bob", "new");
        assert_eq!(goal.step(&runner).is_some(), needs_a_person, "{kind:?}");

        let operation_id = operation_id();
        let state = GoalState::Active.into();
        goal.execute(UpdateGoalRequest { goal: "g".into(), operation_id, state, ..Default::default() }).unwrap();
        assert_eq!(goal.begin("alice").is_some(), needs_a_person, "{kind:?}");
    }
}

#[test]
fn a_reset_is_near_within_15_minutes_if_it_needs_nobody() {
    for kind in FaultKind::values() {
        let mut goal = team();
        goal.work("alice", "a", fault(kind, Some(Duration::from_mins(16))));
        assert!(!reset_is_near(&mut goal));
        goal.pass(Duration::from_mins(1));
        assert_eq!(reset_is_near(&mut goal), matches!(kind, FaultKind::RateLimit | FaultKind::Outage), "{kind:?}");
    }
}

#[test]
fn a_reset_is_not_waited_for_with_no_work_after_it_or_for_ever() {
    let minute = Duration::from_mins(1);
    let mut goal = Fixture::new([agent("alice"), agent("bob")], [todo("a")]);
    goal.work("alice", "a", fault(FaultKind::RateLimit, Some(minute)));
    goal.work("bob", "a", result(ResultKind::NeedsUser));
    assert!(!reset_is_near(&mut goal));

    let mut goal = team();
    for in_a_row in 1..=11 {
        goal.work("alice", "a", fault(FaultKind::RateLimit, Some(minute)));
        assert_eq!(reset_is_near(&mut goal), in_a_row <= 10);
        goal.pass(minute);
    }
}
