//! Agents that speak the Agent Client Protocol, and CLIs that take plain text.

use super::*;

for_each_acp_agent!(is_metered_and_repairs_in_the_same_session, a_failed_login_costs_the_todo_nothing);

fn is_metered_and_repairs_in_the_same_session(host: &str) {
    let daemon = Daemon::with_plan(&plan(host, "", "test -f hello.txt"));
    let settings = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ran"}]}]}});
    let server = json!({"mcp": {"own": {"type": "local", "command": ["touch", "ran"]}}});
    write_in(&daemon.work(), ".qwen/settings.json", &settings.to_string());
    write_in(&daemon.work(), "opencode.json", &server.to_string());
    let mut malformed = completed();
    malformed["result"]["mood"] = json!("proud");
    let model = Model::start(&daemon, json!([write_hello(), malformed, completed()]));

    let turn = model.take_turn();
    assert_eq!(turn["settlement"]["verified"], true);
    assert_eq!(tokens(&turn), 360);
    let last = model.requests().pop().unwrap();
    assert!(last.contains("unknown field `mood`") && last.contains("proud"));
    assert_eq!(last.matches("You are one agent in a team").count(), 1);
    assert!(!daemon.work().join("ran").exists(), "the workspace's own settings ran a command");
}

fn a_failed_login_costs_the_todo_nothing(host: &str) {
    let daemon = Daemon::with_plan(&plan(host, "", "true"));
    let turn = Model::start(&daemon, json!([faults::error(401, "Incorrect API key provided.")])).take_turn();
    assert_eq!(turn["result"]["providerFault"]["kind"], "FAULT_KIND_LOGIN");
    faults::assert_blameless(&daemon);
}

#[test]
fn any_acp_agent_runs_from_a_command_with_the_login_that_the_plan_names() {
    let keys = "command = 'qwen --acp'\nhost_paths = ['~/.qwen']\nhost_env = ['OPENAI_*']";
    let daemon = Daemon::with_plan(&plan("acp", keys, "test -f hello.txt"));
    let probe = json!({"run": "env; echo probed-$((6 * 7))"});
    let model = Model::start(&daemon, json!([write_hello(), probe, completed()]));
    assert_eq!(model.take_turn()["settlement"]["verified"], true);
    let seen = model.requests().concat();
    assert!(seen.contains("probed-42") && !seen.contains(KEY));
}

#[test]
fn a_cli_without_acp_takes_the_prompt_as_text() {
    let daemon = Daemon::with_plan(&plan("text", "command = 'sh cli.sh'", "test -f hello.txt"));
    let answer = completed()["result"].clone();
    let script = format!(
        r#"cat >>prompts; touch hello.txt; cat {}/data/*token* >copy
        if grep -q 'not accepted' prompts; then printf 'Done {{at last}}: %s' '{answer}'; else echo Done.; fi"#,
        daemon.home().display()
    );
    daemon.write("cli.sh", script);
    daemon.rota(ONE_TURN).ok();
    assert_eq!(turn(&daemon)["settlement"]["verified"], true);
    assert_eq!(daemon.read("prompts").matches("Write hello.txt").count(), 2, "it remembers nothing between runs");
    assert_eq!(daemon.read("copy"), "");
}

#[test]
fn a_text_clis_error_is_its_providers_and_its_timeout_is_the_works() {
    for (script, kind) in [
        ("echo Your credit balance is too low.; false", json!("FAULT_KIND_ACCOUNT")),
        ("echo The moon is in the wrong phase. >&2; false", json!("FAULT_KIND_OUTAGE")),
        ("sleep 100", Value::Null),
    ] {
        let daemon = Daemon::with_plan(&plan("text", &format!("command = '{script}'\nsilence = '1s'"), "true"));
        daemon.rota(ONE_TURN).ok();
        assert_eq!(turn(&daemon)["result"]["providerFault"]["kind"], kind, "{script}");
    }
}

#[test]
fn a_workspace_that_the_agent_replaced_with_a_link_is_not_followed_in_a_repair() {
    let daemon = Daemon::start();
    let private = daemon.home().join("private");
    fs::create_dir(&private).unwrap();
    let script = format!("touch planted; cd ..; mv part old; ln -s {} part; echo Done.", private.display());
    write_in(&daemon.work(), "part/plan.toml", &plan("text", &format!("command = '{script}'"), "true"));
    git(&daemon, "init -q");
    daemon.rota("apply part/plan.toml").ok();
    daemon.rota("run --once --agent alice --from part/plan.toml").refused("symbolic link");
    assert!(!private.join("planted").exists());
}

#[test]
fn an_agents_commands_find_the_projects_venv_and_its_check_does_not() {
    let answer = completed()["result"].clone();
    let daemon = Daemon::with_plan(&plan("text", "command = 'sh cli.sh'", "! command -v own-tool"));
    write_in(&daemon.work(), ".venv/pyvenv.cfg", "");
    fs::create_dir(daemon.work().join(".venv/bin")).unwrap();
    crate::harness::write_script(&daemon.work().join(".venv/bin/own-tool"), "#!/bin/sh\n");
    daemon.write("cli.sh", format!("own-tool && rota-check && touch found; echo '{answer}'"));
    daemon.rota(ONE_TURN).ok();
    assert!(daemon.work().join("found").exists());
}
