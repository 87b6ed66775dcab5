//! What a branch has to offer its owner, and which work did not reach it.

use std::collections::HashSet;

use anyhow::Result;

use super::{Branch, names};
use crate::proto::{Outcome, Todo};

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

impl Branch {
    /// `todos` are those of the goal's present incarnation.
    pub async fn survey(&self, incarnation: u64, todos: &[Todo]) -> Result<Survey> {
        let head = self.head().await?;
        let (range, shares_history) = match self.repository.users_head().await? {
            Some(theirs) => (format!("{theirs}..{head}"), self.git.merge_base(&theirs, &head).await?.is_some()),
            None => (head.clone(), false),
        };
        let new_commits = self.git.call(["rev-list", "--count", &range]).text().await?.parse()?;
        let unlanded = self.unlanded(&head, incarnation, todos).await?;
        Ok(Survey { name: self.name.clone(), head, new_commits, shares_history, unlanded })
    }

    async fn unlanded(&self, head: &str, incarnation: u64, todos: &[Todo]) -> Result<Vec<String>> {
        let is_completed = |todo: &&Todo| todo.closing.as_ref().is_some_and(|end| end.outcome() == Outcome::Completed);
        let completed: HashSet<_> = todos.iter().filter(is_completed).map(|todo| names::private(&todo.id)).collect();
        let present = format!("{}/", self.refs_of(incarnation));
        // The drafts of a completed todo are earlier versions of what it landed.
        let is_of_completed_todo = |name: &str| {
            let todo = name.strip_prefix(&present).and_then(|rest| rest.split('/').nth(1));
            todo.is_some_and(|todo| completed.contains(todo))
        };
        let patterns = ["work/*", "kept/*/*", "lost/*"].map(|kind| format!("{}/*/{kind}", self.refs));
        let arguments = ["for-each-ref", "--format=%(refname)", "--no-merged", head];
        let names = self.git.call(arguments.into_iter().chain(patterns.iter().map(String::as_str))).text().await?;
        let tree = self.git.tree_of(head).await?;
        let mut unlanded = Vec::new();
        for name in names.lines().filter(|name| !is_of_completed_todo(name)) {
            if let Some(draft) = self.draft_at(name).await?
                && !self.tree_holds(&tree, &draft).await?
            {
                unlanded.push(name.to_owned());
            }
        }
        Ok(unlanded)
    }
}
