//! Keeps real timers in line with the daemon's hints: applies each, reads it back, and only then acknowledges.

mod command;
mod crontab;
mod schedule;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use anyhow::{Result, ensure};
pub use command::TimerCommand;
pub use crontab::{CronJob, Crontab};

use crate::client::{self, Client};
use crate::proto::*;

const ERROR_CHARACTERS: usize = 500;

/// Something that can wake an agent.
pub trait Timers {
    /// The agents that it has timers for, or none to stand for all. Other agents' hints are left to other sidecars.
    fn agents(&self) -> Vec<String>;

    /// Succeeds only if reading the timer back shows the hint. Applying a hint twice does no harm.
    fn apply(&mut self, hint: &Hint) -> impl Future<Output = Result<()>>;
}

pub struct Sidecar<T, R> {
    client: Client,
    goal: String,
    timers: T,
    agents: HashSet<String>,
    report: R,
    /// For each agent, the last hint that was tried, and whether that worked.
    tried: HashMap<String, (Hint, bool)>,
}

impl<T: Timers, R: Fn(&Hint, &Result<()>)> Sidecar<T, R> {
    /// `report` is told the outcome of each attempt.
    pub fn new(client: &Client, goal: &str, timers: T, report: R) -> Self {
        let agents = timers.agents().into_iter().collect();
        Self { client: client.clone(), goal: goal.to_owned(), timers, agents, report, tried: HashMap::new() }
    }

    /// Follows the hints for ever, or with `once` deals with the present ones and says whether all were applied.
    pub async fn run(mut self, once: bool) -> Result<bool> {
        if !once {
            self.client = self.client.with_patience(Duration::MAX);
        }
        let (goal, among) = (self.goal.clone(), self.agents.iter().cloned().collect());
        let mut watcher = self.client.watch(WatchHintsRequest { goal, among, agent: String::new() });
        let mut response = watcher.next().await?;
        self.refuse_unknown_agents(&response.hints).await?;
        loop {
            let WatchHintsResponse { hints, mut removed } = response;
            if watcher.started_over() {
                removed.extend(without_hint(self.tried.keys(), &hints));
            }
            for agent in removed {
                if self.tried.remove(&agent).is_some() {
                    self.remove_timer(agent).await;
                }
            }
            for hint in hints {
                self.handle(hint).await?;
            }
            if once {
                return Ok(self.tried.values().all(|(_, applied)| *applied));
            }
            response = watcher.next().await?;
        }
    }

    /// A name is mistyped, or its agent was removed while no sidecar ran and may have left a timer.
    async fn refuse_unknown_agents(&mut self, hints: &[Hint]) -> Result<()> {
        let unknown = without_hint(self.agents.iter(), hints);
        for agent in &unknown {
            self.remove_timer(agent.clone()).await;
        }
        ensure!(unknown.is_empty(), "NOT_FOUND: {} has no agent {} for this token", self.goal, unknown.join(", "));
        Ok(())
    }

    async fn remove_timer(&mut self, agent: String) {
        let stop = Hint { agent, action: HintAction::Stop.into(), ..Hint::default() };
        let applied = self.timers.apply(&stop).await;
        (self.report)(&stop, &applied);
    }

    async fn handle(&mut self, hint: Hint) -> Result<(), client::Error> {
        let is_served = self.agents.is_empty() || self.agents.contains(&hint.agent);
        if !is_served || !self.is_due(&hint) {
            return Ok(());
        }
        let applied = self.timers.apply(&hint).await;
        self.tried.insert(hint.agent.clone(), (hint.clone(), applied.is_ok()));
        let answered = self.answer(&hint, &applied).await;
        (self.report)(&hint, &applied);
        // An agent that was just removed has no hint to answer.
        answered.or_else(|error| if error.reason == Reason::NotFound { Ok(()) } else { Err(error) })
    }

    fn is_due(&self, hint: &Hint) -> bool {
        let tried = self.tried.get(&hint.agent).filter(|(tried, _)| tried.id == hint.id);
        match hint.delivery() {
            // The daemon may repeat itself before it has heard of a failure, which must count only once.
            HintDelivery::Pending => tried.is_none_or(|(tried, applied)| *applied || tried.failures != hint.failures),
            HintDelivery::BackingOff => false,
            // The timer may have been lost while no sidecar ran, or overwritten with an older hint by this one.
            _ => tried.is_none(),
        }
    }

    async fn answer(&self, hint: &Hint, applied: &Result<()>) -> Result<(), client::Error> {
        let (goal, agent, id) = (self.goal.clone(), hint.agent.clone(), hint.id.clone());
        match (applied, hint.delivery()) {
            (Ok(()), HintDelivery::Acknowledged) | (Err(_), HintDelivery::Failed) => Ok(()),
            (Ok(()), _) => {
                self.client.call(AcknowledgeHintRequest { goal, agent, hint: id, ..Default::default() }).await.map(drop)
            }
            (Err(error), _) => {
                let error = format!("{error:#}").chars().take(ERROR_CHARACTERS).collect();
                self.client.call(FailHintRequest { goal, agent, hint: id, error, ..Default::default() }).await.map(drop)
            }
        }
    }
}

fn without_hint<'a>(agents: impl Iterator<Item = &'a String>, hints: &[Hint]) -> Vec<String> {
    let hinted: HashSet<_> = hints.iter().map(|hint| &hint.agent).collect();
    agents.filter(|agent| !hinted.contains(agent)).cloned().collect()
}
