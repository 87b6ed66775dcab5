//! A budget bounds what is paid, however a run ends.

use super::*;
use crate::harness::{Signal, assert_has};

const PATIENT: &str =
    "policy = { retry_delay = '10ms', stalled_turns = 50, abandoned_turns = 50, turn_timeout = '1s' }";

fn budgeted(budget: &str) -> Daemon {
    Daemon::with_plan(&plan(&format!("{PATIENT}\nbudget = {{ {budget} }}"), TODO_A))
}

fn runs_until_idle(daemon: &Daemon, script: &str) -> usize {
    daemon.rota(&run("--agent alice --until-idle", &format!("echo . >>runs; {script}"))).exits(3);
    daemon.read("runs").lines().count()
}

#[test]
fn failed_timed_out_and_faulted_runs_all_count_as_turns() {
    let fault = r#"echo '{"kind": "failed", "summary": "Busy.", "usage": {"tokens": 5},
        "provider_fault": {"kind": "rate_limit", "retry_after": "0.01s"}}' >$ROTA_RESULT"#;
    for script in ["false", "sleep 100", "kill -9 $$", fault] {
        let daemon = budgeted("lifetime_turns = 2");
        let mut runner = daemon.spawn(&run("--agent alice", &format!("echo . >>runs; {script}")));
        wait_until(|| daemon.rota("status").ok().contains("2 of 2 turns run, 0 delivered") && has_no_lease(&daemon));
        assert_has(&daemon.rota("turn begin --agent bob").ok(), &["No turn was begun", "budget"]);
        runner.signal(Signal::INT);
        runner.wait();
        assert_eq!(daemon.read("runs").lines().count(), 2, "{script}");
    }
}

#[test]
fn a_run_that_reports_no_usage_is_charged_its_reservation() {
    let daemon = budgeted("cost_usd = 10, turn_cost_usd = 4");
    assert_eq!(runs_until_idle(&daemon, "false"), 2);
    assert_has(&daemon.rota("goal budget").ok(), &["$8.00 of $10.00"]);
}

#[test]
fn what_a_turn_used_counts_after_its_lease_is_taken_away() {
    let daemon = Daemon::with_plan(&plan("", TODO_A));
    let script = r#"echo '{"usage": {"cost_usd": 7}}' >$ROTA_RESULT; touch begun; sleep 100"#;
    let mut runner = daemon.spawn(&run("--agent alice --once", script));
    wait_for_file(&daemon, "begun");
    daemon.rota("todo block a --reason No.").ok();
    runner.wait();
    assert_has(&daemon.rota("goal budget").ok(), &["1 turn run, 0 delivered", "$7.00"]);
}

#[test]
fn the_owners_interruptions_do_not_count_against_the_todo() {
    let daemon = Daemon::with_plan(&plan("policy = { stalled_turns = 2, abandoned_turns = 2 }", TODO_A));
    for round in 0..4 {
        let mut runner = daemon.spawn(&run("--agent alice", &format!("touch begun{round}; sleep 100")));
        wait_for_file(&daemon, &format!("begun{round}"));
        runner.signal(Signal::INT);
        runner.wait();
    }
    daemon.rota(&run("--agent alice --once", "true")).ok();
    assert_eq!(todo(&daemon, "a")["status"], "TODO_STATUS_DONE");
}
