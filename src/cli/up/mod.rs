//! `rota up`: from a plan file to a working team, in one command.

pub mod daemon;
pub mod registry;

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::{ExitCode, Stdio};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio_util::sync::CancellationToken;

use super::progress::Progress;
use super::run::launch::{check_cli, settings_from_plan};
use super::run::{self, EXIT_IDLE};
use super::stop::Stop;
use super::{Common, Session, apply, branch, report, ui, workplace};
use crate::client::{Client, Target};
use crate::host::notice::Notifier;
use crate::host::process::shell_argv;
use crate::host::runner::Runner;
use crate::host::team::{self, End};
use crate::host::workplace::{GoalBranch, Workplace};
use crate::plan::{Launch, PlanFile};
use crate::proto::{GetStatusRequest, Outlook};
use registry::Registry;

const POLL: Duration = Duration::from_millis(20);

const ALREADY_RUNNING: &str = "Another `rota up` is running these agents. To change their commands, `rota down` first.";

#[derive(clap::Args)]
pub struct Args {
    /// A plan in TOML. Its agents' commands run in its directory
    plan: PathBuf,
    /// Exit when nothing is left to do: 0 if the goal is complete, 3 if it needs a person or a later time
    #[arg(long)]
    until_idle: bool,
    /// Leave the agents running in the background, until `rota down`
    #[arg(long)]
    detach: bool,
    /// A shell command to run when a person is needed [default: the plan's]
    #[arg(long, value_name = "COMMAND")]
    notify: Option<String>,
    /// Where a daemon that this starts listens [default: 127.0.0.1:7682, or else a free port]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
}

/// A plan that has been applied to a running daemon.
struct Up {
    args: Args,
    common: Common,
    file: PlanFile,
    client: Client,
    registry: Registry,
    progress: Arc<Progress>,
}

impl Args {
    pub async fn run(self, common: &Common) -> Result<ExitCode> {
        let file = PlanFile::load(&self.plan)?;
        common.ensure_goal_is(file.goal(), "the plan")?;
        check_commands(&file)?;
        let common = common.for_goal(file.goal());
        let session = Session::open(&common)?;
        let registry = Registry::create(&common.data_dir()?)?;
        if let Target::Local { dir, .. } = session.client.target() {
            daemon::ensure(dir, &registry, self.listen.as_deref()).await?;
        }
        let applied = apply::send(&session, &file, false).await?;
        let agents: Vec<_> = file.launches.iter().map(|launch| &*launch.agent).collect();
        let progress = Progress::new(&common, &agents, !self.detach);
        progress.say(&apply::describe(&file, &applied, false));
        if let Some(unseen) = unseen_by_agents(&session, &file, &self.plan).await? {
            progress.say(&unseen);
        }
        progress.say(&ui::invitation(&session).await?);
        if agents.is_empty() {
            progress.say("No agent in the plan has a `host` or a `command`, so none is started.");
        }
        let up = Up { args: self, common, file, client: session.client, registry, progress };
        if up.args.detach { up.detach().await } else { up.attend().await }
    }
}

impl Up {
    fn goal(&self) -> &str {
        self.file.goal()
    }

    async fn attend(&self) -> Result<ExitCode> {
        let stop = Stop::on_signal()?;
        let _entry = self.registry.enter(self.goal())?;
        let team = self.progress.show_during(&self.client, self.goal(), self.run_team(&stop.token));
        let end = tokio::select! {
            end = team => end?,
            Err(error) = daemon::keep_alive(&self.client, &self.registry) => return Err(error),
        };
        if let End::Idle(decisions) = &end
            && !decisions.is_empty()
        {
            self.progress.say(&format!("\n{}", run::why_idle(decisions)));
        }
        self.progress.say("");
        report::run(&self.common, &self.file.directory()?).await?;
        Ok(match end {
            End::Stopped if self.args.until_idle => stop.exit_code(),
            End::Stopped | End::Complete => ExitCode::SUCCESS,
            End::Idle(_) => EXIT_IDLE.into(),
        })
    }

    /// One `up` at a time runs a goal's agents. With `--until-idle` another stands by, and ends when the work does.
    async fn run_team(&self, stop: &CancellationToken) -> Result<End> {
        let mut runners = Vec::new();
        for launch in &self.file.launches {
            let mut settings = settings_from_plan(&self.common, self.goal(), &self.file, launch)?;
            // The goal has this plan's setup now, and will have that of any plan which is applied while the team runs.
            settings.workplace.setup = None;
            runners.push(Arc::new(Runner::new(&self.client, settings, self.progress.observer(), stop)));
        }
        let _team = match self.registry.try_lock_team(self.goal())? {
            Some(lock) => lock,
            None => {
                self.progress.say(ALREADY_RUNNING);
                if !self.args.until_idle {
                    return Ok(End::Stopped);
                }
                tokio::select! {
                    lock = self.wait_for_team() => lock?,
                    end = team::wait_for_idle(&self.client, &runners) => return Ok(end?),
                    () = stop.cancelled() => return Ok(End::Stopped),
                }
            }
        };
        for runner in &runners {
            runner.check_sandbox().await?;
        }
        // They all work in the plan's directory, so one of them can join for all.
        if let Some(runner) = runners.first()
            && let Some(branch) = runner.join(&self.client).await?
        {
            check_scripts_are_committed(&branch, &self.file).await?;
        }
        let finish = CancellationToken::new();
        let work = async {
            let _finish = finish.drop_guard_ref();
            if runners.is_empty() {
                self.without_agents(stop).await
            } else {
                team::run(&self.client, runners, self.args.until_idle).await
            }
        };
        let notices = async {
            if let Err(error) = self.notify(stop, finish.clone()).await {
                self.progress.say(&format!("Notices have stopped: {error:#}"));
            }
        };
        tokio::join!(work, notices).0
    }

    async fn wait_for_team(&self) -> Result<std::fs::File> {
        loop {
            if let Some(lock) = self.registry.try_lock_team(self.goal())? {
                return Ok(lock);
            }
            tokio::time::sleep(10 * POLL).await;
        }
    }

    async fn without_agents(&self, stop: &CancellationToken) -> Result<End> {
        if self.args.until_idle {
            let status = self.client.call(GetStatusRequest { goal: self.goal().to_owned() }).await?;
            return Ok(if status.outlook() == Outlook::Complete { End::Complete } else { End::Idle(Vec::new()) });
        }
        if notify_command(self.args.notify.as_deref(), Some(&self.file)).is_some() {
            stop.cancelled().await;
        }
        Ok(End::Stopped)
    }

    async fn notify(&self, stop: &CancellationToken, finish: CancellationToken) -> Result<()> {
        let Some(command) = notify_command(self.args.notify.as_deref(), Some(&self.file)) else { return Ok(()) };
        let (progress, dir) = (self.progress.clone(), self.file.directory()?);
        let warn = Arc::new(move |text: &str| progress.say(&super::output::one_line(text)));
        Ok(Notifier::new(&self.client, self.goal(), (command, dir), warn, stop).run(finish).await?)
    }

    /// Starts this command again in the background, and returns once `rota down` would find it.
    async fn detach(&self) -> Result<ExitCode> {
        if self.registry.try_lock_team(self.goal())?.is_none() {
            self.progress.say(ALREADY_RUNNING);
            return Ok(ExitCode::SUCCESS);
        }
        let log = self.registry.team_log(self.goal());
        daemon::set_aside(&log);
        let mut command = daemon::in_background(&self.common.data_dir()?, &log)?;
        command.arg("up").args(self.args.until_idle.then_some("--until-idle"));
        command.args(self.args.notify.iter().map(|notify| format!("--notify={notify}")));
        command.args(self.common.named_address().map(|address| format!("--addr={address}")));
        let mut child = command.arg(path::absolute(&self.args.plan)?).stdin(Stdio::null()).spawn()?;
        let pid = child.id().context("the background process has no id")?;
        while !self.registry.has_entered(pid) {
            match child.try_wait()? {
                Some(status) if status.code() == Some(1) => {
                    bail!("the team did not start: {}", daemon::last_words(&log))
                }
                Some(_) => break,
                None => tokio::time::sleep(POLL).await,
            }
        }
        self.progress.say(&format!(
            "Running in the background, with its output in {}.\nFollow it with `rota status --goal {goal}`, and stop it \
             with `rota down --goal {goal}`.",
            log.display(),
            goal = self.goal(),
        ));
        Ok(ExitCode::SUCCESS)
    }
}

pub fn notify_command(flag: Option<&str>, file: Option<&PlanFile>) -> Option<Vec<OsString>> {
    flag.map(shell_argv).or_else(|| Some(file?.notify.as_ref()?.iter().map(OsString::from).collect()))
}

/// A shell reports a mistyped path as a failure of the work, which would block every todo in turn.
fn check_commands(file: &PlanFile) -> Result<()> {
    let dir = file.directory()?;
    for launch in &file.launches {
        check_cli(&launch.agent, launch.cli.as_ref())?;
        if let Some(program) = script_of(launch) {
            let runnable = rustix::fs::access(dir.join(program), rustix::fs::Access::EXEC_OK);
            runnable.with_context(|| format!("agent {} cannot run {program} in {}", launch.agent, dir.display()))?;
        }
    }
    Ok(())
}

/// So would a script that was never committed, unless the setup makes it.
async fn check_scripts_are_committed(branch: &GoalBranch, file: &PlanFile) -> Result<()> {
    if !branch.worktrees.setup.is_empty() {
        return Ok(());
    }
    let is_inside = |program: &&str| !program.starts_with('/') && !program.contains("..");
    for launch in file.launches.iter().filter(|launch| launch.placement.worktree != Some(false)) {
        if let Some(program) = script_of(launch).filter(is_inside)
            && !branch.git().holds(program).await?
        {
            let name = &branch.git().name;
            bail!("agent {} runs {program} in a worktree of {name}, which lacks it; commit it first", launch.agent);
        }
    }
    Ok(())
}

/// This comes before any detaching, while the owner is still looking.
async fn unseen_by_agents(session: &Session, file: &PlanFile, plan: &Path) -> Result<Option<String>> {
    if file.launches.iter().all(|launch| launch.placement.worktree == Some(false)) {
        return Ok(None);
    }
    let workplace = Workplace { dir: file.directory()?, ..workplace::here(session.common())? };
    let Some(goal_branch) = GoalBranch::join(&session.client, file.goal(), &workplace).await? else { return Ok(None) };
    Ok(Some(branch::unseen_by_agents(goal_branch.git(), plan).await?).filter(|unseen| !unseen.is_empty()))
}

/// The path that a shell command starts with, if it plainly is one.
fn script_of(launch: &Launch) -> Option<&str> {
    let [shell, flag, line] = &launch.command[..] else { return None };
    let program = line.split_whitespace().next()?;
    let is_plain_path = program.contains('/') && program.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    (shell == "sh" && flag == "-c" && is_plain_path).then_some(program)
}
