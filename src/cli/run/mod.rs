//! `rota run`: one agent's turns, each a run of a command.

pub mod launch;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail};

use self::launch::LaunchArgs;
use super::output::{self, one_line};
use super::progress::Progress;
use super::stop::Stop;
use super::{Common, Session, Usage, status, text};
use crate::client::Client;
use crate::host::identity;
use crate::host::runner::Runner;
use crate::host::team::{self, End};
use crate::proto::*;

/// Work is left that needs a person or a later time.
pub const EXIT_IDLE: u8 = 3;

/// A runner may well be started together with its daemon.
const PATIENCE_AT_START: std::time::Duration = std::time::Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Args {
    /// Exit when nothing is left to do: 0 if the goal is complete, 3 if it needs a person or a later time
    #[arg(long, conflicts_with = "once")]
    until_idle: bool,
    /// Take one turn if there is work, and exit: what a timer starts
    #[arg(long)]
    once: bool,
    /// The turn's id; one that has ended is not run again
    #[arg(long, requires = "once")]
    id: Option<String>,
    #[command(flatten)]
    launch: LaunchArgs,
}

impl Args {
    pub async fn run(self, common: &Common) -> Result<ExitCode> {
        if self.launch.from.is_none() && !self.launch.names_a_program() {
            bail!(Usage(
                "name a --host, or a command after `--`, as in `rota run --agent alice -- ./worker.sh`".into()
            ));
        }
        let client = Session::open(common)?.client;
        let patience = if self.once { std::time::Duration::ZERO } else { PATIENCE_AT_START };
        let agent = agent(common, &client.with_patience(patience)).await?;
        let settings = self.launch.settings(common, agent).await?;
        let stop = Stop::on_signal()?;
        let progress = Progress::new(common, &[&settings.agent], !self.once);
        let goal = settings.goal.clone();
        let runner = Runner::new(&client, settings, progress.observer(), &stop.token);
        runner.check_sandbox().await?;
        runner.join(&client).await?;
        if self.once {
            runner.once(self.id.as_deref().unwrap_or_default()).await?;
            return Ok(stop.exit_code());
        }
        let team = team::run(&client, vec![Arc::new(runner)], self.until_idle);
        match progress.show_during(&client, &goal, team).await? {
            End::Stopped if self.until_idle => Ok(stop.exit_code()),
            End::Stopped | End::Complete => Ok(ExitCode::SUCCESS),
            End::Idle(decisions) => {
                let status = client.call(GetStatusRequest { goal }).await?;
                let needs = text::when(!status.attention.is_empty(), status::attention(&status));
                output::warn(text::join("\n", [why_idle(&decisions), needs]));
                Ok(EXIT_IDLE.into())
            }
        }
    }
}

/// `--agent`, or else the token's only one.
async fn agent(common: &Common, client: &Client) -> Result<String> {
    let named = common.agent()?;
    let token = identity::token(client).await?;
    if !token.may_attest() {
        bail!("FORBIDDEN: a runner attests checks, so it needs a host token: `rota token issue --role host --agent A`");
    }
    match &token.agents[..] {
        _ if !named.is_empty() => Ok(named),
        [only] => Ok(only.clone()),
        _ => bail!(Usage("choose the agent with --agent or ROTA_AGENT".into())),
    }
}

pub fn why_idle(decisions: &[(String, Decision)]) -> String {
    let reasons = decisions.iter().map(|(agent, decision)| one_line(&format!("{agent}: {}", decision.why)));
    text::section("Work is left that cannot start now", &text::join("\n", reasons))
}
