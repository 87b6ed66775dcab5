//! Beginning, recording, resuming and settling a turn.

use super::*;

#[test]
fn three_agents_that_ask_at_once_get_the_three_oldest_todos() {
    let team = Team::start(&many_todos(5));
    let agents = ["alice", "bob", "carol"].map(|name| team.agent(name));
    let mut contracts = at_once(&agents, Api::begin);
    contracts.sort_by_key(epoch);
    assert_eq!(contracts.iter().map(|contract| &contract.todo).collect::<Vec<_>>(), ["n0", "n1", "n2"]);
}

#[test]
fn work_is_chosen_by_name_then_claim_then_priority_then_age() {
    let team = Team::start(
        "todo = [{ title = 'old' }, { title = 'new' }, { title = 'urgent', priority = 'p0' },
                 { title = 'mine', priority = 'p4', claim = 'alice' }, { title = 'named', priority = 'p4' },
                 { title = 'theirs', claim = 'bob' }, { title = 'barred', exclude = ['alice'] },
                 { title = 'gpu', capabilities = ['gpu'] }, { title = 'later', after = ['theirs'] }]",
    );
    let alice = team.agent("alice");
    alice.settle(&alice.ok(req!(BeginTurnRequest { todo: "named" })).contract.unwrap(), done());
    for todo in ["mine", "urgent", "old", "new"] {
        alice.work(todo, done());
    }

    let explanations = alice.ok(req!(DecideRequest { explain: true })).explanations;
    let whys: Vec<_> = explanations.iter().map(|explanation| &explanation.why).collect();
    assert_eq!(
        whys,
        ["is claimed by bob", "excludes alice", "needs a host with the capability gpu", "waits for theirs"]
    );
    let host = msg!(Host { capabilities: strings(["gpu"]) });
    assert_eq!(alice.ok(req!(BeginTurnRequest { host })).contract.unwrap().todo, "gpu");
}

#[test]
fn an_agent_has_one_open_turn_which_only_it_can_settle() {
    let team = Team::start(TWO_TODOS);
    let alice = team.agent("alice");
    let contract = alice.begin();

    assert_eq!(alice.refused(Reason::TurnOpen, req!(BeginTurnRequest {})).metadata["turn"], contract.turn);
    alice.refused(Reason::TurnOpen, complete(contract.fence.as_ref().unwrap()));
    alice.refused(Reason::IdentityMismatch, settling(&contract, result(ResultKind::Replanned)));
    team.refused(Reason::IdentityMismatch, SettleTurnRequest { agent: "bob".into(), ..settling(&contract, done()) });
    alice.refused(Reason::QuotaSpendRejected, settling(&contract, using(1, f64::NAN, done())));
}

#[test]
fn a_settlement_whose_reply_was_lost_returns_its_first_receipt_and_charges_once() {
    let mut team = Team::start(TWO_TODOS);
    let alice = team.host("alice");
    let contract = alice.begin();
    let request = settling(&contract, using(700, 0.5, done()));
    let first = alice.ok(request.clone());
    team.daemon.restart();

    let again = alice.ok(request);
    assert_eq!((again.receipt, again.settlement), (first.receipt, first.settlement));
    assert_eq!(team.spent(), Tally { turns: 1, tokens: 700, cost_usd: 0.5, attempts: 1 });
    alice.refused(Reason::TurnSettled, settling(&contract, result(ResultKind::Failed)));
}

#[test]
fn a_daemon_that_dies_in_a_settlement_shows_all_of_it_or_none() {
    let mut team = Team::start(&many_todos(8));
    let alice = team.host("alice");
    for round in 0..8 {
        let (todo, successor) = (format!("n{round}"), format!("next{round}"));
        let contract = alice.ok(req!(BeginTurnRequest { todo: &todo })).contract.unwrap();
        let request = settling(&contract, TurnResult { successors: vec![spec(&successor)], ..done() });
        let (client, sent) = (alice.client.clone(), request.clone());
        let settling = crate::harness::api::RUNTIME.spawn(async move { client.call(sent).await });
        // Each round kills at another point of the call.
        std::thread::sleep(std::time::Duration::from_micros(round * 500));
        team.daemon.kill();
        settling.abort();
        block_on(settling).ok();
        team.daemon.restart();

        let facts = [
            team.turn(&contract).state() == TurnState::Settled,
            team.standing(&todo) == Standing::Done,
            team.call(req!(GetTodoRequest { todo: &successor })).is_ok(),
            team.spent().turns == round + 1,
            team.status().leases.is_empty(),
        ];
        assert_eq!(facts, [facts[0]; 5]);
        alice.ok(request);
    }
    assert_eq!(team.spent().turns, 8);
}

#[test]
fn done_with_a_failing_check_keeps_the_todo_open_and_the_next_turn_sees_why() {
    let team = Team::start(&format!("goal.policy.retry_delay = '1ms'\n{CHECKED_TODO}"));
    let alice = team.host("alice");
    let contract = alice.begin();
    let failed = alice.attest(&contract, done(), checked(&contract, false));
    assert_eq!((failed.state(), failed.reason()), (TurnState::Failed, Reason::ValidationFailed));
    assert_eq!(failed.todo_status(), TodoStatus::Open);

    let next = alice.begin_when_ready();
    assert_eq!(next.attempts[0].check_output, "2 tests failed");
    assert!(alice.attest(&next, done(), checked(&next, true)).verified);
}

#[test]
fn a_receipt_for_a_command_that_has_since_changed_proves_nothing() {
    let team = Team::start(CHECKED_TODO);
    let alice = team.host("alice");
    let contract = alice.begin();
    team.ok(plan(&CHECKED_TODO.replace("make test", "make test lint")));
    let request = SettleTurnRequest { attestation: Some(checked(&contract, true)), ..settling(&contract, done()) };
    alice.refused(Reason::ReceiptMissing, request);
}

#[test]
fn beginning_a_turns_id_again_returns_its_contract_and_then_its_settlement() {
    let team = Team::start(TWO_TODOS);
    let alice = team.host("alice");
    let begin = || alice.ok(req!(BeginTurnRequest { turn: "nightly" }));
    let contract = begin().contract.unwrap();
    assert_eq!(begin().contract.as_ref(), Some(&contract));

    let settlement = alice.settle(&contract, done());
    let again = begin();
    assert_eq!((again.contract, again.settlement), (None, Some(settlement)));
    assert_eq!(team.standing("b"), Standing::Ready);
    team.host("bob").refused(Reason::IdentityMismatch, req!(BeginTurnRequest { turn: "nightly" }));
}

#[test]
fn a_recorded_result_is_adopted_under_a_new_epoch_after_a_restart() {
    let mut team = Team::start(CHECKED_TODO);
    let alice = team.host("alice");
    let old = alice.begin();
    alice.refused(Reason::IllegalTransition, req!(ResumeTurnRequest { turn: &old.turn }));
    alice.ok(req!(RecordResultRequest { turn: &old.turn, result: using(40, 0.0, done()) }));
    assert_eq!(team.spent(), Tally::default());
    team.daemon.restart();

    let new = alice.ok(req!(ResumeTurnRequest { turn: &old.turn })).contract.unwrap();
    assert_eq!(new.recorded, Some(using(40, 0.0, done())));
    let settle = |epoch: u64| req!(SettleTurnRequest { turn: &old.turn, epoch, attestation: checked(&old, true) });
    alice.refused(Reason::StaleEpoch, settle(epoch(&old)));
    alice.refused(Reason::StaleEpoch, settle(0));
    alice.ok(settle(epoch(&new)));
    assert_eq!((team.standing("a"), team.spent().tokens), (Standing::Done, 40));
}

#[test]
fn the_contract_stays_small_among_thousands_of_todos_and_questions() {
    let team = Team::start(&many_todos(3_000));
    let gate = |n| TodoSpec { gate: Some(msg!(Gate { scope: format!("prod:action:{n}") })), ..spec(&format!("g{n}")) };
    team.ok(req!(AddTodosRequest { todos: (0..200).map(gate).collect::<Vec<_>>() }));
    let after: Vec<_> = (0..40).map(|n| format!("n{n}")).collect();
    for todo in &after {
        team.ok(complete_unleased(todo));
    }
    team.ok(add(TodoSpec { after, priority: Priority::P0.into(), ..spec("last") }));

    let contract = team.agent("alice").begin();
    let text = rota::proto::json::to_json(&contract).unwrap();
    assert!(text.len() < 2_048 && text.find("action") < text.find("title"), "{text}");
    assert_eq!((contract.predecessors.len(), contract.user.unwrap().more), (5, 197));
    assert!(contract.more.starts_with("35 more: rota todo show last"));
}

#[test]
fn a_workers_checked_completion_needs_no_follow_up_and_a_planners_leaves_a_gap() {
    let team = Team::start(&format!(
        "goal.check = 'tests'\nchecks.tests = 'true'\nagent = [{{ id = 'worker', plans = false }}, {{ id = 'planner' }}]
        {TWO_TODOS}"
    ));
    for (agent, gap) in [("worker", false), ("planner", true)] {
        let host = team.host(agent);
        let contract = host.begin();
        host.attest(&contract, result(ResultKind::Completed), checked(&contract, true));
        assert_eq!(team.todo(&contract.todo).succession_gap, gap);
    }
}

#[test]
fn made_ids_never_collide_with_chosen_ones() {
    let team = Team::start("");
    let alice = team.agent("alice");
    for n in [1, u64::from(u32::MAX), u64::from(u32::MAX) + 1] {
        alice.ok(add(spec(&format!("t{n}"))));
        alice.settle(&alice.ok(req!(BeginTurnRequest { turn: format!("turn-{n}") })).contract.unwrap(), done());
    }
    assert_eq!(alice.ok(add(msg!(TodoSpec { title: "made" }))).ids, ["t4294967297"]);
    assert_eq!(alice.begin().turn, "turn-4294967297");
}

#[test]
fn the_next_contract_says_why_a_turn_failed_unless_its_summary_did() {
    let team = Team::stepped(CHECKED_TODO);
    let alice = team.host("alice");
    let contract = alice.begin();
    alice.attest(&contract, done(), checked(&contract, false));
    team.jump(mins(1));
    alice.work("a", result(ResultKind::Failed));
    team.jump(mins(1));
    let failures: Vec<_> = alice.begin().attempts.into_iter().map(|attempt| attempt.failure).collect();
    assert_eq!(failures, ["the check tests failed", ""]);
}
