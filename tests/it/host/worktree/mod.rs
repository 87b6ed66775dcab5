//! Worktrees and landing, in real git repositories.

mod agent_git;
mod by_hand;
mod chaos;
mod checks;
mod isolation;
mod landing;
mod overnight;
mod released;
mod terms;
mod ties;

use std::fs;
use std::path::Path;
use std::process::Command;

use super::*;
use crate::harness::{Process, Run, Signal, assert_has, write_script as script};

/// Stands in for git on a runner's PATH. When the branch is about to move, it takes one order from `~/orders`, if there
/// is one. `~/taken` then has that order, with the id of the runner in it.
const GIT_WRAPPER: &str = r#"#!/bin/sh
PATH=${PATH#*:}
test "$1 $5" = "update-ref --stdin" || exec git "$@"
input=$(cat)
move() { echo "$input" | git "$@"; }
case $input in *"update refs/heads/"*verify*)
    for order in $(ls ~/orders); do
        mv ~/orders/$order ~/taken/.$order 2>/dev/null || continue
        taken() { echo $PPID >~/taken/.$order; mv ~/taken/.$order ~/taken/$order; }
        lock() { { echo "$input" | sed s/^commit/prepare/; exec sleep 600; } | git "$@" | { read a; read b; }; }
        case $order in
            kill-before*) kill -9 $PPID; taken; exit 1 ;;
            kill-after*) move "$@"; kill -9 $PPID; taken; exit ;;
            kill-locked*) lock "$@" & until test -e refs/heads/rota/g.lock; do sleep 0.01; done
                kill -9 $PPID; taken; kill -9 0 ;;
            freeze-locked*) lock "$@" & until test -e refs/heads/rota/g.lock && ls refs/rota/g/*/fence/*.lock >/dev/null 2>&1
                do sleep 0.01; done; kill -STOP $PPID; taken; wait; exit 1 ;;
            freeze*) kill -STOP $PPID; taken; until test -e ~/thaw || ! test -e ~/taken; do sleep 0.02; done
                move "$@" 2>~/late.error; code=$?; echo $code >~/late.next; mv ~/late.next ~/late; exit $code ;;
        esac
    done
esac
move "$@"
"#;

/// A daemon whose working directory is a repository with one commit, and no identity configured.
fn repository(plan: &str, files: &[(&str, &str)]) -> Daemon {
    let daemon = Daemon::start();
    git(&daemon, "init -q -b main");
    for (name, content) in files {
        fs::create_dir_all(daemon.work().join(name).parent().unwrap()).unwrap();
        script(&daemon.work().join(name), content);
    }
    daemon.apply(plan).ok();
    commit(&daemon, "Start");
    for dir in ["bin", "orders", "taken"] {
        fs::create_dir(daemon.home().join(dir)).unwrap();
    }
    script(&daemon.home().join("bin/git"), GIT_WRAPPER);
    daemon
}

fn checked(check: &str, todos: &str) -> String {
    plan("check = 'proof'\npolicy.retry_delay = '10ms'", &format!("[checks]\nproof = '''{check}'''\n{todos}"))
}

/// As [`checked`], in a goal that has a branch from the start. `goal` adds keys to `[goal]`.
fn landing_plan(goal: &str, check: &str, todos: &str) -> String {
    checked(check, todos).replace("[goal]\n", &format!("[goal]\nworktree = true\n{goal}\n"))
}

/// Todos that are titled "Do ID".
fn todos(ids: &[&str]) -> String {
    ids.iter().map(|id| format!("[[todo]]\nid = '{id}'\ntitle = 'Do {id}'\n")).collect()
}

/// The owner commits all that is in their checkout.
#[track_caller]
fn commit(sandbox: &Sandbox, message: &str) {
    git(sandbox, "add -A");
    git(sandbox, &format!("-c user.name=Owner -c user.email=owner@localhost commit -qm '{message}'"));
}

/// The files that the goal has changed.
fn changed(sandbox: &Sandbox) -> Vec<String> {
    git(sandbox, "diff --name-only main...rota/g").lines().map(str::to_owned).collect()
}

#[track_caller]
fn git(sandbox: &Sandbox, line: &str) -> String {
    let mut git = Command::new("git");
    git.args(shlex::split(line).unwrap()).current_dir(sandbox.work());
    git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", sandbox.home());
    Process::spawn(&mut git).wait().ok().trim_end().to_owned()
}

/// A runner whose git is the wrapper.
fn start(sandbox: &Sandbox, flags: &str, script: &str) -> Process {
    let mut runner = sandbox.command(&run(&format!("--worktree {flags}"), script));
    let path = runner.get_envs().find(|(name, _)| *name == "PATH").unwrap().1.unwrap();
    let path = format!("{}/bin:{}", sandbox.home().display(), path.display());
    Process::spawn(runner.env("PATH", path).env("TMPDIR", sandbox.home()))
}

#[track_caller]
fn once(sandbox: &Sandbox, agent: &str, script: &str) -> Run {
    start(sandbox, &format!("--once --agent {agent}"), script).wait().exits(0)
}

fn order(sandbox: &Sandbox, name: &str) {
    fs::write(sandbox.home().join("orders").join(name), "").unwrap();
}

/// A file in the home directory, which is where commands leave word of what they saw.
fn note(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.home().join(name)).unwrap_or_default()
}

#[track_caller]
fn wait_for_note(sandbox: &Sandbox, name: &str) {
    wait_until(|| sandbox.home().join(name).exists());
}

/// The todos that have landed, oldest first.
fn landed(sandbox: &Sandbox) -> Vec<String> {
    let log = git(sandbox, "log --reverse --format=%(trailers:key=Rota-Todo,valueonly) rota/g");
    log.split_whitespace().map(str::to_owned).collect()
}

fn is_done(sandbox: &Sandbox, id: &str) -> bool {
    todo(sandbox, id)["status"] == "TODO_STATUS_DONE"
}
