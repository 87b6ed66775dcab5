//! OpenAI's Codex CLI.

use std::{fs, io};

use serde_json::Value;

use super::{Adapter, Invocation, Report, Request};
use crate::proto::schema;

pub static ADAPTER: Adapter = Adapter {
    name: "codex",
    reports_cost: false,
    has_sandbox: true,
    secrets: &["OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN"],
    moved_login: || std::env::var_os("CODEX_HOME").map(Into::into),
    invoke,
    hear,
    status_of_exit: |_| None,
};

fn invoke(request: &Request) -> io::Result<Invocation> {
    let schema_file = request.scratch.join("schema.json");
    fs::write(&schema_file, schema::strict(request.schema.clone()).to_string())?;
    let mut run = Invocation { input: request.prompt.to_owned(), ..Invocation::default() };
    run.push(["exec", "--json", "--skip-git-repo-check"]);
    run.push(["--output-schema".as_ref(), schema_file.as_path()]);
    // With `never`, what the sandbox forbids fails, and nobody is asked to lift it.
    run.push(["-c", "approval_policy=never", "-c", "default_permissions=rota", "-c", &permissions(request)]);
    run.push(request.args);
    run.push(request.session.into_iter().flat_map(|session| ["resume", session]));
    run.push(["-"]);
    Ok(run)
}

/// `--sandbox workspace-write` would let it read the owner's token.
fn permissions(request: &Request) -> String {
    let denied = request.private.iter().map(|path| (path, "deny"));
    let rules = denied.chain(request.writable.iter().map(|path| (path, "write")));
    let rules: toml::Table = rules.map(|(path, access)| (path.display().to_string(), access.into())).collect();
    format!(r#"permissions.rota={{extends=":workspace",filesystem={}}}"#, toml::Value::Table(rules))
}

fn hear(event: &Value, report: &mut Report) {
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
            (report.usage.tokens, report.error) = (report.usage.tokens.max(tokens.fold(0, u64::saturating_add)), None);
        }
        _ => {}
    }
}
