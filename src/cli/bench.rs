//! `rota bench`: real settled turns over the stream, in a goal of its own, as fast as the daemon takes them.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tokio::task::JoinSet;

use super::text::{self, Fields};
use super::{Common, Session, output};
use crate::client::Client;
use crate::proto::serve_turns_request::{Open, Settle};
use crate::proto::*;

/// So that no agent ever finds the queue empty.
const TODOS_PER_AGENT: u32 = 2;

/// Streams share connections, as they do under `rota up`.
const AGENTS_PER_CONNECTION: u32 = 64;

const STALL: Duration = Duration::from_secs(30);

const BODY: &str = "The parser rejects a trailing comma in a nested list, and points at the wrong line when it does. \
    Accept the comma, keep the error for two commas in a row, and add both cases to the module's tests. Leave the \
    public API as it is.";

#[derive(clap::Args)]
pub struct Args {
    /// How many agents take turns at once
    #[arg(long, default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    agents: u32,
    /// Over how many goals the agents are spread
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    goals: u32,
    /// For how long
    #[arg(long, default_value = "10", value_parser = seconds)]
    seconds: Duration,
    /// Delete the goal afterwards, instead of only stopping it
    #[arg(long)]
    delete: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= 86_400.0);
    seconds.map(Duration::from_secs_f64).ok_or("expected a number above 0, and at most 86400")
}

impl Args {
    pub async fn run(self, common: &Common) -> Result<()> {
        let client = Session::open(common)?.client;
        let goal = format!("bench-{}", &uuid::Uuid::new_v4().simple().to_string()[..8]);
        let goals = self.goal_names(&goal);
        for id in &goals {
            let plan = Some(plan(id, self.agents.div_ceil(self.goals)));
            client.call(ApplyPlanRequest { plan, ..Default::default() }).await?;
        }
        let began = Instant::now();
        let mut latencies_us = self.drive(&client, &goals, began + self.seconds).await?;
        let (elapsed, turns) = (began.elapsed().as_secs_f64(), latencies_us.len() as u64);
        let mut spent = 0;
        for id in &goals {
            spent += self.close(&client, id).await?;
        }
        ensure!(spent == turns, "{turns} turns were settled, but goal {goal} was charged for {spent}");

        latencies_us.sort_unstable();
        let percentile_ms = |percent: usize| f64::from(latencies_us[(latencies_us.len() - 1) * percent / 100]) / 1000.0;
        let (rate, p50_ms, p99_ms) =
            ((turns as f64 / elapsed * 10.0).round() / 10.0, percentile_ms(50), percentile_ms(99));
        if common.json {
            return output::print(serde_json::json!({
                "goal": goal, "agents": self.agents, "seconds": elapsed,
                "turns": turns, "turns_per_second": rate, "p50_ms": p50_ms, "p99_ms": p99_ms,
            }));
        }
        output::print(
            Fields::default()
                .add("goal", goal)
                .add("turns", format_args!("{} by {}", text::grouped(turns), text::count(self.agents, "agent")))
                .add("turns per second", text::grouped(rate as u64))
                .add("p50", format_args!("{p50_ms:.2} ms"))
                .add("p99", format_args!("{p99_ms:.2} ms")),
        )
    }

    fn goal_names(&self, first: &str) -> Vec<String> {
        [first.to_owned()].into_iter().chain((2..=self.goals).map(|number| format!("{first}-{number}"))).collect()
    }

    /// How long each turn took, from sending its result to holding the next contract. Each agent settles at least one.
    async fn drive(&self, client: &Client, goals: &[String], end: Instant) -> Result<Vec<u32>> {
        let mut agents = JoinSet::new();
        let mut connections = Vec::new();
        for number in 0..self.agents {
            if number % AGENTS_PER_CONNECTION == 0 {
                connections = client.target().spread().into_iter().map(Client::new).collect();
            }
            let (connection, goal) = (&connections[number as usize % connections.len()], number % self.goals);
            agents.spawn(take_turns(connection.clone(), goals[goal as usize].clone(), number / self.goals, end));
        }
        let mut latencies_us = Vec::new();
        let deadline = (end + STALL).into();
        while let Some(agent) =
            tokio::time::timeout_at(deadline, agents.join_next()).await.context("the daemon stalled")?
        {
            latencies_us.extend(agent??);
        }
        Ok(latencies_us)
    }

    /// Gives the turns that the goal was charged for.
    async fn close(&self, client: &Client, goal: &str) -> Result<u64> {
        let status = client.call(GetStatusRequest { goal: goal.into() }).await?;
        client
            .call(UpdateGoalRequest { goal: goal.into(), state: GoalState::Stopped.into(), ..Default::default() })
            .await?;
        if self.delete {
            client.call(DeleteGoalRequest { goal: goal.into(), ..Default::default() }).await?;
        }
        Ok(status.spend.and_then(|spend| spend.lifetime).unwrap_or_default().turns)
    }
}

fn plan(id: &str, agents: u32) -> Plan {
    let goal = Goal {
        id: id.into(),
        objective: "Ship version 2 of the parser, with every module passing its tests.".into(),
        check: "tests".into(),
        checks: vec![Check { name: "tests".into(), command: "cargo test --workspace".into() }],
        budget: Some(Budget { turns: Some(1_000_000_000), ..Budget::default() }),
        ..Goal::default()
    };
    let todo = |number| TodoSpec {
        id: format!("module-{number}"),
        title: format!("Accept trailing commas in module {number}"),
        body: BODY.into(),
        writes: vec![format!("src/module_{number}")],
        ..TodoSpec::default()
    };
    let agent = |number| Agent { id: agent_name(number), host: Some(worker()), ..Agent::default() };
    Plan {
        goal: Some(goal),
        agents: (0..agents).map(agent).collect(),
        todos: (0..agents * TODOS_PER_AGENT).map(todo).collect(),
    }
}

fn agent_name(number: u32) -> String {
    format!("agent-{number}")
}

fn worker() -> Host {
    Host { worker: true, ..Host::default() }
}

async fn take_turns(client: Client, goal: String, number: u32, end: Instant) -> Result<Vec<u32>> {
    let mut stream =
        client.serve_turns(Open { goal, agent: agent_name(number), host: Some(worker()), ..Open::default() });
    let mut latencies_us = Vec::new();
    let mut news = stream.next().await?;
    loop {
        let Some(contract) = news.contract else {
            news = stream.next().await?;
            continue;
        };
        let sent = Instant::now();
        let last = sent >= end;
        stream.settle(completion(contract, last));
        news = stream.next().await?;
        match (&news.settlement, &news.refusal) {
            (Some(settlement), _) if settlement.state() == TurnState::Settled => {}
            (Some(Settlement { failure: why, .. }), _) | (_, Some(Refusal { message: why, .. })) => {
                bail!("a turn did not settle: {why}")
            }
            (None, None) => bail!("a result got no answer"),
        }
        latencies_us.push(sent.elapsed().as_micros().try_into().unwrap_or(u32::MAX));
        if last {
            return Ok(latencies_us);
        }
    }
}

/// What a coding agent's host sends, with the successor that keeps the queue full. That inherits the write scope.
fn completion(contract: Contract, last: bool) -> Settle {
    let epoch = contract.fence.map_or(0, |fence| fence.epoch);
    let commit = format!("{:040x}", u128::from(epoch).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835));
    let commit = Evidence { kind: EvidenceKind::Commit.into(), r#ref: commit, ..Evidence::default() };
    let title = format!("Fix the next parser error after {}", contract.todo);
    let result = TurnResult {
        kind: ResultKind::Completed.into(),
        summary: "Trailing commas are accepted in nested lists, and two new tests cover the error's line.".into(),
        next_step: "Do the same for maps.".into(),
        evidence: vec![commit.clone()],
        successors: vec![TodoSpec { title, body: BODY.into(), ..TodoSpec::default() }],
        usage: Some(Usage { tokens: 18_400, cost_usd: 0.21 }),
        ..TurnResult::default()
    };
    let receipt = CheckReceipt { check: contract.check, passed: true, output: String::new() };
    let attestation = Attestation { check: Some(receipt), anchors: vec![commit], ..Attestation::default() };
    Settle { turn: contract.turn, epoch, result: Some(result), attestation: Some(attestation), last }
}
