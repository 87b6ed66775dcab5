//! Rota's own overhead for an agent CLI's turn, and the sandbox's for a command: `cargo bench --bench turn`.
//!
//! A script stands in for the CLI. It runs some commands that do nothing, and answers at once.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use rota::data_dir::DataDir;
use serde_json::json;

const TURNS: u32 = 200;
const COMMANDS: u32 = 10;

/// What a turn takes, and what a check or one of the agent's commands adds to it.
struct Times {
    turn: Duration,
    check: Duration,
    command: Duration,
}

fn main() -> Result<()> {
    let dir = tempfile::tempdir()?;
    let dir = dir.path();
    fs::create_dir(dir.join("work"))?;
    fs::create_dir(dir.join("bin"))?;
    let mut daemon = rota(dir, "serve --listen 127.0.0.1:0").stderr(Stdio::null()).spawn()?;
    let times = time_all(dir, false).and_then(|outside| Ok((outside, time_all(dir, true)?)));
    daemon.kill()?;
    daemon.wait()?;
    let (outside, inside) = times?;
    println!("{:24}{:>12}{:>12}{:>12}", "", "unconfined", "sandbox", "added");
    for (name, outside, inside) in [
        ("a turn", outside.turn, inside.turn),
        ("a check", outside.check, inside.check),
        ("a command of the agent", outside.command, inside.command),
    ] {
        println!("{name:24}{outside:>12.1?}{inside:>12.1?}{:>12.1?}", inside.saturating_sub(outside));
    }
    Ok(())
}

fn rota(dir: &Path, line: &str) -> Command {
    let path = format!("{}/bin:{}", dir.display(), env::var("PATH").unwrap_or_default());
    let mut command = Command::new(env!("CARGO_BIN_EXE_rota"));
    command.args(line.split(' ')).current_dir(dir.join("work")).stdout(Stdio::null());
    command.env_clear().env("HOME", dir).env("PATH", path).env("ROTA_DATA", dir.join("data"));
    command
}

fn time_all(dir: &Path, confine: bool) -> Result<Times> {
    let turn = time_turns(dir, confine, "", 0)?;
    let check = time_turns(dir, confine, "check = 'ok'", 0)?.saturating_sub(turn);
    let command = time_turns(dir, confine, "", COMMANDS)?.saturating_sub(turn) / COMMANDS;
    Ok(Times { turn, check, command })
}

fn write_stand_in(dir: &Path, commands: u32) -> Result<()> {
    let result = json!({"kind": "completed", "summary": "Done.", "evidence": [{"ref": "it"}], "no_followup": "None."});
    let event = json!({"type": "result", "structured_output": result});
    let script = dir.join("bin/claude");
    fs::write(&script, format!("#!/bin/sh\n{}echo '{event}'\n", "bash -c true\n".repeat(commands as usize)))?;
    Ok(fs::set_permissions(&script, fs::Permissions::from_mode(0o700))?)
}

/// The mean, with the runner's own start and end.
fn time_turns(dir: &Path, confine: bool, goal_keys: &str, commands: u32) -> Result<Duration> {
    write_stand_in(dir, commands)?;
    let goal = uuid::Uuid::new_v4().simple();
    let todos: String = (0..TURNS).map(|number| format!("[[todo]]\ntitle = 'Todo {number}'\n")).collect();
    let rest = format!("[checks]\nok = 'true'\n[[agent]]\nid = 'a'\nhost = 'claude'\nconfine = {confine}");
    fs::write(
        dir.join("work/plan.toml"),
        format!("[goal]\nid = '{goal}'\nobjective = 'Go.'\n{goal_keys}\n{rest}\n{todos}"),
    )?;
    let mut tries = (0..1000).inspect(|_| thread::sleep(Duration::from_millis(10)));
    tries.find(|_| DataDir::new(dir.join("data")).address().is_ok()).context("the daemon did not start")?;
    ensure!(rota(dir, "apply plan.toml").status()?.success(), "the plan was refused");
    let start = Instant::now();
    ensure!(rota(dir, "run --until-idle --agent a --from plan.toml").status()?.success(), "work was left");
    Ok(start.elapsed() / TURNS)
}
