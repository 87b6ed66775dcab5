//! Streams on one daemon follow what happens on another.

use rota::proto::*;

use super::*;
use crate::harness::Signal;

#[tokio::test]
async fn a_waiting_host_gets_work_that_another_daemon_freed() {
    let (_database, [a, b]) = team();
    let (mut alice, mut bob) = (serve(&client([&a]), "alice"), serve(&client([&b]), "bob"));
    let first = contract(&mut alice).await;
    assert!(soon(bob.next()).await.unwrap().idle.is_some());
    alice.settle(Settle { last: true, ..settlement(&first, completed()) });
    assert_eq!(contract(&mut bob).await.todo, "b");
}

#[tokio::test]
async fn a_lost_notification_loses_nothing() {
    let (database, [a, b]) = team();
    let mut log = client([&b]).watch(WatchLogRequest { goal: GOAL.into(), after: None });
    soon(log.next()).await.unwrap();
    database.sql(
        "create function public.pg_notify(text, text) returns void language sql as '';
         alter role rota set search_path = public, pg_catalog;
         select pg_terminate_backend(pid) from pg_stat_activity where query like 'select pg_notify%'",
    );
    a.rota("todo add Third --id c").ok();
    assert_eq!(soon(log.next()).await.unwrap().entries[0].events[0].todo, "c");
}

#[tokio::test]
async fn a_recorded_turn_is_adopted_only_once_its_holder_has_gone() {
    for daemon_dies in [false, true] {
        let (_database, [mut a, b]) = team();
        let (holders, mut rival) = (client([&a]), serve(&client([&b]), "alice"));
        let mut holder = serve(&holders, "alice");
        let first = contract(&mut holder).await;
        // Its session is announced no later than its presence.
        until(async || state(&client([&b]), "alice").await == PresenceState::Working).await;
        let (goal, turn, result) = (GOAL.into(), first.turn.clone(), Some(completed()));
        holders.call(RecordResultRequest { goal, turn, result, ..Default::default() }).await.unwrap();
        assert!(soon(rival.next()).await.unwrap().idle.is_some());

        if daemon_dies {
            a.kill()
        } else {
            drop(holder)
        }
        let adopted = contract(&mut rival).await;
        assert_eq!((adopted.turn, adopted.recorded.is_some()), (first.turn, true));
    }
}

async fn state(client: &Client, agent: &str) -> PresenceState {
    let request = ListPeersRequest { goal: GOAL.into(), agent: agent.into(), page: None };
    client.call(request).await.unwrap().peers[0].presence.as_ref().unwrap().state()
}

#[tokio::test]
async fn presence_crosses_daemons_and_ends_with_its_daemon() {
    let (database, [mut a, b]) = team();
    let mut peers = client([&b]).watch(WatchPeersRequest { goal: GOAL.into() });
    let mut alice_becomes = async |state| {
        let is_so = |peer: &Peer| peer.agent == "alice" && peer.presence.as_ref().unwrap().state() == state;
        while !soon(peers.next()).await.unwrap().peers.iter().any(is_so) {}
    };
    alice_becomes(PresenceState::Unknown).await;
    let mut alice = serve(&client([&a]), "alice");
    contract(&mut alice).await;
    alice_becomes(PresenceState::Working).await;

    let newcomer = Daemon::on(&database);
    until(async || state(&client([&newcomer]), "alice").await == PresenceState::Working).await;

    a.signal(Signal::STOP);
    alice_becomes(PresenceState::Unreachable).await;
    a.signal(Signal::CONT);
    alice_becomes(PresenceState::Working).await;
    drop(alice);
    alice_becomes(PresenceState::Unreachable).await;
}

#[tokio::test]
async fn live_output_is_read_from_the_daemon_that_has_its_provider() {
    let (_database, [a, b]) = team();
    a.apply(&PLAN.replace("budget =", "policy = { share_output = true }, budget =")).ok();
    let (goal, agent, provider, handle) = (GOAL.into(), "alice".into(), "tmux".into(), "%3".into());
    let report = Some(report_presence_request::Report { state: PresenceState::Idle.into(), ..Default::default() });
    let open = report_presence_request::Open { goal, agent, provider, handle, report, ..Default::default() };
    let output = |_| report_presence_request::Output { text: "compiling".into(), ..Default::default() };
    let _provider = client([&a]).provide(open, Some(std::sync::Arc::new(output)));
    until(async || state(&client([&b]), "alice").await == PresenceState::Idle).await;
    let tail = TailPeerRequest { goal: GOAL.into(), agent: "alice".into(), max_bytes: 0 };
    assert_eq!(client([&b, &a]).call(tail).await.unwrap().text, "compiling");
}
