//! Effects outside Rota, and making up for one that proves wrong.

use super::*;

#[test]
fn an_effect_that_may_be_running_is_not_started_again_and_holds_its_todos_end() {
    let team = Team::start(ONE_TODO);
    let alice = team.agent("alice");
    let contract = alice.begin();
    assert_eq!(alice.ok(prepare(&contract.fence, "publish")).effect.unwrap().state(), EffectState::Prepared);

    alice.refused(Reason::EffectUnknown, prepare(&contract.fence, "publish"));
    alice.refused(Reason::EffectUnknown, settling(&contract, done()));
    team.refused(Reason::EffectUnknown, change("a", supersede(spec("b"))));
    alice.ok(ResolveEffectRequest { epoch: epoch(&contract), ..resolve("publish", EffectState::Committed) });
    alice.settle(&contract, done());
}

#[test]
fn after_an_interruption_committed_is_reused_and_absent_may_run() {
    for (found, then) in
        [(EffectState::Committed, EffectState::Committed), (EffectState::Absent, EffectState::Prepared)]
    {
        let mut team = Team::start(&format!("checks.look = 'true'\n{ONE_TODO}"));
        let (alice, bob) = (team.agent("alice"), team.agent("bob"));
        alice.ok(PrepareEffectRequest { readback: "look".into(), ..prepare(&alice.begin().fence, "publish") });
        team.daemon.restart();
        team.ok(req!(RevokeLeaseRequest { todo: "a" }));

        let contract = bob.begin();
        assert_eq!(contract.effects[0].r#ref, "publish");
        bob.refused(Reason::EffectUnknown, prepare(&contract.fence, "publish"));
        bob.ok(ResolveEffectRequest { epoch: epoch(&contract), payload: "v2".into(), ..resolve("publish", found) });
        let effect = bob.ok(prepare(&contract.fence, "publish")).effect.unwrap();
        assert_eq!((effect.state(), effect.payload == "v2"), (then, found == EffectState::Committed));
    }
}

#[test]
fn an_unknown_outcome_fails_closed_and_holds_only_its_own_work() {
    let team = Team::start(TWO_TODOS);
    let alice = team.agent("alice");
    let contract = alice.begin();
    alice.ok(prepare(&contract.fence, "publish"));
    alice.ok(release(contract.fence));

    alice.work("b", done());
    assert_eq!(alice.idle().state(), QuotaState::BlockedHealth);
    assert_eq!(attention(&team), [(AttentionKind::UnknownEffect, "publish".into())]);
    alice.refused(Reason::Forbidden, resolve("publish", EffectState::Absent));

    team.ok(resolve("publish", EffectState::Committed));
    team.refused(Reason::IllegalTransition, resolve("publish", EffectState::Absent));
    alice.work("a", done());
}

#[test]
fn a_rollback_appends_a_compensation_and_a_successor_and_rewrites_nothing() {
    let team = Team::start("todo = [{ title = 'a', writes = ['src'] }, { title = 'b', after = ['a'] }]");
    let alice = team.agent("alice");
    let roll_back = req!(RollBackTodoRequest { todo: "a", reason: "it broke login", evidence: [commit("revert")] });
    alice.refused(Reason::IllegalTransition, roll_back.clone());
    alice.work("a", done());
    let (closing, log) = (team.todo("a").closing.unwrap(), team.ok(req!(ReadLogRequest {})).entries);

    let successor = alice.ok(roll_back.clone()).successor.unwrap();
    let mut after = team.todo("a").closing.unwrap();
    assert_eq!(after.compensations.pop().unwrap().successor, successor.id);
    assert_eq!(after, closing);
    assert!(team.ok(req!(ReadLogRequest {})).entries.starts_with(&log));
    assert_eq!((team.standing("b"), successor.writes), (Standing::Waiting, strings(["src"])));
    alice.refused(Reason::IllegalTransition, roll_back);
    assert_eq!(alice.begin().predecessors[0].summary, "Rolled back: it broke login");
}

#[test]
fn an_effect_that_outlives_its_monitor_is_raised_as_unknown() {
    let team =
        Team::stepped("checks.sent = 'true'\nmonitor = [{ title = 'ci', cadence = '1m', expires_after = '5m' }]");
    let alice = team.host("alice");
    alice.ok(PrepareEffectRequest { readback: "sent".into(), ..prepare(&alice.begin().fence, "page") });
    team.jump(mins(5));
    assert_eq!(attention(&team), [(AttentionKind::UnknownEffect, "page".into())]);
}
