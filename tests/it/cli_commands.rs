//! The main path and the usual refusals of each one-shot command.

use serde_json::{Value, json};

use crate::harness::{Daemon, Sandbox, assert_has, wait_until};

const PLAN: &str = r#"
goal = { id = "g", objective = "Ship it." }
checks.probe = "true"
agent = [{ id = "alice" }, { id = "bob" }]
todo = [{ id = "a", title = "First" }, { id = "b", title = "Second", after = ["a"] }]
"#;

fn todo(daemon: &Daemon, id: &str) -> Value {
    daemon.json(&format!("todo show {id}"))["todo"].clone()
}

fn acquire(daemon: &Daemon, todo: &str) -> Value {
    daemon.json(&format!("lease acquire {todo} --agent alice"))["lease"]["fence"]["epoch"].clone()
}

#[test]
fn the_goal_defaults_to_the_only_one() {
    let daemon = Daemon::start();
    daemon.rota("status").refused("rota apply");
    daemon.apply(PLAN).ok();
    assert_eq!(daemon.json("status")["goal"]["id"], "g");
    let agent = daemon.token("--role agent --agent alice");

    daemon.apply(&PLAN.replace("id = \"g\"", "id = \"h\"")).ok();
    assert_has(&daemon.rota("status").exits(2).stderr, &["--goal", "g, h"]);
    assert_eq!(daemon.rota_with(&[("ROTA_GOAL", "h")], "status --json").json()["goal"]["id"], "h");
    assert_eq!(daemon.rota_with(&[("ROTA_GOAL", "h")], "--goal g status --json").json()["goal"]["id"], "g");
    assert_eq!(daemon.rota_as(&agent, "status --json").json()["goal"]["id"], "g");
}

#[test]
fn a_refusal_goes_to_standard_error_also_with_json() {
    let run = Daemon::with_plan(PLAN).rota("todo show nothing --json").exits(1);
    assert!(run.stdout.is_empty() && run.stderr.starts_with("error: NOT_FOUND: "), "{run:?}");
}

#[test]
fn an_address_works_with_a_token_or_as_the_directorys_own() {
    let daemon = Daemon::with_plan(PLAN);
    let line = format!("goal list --addr {}", daemon.address());
    assert_has(&daemon.rota(&line).ok(), &["Ship it."]);
    let elsewhere = format!("{line} --data elsewhere");
    daemon.rota(&elsewhere).refused("ROTA_TOKEN");
    assert_has(&daemon.rota_as(&daemon.token("--role reader"), &elsewhere).ok(), &["Ship it."]);
}

#[test]
fn goals_are_budgeted_stopped_resumed_and_deleted() {
    let daemon = Daemon::with_plan(PLAN);
    daemon.rota("goal budget --turns 5 --tokens 1000 --cost 2.5 --window 1h").ok();
    daemon.rota("goal budget g --lifetime-turns 9 --lifetime-tokens 9000 --lifetime-cost 7").ok();
    for line in ["goal show", "goal budget"] {
        assert_has(
            &daemon.rota(line).ok(),
            &["5 turns, 1,000 tokens, $2.50 in any 1h", "9 turns, 9,000 tokens, $7.00"],
        );
    }
    assert_has(&daemon.rota("goal automation off").ok(), &["automation off"]);
    assert_has(&daemon.rota("hint show --agent alice").ok(), &["stop: automation off"]);
    assert_eq!(daemon.rota("goal automation ON g").ok(), "Goal g is active.\n");

    daemon.rota("goal delete g").refused("rota goal stop");
    assert_eq!(daemon.rota("goal stop g").ok(), "Goal g is stopped.\n");
    daemon.rota("lease acquire a --agent alice").refused("PAUSED");
    assert_eq!(daemon.rota("goal resume --goal g").ok(), "Goal g is active.\n");
    daemon.rota("goal stop").ok();
    daemon.rota("goal delete g").ok();
    assert_eq!(daemon.rota("goal list").ok(), "No goals.\n");
}

#[test]
fn agents_and_tokens_come_and_go() {
    let daemon = Daemon::with_plan(PLAN);
    let added = daemon.json("agent add carol --worker --capability gpu,linux --turns 3")["agent"].clone();
    assert_eq!(added["host"], json!({"capabilities": ["gpu", "linux"], "worker": true}));
    assert_eq!(added["budget"]["turns"], "3");
    assert_has(&daemon.rota("agent list").ok(), &["alice", "bob", "carol"]);

    let secret = daemon.rota("token issue --role Host --agent bob --agent carol --label laptop").ok();
    daemon.rota_as(secret.trim(), "turn next --agent carol").ok();
    daemon.rota_as(secret.trim(), "turn next --agent alice").refused("FORBIDDEN");
    daemon.rota_as(secret.trim(), "agent remove carol").refused("FORBIDDEN");
    let tokens = daemon.rota("token list").ok();
    let row = tokens.lines().find(|row| row.contains("laptop")).unwrap();
    assert!(row.contains("bob,carol") && !tokens.contains(secret.trim()), "{tokens}");
    daemon.rota(&format!("token revoke {}", row.split(' ').next().unwrap())).ok();
    daemon.rota_as(secret.trim(), "status").refused("UNAUTHENTICATED");

    daemon.rota("agent remove carol").ok();
    assert!(!daemon.rota("agent list").ok().contains("carol"));
}

#[test]
fn todos_are_added_edited_and_claimed() {
    let daemon = Daemon::with_plan(PLAN);
    let add = "todo add Third --id c --after a,b --priority P0 --writes 'src/*.rs' --check probe --body '- one'";
    assert_eq!(daemon.rota(add).ok(), "Added todo c.\n");
    assert_eq!(daemon.rota(&add.replace("--id c ", "")).ok(), "The same todo is open already, as c.\n");
    assert_has(&daemon.rota("todo show c").ok(), &["waiting", "a, b", "p0", "src/*.rs", "probe: true", "- one"]);
    assert_has(&daemon.rota("todo add '' --id 'x y'").refused("INVALID"), &["title", "id"]);

    let version = todo(&daemon, "c")["version"].clone();
    daemon.rota(&format!("todo edit c --title Last --after '' --version {version}")).ok();
    daemon.rota(&format!("todo edit c --title Lost --version {version}")).refused("NEEDS_REBASE");
    let edited = todo(&daemon, "c");
    assert_eq!(json!([edited["title"], edited["after"], edited["check"]]), json!(["Last", null, "probe"]));

    assert_eq!(daemon.rota("todo claim c --agent bob").ok(), "Todo c is ready, and claimed by bob.\n");
    daemon.rota("lease acquire c --agent alice").refused("CLAIMED");
    assert_eq!(daemon.rota("todo claim c --agent bob --release").ok(), "Todo c is ready.\n");
}

#[test]
fn todos_change_status() {
    let daemon = Daemon::with_plan(PLAN);
    assert_eq!(daemon.rota("todo block a --reason 'No access'").ok(), "Todo a is blocked.\n");
    assert_has(&daemon.rota("todo list --status Blocked").ok(), &["First"]);
    assert_eq!(daemon.rota("todo reopen a").ok(), "Todo a is ready.\n");
    daemon.rota("todo reopen a").refused("ILLEGAL_TRANSITION");

    assert_has(&daemon.rota("todo defer a --until signal:merged:1").ok(), &["deferred until signal:merged:1"]);
    assert_eq!(daemon.rota("signal merged:1").ok(), "Raised merged:1, which woke 1 todo.\n");
    assert_has(&daemon.rota("todo supersede a --successor Better --id a2").ok(), &["superseded", "a2"]);
    assert_eq!(todo(&daemon, "b")["after"], json!(["a2"]));

    daemon.rota("todo done a2").refused("EVIDENCE_REQUIRED");
    daemon.rota("todo done a2 --evidence https://example.com/1").ok();
    daemon.rota("todo done b --evidence 'It works'").ok();
    assert_eq!(todo(&daemon, "b")["successionGap"], true);
    daemon.rota("todo follow-up b --no-followup 'That is all'").ok();
    assert_eq!(todo(&daemon, "b")["closing"]["noFollowup"], "That is all");

    let redo = daemon.json("todo rollback b --reason Broken --evidence commit:def")["successor"]["id"].clone();
    assert_has(&daemon.rota("todo show b").ok(), &["rolled back", "Broken"]);
    daemon.rota(&format!("todo defer {redo} --for 2h")).ok();
    assert_has(&daemon.rota(&format!("todo close {redo} --reason 'Not worth it'")).ok(), &["dropped"]);
}

#[test]
fn a_command_repeated_with_its_operation_id_runs_once() {
    let daemon = Daemon::with_plan(PLAN);
    let first = daemon.json("todo defer a --for 2h --op op1");
    assert_eq!(daemon.json("todo defer a --for 2h --op op1"), first);
    daemon.rota("todo defer a --for 3h --op op1").refused("OPERATION_CONFLICT");
}

#[test]
fn leases_are_taken_renewed_handed_on_and_ended() {
    let daemon = Daemon::with_plan(PLAN);
    let first = acquire(&daemon, "a");
    assert_has(&daemon.rota("lease acquire a --agent bob").refused("LEASE_HELD"), &["alice"]);
    assert_has(&daemon.rota(&format!("lease renew a --epoch {first} --ttl 2h")).ok(), &["alice holds a at epoch"]);
    let second = daemon.json(&format!("lease transfer a --epoch {first} --to bob"))["lease"]["fence"]["epoch"].clone();
    assert_has(&daemon.rota("lease list").ok(), &["bob", "by hand"]);
    daemon.rota(&format!("lease renew a --epoch {first}")).refused("STALE_EPOCH");
    daemon.rota(&format!("lease release a --epoch {second}")).ok();
    acquire(&daemon, "a");
    daemon.rota("lease revoke a").ok();
    assert_eq!(daemon.rota("lease list").ok(), "No leases.\n");
}

#[test]
fn gates_are_opened_by_anyone_and_answered_by_the_owner() {
    let daemon = Daemon::with_plan(PLAN);
    let agent = daemon.token("--role agent --agent alice");
    daemon.rota_as(&agent, "gate open 'May I?' --id q --todo a").ok();
    daemon.rota("todo add Publish --id p --needs production:action:publish").ok();
    assert_has(&daemon.rota("gate list").ok(), &["May I?", "production:action:publish"]);
    daemon.rota_as(&agent, "gate approve q").refused("FORBIDDEN");

    assert_has(&daemon.rota("gate defer q").ok(), &["Deferred q until"]);
    assert_has(&daemon.rota("gate list").ok(), &["deferred"]);
    assert_eq!(daemon.rota("gate approve q --note 'Be careful'").ok(), "Approved q for 1 todo.\n");
    assert_has(&daemon.rota_as(&agent, "turn begin").ok(), &["Be careful"]);
    daemon.rota("gate reject production:action:publish --note Never").ok();
    assert_eq!(todo(&daemon, "p")["status"], "TODO_STATUS_BLOCKED");
    assert_eq!(daemon.rota("gate list").ok(), "No open questions.\n");
}

#[test]
fn a_monitor_adds_its_todo_once_for_each_change() {
    let daemon = Daemon::with_plan(PLAN);
    daemon.rota("monitor add CI --id ci --every 5m --expires-after 2h --on-change Look").ok();
    let observe = "monitor observe ci --agent alice --hash h1 --material";
    assert_has(&daemon.rota(observe).ok(), &["Monitor ci changed. Added "]);
    assert_eq!(daemon.rota(observe).ok(), "Monitor ci is unchanged.\n");
    assert_has(&daemon.rota("todo show ci").ok(), &["5m", "generation 1"]);
    assert_eq!(daemon.rota("todo list").ok().matches("Look").count(), 1);
}

#[test]
fn an_effect_is_prepared_once_and_then_reused() {
    let daemon = Daemon::with_plan(PLAN);
    let epoch = acquire(&daemon, "a");
    let prepare = format!("effect prepare publish:v2 --todo a --epoch {epoch} --readback probe");
    assert_eq!(daemon.json(&prepare)["effect"]["state"], "EFFECT_STATE_PREPARED");
    daemon.rota(&prepare).refused("EFFECT_UNKNOWN");
    daemon.rota(&format!("effect resolve publish:v2 --state committed --payload crate-2.0 --epoch {epoch}")).ok();
    assert_has(&daemon.rota(&prepare).ok(), &["committed", "crate-2.0"]);
    assert_has(&daemon.rota("effect show publish:v2").ok(), &["committed", "crate-2.0"]);
    daemon.rota("effect show other").refused("NOT_FOUND");
}

#[test]
fn hints_are_answered_without_naming_them() {
    let daemon = Daemon::with_plan(PLAN);
    let timer = daemon.token("--role scheduler --agent alice");
    assert_has(&daemon.rota_as(&timer, "hint show").ok(), &["run now", "FREQ=MINUTELY;INTERVAL=3", "pending"]);
    assert_has(&daemon.rota_as(&timer, "hint fail --error 'No cron'").ok(), &["1 failure"]);
    daemon.rota_as(&timer, "hint ack").ok();
    assert_eq!(daemon.json("hint show --agent alice")["hint"]["delivery"], "HINT_DELIVERY_ACKNOWLEDGED");
}

#[test]
fn status_shows_what_needs_the_person_what_runs_and_what_it_cost() {
    let daemon = Daemon::with_plan(PLAN);
    assert_has(&daemon.rota("status").ok(), &["0 of 2 done, 1 ready, 1 waiting", "agents ready", "Nothing needs you."]);
    daemon.rota("turn begin --agent alice --id t1").ok();
    daemon
        .rota("turn settle t1 --agent alice --kind completed --summary S --evidence ok --tokens 1500 --cost 1.5")
        .ok();
    daemon.rota("turn begin --agent bob --id t2").ok();
    daemon.rota("gate open 'Go live?' --id live --scope production:goal:*").ok();
    let status = daemon.rota("status").ok();
    assert_has(&status, &["1 of 2 done (1 unverified), 1 running", "Go live?", "rota gate approve live", "t2"]);
    assert_has(&status, &["1 of 1,440 turns run, 1 delivered, 1,500 tokens, $1.50"]);
}

#[test]
fn following_the_log_loses_and_repeats_nothing_across_a_restart() {
    let mut daemon = Daemon::with_plan(PLAN);
    let follower = daemon.spawn("log --follow");
    daemon.rota("todo add Before --id before").ok();
    wait_until(|| follower.stdout().contains("todo added before"));
    daemon.restart();
    daemon.rota("todo add After --id after").ok();
    let log = daemon.rota("log").ok();
    wait_until(|| follower.stdout() == log);
    assert_has(&log, &["plan applied", "todo added after"]);
    let entries = daemon.rota("log --json").ok();
    assert!(entries.lines().all(|line| serde_json::from_str::<Value>(line).unwrap()["events"].is_array()), "{entries}");
}

#[test]
fn nobodys_text_reaches_the_terminal_raw() {
    const TEXT: &str = "x\x1b]0;title\x07\u{9b}2J\u{202e}\r\x7f\nforged line";
    let daemon = Daemon::with_plan(&PLAN.replace("Ship it.", r"\u001b[2J\nforged line"));
    let changes = [
        format!("todo edit a --title '{TEXT}' --body '{TEXT}'"),
        "turn begin --agent alice --id t1".into(),
        format!("turn settle t1 --agent alice --kind blocked --summary '{TEXT}' --evidence '{TEXT}'"),
        format!("gate open '{TEXT}' --todo b"),
        format!("token issue --role reader --label '{TEXT}'"),
    ];
    let reads = ["status", "report", "log", "goal list", "goal show", "todo list", "todo show a", "turn show t1"];
    let more_reads = ["turn next --agent bob --explain", "gate list", "token list", "agent list"];
    let reads = reads.iter().chain(&more_reads).flat_map(|line| [line.to_string(), format!("{line} --json")]);
    let mut said: String = changes.into_iter().chain(reads).map(|line| daemon.rota(&line).ok()).collect();
    said += &daemon.rota(&format!("todo show '{TEXT}'")).exits(1).stderr;
    said += &daemon.rota(&format!("todo list --status '{TEXT}'")).exits(2).stderr;
    assert!(!said.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}'), "{said:?}");
    assert!(!said.contains("\nforged line\n"), "{said}");
    assert_eq!(todo(&daemon, "a")["body"], TEXT);
}

#[test]
fn none_removes_a_limit() {
    let daemon = Daemon::with_plan(PLAN);
    daemon.rota("goal budget --tokens 5 --cost 2 --window 24H").ok();
    let budget = &daemon.json("goal budget --tokens None --window none --turns 7")["goal"]["budget"];
    assert_eq!(*budget, json!({"turns": "7", "costUsd": 2.0}));
    assert_has(&daemon.rota("goal budget --turns none --cost none").ok(), &["No limit"]);
    assert_has(&daemon.rota("goal budget").ok(), &["1,440 turns in any 24h"]);
}

#[test]
fn a_bare_upper_case_m_is_neither_minutes_nor_months() {
    let daemon = Daemon::with_plan(PLAN);
    for command in ["goal budget --window 1M", "todo defer a --until '1h 30M'", "run --ttl 1M -- true"] {
        assert_has(&daemon.rota(command).exits(2).stderr, &["minutes or months"]);
    }
    let refusal =
        daemon.apply("[goal]\nid = 'g'\nobjective = 'o'\nbudget.window = '1M'").refused("plan.toml:4: `window`");
    assert_has(&refusal, &["minutes or months"]);
    assert_has(&daemon.rota("goal budget --turns 3 --window 5MIN").ok(), &["in any 5m"]);
}

#[test]
fn a_complete_goal_is_listed_as_complete() {
    let daemon = Daemon::with_plan(PLAN);
    assert_has(&daemon.rota_as(&daemon.token("--role scheduler"), "goal list").ok(), &["active"]);
    for todo in ["a", "b"] {
        assert_has(&daemon.rota("goal list").ok(), &["active"]);
        daemon.rota(&format!("todo done {todo} --evidence ok")).ok();
    }
    for command in ["goal list", "goal show"] {
        assert_has(&daemon.rota(command).ok(), &["complete"]);
    }
}

#[test]
fn a_failed_attempt_shows_in_what_a_todo_has_spent() {
    let daemon = Daemon::with_plan(PLAN);
    daemon.rota("run --agent alice --once -- false").ok();
    assert_has(&daemon.rota("todo show a").ok(), &["1 turn run, 0 delivered,"]);
}

#[test]
fn resolving_an_effect_offers_only_what_it_accepts() {
    assert_has(&Sandbox::new().rota("effect resolve --help").ok(), &["values: committed, absent, unknown]"]);
}
