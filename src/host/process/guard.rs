//! The process between a runner and its command. Its standard input is a socket to the runner, which carries orders
//! in and one report out. The command is started only once the guard is listening, so it is never unguarded.

use std::ffi::OsString;
use std::io::{self, BufRead, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, WaitOptions};
use serde::{Deserialize, Serialize};

use super::session::Session;
use crate::client::Uptime;

/// Timers stand still while the machine sleeps, so the clock is read this often.
const TICK: Duration = Duration::from_millis(50);

/// Between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(2);

const QUEUED_EVENTS: usize = 64;

#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    /// What the command reads on standard input. It comes first.
    Input(String),
    /// The command may run until this uptime, and is suspended after it.
    RunUntil(Duration),
    Stop,
    Kill,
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
}

enum Event {
    Order(Order),
    RunnerDied,
    Exited(Exit),
}

/// The whole life of a guard process.
pub fn main(argv: &[OsString], scratch: Option<&Path>) -> io::Result<()> {
    let (sender, events) = mpsc::sync_channel(QUEUED_EVENTS);
    listen(sender.clone());
    let exit = guard(argv, sender, &events).unwrap_or_else(|error| Exit::NotStarted(error.to_string()));
    let mut line = fs::File::from(io::stdin().as_fd().try_clone_to_owned()?);
    if line.write_all(&serde_json::to_vec(&exit)?).is_err() {
        scratch.map_or(Ok(()), fs::remove_dir_all)?;
    }
    Ok(())
}

fn listen(events: SyncSender<Event>) {
    thread::spawn(move || {
        let orders = io::stdin().lock().lines().map_while(|line| serde_json::from_str(&line.ok()?).ok());
        let _ = orders.map(Event::Order).chain([Event::RunnerDied]).try_for_each(|event| events.send(event).ok());
    });
}

fn guard(argv: &[OsString], sender: SyncSender<Event>, events: &Receiver<Event>) -> io::Result<Exit> {
    let (program, arguments) = argv.split_first().ok_or_else(|| io::Error::other("the command is empty"))?;
    let session = Session::begin()?;
    let mut input = String::new();
    let until = loop {
        match events.recv() {
            Ok(Event::Order(Order::Input(text))) => input = text,
            Ok(Event::Order(Order::RunUntil(until))) if Uptime::now().0 < until => break until,
            Ok(Event::Order(Order::RunUntil(_))) => {}
            _ => return Err(io::Error::other("it was stopped first")),
        }
    };
    let spawned = session.spawn(Command::new(program).args(arguments).stdin(Stdio::piped()));
    let mut child = spawned.map_err(|error| io::Error::other(format!("{}: {error}", program.display())))?;
    if let Some(mut stdin) = child.stdin.take() {
        // A command need not read its input.
        thread::spawn(move || stdin.write_all(input.as_bytes()));
    }
    reap(Pid::from_child(&child), sender);
    Ok(supervise(&session, until, events))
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
fn supervise(session: &Session, mut until: Duration, events: &Receiver<Event>) -> Exit {
    let killed = Exit::Signal(Signal::KILL.as_raw());
    let mut suspended = false;
    let mut stopping_since: Option<Instant> = None;
    loop {
        match events.recv_timeout(TICK) {
            Ok(Event::Exited(exit)) => return exit,
            Ok(Event::RunnerDied | Event::Order(Order::Kill)) => return killed,
            Ok(Event::Order(Order::RunUntil(later))) => until = later,
            Ok(Event::Order(Order::Stop)) => {
                session.signal(Signal::TERM);
                stopping_since = Some(Instant::now());
            }
            Ok(Event::Order(Order::Input(_))) | Err(_) => {}
        }
        let proven = Uptime::now().0 < until;
        // With no lease, it may not even clean up.
        if stopping_since.is_some_and(|since| !proven || since.elapsed() > GRACE) {
            return killed;
        }
        if proven == suspended {
            suspended = !proven;
            session.signal(if suspended { Signal::STOP } else { Signal::CONT });
        }
    }
}
