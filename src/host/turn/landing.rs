//! Landing a draft: submit, queue, rebase, check, prepare, move the branch, and read it back.

use anyhow::{Context, Result, anyhow};
use tokio::time::sleep;

use super::hand_in::{Judgement, MOST_CHECKS, repair_for};
use super::workspace::Workspace;
use super::{HostedTurn, Repair, Step};
use crate::host::Halt;
use crate::host::runner::result;
use crate::host::workplace::{CheckTree, GoalBranch, SetupFailed};
use crate::host::worktree::{Draft, Hold, QueueTicket, Worktrees, message};
use crate::proto::*;

pub(super) const CHECKOUT_POLL: std::time::Duration = std::time::Duration::from_millis(250);

/// One turn's way to the branch.
pub(super) struct Landing {
    pub hold: Hold,
    pub has_landed: bool,
    /// The draft that was handed in changes nothing, or is on the branch already.
    pub needs_no_move: bool,
    ticket: Option<QueueTicket>,
    has_conflicted: bool,
}

impl Landing {
    /// Saves what a killed host left of the todo, and fences every earlier holder.
    pub async fn take_over(worktrees: &Worktrees, contract: &Contract) -> Result<Self> {
        let hold = Hold::new(&worktrees.branch, &contract.fence.clone().unwrap_or_default());
        worktrees.rescue(&contract.todo).await?;
        hold.fence_earlier_goals().await?;
        hold.raise().await?;
        Ok(Self { hold, has_landed: false, needs_no_move: false, ticket: None, has_conflicted: false })
    }
}

/// How one try at the front of the queue ended.
enum Attempt {
    Ended(Step),
    /// The branch moved, or the check changed, for this reason.
    Overtaken(anyhow::Error),
}

impl HostedTurn {
    pub(super) fn goal_branch(&self) -> Result<GoalBranch> {
        self.branch.clone().context("the goal has no branch")
    }

    fn landing(&mut self) -> Result<&mut Landing> {
        self.landing.as_mut().context("this turn lands nothing")
    }

    /// For a completion whose agent did not run here: its work is the submitted commit, or else the todo's draft.
    pub(super) async fn land_earlier_work(&mut self, result: TurnResult) -> Result<Step, Halt> {
        if self.landing()?.has_landed {
            return Ok(Step::settle(result, Attestation::default()));
        }
        let branch = self.goal_branch()?;
        let is_recorded = self.contract.recorded.as_ref() == Some(&result);
        let earlier = match self.contract.submitted_commit.as_str() {
            _ if !is_recorded => None,
            "" => self.landing()?.hold.load().await?,
            commit => branch.git().draft_at(commit).await?,
        };
        match earlier {
            Some(draft) => self.land(result, draft).await,
            None if is_recorded || !result.no_change.trim().is_empty() => {
                let blank = branch.git().blank(&message::write(&self.contract, "")).await?;
                self.land(result, blank).await
            }
            None => Ok(Step::Repair(Repair::Change(
                "This turn did not begin in this checkout, so nothing tells its change from what was here. Changes count \
                 from now: make yours, and settle again."
                    .to_owned(),
            ))),
        }
    }

    /// A draft that is on the branch has landed with nothing recorded of it, so the agent must not do it again.
    pub(super) async fn complete_landed_draft(&mut self) -> Result<Option<Step>, Halt> {
        let Some(landing) = &self.landing else { return Ok(None) };
        let branch = self.goal_branch()?;
        let Some(draft) = landing.hold.load().await? else { return Ok(None) };
        if branch.git().has(&draft.commit).await? != Some(true) {
            return Ok(None);
        }
        // If its check now fails, the next turn is the agent's.
        landing.hold.save(&branch.git().blank(&message::write(&self.contract, "")).await?).await?;
        let summary = format!("Its work was on {} already.", self.contract.branch);
        let result =
            TurnResult { kind: ResultKind::Completed.into(), summary, usage: self.usage(), ..TurnResult::default() };
        self.land(result, draft).await.map(Some)
    }

    pub(super) async fn land(&mut self, result: TurnResult, draft: Draft) -> Result<Step, Halt> {
        let step = self.land_in_turn(result, draft).await;
        let landing = self.landing()?;
        let is_conflict = matches!(step, Ok(Step::Repair(Repair::Conflict(_))));
        // On a busy branch, a change that gave up its place at every conflict could be overtaken every time.
        if !(is_conflict && landing.has_conflicted) {
            landing.ticket = None;
        }
        landing.has_conflicted |= is_conflict;
        step
    }

    async fn land_in_turn(&mut self, mut result: TurnResult, mut draft: Draft) -> Result<Step, Halt> {
        let mut branch = self.goal_branch()?;
        let mut change = self.describe(&branch, &draft).await?;
        let is_command_in_place = self.host.is_worker && matches!(self.workspace, Workspace::Checkout { .. });
        if is_command_in_place && change.paths.is_empty() && result.no_change.is_empty() {
            result.no_change = "its command changed no file".to_owned();
        }
        if let Judgement::Decided(step) = self.submit(&result, Some(change.clone())).await? {
            return Ok(step);
        }
        if self.landing()?.ticket.is_none() {
            self.landing()?.ticket = QueueTicket::wait_for_turn(&branch.git().landing_queue(), &self.site).await?;
        }
        let mut failure = anyhow!("it was not tried");
        for _ in 0..MOST_CHECKS {
            let head = self.site.unless_halted(branch.compare()).await??;
            if branch.git().has(&draft.commit).await? != Some(true) {
                let message = message::write(&self.contract, result::own_words(&result));
                let (rebased, conflicts) = branch.git().rebase(&draft, &head, &message).await?;
                if let Some(paths) = conflicts {
                    self.landing()?.hold.save(&draft).await?;
                    return Ok(Step::Repair(Repair::Conflict(paths)));
                }
                draft = rebased;
                let unresolved = branch.git().unresolved(&draft).await?;
                if !unresolved.is_empty() {
                    let why = format!("Resolve the conflict markers in {}.", some_of(&unresolved));
                    return Ok(Step::Repair(Repair::Change(why)));
                }
                // From here on, the next holder finds the very commit that may land.
                self.landing()?.hold.save(&draft).await?;
            }
            change = self.describe(&branch, &draft).await?;
            match self.attempt(&branch, &result, (&draft, &change), &head).await? {
                Attempt::Ended(step) => return Ok(step),
                Attempt::Overtaken(why) => failure = why,
            }
        }
        Err(Halt::Fatal(failure.context(format!("cannot land on {}", self.contract.branch))))
    }

    async fn describe(&self, branch: &GoalBranch, draft: &Draft) -> Result<Change> {
        let mut paths = branch.git().changed(draft).await?;
        if self.contract.writes.is_empty() {
            paths.truncate(1);
        }
        Ok(Change {
            repository: branch.repository_id().to_owned(),
            commit: draft.commit.clone(),
            parent: draft.base.clone(),
            paths,
            is_on_branch: branch.git().has(&draft.commit).await? == Some(true),
        })
    }

    async fn attempt(
        &mut self,
        branch: &GoalBranch,
        result: &TurnResult,
        (draft, change): (&Draft, &Change),
        head: &str,
    ) -> Result<Attempt, Halt> {
        // The owner may have changed the todo while it waited, and then no check is spent on it.
        if let Judgement::Decided(step) = self.submit(result, Some(change.clone())).await? {
            return Ok(Attempt::Ended(step));
        }
        let moves_branch = !change.is_on_branch && !change.paths.is_empty();
        let mut seen = Attestation::default();
        if self.contract.check.is_some() || !self.contract.sources.is_empty() {
            let commit = if moves_branch { &draft.commit } else { head };
            match self.enter_for_check(branch, commit, head).await? {
                Ok(mut tree) => seen = self.attest(&mut tree, result).await?,
                Err(why) => return Ok(Attempt::Ended(Step::Repair(Repair::Change(why)))),
            }
        }
        if !self.has_present_check().await? {
            return Ok(Attempt::Overtaken(anyhow!("its check changed each time that it was run")));
        }
        if seen.check.as_ref().is_some_and(|receipt| !receipt.passed) {
            return Ok(Attempt::Ended(Step::settle(result.clone(), seen)));
        }
        if moves_branch {
            return self.move_branch(branch, result, draft, seen).await;
        }
        self.landing()?.needs_no_move = true;
        seen.repository = branch.repository_id().to_owned();
        if change.is_on_branch {
            seen.anchors.insert(0, Evidence::commit(&draft.commit));
        }
        Ok(Attempt::Ended(Step::settle(result.clone(), seen)))
    }

    /// A change is blamed for a setup only if that fails twice with it, and works without it.
    async fn enter_for_check(
        &mut self,
        branch: &GoalBranch,
        commit: &str,
        head: &str,
    ) -> Result<Result<CheckTree, String>, Halt> {
        match CheckTree::at(&mut self.site, branch, commit).await {
            Err(Halt::Fatal(error)) if error.is::<SetupFailed>() && commit != head => {}
            entered => return entered.map(Ok),
        }
        CheckTree::at(&mut self.site, branch, head).await?;
        match CheckTree::at(&mut self.site, branch, commit).await {
            Err(Halt::Fatal(error)) if error.is::<SetupFailed>() => Ok(Err(format!("With your change, {error}"))),
            entered => entered.map(Ok),
        }
    }

    async fn move_branch(
        &mut self,
        branch: &GoalBranch,
        result: &TurnResult,
        draft: &Draft,
        seen: Attestation,
    ) -> Result<Attempt, Halt> {
        self.wait_until_unused(branch).await?;
        let fence = self.landing()?.hold.raise().await?;
        let request = PrepareLandingRequest {
            goal: self.contract.goal.clone(),
            turn: self.contract.turn.clone(),
            epoch: self.contract.epoch(),
            commit: draft.commit.clone(),
            attestation: Some(seen.clone()),
            ..Default::default()
        };
        match self.call(request).await? {
            Ok(prepared) if prepared.effect.is_some() => {}
            Ok(_) => return Ok(Attempt::Ended(Step::settle(result.clone(), seen))),
            Err(refusal)
                if matches!(
                    refusal.reason,
                    Reason::NeedsRebase | Reason::ReceiptMissing | Reason::IllegalTransition
                ) =>
            {
                return Ok(Attempt::Overtaken(refusal.into()));
            }
            Err(refusal) => return Ok(Attempt::Ended(Step::Repair(repair_for(refusal)?))),
        }
        let moved = self.landing()?.hold.land(&fence, draft).await;
        Ok(match self.read_back_landing(&draft.commit).await?.state() {
            EffectState::Committed => Attempt::Ended(Step::settle(result.clone(), seen)),
            _ => Attempt::Overtaken(moved.err().unwrap_or_else(|| anyhow!("it was moved back"))),
        })
    }

    /// Final, since the fence is past whoever prepared the landing, or their git has ended. If the commit is on the
    /// branch, the daemon completes the todo and settles this turn.
    pub(super) async fn read_back_landing(&mut self, commit: &str) -> Result<Effect, Halt> {
        let git = self.goal_branch()?.git().clone();
        git.head_or_create().await?;
        let (state, payload) = match git.has(commit).await? {
            Some(true) => (EffectState::Committed, commit.to_owned()),
            Some(false) | None => (EffectState::Absent, String::new()),
        };
        let effect = Effect::landing_ref(commit);
        self.site.log.note(format_args!("{effect} is {}", state.short_name()));
        // The lease ends with this call, which must not be taken for its loss.
        let resolving = self.host.client.call(self.resolution(&effect, state, payload));
        let resolved = self.site.leash.stop.run_until_cancelled(resolving).await.ok_or(Halt::Stopped)??;
        self.landing()?.has_landed = state == EffectState::Committed && self.contract.submitted_commit == commit;
        Ok(resolved.effect.unwrap_or_default())
    }

    /// The turn's own timeout ends the wait.
    async fn wait_until_unused(&mut self, branch: &GoalBranch) -> Result<(), Halt> {
        let Some(advice) = branch.git().in_use().await? else { return Ok(()) };
        if self.host.workplace.is_interactive {
            return Err(Halt::Fatal(anyhow!(advice)));
        }
        self.warn(&advice);
        while branch.git().in_use().await?.is_some() {
            self.site.unless_halted(sleep(CHECKOUT_POLL)).await?;
        }
        Ok(())
    }
}
