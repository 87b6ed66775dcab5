//! Runs commands so that none outlives its turn, its lease or its runner.
//!
//! Each command is the child of a guard: this same program, started as `rota guard`. The runner tells the guard until
//! when the lease is proven, and the guard does the rest, so a runner that is frozen or killed leaves nothing running.

pub mod guard;
mod output;
mod session;

use std::ffi::OsString;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::time::Duration;
use std::{fmt, future, io};

use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::process::{Child, Command};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::Halt;
use super::confine::Confinement;
use super::log::Log;
use crate::client::{LeaseKeeper, Proof, Uptime};
use crate::proto::Contract;
use guard::{Exit, Order};
pub use output::Output;
use output::{Listen, Pipes};

/// What a command must not inherit from the runner, which may itself run as the owner or inside a turn.
const PRIVATE_VARIABLES: [&str; 10] = [
    "ROTA_TOKEN",
    "ROTA_DATA",
    "ROTA_ADDR",
    "ROTA_GOAL",
    "ROTA_AGENT",
    "ROTA_TODO",
    "ROTA_TURN",
    "ROTA_EPOCH",
    "ROTA_RESULT",
    "ROTA_REPAIR",
];

/// The guard needs a moment to wake, so it suspends a command this long before the proof runs out.
const SUSPEND_MARGIN: Duration = Duration::from_millis(100);

/// One command to run.
#[derive(Default)]
pub struct Job {
    pub argv: Vec<OsString>,
    pub variables: Vec<(&'static str, OsString)>,
    pub input: String,
    pub timeout: Duration,
    /// Keeps standard output apart, at the price of its exact order among the lines of standard error.
    pub reads_stdout: bool,
    /// A directory for the guard to remove if the runner dies.
    pub scratch: Option<PathBuf>,
    /// It may run an agent's code, so the site's confinement applies.
    pub confined: bool,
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
            Self::TimedOut(limit) => write!(f, "timed out after {}", humantime::format_duration(*limit)),
            Self::Silent(limit) => write!(f, "was stopped after {} of silence", humantime::format_duration(*limit)),
        }
    }
}

pub struct Finished {
    pub ending: Ending,
    pub output: Output,
}

impl Finished {
    /// How it ended, and its last words.
    pub fn explain(&self) -> String {
        self.explain_with(self.output.tail(300))
    }

    /// With enough of its output to show the cause, which an installer prints well before its end.
    pub fn explain_at_length(&self) -> String {
        self.explain_with(self.output.both_ends(1500))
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
        let (mut guard, mut line, mut pipes, _tmp) = match self.start_guard(&job) {
            Ok(started) => started,
            Err(error) => {
                let ending = Ending::Exited(Exit::NotStarted(error.to_string()));
                return Ok(Finished { ending, output: Output::default() });
            }
        };
        pipes.listen = job.listen.take();
        let (silence, silent) = (job.silence, CancellationToken::new());
        let ending = tokio::select! {
            ending = steer(&mut line, self.leash.clone(), &silent, job) => ending,
            never = pipes.copy_to(&mut self.log, silence, &silent) => match never {},
        };
        let _ = guard.wait().await;
        let output = pipes.finish(&mut self.log);
        Ok(Finished { ending: ending?, output })
    }

    /// Also gives a confined command's temporary directory, which no other command sees.
    fn start_guard(&self, job: &Job) -> io::Result<(Child, UnixStream, Pipes, Option<TempDir>)> {
        let confinement = if job.confined { self.confinement.as_ref() } else { None };
        let tmp = confinement.map(|_| tempfile::Builder::new().prefix("rota-").tempdir()).transpose()?;
        let scratch = tmp.as_ref().map(TempDir::path).or(job.scratch.as_deref());
        let (line, guards_line) = std::os::unix::net::UnixStream::pair()?;
        line.set_nonblocking(true)?;
        let (pipes, stdout, stderr) = Pipes::open(job.reads_stdout)?;

        let mut command = Command::new(this_program()?);
        command.arg0("rota").arg("guard").args(scratch.iter().flat_map(|dir| ["--scratch".as_ref(), dir.as_os_str()]));
        command.arg("--").current_dir(&self.dir);
        match confinement.zip(tmp.as_ref()) {
            Some((confinement, tmp)) => command.arg(this_program()?).args(confinement.wrap(&job.argv, tmp.path())),
            None => command.args(&job.argv),
        };
        for name in PRIVATE_VARIABLES {
            command.env_remove(name);
        }
        for (name, value) in &self.overrides {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.envs(self.variables.iter().chain(&job.variables).map(|(name, value)| (name, value)));
        let guard = command.stdin(OwnedFd::from(guards_line)).stdout(stdout).stderr(stderr).spawn()?;
        Ok((guard, UnixStream::from_std(line)?, pipes, tmp))
    }
}

/// On Linux this works even after an upgrade has replaced the file.
fn this_program() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

/// Passes the leash on to the guard until the guard reports.
async fn steer(
    line: &mut UnixStream,
    mut leash: Leash,
    silent: &CancellationToken,
    job: Job,
) -> Result<Ending, Interrupted> {
    let Job { input, timeout, silence, .. } = job;
    let (mut reports, mut orders) = line.split();
    // If the guard is gone, a write fails and the read says so.
    let _ = orders.write_all(&Order::Input(input).to_line()).await;
    let mut report = Vec::new();
    let mut cut_short = None;
    let mut limit = std::pin::pin!(tokio::time::sleep(timeout));
    let mut order = match &mut leash.proof {
        Some(proof) => order_for(&proof.borrow_and_update()),
        None => Some(Order::RunUntil(Duration::MAX)),
    };
    let mut killed = false;
    loop {
        if let Some(order) = order.take() {
            let _ = orders.write_all(&order.to_line()).await;
        }
        tokio::select! {
            read = reports.read_buf(&mut report) => if !read.is_ok_and(|bytes| bytes > 0) { break },
            proof = next_proof(&mut leash.proof) => order = order_for(&proof),
            () = &mut limit, if cut_short.is_none() => {
                (cut_short, order) = (Some(Ok(Ending::TimedOut(timeout))), Some(Order::Stop));
            }
            () = silent.cancelled(), if cut_short.is_none() => {
                (cut_short, order) = (Some(Ok(Ending::Silent(silence.unwrap_or_default()))), Some(Order::Stop));
            }
            () = leash.stop.cancelled(), if cut_short.is_none() => {
                (cut_short, order) = (Some(Err(Interrupted)), Some(Order::Stop));
            }
            () = leash.lost.cancelled(), if !killed => {
                (cut_short, order, killed) = (Some(Err(Interrupted)), Some(Order::Kill), true);
            }
        }
    }
    // Ctrl-C also reaches a guard that has not yet left the terminal's process group.
    let unreported = || if leash.stop.is_cancelled() { Err(Interrupted) } else { Ok(Exit::GuardDied) };
    cut_short.unwrap_or_else(|| serde_json::from_slice(&report).or_else(|_| unreported()).map(Ending::Exited))
}

fn order_for(proof: &Proof) -> Option<Order> {
    match proof {
        Proof::Pending => None,
        Proof::Until(Uptime(until)) => Some(Order::RunUntil(until.saturating_sub(SUSPEND_MARGIN))),
        Proof::Lost(_) => Some(Order::RunUntil(Duration::ZERO)),
    }
}

async fn next_proof(proof: &mut Option<watch::Receiver<Proof>>) -> Proof {
    if let Some(proof) = proof
        && proof.changed().await.is_ok()
    {
        return proof.borrow_and_update().clone();
    }
    future::pending().await
}
