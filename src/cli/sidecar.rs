//! `rota sidecar`: keeps timers in line with hints, and announces what needs a person.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::Write;
use std::path::{self, Path};
use std::process::ExitCode;
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;

use super::output::{self, one_line};
use super::run::launch::LaunchArgs;
use super::stop::Stop;
use super::{Common, Session, Usage, hint, up};
use crate::client::Target;
use crate::host::identity;
use crate::host::notice::Notifier;
use crate::host::process::Site;
use crate::host::sidecar::{CronJob, Crontab, Sidecar, TimerCommand, Timers};
use crate::plan::PlanFile;
use crate::proto::{Hint, json};

#[derive(clap::Args)]
pub struct Args {
    /// Keep a line in your crontab for each agent, which runs `rota run --once`
    #[arg(long)]
    crontab: bool,
    /// A shell command that sets a timer in any other scheduler. It reads the hint on standard input
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["crontab", "command"])]
    apply: Option<String>,
    /// A shell command that prints the timer's RRULE, or nothing if it has none [default: what --apply prints]
    #[arg(long, value_name = "COMMAND", requires = "apply")]
    read_back: Option<String>,
    /// A shell command to run when a person is needed [default: the plan's]
    #[arg(long, value_name = "COMMAND")]
    notify: Option<String>,
    /// Deal with the present hints and notices, and exit: 1 if a timer could not be set
    #[arg(long)]
    once: bool,
    #[command(flatten, next_help_heading = "What a crontab line runs")]
    launch: LaunchArgs,
}

impl Args {
    pub async fn run(self, common: &Common) -> Result<ExitCode> {
        let file = self.launch.from.as_deref().map(PlanFile::load).transpose()?;
        let notify = up::notify_command(self.notify.as_deref(), file.as_ref());
        if !self.crontab && self.apply.is_none() && notify.is_none() {
            bail!(Usage("say what to do: --crontab, --apply COMMAND or --notify COMMAND".into()));
        }
        let common = &common.for_goal(common.named_goal().or(file.as_ref().map(PlanFile::goal)).unwrap_or_default());
        let session = Session::in_goal(common).await?;
        let dir = file.as_ref().map_or_else(env::current_dir, PlanFile::directory)?;
        let (stop, finish) = (Stop::on_signal()?, CancellationToken::new());
        if self.once {
            finish.cancel();
        }
        let notices = async {
            let Some(command) = notify else { return Ok(()) };
            let warn = Arc::new(|text: &str| output::warn(one_line(text)));
            Ok(Notifier::new(&session.client, &session.goal(), (command, dir.clone()), warn, &stop.token)
                .run(finish)
                .await?)
        };
        let timers = async {
            let timers = self.keep_timers(common, &session, file.as_ref(), &dir);
            stop.token.run_until_cancelled(timers).await.unwrap_or(Ok(true))
        };
        let (all_applied, ()) = tokio::try_join!(timers, notices)?;
        Ok(if all_applied { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    async fn keep_timers(
        &self,
        common: &Common,
        session: &Session,
        file: Option<&PlanFile>,
        dir: &Path,
    ) -> Result<bool> {
        if let Some(apply) = self.apply.clone() {
            let (site, agents) = (Site::new(dir, &session.goal()), common.agents().map(str::to_owned).collect());
            let command = TimerCommand { site, agents, apply, read_back: self.read_back.clone() };
            self.follow(common, session, command).await
        } else if self.crontab {
            self.follow(common, session, self.crontab(common, session, file, dir).await?).await
        } else {
            Ok(true)
        }
    }

    async fn follow(&self, common: &Common, session: &Session, timers: impl Timers) -> Result<bool> {
        let report = |hint: &Hint, applied: &Result<()>| match applied {
            Ok(()) if common.json => _ = json::to_json(hint).map(output::print),
            Ok(()) => {
                let every = hint.interval.map(|interval| format!(", every {interval}")).unwrap_or_default();
                let _ = output::print(one_line(&format!("{}: {}{every}", hint.agent, hint::action(hint))));
            }
            Err(error) => output::warn(one_line(&format!("{}: the timer was not set: {error:#}", hint.agent))),
        };
        Sidecar::new(&session.client, &session.goal(), timers, report).run(self.once).await
    }

    async fn crontab(
        &self,
        common: &Common,
        session: &Session,
        file: Option<&PlanFile>,
        dir: &Path,
    ) -> Result<Crontab> {
        let mut agents: Vec<_> = common.agents().collect();
        if let Some(file) = file {
            let launched: Vec<_> = file.launches.iter().map(|launch| &*launch.agent).collect();
            if let Some(agent) = agents.iter().find(|agent| !launched.contains(agent)) {
                bail!("the plan gives {agent} no command");
            }
            agents = if agents.is_empty() { launched } else { agents };
        }
        if agents.is_empty() || (file.is_none() && !self.launch.names_a_program()) {
            bail!(Usage("--crontab needs --from PLAN with an agent's command in it, or --agent A -- COMMAND".into()));
        }
        let (data, goal) = (common.data_dir()?, session.goal());
        let settings = environment(session, data.path(), dir).await?;
        data.create()?;
        let mut jobs = HashMap::new();
        for agent in agents {
            let environment = data.path().join("timers").join(format!("{goal}@{agent}.sh"));
            write_private(&environment, &settings)
                .with_context(|| format!("cannot write {}", environment.display()))?;
            jobs.insert(agent.to_owned(), CronJob { environment, argv: self.run_once(&goal, agent)? });
        }
        let daemon = hex::encode(&Sha256::digest(fs::canonicalize(data.path())?.as_os_str().as_encoded_bytes())[..4]);
        let lock_file = env::home_dir().context("there is no home directory")?.join(".cache/rota/crontab.lock");
        Crontab::new(&format!("{daemon}:{goal}"), jobs, lock_file)
    }

    fn run_once(&self, goal: &str, agent: &str) -> Result<Vec<String>> {
        let LaunchArgs { from, host, ttl, plans, capability, workplace, command } = &self.launch;
        let mut argv = vec![utf8(env::current_exe()?)?, "run".into(), "--once".into()];
        argv.extend([format!("--goal={goal}"), format!("--agent={agent}")]);
        argv.extend(host.map(|adapter| format!("--host={}", adapter.name)));
        argv.extend(ttl.map(|ttl| format!("--ttl={}ms", ttl.millis())));
        argv.extend(plans.then(|| "--plans".to_owned()));
        argv.extend(capability.iter().map(|name| format!("--capability={name}")));
        argv.extend(workplace.flags());
        match from {
            Some(plan) => argv.push(format!("--from={}", utf8(path::absolute(plan)?)?)),
            None => {
                argv.push("--".into());
                argv.extend(command.iter().map(utf8).collect::<Result<Vec<_>>>()?);
            }
        }
        Ok(argv)
    }
}

/// Cron gives a command next to no environment. A token that can run turns is handed on; without one, the timer acts
/// as the data directory's owner.
async fn environment(session: &Session, data: &Path, dir: &Path) -> Result<String> {
    let may_attest = identity::token(&session.client).await?.may_attest();
    let mut variables = vec![("PATH", env::var("PATH")?), ("ROTA_DATA", utf8(data)?)];
    match (session.client.target().clone(), may_attest) {
        (Target::Address { address, token }, true) => variables.extend([("ROTA_ADDR", address), ("ROTA_TOKEN", token)]),
        (Target::Address { .. }, false) => bail!("FORBIDDEN: with --addr, the timer needs a host token to run turns"),
        (Target::Local { token, .. }, true) => variables.extend(token.map(|token| ("ROTA_TOKEN", token))),
        (Target::Local { .. }, false) => {}
    }
    let mut script = String::new();
    for (name, value) in variables {
        script += &format!("export {name}={}\n", shlex::try_quote(&value)?);
    }
    Ok(script + &format!("cd {}\n", shlex::try_quote(&utf8(dir)?)?))
}

/// A temporary file has mode 0600, and the rename keeps cron from reading half of it.
fn write_private(path: &Path, text: &str) -> Result<()> {
    let dir = path.parent().context("a file has a directory")?;
    fs::create_dir_all(dir)?;
    let mut file = tempfile::NamedTempFile::new_in(dir)?;
    file.write_all(text.as_bytes())?;
    file.persist(path)?;
    Ok(())
}

fn utf8(text: impl AsRef<OsStr>) -> Result<String> {
    let text = text.as_ref();
    Ok(text.to_str().with_context(|| format!("a crontab cannot hold {text:?}, which is not UTF-8"))?.to_owned())
}
