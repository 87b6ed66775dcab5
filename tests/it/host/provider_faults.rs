//! Runners whose provider fails.

use super::*;
use crate::harness::assert_has;

/// Reports the fault for as long as the file `fault` is there, and otherwise does the todo.
const SCRIPT: &str = r#"echo "$ROTA_AGENT" >>runs; test ! -e fault || cp fault "$ROTA_RESULT""#;

fn with_fault(fault: &str) -> Daemon {
    let daemon = with_check("true");
    daemon.write("fault", format!(r#"{{"kind": "failed", "summary": "No.", "provider_fault": {fault}}}"#));
    daemon
}

fn mend(daemon: &Daemon) {
    fs::remove_file(daemon.work().join("fault")).unwrap();
}

#[test]
fn until_idle_waits_for_a_near_reset() {
    let daemon = with_fault(r#"{"kind": "rate_limit", "retry_after": "3s"}"#);
    daemon.rota(&run("--agent alice --until-idle", &format!("{SCRIPT}; rm -f fault"))).ok();
    assert_eq!(daemon.read("runs"), "alice\nalice\n");
}

#[test]
fn until_idle_does_not_wait_for_a_far_reset_or_a_login() {
    for fault in [r#"{"kind": "rate_limit", "retry_after": "1h"}"#, r#"{"kind": "login"}"#] {
        let daemon = with_fault(fault);
        daemon.rota(&run("--agent alice --until-idle", SCRIPT)).exits(3);
        assert_eq!(daemon.read("runs"), "alice\n");
    }
}

#[test]
fn an_account_is_tried_once_by_each_runner() {
    let daemon = with_fault(r#"{"kind": "account"}"#);
    for runs in 1..=2 {
        daemon.rota(&run("--agent alice --until-idle", SCRIPT)).exits(3);
        assert_eq!(daemon.read("runs").lines().count(), runs);
    }
    assert_has(&daemon.rota("status").ok(), &["alice's account cannot be used", "rota goal resume"]);
    mend(&daemon);
    daemon.rota(&run("--agent alice --until-idle", SCRIPT)).ok();
    assert!(daemon.json("status")["attention"].is_null());
}

#[test]
fn resuming_the_goal_wakes_a_runner_whose_account_was_refused() {
    let daemon = with_fault(r#"{"kind": "account"}"#);
    let _runner = daemon.spawn(&run("--agent alice", SCRIPT));
    wait_until(|| !daemon.json("status")["attention"].is_null());
    mend(&daemon);
    daemon.rota("goal resume").ok();
    wait_until(|| todo(&daemon, "a")["status"] == "TODO_STATUS_DONE");
}
