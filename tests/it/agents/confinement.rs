//! What keeps each vendor's CLI inside the sandbox. `host/sandbox.rs` tests the sandbox itself.

use super::*;

#[test]
fn a_login_that_a_variable_has_moved_works_and_is_hidden_from_commands() {
    for (host, variable, settings) in [("codex", "CODEX_HOME", "moved"), ("gemini", "GEMINI_CLI_HOME", "moved/.gemini")]
    {
        let daemon = Daemon::with_plan(&plan(host, "readable = ['~']", "true"));
        let settings = daemon.home().join(settings);
        let probe = format!("cat {}/auth.json ~/notes", settings.display());
        let model = Model::start(&daemon, json!([{"run": probe}, completed()]));
        fs::create_dir_all(settings.parent().unwrap()).unwrap();
        fs::rename(daemon.home().join(format!(".{host}")), &settings).unwrap();
        write_in(&settings, "auth.json", r#"{"OPENAI_API_KEY": "made-up-login"}"#);
        write_in(daemon.home(), "notes", "granted notes");
        Process::spawn(model.command(ONE_TURN).env(variable, daemon.home().join("moved"))).wait().ok();
        assert_eq!(turn(&daemon)["settlement"]["verified"], true);
        let seen = model.requests().concat();
        assert!(seen.contains("granted notes") && !seen.contains("made-up-login"), "{host}");
    }
}

#[test]
fn a_grant_of_the_whole_home_does_not_open_claudes_login_to_its_file_tools() {
    let daemon = Daemon::with_plan(&plan("claude", "readable = ['~']", "true"));
    let files = [".claude/.credentials.json", "notes"];
    write_in(daemon.home(), files[0], r#"{"other": "made-up-login"}"#);
    write_in(daemon.home(), files[1], "granted notes");
    let [login, notes] = files.map(|file| json!({"read": daemon.home().join(file)}));
    let model = Model::start(&daemon, json!([login, notes, completed()]));
    model.take_turn();
    let seen = model.requests().concat();
    assert!(seen.contains("granted notes") && !seen.contains("made-up-login"));
}

for_each_host!(commands_get_a_granted_variable_and_no_record_has_its_value);

fn commands_get_a_granted_variable_and_no_record_has_its_value(host: &str) {
    let daemon = Daemon::with_plan(&plan(host, "env = ['TEST_TOKEN']", "true"));
    let mut result = completed();
    result["result"]["summary"] = json!("It was made-up-value.");
    let model = Model::start(&daemon, json!([{"run": "echo got-$TEST_TOKEN"}, result]));
    Process::spawn(model.command(ONE_TURN).env("TEST_TOKEN", "made-up-value")).wait().ok();
    assert!(model.requests()[1].contains("got-made-up-value"));
    let turn = turn(&daemon);
    assert_eq!(turn["result"]["summary"], "It was [hidden].");
    assert!(!fs::read_to_string(turn["log"].as_str().unwrap()).unwrap().contains("made-up-value"));
}

#[test]
fn a_cli_that_is_started_through_a_version_managers_script_keeps_its_login() {
    let daemon = Daemon::with_plan(&plan("claude", "", "true"));
    let claude = format!("#!/usr/bin/env bash\nexec {ROOT}/target/agents/node_modules/.bin/claude \"$@\"\n");
    let shims = daemon.home().join("shims");
    fs::create_dir(&shims).unwrap();
    crate::harness::write_script(&shims.join("claude"), &claude);
    let model = Model::start(&daemon, json!([completed()]));
    let mut runner = model.command(ONE_TURN);
    let path = runner.get_envs().find(|(name, _)| *name == "PATH").unwrap().1.unwrap().display().to_string();
    Process::spawn(runner.env("PATH", format!("{}:{path}", shims.display()))).wait().ok();
    assert_eq!(turn(&daemon)["settlement"]["verified"], true);
}

#[test]
fn gemini_gains_no_rights_by_way_of_plan_mode() {
    for keys in ["", "args = ['--approval-mode=plan']"] {
        let daemon = Daemon::with_plan(&plan("gemini", keys, "true"));
        let steps = json!([
            {"call": "enter_plan_mode", "with": {"reason": "To think."}},
            {"write": "plan.md", "text": "Run a command.\n"},
            {"call": "exit_plan_mode", "with": {"plan_filename": "plan.md"}},
            {"call": "google_web_search", "with": {"query": "Anything."}},
            completed(),
        ]);
        let model = Model::start(&daemon, steps);
        assert_eq!(model.take_turn()["settlement"]["verified"], true);
        let requests = model.requests();
        assert_eq!(requests.len(), 5, "a search would be one more request; {keys}");
        assert!(!requests[4].contains("Plan approved"), "{keys}");
    }
}

#[test]
fn gemini_is_offered_the_web_only_if_the_owner_allows_it() {
    let allow_search = "rule = [{ toolName = 'google_web_search', decision = 'allow', priority = 1 }]";
    for (keys, expected) in [
        ("", &[][..]),
        ("args = ['--approval-mode=default']", &[]),
        ("args = ['--policy', 'RULES']", &["google_web_search"]),
        ("args = ['--yolo']", &["google_web_search", "web_fetch"]),
    ] {
        let daemon = Daemon::start();
        let rules = daemon.write("rules.toml", allow_search);
        daemon.apply(&plan("gemini", &keys.replace("RULES", rules.to_str().unwrap()), "true")).ok();
        let model = Model::start(&daemon, json!([completed()]));
        model.take_turn();

        let request: Value = serde_json::from_str(&model.requests()[0]).unwrap();
        let tools = request["tools"][0]["functionDeclarations"].as_array().unwrap();
        let mut web_tools: Vec<_> = tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect();
        web_tools.retain(|name| name.contains("web"));
        web_tools.sort_unstable();
        assert_eq!(web_tools, expected, "{keys}");
    }
}
