use rota::client::Error;
use rota::proto::PresenceState::*;
use rota::proto::wait_for_peer_request::Pin;
use tokio::task::JoinHandle;

use super::*;

type Waiting = JoinHandle<Result<WaitForPeerResponse, Error>>;

/// Nothing shows when the daemon has begun a wait, so each test holds whether it has or not.
async fn wait(client: &Client, until: &[PresenceState], timeout: Duration) -> Waiting {
    let (pin, until) = (Some(Pin::of(&row(client, "alice").await)), until.iter().map(|state| *state as i32).collect());
    let request = WaitForPeerRequest { goal: GOAL.into(), agent: "alice".into(), until, timeout: Some(timeout), pin };
    let own = client.clone();
    let waiting = tokio::spawn(async move { own.call(request).await });
    tokio::time::sleep(std::time::Duration::from_millis(30)).await;
    waiting
}

async fn outcome(waiting: Waiting) -> WaitOutcome {
    soon(waiting).await.unwrap().unwrap().outcome()
}

/// Repeats an attempt whose movement may come before its wait has begun.
async fn until_moved(mut attempt: impl AsyncFnMut() -> WaitOutcome) {
    soon(async { while attempt().await != WaitOutcome::Moved {} }).await;
}

const LONG: Duration = Duration::from_hours(1);
const SHORT: Duration = Duration::from_millis(300);

#[tokio::test(flavor = "multi_thread")]
async fn a_stale_re_read_satisfies_no_wait() {
    let daemon = team("");
    let client = daemon.client(None);
    let same_process = || Open { session: "same".into(), ..open("alice", Idle) };
    let provider = client.provide(same_process(), None);
    let before = in_state(&client, "alice", Idle).await;
    let waits = [wait(&client, &[Idle], SHORT).await, wait(&client, &[], SHORT).await];
    provider.report(Idle, "still");
    row_where(&client, "alice", |peer| presence(peer).detail == "still").await;
    let _reconnected = client.provide(same_process(), None);
    for waiting in waits {
        assert_eq!(outcome(waiting).await, WaitOutcome::TimedOut);
    }
    row_where(&client, "alice", |peer| *peer == before).await;
    assert!(daemon.rota("peers wait alice --until IDLE --timeout 50ms").exits(3).stdout.contains("timed out"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replacement_process_satisfies_no_wait() {
    let daemon = team("");
    let client = daemon.client(None);
    let mut first = provide(&client, "alice", Working).await;
    let waits = [wait(&client, &[Idle], LONG).await, wait(&client, &[], LONG).await];
    let _second = provide(&client, "alice", Idle).await;
    for waiting in waits {
        assert_eq!(outcome(waiting).await, WaitOutcome::Replaced);
    }
    assert_eq!(soon(first.failed()).await.reason, Reason::AlreadyExists);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replacement_that_finishes_the_work_satisfies_no_wait() {
    let daemon = team("[[todo]]\nid = 'parser'\ntitle = 'Parse'");
    let client = daemon.client(None);
    daemon.rota("turn begin --agent alice --id one").ok();
    let waiting = wait(&client, &[], LONG).await;
    daemon.rota("lease revoke parser").ok();
    daemon.rota("turn begin --agent alice --id two").ok();
    daemon.rota("turn settle two --agent alice --kind completed --summary Done --evidence works").ok();
    assert_eq!(outcome(waiting).await, WaitOutcome::WorkChanged);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_pinned_process_satisfies_a_wait_by_moving() {
    let daemon = team("");
    let client = daemon.client(None);
    let provider = provide(&client, "alice", Working).await;
    let mut waiting = daemon.spawn("peers wait alice --until idle,blocked --timeout 1h");
    while waiting.exited().is_none() {
        for state in [Blocked, Working] {
            provider.report(state, "");
            in_state(&client, "alice", state).await;
        }
    }
    assert!(waiting.wait().ok().starts_with("It moved"));

    let waiting = wait(&client, &[Idle], LONG).await;
    provider.leave().await;
    assert_eq!(outcome(waiting).await, WaitOutcome::Unreachable);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_end_of_the_pinned_work_satisfies_a_wait() {
    let daemon = team("");
    let client = daemon.client(None);
    let mut stream = serve(&client, "alice");
    for until in [&[][..], &[Idle]] {
        until_moved(async || {
            daemon.rota("todo add Parse").ok();
            let contract = contract(&mut stream).await;
            let waiting = wait(&client, until, LONG).await;
            stream.settle(completion(&contract));
            stream.next().await.unwrap();
            outcome(waiting).await
        })
        .await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_wait_follows_an_agent_that_has_no_provider() {
    let daemon = team("");
    let (client, mut number) = (daemon.client(None), 0);
    until_moved(async || {
        number += 1;
        daemon.rota(&format!("todo add Parse --id p{number}")).ok();
        daemon.rota(&format!("lease acquire p{number} --agent alice")).ok();
        let waiting = wait(&client, &[], LONG).await;
        daemon.rota(&format!("todo done p{number} --agent alice --epoch {number} --evidence works")).ok();
        outcome(waiting).await
    })
    .await;
    let waiting = wait(&client, &[], LONG).await;
    daemon.rota("agent remove alice").ok();
    assert_eq!(soon(waiting).await.unwrap().unwrap_err().reason, Reason::NotFound);
}

#[test]
fn a_wait_is_bounded() {
    let daemon = team("");
    daemon.rota("peers wait alice --timeout 61m").refused("to 1h");
    daemon.rota("peers wait stranger").refused("NOT_FOUND");
}
