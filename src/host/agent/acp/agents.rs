//! The ACP agents that have a name of their own.

use std::path::PathBuf;
use std::{env, fs, io};

use serde_json::json;

use super::hear;
use crate::host::agent::login::PROVIDERS_VARIABLES;
use crate::host::agent::{Adapter, Invocation, Login, Program, Request};
use crate::host::sandbox::CliNeeds;

const GENERAL: Adapter = Adapter {
    name: "acp",
    program: Program::Given,
    reports_cost: false,
    stops_on_interrupt: false,
    has_events: true,
    login: Login::NONE,
    invoke: |request| super::invoke(request, &[]),
    hear,
    status_of_exit: |_| None,
};

pub static ANY: Adapter = GENERAL;

pub static OPENCODE: Adapter = Adapter {
    name: "opencode",
    program: Program::Named,
    login: Login {
        dirs: &[".config/opencode", ".local/share/opencode", ".local/state/opencode", ".cache/opencode"],
        variables: &["OPENCODE_*", PROVIDERS_VARIABLES],
        ..Login::NONE
    },
    invoke: invoke_opencode,
    ..GENERAL
};

pub static QWEN: Adapter = Adapter {
    name: "qwen",
    program: Program::Named,
    login: Login {
        dirs: &[".qwen"],
        moved_by: Some(("QWEN_HOME", "")),
        variables: &["QWEN_* BAILIAN_*", PROVIDERS_VARIABLES],
        ..Login::NONE
    },
    invoke: invoke_qwen,
    ..GENERAL
};

pub static COPILOT: Adapter = Adapter {
    name: "copilot",
    program: Program::NamedLikeAnother,
    login: Login {
        dirs: &[".copilot", ".cache/copilot"],
        moved_by: Some(("COPILOT_HOME", "")),
        variables: &["COPILOT_* GH_TOKEN GITHUB_TOKEN GH_HOST"],
        add_needs: add_keyring,
    },
    invoke: invoke_copilot,
    ..GENERAL
};

pub static GOOSE: Adapter = Adapter {
    name: "goose",
    program: Program::NamedLikeAnother,
    login: Login {
        dirs: &[".config/goose", ".local/share/goose", ".local/state/goose"],
        variables: &["GOOSE_*", PROVIDERS_VARIABLES],
        ..Login::NONE
    },
    invoke: invoke_goose,
    ..GENERAL
};

/// The desktop's keyring is reached through the session's bus.
fn add_keyring(needs: &mut CliNeeds) {
    needs.variables.push("DBUS_SESSION_BUS_ADDRESS".into());
    needs.write.extend(env::var_os("XDG_RUNTIME_DIR").map(|dir| PathBuf::from(dir).join("bus")));
    needs.write.push(crate::host::sandbox::users_path("Library/Keychains"));
}

fn invoke_opencode(request: &Request) -> io::Result<Invocation> {
    let mut run = super::invoke(request, &["acp"])?;
    // An agent can write the workspace's own plugins, formatters and language servers, which would have the CLI's login.
    run.set("OPENCODE_DISABLE_PROJECT_CONFIG", "true");
    let settings = json!({
        "formatter": false,
        "lsp": false,
        "snapshot": false,
        "instructions": [request.workspace.join("AGENTS.md")],
        // Unless it must ask, it follows a link out of the workspace.
        "permission": {"read": "ask", "edit": "ask", "grep": "ask", "webfetch": "ask", "websearch": "ask", "question": "deny"},
        "experimental": {"continue_loop_on_deny": true},
    });
    run.set("OPENCODE_CONFIG_CONTENT", settings.to_string());
    run.set("OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS", request.command_timeout.as_millis().to_string());
    Ok(run)
}

fn invoke_qwen(request: &Request) -> io::Result<Invocation> {
    let mut run = super::invoke(request, &["--acp"])?;
    // In a folder that it does not trust, it ignores the workspace's own settings, which an agent can write.
    let settings =
        json!({"security": {"folderTrust": {"enabled": true}}, "tools": {"sandbox": false, "approvalMode": "default"}});
    let trust = json!({request.workspace.to_string_lossy(): "DO_NOT_TRUST"});
    for (variable, name, content) in [
        ("QWEN_CODE_SYSTEM_SETTINGS_PATH", "qwen-settings.json", settings),
        ("QWEN_CODE_TRUSTED_FOLDERS_PATH", "qwen-trust.json", trust),
    ] {
        let file = request.scratch.join(name);
        fs::write(&file, content.to_string())?;
        run.set(variable, file);
    }
    Ok(run)
}

fn invoke_copilot(request: &Request) -> io::Result<Invocation> {
    let mut run = super::invoke(request, &["--acp", "--no-auto-update", "--no-ask-user"])?;
    if let Some(sandbox) = request.sandbox {
        run.set("COPILOT_BASH_PATH", sandbox.shell());
        // It would otherwise take the variables of the commands' shell for its own.
        run.set("COPILOT_DISABLE_LOGIN_SHELL_ENV", "1");
    }
    Ok(run)
}

fn invoke_goose(request: &Request) -> io::Result<Invocation> {
    let mut run = super::invoke(request, &["acp"])?;
    // In its usual mode it asks about no file.
    run.set("GOOSE_MODE", "approve");
    if let Some(sandbox) = request.sandbox {
        run.set("GOOSE_SHELL", sandbox.shell());
    }
    Ok(run)
}
