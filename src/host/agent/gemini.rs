//! Google's Gemini CLI.

use std::ffi::OsString;
use std::path::Path;
use std::{env, fs, io};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde_json::{Value, json};

use super::login::add_google_cloud;
use super::{Adapter, Invocation, Login, Program, Report, Request};
use crate::host::sandbox::CliNeeds;

pub static ADAPTER: Adapter = Adapter {
    name: "gemini",
    program: Program::Named,
    reports_cost: false,
    stops_on_interrupt: false,
    has_events: true,
    login: Login {
        dirs: &[".gemini"],
        moved_by: Some(("GEMINI_CLI_HOME", ".gemini")),
        variables: &["GEMINI_* GOOGLE_API_KEY GOOGLE_GEMINI_* GOOGLE_GENAI_* GOOGLE_CLOUD_*"],
        add_needs,
    },
    invoke,
    hear,
    status_of_exit,
};

const SETTINGS: &str = "settings.json";

/// With nobody to ask, Gemini refuses that in every mode.
const BUILD_FILES: &str =
    "Your file tools cannot edit a build file, such as Cargo.toml, package.json or a Makefile. Use a shell command.\n";

/// A headless Gemini enters and leaves plan mode without asking, and leaving it changes the mode that the owner chose.
const NO_PLAN_MODE: &str = r#"[[rule]]
toolName = ["enter_plan_mode", "exit_plan_mode"]
decision = "deny"
priority = 0
"#;

/// These tools act outside the commands' sandbox. The owner's own rules, and servers that they trust, outrank this.
const NO_OUTSIDE_TOOLS: &str = r#"[[rule]]
toolName = ["web_fetch", "google_web_search"]
decision = "deny"
priority = 0
[[rule]]
mcpName = "*"
toolName = "*"
decision = "deny"
priority = 0
"#;

fn add_needs(needs: &mut CliNeeds) {
    let uses_vertex = users_settings()["security"]["auth"]["selectedType"] == "vertex-ai";
    if uses_vertex || env::var_os("GOOGLE_GENAI_USE_VERTEXAI").is_some() {
        add_google_cloud(needs);
    }
}

/// Null if they cannot be read.
fn users_settings() -> Value {
    match fs::read_to_string(ADAPTER.login.settings_dir().join(SETTINGS)) {
        Ok(text) => {
            let document = CstRootNode::parse(text.trim_start_matches('\u{feff}'), &ParseOptions::default());
            document.ok().and_then(|document| document.to_serde_value()).unwrap_or_default()
        }
        Err(_) => json!({}),
    }
}

fn invoke(request: &Request) -> io::Result<Invocation> {
    let prompt = format!("{}{BUILD_FILES}", request.prompt_with_schema());
    // It would attach the file named by `@path`. A prompt has this sign only in JSON strings, where both mean the same.
    let mut run = Invocation::new(request.program, prompt.replace('@', r"\u0040"));
    run.push(["--output-format=stream-json"]);
    // In any other mode it refuses to run many ordinary commands, such as one with `$(…)`.
    if !request.has_flag(&["--approval-mode", "--yolo", "-y"]) {
        run.push(["--approval-mode=yolo"]);
    }
    // Gemini reads its settings before its flags. So it starts without the workspace's own, which an agent can write,
    // and is then trusted enough to run. Only `.gemini/.env` is read later, and the owner must trust that themselves.
    if request.workspace.join(".gemini/.env").symlink_metadata().is_err() {
        run.set("GEMINI_CLI_TRUST_WORKSPACE", "false");
        run.set("GEMINI_CLI_NO_RELAUNCH", "true");
        run.push(["--skip-trust"]);
    }
    let home = request.scratch.join("gemini");
    write_settings(&home.join(".gemini"), request)?;
    run.set("GEMINI_CLI_HOME", home);

    let policy_file = request.scratch.join("policy.toml");
    let is_yolo = |arg: &OsString| ["--yolo", "-y", "--approval-mode=yolo", "yolo"].iter().any(|flag| arg == flag);
    let outside_tools = if request.args.iter().any(is_yolo) { "" } else { NO_OUTSIDE_TOOLS };
    fs::write(&policy_file, [NO_PLAN_MODE, outside_tools].concat())?;
    // The flag replaces the owner's own policies, so they are named again.
    for path in [ADAPTER.login.settings_dir().join("policies"), policy_file].into_iter().filter(|path| path.exists()) {
        run.push(["--policy".into(), path]);
    }
    run.push(request.session.map(|session| format!("--resume={session}")));
    run.push(request.args);
    Ok(run)
}

/// The user's own, with what no flag or variable can set.
fn write_settings(dir: &Path, request: &Request) -> io::Result<()> {
    let mut settings = users_settings();
    let is_readable = settings.is_object();
    let is_state = |name: &str| ["tmp", "history"].contains(&name) || name.starts_with("projects.json");
    ADAPTER.login.mirror(dir, |name| is_state(name) || name == SETTINGS && is_readable)?;
    if !is_readable {
        return Ok(());
    }
    set(&mut settings, &["tools", "shell", "inactivityTimeout"], request.command_timeout.as_secs().into());
    set(&mut settings, &["advanced", "ignoreLocalEnv"], true.into());
    if request.sandbox.is_some() {
        set(&mut settings, &["tools", "sandbox"], false.into());
    }
    fs::write(dir.join(SETTINGS), settings.to_string())
}

fn set(settings: &mut Value, path: &[&str], value: Value) {
    let mut place = settings;
    for key in path {
        if !place.is_object() {
            *place = json!({});
        }
        place = &mut place[key];
    }
    *place = value;
}

fn hear(line: &[u8], report: &mut Report) {
    let event = super::event(line);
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
