//! Runs a todo's check for `turn settle` and `todo done`.
//!
//! Both first send their request with no attestation. So the daemon alone decides whether a check is due, and none is
//! run for work that has ended, for a stale holder, or for a result that is refused before that.

use anyhow::{Context, Result};

use super::{Session, text};
use crate::client;
use crate::proto::*;

/// The daemon wants a check's receipt, and this token may give one.
pub async fn is_wanted(session: &Session, refusal: &client::Error) -> Result<bool> {
    if refusal.reason != Reason::ReceiptMissing {
        return Ok(false);
    }
    let token = session.client.call(GetDaemonRequest {}).await?.token.unwrap_or_default();
    Ok(matches!(token.role(), Role::Owner | Role::Host))
}

pub async fn turn(session: &Session, turn: &str) -> Result<Attestation> {
    let response = session.client.call(GetTurnRequest { goal: session.goal(), turn: turn.to_owned() }).await?;
    let contract = response.contract.with_context(|| format!("turn {turn} ended before its check could run"))?;
    run(session, contract).await
}

/// For a todo that is leased by hand, or free.
pub async fn todo(session: &Session, fence: Fence) -> Result<Attestation> {
    let (todo, status) = tokio::try_join!(
        session.client.call(GetTodoRequest { goal: session.goal(), todo: fence.todo.clone() }),
        session.client.call(GetStatusRequest { goal: session.goal() }),
    )?;
    let contract = Contract {
        goal: session.goal(),
        todo: fence.todo.clone(),
        check: todo.check,
        check_timeout: status.goal.and_then(|goal| goal.policy?.check_timeout),
        fence: (fence.epoch != 0).then_some(fence),
        ..Contract::default()
    };
    run(session, contract).await
}

async fn run(session: &Session, contract: Contract) -> Result<Attestation> {
    let keeper = contract.fence.clone().map(|fence| session.client.keep_lease(&contract.goal, fence));
    let lost = async { Some(keeper.as_ref()?.lost().await) };
    let check = contract.check.unwrap_or_default();
    let mut shell = tokio::process::Command::new("sh");
    shell.args(["-c", &check.command]).env_remove("ROTA_TOKEN").kill_on_drop(true);
    let ran = tokio::select! {
        ran = shell.output() => ran?,
        Some(refusal) = lost => return Err(refusal.into()),
    };
    let output = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
    let receipt = CheckReceipt { check: Some(check), passed: ran.status.success(), output };
    Ok(Attestation { check: Some(receipt), anchors: Vec::new() })
}

pub fn failure(receipt: &CheckReceipt) -> client::Error {
    let name = receipt.check.as_ref().map_or("", |check| &check.name);
    let headline = format!("the check `{name}` failed, so the todo is not done");
    client::Error::new(Reason::ValidationFailed, text::join("\n", [headline, text::indent(&receipt.output)]))
}
