//! Timers in any scheduler, changed and read back by the owner's commands.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::Timers;
use crate::host::process::{Job, Site};
use crate::proto::{Hint, ShortName, Timestamp, json};

const TIMEOUT: Duration = Duration::from_secs(60);

pub struct TimerCommand {
    pub site: Site,
    /// Every agent, if empty.
    pub agents: Vec<String>,
    pub apply: String,
    /// Prints the timer's present RRULE, or nothing if there is no timer. If unset, `apply` does so itself.
    pub read_back: Option<String>,
}

impl Timers for TimerCommand {
    fn agents(&self) -> Vec<String> {
        self.agents.clone()
    }

    async fn apply(&mut self, hint: &Hint) -> Result<()> {
        let applied = self.site.run(job(&self.apply, hint)?).await?;
        ensure!(applied.ending.succeeded(), "the apply command {}", applied.explain());
        let read = match &self.read_back {
            Some(command) => self.site.run(job(command, hint)?).await?,
            None => applied,
        };
        ensure!(read.ending.succeeded(), "the read-back command {}", read.explain());
        let printed = read.output.stdout();
        let found = printed.lines().last().unwrap_or_default().trim().to_uppercase();
        let found = found.trim_start_matches("RRULE:");
        ensure!(found == hint.rrule, "the timer reads back as {found:?}, and should be {:?}", hint.rrule);
        Ok(())
    }
}

fn job(command: &str, hint: &Hint) -> Result<Job> {
    let time = |time: Option<Timestamp>| time.map(|time| time.to_string()).unwrap_or_default();
    let minutes = hint.interval.map(|interval| (interval.seconds / 60).to_string()).unwrap_or_default();
    let variables = [
        ("ROTA_AGENT", hint.agent.clone()),
        ("ROTA_HINT_ACTION", hint.action().short_name()),
        ("ROTA_HINT_RRULE", hint.rrule.clone()),
        ("ROTA_HINT_MINUTES", minutes),
        ("ROTA_HINT_WAKE_AT", time(hint.wake_at)),
        ("ROTA_HINT_DEADLINE", time(hint.deadline)),
    ];
    Ok(Job {
        variables: variables.map(|(name, value)| (name, value.into())).into(),
        input: json::to_json(hint)? + "\n",
        reads_stdout: true,
        spares_daemons: true,
        ..Job::shell(command, TIMEOUT)
    })
}
