//! Where checks run. On the goal's branch that is a worktree with one commit, and nothing that an earlier run left.

use anyhow::anyhow;

use super::{GoalBranch, Occupant, diagnosis};
use crate::host::check::{self, CheckRun};
use crate::host::process::Site;
use crate::host::worktree::Slot;
use crate::host::{Halt, evidence, sources};
use crate::proto::{Attestation, BaseCheck, Check, CheckReceipt, Duration, Evidence, Source};

/// The default is the site's own directory, as it is.
#[derive(Default)]
pub struct CheckTree {
    clean: Option<CleanTree>,
}

struct CleanTree {
    branch: GoalBranch,
    slot: Slot,
    commit: String,
    is_used: bool,
}

impl CheckTree {
    /// The site's commands run there for as long as this is kept.
    pub async fn at(site: &mut Site, branch: &GoalBranch, commit: &str) -> Result<Self, Halt> {
        let mut slot = branch.worktrees.for_check().await?;
        branch.enter(site, &mut slot, (commit, commit), Occupant::Check).await?;
        Ok(Self { clean: Some(CleanTree { branch: branch.clone(), slot, commit: commit.to_owned(), is_used: false }) })
    }

    /// At the branch's head, if the goal has a branch.
    pub async fn at_head(site: &mut Site, branch: Option<&mut GoalBranch>) -> Result<Self, Halt> {
        let Some(branch) = branch else { return Ok(Self::default()) };
        let head = site.unless_halted(branch.compare()).await??;
        Self::at(site, branch, &head).await
    }

    /// Removes what the last command left.
    pub async fn renew(&mut self, site: &mut Site) -> Result<(), Halt> {
        let Some(CleanTree { branch, slot, commit, is_used }) = &mut self.clean else { return Ok(()) };
        if std::mem::replace(is_used, true) {
            branch.enter(site, slot, (commit, commit), Occupant::Check).await?;
        }
        Ok(())
    }

    async fn run_once(&mut self, site: &mut Site, check: &Check, timeout: Option<Duration>) -> Result<CheckRun, Halt> {
        self.renew(site).await?;
        let mut run = check::run(site, check, timeout).await?;
        if self.read_another_copy(&run) {
            run.receipt.output += &format!("\n({})", diagnosis::READ_ANOTHER_COPY);
        }
        Ok(run)
    }

    fn read_another_copy(&self, run: &CheckRun) -> bool {
        let Some(CleanTree { branch, slot, .. }) = &self.clean else { return false };
        diagnosis::was_denied(&run.receipt.output, &branch.hidden_from_checks(), &slot.own_paths())
    }

    /// A check that fails is run once more, which costs less than an agent. One that timed out is not.
    pub async fn check(
        &mut self,
        site: &mut Site,
        check: &Check,
        timeout: Option<Duration>,
    ) -> Result<CheckReceipt, Halt> {
        let first = self.run_once(site, check, timeout).await?;
        if first.receipt.passed || first.has_timed_out {
            return Ok(first.receipt);
        }
        let second = self.run_once(site, check, timeout).await?.receipt;
        Ok(if second.passed { CheckReceipt { flaky: true, output: first.receipt.output, ..second } } else { second })
    }

    /// Runs every one of a goal's acceptance checks, also after one has failed.
    pub async fn audit(
        &mut self,
        site: &mut Site,
        checks: &[Check],
        timeout: Option<Duration>,
    ) -> Result<Vec<CheckReceipt>, Halt> {
        let mut receipts = Vec::new();
        for check in checks {
            receipts.push(self.check(site, check, timeout).await?);
        }
        Ok(receipts)
    }

    /// All that a host sees of a completion: its check, the versions of its evidence, and what it was built on.
    pub async fn attest(&mut self, site: &mut Site, completion: Completion<'_>) -> Result<Attestation, Halt> {
        let look = async |site: &Site| Attestation {
            anchors: evidence::anchors(&site.dir, completion.evidence).await,
            sources: sources::look(&site.dir, completion.sources).await,
            ..Attestation::default()
        };
        // What a check adds to a clean tree is gone by the next run, so it could never be found again as evidence.
        let before = if self.clean.is_some() { Some(look(site).await) } else { None };
        let check = match completion.check {
            Some(check) => Some(self.check(site, check, completion.timeout).await?),
            None => None,
        };
        let seen = match before {
            Some(seen) => seen,
            None => look(site).await,
        };
        Ok(Attestation { check, ..seen })
    }
}

#[derive(Clone, Copy)]
pub struct Completion<'a> {
    pub check: Option<&'a Check>,
    pub timeout: Option<Duration>,
    pub evidence: &'a [Evidence],
    pub sources: &'a [Source],
}

impl GoalBranch {
    /// Runs the goal's check on the branch's head, and tells the daemon. A check that cannot run stops the host.
    pub async fn check_base(&mut self, site: &mut Site) -> Result<(), Halt> {
        let commit = site.unless_halted(self.compare()).await??;
        let Some(check) = self.known.check.clone() else { return Ok(()) };
        let mut tree = CheckTree::at(site, self, &commit).await?;
        let run = tree.run_once(site, &check, self.known.check_timeout).await?;
        let cannot_run = if tree.read_another_copy(&run) {
            Some(diagnosis::READ_ANOTHER_COPY.to_owned())
        } else {
            diagnosis::needs_missing_program(&run)
        };
        drop(tree);
        let output = run.receipt.output.clone();
        let base_check =
            BaseCheck { commit, receipt: Some(run.receipt), cannot_run: cannot_run.clone().unwrap_or_default() };
        site.unless_halted(self.report(None, Some(base_check))).await??;
        match cannot_run {
            Some(why) => Err(Halt::Fatal(anyhow!(
                "the check {} cannot run, so no agent was started: {why}\n{output}",
                check.name
            ))),
            None => Ok(()),
        }
    }
}
