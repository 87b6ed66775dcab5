//! The process between a runner and its command. Its standard input is a socket to the runner, which carries orders
//! in and one report out. The command is started only once the guard is listening, so it is never unguarded.

use std::ffi::OsString;
use std::io::{self, BufRead, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, WaitOptions};
use serde::{Deserialize, Serialize};

use super::session::{self, Session};
use crate::client::Uptime;
use crate::host::sandbox::{self, Policies};
use crate::host::worktree;

/// Timers stand still while the machine sleeps, so the clock is read this often.
const TICK: Duration = Duration::from_millis(50);

/// Between being asked to end and SIGKILL.
const GRACE: Duration = Duration::from_secs(2);

/// How often a runner says that it is awake, and how long a suspended command waits for one that does not.
pub(super) const HEARTBEAT: Duration = Duration::from_secs(1);
const LONGEST_WAIT_FOR_RUNNER: Duration = Duration::from_secs(5);

const QUEUED_EVENTS: usize = 64;

#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    /// It comes first.
    Prepare(Box<Preparation>),
    /// The command may run until this uptime, and is suspended after it.
    RunUntil(Duration),
    Heartbeat,
    Stop,
    Kill,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Preparation {
    /// What the command reads on standard input.
    pub input: String,
    /// The guard itself starts with neither, since with those it could load a library that an agent wrote.
    pub dir: OsString,
    pub variables: Vec<(OsString, OsString)>,
    pub policies: Option<Policies>,
    pub spares_daemons: bool,
    pub stops_on_interrupt: bool,
}

impl Order {
    pub fn to_line(&self) -> Vec<u8> {
        let mut line = serde_json::to_vec(self).unwrap_or_default();
        line.push(b'\n');
        line
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    NotStarted(String),
    GuardDied,
    RunnerFroze,
}

enum Event {
    Order(Order),
    RunnerDied,
    Exited(Exit),
}

/// The whole life of a guard process. It removes `scratch` if the runner has died.
pub fn main(argv: &[OsString], scratch: &[PathBuf]) -> io::Result<()> {
    let (sender, events) = mpsc::sync_channel(QUEUED_EVENTS);
    listen(sender.clone());
    let exit = guard(argv, sender, &events).unwrap_or_else(|error| Exit::NotStarted(format!("{error:#}")));
    let mut line = fs::File::from(io::stdin().as_fd().try_clone_to_owned()?);
    if line.write_all(&serde_json::to_vec(&exit)?).is_err() {
        scratch.iter().try_for_each(|dir| worktree::remove_all(dir))?;
    }
    Ok(())
}

fn listen(events: SyncSender<Event>) {
    thread::spawn(move || {
        let orders = io::stdin().lock().lines().map_while(|line| serde_json::from_str(&line.ok()?).ok());
        let _ = orders.map(Event::Order).chain([Event::RunnerDied]).try_for_each(|event| events.send(event).ok());
    });
}

fn guard(argv: &[OsString], sender: SyncSender<Event>, events: &Receiver<Event>) -> Result<Exit> {
    let (program, arguments) = argv.split_first().context("the command is empty")?;
    let session_id = session::leave_terminal()?;
    let Ok(Event::Order(Order::Prepare(preparation))) = events.recv() else { bail!("it was stopped first") };
    let Preparation { input, dir, variables, policies, spares_daemons, stops_on_interrupt } = *preparation;
    let session = Session::begin(session_id, spares_daemons)?;
    let until = wait_for_lease(events)?;

    let mut command = Command::new(program);
    command.args(arguments);
    let group = session.group().as_raw_pid();
    let start = |command: &mut Command| {
        command.current_dir(dir).env_clear().envs(variables).stdin(Stdio::piped()).process_group(group).spawn()
    };
    let spawned = match &policies {
        Some(policies) => sandbox::spawn(policies, command, start),
        None => start(&mut command).map_err(Into::into),
    };
    let mut child = spawned.with_context(|| program.display().to_string())?;
    if let Some(mut stdin) = child.stdin.take() {
        // A command need not read its input.
        thread::spawn(move || stdin.write_all(input.as_bytes()));
    }
    let command = Pid::from_child(&child);
    reap(command, sender);
    let ask_to_end = || match stops_on_interrupt {
        true => drop(rustix::process::kill_process(command, Signal::INT)),
        false => session.signal(Signal::TERM),
    };
    Ok(supervise(&session, until, events, ask_to_end))
}

fn wait_for_lease(events: &Receiver<Event>) -> Result<Duration> {
    loop {
        match events.recv() {
            Ok(Event::Order(Order::RunUntil(until))) if Uptime::now().0 < until => return Ok(until),
            Ok(Event::Order(Order::RunUntil(_) | Order::Heartbeat)) => {}
            _ => bail!("it was stopped first"),
        }
    }
}

/// Also collects the command's orphans, which the guard adopts.
fn reap(command: Pid, events: SyncSender<Event>) {
    thread::spawn(move || {
        while let Ok(Some((pid, status))) = rustix::io::retry_on_intr(|| rustix::process::wait(WaitOptions::empty())) {
            if pid == command {
                let killed = || Exit::Signal(status.terminating_signal().unwrap_or_default());
                let _ = events.send(Event::Exited(status.exit_status().map_or_else(killed, Exit::Code)));
            }
        }
    });
}

/// Returns when whatever is left of the session should be killed.
fn supervise(session: &Session, mut until: Duration, events: &Receiver<Event>, ask_to_end: impl Fn()) -> Exit {
    let killed = Exit::Signal(Signal::KILL.as_raw());
    let mut suspended = false;
    let mut stopping_since: Option<Instant> = None;
    let mut last_sign_of_runner = Instant::now();
    loop {
        match events.recv_timeout(TICK) {
            Ok(Event::Exited(exit)) => return exit,
            Ok(Event::RunnerDied | Event::Order(Order::Kill)) => return killed,
            Ok(Event::Order(Order::RunUntil(later))) => until = later,
            Ok(Event::Order(Order::Heartbeat)) => last_sign_of_runner = Instant::now(),
            Ok(Event::Order(Order::Stop)) => {
                ask_to_end();
                stopping_since = Some(Instant::now());
            }
            Ok(Event::Order(Order::Prepare(_))) | Err(_) => {}
        }
        let proven = Uptime::now().0 < until;
        // With no lease, it may not even clean up.
        if stopping_since.is_some_and(|since| !proven || since.elapsed() > GRACE) {
            return killed;
        }
        if proven == suspended {
            suspended = !proven;
            session.signal(if suspended { Signal::STOP } else { Signal::CONT });
            last_sign_of_runner = Instant::now();
        }
        // A runner that only waits for its daemon may get its lease back. One that is frozen has lost it.
        if suspended && last_sign_of_runner.elapsed() > LONGEST_WAIT_FOR_RUNNER {
            return Exit::RunnerFroze;
        }
    }
}
