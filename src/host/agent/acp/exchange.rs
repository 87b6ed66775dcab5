//! Turns what an ACP agent sends into events.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use agent_client_protocol::Error;
use agent_client_protocol::v1::schema::{
    ContentBlock, ErrorCode, PromptResponse, SessionUpdate, StopReason, ToolCallId, ToolCallStatus,
};
use serde_json::{Value, json};

use super::Event;

const BETWEEN_SIGNS_OF_ACTIVITY: Duration = Duration::from_secs(5);

/// What the agent has sent since the prompt.
#[derive(Default)]
pub struct Exchange {
    /// Set once it has been prompted. Until then, updates are those of a session that is being loaded.
    agent_name: Option<String>,
    message: String,
    /// Its last request for a permission was refused.
    pub was_refused: bool,
    last_activity: Option<Instant>,
    /// Of the tool calls that have not ended.
    pub inputs: HashMap<ToolCallId, Value>,
    tool_calls: u64,
    /// Summed over the model's answers, by an agent that reports each.
    tokens: u64,
    cost_usd: f64,
}

impl Exchange {
    pub fn begin(&mut self, agent_name: String) {
        self.agent_name = Some(agent_name);
    }

    fn is_with(&self, agent: &str) -> bool {
        self.agent_name.as_deref() == Some(agent)
    }

    pub fn has_stopped_at_refusal(&self) -> bool {
        self.was_refused && !self.message.contains('{')
    }

    pub fn hear(&mut self, update: SessionUpdate) {
        if self.agent_name.is_none() {
            return;
        }
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => {
                // Qwen Code reports the usage of each answer here.
                let usage = chunk.meta.as_ref().and_then(|meta| meta.get("usage")?["totalTokens"].as_u64());
                self.tokens = self.tokens.saturating_add(usage.unwrap_or(0));
                if let ContentBlock::Text(content) = chunk.content {
                    self.message += &content.text;
                }
            }
            SessionUpdate::AgentThoughtChunk(_) => self.show_activity(),
            SessionUpdate::ToolCall(call) => {
                self.end_message();
                self.tool_calls += 1;
                self.inputs.insert(call.tool_call_id.clone(), call.raw_input.clone().unwrap_or_default());
                Event::ToolCall { call: json!(call) }.print();
            }
            SessionUpdate::ToolCallUpdate(update) => {
                if let Some(input) = update.fields.raw_input.clone() {
                    self.inputs.insert(update.tool_call_id.clone(), input);
                }
                if matches!(update.fields.status, Some(ToolCallStatus::Completed | ToolCallStatus::Failed)) {
                    let input = self.inputs.remove(&update.tool_call_id);
                    Event::ToolResult { update: json!({"input": input, "outcome": update}) }.print();
                } else {
                    self.show_activity();
                }
            }
            SessionUpdate::UsageUpdate(usage) => {
                self.cost_usd =
                    usage.cost.filter(|cost| cost.currency == "USD").map_or(self.cost_usd, |cost| cost.amount);
            }
            _ => {}
        }
    }

    fn show_activity(&mut self) {
        if self.last_activity.is_none_or(|last| last.elapsed() > BETWEEN_SIGNS_OF_ACTIVITY) {
            self.last_activity = Some(Instant::now());
            Event::Activity.print();
        }
    }

    /// A message is printed whole, so that a secret in it can be blanked.
    fn end_message(&mut self) {
        if !self.message.is_empty() {
            Event::Message { text: std::mem::take(&mut self.message) }.print();
        }
    }

    /// Says whether the agent has answered.
    pub fn finish(&mut self, response: &PromptResponse) -> bool {
        let reported = response.usage.as_ref().map_or(0, |usage| usage.total_tokens);
        // OpenCode reports only the model's last answer. That is the largest, so this is an upper bound.
        let answers = if self.is_with("OpenCode") { self.tool_calls + 1 } else { 1 };
        let tokens = if self.tokens > 0 { self.tokens } else { reported.saturating_mul(answers) };
        Event::Usage { tokens, cost_usd: self.cost_usd }.print();
        self.tokens = 0;
        self.tool_calls = 0;
        self.was_refused = false;

        // Copilot CLI gives its own errors as if the model had said them.
        let is_own_notice = ["Info: ", "Error: "].iter().any(|start| self.message.starts_with(start));
        if self.is_with("Copilot") && is_own_notice && self.message.contains("Error: ") {
            Event::Error { message: std::mem::take(&mut self.message) }.print();
            return false;
        }
        self.end_message();
        let problem = match response.stop_reason {
            StopReason::Refusal => "the model refused to go on",
            StopReason::MaxTokens | StopReason::MaxTurnRequests => "the agent stopped at one of its own limits",
            _ => return true,
        };
        Event::Activity.print();
        Event::Error { message: problem.to_owned() }.print();
        false
    }

    /// What the agent said just before it failed may be its own account of the error, and is no sign of work.
    pub fn fail(&mut self, error: &Error) {
        Event::Usage { tokens: self.tokens, cost_usd: self.cost_usd }.print();
        let cause = if error.code == ErrorCode::AuthRequired { "Not logged in. " } else { "" };
        let details = error.data.as_ref().map(|data| format!(" {data}")).unwrap_or_default();
        Event::Error { message: format!("{cause}{}{details}", error.message) }.print();
    }
}
