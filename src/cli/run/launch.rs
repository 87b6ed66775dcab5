//! How to run an agent: a runner's settings, from flags or from a plan.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::cli::workplace::{self, WorktreeArgs};
use crate::cli::{Common, Session, Usage, flags};
use crate::host::agent::{ADAPTERS, Adapter, AgentCli};
use crate::host::runner::Settings;
use crate::host::{identity, programs};
use crate::plan::{Launch, PlanFile};
use crate::proto::Duration;

#[derive(clap::Args)]
pub struct LaunchArgs {
    /// Take the agent's command and settings from a plan, and run in its directory
    #[arg(long, value_name = "PLAN", conflicts_with_all = ["host", "ttl", "worktree", "no_worktree", "setup", "confine", "unconfined", "plans", "capability", "command"])]
    pub from: Option<PathBuf>,
    /// The agent CLI that takes each turn. Words after `--` are added to its arguments, or for `acp` and `text` are its command
    #[arg(long, ignore_case = true, value_parser = adapter())]
    pub host: Option<&'static Adapter>,
    /// How long a lease outlives a runner that has gone silent [default: 60s]
    #[arg(long, value_name = "DURATION", value_parser = flags::duration)]
    pub ttl: Option<Duration>,
    /// The command can plan, so it is also handed obligations such as a replan
    #[arg(long)]
    pub plans: bool,
    /// Something that this host can do [default: what the agent is registered with]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub capability: Vec<String>,
    #[command(flatten)]
    pub workplace: WorktreeArgs,
    /// The command for each turn. It reads the contract on standard input
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
}

fn adapter() -> impl TypedValueParser<Value = &'static Adapter> {
    PossibleValuesParser::new(ADAPTERS.map(|adapter| adapter.name)).try_map(|name| Adapter::named(&name))
}

impl LaunchArgs {
    pub fn names_a_program(&self) -> bool {
        self.host.is_some() || !self.command.is_empty()
    }

    pub(super) async fn settings(self, common: &Common, agent: String) -> Result<Settings> {
        if let Some(path) = &self.from {
            let file = PlanFile::load(path)?;
            let launch = file.launches.iter().find(|launch| launch.agent == agent);
            let launch = launch.with_context(|| format!("{} gives {agent} no command", path.display()))?;
            return settings_from_plan(common, common.named_goal().unwrap_or(file.goal()), &file, launch);
        }
        let session = Session::in_goal(common).await?;
        // The daemon refuses an agent that is not registered, and says what to do about it.
        let mut host = identity::registered_host(&session.client, &session.goal(), &agent).await?.unwrap_or_default();
        host.worker = !self.plans && self.host.is_none();
        host.reports_no_cost = self.host.map_or(host.reports_no_cost, |adapter| !adapter.reports_cost);
        if !self.capability.is_empty() {
            host.capabilities = self.capability;
        }
        let cli = self.host.map(AgentCli::new);
        let placement = self.workplace.into();
        check_cli(&agent, cli.as_ref())?;
        let program = self.host.and_then(Adapter::program_name);
        if let Some(adapter) = self.host
            && program.is_none()
            && self.command.is_empty()
        {
            bail!(Usage(format!("--host {} needs the agent's command after `--`", adapter.name)));
        }
        let goal = session.goal();
        Ok(Settings {
            log_dir: log_dir(common, &goal, &agent)?,
            command: program.map(OsString::from).into_iter().chain(self.command).collect(),
            workplace: workplace::for_runner(common, std::env::current_dir()?, placement, cli.as_ref())?,
            scratch_dir: common.data_dir()?.path().join("tmp"),
            ttl: self.ttl,
            tier: None,
            goal,
            agent,
            host,
            cli,
        })
    }
}

pub fn settings_from_plan(common: &Common, goal: &str, file: &PlanFile, launch: &Launch) -> Result<Settings> {
    let Launch { agent, command, cli, host, ttl, placement } = launch.clone();
    check_cli(&agent, cli.as_ref())?;
    Ok(Settings {
        goal: goal.to_owned(),
        tier: file.plan.agents.iter().find(|planned| planned.id == agent).and_then(|planned| planned.tier),
        log_dir: log_dir(common, goal, &agent)?,
        command: command.into_iter().map(OsString::from).collect(),
        workplace: workplace::for_runner(common, file.directory()?, placement, cli.as_ref())?,
        scratch_dir: common.data_dir()?.path().join("tmp"),
        agent,
        host,
        cli,
        ttl,
    })
}

/// Finds out before any turn begins, or a model is paid.
pub fn check_cli(agent: &str, cli: Option<&AgentCli>) -> Result<()> {
    if let Some(program) = cli.and_then(|cli| cli.adapter.program_name())
        && programs::find(program.as_ref(), &programs::search_path()).is_none()
    {
        bail!("agent {agent} cannot start: `{program}` is not on PATH");
    }
    Ok(())
}

/// No id has an `@`.
fn log_dir(common: &Common, goal: &str, agent: &str) -> Result<PathBuf> {
    Ok(common.data_dir()?.path().join("logs").join(format!("{goal}@{agent}")))
}
