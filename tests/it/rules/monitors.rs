//! Monitors: due times, backoff, generations and ends.

use super::*;
use crate::harness::api::observe;

fn monitor(keys: &str) -> String {
    format!("monitor = [{{ title = 'ci', cadence = '1m', {keys} }}]")
}

fn unchanged() -> TurnResult {
    TurnResult { observation: Some(msg!(Observation { result_hash: "green" })), ..result(ResultKind::Observed) }
}

#[test]
fn unchanged_polls_double_the_wait_up_to_eight_times_and_spend_no_slot() {
    let team = Team::stepped(&monitor("expires_after = '1d'"));
    let alice = team.host("alice");
    for wait in [1, 2, 4, 8, 8].map(mins) {
        alice.work("ci", unchanged());
        let hint = alice.idle().hint.unwrap();
        assert_eq!((hint.action(), hint.wake_at), (HintAction::WaitForTransition, Some(team.now() + wait)));
        team.jump(wait);
    }
    team.ok(observe("red", true));
    assert_eq!((team.todo("ci").not_before, team.spent()), (Some(team.now() + mins(1)), Tally::default()));
}

#[test]
fn the_generation_rises_only_on_a_material_change_with_a_new_hash() {
    let team = Team::start(&monitor("expires_after = '1d', on_change = [{ title = 'Look' }]"));
    let polls = [("a", false), ("b", true), ("b", true), ("c", false), ("b", true), ("d", true)];
    let changed = polls.map(|(hash, material)| team.ok(observe(hash, material)).changed);
    assert_eq!(changed, [false, true, false, false, false, true]);
    assert_eq!((team.todo("ci").watch.unwrap().generation, team.todo("t1").title), (2, "Look".into()));
}

#[test]
fn an_observation_and_its_successors_are_one_commit_and_a_replay_adds_none() {
    let team = Team::start(&monitor("expires_after = '1d'"));
    let alice = team.agent("alice");
    let with = |successor: TodoSpec| ObserveMonitorRequest { successors: vec![successor], ..observe("red", true) };
    alice.refused(Reason::Invalid, with(TodoSpec::default()));

    let request = ObserveMonitorRequest { operation_id: "poll".into(), ..with(msg!(TodoSpec { title: "Fix" })) };
    let (before, first) = (team.position(), alice.ok(request.clone()));
    assert_eq!((team.position(), first.successors.len()), (before + 1, 1));
    alice.work(&first.successors[0], done());
    assert_eq!(alice.ok(request), first);
    assert_eq!(alice.ok(with(msg!(TodoSpec { title: "Fix" }))).successors, strings([]));
}

#[test]
fn a_monitor_needs_a_way_to_end_and_each_way_ends_it() {
    Team::start("").refused(Reason::Invalid, plan(&monitor("")));
    for (end, outcome) in [
        ("expires_after = '150s'", Outcome::Expired),
        ("max_unchanged = 2", Outcome::Expired),
        ("until.delay = '150s'", Outcome::Completed),
    ] {
        let team = Team::stepped(&monitor(end));
        let alice = team.host("alice");
        for wait in [1, 2].map(mins) {
            alice.work("ci", unchanged());
            team.jump(wait);
        }
        if end.starts_with("max") {
            alice.work("ci", unchanged());
        }
        assert_eq!(team.todo("ci").closing.unwrap().outcome(), outcome);
        alice.refused(Reason::IllegalTransition, observe("late", true));
    }
}

#[test]
fn a_due_poll_goes_ahead_of_work_that_has_no_budget() {
    let team = Team::start(&format!("goal.budget.turns = 1\n{TWO_TODOS}\n{}", monitor("max_unchanged = 2")));
    let alice = team.host("alice");
    alice.work("a", done());
    assert_eq!(alice.begin().action(), Action::Poll);
}

#[test]
fn an_unchanged_poll_before_its_time_counts_for_nothing() {
    let team = Team::stepped(&monitor("max_unchanged = 2"));
    let alice = team.agent("alice");
    let first = alice.ok(observe("green", false)).monitor;
    for _ in 0..5 {
        assert_eq!(alice.ok(observe("green", false)).monitor, first);
    }
}
