//! A todo's change as one commit, and how it is moved to the branch's head. None of this needs a checkout.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Branch;
use super::files::{self, Files};
use super::git::Call;

/// A commit with one parent, `base`. The change is the difference between the two.
#[derive(Clone, Debug)]
pub struct Draft {
    pub commit: String,
    pub tree: String,
    pub base: String,
}

pub struct Merged {
    pub tree: String,
    /// From the top of the repository. In `tree` they hold conflict markers.
    pub conflicts: Option<Vec<String>>,
}

impl Merged {
    pub(super) fn arguments<'a>(ours: &'a str, theirs: &'a str) -> [&'a str; 7] {
        ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs]
    }

    /// Runs a call that has [`Self::arguments`].
    pub(super) async fn by(call: Call) -> Result<Self> {
        let (clean, output) = call.answer().await?;
        let mut fields = output.split_terminator('\0').map(str::to_owned);
        let tree = fields.next().context("git merge-tree gave no tree")?;
        Ok(Self { tree, conflicts: (!clean).then(|| fields.collect()) })
    }
}

impl Branch {
    pub async fn draft(&self, tree: String, base: &str, message: &str) -> Result<Draft> {
        Ok(Draft { commit: self.git.commit(&tree, Some(base), message).await?, tree, base: base.to_owned() })
    }

    /// The commit that `name` leads to, if there is one and it has a parent.
    pub async fn draft_at(&self, name: &str) -> Result<Option<Draft>> {
        let Some(commit) = self.git.resolve(&format!("{name}^{{commit}}")).await? else { return Ok(None) };
        let ids = self.git.call(["rev-list", "-1", "--no-commit-header", "--format=%T %P", &commit]).text().await?;
        let mut ids = ids.split_whitespace().map(str::to_owned);
        Ok(ids.next().zip(ids.next()).map(|(tree, base)| Draft { commit, tree, base }))
    }

    /// A draft with no change yet.
    pub async fn blank(&self, message: &str) -> Result<Draft> {
        let head = self.head().await?;
        self.draft(self.git.tree_of(&head).await?, &head, message).await
    }

    /// Moves a draft to `head`. If it conflicts, the paths come with it, and hold conflict markers.
    pub async fn rebase(&self, draft: &Draft, head: &str, message: &str) -> Result<(Draft, Option<Vec<String>>)> {
        if head == draft.base {
            return Ok((draft.clone(), None));
        }
        let target = self.merge_target(draft, &format!("{head}^{{tree}}")).await?;
        let merged = self.merge(&target, &draft.commit).await?;
        let Merged { tree, conflicts } = self.resolve_unions(merged, &target, &draft.commit).await?;
        let conflicts = conflicts.map(|paths| paths.iter().map(|path| self.seen_by_agent(path)).collect());
        Ok((self.draft(tree, head, message).await?, conflicts))
    }

    /// Makes the draft's change to another tree.
    pub(super) async fn apply(&self, draft: &Draft, tree: &str) -> Result<Merged> {
        self.merge(&self.merge_target(draft, tree).await?, &draft.commit).await
    }

    /// The tree as a child of the draft's own parent. A merge then applies only the draft, even if the branch was rewritten.
    async fn merge_target(&self, draft: &Draft, tree: &str) -> Result<String> {
        self.git.commit(tree, Some(&draft.base), "The branch").await
    }

    pub(super) async fn merge(&self, ours: &str, theirs: &str) -> Result<Merged> {
        Merged::by(self.git.call(Merged::arguments(ours, theirs))).await
    }

    /// Whether the tree has the draft's change already.
    pub(super) async fn tree_holds(&self, tree: &str, draft: &Draft) -> Result<bool> {
        let merged = self.apply(draft, tree).await?;
        Ok(merged.conflicts.is_none() && merged.tree == tree)
    }

    /// The paths in which two commits or trees differ, from the top of the repository.
    pub(super) async fn paths_between(&self, one: &str, other: &str) -> Result<Vec<PathBuf>> {
        let arguments = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", one, other];
        Ok(files::split(&self.git.call(arguments).bytes().await?))
    }

    /// The tree with these paths as they are in the commit `source`.
    pub(super) async fn with_paths_from(&self, tree: &str, paths: &[PathBuf], source: &str) -> Result<String> {
        if paths.is_empty() {
            return Ok(tree.to_owned());
        }
        let scratch = tempfile::tempdir()?;
        let files = Files { git: &self.git, top: scratch.path(), index: scratch.path().join("index"), lock: None };
        files.run(files.call(["read-tree", tree])).await?;
        let reset =
            ["--literal-pathspecs", "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", source];
        files.run(files.call(reset).input(files::joined(paths))).await?;
        files.write_tree().await
    }

    /// Every path that a draft adds, changes or removes. A rename is both of its names.
    pub async fn changed(&self, draft: &Draft) -> Result<Vec<String>> {
        self.differences(draft, &[]).await
    }

    /// The files that still hold a marker from `rebase`, which names a commit. Before git 2.44, a merge driver's names
    /// only its placeholder. Without `--text`, a file with the attribute `-diff` would not be searched.
    pub async fn unresolved(&self, draft: &Draft) -> Result<Vec<String>> {
        self.differences(draft, &["--text", "-G^(<{7,}|>{7,}) ([0-9a-f]{40}|%[XY])"]).await
    }

    async fn differences(&self, draft: &Draft, filter: &[&str]) -> Result<Vec<String>> {
        let arguments = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none"];
        let paths = self
            .git
            .call(arguments.into_iter().chain(filter.iter().copied()).chain([&*draft.base, &draft.commit]))
            .list();
        Ok(paths.await?.iter().map(|path| self.seen_by_agent(path)).collect())
    }

    /// Write scopes are relative to where the agent runs, which may be below the top of the repository.
    pub(super) fn seen_by_agent(&self, path: &str) -> String {
        let prefix = &self.repository.prefix;
        match Path::new(path).strip_prefix(prefix) {
            Ok(inside) => inside.to_string_lossy().into_owned(),
            Err(_) => "../".repeat(prefix.components().count()) + path,
        }
    }
}
