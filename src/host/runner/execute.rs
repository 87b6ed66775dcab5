//! The agent's own part of a turn.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, anyhow};

use super::result;
use super::work::Work;
use crate::client::{self, Proof};
use crate::host::Halt;
use crate::host::process::guard::Exit;
use crate::host::process::{Ending, Finished, Job};
use crate::proto::*;

const SHOWN_OUTPUT_CHARACTERS: usize = 1000;
const NOTE_CHARACTERS: usize = 16_000;

impl Work<'_> {
    /// Runs the agent in its workspace. A `repair` note says what was wrong with its last result, or with its files.
    pub async fn execute(&mut self, repair: Option<&str>) -> Result<TurnResult, Halt> {
        let start = Instant::now();
        let result = match &self.runner.settings.cli {
            Some(cli) => self.converse(cli, repair).await?,
            None => self.run_command(repair).await?,
        };
        self.executed_for += start.elapsed();
        // A cost that cannot be charged stays as it was written, for the daemon to refuse.
        let unchargeable = result.usage.filter(|written| Some(*written) != result::usage(Some(&result)));
        Ok(TurnResult { usage: unchargeable.or(self.turn.usage()), ..result })
    }

    /// Gives the turn's result if the budget has no room for this run.
    pub async fn start_run(&mut self, repair: Option<&str>) -> Result<Option<TurnResult>, Halt> {
        let Some(refused) = self.turn.start_run().await? else { return Ok(None) };
        let why = format!("the agent was not run again, since {refused}. {}", repair.unwrap_or_default());
        self.turn.site.log.note(&why);
        Ok(Some(result::failed(&why, None)))
    }

    /// A repair gets what the turn's earlier runs left of its timeout.
    pub fn time_left(&self) -> std::time::Duration {
        let limit: std::time::Duration = self.turn.contract.timeout.unwrap_or_default().into();
        limit.saturating_sub(std::time::Duration::from_secs(self.executed_for.as_secs()))
    }

    pub async fn childs_variables(&self) -> Result<Vec<(&'static str, OsString)>, Halt> {
        let credentials = self.turn.site.unless_halted(self.childs_credentials()).await?;
        let (address, token) = credentials.map_err(|error| Halt::Fatal(error.into()))?;
        Ok(vec![("ROTA_ADDR", address.into()), ("ROTA_TOKEN", token.into())])
    }

    async fn run_command(&mut self, repair: Option<&str>) -> Result<TurnResult, Halt> {
        let variables = self.childs_variables().await?;
        let environment = Arc::new(self.turn.site.prepare(&variables, None).context("cannot prepare the command")?);
        let result_file = environment.tmp().join("result.json");
        if let Some(refused) = self.start_run(repair).await? {
            return Ok(refused);
        }
        let is_poll = self.turn.contract.action() == Action::Poll;
        let mut job = Job {
            argv: self.runner.settings.command.clone(),
            variables: vec![("ROTA_RESULT", (&result_file).into())],
            environment: Some(environment.clone()),
            input: json::to_json(&self.turn.contract)
                .map_err(|error| Halt::give_up(Reason::Invalid, error.to_string()))?
                + "\n",
            timeout: self.time_left(),
            reads_stdout: is_poll,
            ..Job::default()
        };
        // A variable cannot hold a NUL, and the system limits its length.
        let printable = |note: &str| note.chars().filter(|c| *c != '\0').take(NOTE_CHARACTERS).collect::<String>();
        job.variables.extend(repair.map(|note| ("ROTA_REPAIR", printable(note).into())));
        let finished = self.turn.site.run_or_halt(job).await;
        if let Ok(Finished { ending: ending @ Ending::Exited(Exit::NotStarted(_)), .. }) = &finished {
            self.turn.cancel_run();
            return Err(Halt::Fatal(anyhow!("the command {ending}")));
        }
        let written = result::read(&result_file);
        self.turn.end_run(result::usage(written.as_ref()));
        let finished = finished?;
        self.report_refusals(&finished);
        let result = result::blanked(result::conclude(written, &finished, &self.turn.contract), &environment.secrets);
        if result.kind() == ResultKind::Failed {
            self.turn.site.log.note(&result.summary);
            self.failure_output = finished.output.tail(SHOWN_OUTPUT_CHARACTERS);
        }
        Ok(result)
    }

    /// Only the owner can grant them, so the owner is told.
    pub fn report_refusals(&mut self, finished: &Finished) {
        for refusal in &finished.refusals {
            self.turn.warn(refusal);
        }
    }

    /// The address is read once the lease is proven, when it is that of a daemon which answers.
    async fn childs_credentials(&self) -> Result<(String, String), client::Error> {
        let token = self.runner.childs_token().await?;
        if let Some(mut proof) = self.turn.site.leash.proof.clone() {
            let _ = proof.wait_for(|proof| matches!(proof, Proof::Until(_))).await;
        }
        Ok((self.runner.client.address().await?, token))
    }
}
