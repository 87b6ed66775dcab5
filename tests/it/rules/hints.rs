//! Scheduler hints: backoff, reset tokens, acknowledgements and failures.

use super::*;

const GATED: &str = "todo = [{ title = 'a' }]\ngate = [{ id = 'go', question = 'Go?', todos = ['a'] }]";

#[test]
fn each_action_backs_off_along_its_own_intervals() {
    let stalled = "goal.policy.todo_turns = 1\nagent = [{ id = 'alice', plans = false }]\ntodo = [{ title = 'a' }]";
    let cases: [(&str, HintAction, &[i64]); 6] = [
        (ONE_TODO, HintAction::RunNow, &[3, 3]),
        (GATED, HintAction::WaitForUser, &[30, 60, 120, 120]),
        (BOBS_TODO, HintAction::WaitForReassignment, &[10, 20, 30, 60, 60]),
        ("todo = [{ title = 'a', resume_when.signal = 'go' }]", HintAction::WaitForTransition, &[15, 30, 60, 60]),
        (stalled, HintAction::WaitForEvidence, &[60, 120, 240, 240]),
        ("goal.budget.tokens = 0\ntodo = [{ title = 'a' }]", HintAction::WaitForChange, &[30, 60, 120, 120]),
    ];
    for (toml, action, intervals) in cases {
        let team = Team::stepped(toml);
        let alice = team.host("alice");
        if toml == stalled {
            alice.work("a", result(ResultKind::Progress));
        }
        for &minutes in intervals {
            let hint = alice.hint();
            assert_eq!((hint.action(), &hint.rrule), (action, &format!("FREQ=MINUTELY;INTERVAL={minutes}")));
            assert_eq!((hint.interval, hint.wake_at), (Some(mins(minutes)), Some(team.now() + mins(minutes))));
            alice.ok(acknowledge(&hint));
            team.jump(mins(minutes));
        }
    }
}

#[test]
fn acknowledging_a_hint_again_and_again_leaves_the_backoff_alone() {
    let team = Team::stepped(GATED);
    let alice = team.host("alice");
    team.jump(mins(90));
    let hint = alice.hint();
    assert_eq!(hint.step, 0, "nothing was acknowledged, so nothing has advanced");
    for _ in 0..3 {
        assert_eq!(alice.ok(acknowledge(&hint)).hint.unwrap().step, 0);
    }
    team.jump(mins(29));
    assert_eq!(alice.ok(acknowledge(&hint)).hint.unwrap().step, 0);
    team.jump(mins(1));
    assert_eq!(alice.hint().step, 1);
}

#[test]
fn the_reset_token_changes_only_with_what_matters_to_the_agent() {
    let team = Team::stepped(GATED);
    let (alice, bob) = (team.host("alice"), team.host("bob"));
    let first = alice.hint();
    alice.ok(acknowledge(&first));
    team.jump(mins(30));
    alice.idle();
    bob.ok(add(TodoSpec { claim: "bob".into(), ..spec("theirs") }));
    bob.work("theirs", done());
    assert_eq!((alice.hint().reset_token, alice.hint().step), (first.reset_token.clone(), 1));

    team.ok(add(TodoSpec { needs: strings(["prod:action:x"]), ..spec("b") }));
    assert_ne!(alice.hint().reset_token, first.reset_token);
    assert_eq!(alice.hint().step, 0);
}

#[test]
fn acknowledging_a_replaced_hint_is_recorded_and_advances_nothing() {
    let team = Team::stepped(TWO_TODOS);
    let alice = team.host("alice");
    let (old, contract) = (alice.hint(), alice.begin());
    alice.settle(&contract, done());

    let response = alice.ok(acknowledge(&old));
    assert_eq!((response.replaced, response.hint.unwrap().delivery()), (true, HintDelivery::Pending));
    assert_eq!(events(&team, EventKind::HintAcknowledged).len(), 1);
    assert!(phases(&team.turn(&contract)).ends_with("spend"));
    // Waiting for the acknowledgement delays no turn.
    alice.work("b", done());
}

#[test]
fn a_timer_that_cannot_be_set_is_retried_three_times_then_raised_once_and_early_wakes_are_free() {
    let team = Team::stepped(BOBS_TODO);
    let alice = team.host("alice");
    for delay_secs in [10, 20, 40] {
        alice.ok(fail(&alice.hint()));
        team.jump(secs(delay_secs - 1));
        assert_eq!((alice.hint().delivery(), attention(&team)), (HintDelivery::BackingOff, vec![]));
        team.jump(secs(1));
        assert_eq!(alice.hint().delivery(), HintDelivery::Pending);
    }
    assert_eq!(alice.ok(fail(&alice.hint())).hint.unwrap().delivery(), HintDelivery::Failed);
    let raised = team.status().attention;
    assert_eq!(attention(&team), [(AttentionKind::FailedTimer, "alice".into())]);

    for _ in 0..5 {
        team.jump(mins(3));
        alice.idle();
    }
    alice.ok(fail(&alice.hint()));
    assert_eq!((team.status().attention, team.spent()), (raised, Tally::default()));
    alice.ok(acknowledge(&alice.hint()));
    assert_eq!(attention(&team), []);
}

#[test]
fn a_stop_says_why_and_only_a_finished_goal_is_terminal() {
    let team = Team::start(ONE_TODO);
    let alice = team.host("alice");
    let assert_stop = |reason| {
        let hint = alice.hint();
        assert_eq!((hint.action(), hint.stop_reason(), hint.interval), (HintAction::Stop, reason, None));
    };
    team.ok(stop_goal());
    assert_stop(StopReason::Stopped);
    team.ok(req!(UpdateGoalRequest { state: GoalState::Active, budget: msg!(Budget { turns: 0_u64 }) }));
    assert_stop(StopReason::Paused);
    alice.ok(acknowledge(&alice.hint()));
    assert_eq!(alice.idle().state(), QuotaState::Paused);
    team.ok(req!(UpdateGoalRequest { budget: msg!(Budget { turns: 5_u64 }) }));
    alice.work("a", done());
    assert_stop(StopReason::Terminal);
}

#[test]
fn a_stream_can_be_narrowed_to_some_agents() {
    let team = Team::start(GATED);
    let among = strings(["dave", "carol", "alice", "carol"]);
    let agents = |hints: Vec<Hint>| hints.into_iter().map(|hint| hint.agent).collect::<Vec<_>>();
    assert_eq!(
        agents(team.host("alice").watch(req!(WatchHintsRequest { among: among.clone() })).next().unwrap().hints),
        ["alice"]
    );

    let mut hints = team.watch(req!(WatchHintsRequest { among }));
    assert_eq!(agents(hints.next().unwrap().hints), ["alice", "carol"]);
    team.ok(req!(RemoveAgentRequest { agent: "carol" }));
    assert_eq!(hints.next().unwrap().removed, ["carol"]);
    team.ok(req!(AddAgentRequest { agent: msg!(Agent { id: "dave" }) }));
    assert_eq!(agents(hints.next().unwrap().hints), ["dave"]);

    let too_many = team.watch(req!(WatchHintsRequest { among: vec![String::new(); 10_001] })).next();
    assert_eq!(too_many.unwrap_err().reason, Reason::Invalid);
}

#[test]
fn the_stream_sends_every_hint_and_then_each_change() {
    let team = Team::start(&format!("goal.policy.hint_retry_delay = '50ms'\n{GATED}"));
    let scheduler = team.issue(req!(IssueTokenRequest { role: Role::Scheduler }));
    let mut hints = scheduler.watch(req!(WatchHintsRequest {}));
    let all = hints.next().unwrap().hints;
    assert_eq!(all.iter().map(|hint| &hint.agent).collect::<Vec<_>>(), ["alice", "bob", "carol"]);

    scheduler.ok(fail(&all[0]));
    let retry = hints.until(|news| news.hints.into_iter().find(|hint| hint.delivery() == HintDelivery::Pending));
    assert_eq!((retry.agent.as_str(), retry.failures), ("alice", 1));
    team.ok(req!(RemoveAgentRequest { agent: "carol" }));
    assert_eq!(hints.next().unwrap().removed, ["carol"]);
    team.ok(answer("go", Verdict::Approve));
    assert_eq!(hints.next().unwrap().hints.iter().map(Hint::action).collect::<Vec<_>>(), [HintAction::RunNow; 2]);
}
