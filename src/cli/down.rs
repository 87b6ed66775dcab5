//! `rota down`: stops what `rota up` started, and nothing else.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use rustix::process::{Signal, kill_process};

use super::up::daemon;
use super::up::registry::Registry;
use super::{Common, output, text};
use crate::client::{Client, Target};
use crate::proto::StopDaemonRequest;

const POLL: Duration = Duration::from_millis(10);
const PATIENCE: Duration = Duration::from_secs(60);

pub async fn run(common: &Common) -> Result<()> {
    // Inside a turn, this refuses to act as the owner.
    let token = match common.target()? {
        Target::Address { token, .. } => Some(token),
        Target::Local { token, .. } => token,
    };
    let dir = common.data_dir()?;
    let registry = Registry::open(&dir);
    let entries = registry.entries()?.into_iter();
    let (teams, others): (Vec<_>, Vec<_>) =
        entries.partition(|entry| common.named_goal().is_none_or(|goal| goal == entry.goal));
    for team in &teams {
        // One that was stopped with Ctrl-Z must run in order to end. Either call fails if it has just ended.
        let _ = kill_process(team.pid, Signal::TERM).and_then(|()| kill_process(team.pid, Signal::CONT));
    }
    wait_until("`rota up`", || teams.iter().all(|team| !team.is_running())).await?;

    // First, so that a command in another terminal does not bring the daemon straight back.
    if others.is_empty() && dir.on_demand_address().is_some() {
        dir.set_on_demand_address(None)?;
    }
    let is_ours = others.is_empty() && daemon::probe(&dir).await.is_some_and(|daemon| daemon.idle_exit.is_some());
    if is_ours {
        // The daemon may exit before its answer is out.
        let stopped = Client::new(Target::Local { dir, token }).call(StopDaemonRequest {}).await;
        stopped.map(drop).or_else(|error| if error.is_unavailable() { Ok(()) } else { Err(error) })?;
        wait_until("the daemon", || !matches!(registry.try_lock_daemon(), Ok(None))).await?;
    }
    let goals: std::collections::BTreeSet<_> = teams.iter().map(|team| &*team.goal).collect();
    if common.json {
        return output::print(serde_json::json!({ "goals": goals, "daemon": is_ours }));
    }
    let stopped = goals.iter().map(|goal| format!("the agents of {goal}")).chain([text::when(is_ours, "the daemon")]);
    match text::join(", and ", stopped) {
        nothing if nothing.is_empty() => output::print("Nothing that `rota up` started is running."),
        stopped => output::print(format_args!("Stopped {stopped}.")),
    }
}

async fn wait_until(subject: &str, has_ended: impl Fn() -> bool) -> Result<()> {
    let began = Instant::now();
    while !has_ended() {
        if began.elapsed() > PATIENCE {
            bail!("{subject} was told to stop, and is still running after {}s", PATIENCE.as_secs());
        }
        tokio::time::sleep(POLL).await;
    }
    Ok(())
}
