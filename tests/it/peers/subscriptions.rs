use std::collections::BTreeMap;

use rota::client::Watcher;
use rota::proto::PresenceState::*;

use super::*;
use crate::harness::wait_until;

/// The directory as a subscriber knows it.
struct Mirror {
    watcher: Watcher<WatchPeersRequest>,
    rows: BTreeMap<String, Peer>,
    received: usize,
}

impl Mirror {
    async fn of(client: &Client) -> Self {
        let watcher = client.with_patience(PATIENCE).watch(WatchPeersRequest { goal: GOAL.into() });
        let mut mirror = Self { watcher, rows: BTreeMap::new(), received: 0 };
        while mirror.read().await {}
        mirror
    }

    /// Says whether a snapshot is under way.
    async fn read(&mut self) -> bool {
        let news = soon(self.watcher.next()).await.unwrap();
        self.rows.retain(|agent, _| !news.reset && !news.removed.contains(agent));
        self.received += news.peers.len();
        self.rows.extend(news.peers.into_iter().map(|peer| (peer.agent.clone(), peer)));
        news.partial
    }

    async fn catch_up(&mut self, client: &Client) {
        let listed = client.list(ListPeersRequest { goal: GOAL.into(), ..Default::default() }).await.unwrap();
        while !self.rows.values().eq(&listed) {
            self.read().await;
        }
    }
}

fn crowd(agents: usize) -> Daemon {
    team(&(0..agents).map(|number| format!("[[agent]]\nid = 'a{number}'\n")).collect::<String>())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_subscriber_gets_a_snapshot_and_then_only_the_rows_that_change() {
    let daemon = crowd(1_100);
    let client = daemon.client(None);
    let mut mirror = Mirror::of(&client).await;
    assert_eq!((mirror.rows.len(), mirror.received), (1_102, 1_102));
    daemon.rota("todo add Parse --id parser").ok();
    let _provider = provide(&client, "bob", Idle).await;
    mirror.catch_up(&client).await;
    let changes = [
        "lease acquire parser --agent alice",
        "todo edit parser --title Lex",
        "lease transfer parser --epoch 1 --to bob",
        "lease revoke parser",
        "todo claim parser --agent a7",
        "agent remove a7",
        "agent add carol",
    ];
    for line in changes {
        let before = mirror.rows.clone();
        daemon.rota(line).ok();
        mirror.catch_up(&client).await;
        assert_ne!(mirror.rows, before, "{line}");
    }
    assert_eq!(mirror.received, 1_102 + 8);
}

#[tokio::test(flavor = "multi_thread")]
async fn subscribers_and_providers_resume_after_a_restart() {
    let mut daemon = team("");
    let client = daemon.client(None).with_patience(PATIENCE);
    let _provider = provide(&client, "alice", Working).await;
    let (mut mirror, occupant) = (Mirror::of(&client).await, presence(&row(&client, "alice").await).occupant.clone());
    let watching = daemon.spawn("peers --watch");
    wait_until(|| watching.stdout().contains("alice: working"));
    daemon.restart();
    daemon.rota("agent remove bob").ok();
    assert_eq!(presence(&in_state(&client, "alice", Working).await).occupant, occupant);
    mirror.catch_up(&client).await;
    daemon.rota("agent add carol").ok();
    wait_until(|| watching.stdout().contains("carol: unknown") && watching.stdout().contains("bob: removed"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_snapshot_shows_what_changed_while_nobody_subscribed() {
    let daemon = team("");
    let client = daemon.client(None);
    for number in 0..5 {
        daemon.rota(&format!("agent add a{number}")).ok();
        let _provider = provide(&client, &format!("a{number}"), Idle).await;
        let mirror = Mirror::of(&client).await;
        assert_eq!(presence(&mirror.rows[&format!("a{number}")]).state(), Idle);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slow_subscriber_holds_up_nobody_and_then_gets_the_latest() {
    const AGENTS: usize = 100;
    const ROUNDS: usize = 80;
    let daemon = crowd(AGENTS);
    let client = daemon.client(None);
    let (mut quick, mut slow) = (Mirror::of(&client).await, Mirror::of(&daemon.client(None)).await);
    let wide = |agent| Open { handle: "🙂".repeat(128), ..open(&format!("a{agent}"), Idle) };
    let providers: Vec<_> = (0..AGENTS).map(|agent| client.provide(wide(agent), None)).collect();
    // About 11 MB, which is several times what the transport buffers.
    for round in 0..ROUNDS {
        let detail = format!("{round:🙂<200}");
        providers.iter().for_each(|provider| provider.report(Working, &detail));
        while quick.rows.values().filter(|peer| presence(peer).detail == detail).count() < AGENTS {
            quick.read().await;
        }
    }
    slow.catch_up(&client).await;
    assert!(slow.received < AGENTS * ROUNDS / 2, "it was sent {} rows", slow.received);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_subscription_ends_with_its_agent_or_its_goal() {
    let daemon = team("");
    let mut bobs = Mirror::of(&daemon.client(Some(&daemon.token("--role agent --agent bob")))).await;
    let mut owners = Mirror::of(&daemon.client(None)).await;
    daemon.rota("agent remove bob").ok();
    assert_eq!(soon(bobs.watcher.next()).await.unwrap_err().reason, Reason::Forbidden);
    owners.read().await;
    daemon.rota("goal stop").ok();
    daemon.client(None).call(DeleteGoalRequest { goal: GOAL.into(), ..Default::default() }).await.unwrap();
    assert_eq!(soon(owners.watcher.next()).await.unwrap_err().reason, Reason::NotFound);
}
