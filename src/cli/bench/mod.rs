//! `rota bench`: real settled turns over the stream, in goals of its own, as fast as the daemon takes them.
//!
//! It runs in laps. Before each, with the clock stopped, it adds the todos that the lap will complete.

mod agent;
mod work;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use tokio::task::JoinSet;

use self::agent::{Lap, Taker};
use self::work::Backlog;
use super::text::{self, Fields};
use super::{Common, Session, output};
use crate::client::Client;

/// Streams share connections, as they do under `rota up`.
const AGENTS_PER_CONNECTION: u32 = 64;

const STALL: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Args {
    /// How many agents take turns at once
    #[arg(long, default_value_t = 64, value_parser = value_parser!(u32).range(1..=10_000))]
    agents: u32,
    /// Over how many goals the agents are spread
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u32).range(1..=10_000))]
    goals: u32,
    /// For how long
    #[arg(long, default_value = "10", value_parser = seconds)]
    seconds: Duration,
    /// Stop sooner, once this many turns have settled
    #[arg(long, value_name = "N")]
    turns: Option<u64>,
    /// How many todos are open in all, and at least two for each agent. They are topped up while the clock is stopped
    #[arg(long, default_value_t = 5_000, value_name = "N")]
    todos: u32,
    /// Have every result add a todo instead, so that the clock never stops
    #[arg(long)]
    successors: bool,
    /// Call the goal bench-NAME, and carry on with it if it is there [default: a new name]
    #[arg(long)]
    name: Option<String>,
    /// Delete the goal afterwards, instead of only stopping it
    #[arg(long)]
    delete: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= 86_400.0);
    seconds.map(Duration::from_secs_f64).ok_or("expected a number above 0, and at most 86400")
}

/// The time for which the clock ran, and each turn's, from sending its result to holding the next contract.
#[derive(Default)]
struct Timing {
    elapsed: Duration,
    latencies_us: Vec<u32>,
}

impl Args {
    pub async fn run(self, common: &Common) -> Result<()> {
        let client = Session::open(common)?.client;
        let name = self.name.clone().unwrap_or_else(|| uuid::Uuid::new_v4().simple().to_string()[..8].to_owned());
        let goal = format!("bench-{name}");
        let mut backlogs = Vec::new();
        for id in [goal.clone()].into_iter().chain((2..=self.goals).map(|number| format!("{goal}-{number}"))) {
            backlogs.push(Backlog::open(&client, id, self.agents_per_goal(), self.todos_per_goal()).await?);
        }
        let timing = self.drive(&client, &backlogs).await?;
        let (turns, mut spent) = (timing.latencies_us.len() as u64, 0);
        for backlog in &backlogs {
            spent += backlog.close(self.delete).await?;
        }
        ensure!(spent == turns, "{turns} turns were settled, but goal {goal} was charged for {spent}");
        self.print(common, goal, timing)
    }

    fn agents_per_goal(&self) -> u32 {
        self.agents.div_ceil(self.goals)
    }

    fn todos_per_goal(&self) -> u32 {
        (self.todos / self.goals).max(2 * self.agents_per_goal())
    }

    fn takers(&self, client: &Client, backlogs: &[Backlog]) -> Vec<Taker> {
        let mut connections = Vec::new();
        let taker = |number: u32| {
            if number.is_multiple_of(AGENTS_PER_CONNECTION) {
                connections = client.target().spread().into_iter().map(Client::new).collect();
            }
            let (connection, goal) = (&connections[number as usize % connections.len()], number % self.goals);
            Taker::new(connection, &backlogs[goal as usize].goal, number / self.goals, self.successors)
        };
        (0..self.agents).map(taker).collect()
    }

    /// In the last lap, each agent settles the one turn that it holds.
    async fn drive(&self, client: &Client, backlogs: &[Backlog]) -> Result<Timing> {
        let mut timing = Timing::default();
        let mut takers = run_lap(self.takers(client, backlogs), Lap::Connect, &mut Timing::default()).await?;
        let mut left_each = self.turns.map_or(u64::MAX, |turns| turns.div_ceil(self.agents.into()).saturating_sub(1));
        // Each agent's last settlement in a lap needs one more todo, to begin the next turn on.
        let most = if self.successors { u64::MAX } else { (self.todos_per_goal() / self.agents_per_goal() - 1).into() };
        while left_each > 0 && timing.elapsed < self.seconds {
            for backlog in backlogs.iter().take(self.agents as usize) {
                backlog.top_up().await?;
            }
            let (turns, until) = (left_each.min(most), Instant::now() + (self.seconds - timing.elapsed));
            takers = run_lap(takers, Lap::Run { turns, until }, &mut timing).await?;
            left_each -= turns;
        }
        run_lap(takers, Lap::Finish, &mut timing).await?;
        Ok(timing)
    }

    fn print(&self, common: &Common, goal: String, Timing { elapsed, mut latencies_us }: Timing) -> Result<()> {
        latencies_us.sort_unstable();
        let (elapsed, turns) = (elapsed.as_secs_f64(), latencies_us.len() as u64);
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
}

async fn run_lap(takers: Vec<Taker>, lap: Lap, timing: &mut Timing) -> Result<Vec<Taker>> {
    let began = Instant::now();
    let deadline = if let Lap::Run { until, .. } = lap { until } else { began } + STALL;
    let mut running: JoinSet<_> = takers.into_iter().map(|taker| taker.run(lap)).collect();
    let mut takers = Vec::new();
    while let Some(ended) =
        tokio::time::timeout_at(deadline.into(), running.join_next()).await.context("the daemon stalled")?
    {
        takers.push(ended??);
    }
    timing.elapsed += began.elapsed();
    takers.iter_mut().for_each(|taker| timing.latencies_us.append(&mut taker.latencies_us));
    Ok(takers)
}
