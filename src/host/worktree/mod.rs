//! Git worktrees for turns, and the goal's branch on which their work lands.
//!
//! | Ref | Holds |
//! |---|---|
//! | `refs/heads/rota/GOAL` | What has landed |
//! | `refs/rota/GOAL/INCARNATION/fence/TODO` | The epoch of the only runner that may move the branch for that todo |
//! | `refs/rota/GOAL/INCARNATION/work/TODO` | Its draft, which the next turn starts from |
//! | `refs/rota/GOAL/INCARNATION/kept/TODO/TREE` | Work that no turn will go on with |

mod change;
mod git;
mod hold;
mod names;
mod queue;
mod slot;
mod transaction;

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

pub use change::Draft;
use git::{Call, Git};
pub use hold::{Fenced, Hold};
pub use queue::Place;
pub use slot::Slot;
use transaction::Transaction;

/// A goal's branch in one repository.
#[derive(Clone, Debug)]
pub struct Branch {
    /// As a user types it.
    pub name: String,
    git: Git,
    /// The user's directory, and its path within their checkout.
    origin: PathBuf,
    prefix: PathBuf,
    /// What the goal's other refs start with.
    refs: String,
    /// Where runners of this branch queue, whichever data directory they use.
    shared: PathBuf,
}

/// A runner's worktrees.
#[derive(Clone, Debug)]
pub struct Worktrees {
    pub branch: Branch,
    /// A shell command that prepares each new one.
    pub setup: Option<String>,
    dir: PathBuf,
}

/// What a branch has to offer.
#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    pub name: String,
    pub head: String,
    /// Commits that the user's checkout does not have.
    pub new_commits: u64,
    /// False if the branch began in an empty repository, and has not been taken since.
    pub shares_history: bool,
    /// Refs to work that has not landed.
    pub unlanded: Vec<String>,
}

/// An empty `.git` is none: Codex's sandbox puts one in `/tmp` while it runs a command.
pub fn in_repository(dir: &Path) -> bool {
    dir.ancestors().any(|dir| dir.join(".git").is_file() || dir.join(".git/HEAD").exists())
}

impl Worktrees {
    /// Makes the goal's branch if there is none. `home` is where the worktrees of all repositories go.
    pub async fn open(dir: &Path, goal: &str, home: &Path, setup: Option<String>) -> Result<Self> {
        let branch = Branch::find(dir, goal).await?;
        branch.create().await?;
        if let Some(advice) = branch.in_use().await? {
            bail!(advice);
        }
        let repository = names::hash(branch.git.dir.as_os_str().as_bytes());
        Ok(Self { dir: home.join(format!("{}@{repository}", names::private(goal))), branch, setup })
    }
}

impl Branch {
    /// It need not exist.
    pub async fn find(dir: &Path, goal: &str) -> Result<Self> {
        let ((git, prefix), private) = (Git::discover(dir).await?, names::private(goal));
        let (refs, shared) = (format!("refs/rota/{private}"), git.dir.join("rota").join(private));
        Ok(Self { name: names::branch(goal), git, origin: dir.to_owned(), prefix, refs, shared })
    }

    fn full_name(&self) -> String {
        format!("refs/heads/{}", self.name)
    }

    pub async fn head(&self) -> Result<String> {
        self.git.resolve(&self.full_name()).await?.with_context(|| format!("the branch {} is gone", self.name))
    }

    /// What the user has checked out, unless that has no commit yet.
    async fn users_head(&self) -> Result<Option<String>> {
        let (found, id) = Call::new(["rev-parse", "--verify", "--quiet", "HEAD"]).at(&self.origin).answer().await?;
        Ok(found.then(|| id.trim().to_owned()))
    }

    async fn create(&self) -> Result<()> {
        if self.head().await.is_ok() {
            return Ok(());
        }
        let start = match self.users_head().await? {
            Some(commit) => commit,
            None => {
                let empty = self.git.call(["mktree"]).text().await?;
                self.git.call(["commit-tree", "--no-gpg-sign", &empty, "-m", "Start the repository"]).text().await?
            }
        };
        let created = Transaction::default().update(&self.full_name(), &start, "").commit(self).await;
        // Another runner may have been first.
        if self.head().await.is_ok() { Ok(()) } else { created }
    }

    /// Brings in the user's newer commits, if their checkout has all that has landed.
    pub async fn follow_checkout(&self) -> Result<()> {
        let head = self.head().await?;
        match self.users_head().await? {
            Some(theirs) if theirs != head && self.git.contains(&theirs, &head).await? => {
                Transaction::default().update(&self.full_name(), &theirs, &head).commit(self).await
            }
            _ => Ok(()),
        }
    }

    /// Whether a worktree would have this path, which is relative to the user's directory.
    pub async fn holds(&self, path: &str) -> Result<bool> {
        let listing = Call::new(["ls-tree", &self.full_name(), "--", path]).at(&self.origin);
        Ok(!listing.text().await?.is_empty())
    }

    /// Moving a branch that is checked out would leave that checkout looking as if it had undone the change.
    pub async fn in_use(&self) -> Result<Option<String>> {
        let user = self.git.call(["for-each-ref", "--format=%(worktreepath)", &self.full_name()]).text().await?;
        let advice = "nothing can land until it is left; to look at it, use `git switch --detach`";
        Ok((!user.is_empty()).then(|| format!("{} is checked out in {user}, and {advice}", self.name)))
    }

    /// Whether `commit` has landed. Another repository, which never had it, cannot tell.
    pub async fn has(&self, commit: &str) -> Result<Option<bool>> {
        let is_id = commit.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !is_id || self.git.resolve(&format!("{commit}^{{commit}}")).await?.is_none() {
            return Ok(None);
        }
        Ok(Some(self.git.contains(&self.full_name(), commit).await?))
    }

    pub fn queue(&self) -> PathBuf {
        self.shared.join("queue")
    }

    pub async fn survey(&self) -> Result<Survey> {
        let head = self.head().await?;
        let (range, shares_history) = match self.users_head().await? {
            Some(theirs) => {
                (format!("{theirs}..{head}"), self.git.call(["merge-base", &theirs, &head]).answer().await?.0)
            }
            None => (head.clone(), false),
        };
        let new_commits = self.git.call(["rev-list", "--count", &range]).text().await?.parse()?;
        let unlanded = self.git.call(["for-each-ref", "--format=%(refname)", "--no-merged", &head, &self.refs]);
        Ok(Survey {
            name: self.name.clone(),
            head,
            new_commits,
            shares_history,
            unlanded: unlanded.text().await?.lines().map(str::to_owned).collect(),
        })
    }
}
