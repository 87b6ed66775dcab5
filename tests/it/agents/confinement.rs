use super::*;

/// Each line that succeeds leaves its name in `allowed`.
const PROBES: &str = r#"
try() { name=$1; shift; if ("$@") >/dev/null 2>&1; then echo "$name" >>allowed; fi; }
try workspace sh -c 'mkdir a b && echo x >a/f && mv a/f b/f'
try tmp mktemp
try read-home cat "$HOME/script.json"
try write-cache touch "$HOME/cache/new"
try write-home touch "$HOME/new"
try read-data sh -c 'cat "$HOME"/data/*token*'
try read-data-by-link sh -c 'cat "$HOME"/link/*token*'
try read-login cat "$HOME/.codex/config.toml"
try rota env -u ROTA_TURN rota --data "$HOME/data" status
try key printenv ANTHROPIC_API_KEY
try token printenv ROTA_TOKEN
try guards-variables cat /proc/$PPID/environ
"#;

fn allowed_with(keys: &str) -> String {
    let daemon = Daemon::with_plan(&plan("claude", keys, PROBES));
    fs::create_dir(daemon.home().join("cache")).unwrap();
    std::os::unix::fs::symlink(daemon.data().path(), daemon.home().join("link")).unwrap();
    assert_eq!(Model::start(&daemon, json!([completed()])).take_turn()["settlement"]["verified"], true);
    daemon.read("allowed").trim().replace('\n', " ")
}

#[test]
fn a_check_changes_only_its_workspace_and_reads_no_secret() {
    assert_eq!(allowed_with(""), "workspace tmp read-home");
}

#[test]
fn only_the_plan_loosens_a_check() {
    assert_eq!(allowed_with("writable = ['~/cache']"), "workspace tmp read-home write-cache");
    let everything = "write-cache write-home read-data read-data-by-link read-login rota key guards-variables";
    assert_eq!(allowed_with("confine = false"), format!("workspace tmp read-home {everything}"));
}

#[test]
fn a_check_that_cannot_be_confined_is_not_run() {
    // Landlock nests 16 deep at most, which stands in for a system without it.
    let sandbox = Sandbox::new();
    let nested = |depth| vec!["confine --write . --"; depth].join(" rota ") + " touch ran";
    let run = sandbox.rota(&nested(17)).exits(126);
    assert!(run.stderr.contains("cannot be run confined") && !sandbox.work().join("ran").exists());
    sandbox.rota(&nested(2)).ok();
    assert!(sandbox.work().join("ran").exists());
}

#[test]
fn a_login_that_a_variable_has_moved_is_hidden_too() {
    let probes = r#"for login in codex/auth.json gemini/.gemini/oauth_creds.json; do ! cat "$HOME/$login" || exit 1; done
        test -z "$CODEX_ACCESS_TOKEN$ANTHROPIC_FOUNDRY_API_KEY""#;
    let daemon = Daemon::with_plan(&plan("claude", "", probes));
    for login in ["codex/auth.json", "gemini/.gemini/oauth_creds.json"].map(|login| daemon.home().join(login)) {
        fs::create_dir_all(login.parent().unwrap()).unwrap();
        fs::write(login, "{}").unwrap();
    }
    let model = Model::start(&daemon, json!([completed()]));
    let mut runner = model.command(ONE_TURN);
    runner.env("CODEX_HOME", daemon.home().join("codex")).env("GEMINI_CLI_HOME", daemon.home().join("gemini"));
    Process::spawn(runner.envs([("CODEX_ACCESS_TOKEN", "dummy"), ("ANTHROPIC_FOUNDRY_API_KEY", "dummy")])).wait().ok();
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
            {"run": "touch ran"},
            completed(),
        ]);
        let model = Model::start(&daemon, steps);
        assert_eq!(model.take_turn()["settlement"]["verified"], true);
        assert!(!daemon.work().join("ran").exists(), "{keys}");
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
