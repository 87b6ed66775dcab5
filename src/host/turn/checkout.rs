//! A turn whose agent works in the user's own checkout, in a goal with a branch.

use anyhow::{Context, anyhow};
use tokio::time::sleep;

use super::HostedTurn;
use super::landing::CHECKOUT_POLL;
use super::workspace::Workspace;
use crate::host::Halt;
use crate::host::workplace::GoalBranch;
use crate::host::worktree::{CheckoutUser, CheckoutWork};
use crate::proto::{GetTurnRequest, Reason, some_of};

impl HostedTurn {
    /// Says what the agent must be told of its files.
    pub(super) async fn begin_in_checkout(&mut self, branch: &GoalBranch) -> Result<Option<String>, Halt> {
        self.take_checkout(branch).await?;
        let landing = self.landing.as_ref().context("this turn lands nothing")?;
        let work = Box::new(CheckoutWork::new(&branch.worktrees, &self.contract));
        let absent_draft = work.begin(&landing.hold).await?;
        self.workspace = Workspace::Checkout { work, is_saved: false };
        Ok(absent_draft.map(|draft| {
            format!("These files differ from the todo's last draft, which `git show {:.12}` shows.", draft.commit)
        }))
    }

    /// A runner waits for the turn that works there to end. A person is refused.
    async fn take_checkout(&mut self, branch: &GoalBranch) -> Result<(), Halt> {
        let incarnation = self.contract.fence.as_ref().map_or(0, |fence| fence.incarnation);
        let mut has_warned = false;
        loop {
            let user = CheckoutUser::read(branch.git(), incarnation).await?;
            let Some(other) = self.other_open_turn(user.turn.clone()).await? else {
                if user.replace_with(&self.contract.turn).await? {
                    return Ok(());
                }
                continue;
            };
            let problem = format!("turn {other} is working in this checkout, and its edits would land as this turn's");
            if self.host.workplace.is_interactive {
                return Err(Halt::Fatal(anyhow!("{problem}. Settle it first, or work in another `git worktree`")));
            }
            if !has_warned {
                self.warn(&format!("{problem}, so this one waits"));
                has_warned = true;
            }
            self.site.unless_halted(sleep(CHECKOUT_POLL)).await?;
        }
    }

    async fn other_open_turn(&self, turn: Option<String>) -> Result<Option<String>, Halt> {
        let Some(turn) = turn.filter(|turn| *turn != self.contract.turn) else { return Ok(None) };
        match self.call(GetTurnRequest { goal: self.contract.goal.clone(), turn }).await? {
            Ok(found) => Ok(found.turn.filter(|turn| turn.settlement.is_none()).map(|turn| turn.id)),
            Err(refusal) if refusal.reason == Reason::NotFound => Ok(None),
            Err(refusal) => Err(refusal.into()),
        }
    }

    /// After a turn that was cut short, nothing tells its edits from those that the owner has made since.
    pub(super) async fn question_about_checkout(&self) -> Result<Option<String>, Halt> {
        let Workspace::Checkout { work, .. } = &self.workspace else { return Ok(None) };
        let paths = work.take_unconfirmed().await?;
        Ok((!paths.is_empty()).then(|| {
            format!(
                "An earlier turn on this todo was cut short, and {} changed before this one began. Move away any of that \
                 which is not the todo's work, and settle again to land the rest.",
                some_of(&paths)
            )
        }))
    }

    pub(super) fn explain_conflict_in_checkout(&self, paths: Vec<String>, is_earlier_turns_work: bool) -> String {
        let branch = &self.contract.branch;
        let paths = some_of(&paths);
        if is_earlier_turns_work {
            return format!(
                "Earlier work conflicts with {branch} in {paths}. Run `git merge {branch}`, and make the change again."
            );
        }
        format!(
            "Your change conflicts with {branch} in {paths}. If work has landed there since, commit yours, run `git merge \
             {branch}`, resolve that, and settle again. If you built on edits that were in the checkout before this turn, \
             those must reach {branch} first."
        )
    }
}
