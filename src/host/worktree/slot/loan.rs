//! A worktree in an agent's hands, and the change that the agent meant by what it left there.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::Slot;
use crate::host::worktree::files::{self, Entry};
use crate::host::worktree::own_repository::GitState;
use crate::host::worktree::snapshot::{Rules, Snapshot};
use crate::host::worktree::{Branch, Draft, Hold};
use crate::proto::{Fence, some_of};

/// How deep repositories may lie inside each other.
const MOST_NESTED_REPOSITORIES: usize = 100;

#[derive(Clone, Serialize, Deserialize)]
pub struct Loan {
    pub todo: String,
    epoch: u64,
    incarnation: u64,
    /// The commit that was checked out, and the files that lay on top of it.
    base: String,
    tree: String,
    /// The files as they were last saved.
    saved: String,
}

/// What an agent left: its change is the difference between `base` and `tree`.
pub struct Left {
    pub base: String,
    pub tree: String,
    /// Why that may not be the change that it meant, and what it should do.
    pub objections: Vec<String>,
}

impl Slot {
    /// From now on, whoever finds the worktree free saves its files first.
    pub fn lend(&mut self, draft: &Draft, fence: &Fence) -> Result<()> {
        self.notes.lent = Some(Loan {
            todo: fence.todo.clone(),
            epoch: fence.epoch,
            incarnation: fence.incarnation,
            base: draft.base.clone(),
            tree: draft.tree.clone(),
            saved: draft.tree.clone(),
        });
        self.write_notes()
    }

    /// A rescue that finds these same files has nothing to save.
    pub fn note_saved(&mut self, tree: &str) -> Result<()> {
        self.notes.lent.iter_mut().for_each(|loan| loan.saved = tree.to_owned());
        self.write_notes()
    }

    /// Its files have been saved, and no agent will change them again.
    pub fn take_back(&mut self) -> Result<()> {
        self.notes.lent = None;
        self.write_notes()
    }

    /// Saves what it holds, if it is still lent. Returns whether there was anything to save.
    pub async fn rescue(&mut self) -> Result<bool> {
        let Some(loan) = self.notes.lent.clone() else { return Ok(false) };
        // What git cannot commit would be in the way of every later turn.
        let Ok(left) = self.left().await else {
            self.set_aside(&self.tree)?;
            return self.take_back().map(|()| false);
        };
        let has_changed = left.tree != loan.saved;
        if has_changed {
            let draft =
                self.branch().draft(left.tree, &left.base, &format!("Unfinished work on {}", loan.todo)).await?;
            let fence = Fence { todo: loan.todo, epoch: loan.epoch, incarnation: loan.incarnation };
            Hold::new(self.branch(), &fence).rescue(&draft).await?;
        }
        self.take_back().map(|()| has_changed)
    }

    pub async fn left(&mut self) -> Result<Left> {
        ensure!(self.is_directory(), "{} is no longer a worktree", self.tree.display());
        let loan = self.notes.lent.clone().context("no agent has this worktree")?;
        let git_state = self.own_repository().inspect(&loan.base).await;
        self.notes.has_other_work =
            git_state.has_stash || !git_state.other_branches.is_empty() || !git_state.abandoned_commits.is_empty();
        let start = git_state.start.clone().unwrap_or_else(|| loan.base.clone());
        let base_tree = self.branch().git.tree_of(&loan.base).await?;
        let mut ignored_by = vec![base_tree.as_str(), loan.tree.as_str()];
        ignored_by.dedup();
        let rules = Rules {
            start: &start,
            ignored_by,
            never: self.never_committed(),
            exclude_file: self.own_repository().exclude_file(),
            hidden: paths_where(&git_state, |entry| entry.tag == b'S').into_iter().collect(),
            untracked: self.untracked_on_purpose(&start, &git_state).await?,
        };
        let snapshot = self.snapshot_with_nested_files(&rules).await?;
        let mut objections = snapshot.objections(self.branch());
        objections.extend(self.objections_to_git(&git_state, &snapshot).await?);

        let undone = self.undone_since(&start, &loan.base, &snapshot.tree).await?;
        if !undone.is_empty() && git_state.has_rewritten {
            objections.push(format!(
                "You rewrote commits that have landed, and your files differ from them in {paths}. If you meant to change \
                 those, run `git reset --soft {given:.12}`. If not, commit your work and run `git rebase {given:.12}`.",
                paths = self.branch().name_paths(&undone),
                given = loan.base,
            ));
        }
        // An agent that went back to an older commit did not mean to undo the work that has landed since.
        let base = if undone.is_empty() { loan.base } else { start };
        Ok(Left { base, tree: snapshot.tree, objections })
    }

    /// The paths that changed from `start` to `given`, and that `tree` does not have as `given` does.
    async fn undone_since(&self, start: &str, given: &str, tree: &str) -> Result<Vec<PathBuf>> {
        if start == given {
            return Ok(Vec::new());
        }
        let differing: HashSet<_> = self.branch().paths_between(given, tree).await?.into_iter().collect();
        let mut landed_since = self.branch().paths_between(start, given).await?;
        landed_since.retain(|path| differing.contains(path));
        Ok(landed_since)
    }

    /// Files that the agent has taken out of its index and made git ignore, as with `git rm --cached`.
    async fn untracked_on_purpose(&self, base: &str, git_state: &GitState) -> Result<Vec<PathBuf>> {
        if git_state.index.is_empty() {
            return Ok(Vec::new());
        }
        let indexed: HashSet<_> = git_state.index.iter().map(|entry| &entry.path).collect();
        let mut dropped = self.files().paths_in(base).await?;
        dropped.retain(|path| !indexed.contains(path) && self.is_plain_file(path));
        self.files().ignored_among(&dropped, None).await
    }

    /// Git refuses to answer about a path that leads through a link.
    fn is_plain_file(&self, path: &PathBuf) -> bool {
        let file = self.tree.join(path);
        file.is_file() && file.canonicalize().is_ok_and(|real| real == file)
    }

    /// Git would record a repository that a scaffolder made inside this one as a link, and none of its files.
    async fn snapshot_with_nested_files(&self, rules: &Rules<'_>) -> Result<Snapshot> {
        for _ in 0..MOST_NESTED_REPOSITORIES {
            let snapshot = self.files().snapshot(rules).await?;
            let git_dirs = snapshot.repositories.iter().map(|path| self.tree.join(path).join(".git"));
            let made_here: Vec<_> = git_dirs.filter(|git_dir| git_dir.is_dir()).collect();
            if made_here.is_empty() {
                return Ok(snapshot);
            }
            made_here.iter().try_for_each(|git_dir| self.set_aside(git_dir))?;
        }
        bail!("{} holds repositories more than {MOST_NESTED_REPOSITORIES} deep", self.tree.display())
    }

    async fn objections_to_git(&self, git_state: &GitState, snapshot: &Snapshot) -> Result<Vec<String>> {
        let mut objections = Vec::new();
        if git_state.has_stash {
            objections.push(
                "Only your files land, and some work is in a stash. Run `git stash pop`, or `git stash drop`.".into(),
            );
        }
        if !git_state.other_branches.is_empty() {
            objections.push(format!(
                "Only your files land, and the branch {} has commits that they lack. Merge it, or delete it with `git \
                 branch -D`.",
                some_of(&git_state.other_branches)
            ));
        }
        for commit in &git_state.abandoned_commits {
            objections.push(format!(
                "Only your files land, and you left the commit {commit:.12} on no branch. Merge it, or drop it with `git \
                 reflog expire --expire=now HEAD`."
            ));
        }
        let mut unmerged = paths_where(git_state, |entry| entry.tag == b'M');
        unmerged.dedup();
        if !unmerged.is_empty() {
            objections.push(format!(
                "A merge is unfinished in {}. Resolve it, and run `git add`.",
                self.branch().name_paths(&unmerged)
            ));
        }
        let committed: HashSet<_> = self.files().entries().await?.into_iter().map(|entry| entry.path).collect();
        let forced = paths_where(git_state, |entry| {
            let is_left_out = !committed.contains(&entry.path) && !snapshot.once_ignored.contains(&entry.path);
            is_left_out && entry.submodule.is_none() && self.is_plain_file(&entry.path)
        });
        if !forced.is_empty() {
            let paths = self.branch().name_paths(&forced);
            objections
                .push(format!("Git ignores {paths}, and an ignored file never lands. Run `git rm --cached` on it."));
        }
        Ok(objections)
    }
}

fn paths_where(git_state: &GitState, test: impl Fn(&Entry) -> bool) -> Vec<PathBuf> {
    git_state.index.iter().filter(|entry| test(entry)).map(|entry| entry.path.clone()).collect()
}

impl Branch {
    /// `paths` are from the top of the repository, and are named from where the agent runs.
    fn name_paths(&self, paths: &[PathBuf]) -> String {
        some_of(&files::shown(paths).iter().map(|path| self.seen_by_agent(path)).collect::<Vec<_>>())
    }
}

impl Snapshot {
    /// A sentence for each kind of thing that was left out of the tree.
    pub(in crate::host::worktree) fn objections(&self, branch: &Branch) -> Vec<String> {
        let mut objections = Vec::new();
        if !self.once_ignored.is_empty() {
            objections.push(format!(
                "Git ignored {} when this turn began, so it cannot land. Put its rule back in .gitignore, or delete it.",
                branch.name_paths(&self.once_ignored)
            ));
        }
        if !self.repositories.is_empty() {
            let paths = branch.name_paths(&self.repositories);
            objections.push(format!("A new submodule or repository cannot land. Remove {paths}, or only its `.git`."));
        }
        if !self.changed_submodules.is_empty() {
            objections.push(format!(
                "A change to a submodule cannot land. Undo yours in {}, as with `git submodule update --force`, and remove \
                 the files that you added there.",
                branch.name_paths(&self.changed_submodules)
            ));
        }
        objections
    }
}
