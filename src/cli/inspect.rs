//! Runs checks outside any turn, for `todo done`, `todo recheck` and `goal close`. In a goal with a branch they judge
//! that branch, and otherwise the current directory.

use std::fs;

use anyhow::{Result, bail};

use super::{Session, text, workplace};
use crate::client::{self, LeaseKeeper};
use crate::host::process::{Leash, Site};
use crate::host::workplace::{CheckTree, Completion, GoalBranch};
use crate::proto::*;

pub struct Inspection {
    site: Site,
    tree: CheckTree,
    branch: Option<GoalBranch>,
    timeout: Option<Duration>,
    _keeper: Option<LeaseKeeper>,
}

impl Inspection {
    /// Under a lease, commands run only while that is proven.
    pub async fn open(session: &Session, fence: Option<&Fence>) -> Result<Self> {
        let goal = session.goal();
        let workplace = workplace::here(session.common())?;
        let mut site = match fence {
            Some(fence) => Site::for_todo(&workplace.dir, &goal, &fence.todo),
            None => Site::new(&workplace.dir, &goal),
        };
        let keeper =
            fence.filter(|fence| fence.epoch != 0).map(|fence| session.client.keep_lease(&goal, fence.clone()));
        site.leash = keeper.as_ref().map(Leash::held_by).unwrap_or_default();
        let timeout = session.client.call(GetBranchRequest { goal: goal.clone() }).await?.check_timeout;
        let mut branch = GoalBranch::open(&session.client, &goal, &workplace).await?;
        if let Some(branch) = &branch {
            branch.git().follow_base().await?;
        }
        let tree = CheckTree::at_head(&mut site, branch.as_mut()).await?;
        Ok(Self { site, tree, branch, timeout, _keeper: keeper })
    }

    pub async fn audit(&mut self, checks: &[Check]) -> Result<Vec<CheckReceipt>> {
        Ok(self.tree.audit(&mut self.site, checks, self.timeout).await?)
    }

    /// Looks at the sources, and runs the check if there is one.
    pub async fn attest(
        &mut self,
        check: Option<&Check>,
        evidence: &[Evidence],
        sources: &[Source],
    ) -> Result<Attestation> {
        let commits = self.commits_on_branch(evidence).await?;
        self.refuse_uncommitted(evidence).await?;
        let mut seen =
            self.tree.attest(&mut self.site, Completion { check, timeout: self.timeout, evidence, sources }).await?;
        seen.anchors.splice(..0, commits);
        seen.repository = self.branch.as_ref().map(|branch| branch.repository_id().to_owned()).unwrap_or_default();
        Ok(seen)
    }

    /// The check runs on the branch, and says nothing of a file as it is only in the checkout.
    async fn refuse_uncommitted(&self, evidence: &[Evidence]) -> Result<()> {
        let Some(git) = self.branch.as_ref().map(GoalBranch::git) else { return Ok(()) };
        let uncommitted = git.repository.uncommitted().await?;
        for named in evidence.iter().filter(|item| item.kind() == EvidenceKind::File) {
            let path = git.repository.prefix.join(named.r#ref.trim_start_matches("./"));
            let in_checkout = fs::read(git.repository.top.join(&path)).ok();
            if uncommitted.iter().any(|file| path.starts_with(file))
                && in_checkout != fs::read(self.site.dir.join(&named.r#ref)).ok()
            {
                let advice = "Do the work in a turn, which lands it, or commit it and put that on the branch";
                let message = format!("your change to {:?} is not on {}. {advice}", named.r#ref, git.name);
                bail!(client::Error::new(Reason::NotLanded, message));
            }
        }
        Ok(())
    }

    async fn commits_on_branch(&self, evidence: &[Evidence]) -> Result<Vec<Evidence>> {
        let Some(git) = self.branch.as_ref().map(GoalBranch::git) else { return Ok(Vec::new()) };
        let mut commits = Vec::new();
        for named in evidence.iter().filter(|item| item.kind() == EvidenceKind::Commit) {
            let Some(commit) = git.find_commit(&named.r#ref).await? else {
                let advice = "Put it there with `git cherry-pick`, or do the work in a turn, which lands it";
                bail!(client::Error::new(
                    Reason::NotLanded,
                    format!("the commit {:?} is not on {}. {advice}", named.r#ref, git.name)
                ));
            };
            commits.push(Evidence::commit(&commit));
        }
        Ok(commits)
    }
}

pub fn failure(receipt: &CheckReceipt) -> client::Error {
    let name = receipt.check.as_ref().map_or("", |check| &check.name);
    let headline = format!("the check `{name}` failed, so the todo is not done");
    client::Error::new(Reason::ValidationFailed, text::join("\n", [headline, text::indent(&receipt.output)]))
}
