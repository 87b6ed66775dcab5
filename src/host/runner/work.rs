//! What a turn runs, in order: readbacks of interrupted effects, the command, a poll or an audit, and the check.

use tokio::sync::watch;

use super::conversation::Conversation;
use super::{Event, Runner};
use crate::client::Proof;
use crate::host::effects::{self, Unresolved};
use crate::host::log::Log;
use crate::host::process::{Finished, Interrupted, Job, Site};
use crate::host::{check, sources, turn};
use crate::proto::*;

/// Why a turn has no result to settle.
pub(super) enum Halt {
    /// The lease has ended.
    Lost,
    /// The runner was told to stop.
    Stopped,
    /// Release the lease, and go on to the next turn.
    GiveUp(String),
    /// Release the lease, and exit: the next turn would fare no better.
    Fatal(anyhow::Error),
}

pub(super) struct Work<'a> {
    pub runner: &'a Runner,
    pub contract: Contract,
    /// Everything that the turn runs is run in `site.dir`.
    pub site: Site,
    /// What the turn has used, if that is known.
    pub usage: Option<Usage>,
    /// The end of what a failed command printed. It stays on this machine.
    pub failure_output: String,
    pub executed_for: std::time::Duration,
    /// For an agent CLI.
    pub conversation: Option<Conversation>,
}

impl<'a> Work<'a> {
    pub fn new(runner: &'a Runner, contract: Contract, proof: watch::Receiver<Proof>) -> Self {
        let mut site = Site::for_turn(&runner.settings.dir, &contract);
        site.leash.proof = Some(proof);
        site.leash.stop = runner.stop.clone();
        let log = runner.settings.log_dir.join(format!("{}.log", contract.turn));
        site.log = Log::open(&log, contract.recorded.is_some());
        *runner.live.log.lock() = Some(log);
        let usage = contract.recorded.as_ref().map_or(Some(Usage::default()), |recorded| recorded.usage);
        Self {
            runner,
            contract,
            site,
            usage,
            failure_output: String::new(),
            executed_for: Default::default(),
            conversation: None,
        }
    }

    pub async fn run(&mut self) -> Result<(TurnResult, Attestation), Halt> {
        match &self.runner.settings.worktrees {
            Some(trees) => self.run_in_worktree(trees).await,
            None => self.run_in_place().await,
        }
    }

    pub async fn run_in_place(&mut self) -> Result<(TurnResult, Attestation), Halt> {
        self.resolve_effects().await?;
        self.check_sources().await?;
        let taken = turn::without_agent(&mut self.site, &self.contract).await;
        if let Some(ended) = taken.map_err(|cause| self.halt(cause))? {
            return Ok(ended);
        }
        let head_before = check::git_head(&self.site.dir).await;
        let result = match &self.contract.recorded {
            Some(recorded) => recorded.clone(),
            None => self.execute(None).await?,
        };
        if let Some(check) = self.contract.check.as_ref().filter(|_| result.kind() == ResultKind::Completed) {
            self.record(&result).await?;
            self.runner.tell(Event::Checking(check));
        }
        let attested = turn::attest(&mut self.site, &self.contract, &result, head_before.as_ref()).await;
        Ok((result, attested.map_err(|cause| self.halt(cause))?))
    }

    /// Gives the turn up before it costs anything, if what it would build on is not current.
    pub async fn check_sources(&self) -> Result<(), Halt> {
        let objection = sources::objection(&self.runner.client, &self.site.dir, &self.contract);
        self.unless_halted(objection).await??.map_or(Ok(()), |why| Err(Halt::GiveUp(why)))
    }

    /// The command is then shown how each one turned out.
    pub async fn resolve_effects(&mut self) -> Result<(), Halt> {
        let branch = self.runner.settings.worktrees.as_ref().map(|trees| &trees.branch);
        let resolved = effects::resolve(&self.runner.client, &mut self.site, branch, &mut self.contract).await;
        resolved.map_err(|why| match why {
            Unresolved::Unknown(effect) => {
                Halt::GiveUp(format!("no readback can tell whether the effect {effect} happened"))
            }
            Unresolved::Interrupted(cause) => self.halt(cause),
            Unresolved::Refused(refusal) => refusal.into(),
            Unresolved::Git(error) => error.into(),
        })
    }

    /// Keeps the result while the check runs. Gives false if its content is refused; the settlement will say why.
    pub async fn record(&self, result: &TurnResult) -> Result<bool, Halt> {
        if self.contract.recorded.as_ref() == Some(result) {
            return Ok(true);
        }
        match self.unless_halted(self.runner.client.call(self.contract.record(result))).await?.map_err(Halt::from) {
            Err(Halt::Lost) => Err(Halt::Lost),
            recorded => Ok(recorded.is_ok()),
        }
    }

    pub async fn run_job(&mut self, job: Job) -> Result<Finished, Halt> {
        self.site.run(job).await.map_err(|cause| self.halt(cause))
    }

    pub async fn unless_halted<T>(&self, step: impl Future<Output = T>) -> Result<T, Halt> {
        self.site.leash.unless_pulled(step).await.map_err(|cause| self.halt(cause))
    }

    pub fn halt(&self, _: Interrupted) -> Halt {
        if self.site.leash.lost.is_cancelled() { Halt::Lost } else { Halt::Stopped }
    }
}
