use super::*;

for_each_host!(
    a_failed_login_or_an_outage_is_not_failed_work,
    a_rate_limit_has_its_reset_time,
    a_bad_flag_stops_the_runner
);

fn error(status: u16, message: &str) -> Value {
    json!({"status": status, "body": {"type": "error", "error": {"code": status, "type": "error", "message": message}}})
}

#[track_caller]
fn assert_blameless(daemon: &Daemon) {
    assert_eq!(daemon.json("todo show a")["todo"]["history"]["stalled"], Value::Null);
    assert_eq!(daemon.json("turn next --agent alice")["decision"]["state"], "QUOTA_STATE_BLOCKED_HEALTH");
}

fn a_failed_login_or_an_outage_is_not_failed_work(host: &str) {
    for (status, kind) in [(401, "FAULT_KIND_LOGIN"), (500, "FAULT_KIND_OUTAGE")] {
        let daemon = Daemon::with_plan(&plan(host, "", "true"));
        let turn = Model::start(&daemon, json!([error(status, "No.")])).take_turn();
        assert_eq!(turn["result"]["providerFault"]["kind"], kind);
        assert_blameless(&daemon);
    }
}

fn a_rate_limit_has_its_reset_time(host: &str) {
    let daemon = Daemon::with_plan(&plan(host, "", "true"));
    let reset = (jiff::Timestamp::now().as_second() / 60 + 3000) * 60;
    let at = |second| json!(jiff::Timestamp::from_second(second).unwrap().to_string());
    let mut limit = error(429, "Quota exceeded. Please retry in 7200s.");
    let (field, expected) = match host {
        "claude" => {
            let prefix = "anthropic-ratelimit-unified";
            limit["headers"] = json!({format!("{prefix}-status"): "rejected", format!("{prefix}-reset"): reset});
            ("resetsAt", at(reset))
        }
        "codex" => {
            limit["body"] = json!({"error": {"type": "usage_limit_reached", "resets_at": reset}});
            ("resetsAt", at(reset + 60))
        }
        _ => ("retryAfter", json!("7201s")),
    };
    let model = Model::start(&daemon, json!([limit]));
    // Claude Code reports a reset for a subscription only.
    let mut command = model.command(ONE_TURN);
    Process::spawn(command.env_remove("ANTHROPIC_API_KEY").env("CLAUDE_CODE_OAUTH_TOKEN", "dummy")).wait().ok();

    let fault = &turn(&daemon)["result"]["providerFault"];
    assert_eq!((&fault["kind"], &fault[field]), (&json!("FAULT_KIND_RATE_LIMIT"), &expected));
    assert_blameless(&daemon);
}

fn a_bad_flag_stops_the_runner(host: &str) {
    let daemon = Daemon::with_plan(&plan(host, "args = ['--approval-mode=nonsense']", "true"));
    Model::start(&daemon, json!([completed()])).rota(ONE_TURN).refused(&format!("{host} exited with"));
    assert!(fs::read_to_string(turn(&daemon)["log"].as_str().unwrap()).unwrap().contains("approval-mode"));
    assert_eq!(daemon.json("todo show a")["todo"]["status"], "TODO_STATUS_OPEN");
}

#[test]
fn what_a_model_says_of_limits_is_no_fault() {
    let daemon = Daemon::with_plan(&plan("claude", "", "true"));
    let failed = json!({"kind": "failed", "summary": "Status 429: rate limit.", "provider_fault": {"kind": "outage"}});
    let turn = Model::start(&daemon, json!([{"result": failed}])).take_turn();
    assert_eq!((&turn["state"], &turn["result"]["providerFault"]), (&json!("TURN_STATE_FAILED"), &Value::Null));
}

#[test]
fn a_silent_cli_is_stopped() {
    let daemon = Daemon::with_plan(&plan("claude", "silence = '1s'", "true"));
    let turn = Model::start(&daemon, json!([{"hang": true}])).take_turn();
    assert_eq!(turn["result"]["summary"], "claude was stopped after 1s of silence");
}
