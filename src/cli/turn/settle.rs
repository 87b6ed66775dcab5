//! Hands in a turn's result: to the daemon, or to the runner that holds the turn.

use std::fs;

use anyhow::{Context, Result, bail};

use super::{Report, view};
use crate::cli::common::variable;
use crate::cli::{Common, Session, Usage, attest, output};
use crate::client;
use crate::proto::*;

pub async fn record(common: &Common, Report { id, epoch, result }: Report) -> Result<()> {
    let result = required(result.into_result()?)?;
    if let Some(path) = runners_file(&id) {
        return leave_for_runner(common, &path, &result);
    }
    let session = Session::in_goal(common).await?;
    let request = RecordResultRequest {
        goal: session.goal(),
        operation_id: session.op(),
        agent: session.agent()?,
        turn: id.clone(),
        epoch: epoch.unwrap_or(0),
        result: Some(result),
    };
    session.show(&session.client.call(request).await?, || format!("Recorded the result of turn {id}."))
}

pub async fn settle(common: &Common, Report { id, epoch, result }: Report) -> Result<()> {
    let result = result.into_result()?;
    if let Some(path) = runners_file(&id) {
        return leave_for_runner(common, &path, &required(result)?);
    }
    let session = Session::in_goal(common).await?;
    let request = SettleTurnRequest {
        goal: session.goal(),
        operation_id: session.op(),
        agent: session.agent()?,
        turn: id.clone(),
        epoch: epoch.unwrap_or(0),
        attestation: attest::progress(&session, result.as_ref()).await?,
        result,
    };
    let response = match session.client.call(request.clone()).await {
        Err(refusal) if attest::is_wanted(&session, &refusal).await? => {
            let attestation = Some(attest::turn(&session, &id, request.result.as_ref()).await?);
            session.client.call(SettleTurnRequest { attestation, ..request }).await?
        }
        answer => answer?,
    };
    let settlement = response.settlement.clone().unwrap_or_default();
    session.show(&response, || view::settlement(&settlement))?;
    if settlement.reason() == Reason::Unspecified { Ok(()) } else { Err(why_it_failed(&session, settlement).await) }
}

/// The check's output comes from the turn's record, so that a repeated settlement shows it too.
async fn why_it_failed(session: &Session, settlement: Settlement) -> anyhow::Error {
    let shown = session.client.call(GetTurnRequest { goal: session.goal(), turn: settlement.turn.clone() }).await;
    match shown.ok().and_then(|shown| shown.turn?.check).filter(|receipt| !receipt.passed) {
        Some(receipt) => attest::failure(&receipt).into(),
        None => client::Error::new(settlement.reason(), settlement.failure).into(),
    }
}

fn required(result: Option<TurnResult>) -> Result<TurnResult> {
    let Some(result) = result else { bail!(Usage("give the result with --kind and --summary, or --file".into())) };
    Ok(result)
}

/// A runner checks and settles its own turn. Its child needs no daemon for that, nor even a socket.
fn runners_file(turn: &str) -> Option<String> {
    variable("ROTA_RESULT").filter(|_| variable("ROTA_TURN").as_deref() == Some(turn))
}

fn leave_for_runner(common: &Common, path: &str, result: &TurnResult) -> Result<()> {
    let json = json::to_json(result)?;
    fs::write(path, &json).with_context(|| format!("cannot write the result to {path} (ROTA_RESULT)"))?;
    output::print(if common.json { &json } else { "Result saved. Exit now; the runner will check it and settle." })
}
