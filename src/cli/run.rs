//! `rota run`: one agent's turns, each a run of a command.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::output::{self, one_line};
use super::progress::Progress;
use super::stop::Stop;
use super::worktree::{self, WorktreeArgs};
use super::{Common, Session, Usage, status, text};
use crate::client::Client;
use crate::host::agent::{ADAPTERS, Adapter, AgentCli};
use crate::host::confine;
use crate::host::runner::{Runner, Settings};
use crate::host::team::{self, End};
use crate::plan::{Launch, PlanFile, parse_duration};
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

// How to run an agent: as a plan says, or by these flags.
#[derive(clap::Args)]
pub struct LaunchArgs {
    /// Take the agent's command and settings from a plan, and run in its directory
    #[arg(long, value_name = "PLAN", conflicts_with_all = ["host", "ttl", "worktree", "no_worktree", "setup", "plans", "capability", "command"])]
    pub from: Option<PathBuf>,
    /// The agent CLI that takes each turn. Words after `--` are added to its arguments
    #[arg(long, ignore_case = true, value_parser = adapter())]
    pub host: Option<&'static Adapter>,
    /// How long a lease outlives a runner that has gone silent [default: 60s]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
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

impl LaunchArgs {
    pub fn names_a_program(&self) -> bool {
        self.host.is_some() || !self.command.is_empty()
    }

    async fn settings(self, common: &Common, agent: String) -> Result<Settings> {
        if let Some(path) = &self.from {
            let file = PlanFile::load(path)?;
            let launch = file.launches.iter().find(|launch| launch.agent == agent);
            let launch = launch.with_context(|| format!("{} gives {agent} no command", path.display()))?;
            return settings_from_plan(common, common.named_goal().unwrap_or(goal_of(&file)), path, launch).await;
        }
        let session = Session::in_goal(common).await?;
        let mut host = registered_host(&session, &agent).await?;
        host.worker = !self.plans && self.host.is_none();
        host.reports_no_cost = self.host.map_or(host.reports_no_cost, |adapter| !adapter.reports_cost);
        if !self.capability.is_empty() {
            host.capabilities = self.capability;
        }
        let (goal, dir) = (session.goal(), std::env::current_dir()?);
        let log_dir = log_dir(common, &goal, &agent)?;
        let (cli, private_dirs) = (self.host.map(AgentCli::new), common.private_dirs()?);
        check_cli(&agent, cli.as_ref())?;
        let command = self.host.map(|adapter| adapter.name.into()).into_iter().chain(self.command).collect();
        let worktrees = worktree::open(common, &goal, &dir, self.workplace.into(), cli.is_some()).await?;
        Ok(Settings { goal, agent, host, command, cli, private_dirs, dir, worktrees, ttl: self.ttl, log_dir })
    }
}

/// `--agent`, or else the token's only one.
async fn agent(common: &Common, client: &Client) -> Result<String> {
    let named = common.agent()?;
    let token = client.call(GetDaemonRequest {}).await?.token.unwrap_or_default();
    if !matches!(token.role(), Role::Owner | Role::Host) {
        bail!("FORBIDDEN: a runner attests checks, so it needs a host token: `rota token issue --role host --agent A`");
    }
    match &token.agents[..] {
        _ if !named.is_empty() => Ok(named),
        [only] => Ok(only.clone()),
        _ => bail!(Usage("choose the agent with --agent or ROTA_AGENT".into())),
    }
}

/// The daemon refuses an agent that is not registered, and says what to do about it.
async fn registered_host(session: &Session, agent: &str) -> Result<Host> {
    let agents = session.client.list(ListAgentsRequest { goal: session.goal(), page: None }).await?;
    let registered = agents.into_iter().filter_map(|status| status.agent).find(|registered| registered.id == agent);
    Ok(registered.and_then(|agent| agent.host).unwrap_or_default())
}

pub fn goal_of(file: &PlanFile) -> &str {
    file.plan.goal.as_ref().map_or("", |goal| &goal.id)
}

pub fn directory_of(plan: &Path) -> Result<PathBuf> {
    Ok(path::absolute(plan)?.parent().context("a plan is a file")?.to_owned())
}

pub async fn settings_from_plan(common: &Common, goal: &str, plan: &Path, launch: &Launch) -> Result<Settings> {
    let Launch { agent, command, cli, host, ttl, workplace } = launch.clone();
    check_cli(&agent, cli.as_ref())?;
    let (command, log_dir) = (command.into_iter().map(OsString::from).collect(), log_dir(common, goal, &agent)?);
    let (goal, dir, private_dirs) = (goal.to_owned(), directory_of(plan)?, common.private_dirs()?);
    let worktrees = worktree::open(common, &goal, &dir, workplace, cli.is_some()).await?;
    Ok(Settings { goal, agent, host, command, cli, private_dirs, dir, worktrees, ttl, log_dir })
}

/// Finds out before any turn begins, or a model is paid.
pub fn check_cli(agent: &str, cli: Option<&AgentCli>) -> Result<()> {
    let Some(cli) = cli else { return Ok(()) };
    if !cli.adapter.is_on_path() {
        bail!("agent {agent} cannot start: `{}` is not on PATH", cli.adapter.name);
    }
    if cli.confine && !confine::is_possible() {
        bail!(
            "agent {agent} cannot start: confining its checks needs Linux 6.2 or later with Landlock. To run them with \
             all your rights, write `confine = false` under its [[agent]] in a plan"
        );
    }
    Ok(())
}

/// No id has an `@`.
fn log_dir(common: &Common, goal: &str, agent: &str) -> Result<PathBuf> {
    Ok(common.data_dir()?.path().join("logs").join(format!("{goal}@{agent}")))
}

pub fn why_idle(decisions: &[(String, Decision)]) -> String {
    let reasons = decisions.iter().map(|(agent, decision)| one_line(&format!("{agent}: {}", decision.why)));
    text::section("Work is left that cannot start now", &text::join("\n", reasons))
}
