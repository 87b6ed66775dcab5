//! The runner, `up`, the sidecar and the benchmark.

mod bench;
mod budget;
mod chaos;
mod notices;
mod outside;
mod processes;
mod provider_faults;
mod runner;
mod sandbox;
mod sidecar;
mod tiers;
mod up;
mod worktree;

use std::fs;

use serde_json::Value;

use crate::harness::{Daemon, Sandbox, process_state, wait_until};

/// Goal `g` with agents alice and bob. `goal` adds keys to `[goal]`, and `rest` adds tables.
fn plan(goal: &str, rest: &str) -> String {
    let agents = "[[agent]]\nid = 'alice'\nplans = false\n[[agent]]\nid = 'bob'\nplans = false";
    format!("[goal]\nid = 'g'\nobjective = 'Test the host.'\n{goal}\n{agents}\n{rest}")
}

const TODO_A: &str = "[[todo]]\nid = 'a'\ntitle = 'Do a'\n";
const TODO_B: &str = "[[todo]]\nid = 'b'\ntitle = 'Do b'\n";

/// One todo, `a`, whose failed turns are retried at once.
fn with_check(check: &str) -> Daemon {
    let rest = format!("[checks]\nproof = '''{check}'''\n{TODO_A}");
    Daemon::with_plan(&plan("check = 'proof'\npolicy.retry_delay = '10ms'", &rest))
}

/// A command line that runs `script` for each turn.
fn run(flags: &str, script: &str) -> String {
    format!("run {flags} -- sh -c {}", shlex::try_quote(script).unwrap())
}

fn todo(sandbox: &Sandbox, id: &str) -> Value {
    sandbox.json(&format!("todo show {id}"))["todo"].clone()
}

fn turn(sandbox: &Sandbox, id: &str) -> Value {
    sandbox.json(&format!("turn show {id}"))["turn"].clone()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// 64-bit numbers are strings, and a zero is left out.
fn number(value: &Value) -> u64 {
    value.as_str().map_or(value.as_u64().unwrap_or(0), |digits| digits.parse().unwrap())
}

fn has_no_lease(sandbox: &Sandbox) -> bool {
    sandbox.json("lease list")["leases"].is_null()
}

fn position(sandbox: &Sandbox) -> u64 {
    number(&sandbox.json("status")["cursor"]["position"])
}

#[track_caller]
fn wait_for_file(sandbox: &Sandbox, name: &str) {
    wait_until(|| sandbox.work().join(name).exists());
}

/// Every process whose working directory is the sandbox's.
fn processes_in(sandbox: &Sandbox) -> Vec<String> {
    let work = sandbox.work().canonicalize().unwrap();
    let entries = fs::read_dir("/proc").unwrap().flatten();
    let inside = entries.filter(|entry| fs::read_link(entry.path().join("cwd")).is_ok_and(|dir| dir == work));
    inside.map(|entry| entry.file_name().into_string().unwrap()).collect()
}
