//! Google's Gemini CLI.

use std::path::PathBuf;
use std::{env, fs, io};

use serde_json::Value;

use super::{Adapter, CHECK_PROGRAM, Invocation, Report, Request};

pub static ADAPTER: Adapter = Adapter {
    name: "gemini",
    reports_cost: false,
    has_sandbox: false,
    secrets: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    moved_login,
    invoke,
    hear,
    status_of_exit,
};

fn moved_login() -> Option<PathBuf> {
    Some(PathBuf::from(env::var_os("GEMINI_CLI_HOME")?).join(".gemini"))
}

fn invoke(request: &Request) -> io::Result<Invocation> {
    // It has no flag for a schema.
    let input = format!("{}\nEnd with only a JSON object that fits this schema:\n{}\n", request.prompt, request.schema);
    // It would attach the file named by `@path`. A prompt has this sign only in JSON strings, where both mean the same.
    let mut run = Invocation { input: input.replace('@', r"\u0040"), ..Invocation::default() };
    run.push(["--output-format=stream-json"]);
    let names_mode = |arg: &str| arg.starts_with("--approval-mode") || ["--yolo", "-y"].contains(&arg);
    if !request.args.iter().filter_map(|arg| arg.to_str()).any(names_mode) {
        run.push(["--approval-mode=auto_edit"]);
    }
    // Trust loads these two, which an agent can write. Where they exist, it is the owner's to give.
    if [".gemini", ".env"].iter().all(|name| request.workspace.join(name).symlink_metadata().is_err()) {
        run.push(["--skip-trust"]);
    }
    let policy_file = request.scratch.join("policy.toml");
    fs::write(&policy_file, policy())?;
    // The flag replaces the owner's own policies, so they are named again.
    let login = moved_login().or_else(|| Some(env::home_dir()?.join(".gemini")));
    for path in login.map(|login| login.join("policies")).into_iter().chain([policy_file]).filter(|it| it.exists()) {
        run.push(["--policy".into(), path]);
    }
    run.push(request.session.map(|session| format!("--resume={session}")));
    run.push(request.args);
    Ok(run)
}

/// The check's whole command must match: a prefix would also allow a redirection to any file.
///
/// A headless Gemini enters and leaves plan mode without asking, and leaving it allows every tool. The web tools would
/// carry the workspace's text out, so only an owner who asks for `--yolo` gets them.
fn policy() -> String {
    format!(
        r#"rule = [
  {{ toolName = "run_shell_command", argsPattern = '\x00"command":"{CHECK_PROGRAM}"', decision = "allow", priority = 0 }},
  {{ toolName = ["enter_plan_mode", "exit_plan_mode"], decision = "deny", priority = 0 }},
  {{ toolName = ["web_fetch", "google_web_search"], modes = ["default", "autoEdit", "plan"], decision = "deny", priority = 0 }},
]"#
    )
}

fn hear(event: &Value, report: &mut Report) {
    match event["type"].as_str().unwrap_or_default() {
        "init" => report.began(&event["session_id"]),
        "tool_use" => {
            report.has_output = true;
            report.answer.clear();
        }
        "message" if event["role"] == "assistant" => {
            report.has_output = true;
            report.answer += event["content"].as_str().unwrap_or_default();
        }
        "result" => {
            let tokens = event["stats"]["total_tokens"].as_u64().unwrap_or_default();
            report.usage.tokens = report.usage.tokens.saturating_add(tokens);
            report.error = event["error"]["message"].as_str().map(str::to_owned);
        }
        _ => {}
    }
}

/// It exits with the low byte of the status, or with 41 if it has no login.
fn status_of_exit(code: i32) -> Option<u64> {
    let code = if code == 41 { 401 % 256 } else { u64::try_from(code).ok()? };
    (400..=504).find(|status| status % 256 == code)
}
