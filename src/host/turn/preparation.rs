//! What comes before any agent is paid: the branch, interrupted effects, the sources, and turns that need no agent.

use super::landing::Landing;
use super::{HostedTurn, Step};
use crate::host::runner::result;
use crate::host::workplace::{CheckTree, GoalBranch, Occupant};
use crate::host::worktree::QueueTicket;
use crate::host::{Halt, check, sources};
use crate::proto::*;

impl HostedTurn {
    /// Gives the turn up, before it costs anything, if its work may not go on.
    pub(super) async fn prepare(&mut self) -> Result<(), Halt> {
        self.attach().await?;
        let reads_files =
            !self.contract.sources.is_empty() || self.contract.effects.iter().any(|it| it.readback.is_some());
        let mut tree = CheckTree::default();
        if reads_files {
            tree = CheckTree::at_head(&mut self.site, self.branch.as_mut()).await?;
        }
        self.resolve_effects(&mut tree).await?;
        self.compare_branch().await?;
        if !self.contract.sources.is_empty() {
            tree.renew(&mut self.site).await?;
            let objection = sources::objection(&self.host.client, &self.site.dir, &self.contract);
            if let Some(why) = self.site.unless_halted(objection).await?? {
                return Err(Halt::give_up(Reason::SourceInvalid, why));
            }
        }
        self.return_to_agent();
        Ok(())
    }

    /// Finds the goal's branch, and takes the todo's refs from whoever held them before.
    pub(super) async fn attach(&mut self) -> Result<(), Halt> {
        let host = &self.host;
        self.agents_confinement = host.workplace.confinement(&self.contract.goal, Occupant::Agent)?;
        if !self.contract.branch.is_empty() {
            let opening = GoalBranch::open(&host.client, &self.contract.goal, &host.workplace);
            self.branch = self.site.unless_halted(opening).await??;
        }
        if let Some(branch) = &self.branch {
            self.agents_dir = branch.git().repository.dir();
            if matches!(self.contract.action(), Action::Work | Action::Recover) {
                self.landing = Some(Landing::take_over(&branch.worktrees, &self.contract).await?);
            }
        }
        self.return_to_agent();
        Ok(())
    }

    /// Tells the daemon how each open effect turned out, and leaves that in the contract for the agent to see.
    async fn resolve_effects(&mut self, tree: &mut CheckTree) -> Result<(), Halt> {
        for (index, effect) in self.contract.effects.clone().into_iter().enumerate() {
            if matches!(effect.state(), EffectState::Committed | EffectState::Absent) {
                continue;
            }
            let resolved = match effect.landing() {
                Some(commit) if effect.host_reads_back && self.landing.is_some() => {
                    self.read_back_landing(commit).await?
                }
                _ => {
                    tree.renew(&mut self.site).await?;
                    let (state, payload) =
                        check::read_back(&mut self.site, &effect, self.contract.check_timeout).await?;
                    self.call(self.resolution(&effect.r#ref, state, payload)).await??.effect.unwrap_or_default()
                }
            };
            if resolved.state() == EffectState::Unknown {
                let why = format!("no readback can tell whether the effect {} happened", effect.r#ref);
                return Err(Halt::give_up(Reason::EffectUnknown, why));
            }
            self.contract.effects[index] = resolved;
        }
        Ok(())
    }

    pub(super) fn resolution(&self, effect: &str, state: EffectState, payload: String) -> ResolveEffectRequest {
        ResolveEffectRequest {
            goal: self.contract.goal.clone(),
            r#ref: effect.to_owned(),
            state: state.into(),
            payload,
            epoch: self.contract.epoch(),
            ..Default::default()
        }
    }

    /// The daemon chose this todo before it knew of any work that has since left the branch.
    async fn compare_branch(&mut self) -> Result<(), Halt> {
        if self.landing.as_ref().is_some_and(|landing| landing.has_landed) {
            return Ok(());
        }
        let Some(branch) = &mut self.branch else { return Ok(()) };
        self.site.unless_halted(branch.compare()).await??;
        let record = branch.record();
        if record.lost.is_empty() || self.landing.is_none() {
            return Ok(());
        }
        let request = GetTodoRequest { goal: self.contract.goal.clone(), todo: self.contract.todo.clone() };
        let todo = self.call(request).await??.todo.unwrap_or_default();
        match todo.after.iter().find(|first| record.lost.contains(first)) {
            Some(first) => {
                Err(Halt::give_up(Reason::NotSelectable, format!("the work of {first} has left {}", record.name)))
            }
            None => Ok(()),
        }
    }

    /// Takes an audit, a poll that has a check, or work that is done already. `None` if the turn needs the agent.
    pub(super) async fn take_without_agent(&mut self) -> Result<Option<Step>, Halt> {
        let timeout = self.contract.check_timeout;
        let step = match (self.contract.action(), self.contract.check.clone()) {
            (Action::Audit, _) => {
                let seen = self.audit().await?;
                Step::settle(result::audited(&seen.checks), seen)
            }
            (Action::Poll, Some(check)) => {
                let _tree = CheckTree::at_head(&mut self.site, self.branch.as_mut()).await?;
                let finished = check::poll(&mut self.site, &check, timeout).await?;
                Step::settle(result::observed("check", &finished, &self.contract.last_hash), Attestation::default())
            }
            _ => match self.contract.recorded.clone() {
                Some(recorded) => self.hand_in(recorded).await?,
                None => return self.complete_landed_draft().await,
            },
        };
        Ok(Some(step))
    }

    pub(super) async fn audit(&mut self) -> Result<Attestation, Halt> {
        let mut tree = CheckTree::at_head(&mut self.site, self.branch.as_mut()).await?;
        let checks = tree.audit(&mut self.site, &self.contract.checks, self.contract.check_timeout).await?;
        Ok(Attestation { checks, ..Attestation::default() })
    }

    /// Runs the goal's check on the branch, unless it is known how that ends. Of a whole team, one host does.
    pub(super) async fn check_base(&mut self) -> Result<(), Halt> {
        let Some(branch) = &mut self.branch else { return Ok(()) };
        if self.landing.is_none() || !branch.known.base_check_due || branch.known.check != self.contract.check {
            return Ok(());
        }
        let _ticket = QueueTicket::wait_for_turn(&branch.git().base_check_queue(), &self.site).await?;
        self.site.unless_halted(branch.refresh()).await??;
        if branch.known.base_check_due {
            branch.check_base(&mut self.site).await?;
            self.site.unless_halted(branch.refresh()).await??;
            if let Some(check) = branch.record().failing_check() {
                self.warn(&format!("the check {check} fails on the branch already; agents are told so"));
            }
        }
        let request = GetTurnRequest { goal: self.contract.goal.clone(), turn: self.contract.turn.clone() };
        let present = self.call(request).await??.contract.ok_or_else(Halt::lost)?;
        self.contract.check_already_fails = present.check_already_fails;
        Ok(())
    }
}
