//! Has the daemon count every run of the agent, however the turn ends.

use super::HostedTurn;
use crate::host::Halt;
use crate::proto::*;

/// The turn's latest run of its agent.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Run {
    /// The budget has room for it, and it has not begun.
    Reserved,
    /// It has begun, or the turn came with its result. Its usage, if that is known.
    Started(Option<Usage>),
}

impl Run {
    pub fn first_of(contract: &Contract) -> Self {
        contract.recorded.as_ref().map_or(Self::Reserved, |recorded| Self::Started(recorded.usage))
    }
}

impl HostedTurn {
    /// Call it before each run of the agent. Gives the reason if the budget has no room for another.
    pub async fn start_run(&mut self) -> Result<Option<String>, Halt> {
        if let Run::Started(usage) = self.run {
            let request = RerunAgentRequest {
                goal: self.contract.goal.clone(),
                turn: self.contract.turn.clone(),
                epoch: self.contract.epoch(),
                usage,
                ..Default::default()
            };
            let refused = self.call(request).await??.refused;
            if !refused.is_empty() {
                return Ok(Some(refused));
            }
            self.contract.recorded = None;
            self.contract.submitted_commit.clear();
        }
        self.run = Run::Started(None);
        self.workspace.note_run();
        Ok(None)
    }

    pub fn end_run(&mut self, usage: Option<Usage>) {
        self.run = Run::Started(usage);
    }

    /// The agent's program could not be started, so nothing was paid.
    pub fn cancel_run(&mut self) {
        self.run = Run::Reserved;
    }

    /// Of the latest run.
    pub fn usage(&self) -> Option<Usage> {
        match self.run {
            Run::Reserved => Some(Usage::default()),
            Run::Started(usage) => usage,
        }
    }

    /// Gives the turn back. Only a turn that the host gave up counts against its todo.
    pub fn release(&self, halt: &Halt) -> ReleaseLeaseRequest {
        let blameless = match halt {
            Halt::GiveUp(why) => why.reason == Reason::NotSelectable,
            Halt::Stopped | Halt::Fatal(_) | Halt::Lost(_) => true,
        };
        let not_run = self.run == Run::Reserved;
        ReleaseLeaseRequest { usage: self.usage(), blameless, not_run, ..self.contract.release_unread() }
    }

    /// For a turn whose lease has ended, if it is known to have used anything.
    pub fn late_usage(&self) -> Option<ReportUsageRequest> {
        let usage = Some(self.usage().filter(|usage| *usage != Usage::default())?);
        Some(ReportUsageRequest {
            goal: self.contract.goal.clone(),
            turn: self.contract.turn.clone(),
            usage,
            ..Default::default()
        })
    }
}

impl Contract {
    /// Gives back a turn of which the host has done nothing.
    pub fn release_unread(&self) -> ReleaseLeaseRequest {
        ReleaseLeaseRequest {
            goal: self.goal.clone(),
            fence: self.fence.clone(),
            blameless: true,
            not_run: self.recorded.is_none(),
            ..Default::default()
        }
    }
}
