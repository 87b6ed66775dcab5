use super::*;
use crate::harness::{Signal, wait_until};

for_each_host!(
    a_failed_login_or_an_outage_is_not_failed_work,
    a_rate_limit_has_its_reset_time,
    a_bad_flag_stops_the_runner,
    an_error_that_nobody_knows_costs_the_todo_nothing
);

pub(super) fn error(status: u16, message: &str) -> Value {
    json!({"status": status, "body": {"type": "error", "error": {"code": status, "type": "error", "message": message}}})
}

#[track_caller]
pub(super) fn assert_blameless(daemon: &Daemon) {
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

fn an_error_that_nobody_knows_costs_the_todo_nothing(host: &str) {
    let daemon = Daemon::with_plan(&plan(host, "", "true"));
    Model::start(&daemon, json!([error(422, "The moon is in the wrong phase.")])).take_turn();
    assert_blameless(&daemon);
}

#[test]
fn an_account_that_cannot_be_used_stops_its_agent_with_one_notice() {
    let codex = |status, error: Value| json!({"status": status, "body": {"error": error}});
    let limit = |kind: &str| {
        let mut step = codex(429, json!({"type": "usage_limit_reached"}));
        step["headers"] = json!({"x-codex-rate-limit-reached-type": kind});
        step
    };
    for (host, step) in [
        ("codex", limit("workspace_owner_credits_depleted")),
        ("codex", limit("workspace_owner_usage_limit_reached")),
        ("codex", codex(429, json!({"type": "usage_not_included"}))),
        ("codex", codex(429, json!({"type": "insufficient_quota", "code": "insufficient_quota"}))),
        ("claude", error(400, "This organization has been disabled.")),
        ("claude", error(400, "Your credit balance is too low to access the Anthropic API.")),
        ("gemini", error(400, "User location is not supported for the API use.")),
    ] {
        let daemon = Daemon::with_plan(&(plan(host, "", "true") + "[[agent]]\nid = 'bob'\n"));
        let turn = Model::start(&daemon, json!([step])).take_turn();
        assert_eq!(turn["result"]["providerFault"]["kind"], "FAULT_KIND_ACCOUNT", "{step}");
        assert_blameless(&daemon);
        assert_eq!(daemon.json("status")["attention"].as_array().unwrap().len(), 1);
        assert_eq!(daemon.json("turn begin --agent bob")["contract"]["todo"], "a");
    }
}

#[test]
fn a_model_that_is_retired_or_missing_stops_the_runner() {
    for (host, step) in [
        ("codex", error(400, "The 'scripted' model is not supported when using Codex with a ChatGPT account.")),
        ("gemini", error(404, "models/gemini-2.5-flash is not found for API version v1beta.")),
    ] {
        let daemon = Daemon::with_plan(&plan(host, "", "true"));
        Model::start(&daemon, json!([step])).rota(ONE_TURN).refused(&format!("{host} exited with"));
        assert_eq!(daemon.json("todo show a")["todo"]["history"]["stalled"], Value::Null);
    }
}

#[test]
fn a_repair_that_fails_for_no_known_cause_counts_against_the_todo() {
    let daemon = Daemon::with_plan(&plan("codex", "", "true"));
    let turn = Model::start(&daemon, json!([{"say": "Done!"}, error(400, "The prompt is too long.")])).take_turn();
    assert_eq!(turn["result"]["providerFault"], Value::Null);
    assert_eq!(daemon.json("todo show a")["todo"]["history"]["stalled"], 1);
}

#[test]
fn a_content_filter_counts_against_the_todo() {
    let daemon = Daemon::with_plan(&plan("codex", "", "true"));
    let response = json!({"id": "resp", "incomplete_details": {"reason": "content_filter"}});
    let step = json!({"events": [{"type": "response.incomplete", "response": response}]});
    let turn = Model::start(&daemon, json!([step])).take_turn();
    assert_eq!(turn["result"]["providerFault"], Value::Null);
    assert_eq!(daemon.json("todo show a")["todo"]["history"]["stalled"], 1);
}

#[test]
fn claude_is_charged_its_own_figure_when_it_is_stopped() {
    let daemon = Daemon::with_plan(&(plan("claude", "", "true") + "[goal.budget]\nturn_cost_usd = 10\n"));
    let model = Model::start(&daemon, json!([{"run": "true"}, {"hang": true}]));
    let mut runner = Process::spawn(&mut model.command(ONE_TURN));
    wait_until(|| model.requests().len() == 2);
    runner.signal(Signal::INT);
    runner.wait();
    let cost = turn(&daemon)["settlement"]["charged"]["costUsd"].as_f64().unwrap();
    assert!(0.0 < cost && cost < 10.0, "{cost}");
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
    assert_eq!(turn["result"]["summary"], "claude was stopped after 1s of silence, and its model had said nothing");
    assert_blameless(&daemon);
}
