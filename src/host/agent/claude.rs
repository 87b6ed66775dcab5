//! Claude Code.

use std::{env, fs, io};

use serde_json::{Value, json};

use super::login::add_google_cloud;
use super::{Adapter, Invocation, Login, Program, Report, Request};
use crate::host::sandbox::{CliNeeds, real_path, users_path};
use crate::proto::Timestamp;

pub static ADAPTER: Adapter = Adapter {
    name: "claude",
    program: Program::Named,
    reports_cost: true,
    stops_on_interrupt: true,
    has_events: true,
    login: Login {
        dirs: &[".claude"],
        moved_by: Some(("CLAUDE_CONFIG_DIR", "")),
        variables: &["ANTHROPIC_* CLAUDE_* DISABLE_* MAX_* MCP_* API_TIMEOUT_MS OTEL_*"],
        add_needs,
    },
    invoke,
    hear,
    status_of_exit: |_| None,
};

fn add_needs(needs: &mut CliNeeds) {
    // It replaces this file at each start, as does any other Claude Code that the user has open.
    needs.copied.push(".claude.json".into());
    needs.write.push(users_path("Library/Keychains"));
    let settings = fs::read(ADAPTER.login.settings_dir().join("settings.json")).unwrap_or_default();
    let settings: Value = serde_json::from_slice(&settings).unwrap_or_default();
    let is_set = |name| env::var_os(name).is_some() || !settings["env"][name].is_null();
    if is_set("CLAUDE_CODE_USE_BEDROCK") {
        needs.variables.push("AWS_*".into());
        needs.write.push(users_path(".aws"));
    }
    if is_set("CLAUDE_CODE_USE_VERTEX") {
        add_google_cloud(needs);
    }
}

fn invoke(request: &Request) -> io::Result<Invocation> {
    let mut run = Invocation::new(request.program, request.prompt.to_owned());
    run.push(["--print", "--output-format=stream-json", "--verbose"]);
    run.push(["--json-schema", &request.schema.to_string()]);
    run.push(["--permission-mode=acceptEdits", "--tools=Read,Edit,Write,Glob,Grep,Bash", "--allowedTools=Bash"]);
    // An agent can write the workspace's own settings, whose hooks and servers would run with the CLI's login.
    run.push(["--setting-sources=user"]);
    // That also leaves out the workspace's CLAUDE.md, which this brings back.
    run.push(["--add-dir".as_ref(), request.workspace]);
    run.set("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1");
    // Or `@path` in a todo would be replaced by that file.
    run.set("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
    // It would otherwise put a command in the background after two minutes, and answer without its outcome.
    let timeout = request.command_timeout.as_millis().to_string();
    run.set("BASH_DEFAULT_TIMEOUT_MS", &timeout);
    run.set("BASH_MAX_TIMEOUT_MS", &timeout);
    if let Some(sandbox) = request.sandbox {
        run.set("CLAUDE_CODE_SHELL", sandbox.shell());
        run.set("CLAUDE_CODE_TMPDIR", sandbox.tmp());
        let policy = &sandbox.policies.commands;
        let rule = |tool, path: &std::path::PathBuf| format!("{tool}(/{}/**)", path.display());
        // `/proc` has the CLI's own variables.
        let readable = policy.read.iter().chain(&policy.write).filter(|path| !path.starts_with("/proc"));
        let allowed: Vec<_> =
            readable.map(|path| rule("Read", path)).chain(policy.write.iter().map(|path| rule("Edit", path))).collect();
        let mut denied = vec!["Read(//proc/**)".to_owned()];
        for path in sandbox.only_for_cli() {
            denied.push(rule("Edit", &path));
            // It keeps a tool's long output beneath its own directory, for the model to read.
            let holds_output = path == real_path(&ADAPTER.login.settings_dir()) || path.join(".claude").is_symlink();
            denied.push(if holds_output {
                format!("Read(/{}/**/*.json*)", path.display())
            } else {
                rule("Read", &path)
            });
        }
        // Its own sandbox cannot start inside this one.
        let settings = json!({"sandbox": {"enabled": false}, "permissions": {"allow": allowed, "deny": denied}});
        let file = request.scratch.join("settings.json");
        fs::write(&file, settings.to_string())?;
        run.push(["--settings".as_ref(), file.as_path()]);
    }
    run.push((request.max_cost_usd > 0.0).then(|| format!("--max-budget-usd={}", request.max_cost_usd)));
    run.push(request.session.map(|session| format!("--resume={session}")));
    run.push(request.args);
    Ok(run)
}

fn hear(line: &[u8], report: &mut Report) {
    let event = super::event(line);
    let message = &event["message"];
    let limit = &event["rate_limit_info"];
    match event["type"].as_str().unwrap_or_default() {
        "system" if event["subtype"] == "init" => report.began(&event["session_id"]),
        // On extra usage the limit is reached, and the run goes on.
        "rate_limit_event" if limit["status"] == "rejected" && limit["isUsingOverage"] != true => {
            report.resets_at = limit["resetsAt"].as_i64().map(|seconds| Timestamp { seconds, nanos: 0 });
        }
        // The CLI also reports its own errors as messages. Each part of a message repeats its usage.
        "assistant" if message["model"] != "<synthetic>" && message["id"] != report.last_message => {
            let kinds = ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
            report.usage.tokens = report.usage.tokens.saturating_add(sum(&message["usage"], kinds));
            report.last_message = message["id"].clone();
            report.has_output = true;
        }
        "result" => conclude(&event, report),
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
    match event.get("structured_output").filter(|typed| !typed.is_null()) {
        Some(typed) if event["is_error"] != true => {
            report.answer = typed.to_string();
            report.error = None;
        }
        // When a command ends in the background, the model is woken once more, and its remark is a second result.
        _ if report.result().is_ok() => {}
        _ if event["subtype"] == "error_max_budget_usd" => {
            report.error = Some("It has spent the budget's `turn_cost_usd`.".to_owned());
        }
        _ if event["is_error"] == true => {
            report.error = Some(text);
            report.status = event["api_error_status"].as_u64();
        }
        _ => report.answer = text,
    }
}

fn sum(usage: &Value, kinds: [&str; 4]) -> u64 {
    kinds.iter().filter_map(|kind| usage[kind].as_u64()).fold(0, u64::saturating_add)
}
