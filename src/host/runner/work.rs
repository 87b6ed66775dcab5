//! A hosted turn with the runner's agent in it: runs the agent until the turn can be settled.

use std::sync::Arc;

use tokio::sync::watch;

use super::conversation::Conversation;
use super::{Event, Runner, result};
use crate::client::Proof;
use crate::host::Halt;
use crate::host::log::Log;
use crate::host::process::Leash;
use crate::host::turn::{HostedTurn, Notice, Outcome, Repair, Step, TurnHost};
use crate::proto::*;

/// How often in one turn a change is sent back.
const REPAIRS: usize = 3;

pub(super) struct Work<'a> {
    pub runner: &'a Runner,
    pub turn: HostedTurn,
    /// The end of what a failed command printed. It stays on this machine.
    pub failure_output: String,
    pub executed_for: std::time::Duration,
    /// For an agent CLI.
    pub conversation: Option<Conversation>,
    pub model_has_answered: bool,
    repairs: usize,
    has_repaired_result: bool,
}

impl<'a> Work<'a> {
    pub fn new(runner: &'a Runner, contract: Contract, proof: watch::Receiver<Proof>) -> Self {
        let log = runner.settings.log_dir.join(format!("{}.log", contract.turn));
        let is_resumed = contract.recorded.is_some();
        let leash = Leash { proof: Some(proof), stop: runner.stop.clone(), ..Leash::default() };
        let mut turn = HostedTurn::new(runner.turn_host(), contract, leash);
        turn.site.log = Log::open(&log, is_resumed);
        *runner.live.log.lock() = Some(log);
        Self {
            runner,
            turn,
            failure_output: String::new(),
            executed_for: Default::default(),
            conversation: None,
            model_has_answered: false,
            repairs: 0,
            has_repaired_result: false,
        }
    }

    /// Goes on from the turn's beginning, or from the daemon's refusal of its last outcome.
    pub async fn run(&mut self, refused: Option<Repair>) -> Result<Outcome, Halt> {
        let mut step = match refused {
            Some(repair) => Step::Repair(repair),
            None => self.turn.begin().await?,
        };
        loop {
            let note = match step {
                Step::Settle(outcome) => return Ok(*outcome),
                Step::Work(note) => note,
                Step::Repair(repair) if self.may_repair(&repair) => Some(self.turn.send_back(repair).await?),
                Step::Repair(repair) => return Ok(self.fail(&repair)),
            };
            let result = self.execute(note.as_deref()).await?;
            step = self.turn.hand_in(result).await?;
        }
    }

    /// Counts the repair. A refused result goes back once, and only to a model that had a part in it.
    fn may_repair(&mut self, repair: &Repair) -> bool {
        if !matches!(repair, Repair::Result(_)) {
            self.repairs += 1;
            return self.repairs <= REPAIRS;
        }
        let is_agents = !self.executed_for.is_zero() || self.turn.contract.recorded.is_some();
        self.runner.settings.cli.is_some() && is_agents && !std::mem::replace(&mut self.has_repaired_result, true)
    }

    /// The turn fails, and the next one is told why.
    fn fail(&mut self, repair: &Repair) -> Outcome {
        let why = match repair {
            Repair::Result(refusal) => format!("the result was refused: {}: {repair}", refusal.reason.code()),
            Repair::Conflict(_) | Repair::Change(_) => format!("the work cannot land. {repair}"),
        };
        self.turn.site.log.note(&why);
        Outcome { result: result::failed(&why, self.turn.usage()), attestation: Attestation::default() }
    }
}

impl Runner {
    pub(super) fn turn_host(&self) -> TurnHost {
        let observer = self.observer.clone();
        let agent = self.settings.agent.clone();
        let tell = move |notice: Notice<'_>| match notice {
            Notice::Checking(check) => observer(&agent, Event::Checking(check)),
            Notice::Warning(text) => observer(&agent, Event::Warning(text)),
            Notice::SentBack(why) => observer(&agent, Event::Warning(&format!("sent back: {why:.300}"))),
        };
        TurnHost {
            client: self.client.clone(),
            workplace: self.settings.workplace.clone(),
            is_worker: self.settings.host.worker,
            tell: Arc::new(tell),
        }
    }
}
