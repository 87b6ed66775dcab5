//! Agents that speak the [Agent Client Protocol](https://agentclientprotocol.com). No other module knows that protocol.
//!
//! The runner starts `rota acp`, which holds one exchange with the agent and prints what happens as [`Event`]s. So to
//! the runner such an agent is one more CLI that reads a prompt, and the agent's requests are answered inside the sandbox.

mod agents;
mod bridge;
mod exchange;
mod permission;

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::agents::{ANY, COPILOT, GOOSE, OPENCODE, QWEN};
pub use self::bridge::Bridge;
use super::{Invocation, Report, Request};
use crate::host::programs;

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    /// `id` is set if a later run can go on with the session.
    Session {
        id: Option<String>,
    },
    /// All that the model said between two uses of a tool.
    Message {
        text: String,
    },
    /// The model is thinking or writing. This keeps it from being stopped for silence.
    Activity,
    ToolCall {
        call: Value,
    },
    ToolResult {
        update: Value,
    },
    /// The tokens of this run, and the cost of the whole session.
    Usage {
        tokens: u64,
        cost_usd: f64,
    },
    Error {
        message: String,
    },
}

impl Event {
    fn print(&self) {
        println!("{}", serde_json::json!(self));
    }
}

/// `own_args` put the agent in ACP mode.
fn invoke(request: &Request, own_args: &[&str]) -> io::Result<Invocation> {
    let mut run = Invocation::new(&programs::own()?, request.prompt_with_schema());
    run.push(["acp"]);
    run.push(request.session.map(|session| format!("--session={session}")));
    for path in request.sandbox.iter().flat_map(|sandbox| sandbox.only_for_cli()) {
        run.push(["--deny".into(), path]);
    }
    if !request.has_network() {
        run.push(["--offline"]);
    }
    run.push(["--".as_ref(), request.program]);
    run.push(own_args);
    run.push(request.args);
    Ok(run)
}

fn hear(line: &[u8], report: &mut Report) {
    let Ok(event) = serde_json::from_slice(line) else { return };
    match event {
        Event::Session { id } => {
            report.has_begun = true;
            report.session = id;
        }
        Event::Message { text } => {
            report.has_output = true;
            report.answer = text;
        }
        Event::Activity => report.has_output = true,
        Event::ToolCall { .. } => {
            report.has_output = true;
            report.answer.clear();
        }
        Event::ToolResult { .. } => {}
        Event::Usage { tokens, cost_usd } => {
            report.usage.tokens = report.usage.tokens.saturating_add(tokens);
            report.usage.cost_usd = report.usage.cost_usd.max(cost_usd);
        }
        Event::Error { message } => report.error = Some(message),
    }
}
