//! Whether Decide costs more on a large goal, against a daemon of its own on loopback: `cargo bench --bench decide`.
//!
//! The goals are asked in turn, so that a busy machine slows them all alike.

mod support;

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rota::client::Client;
use rota::proto::*;
use support::Daemon;

/// Agents and todos. The first is the small goal that the others are compared with.
const SIZES: [(usize, usize); 3] = [(3, 100), (3, 100_000), (1_000, 100_000)];
const ROUNDS: usize = if cfg!(debug_assertions) { 200 } else { 5_000 };
const MOST_SLOWDOWN: f64 = 2.0;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let daemon = Daemon::start().await?;
    let client = daemon.client();
    compare(&client, "finite").await?;
    compare(&client, "open-ended").await
}

async fn compare(client: &Client, kind: &str) -> Result<()> {
    let mut goals = Vec::new();
    for (agents, todos) in SIZES {
        let goal = format!("{kind}-{agents}-{todos}");
        create(client, &goal, (agents, todos), kind == "open-ended").await?;
        goals.push((goal, agents, todos, Vec::with_capacity(ROUNDS)));
    }
    for round in 0..ROUNDS {
        for (goal, agents, _, times) in &mut goals {
            // Even agents are in a turn.
            let agent = name(round % (*agents / 2) * 2 + 1);
            let (request, began) = (DecideRequest { goal: goal.clone(), agent, ..Default::default() }, Instant::now());
            let decision = client.call(request).await?.decision.unwrap_or_default();
            times.push(began.elapsed());
            ensure!(decision.agent.is_some_and(|next| next.must_attempt), "{goal} has no work: {}", decision.why);
        }
    }
    let mut small = None;
    for (goal, agents, todos, mut times) in goals {
        times.sort_unstable();
        let (median, p99) = (times[ROUNDS / 2], times[ROUNDS * 99 / 100]);
        let slowdown = median.div_duration_f64(*small.get_or_insert(median));
        let bytes = json::to_json(&begin(client, &goal, 1).await?)?.len();
        println!(
            "{kind}, {agents} agents, {todos} todos: median {median:.0?}, p99 {p99:.0?}, {slowdown:.2} times the small \
             goal's; contract {bytes} bytes"
        );
        ensure!(slowdown <= MOST_SLOWDOWN, "{goal} is more than {MOST_SLOWDOWN} times slower");
    }
    Ok(())
}

/// Half the agents hold a turn. In an open-ended goal, each also has an open vision.
async fn create(client: &Client, id: &str, (agents, todos): (usize, usize), open_ended: bool) -> Result<()> {
    let condition = Condition { id: "green".into(), text: "The tests pass.".into(), ..Condition::default() };
    let goal = Goal {
        id: id.into(),
        objective: "Ship version 2 of the parser.".into(),
        acceptance: open_ended.then_some(condition).into_iter().collect(),
        ..Goal::default()
    };
    let todo = |number: usize| TodoSpec {
        id: format!("n{number}"),
        title: format!("Step {number}"),
        // A quarter of them wait for another.
        after: (number % 4 == 3).then(|| format!("n{}", number - 1)).into_iter().collect(),
        covers: open_ended.then(|| "green".to_owned()).into_iter().collect(),
        ..TodoSpec::default()
    };
    let team = (0..agents).map(|number| Agent { id: name(number), ..Agent::default() }).collect();
    let plan = Some(Plan { goal: Some(goal), agents: team, todos: (0..todos).map(todo).collect() });
    client.call(ApplyPlanRequest { plan, ..Default::default() }).await?;
    for number in (0..agents).filter(|_| open_ended) {
        let patch = Some(Vision { acceptance: Some("Every step is proved.".into()), ..Vision::default() });
        client.call(SetVisionRequest { goal: id.into(), agent: name(number), patch, ..Default::default() }).await?;
    }
    for number in (0..agents).step_by(2) {
        begin(client, id, number).await?;
    }
    Ok(())
}

async fn begin(client: &Client, goal: &str, agent: usize) -> Result<Contract> {
    let request = BeginTurnRequest { goal: goal.into(), agent: name(agent), ..Default::default() };
    client.call(request).await?.contract.context("no turn began")
}

fn name(number: usize) -> String {
    format!("agent-{number:04}")
}
