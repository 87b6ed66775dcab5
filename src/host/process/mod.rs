//! Runs commands so that none outlives its turn, its lease or its runner.
//!
//! Each command is the child of a guard: this same program, started as `rota guard`. The runner tells the guard until
//! when the lease is proven, and the guard does the rest, so a runner that is frozen or killed leaves nothing running.

mod environment;
pub mod guard;
mod output;
mod ports;
mod secrets;
mod session;
mod steering;
mod table;

use std::ffi::OsString;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use tokio::net::UnixStream;
use tokio::process::{Child, Command};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub use self::environment::RunEnvironment;
use self::guard::{Exit, Preparation};
pub use self::output::Output;
use self::output::{Listen, Pipes};
use self::ports::PortBlock;
pub use self::secrets::Secrets;
use self::steering::steer;
#[cfg(target_os = "linux")]
pub(super) use self::table::{descendants, is_descendant};
use super::Halt;
use super::log::Log;
use super::sandbox::{Confinement, Refusals};
use crate::client::{LeaseKeeper, Proof};
use crate::proto::Contract;

/// Every process of one run inherits it, and can be found by it once its parent is gone.
const RUN_VARIABLE: &str = "ROTA_RUN";

/// One command to run.
#[derive(Default)]
pub struct Job {
    pub argv: Vec<OsString>,
    pub variables: Vec<(&'static str, OsString)>,
    pub input: String,
    pub timeout: Duration,
    /// Keeps standard output apart, at the price of its exact order among the lines of standard error.
    pub reads_stdout: bool,
    /// From [`Site::prepare`], for a job that must know it beforehand.
    pub environment: Option<Arc<RunEnvironment>>,
    /// One more directory for the guard to remove if the runner dies.
    pub scratch: Option<PathBuf>,
    /// It is the owner's own, and may leave a server or a browser running.
    pub spares_daemons: bool,
    /// It is asked to end with SIGINT, and not SIGTERM.
    pub stops_on_interrupt: bool,
    /// Ends it when it has printed nothing for this long.
    pub silence: Option<Duration>,
    /// Is given standard output as it comes, if the job reads it.
    pub listen: Option<Listen>,
}

impl Job {
    pub fn shell(command: &str, timeout: Duration) -> Self {
        Self { argv: shell_argv(command), timeout, ..Self::default() }
    }
}

pub fn shell_argv(command: &str) -> Vec<OsString> {
    ["/bin/sh", "-c", "--", command].map(OsString::from).into()
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Exited(Exit),
    TimedOut(Duration),
    Silent(Duration),
}

impl Ending {
    pub fn code(&self) -> Option<i32> {
        match self {
            Self::Exited(Exit::Code(code)) => Some(*code),
            _ => None,
        }
    }

    pub fn succeeded(&self) -> bool {
        self.code() == Some(0)
    }
}

/// Follows a subject, as in "the check timed out after 30m".
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(Exit::Code(code)) => write!(f, "exited with {code}"),
            Self::Exited(Exit::Signal(signal)) => write!(f, "was killed by signal {signal}"),
            Self::Exited(Exit::NotStarted(why)) => write!(f, "could not be started: {why}"),
            Self::Exited(Exit::GuardDied) => write!(f, "was ended because its guard process died"),
            Self::Exited(Exit::RunnerFroze) => write!(f, "was ended because its runner was frozen"),
            Self::TimedOut(limit) => write!(f, "timed out after {}", humantime::format_duration(*limit)),
            Self::Silent(limit) => write!(f, "was stopped after {} of silence", humantime::format_duration(*limit)),
        }
    }
}

pub struct Finished {
    pub ending: Ending,
    pub output: Output,
    /// A sentence for each thing that the sandbox refused it, with the key that grants that.
    pub refusals: Vec<String>,
}

impl Finished {
    /// How it ended, and its last words.
    pub fn explain(&self) -> String {
        self.explain_with(self.output.tail(300))
    }

    /// With enough of its output to show the cause, which an installer prints well before its end.
    pub fn explain_at_length(&self) -> String {
        [vec![self.explain_with(self.output.both_ends(1500))], self.refusals.clone()].concat().join("\n")
    }

    fn explain_with(&self, output: String) -> String {
        match output {
            tail if tail.is_empty() => self.ending.to_string(),
            tail => format!("{}: {tail}", self.ending),
        }
    }
}

/// The leash cut a command short. All its processes are gone.
#[derive(Debug, thiserror::Error)]
#[error("the command was interrupted")]
pub struct Interrupted;

/// What may hold a command back or end it. The default never does.
#[derive(Clone, Default)]
pub struct Leash {
    /// The command runs only while this proves a lease.
    pub proof: Option<watch::Receiver<Proof>>,
    /// Asks it to end, and gives it a moment to do so.
    pub stop: CancellationToken,
    /// Kills it at once: its right to write is gone.
    pub lost: CancellationToken,
}

impl Leash {
    /// Runs commands only while the keeper proves its lease, and kills them when that is lost.
    pub fn held_by(keeper: &LeaseKeeper) -> Self {
        let leash = Self { proof: Some(keeper.proof()), ..Self::default() };
        let mut proof = keeper.proof();
        let lost = leash.lost.clone();
        // The task ends with the keeper.
        tokio::spawn(async move {
            if proof.wait_for(|proof| matches!(proof, Proof::Lost(_))).await.is_ok() {
                lost.cancel();
            }
        });
        leash
    }

    /// Gives up on `step` when a command would be ended.
    pub async fn unless_pulled<T>(&self, step: impl Future<Output = T>) -> Result<T, Interrupted> {
        self.stop.run_until_cancelled(self.lost.run_until_cancelled(step)).await.flatten().ok_or(Interrupted)
    }
}

/// Where commands run, and for whom.
pub struct Site {
    pub dir: PathBuf,
    pub leash: Leash,
    pub confinement: Option<Confinement>,
    pub(super) log: Log,
    variables: Vec<(&'static str, OsString)>,
    /// Changes to the inherited variables, for commands in a worktree. `None` removes one.
    pub(super) overrides: Vec<(&'static str, Option<OsString>)>,
    /// Taken for its first command, and kept for the rest.
    ports: Option<PortBlock>,
}

impl Site {
    pub fn new(dir: impl Into<PathBuf>, goal: &str) -> Self {
        Self {
            dir: dir.into(),
            leash: Leash::default(),
            confinement: None,
            log: Log::default(),
            variables: vec![("ROTA_GOAL", goal.into())],
            overrides: Vec::new(),
            ports: None,
        }
    }

    /// For work on a todo outside any turn.
    pub fn for_todo(dir: impl Into<PathBuf>, goal: &str, todo: &str) -> Self {
        let mut site = Self::new(dir, goal);
        // With any `ROTA_TURN`, the command line does not fall back to the owner's token.
        site.variables.extend([("ROTA_TODO", todo.into()), ("ROTA_TURN", "none".into())]);
        site
    }

    pub fn for_turn(dir: impl Into<PathBuf>, contract: &Contract) -> Self {
        let mut site = Self::new(dir, &contract.goal);
        site.variables.extend([
            ("ROTA_AGENT", (&contract.agent).into()),
            ("ROTA_TODO", (&contract.todo).into()),
            ("ROTA_TURN", (&contract.turn).into()),
            ("ROTA_EPOCH", contract.epoch().to_string().into()),
        ]);
        site
    }

    /// Gives up on `step` when a command would be ended.
    pub async fn unless_halted<T>(&self, step: impl Future<Output = T>) -> Result<T, Halt> {
        self.leash.unless_pulled(step).await.map_err(|Interrupted| Halt::of(&self.leash))
    }

    pub async fn run_or_halt(&mut self, job: Job) -> Result<Finished, Halt> {
        self.run(job).await.map_err(|Interrupted| Halt::of(&self.leash))
    }

    /// Returns once every process that the command started is gone. Dropping the future kills them too.
    pub async fn run(&mut self, mut job: Job) -> Result<Finished, Interrupted> {
        if self.leash.stop.is_cancelled() || self.leash.lost.is_cancelled() {
            return Err(Interrupted);
        }
        let StartedGuard { mut process, mut line, mut pipes, environment } = match self.start_guard(&mut job) {
            Ok(started) => started,
            Err(error) => {
                let ending = Ending::Exited(Exit::NotStarted(error.to_string()));
                return Ok(Finished { ending, output: Output::default(), refusals: Vec::new() });
            }
        };
        let jobs_variables = job.variables.into_iter().map(|(name, value)| (name.into(), value));
        let preparation = Preparation {
            input: std::mem::take(&mut job.input),
            dir: std::path::absolute(&self.dir).unwrap_or_default().into(),
            variables: environment.variables.clone().into_iter().chain(jobs_variables).collect(),
            policies: environment.enclosure.as_ref().map(|enclosure| enclosure.policies.clone()),
            spares_daemons: job.spares_daemons,
            stops_on_interrupt: job.stops_on_interrupt,
        };
        let silent = CancellationToken::new();
        let ending = tokio::select! {
            ending = steer(&mut line, self.leash.clone(), &silent, preparation, job.timeout, job.silence) => ending,
            never = pipes.copy_to(&mut self.log, job.silence, &silent) => match never {},
        };
        let _ = process.wait().await;
        let (output, refusals) = pipes.finish(&mut self.log);
        Ok(Finished { ending: ending?, output, refusals })
    }

    fn start_guard(&mut self, job: &mut Job) -> io::Result<StartedGuard> {
        let environment = match job.environment.take() {
            Some(environment) => environment,
            None => Arc::new(self.prepare(&[], None)?),
        };
        let (line, guards_line) = std::os::unix::net::UnixStream::pair()?;
        line.set_nonblocking(true)?;
        let (mut pipes, stdout, stderr) = Pipes::open(job.reads_stdout, &environment.secrets)?;
        pipes.listen = job.listen.take();
        let sandbox = environment.enclosure.as_ref().filter(|enclosure| !enclosure.policies.commands.only_hides);
        pipes.refusals = sandbox.map(Refusals::of);

        let mut command = Command::new(this_program()?);
        command.arg0("rota").arg("guard");
        for dir in job.scratch.iter().chain([&environment.dir]) {
            command.arg("--scratch").arg(dir);
        }
        command.arg("--").args(&job.argv).current_dir("/").env(RUN_VARIABLE, &environment.dir).env_remove("ROTA_TOKEN");
        let process = command.stdin(OwnedFd::from(guards_line)).stdout(stdout).stderr(stderr).spawn()?;
        Ok(StartedGuard { process, line: UnixStream::from_std(line)?, pipes, environment })
    }
}

struct StartedGuard {
    process: Child,
    line: UnixStream,
    pipes: Pipes,
    environment: Arc<RunEnvironment>,
}

/// On Linux this works even after an upgrade has replaced the file.
fn this_program() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}
