//! Claude Code.

use std::io;

use serde_json::Value;

use super::{Adapter, CHECK_PROGRAM, Invocation, Report, Request};
use crate::proto::Timestamp;

pub static ADAPTER: Adapter = Adapter {
    name: "claude",
    reports_cost: true,
    has_sandbox: false,
    secrets: &[
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        "ANTHROPIC_CUSTOM_HEADERS",
        "ANTHROPIC_FOUNDRY_API_KEY",
        "ANTHROPIC_FOUNDRY_AUTH_TOKEN",
        "AWS_BEARER_TOKEN_BEDROCK",
        "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
        "CLAUDE_CODE_OAUTH_TOKEN",
    ],
    moved_login: || std::env::var_os("CLAUDE_CONFIG_DIR").map(Into::into),
    invoke,
    hear,
    status_of_exit: |_| None,
};

fn invoke(request: &Request) -> io::Result<Invocation> {
    let mut run = Invocation { input: request.prompt.to_owned(), ..Invocation::default() };
    run.push(["--print", "--output-format=stream-json", "--verbose"]);
    run.push(["--json-schema", &request.schema.to_string()]);
    run.push(["--permission-mode=acceptEdits", "--tools=Read,Edit,Write,Glob,Grep,Bash"]);
    run.push([format!("--allowedTools=Bash({CHECK_PROGRAM})")]);
    // A check can write the workspace's own settings, whose hooks and servers would run unconfined.
    run.push(["--setting-sources=user", "--strict-mcp-config"]);
    // That also leaves out the workspace's CLAUDE.md, which this brings back.
    run.push(["--add-dir".as_ref(), request.workspace]);
    run.variables.push(("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1".into()));
    // Or `@path` in a todo would be replaced by that file.
    run.variables.push(("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1".into()));
    run.push((request.max_cost_usd > 0.0).then(|| format!("--max-budget-usd={}", request.max_cost_usd)));
    run.push(request.session.map(|session| format!("--resume={session}")));
    run.push(request.args);
    Ok(run)
}

fn hear(event: &Value, report: &mut Report) {
    match event["type"].as_str().unwrap_or_default() {
        "system" if event["subtype"] == "init" => report.began(&event["session_id"]),
        "rate_limit_event" if event["rate_limit_info"]["status"] == "rejected" => {
            let seconds = event["rate_limit_info"]["resetsAt"].as_i64();
            report.resets_at = seconds.map(|seconds| Timestamp { seconds, nanos: 0 });
        }
        // All that is known of a run that is cut short. Each part of a message repeats its usage.
        "assistant" if event["message"]["id"] != report.last_message => {
            let kinds = ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
            report.usage.tokens = report.usage.tokens.saturating_add(sum(&event["message"]["usage"], kinds));
            report.last_message = event["message"]["id"].clone();
        }
        "result" => conclude(event, report),
        _ => {}
    }
}

fn conclude(event: &Value, report: &mut Report) {
    // Unlike `usage`, these count subagents, and the conversation's earlier runs too.
    let kinds = ["inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"];
    let models = event["modelUsage"].as_object().into_iter().flat_map(|models| models.values());
    report.usage.tokens = report.usage.tokens.max(models.map(|model| sum(model, kinds)).fold(0, u64::saturating_add));
    report.usage.cost_usd = report.usage.cost_usd.max(event["total_cost_usd"].as_f64().unwrap_or_default());

    let text = event["result"].as_str().or(event["subtype"].as_str()).unwrap_or_default().to_owned();
    if event["is_error"] == true {
        (report.error, report.status) = (Some(text), event["api_error_status"].as_u64());
    } else {
        report.answer = event.get("structured_output").filter(|typed| !typed.is_null()).map_or(text, Value::to_string);
    }
}

fn sum(usage: &Value, kinds: [&str; 4]) -> u64 {
    kinds.iter().filter_map(|kind| usage[kind].as_u64()).fold(0, u64::saturating_add)
}
