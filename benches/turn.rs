//! Rota's own overhead for an agent CLI's turn: `cargo bench --bench turn`.
//!
//! A script that answers at once stands in for the CLI. The time that it takes by itself is subtracted.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use rota::data_dir::DataDir;
use serde_json::json;

const TURNS: u32 = 500;

fn main() -> Result<()> {
    let dir = tempfile::tempdir()?;
    let dir = dir.path();
    fs::create_dir(dir.join("work"))?;
    let stand_in = time_stand_in(dir)?;
    let mut daemon = rota(dir, "serve --listen 127.0.0.1:0").stderr(Stdio::null()).spawn()?;
    let times = time_turns(dir, "plain", "").and_then(|plain| Ok((plain, time_turns(dir, "checked", "check = 'ok'")?)));
    daemon.kill()?;
    daemon.wait()?;
    let (plain, checked) = times?;
    println!("the stand-in alone:                   {stand_in:.1?}");
    println!("overhead of a turn:                   {:.1?}", plain.saturating_sub(stand_in));
    println!("with a confined check that is `true`: {:.1?}", checked.saturating_sub(stand_in));
    Ok(())
}

fn rota(dir: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rota"));
    command.args(line.split(' ')).current_dir(dir.join("work")).stdout(Stdio::null());
    command.env_clear().env("HOME", dir).env("PATH", dir).env("ROTA_DATA", dir.join("data"));
    command
}

fn time_stand_in(dir: &Path) -> Result<Duration> {
    let result = json!({"kind": "completed", "summary": "Done.", "evidence": [{"ref": "it"}], "no_followup": "None."});
    let (script, event) = (dir.join("claude"), json!({"type": "result", "structured_output": result}));
    fs::write(&script, format!("#!/bin/sh\necho '{event}'\n"))?;
    fs::set_permissions(&script, fs::Permissions::from_mode(0o700))?;
    let start = Instant::now();
    for _ in 0..TURNS {
        Command::new(&script).output()?;
    }
    Ok(start.elapsed() / TURNS)
}

/// The mean, with the runner's own start and end.
fn time_turns(dir: &Path, goal: &str, keys: &str) -> Result<Duration> {
    let todos: String = (0..TURNS).map(|number| format!("[[todo]]\ntitle = 'Todo {number}'\n")).collect();
    let rest = "[checks]\nok = 'true'\n[[agent]]\nid = 'a'\nhost = 'claude'";
    fs::write(
        dir.join("work/plan.toml"),
        format!("[goal]\nid = '{goal}'\nobjective = 'Go.'\n{keys}\n{rest}\n{todos}"),
    )?;
    let mut tries = (0..1000).inspect(|_| thread::sleep(Duration::from_millis(10)));
    tries.find(|_| DataDir::new(dir.join("data")).address().is_ok()).context("the daemon did not start")?;
    ensure!(rota(dir, "apply plan.toml").status()?.success(), "the plan was refused");
    let start = Instant::now();
    ensure!(rota(dir, "run --until-idle --agent a --from plan.toml").status()?.success(), "work was left");
    Ok(start.elapsed() / TURNS)
}
