//! The turn that the server holds, with its lease.

use std::sync::Arc;

use anyhow::Result;
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::Settings;
use super::seat::Seat;
use crate::client::{self, Client, LeaseKeeper};
use crate::host::Halt;
use crate::host::process::Leash;
use crate::host::turn::{HostedTurn, Outcome, Repair, Step, TurnHost};
use crate::proto::*;

/// A check may have taken long, so its receipt waits out a restart of the daemon.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Held {
    seat: Arc<Seat>,
    client: Client,
    contract: Contract,
    /// Locked while the server itself works on the turn.
    turn: Arc<Mutex<HostedTurn>>,
    _keeper: LeaseKeeper,
    _timer: JoinSet<()>,
}

/// The model's part in a turn that has begun.
pub struct Assignment {
    pub contract: Contract,
    /// What it must be told of its files.
    pub note: Option<String>,
}

impl Held {
    pub fn new(seat: &Arc<Seat>, settings: &Settings, contract: Contract, closing: &CancellationToken) -> Self {
        seat.report(PresenceState::Working);
        let client = seat.as_host.with_patience(PATIENCE.into());
        let keeper = client.keep_lease(&contract.goal, contract.fence.clone().unwrap_or_default());
        let leash = Leash { stop: closing.clone(), ..Leash::held_by(&keeper) };
        let host = TurnHost {
            client: client.clone(),
            workplace: settings.workplace.clone(),
            is_worker: false,
            tell: Arc::new(|_| {}),
        };
        let turn = Arc::new(Mutex::new(HostedTurn::new(host, contract.clone(), leash)));
        let mut timer = JoinSet::new();
        timer.spawn(release_on_timeout(client.clone(), contract.timeout.unwrap_or_default(), turn.clone()));
        Self { seat: seat.clone(), client, contract, turn, _keeper: keeper, _timer: timer }
    }

    /// `None` if the turn has ended, or another process has adopted it.
    pub async fn present_contract(&self) -> Result<Option<Contract>> {
        let Contract { goal, turn, .. } = self.contract.clone();
        let shown = self.seat.call(GetTurnRequest { goal, turn }).await?;
        Ok(shown.contract.filter(|contract| contract.fence == self.contract.fence))
    }

    /// Does what comes before the model's work. `None` if the turn needed no model, and is settled.
    ///
    /// After an error, the turn has been given back.
    pub async fn prepare(&self) -> Result<Option<Assignment>> {
        if !self.seat.me.may_attest {
            return Ok(Some(Assignment { contract: self.contract.clone(), note: None }));
        }
        let mut turn = self.turn.lock().await;
        match self.begin(&mut turn).await {
            Ok(assignment) => Ok(assignment),
            Err(halt) => {
                give_back(&self.client, &mut turn, &halt).await;
                Err(halt.into())
            }
        }
    }

    async fn begin(&self, turn: &mut HostedTurn) -> Result<Option<Assignment>, Halt> {
        let note = match turn.begin().await? {
            Step::Settle(outcome) => return Ok(self.send(turn, *outcome).await.map(|_| None)?),
            Step::Work(note) => note,
            Step::Repair(repair) => Some(turn.send_back(repair).await?),
        };
        match turn.start_run().await? {
            Some(why) => Err(Halt::give_up(Reason::Paused, why)),
            None => Ok(Some(Assignment { contract: turn.contract.clone(), note })),
        }
    }

    /// Also gives the receipt of the check, if one ran. After an error for the result's content, the turn is still open.
    pub async fn settle(&self, result: TurnResult) -> Result<(Settlement, Option<CheckReceipt>)> {
        let mut turn = self.turn.lock().await;
        let outcome = match self.seat.me.may_attest {
            false => Outcome { result, attestation: Attestation::default() },
            true => match turn.hand_in(result).await? {
                Step::Settle(outcome) => *outcome,
                Step::Repair(Repair::Result(refusal)) => return Err(refusal.into()),
                Step::Repair(repair) => {
                    return Err(client::Error::new(Reason::ChangeRejected, turn.send_back(repair).await?).into());
                }
                Step::Work(_) => unreachable!("only a turn's beginning leads to its first run"),
            },
        };
        let receipt = outcome.attestation.check.clone();
        Ok((self.send(&mut turn, outcome).await?, receipt))
    }

    /// The attestation needs the host's token. A result has an agent's authority, whoever's token delivers it.
    async fn send(&self, turn: &mut HostedTurn, outcome: Outcome) -> Result<Settlement, client::Error> {
        let settlement = self.client.call(turn.settle_request(outcome)).await?.settlement.unwrap_or_default();
        turn.close(Some(&settlement)).await;
        Ok(settlement)
    }

    /// Ending the conversation is the owner's doing, and does not count against the todo.
    pub async fn release(self) {
        if self.seat.me.may_attest {
            return give_back(&self.seat.as_host, &mut *self.turn.lock().await, &Halt::Stopped).await;
        }
        self.seat.as_host.call(plain_release(&self.contract)).await.ok();
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.seat.report(PresenceState::Idle);
    }
}

/// If this fails, the lease has ended already or will run out.
async fn give_back(client: &Client, turn: &mut HostedTurn, halt: &Halt) {
    turn.close(None).await;
    client.call(turn.release(halt)).await.ok();
}

/// One that an agent's token may send too.
fn plain_release(contract: &Contract) -> ReleaseLeaseRequest {
    ReleaseLeaseRequest { goal: contract.goal.clone(), fence: contract.fence.clone(), ..Default::default() }
}

/// A conversation that is left open must not hold its todo for ever.
async fn release_on_timeout(client: Client, timeout: Duration, turn: Arc<Mutex<HostedTurn>>) {
    tokio::time::sleep(timeout.into()).await;
    let mut turn = turn.lock().await;
    turn.close(None).await;
    client.with_patience(std::time::Duration::MAX).call(plain_release(&turn.contract)).await.ok();
}
