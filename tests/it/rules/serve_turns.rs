//! The stream that harnesses hold.

use super::*;

#[test]
fn a_contract_is_pushed_when_there_is_work_and_each_settlement_brings_the_next() {
    let team = Team::start(BOBS_TODO);
    let mut stream = team.host("alice").serve("one");
    assert_eq!(stream.next().unwrap().idle.unwrap().state(), QuotaState::Waiting);
    team.ok(req!(AddTodosRequest { todos: [spec("a"), spec("b")] }));
    let (first, before) = (stream.contract(), team.position());

    let second = stream.settle(&first, done()).contract.unwrap();
    assert_eq!((second.todo.as_str(), team.position()), ("b", before + 1));
    assert!(phases(&team.turn(&first)).ends_with("spend scheduler_apply scheduler_ack"));
    assert_eq!(stream.settle(&second, done()).idle.unwrap().state(), QuotaState::Waiting);
}

#[test]
fn a_refused_settlement_is_repaired_on_the_same_stream() {
    let team = Team::start(TWO_TODOS);
    let mut stream = team.host("alice").serve("one");
    let (contract, before) = (stream.contract(), team.position());

    let refused = stream.settle(&contract, result(ResultKind::Completed));
    assert_eq!((refused.refusal.unwrap().reason(), refused.contract), (Reason::EvidenceRequired, None));
    assert_eq!(team.position(), before);
    assert_eq!(stream.settle(&contract, done()).settlement.unwrap().state(), TurnState::Settled);
}

#[test]
fn a_late_settlement_is_refused_and_other_work_follows() {
    let team = Team::start(TWO_TODOS);
    let mut stream = team.host("alice").serve("one");
    let contract = stream.contract();
    team.ok(change("a", block()));

    let late = stream.settle(&contract, done());
    assert_eq!((late.refusal.unwrap().reason(), late.contract.unwrap().todo), (Reason::StaleEpoch, "b".into()));
}

#[test]
fn a_session_that_reconnects_keeps_its_turn_across_a_restart() {
    let mut team = Team::start(TWO_TODOS);
    let alice = team.host("alice");
    let contract = alice.serve("one").contract();
    let mut stream = alice.serve("one");
    assert_eq!(stream.contract(), contract);
    team.daemon.restart();

    assert_eq!(stream.settle(&contract, done()).contract.unwrap().todo, "b");
    assert_eq!(team.spent().turns, 1);
}

#[test]
fn another_session_adopts_a_recorded_result_only_once_its_holder_is_gone() {
    let team = Team::start(ONE_TODO);
    let alice = team.host("alice");
    let mut first = alice.serve("one");
    let old = first.contract();
    alice.ok(req!(RecordResultRequest { turn: &old.turn, result: done() }));
    let mut second = alice.serve("two");
    assert_eq!(second.next().unwrap().idle.unwrap().agent.unwrap().open_turn, old.turn);

    drop(first);
    let new = second.contract();
    assert_eq!((&new.turn, &new.recorded), (&old.turn, &Some(done())));
    alice.refused(Reason::StaleEpoch, SettleTurnRequest { epoch: epoch(&old), ..settling(&old, done()) });
    assert_eq!(second.settle(&new, done()).settlement.unwrap().todo_status(), TodoStatus::Done);
}

#[test]
fn a_waiting_host_is_woken_by_an_approval_and_by_its_providers_reset() {
    let team = Team::start("todo = [{ title = 'a' }]\ngate = [{ id = 'go', question = 'Go?', todos = ['a'] }]");
    let mut stream = team.host("alice").serve("one");
    assert_eq!(stream.next().unwrap().idle.unwrap().state(), QuotaState::OperatorGate);
    team.ok(answer("go", Verdict::Approve));
    let contract = stream.contract();

    let limited = stream.settle(&contract, provider_down(FaultKind::RateLimit, Some(Duration::from_millis(200))));
    assert_eq!(limited.idle.unwrap().state(), QuotaState::BlockedHealth);
    assert_eq!(stream.contract().todo, "a");
}
