//! The turn that the server holds, and the host's part in it: the lease, the commands and the attestation.

use std::sync::Arc;

use anyhow::{Result, bail};
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::Settings;
use super::seat::Seat;
use crate::client::{Client, LeaseKeeper, Proof};
use crate::host::check::{self, Site};
use crate::host::effects::{self, Unresolved};
use crate::host::{sources, turn};
use crate::proto::*;

/// A check may have taken long, so its receipt waits out a restart of the daemon.
const SETTLE_PATIENCE: Duration = Duration::from_secs(30);

pub struct Held {
    seat: Arc<Seat>,
    contract: Contract,
    /// Locked while the server itself works on the turn.
    site: Arc<Mutex<Site>>,
    head_before: Option<Evidence>,
    keeper: LeaseKeeper,
    _watchers: JoinSet<()>,
}

impl Held {
    pub async fn new(seat: &Arc<Seat>, settings: &Settings, contract: Contract, closing: &CancellationToken) -> Self {
        seat.report(PresenceState::Working);
        let keeper = seat.as_host.keep_lease(&contract.goal, contract.fence.clone().unwrap_or_default());
        let mut site = Site::for_turn(&settings.dir, &contract);
        site.confinement = settings.confinement.clone();
        (site.leash.proof, site.leash.lost) = (Some(keeper.proof()), closing.child_token());
        let (mut proof, lost) = (keeper.proof(), site.leash.lost.clone());
        let site = Arc::new(Mutex::new(site));

        let mut watchers = JoinSet::new();
        watchers.spawn(async move {
            proof.wait_for(|proof| matches!(proof, Proof::Lost(_))).await.ok();
            lost.cancel();
        });
        watchers.spawn(release_on_timeout(seat.as_host.clone(), contract.clone(), site.clone()));
        let head_before = check::git_head(&settings.dir).await;
        Self { seat: seat.clone(), contract, site, head_before, keeper, _watchers: watchers }
    }

    /// `None` if the turn has ended, or another process has adopted it.
    pub async fn present_contract(&self) -> Result<Option<Contract>> {
        let Contract { goal, turn, .. } = self.contract.clone();
        let shown = self.seat.call(GetTurnRequest { goal, turn }).await?;
        Ok(shown.contract.filter(|contract| contract.fence == self.contract.fence))
    }

    /// Does what comes before the model's work. Gives the contract, unless the turn needed no model and is settled.
    pub async fn prepare(&mut self) -> Result<Option<Contract>> {
        if !self.seat.me.may_attest {
            return Ok(Some(self.contract.clone()));
        }
        let mut site = self.site.clone().lock_owned().await;
        self.resolve_effects(&mut site).await?;
        if let Some(why) = sources::objection(&self.seat.as_host, &site.dir, &self.contract).await? {
            bail!("The work that this todo builds on is not current: {why:?}. Tell the user, and call next_turn.");
        }
        match self.unless_lost(turn::without_agent(&mut site, &self.contract).await)? {
            Some((result, attestation)) => self.send(result, Some(attestation)).await.map(|_| None),
            None => Ok(Some(self.contract.clone())),
        }
    }

    async fn resolve_effects(&mut self, site: &mut Site) -> Result<()> {
        match effects::resolve(&self.seat.as_host, site, None, &mut self.contract).await {
            Ok(()) => Ok(()),
            Err(Unresolved::Unknown(effect)) => {
                bail!("Nobody can tell whether the effect {effect:?} happened. Tell the user, and call next_turn.")
            }
            Err(Unresolved::Interrupted(cause)) => self.unless_lost(Err(cause)),
            Err(Unresolved::Refused(refusal)) => Err(refusal.into()),
            Err(Unresolved::Git(error)) => Err(error),
        }
    }

    /// Also gives the receipt of the check, if one ran.
    pub async fn settle(&self, result: TurnResult) -> Result<(Settlement, Option<CheckReceipt>)> {
        let mut site = self.site.lock().await;
        if !self.seat.me.may_attest {
            return Ok((self.send(result, None).await?, None));
        }
        // The owner may have changed the check since the turn began.
        let contract = self.present_contract().await?.unwrap_or_default();
        // A malformed result is refused here, before the time for a check is spent on it.
        if contract.check.is_some() && result.kind() == ResultKind::Completed {
            self.seat.call(self.contract.record(&result)).await?;
        }
        let attested = turn::attest(&mut site, &contract, &result, self.head_before.as_ref()).await;
        let attestation = self.unless_lost(attested)?;
        let receipt = attestation.check.clone();
        Ok((self.send(result, Some(attestation)).await?, receipt))
    }

    /// The attestation needs the host's token. A result has an agent's authority, whoever's token delivers it.
    async fn send(&self, result: TurnResult, attestation: Option<Attestation>) -> Result<Settlement> {
        let Contract { goal, agent, turn, .. } = self.contract.clone();
        let (epoch, result) = (self.contract.epoch(), Some(result));
        let request = SettleTurnRequest { goal, agent, turn, epoch, result, attestation, ..Default::default() };
        let settled = self.seat.as_host.with_patience(SETTLE_PATIENCE.into()).call(request).await?;
        Ok(settled.settlement.unwrap_or_default())
    }

    /// Says why a command was interrupted.
    fn unless_lost<T>(&self, ran: Result<T, check::Interrupted>) -> Result<T> {
        ran.map_err(|interrupted| match &*self.keeper.proof().borrow() {
            Proof::Lost(refusal) => refusal.clone().into(),
            _ => interrupted.into(),
        })
    }

    pub async fn release(self) {
        release(&self.seat.as_host, &self.contract).await;
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.seat.report(PresenceState::Idle);
    }
}

/// A conversation that is left open must not hold its todo for ever.
async fn release_on_timeout(client: Client, contract: Contract, site: Arc<Mutex<Site>>) {
    tokio::time::sleep(contract.timeout.unwrap_or_default().into()).await;
    let _no_check_is_running = site.lock().await;
    release(&client.with_patience(std::time::Duration::MAX), &contract).await;
}

/// If this fails, the lease has ended already or will run out.
async fn release(client: &Client, contract: &Contract) {
    client.call(contract.release(None)).await.ok();
}
