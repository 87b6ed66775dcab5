//! Hands in a turn's result: to the daemon, or to the runner that holds the turn.

use std::fs;

use anyhow::{Context, Result, bail};

use super::{Report, hosted, view};
use crate::cli::common::variable;
use crate::cli::{Common, Session, Usage, inspect, output};
use crate::client;
use crate::proto::*;

pub async fn record(common: &Common, Report { id, epoch, result }: Report) -> Result<()> {
    let result = required(result.into_result()?)?;
    if let Some(path) = runners_file(&id, epoch)? {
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
    if let Some(path) = runners_file(&id, epoch)? {
        return leave_for_runner(common, &path, &required(result)?);
    }
    let session = Session::in_goal(common).await?;
    let request = SettleTurnRequest {
        goal: session.goal(),
        operation_id: session.op(),
        agent: session.agent()?,
        turn: id.clone(),
        epoch: epoch.unwrap_or(0),
        attestation: None,
        result,
    };
    let settled = match open_contract(&session, &request).await? {
        Some(contract) => hosted::settle(&session, contract, request.clone()).await,
        None => session.client.call(request.clone()).await.map_err(Into::into),
    };
    let is_late =
        |error: &anyhow::Error| error.downcast_ref::<client::Error>().is_some_and(|it| it.reason == Reason::StaleEpoch);
    if let Some(usage) = request.result.and_then(|result| result.usage)
        && settled.as_ref().is_err_and(is_late)
    {
        // The result is too late, but the run was paid for. If the turn was not abandoned, its holder reports that.
        let late = ReportUsageRequest { goal: request.goal, turn: id, usage: Some(usage), ..Default::default() };
        session.client.call(late).await.ok();
    }
    let response = settled?;
    let settlement = response.settlement.clone().unwrap_or_default();
    session.show(&response, || view::settlement(&settlement))?;
    if settlement.reason() == Reason::Unspecified { Ok(()) } else { Err(why_it_failed(&session, settlement).await) }
}

/// The contract, if this command is to be the turn's host. Otherwise the daemon has an answer that needs none.
async fn open_contract(session: &Session, request: &SettleTurnRequest) -> Result<Option<Contract>> {
    let read = session.client.call(GetTurnRequest { goal: session.goal(), turn: request.turn.clone() });
    let (is_host, shown) = tokio::join!(hosted::is_host(session), read);
    let Ok(GetTurnResponse { turn: Some(turn), contract }) = shown else { return Ok(None) };
    let is_holder = request.epoch == turn.epoch || request.epoch == 0 && !turn.resumed;
    let is_own = request.agent.is_empty() || request.agent == turn.agent;
    Ok(if is_host? && is_holder && is_own { contract } else { None })
}

/// The check's output comes from the turn's record, so that a repeated settlement shows it too.
async fn why_it_failed(session: &Session, settlement: Settlement) -> anyhow::Error {
    let shown = session.client.call(GetTurnRequest { goal: session.goal(), turn: settlement.turn.clone() }).await;
    match shown.ok().and_then(|shown| shown.turn?.check).filter(|receipt| !receipt.passed) {
        Some(receipt) => {
            let failure = inspect::failure(&receipt);
            let advice = format!("Turn {} has ended. Mend the work in a new one: `rota turn begin`", settlement.turn);
            client::Error::new(failure.reason, format!("{}\n{advice}", failure.message)).into()
        }
        None => client::Error::new(settlement.reason(), settlement.failure).into(),
    }
}

fn required(result: Option<TurnResult>) -> Result<TurnResult> {
    let Some(result) = result else { bail!(Usage("give the result with --kind and --summary, or --file".into())) };
    Ok(result)
}

/// A runner checks and settles its own turn. Its child needs no daemon for that, nor even a socket.
fn runners_file(turn: &str, epoch: Option<u64>) -> Result<Option<String>> {
    if variable("ROTA_TURN").as_deref() != Some(turn) {
        return Ok(None);
    }
    let file = variable("ROTA_RESULT");
    if let Some(epoch) = epoch.filter(|epoch| file.is_some() && variable("ROTA_EPOCH") != Some(epoch.to_string())) {
        bail!(Usage(format!("the runner does not hold turn {turn} under epoch {epoch}; leave out --epoch")));
    }
    Ok(file)
}

fn leave_for_runner(common: &Common, path: &str, result: &TurnResult) -> Result<()> {
    let json = json::to_json(result)?;
    fs::write(path, &json).with_context(|| format!("cannot write the result to {path} (ROTA_RESULT)"))?;
    output::print(if common.json { &json } else { "Result saved. Exit now; the runner will check it and settle." })
}
