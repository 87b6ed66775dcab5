//! Runs several agents of one goal together, and tells when all of them have nothing left to do.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::runner::{Event, Runner};
use crate::client::{self, Client};
use crate::proto::{DecideRequest, Decision, Lease, ListLeasesRequest, Outlook, Page, QuotaState};

/// A peer that was started with us may be about to begin the work that ours waits for.
const IDLE_MUST_HOLD: Duration = Duration::from_secs(1);

const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

/// With more leases than this, some are taken to be those of turns.
const LEASES_EXAMINED: u32 = 20;

pub enum End {
    /// The runners were told to stop.
    Stopped,
    Complete,
    /// Work is left that needs a person or a later time. Each agent, with why it cannot go on.
    Idle(Vec<(String, Decision)>),
}

/// A runner that fails does not stop the others. The first such error is returned when they too have ended.
pub async fn run(client: &Client, mut runners: Vec<Arc<Runner>>, until_idle: bool) -> Result<End> {
    let mut tasks = JoinSet::new();
    for runner in runners.iter().cloned() {
        // Otherwise the order in the plan would decide whether a dear agent takes the easy work.
        let is_cheaper = |other: &&Arc<Runner>| other.settings.tier.unwrap_or(1) < runner.settings.tier.unwrap_or(1);
        let cheaper: Vec<_> = runners.iter().filter(is_cheaper).cloned().collect();
        tasks.spawn(async move {
            for other in cheaper {
                other.has_asked_for_work().await;
            }
            (runner.serve().await, runner)
        });
    }
    let mut end = Ok(End::Stopped);
    let mut first_error = None;
    let mut waits_for_idle = until_idle;
    loop {
        tokio::select! {
            idle = wait_for_idle(client, &runners), if waits_for_idle && !runners.is_empty() => {
                (end, waits_for_idle) = (idle, false);
                runners.iter().for_each(|runner| runner.stop());
            }
            ended = tasks.join_next() => {
                let Some((served, runner)) = ended.transpose()? else { break };
                runners.retain(|other| !Arc::ptr_eq(other, &runner));
                if let Err(error) = served {
                    if !runners.is_empty() || first_error.is_some() {
                        runner.tell(Event::Warning(&format!("has stopped: {error:#}")));
                    }
                    first_error.get_or_insert(error.context(format!("agent {}", runner.settings.agent)));
                }
            }
        }
    }
    first_error.map_or_else(|| Ok(end?), Err)
}

/// Asks the daemon, since what each runner last heard may be about different moments, or be from before an outage.
pub async fn wait_for_idle(client: &Client, runners: &[Arc<Runner>]) -> Result<End, client::Error> {
    let client = client.with_patience(Duration::MAX);
    let mut idle_since: Option<(u64, Instant)> = None;
    let mut pause = FIRST_PAUSE;
    loop {
        let asked = Instant::now();
        for runner in runners {
            runner.between_turns().await;
        }
        // The end is most likely just after a turn.
        pause = if asked.elapsed() > FIRST_PAUSE { FIRST_PAUSE } else { (pause * 2).min(LONGEST_PAUSE) };
        match (survey(&client, runners).await?, idle_since) {
            (Some((_, End::Complete)), _) => return Ok(End::Complete),
            (Some((position, idle)), Some((same, since))) if position == same => {
                if since.elapsed() >= IDLE_MUST_HOLD {
                    return Ok(idle);
                }
            }
            (found, _) => idle_since = found.map(|(position, _)| (position, Instant::now())),
        }
        sleep(pause).await;
    }
}

/// How the run would end at one position of the log, unless there is work now or after a near reset.
async fn survey(client: &Client, runners: &[Arc<Runner>]) -> Result<Option<(u64, End)>, client::Error> {
    let mut decisions = Vec::new();
    let mut common_position = None;
    for runner in runners {
        let settings = &runner.settings;
        let (goal, agent, host) = (settings.goal.clone(), settings.agent.clone(), Some(settings.host.clone()));
        let response = client.call(DecideRequest { goal, agent, host, ..Default::default() }).await?;
        let (position, decision) =
            (response.cursor.unwrap_or_default().position, response.decision.unwrap_or_default());
        let has_work = decision.agent.as_ref().is_some_and(|agent| agent.must_attempt);
        let is_idle = match decision.outlook() {
            _ if has_work => false,
            Outlook::Complete => return Ok(Some((position, End::Complete))),
            _ if decision.reset_is_near => false,
            Outlook::Busy => !must_wait_for_others(client, runner, &decision).await?,
            outlook => outlook == Outlook::Idle,
        };
        if !is_idle || *common_position.get_or_insert(position) != position {
            return Ok(None);
        }
        decisions.push((settings.agent.clone(), decision));
    }
    Ok(common_position.map(|position| (position, End::Idle(decisions))))
}

/// A lease taken by hand may last for hours, so the runner names it. One that is paused gains nothing from its end.
async fn must_wait_for_others(client: &Client, runner: &Runner, decision: &Decision) -> Result<bool, client::Error> {
    let (goal, page) = (&runner.settings.goal, Some(Page { size: LEASES_EXAMINED, token: String::new() }));
    let list = client.call(ListLeasesRequest { goal: goal.clone(), page }).await?;
    let all_by_hand = list.next_page_token.is_empty() && list.leases.iter().all(|lease| lease.turn.is_empty());
    let Some(Lease { agent, fence: Some(fence), .. }) = list.leases.first().filter(|_| all_by_hand) else {
        return Ok(true);
    };
    if decision.state() == QuotaState::Paused {
        return Ok(false);
    }
    let todo = &fence.todo;
    let why =
        format!("waits for {agent}'s lease on {todo}, taken by hand; `rota lease revoke {todo} --goal {goal}` ends it");
    runner.tell(Event::Idle(&Decision { why, ..Decision::default() }));
    Ok(true)
}
