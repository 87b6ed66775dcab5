//! `next_turn` and `settle`.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::held::{Assignment, Held};
use super::reply::show;
use super::seat::Seat;
use super::{Settings, TURN_PREFIX, bearings};
use crate::client;
use crate::host::workplace::GoalBranch;
use crate::proto::{
    BeginTurnRequest, BeginTurnResponse, CheckReceipt, Decision, Reason, Settlement, TurnResult, TurnState, json,
};

/// How many turns that need no model, and waits for a retry, one call goes through.
const STEPS_PER_CALL: usize = 20;

/// Work that is due this soon, such as the retry after a failed check, is waited for: a model cannot sleep.
const SHORT_WAIT: Duration = Duration::from_secs(15);

pub struct Turns {
    settings: Arc<Settings>,
    closing: CancellationToken,
    held: Option<Held>,
}

impl Turns {
    pub fn new(settings: Arc<Settings>, closing: CancellationToken) -> Self {
        Self { settings, closing, held: None }
    }

    pub async fn next(&mut self, seat: &Arc<Seat>, arguments: Value) -> Result<String> {
        let BeginTurnRequest { todo, .. } = json::from_value(arguments)?;
        if let Some(held) = &self.held {
            match held.present_contract().await? {
                Some(contract) => return bearings::contract("You have not settled this turn yet.", contract),
                None => self.held = None,
            }
        }
        if let Err(error) = self.settings.workplace.prove_sandbox().await {
            bail!(
                "Checks cannot be run in the sandbox: {}. Tell the user, who may run `rota connect` again with \
                 --unconfined to give checks all their rights.",
                error.root_cause()
            );
        }
        if seat.me.may_attest {
            GoalBranch::join(&seat.as_host, &seat.me.goal, &self.settings.workplace).await?;
        }
        let patience = SystemTime::now() + SHORT_WAIT;
        for _ in 0..STEPS_PER_CALL {
            let BeginTurnResponse { contract, idle, .. } = self.begin(seat, &todo).await?;
            let Some(contract) = contract else {
                let idle = idle.unwrap_or_default();
                if self.wait_for_work(&idle, patience).await {
                    continue;
                }
                return bearings::decision("There is no turn for you now. Tell the user why, and stop.", idle);
            };
            let prepared = self.held.insert(Held::new(seat, &self.settings, contract, &self.closing)).prepare().await;
            if let Ok(Some(Assignment { contract, note })) = prepared {
                let note = note.map(|note| format!(" Earlier work on it did not land: {}", Value::from(note)));
                return bearings::contract(&format!("Your turn has begun.{}", note.unwrap_or_default()), contract);
            }
            self.held = None;
            prepared?;
        }
        Ok("Rota took the turns that needed no model. Call next_turn again.".to_owned())
    }

    /// With the host's token, since only a host is handed an audit.
    async fn begin(&self, seat: &Seat, todo: &str) -> Result<BeginTurnResponse> {
        if self.closing.is_cancelled() {
            bail!("The server is stopping.");
        }
        let request = BeginTurnRequest {
            goal: seat.me.goal.clone(),
            agent: seat.me.agent.clone(),
            host: Some(seat.me.host.clone()),
            turn: format!("{TURN_PREFIX}{}", uuid::Uuid::now_v7().simple()),
            todo: todo.to_owned(),
            ttl: Some(self.settings.ttl),
            ..Default::default()
        };
        Ok(seat.as_host.call(request).await?)
    }

    /// Says whether there may be work now.
    async fn wait_for_work(&self, idle: &Decision, patience: SystemTime) -> bool {
        let due = idle.hint.as_ref().and_then(|hint| hint.deadline).map(SystemTime::from);
        let Some(due) = due.filter(|due| *due < patience) else { return false };
        let wait = due.duration_since(SystemTime::now()).unwrap_or_default();
        self.closing.run_until_cancelled(tokio::time::sleep(wait)).await.is_some()
    }

    pub async fn settle(&mut self, arguments: Value) -> Result<String> {
        let Some(held) = &mut self.held else { bail!("You have no open turn. Call next_turn.") };
        let result: TurnResult = json::from_model_value(arguments)?;
        // The result travels under the host's token, so the daemon would believe these.
        if result.provider_fault.is_some() || result.usage.is_some() {
            bail!(client::Error::new(Reason::Forbidden, "only a host reports `provider_fault` and `usage`"));
        }
        let settled = held.settle(result).await;
        let refusal = settled.as_ref().err().and_then(|error| error.downcast_ref::<client::Error>());
        if settled.is_ok() || refusal.is_some_and(|it| matches!(it.reason, Reason::StaleEpoch | Reason::TurnSettled)) {
            self.held = None;
        }
        let (settlement, receipt) = settled?;
        describe(settlement, receipt)
    }

    pub async fn release(&mut self) {
        if let Some(held) = self.held.take() {
            held.release().await;
        }
    }
}

fn describe(settlement: Settlement, receipt: Option<CheckReceipt>) -> Result<String> {
    let settlement = Settlement { position: 0, time: None, charged: None, ..settlement };
    match (settlement.reason(), receipt.filter(|receipt| !receipt.passed)) {
        (Reason::ValidationFailed, Some(receipt)) => bail!(show(
            "VALIDATION_FAILED. The check failed, so the turn has ended and the todo is not done. Call next_turn to \
             take it again, then put this right.",
            &receipt
        )?),
        (Reason::Unspecified, _) if settlement.state() == TurnState::Settled => {
            show("Settled. Call next_turn to go on.", &settlement)
        }
        (Reason::Unspecified, _) => show("The turn has ended as failed. Call next_turn to go on.", &settlement),
        _ => bail!(show("The turn has ended, and nothing of it was accepted. Call next_turn.", &settlement)?),
    }
}
