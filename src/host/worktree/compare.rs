//! Finds out which todos' work is on the branch, after someone else has moved it.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::transaction::Transaction;
use super::{Branch, message};
use crate::proto::{self, Comparison, FoundWork, Outcome, Todo};

/// What `git revert` writes before the commit's id.
const REVERT: &str = "This reverts commit ";

/// What it writes after that if the commit is a merge, before the id of the parent that it goes back to.
const REVERT_OF_MERGE: &str = ", reversing\nchanges made to ";

/// What the messages of some commits say.
#[derive(Default)]
struct History {
    /// Under each todo, its newest commit.
    work: HashMap<String, FoundWork>,
    reverted: HashSet<String>,
}

/// The branch at `head`, beside what the daemon knew of it.
struct Move<'a> {
    branch: &'a Branch,
    head: &'a str,
    tree: String,
    /// The commits that the known head does not have.
    new: History,
    reverted: HashSet<String>,
    reachable: HashSet<String>,
    /// A commit that has all that the known head had, as after a squash merge.
    squash: Option<String>,
}

impl Branch {
    /// `done_todos` is called only if work may have left the branch, or come back.
    pub async fn compare(
        &self,
        known: &proto::Branch,
        head: &str,
        done_todos: impl Future<Output = Result<Vec<Todo>>>,
    ) -> Result<Comparison> {
        let old_head = match known.head.as_str() {
            "" => None,
            id => self.git.resolve(&format!("{id}^{{commit}}")).await?,
        };
        let range = old_head.as_ref().map_or(head.to_owned(), |old| format!("{old}..{head}"));
        let mut new = self.history(&range).await?;
        new.work.retain(|_, work| !new.reverted.contains(&work.commit));
        let only_grew = match &old_head {
            Some(old) => self.git.contains(head, old).await?,
            None => false,
        };
        let mut comparison =
            Comparison { known_head: known.head.clone(), head: head.to_owned(), ..Comparison::default() };
        if only_grew && known.lost.is_empty() && new.reverted.is_empty() {
            comparison.found = new.work.into_values().collect();
            return Ok(comparison);
        }
        let squash = match old_head.as_deref() {
            Some(old) if !only_grew => self.find_squash(old, head).await?,
            _ => None,
        };
        let moved = Move {
            branch: self,
            head,
            tree: self.git.tree_of(head).await?,
            new,
            reverted: self.history(head).await?.reverted,
            reachable: self.git.call(["rev-list", head]).text().await?.lines().map(str::to_owned).collect(),
            squash,
        };
        moved.sort_out(&done_todos.await?, &known.lost, &mut comparison).await?;
        Ok(comparison)
    }

    async fn history(&self, range: &str) -> Result<History> {
        let patterns = [format!("--grep={}", message::TODO), format!("--grep={REVERT}")];
        let arguments = [
            "rev-list",
            "--no-commit-header",
            "--format=%H %B%x00",
            "--fixed-strings",
            &patterns[0],
            &patterns[1],
            range,
        ];
        let mut history = History::default();
        for entry in self.git.call(arguments).list().await? {
            let Some((commit, text)) = entry.trim_start().split_once(' ') else { continue };
            let work = message::read(text, &self.goal, commit);
            // A todo's own commit passed its check, whatever it undoes.
            if work.is_empty() {
                for mention in text.split(REVERT).skip(1) {
                    history.reverted.extend(self.reverted_by(mention).await?);
                }
            }
            for work in work {
                history.work.entry(work.todo.clone()).or_insert(work);
            }
        }
        Ok(history)
    }

    /// The commit whose id `mention` begins with. For a merge, also the commits that it brought in.
    async fn reverted_by(&self, mention: &str) -> Result<Vec<String>> {
        let (commit, rest) = split_after_id(mention);
        let mut commits = vec![commit.to_owned()];
        if let Some((parent, _)) = rest.strip_prefix(REVERT_OF_MERGE).map(split_after_id)
            && !commit.is_empty()
        {
            let merged = self.git.call(["rev-list", "--ignore-missing", commit, &format!("^{parent}")]).text().await?;
            commits.extend(merged.lines().map(str::to_owned));
        }
        Ok(commits)
    }

    async fn find_squash(&self, old: &str, head: &str) -> Result<Option<String>> {
        let old_tree = self.git.tree_of(old).await?;
        let range = format!("{old}..{head}");
        let trees = self.git.call(["rev-list", "--no-commit-header", "--format=%T %H", &range]).text().await?;
        if let Some(commit) = trees.lines().find_map(|line| line.strip_prefix(&old_tree)) {
            return Ok(Some(commit.trim().to_owned()));
        }
        if self.git.merge_base(old, head).await?.is_none() {
            return Ok(None);
        }
        let merged = self.merge(head, old).await?;
        let has_all = merged.conflicts.is_none() && merged.tree == self.git.tree_of(head).await?;
        Ok(has_all.then(|| head.to_owned()))
    }

    /// Keeps git from collecting work that has left the branch.
    pub async fn keep_lost(&self, incarnation: u64, old_head: &str) -> Result<()> {
        if self.has(old_head).await.unwrap_or(Some(false)).is_none() {
            return Ok(());
        }
        let name = format!("{}/lost/{old_head:.12}", self.refs_of(incarnation));
        Transaction::default().set(&name, old_head).commit(self).await
    }
}

fn split_after_id(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_hexdigit()).unwrap_or(text.len()))
}

impl Move<'_> {
    async fn sort_out(mut self, done: &[Todo], lost: &[String], comparison: &mut Comparison) -> Result<()> {
        for todo in done {
            let rewritten = self.new.work.remove(&todo.id).map(|work| work.commit);
            let Some(closing) = todo.closing.as_ref().filter(|closing| closing.outcome() == Outcome::Completed) else {
                continue;
            };
            let is_settled = !closing.compensations.is_empty() || closing.left_branch && !lost.contains(&todo.id);
            if is_settled && rewritten.is_none() {
                continue;
            }
            let Some(landed) = closing.landed_commit() else { continue };
            match self.find(landed, rewritten, closing.left_branch).await? {
                Some(commit) if commit == landed && !closing.left_branch => {}
                Some(commit) => {
                    comparison.found.push(FoundWork { todo: todo.id.clone(), commit, ..FoundWork::default() })
                }
                None if closing.left_branch => {}
                None => comparison.missing.push(todo.id.clone()),
            }
        }
        comparison.found.extend(self.new.work.into_values());
        Ok(())
    }

    /// The commit that now holds the work which landed as `landed`.
    async fn find(&self, landed: &str, rewritten: Option<String>, had_left: bool) -> Result<Option<String>> {
        let is_reverted = self.reverted.contains(landed);
        if self.reachable.contains(landed) && !is_reverted {
            return Ok(Some(landed.to_owned()));
        }
        let draft = self.branch.draft_at(landed).await?;
        if let Some(commit) = rewritten {
            // A commit keeps its trailers when it is amended, whatever becomes of its change.
            let tree = self.branch.git.tree_of(&commit).await?;
            match &draft {
                Some(draft) if !self.branch.tree_holds(&tree, draft).await? => {}
                _ => return Ok(Some(commit)),
            }
        }
        if self.squash.is_some() && !had_left && !is_reverted {
            return Ok(self.squash.clone());
        }
        let Some(draft) = draft else { return Ok(None) };
        Ok(self.branch.tree_holds(&self.tree, &draft).await?.then(|| self.head.to_owned()))
    }
}
