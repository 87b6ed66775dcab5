//! However a turn ends, none of its processes is left; and none runs while its lease is in doubt.

use super::*;
use crate::harness::{Process, Signal};

/// A grandchild that ignores SIGTERM, one that has detached itself and dropped its variables, and the command itself.
const FAMILY: &str = r#"(trap '' TERM; exec sleep 100) & echo $! >>pids
    (setsid env -i sh -c 'echo $$ >>pids; touch apart; exec sleep 100' &)
    while ! test -f apart; do sleep 0.02; done; echo $$ >>pids; touch ready"#;

fn start_family(daemon: &Daemon, flags: &str) -> Process {
    let runner = daemon.spawn(&run(&format!("--agent alice {flags}"), &format!("{FAMILY}; wait")));
    wait_for_file(daemon, "ready");
    runner
}

fn states(daemon: &Daemon) -> Vec<Option<char>> {
    let states: Vec<_> = daemon.read("pids").lines().take(3).map(process_state).collect();
    assert_eq!(states.len(), 3);
    states
}

fn all_gone(daemon: &Daemon) -> bool {
    states(daemon) == [None; 3]
}

#[test]
fn what_a_command_leaves_behind_is_gone_before_its_check() {
    let daemon = with_check("for pid in $(cat pids); do ! kill -0 $pid || exit 1; done");
    daemon.rota(&run("--agent alice --once", FAMILY)).ok();
    assert!(all_gone(&daemon));
    assert_eq!(todo(&daemon, "a")["closing"]["verified"], true);
}

#[test]
fn a_timeout_ends_the_command_or_the_check_and_fails_the_turn() {
    let family = format!("{FAMILY}; wait");
    for (key, script, check) in [("turn_timeout", &*family, "true"), ("check_timeout", "true", &family)] {
        let rest = format!("[checks]\nproof = '''{check}'''\n{TODO_A}");
        let daemon = Daemon::with_plan(&plan(&format!("check = 'proof'\npolicy.{key} = '3s'"), &rest));
        let output = daemon.rota(&run("--agent alice --once --id t", script)).ok();
        assert!(all_gone(&daemon) && output.contains("timed out after 3s"), "{output}");
        assert_eq!(turn(&daemon, "t")["state"], "TURN_STATE_FAILED");
    }
}

#[test]
fn a_cancelled_run_ends_its_processes_and_frees_the_todo_at_once() {
    for (signal, flags, code) in
        [(Signal::INT, "--until-idle", 130), (Signal::TERM, "", 0), (Signal::TERM, "--once", 143)]
    {
        let daemon = with_check("true");
        let mut runner = start_family(&daemon, &format!("--ttl 1h {flags}"));
        runner.signal(signal);
        runner.wait().exits(code);
        assert!(all_gone(&daemon) && has_no_lease(&daemon));
        let todo = todo(&daemon, "a");
        assert_eq!((text(&todo["standing"]), number(&todo["spent"]["attempts"])), ("STANDING_READY", 1));
    }
}

#[test]
fn a_failed_run_frees_the_todo_at_once() {
    let daemon = with_check("true");
    let output = daemon.rota(&run("--agent alice --once --ttl 1h", "echo no space left; exit 7")).ok();
    assert!(has_no_lease(&daemon) && output.contains("exited with 7") && output.contains("no space left"), "{output}");
}

#[test]
fn a_killed_runner_leaves_no_process_or_file_and_its_lease_runs_out() {
    let daemon = with_check("true");
    let script = format!(r#"echo "$ROTA_RESULT" >result-path; {FAMILY}; wait"#);
    let mut runner = daemon.spawn(&run("--agent alice --ttl 2s", &script));
    wait_for_file(&daemon, "ready");
    runner.signal(Signal::KILL);
    let scratch = std::path::Path::new(daemon.read("result-path").trim()).parent().unwrap().to_owned();
    wait_until(|| all_gone(&daemon) && has_no_lease(&daemon) && !scratch.exists());
}

#[test]
fn a_killed_runner_leaves_no_process_of_its_check() {
    let daemon = with_check(&format!("{FAMILY}; wait"));
    let mut runner = daemon.spawn("run --agent alice -- true");
    wait_for_file(&daemon, "ready");
    runner.signal(Signal::KILL);
    wait_until(|| all_gone(&daemon));
}

#[test]
fn a_killed_guard_takes_the_commands_processes_with_it() {
    let daemon = with_check("true");
    let script =
        "setsid sh -c 'echo $$ >pid; exec sleep 100' & until test -s pid; do :; done; kill -s KILL $PPID; wait";
    let output = daemon.rota(&run("--agent alice --once", script)).ok();
    assert!(output.contains("its guard process died"), "{output}");
    wait_until(|| process_state(daemon.read("pid").trim()).is_none());
}

#[test]
fn a_revoked_lease_ends_the_command_before_the_next_turn_begins() {
    let daemon = with_check("true");
    let second = "for pid in $(cat pids); do ! kill -0 $pid || touch overlapped; done";
    let script = format!("if test -f ready; then {second}; else {FAMILY}; wait; fi");
    let mut runner = daemon.spawn(&run("--agent alice --until-idle --ttl 3s", &script));
    wait_for_file(&daemon, "ready");
    daemon.rota("lease revoke a").ok();
    assert!(runner.wait().ok().contains("revoked"));
    assert!(all_gone(&daemon) && !daemon.work().join("overlapped").exists());
}

#[test]
fn the_command_is_suspended_while_the_daemon_is_away_and_goes_on_after_it() {
    let mut daemon = with_check("true");
    let script = format!("echo ran >>runs; mkfifo go; {FAMILY}; read _ <go");
    let mut runner = daemon.spawn(&run("--agent alice --until-idle --ttl 3s", &script));
    wait_for_file(&daemon, "ready");
    daemon.kill();
    wait_until(|| states(&daemon) == [Some('T'); 3] && runner.stdout().contains("suspended"));
    daemon.restart();
    wait_until(|| states(&daemon) == [Some('S'); 3]);
    daemon.write("go", "\n");
    runner.wait().ok();
    assert_eq!((daemon.read("runs"), number(&todo(&daemon, "a")["spent"]["attempts"])), ("ran\n".into(), 1));
}

#[test]
fn a_frozen_runners_command_is_suspended_and_then_ended() {
    let daemon = with_check("true");
    let mut alice = start_family(&daemon, "--until-idle --ttl 2s");
    alice.signal(Signal::STOP);
    wait_until(|| states(&daemon) == [Some('T'); 3]);
    daemon.rota(&run("--agent bob --until-idle", "true")).ok();
    wait_until(|| all_gone(&daemon));
    alice.signal(Signal::CONT);
    assert!(!alice.wait().ok().contains("resumed"));
    assert!(all_gone(&daemon));
    assert_eq!(number(&todo(&daemon, "a")["spent"]["turns"]), 1);
}

#[test]
fn a_runner_can_be_stopped_while_the_daemon_is_away() {
    let mut daemon = with_check("true");
    let mut runner = start_family(&daemon, "--ttl 1s");
    daemon.kill();
    wait_until(|| states(&daemon) == [Some('T'); 3]);
    runner.signal(Signal::TERM);
    runner.wait().ok();
    assert!(all_gone(&daemon));
}
