//! A goal's branch in one repository.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::git::Git;
use super::transaction::Transaction;
use super::{Repository, names};
use crate::proto;

#[derive(Clone, Debug)]
pub struct Branch {
    /// As a user types it.
    pub name: String,
    /// Empty to start from whatever is checked out.
    pub base: String,
    pub repository: Repository,
    pub(super) git: Git,
    pub(super) goal: String,
    /// What the goal's other refs start with.
    pub(super) refs: String,
    /// Where hosts of this goal queue, whichever data directory they use.
    pub(super) shared: PathBuf,
}

impl Branch {
    /// It need not exist.
    pub fn new(repository: Repository, goal: &str, known: &proto::Branch) -> Self {
        let private = names::private(goal);
        Self {
            name: known.name.clone(),
            base: known.base.clone(),
            git: repository.git.clone(),
            goal: goal.to_owned(),
            refs: format!("refs/rota/{private}"),
            shared: repository.git.dir.join("rota").join(private),
            repository,
        }
    }

    pub(super) fn full_name(&self) -> String {
        format!("refs/heads/{}", self.name)
    }

    pub(super) fn refs_of(&self, incarnation: u64) -> String {
        format!("{}/{incarnation:016x}", self.refs)
    }

    pub async fn head_if_any(&self) -> Result<Option<String>> {
        self.git.resolve(&self.full_name()).await
    }

    pub async fn head(&self) -> Result<String> {
        self.head_if_any().await?.with_context(|| format!("the branch {} is gone", self.name))
    }

    /// Where the branch would start. A base that has been deleted or renamed gives way to what is checked out.
    pub async fn base_head(&self) -> Result<Option<String>> {
        match self.git.resolve(&format!("refs/heads/{}", self.base)).await? {
            Some(head) => Ok(Some(head)),
            None => self.repository.users_head().await,
        }
    }

    /// Makes the branch if there is none.
    pub async fn head_or_create(&self) -> Result<String> {
        if let Some(head) = self.head_if_any().await? {
            return Ok(head);
        }
        if self.git.resolve("refs/heads/rota").await?.is_some() {
            bail!(
                "git cannot have both a branch named rota and {}; rename it with `git branch -m rota NAME`",
                self.name
            );
        }
        let start = match self.base_head().await? {
            Some(commit) => commit,
            None => self.git.commit(&self.git.empty_tree().await?, None, "Start the repository").await?,
        };
        let created = Transaction::default().update(&self.full_name(), &start, "").commit(self).await;
        // Another host may have been first.
        match self.head_if_any().await? {
            Some(head) => Ok(head),
            None => created.map(|()| start),
        }
    }

    /// Brings in the base's newer commits, if it has all that has landed.
    pub async fn follow_base(&self) -> Result<()> {
        let head = self.head_or_create().await?;
        let Some(newer) = self.base_head().await?.filter(|base| *base != head) else { return Ok(()) };
        if self.git.contains(&newer, &head).await? && self.in_use().await?.is_none() {
            let moved = Transaction::default().update(&self.full_name(), &newer, &head).commit(self).await;
            // A landing may have been first.
            if self.head().await? == head {
                moved?;
            }
        }
        Ok(())
    }

    /// How many commits the user's checkout has that the branch lacks.
    pub async fn commits_only_in_checkout(&self) -> Result<u64> {
        let Some(theirs) = self.repository.users_head().await? else { return Ok(0) };
        let range = format!("{}..{theirs}", self.full_name());
        Ok(self.git.call(["rev-list", "--count", "--no-merges", &range]).text().await?.parse()?)
    }

    /// Whether a worktree would have this path, which is relative to where commands run.
    pub async fn holds(&self, path: &str) -> Result<bool> {
        let listing = self.repository.in_checkout(["ls-tree", &self.full_name(), "--", path]);
        Ok(!listing.at(&self.repository.dir()).text().await?.is_empty())
    }

    /// Moving a branch that is checked out would leave that checkout looking as if it had undone the change.
    pub async fn in_use(&self) -> Result<Option<String>> {
        let user = self.git.call(["for-each-ref", "--format=%(worktreepath)", &self.full_name()]).text().await?;
        let advice = "nothing can land until it is left; to look at it, use `git switch --detach`";
        Ok((!user.is_empty()).then(|| format!("{} is checked out in {user}, and {advice}", self.name)))
    }

    /// Whether `commit` has landed. A repository that does not have it cannot tell.
    pub async fn has(&self, commit: &str) -> Result<Option<bool>> {
        let is_id = commit.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !is_id || self.git.resolve(&format!("{commit}^{{commit}}")).await?.is_none() {
            return Ok(None);
        }
        Ok(Some(self.git.contains(&self.full_name(), commit).await?))
    }

    /// The whole id of a commit that the user names as they would to git, if it is on the branch.
    pub async fn find_commit(&self, name: &str) -> Result<Option<String>> {
        let arguments = ["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")];
        let Some(commit) = self.repository.in_checkout(arguments).line_if_any().await? else { return Ok(None) };
        Ok(self.git.contains(&self.full_name(), &commit).await?.then_some(commit))
    }

    pub fn landing_queue(&self) -> PathBuf {
        self.shared.join("queue")
    }

    pub fn base_check_queue(&self) -> PathBuf {
        self.shared.join("base-check")
    }
}
