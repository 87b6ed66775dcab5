//! The seven quota states, and which wins when several hold.

use super::*;

#[test]
fn each_state_gives_way_to_those_before_it() {
    let team = Team::stepped(&format!("goal.budget.turns = 4\n{BOBS_TODO}"));
    let alice = team.host("alice");
    let assert_state = |state, must_attempt| {
        let decision = alice.decide();
        assert_eq!((decision.state(), decision.agent.unwrap().must_attempt), (state, must_attempt), "{}", decision.why);
    };
    assert_state(QuotaState::Waiting, false);
    team.ok(add(spec("a")));
    assert_state(QuotaState::Eligible, true);
    alice.work("a", result(ResultKind::Progress));
    alice.work("a", result(ResultKind::Progress));
    assert_state(QuotaState::FocusWait, true);

    let contract = alice.begin();
    team.ok(add(TodoSpec { gate: Some(msg!(Gate { agent: "alice" })), ..spec("gate") }));
    alice.settle(&contract, provider_down(FaultKind::Outage, Some(mins(1))));
    assert_state(QuotaState::BlockedHealth, false);
    team.ok(stop_goal());
    assert_state(QuotaState::Paused, false);
    team.ok(req!(UpdateGoalRequest { state: GoalState::Active }));
    team.jump(mins(1));
    assert_state(QuotaState::OperatorGate, false);

    team.ok(answer("gate", Verdict::Approve));
    alice.work("a", done());
    assert_state(QuotaState::Waiting, false);
    team.ok(add(spec("b")));
    assert_state(QuotaState::Throttled, false);
    team.ok(req!(UpdateGoalRequest { budget: msg!(Budget { turns: 0_u64 }) }));
    assert_state(QuotaState::Paused, false);
}

#[test]
fn a_recovery_turn_is_not_admitted_beyond_the_budget() {
    let team = Team::start(&format!("goal.budget.turns = 2\n{ONE_TODO}"));
    let alice = team.host("alice");
    alice.work("a", result(ResultKind::Progress));
    alice.work("a", result(ResultKind::Progress));
    assert!(!alice.idle().agent.unwrap().must_attempt);
}

#[test]
fn a_providers_limit_that_lifts_in_63_seconds_wakes_the_agent_then() {
    let team = Team::stepped(TWO_TODOS);
    let alice = team.host("alice");
    alice.work("a", provider_down(FaultKind::RateLimit, Some(secs(63))));
    assert_eq!(alice.hint().wake_at, Some(team.now() + secs(63)));
    team.host("bob").work("a", done());

    team.pass_secs(62);
    assert_eq!(alice.idle().state(), QuotaState::BlockedHealth);
    team.pass_secs(1);
    alice.work("b", done());
}

#[test]
fn a_provider_that_names_no_reset_is_backed_off_from_with_one_notice() {
    let team = Team::stepped(ONE_TODO);
    let alice = team.host("alice");
    let mut causes = Vec::new();
    for wait in [30, 60, 120].map(secs) {
        alice.work("a", provider_down(FaultKind::Login, None));
        assert_eq!(alice.hint().wake_at, Some(team.now() + wait));
        causes.extend(team.status().attention.into_iter().map(|item| item.cause));
        team.jump(wait);
    }
    assert_eq!(causes, [causes[0].as_str(); 3]);
    alice.work("a", done());
    assert_eq!(attention(&team), []);
}
