//! One test for each guarantee, and what operation ids promise.

use super::*;

#[test]
fn one_valid_writer_and_its_epoch_only_rises() {
    let mut team = Team::start(ONE_TODO);
    let (alice, bob) = (team.agent("alice"), team.agent("bob"));
    let released = alice.acquire("a");
    alice.ok(release(released.clone()));
    let expired = alice.ok(req!(AcquireLeaseRequest { todo: "a", ttl: secs(1) })).lease.unwrap().fence.unwrap();
    wait_until(|| team.standing("a") == Standing::Ready);
    team.daemon.restart();
    let live = bob.acquire("a");

    assert!(released.epoch < expired.epoch && expired.epoch < live.epoch);
    alice.refused(Reason::LeaseHeld, req!(AcquireLeaseRequest { todo: "a" }));
    alice.refused(Reason::StaleEpoch, complete(&released));
    alice.refused(Reason::StaleEpoch, complete(&expired));
    bob.ok(complete(&live));
}

#[test]
fn exactly_once_a_retry_returns_the_first_receipt_and_other_content_is_refused() {
    let mut team = Team::start("");
    for operation_id in ["by-hand".to_owned(), uuid::Uuid::now_v7().to_string()] {
        let request = AddTodosRequest { operation_id: operation_id.clone(), ..add(spec(&operation_id)) };
        let first = team.ok(request.clone());
        assert_eq!(team.ok(request.clone()), first);
        team.daemon.restart();

        assert_eq!(team.ok(request.clone()), first);
        assert_eq!(team.position(), first.receipt.unwrap().position);
        team.refused(Reason::OperationConflict, AddTodosRequest { todos: vec![spec("other")], ..request });
        team.refused(Reason::OperationConflict, UpdateGoalRequest { operation_id, ..stop_goal() });
    }
}

#[test]
fn an_operation_id_is_its_callers_own_and_a_refusal_does_not_use_it_up() {
    let team = Team::start(ONE_TODO);
    let (alice, bob) = (team.agent("alice"), team.agent("bob"));
    let acquire = req!(AcquireLeaseRequest { operation_id: "1", todo: "a" });
    let first = alice.ok(acquire.clone());

    bob.refused(Reason::LeaseHeld, acquire.clone());
    assert_eq!(team.agent("alice").ok(acquire.clone()), first);
    alice.ok(release(first.lease.unwrap().fence));
    assert_eq!(bob.ok(acquire).lease.unwrap().agent, "bob");
}

#[test]
fn retries_that_race_their_first_attempt_run_once() {
    let team = Team::start("");
    let request = AddTodosRequest { operation_id: uuid::Uuid::now_v7().to_string(), ..add(spec("a")) };
    let responses = at_once(&[(); 8], |()| team.ok(request.clone()));
    assert!(responses.iter().all(|response| *response == responses[0]));
    assert_eq!(events(&team, EventKind::TodoAdded).len(), 1);
}

#[test]
fn acknowledged_means_on_disk_for_replies_and_for_reads() {
    let mut team = Team::start("");
    let (writer, reader) = (team.agent("alice"), team.agent("bob"));
    let (mut acknowledged, mut seen) = (Vec::new(), 0);
    let client = writer.client.clone();
    // Writes are in flight when the daemon dies, so a read could have seen one that was not on disk.
    let noise = crate::harness::api::RUNTIME
        .spawn(async move { while client.call(req!(RaiseSignalRequest { signal: "noise" })).await.is_ok() {} });
    for n in 0..20 {
        acknowledged.extend(writer.ok(add(spec(&format!("n{n}")))).ids);
        seen = reader.position();
    }
    team.daemon.kill();
    noise.abort();
    team.daemon.restart();

    assert!(team.position() >= seen);
    assert!(acknowledged.iter().all(|id| team.standing(id) == Standing::Ready));
}

#[test]
fn settlement_order_is_validation_writeback_spend_and_then_the_timer() {
    let team = Team::start(CHECKED_TODO);
    let alice = team.host("alice");
    let contract = alice.begin();
    alice.refused(Reason::ReceiptMissing, settling(&contract, done()));
    assert_eq!((team.standing("a"), team.spent().turns), (Standing::Running, 0));

    alice.attest(&contract, done(), checked(&contract, true));
    assert_eq!(phases(&team.turn(&contract)), "host_execute typed_result validation writeback spend");
    alice.ok(acknowledge(&alice.hint()));
    assert!(phases(&team.turn(&contract)).ends_with("spend scheduler_apply scheduler_ack"));
}

#[test]
fn streams_lose_nothing_and_a_slow_reader_holds_up_no_writer() {
    let team = Team::start("");
    let reader = team.agent("bob");
    let mut log = reader.watch(req!(WatchLogRequest { after: team.status().cursor }));
    log.next().unwrap();
    // Far more than the transport buffers for a reader that is not reading.
    let ids: Vec<_> = (0..10_000).map(|n| format!("n{n}")).collect();
    for batch in ids.chunks(250) {
        let todos: Vec<_> = batch.iter().map(|id| msg!(TodoSpec { id, title: format!("{id:.<500}") })).collect();
        team.ok(req!(AddTodosRequest { todos }));
    }

    let mut seen = Vec::new();
    while seen.len() < ids.len() {
        seen.extend(log.next().unwrap().entries.into_iter().flat_map(|entry| entry.events).map(|event| event.todo));
    }
    assert_eq!(seen, ids);
}

#[test]
fn views_grant_nothing() {
    let team = Team::start(ONE_TODO);
    let (alice, bob) = (team.agent("alice"), team.agent("bob"));
    let before = team.position();
    assert_eq!(alice.decide().agent.unwrap().todo, "a");
    assert_eq!(alice.hint().action(), HintAction::RunNow);
    assert_eq!(team.position(), before);

    let contract = bob.begin();
    assert_eq!(alice.idle().state(), QuotaState::Waiting);
    let shown = alice.status().leases.remove(0).fence;
    assert_eq!(shown, contract.fence);
    alice.refused(Reason::Forbidden, release(shown));
}

#[test]
fn cost_follows_open_work_so_an_idle_team_writes_nothing() {
    let team = Team::stepped("todo = [{ title = 'a' }]\ngate = [{ question = 'Go?', todos = ['a'] }]");
    let (alice, bob) = (team.host("alice"), team.host("bob"));
    let mut stream = bob.serve("bob");
    assert_eq!(stream.next().unwrap().idle.unwrap().state(), QuotaState::OperatorGate);
    let before = team.position();
    for _ in 0..48 {
        team.jump(mins(30));
        alice.idle();
    }
    assert_eq!((team.position(), team.spent()), (before, Tally::default()));
}
