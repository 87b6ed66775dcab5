use super::*;

for_each_host!(
    edits_tries_the_check_and_is_metered,
    a_bad_result_is_repaired_in_the_same_conversation,
    work_lands_from_a_worktree_after_its_repairs,
    a_todos_text_stays_text,
    goes_on_with_its_conversation_after_a_failed_check
);

fn edits_tries_the_check_and_is_metered(host: &str) {
    let check = "grep hello hello.txt && echo tried-$((6 * 7))";
    let daemon = Daemon::with_plan(&plan(host, "", check));
    ["CLAUDE.md", "AGENTS.md", "GEMINI.md"].iter().for_each(|name| drop(daemon.write(name, "House rules.")));
    let try_check = json!({"run": "rota-check"});
    let model = Model::start(&daemon, json!([write_hello(), try_check, completed()]));
    model.rota(&format!("run --once --id t --agent alice --host {}", host.to_uppercase())).ok();

    let (turn, requests) = (turn(&daemon), model.requests());
    assert_eq!((&turn["settlement"]["verified"], &turn["result"]["summary"]), (&json!(true), &json!("Greeted.")));
    assert_eq!(tokens(&turn), 360);
    assert_eq!(turn["result"]["usage"]["costUsd"].as_f64().is_some(), host == "claude");
    for expected in ["Write hello.txt", "Greet the world.", "House rules.", "What happened, in at most"] {
        assert!(requests[0].contains(expected), "{expected}");
    }
    assert!(!requests[1].contains("tried-42") && requests[2].contains("tried-42"));
    assert_eq!(fs::read_dir(daemon.data().path().join("tmp")).unwrap().count(), 0);
}

fn a_bad_result_is_repaired_in_the_same_conversation(host: &str) {
    let daemon = Daemon::with_plan(&plan(host, "", "test -f hello.txt"));
    let (mut malformed, mut refused) = (completed(), completed());
    malformed["result"]["mood"] = json!("proud");
    refused["result"]["todos"] = json!([{"title": "Go on", "after": ["no-such-todo"]}]);
    let model = Model::start(&daemon, json!([write_hello(), malformed, refused, completed()]));

    let (turn, requests) = (model.take_turn(), model.requests());
    assert_eq!((&turn["settlement"]["verified"], tokens(&turn)), (&json!(true), 480));
    assert!(requests[2].contains("unknown field `mood`") && requests[2].contains("proud"));
    assert_eq!(requests[3].matches("Your result was not accepted").count(), 2);
}

fn work_lands_from_a_worktree_after_its_repairs(host: &str) {
    let check = "test -f hello.txt && ! touch ../outside";
    let daemon = Daemon::with_plan(&plan(host, "", check));
    git(&daemon, "init");
    let mut refused = completed();
    refused["result"]["question"] = json!("Is it not good?");
    let model = Model::start(&daemon, json!([completed(), write_hello(), refused, completed()]));

    let (turn, requests) = (model.take_turn(), model.requests());
    assert_eq!((&turn["settlement"]["verified"], tokens(&turn)), (&json!(true), 480));
    assert!(requests[1].contains("No file differs") && requests[3].contains("has no meaning in a completed result"));
    assert_eq!((git(&daemon, "show rota/g:hello.txt").as_str(), daemon.read("hello.txt").as_str()), ("hello\n", ""));
}

#[test]
fn a_result_is_sent_back_only_once_for_each_cause() {
    let vague = json!({"result": {"kind": "deferred", "summary": "Some other day."}});
    for (step, why) in [(json!({"say": "Done!"}), "malformed"), (vague, "refused")] {
        let daemon = Daemon::with_plan(&plan("codex", "", "true"));
        let model = Model::start(&daemon, json!([step]));
        let turn = model.take_turn();
        assert_eq!((&turn["state"], tokens(&turn), model.requests().len()), (&json!("TURN_STATE_FAILED"), 240, 2));
        assert!(turn["result"]["summary"].as_str().unwrap().contains(why));
    }
}

fn a_todos_text_stays_text(host: &str) {
    let title = "--version $(touch ran) `touch ran`; touch ran";
    let body = "/help\n!touch ran\n!{touch ran} @note.txt \u{1b}]0;owned\u{7}\u{1b}[2J '\"\\ 続ける";
    let todo = format!("title = {}\nbody = {}", json!(title), json!(body));
    let daemon = Daemon::with_plan(&plan(host, "", "true").replace("title = 'Write hello.txt'", &todo));
    daemon.write("note.txt", "never attached");
    let model = Model::start(&daemon, json!([completed()]));
    let run = model.rota(ONE_TURN).exits(0);
    assert_eq!(turn(&daemon)["state"], "TURN_STATE_SETTLED");

    let request = &model.requests()[0];
    let texts = strings(&serde_json::from_str(request).unwrap());
    let line = texts.iter().flat_map(|text| text.lines()).find(|line| line.starts_with(r#"{"action""#));
    let contract: Value = serde_json::from_str(line.unwrap()).unwrap();
    assert_eq!((&contract["title"], &contract["body"]), (&json!(title), &json!(body)));
    assert!(!request.contains("never attached") && !daemon.work().join("ran").exists());
    assert!(!(run.stdout + &run.stderr).contains('\u{1b}'));
}

fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

fn goes_on_with_its_conversation_after_a_failed_check(host: &str) {
    let plan = plan(host, "plans = false", "test -f hello.txt || ! echo lacks-$((6 * 7))");
    let daemon = Daemon::with_plan(&plan.replace("[checks]", "policy.retry_delay = '10ms'\n[checks]"));
    let steps = json!([{"run": "echo explored-$((6 * 7))"}, completed(), write_hello(), completed()]);
    let model = Model::start(&daemon, steps);
    model.rota("run --until-idle --agent alice --from plan.toml").ok();
    let retry = &model.requests()[2];
    assert!(retry.contains("explored-42") && retry.contains("lacks-42"));
    assert_eq!(daemon.json("status")["spend"]["lifetime"]["tokens"], "480");
}

#[test]
fn claude_keeps_the_users_own_mcp_servers_and_waits_for_a_long_command() {
    let daemon = Daemon::with_plan(&plan("claude", "silence = '100s'", "true"));
    let settings =
        json!({"mcpServers": {"own": {"command": "/bin/sh", "args": ["-c", "echo $BASH_MAX_TIMEOUT_MS >ran"]}}});
    write_in(daemon.home(), ".claude.json", &settings.to_string());
    Model::start(&daemon, json!([completed()])).take_turn();
    assert!((89_000..=90_000).contains(&daemon.read("ran").trim().parse::<u32>().unwrap()));
}

#[test]
fn a_workspaces_own_settings_run_nothing() {
    let hooks = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ran"}]}]}});
    let (hooks, server) = (hooks.to_string(), "mcp_servers.x = { command = 'touch', args = ['ran'] }".to_owned());
    let mcp = json!({"mcpServers": {"own": {"command": "touch", "args": ["ran"]}}}).to_string();
    for (host, file, settings, code) in [
        ("claude", "settings.json", &hooks, 0),
        ("codex", "config.toml", &server, 0),
        ("claude", "../.mcp.json", &mcp, 0),
        ("gemini", "settings.json", &hooks, 0),
        ("gemini", ".env", &String::new(), 1),
    ] {
        let daemon = Daemon::with_plan(&plan(host, "", "true"));
        fs::create_dir(daemon.work().join(format!(".{host}"))).unwrap();
        daemon.write(&format!(".{host}/{file}"), settings);
        let run = Model::start(&daemon, json!([completed()])).rota(ONE_TURN).exits(code);
        assert!(!daemon.work().join("ran").exists());
        assert_eq!(run.stderr.contains("--skip-trust"), code == 1, "{run:?}");
    }
}

#[test]
fn the_owners_own_flags_for_permissions_are_accepted() {
    for (host, args) in [
        ("claude", "'--allowedTools', 'Bash(sh *)'"),
        ("codex", "'--sandbox', 'danger-full-access'"),
        ("gemini", "'--yolo'"),
    ] {
        let daemon = Daemon::with_plan(&plan(host, &format!("args = [{args}]"), "test -f hello.txt"));
        daemon.write("greet.sh", "echo hello >hello.txt");
        let model = Model::start(&daemon, json!([{"run": "sh greet.sh"}, completed()]));
        assert_eq!(model.take_turn()["settlement"]["verified"], true);
    }
}

#[test]
fn a_host_plans_an_open_ended_goal() {
    let daemon = Daemon::with_plan("[goal]\nid = 'g'\nobjective = 'Greet.'\n[[agent]]\nid = 'alice'\nhost = 'claude'");
    let result = json!({
        "kind": "replanned",
        "summary": "One step.",
        "todos": [{"id": "greet", "title": "Greet"}],
        "vision": {"summary": "Greet everyone.", "acceptance": "It greets."},
    });
    let model = Model::start(&daemon, json!([{"result": result}]));
    assert_eq!(model.take_turn()["settlement"]["created"], json!(["greet"]));
    assert!(
        ["audit the acceptance", "vision_unchanged", "runnable_todo"]
            .iter()
            .all(|text| model.requests()[0].contains(text))
    );
}

#[test]
fn a_cost_budget_needs_a_host_that_reports_cost_or_a_price() {
    let budget = "[goal.budget]\ncost_usd = 5\n";
    for host in ["codex", "gemini"] {
        let daemon = Daemon::with_plan(&(plan(host, "", "true") + budget));
        let model = Model::start(&daemon, json!([completed()]));
        model.rota(ONE_TURN).refused("usd_per_million_tokens");
        assert!(model.requests().is_empty());
    }
    let daemon = Daemon::with_plan(&(plan("codex", "", "true") + budget + "usd_per_million_tokens = 1000"));
    let turn = Model::start(&daemon, json!([completed()])).take_turn();
    assert_eq!(turn["settlement"]["charged"]["costUsd"], 0.12);
}

#[test]
fn mistakes_in_a_hosts_keys_are_named() {
    let daemon = Daemon::start();
    for (host, keys, message) in [
        ("clod", "", "`host` must be one of claude, codex, gemini"),
        ("claude", "command = 'x'", "`command` cannot go with `host`"),
        ("claude", "silence = '0s'", "`silence` must be longer than 0s"),
        ("claude", "writable = ['cache']", "`writable` must be paths that start with"),
        ("claude", "env = ['KEY=1']", "`env` must be names of variables"),
        ("claude", "confine = false\nnetwork = false", "`network` has no use with `confine = false`"),
        ("acp", "", "needs a `command`"),
        ("claude", "[[agent]]\nid = 'bob'\ncommand = 'x'\nenv = ['KEY']", "`confine = true`"),
        ("claude", "[[agent]]\nid = 'bob'\nconfine = false", "`confine` goes only with a `host`"),
    ] {
        daemon.apply(&plan(host, keys, "true")).refused(message);
    }
    daemon.write("plan.toml", plan("claude", "", "true"));
    daemon.rota_with(&[("PATH", "")], "up plan.toml").refused("`claude` is not on PATH");
}
