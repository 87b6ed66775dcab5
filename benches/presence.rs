//! Presence at scale, against a daemon of its own on loopback: `cargo bench --bench presence`.
//!
//! Every agent and every subscriber has a connection of its own, so `ulimit -n` must allow a little over 10,000.

mod support;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rota::client::{Client, Provider, Watcher};
use rota::proto::*;
use support::{Daemon, agent_name, agents, percentiles};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

const GOAL: &str = "bench";
const AGENTS: usize = 10_000;
const SUBSCRIBERS: usize = 1_000;
/// The size of the team that the subscribers follow.
const TEAM: usize = 1_000;
const CHANGES: usize = 200;
/// Enough to fill every buffer between the daemon and a subscriber that does not read.
const FLOOD_ROUNDS: usize = 100;
const PATIENCE: Duration = Duration::from_secs(300);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    timeout(PATIENCE, connected_agents()).await??;
    timeout(PATIENCE, fan_out()).await?
}

async fn connected_agents() -> Result<()> {
    let daemon = daemon_with(AGENTS).await?;
    let (before, began, mut streams) = (daemon.resident_mb()?, Instant::now(), Vec::new());
    for agent in (0..AGENTS).map(agent_name) {
        // An agent that plans would be handed the empty goal to plan, and not be idle.
        let host = Some(Host { worker: true, ..Host::default() });
        let open = serve_turns_request::Open { goal: GOAL.into(), agent, host, ..Default::default() };
        let mut stream = daemon.client().serve_turns(open);
        stream.next().await?;
        streams.push(stream);
    }
    let connecting = began.elapsed();
    // Longer than the silence that would make them unreachable.
    sleep(Duration::from_secs(20)).await;
    let peers = daemon.client().list(ListPeersRequest { goal: GOAL.into(), ..Default::default() }).await?;
    let idle = peers.iter().flat_map(|peer| &peer.presence).filter(|seen| seen.state() == PresenceState::Idle).count();
    ensure!(idle == AGENTS, "only {idle} agents are connected and idle");
    let after = daemon.resident_mb()?;
    println!("{AGENTS} agents on ServeTurns: {after} MB resident, {before} MB before; connected in {connecting:.1?}");
    Ok(())
}

async fn fan_out() -> Result<()> {
    let daemon = daemon_with(TEAM).await?;
    let client = daemon.client();
    let team: Vec<_> = (0..TEAM).map(|number| provide(&client, number)).collect();
    report_all(&team, &mut subscribe(&client).await?, "").await?;
    let (usual, later) =
        (Audience::gather(&daemon).await?.measure(&team[0]).await?, "with a subscriber that never reads");
    println!("one change to {SUBSCRIBERS} subscribers: {usual}");

    let (mut reading, _stalled) = (subscribe(&client).await?, subscribe(&daemon.client()).await?);
    let mut resident = Vec::new();
    for half in 0..2 {
        for round in 0..FLOOD_ROUNDS {
            report_all(&team, &mut reading, &format!("{half} {round:<190}")).await?;
        }
        resident.push(daemon.resident_mb()?);
    }
    println!("{later}: {resident:?} MB resident after each {} changes", FLOOD_ROUNDS * TEAM);
    println!("{later}: {}", Audience::gather(&daemon).await?.measure(&team[0]).await?);
    Ok(())
}

fn provide(client: &Client, number: usize) -> Provider {
    let (goal, agent, provider, handle) = (GOAL.into(), agent_name(number), "bench".into(), "only".into());
    client.provide(report_presence_request::Open { goal, agent, provider, handle, ..Default::default() }, None)
}

/// Reads past the snapshot.
async fn subscribe(client: &Client) -> Result<Watcher<WatchPeersRequest>> {
    let mut rows = client.watch(WatchPeersRequest { goal: GOAL.into() });
    while rows.next().await?.partial {}
    Ok(rows)
}

/// Has every provider report, and waits until a subscriber has seen them all.
async fn report_all(team: &[Provider], rows: &mut Watcher<WatchPeersRequest>, detail: &str) -> Result<()> {
    team.iter().for_each(|provider| provider.report(PresenceState::Idle, detail));
    let is_reported = |seen: &&Presence| seen.state() == PresenceState::Idle && seen.detail == detail;
    let mut seen = 0;
    while seen < team.len() {
        seen += rows.next().await?.peers.iter().flat_map(|peer| &peer.presence).filter(is_reported).count();
    }
    Ok(())
}

/// Subscribers that each tell when a change reached them.
struct Audience {
    arrivals: mpsc::Receiver<Instant>,
    _subscribers: JoinSet<()>,
}

impl Audience {
    async fn gather(daemon: &Daemon) -> Result<Self> {
        let ((arrived, arrivals), mut subscribers) = (mpsc::channel(SUBSCRIBERS), JoinSet::new());
        for _ in 0..SUBSCRIBERS {
            let (mut rows, arrived) = (subscribe(&daemon.client()).await?, arrived.clone());
            subscribers
                .spawn(async move { while rows.next().await.is_ok() && arrived.send(Instant::now()).await.is_ok() {} });
        }
        Ok(Self { arrivals, _subscribers: subscribers })
    }

    /// From a provider's report to each subscriber's receipt of it.
    async fn measure(mut self, provider: &Provider) -> Result<String> {
        let (mut each, mut last) = (Vec::new(), Vec::new());
        for change in 0..CHANGES {
            sleep(Duration::from_millis(10)).await;
            let began = Instant::now();
            provider.report([PresenceState::Working, PresenceState::Blocked][change % 2], "");
            for _ in 0..SUBSCRIBERS {
                each.push(self.arrivals.recv().await.context("the subscribers have gone")? - began);
            }
            last.extend(each.last());
        }
        Ok(format!("{}; to the last of them {}", percentiles(each), percentiles(last)))
    }
}

async fn daemon_with(team: usize) -> Result<Daemon> {
    let goal = Some(Goal { id: GOAL.into(), objective: "Be present.".into(), ..Goal::default() });
    Daemon::with_plan(Plan { goal, agents: agents(team), ..Plan::default() }).await
}
