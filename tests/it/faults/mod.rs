//! Real daemons that are killed, starved of disk, flooded and fed nonsense. `tests/soak` runs the random ones for long.

mod crash_points;
mod disks;
mod kills;
mod overload;
mod raw;
mod requests;
mod witness;

use std::fs;

use prost_reflect::MethodDescriptor;
use rota::proto::*;

use crate::harness::api::{GOAL, RUNTIME, block_on, methods, msg, req};
use crate::harness::team::Team;
use crate::harness::{Daemon, Process, Signal, seeds, setting, wait_for, wait_until};

const LISTEN: &str = "--listen 127.0.0.1:0";

fn path_of(method: &MethodDescriptor) -> String {
    format!("/{}/{}", method.parent_service().full_name(), method.name())
}

fn operation_id() -> String {
    uuid::Uuid::now_v7().to_string()
}

/// Adds `count` todos whose ids start with `name`.
fn add(name: &str, count: usize, body_bytes: usize) -> AddTodosRequest {
    let ids = (0..count).map(|number| format!("{name}-{number}"));
    let todos: Vec<_> = ids.map(|id| msg!(TodoSpec { id: &id, title: id, body: "b".repeat(body_bytes) })).collect();
    req!(AddTodosRequest { operation_id: operation_id(), todos })
}

/// A number in `/proc/PID/status`.
fn status_of(pid: u32, field: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    status.split_once(&format!("{field}:")).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

/// Watches or tampers with a running daemon's system calls, until it is stopped.
struct Strace(Process);

impl Strace {
    fn attach(daemon: &Daemon, flags: &str) -> Self {
        let mut command = std::process::Command::new("strace");
        command.args(["-f", "-p", &daemon.process.pid().to_string()]).args(shlex::split(flags).unwrap());
        let mut strace = Process::spawn(&mut command);
        wait_until(|| {
            assert!(strace.exited().is_none(), "{}", strace.stderr());
            strace.stderr().contains("attached")
        });
        Self(strace)
    }

    /// Gives the trace.
    fn stop(mut self) -> String {
        self.0.signal(Signal::INT);
        self.0.wait().stderr
    }
}
