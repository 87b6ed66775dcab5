//! Answers the hooks of Claude Code, Codex and Gemini CLI, which share one format. A hook only reads.

use anyhow::Result;
use serde_json::{Value, json};

use super::bearings::{self, Bearings};
use super::seat::Identity;
use crate::client::Client;

/// Hosts cut longer context short.
const CONTEXT_BYTES: usize = 9000;

const UNSETTLED: &str = "Your Rota turn is still open. Finish it, and call Rota's tool settle. If you cannot finish now, \
    settle as progress with a next_step, or as blocked or needs_user. If a check is still running, call wait.";

/// `None` if there is nothing to say.
pub async fn answer(client: &Client, goal: &str, agent: &str, event: &Value) -> Result<Option<Value>> {
    let look = async || bearings::of(client, &Identity::find(client, goal, agent).await?).await;
    let name = event["hook_event_name"].as_str().unwrap_or_default();
    Ok(match name {
        "SessionStart" => Some(context(name, look().await?)),
        // Gemini CLI has no hook after compaction, so it is reminded of an open turn with each prompt.
        "BeforeAgent" => Some(look().await?).filter(|found| found.in_turn).map(|found| context(name, found)),
        // The flag is set once a stop has been blocked, so the second attempt always succeeds.
        "Stop" | "AfterAgent" if event["stop_hook_active"] == false => {
            look().await?.in_turn.then(|| json!({"decision": "block", "reason": UNSETTLED}))
        }
        _ => None,
    })
}

fn context(event: &str, Bearings { text, in_turn }: Bearings) -> Value {
    let text = match (text.len() <= CONTEXT_BYTES, in_turn) {
        (true, _) => &text,
        (false, true) => "You have an open turn in Rota. Call its tool bearings to read the contract.",
        (false, false) => "You are an agent in Rota. Call its tool bearings to see the goal.",
    };
    json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})
}
