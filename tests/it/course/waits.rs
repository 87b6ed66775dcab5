//! When an open vision or an open goal may stay quiet.

use super::*;

/// The goal has work that only carol may do, so that nothing but the lanes' own gaps are owed.
const ELSEWHERE: &str = "todo = [{ title = 'a', claim = 'carol' }]";

#[test]
fn a_watch_outlasts_polls_accounting_and_a_restart_until_a_material_change() {
    let (mut team, alice, _) = start(&[UNCHECKED, MONITOR]);
    team.ok(observe("green", false));
    replan_well(&alice, Trigger::MonitorOnly, &[WATCH_CI, OPEN_VISION]);
    team.ok(observe("green", false));
    team.ok(req!(AcknowledgeHintRequest { agent: "alice", hint: alice.hint().id }));
    team.ok(req!(UpdateGoalRequest { budget: msg!(Budget { turns: 500_u64 }) }));
    team.daemon.restart();
    assert_eq!(alice.idle().hint.unwrap().action(), HintAction::WaitForTransition);
    let route = team.status().route.unwrap();
    assert!(route.gaps.contains(&"alice's vision is open".to_owned()) && route.monitor_only_lanes.is_some());
    team.ok(observe("red", true));
    begin_replan(&alice, Trigger::MonitorOnly);
}

#[test]
fn a_watch_answers_for_one_lane_and_never_for_repeat_until_closed() {
    let (team, alice, bob) = start(&[ELSEWHERE, MONITOR]);
    team.ok(observe("green", false));
    alice.ok(set_vision("'acceptance': 'The pole.'"));
    bob.ok(set_vision("'acceptance': 'The pole.', 'advancement_policy': 'repeat_until_closed'"));
    replan_well(&alice, Trigger::MonitorOnly, &[WATCH_CI, UNCHANGED]);
    alice.idle();
    let refused = replan(&bob, Trigger::MonitorOnly, &[WATCH_CI, UNCHANGED]);
    assert!(refused.reason() == Reason::ReplanNoop && refused.failure.contains("repeat_until_closed"), "{refused:?}");
    replan_well(&bob, Trigger::MonitorOnly, &[ADD_B, UNCHANGED]);
}

#[test]
fn a_watch_that_was_chosen_before_more_work_does_not_hide_its_failure() {
    let (team, alice, _) = start(&[CHECKED, MONITOR]);
    team.ok(observe("green", false));
    audit(&alice, false);
    replan_well(&alice, Trigger::AcceptanceFailed, &[WATCH_CI, ADD_B]);
    alice.work("b", done());
    audit(&alice, false);
    begin_replan(&alice, Trigger::AcceptanceFailed);
}

#[test]
fn a_scoped_gate_does_not_erase_the_goals_replan_but_a_replan_may_wait_for_it() {
    let (team, alice, _) = start(&[CHECKED, "gate = [{ id = 'q', question = 'Ship?', scope = 'production:goal:*' }]"]);
    replan_well(&alice, Trigger::FrontierExhausted, &["'deltas': [{'kind': 'exact_wait', 'todo': 'q'}]", OPEN_VISION]);
    assert_eq!(alice.idle().state(), QuotaState::OperatorGate);
    team.ok(req!(AnswerGateRequest { gate: "q", verdict: Verdict::Approve }));
    begin_replan(&alice, Trigger::FrontierExhausted);
}

#[test]
fn an_exact_wait_puts_off_an_open_vision_but_not_a_missing_checkpoint() {
    let (team, alice, _) = start(&[CHECKED, TODO_A]);
    alice.ok(set_vision("'acceptance': 'The pole.'"));
    let successor = "'successors': [{'id': 'b', 'title': 'b', 'resume_when': {'signal': 'merged'}}]";
    alice.work("a", result("completed", &[EVIDENCE, successor]));
    replan_well(&alice, Trigger::CheckpointMissing, &[UNCHANGED]);
    alice.idle();
    let route = alice.ok(req!(DecideRequest {})).route.unwrap();
    assert_eq!((route.wait.unwrap().todo, route.gaps), ("b".into(), vec!["acceptance green is untested".to_owned()]));
    team.daemon.rota("signal merged").ok();
    assert_eq!(alice.begin().action(), Action::Resume);
}

#[test]
fn work_that_waits_for_a_standing_monitor_to_end_is_repaired() {
    let (team, alice, _) = start(&[CHECKED, TODO_A, MONITOR]);
    team.ok(observe("green", false));
    let successor = "'successors': [{'id': 'b', 'title': 'b', 'resume_when': {'todo': 'ci'}}]";
    alice.work("a", result("completed", &[EVIDENCE, successor, OPEN_VISION]));
    assert_eq!(begin_replan(&alice, Trigger::WaitsForMonitor).todo, "b");
}

#[test]
fn the_status_counts_the_lanes_that_hold_only_a_monitor() {
    let daemon = crate::harness::Daemon::with_plan(
        "goal = { id = 'g', objective = 'Watch.' }
        agent = [{ id = 'a' }, { id = 'barred' }, { id = 'busy' }, { id = 'c', capabilities = ['gpu'] }, { id = 'd' },
            { id = 'e', capabilities = ['gpu'] }]
        todo = [{ title = 'Own', claim = 'busy' }, { title = 'Train', capabilities = ['gpu'], exclude = ['c'] }]
        monitor = [{ title = 'CI', cadence = '1h', max_unchanged = 9, exclude = ['barred'] }]",
    );
    let lanes = &daemon.json("status")["route"]["monitorOnlyLanes"];
    assert_eq!(*lanes, serde_json::json!({"count": "3", "ids": ["a", "c", "d"]}));
}
