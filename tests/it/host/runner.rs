//! What a command is given, and what becomes of what it gives back.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::*;
use crate::harness::Signal;

#[test]
fn a_bare_exit_0_is_checked_and_settled_and_its_output_is_kept() {
    let daemon = with_check("test -f made && echo from-the-check");
    daemon.rota(&run("--agent alice --until-idle", "echo from-stdout; echo from-stderr >&2; touch made")).ok();
    let closing = &todo(&daemon, "a")["closing"];
    assert_eq!(closing["verified"], true);
    let log = fs::read_to_string(text(&turn(&daemon, text(&closing["turn"]))["log"])).unwrap();
    assert!(log.starts_with("from-stdout\nfrom-stderr\n") && log.contains("\nfrom-the-check\n"), "{log}");
}

#[test]
fn the_command_gets_its_contract_and_an_agent_token_and_the_check_gets_none() {
    let daemon = with_check("env >check.env; rota status 2>check.err; true");
    let host_token = daemon.token("--role host --agent alice");
    let script = "cat >contract.json; env >command.env; rota todo show a >shown; rota goal stop 2>command.err; true";
    daemon.rota_as(&host_token, &run("--until-idle", script)).ok();

    let contract: Value = serde_json::from_str(&daemon.read("contract.json")).unwrap();
    assert_eq!((text(&contract["title"]), text(&contract["agent"])), ("Do a", "alice"));
    let environment = daemon.read("command.env");
    let variable = |name: &str| environment.lines().find_map(|line| line.strip_prefix(&format!("ROTA_{name}=")));
    for (name, value) in [("GOAL", "g"), ("AGENT", "alice"), ("TODO", "a"), ("ADDR", &daemon.address())] {
        assert_eq!(variable(name), Some(value));
    }
    assert_eq!(variable("TURN"), contract["turn"].as_str());
    assert_eq!(variable("EPOCH"), contract["fence"]["epoch"].as_str());
    assert!(!environment.contains(&host_token) && variable("DATA").is_none());
    assert!(!Path::new(variable("RESULT").unwrap()).parent().unwrap().exists());
    assert!(daemon.read("shown").contains("Do a") && daemon.read("command.err").contains("FORBIDDEN"));
    daemon.rota_as(variable("TOKEN").unwrap(), "status").refused("UNAUTHENTICATED");

    let checks = daemon.read("check.env");
    assert!(checks.contains("ROTA_TODO=a") && !checks.contains("ROTA_TOKEN") && !checks.contains("ROTA_DATA"));
    assert!(daemon.read("check.err").contains("UNAUTHENTICATED"));
}

#[test]
fn a_runner_needs_a_token_that_can_attest() {
    let daemon = with_check("true");
    daemon.rota_as(&daemon.token("--role agent --agent alice"), "run --until-idle -- true").refused("host token");
    daemon.rota("run --agent nobody --until-idle -- true").refused("nobody");
    daemon.rota("run --agent alice").exits(2);
}

#[test]
fn a_command_with_no_way_to_the_daemon_still_settles_a_typed_result() {
    let daemon = with_check("true");
    let result = r#"{"kind": "Completed", "summary": "Done.", "evidence": [{"kind": "file", "ref": "made"}],
        "usage": {"tokens": 12, "cost_usd": 0.5}, "no_followup": "That is all."}"#;
    daemon.write("result", format!("\u{feff}{}", result.replace('\n', "\r\n")));
    daemon.rota(&run("--agent alice --until-idle", r#"env -i cp result "$ROTA_RESULT"; printf abc >made"#)).ok();
    let todo = todo(&daemon, "a");
    assert_eq!((number(&todo["spent"]["tokens"]), text(&todo["closing"]["summary"])), (12, "Done."));
    let evidence = todo["closing"]["evidence"].as_array().unwrap();
    let attested = evidence.iter().find(|item| item["ref"] == "made" && item["attested"] == true).unwrap();
    assert_eq!(attested["anchor"], "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

#[test]
fn a_commit_made_during_the_turn_is_attested() {
    let daemon = with_check("true");
    let commit = "git init -q && git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m work";
    daemon.rota(&run("--agent alice --until-idle", &format!("{commit} && git rev-parse HEAD >head"))).ok();
    let evidence = todo(&daemon, "a")["closing"]["evidence"].as_array().unwrap().clone();
    assert!(evidence.iter().any(|item| item["ref"] == daemon.read("head").trim() && item["attested"] == true));
}

#[test]
fn a_failed_check_is_shown_to_the_next_turn() {
    let daemon = with_check("test -f second || { echo 'line 7 is wrong'; exit 1; }");
    let script = "test -f first && cat >second; touch first";
    let output = daemon.rota(&run("--agent alice --until-idle", script)).ok();
    assert!(daemon.read("second").contains("line 7 is wrong") && output.contains("line 7 is wrong"), "{output}");
    let spent = &todo(&daemon, "a")["spent"];
    assert_eq!((number(&spent["turns"]), number(&spent["attempts"])), (1, 2));
}

#[test]
fn a_result_that_cannot_be_used_fails_the_turn_with_its_cause_and_keeps_its_usage() {
    let daemon = Daemon::with_plan(&plan("", ""));
    let cases = [
        (r#"{"kind": "completed", "sumary": "x", "usage": {"tokens": 5}}"#, "unknown field `sumary`", 5),
        // Its usage is unknown, so it is charged the average so far.
        (r#"{"kind": "completed", "#, "not JSON", 5),
        (r#"{"kind": "completed", "usage": {"tokens": 6}}"#, "EVIDENCE_REQUIRED", 6),
        (r#"{"todos": [{"title": "x", "after": ["nothing"]}], "usage": {"tokens": 7}}"#, "WRITEBACK_REJECTED", 7),
        (r#"{"usage": {"tokens": 8, "cost_usd": -1}}"#, "QUOTA_SPEND_REJECTED", 8),
    ];
    for (index, (result, cause, tokens)) in cases.into_iter().enumerate() {
        daemon.write("result", result);
        daemon.rota(&format!("todo add 'Case {index}' --id case-{index}")).ok();
        daemon.rota(&run(&format!("--agent alice --once --id t{index}"), r#"cp result "$ROTA_RESULT""#)).ok();
        let settlement = &turn(&daemon, &format!("t{index}"))["settlement"];
        assert_eq!(settlement["state"], "TURN_STATE_FAILED", "{result}");
        assert!(text(&settlement["failure"]).contains(cause), "{settlement}");
        assert_eq!(number(&settlement["charged"]["tokens"]), tokens);
        daemon.rota(&format!("todo block case-{index} --reason tried")).ok();
    }
}

#[test]
fn a_refusal_on_the_stream_fails_the_turn_and_the_next_one_is_told() {
    let daemon = with_check("true");
    let script =
        r#"if test -f first; then cat >second; else touch first; echo '{"kind":"observed"}' >"$ROTA_RESULT"; fi"#;
    daemon.rota(&run("--agent alice --until-idle", script)).ok();
    assert!(daemon.read("second").contains("the result was refused: INVALID"));
}

#[test]
fn a_command_that_cannot_start_stops_the_runner_and_fails_no_todo() {
    let daemon = with_check("true");
    daemon.rota("run --agent alice --until-idle -- ./missing").refused("./missing");
    assert_eq!(todo(&daemon, "a")["standing"], "STANDING_READY");
}

#[test]
fn the_lease_is_kept_for_ten_times_its_ttl() {
    let daemon = with_check("sleep 3");
    daemon.rota(&run("--agent alice --until-idle --ttl 2s", "echo ran >>runs; sleep 17")).ok();
    assert_eq!(daemon.read("runs"), "ran\n");
    assert_eq!(number(&todo(&daemon, "a")["spent"]["attempts"]), 1);
}

#[test]
fn a_dead_agents_todo_goes_to_another() {
    let daemon = with_check("true");
    let mut alice = daemon.spawn(&run("--agent alice --ttl 2s", "touch began; sleep 100"));
    wait_for_file(&daemon, "began");
    let mut bob = daemon.spawn(&run("--agent bob --until-idle", "cat >contract"));
    alice.signal(Signal::KILL);
    bob.wait().ok();
    assert!(daemon.read("contract").contains("abandoned"));
    assert_eq!(number(&todo(&daemon, "a")["spent"]["turns"]), 1);
}

#[test]
fn a_settled_turn_is_not_run_again() {
    let daemon = with_check("true");
    daemon.rota("todo add Another").ok();
    let line = run("--agent alice --once --id nightly", "echo ran >>runs");
    daemon.rota(&line).ok();
    let before = position(&daemon);
    assert!(daemon.rota(&line).ok().contains("settled"));
    assert_eq!((daemon.read("runs"), position(&daemon)), ("ran\n".into(), before));
}

#[test]
fn a_recorded_result_is_adopted_without_running_the_command_again() {
    let daemon = with_check("test -f checking || { touch checking; sleep 100; }");
    let line = run("--agent alice --until-idle", "echo ran >>runs");
    let mut first = daemon.spawn(&line);
    wait_for_file(&daemon, "checking");
    first.signal(Signal::KILL);
    daemon.rota(&line).ok();
    assert_eq!(daemon.read("runs"), "ran\n");
    assert_eq!(turn(&daemon, text(&todo(&daemon, "a")["closing"]["turn"]))["resumed"], true);
}

#[test]
fn until_idle_waits_for_a_peer_and_then_says_what_is_needed() {
    let todos = "[[todo]]\nid = 'b'\ntitle = 'Do b'\nafter = ['a']\nclaim = 'bob'\n\
        [[todo]]\nid = 'c'\ntitle = 'Do c'\n[[gate]]\nid = 'go'\nquestion = 'May c go?'\ntodos = ['c']";
    let daemon = Daemon::with_plan(&plan("", &format!("{TODO_A}{todos}")));
    let mut alice = daemon.spawn(&run("--agent alice --once", "touch began; sleep 2"));
    wait_for_file(&daemon, "began");
    let bob = daemon.rota(&run("--agent bob --until-idle", "true")).exits(3);
    assert!(bob.stderr.contains("May c go?") && bob.stderr.contains("rota gate approve go"), "{}", bob.stderr);
    assert_eq!(todo(&daemon, "b")["status"], "TODO_STATUS_DONE");
    alice.wait().ok();
    daemon.rota("gate approve go").ok();
    daemon.rota(&run("--agent bob --until-idle", "true")).ok();
}

#[test]
fn a_waiting_runner_takes_new_work_across_a_restart() {
    let mut daemon = Daemon::with_plan(&plan("", ""));
    let mut runner = daemon.spawn(&run("--agent alice", r#"touch "$ROTA_TODO""#));
    wait_until(|| runner.stdout().contains("idle"));
    daemon.restart();
    daemon.rota("todo add Later --id later").ok();
    wait_until(|| todo(&daemon, "later")["status"] == "TODO_STATUS_DONE");
    runner.signal(Signal::TERM);
    runner.wait().ok();
}

#[test]
fn once_with_no_work_starts_nothing_and_writes_nothing() {
    let daemon = Daemon::with_plan(&plan("", ""));
    let before = (position(&daemon), daemon.json("token list"));
    daemon.rota(&run("--agent alice --once", "touch ran")).ok();
    assert_eq!((position(&daemon), daemon.json("token list")), before);
    assert!(!daemon.work().join("ran").exists() && !daemon.data().path().join("logs").exists());
}

#[test]
fn once_leaves_a_turn_that_is_still_running_alone() {
    let daemon = with_check("touch checking; while ! test -f go; do sleep 0.05; done");
    let line = run("--agent alice --once", "echo ran >>runs");
    let mut first = daemon.spawn(&line);
    wait_for_file(&daemon, "checking");
    daemon.rota(&line).ok();
    daemon.write("go", "");
    assert!(first.wait().ok().contains("verified"));
    assert_eq!(daemon.read("runs"), "ran\n");
}

#[test]
fn a_providers_fault_passes_through_and_frees_the_todo() {
    let daemon = with_check("true");
    daemon.write("result", r#"{"kind": "failed", "provider_fault": {"kind": "rate_limit", "retry_after": "1h"}}"#);
    daemon.rota(&run("--agent alice --once", r#"cp result "$ROTA_RESULT"; exit 1"#)).ok();
    assert_eq!(daemon.json("turn next --agent alice")["decision"]["state"], "QUOTA_STATE_BLOCKED_HEALTH");
    assert_eq!(todo(&daemon, "a")["standing"], "STANDING_READY");
}

#[test]
fn a_flood_of_output_leaves_a_bounded_log() {
    let daemon = with_check("true");
    daemon.rota(&run("--agent alice --once --id t", "echo first; yes | head -c 20000000; echo last")).ok();
    let log = fs::read_to_string(text(&turn(&daemon, "t")["log"])).unwrap();
    assert!(log.len() <= 1 << 20 && log.starts_with("first\n") && log.contains("\nlast\n"));
}
