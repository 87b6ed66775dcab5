//! Work that an agent or a person does in the user's own checkout. Its change is the difference between the files when
//! its turn began and the files now. The checkout, its index and its HEAD are only read.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::files::Files;
use super::snapshot::{Rules, Snapshot};
use super::transaction::Transaction;
use super::{Branch, Draft, Hold, Left, Worktrees, names};
use crate::proto::Contract;

pub struct CheckoutWork {
    branch: Branch,
    caches: Vec<PathBuf>,
    /// The ref of a commit whose tree is the checkout without this todo's work, and whose message is a `Beginning`.
    given: String,
    todo: String,
    turn: String,
}

#[derive(Serialize, Deserialize)]
struct Beginning {
    todo: String,
    turn: String,
    head: Option<String>,
    current_branch: String,
    /// What no snapshot holds, and was there already.
    repositories: Vec<String>,
    changed_submodules: Vec<String>,
}

impl CheckoutWork {
    pub fn new(worktrees: &Worktrees, contract: &Contract) -> Self {
        let refs = worktrees.branch.refs_of(contract.fence.as_ref().map_or(0, |fence| fence.incarnation));
        Self {
            branch: worktrees.branch.clone(),
            caches: worktrees.caches.clone(),
            given: format!("{refs}/given/{}", names::private(&contract.agent)),
            todo: contract.todo.clone(),
            turn: contract.turn.clone(),
        }
    }

    /// Notes the files as they are. If they hold the todo's draft, that counts as this turn's work too.
    pub async fn begin(&self, hold: &Hold) -> Result<()> {
        let Branch { git, repository, .. } = &self.branch;
        let head = repository.users_head().await?;
        // A turn that was lost before its files were saved left its work in the checkout.
        if self.beginning().await?.is_some_and(|earlier| earlier.head == head || earlier.turn == self.turn) {
            return Ok(());
        }
        let snapshot = self.snapshot(head.as_deref(), None).await?;
        let mut tree = snapshot.tree;
        if let Some(draft) = hold.load().await? {
            match self.without(&draft, &tree).await? {
                Some(earlier) => tree = earlier,
                None => drop(hold.keep(&draft).await?),
            }
        }
        let beginning = Beginning {
            todo: self.todo.clone(),
            turn: self.turn.clone(),
            current_branch: repository.current_branch().await?,
            repositories: super::files::shown(&snapshot.repositories),
            changed_submodules: super::files::shown(&snapshot.changed_submodules),
            head,
        };
        let commit = git.commit(&tree, beginning.head.as_deref(), &serde_json::to_string(&beginning)?).await?;
        Transaction::default().set(&self.given, &commit).commit(&self.branch).await
    }

    /// The tree with the draft's change undone, if it has that change.
    async fn without(&self, draft: &Draft, tree: &str) -> Result<Option<String>> {
        if !self.branch.tree_holds(tree, draft).await? {
            return Ok(None);
        }
        let undo = self.branch.draft(self.branch.git.tree_of(&draft.base).await?, &draft.commit, "Undo").await?;
        let undone = self.branch.apply(&undo, tree).await?;
        Ok(undone.conflicts.is_none().then_some(undone.tree))
    }

    pub async fn has_begun(&self) -> Result<bool> {
        Ok(self.beginning().await?.is_some())
    }

    async fn beginning(&self) -> Result<Option<Beginning>> {
        let message = self.branch.git.call(["for-each-ref", "--format=%(contents)", &self.given]).text().await?;
        Ok(serde_json::from_str::<Beginning>(&message).ok().filter(|beginning| beginning.todo == self.todo))
    }

    /// `None` if no turn on this todo began here.
    pub async fn left(&self) -> Result<Option<Left>> {
        let Some(beginning) = self.beginning().await? else { return Ok(None) };
        let Branch { git, repository, .. } = &self.branch;
        let given = git.resolve(&self.given).await?.context("the turn's beginning is gone")?;
        let head = repository.users_head().await?;
        let mut snapshot = self.snapshot(head.as_deref(), Some(&given)).await?;
        let is_among = |known: &[String], path: &PathBuf| known.iter().any(|known| *known == path.to_string_lossy());
        snapshot.repositories.retain(|path| !is_among(&beginning.repositories, path));
        snapshot.changed_submodules.retain(|path| !is_among(&beginning.changed_submodules, path));
        let mut objections = snapshot.objections(&self.branch);
        let mut base = given;
        if let Some((then, now)) = beginning.head.as_deref().zip(head.as_deref()).filter(|(then, now)| then != now) {
            if !git.contains(now, then).await? && repository.current_branch().await? != beginning.current_branch {
                objections.push(format!(
                    "The checkout has left {:?} since this turn began, so your change cannot be told from that. Switch back.",
                    if beginning.current_branch.is_empty() { then } else { &beginning.current_branch }
                ));
            }
            base = self.with_merged_work(base, now).await?;
        }
        Ok(Some(Left { base, tree: snapshot.tree, objections }))
    }

    /// Landed work that was merged into the checkout during the turn is not part of the turn's change.
    async fn with_merged_work(&self, given: String, head: &str) -> Result<String> {
        let git = &self.branch.git;
        let Some(landed) = git.merge_base(head, &self.branch.head().await?).await? else { return Ok(given) };
        if git.contains(&given, &landed).await? || git.merge_base(&given, &landed).await?.is_none() {
            return Ok(given);
        }
        let merged = self.branch.merge(&given, &landed).await?;
        let mut tree = merged.tree;
        // How a conflict was resolved is part of the change, so those files start as the branch has them.
        if let Some(conflicts) = merged.conflicts.filter(|conflicts| !conflicts.is_empty()) {
            let scratch = tempfile::tempdir()?;
            let files = Files { git, top: scratch.path(), index: scratch.path().join("index"), lock: None };
            files.run(files.call(["read-tree", &tree])).await?;
            let arguments = ["--literal-pathspecs", "reset", "--quiet", &landed, "--"].map(str::to_owned);
            files.run(files.call(arguments.iter().chain(&conflicts))).await?;
            tree = files.write_tree().await?;
        }
        git.commit(&tree, Some(&landed), "The checkout, without the turn's work").await
    }

    /// For a turn that has ended, and whose files are saved.
    pub async fn end(&self) -> Result<()> {
        match self.branch.git.resolve(&self.given).await? {
            Some(commit) => Transaction::default().delete(&self.given, &commit).commit(&self.branch).await,
            None => Ok(()),
        }
    }

    async fn snapshot(&self, head: Option<&str>, given: Option<&str>) -> Result<Snapshot> {
        let Branch { git, repository, .. } = &self.branch;
        let scratch = tempfile::tempdir()?;
        let files = Files { git, top: &repository.top, index: scratch.path().join("index"), lock: None };
        // The user's index says which files are unchanged, and which a sparse checkout leaves out.
        let users_index =
            repository.in_checkout(["rev-parse", "--path-format=absolute", "--git-path", "index"]).text().await?;
        if let Ok(modified) = fs::metadata(&users_index).and_then(|index| index.modified()) {
            fs::copy(&users_index, &files.index)?;
            fs::File::options().write(true).open(&files.index)?.set_modified(modified)?;
        }
        let start = match head {
            Some(head) => head.to_owned(),
            None => git.empty_tree().await?,
        };
        let rules = Rules {
            start: &start,
            ignored_by: given.into_iter().collect(),
            never: self.caches.clone(),
            ..Rules::default()
        };
        let mut snapshot = files.snapshot(&rules).await?;
        // A file that was ignored may since have been committed here by force.
        if let Some(given) = given {
            let arguments = ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", given, &snapshot.tree];
            let added = super::files::split(&git.call(arguments).bytes().await?);
            let forced = files.ignored_in(given, &added).await?;
            files.update_index(&["--force-remove"], &forced).await?;
            snapshot.tree = files.write_tree().await?;
            snapshot.once_ignored.extend(forced);
        }
        Ok(snapshot)
    }
}
