//! The host's part in a turn that is taken by hand. Each command is a process of its own, and does one stretch of it.

use std::sync::Arc;

use anyhow::{Result, bail};

use crate::cli::{Session, output, workplace};
use crate::client::{self, LeaseKeeper};
use crate::host::process::Leash;
use crate::host::turn::{HostedTurn, Notice, Repair, Step, TurnHost};
use crate::host::{Halt, identity};
use crate::proto::*;

/// An agent's token can vouch for nothing, so with one these commands only pass requests on.
pub async fn is_host(session: &Session) -> Result<bool> {
    Ok(identity::token(&session.client).await?.may_attest())
}

struct HandTurn {
    turn: HostedTurn,
    keeper: Option<LeaseKeeper>,
}

impl HandTurn {
    fn new(session: &Session, contract: Contract) -> Result<Self> {
        let fence = contract.fence.clone().unwrap_or_default();
        let keeper = HostedTurn::runs_commands(&contract).then(|| session.client.keep_lease(&contract.goal, fence));
        let leash = keeper.as_ref().map(Leash::held_by).unwrap_or_default();
        let tell = |notice: Notice<'_>| {
            if let Notice::Warning(text) = notice {
                output::warn(format_args!("warning: {}", output::one_line(text)));
            }
        };
        let host = TurnHost {
            client: session.client.clone(),
            workplace: workplace::here(session.common())?,
            is_worker: false,
            tell: Arc::new(tell),
        };
        Ok(Self { turn: HostedTurn::new(host, contract, leash), keeper })
    }
}

/// Whether [`begin`] would do anything.
pub fn needs_preparation(contract: &Contract) -> bool {
    !contract.branch.is_empty() || !contract.sources.is_empty() || !contract.effects.is_empty()
}

/// Gives the contract as it stands once the work may start. If it may not, the turn is given back.
pub async fn begin(session: &Session, contract: Contract) -> Result<Contract> {
    let HandTurn { mut turn, keeper: _keeper } = HandTurn::new(session, contract)?;
    let Err(halt) = turn.begin_by_hand().await else { return Ok(turn.contract) };
    session.client.call(turn.release(&halt)).await.ok();
    match halt {
        Halt::GiveUp(why) => {
            bail!(client::Error::new(why.reason, format!("{why}, so turn {} was given up", turn.contract.turn)))
        }
        halt => Err(halt.into()),
    }
}

/// Checks and lands the work of an open turn, and then sends `request` with what it saw.
pub async fn settle(session: &Session, contract: Contract, request: SettleTurnRequest) -> Result<SettleTurnResponse> {
    let Some(result) = request.result.clone().or_else(|| contract.recorded.clone()) else {
        return Ok(session.client.call(request).await?);
    };
    let HandTurn { mut turn, keeper } = HandTurn::new(session, contract)?;
    turn.resume().await?;
    let outcome = match turn.hand_in(result).await? {
        Step::Settle(outcome) => outcome,
        Step::Repair(Repair::Result(refusal)) => bail!(refusal),
        Step::Repair(repair) => bail!(client::Error::new(Reason::ChangeRejected, turn.send_back(repair).await?)),
        Step::Work(_) => unreachable!("only a turn's beginning leads to its first run"),
    };
    drop(keeper);
    let response = session.client.call(SettleTurnRequest { attestation: Some(outcome.attestation), ..request }).await?;
    turn.close(response.settlement.as_ref()).await;
    Ok(response)
}
