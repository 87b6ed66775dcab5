//! Runs a todo's check for `turn settle` and `todo done`.
//!
//! Both first send their request with no attestation. So the daemon alone decides whether a check is due, and none is
//! run for work that has ended, for a stale holder, or for a result that is refused before that.

use std::env;

use anyhow::{Context, Result, bail};

use super::{Session, text};
use crate::client::{self, LeaseKeeper};
use crate::host::check::{self, Site};
use crate::host::process::Interrupted;
use crate::host::{identity, sources};
use crate::proto::*;

/// The daemon wants a check's receipt, and this token may give one.
pub async fn is_wanted(session: &Session, refusal: &client::Error) -> Result<bool> {
    Ok(refusal.reason == Reason::ReceiptMissing && is_allowed(session).await?)
}

async fn is_allowed(session: &Session) -> Result<bool> {
    Ok(identity::token(&session.client).await?.may_attest())
}

/// The files and the commit that show progress. Without them the loop breaker would take it for a stall.
pub async fn progress(session: &Session, result: Option<&TurnResult>) -> Result<Option<Attestation>> {
    let Some(result) = result.filter(|result| result.kind() == ResultKind::Progress) else { return Ok(None) };
    if !is_allowed(session).await? {
        return Ok(None);
    }
    let mut site = Site::new(env::current_dir()?, &session.goal());
    let mut attestation = check::attest(&mut site, None, None, &result.evidence).await?;
    attestation.anchors.extend(check::git_head(&site.dir).await);
    Ok(Some(attestation))
}

/// Gives a new turn up if what it would build on is not current.
pub async fn sources_before_work(session: &Session, contract: &Contract) -> Result<()> {
    if contract.sources.is_empty() || !is_allowed(session).await? {
        return Ok(());
    }
    if let Some(why) = sources::objection(&session.client, &env::current_dir()?, contract).await? {
        session.client.call(contract.release(Some(Usage::default()))).await?;
        bail!(client::Error::new(Reason::SourceInvalid, format!("{why}, so turn {} was given up", contract.turn)));
    }
    Ok(())
}

pub async fn turn(session: &Session, turn: &str, result: Option<&TurnResult>) -> Result<Attestation> {
    let response = session.client.call(GetTurnRequest { goal: session.goal(), turn: turn.to_owned() }).await?;
    let contract = response.contract.with_context(|| format!("turn {turn} ended before its check could run"))?;
    let evidence = result.or(contract.recorded.as_ref()).map_or(&[][..], |result| &result.evidence);
    let keeper = contract.fence.clone().map(|fence| session.client.keep_lease(&contract.goal, fence));
    let mut site = Site::for_turn(env::current_dir()?, &contract);
    if contract.action() == Action::Audit {
        site.leash.proof = keeper.as_ref().map(LeaseKeeper::proof);
        return while_leased(keeper, check::audit(&mut site, &contract.checks, contract.check_timeout)).await;
    }
    run(site, keeper, contract.check.as_ref(), contract.check_timeout, evidence, &contract.sources).await
}

/// For a todo that is leased by hand, or free.
pub async fn todo(session: &Session, fence: Fence, evidence: &[Evidence]) -> Result<Attestation> {
    let (todo, status) = tokio::try_join!(
        session.client.call(GetTodoRequest { goal: session.goal(), todo: fence.todo.clone() }),
        session.client.call(GetStatusRequest { goal: session.goal() }),
    )?;
    let timeout = status.goal.and_then(|goal| goal.policy?.check_timeout);
    let site = Site::for_todo(env::current_dir()?, &session.goal(), &fence.todo);
    let keeper = (fence.epoch != 0).then(|| session.client.keep_lease(&session.goal(), fence));
    run(site, keeper, todo.check.as_ref(), timeout, evidence, &todo.sources).await
}

/// The check runs only while the lease, if there is one, is proven.
async fn run(
    mut site: Site,
    keeper: Option<LeaseKeeper>,
    check: Option<&Check>,
    timeout: Option<Duration>,
    evidence: &[Evidence],
    used: &[Source],
) -> Result<Attestation> {
    site.leash.proof = keeper.as_ref().map(LeaseKeeper::proof);
    let attestation = while_leased(keeper, check::attest(&mut site, check, timeout, evidence)).await?;
    Ok(Attestation { sources: sources::look(&site.dir, used).await, ..attestation })
}

async fn while_leased(
    keeper: Option<LeaseKeeper>,
    attesting: impl Future<Output = Result<Attestation, Interrupted>>,
) -> Result<Attestation> {
    tokio::select! {
        attestation = attesting => Ok(attestation?),
        Some(refusal) = async { Some(keeper.as_ref()?.lost().await) } => Err(refusal.into()),
    }
}

pub fn failure(receipt: &CheckReceipt) -> client::Error {
    let name = receipt.check.as_ref().map_or("", |check| &check.name);
    let headline = format!("the check `{name}` failed, so the todo is not done");
    client::Error::new(Reason::ValidationFailed, text::join("\n", [headline, text::indent(&receipt.output)]))
}
