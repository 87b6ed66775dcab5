//! OpenAI's Codex CLI.

use std::path::Path;
use std::{fs, io};

use serde_json::Value;
use toml::{Table, toml};

use super::{Adapter, Invocation, Login, Program, Report, Request};
use crate::host::sandbox::{CliNeeds, Enclosure};
use crate::proto::schema;

pub static ADAPTER: Adapter = Adapter {
    name: "codex",
    program: Program::Named,
    reports_cost: false,
    stops_on_interrupt: false,
    has_events: true,
    login: Login { dirs: &[".codex"], moved_by: Some(("CODEX_HOME", "")), variables: &["OPENAI_* CODEX_*"], add_needs },
    invoke,
    hear,
    status_of_exit: |_| None,
};

const CONFIG: &str = "config.toml";
const ENVIRONMENTS: &str = "environments.toml";

/// The directories of settings and downloads. The others hold the state of the user's own sessions.
const SETTINGS_DIRS: [&str; 7] = ["agents", "prompts", "rules", "skills", "plugins", "cache", ".tmp"];

/// Codex reports a configuration that it cannot read, since it is then given the user's own.
fn users_config() -> Option<Table> {
    match fs::read_to_string(ADAPTER.login.settings_dir().join(CONFIG)) {
        Ok(text) => text.parse().ok(),
        Err(_) => Some(Table::new()),
    }
}

/// Each provider in the configuration names the variable that holds its key.
fn add_needs(needs: &mut CliNeeds) {
    let config = users_config().unwrap_or_default();
    let providers = config.get("model_providers").and_then(toml::Value::as_table).into_iter().flat_map(Table::values);
    needs.variables.extend(providers.filter_map(|provider| Some(provider.get("env_key")?.as_str()?.to_owned())));
}

fn invoke(request: &Request) -> io::Result<Invocation> {
    let schema_file = request.scratch.join("schema.json");
    fs::write(&schema_file, schema::strict(request.schema.clone()).to_string())?;
    let mut run = Invocation::new(request.program, request.prompt.to_owned());
    run.push(["exec", "--json", "--skip-git-repo-check"]);
    run.push(["--output-schema".as_ref(), schema_file.as_path()]);
    // Its own sandbox has no loopback, and cannot start inside Rota's.
    if !request.has_flag(&["--sandbox", "-s", "--dangerously-bypass-approvals-and-sandbox", "--yolo"]) {
        run.push(["--dangerously-bypass-approvals-and-sandbox"]);
    }
    if let Some(sandbox) = request.sandbox {
        let home = request.scratch.join("codex");
        write_home(&home, request, sandbox)?;
        run.set("CODEX_HOME", home);
    }
    run.push(request.args);
    run.push(request.session.into_iter().flat_map(|session| ["resume", session]));
    run.push(["-"]);
    Ok(run)
}

/// Has Codex leave its commands and its file tools to a second process, which runs under the commands' policy.
fn write_home(home: &Path, request: &Request, sandbox: &Enclosure) -> io::Result<()> {
    let config = users_config();
    let is_setting = |name: &str| {
        SETTINGS_DIRS.contains(&name) || [".toml", ".json", ".md", ".env"].iter().any(|end| name.ends_with(end))
    };
    ADAPTER
        .login
        .mirror(home, |name| !is_setting(name) || name == ENVIRONMENTS || name == CONFIG && config.is_some())?;
    if let Some(mut config) = config {
        // A trusted workspace's own settings could start servers that have the CLI's login.
        config.remove("projects");
        config.insert("approval_policy".into(), "never".into());
        config.insert("allow_login_shell".into(), false.into());
        // The sandbox has chosen the variables already.
        config.insert("shell_environment_policy".into(), toml! { ignore_default_excludes = true }.into());
        if !request.has_network() {
            config.insert("web_search".into(), "disabled".into());
        }
        fs::write(home.join(CONFIG), config.to_string())?;
    }
    let shell = sandbox.shell().to_string_lossy().into_owned();
    let codex = request.program.to_string_lossy().into_owned();
    let environments = toml! {
        default = "rota"
        include_local = false
        [[environments]]
        id = "rota"
        program = shell
        args = ["-c", "exec \"$0\" exec-server --listen stdio", codex]
    };
    fs::write(home.join(ENVIRONMENTS), environments.to_string())
}

fn hear(line: &[u8], report: &mut Report) {
    let event = super::event(line);
    let text = |value: &Value| value.as_str().map(str::to_owned);
    match event["type"].as_str().unwrap_or_default() {
        "thread.started" => report.began(&event["thread_id"]),
        // It may yet recover. With no network it says so and waits, until the silence ends it.
        "error" => report.error = text(&event["message"]),
        "turn.failed" => report.error = text(&event["error"]["message"]),
        "item.started" | "item.completed" => {
            report.error = None;
            report.has_output |= event["item"]["type"] != "error";
            if event["item"]["type"] == "agent_message" {
                report.answer = text(&event["item"]["text"]).unwrap_or_default();
            }
        }
        "turn.completed" => {
            // These count the conversation's earlier runs too.
            let tokens = ["input_tokens", "output_tokens"].iter().filter_map(|kind| event["usage"][kind].as_u64());
            report.usage.tokens = report.usage.tokens.max(tokens.fold(0, u64::saturating_add));
            report.error = None;
        }
        _ => {}
    }
}
