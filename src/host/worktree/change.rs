//! A todo's change as one commit, and how it is moved to the branch's head. None of this needs a checkout.

use std::path::Path;

use anyhow::{Context, Result};

use super::Branch;

/// A commit whose only parent, `base`, is on the branch.
#[derive(Clone, Debug)]
pub struct Draft {
    pub commit: String,
    pub tree: String,
    pub base: String,
}

impl Draft {
    /// From the three ids, in the order of the fields.
    pub(super) fn parse(ids: &str) -> Option<Self> {
        let mut ids = ids.split_whitespace().map(str::to_owned);
        Some(Self { commit: ids.next()?, tree: ids.next()?, base: ids.next()? })
    }
}

impl Branch {
    pub async fn draft(&self, tree: String, base: &str, message: &str) -> Result<Draft> {
        Ok(Draft { commit: self.git.commit(&tree, base, message).await?, tree, base: base.to_owned() })
    }

    /// A draft with no change yet.
    pub async fn blank(&self, message: &str) -> Result<Draft> {
        let head = self.head().await?;
        let tree = self.git.resolve(&format!("{head}^{{tree}}")).await?.context("the branch has no tree")?;
        self.draft(tree, &head, message).await
    }

    /// Moves a draft to the branch's head. If it conflicts, the paths come with it, and hold conflict markers.
    pub async fn rebase(&self, draft: &Draft, message: &str) -> Result<(Draft, Option<Vec<String>>)> {
        let head = self.head().await?;
        if head == draft.base {
            return Ok((self.draft(draft.tree.clone(), &head, message).await?, None));
        }
        // With the draft's own parent, this makes the merge apply only the draft, even if the branch was rewritten.
        let landed = self.git.commit(&format!("{head}^{{tree}}"), &draft.base, "The branch").await?;
        let arguments = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", &landed, &draft.commit];
        let (clean, output) = self.git.call(arguments).answer().await?;
        let mut fields = output.split_terminator('\0');
        let tree = fields.next().context("git merge-tree gave no tree")?.to_owned();
        let conflict = (!clean).then(|| fields.map(|path| self.seen_by_agent(path)).collect());
        Ok((self.draft(tree, &head, message).await?, conflict))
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
    fn seen_by_agent(&self, path: &str) -> String {
        match Path::new(path).strip_prefix(&self.prefix) {
            Ok(inside) => inside.to_string_lossy().into_owned(),
            Err(_) => "../".repeat(self.prefix.components().count()) + path,
        }
    }
}
