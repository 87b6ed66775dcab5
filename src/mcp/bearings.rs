//! Where an agent stands, for a model that has just started or has lost its context.

use anyhow::Result;
use serde_json::Value;

use super::TURN_PREFIX;
use super::reply::show;
use super::seat::Identity;
use crate::client::Client;
use crate::host::agent::prompt;
use crate::proto::*;

pub struct Bearings {
    pub text: String,
    /// The agent has an open turn that was taken through these tools.
    pub in_turn: bool,
}

/// It only reads, and only what the agent's own token could.
pub async fn of(client: &Client, me: &Identity) -> Result<Bearings> {
    let Identity { goal, agent, host, .. } = me.clone();
    let decide = DecideRequest { goal: goal.clone(), agent: agent.clone(), host: Some(host), ..Default::default() };
    let (status, decided) =
        tokio::try_join!(client.call(GetStatusRequest { goal: goal.clone() }), client.call(decide))?;
    let next = decided.decision.unwrap_or_default();
    let turn = next.agent.as_ref().map(|next| next.open_turn.clone()).filter(|turn| turn.starts_with(TURN_PREFIX));
    let open = match turn {
        Some(turn) => client.call(GetTurnRequest { goal: goal.clone(), turn }).await?.contract,
        None => None,
    };
    let objective = Value::from(status.goal.unwrap_or_default().objective);
    let mut parts = vec![
        format!("In Rota you are the agent {agent}, and the goal is {goal}. Its objective:\n{objective}"),
        show("Its todos:", &status.progress.unwrap_or_default())?,
        decision("Where you stand:", next)?,
    ];
    let in_turn = open.is_some();
    parts.push(match open {
        Some(open) => contract("You have an open turn.", open)?,
        None => "When asked to work on this goal, call Rota's tool next_turn.".to_owned(),
    });
    Ok(Bearings { text: parts.join("\n"), in_turn })
}

pub fn decision(words: &str, decision: Decision) -> Result<String> {
    let wake_at = decision.hint.as_ref().and_then(|hint| hint.deadline);
    let hint = wake_at.map(|deadline| Hint { deadline: Some(deadline), ..Hint::default() });
    show(words, &Decision { hint, ..decision })
}

pub fn contract(words: &str, contract: Contract) -> Result<String> {
    let kinds: Vec<_> = contract.action().result_kinds().iter().map(|kind| kind.short_name()).collect();
    let scope = if contract.writes.is_empty() { "" } else { ", changing only the paths in `writes`" };
    let words = format!("{words} Follow its `instruction`{scope}. Then call settle, as one of: {}.", kinds.join(", "));
    show(&words, &Contract { user: contract.user.clone(), ..prompt::for_model(contract) })
}
