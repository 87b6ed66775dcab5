//! Work that an agent or a person does in the user's own checkout. Its change is the difference between the files when
//! its turn began and the files now. The checkout, its index and its HEAD are only read.

mod reading;
mod user;

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub use self::user::CheckoutUser;
use super::transaction::Transaction;
use super::{Branch, Draft, Hold, Left, Worktrees, files, names};
use crate::proto::Contract;

pub struct CheckoutWork {
    branch: Branch,
    caches: Vec<PathBuf>,
    /// The ref of a commit whose tree is the checkout without this todo's work, and whose message is a `Beginning`.
    given_ref: String,
    /// The ref of what the todo's last turn left in a checkout, as a change to what that turn was given.
    left_ref: String,
    turn: String,
}

#[derive(Serialize, Deserialize)]
struct Beginning {
    turn: String,
    top: String,
    head: Option<String>,
    current_branch: String,
    /// The ignore rules that no tree holds.
    excludes: String,
    /// What no snapshot holds, and was there already.
    repositories: Vec<String>,
    changed_submodules: Vec<String>,
    /// Files that changed during or after a turn that was cut short. The agent has not yet been asked about them.
    unconfirmed: Vec<String>,
}

impl CheckoutWork {
    pub fn new(worktrees: &Worktrees, contract: &Contract) -> Self {
        let refs = worktrees.branch.refs_of(contract.fence.as_ref().map_or(0, |fence| fence.incarnation));
        let todo = names::private(&contract.todo);
        Self {
            branch: worktrees.branch.clone(),
            caches: worktrees.caches.clone(),
            given_ref: format!("{refs}/given/{todo}"),
            left_ref: format!("{refs}/left/{todo}"),
            turn: contract.turn.clone(),
        }
    }

    /// Notes the files as they are. What earlier turns on the todo left in them counts as this turn's work too.
    ///
    /// Gives the todo's draft if the files do not have it.
    pub async fn begin(&self, hold: &Hold) -> Result<Option<Draft>> {
        if self.has_begun().await? {
            return Ok(None);
        }
        let repository = &self.branch.repository;
        let head = repository.users_head().await?;
        let current_branch = repository.current_branch().await?;
        let snapshot = self.snapshot(head.as_deref(), None).await?;

        let mut given_tree = snapshot.tree.clone();
        let mut unconfirmed = Vec::new();
        let mut absent_draft = None;
        let draft = hold.load().await?;
        let cut_short = self.beginning().await?.filter(|earlier| earlier.current_branch == current_branch);
        if let Some(earlier) = cut_short {
            let Left { base, tree, .. } = self.change_since(&earlier).await?;
            let unsaved = self.branch.draft(tree, &base, "Unsaved work").await?;
            unconfirmed = self.branch.changed(&unsaved).await?;
            given_tree = self.with_paths_reset(&given_tree, &unsaved, &base).await?;
        } else if let Some(left) = self.branch.draft_at(&self.left_ref).await? {
            given_tree = self.without_earlier_turn(&given_tree, &left, head.as_deref()).await?;
        } else if let Some(draft) = &draft {
            given_tree = self.with_draft_undone(&given_tree, draft).await?.unwrap_or(given_tree);
        }
        if let Some(draft) = draft
            && !self.branch.tree_holds(&snapshot.tree, &draft).await?
        {
            hold.keep(&draft).await?;
            absent_draft = Some(draft);
        }

        let beginning = Beginning {
            turn: self.turn.clone(),
            top: self.top(),
            head,
            current_branch,
            excludes: repository.excludes().await?,
            repositories: files::shown(&snapshot.repositories),
            changed_submodules: files::shown(&snapshot.changed_submodules),
            unconfirmed,
        };
        self.write_beginning(&given_tree, &beginning).await?;
        Ok(absent_draft)
    }

    /// The files may have been edited since, as when a failed check is mended before the next turn begins.
    async fn without_earlier_turn(&self, tree: &str, left: &Draft, head: Option<&str>) -> Result<String> {
        if let Some(undone) = self.with_draft_undone(tree, left).await? {
            return Ok(undone);
        }
        let base = match head {
            Some(head) => self.with_merged_work(left.base.clone(), head).await?,
            None => left.base.clone(),
        };
        self.with_paths_reset(tree, left, &base).await
    }

    /// `None` if the tree does not have the draft's change.
    async fn with_draft_undone(&self, tree: &str, draft: &Draft) -> Result<Option<String>> {
        if !self.branch.tree_holds(tree, draft).await? {
            return Ok(None);
        }
        let undo = self.branch.draft(self.branch.git.tree_of(&draft.base).await?, &draft.commit, "Undo").await?;
        let undone = self.branch.apply(&undo, tree).await?;
        Ok(undone.conflicts.is_none().then_some(undone.tree))
    }

    /// The tree with every path that `change` touches as it is in the commit `source`.
    async fn with_paths_reset(&self, tree: &str, change: &Draft, source: &str) -> Result<String> {
        let paths = self.branch.paths_between(&change.base, &change.commit).await?;
        self.branch.with_paths_from(tree, &paths, source).await
    }

    pub async fn has_begun(&self) -> Result<bool> {
        Ok(self.beginning().await?.is_some_and(|beginning| beginning.turn == self.turn))
    }

    /// Of the todo's last turn in this checkout, unless that has ended with its files saved.
    async fn beginning(&self) -> Result<Option<Beginning>> {
        let message = self.branch.git.call(["for-each-ref", "--format=%(contents)", &self.given_ref]).text().await?;
        Ok(serde_json::from_str::<Beginning>(&message).ok().filter(|beginning| beginning.top == self.top()))
    }

    async fn write_beginning(&self, tree: &str, beginning: &Beginning) -> Result<()> {
        let message = serde_json::to_string(beginning)?;
        let commit = self.branch.git.commit(tree, beginning.head.as_deref(), &message).await?;
        Transaction::default().set(&self.given_ref, &commit).commit(&self.branch).await
    }

    async fn given(&self) -> Result<String> {
        self.branch.git.resolve(&self.given_ref).await?.context("the turn's beginning is gone")
    }

    fn top(&self) -> String {
        self.branch.repository.top.to_string_lossy().into_owned()
    }

    /// `None` if this turn did not begin here.
    pub async fn left(&self) -> Result<Option<Left>> {
        match self.beginning().await? {
            Some(beginning) if beginning.turn == self.turn => self.change_since(&beginning).await.map(Some),
            _ => Ok(None),
        }
    }

    /// Files in the change that may be the owner's own. They are given once, for the agent to be asked about.
    pub async fn take_unconfirmed(&self) -> Result<Vec<String>> {
        let Some(mut beginning) = self.beginning().await? else { return Ok(Vec::new()) };
        let unconfirmed = std::mem::take(&mut beginning.unconfirmed);
        if !unconfirmed.is_empty() {
            let tree = self.branch.git.tree_of(&self.given().await?).await?;
            self.write_beginning(&tree, &beginning).await?;
        }
        Ok(unconfirmed)
    }

    /// Keeps what the turn has left, so that the todo's next turn here takes it for its own.
    pub async fn note_saved(&self, draft: &Draft) -> Result<()> {
        Transaction::default().set(&self.left_ref, &draft.commit).commit(&self.branch).await
    }

    /// For a turn that has ended, and whose files are saved. A question that was not asked is left to the next turn.
    pub async fn end(&self) -> Result<()> {
        let Some(beginning) = self.beginning().await? else { return Ok(()) };
        if beginning.turn != self.turn || !beginning.unconfirmed.is_empty() {
            return Ok(());
        }
        Transaction::default().delete(&self.given_ref, &self.given().await?).commit(&self.branch).await
    }
}
