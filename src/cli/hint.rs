use anyhow::Result;

use super::text::{self, Fields};
use super::{Common, Session};
use crate::proto::*;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show when a timer should next wake the agent
    Show,
    /// Record that the timer now follows a hint
    Ack {
        /// The hint that was applied [default: the present one]
        id: Option<String>,
    },
    /// Record that the timer could not be changed
    Fail {
        /// The hint that was tried [default: the present one]
        id: Option<String>,
        /// What went wrong
        #[arg(long, allow_hyphen_values = true, default_value = "the timer could not be changed")]
        error: String,
    },
}

impl Command {
    pub async fn run(self, common: &Common) -> Result<()> {
        let session = Session::in_goal(common).await?;
        let (goal, operation_id, agent) = (session.goal(), session.op(), common.agent()?);
        let present = GetHintRequest { goal: goal.clone(), agent: agent.clone() };
        let or_present = async |id: Option<String>| match id {
            Some(id) => anyhow::Ok(id),
            None => Ok(session.client.call(present.clone()).await?.hint.unwrap_or_default().id),
        };
        match self {
            Self::Show => {
                let response = session.client.call(present).await?;
                session.show(&response, || response.hint.iter().map(describe).collect())
            }
            Self::Ack { id } => {
                let hint = or_present(id).await?;
                let request = AcknowledgeHintRequest { goal, operation_id, agent, hint: hint.clone() };
                let response = session.client.call(request).await?;
                let replaced = text::when(response.replaced, ", but it has been replaced; apply the present one");
                session.show(&response, || format!("Acknowledged hint {hint}{replaced}."))
            }
            Self::Fail { id, error } => {
                let request = FailHintRequest { goal, operation_id, agent, hint: or_present(id).await?, error };
                let response = session.client.call(request).await?;
                session.show(&response, || response.hint.iter().map(describe).collect())
            }
        }
    }
}

fn describe(hint: &Hint) -> String {
    let failures = text::when(hint.failures > 0, text::count(hint.failures, "failure"));
    Fields::default()
        .add("hint", &hint.id)
        .add("agent", &hint.agent)
        .add("action", action(hint))
        .each("interval", hint.interval.map(|interval| format!("{interval} (step {})", hint.step)))
        .add("rrule", &hint.rrule)
        .each("wake at", hint.wake_at.map(text::moment))
        .add("delivery", text::join(", ", [text::words(hint.delivery()), failures]))
        .to_string()
}

pub fn action(hint: &Hint) -> String {
    text::join(": ", [text::words(hint.action()), text::words(hint.stop_reason())])
}
