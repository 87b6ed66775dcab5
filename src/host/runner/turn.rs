//! One turn from contract to settlement, and each way in which it can end early.

use std::convert::Infallible;
use std::{future, mem};

use tokio::sync::watch;
use tokio::time::sleep;

use super::channel::Channel;
use super::work::Work;
use super::{Event, FAREWELL, Runner};
use crate::client::{self, LeaseKeeper, Proof, Uptime};
use crate::host::Halt;
use crate::host::turn::{Outcome, Repair};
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
        return Aftermath { release: Some(contract.release_unread()), ..Aftermath::default() };
    }
    runner.tell(Event::Began(&contract));
    let keeper = runner.client.keep_lease(&contract.goal, contract.fence.clone().unwrap_or_default());
    let work = Work::new(runner, contract, keeper.proof());
    let mut turn = Turn { runner, channel, keeper, work, aftermath: Aftermath::default() };
    let ended = turn.run().await;
    turn.work.turn.close(ended.as_ref().ok()).await;
    if let Err(halt) = ended {
        turn.leave(halt).await;
    }
    if let Some(error) = &turn.work.turn.site.log.error {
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
    async fn run(&mut self) -> Result<Settlement, Halt> {
        // The agent's result, its repair, and the failure that says why that too was refused.
        const OFFERS: usize = 3;
        let mut refused = None;
        for _ in 0..OFFERS {
            let outcome = self.work_while_leased(refused.take().map(Repair::Result)).await?;
            match self.settle(outcome).await? {
                Ok(settlement) => return Ok(settlement),
                Err(refusal) => refused = Some(refusal),
            }
        }
        Err(refused.map_or_else(Halt::lost, Halt::GiveUp))
    }

    async fn work_while_leased(&mut self, refused: Option<Repair>) -> Result<Outcome, Halt> {
        let lost = self.work.turn.site.leash.lost.clone();
        let mut work = Box::pin(self.work.run(refused));
        let halt = tokio::select! {
            biased;
            done = &mut work => return done,
            never = report_suspensions(self.runner, self.keeper.proof()) => match never {},
            refusal = self.keeper.lost() => Halt::from(refusal),
            news = self.channel.moved_on() => match news {
                Ok(news) => {
                    self.aftermath.next = Some(news);
                    Halt::lost()
                }
                Err(error) => Halt::Fatal(error.into()),
            },
        };
        lost.cancel();
        // Its processes must be gone before the next turn starts any.
        let _ = work.await;
        Err(halt)
    }

    /// The inner error is a refusal that leaves the turn open.
    async fn settle(&mut self, outcome: Outcome) -> Result<Result<Settlement, client::Error>, Halt> {
        let runner = self.runner;
        let contract = &self.work.turn.contract;
        let Outcome { result, attestation } = outcome;
        let check_output =
            attestation.check.as_ref().filter(|receipt| !receipt.passed).map(|receipt| receipt.output.clone());
        let settle = Settle {
            turn: contract.turn.clone(),
            epoch: contract.epoch(),
            result: Some(result.clone()),
            attestation: Some(attestation),
            last: runner.stop.is_cancelled(),
        };
        let mut answer = tokio::select! {
            answer = self.channel.settle(runner, settle) => answer.map_err(|error| Halt::Fatal(error.into()))?,
            () = async { runner.stop.cancelled().await; sleep(FAREWELL).await } => return Err(Halt::Stopped),
        };
        let settlement = answer.settlement.take();
        let refusal = answer.refusal.take();
        self.aftermath.next = (answer.contract.is_some() || answer.idle.is_some()).then_some(answer);
        let Some(settlement) = settlement else {
            let ended = |refusal: &Refusal| matches!(refusal.reason(), Reason::StaleEpoch | Reason::TurnSettled);
            let left_open = refusal.filter(|refusal| self.aftermath.next.is_none() && !ended(refusal));
            return left_open
                .map(|refusal| Err(client::Error::new(refusal.reason(), refusal.message)))
                .ok_or_else(Halt::lost);
        };
        if check_output.is_some() {
            *runner.failed_conversation.lock() = self.work.conversation.take();
        }
        let output = check_output.unwrap_or_else(|| mem::take(&mut self.work.failure_output));
        runner.tell(Event::Ended { settlement: &settlement, result: Some(&result), output: &output });
        Ok(Ok(settlement))
    }

    async fn leave(&mut self, halt: Halt) {
        let release = self.work.turn.release(&halt);
        let why = match halt {
            Halt::Lost(_) => return self.report_loss().await,
            Halt::Stopped => "the runner was stopped".to_owned(),
            Halt::GiveUp(why) => why.message,
            Halt::Fatal(error) => {
                self.aftermath.error = Some(error);
                "the runner cannot go on".to_owned()
            }
        };
        self.work.turn.site.log.note(&why);
        self.runner.tell(Event::Left(&why));
        self.aftermath.release = Some(release);
    }

    /// A lease also ends when the command settles the turn by itself, and when its work has landed.
    async fn report_loss(&mut self) {
        if let Some(usage) = self.work.turn.late_usage() {
            self.runner.try_briefly(usage).await;
        }
        let Contract { goal, turn, .. } = self.work.turn.contract.clone();
        let turn = self.runner.try_briefly(GetTurnRequest { goal, turn }).await.and_then(|response| response.turn);
        self.work.turn.site.log.note("the lease ended");
        match turn {
            Some(crate::proto::Turn { settlement: Some(settlement), result, .. }) => {
                self.runner.tell(Event::Ended { settlement: &settlement, result: result.as_ref(), output: "" });
            }
            _ => self.runner.tell(Event::Left("its lease has passed to another holder")),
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
