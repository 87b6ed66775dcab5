//! Reads the change that a turn has made in the user's checkout.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Beginning, CheckoutWork};
use crate::host::worktree::files::{self, Files};
use crate::host::worktree::snapshot::{Rules, Snapshot};
use crate::host::worktree::{Branch, Left};

/// What git ignored when a turn began.
#[derive(Clone, Copy)]
pub(super) struct IgnoreRules<'a> {
    /// A commit with the `.gitignore` files.
    given: &'a str,
    excludes: &'a str,
}

impl CheckoutWork {
    pub(super) async fn change_since(&self, beginning: &Beginning) -> Result<Left> {
        let Branch { git, repository, .. } = &self.branch;
        let given = self.given().await?;
        let head = repository.users_head().await?;
        let rules = IgnoreRules { given: &given, excludes: &beginning.excludes };
        let mut snapshot = self.snapshot(head.as_deref(), Some(rules)).await?;
        let is_among = |known: &[String], path: &PathBuf| known.iter().any(|known| *known == path.to_string_lossy());
        snapshot.repositories.retain(|path| !is_among(&beginning.repositories, path));
        snapshot.changed_submodules.retain(|path| !is_among(&beginning.changed_submodules, path));
        let mut objections = snapshot.objections(&self.branch);
        let mut base = given;
        if let Some((then, now)) = beginning.head.as_deref().zip(head.as_deref()).filter(|(then, now)| then != now) {
            if !git.contains(now, then).await? && repository.current_branch().await? != beginning.current_branch {
                let earlier = if beginning.current_branch.is_empty() { then } else { &beginning.current_branch };
                objections.push(format!(
                    "The checkout has left {earlier:?} since this turn began, so your change cannot be told from that. \
                     Switch back."
                ));
            }
            base = self.with_merged_work(base, now).await?;
        }
        let mut plans = self.branch.paths_between(&base, &snapshot.tree).await?;
        plans.retain(|path| self.is_goals_plan(path));
        let tree = self.branch.with_paths_from(&snapshot.tree, &plans, &base).await?;
        Ok(Left { base, tree, objections })
    }

    /// The owner edits the plan to steer the goal, which is no part of a todo's work.
    fn is_goals_plan(&self, path: &Path) -> bool {
        let named_goal = || {
            let plan: toml::Table = fs::read_to_string(self.branch.repository.top.join(path)).ok()?.parse().ok()?;
            Some(plan.get("goal")?.get("id")?.as_str()?.to_owned())
        };
        path.extension().is_some_and(|extension| extension == "toml") && named_goal() == Some(self.branch.goal.clone())
    }

    /// Landed work that was merged into the checkout since `given` is not part of the turn's change.
    pub(super) async fn with_merged_work(&self, given: String, head: &str) -> Result<String> {
        let git = &self.branch.git;
        let Some(landed) = git.merge_base(head, &self.branch.head().await?).await? else { return Ok(given) };
        if git.contains(&given, &landed).await? || git.merge_base(&given, &landed).await?.is_none() {
            return Ok(given);
        }
        let merged = self.branch.merge(&given, &landed).await?;
        // How a conflict was resolved is part of the change, so those files start as the branch has them.
        let conflicts: Vec<_> = merged.conflicts.into_iter().flatten().map(PathBuf::from).collect();
        let tree = self.branch.with_paths_from(&merged.tree, &conflicts, &landed).await?;
        git.commit(&tree, Some(&landed), "The checkout, without the turn's work").await
    }

    pub(super) async fn snapshot(&self, head: Option<&str>, earlier: Option<IgnoreRules<'_>>) -> Result<Snapshot> {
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
        let mut rules = Rules { start: &start, never: self.caches.clone(), ..Rules::default() };
        let Some(IgnoreRules { given, excludes }) = earlier else { return files.snapshot(&rules).await };

        let exclude_file = scratch.path().join("excludes");
        fs::write(&exclude_file, excludes)?;
        rules.ignored_by = vec![given];
        rules.exclude_file = Some(exclude_file.clone());
        let mut snapshot = files.snapshot(&rules).await?;

        // A file that was ignored may since have been committed here by force.
        let arguments = ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", given, &snapshot.tree];
        let added = files::split(&git.call(arguments).bytes().await?);
        let forced = files.ignored_in(given, Some(&exclude_file), &added).await?;
        files.update_index(&["--force-remove"], &forced).await?;
        snapshot.tree = files.write_tree().await?;
        snapshot.once_ignored.extend(forced);
        Ok(snapshot)
    }
}
