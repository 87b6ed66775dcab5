//! A host's part in a turn, from its contract to what settles it. The runner, `rota mcp` and `rota turn` all drive this,
//! and differ only in how the agent is run.
//!
//! 1. [`HostedTurn::begin`] reads effects back, looks at the sources, and takes any turn that needs no agent.
//! 2. The agent works in `site.dir`.
//! 3. [`HostedTurn::hand_in`] saves its files, has the daemon judge its result, runs the check, and lands the change.
//! 4. The caller settles, and calls [`HostedTurn::close`].

mod checkout;
mod hand_in;
mod landing;
mod preparation;
mod runs;
mod workspace;

use std::path::PathBuf;
use std::sync::Arc;

use self::landing::Landing;
use self::runs::Run;
use self::workspace::Workspace;
use super::Halt;
use super::process::{Leash, Site};
use super::sandbox::Confinement;
use super::workplace::{GoalBranch, Workplace};
use crate::client::{self, Client, Unary};
use crate::proto::*;

/// What a host may show while it works on a turn.
pub enum Notice<'a> {
    Checking(&'a Check),
    Warning(&'a str),
    /// What the agent is told when its work goes back to it.
    SentBack(&'a str),
}

/// What is the same for all of a host's turns.
#[derive(Clone)]
pub struct TurnHost {
    /// With a host's token, or the owner's.
    pub client: Client,
    pub workplace: Workplace,
    /// Its agent is a plain command, which can do its work again but cannot resolve a conflict.
    pub is_worker: bool,
    pub tell: Arc<dyn Fn(Notice<'_>) + Send + Sync>,
}

pub struct HostedTurn {
    pub contract: Contract,
    /// Whenever the agent may run, this is where.
    pub site: Site,
    host: TurnHost,
    branch: Option<GoalBranch>,
    /// Set if this turn's work is to land.
    landing: Option<Landing>,
    workspace: Workspace,
    /// Where the agent's commands run, and how. The site leaves there for each check.
    agents_dir: PathBuf,
    agents_confinement: Option<Confinement>,
    run: Run,
}

/// What settles the turn.
pub struct Outcome {
    pub result: TurnResult,
    pub attestation: Attestation,
}

/// What a turn needs next.
pub enum Step {
    /// A run of the agent, with what it must be told of its files.
    Work(Option<String>),
    /// Another run of the agent; see [`HostedTurn::send_back`].
    Repair(Repair),
    Settle(Box<Outcome>),
}

pub enum Repair {
    /// The change conflicts with what has landed since, in these paths.
    Conflict(Vec<String>),
    /// What is wrong with the files.
    Change(String),
    /// The daemon refuses the result.
    Result(client::Error),
}

impl Step {
    fn settle(result: TurnResult, attestation: Attestation) -> Self {
        Self::Settle(Box::new(Outcome { result, attestation }))
    }
}

impl HostedTurn {
    pub fn new(host: TurnHost, contract: Contract, leash: Leash) -> Self {
        let mut site = Site::for_turn(&host.workplace.dir, &contract);
        site.leash = leash;
        Self {
            run: Run::first_of(&contract),
            agents_dir: site.dir.clone(),
            agents_confinement: None,
            branch: None,
            landing: None,
            workspace: Workspace::Unopened,
            contract,
            site,
            host,
        }
    }

    /// Does all that comes before the agent's work.
    pub async fn begin(&mut self) -> Result<Step, Halt> {
        self.prepare().await?;
        match self.take_without_agent().await? {
            Some(step) => Ok(step),
            None => Ok(Step::Work(self.open_workspace().await?)),
        }
    }

    /// As [`Self::begin`], for a person who settles every turn themselves, also one that needs no agent.
    pub async fn begin_by_hand(&mut self) -> Result<(), Halt> {
        if !self.contract.branch.is_empty() {
            GoalBranch::join(&self.host.client, &self.contract.goal, &self.host.workplace).await?;
        }
        self.prepare().await?;
        if self.contract.recorded.is_none()
            && let Some(note) = self.open_workspace().await?
        {
            self.warn(&note);
        }
        Ok(())
    }

    /// Whether the daemon would hold this host to any command of the owner's, so that it needs its lease kept.
    pub fn runs_commands(contract: &Contract) -> bool {
        contract.check.is_some()
            || !contract.checks.is_empty()
            || !contract.effects.is_empty()
            || !contract.branch.is_empty()
    }

    pub fn settle_request(&self, outcome: Outcome) -> SettleTurnRequest {
        SettleTurnRequest {
            goal: self.contract.goal.clone(),
            agent: self.contract.agent.clone(),
            turn: self.contract.turn.clone(),
            epoch: self.contract.epoch(),
            result: Some(outcome.result),
            attestation: Some(outcome.attestation),
            ..Default::default()
        }
    }

    /// Saves what the agent left, and frees its workspace. `settlement` is `None` if the turn was cut short.
    pub async fn close(&mut self, settlement: Option<&Settlement>) {
        let is_done = settlement.is_some_and(|settlement| settlement.todo_status() == TodoStatus::Done);
        // If either fails, the next turn that finds the files saves them, and refs that stay do no harm.
        if let Err(error) = self.close_workspace().await {
            self.site.log.note(format_args!("{error:#}"));
        }
        if let Some(landing) = self.landing.take()
            && (landing.has_landed || is_done && landing.needs_no_move)
            && let Err(error) = landing.hold.clear().await
        {
            self.site.log.note(format_args!("{error:#}"));
        }
    }

    async fn call<R: Unary>(&self, request: R) -> Result<Result<R::Response, client::Error>, Halt> {
        self.site.unless_halted(self.host.client.call(request)).await
    }

    pub fn warn(&mut self, text: &str) {
        self.site.log.note(text);
        (self.host.tell)(Notice::Warning(text));
    }
}
