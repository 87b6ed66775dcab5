//! One turn from contract to settlement, and each way in which it can end early.

use std::convert::Infallible;
use std::pin::pin;
use std::{future, mem};

use tokio::sync::watch;
use tokio::time::sleep;

use super::channel::Channel;
use super::work::{Halt, Work};
use super::{Event, FAREWELL, Runner, result};
use crate::client::{self, LeaseKeeper, Proof, Uptime};
use crate::proto::serve_turns_request::Settle;
use crate::proto::*;

/// What is left for the runner to do after a turn.
#[derive(Default)]
pub(super) struct Aftermath {
    /// What the daemon has already said about the next turn.
    pub next: Option<ServeTurnsResponse>,
    pub release: Option<ReleaseLeaseRequest>,
    /// Why the runner cannot go on.
    pub error: Option<anyhow::Error>,
}

pub(super) async fn take(runner: &Runner, contract: Contract, channel: Channel<'_>) -> Aftermath {
    if runner.stop.is_cancelled() {
        return Aftermath { release: Some(contract.release(Some(Usage::default()))), ..Aftermath::default() };
    }
    runner.tell(Event::Began(&contract));
    let keeper = runner.client.keep_lease(&contract.goal, contract.fence.clone().unwrap_or_default());
    let work = Work::new(runner, contract, keeper.proof());
    let mut turn = Turn { runner, channel, keeper, work, aftermath: Aftermath::default() };
    if let Err(halt) = turn.run().await {
        turn.leave(halt).await;
    }
    if let Some(error) = &turn.work.site.log.error {
        runner.tell(Event::Warning(&format!("cannot write to {}: {error}", runner.settings.log_dir.display())));
    }
    turn.aftermath
}

struct Turn<'a> {
    runner: &'a Runner,
    channel: Channel<'a>,
    keeper: LeaseKeeper,
    work: Work<'a>,
    aftermath: Aftermath,
}

impl Turn<'_> {
    async fn run(&mut self) -> Result<(), Halt> {
        self.work.prepare_conversation()?;
        let (mut result, attestation) = self.work_while_leased().await?;
        let mut refusal = self.settle(&result, Some(attestation)).await?;
        // The agent may change files again, so all that follows its run is done again too.
        if refusal.as_ref().is_some_and(|cause| self.work.send_back(cause)) {
            let (repaired, attestation) = self.work_while_leased().await?;
            refusal = self.settle(&repaired, Some(attestation)).await?;
            result = repaired;
        }
        // The turn fails, and the next one is told why.
        if let Some(cause) = refusal {
            result = result::refused(&cause, result.usage);
            self.work.site.log.note(&result.summary);
            refusal = self.settle(&result, None).await?;
        }
        refusal.map_or(Ok(()), |refusal| Err(Halt::GiveUp(refusal.message)))
    }

    async fn work_while_leased(&mut self) -> Result<(TurnResult, Attestation), Halt> {
        let lost = self.work.site.leash.lost.clone();
        let mut work = pin!(self.work.run());
        let halt = tokio::select! {
            done = &mut work => return done,
            never = report_suspensions(self.runner, self.keeper.proof()) => match never {},
            refusal = self.keeper.lost() => Halt::from(refusal),
            news = self.channel.moved_on() => match news {
                Ok(news) => {
                    self.aftermath.next = Some(news);
                    Halt::Lost
                }
                Err(error) => Halt::Fatal(error.into()),
            },
        };
        lost.cancel();
        // Its processes must be gone before the next turn starts any.
        let _ = work.await;
        Err(halt)
    }

    /// Gives the refusal if it leaves the turn open.
    async fn settle(&mut self, result: &TurnResult, attestation: Option<Attestation>) -> Result<Option<Refusal>, Halt> {
        let (runner, contract) = (self.runner, &self.work.contract);
        let check_output = attestation.as_ref().and_then(|seen| Some(seen.check.as_ref()?.output.clone()));
        let (turn, epoch, last) = (contract.turn.clone(), contract.epoch(), runner.stop.is_cancelled());
        let settle = Settle { turn, epoch, result: Some(result.clone()), attestation, last };
        let mut answer = tokio::select! {
            answer = self.channel.settle(runner, settle) => answer.map_err(|error| Halt::Fatal(error.into()))?,
            () = async { runner.stop.cancelled().await; sleep(FAREWELL).await } => return Err(Halt::Stopped),
        };
        let (settlement, refusal) = (answer.settlement.take(), answer.refusal.take());
        self.aftermath.next = (answer.contract.is_some() || answer.idle.is_some()).then_some(answer);
        let Some(settlement) = settlement else {
            let ended = |refusal: &Refusal| matches!(refusal.reason(), Reason::StaleEpoch | Reason::TurnSettled);
            let left_open = refusal.filter(|refusal| self.aftermath.next.is_none() && !ended(refusal));
            return left_open.map(Some).ok_or(Halt::Lost);
        };
        let output = check_output.unwrap_or_else(|| mem::take(&mut self.work.failure_output));
        runner.tell(Event::Ended { settlement: &settlement, result: Some(result), output: &output });
        self.work.tidy_after(result, &settlement).await;
        Ok(None)
    }

    async fn leave(&mut self, halt: Halt) {
        let why = match halt {
            Halt::Lost => return self.report_loss().await,
            Halt::Stopped => "the runner was stopped".to_owned(),
            Halt::GiveUp(why) => why,
            Halt::Fatal(error) => {
                self.aftermath.error = Some(error);
                "the runner cannot go on".to_owned()
            }
        };
        self.work.site.log.note(&why);
        self.runner.tell(Event::Left(&why));
        self.aftermath.release = Some(self.work.contract.release(self.work.usage));
    }

    /// A lease also ends when the command settles the turn by itself.
    async fn report_loss(&mut self) {
        let Contract { goal, turn, .. } = self.work.contract.clone();
        let turn = self.runner.try_briefly(GetTurnRequest { goal, turn }).await.and_then(|response| response.turn);
        self.work.site.log.note("the lease ended");
        match turn {
            Some(crate::proto::Turn { settlement: Some(settlement), result, .. }) => {
                self.runner.tell(Event::Ended { settlement: &settlement, result: result.as_ref(), output: "" });
            }
            _ => self.runner.tell(Event::Left("its lease has passed to another holder")),
        }
    }
}

impl From<client::Error> for Halt {
    fn from(error: client::Error) -> Self {
        match error.reason {
            Reason::StaleEpoch | Reason::TurnSettled => Self::Lost,
            Reason::Unauthenticated | Reason::Forbidden => Self::Fatal(error.into()),
            _ => Self::GiveUp(error.message),
        }
    }
}

/// The guard does the suspending. This only says so.
async fn report_suspensions(runner: &Runner, mut proof: watch::Receiver<Proof>) -> Infallible {
    let mut suspended = false;
    loop {
        let left = match *proof.borrow_and_update() {
            Proof::Until(until) => Some(until.0.saturating_sub(Uptime::now().0)),
            Proof::Pending | Proof::Lost(_) => None,
        };
        if left.is_some_and(|left| left.is_zero() != suspended) {
            suspended = !suspended;
            runner.tell(if suspended { Event::Suspended } else { Event::Resumed });
        }
        tokio::select! {
            Ok(()) = proof.changed() => {}
            () = sleep(left.unwrap_or_default()), if left.is_some() && !suspended => {}
            else => future::pending().await,
        }
    }
}
