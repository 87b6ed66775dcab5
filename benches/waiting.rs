//! What waiting costs, and how soon it ends: `cargo bench --bench waiting`.
//!
//! Every agent has a connection of its own, so `ulimit -n` must allow a little over 1,000.

mod support;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rota::client::{Client, TurnStream};
use rota::proto::serve_turns_request::{Open, Settle};
use rota::proto::*;
use support::{Daemon, agent_name, agents, percentiles};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

const GOAL: &str = "bench";
const GATES: usize = 300;
const MONITORS: usize = 10_000;
const TEAM: usize = 1_000;
const IDLE: Duration = Duration::from_secs(20);
/// Long enough for the store to finish its background work.
const SETTLING: Duration = Duration::from_secs(3);
const PATIENCE: Duration = Duration::from_secs(300);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    println!("an empty daemon: {} MB resident", Daemon::start().await?.resident_mb()?);
    for team in [1, 64, TEAM] {
        timeout(PATIENCE, approvals(team)).await??;
    }
    timeout(PATIENCE, idle()).await?
}

fn plan(team: usize, todos: Vec<TodoSpec>) -> Plan {
    Plan {
        goal: Some(Goal { id: GOAL.into(), objective: "Wait.".into(), ..Goal::default() }),
        agents: agents(team),
        todos,
    }
}

/// From sending an approval to a waiting host holding its contract.
async fn approvals(team: usize) -> Result<()> {
    let gated = |number| {
        let todo = TodoSpec { id: format!("todo-{number}"), title: format!("Publish {number}"), ..TodoSpec::default() };
        let gate = Some(Gate { todos: vec![todo.id.clone()], ..Gate::default() });
        [todo, TodoSpec { id: format!("gate-{number}"), title: "Publish it?".into(), gate, ..TodoSpec::default() }]
    };
    let daemon = Daemon::with_plan(plan(team, (0..GATES).flat_map(gated).collect())).await?;
    let (_hosts, mut contracts) = hosts(&daemon, team).await?;
    let (owner, mut delays) = (daemon.client(), Vec::new());
    for number in 0..GATES {
        sleep(Duration::from_millis(30)).await;
        let (gate, verdict, sent) = (format!("gate-{number}"), Verdict::Approve.into(), Instant::now());
        owner.call(AnswerGateRequest { goal: GOAL.into(), gate, verdict, ..Default::default() }).await?;
        delays.push(contracts.recv().await.context("the hosts have gone")? - sent);
    }
    println!("from approval to contract, with {team} waiting: {}", percentiles(delays));
    Ok(())
}

async fn idle() -> Result<()> {
    let hours = |hours| Some(rota::proto::Duration::from_hours(hours));
    let monitor = |number| TodoSpec {
        id: format!("monitor-{number}"),
        title: format!("Watch {number}"),
        monitor: Some(Monitor { cadence: hours(1), expires_after: hours(24), ..Monitor::default() }),
        ..TodoSpec::default()
    };
    let daemon = Daemon::with_plan(plan(TEAM, (0..MONITORS).map(monitor).collect())).await?;
    poll_each_once(&daemon.client()).await?;
    let (_hosts, contracts) = hosts(&daemon, TEAM).await?;
    sleep(SETTLING).await;
    let (cpu, written) = (daemon.cpu_time()?, daemon.bytes_written()?);
    sleep(IDLE).await;
    let share = 100.0 * daemon.cpu_time()?.saturating_sub(cpu).as_secs_f64() / IDLE.as_secs_f64();
    ensure!(contracts.is_empty(), "an agent was woken");
    let (written, resident) = (daemon.bytes_written()? - written, daemon.resident_mb()?);
    println!(
        "{MONITORS} monitors and {TEAM} waiting agents: {share:.2}% of a core, {written} bytes written, {resident} MB"
    );
    Ok(())
}

async fn poll_each_once(client: &Client) -> Result<()> {
    for number in 0..MONITORS {
        let observation = Some(Observation { result_hash: "pending".into(), material: false });
        let monitor = format!("monitor-{number}");
        client.call(ObserveMonitorRequest { goal: GOAL.into(), monitor, observation, ..Default::default() }).await?;
    }
    Ok(())
}

/// Waiting hosts, which tell when each contract reached them and then complete it.
async fn hosts(daemon: &Daemon, team: usize) -> Result<(JoinSet<Result<()>>, mpsc::Receiver<Instant>)> {
    let ((arrived, arrivals), mut hosts) = (mpsc::channel(GATES), JoinSet::new());
    for agent in (0..team).map(agent_name) {
        let mut stream = daemon.client().serve_turns(Open { goal: GOAL.into(), agent, ..Open::default() });
        ensure!(stream.next().await?.idle.is_some(), "there was work from the start");
        hosts.spawn(work(stream, arrived.clone()));
    }
    Ok((hosts, arrivals))
}

async fn work(mut stream: TurnStream, arrived: mpsc::Sender<Instant>) -> Result<()> {
    loop {
        let Some(contract) = stream.next().await?.contract else { continue };
        arrived.send(Instant::now()).await?;
        let evidence = vec![Evidence { r#ref: "published".into(), ..Evidence::default() }];
        let result =
            TurnResult { kind: ResultKind::Completed.into(), summary: "Done.".into(), evidence, ..Default::default() };
        stream.settle(Settle { turn: contract.turn, result: Some(result), ..Settle::default() });
    }
}
