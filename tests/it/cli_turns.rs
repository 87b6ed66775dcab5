//! `rota turn`, and the checks that it and `rota todo done` run.

use serde_json::json;

use crate::harness::{Daemon, Signal, wait_until};

const COMPLETED: &str = "--agent alice --kind completed --summary Done --evidence commit:abc --no-followup Last";

/// Each run of the check leaves a line in `runs`.
fn with_check(check: &str) -> Daemon {
    Daemon::with_plan(&format!(
        r#"
        goal = {{ id = "g", objective = "Ship it.", policy = {{ retry_delay = "1ms" }} }}
        checks.tests = 'echo "token=$ROTA_TOKEN" >> runs; {check}'
        agent = [{{ id = "alice" }}, {{ id = "bob" }}]
        todo = [{{ id = "a", title = "First", check = "tests" }}, {{ id = "b", title = "Second", after = ["a"] }}]
        "#
    ))
}

#[test]
fn a_host_runs_the_check_with_no_token_and_the_turn_is_verified() {
    let daemon = with_check("true");
    let host = daemon.token("--role host --agent alice");
    assert!(daemon.rota_as(&host, "turn next").ok().contains("work a: First"));
    let contract = daemon.rota_as(&host, "turn begin --id t1").ok();
    assert!(contract.contains("First") && contract.contains("Ship it."), "{contract}");

    let said = daemon.rota_as(&host, &format!("turn settle t1 {COMPLETED} --tokens 1200 --cost 0.25")).ok();
    assert_eq!(said, "Turn t1 settled. Its todo is done, verified.\n");
    assert_eq!(daemon.read("runs"), "token=\n");
    let shown = daemon.rota("turn show t1").ok();
    assert!(shown.contains("tests passed") && shown.contains("1 turn, 1,200 tokens, $0.25"), "{shown}");
    let report = daemon.rota("report").ok();
    assert!(report.contains("a: First (verified") && report.contains("commit:abc"), "{report}");
    assert_eq!(daemon.json("report")["todos"].as_array().unwrap().len(), 2);
}

#[test]
fn a_settled_turn_is_neither_begun_nor_checked_nor_charged_again() {
    let mut daemon = with_check("true");
    daemon.rota("turn begin --agent alice --id t1").ok();
    let first = daemon.json(&format!("turn settle t1 {COMPLETED}"));
    daemon.restart();

    let again = daemon.json("turn begin --agent alice --id t1");
    assert_eq!((&again["settlement"], again.get("contract")), (&first["settlement"], None));
    assert!(daemon.rota("turn begin --agent alice --id t1").ok().contains("Do not run it again"));
    assert_eq!(daemon.json(&format!("turn settle t1 {COMPLETED}"))["settlement"], first["settlement"]);
    daemon.rota("turn settle t1 --agent alice --kind progress --summary Other").refused("TURN_SETTLED");
    assert_eq!(daemon.read("runs").lines().count(), 1);
    assert_eq!(daemon.json("status")["spend"]["lifetime"]["turns"], "1");
}

#[test]
fn a_failed_check_exits_1_with_its_output_and_the_next_turn_sees_it() {
    let daemon = with_check(r#"printf "2 tests \033[31mfailed"; false"#);
    daemon.rota("turn begin --agent alice --id t1").ok();
    for flag in ["", "--json"] {
        let said = daemon.rota(&format!("turn settle t1 {COMPLETED} {flag}")).refused("VALIDATION_FAILED");
        assert!(said.contains("2 tests") && !said.contains('\x1b'), "{said}");
    }
    assert_eq!(daemon.read("runs").lines().count(), 2, "the failure and its rerun, and none for the repeat");
    assert_eq!(daemon.json("todo show a")["todo"]["status"], "TODO_STATUS_OPEN");
    wait_until(|| daemon.rota("turn begin --agent alice").ok().contains("2 tests"));
}

#[test]
fn an_agents_token_attests_nothing() {
    let daemon = with_check("true");
    let agent = daemon.token("--role agent --agent alice");
    let epoch = daemon.rota_as(&agent, "turn begin --id t1 --json").json()["contract"]["fence"]["epoch"].clone();
    daemon.rota_as(&agent, &format!("turn settle t1 {COMPLETED}")).refused("RECEIPT_MISSING");
    daemon.rota_as(&agent, &format!("lease release a --epoch {epoch}")).ok();
    let epoch = daemon.rota_as(&agent, "lease acquire a --json").json()["lease"]["fence"]["epoch"].clone();
    daemon.rota_as(&agent, &format!("todo done a --epoch {epoch} --evidence ok")).refused("RECEIPT_MISSING");
    assert_eq!(daemon.read("runs"), "");
}

#[test]
fn the_lease_is_renewed_while_the_check_runs() {
    let daemon = with_check("until test -e go; do sleep 0.02; done");
    daemon.rota("turn begin --agent alice --id t1 --ttl 6s").ok();
    let mut settle = daemon.spawn(&format!("turn settle t1 {COMPLETED}"));
    let mut expiries = Vec::new();
    wait_until(|| {
        expiries.push(daemon.json("lease list")["leases"][0]["expiresAt"].as_str().unwrap().to_owned());
        expiries.dedup();
        expiries.len() == 3
    });
    daemon.write("go", "");
    assert!(settle.wait().ok().contains("verified"));
}

#[test]
fn a_check_ends_with_its_command_or_its_lease() {
    for interrupt in [true, false] {
        let daemon = with_check("sleep 60 & echo $! > pid; wait");
        daemon.rota("turn begin --agent alice --id t1 --ttl 6s").ok();
        let mut settle = daemon.spawn(&format!("turn settle t1 {COMPLETED}"));
        wait_until(|| daemon.read("pid").ends_with('\n'));
        if interrupt {
            settle.signal(Signal::TERM);
            assert_ne!(settle.wait().code, Some(0));
        } else {
            daemon.rota("lease revoke a").ok();
            settle.wait().refused("STALE_EPOCH");
        }
        let stat = format!("/proc/{}/stat", daemon.read("pid").trim());
        wait_until(|| std::fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z")));
        assert_eq!(daemon.json("todo show a")["todo"]["status"], "TODO_STATUS_OPEN");
    }
}

#[test]
fn todo_done_runs_the_check_only_for_the_holder() {
    let daemon = with_check("echo no file; test -e fixed");
    let epoch = daemon.json("lease acquire a --agent alice")["lease"]["fence"]["epoch"].clone();
    daemon.rota("todo done a --epoch 999 --evidence ok").refused("STALE_EPOCH");
    assert_eq!(daemon.read("runs"), "");

    let done = format!("todo done a --epoch {epoch} --evidence file:fixed --successor 'Tidy up' --op once");
    assert!(daemon.rota(&done).refused("VALIDATION_FAILED").contains("no file"));
    daemon.write("fixed", "");
    let first = daemon.json(&done);
    assert_eq!(first["todo"]["closing"]["verified"], true);
    assert_eq!(daemon.json(&done)["receipt"], first["receipt"]);
    assert_eq!(daemon.read("runs").lines().count(), 3, "the failure, its rerun and the pass");
    assert!(daemon.rota("todo list --status open").ok().contains("Tidy up"));
    assert!(daemon.rota("todo done b --evidence ok").ok().contains("done, unverified"));
}

#[test]
fn a_recorded_result_is_resumed_and_settled() {
    let daemon = with_check("true");
    daemon.rota("turn begin --agent alice --id t1").ok();
    daemon.rota(&format!("turn record t1 {COMPLETED}")).ok();
    let contract = daemon.json("turn resume t1 --agent alice")["contract"].clone();
    assert_eq!(contract["recorded"]["summary"], "Done");
    daemon.rota("turn settle t1 --agent alice").refused("STALE_EPOCH");
    let settle = format!("turn settle t1 --agent alice --epoch {}", contract["fence"]["epoch"]);
    assert_eq!(daemon.json(&settle)["settlement"]["verified"], true);
}

#[test]
fn each_kind_of_result_takes_its_flags() {
    for (flags, standing) in [
        ("--kind Progress --summary '- half' --next-step 'The rest'", "STANDING_READY"),
        ("--kind blocked --summary 'No access'", "STANDING_BLOCKED"),
        ("--kind deferred --summary Later --for 2h", "STANDING_DEFERRED"),
        ("--kind needs-user --summary Unsure --question 'Which one?'", "STANDING_GATED"),
    ] {
        let daemon = with_check("true");
        daemon.rota("turn begin --agent alice --id t1").ok();
        let settle = format!("turn settle t1 --agent alice {flags}");
        let first = daemon.json(&settle);
        assert_eq!(daemon.json(&settle)["settlement"], first["settlement"]);
        assert_eq!(daemon.json("todo show a")["todo"]["standing"], standing, "{flags}");
        assert_eq!(daemon.read("runs"), "");
    }
}

#[test]
fn reporting_a_failure_is_not_itself_a_failure() {
    let daemon = with_check("true");
    daemon.rota("turn begin --agent alice --id t1").ok();
    let settled = daemon.json("turn settle t1 --agent alice --kind failed --summary Crashed");
    assert_eq!(settled["settlement"]["state"], "TURN_STATE_FAILED");
}

#[test]
fn with_nothing_to_do_no_turn_is_begun_and_explain_says_why() {
    let daemon = with_check("true");
    daemon.rota("turn begin --agent alice").ok();
    daemon.rota("turn begin --agent alice").refused("TURN_OPEN");
    assert!(daemon.rota("turn begin --agent bob --worker").ok().starts_with("No turn was begun."));
    let explained = daemon.json("turn next --agent bob --explain")["explanations"].clone();
    assert_eq!(json!([explained[0]["todo"], explained[1]["todo"]]), json!(["a", "b"]));
    assert!(explained[0]["why"].as_str().unwrap().contains("alice"), "{explained}");
}

#[test]
fn progress_on_a_file_is_not_taken_for_a_stall() {
    let daemon = with_check("true");
    for draft in 0..4 {
        let contract = daemon.json(&format!("turn begin --agent alice --id t{draft}"))["contract"].clone();
        assert_eq!(contract["action"], "ACTION_WORK");
        daemon.write("draft.txt", format!("{draft}"));
        daemon
            .rota(&format!("turn settle t{draft} --agent alice --kind progress --summary S --evidence file:draft.txt"))
            .ok();
    }
}
